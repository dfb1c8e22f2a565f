#include "commands/grouping_options.h"

#include "analysis/goals/goals.h"

bool grouping_from_options(CommandContext *context, GroupingConfig *config, CacheLease *encoder,
                           GError **error)
{
    bool has_threshold = invocation_value(context->invocation, "threshold") != NULL;
    *config = (GroupingConfig){{.by_words = true},
                               has_threshold ? option_real(context, "threshold") : NAN};
    return !goals_need_encoder(&context->study) ||
           search_mode_from_options(context, ENCODER_FOR_GOALS, &config->mode, encoder, error);
}

SmallString grouping_title(const char *by, double threshold)
{
    return small_printf("similarity %g by %s", threshold, by);
}

void add_threshold_cycle(Result *result, double threshold)
{
    g_autoptr(GString) values = g_string_new(NULL);
    bool has_own = false;
    for (int percent = 5; percent <= 100; percent += 5) {
        if (!has_own && threshold <= percent / 100.0) {
            text_append_item(values, " ", small_printf("%g", threshold).text);
            has_own = true;
        }
        if (threshold != percent / 100.0)
            text_append_item(values, " ", small_printf("%g", percent / 100.0).text);
    }
    result_add_cycle_option(result, "threshold", values->str, small_printf("%g", threshold).text);
}
