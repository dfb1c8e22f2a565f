/* areas: the gaze in areas of interest, and the transitions between them. */
#include "commands/gaze_options.h"

#include "analysis/measures/area_summary.h"
#include "analysis/measures/measures.h"
#include "commands/area_loading.h"
#include "commands/arguments.h"
#include "commands/group_conditions.h"
#include "journeys/sequence_pattern.h"
#include "store/session_groups.h"

enum { TRANSITIONS_PRINTED = 20 };

/* What the tables are made from. */
typedef struct {
    const CommandContext *context;
    const char *key; /* of --by, or NULL */
    const StringTable *groups, *names;
    const AreaSummary *summary;
} Listing;

static bool is_by_session(const Listing *listing)
{
    return listing->key && g_ascii_strcasecmp(listing->key, "session") == 0;
}

static Column group_column(const Listing *listing)
{
    return (Column)COLUMN(is_by_session(listing) ? "session" : "group", .heading = listing->key,
                          .use = listing->key ? USE_EVERYWHERE : USE_HIDDEN);
}

/* " --where ..." for a group's sessions, or nothing if there are no groups. The caller frees it. */
static char *group_option(const Listing *listing, const GPtrArray *attributes, uint32_t group)
{
    if (!listing->key)
        return g_strdup("");
    g_autoptr(GPtrArray) terms = condition_terms_new();
    condition_add(terms, option_text(listing->context, "where"));
    condition_add_group(terms, attributes, listing->key, listing->groups->items[group]);
    g_autofree char *condition = condition_text(terms);
    g_autofree char *quoted = text_shell_word(condition);
    return g_strconcat(" --where ", quoted, NULL);
}

static void add_areas(const Listing *listing, const GPtrArray *attributes)
{
    bool by_session = is_by_session(listing);
    ColumnUse of_groups = by_session ? USE_HIDDEN : USE_EVERYWHERE;
    Table *table = result_add_table(
        listing->context->result,
        by_session ? "areas of interest" : "areas of interest · means are per session",
        COLUMNS(group_column(listing),
                COLUMN("participant", .use = by_session ? USE_DATA : USE_HIDDEN), COLUMN("area"),
                COLUMN("sessions", FORMAT_COUNT, of_groups, .optional = true),
                COLUMN("looked", FORMAT_PERCENT, of_groups),
                COLUMN("dwell_ms", FORMAT_DURATION, .heading = "dwell"),
                COLUMN("dwell_share", FORMAT_PERCENT, .heading = "share", .optional = true),
                COLUMN("fixations", FORMAT_RATE, .optional = true), COLUMN("visits", FORMAT_RATE),
                COLUMN("first_fixation_ms", FORMAT_DURATION, .heading = "first at"),
                COLUMN("first_fixation_duration_ms", FORMAT_DURATION, .heading = "first for",
                       .optional = true),
                OPEN_COLUMN));
    g_autofree char *options = detection_option_words(listing->context);
    for (size_t i = 0; i < listing->summary->areas->len; i++) {
        const AreaTotals *row = &g_array_index(listing->summary->areas, AreaTotals, i);
        const char *name = listing->names->items[row->name];
        g_autofree char *where = by_session ? NULL : group_option(listing, attributes, row->group);
        table_add(
            table,
            VALUES(value_text(by_session ? row->session->name : listing->groups->items[row->group]),
                   value_text(row->session->participant), value_text(name),
                   value_real(row->sessions), value_real(row->looked / row->sessions),
                   value_real(area_totals_mean(row, AREA_DWELL_MS)),
                   value_real(area_totals_mean(row, AREA_DWELL_SHARE)),
                   value_real(area_totals_mean(row, AREA_FIXATIONS)),
                   value_real(area_totals_mean(row, AREA_VISITS)),
                   value_real(area_totals_mean(row, AREA_FIRST_FIXATION_MS)),
                   value_real(area_totals_mean(row, AREA_FIRST_FIXATION_DURATION_MS)),
                   by_session ? command_link(table, row->session->reference, "show%s", options)
                              : command_link(table, name, "areas --by session%s%s --area", options,
                                             where)));
    }
}

/* Other actions between two visits would hide that transition from the pattern. */
static Value transition_link(const Listing *listing, Table *table, const GPtrArray *attributes,
                             AreaTransition row)
{
    if (!listing->summary->only_visits || is_by_session(listing))
        return value_null();
    g_autofree char *from = pattern_quote(listing->names->items[row.from]);
    g_autofree char *to = pattern_quote(listing->names->items[row.to]);
    g_autofree char *pattern = g_strjoin(" ", from, to, NULL);
    g_autofree char *where = group_option(listing, attributes, row.group);
    return command_link(table, pattern, "match%s", where);
}

static void add_transitions(const Listing *listing, const GPtrArray *attributes, size_t row_limit)
{
    Table *table = result_add_table(
        listing->context->result, "transitions",
        COLUMNS(group_column(listing), COLUMN("from"), COLUMN("to"), COLUMN("count", FORMAT_COUNT),
                COLUMN("share", FORMAT_PERCENT, .heading = "of those from it"), OPEN_COLUMN));
    table->row_limit = row_limit;
    for (size_t i = 0; i < listing->summary->transitions->len; i++) {
        AreaTransition row = g_array_index(listing->summary->transitions, AreaTransition, i);
        table_add(table,
                  VALUES(value_text(listing->groups->items[row.group]),
                         value_text(listing->names->items[row.from]),
                         value_text(listing->names->items[row.to]), value_real(row.count),
                         value_real(row.share), transition_link(listing, table, attributes, row)));
    }
}

static void note_unused_areas(Result *result, const AreaSet *set, const AreaSummary *summary)
{
    g_autofree bool *used = g_new0(bool, set->names->count);
    for (size_t i = 0; i < summary->areas->len; i++)
        used[g_array_index(summary->areas, AreaTotals, i).name] = true;
    size_t unused = 0;
    const char *example = NULL;
    for (size_t i = 0; i < set->names->count; i++)
        if (!used[i] && unused++ == 0)
            example = set->names->items[i];
    if (unused > 0)
        result_note(result,
                    "found no gaze for %s, such as \"%s\"; a stimulus must be a session's "
                    "task, name, interface or attribute stimulus",
                    text_quantity(unused, "area").text, example);
}

static bool list_areas(CommandContext *context, GError **error)
{
    const Study *study = &context->study;
    g_autoptr(AreaIndex) index = area_index_load(study->workspace);
    if (index->set->areas->len == 0)
        return fail_as(error, ERROR_NO_DATA,
                       "the workspace has no areas of interest\n  `areas --load FILE` reads them "
                       "from a table with the columns name, x, y, width and height");
    const char *only = option_text(context, "area");
    uint32_t name = only ? string_table_find(index->set->names, only) : NO_STRING;
    if (only && name == NO_STRING)
        return fail_as(error, ERROR_USAGE, "--area: there is no area \"%s\"", only);
    const char *key = option_text(context, "by");
    g_autofree const char **values = group_by_values(context, key, error);
    g_autoptr(GArray) scanpaths =
        values ? study_scanpaths(study, CHANNEL_GAZE, gaze_settings_from_options(context),
                                 context->result, error)
               : NULL;
    if (!scanpaths)
        return false;
    g_autoptr(StringTable) groups = string_table_new();
    g_auto(Partition) partition = partition_by_values(study, values, groups);
    g_auto(AreaSummary) summary =
        area_summary(study, index, scanpaths, partition.of, context->result);
    if ((option_given(context, "load") && !study->selection->condition) || summary.areas->len == 0)
        note_unused_areas(context->result, index->set, &summary);
    if (only)
        area_summary_keep(&summary, name);
    Listing listing = {context, key, groups, index->set->names, &summary};
    g_autoptr(GPtrArray) attributes = attribute_keys(study->workspace);
    bool only_transitions = option_given(context, "transitions");
    if (!only_transitions)
        add_areas(&listing, attributes);
    add_transitions(&listing, attributes, only_transitions ? 0 : TRANSITIONS_PRINTED);
    return true;
}

static bool run_areas(CommandContext *context, GError **error)
{
    const char *path = option_text(context, "load");
    if (path && option_given(context, "clear"))
        return fail_as(error, ERROR_USAGE, "--load replaces the areas, and needs no --clear");
    if (option_given(context, "clear"))
        return command_clear_areas(context, error);
    if (path && !command_load_areas(context, path, error))
        return false;
    bool is_listed = command_prepare_condition(context, option_text(context, "where"), error) &&
                     command_load_sessions(context, error) && list_areas(context, error);
    if (!is_listed && path)
        g_prefix_error(error, "the areas are loaded, but cannot be measured: ");
    return is_listed;
}

const Command areas_command = {
    .name = "areas",
    .group = GROUP_MEASURES,
    .summary = "measure dwell, first fixation and transitions in areas of interest",
    .details =
        "--load reads the areas from a table with a name and a rectangle, circle or polygon "
        "in each row, for all sessions or for one stimulus. Each visit to an area then is an "
        "action, so `vocab`, `recognise`, `match` and `funnel` take gaze, and `differ "
        "--measure dwell_ms:AREA` tests it. The detector and geometry given with --load "
        "become the workspace's defaults.",
    .example = "areas --load areas.csv --by task",
    .compare = "This measures the gaze in named parts of the screen; `gaze` lists its events and "
               "draws them.",
    .options = OPTIONS(
        OPTION("load", OPTION_TEXT, "FILE", "replace the areas with those in this table",
               .completion = COMPLETE_PATH, .mutates = true),
        OPTION("encoding", OPTION_TEXT, "NAME",
               "that file's character encoding, if it is not UTF-8"),
        OPTION("clear", OPTION_FLAG, NULL, "remove the areas, and the visits to them",
               .mutates = true),
        OPTION("by", OPTION_KEYS, "KEY",
               "rows for each value of this field or attribute, such as session"),
        OPTION("area", OPTION_TEXT, "NAME", "only this area, and the transitions from and to it"),
        OPTION("transitions", OPTION_FLAG, NULL, "list only the transitions, and all of them"),
        DETECTION_OPTIONS),
    .needs = NEEDS_WORKSPACE,
    .run = run_areas,
};
