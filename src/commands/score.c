/* score: evaluates summaries and search against the stated intentions, and goals and synonyms
 * against the true goals. */
#include "commands/search_options.h"

#include "analysis/search/retrieval.h"
#include "commands/reference_texts.h"
#include "commands/score_goals.h"

#define METRIC_COLUMNS                                                                             \
    COLUMN("cosine", FORMAT_SCORE), COLUMN("bleu", FORMAT_SCORE, .heading = "BLEU"),               \
        COLUMN("rouge1", FORMAT_SCORE, .heading = "ROUGE-1"),                                      \
        COLUMN("rouge2", FORMAT_SCORE, .heading = "ROUGE-2"),                                      \
        COLUMN("rougeL", FORMAT_SCORE, .heading = "ROUGE-L"),                                      \
        COLUMN("meteor", FORMAT_SCORE, .heading = "METEOR"),                                       \
        COLUMN("invented", FORMAT_SCORE, .heading = "unsupported")
#define METRIC_CELLS(values)                                                                       \
    value_real((values)[SUMMARY_COSINE]), value_real((values)[SUMMARY_BLEU]),                      \
        value_real((values)[SUMMARY_ROUGE_1]), value_real((values)[SUMMARY_ROUGE_2]),              \
        value_real((values)[SUMMARY_ROUGE_L]), value_real((values)[SUMMARY_METEOR]),               \
        value_real((values)[SUMMARY_UNSUPPORTED])

/* The texts of --queries, or else the stated intentions: at least one. The caller frees them. */
static GArray *read_references(const CommandContext *context, GError **error)
{
    const Study *study = &context->study;
    const char *path = option_text(context, "queries");
    g_autoptr(GArray) references =
        path ? reference_texts_new() : reference_texts_of_intentions(study);
    if (path && !reference_texts_read(study, path, "query", references, error))
        return NULL;
    if (references->len > 0)
        return g_steal_pointer(&references);
    fail_as(error, ERROR_NO_DATA,
            path ? "the file has no query for any of these sessions"
                 : "none of these sessions has a stated intention\n  import a column "
                   "\"intention\", or use `label SESSION --set intention=TEXT`");
    return NULL;
}

static void add_summary_tables(Result *result, const GArray *references,
                               const SummaryEvaluation *evaluation)
{
    Table *overall = result_add_table(result, "summaries against stated intentions",
                                      COLUMNS(COLUMN("sessions", FORMAT_COUNT), METRIC_COLUMNS));
    table_add(overall,
              VALUES(value_count(references->len), METRIC_CELLS(evaluation->overall.values)));
    Table *each = result_add_table(result, "each session",
                                   COLUMNS(COLUMN("session"), METRIC_COLUMNS,
                                           COLUMN("intention", .long_text = true, .optional = true),
                                           COLUMN("summary", .use = USE_DATA), OPEN_COLUMN));
    each->row_limit = 10;
    for (size_t i = 0; i < references->len; i++) {
        const ReferenceText *reference = &g_array_index(references, ReferenceText, i);
        table_add(each,
                  VALUES(value_text(reference->session->name),
                         METRIC_CELLS(evaluation->each[i].values), value_text(reference->text),
                         value_text(evaluation->summaries->pdata[i]),
                         command_link(each, reference->session->reference, "show")));
    }
}

static bool score_summaries(CommandContext *context, GArray *references, GError **error)
{
    const Study *study = &context->study;
    if (!summaries_ensure(study, error))
        return false;
    size_t dropped = reference_texts_drop_trained(study, references);
    if (!note_trained_sessions(context, dropped, references->len, error))
        return false;
    g_auto(CacheLease) encoder = {0};
    if (!encoder_from_options(context, ENCODER_FOR_SENTENCES, "there is no cosine", &encoder,
                              error))
        return false;
    g_autoptr(GError) cause = NULL;
    g_autoptr(WordNet) wordnet = wordnet_open(&cause);
    if (!wordnet)
        result_note(context->result, "METEOR is without synonyms: %s", cause->message);
    g_autoptr(SummaryEvaluation) evaluation =
        summaries_evaluate(study, references, encoder.value, wordnet, error);
    if (!evaluation)
        return false;
    add_summary_tables(context->result, references, evaluation);
    return true;
}

enum { MAX_INTENTION_QUERIES = 2000 };

static bool add_retrieval_row(Table *table, const Study *study, const GArray *queries,
                              SearchMode mode, GError **error)
{
    RetrievalScores scores;
    if (!retrieval_evaluate(study, queries, mode, &scores, error))
        return false;
    table_add(table, VALUES(value_text(search_mode_name(mode)), value_count(queries->len),
                            value_count(study->selection->count), value_real(scores.recall_at_1),
                            value_real(scores.recall_at_5), value_real(scores.recall_at_10),
                            value_real(scores.mrr)));
    return true;
}

static bool score_retrieval(CommandContext *context, GArray *queries, GError **error)
{
    g_autoptr(Selection) all = selection_load_all(context->study.workspace, error);
    Study whole = study_with_selection(&context->study, all);
    g_auto(CacheLease) encoder = {0};
    SearchMode mode;
    if (!all || !search_mode_from_options(context, ENCODER_FOR_SEARCH, &mode, &encoder, error))
        return false;
    size_t dropped = retrieval_drop_trained(&whole, queries, mode.encoder);
    if (!note_trained_sessions(context, dropped, queries->len, error))
        return false;
    /* Each query is compared with every session, so all of them would take quadratic time. */
    if (!option_given(context, "queries") && queries->len > MAX_INTENTION_QUERIES) {
        result_note(context->result, "the queries are a random sample of the %s",
                    text_quantity(queries->len, "intention").text);
        retrieval_sample(queries, MAX_INTENTION_QUERIES, option_seed(context));
    }
    Table *table = result_add_table(context->result, "how often a query finds its own session",
                                    COLUMNS(COLUMN("by"), COLUMN("queries", FORMAT_COUNT),
                                            COLUMN("sessions", FORMAT_COUNT, .heading = "among"),
                                            COLUMN("recall1", FORMAT_SCORE, .heading = "recall@1"),
                                            COLUMN("recall5", FORMAT_SCORE, .heading = "@5"),
                                            COLUMN("recall10", FORMAT_SCORE, .heading = "@10"),
                                            COLUMN("mrr", FORMAT_SCORE, .heading = "MRR")));
    if (!add_retrieval_row(table, &whole, queries, mode, error))
        return false;
    if (option_given(context, "by") || !mode.encoder)
        return true;
    /* Without --by, each half of the hybrid search is scored too. */
    return add_retrieval_row(table, &whole, queries, (SearchMode){.by_words = true}, error) &&
           add_retrieval_row(table, &whole, queries, (SearchMode){.encoder = mode.encoder}, error);
}

static bool run_score(CommandContext *context, GError **error)
{
    const char *what = command_argument(context, 0);
    bool of_goals = what ? word_in_list(what, "goals synonyms") : option_given(context, "goals");
    if (of_goals && option_given(context, "queries"))
        return fail_as(error, ERROR_USAGE, "--queries goes with `score retrieval`");
    if (of_goals)
        return g_strcmp0(what, "synonyms") == 0 ? score_synonyms(context, error)
                                                : score_goals(context, error);
    bool of_search = what ? g_str_equal(what, "retrieval")
                          : option_given(context, "queries") || option_given(context, "by");
    if (what && !word_in_list(what, "summaries retrieval"))
        return fail_as(error, ERROR_USAGE,
                       "`score` grades summaries, retrieval, goals or synonyms, not \"%s\"",
                       text_excerpt(what).text);
    if (option_given(context, "goals"))
        return fail_as(error, ERROR_USAGE, "--goals goes with `score goals` and `score synonyms`");
    if (!of_search && (option_given(context, "queries") || option_given(context, "by")))
        return fail_as(error, ERROR_USAGE, "--queries and --by go with `score retrieval`");
    g_autoptr(GArray) references = read_references(context, error);
    if (!references)
        return false;
    return of_search ? score_retrieval(context, references, error)
                     : score_summaries(context, references, error);
}

const Command score_command = {
    .name = "score",
    .arguments = "[summaries|retrieval|goals|synonyms]",
    .max_arguments = 1,
    .group = GROUP_SEARCH,
    .summary = "grade summaries, search, goals or synonyms against what is known",
    .details = "Summaries get the cosine similarity of their sentence embeddings, BLEU, ROUGE and "
               "METEOR, and are checked for values and claims that the actions do not support. For "
               "retrieval, each stated intention is a query whose one right answer is its own "
               "session, scored by recall@k and mean reciprocal rank (MRR); --where chooses the "
               "queries, and every session of the workspace is searched. Goals get B-cubed F1, and "
               "synonyms the F1 of their pairs of sessions, "
               "without pairs that take one route. Both are graded against each session's task or "
               "--goals, as they are found and not as you have edited them; --where chooses the "
               "sessions to grade.",
    .example = "score retrieval --by words",
    .compare = "`score` measures how good `summarise`, `find`, `goals` and `synonyms` are on your "
               "data, and needs stated "
               "intentions or true goals. `forecast`, `recognise` and `predict` report their own "
               "accuracy.",
    .options = OPTIONS(OPTION("queries", OPTION_TEXT, "FILE",
                              "a table of other queries, with the columns session and query",
                              .completion = COMPLETE_PATH),
                       OPTION("goals", OPTION_TEXT, "FILE",
                              "a table of true goals, with the columns session and goal",
                              .completion = COMPLETE_PATH),
                       &by_option, &encoder_option),
    .needs = NEEDS_SESSIONS,
    .run = run_score,
};
