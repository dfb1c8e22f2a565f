#include "commands/arguments.h"

#include "store/goals.h"
#include "store/session_groups.h"

bool screen_size_parse(const char *text, double *width, double *height, GError **error)
{
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
    guint64 across = 0;
    guint64 down = 0;
    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_unsigned(g_strstrip(sides[0]), 10, 1, 1000000, &across, NULL) ||
        !g_ascii_string_to_unsigned(g_strstrip(sides[1]), 10, 1, 1000000, &down, NULL))
        return fail_as(error, ERROR_USAGE, "\"%s\" is not a screen size such as 1920x1080",
                       text_excerpt(text).text);
    *width = (double)across;
    *height = (double)down;
    return true;
}

bool step_range_parse(const char *text, StepRange *range)
{
    g_autofree char *start = g_strndup(text, strcspn(text, "-"));
    const char *end = strchr(text, '-') ? strchr(text, '-') + 1 : text;
    guint64 first = 0;
    guint64 last = 0;
    if (!g_ascii_string_to_unsigned(start, 10, 1, UINT32_MAX, &first, NULL) ||
        !g_ascii_string_to_unsigned(end, 10, first, UINT32_MAX, &last, NULL))
        return false;
    *range = (StepRange){first, last};
    return true;
}

Selection *session_range_load(const CommandContext *context, const char *text, StepRange *steps,
                              GError **error)
{
    *steps = (StepRange){0};
    Workspace *workspace = context->study.workspace;
    const char *colon = strrchr(text, ':');
    bool is_name = session_exists(workspace, text);
    g_autofree char *name = !is_name && colon && step_range_parse(colon + 1, steps)
                                ? g_strndup(text, (size_t)(colon - text))
                                : g_strdup(text);
    if (!is_name && !steps->first && colon && g_ascii_isdigit(colon[1])) {
        fail(error, "\"%s\" is neither a session nor SESSION:FIRST-LAST, whose steps rise from 1",
             text);
        return NULL;
    }
    /* In "SESSION:1-9:3-4", as a link from a range makes it, the last range replaces the first. */
    char *earlier = steps->first ? strrchr(name, ':') : NULL;
    if (earlier && step_range_parse(earlier + 1, &(StepRange){0}) &&
        !session_exists(workspace, name))
        *earlier = '\0';
    g_autoptr(Selection) one = selection_load_one(workspace, name, error);
    if (one && steps->first > one->sessions->events) {
        fail(error, "%s has only %s", name, text_quantity(one->sessions->events, "step").text);
        return NULL;
    }
    return g_steal_pointer(&one);
}

/* Whether some session's `key` has this value. An empty value is that of the sessions without one.
 */
static bool has_value(Workspace *workspace, const char *key, const char *value)
{
    if (!session_groups_may_have(workspace, key, value))
        return false;
    g_autoptr(SessionGroups) groups = session_groups_load(workspace, key);
    return groups && (!*value || g_str_equal(value, NO_VALUE_NAME) ||
                      string_table_find(groups->names, value) != NO_STRING);
}

static gboolean same_key(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

/* The keys (char *) of the attributes that have this value. The caller frees the array. */
static GPtrArray *attributes_with_value(Workspace *workspace, const char *value)
{
    g_autoptr(GPtrArray) stored = attribute_keys_with_value(workspace, value);
    GPtrArray *keys = attribute_keys(workspace);
    for (unsigned i = keys->len; i-- > 0;) {
        const char *key = keys->pdata[i];
        bool may_have = g_str_equal(value, NO_VALUE_NAME) || same_key(key, GOAL_KEY) ||
                        g_ptr_array_find_with_equal_func(stored, key, same_key, NULL);
        if (!*value || !may_have || !has_value(workspace, key, value))
            g_ptr_array_remove_index(keys, i);
    }
    return keys;
}

static void fail_empty_group(Workspace *workspace, const char *group, GError **error)
{
    enum { OFFERED = 12 };
    g_autoptr(GPtrArray) holders = attributes_with_value(workspace, group);
    if (holders->len > 1) {
        g_autofree char *keys = text_list(holders, " and ");
        fail(error, "\"%s\" is a value of %s", group, keys);
        error_hint(error, "write KEY=VALUE, as in %s=%s", (char *)holders->pdata[0], group);
        return;
    }
    fail(error, "no session is in the group \"%s\"", group);
    if (g_str_has_prefix(group, "week=") && strchr(group, '-')) {
        error_hint(error, "a week is named by its Monday, as in week=2024-05-06");
        return;
    }
    g_autofree char *key = g_strndup(group, strcspn(group, "="));
    g_autoptr(SessionGroups) of_key =
        strchr(group, '=') ? session_groups_load(workspace, key) : NULL;
    g_autoptr(GPtrArray) names = of_key ? g_ptr_array_new() : task_names(workspace, "");
    for (size_t i = 0; of_key && i < of_key->names->count; i++)
        g_ptr_array_add(names, of_key->names->items[i]);
    bool is_cut = names->len > OFFERED;
    g_ptr_array_set_size(names, (int)MIN(names->len, OFFERED));
    g_autofree char *list = text_list(names, ", ");
    if (of_key && *list)
        error_hint(error, "%s has the values %s%s", key, list, is_cut ? ", …" : "");
    else
        error_hint(error, "name a task%s%s%s, or write KEY=VALUE", *list ? " (" : "", list,
                   *list ? ")" : "");
}

/* The ways to read a group, in order of preference: as KEY=VALUE, as a bare value of a field, and
 * as one that only one attribute has. Returns the key of reading number `index`, which the caller
 * frees, or NULL after the last. */
static char *group_reading(Workspace *workspace, const char *group, size_t index,
                           const char **value)
{
    static const char *const keys[] = {"task",   "participant", "interface",
                                       "domain", "subdomain",   "session"};
    const char *equals = strchr(group, '=');
    *value = equals && index == 0 ? equals + 1 : group;
    if (equals && index == 0)
        return g_strndup(group, (size_t)(equals - group));
    index -= equals != NULL;
    if (!*group || index > G_N_ELEMENTS(keys))
        return NULL;
    if (index < G_N_ELEMENTS(keys))
        return g_strdup(keys[index]);
    g_autoptr(GPtrArray) holders = attributes_with_value(workspace, group);
    return holders->len == 1 ? g_strdup(holders->pdata[0]) : NULL;
}

char *group_key(Workspace *workspace, const char *group, const char **value, GError **error)
{
    char *key = NULL;
    for (size_t i = 0; (key = group_reading(workspace, group, i, value)); i++) {
        if (has_value(workspace, key, *value))
            return key;
        g_free(key);
    }
    if (error) /* the message reads every attribute again */
        fail_empty_group(workspace, group, error);
    return NULL;
}

/* A flag for each selected session whose `key` has this value; NULL if none has. */
static bool *members_by(const CommandContext *context, const char *key, const char *value)
{
    if (!session_groups_may_have(context->study.workspace, key, value))
        return NULL;
    Selection *selection = context->study.selection;
    g_autofree const char **values = selection_values(selection, context->study.workspace, key);
    g_autofree bool *members = g_new0(bool, selection->count + 1);
    bool any = false;
    for (size_t i = 0; values && i < selection->count; i++) {
        members[i] = g_str_equal(values[i] ? values[i] : "", value);
        any |= members[i];
    }
    return any ? g_steal_pointer(&members) : NULL;
}

/* Whether a group is written as a condition of --where, and not as a name or KEY=VALUE. */
static bool is_condition(const char *group)
{
    return strpbrk(group, "<>!'\"(") || strstr(group, " =") ||
           g_regex_match_simple("(^| )(and|or|not|is|between) ", group, G_REGEX_CASELESS, 0);
}

static bool *members_of_condition(const CommandContext *context, const char *condition,
                                  GError **error)
{
    g_autoptr(Selection) chosen = study_select(&context->study, condition, error);
    if (!chosen) {
        g_prefix_error(error, "the group \"%s\": ", condition);
        return NULL;
    }
    for (size_t i = 0; i < chosen->notes->len; i++)
        if (!g_ptr_array_find_with_equal_func(context->result->notes, chosen->notes->pdata[i],
                                              g_str_equal, NULL))
            result_note(context->result, "%s", (const char *)chosen->notes->pdata[i]);
    const Selection *selection = context->study.selection;
    g_autofree bool *members = g_new0(bool, selection->count + 1);
    bool any = false;
    for (size_t i = 0; i < selection->count; i++) {
        members[i] = selection_find(chosen, selection->sessions[i].id) != NULL;
        any |= members[i];
    }
    if (!any)
        fail(error, "no session is in the group \"%s\"", condition);
    return any ? g_steal_pointer(&members) : NULL;
}

bool *group_members(const CommandContext *context, const char *group, GError **error)
{
    const char *value = NULL;
    char *key = NULL;
    for (size_t i = 0; (key = group_reading(context->study.workspace, group, i, &value)); i++) {
        bool *members = members_by(context, key, value);
        g_free(key);
        if (members)
            return members;
    }
    if (is_condition(group))
        return members_of_condition(context, group, error);
    fail_empty_group(context->study.workspace, group, error);
    return NULL;
}

const char **group_by_values(const CommandContext *context, const char *key, GError **error)
{
    Selection *selection = context->study.selection;
    const char **values = key ? selection_values(selection, context->study.workspace, key)
                              : g_new0(const char *, selection->count + 1);
    if (!values)
        fail_unknown_key(key, error);
    for (size_t i = 0; values && !key && i < selection->count; i++)
        values[i] = "all";
    return values;
}

GPtrArray *target_sessions(const CommandContext *context, GPtrArray *owners, GError **error)
{
    const Selection *selection = context->study.selection;
    bool by_condition = invocation_has_own_condition(context->given);
    g_autoptr(GPtrArray) terms = condition_terms_new();
    condition_add_all(terms, interpreter_segment(context->interpreter, context->given));
    condition_add_options(terms, context->given, OPTIONS_INHERITED);
    g_autofree char *inherited = condition_text(terms);
    if (!command_argument(context, 0) && !by_condition) {
        fail_as(error, ERROR_USAGE, "say which sessions to %s: name them, or pass --where",
                context->invocation->command->name);
        if (inherited)
            error_hint(error, "the condition in force does not count by itself: %s", inherited);
        return NULL;
    }
    if (by_condition && inherited)
        result_note(context->result, "only within the condition in force: %s", inherited);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autoptr(StringTable) seen = string_table_new();
    for (size_t i = 0; command_argument(context, i); i++) {
        Selection *one =
            selection_load_one(context->study.workspace, command_argument(context, i), error);
        if (!one)
            return NULL;
        g_ptr_array_add(owners, one);
        if ((!by_condition || selection_find(selection, one->sessions->id)) &&
            string_table_add(seen, one->digest) == chosen->len)
            g_ptr_array_add(chosen, one->sessions);
    }
    for (size_t i = 0; !command_argument(context, 0) && i < selection->count; i++)
        g_ptr_array_add(chosen, &selection->sessions[i]);
    if (by_condition && !command_require_sessions(context, error))
        return NULL;
    if (chosen->len == 0) {
        fail_as(error, ERROR_NO_DATA, "none of those sessions meets --where %s",
                selection->condition);
        return NULL;
    }
    return g_steal_pointer(&chosen);
}
