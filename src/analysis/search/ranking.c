#include "analysis/search/ranking.h"

#include "analysis/search/passages.h"
#include "analysis/summaries/summaries.h"
#include "store/word_index.h"
#include "text/words.h"

/* docs/search.md says how these were chosen. */
#define TRUSTED_SHARE 0.7F /* of the query's words */
#define BREVITY_POWER 0.2
#define WORDS_DIVISOR 6.0F /* times the logarithm of the sessions, as which BM25 grows */
#define MIN_LISTED 0.25F   /* cosine, without a word in common */
#define MIN_DOING 0.35F

enum { MAX_STEPS_OF_ONE_GOAL = 60 };

/* What is kept from one query to the next. */
typedef struct {
    WordIndex *words;
    float
        *brevities; /* of each session: a long one has more words by chance than BM25 allows for */
    PassageIndex *passages; /* NULL until meaning is asked for */
    char *made_for;         /* the encoder and the kind of passage */
} Index;

static void forget_meaning(Index *index)
{
    g_clear_pointer(&index->passages, passages_free);
    g_clear_pointer(&index->made_for, g_free);
}

static void index_free(void *data)
{
    Index *index = data;
    word_index_free(index->words);
    g_free(index->brevities);
    forget_meaning(index);
    g_free(index);
}

static CacheLease borrow_index(const Study *study)
{
    char *key =
        g_strdup_printf("%" G_GINT64_FORMAT " %d %s", workspace_cache_token(study->workspace),
                        job_device(study->job), study->selection->digest);
    return object_cache_acquire(study->cache, CACHE_SEARCH, key, index_free);
}

static bool open_index(const Study *study, CacheLease *loan, GError **error)
{
    *loan = borrow_index(study);
    if (loan->value) {
        word_index_warm(((Index *)loan->value)->words, study->workspace, study->job);
        return true;
    }
    cache_lease_release(loan);
    if (!summaries_ensure_all(study, error))
        return false;
    Index *index = g_new0(Index, 1);
    index->words = word_index_new(study->workspace, study->selection);
    index->brevities = g_new0(float, study->selection->count + 1);
    word_index_lengths(index->words, index->brevities);
    for (size_t i = 0; i < study->selection->count; i++)
        index->brevities[i] = (float)pow(MAX(index->brevities[i], 0.01), -BREVITY_POWER);
    *loan = borrow_index(study);
    g_clear_pointer(&loan->value, index_free);
    if (!workspace_check(study->workspace, error)) {
        index_free(index);
        return false;
    }
    loan->value = index;
    return true;
}

static bool score_meaning(const Study *study, const SearchQuery *search, Index *index,
                          NearestPassage *nearest, GError **error)
{
    SentenceEncoder *encoder = search->mode.encoder;
    g_autofree char *purpose =
        g_strdup_printf("%s %d", encoder_fingerprint(encoder), search->in_intentions);
    if (g_strcmp0(purpose, index->made_for) != 0) {
        forget_meaning(index);
        index->passages = passages_read(study, encoder, search->in_intentions, error);
        if (!index->passages)
            return false;
        index->made_for = g_steal_pointer(&purpose);
    }
    g_autofree float *vector = g_new(float, encoder_dimensions(encoder));
    return encoder_embed_query(encoder, search->text, vector, study->job, error) &&
           passages_compare(index->passages, vector, nearest, error);
}

static void score_word(const Study *study, const SearchQuery *search, Index *index,
                       const char *word, WordScore *scores)
{
    if (!search->in_intentions) {
        word_index_score(index->words, study->workspace, word, scores);
        return;
    }
    g_autofree char *quoted = g_strconcat("\"", word, "\"", NULL);
    g_auto(Query) query =
        query_start(study->workspace, "intentions.rank", VALUES(value_text(quoted)));
    while (query_next(&query)) {
        const Session *session = selection_find(study->selection, query_int(&query, 0));
        WordScore *own = session ? &scores[session - study->selection->sessions] : &(WordScore){0};
        *own = (WordScore){own->score + (float)query_real(&query, 1), own->matched_terms + 1};
    }
}

/* What BM25 is multiplied by, beside a cosine. A query that even its best session has few words of
 * is in other terms than the logs, and the words that it shares with them are shared by chance. */
static float weight_of_words(const Index *index, const WordScore *scores, size_t count,
                             size_t word_count)
{
    const WordScore *best = scores;
    for (size_t i = 1; i < count; i++)
        best = scores[i].score > best->score ? &scores[i] : best;
    float trust = MIN((float)best->matched_terms / (float)MAX(word_count, 1) / TRUSTED_SHARE, 1);
    return trust * trust / (WORDS_DIVISOR * logf(2 + (float)word_index_size(index->words)));
}

GArray *search_sessions(const Study *study, const SearchQuery *search, GError **error)
{
    const Selection *selection = study->selection;
    SearchMode matching = search->mode;
    g_auto(CacheLease) loan = {0};
    g_autofree NearestPassage *nearest = g_new0(NearestPassage, selection->count + 1);
    g_autofree WordScore *words = g_new0(WordScore, selection->count + 1);
    if (!open_index(study, &loan, error) ||
        (matching.encoder && !score_meaning(study, search, loan.value, nearest, error)))
        return NULL;
    Index *index = loan.value;
    g_autoptr(StringTable) wanted = query_terms(search->text);
    for (size_t i = 0; matching.by_words && i < wanted->count; i++)
        score_word(study, search, index, wanted->items[i], words);
    float weight = weight_of_words(index, words, selection->count, wanted->count);
    GArray *matches =
        g_array_sized_new(false, false, sizeof(SearchHit), (unsigned)selection->count);
    for (size_t i = 0; i < selection->count; i++) {
        const Session *session = &selection->sessions[i];
        float meaning = matching.encoder ? nearest[i].similarity : NAN;
        if (session == search->excluded || !(words[i].score > 0 || meaning >= MIN_LISTED))
            continue;
        /* A session with all the words is above what chance gives in meaning, even if they lie
         * where the encoder does not read. */
        float least = MIN_DOING * (float)words[i].matched_terms / (float)MAX(wanted->count, 1);
        float fused = (meaning > least ? meaning : least) +
                      weight * words[i].score * (search->in_intentions ? 1 : index->brevities[i]);
        bool in_part = nearest[i].first_step && session_steps(session) > MAX_STEPS_OF_ONE_GOAL;
        SearchHit match = {.session = session,
                           .score = matching.encoder ? fused : words[i].score,
                           .words = matching.by_words ? words[i].score : NAN,
                           .meaning = meaning,
                           .first_step = nearest[i].first_step,
                           .last_step = nearest[i].last_step,
                           .steps = in_part ? nearest[i].steps : (uint32_t)session_steps(session),
                           .route_is_subgoal = in_part};
        g_array_append_val(matches, match);
    }
    return matches;
}

int search_hit_compare(const void *a, const void *b)
{
    const SearchHit *first = a;
    const SearchHit *second = b;
    return first->score != second->score ? ORDER(second->score, first->score)
                                         : ORDER(first->session, second->session);
}

GArray *search_hits_top(const GArray *matches, size_t most)
{
    GArray *best = g_array_new(false, false, sizeof(SearchHit));
    float least = -INFINITY;
    for (size_t i = 0; i <= matches->len; i++) {
        if (i < matches->len && g_array_index(matches, SearchHit, i).score >= least)
            g_array_append_vals(best, &g_array_index(matches, SearchHit, i), 1);
        if (i < matches->len && best->len / 2 < most)
            continue;
        g_array_sort(best, search_hit_compare);
        g_array_set_size(best, (unsigned)MIN(best->len, most));
        least = best->len > 0 ? g_array_index(best, SearchHit, best->len - 1).score : least;
    }
    return best;
}

double search_relevance_cutoff(const SearchHit *any)
{
    return isnan(any->meaning) ? 0.55 : 0.7;
}

GArray *search_hits_relevant(const GArray *matches)
{
    float best = 0;
    for (size_t i = 0; i < matches->len; i++)
        best = MAX(best, g_array_index(matches, SearchHit, i).score);
    GArray *doing = g_array_new(false, false, sizeof(SearchHit));
    for (size_t i = 0; i < matches->len; i++) {
        const SearchHit *match = &g_array_index(matches, SearchHit, i);
        if (match->score >= search_relevance_cutoff(match) * best &&
            (match->words > 0 || match->meaning >= MIN_DOING))
            g_array_append_vals(doing, match, 1);
    }
    return doing;
}
