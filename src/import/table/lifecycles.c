#include "import/table/lifecycles.h"

#include "util/text.h"

/* Those of XES, with bupaR's names for the two aborts. */
#define TRANSITIONS                                                                                \
    "schedule assign reassign start suspend resume complete withdraw autoskip manualskip "         \
    "ate_abort pi_abort abort_activity abort_case unknown"

struct Lifecycles {
    GHashTable *transitions; /* activity -> the transition that is its action */
    /* The set of instance_key() of activities that were taken as actions without completing. One
     * that is first met after the sample may yet complete, and must not count twice. */
    GHashTable *uncompleted;
    SmallString skip;
};

void lifecycles_free(Lifecycles *lifecycles)
{
    g_hash_table_unref(lifecycles->transitions);
    g_hash_table_unref(lifecycles->uncompleted);
    g_free(lifecycles);
}

static bool is(const char *transition, const char *name)
{
    return g_ascii_strcasecmp(transition, name) == 0;
}

/* Names the row's case and activity. The caller frees it. */
static char *instance_key(const TableSchema *schema, const RawRow *row, const char *activity)
{
    const char *name = schema_cell(
        schema, row, schema_has(schema, FIELD_SESSION) ? FIELD_SESSION : FIELD_PARTICIPANT);
    return g_strconcat(name ? name : "", "\n", activity, NULL);
}

static const char *activity_of(const TableSchema *schema, const RawRow *row)
{
    const char *action = schema_text(schema, row, FIELD_ACTION);
    return action ? action : schema_text(schema, row, FIELD_EVENT);
}

/* A "status" is a lifecycle if it holds only transitions, and some activity of some case both
 * completes and does something else. */
static bool status_is_lifecycle(const TableSchema *schema, const RawRow *sample, size_t count)
{
    g_autoptr(GHashTable) completes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool both = false;
    for (size_t i = 0; i < count; i++) {
        const char *status = schema_text(schema, &sample[i], FIELD_LIFECYCLE);
        const char *activity = activity_of(schema, &sample[i]);
        if (!status || !activity)
            continue;
        g_autofree char *lower = g_ascii_strdown(status, -1);
        if (!word_in_list(lower, TRANSITIONS))
            return false;
        char *key = instance_key(schema, &sample[i], activity);
        void *before = NULL;
        both |= g_hash_table_lookup_extended(completes, key, NULL, &before) &&
                (before != NULL) != is(status, "complete");
        g_hash_table_insert(completes, key, is(status, "complete") ? completes : NULL);
    }
    return both;
}

/* Some logs have transitions of their own, such as "In Progress", and none completes. */
static bool any_completes(const TableSchema *schema, const RawRow *sample, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *transition = schema_text(schema, &sample[i], FIELD_LIFECYCLE);
        if (transition && is(transition, "complete"))
            return true;
    }
    return false;
}

static bool find_column(TableSchema *schema, const RawRow *sample, size_t count)
{
    if (schema->sink->options->column_map[FIELD_LIFECYCLE])
        return schema_has(schema, FIELD_LIFECYCLE);
    if (schema_has(schema, FIELD_LIFECYCLE))
        return any_completes(schema, sample, count);
    schema->source[FIELD_LIFECYCLE] =
        schema_find_column(schema, "status transition registrationtype");
    if (!schema_has(schema, FIELD_LIFECYCLE) && schema_has(schema, FIELD_ACTION))
        schema->source[FIELD_LIFECYCLE] = schema->source[FIELD_EVENT]; /* ProM's "event type" */
    return schema_has(schema, FIELD_LIFECYCLE) && status_is_lifecycle(schema, sample, count);
}

/* Returns the transition that is the activity's action, as far as the rows so far show. */
static const char *observe(Lifecycles *lifecycles, const char *activity, const char *transition)
{
    const char *best = g_hash_table_lookup(lifecycles->transitions, activity);
    if (best && (is(best, "complete") || is(best, transition) ||
                 !(is(transition, "complete") || is(transition, "start"))))
        return best;
    g_hash_table_insert(lifecycles->transitions, g_strdup(activity), g_strdup(transition));
    return transition;
}

Lifecycles *lifecycles_infer(TableSchema *schema, const RawRow *sample, size_t count)
{
    if (schema->input_log || !find_column(schema, sample, count)) {
        schema->source[FIELD_LIFECYCLE] = NO_SOURCE;
        return NULL;
    }
    Lifecycles *lifecycles = g_new0(Lifecycles, 1);
    lifecycles->transitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    lifecycles->uncompleted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++) {
        const char *transition = schema_text(schema, &sample[i], FIELD_LIFECYCLE);
        const char *activity = activity_of(schema, &sample[i]);
        if (transition && activity)
            observe(lifecycles, activity, transition);
    }
    return lifecycles;
}

const char *lifecycles_skip(Lifecycles *lifecycles, const TableSchema *schema, const RawRow *row)
{
    const char *transition = schema_text(schema, row, FIELD_LIFECYCLE);
    const char *activity = activity_of(schema, row);
    if (!transition || !activity)
        return NULL;
    const char *before = g_hash_table_lookup(lifecycles->transitions, activity);
    bool completes = is(transition, "complete");
    bool is_action = completes || !before || is(before, transition);
    if (completes || !before)
        observe(lifecycles, activity, transition);
    if (is_action && !completes) {
        g_hash_table_add(lifecycles->uncompleted, instance_key(schema, row, activity));
    } else if (completes && g_hash_table_size(lifecycles->uncompleted) > 0) {
        g_autofree char *key = instance_key(schema, row, activity);
        is_action = !g_hash_table_remove(lifecycles->uncompleted, key);
    }
    if (is_action)
        return NULL;
    lifecycles->skip = small_printf("\"%s\" transitions", text_excerpt(transition).text);
    return lifecycles->skip.text;
}
