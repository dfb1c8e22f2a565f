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
    const Span **by_text;       /* the spans, sorted by their text */
    uint32_t *starts;           /* for each text, where its spans start in `by_text` */
    const uint32_t *route_uses; /* by route: its spans */
    SynonymPair worst; /* the worst pair kept, once the list is full; until then `a` is NULL */
} PairCollector;

/* The most similar first. Among equals the longer routes go first, as they say more. Named events
 * come after the rest, and the commonest first: their most similar routes are mere reorderings. */
static int compare_pairs(const void *first, const void *second)
{
    const SynonymPair *x = first;
    const SynonymPair *y = second;
    if (x->uses != y->uses)
        return x->uses && y->uses ? ORDER(y->uses, x->uses) : ORDER(x->uses, y->uses);
    if (x->similarity != y->similarity)
        return ORDER(y->similarity, x->similarity);
    size_t x_length = x->a->route.count + x->b->route.count;
    size_t y_length = y->a->route.count + y->b->route.count;
    if (x_length != y_length)
        return ORDER(y_length, x_length);
    return x->a != y->a ? ORDER(x->a, y->a) : ORDER(x->b, y->b);
}

/* Sorts the pairs, and cuts the list to `max_pairs`. */
static void keep_best(PairCollector *collector)
{
    GArray *pairs = collector->found->pairs;
    g_array_sort(pairs, compare_pairs);
    g_autoptr(StringTable) seen = string_table_new();
    unsigned kept = 0;
    for (size_t i = 0; i < pairs->len && kept < collector->search.max_pairs; i++) {
        SynonymPair pair = g_array_index(pairs, SynonymPair, i);
        if (!collector->search.one_per_session ||
            string_table_add(seen, small_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                                                pair.a->session->id, pair.b->session->id)
                                       .text) == kept)
            g_array_index(pairs, SynonymPair, kept++) = pair;
    }
    g_array_set_size(pairs, kept);
    if (kept == collector->search.max_pairs)
        collector->worst = g_array_index(pairs, SynonymPair, kept - 1);
}

/* Skips overlapping spans of one session, spans that are the same route, and named events that come
 * to different ends. */
static void add_pair(PairCollector *collector, const Span *a, const Span *b, double similarity)
{
    if ((a->session == b->session && a->last_step >= b->first_step) || a->outcome != b->outcome)
        return;
    size_t uses = a->outcome == NO_STRING
                      ? 0
                      : MIN(collector->route_uses[a->route_id], collector->route_uses[b->route_id]);
    SynonymPair pair = {a, b, similarity, routes_kind(&a->route, &b->route), uses};
    if (pair.kind == SYNONYM_NONE)
        return;
    collector->found->total++;
    if (!collector->worst.a || compare_pairs(&pair, &collector->worst) < 0)
        g_array_append_val(collector->found->pairs, pair);
    if (collector->found->pairs->len / 2 > collector->search.max_pairs)
        keep_best(collector);
}

/* Pairs every span that has the text `first` with every span that has the text `second`. */
static void add_pairs(uint32_t first, uint32_t second, double similarity, void *data)
{
    PairCollector *collector = data;
    const Span *const *spans = collector->by_text;
    for (size_t i = collector->starts[first];
         i < collector->starts[first + 1] && !job_cancelled(collector->job); i++)
        for (size_t k = first == second ? i + 1 : collector->starts[second];
             k < collector->starts[second + 1]; k++)
            add_pair(collector, MIN(spans[i], spans[k]), MAX(spans[i], spans[k]), similarity);
}

static int compare_lengths(const void *first, const void *second)
{
    const Span *a = *(const Span *const *)first;
    const Span *b = *(const Span *const *)second;
    return a->route.count != b->route.count ? ORDER(a->route.count, b->route.count) : ORDER(a, b);
}

/* Adds a cluster's spans as an intention, if they take at least two different routes. */
static void add_intention(GArray *intentions, const Spans *spans, GPtrArray *members)
{
    g_ptr_array_sort(members, compare_lengths);
    g_autoptr(GHashTable) routes = g_hash_table_new(NULL, NULL);
    g_autoptr(StringTable) participants = string_table_new();
    g_autoptr(StringTable) interfaces = string_table_new();
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (size_t i = 0; i < members->len; i++) {
        const Span *span = members->pdata[i];
        if (g_hash_table_add(routes, spans->routes->items[span->route_id]))
            g_ptr_array_add(distinct, (void *)span);
        if (!g_str_equal(span->session->participant, UNKNOWN_PARTICIPANT))
            string_table_add(participants, span->session->participant);
        if (span->route.interface)
            string_table_add(interfaces, span->route.interface);
    }
    if (distinct->len < 2)
        return;
    size_t count = distinct->len;
    g_autofree const char **summaries = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        summaries[i] = spans->texts->items[((const Span *)distinct->pdata[i])->text];
    uint32_t outcome = ((const Span *)distinct->pdata[0])->outcome;
    char *name = outcome == NO_STRING ? cluster_label(summaries, count)
                                      : g_strdup(spans->outcomes->items[outcome]);
    g_array_append_vals(intentions,
                        &(Intention){name, g_steal_pointer(&distinct), members->len,
                                     participants->count, interfaces->count},
                        1);
}

static int compare_intentions(const void *first, const void *second)
{
    const Intention *a = first;
    const Intention *b = second;
    return a->routes->len != b->routes->len ? ORDER(b->routes->len, a->routes->len)
                                            : strcmp(a->name, b->name);
}

static void group_intentions(Synonyms *found, const ClusterMembership *memberships,
                             bool one_per_session)
{
    const Spans *spans = found->spans;
    size_t count = (size_t)spans->texts->count + spans->outcomes->count;
    g_autofree GPtrArray **groups = g_new0(GPtrArray *, count + 1);
    for (size_t i = 0; i < spans->all->len; i++) {
        Span *span = &g_array_index(spans->all, Span, i);
        ClusterMembership own = memberships[span->text];
        size_t group =
            span->outcome == NO_STRING ? own.centre : spans->texts->count + span->outcome;
        if (!groups[group])
            groups[group] = g_ptr_array_new();
        GPtrArray *members = groups[group];
        const Span *last = members->len > 0 ? members->pdata[members->len - 1] : NULL;
        if (!one_per_session || !last || last->session != span->session)
            g_ptr_array_add(members, span);
        else if (own.similarity > memberships[last->text].similarity)
            members->pdata[members->len - 1] = span;
    }
    for (size_t group = 0; group < count; group++) {
        g_autoptr(GPtrArray) members = groups[group];
        if (members)
            add_intention(found->intentions, spans, members);
    }
    g_array_sort(found->intentions, compare_intentions);
}

static void intention_clear(void *data)
{
    g_free(((Intention *)data)->name);
    g_ptr_array_unref(((Intention *)data)->routes);
}

/* At each of these, at least half of the pairs of training traces have the same model-labelled
 * goal. */
double synonyms_default_threshold(SearchMode mode)
{
    if (!mode.encoder)
        return 0.4;
    return mode.by_words ? 0.5 : 0.65;
}

/* The spans to pair, in an array that the caller frees. Of the named events that have one text,
 * outcome and interface, it has only the first span of the commonest route. */
static GPtrArray *spans_to_pair(const Spans *spans, const uint32_t *route_uses)
{
    GPtrArray *chosen = g_ptr_array_new();
    g_autoptr(StringTable) kinds = string_table_new();
    g_autoptr(GPtrArray) commonest = g_ptr_array_new();
    for (size_t i = 0; i < spans->all->len; i++) {
        Span *span = &g_array_index(spans->all, Span, i);
        if (span->outcome == NO_STRING) {
            g_ptr_array_add(chosen, span);
            continue;
        }
        const char *interface = span->route.interface ? span->route.interface : "";
        uint32_t kind = string_table_add(
            kinds, small_printf("%u %u %s", span->text, span->outcome, interface).text);
        if (kind == commonest->len)
            g_ptr_array_add(commonest, span);
        else if (route_uses[span->route_id] >
                 route_uses[((Span *)commonest->pdata[kind])->route_id])
            commonest->pdata[kind] = span;
    }
    g_ptr_array_extend(chosen, commonest, NULL, NULL);
    return chosen;
}

/* A counting sort of spans by text. `uses` and `starts` must be zeroed, and `starts` needs two
 * entries more than there are texts. */
static void sort_by_text(const GPtrArray *spans, size_t text_count, const Span **by_text,
                         uint32_t *uses, uint32_t *starts)
{
    for (size_t i = 0; i < spans->len; i++)
        uses[((const Span *)spans->pdata[i])->text]++;
    for (size_t text = 0; text < text_count; text++)
        starts[text + 2] = starts[text + 1] + uses[text];
    for (size_t i = 0; i < spans->len; i++) {
        const Span *span = spans->pdata[i];
        by_text[starts[span->text + 1]++] = span;
    }
}

/* As embeddings_of_summaries(), for the spans' texts. */
static VectorElement *embed_texts(const Study *study, SentenceEncoder *encoder, const Spans *spans,
                                  uint32_t *rows, size_t *row_count, GError **error)
{
    g_autofree int64_t *owners = g_new0(int64_t, spans->texts->count + 1);
    for (size_t i = 0; i < spans->all->len; i++) {
        const Span *span = &g_array_index(spans->all, Span, i);
        owners[span->text] = span->session->id;
    }
    return embeddings_of_summaries(study, encoder, spans->texts, owners, rows, row_count, error);
}

Synonyms *synonyms_find(const Study *study, Spans *spans, SynonymSearch search, GError **error)
{
    g_autoptr(Synonyms) found = g_new(Synonyms, 1);
    *found = (Synonyms){.spans = spans,
                        .pairs = g_array_new(false, false, sizeof(SynonymPair)),
                        .intentions = g_array_new(false, false, sizeof(Intention))};
    g_array_set_clear_func(found->intentions, intention_clear);
    size_t text_count = spans->texts->count;
    g_autofree uint32_t *uses = g_new0(uint32_t, text_count + 1);
    g_autofree uint32_t *starts = g_new0(uint32_t, text_count + 2);
    g_autofree const Span **by_text = g_new0(const Span *, spans->all->len + 1);
    g_autofree uint32_t *route_uses = g_new0(uint32_t, spans->routes->count + 1);
    for (size_t i = 0; i < spans->all->len; i++)
        route_uses[g_array_index(spans->all, Span, i).route_id]++;
    g_autoptr(GPtrArray) paired = spans_to_pair(spans, route_uses);
    sort_by_text(paired, text_count, by_text, uses, starts);

    PairCollector collector = {search, found, study->job, by_text, starts, route_uses, {0}};
    g_autofree uint32_t *rows = g_new(uint32_t, text_count + 1);
    SimilarityJoin join = {.texts = spans->texts,
                           .by_words = search.mode.by_words,
                           .rows = rows,
                           .threshold = search.threshold,
                           .visit = add_pairs,
                           .data = &collector,
                           .uses = uses};
    g_autofree VectorElement *vectors = NULL;
    if (search.mode.encoder) {
        vectors = embed_texts(study, search.mode.encoder, spans, rows, &join.row_count, error);
        if (!vectors)
            return NULL;
        join.vectors = vectors;
        join.width = encoder_dimensions(search.mode.encoder);
    }
    g_autofree ClusterMembership *memberships = similarity_join(&join, study->job, error);
    if (!memberships)
        return NULL;
    keep_best(&collector);
    group_intentions(found, memberships, search.one_per_session);
    return g_steal_pointer(&found);
}
