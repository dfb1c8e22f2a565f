#include "commands/measure_options.h"

#include "util/duration.h"

const Option measure_option = {
    .name = "measure",
    OPTION_KEYS,
    "NAME",
    "only this measure, numeric attribute, activity (k35) or action; commas separate several",
    .completion = COMPLETE_MEASURE};
const Option pause_option = {.name = "pause",
                             OPTION_TEXT,
                             "DURATION",
                             "the shortest gap that is a pause and ends a burst, such as 500ms",
                             .default_value = "2s"};
const Option text_option = {
    .name = "text",
    OPTION_TEXT,
    "KEY",
    "the field or attribute with the text that was to be copied, for the error rate"};

GStrv option_measure_names(const CommandContext *context)
{
    const char *list = option_text(context, "measure");
    GStrv names = list ? g_strsplit(list, ",", -1) : NULL;
    for (char **name = names; name && *name; name++)
        g_strstrip(*name);
    return names;
}

GPtrArray *variables_from_options(const CommandContext *context, Partition groups, GStrv names,
                                  GError **error)
{
    int64_t pause_us = 0;
    if (!duration_parse(option_text(context, "pause"), &pause_us, error) ||
        (pause_us == 0 && !fail_as(error, ERROR_USAGE, "a pause must be longer than 0"))) {
        g_prefix_error(error, "--pause: ");
        return NULL;
    }
    MeasureOptions options = {(double)pause_us / 1000, option_text(context, "text"),
                              gaze_settings_from_options(context), context->result};
    return names ? variables_named(&context->study, groups, options, (const char *const *)names,
                                   context->result->notes, error)
                 : variables_standard(&context->study, groups, options, error);
}

char *measure_options_line(const CommandContext *context)
{
    static const char *const options[] = {"pause", "text"};
    g_autofree char *detection = detection_option_words(context);
    GString *line = g_string_new(detection);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (!option_given(context, options[i]))
            continue;
        g_autofree char *value = text_shell_word(option_text(context, options[i]));
        g_string_append_printf(line, " --%s %s", options[i], value);
    }
    return g_string_free(line, false);
}
