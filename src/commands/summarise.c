/* summarise: sessions in words. */
#include "commands/authors.h"

enum { USUAL_DRAFTS = 16 };

/* Where the default's model cannot be had, the rules stand in. */
static bool write_intentions(Call *call, const char *with, GError **error)
{
    g_autoptr(Author) author = call_author(call, with ? with : BUILT_IN_ADAPTER, error);
    if (!author)
        return false;
    if (author->adapter && call_flag(call, "wording"))
        return fail_as(error, ERROR_USAGE, "an adapter has the --wording that it was tuned with");
    if (g_strcmp0(call_text(call, "wording"), "short") == 0)
        author->manner.wording = WORDING_SHORT;
    if (g_strcmp0(call_text(call, "subgoals"), "none") == 0)
        author->manner.has_subgoals = false;
    if (call_flag(call, "greedy") && call_flag(call, "drafts"))
        return fail_as(error, ERROR_USAGE, "--greedy writes one draft, so it takes no --drafts");
    if (!call_flag(call, "greedy"))
        author->decoding =
            (Decoding){true, call_count(call, "drafts", USUAL_DRAFTS), call_seed(call), NULL};
    const char *subgoals = call_text(call, "subgoals");
    if (!author->manner.has_subgoals && subgoals && !text_among(subgoals, "none rules"))
        result_note(call->result, "the sub-goals are stored, but this adapter was tuned without "
                                  "any and does not read them");
    Authored authored = {0};
    g_autoptr(GError) cause = NULL;
    if (!call_subgoals(call, error))
        return false;
    if (authoring_intentions(&call->study, author, !with, &authored, &cause)) {
        note_authored(call->result, authored, "summary");
        return true;
    }
    if (!with && error_is(cause, ERROR_NO_MODEL)) {
        result_note(call->result, "summarised by the rules: %.*s",
                    (int)strcspn(cause->message, "\n"), cause->message);
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&cause));
    if (authored.written > 0)
        error_hint(error, "stored so far: %s; the same command does the rest",
                   text_quantity(authored.written, "session").text);
    return false;
}

static bool write_summaries(Call *call, GError **error)
{
    const char *with = call_text(call, "with");
    const char *subgoals = call_text(call, "subgoals");
    if (call_flag(call, "model") && !(with && is_url(with)) && !(subgoals && is_url(subgoals)))
        return fail_as(error, ERROR_USAGE,
                       "--model names one of a server's models; one to run here goes after --with");
    if (call_flag(call, "list"))
        return with || subgoals
                   ? fail_as(error, ERROR_USAGE,
                             "--list writes nothing, so it takes no --with or --subgoals")
                   : summaries_ensure(&call->study, error);
    if (g_strcmp0(with, BY_RULES) == 0)
        return summaries_revert(&call->study, false, error) && call_subgoals(call, error);
    return write_intentions(call, with, error);
}

static bool run_summarise(Call *call, GError **error)
{
    if (!write_summaries(call, error))
        return false;
    const Selection *selection = call->study.selection;
    Table *table = result_add_table(
        call->result, "summaries",
        COLUMNS(COLUMN("session"), COLUMN("participant", .use = USE_DATA),
                COLUMN("summary", .prose = true), COLUMN("subgoals", .use = USE_DATA),
                COLUMN("made_with", .use = USE_DATA), OPEN_COLUMN, PREVIEW_COLUMN));
    for (size_t i = 0; i < MIN(selection->count, call_count(call, "top", SIZE_MAX)); i++) {
        const Session *session = &selection->sessions[i];
        g_autofree char *summary = summary_of(&call->study, session);
        g_autoptr(GString) subgoals = g_string_new(NULL);
        g_auto(Query) query =
            query_start(call->study.workspace, "subgoals.get", VALUES(value_int(session->id)));
        while (query_next(&query))
            text_append_item(subgoals, "\n", query_text(&query, 2));
        g_auto(Makers) makers = summary_makers(&call->study, session);
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_text(summary), value_text(subgoals->str),
                                value_text(makers.sentence),
                                command_link(table, session->reference, "show"),
                                command_link(table, session->reference, "show --brief")));
    }
    if (table->row_count < selection->count)
        result_note(call->result, "listed %zu of %s", table->row_count,
                    text_quantity(selection->count, "session").text);
    return true;
}

const Command summarise_command = {
    .name = "summarise",
    .aliases = "summarize",
    .summary = "say what each session did, as sub-goals and one sentence",
    .details = "A language model summarises actions on labelled UI elements, and the rules all "
               "other logs. "
               "Without --with, that is the built-in adapter, whose model is downloaded once, and "
               "another model's summaries are kept. "
               "Each is stored as it is finished, so a run that is stopped goes on from there. "
               "Summaries of raw key logs describe the typing and never quote it. A session's "
               "stated intention is not read.",
    .options = OPTIONS(
        OPTION("with", OPTION_TEXT, "rules|MODEL|ADAPTER|URL",
               "what writes the sentence; a URL is an OpenAI-compatible server, which is sent the "
               "actions",
               .completion = COMPLETE_PATH),
        &subgoals_option,
        OPTION("list", OPTION_FLAG, NULL, "show what is stored, and start no model"),
        OPTION("wording", OPTION_CHOICE, WORDING_NAMES,
               "of the actions, for a model without an adapter (default paper)"),
        OPTION("greedy", OPTION_FLAG, NULL,
               "always take the likeliest token, even a name or number that the trace lacks"),
        OPTION("drafts", OPTION_COUNT, "N", "sentences to choose among (default 16)", .least = 1,
               .most = MOST_DRAFTS),
        &context_option, SERVER_OPTIONS, &top_option),
    .needs = NEEDS_SESSIONS,
    .run = run_summarise,
};
