#include "analysis/search/ranking.h"

#include "analysis/search/passages.h"
#include "analysis/summaries/summaries.h"
#include "store/word_index.h"

#include <math.h>

/* Hybrid search adds a scaled BM25 score to the cosine:
 *
 *     cosine + BM25 * trust * length^-LENGTH_EXPONENT / (BM25_DIVISOR * ln(sessions))
 *
 * BM25 grows with the logarithm of the number of sessions, and a long session has more words by
 * chance than BM25 allows for. See bm25_weight() for the trust. */
#define LENGTH_EXPONENT 0.2
#define BM25_DIVISOR 6.0F
/* Trust rises between these shares of the query's words in the best session. */
#define NO_TRUST_COVERAGE 0.2F
#define FULL_TRUST_COVERAGE 0.6F

/* What a session without any of the query's words needs. Tuning raises all cosines. */
#define MIN_HIT_COSINE 0.25F
#define MIN_TUNED_HIT_COSINE 0.4F
#define ALL_WORDS_MARGIN 0.1F /* a session with all of them counts as at least this much nearer */

/* Kept in the object cache from one query to the next. */
typedef struct {
    WordIndex *words;
    float *length_factors;  /* for each session, the length term of the formula */
    PassageIndex *passages; /* NULL until a search by meaning */
    char *passages_key;     /* the encoder and the corpus that `passages` is for */
} SearchIndex;

static void drop_passages(SearchIndex *index)
{
    g_clear_pointer(&index->passages, passages_free);
    g_clear_pointer(&index->passages_key, g_free);
}

static void index_free(void *data)
{
    SearchIndex *index = data;
    word_index_free(index->words);
    g_free(index->length_factors);
    drop_passages(index);
    g_free(index);
}

static CacheLease acquire_index(const Study *study)
{
    char *key =
        g_strdup_printf("%" G_GINT64_FORMAT " %d %s", workspace_cache_token(study->workspace),
                        job_device(study->job), study->selection->digest);
    return object_cache_acquire(study->cache, CACHE_SEARCH, key, index_free);
}

/* Leases the cached index, or builds it. Only a second query warms the index, so that a single
 * command does not pay for that. */
static bool open_index(const Study *study, CacheLease *lease, GError **error)
{
    *lease = acquire_index(study);
    if (lease->value) {
        word_index_warm(((SearchIndex *)lease->value)->words, study->workspace, study->job);
        return true;
    }
    cache_lease_release(lease);
    if (!summaries_ensure_all(study, error))
        return false;
    SearchIndex *index = g_new0(SearchIndex, 1);
    index->words = word_index_new(study->workspace, study->selection);
    index->length_factors = g_new0(float, study->selection->count + 1);
    word_index_lengths(index->words, index->length_factors);
    for (size_t i = 0; i < study->selection->count; i++)
        index->length_factors[i] =
            (float)pow(MAX(index->length_factors[i], 0.01), -LENGTH_EXPONENT);
    /* Storing summaries has changed the cache key. */
    *lease = acquire_index(study);
    g_clear_pointer(&lease->value, index_free);
    if (!workspace_check(study->workspace, error)) {
        index_free(index);
        return false;
    }
    lease->value = index;
    return true;
}

static bool score_meaning(const Study *study, const SearchQuery *search, SearchIndex *index,
                          NearestPassage *nearest, GError **error)
{
    SentenceEncoder *encoder = search->mode.encoder;
    g_autofree char *key =
        g_strdup_printf("%s %d", encoder_fingerprint(encoder), search->in_intentions);
    if (g_strcmp0(key, index->passages_key) != 0) {
        drop_passages(index);
        index->passages = passages_read(study, encoder, search->in_intentions, error);
        if (!index->passages)
            return false;
        index->passages_key = g_steal_pointer(&key);
    }
    g_autofree float *vector = g_new(float, encoder_dimensions(encoder));
    return encoder_embed_query(encoder, search->text, vector, study->job, error) &&
           passages_compare(index->passages, vector, nearest, error);
}

static void score_word(const Study *study, const SearchQuery *search, SearchIndex *index,
                       const char *word, WordScore *scores)
{
    if (search->in_intentions)
        intentions_score_word(study->workspace, study->selection, word, scores);
    else
        word_index_score(index->words, study->workspace, word, scores);
}

/* The weight of BM25 beside the cosine. If even the best session has few of the query's words, the
 * query uses another vocabulary than the logs, and its shared words are trusted less. */
static float bm25_weight(const SearchIndex *index, const WordScore *scores, size_t count,
                         size_t word_count)
{
    const WordScore *best = scores;
    for (size_t i = 1; i < count; i++)
        best = scores[i].score > best->score ? &scores[i] : best;
    float coverage = (float)best->matched_terms / (float)MAX(word_count, 1);
    float trust = (coverage - NO_TRUST_COVERAGE) / (FULL_TRUST_COVERAGE - NO_TRUST_COVERAGE);
    return CLAMP(trust, 0, 1) / (BM25_DIVISOR * logf(2 + (float)word_index_size(index->words)));
}

GArray *search_sessions(const Study *study, const SearchQuery *search, GError **error)
{
    const Selection *selection = study->selection;
    SearchMode mode = search->mode;
    g_auto(CacheLease) lease = {0};
    g_autofree NearestPassage *nearest = g_new0(NearestPassage, selection->count + 1);
    g_autofree WordScore *words = g_new0(WordScore, selection->count + 1);
    if (!open_index(study, &lease, error) ||
        (mode.encoder && !score_meaning(study, search, lease.value, nearest, error)))
        return NULL;
    SearchIndex *index = lease.value;
    g_autoptr(StringTable) terms = query_terms(search->text);
    for (size_t i = 0; mode.by_words && i < terms->count; i++)
        score_word(study, search, index, terms->items[i], words);
    float weight = bm25_weight(index, words, selection->count, terms->count);
    float min_cosine =
        mode.encoder && encoder_adapter(mode.encoder) ? MIN_TUNED_HIT_COSINE : MIN_HIT_COSINE;
    GArray *hits = g_array_sized_new(false, false, sizeof(SearchHit), (unsigned)selection->count);
    for (size_t i = 0; i < selection->count; i++) {
        const Session *session = &selection->sessions[i];
        float meaning = mode.encoder ? nearest[i].similarity : NAN;
        if (session == search->excluded || !(words[i].score > 0 || meaning >= min_cosine))
            continue;
        /* Matched words put a floor under the cosine, since they may be in actions or a
         * site that are not embedded. */
        float least = (min_cosine + ALL_WORDS_MARGIN) * (float)words[i].matched_terms /
                      (float)MAX(terms->count, 1);
        float fused =
            (meaning > least ? meaning : least) +
            weight * words[i].score * (search->in_intentions ? 1 : index->length_factors[i]);
        SearchHit hit = {.session = session,
                         .score = mode.encoder ? fused : words[i].score,
                         .words = mode.by_words ? words[i].score : NAN,
                         .meaning = meaning,
                         .first_step = nearest[i].first_step,
                         .last_step = nearest[i].last_step};
        g_array_append_val(hits, hit);
    }
    return hits;
}

int search_hit_compare(const void *a, const void *b)
{
    const SearchHit *first = a;
    const SearchHit *second = b;
    return first->score != second->score ? ORDER(second->score, first->score)
                                         : ORDER(first->session, second->session);
}

/* Whenever the buffer holds twice the limit, it is sorted and cut, which raises the bar. */
GArray *search_hits_top(const GArray *hits, size_t limit)
{
    GArray *best = g_array_new(false, false, sizeof(SearchHit));
    float least = -INFINITY;
    for (size_t i = 0; i <= hits->len; i++) {
        if (i < hits->len && g_array_index(hits, SearchHit, i).score >= least)
            g_array_append_vals(best, &g_array_index(hits, SearchHit, i), 1);
        if (i < hits->len && best->len / 2 < limit)
            continue;
        g_array_sort(best, search_hit_compare);
        g_array_set_size(best, (unsigned)MIN(best->len, limit));
        least = best->len > 0 ? g_array_index(best, SearchHit, best->len - 1).score : least;
    }
    return best;
}

char *search_text_like(const Study *study, const Session *session, uint64_t first_step,
                       uint64_t last_step, GError **error)
{
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
    if (!workspace_check(study->workspace, error))
        return NULL;
    g_autoptr(Summary) summary = NULL;
    if (first_step) {
        Timeline part = {timeline->events + first_step - 1,
                         MIN(last_step, timeline->count) - first_step + 1, NULL};
        summary = summary_by_rules(&part, NULL, study_screen(study, session));
    } else {
        summary = summary_get(study, session, timeline);
    }
    return g_strdup(summary_without_site(summary->sentence, session));
}
