/* gaze: where people looked, or where their mouse lay. */
#include "commands/gaze_options.h"

#include "commands/gaze_charts.h"
#include "signal/mouse_dwells.h"
#include "util/string_table.h"

enum { EVENTS_IN_A_GLIMPSE = 30 };

/* What is followed, and the words for it. */
typedef struct {
    Channel channel;
    const char *name, *samples;
    const char *stop, *stops, *way, *ways;
    const char *amplitude, *amplitude_heading;
    const char *path;
} Source;

static const Source eyes = {CHANNEL_GAZE, "gaze",     "gaze samples",  "fixation", "fixations",
                            "saccade",    "saccades", "amplitude_deg", "degrees",  "scan path"};
static const Source mouse = {CHANNEL_MOUSE, "mouse", "mouse events", "rest",   "rests",
                             "move",        "moves", "amplitude_px", "pixels", "mouse path"};

static void scan_clear(void *data)
{
    g_array_unref(((Scan *)data)->events);
}

/* An array of Scan, for the sessions in which anything is found. */
static GArray *scan_sessions(CommandContext *context, const Source *source, GError **error)
{
    const Study *study = &context->study;
    const Selection *selection = study->selection;
    g_autofree double *px_per_degree = g_new0(double, selection->count);
    if (source == &eyes && !px_per_degree_from_options(context, px_per_degree, error))
        return NULL;
    g_autoptr(GArray) scans = g_array_new(false, false, sizeof(Scan));
    g_array_set_clear_func(scans, scan_clear);
    job_begin_stage(study->job, selection->count, "finding %s", source->stops);
    for (size_t i = 0; i < selection->count && !job_cancelled(study->job); i++) {
        const Session *session = &selection->sessions[i];
        job_advance(study->job, 1);
        if (session->counts[source->channel] == 0)
            continue;
        g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
        Scan scan = {session,
                     source == &eyes
                         ? gaze_events_from_options(context, session, timeline, px_per_degree[i])
                         : mouse_dwells(timeline),
                     source == &mouse};
        if (scan.events->len > 0)
            g_array_append_val(scans, scan);
        else
            scan_clear(&scan);
    }
    if (!job_check(study->job, error) || !workspace_check(study->workspace, error))
        return NULL;
    if (scans->len == 0) {
        fail_as(error, ERROR_NO_DATA,
                "no %s or %s were found among the %s\n  they need times and places", source->stops,
                source->ways, source->samples);
        return NULL;
    }
    return g_steal_pointer(&scans);
}

static void add_events(const CommandContext *context, const Source *source, const GArray *scans)
{
    bool several = scans->len > 1;
    g_autofree char *title =
        g_strdup_printf("%s and %s · %s", source->stops, source->ways,
                        several ? text_quantity(scans->len, "session").text
                                : g_array_index(scans, Scan, 0).session->reference);
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(
            COLUMN("session", .use = several ? USE_EVERYWHERE : USE_DATA),
            COLUMN("participant", .use = USE_DATA), COLUMN("kind"),
            COLUMN("start_ms", FORMAT_CLOCK, .heading = "start"), COLUMN("end_ms", .use = USE_DATA),
            COLUMN("duration_ms", FORMAT_DURATION, .heading = "lasts"), COLUMN("x", FORMAT_COUNT),
            COLUMN("y", FORMAT_COUNT),
            COLUMN(source->amplitude, FORMAT_RATE, .heading = source->amplitude_heading),
            COLUMN("peak_deg_per_s", FORMAT_COUNT, source == &eyes ? USE_EVERYWHERE : USE_DISPLAY,
                   .heading = "peak deg/s", .optional = true),
            COLUMN("first_step", .use = USE_DATA), COLUMN("last_step", .use = USE_DATA),
            OPEN_COLUMN));
    table->row_limit = several ? EVENTS_IN_A_GLIMPSE : 0;
    g_autofree char *options = detection_option_words(context);
    for (size_t s = 0; s < scans->len; s++) {
        const Scan *scan = &g_array_index(scans, Scan, s);
        for (size_t i = 0; i < scan->events->len; i++) {
            const GazeEvent *event = &g_array_index(scan->events, GazeEvent, i);
            bool stop = event->kind == GAZE_FIXATION;
            const char *kind = stop                          ? source->stop
                               : event->kind == GAZE_SACCADE ? source->way
                                                             : gaze_kind_name(event->kind);
            table_add(
                table,
                VALUES(value_text(scan->session->name), value_text(scan->session->participant),
                       value_text(kind), value_real(event->start_ms), value_real(event->end_ms),
                       value_real(event->shape.duration_ms), value_real(event->shape.x),
                       value_real(event->shape.y), value_real(stop ? NAN : event->shape.amplitude),
                       value_real(stop ? NAN : event->shape.peak_speed),
                       value_count(event->first + 1), value_count(event->last + 1),
                       command_link(table, scan->session->reference, "show%s --at %zu-%zu", options,
                                    event->first + 1, event->last + 1)));
        }
    }
}

typedef struct {
    uint64_t sessions;
    uint64_t counts[GAZE_UNKNOWN];
    double stop_ms, amplitude; /* sums */
} Tally;

static Table *add_participants_table(const CommandContext *context, const Source *source)
{
    return result_add_table(
        context->result, small_printf("%s, by participant", source->name).text,
        COLUMNS(COLUMN("participant"),
                COLUMN(source->stops, FORMAT_COUNT,
                       .heading = small_printf("total %s", source->stops).text, .optional = true),
                COLUMN("duration_ms", FORMAT_DURATION, .heading = "mean stay"),
                COLUMN(source->ways, FORMAT_COUNT,
                       .heading = small_printf("total %s", source->ways).text, .optional = true),
                COLUMN(source->amplitude, FORMAT_RATE,
                       .heading = source == &eyes ? "mean degrees" : "mean pixels"),
                COLUMN("blinks", FORMAT_COUNT, .heading = "total blinks", .optional = true),
                COLUMN("sessions", FORMAT_COUNT, .optional = true),
                COLUMN(small_printf("%s_per_session", source->stops).text, FORMAT_RATE,
                       .heading = small_printf("%s/session", source->stops).text),
                COLUMN(small_printf("%s_per_session", source->ways).text, FORMAT_RATE,
                       .heading = small_printf("%s/session", source->ways).text, .optional = true),
                COLUMN("blinks_per_session", FORMAT_RATE, .heading = "blinks/session",
                       .optional = true)));
}

static void add_totals(const CommandContext *context, const Source *source, const GArray *scans)
{
    g_autoptr(StringTable) people = string_table_new();
    g_autofree Tally *tallies = g_new0(Tally, scans->len);
    for (size_t s = 0; s < scans->len; s++) {
        const Scan *scan = &g_array_index(scans, Scan, s);
        Tally *tally = &tallies[string_table_add(people, scan->session->participant)];
        tally->sessions++;
        for (size_t i = 0; i < scan->events->len; i++) {
            const GazeEvent *event = &g_array_index(scan->events, GazeEvent, i);
            tally->counts[event->kind]++;
            tally->stop_ms += event->kind == GAZE_FIXATION ? event->shape.duration_ms : 0;
            tally->amplitude += event->kind == GAZE_SACCADE ? event->shape.amplitude : 0;
        }
    }
    Table *table = add_participants_table(context, source);
    for (size_t i = 0; i < people->count; i++) {
        double stops = (double)tallies[i].counts[GAZE_FIXATION];
        double ways = (double)tallies[i].counts[GAZE_SACCADE];
        double blinks = source == &eyes ? (double)tallies[i].counts[GAZE_BLINK] : NAN;
        double sessions = (double)tallies[i].sessions;
        table_add(table, VALUES(value_text(people->items[i]), value_real(stops),
                                value_real(tallies[i].stop_ms / stops), value_real(ways),
                                value_real(tallies[i].amplitude / ways), value_real(blinks),
                                value_real(sessions), value_real(stops / sessions),
                                value_real(ways / sessions), value_real(blinks / sessions)));
    }
}

static void add_charts(const CommandContext *context, const Source *source, const GArray *scans)
{
    const Scan *first = &g_array_index(scans, Scan, 0);
    SmallString sessions = text_quantity(scans->len, "session");
    const char *whose = scans->len > 1 ? sessions.text : first->session->reference;
    g_autofree char *path = g_strdup_printf("%s · %s", source->path, whose);
    g_autofree char *heat = g_strdup_printf("%s heat map · %s", source->name, whose);
    if (scans->len == 1)
        add_scan_path(context->result, path, first);
    add_heat_map(context->result, heat, first, scans->len);
}

/* A session that is named and has only a mouse needs no --of. */
static const Source *choose_source(const CommandContext *context, GError **error)
{
    bool has_gaze = study_first_with_channel(&context->study, CHANNEL_GAZE) != NULL;
    bool has_mouse = study_first_with_channel(&context->study, CHANNEL_MOUSE) != NULL;
    const char *name = option_text(context, "of");
    bool of_mouse = name ? g_str_equal(name, mouse.name)
                         : command_argument(context, 0) && has_mouse && !has_gaze;
    const Source *source = of_mouse ? &mouse : &eyes;
    if (has_gaze && has_mouse)
        result_add_cycle_option(context->result, "of", "gaze mouse", source->name);
    if (of_mouse ? has_mouse : has_gaze)
        return source;
    fail_as(error, ERROR_NO_DATA, "%s no %s%s",
            command_argument(context, 0) ? "this session has" : "these sessions have",
            source->samples, has_mouse ? "\n  --of mouse follows the mouse" : "");
    return NULL;
}

static bool run_on_selection(CommandContext *context, GError **error)
{
    const Source *source = choose_source(context, error);
    g_autoptr(GArray) scans = source ? scan_sessions(context, source, error) : NULL;
    if (!scans)
        return false;
    bool brief = option_given(context, "brief");
    (brief ? add_totals : add_events)(context, source, scans);
    add_charts(context, source, scans);
    if (!brief)
        add_totals(context, source, scans);
    if (source == &eyes)
        result_add_cycle_option(context->result, "detector", GAZE_DETECTORS,
                                option_given(context, "detector") ? option_text(context, "detector")
                                                                  : "peaks");
    return true;
}

static bool run_gaze(CommandContext *context, GError **error)
{
    if (!command_argument(context, 0))
        return command_require_sessions(context, error) && run_on_selection(context, error);
    g_autoptr(Selection) one =
        selection_load_one(context->study.workspace, command_argument(context, 0), error);
    CommandContext narrowed = *context;
    narrowed.study.selection = one;
    return one && run_on_selection(&narrowed, error);
}

const Command gaze_command = {
    .name = "gaze",
    .arguments = "[SESSION]",
    .max_arguments = 1,
    .completion = COMPLETE_SESSION,
    .summary = "list fixations and saccades, with a scan path and a heat map",
    .details = "The default detector finds each saccade from its peak of speed, and sets apart the "
               "wobble after it and the edges of blinks. idt finds fixations by their dispersion; "
               "idt-paper and ivt are the intent paper's. Lost samples "
               "are a blink or a gap. One session gets a scan path, and several share a heat map.",
    .options = OPTIONS(DETECTION_OPTIONS,
                       OPTION("of", OPTION_CHOICE, "gaze mouse",
                              "follow the gaze, or the mouse's rests and moves"),
                       OPTION("brief", OPTION_FLAG, NULL, "leave the events out")),
    .needs = NEEDS_SELECTION,
    .run = run_gaze,
};
