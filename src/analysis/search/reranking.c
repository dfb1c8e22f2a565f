#include "analysis/search/reranking.h"

#include "analysis/summaries/summaries.h"
#include "llm/reranker.h"

#include <math.h>

#define RERANKER_WEIGHT 0.02F /* of a logit, beside the search's own score */
#define CLOSE_CALL 0.15F      /* a hit that is further behind the first is not reranked */

enum { MAX_RERANKED = 5 };

/* Also remembers that the model cannot be had, so that it is not asked for at every key. */
typedef struct {
    Reranker *reranker; /* or NULL */
} CachedReranker;

static void cached_reranker_free(void *data)
{
    CachedReranker *cached = data;
    g_clear_pointer(&cached->reranker, reranker_free);
    g_free(cached);
}

static CachedReranker *load_reranker(Job *job, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *folder = reranker_fetch(FETCH_MISSING, job, &cause);
    CachedReranker cached = {folder ? reranker_open(folder, job, &cause) : NULL};
    if (error_is(cause, ERROR_NO_MODEL)) {
        job_note(job, "the first hits are not reranked: %.*s", (int)strcspn(cause->message, "\n"),
                 cause->message);
    } else if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    return g_memdup2(&cached, sizeof cached);
}

static bool is_default_search(const SearchQuery *search)
{
    const AdapterFiles *adapter =
        search->mode.encoder ? encoder_adapter(search->mode.encoder) : NULL;
    return adapter && adapter->is_built_in && search->mode.by_words && !search->in_intentions &&
           !search->excluded;
}

bool search_rerank(const Study *study, const SearchQuery *search, GArray *hits, GError **error)
{
    if (!is_default_search(search))
        return true;
    g_autoptr(GArray) top = search_hits_top(hits, MAX_RERANKED);
    const SearchHit *first = (const SearchHit *)(void *)top->data;
    g_autoptr(StringTable) summaries = string_table_new(); /* those that differ */
    uint32_t summary_ids[MAX_RERANKED];
    size_t count = 0;
    for (; count < top->len && first[count].score >= first->score - CLOSE_CALL; count++) {
        g_autofree char *summary = summary_of(study, first[count].session);
        summary_ids[count] = string_table_add(summaries, summary ? summary : "");
    }
    if (summaries->count < 2)
        return true;
    g_auto(CacheLease) lease =
        object_cache_acquire(study->cache, CACHE_RERANKER,
                             g_strdup_printf("%zu", job_threads(study->job)), cached_reranker_free);
    if (!lease.value)
        lease.value = load_reranker(study->job, error);
    Reranker *reranker = lease.value ? ((CachedReranker *)lease.value)->reranker : NULL;
    if (!reranker)
        return lease.value != NULL;
    float logits[MAX_RERANKED] = {0};
    reranker_score(reranker, search->text, (const char *const *)summaries->items, summaries->count,
                   logits);
    float lowest = INFINITY;
    for (size_t i = 0; i < summaries->count; i++)
        lowest = fminf(lowest, logits[i]);
    /* No score falls, so these hits stay ahead of the rest. fmaxf() also passes over a NaN. */
    for (size_t h = 0; h < hits->len; h++) {
        SearchHit *hit = &g_array_index(hits, SearchHit, h);
        for (size_t i = 0; i < count; i++)
            if (hit->session == first[i].session)
                hit->score += RERANKER_WEIGHT * fmaxf(logits[summary_ids[i]] - lowest, 0);
    }
    return true;
}
