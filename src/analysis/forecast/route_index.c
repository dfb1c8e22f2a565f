#include "analysis/forecast/route_index.h"

#include "util/random.h"

enum {
    ANCHORS = 3,           /* a neighbour has just used one of the history's last elements */
    MAX_OCCURRENCES = 128, /* that are read of each */
    MAX_SAMPLED_STEPS = 256,
    MAX_REPEATS = 8, /* of one element in one trace, that are indexed */
    BEHIND = 12,     /* steps that are compared */
    AHEAD = 8,       /* steps that vote */
    PROPOSED_AHEAD = 3,
};

#define DECAY 0.8F        /* of an element's weight, for each step back */
#define ANCHOR_DECAY 0.5F /* of a neighbour's similarity, for each step back to its anchor */
#define AHEAD_DECAY 0.7F

/* Stands for any element, in the key of an interface's steps without a page. */
#define ANY_ELEMENT NO_STRING

typedef struct {
    uint32_t trace, step;
} Occurrence;

typedef struct {
    uint64_t key;        /* the interface in the high half, and the element in the low */
    GArray *occurrences; /* of Occurrence, shuffled so that the first are a fair sample */
    uint32_t repeats;    /* how many were met in the trace that was indexed last */
} PostingList;

struct RouteIndex {
    const GPtrArray *traces;
    const bool *is_counted;
    const ChoiceCounts *counts;
    GHashTable *index; /* the set of PostingList */
    /* For each of the log's elements: */
    float *weights;    /* in the history being compared; otherwise 0 */
    uint64_t *seen_in; /* the last pass that met it, so that a pass counts it once */
    uint64_t pass;
};

static unsigned hash_list(const void *list)
{
    return (unsigned)random_mix(((const PostingList *)list)->key);
}

static void list_free(void *list)
{
    g_array_unref(((PostingList *)list)->occurrences);
    g_free(list);
}

static PostingList *list_of(const RouteIndex *routes, uint32_t interface, uint32_t element)
{
    return g_hash_table_lookup(routes->index, &(uint64_t){(uint64_t)interface << 32 | element});
}

static void index_step(RouteIndex *routes, uint32_t element, Occurrence occurrence)
{
    const ElementTrace *trace = routes->traces->pdata[occurrence.trace];
    PostingList *list = list_of(routes, trace->interface, element);
    if (!list) {
        list = g_new(PostingList, 1);
        *list = (PostingList){(uint64_t)trace->interface << 32 | element,
                              g_array_new(false, false, sizeof(Occurrence)), 0};
        g_hash_table_add(routes->index, list);
    }
    GArray *all = list->occurrences;
    if (all->len > 0 && g_array_index(all, Occurrence, all->len - 1).trace != occurrence.trace)
        list->repeats = 0;
    if (list->repeats++ < (element == ANY_ELEMENT ? MAX_SAMPLED_STEPS : MAX_REPEATS))
        g_array_append_val(all, occurrence);
}

/* An order that looks random, and in which no occurrence's place depends on the others. */
static int by_hash(const void *a, const void *b)
{
    const Occurrence *left = a;
    const Occurrence *right = b;
    return ORDER(random_mix((uint64_t)left->trace << 32 | left->step),
                 random_mix((uint64_t)right->trace << 32 | right->step));
}

static void shuffle_list(void *list, void *same G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    g_array_sort(((PostingList *)list)->occurrences, by_hash);
}

RouteIndex *route_index_new(const ElementLog *log, const GPtrArray *traces, const bool *is_counted,
                            const ChoiceCounts *counts)
{
    RouteIndex *routes = g_new(RouteIndex, 1);
    *routes =
        (RouteIndex){.traces = traces,
                     .is_counted = is_counted,
                     .counts = counts,
                     .index = g_hash_table_new_full(hash_list, g_int64_equal, list_free, NULL),
                     .weights = g_new0(float, log->elements->len),
                     .seen_in = g_new0(uint64_t, log->elements->len)};
    for (uint32_t i = 0; i < traces->len; i++) {
        const ElementTrace *trace = traces->pdata[i];
        for (uint32_t step = 0; step < trace->count; step++) {
            if (step + 1 < trace->count)
                index_step(routes, trace->steps[step].element, (Occurrence){i, step});
            if (trace->steps[step].page == NO_PAGE)
                index_step(routes, ANY_ELEMENT, (Occurrence){i, step});
        }
    }
    g_hash_table_foreach(routes->index, shuffle_list, NULL);
    return routes;
}

void route_index_free(RouteIndex *routes)
{
    g_hash_table_unref(routes->index);
    g_free(routes->weights);
    g_free(routes->seen_in);
    g_free(routes);
}

/* A step of a known trace. */
typedef struct {
    const ElementStep *step;
    size_t before, after; /* how many steps the trace has on each side */
} Place;

/* Fills in up to `limit` places where counted traces used the element, and returns how many. */
static size_t find_places(const RouteIndex *routes, uint32_t interface, uint32_t element,
                          size_t limit, Place *places)
{
    const PostingList *list = list_of(routes, interface, element);
    size_t count = 0;
    for (size_t i = 0; list && i < list->occurrences->len && count < limit; i++) {
        Occurrence occurrence = g_array_index(list->occurrences, Occurrence, i);
        const ElementTrace *trace = routes->traces->pdata[occurrence.trace];
        if (routes->is_counted[occurrence.trace])
            places[count++] = (Place){trace->steps + occurrence.step, occurrence.step,
                                      trace->count - occurrence.step - 1};
    }
    return count;
}

void route_index_propose(const RouteIndex *routes, Situation *situation)
{
    Place places[MAX(MAX_SAMPLED_STEPS, MAX_OCCURRENCES)];
    size_t count =
        find_places(routes, situation->interface, ANY_ELEMENT, MAX_SAMPLED_STEPS, places);
    for (size_t i = 0; i < count; i++)
        situation_add(situation, places[i].step->element);
    for (size_t back = 1; back <= MIN(situation->count, ANCHORS); back++) {
        count = find_places(routes, situation->interface, situation_step(situation, back)->element,
                            MAX_OCCURRENCES, places);
        for (size_t i = 0; i < count; i++)
            for (size_t ahead = 1; ahead <= MIN(places[i].after, PROPOSED_AHEAD); ahead++)
                situation_add(situation, places[i].step[ahead].element);
    }
}

/* Whether the current pass meets the element for the first time. */
static bool is_first_in_pass(RouteIndex *routes, uint32_t element)
{
    bool is_first = routes->seen_in[element] != routes->pass;
    routes->seen_in[element] = routes->pass;
    return is_first;
}

/* Weighs the history's elements by recency and inverse frequency. Returns the sum. */
static float weigh_history(RouteIndex *routes, const Situation *situation)
{
    float traces = (float)choice_counts_traces(routes->counts, situation->interface);
    float sum = 0;
    routes->pass++;
    for (size_t back = 1; back <= MIN(situation->count, BEHIND); back++) {
        uint32_t element = situation_step(situation, back)->element;
        if (!is_first_in_pass(routes, element))
            continue;
        int uses = choice_counts_uses(routes->counts, situation->interface, element);
        routes->weights[element] = powf(DECAY, (float)back) * logf(2 + traces / ((float)uses + 1));
        sum += routes->weights[element];
    }
    return sum;
}

/* The weight of the history's elements that the trace also used, up to this place. */
static float shared_weight(RouteIndex *routes, Place place)
{
    float sum = 0;
    routes->pass++;
    for (const ElementStep *step = place.step - MIN(place.before, BEHIND); step <= place.step;
         step++)
        if (is_first_in_pass(routes, step->element))
            sum += routes->weights[step->element];
    return sum;
}

/* The element's votes, or `elsewhere` if it is no candidate. */
static Votes *votes_of(const Situation *situation, Votes *votes, uint32_t element, Votes *elsewhere)
{
    size_t index = situation_find(situation, element);
    return index == NO_CANDIDATE ? elsewhere : &votes[index];
}

/* `back` is how many steps ago the history used the place's element. */
static void cast_votes(RouteIndex *routes, const Situation *situation, Place place, size_t back,
                       float similarity, float weight, Votes *votes)
{
    Votes elsewhere = {0};
    /* The neighbour's next step is the first that the history has not taken since. */
    size_t next = 1;
    while (next < back && next < place.after &&
           place.step[next].element == situation_step(situation, back - next)->element)
        next++;
    Votes *first = votes_of(situation, votes, place.step[next].element, &elsewhere);
    first->next += weight;
    first->best = MAX(first->best, similarity);
    votes_of(situation, votes, place.step[place.after].element, &elsewhere)->last += weight;
    routes->pass++;
    float decayed = weight;
    for (size_t ahead = next; ahead <= MIN(place.after, AHEAD); ahead++) {
        if (is_first_in_pass(routes, place.step[ahead].element))
            votes_of(situation, votes, place.step[ahead].element, &elsewhere)->soon += decayed;
        decayed *= AHEAD_DECAY;
    }
    routes->pass++;
    for (const ElementStep *step = place.step - MIN(place.before, BEHIND); step < place.step;
         step++)
        if (is_first_in_pass(routes, step->element))
            votes_of(situation, votes, step->element, &elsewhere)->earlier += weight;
}

void route_index_vote(RouteIndex *routes, const Situation *situation, Votes *votes)
{
    size_t candidates = situation->candidates->len;
    memset(votes, 0, candidates * sizeof(Votes));
    float history_weight = weigh_history(routes, situation);
    float total = 1e-3F;
    float nearest = 0;
    for (size_t back = 1; back <= MIN(situation->count, ANCHORS); back++) {
        Place places[MAX_OCCURRENCES];
        size_t count =
            find_places(routes, situation->interface, situation_step(situation, back)->element,
                        MAX_OCCURRENCES, places);
        float discount = powf(ANCHOR_DECAY, (float)back - 1);
        for (size_t i = 0; i < count; i++) {
            float similarity = shared_weight(routes, places[i]) / history_weight;
            float weight = discount * similarity * similarity * similarity * similarity;
            cast_votes(routes, situation, places[i], back, discount * similarity, weight, votes);
            total += weight;
            nearest = MAX(nearest, discount * similarity);
        }
    }
    for (size_t back = 1; back <= MIN(situation->count, BEHIND); back++)
        routes->weights[situation_step(situation, back)->element] = 0;
    for (size_t i = candidates; i-- > 0;) {
        Votes sums = votes[situation_find(situation, situation_candidate(situation, i)->element)];
        votes[i] = (Votes){sums.next / total, sums.soon / total, sums.earlier / total,
                           sums.last / total, sums.best,         nearest};
    }
}
