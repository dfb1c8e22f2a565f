#include "analysis/search/synonyms.h"

#include "analysis/search/similarity.h"
#include "text/cluster_label.h"

void synonyms_free(Synonyms *synonyms)
{
    g_array_unref(synonyms->pairs);
    g_array_unref(synonyms->intentions);
    spans_free(synonyms->spans);
    g_free(synonyms);
}

typedef struct {
    SynonymSearch search;
    Synonyms *found;
    const Job *job;
    const Span **by_text; /* the spans, those of each text together */
    uint32_t *starts;     /* of each text's among them */
    SynonymPair worst;    /* that is kept, once there are enough; its `a` is NULL until then */
} Pairing;

/* Among equals the longer routes go first, as they say more. */
static int compare_pairs(const void *first, const void *second)
{
    const SynonymPair *x = first;
    const SynonymPair *y = second;
    size_t lengths[2] = {x->a->route.count + x->b->route.count,
                         y->a->route.count + y->b->route.count};
    return x->similarity != y->similarity ? ORDER(y->similarity, x->similarity)
           : lengths[0] != lengths[1]     ? ORDER(lengths[1], lengths[0])
           : x->a != y->a                 ? ORDER(x->a, y->a)
                                          : ORDER(x->b, y->b);
}

static void keep_best(Pairing *pairing)
{
    GArray *pairs = pairing->found->pairs;
    g_array_sort(pairs, compare_pairs);
    g_autoptr(StringTable) seen = string_table_new();
    unsigned kept = 0;
    for (size_t i = 0; i < pairs->len && kept < pairing->search.max_pairs; i++) {
        SynonymPair pair = g_array_index(pairs, SynonymPair, i);
        if (!pairing->search.one_per_session ||
            string_table_add(seen, small_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                                                pair.a->session->id, pair.b->session->id)
                                       .text) == kept)
            g_array_index(pairs, SynonymPair, kept++) = pair;
    }
    g_array_set_size(pairs, kept);
    if (kept == pairing->search.max_pairs)
        pairing->worst = g_array_index(pairs, SynonymPair, kept - 1);
}

static void add_pair(Pairing *pairing, const Span *a, const Span *b, double similarity)
{
    if (a->session == b->session && a->last_step >= b->first_step)
        return;
    SynonymPair pair = {a, b, similarity, routes_kind(&a->route, &b->route)};
    if (pair.kind == SYNONYM_NONE)
        return;
    pairing->found->total++;
    if (!pairing->worst.a || compare_pairs(&pair, &pairing->worst) < 0)
        g_array_append_val(pairing->found->pairs, pair);
    if (pairing->found->pairs->len / 2 > pairing->search.max_pairs)
        keep_best(pairing);
}

static void add_pairs(uint32_t first, uint32_t second, double similarity, void *data)
{
    Pairing *pairing = data;
    const Span *const *spans = pairing->by_text;
    for (size_t i = pairing->starts[first];
         i < pairing->starts[first + 1] && !job_cancelled(pairing->job); i++)
        for (size_t k = first == second ? i + 1 : pairing->starts[second];
             k < pairing->starts[second + 1]; k++)
            add_pair(pairing, MIN(spans[i], spans[k]), MAX(spans[i], spans[k]), similarity);
}

static int compare_lengths(const void *first, const void *second)
{
    const Span *a = *(const Span *const *)first;
    const Span *b = *(const Span *const *)second;
    return a->route.count != b->route.count ? ORDER(a->route.count, b->route.count) : ORDER(a, b);
}

static void add_intention(GArray *intentions, const StringTable *texts, GPtrArray *members)
{
    g_ptr_array_sort(members, compare_lengths);
    g_autoptr(StringTable) routes = string_table_new();
    g_autoptr(StringTable) people = string_table_new();
    g_autoptr(StringTable) places = string_table_new();
    g_autoptr(GPtrArray) different = g_ptr_array_new();
    for (size_t i = 0; i < members->len; i++) {
        const Span *span = members->pdata[i];
        g_autofree char *key = route_key(&span->route);
        if (string_table_add(routes, key) == different->len)
            g_ptr_array_add(different, (void *)span);
        if (!g_str_equal(span->session->participant, UNKNOWN_PARTICIPANT))
            string_table_add(people, span->session->participant);
        if (span->route.interface)
            string_table_add(places, span->route.interface);
    }
    if (different->len < 2)
        return;
    size_t count = different->len;
    g_autofree const char **summaries = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        summaries[i] = texts->items[((const Span *)different->pdata[i])->text];
    g_array_append_vals(intentions,
                        &(Intention){cluster_label(summaries, count), g_steal_pointer(&different),
                                     members->len, people->count, places->count},
                        1);
}

static int compare_intentions(const void *first, const void *second)
{
    const Intention *a = first;
    const Intention *b = second;
    return a->routes->len != b->routes->len ? ORDER(b->routes->len, a->routes->len)
                                            : strcmp(a->name, b->name);
}

static void group(Synonyms *found, const ClusterMembership *memberships, bool once_a_session)
{
    const Spans *spans = found->spans;
    g_autofree GPtrArray **groups = g_new0(GPtrArray *, spans->texts->count + 1);
    for (size_t i = 0; i < spans->all->len; i++) {
        Span *span = &g_array_index(spans->all, Span, i);
        ClusterMembership own = memberships[span->text];
        GPtrArray *members = groups[own.centre] =
            groups[own.centre] ? groups[own.centre] : g_ptr_array_new();
        const Span *last = members->len > 0 ? members->pdata[members->len - 1] : NULL;
        if (!once_a_session || !last || last->session != span->session)
            g_ptr_array_add(members, span);
        else if (own.similarity > memberships[last->text].similarity)
            members->pdata[members->len - 1] = span;
    }
    for (size_t centre = 0; centre < spans->texts->count; centre++) {
        g_autoptr(GPtrArray) members = groups[centre];
        if (members)
            add_intention(found->intentions, spans->texts, members);
    }
    g_array_sort(found->intentions, compare_intentions);
}

static void intention_clear(void *data)
{
    g_free(((Intention *)data)->name);
    g_ptr_array_unref(((Intention *)data)->routes);
}

Synonyms *synonyms_find(const Study *study, Spans *spans, SynonymSearch search, GError **error)
{
    g_autoptr(Synonyms) found = g_new(Synonyms, 1);
    *found = (Synonyms){spans, g_array_new(false, false, sizeof(SynonymPair)), 0,
                        g_array_new(false, false, sizeof(Intention))};
    g_array_set_clear_func(found->intentions, intention_clear);
    size_t text_count = spans->texts->count;
    g_autofree uint32_t *uses = g_new0(uint32_t, text_count + 1);
    g_autofree uint32_t *starts = g_new0(uint32_t, text_count + 2);
    g_autofree const Span **by_text = g_new0(const Span *, spans->all->len + 1);
    for (size_t i = 0; i < spans->all->len; i++)
        uses[g_array_index(spans->all, Span, i).text]++;
    for (size_t text = 0; text < text_count; text++)
        starts[text + 2] = starts[text + 1] + uses[text];
    for (size_t i = 0; i < spans->all->len; i++)
        by_text[starts[g_array_index(spans->all, Span, i).text + 1]++] =
            &g_array_index(spans->all, Span, i);

    Pairing pairing = {search, found, study->job, by_text, starts, {0}};
    g_autofree uint32_t *rows = g_new(uint32_t, text_count + 1);
    SimilarityJoin comparison = {spans->texts, search.mode.by_words,
                                 .rows = rows, .threshold = search.threshold,
                                 add_pairs,    &pairing,
                                 uses};
    g_autofree int64_t *owners = g_new0(int64_t, text_count + 1);
    for (size_t i = 0; i < spans->all->len; i++)
        owners[g_array_index(spans->all, Span, i).text] =
            g_array_index(spans->all, Span, i).session->id;
    SentenceEncoder *encoder = search.mode.encoder;
    g_autofree VectorElement *vectors =
        encoder ? embeddings_of_summaries(study, encoder, spans->texts, owners, rows,
                                          &comparison.row_count, error)
                : NULL;
    if (encoder && !vectors)
        return NULL;
    comparison.vectors = vectors;
    comparison.width = encoder ? encoder_dimensions(encoder) : 0;
    g_autofree ClusterMembership *memberships = similarity_join(&comparison, study->job, error);
    if (!memberships)
        return NULL;
    keep_best(&pairing);
    group(found, memberships, search.one_per_session);
    return g_steal_pointer(&found);
}
