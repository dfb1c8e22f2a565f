#include "commands/gaze_options.h"

const Option detector_option = {.name = "detector",
                                OPTION_CHOICE,
                                GAZE_DETECTORS,
                                "the algorithm that finds fixations and saccades",
                                .default_value = "peaks"};

GazeDetector detector_from_options(const CommandContext *context)
{
    return gaze_detector_named(option_text(context, "detector"));
}

void note_assumed_screen(Result *result, const Scanpath *scanpath)
{
    if (!scanpath->assumed_screen)
        return;
    g_autofree char *note =
        g_strdup_printf("assumed %d by %d pixels for gaze in fractions of the screen; `label --set "
                        "screen=WxH` gives the true size",
                        ASSUMED_SCREEN_WIDTH, ASSUMED_SCREEN_HEIGHT);
    if (!g_ptr_array_find_with_equal_func(result->notes, note, g_str_equal, NULL))
        result_note(result, "%s", note);
}

char *detection_option_words(const CommandContext *context)
{
    GString *words = g_string_new(NULL);
    for (const Option *const *option = OPTIONS(DETECTION_OPTIONS); *option; option++) {
        if (!option_given(context, (*option)->name))
            continue;
        g_autofree char *value = text_shell_word(option_text(context, (*option)->name));
        g_string_append_printf(words, " --%s %s", (*option)->name, value);
    }
    return g_string_free(words, false);
}
