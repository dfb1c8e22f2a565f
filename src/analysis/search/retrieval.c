#include "analysis/search/retrieval.h"

#include "analysis/search/reranking.h"
#include "util/random.h"

/* The session's rank among the unordered hits, from 1; 0 if it is not a hit. */
static size_t rank_of(const GArray *hits, int64_t session)
{
    const SearchHit *own = NULL;
    for (size_t i = 0; i < hits->len && !own; i++)
        if (g_array_index(hits, SearchHit, i).session->id == session)
            own = &g_array_index(hits, SearchHit, i);
    size_t rank = 0;
    for (size_t i = 0; own && i < hits->len; i++)
        rank += search_hit_compare(&g_array_index(hits, SearchHit, i), own) <= 0;
    return rank;
}

/* The caller frees the hits. */
static GArray *search_and_rerank(const Study *study, const SearchQuery *search, GError **error)
{
    g_autoptr(GArray) hits = search_sessions(study, search, error);
    return hits && search_rerank(study, search, hits, error) ? g_steal_pointer(&hits) : NULL;
}

bool retrieval_evaluate(const Study *study, const GArray *queries, SearchMode mode,
                        RetrievalScores *scores, GError **error)
{
    RetrievalScores sums = {0};
    job_begin_stage(study->job, queries->len, "searching by %s", search_mode_name(mode));
    for (size_t i = 0; i < queries->len; i++) {
        const ReferenceText *query = &g_array_index(queries, ReferenceText, i);
        SearchQuery search = {.text = query->text, .mode = mode};
        JobStage searching = job_current_stage(study->job); /* a search may build its indexes */
        g_autoptr(GArray) hits = search_and_rerank(study, &search, error);
        if (!hits || !job_check(study->job, error))
            return false;
        job_resume_stage(study->job, &searching);
        job_advance(study->job, 1);
        size_t rank = rank_of(hits, query->session->id);
        if (rank == 0)
            continue;
        sums.recall_at_1 += rank <= 1;
        sums.recall_at_5 += rank <= 5;
        sums.recall_at_10 += rank <= 10;
        sums.mrr += 1 / (double)rank;
    }
    double count = queries->len;
    *scores = (RetrievalScores){sums.recall_at_1 / count, sums.recall_at_5 / count,
                                sums.recall_at_10 / count, sums.mrr / count};
    return true;
}

size_t retrieval_drop_trained(const Study *study, GArray *queries, const SentenceEncoder *encoder)
{
    g_autoptr(GHashTable) trained = g_hash_table_new(NULL, NULL);
    for (unsigned i = queries->len; i-- > 0;) {
        const Session *session = g_array_index(queries, ReferenceText, i).session;
        if (encoder_trained_on(study, encoder, session)) {
            g_hash_table_add(trained, (void *)session);
            g_array_remove_index(queries, i);
        }
    }
    return g_hash_table_size(trained);
}

void retrieval_sample(GArray *queries, size_t count, uint64_t seed)
{
    /* Selection sampling keeps the order. The others are swapped to the end, to be freed there. */
    ReferenceText *all = &g_array_index(queries, ReferenceText, 0);
    Random random = {seed};
    size_t kept = 0;
    for (uint32_t i = 0; i < queries->len; i++) {
        if (random_below(&random, queries->len - i) >= count - kept)
            continue;
        ReferenceText chosen = all[i];
        all[i] = all[kept];
        all[kept++] = chosen;
    }
    g_array_set_size(queries, (unsigned)kept);
}
