#include "commands/gaze_options.h"

enum { DEFAULT_SCREEN_WIDTH = 1920, DEFAULT_SCREEN_HEIGHT = 1080 };

const Option detector_option = {.name = "detector",
                                OPTION_CHOICE,
                                GAZE_DETECTORS,
                                "how to find fixations and saccades (default peaks)"};

/* Samples that all lie within two pixels of the corner. */
static bool is_in_fractions(const GazeTrack *track)
{
    for (size_t i = 0; i < track->count; i++)
        if (fabs(track->points[i].x) > 2 || fabs(track->points[i].y) > 2)
            return false;
    return track->count > 1;
}

/* Finds the events in pixels, and gives their places in the unit of the session's screen. Import
 * marks a session in fractions by a screen of 1 by 1, which says nothing of its pixels. */
static GArray *events_of_fractions(const CommandContext *context, const Session *session,
                                   GazeTrack *track, GazeDetector detector)
{
    bool known = session->screen_width > 1 && session->screen_height > 1;
    double width = known ? session->screen_width : DEFAULT_SCREEN_WIDTH;
    double height = known ? session->screen_height : DEFAULT_SCREEN_HEIGHT;
    for (size_t i = 0; i < track->count; i++) {
        track->points[i].x *= width;
        track->points[i].y *= height;
    }
    GArray *events = gaze_detect_events(track, detector);
    if (known)
        return events;
    for (size_t i = 0; i < events->len; i++) {
        g_array_index(events, GazeEvent, i).shape.x /= width;
        g_array_index(events, GazeEvent, i).shape.y /= height;
    }
    g_autofree char *note =
        g_strdup_printf("assumed %g by %g pixels for gaze in fractions of the screen; `label --set "
                        "screen=WxH` gives the true size",
                        width, height);
    if (!g_ptr_array_find_with_equal_func(context->result->notes, note, g_str_equal, NULL))
        result_note(context->result, "%s", note);
    return events;
}

GArray *gaze_events_from_options(const CommandContext *context, const Session *session,
                                 const Timeline *timeline, double px_per_degree)
{
    g_auto(GazeTrack) track = gaze_track_read(
        timeline->events, timeline->count,
        (ScreenBounds){0, 0, session->screen_width, session->screen_height}, px_per_degree);
    GazeDetector detector = gaze_detector_named(option_text(context, "detector"));
    /* A degree of under 1 is itself in fractions of the screen. */
    return px_per_degree > 1 && is_in_fractions(&track)
               ? events_of_fractions(context, session, &track, detector)
               : gaze_detect_events(&track, detector);
}

char *detection_option_words(const CommandContext *context)
{
    GString *words = g_string_new(NULL);
    for (const Option *const *option = OPTIONS(DETECTION_OPTIONS); *option; option++) {
        const char *value = option_text(context, (*option)->name);
        g_autofree char *quoted = value ? text_shell_word(value) : NULL;
        if (quoted)
            g_string_append_printf(words, " --%s %s", (*option)->name, quoted);
    }
    return g_string_free(words, false);
}
