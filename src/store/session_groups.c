#include "store/session_groups.h"

#include "store/goals.h"
#include "store/query.h"
#include "util/text.h"

#define FIELDS "session participant task interface domain subdomain intention"

static SessionGroups *groups_new(size_t id_limit)
{
    SessionGroups *groups = g_new(SessionGroups, 1);
    *groups = (SessionGroups){g_new(uint32_t, id_limit), id_limit, string_table_new()};
    memset(groups->of, UINT8_MAX, id_limit * sizeof *groups->of);
    return groups;
}

void session_groups_free(SessionGroups *groups)
{
    g_free(groups->of);
    string_table_free(groups->names);
    g_free(groups);
}

/* A session's later row wins. */
static void read_values(SessionGroups *groups, Workspace *workspace, const char *statement,
                        const char *key)
{
    enum { SESSION, VALUE };
    g_auto(Query) row = query_start(workspace, statement, VALUES(value_text(key)));
    while (query_next(&row))
        if (query_text(&row, VALUE) && (uint64_t)query_int(&row, SESSION) < groups->id_limit)
            groups->of[query_int(&row, SESSION)] =
                string_table_add(groups->names, query_text(&row, VALUE));
}

static SessionGroups *groups_for_workspace(Workspace *workspace)
{
    return groups_new((size_t)query_number(workspace, "sessions.last_id", NO_VALUES) + 1);
}

SessionGroups *session_groups_of_attribute(Workspace *workspace, const char *key)
{
    SessionGroups *groups = groups_for_workspace(workspace);
    read_values(groups, workspace, "sessions.attribute_values", key);
    return groups;
}

static SessionGroups *groups_by_key(Workspace *workspace, const char *key)
{
    g_autoptr(SessionGroups) groups = groups_for_workspace(workspace);
    g_autofree char *lower = g_ascii_strdown(key, -1);
    if (word_in_list(lower, FIELDS)) {
        read_values(groups, workspace, "sessions.field_values", lower);
        return g_steal_pointer(&groups);
    }
    read_values(groups, workspace, "sessions.attribute_values", key);
    if (g_str_equal(lower, GOAL_KEY))
        read_values(groups, workspace, "sessions.goal_names", lower);
    if (groups->names->count == 0 && word_in_list(lower, "day week month"))
        read_values(groups, workspace, "sessions.periods", lower);
    return groups->names->count > 0 ? g_steal_pointer(&groups) : NULL;
}

static const char *name_of(const SessionGroups *groups, size_t session)
{
    return groups->of[session] == NO_STRING ? NO_VALUE_NAME
                                            : groups->names->items[groups->of[session]];
}

static SessionGroups *cross(const SessionGroups *a, const SessionGroups *b)
{
    SessionGroups *both = groups_new(a->id_limit);
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t id = 0; id < a->id_limit; id++) {
        if (a->of[id] == NO_STRING && b->of[id] == NO_STRING)
            continue;
        g_string_append(g_string_append(g_string_assign(name, name_of(a, id)), " · "),
                        name_of(b, id));
        both->of[id] = string_table_add(both->names, name->str);
    }
    return both;
}

SessionGroups *session_groups_load(Workspace *workspace, const char *keys)
{
    SessionGroups *groups = groups_by_key(workspace, keys);
    const char *comma = strchr(keys, ',');
    if (!groups && comma) {
        g_autofree char *first = g_strstrip(g_strndup(keys, (size_t)(comma - keys)));
        g_autoptr(SessionGroups) a = groups_by_key(workspace, first);
        g_autoptr(SessionGroups) b =
            a ? session_groups_load(workspace, comma + 1 + strspn(comma + 1, " ")) : NULL;
        groups = b ? cross(a, b) : NULL;
    }
    g_autofree uint32_t *sorted = groups ? string_table_sort(groups->names) : NULL;
    for (size_t id = 0; sorted && id < groups->id_limit; id++)
        groups->of[id] = groups->of[id] == NO_STRING ? NO_STRING : sorted[groups->of[id]];
    return groups;
}

GPtrArray *attribute_keys(Workspace *workspace)
{
    return query_strings(workspace, "attributes.keys", NO_VALUES);
}

GPtrArray *attribute_keys_with_value(Workspace *workspace, const char *value)
{
    return query_strings(workspace, "attributes.keys_with_value", VALUES(value_text(value)));
}

bool session_groups_may_have(Workspace *workspace, const char *key, const char *value)
{
    return !word_in_list(key, FIELDS) || !*value || g_str_equal(value, NO_VALUE_NAME) ||
           query_number(workspace, "sessions.may_have_field_value",
                        VALUES(value_text(key), value_text(value)));
}
