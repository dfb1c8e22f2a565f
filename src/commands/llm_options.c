#include "commands/llm_options.h"

#include "analysis/masking.h"

enum { DEFAULT_REQUESTS = 4, DEFAULT_TOKENS = 4096, DEFAULT_TIMEOUT_S = 120 };

const Option context_option = {.name = "context",
                               OPTION_COUNT,
                               "N",
                               "the most tokens of a trace in one prompt (default 768)",
                               .min = 16,
                               .max = 1e6};
const Option subgoals_option = {.name = "subgoals",
                                OPTION_TEXT,
                                "none|rules|MODEL|URL",
                                "what writes the sub-goals; none leaves them out of the prompt",
                                .completion = COMPLETE_PATH};
const Option served_model_option = {
    .name = "model", OPTION_TEXT, "NAME", "which of a server's models (default: its only one)"};
const Option requests_option = {.name = "requests",
                                OPTION_COUNT,
                                "N",
                                "to a server at once (default 4)",
                                .min = 1,
                                .max = 1024};
const Option tokens_option = {.name = "tokens",
                              OPTION_COUNT,
                              "N",
                              "the most that a server may write, reasoning included (default 4096)",
                              .min = 1,
                              .max = 1e6};
const Option timeout_option = {.name = "timeout",
                               OPTION_REAL,
                               "SECONDS",
                               "of each request (default 120)",
                               .min = 0.01,
                               .max = 1e6};

TextGenerator *generator_from_options(const CommandContext *context, const char *with,
                                      GError **error)
{
    ChatServer server = {with, option_text(context, "model"),
                         option_count_or(context, "requests", DEFAULT_REQUESTS),
                         option_count_or(context, "tokens", DEFAULT_TOKENS),
                         option_real_or(context, "timeout", DEFAULT_TIMEOUT_S)};
    g_autoptr(TextGenerator) generator =
        generator_new(with, server, option_count_or(context, "context", DEFAULT_CONTEXT_TOKENS),
                      context->study.job, error);
    if (generator && generator->adapter && generator->adapter->forecasts) {
        fail_as(error, ERROR_USAGE, "%s is an adapter for `forecast`, and writes no summaries",
                with);
        return NULL;
    }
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
