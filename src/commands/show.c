/* show: one session's timeline. */
#include "commands/values.h"

#include "analysis/summaries.h"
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

static void add_timeline(const Call *call, const Session *session, const Timeline *timeline)
{
    Table *table = result_add_table(
        call->result, session->reference,
        COLUMNS(COLUMN("step", FORMAT_NUMBER, .quiet = true),
                COLUMN("time_ms", FORMAT_CLOCK, .heading = "time"), COLUMN("event"),
                COLUMN("what", .use = USE_DISPLAY, .prose = true), COLUMN("name", .use = USE_DATA),
                COLUMN("x", .use = USE_DATA), COLUMN("y", .use = USE_DATA),
                COLUMN("role", .use = USE_DATA), COLUMN("label", .use = USE_DATA),
                COLUMN("value", .use = USE_DATA)));
    for (size_t i = 0; i < timeline->count && !job_cancelled(call->study.job); i++) {
        const Event *event = &timeline->events[i];
        double time_ms = event->time_us == NO_TIME
                             ? NAN
                             : (double)(event->time_us - timeline->events[0].time_us) / 1000;
        /* One person's keys, in order, are the rarest typing there is. */
        bool typed = event->name && key_is_printable(event->name);
        bool keyed = action_is_draft(timeline->events, timeline->count, i) ||
                     (event->value && key_is_printable(event->value) && event->time_us != NO_TIME);
        table_add(table,
                  VALUES(value_count(i + 1), value_real(time_ms),
                         value_text(event_kind_name(event->kind)),
                         value_secret_if(typed || keyed, describe_event(table, event)),
                         value_secret_if(typed, value_text(event->name)), value_real(event->x),
                         value_real(event->y), value_text(event->role), value_text(event->label),
                         value_secret_if(keyed, value_text(event->value))));
    }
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
        add_timeline(call, session, timeline);
        call->result->spot = steps.first ? steps.first - 1 : 0;
        call->result->spot_rows =
            steps.first ? MIN(steps.last, timeline->count) - steps.first + 1 : 0;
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
        OPTION("brief", OPTION_FLAG, NULL, "leave the events out")),
    .needs = NEEDS_WORKSPACE,
    .run = run_show,
};
