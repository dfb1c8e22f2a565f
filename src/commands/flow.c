/* flow: what directly follows what. */
#include "journeys/flow.h"
#include "commands/journey_options.h"

enum { PRINTED = 40, ON_SCREEN = 2000 };

static Value link_edge(const CommandContext *context, Table *table, const ActionLog *log,
                       const FlowEdge *edge)
{
    if (!wants_links(context))
        return value_null();
    g_autoptr(GString) pattern = g_string_new(edge->from == NO_ACTION ? "^" : "");
    pattern_append_actions(pattern, log, &edge->from, edge->from != NO_ACTION, "");
    g_string_append(pattern, edge->to == NO_ACTION ? " $" : " ");
    pattern_append_actions(pattern, log, &edge->to, edge->to != NO_ACTION, "");
    return match_link(context, table, pattern->str, "");
}

typedef struct {
    const CommandContext *context;
    const ActionLog *log;
    Table *table;
    Value step;                  /* that was asked about, or null */
    size_t arrivals, departures; /* at that step */
} FlowRows;

/* Null at a session's start or end. */
static Value action_cell(const FlowRows *rows, uint32_t action)
{
    return action == NO_ACTION ? value_null()
                               : actions_cell(rows->table, rows->log, &action, 1, "");
}

static void add_edge(const FlowRows *rows, const FlowEdge *edge)
{
    Value from = action_cell(rows, edge->from);
    Value to = action_cell(rows, edge->to);
    double count = (double)edge->count;
    Value back = flow_link(rows->context, rows->table, rows->log, edge->from);
    Value on = flow_link(rows->context, rows->table, rows->log, edge->to);
    Value walk = edge->from == NO_ACTION ? on : back;
    table_add(rows->table,
              VALUES(from, to, edge->from == NO_ACTION ? value_text("(start)") : from,
                     edge->to == NO_ACTION ? value_text("(end)") : to, value_count(edge->count),
                     value_count(edge->sessions), value_real(count / (double)edge->exits),
                     value_real(edge->median_ms), rows->step,
                     value_real(edge->enters ? count / (double)rows->arrivals : NAN),
                     value_real(edge->leaves ? count / (double)rows->departures : NAN), back, on,
                     rows->step.type == VALUE_NULL ? walk : value_null(),
                     funnel_link(rows->context, rows->table, rows->log,
                                 (uint32_t[]){edge->from, edge->to}, 2),
                     link_edge(rows->context, rows->table, rows->log, edge)));
}

static Table *add_table(const CommandContext *context, const char *step, const Segment *segment)
{
    g_autofree char *title =
        g_strdup_printf("flow%s%s · %s", step ? " into and out of " : "", step ? step : "",
                        text_quantity(segment_active_sessions(segment), "session").text);
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(COLUMN("from", .use = USE_DATA), COLUMN("to", .use = USE_DATA),
                COLUMN("from_name", .use = USE_DISPLAY, .heading = "from"),
                COLUMN("to_name", .use = USE_DISPLAY, .heading = "to"),
                COLUMN("count", FORMAT_COUNT), COLUMN("sessions", FORMAT_COUNT, .optional = true),
                COLUMN("share", FORMAT_PERCENT, .heading = "of exits"),
                COLUMN("median_ms", FORMAT_DURATION, .heading = "median wait"),
                COLUMN("step", .use = USE_HIDDEN), COLUMN("share_in", .use = USE_HIDDEN),
                COLUMN("share_out", .use = USE_HIDDEN), COLUMN("left", .use = USE_LEFT),
                COLUMN("right", .use = USE_RIGHT), LINK_COLUMN("flow"), LINK_COLUMN("funnel"),
                OPEN_COLUMN));
    table->chart = (Chart){.kind = step ? CHART_NEIGHBOURS : CHART_FLOW,
                           .group = step ? "step" : NULL,
                           .label = "from",
                           .target = "to",
                           .value = "count",
                           .weight = "median_ms",
                           .share_in = "share_in",
                           .share_out = "share_out"};
    return table;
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
    FlowRows rows = {context, journeys->log, add_table(context, name, segment), value_text(name), 0,
                     0};
    for (size_t i = 0; i < edges->len; i++) {
        const FlowEdge *edge = &g_array_index(edges, FlowEdge, i);
        rows.arrivals += edge->enters ? edge->count : 0;
        rows.departures += edge->leaves ? edge->count : 0;
    }
    size_t shown = MIN(edges->len, rows_wanted(context, PRINTED, ON_SCREEN));
    for (size_t i = 0; i < shown; i++)
        add_edge(&rows, &g_array_index(edges, FlowEdge, i));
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
