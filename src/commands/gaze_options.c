#include "commands/gaze_options.h"

const Option detector_option = {.name = "detector",
                                OPTION_CHOICE,
                                GAZE_DETECTORS,
                                "the algorithm that finds fixations and saccades",
                                .default_value = "peaks"};

GazeSettings gaze_settings_from_options(const CommandContext *context)
{
    GazeDetector detector = option_given(context, "detector")
                                ? gaze_detector_named(option_text(context, "detector"))
                                : gaze_settings_load(context->study.workspace).detector;
    return (GazeSettings){detector, geometry_from_options(context)};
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
