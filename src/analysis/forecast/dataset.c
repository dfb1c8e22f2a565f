#include "analysis/forecast/dataset.h"

#include "util/random.h"

enum { MAX_FOLDS = 5, POINTS_PER_WORK = 50 };

#define NOT_KNOWN SIZE_MAX

/* A trace to forecast. Its examples lie together, and each has one more step of history. */
typedef struct {
    const ElementTrace *trace;
    size_t first_example, examples;
    size_t first_history; /* the steps before its first example */
    size_t known;         /* its index among the known traces, or NOT_KNOWN */
    size_t fold;
} Target;

typedef struct {
    const Study *study;
    NextElementConfig config;
    NextElementDataset *dataset;
    GArray *targets;     /* of Target, in order of id */
    GPtrArray *known;    /* of ElementTrace, in order of id */
    size_t fold_threads; /* that each fold may use */
} DatasetBuilder;

static void add_target(const DatasetBuilder *builder, const ElementTrace *trace)
{
    NextElementDataset *dataset = builder->dataset;
    Target target = {trace,
                     dataset->examples->len,
                     MAX(trace->count, MIN_HISTORY) - MIN_HISTORY,
                     MIN_HISTORY,
                     NOT_KNOWN,
                     0};
    if (builder->config.step) {
        target.first_history = 0;
        while (target.first_history < trace->count &&
               trace->steps[target.first_history].event < builder->config.step)
            target.first_history++;
        target.examples = target.first_history > 0;
    }
    if (target.examples == 0)
        return;
    g_array_append_val(builder->targets, target);
    Timeline *timeline = NULL;
    if (!builder->config.only_grades) {
        timeline = session_timeline(builder->study->workspace, trace->session);
        g_ptr_array_add(dataset->timelines, timeline);
    }
    for (size_t i = 0; i < target.examples; i++) {
        size_t count = target.first_history + i;
        NextElementExample example = {.session = trace->session,
                                      .step = trace->steps[count - 1].event + 1};
        if (count < trace->count) {
            example.next_operation = trace->steps[count].operation;
            example.has_page = trace->steps[count].page != NO_PAGE;
        }
        if (timeline) {
            example.candidates = g_array_sized_new(false, false, sizeof(CandidateElement), 1);
            example.timeline = timeline;
            example.history = (Timeline){timeline->events, example.step, NULL};
        }
        g_array_append_val(dataset->examples, example);
    }
}

/* Fills in `traces`, which has a place for each of the study's sessions. */
static void read_targets(const DatasetBuilder *builder, const ElementTrace **traces)
{
    const Study *study = builder->study;
    for (size_t i = 0; i < study->selection->count && !job_cancelled(study->job);
         i++, job_advance(study->job, 1)) {
        traces[i] = element_log_read(builder->dataset->log, study, &study->selection->sessions[i],
                                     builder->config.step);
        if (traces[i])
            add_target(builder, traces[i]);
    }
}

typedef struct {
    const Session *session;
    size_t turn; /* how many sessions of its interface are drawn before it */
} Draw;

static int by_turn(const void *a, const void *b)
{
    const Draw *left = a;
    const Draw *right = b;
    int order = ORDER(left->turn, right->turn);
    return order ? order : ORDER(left->session->id, right->session->id);
}

/* The sessions in the order in which they are drawn for a sample: at random within an interface,
 * with the interfaces taking turns, so that a small one keeps all its sessions. The caller frees
 * the array. */
static Draw *drawing_order(const Selection *known, uint64_t seed)
{
    g_autofree uint32_t *order = g_new(uint32_t, known->count + 1);
    for (uint32_t i = 0; i < known->count; i++)
        order[i] = i;
    random_shuffle(&(Random){seed}, order, known->count);
    g_autoptr(StringTable) interfaces = string_table_new();
    g_autofree size_t *turns = g_new0(size_t, known->count + 1);
    Draw *draws = g_new(Draw, known->count + 1);
    for (size_t i = 0; i < known->count; i++) {
        const Session *session = &known->sessions[order[i]];
        draws[i] = (Draw){
            session,
            turns[string_table_add(interfaces, session->interface ? session->interface : "")]++};
    }
    qsort(draws, known->count, sizeof(Draw), by_turn);
    return draws;
}

static int by_session_id(const void *a, const void *b)
{
    return ORDER((*(const ElementTrace *const *)a)->session->id,
                 (*(const ElementTrace *const *)b)->session->id);
}

/* `traces` are those of the study's sessions, which are not read again. */
static void read_known(const DatasetBuilder *builder, const ElementTrace *const *traces)
{
    const Study *study = builder->study;
    const Selection *known = builder->config.known;
    g_autofree Draw *draws = drawing_order(known, builder->config.seed);
    size_t steps = 0;
    for (size_t i = 0; i < known->count && !job_cancelled(study->job);
         i++, job_advance(study->job, 1)) {
        const Session *chosen = selection_find(study->selection, draws[i].session->id);
        const ElementTrace *trace =
            chosen ? traces[chosen - study->selection->sessions]
                   : element_log_read(builder->dataset->log, study, draws[i].session, 0);
        if (!trace)
            continue;
        if (steps >= MAX_KNOWN_STEPS) {
            builder->dataset->is_sampled = true;
            break;
        }
        g_ptr_array_add(builder->known, (void *)trace);
        steps += trace->count;
    }
    g_ptr_array_sort(builder->known, by_session_id);
    builder->dataset->known_traces = builder->known->len;
}

/* Deals the targets into as few folds as keep each from holding out over a fifth of the known
 * traces, and returns how many those are. */
static size_t assign_folds(const DatasetBuilder *builder)
{
    const GPtrArray *known = builder->known;
    size_t overlap = 0;
    for (size_t i = 0; known->len > 0 && i < builder->targets->len; i++) {
        Target *target = &g_array_index(builder->targets, Target, i);
        void **found =
            bsearch(&target->trace, known->pdata, known->len, sizeof(void *), by_session_id);
        if (found) {
            target->known = (size_t)(found - known->pdata);
            overlap++;
        }
    }
    size_t folds = overlap ? MIN((MAX_FOLDS * overlap + known->len - 1) / known->len, overlap) : 1;
    size_t dealt[2] = {0}; /* by whether they are known */
    for (size_t i = 0; i < builder->targets->len; i++) {
        Target *target = &g_array_index(builder->targets, Target, i);
        target->fold = dealt[target->known != NOT_KNOWN]++ % folds;
    }
    return folds;
}

static void rank_target(const DatasetBuilder *builder, Ranker *ranker, const Target *target)
{
    Job *job = builder->study->job;
    g_autoptr(GArray) unkept = g_array_new(false, false, sizeof(CandidateElement));
    for (size_t i = 0; i < target->examples && !job_cancelled(job); i++) {
        size_t index = target->first_example + i;
        NextElementExample *example =
            &g_array_index(builder->dataset->examples, NextElementExample, index);
        GArray *ranked = example->candidates ? example->candidates : g_array_set_size(unkept, 0);
        example->outcome = ranker_rank(ranker, target->trace, target->first_history + i,
                                       builder->config.candidates, ranked);
        if (ranked->len > 0)
            example->forecast_operation = g_array_index(ranked, CandidateElement, 0).operation;
        job_advance(job, (index + 1) % POINTS_PER_WORK == 0);
    }
}

static void forecast_fold(size_t fold, void *data)
{
    const DatasetBuilder *builder = data;
    g_autofree bool *held_out = g_new0(bool, builder->known->len + 1);
    for (size_t i = 0; i < builder->targets->len; i++) {
        const Target *target = &g_array_index(builder->targets, Target, i);
        if (target->fold == fold && target->known != NOT_KNOWN)
            held_out[target->known] = true;
    }
    g_autoptr(Ranker) ranker =
        ranker_new(builder->dataset->log, builder->known, builder->study->job);
    if (!ranker_fit(ranker, held_out, builder->config.seed, builder->fold_threads, NULL))
        return;
    for (size_t i = 0; i < builder->targets->len; i++) {
        const Target *target = &g_array_index(builder->targets, Target, i);
        if (target->fold != fold)
            continue;
        if (target->known != NOT_KNOWN)
            ranker_set_counted(ranker, target->known, false);
        rank_target(builder, ranker, target);
        if (target->known != NOT_KNOWN)
            ranker_set_counted(ranker, target->known, true);
    }
}

static bool has_any_page(const NextElementDataset *dataset)
{
    for (size_t i = 0; i < dataset->examples->len; i++)
        if (g_array_index(dataset->examples, NextElementExample, i).has_page)
            return true;
    return false;
}

static void example_clear(void *data)
{
    NextElementExample *example = data;
    g_clear_pointer(&example->candidates, g_array_unref);
    g_free(example->summary);
}

NextElementDataset *next_elements_read(const Study *study, NextElementConfig config, GError **error)
{
    g_autoptr(NextElementDataset) dataset = g_new(NextElementDataset, 1);
    *dataset = (NextElementDataset){
        .examples = g_array_sized_new(false, false, sizeof(NextElementExample), 1),
        .timelines = g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free),
        .log = element_log_new()};
    g_array_set_clear_func(dataset->examples, example_clear);
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(Target));
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    DatasetBuilder builder = {study, config, dataset, targets, known, 1};
    g_autofree const ElementTrace **traces =
        g_new0(const ElementTrace *, study->selection->count + 1);
    job_begin_stage(study->job, study->selection->count + config.known->count, "reading traces");
    read_targets(&builder, traces);
    size_t folds = 0;
    if (targets->len > 0) {
        read_known(&builder, traces);
        folds = assign_folds(&builder);
    }
    /* In a log with pages, steps without one are of a special kind, such as going back. The end of
     * a session is not, so it is forecast from all steps. */
    if (!has_any_page(dataset))
        element_log_forget_pages(dataset->log);
    job_begin_stage(study->job,
                    folds * ranker_fit_work() + dataset->examples->len / POINTS_PER_WORK,
                    "learning to rank");
    builder.fold_threads = MAX(job_threads(study->job) / MAX(folds, 1), 1);
    return job_parallel(study->job, folds, forecast_fold, &builder, error)
               ? g_steal_pointer(&dataset)
               : NULL;
}

void next_elements_free(NextElementDataset *dataset)
{
    g_array_unref(dataset->examples);
    g_ptr_array_unref(dataset->timelines);
    element_log_free(dataset->log);
    g_free(dataset);
}
