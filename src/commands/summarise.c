/* summarise: sessions in words. */
#include "commands/llm_options.h"

/* Applies the options about prompts and decoding. */
static bool configure(const CommandContext *context, TextGenerator *generator, GError **error)
{
    if (generator->adapter && option_given(context, "wording"))
        return fail_as(error, ERROR_USAGE, "an adapter has the --wording that it was tuned with");
    if (!generator->adapter)
        wording_from_name(option_text(context, "wording"), &generator->format.wording);
    if (g_strcmp0(option_text(context, "subgoals"), "none") == 0)
        generator->format.has_subgoals = false;
    if (option_given(context, "greedy") && option_given(context, "drafts"))
        return fail_as(error, ERROR_USAGE, "--greedy writes one draft, so it takes no --drafts");
    if (!option_given(context, "greedy"))
        generator->decoding =
            (DecodingConfig){.constrained = true, .beam_width = option_count(context, "drafts")};
    const char *subgoals = option_text(context, "subgoals");
    if (!generator->format.has_subgoals && subgoals && !word_in_list(subgoals, "none rules"))
        result_note(context->result, "the sub-goals are stored, but this adapter was tuned without "
                                     "any and does not read them");
    return true;
}

/* `with` is NULL for the built-in adapter. If that one's model is unavailable, the rules' summaries
 * are kept and the command still succeeds. */
static bool write_with_model(CommandContext *context, const char *with, GError **error)
{
    g_autoptr(TextGenerator) generator =
        generator_from_options(context, with ? with : BUILT_IN_ADAPTER, error);
    if (!generator || !configure(context, generator, error) ||
        !subgoals_from_options(context, error))
        return false;
    SummaryCounts counts = {0};
    g_autoptr(GError) cause = NULL;
    if (llm_write_intentions(&context->study, generator, !with, &counts, &cause)) {
        note_summary_counts(context->result, counts, "summary");
        return true;
    }
    if (!with && error_is(cause, ERROR_NO_MODEL)) {
        result_note(context->result, "summarised by the rules: %.*s",
                    (int)strcspn(cause->message, "\n"), cause->message);
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&cause));
    if (counts.written > 0)
        error_hint(error, "stored so far: %s; the same command does the rest",
                   text_quantity(counts.written, "session").text);
    return false;
}

static bool write_summaries(CommandContext *context, GError **error)
{
    const char *with = option_text(context, "with");
    const char *subgoals = option_text(context, "subgoals");
    if (option_given(context, "model") && !(with && is_url(with)) &&
        !(subgoals && is_url(subgoals)))
        return fail_as(error, ERROR_USAGE,
                       "--model names one of a server's models; one to run here goes after --with");
    if (option_given(context, "list") && (with || subgoals))
        return fail_as(error, ERROR_USAGE,
                       "--list writes nothing, so it takes no --with or --subgoals");
    if (option_given(context, "list")) {
        Selection listed = *context->study.selection;
        listed.count = MIN(listed.count, option_count_or(context, "top", SIZE_MAX));
        Study study = study_with_selection(&context->study, &listed);
        return summaries_ensure(&study, error);
    }
    if (g_strcmp0(with, BY_RULES) == 0)
        return summaries_revert(&context->study, false, error) &&
               subgoals_from_options(context, error);
    return write_with_model(context, with, error);
}

static bool run_summarise(CommandContext *context, GError **error)
{
    if (!write_summaries(context, error))
        return false;
    const Selection *selection = context->study.selection;
    Table *table = result_add_table(
        context->result, "summaries",
        COLUMNS(COLUMN("session"), COLUMN("participant", .use = USE_DATA),
                COLUMN("summary", .long_text = true), COLUMN("subgoals", .use = USE_DATA),
                COLUMN("made_with", .use = USE_DATA), OPEN_COLUMN, PREVIEW_COLUMN));
    for (size_t i = 0; i < MIN(selection->count, option_count_or(context, "top", SIZE_MAX)); i++) {
        const Session *session = &selection->sessions[i];
        g_autofree char *summary = summary_of(&context->study, session);
        g_autoptr(GString) subgoals = g_string_new(NULL);
        g_autoptr(GArray) stored = subgoals_load(context->study.workspace, session->id);
        for (size_t k = 0; k < stored->len; k++)
            text_append_item(subgoals, "\n", g_array_index(stored, StoredSubgoal, k).text);
        g_auto(SummaryProvenance) provenance = summary_provenance(&context->study, session);
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_text(summary), value_text(subgoals->str),
                                value_text(provenance.sentence),
                                command_link(table, session->reference, "show"),
                                command_link(table, session->reference, "show --brief")));
    }
    if (table->row_count < selection->count)
        result_note(context->result, "listed %zu of %s", table->row_count,
                    text_quantity(selection->count, "session").text);
    return true;
}

const Command summarise_command = {
    .name = "summarise",
    .aliases = "summarize",
    .group = GROUP_SEARCH,
    .summary = "say what each session did, as sub-goals and one sentence",
    .details =
        "A language model summarises actions on labelled UI elements, and rules summarise all "
        "other logs. Without --with, the model is the built-in LoRA adapter, whose base model is "
        "downloaded once, and another model's summaries are kept. `--with built-in-large` is a "
        "slower adapter, on a model of three times the size. Summaries are stored "
        "as they are finished, so a stopped run resumes. Summaries of raw key logs describe the "
        "typing and never quote it. A session's stated intention is not read.",
    .example = "summarise --with rules --top 5",
    .compare = "`find` and `synonyms` read the stored summaries, and write missing ones by the "
               "rules; run `summarise` first to give them a language model's. `score` evaluates "
               "the summaries, and `tune` trains an adapter on your own data.",
    .options = OPTIONS(
        OPTION("with", OPTION_TEXT, "rules|MODEL|ADAPTER|URL",
               "what writes the sentence; a URL is an OpenAI-compatible server, which is sent the "
               "actions",
               .completion = COMPLETE_PATH),
        &subgoals_option,
        OPTION("list", OPTION_FLAG, NULL, "show the stored summaries, and load no model"),
        OPTION("wording", OPTION_CHOICE, WORDING_NAMES,
               "how prompts word the actions for a model without an adapter; paper is SummAct's "
               "wording",
               .default_value = "paper"),
        OPTION("greedy", OPTION_FLAG, NULL,
               "unconstrained greedy decoding, which may say what the trace does not support"),
        OPTION("drafts", OPTION_COUNT, "N",
               "the beam width: how many sentences a local model pursues, to keep the best",
               .min = 1, .max = MAX_BEAM_WIDTH, .default_value = "4"),
        &context_option, SERVER_OPTIONS, &top_option),
    .needs = NEEDS_SESSIONS,
    .run = run_summarise,
};
