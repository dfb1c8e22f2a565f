/* gaze: where people looked, or where their mouse dwelt. */
#include "commands/gaze_options.h"

#include "analysis/measures/gaze_maps.h"
#include "analysis/measures/shared_stimulus.h"
#include "data/image.h"

enum { EVENTS_PRINTED = 30 }; /* of several sessions, as plain text */

/* What is tracked, the gaze or the mouse, and the words for its events. */
typedef struct {
    Channel channel;
    const char *name, *samples, *path;
    const char *fixations, *saccades, *amplitude_unit; /* in headings */
    const char *fixations_key, *amplitude_key;         /* in CSV and JSON */
} Tracked;

static const Tracked gaze = {.channel = CHANNEL_GAZE,
                             .name = "gaze",
                             .samples = "gaze samples",
                             .path = "scan path",
                             .fixations = "fixations",
                             .saccades = "saccades",
                             .amplitude_unit = "degrees",
                             .fixations_key = "fixations",
                             .amplitude_key = "amplitude_deg"};
static const Tracked mouse = {.channel = CHANNEL_MOUSE,
                              .name = "mouse",
                              .samples = "mouse events",
                              .path = "mouse path",
                              .fixations = "dwells",
                              .saccades = "moves",
                              .amplitude_unit = "pixels",
                              .fixations_key = "rests",
                              .amplitude_key = "amplitude_px"};

/* An event's kind in CSV and JSON. */
static const char *kind_key(const Tracked *tracked, GazeKind kind)
{
    if (tracked == &mouse)
        return kind == GAZE_FIXATION ? "rest" : "move";
    return gaze_kind_name(kind);
}

/* An event's kind for people. */
static const char *kind_label(const Tracked *tracked, GazeKind kind)
{
    if (kind == GAZE_PSO)
        return "oscillation";
    return tracked == &mouse && kind == GAZE_FIXATION ? "dwell" : kind_key(tracked, kind);
}

/* "`what` · the session", or the number of sessions. The caller frees the title. */
static char *title_of(const char *what, const GArray *scanpaths)
{
    if (scanpaths->len > 1)
        return g_strdup_printf("%s · %s", what, text_quantity(scanpaths->len, "session").text);
    return g_strdup_printf("%s · %s", what,
                           g_array_index(scanpaths, Scanpath, 0).session->reference);
}

static void add_event(Table *table, const Tracked *tracked, const Session *session,
                      const GazeEvent *event, const char *options)
{
    GazeMetrics metrics = event->metrics;
    if (event->kind == GAZE_FIXATION)
        metrics.amplitude = metrics.peak_speed = NAN;
    if (event->kind == GAZE_PURSUIT) /* its fastest step is the tracker's noise */
        metrics.peak_speed = NAN;
    table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                            value_text(kind_label(tracked, event->kind)),
                            value_text(kind_key(tracked, event->kind)), value_real(event->start_ms),
                            value_real(event->end_ms), value_real(metrics.duration_ms),
                            value_real(metrics.x), value_real(metrics.y),
                            value_real(metrics.amplitude), value_real(metrics.peak_speed),
                            value_count(event->first + 1), value_count(event->last + 1),
                            command_link(table, session->reference, "show%s --at %zu-%zu", options,
                                         event->first + 1, event->last + 1)));
}

static void add_events(const CommandContext *context, const Tracked *tracked,
                       const GArray *scanpaths)
{
    bool several = scanpaths->len > 1;
    g_autofree char *title =
        title_of(small_printf("%s and %s", tracked->fixations, tracked->saccades).text, scanpaths);
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(
            COLUMN("session", .use = several ? USE_EVERYWHERE : USE_DATA),
            COLUMN("participant", .use = USE_DATA), COLUMN("event", .use = USE_DISPLAY),
            COLUMN("kind", .use = USE_DATA), COLUMN("start_ms", FORMAT_CLOCK, .heading = "start"),
            COLUMN("end_ms", .use = USE_DATA),
            COLUMN("duration_ms", FORMAT_DURATION, .heading = "duration"),
            COLUMN("x", FORMAT_COUNT), COLUMN("y", FORMAT_COUNT),
            COLUMN(tracked->amplitude_key, FORMAT_RATE, .heading = tracked->amplitude_unit),
            COLUMN("peak_deg_per_s", FORMAT_COUNT, tracked == &gaze ? USE_EVERYWHERE : USE_DISPLAY,
                   .heading = "peak deg/s", .optional = true),
            COLUMN("first_step", .use = USE_DATA), COLUMN("last_step", .use = USE_DATA),
            OPEN_COLUMN));
    table->row_limit = several ? EVENTS_PRINTED : 0;
    g_autofree char *options = detection_option_words(context);
    for (size_t s = 0; s < scanpaths->len; s++) {
        const Scanpath *scanpath = &g_array_index(scanpaths, Scanpath, s);
        for (size_t i = 0; i < scanpath->events->len; i++)
            add_event(table, tracked, scanpath->session,
                      &g_array_index(scanpath->events, GazeEvent, i), options);
    }
}

static void add_totals(Result *result, const Tracked *tracked, const GArray *scanpaths)
{
    Table *table = result_add_table(
        result, small_printf("%s, by participant", tracked->name).text,
        COLUMNS(
            COLUMN("participant"),
            COLUMN(tracked->fixations_key, FORMAT_COUNT,
                   .heading = small_printf("total %s", tracked->fixations).text, .optional = true),
            COLUMN("duration_ms", FORMAT_DURATION, .heading = "mean dwell"),
            COLUMN(tracked->saccades, FORMAT_COUNT,
                   .heading = small_printf("total %s", tracked->saccades).text, .optional = true),
            COLUMN(tracked->amplitude_key, FORMAT_RATE,
                   .heading = small_printf("mean %s", tracked->amplitude_unit).text),
            COLUMN("blinks", FORMAT_COUNT, .heading = "total blinks", .optional = true),
            COLUMN("sessions", FORMAT_COUNT, .optional = true),
            COLUMN(small_printf("%s_per_session", tracked->fixations_key).text, FORMAT_RATE,
                   .heading = small_printf("%s/session", tracked->fixations).text),
            COLUMN(small_printf("%s_per_session", tracked->saccades).text, FORMAT_RATE,
                   .heading = small_printf("%s/session", tracked->saccades).text, .optional = true),
            COLUMN("blinks_per_session", FORMAT_RATE, .heading = "blinks/session",
                   .optional = true),
            COLUMN("pursuits", FORMAT_COUNT, tracked == &gaze ? USE_DATA : USE_HIDDEN),
            COLUMN("pursuit_share", FORMAT_PERCENT, tracked == &gaze ? USE_EVERYWHERE : USE_HIDDEN,
                   .heading = "pursuit")));
    g_autoptr(GArray) people = scanpath_totals(scanpaths);
    for (size_t i = 0; i < people->len; i++) {
        const GazeTotals *totals = &g_array_index(people, GazeTotals, i);
        double fixations = totals->counts[GAZE_FIXATION];
        double saccades = totals->counts[GAZE_SACCADE];
        double blinks = tracked == &gaze ? totals->counts[GAZE_BLINK] : NAN;
        table_add(table,
                  VALUES(value_text(totals->participant), value_real(fixations),
                         value_real(totals->fixation_ms / fixations), value_real(saccades),
                         value_real(totals->saccade_amplitude / saccades), value_real(blinks),
                         value_real(totals->sessions), value_real(fixations / totals->sessions),
                         value_real(saccades / totals->sessions),
                         value_real(blinks / totals->sessions),
                         value_real(totals->counts[GAZE_PURSUIT]),
                         value_real(gaze_pursuit_share(totals))));
    }
}

static Table *add_map(Result *result, const char *title, ChartKind kind, const GazeMap *map,
                      Stimulus *stimulus)
{
    Table *table = result_add_table(result, title,
                                    COLUMNS(COLUMN("x", FORMAT_RATE), COLUMN("y", FORMAT_RATE),
                                            COLUMN("stay_ms", FORMAT_DURATION, .heading = "dwell"),
                                            COLUMN("event", .use = USE_HIDDEN)));
    table->chart = (Chart){.kind = kind,
                           .label = "x",
                           .value = "y",
                           .weight = "stay_ms",
                           .screen = bounds_with_stimulus(map->screen, stimulus),
                           .label_title = "x (px)",
                           .value_title = "y (px)"};
    if (table->chart.screen.width <= 2) {
        table->chart.label_title = "x (fraction of the screen)";
        table->chart.value_title = "y (fraction of the screen)";
    }
    table->stimulus = stimulus_ref(stimulus);
    for (size_t i = 0; i < map->points->len; i++) {
        DwellPoint point = g_array_index(map->points, DwellPoint, i);
        table_add(table, VALUES(value_real(point.x), value_real(point.y),
                                value_real(point.dwell_ms), value_count(point.event)));
    }
    return table;
}

static void add_charts(Result *result, const Tracked *tracked, const GArray *scanpaths,
                       Stimulus *stimulus)
{
    if (scanpaths->len == 1) {
        g_autofree char *title = title_of(tracked->path, scanpaths);
        g_auto(GazeMap) path = gaze_map_path(&g_array_index(scanpaths, Scanpath, 0));
        Table *table = add_map(result, title, CHART_PATH, &path, stimulus);
        table->chart.group = tracked == &gaze ? "event" : NULL;
    }
    g_autofree char *title = title_of(small_printf("%s heat map", tracked->name).text, scanpaths);
    g_auto(GazeMap) heat = gaze_map_heat(scanpaths);
    add_map(result, title, CHART_HEAT, &heat, stimulus);
}

/* By --of. Without it the gaze is tracked, unless a session is named that has only a mouse. */
static const Tracked *choose_tracked(const CommandContext *context, GError **error)
{
    bool has_gaze = study_first_with_channel(&context->study, CHANNEL_GAZE) != NULL;
    bool has_mouse = study_first_with_channel(&context->study, CHANNEL_MOUSE) != NULL;
    const char *name = option_text(context, "of");
    bool of_mouse = name ? g_str_equal(name, mouse.name)
                         : command_argument(context, 0) && has_mouse && !has_gaze;
    const Tracked *tracked = of_mouse ? &mouse : &gaze;
    if (has_gaze && has_mouse)
        result_add_cycle_option(context->result, "of", "gaze mouse", tracked->name);
    if (of_mouse ? has_mouse : has_gaze)
        return tracked;
    fail_as(error, ERROR_NO_DATA, "%s no %s%s",
            command_argument(context, 0) ? "this session has" : "these sessions have",
            tracked->samples, has_mouse ? "\n  --of mouse follows the mouse" : "");
    return NULL;
}

/* The caller unrefs it. */
static Stimulus *stimulus_from_options(const CommandContext *context, const GArray *scanpaths,
                                       GError **error)
{
    const char *place = option_text(context, "stimulus-at");
    g_autoptr(GArray) pairs = place ? point_list_parse(place) : NULL;
    const AreaPoint *given = pairs && pairs->len == 2 ? &g_array_index(pairs, AreaPoint, 0) : NULL;
    if (place && !(given && given[1].x > 0 && given[1].y > 0)) {
        fail_as(error, ERROR_USAGE,
                "--stimulus-at takes X,Y,WIDTH,HEIGHT, such as 560,240,800,600");
        return NULL;
    }
    const char *path = option_text(context, "stimulus");
    g_autoptr(GBytes) image = path ? image_read(path, error) : NULL;
    if (path && !image)
        return NULL;
    StimulusOptions options = {.image = image};
    if (given)
        options.place = (ScreenBounds){given[0].x, given[0].y, given[1].x, given[1].y};
    return shared_stimulus(context->study.workspace, scanpaths, options, context->result);
}

static bool run_on_selection(CommandContext *context, GError **error)
{
    const Tracked *tracked = choose_tracked(context, error);
    if (!tracked)
        return false;
    GazeSettings settings = gaze_settings_from_options(context);
    g_autoptr(GArray) scanpaths =
        study_scanpaths(&context->study, tracked->channel, settings, context->result, error);
    if (!scanpaths)
        return false;
    if (scanpaths->len == 0)
        return fail_as(error, ERROR_NO_DATA,
                       "no %s or %s were found among the %s\n  they need times and positions",
                       tracked->fixations, tracked->saccades, tracked->samples);
    g_autoptr(Stimulus) stimulus = stimulus_from_options(context, scanpaths, error);
    if (!stimulus)
        return false;
    if (option_given(context, "brief")) {
        add_totals(context->result, tracked, scanpaths);
        add_charts(context->result, tracked, scanpaths, stimulus);
    } else {
        add_events(context, tracked, scanpaths);
        add_charts(context->result, tracked, scanpaths, stimulus);
        add_totals(context->result, tracked, scanpaths);
    }
    if (tracked == &gaze)
        result_add_cycle_option(context->result, "detector", GAZE_DETECTORS,
                                gaze_detector_name(settings.detector));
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
    .group = GROUP_MEASURES,
    .summary = "list fixations, pursuit and saccades, with a scan path and a heat map",
    .details =
        "The peaks detector finds each saccade from its peak velocity, and separates the "
        "post-saccadic oscillation (`wobble` in CSV and JSON) and the edges of blinks. It alone "
        "tells smooth pursuit from fixation. idt is "
        "the dispersion threshold algorithm, I-DT; idt-paper and ivt are the detectors of the "
        "intent paper (Zhang et al.). Lost samples are a blink or a gap. One session gets "
        "a scan path, and several share a heat map.",
    .example = "gaze p1-rule6 --px-per-degree 40",
    .compare = "This shows where people looked or, with --of mouse, pointed. `show` puts the "
               "fixations among a session's other events; `measures` gives figures for typing and "
               "pointing.",
    .options = OPTIONS(
        DETECTION_OPTIONS,
        OPTION("of", OPTION_CHOICE, "gaze mouse",
               "track the gaze, or the mouse's dwells (`rest` in CSV and JSON) and moves"),
        OPTION("stimulus", OPTION_TEXT, "FILE",
               "a PNG or JPEG image to lie under the exported figures (default: the one that the "
               "areas of interest name)",
               .completion = COMPLETE_PATH),
        OPTION("stimulus-at", OPTION_TEXT, "X,Y,WIDTH,HEIGHT",
               "where on the screen that image was (default: centred, and as large as fits)"),
        OPTION("brief", OPTION_FLAG, NULL, "give the totals and charts, without the list of events",
               .plain_view = true)),
    .needs = NEEDS_SELECTION,
    .run = run_gaze,
};
