#include "commands/authors.h"

#include "analysis/masking.h"

enum { USUAL_REQUESTS = 4, USUAL_TOKENS = 4096, USUAL_TIMEOUT_S = 120 };

const Option context_option = {.name = "context",
                               OPTION_COUNT,
                               "N",
                               "the most tokens of a trace in one prompt (default 768)",
                               .least = 16,
                               .most = 1e6};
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
                                .least = 1,
                                .most = 1024};
const Option tokens_option = {.name = "tokens",
                              OPTION_COUNT,
                              "N",
                              "the most that a server may write, reasoning included (default 4096)",
                              .least = 1,
                              .most = 1e6};
const Option timeout_option = {.name = "timeout",
                               OPTION_REAL,
                               "SECONDS",
                               "of each request (default 120)",
                               .least = 0.01,
                               .most = 1e6};

Author *call_author(const Call *call, const char *with, GError **error)
{
    Server server = {with, call_text(call, "model"), call_count(call, "requests", USUAL_REQUESTS),
                     call_count(call, "tokens", USUAL_TOKENS),
                     call_real(call, "timeout", USUAL_TIMEOUT_S)};
    g_autoptr(Author) author = author_new(with, server, call_count(call, "context", USUAL_CONTEXT),
                                          call->study.job, error);
    if (author && author->adapter && author->adapter->forecasts) {
        fail_as(error, ERROR_USAGE, "%s is an adapter for `forecast`, and writes no summaries",
                with);
        return NULL;
    }
    if (author && author->server.url) {
        author->masker = masker_load(&call->study, call_flag(call, "reveal"), error);
        if (!author->masker)
            return NULL;
    }
    return g_steal_pointer(&author);
}

void note_authored(Result *result, Authored authored, const char *what)
{
    if (authored.divided > 0)
        result_note(result, "the %s of %s took several prompts, being longer than the context",
                    what, text_quantity(authored.divided, "session").text);
    if (authored.foreign > 0)
        result_note(result,
                    "the model cannot spell the labels of %s, and wrote no %s there; one of the "
                    "Llama family can",
                    text_quantity(authored.foreign, "session").text, what);
    if (authored.cut > 0)
        result_note(result,
                    "the model ran out of tokens before it had written the %s of %s; what was "
                    "stored is kept, and --tokens gives a server more",
                    what, text_quantity(authored.cut, "session").text);
    if (authored.unfinished > 0)
        result_note(result,
                    "the server filtered, refused or broke off the %s of %s; what was stored is "
                    "kept, and the same command asks again",
                    what, text_quantity(authored.unfinished, "session").text);
    if (authored.blank > 0)
        result_note(result, "the model wrote no %s for %s; what was stored is kept", what,
                    text_quantity(authored.blank, "session").text);
}

bool call_subgoals(Call *call, GError **error)
{
    const char *with = call_text(call, "subgoals");
    if (!summaries_ensure(&call->study, error))
        return false;
    if (!with || g_str_equal(with, "none"))
        return true;
    if (g_str_equal(with, BY_RULES))
        return summaries_revert(&call->study, true, error);
    g_autoptr(Author) author = call_author(call, with, error);
    Authored authored = {0};
    if (!author || !authoring_subgoals(&call->study, author, &authored, error))
        return false;
    note_authored(call->result, authored, "sub-goals");
    return true;
}
