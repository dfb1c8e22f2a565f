#include "analysis/forecast/ranker.h"

#include "analysis/forecast/features.h"
#include "ml/boosted_trees.h"
#include "ml/probabilities.h"
#include "util/progress.h"
#include "util/random.h"

enum {
    MAX_LISTS = 16000, /* training points, over all passes */
    MAX_PASSES = 4,    /* each takes the sessions in another order */
    MIN_RUNS = 10,     /* into which an interface's sessions are cut */
    MAX_RUN_LENGTH = 25,
    OPENING_POINTS = 2, /* of a trace, which are little like the later ones */
    SURE_NEGATIVES = 6,
    TREES = 150,
    PASSES_WORK = 96, /* the passes take about as long as this many trees */
};

#define OPENING_CHANCE 0.4 /* that an opening point is learnt from */

static const BoostingConfig boosting = {.trees = TREES,
                                        .depth = 5,
                                        .learning_rate = 0.1,
                                        .l2 = 20,
                                        .min_hessian = 2,
                                        .column_share = 0.25};

struct Ranker {
    const ElementLog *log;
    const GPtrArray *known;
    Job *job;
    bool *is_counted; /* for each known trace */
    ChoiceCounts *counts;
    RouteIndex *routes;
    BoostedTrees *models[2]; /* by whether the point has a page */
    Situation *situation;    /* of the point at hand, */
    GArray *scores;          /* and a double for each row of its features */
};

Ranker *ranker_new(const ElementLog *log, const GPtrArray *known, Job *job)
{
    Ranker *ranker = g_new(Ranker, 1);
    *ranker = (Ranker){.log = log,
                       .known = known,
                       .job = job,
                       .is_counted = g_new0(bool, known->len + 1),
                       .counts = choice_counts_new(log),
                       .situation = situation_new(log),
                       .scores = g_array_new(false, false, sizeof(double))};
    ranker->routes = route_index_new(log, known, ranker->is_counted, ranker->counts);
    return ranker;
}

void ranker_free(Ranker *ranker)
{
    route_index_free(ranker->routes);
    choice_counts_free(ranker->counts);
    situation_free(ranker->situation);
    for (size_t i = 0; i < G_N_ELEMENTS(ranker->models); i++)
        g_clear_pointer(&ranker->models[i], boosted_trees_free);
    g_array_unref(ranker->scores);
    g_free(ranker->is_counted);
    g_free(ranker);
}

void ranker_set_counted(Ranker *ranker, size_t index, bool is_counted)
{
    if (ranker->is_counted[index] == is_counted)
        return;
    ranker->is_counted[index] = is_counted;
    const ElementTrace *trace = ranker->known->pdata[index];
    for (size_t at = 0; at < trace->count && !job_cancelled(ranker->job); at++)
        choice_counts_update(ranker->counts, trace, at, is_counted ? 1 : -1);
}

typedef struct {
    double score;
    size_t index; /* of the candidate */
} Scored;

static int by_score(const void *a, const void *b)
{
    const Scored *left = a;
    const Scored *right = b;
    int order = ORDER(right->score, left->score);
    return order ? order : ORDER(left->index, right->index);
}

/* The first `count` of the ranker's scores, the highest first. The caller frees the array. */
static Scored *sorted_scores(const Ranker *ranker, size_t count)
{
    Scored *sorted = g_new(Scored, count + 1);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (Scored){g_array_index(ranker->scores, double, i), i};
    qsort(sorted, count, sizeof(Scored), by_score);
    return sorted;
}

/* The candidate that most often followed the last element, and of those the most used; NO_CANDIDATE
 * if there is none. */
static size_t most_frequent_successor(const Ranker *ranker)
{
    const Situation *situation = ranker->situation;
    size_t best = NO_CANDIDATE;
    double best_score = situation->page == NO_PAGE ? 0 : -1;
    for (size_t i = 0; i < situation->candidates->len; i++) {
        uint32_t element = situation_candidate(situation, i)->element;
        double uses = choice_counts_uses(ranker->counts, situation->interface, element);
        double score =
            choice_counts_successions(ranker->counts, situation, element) + uses / (uses + 1);
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

/* Gives a situation without a page its candidates: the known elements with the best transition
 * scores, and the session's own last ones. */
static void shortlist(Ranker *ranker)
{
    Situation *situation = ranker->situation;
    route_index_propose(ranker->routes, situation);
    size_t count = situation->candidates->len;
    g_autofree float *transitions = g_new(float, count + 1);
    choice_counts_transitions(ranker->counts, situation, transitions);
    g_array_set_size(ranker->scores, (unsigned)count);
    for (size_t i = 0; i < count; i++)
        g_array_index(ranker->scores, double, i) = transitions[i];
    g_autofree Scored *sorted = sorted_scores(ranker, count);
    uint32_t best[MAX_CANDIDATES];
    for (size_t i = 0; i < MIN(count, MAX_CANDIDATES); i++)
        best[i] = situation_candidate(situation, sorted[i].index)->element;
    situation_clear_candidates(situation);
    for (size_t i = 0; i < MIN(count, MAX_CANDIDATES); i++)
        situation_add(situation, best[i]);
    for (size_t back = 1; back <= MIN(situation->count, HISTORY_STEPS); back++)
        situation_add(situation, situation_step(situation, back)->element);
}

/* Moves to a point, and returns its features. Their priors are then the ranker's scores. */
static DenseMatrix describe_point(Ranker *ranker, const ElementTrace *trace, size_t count)
{
    situation_begin(ranker->situation, trace, count);
    if (ranker->situation->page == NO_PAGE)
        shortlist(ranker);
    situation_describe(ranker->situation);
    return candidate_features(ranker->situation, ranker->counts, ranker->routes, ranker->scores);
}

/* Adds a point's list. Of its unlikely rows only a sample is kept, and McFadden's correction to the
 * offsets makes up for that. */
static void add_list(Ranker *ranker, const ElementTrace *trace, size_t count, Random *random,
                     RankingLists *const lists[2])
{
    g_auto(DenseMatrix) features = describe_point(ranker, trace, count);
    bool has_page = ranker->situation->page != NO_PAGE;
    size_t truth = situation_truth(ranker->situation, &trace->steps[count]);
    if (truth == NO_CANDIDATE && has_page)
        return;
    if (truth == NO_CANDIDATE)
        truth = features.rows - 1;
    g_autofree Scored *sorted = sorted_scores(ranker, features.rows);
    for (size_t rank = 0; rank < features.rows; rank++) {
        Scored row = sorted[rank];
        double chance = MIN(SURE_NEGATIVES / ((double)rank + 1), 1);
        if (random_unit(random) < chance || row.index == truth)
            ranking_lists_add_row(lists[has_page], dense_row(features, row.index),
                                  (float)(row.score - log(chance)), row.index == truth);
    }
    ranking_lists_end(lists[has_page]);
}

/* A known trace's place in the order of learning. */
typedef struct {
    uint64_t run; /* a random number that it shares with the traces logged next to it */
    size_t index;
} Turn;

static int by_run(const void *a, const void *b)
{
    const Turn *left = a;
    const Turn *right = b;
    int order = ORDER(left->run, right->run);
    return order ? order : ORDER(left->index, right->index);
}

/* Cuts each interface's traces into runs, and shuffles the runs. Returns an array of Turn. */
static GArray *learning_order(const Ranker *ranker, const bool *held_out, uint64_t seed)
{
    const GPtrArray *known = ranker->known;
    g_autofree size_t *totals = g_new0(size_t, ranker->log->names->count);
    g_autofree size_t *seen = g_new0(size_t, ranker->log->names->count);
    g_autofree uint64_t *runs = g_new0(uint64_t, ranker->log->names->count);
    for (size_t i = 0; i < known->len; i++)
        totals[((const ElementTrace *)known->pdata[i])->interface] += !held_out[i];
    GArray *order = g_array_new(false, false, sizeof(Turn));
    for (size_t i = 0; i < known->len; i++) {
        uint32_t interface = ((const ElementTrace *)known->pdata[i])->interface;
        if (held_out[i])
            continue;
        if (seen[interface]++ % CLAMP(totals[interface] / MIN_RUNS, 1, MAX_RUN_LENGTH) == 0)
            runs[interface] = random_mix(random_mix(seed) + i);
        g_array_append_vals(order, &(Turn){runs[interface], i}, 1);
    }
    g_array_sort(order, by_run);
    return order;
}

static double chance_of_point(size_t count)
{
    return count <= OPENING_POINTS ? OPENING_CHANCE : 1;
}

/* Goes through the traces run by run. A run's points are described by the counts of the runs before
 * it, as in CatBoost's ordered target statistics. Counts of all other runs would be lowest where
 * this run's own choices lie, and the trees would learn that. `share` of the points are added. */
static void add_pass(Ranker *ranker, const bool *held_out, double share, uint64_t seed,
                     RankingLists *const lists[2], Progress progress)
{
    choice_counts_reset(ranker->counts);
    memset(ranker->is_counted, 0, ranker->known->len * sizeof(bool));
    g_autoptr(GArray) order = learning_order(ranker, held_out, seed);
    Random random = {seed};
    for (size_t i = 0, counted = 0; i < order->len; i++) {
        Turn turn = g_array_index(order, Turn, i);
        for (; g_array_index(order, Turn, counted).run != turn.run; counted++)
            ranker_set_counted(ranker, g_array_index(order, Turn, counted).index, true);
        const ElementTrace *trace = ranker->known->pdata[turn.index];
        for (size_t count = 1; count < trace->count && !job_cancelled(ranker->job); count++)
            if (random_unit(&random) < share * chance_of_point(count))
                add_list(ranker, trace, count, &random, lists);
        progress_report(progress, (double)(i + 1) / order->len);
    }
}

static void add_passes(Ranker *ranker, const bool *held_out, uint64_t seed,
                       RankingLists *const lists[2])
{
    double points = 1;
    for (size_t i = 0; i < ranker->known->len; i++) {
        const ElementTrace *trace = ranker->known->pdata[i];
        for (size_t count = 1; !held_out[i] && count < trace->count; count++)
            points += chance_of_point(count);
    }
    size_t passes = (size_t)MIN(ceil(MAX_LISTS / points), MAX_PASSES);
    double share = MIN(MAX_LISTS / (points * (double)passes), 1);
    StageShare work = {ranker->job, .units = PASSES_WORK};
    for (size_t pass = 0; pass < passes; pass++)
        add_pass(ranker, held_out, share, random_mix(seed) + pass, lists,
                 progress_part(progress_of(&work), (double)pass / (double)passes,
                               (double)(pass + 1) / (double)passes));
}

uint64_t ranker_fit_work(void)
{
    return PASSES_WORK + 2 * TREES;
}

bool ranker_fit(Ranker *ranker, const bool *held_out, uint64_t seed, size_t threads, GError **error)
{
    g_autoptr(RankingLists) without_page = ranking_lists_new(candidate_feature_count());
    g_autoptr(RankingLists) with_page = ranking_lists_new(candidate_feature_count());
    RankingLists *const lists[] = {without_page, with_page};
    add_passes(ranker, held_out, seed, lists);
    BoostingConfig config = boosting;
    config.seed = seed;
    config.threads = threads;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        ranker->models[i] = boosted_trees_fit(lists[i], config, ranker->job, error);
        if (!ranker->models[i])
            return false;
    }
    for (size_t i = 0; i < ranker->known->len; i++)
        ranker_set_counted(ranker, i, true);
    return job_check(ranker->job, error);
}

/* Everything but the true element's rank. */
static RankingOutcome outcome_of(const Ranker *ranker, const ElementStep *next)
{
    const Situation *situation = ranker->situation;
    size_t truth = situation_truth(situation, next);
    RankingOutcome outcome = {.truth = NO_CANDIDATE, .was_known = truth != NO_CANDIDATE};
    if (situation->page == NO_PAGE)
        outcome.was_known |=
            choice_counts_uses(ranker->counts, situation->interface, next->element) > 0;
    size_t baseline = most_frequent_successor(ranker);
    if (baseline != NO_CANDIDATE) {
        outcome.baseline_is_right = baseline == truth;
        outcome.baseline_operation =
            choice_counts_usual_operation(ranker->counts, situation->interface,
                                          situation_candidate(situation, baseline)->element);
    }
    return outcome;
}

RankingOutcome ranker_rank(Ranker *ranker, const ElementTrace *trace, size_t count, size_t limit,
                           GArray *ranked)
{
    const Situation *situation = ranker->situation;
    g_auto(DenseMatrix) features = describe_point(ranker, trace, count);
    double *scores = &g_array_index(ranker->scores, double, 0);
    boosted_trees_score(ranker->models[situation->page != NO_PAGE], features, scores);
    g_autofree float *probabilities = g_new(float, features.rows);
    probabilities_softmax(scores, features.rows, 1, probabilities);
    g_autofree Scored *sorted = sorted_scores(ranker, situation->candidates->len);
    const ElementStep *next = count < trace->count ? &trace->steps[count] : NULL;
    RankingOutcome outcome =
        next ? outcome_of(ranker, next) : (RankingOutcome){.truth = NO_CANDIDATE};
    outcome.is_new_interface = choice_counts_traces(ranker->counts, trace->interface) == 0;
    for (size_t rank = 0; rank < MIN(situation->candidates->len, limit); rank++) {
        size_t index = sorted[rank].index;
        const Candidate *candidate = situation_candidate(situation, index);
        CandidateElement element = {
            .role = ranker->log->names->items[log_element(ranker->log, candidate->element)->role],
            .label = log_label(ranker->log, candidate->element)->text,
            .operation = choice_counts_operation(ranker->counts, situation, candidate),
            .probability = probabilities[index]};
        g_array_append_val(ranked, element);
        if (next && index == situation_truth(situation, next))
            outcome.truth = rank;
    }
    return outcome;
}
