/* flow: what directly follows what. */
#include "journeys/flow.h"
#include "commands/journey_options.h"

enum { PRINTED = 40, ON_SCREEN = 2000 };

static Value link_edge(const CommandContext *context, Table *table, const ActionLog *log,
                       const FlowEdge *edge)
{
    g_autoptr(GString) pattern = g_string_new(edge->from == NO_ACTION ? "^" : "");
    pattern_append_actions(pattern, log, &edge->from, edge->from != NO_ACTION, "");
    g_string_append(pattern, edge->to == NO_ACTION ? " $" : " ");
    pattern_append_actions(pattern, log, &edge->to, edge->to != NO_ACTION, "");
    return match_link(context, table, pattern->str, "");
}

static void add_edge(const CommandContext *context, Table *table, const ActionLog *log,
                     const FlowEdge *edge)
{
    Value from =
        edge->from == NO_ACTION ? value_null() : actions_cell(table, log, &edge->from, 1, "");
    Value to = edge->to == NO_ACTION ? value_null() : actions_cell(table, log, &edge->to, 1, "");
    table_add(table, VALUES(from, to, edge->from == NO_ACTION ? value_text("(start)") : from,
                            edge->to == NO_ACTION ? value_text("(end)") : to,
                            value_count(edge->count), value_count(edge->sessions),
                            value_real((double)edge->count / (double)edge->exits),
                            value_real(edge->median_ms), link_edge(context, table, log, edge)));
}

static bool run_flow(CommandContext *context, GError **error)
{
    g_autofree char *name = command_argument(context, 0) ? command_free_text(context) : NULL;
    JourneyRequest request = {
        .patterns = (const char *[]){name}, .pattern_count = name != NULL, .are_steps = true};
    g_autoptr(Journeys) journeys = command_open_journeys(context, request, error);
    if (!journeys)
        return false;
    g_autoptr(BoundTerm) step = name ? journeys_step(journeys, 0) : NULL;
    const Segment *segment = journeys->segments->items;
    g_autoptr(GArray) edges = flow_count(segment, step, context->study.job);
    g_autofree char *title =
        g_strdup_printf("flow%s%s · %s", name ? " into and out of " : "", name ? name : "",
                        text_quantity(segment_active_sessions(segment), "session").text);
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(COLUMN("from", .use = USE_DATA), COLUMN("to", .use = USE_DATA),
                COLUMN("from_name", .use = USE_DISPLAY, .heading = "from"),
                COLUMN("to_name", .use = USE_DISPLAY, .heading = "to"),
                COLUMN("count", FORMAT_COUNT), COLUMN("sessions", FORMAT_COUNT),
                COLUMN("share", FORMAT_PERCENT, .heading = "of exits"),
                COLUMN("median_ms", FORMAT_DURATION, .heading = "median wait"), OPEN_COLUMN));
    size_t shown = MIN(edges->len, rows_wanted(context, PRINTED, ON_SCREEN));
    for (size_t i = 0; i < shown; i++)
        add_edge(context, table, journeys->log, &g_array_index(edges, FlowEdge, i));
    if (edges->len == 0)
        result_note(context->result, name ? "these sessions never take that step"
                                          : "these sessions have no actions");
    note_more_rows(context, shown, edges->len, "edge");
    return job_check(context->study.job, error);
}

const Command flow_command = {
    .name = "flow",
    .arguments = "[STEP]",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_ACTION,
    .group = GROUP_JOURNEYS,
    .summary = "count what directly follows what, the commonest first",
    .details = "Each row is an edge of the directly-follows graph, with loops, starts and ends. "
               "With a STEP, only the edges into and out of it. "
               "In CSV and JSON, `from` is empty at a session's start and `to` at its end.",
    .example = "flow submit_payment --top 5",
    .compare = "`paths` keeps whole routes apart.",
    .options = OPTIONS(&top_option),
    .needs = NEEDS_WORKSPACE,
    .run = run_flow,
};
