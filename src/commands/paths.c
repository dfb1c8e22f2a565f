/* paths: the distinct routes through the sessions, the commonest first. */
#include "journeys/paths.h"
#include "commands/journey_options.h"

enum { PRINTED = 20, ON_SCREEN = 1000 };

static Value link_path(const CommandContext *context, Table *table, const Journeys *journeys,
                       const uint32_t *actions, size_t count)
{
    if (count > MAX_PATTERN_STEPS - 3 || !wants_links(context))
        return value_null();
    g_autoptr(GString) pattern = g_string_new("^ ");
    if (option_given(context, "from"))
        g_string_printf(pattern, "!(%s) .. ",
                        ((const SequencePattern *)journeys->patterns->pdata[0])->text);
    pattern_append_actions(pattern, journeys->log, actions, count, " ");
    g_string_append(pattern, option_given(context, "to") ? "" : " $");
    return match_link(context, table, pattern->str, "");
}

static void add_paths(const CommandContext *context, const Journeys *journeys, const Paths *paths)
{
    const char *from = option_text(context, "from");
    const char *to = option_text(context, "to");
    g_autofree char *title =
        g_strdup_printf("%s%s%s%s%s · %s", text_quantity(paths->paths->len, "path").text,
                        from ? " from " : "", from ? from : "", to ? " to " : "", to ? to : "",
                        text_quantity(paths->sessions, "session").text);
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(COLUMN("sessions", FORMAT_COUNT), COLUMN("share", FORMAT_PERCENT),
                COLUMN("steps", FORMAT_COUNT, .optional = true),
                COLUMN("median_ms", FORMAT_DURATION, .heading = "median time"),
                COLUMN("path", .long_text = true), COLUMN("actions", .use = USE_HIDDEN),
                LINK_COLUMN("funnel"), OPEN_COLUMN));
    table->chart = (Chart){.kind = CHART_STRIPS, .label = "path", .value = "actions"};
    table->prints_title = true;
    size_t shown = MIN(paths->paths->len, rows_wanted(context, PRINTED, ON_SCREEN));
    for (size_t i = 0; i < shown; i++) {
        const Path *path = &g_array_index(paths->paths, Path, i);
        const Symbol *actions = sequence_at(paths->actions, path->number);
        size_t length = sequence_length(paths->actions, path->number);
        table_add(table,
                  VALUES(value_count(path->sessions),
                         value_real((double)path->sessions / (double)paths->sessions),
                         value_count(length), value_real(path->median_ms),
                         actions_cell(table, journeys->log, actions, length, " → "),
                         invocation_wants_data(context->invocation)
                             ? value_null()
                             : actions_cell(table, journeys->log, actions, length, STRIP_SEPARATOR),
                         funnel_link(context, table, journeys->log, actions, length),
                         link_path(context, table, journeys, actions, length)));
    }
    if (paths->sessions == 0)
        result_note(context->result,
                    from || to ? "no session has such a route" : "these sessions have no actions");
    note_more_rows(context, shown, paths->paths->len, "path");
}

static bool run_paths(CommandContext *context, GError **error)
{
    const char *from = option_text(context, "from");
    const char *to = option_text(context, "to");
    JourneyRequest request = {.patterns = (const char *[]){from ? from : to, to},
                              .pattern_count = (size_t)(from != NULL) + (to != NULL),
                              .are_steps = true};
    g_autoptr(Journeys) journeys = command_open_journeys(context, request, error);
    if (!journeys)
        return false;
    g_autoptr(BoundTerm) start = from ? journeys_step(journeys, 0) : NULL;
    g_autoptr(BoundTerm) end = to ? journeys_step(journeys, request.pattern_count - 1) : NULL;
    g_auto(Paths) paths = paths_count(journeys->segments->items, start, end, context->study.job);
    add_paths(context, journeys, &paths);
    return job_check(context->study.job, error);
}

const Command paths_command = {
    .name = "paths",
    .group = GROUP_JOURNEYS,
    .summary = "list the distinct routes that sessions take, the commonest first",
    .details = "A route is a session's whole list of actions, with repeats. With --from it starts "
               "at the first such step, and with --to it ends at the first such step after that. "
               "Shares are of the sessions that have a route.",
    .example = "paths --from add_to_cart --to purchase --top 3",
    .compare = "`flow` joins all routes into one graph, and `frequent --gaps` finds what they "
               "share. `routes` sets the sessions that you name side by side.",
    .options = OPTIONS(OPTION("from", OPTION_TEXT, "STEP", "start each route at this step",
                              .completion = COMPLETE_ACTION),
                       OPTION("to", OPTION_TEXT, "STEP", "end each route at this step",
                              .completion = COMPLETE_ACTION),
                       &top_option),
    .needs = NEEDS_WORKSPACE,
    .run = run_paths,
};
