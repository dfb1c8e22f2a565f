#include "analysis/search/synonyms.h"

#include "analysis/goals/goal_names.h"
#include "util/random.h"

enum { PAIRS_ALWAYS_COMPARED = 5000 }; /* in one group, however few are to be listed */

void synonyms_free(Synonyms *synonyms)
{
    g_array_unref(synonyms->pairs);
    g_array_unref(synonyms->intentions);
    g_free(synonyms);
}

typedef struct {
    SynonymSearch search;
    Synonyms *found;
    const Job *job;
    uint32_t *route_uses; /* by route: its spans among the study's */
    SynonymPair worst;    /* the worst pair kept, once the list is full; until then `a` is NULL */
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
    collector->found->has_more |=
        pairs->len > collector->search.max_pairs && kept == collector->search.max_pairs;
    g_array_set_size(pairs, kept);
    if (kept == collector->search.max_pairs)
        collector->worst = g_array_index(pairs, SynonymPair, kept - 1);
}

/* Skips overlapping spans of one session. The two must take different routes. */
static void add_pair(PairCollector *collector, const Span *a, const Span *b)
{
    const SpanGroups *groups = collector->search.groups;
    double cosine = a->text == b->text ? 1 : dense_row_dot(groups->vectors, a->text, b->text);
    double similarity = round(cosine * 1000) / 1000; /* so that all but equal texts tie */
    if ((a->session == b->session && a->last_step >= b->first_step) ||
        similarity < collector->search.least_similarity)
        return;
    size_t uses = span_is_story(a)
                      ? MIN(collector->route_uses[a->route_id], collector->route_uses[b->route_id])
                      : 0;
    SynonymPair pair = {a, b, similarity, routes_kind(&a->route, &b->route), uses};
    if (!collector->worst.a || compare_pairs(&pair, &collector->worst) < 0)
        g_array_append_val(collector->found->pairs, pair);
    else
        collector->found->has_more = true;
    if (collector->found->pairs->len / 2 > collector->search.max_pairs)
        keep_best(collector);
}

/* The commonest route first, and routes that are as common in a scattered order. */
static int compare_uses(const void *first, const void *second, void *data)
{
    const uint32_t *uses = data;
    const Span *a = *(const Span *const *)first;
    const Span *b = *(const Span *const *)second;
    return uses[a->route_id] != uses[b->route_id]
               ? ORDER(uses[b->route_id], uses[a->route_id])
               : ORDER(random_mix(a->route_id), random_mix(b->route_id));
}

/* Of named events that have one text and interface, keeps only the first. */
static void drop_loops(GPtrArray *members)
{
    g_autoptr(StringTable) kinds = string_table_new();
    unsigned kept = 0;
    for (size_t i = 0; i < members->len; i++) {
        const Span *span = members->pdata[i];
        const char *interface = span->route.interface ? span->route.interface : "";
        if (string_table_add(kinds, small_printf("%u %s", span->text, interface).text) == kept)
            members->pdata[kept++] = members->pdata[i];
    }
    g_ptr_array_set_size(members, (int)kept);
}

/* Where the spans with the route of span `first` end, among members that are sorted by route. */
static size_t route_end(const GPtrArray *members, size_t first)
{
    const Span *const *spans = (const Span *const *)members->pdata;
    size_t end = first;
    while (end < members->len && spans[end]->route_id == spans[first]->route_id)
        end++;
    return end;
}

/* If the members have more than `limit` pairs, keeps one span for each of the first routes, enough
 * for that many. Returns whether it did. */
static bool thin_out(GPtrArray *members, uint64_t limit)
{
    uint64_t pairs = 0;
    for (size_t first = 0, end = 0; first < members->len; first = end) {
        end = route_end(members, first);
        pairs += (uint64_t)(end - first) * (members->len - end);
    }
    if (pairs <= limit)
        return false;
    uint64_t kept = 0;
    for (size_t first = 0, end = 0; first < members->len && kept * kept < 2 * limit + kept;
         first = end) {
        end = route_end(members, first);
        members->pdata[kept++] = members->pdata[first];
    }
    g_ptr_array_set_size(members, (int)kept);
    return true;
}

static void add_pairs(PairCollector *collector, const GPtrArray *group)
{
    g_autoptr(GPtrArray) members = g_ptr_array_copy((GPtrArray *)group, NULL, NULL);
    g_ptr_array_sort_with_data(members, compare_uses, collector->route_uses);
    if (members->len > 0 && span_is_story(members->pdata[0]))
        drop_loops(members);
    collector->found->has_more |=
        thin_out(members, MAX(collector->search.max_pairs, PAIRS_ALWAYS_COMPARED));
    const Span *const *spans = (const Span *const *)members->pdata;
    for (size_t i = 0, end = 0; i < members->len && !job_cancelled(collector->job); i++) {
        end = i == end ? route_end(members, i) : end;
        for (size_t k = end; k < members->len; k++)
            add_pair(collector, MIN(spans[i], spans[k]), MAX(spans[i], spans[k]));
    }
}

static int compare_lengths(const void *first, const void *second)
{
    const Span *a = *(const Span *const *)first;
    const Span *b = *(const Span *const *)second;
    return a->route.count != b->route.count ? ORDER(a->route.count, b->route.count) : ORDER(a, b);
}

/* Keeps, of each session's spans, the one that is nearest to the mean of all the members. */
static void keep_one_per_session(const SpanGroups *groups, GPtrArray *members)
{
    size_t width = groups->vectors.columns;
    g_autofree float *sum = g_new0(float, width);
    for (size_t i = 0; i < members->len; i++)
        dense_add_scaled(sum, span_groups_vector(groups, members->pdata[i]), 1, width);
    unsigned kept = 0;
    float best = 0;
    for (size_t i = 0; i < members->len; i++) {
        const Span *span = members->pdata[i];
        float similarity = dense_dot(sum, span_groups_vector(groups, span), width);
        bool is_new =
            kept == 0 || ((const Span *)members->pdata[kept - 1])->session != span->session;
        kept += is_new;
        if (is_new || similarity > best) {
            members->pdata[kept - 1] = members->pdata[i];
            best = similarity;
        }
    }
    g_ptr_array_set_size(members, (int)kept);
}

/* A group's spans as an intention, without its name. */
static Intention intention_of(const Spans *spans, GPtrArray *members)
{
    g_ptr_array_sort(members, compare_lengths);
    g_autoptr(GHashTable) routes = g_hash_table_new(NULL, NULL);
    g_autoptr(StringTable) participants = string_table_new();
    g_autoptr(StringTable) interfaces = string_table_new();
    GPtrArray *distinct = g_ptr_array_new();
    for (size_t i = 0; i < members->len; i++) {
        const Span *span = members->pdata[i];
        if (g_hash_table_add(routes, spans->routes->items[span->route_id]))
            g_ptr_array_add(distinct, (void *)span);
        if (!g_str_equal(span->session->participant, UNKNOWN_PARTICIPANT))
            string_table_add(participants, span->session->participant);
        if (span->route.interface)
            string_table_add(interfaces, span->route.interface);
    }
    return (Intention){NULL, distinct, members->len, participants->count, interfaces->count};
}

static void intention_clear(void *data)
{
    g_free(((Intention *)data)->name);
    g_ptr_array_unref(((Intention *)data)->routes);
}

static int compare_intentions(const void *first, const void *second)
{
    const Intention *a = first;
    const Intention *b = second;
    return a->routes->len != b->routes->len ? ORDER(b->routes->len, a->routes->len)
                                            : strcmp(a->name, b->name);
}

/* Adds the groups that take at least two different routes. The first `goal_count` are goals, and
 * the others outcomes. */
static bool add_intentions(const Study *study, SynonymSearch search, const GPtrArray *groups,
                           size_t goal_count, GArray *intentions, GError **error)
{
    const Spans *spans = search.groups->spans;
    g_autoptr(GPtrArray) unnamed = g_ptr_array_new(); /* their intentions come first */
    for (size_t group = 0; group < groups->len; group++) {
        if (search.one_per_session)
            keep_one_per_session(search.groups, groups->pdata[group]);
        Intention intention = intention_of(spans, groups->pdata[group]);
        if (intention.routes->len < 2) {
            intention_clear(&intention);
            continue;
        }
        if (group >= goal_count)
            intention.name = g_strdup(spans->outcomes->items[group - goal_count]);
        else if (search.goal_names)
            intention.name = g_strdup(search.goal_names->items[group]);
        else
            g_ptr_array_add(unnamed, groups->pdata[group]);
        g_array_append_val(intentions, intention);
    }
    g_autoptr(StringTable) taken = string_table_new();
    g_autoptr(GPtrArray) names = goal_names(study, NULL, spans, unnamed, taken, error);
    if (!names)
        return false;
    for (size_t i = 0; i < names->len; i++)
        g_array_index(intentions, Intention, i).name = g_strdup(names->pdata[i]);
    g_array_sort(intentions, compare_intentions);
    return true;
}

Synonyms *synonyms_find(const Study *study, SynonymSearch search, GError **error)
{
    g_autoptr(Synonyms) found = g_new(Synonyms, 1);
    *found = (Synonyms){.pairs = g_array_new(false, false, sizeof(SynonymPair)),
                        .intentions = g_array_new(false, false, sizeof(Intention))};
    g_array_set_clear_func(found->intentions, intention_clear);
    const Spans *spans = search.groups->spans;
    const uint32_t *goal_of = search.goal_of ? search.goal_of : search.groups->group_of;
    size_t goal_count = search.goal_names ? search.goal_names->count : search.groups->count;
    g_autofree uint32_t *route_uses = g_new0(uint32_t, spans->routes->count + 1);
    g_autofree uint32_t *group_of = g_new0(uint32_t, spans->all->len + 1);
    for (size_t i = 0; i < spans->all->len; i++) {
        const Span *span = span_at(spans, i);
        bool is_chosen = selection_find(study->selection, span->session->id) != NULL;
        group_of[i] = is_chosen ? synonym_group(span, goal_of[i], goal_count) : NO_GROUP;
        route_uses[span->route_id] += is_chosen;
    }
    g_autoptr(GPtrArray) groups =
        spans_by_group(spans, group_of, goal_count + spans->outcomes->count);
    PairCollector collector = {search, found, study->job, route_uses, {0}};
    job_begin_stage(study->job, groups->len, "pairing routes");
    for (size_t i = 0; i < groups->len && !job_cancelled(study->job);
         i++, job_advance(study->job, 1))
        add_pairs(&collector, groups->pdata[i]);
    keep_best(&collector);
    return job_check(study->job, error) &&
                   add_intentions(study, search, groups, goal_count, found->intentions, error)
               ? g_steal_pointer(&found)
               : NULL;
}
