/* show: one session's timeline. */
#include "commands/arguments.h"

#include "analysis/summaries/summaries.h"
#include "analysis/vocabulary/lexicon.h"
#include "commands/gaze_options.h"
#include "data/visit.h"
#include "store/events.h"

enum { SUBGOALS_IN_BRIEF = 60 };

static void add_facts(const CommandContext *context, const Session *session, const Summary *summary)
{
    Workspace *workspace = context->study.workspace;
    Table *facts = fact_table_new(context->result, session->reference);
    fact_table_add(facts, "summary", summary->sentence);
    g_autofree char *intention = session_intention(workspace, session->id);
    fact_table_add(facts, "intention", intention);
    fact_table_add(facts, "participant", session->participant);
    fact_table_add(facts, "task", session->task);
    fact_table_add(facts, "interface", session->interface);
    fact_table_add(facts, "domain", session->domain);
    fact_table_add(facts, "subdomain", session->subdomain);
    static const char *const nouns[CHANNELS] = {"key event", "mouse event", "scroll", "action",
                                                "gaze sample"};
    g_autoptr(GString) events = g_string_new(NULL);
    for (Channel channel = 0; channel < CHANNELS; channel++)
        if (session->counts[channel] > 0)
            text_append_item(events, ", ",
                             text_quantity(session->counts[channel], nouns[channel]).text);
    if (!isnan(session->duration_ms))
        g_string_append_printf(events, " in %s", text_duration(session->duration_ms).text);
    fact_table_add(facts, "events", events->str);
    if (time_is_date(session->start_us))
        fact_table_add(facts, "started",
                       small_printf("%s UTC", date_text(session->start_us).text).text);
    if (!isnan(session->screen_width))
        fact_table_add(facts, "screen",
                       small_printf("%gx%g", session->screen_width, session->screen_height).text);
    g_autoptr(GPtrArray) attributes = session_attributes(workspace, session->id);
    for (size_t i = 0; i < attributes->len; i += 2)
        fact_table_add(facts, attributes->pdata[i], attributes->pdata[i + 1]);
}

static void add_subgoals(const CommandContext *context, const Session *session,
                         const Summary *summary)
{
    Table *table = result_add_table(
        context->result, "sub-goals",
        COLUMNS(COLUMN("steps", .dim = true), COLUMN("subgoal", .long_text = true), OPEN_COLUMN));
    table->no_headings = true;
    table->row_limit = option_given(context, "brief") ? SUBGOALS_IN_BRIEF : 0;
    for (size_t i = 0; i < summary->subgoals->len; i++) {
        const Subgoal *subgoal = &g_array_index(summary->subgoals, Subgoal, i);
        SmallString steps = subgoal->first == subgoal->last
                                ? small_printf("%zu", subgoal->first + 1)
                                : small_printf("%zu-%zu", subgoal->first + 1, subgoal->last + 1);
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

static Value describe_gaze_event(Table *table, const GazeEvent *gaze)
{
    SmallString lasts = text_duration(gaze->metrics.duration_ms);
    if (gaze->kind == GAZE_FIXATION)
        return table_printf(table, "%.0f, %.0f for %s", gaze->metrics.x, gaze->metrics.y,
                            lasts.text);
    if (gaze->kind == GAZE_SACCADE || gaze->kind == GAZE_PURSUIT)
        return table_printf(table, "%.1f deg in %s", gaze->metrics.amplitude, lasts.text);
    return table_printf(table, "lost for %s", lasts.text);
}

/* Whether a gaze event's row belongs before the timeline's event `index`. The time counts too,
 * since the steps of a blink can begin with an action that came just before it. */
static bool has_begun(const GazeEvent *gaze, const Timeline *timeline, size_t index)
{
    const Event *event = &timeline->events[index];
    return gaze->first <= index &&
           (event->kind == EVENT_GAZE || ms_between(timeline->events, event) >= gaze->start_ms);
}

static void add_gaze_event(Table *table, size_t index, const GazeEvent *gaze)
{
    table_add(table, VALUES(value_count(index + 1), value_real(gaze->start_ms),
                            value_text(gaze_kind_name(gaze->kind)), value_null(),
                            describe_gaze_event(table, gaze), value_null(),
                            value_real(gaze->metrics.x), value_real(gaze->metrics.y), value_null(),
                            value_null(), value_null(), value_null()));
}

/* "page=/cart  price=12". A property could be typed text, so reports and exports mask the cell. */
static Value describe_properties(Table *table, PropertyReader *reader, const Event *event)
{
    if (!event->properties)
        return value_null();
    g_autoptr(GPtrArray) pairs = property_reader_list(reader, event);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < pairs->len; i++)
        text_append_item(text, i % 2 ? "=" : "  ", pairs->pdata[i]);
    return text->len ? value_secret_if(true, table_printf(table, "%s", text->str)) : value_null();
}

/* Where the gaze lay at a time, or NULL. `*next` is the first look that began after the time of the
 * call before. */
static const Look *look_at(const GArray *looks, size_t *next, double ms)
{
    while (looks && *next < looks->len && g_array_index(looks, Look, *next).start_ms <= ms)
        ++*next;
    const Look *look = looks && *next > 0 ? &g_array_index(looks, Look, *next - 1) : NULL;
    return look && ms <= look->start_ms + look->duration_ms ? look : NULL;
}

/* `look` may be NULL. */
static void add_event(Table *table, const Timeline *timeline, size_t index, const Look *look,
                      PropertyReader *properties)
{
    const Event *event = &timeline->events[index];
    /* One person's keys, in order, spell what they typed, so they are masked in reports and
     * exports. */
    bool typed = event->name && key_is_printable(event->name);
    bool keyed = action_is_partial_input(timeline->events, timeline->count, index) ||
                 (event->value && key_is_printable(event->value) && event->time_us != NO_TIME);
    double time_ms = ms_between(timeline->events, event);
    table_add(table,
              VALUES(value_count(index + 1), value_real(time_ms),
                     value_text(event_kind_name(event->kind)),
                     value_secret_if(typed || keyed, describe_event(table, event)),
                     look ? table_printf(table, "%.0f, %.0f", look->x, look->y) : value_null(),
                     value_secret_if(typed, value_text(event->name)), value_real(event->x),
                     value_real(event->y), value_text(event->role), value_text(event->label),
                     value_secret_if(keyed, value_typed(value_text(event->value))),
                     describe_properties(table, properties, event)));
}

/* Highlights the rows of some steps. A gaze event's row stands for all the steps up to the next
 * row. */
static void highlight_steps(Result *result, const Table *table, StepRange steps)
{
    size_t first = 0;
    size_t last = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        uint64_t step = (uint64_t)table_cell(table, row, 0).integer;
        first = step <= steps.first ? row : first;
        last = step <= steps.last ? row : last;
    }
    result->highlight_row = first;
    result->highlight_count = table->row_count > 0 ? last - first + 1 : 0;
}

/* Any events of the scanpath replace the gaze samples, each at the step of its first sample. */
static void add_timeline(const CommandContext *context, const Session *session,
                         const Timeline *timeline, const Scanpath *scanpath, StepRange steps)
{
    Table *table = result_add_table(
        context->result, session->reference,
        COLUMNS(COLUMN("step", FORMAT_NUMBER, .dim = true),
                COLUMN("time_ms", FORMAT_CLOCK, .heading = "time"), COLUMN("event"),
                COLUMN("what", .use = USE_DISPLAY, .long_text = true),
                COLUMN("gaze", .use = USE_DISPLAY, .dim = true), COLUMN("name", .use = USE_DATA),
                COLUMN("x", .use = USE_DATA), COLUMN("y", .use = USE_DATA),
                COLUMN("role", .use = USE_DATA), COLUMN("label", .use = USE_DATA),
                COLUMN("value", .use = USE_DATA),
                COLUMN("properties", .long_text = true, .dim = true, .optional = true)));
    g_auto(PropertyReader) properties = {.workspace = context->study.workspace};
    const GArray *gaze_events = scanpath->events;
    size_t count = gaze_events ? gaze_events->len : 0;
    size_t next_look = 0;
    for (size_t i = 0, next = 0; i < timeline->count && !job_cancelled(context->study.job); i++) {
        for (; next < count && has_begun(&g_array_index(gaze_events, GazeEvent, next), timeline, i);
             next++) {
            const GazeEvent *gaze = &g_array_index(gaze_events, GazeEvent, next);
            if (gaze->kind != GAZE_PSO)
                add_gaze_event(table, i, gaze);
        }
        double ms = ms_between(timeline->events, &timeline->events[i]);
        if (count == 0 || timeline->events[i].kind != EVENT_GAZE)
            add_event(table, timeline, i, look_at(scanpath->looks, &next_look, ms), &properties);
    }
    if (steps.first)
        highlight_steps(context->result, table, steps);
}

/* Detects the session's gaze events, unless its raw samples are wanted. By default people get
 * events, and programs get samples. */
static bool find_gaze_events(const CommandContext *context, Selection *one,
                             const Timeline *timeline, Scanpath *scanpath, GError **error)
{
    if (one->sessions->counts[CHANNEL_GAZE] == 0)
        return true;
    const char *form = option_text(context, "gaze");
    if (!form)
        form = invocation_wants_data(context->invocation) ? "samples" : "events";
    result_add_cycle_option(context->result, "gaze", "events samples", form);
    if (g_str_equal(form, "samples"))
        return true;
    CommandContext narrowed = *context;
    narrowed.study.selection = one;
    double px_per_degree = 0;
    if (!px_per_degree_from_options(&narrowed, &px_per_degree, error))
        return false;
    *scanpath = scanpath_of_gaze(one->sessions, timeline,
                                 gaze_settings_from_options(context).detector, px_per_degree);
    note_assumed_screen(context->result, scanpath);
    return true;
}

/* Converts the value of --atoms, such as "keyboard:40-43", to steps. */
static bool locate_atoms(const CommandContext *context, const Session *session,
                         const Timeline *timeline, StepRange *steps, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(option_text(context, "atoms"), ":", 2);
    StepRange atoms;
    if (g_strv_length(parts) < 2 || modality_named(parts[0]) == MODALITIES ||
        !step_range_parse(parts[1], &atoms))
        return fail_as(error, ERROR_USAGE,
                       "--atoms takes MODALITY:FIRST-LAST, such as keyboard:40-43");
    g_autoptr(AtomSequence) sequence = atoms_from_events(timeline, modality_named(parts[0]),
                                                         study_screen(&context->study, session));
    if (atoms.first > sequence->count)
        return fail(error, "%s has only %s of that modality", session->reference,
                    text_quantity(sequence->count, "atom").text);
    *steps = (StepRange){sequence->events[atoms.first - 1] + 1,
                         atom_last_event(sequence, MIN(atoms.last, sequence->count) - 1) + 1};
    return true;
}

static bool run_show(CommandContext *context, GError **error)
{
    StepRange steps;
    g_autoptr(Selection) one =
        session_range_load(context, command_argument(context, 0), &steps, error);
    if (!one)
        return false;
    const Session *session = one->sessions;
    if (option_given(context, "at") && !step_range_parse(option_text(context, "at"), &steps))
        return fail_as(error, ERROR_USAGE, "--at takes a step or FIRST-LAST, such as 40-43");
    if (steps.first > session->events)
        return fail(error, "%s has only %s", session->reference,
                    text_quantity(session->events, "step").text);
    g_autoptr(Timeline) timeline = session_timeline_with_visits(context->study.workspace, session);
    if (!workspace_check(context->study.workspace, error) ||
        (option_given(context, "atoms") &&
         !locate_atoms(context, session, timeline, &steps, error)))
        return false;
    if (!option_given(context, "brief")) {
        g_auto(Scanpath) scanpath = {0};
        if (!find_gaze_events(context, one, timeline, &scanpath, error))
            return false;
        add_timeline(context, session, timeline, &scanpath, steps);
    }
    timeline_hide_visits(timeline);
    g_autoptr(Summary) summary = summary_get(&context->study, session, timeline);
    add_facts(context, session, summary);
    add_subgoals(context, session, summary);
    return job_check(context->study.job, error);
}

const Command show_command = {
    .name = "show",
    .arguments = "SESSION",
    .min_arguments = 1,
    .max_arguments = 1,
    .completion = COMPLETE_SESSION,
    .group = GROUP_DATA,
    .summary = "list a session's events, with its summary and sub-goals",
    .details = "Write PARTICIPANT/SESSION where several people have a session of that name, and "
               "SESSION:FIRST-LAST for some of its steps.",
    .example = "show railhop-7",
    .compare = "This shows one session in full; `sessions` lists them all, a row each.",
    .options =
        OPTIONS(OPTION("at", OPTION_TEXT, "FIRST-LAST", "only these steps, counted from 1"),
                OPTION("atoms", OPTION_TEXT, "MODALITY:FIRST-LAST",
                       "only the steps that these atoms stand for"),
                OPTION("brief", OPTION_FLAG, NULL,
                       "give the summary and sub-goals, without the events", .plain_view = true),
                OPTION("gaze", OPTION_CHOICE, "events samples",
                       "list gaze as fixations and saccades, or as raw samples (default: samples "
                       "in CSV and JSON, otherwise events)"),
                DETECTION_OPTIONS),
    .shows_session = true,
    .needs = NEEDS_WORKSPACE,
    .run = run_show,
};
