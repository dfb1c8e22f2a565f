/* score: grades summaries and search against the stated intentions. */
#include "commands/search_options.h"

#include "analysis/search/ranking.h"
#include "analysis/summaries/llm_summaries.h"
#include "import/retrieval_queries.h"
#include "text/bleu.h"
#include "text/entity_whitelist.h"
#include "text/meteor.h"
#include "text/rouge.h"

enum { COSINE, BLEU, ROUGE_1, ROUGE_2, ROUGE_L, METEOR, INVENTED, GRADES };

#define GRADE_COLUMNS                                                                              \
    COLUMN("cosine", FORMAT_SCORE), COLUMN("bleu", FORMAT_SCORE, .heading = "BLEU"),               \
        COLUMN("rouge1", FORMAT_SCORE, .heading = "ROUGE-1"),                                      \
        COLUMN("rouge2", FORMAT_SCORE, .heading = "ROUGE-2"),                                      \
        COLUMN("rougeL", FORMAT_SCORE, .heading = "ROUGE-L"),                                      \
        COLUMN("meteor", FORMAT_SCORE, .heading = "METEOR"), COLUMN("invented", FORMAT_SCORE)
#define GRADE_CELLS(grades)                                                                        \
    value_real((grades)[COSINE]), value_real((grades)[BLEU]), value_real((grades)[ROUGE_1]),       \
        value_real((grades)[ROUGE_2]), value_real((grades)[ROUGE_L]),                              \
        value_real((grades)[METEOR]), value_real((grades)[INVENTED])

/* A text, and the session that it should describe or find. */
typedef struct {
    GPtrArray *texts; /* of char * */
    GArray *sessions; /* of int64_t */
} Key;

static void key_clear(Key *key)
{
    g_ptr_array_unref(key->texts);
    g_array_unref(key->sessions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Key, key_clear)

static void key_add(Key *key, char *text, int64_t session)
{
    if (text) {
        g_ptr_array_add(key->texts, text);
        g_array_append_val(key->sessions, session);
    }
}

typedef struct {
    const CommandContext *call;
    Key *key;
} Reading;

static bool take_query(const char *session, const char *text, void *data, GError **error)
{
    const Reading *reading = data;
    g_autoptr(Selection) one = selection_load_one(reading->call->study.workspace, session, error);
    if (one && selection_find(reading->call->study.selection, one->sessions->id))
        key_add(reading->key, g_strdup(text), one->sessions->id);
    return one != NULL;
}

static bool read_key(const CommandContext *context, Key *key, GError **error)
{
    const Selection *selection = context->study.selection;
    const char *path = option_text(context, "queries");
    if (path && !retrieval_queries_read(path, take_query, &(Reading){context, key},
                                        context->study.job, error))
        return false;
    for (size_t i = 0; !path && i < selection->count; i++)
        key_add(key,
                query_string(context->study.workspace, "intention.get",
                             VALUES(value_int(selection->sessions[i].id))),
                selection->sessions[i].id);
    return key->texts->len > 0 ||
           fail_as(error, ERROR_NO_DATA,
                   path ? "the file has no query for any of these sessions"
                        : "none of these sessions has a stated intention\n  import a column "
                          "\"intention\", or use `label SESSION --set intention=TEXT`");
}

static double cosine_of(const VectorElement *a, const VectorElement *b, size_t width)
{
    double sums[3] = {0};
    for (size_t i = 0; i < width; i++) {
        sums[0] += a[i] * b[i];
        sums[1] += a[i] * a[i];
        sums[2] += b[i] * b[i];
    }
    return sums[0] / sqrt(sums[1] * sums[2]);
}

/* 1 if the summary has a name or a number that the session's actions lack. */
static double invents(const Study *study, const Session *session, const char *summary)
{
    g_autoptr(Timeline) timeline =
        session->counts[CHANNEL_ACTIONS] ? session_timeline(study->workspace, session) : NULL;
    if (!timeline || !timeline_is_trace(timeline))
        return 0;
    g_autoptr(PromptTrace) account =
        prompt_trace_stored(study, session, timeline, (PromptFormat){WORDING_SHORT, false});
    g_autofree char *trace = prompt_trace_source_text(account);
    g_autoptr(EntityWhitelist) grounds = whitelist_new(trace);
    return whitelist_count_unsupported(grounds, summary, false) > 0;
}

/* An adapter's summary of a trace that it was tuned on says nothing of how well it summarises. */
static bool leave_out_training_traces(const CommandContext *context, Key *key, GError **error)
{
    g_auto(Key) all = *key;
    *key =
        (Key){g_ptr_array_new_with_free_func(g_free), g_array_new(false, false, sizeof(int64_t))};
    for (size_t i = 0; i < all.texts->len; i++) {
        int64_t id = g_array_index(all.sessions, int64_t, i);
        g_auto(SummaryProvenance) provenance =
            summary_provenance(&context->study, selection_find(context->study.selection, id));
        if (!strstr(provenance.sentence, TRAINED_ON_SESSION))
            key_add(key, g_strdup(all.texts->pdata[i]), id);
    }
    if (key->texts->len == 0)
        return fail_as(
            error, ERROR_NO_DATA,
            "the adapter has learnt from all these sessions, so their grades would flatter it");
    if (key->texts->len < all.texts->len)
        result_note(context->result, "left out %s that the adapter has learnt from",
                    text_quantity(all.texts->len - key->texts->len, "session").text);
    return true;
}

/* The key's summaries are added to it, after its intentions. */
static bool score_summaries(CommandContext *context, Key *key, GError **error)
{
    const Study *study = &context->study;
    g_auto(CacheLease) loan = {0};
    if (!summaries_ensure(study, error) || !leave_out_training_traces(context, key, error) ||
        !encoder_from_options(context, "there is no cosine", &loan, error))
        return false;
    size_t count = key->texts->len;
    for (size_t i = 0; i < count; i++) {
        int64_t id = g_array_index(key->sessions, int64_t, i);
        char *summary = summary_of(study, selection_find(study->selection, id));
        key_add(key, summary ? summary : g_strdup(""), id);
    }
    const char *const *texts = (const char *const *)key->texts->pdata;
    SentenceEncoder *encoder = loan.value;
    g_autofree VectorElement *vectors =
        encoder ? embeddings_of(study, encoder, texts, &g_array_index(key->sessions, int64_t, 0),
                                2 * count, error)
                : NULL;
    if (encoder && !vectors)
        return false;
    g_autoptr(GError) cause = NULL;
    g_autoptr(WordNet) wordnet = wordnet_open(&cause);
    if (!wordnet)
        result_note(context->result, "METEOR is without synonyms: %s", cause->message);
    Table *means = result_add_table(context->result, "summaries against stated intentions",
                                    COLUMNS(COLUMN("sessions", FORMAT_COUNT), GRADE_COLUMNS));
    Table *each = result_add_table(context->result, "each session",
                                   COLUMNS(COLUMN("session"), GRADE_COLUMNS,
                                           COLUMN("intention", .long_text = true, .optional = true),
                                           COLUMN("summary", .use = USE_DATA), OPEN_COLUMN));
    each->row_limit = 10;
    double sums[GRADES] = {0};
    BleuStats corpus = {0};
    size_t width = encoder ? encoder_dimensions(encoder) : 0;
    job_begin_stage(study->job, count, "grading");
    for (size_t i = 0; i < count && !job_cancelled(study->job); i++, job_advance(study->job, 1)) {
        const char *summary = texts[count + i];
        const Session *session =
            selection_find(study->selection, g_array_index(key->sessions, int64_t, i));
        BleuStats own = {0};
        bleu_add(&own, summary, texts[i]);
        bleu_add(&corpus, summary, texts[i]);
        RougeScores rouge = rouge_score(summary, texts[i]);
        double grades[GRADES] = {
            encoder ? cosine_of(vectors + i * width, vectors + (count + i) * width, width) : NAN,
            bleu_score(&own, true),
            rouge.rouge_1,
            rouge.rouge_2,
            rouge.rouge_l,
            meteor_score(summary, texts[i], wordnet),
            invents(study, session, summary)};
        for (size_t grade = 0; grade < GRADES; grade++)
            sums[grade] += grades[grade] / (double)count;
        table_add(each,
                  VALUES(value_text(session->name), GRADE_CELLS(grades), value_text(texts[i]),
                         value_text(summary), command_link(each, session->reference, "show")));
    }
    sums[BLEU] = bleu_score(&corpus, false);
    table_add(means, VALUES(value_count(count), GRADE_CELLS(sums)));
    return job_check(study->job, error);
}

/* From 1, or 0 if the session is no match at all. */
static size_t rank_of(const GArray *matches, int64_t session)
{
    const SearchHit *own = NULL;
    for (size_t i = 0; i < matches->len; i++)
        own = g_array_index(matches, SearchHit, i).session->id == session
                  ? &g_array_index(matches, SearchHit, i)
                  : own;
    size_t rank = 0;
    for (size_t i = 0; own && i < matches->len; i++)
        rank += search_hit_compare(&g_array_index(matches, SearchHit, i), own) <= 0;
    return rank;
}

static bool add_recall(const Study *study, const Key *key, SearchMode matching, Table *table,
                       GError **error)
{
    static const size_t depths[] = {1, 5, 10};
    double found[G_N_ELEMENTS(depths)] = {0};
    double reciprocals = 0;
    double count = key->texts->len;
    for (size_t i = 0; i < key->texts->len; i++) {
        g_autoptr(GArray) matches =
            search_sessions(study, &(SearchQuery){.text = key->texts->pdata[i], matching}, error);
        if (!matches || !job_check(study->job, error))
            return false;
        if (i == 1) /* whatever had to be made first has been */
            job_begin_stage(study->job, key->texts->len, "searching by %s",
                            search_mode_name(matching));
        job_advance(study->job, !matching.encoder); /* embedding a query advances it too */
        size_t rank = rank_of(matches, g_array_index(key->sessions, int64_t, i));
        for (size_t d = 0; d < G_N_ELEMENTS(depths); d++)
            found[d] += rank > 0 && rank <= depths[d];
        reciprocals += rank > 0 ? 1 / (double)rank : 0;
    }
    table_add(table, VALUES(value_text(search_mode_name(matching)), value_count(key->texts->len),
                            value_count(study->selection->count), value_real(found[0] / count),
                            value_real(found[1] / count), value_real(found[2] / count),
                            value_real(reciprocals / count)));
    return true;
}

static bool score_retrieval(CommandContext *context, const Key *key, GError **error)
{
    g_autoptr(Selection) all = selection_load(context->study.workspace, NULL, error);
    Study whole = study_with_selection(&context->study, all);
    g_auto(CacheLease) loan = {0};
    SearchMode asked;
    if (!all || !search_mode_from_options(context, &asked, &loan, error))
        return false;
    Table *table = result_add_table(context->result, "how often a query finds its own session",
                                    COLUMNS(COLUMN("by"), COLUMN("queries", FORMAT_COUNT),
                                            COLUMN("sessions", FORMAT_COUNT, .heading = "among"),
                                            COLUMN("recall1", FORMAT_SCORE, .heading = "recall@1"),
                                            COLUMN("recall5", FORMAT_SCORE, .heading = "@5"),
                                            COLUMN("recall10", FORMAT_SCORE, .heading = "@10"),
                                            COLUMN("mrr", FORMAT_SCORE, .heading = "MRR")));
    return add_recall(&whole, key, asked, table, error) &&
           (option_given(context, "by") || !asked.encoder ||
            (add_recall(&whole, key, (SearchMode){true, NULL}, table, error) &&
             add_recall(&whole, key, (SearchMode){false, asked.encoder}, table, error)));
}

static bool run_score(CommandContext *context, GError **error)
{
    const char *what = command_argument(context, 0);
    bool of_search = what ? g_str_equal(what, "retrieval")
                          : option_given(context, "queries") || option_given(context, "by");
    if (what && !word_in_list(what, "summaries retrieval"))
        return fail_as(error, ERROR_USAGE, "`score` grades summaries or retrieval, not \"%s\"",
                       text_excerpt(what).text);
    if (!of_search && (option_given(context, "queries") || option_given(context, "by")))
        return fail_as(error, ERROR_USAGE, "--queries and --by go with `score retrieval`");
    g_auto(Key) key = {g_ptr_array_new_with_free_func(g_free),
                       g_array_new(false, false, sizeof(int64_t))};
    return read_key(context, &key, error) && (of_search ? score_retrieval(context, &key, error)
                                                        : score_summaries(context, &key, error));
}

const Command score_command = {
    .name = "score",
    .arguments = "[summaries|retrieval]",
    .max_arguments = 1,
    .summary = "grade summaries, or search, against the stated intentions",
    .details = "Summaries get the cosine of their vectors, BLEU, ROUGE and METEOR, and are checked "
               "for invented names and numbers. For retrieval "
               "each stated intention is a query whose one "
               "right answer is its own session; --where chooses the queries, and every session of "
               "the workspace is searched.",
    .options = OPTIONS(OPTION("queries", OPTION_TEXT, "FILE",
                              "a table of other queries, with the columns session and query",
                              .completion = COMPLETE_PATH),
                       &by_option, &encoder_option),
    .needs = NEEDS_SESSIONS,
    .run = run_score,
};
