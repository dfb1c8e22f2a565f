#include "commands/looks.h"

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

GArray *call_gaze_events(const Call *call, const Session *session, const Timeline *timeline,
                         double px_per_degree)
{
    g_auto(GazeTrack) track = gaze_track_read(
        timeline->events, timeline->count,
        (Frame){0, 0, session->screen_width, session->screen_height}, px_per_degree);
    const char *note =
        "some gaze is in fractions of the screen; give --px-per-degree in that unit, "
        "such as 0.025";
    if (px_per_degree > 1 && is_in_fractions(&track) &&
        !g_ptr_array_find_with_equal_func(call->result->notes, note, g_str_equal, NULL))
        result_note(call->result, "%s", note);
    return gaze_events(&track, gaze_detector_named(call_text(call, "detector")));
}

char *call_detection_words(const Call *call)
{
    GString *words = g_string_new(NULL);
    for (const Option *const *option = OPTIONS(DETECTION_OPTIONS); *option; option++) {
        const char *value = call_text(call, (*option)->name);
        g_autofree char *quoted = value ? text_shell_word(value) : NULL;
        if (quoted)
            g_string_append_printf(words, " --%s %s", (*option)->name, quoted);
    }
    return g_string_free(words, false);
}
