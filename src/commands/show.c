/* show: one session's timeline. */
#include "commands/values.h"

#include "analysis/summaries.h"
#include "commands/looks.h"
#include "lexicon/describe.h"

enum { SUBGOALS_IN_BRIEF = 60 };

static void add_facts(const Call *call, const Session *session, const Summary *summary)
{
    Workspace *workspace = call->study.workspace;
    Table *facts = facts_new(call->result, session->reference);
    facts_add(facts, "summary", summary->sentence);
    g_autofree char *intention =
        query_string(workspace, "session.intention", VALUES(value_int(session->id)));
    facts_add(facts, "intention", intention);
    facts_add(facts, "participant", session->participant);
    facts_add(facts, "task", session->task);
    facts_add(facts, "interface", session->interface);
    facts_add(facts, "domain", session->domain);
    facts_add(facts, "subdomain", session->subdomain);
    static const char *const nouns[CHANNELS] = {"key event", "mouse event", "scroll", "action",
                                                "gaze sample"};
    g_autoptr(GString) events = g_string_new(NULL);
    for (Channel channel = 0; channel < CHANNELS; channel++)
        if (session->counts[channel] > 0)
            text_append_item(events, ", ",
                             text_quantity(session->counts[channel], nouns[channel]).text);
    if (!isnan(session->duration_ms))
        g_string_append_printf(events, " in %s", text_duration(session->duration_ms).text);
    facts_add(facts, "events", events->str);
    if (!isnan(session->screen_width))
        facts_add(facts, "screen",
                  text_short("%gx%g", session->screen_width, session->screen_height).text);
    g_auto(Query) query =
        query_start(workspace, "session.attributes", VALUES(value_int(session->id)));
    while (query_next(&query))
        facts_add(facts, query_text(&query, 0), query_text(&query, 1));
}

static void add_subgoals(const Call *call, const Session *session, const Summary *summary)
{
    Table *table = result_add_table(
        call->result, "sub-goals",
        COLUMNS(COLUMN("steps", .quiet = true), COLUMN("subgoal", .prose = true), OPEN_COLUMN));
    table->bare = true;
    table->glimpse = call_flag(call, "brief") ? SUBGOALS_IN_BRIEF : 0;
    for (size_t i = 0; i < summary->subgoals->len; i++) {
        const Subgoal *subgoal = &g_array_index(summary->subgoals, Subgoal, i);
        Short steps = subgoal->first == subgoal->last
                          ? text_short("%zu", subgoal->first + 1)
                          : text_short("%zu-%zu", subgoal->first + 1, subgoal->last + 1);
        table_add(table,
                  VALUES(value_text(steps.text), value_text(subgoal->text),
                         command_link(table, session->reference, "show --at %s", steps.text)));
    }
}

static Value describe_event(Table *table, const Event *event)
{
    if (event->kind == EVENT_ACTION) {
        g_autofree char *sentence = describe_action(event);
        return table_printf(table, "%s", sentence);
    }
    if (isnan(event->x))
        return value_text(event->name);
    if (event->label)
        return table_printf(table, "%.6g, %.6g  on %s", event->x, event->y, event->label);
    return table_printf(table, "%.6g, %.6g%s%s", event->x, event->y, event->name ? "  " : "",
                        event->name ? event->name : "");
}

static Value describe_look(Table *table, const GazeEvent *look)
{
    Short lasts = text_duration(look->shape.duration_ms);
    if (look->kind == GAZE_FIXATION)
        return table_printf(table, "%.0f, %.0f for %s", look->shape.x, look->shape.y, lasts.text);
    if (look->kind == GAZE_SACCADE)
        return table_printf(table, "%.1f deg in %s", look->shape.amplitude, lasts.text);
    return table_printf(table, "lost for %s", lasts.text);
}

/* The steps of a blink can begin with an action that came just before it. */
static bool has_begun(const GazeEvent *look, const Timeline *timeline, size_t index)
{
    const Event *event = &timeline->events[index];
    return look->first <= index &&
           (event->kind == EVENT_GAZE || ms_between(timeline->events, event) >= look->start_ms);
}

static void add_look(Table *table, size_t index, const GazeEvent *look)
{
    table_add(table, VALUES(value_count(index + 1), value_real(look->start_ms),
                            value_text(gaze_kind_name(look->kind)), value_null(),
                            describe_look(table, look), value_null(), value_real(look->shape.x),
                            value_real(look->shape.y), value_null(), value_null(), value_null()));
}

/* `look` is the latest gaze event to have begun, or NULL. */
static void add_event(Table *table, const Timeline *timeline, size_t index, const GazeEvent *look)
{
    const Event *event = &timeline->events[index];
    /* One person's keys, in order, are the rarest typing there is. */
    bool typed = event->name && key_is_printable(event->name);
    bool keyed = action_is_draft(timeline->events, timeline->count, index) ||
                 (event->value && key_is_printable(event->value) && event->time_us != NO_TIME);
    double time_ms = ms_between(timeline->events, event);
    bool looking =
        look && look->kind == GAZE_FIXATION && time_ms <= look->start_ms + look->shape.duration_ms;
    table_add(table,
              VALUES(value_count(index + 1), value_real(time_ms),
                     value_text(event_kind_name(event->kind)),
                     value_secret_if(typed || keyed, describe_event(table, event)),
                     looking ? table_printf(table, "%.0f, %.0f", look->shape.x, look->shape.y)
                             : value_null(),
                     value_secret_if(typed, value_text(event->name)), value_real(event->x),
                     value_real(event->y), value_text(event->role), value_text(event->label),
                     value_secret_if(keyed, value_typed(value_text(event->value)))));
}

/* Marks the rows of some steps, from the row that stands for the first of them. */
static void mark_steps(Result *result, const Table *table, Range steps)
{
    size_t first = 0;
    size_t last = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        uint64_t step = (uint64_t)table_cell(table, row, 0).integer;
        first = step <= steps.first ? row : first;
        last = step <= steps.last ? row : last;
    }
    result->spot = first;
    result->spot_rows = table->row_count > 0 ? last - first + 1 : 0;
}

/* Any `looks` (of GazeEvent) take the place of the gaze samples, each at the step of its first. */
static void add_timeline(const Call *call, const Session *session, const Timeline *timeline,
                         const GArray *looks, Range steps)
{
    Table *table = result_add_table(
        call->result, session->reference,
        COLUMNS(COLUMN("step", FORMAT_NUMBER, .quiet = true),
                COLUMN("time_ms", FORMAT_CLOCK, .heading = "time"), COLUMN("event"),
                COLUMN("what", .use = USE_DISPLAY, .prose = true),
                COLUMN("gaze", .use = USE_DISPLAY, .quiet = true), COLUMN("name", .use = USE_DATA),
                COLUMN("x", .use = USE_DATA), COLUMN("y", .use = USE_DATA),
                COLUMN("role", .use = USE_DATA), COLUMN("label", .use = USE_DATA),
                COLUMN("value", .use = USE_DATA)));
    size_t count = looks ? looks->len : 0;
    const GazeEvent *look = NULL;
    for (size_t i = 0, next = 0; i < timeline->count && !job_cancelled(call->study.job); i++) {
        for (; next < count && has_begun(&g_array_index(looks, GazeEvent, next), timeline, i);
             next++) {
            look = &g_array_index(looks, GazeEvent, next);
            if (look->kind != GAZE_WOBBLE)
                add_look(table, i, look);
        }
        if (count == 0 || timeline->events[i].kind != EVENT_GAZE)
            add_event(table, timeline, i, look);
    }
    if (steps.first)
        mark_steps(call->result, table, steps);
}

/* People get the gaze as events, and programs as samples, for which `looks` stays NULL. */
static bool find_looks(const Call *call, Selection *one, const Timeline *timeline, GArray **looks,
                       GError **error)
{
    if (one->sessions->counts[CHANNEL_GAZE] == 0)
        return true;
    const char *manner = call_flag(call, "gaze") ? call_text(call, "gaze")
                         : call_flag(call, "json") || call_flag(call, "csv") ? "samples"
                                                                             : "events";
    result_offer(call->result, "gaze", "events samples", manner);
    if (g_str_equal(manner, "samples"))
        return true;
    Call narrowed = *call;
    narrowed.study.selection = one;
    double px_per_degree = 0;
    if (!call_px_per_degree(&narrowed, &px_per_degree, error))
        return false;
    *looks = call_gaze_events(call, one->sessions, timeline, px_per_degree);
    return true;
}

/* "keyboard:40-43" as steps. */
static bool locate_atoms(const Call *call, const Session *session, const Timeline *timeline,
                         Range *steps, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(call_text(call, "atoms"), ":", 2);
    Range atoms;
    if (g_strv_length(parts) < 2 || modality_named(parts[0]) == MODALITIES ||
        !range_parse(parts[1], &atoms))
        return fail_as(error, ERROR_USAGE,
                       "--atoms takes MODALITY:FIRST-LAST, such as keyboard:40-43");
    g_autoptr(Spelling) spelling =
        atoms_spell(timeline, modality_named(parts[0]), study_screen(&call->study, session));
    if (atoms.first > spelling->count)
        return fail(error, "%s has only %s of that modality", session->reference,
                    text_quantity(spelling->count, "atom").text);
    *steps = (Range){spelling->events[atoms.first - 1] + 1,
                     spelling->events[MIN(atoms.last, spelling->count) - 1] + 1};
    return true;
}

static bool run_show(Call *call, GError **error)
{
    Range steps;
    g_autoptr(Selection) one = span_load(call, call_argument(call, 0), &steps, error);
    if (!one)
        return false;
    const Session *session = one->sessions;
    if (call_flag(call, "at") && !range_parse(call_text(call, "at"), &steps))
        return fail_as(error, ERROR_USAGE, "--at takes a step or FIRST-LAST, such as 40-43");
    if (steps.first > session->events)
        return fail(error, "%s has only %s", session->reference,
                    text_quantity(session->events, "step").text);
    g_autoptr(Timeline) timeline = session_timeline(call->study.workspace, session);
    if (!workspace_check(call->study.workspace, error) ||
        (call_flag(call, "atoms") && !locate_atoms(call, session, timeline, &steps, error)))
        return false;
    if (!call_flag(call, "brief")) {
        g_autoptr(GArray) looks = NULL;
        if (!find_looks(call, one, timeline, &looks, error))
            return false;
        add_timeline(call, session, timeline, looks, steps);
    }
    g_autoptr(Summary) summary = summary_get(&call->study, session, timeline);
    add_facts(call, session, summary);
    add_subgoals(call, session, summary);
    return job_check(call->study.job, error);
}

const Command show_command = {
    .name = "show",
    .arguments = "SESSION",
    .least = 1,
    .most = 1,
    .completion = COMPLETE_SESSION,
    .summary = "list a session's events, with its summary and sub-goals",
    .details = "Write PARTICIPANT/SESSION where several people have a session of that name, and "
               "SESSION:FIRST-LAST for some of its steps.",
    .options = OPTIONS(
        OPTION("at", OPTION_TEXT, "FIRST-LAST", "these steps"),
        OPTION("atoms", OPTION_TEXT, "MODALITY:FIRST-LAST", "the steps that these atoms stand for"),
        OPTION("brief", OPTION_FLAG, NULL, "leave the events out"),
        OPTION("gaze", OPTION_CHOICE, "events samples",
               "fixations and saccades, or every sample (the default for CSV and JSON)"),
        DETECTION_OPTIONS),
    .needs = NEEDS_WORKSPACE,
    .run = run_show,
};
