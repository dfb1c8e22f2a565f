#include "commands/llm_options.h"

#include "analysis/masking.h"

const Option context_option = {.name = "context",
                               .type = OPTION_COUNT,
                               .value_name = "N",
                               .help = "the most tokens of a session's trace in one prompt",
                               .min = 16,
                               .max = 1e6,
                               .default_value = G_STRINGIFY(DEFAULT_CONTEXT_TOKENS)};
const Option subgoals_option = {.name = "subgoals",
                                .type = OPTION_TEXT,
                                .value_name = "none|rules|MODEL|URL",
                                .help =
                                    "what writes the sub-goals; none leaves them out of the prompt",
                                .completion = COMPLETE_PATH};
const Option served_model_option = {
    .name = "model",
    .type = OPTION_TEXT,
    .value_name = "NAME",
    .help = "which of a server's models to use; needed if it has several"};
const Option requests_option = {.name = "requests",
                                .type = OPTION_COUNT,
                                .value_name = "N",
                                .help = "concurrent requests to a server",
                                .min = 1,
                                .max = 1024,
                                .default_value = "4"};
const Option tokens_option = {.name = "tokens",
                              .type = OPTION_COUNT,
                              .value_name = "N",
                              .help = "the most tokens in a server's answer, reasoning included",
                              .min = 1,
                              .max = 1e6,
                              .default_value = "4096"};
const Option timeout_option = {.name = "timeout",
                               .type = OPTION_REAL,
                               .value_name = "SECONDS",
                               .help = "the time limit of each request to a server",
                               .min = 0.01,
                               .max = 1e6,
                               .default_value = "120"};

TextGenerator *generator_from_options(const CommandContext *context, const char *with,
                                      GError **error)
{
    ChatServer server = {.url = with,
                         .model = option_text(context, "model"),
                         .max_concurrent = option_count(context, "requests"),
                         .max_tokens = option_count(context, "tokens"),
                         .timeout_s = option_real(context, "timeout")};
    g_autoptr(TextGenerator) generator =
        generator_new(with, server, option_count(context, "context"), context->study.job, error);
    if (generator && generator->adapter && generator->adapter->forecasts) {
        fail_as(error, ERROR_USAGE, "%s is an adapter for `forecast`, and writes no summaries",
                with);
        return NULL;
    }
    if (generator && generator->chat == CHAT_UNKNOWN)
        result_note(context->result,
                    "the chat template of %s is not ChatML, Llama 3's or Mistral's, so its prompts "
                    "are plain text; a server would apply the template",
                    generator->base);
    if (generator && generator->server.url) {
        generator->masker = masker_load(&context->study, option_given(context, "reveal"), error);
        if (!generator->masker)
            return NULL;
    }
    return g_steal_pointer(&generator);
}

void note_summary_counts(Result *result, SummaryCounts counts, const char *what)
{
    if (counts.split > 0)
        result_note(result, "the %s of %s took several prompts, being longer than the context",
                    what, text_quantity(counts.split, "session").text);
    if (counts.unsupported_script > 0)
        result_note(result,
                    "the model cannot spell the labels of %s, and wrote no %s there; one of the "
                    "Llama family can",
                    text_quantity(counts.unsupported_script, "session").text, what);
    if (counts.truncated > 0)
        result_note(result,
                    "the model ran out of tokens before it had written the %s of %s; what was "
                    "stored is kept, and --tokens gives a server more",
                    what, text_quantity(counts.truncated, "session").text);
    if (counts.unfinished > 0)
        result_note(result,
                    "the server filtered, refused or broke off the %s of %s; what was stored is "
                    "kept, and the same command asks again",
                    what, text_quantity(counts.unfinished, "session").text);
    if (counts.blank > 0)
        result_note(result, "the model wrote no %s for %s; what was stored is kept", what,
                    text_quantity(counts.blank, "session").text);
}

bool subgoals_from_options(CommandContext *context, GError **error)
{
    const char *with = option_text(context, "subgoals");
    if (!summaries_ensure(&context->study, error))
        return false;
    if (!with || g_str_equal(with, "none"))
        return true;
    if (g_str_equal(with, BY_RULES))
        return summaries_revert(&context->study, true, error);
    g_autoptr(TextGenerator) generator = generator_from_options(context, with, error);
    SummaryCounts counts = {0};
    if (!generator || !llm_write_subgoals(&context->study, generator, &counts, error))
        return false;
    note_summary_counts(context->result, counts, "sub-goals");
    return true;
}
