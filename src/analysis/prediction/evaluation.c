#include "analysis/prediction/evaluation.h"

#include "analysis/dataset_version.h"
#include "ml/probabilities.h"

#define NO_FOLD UINT32_MAX

enum { WORTH_SAYING = 1000000 }; /* points times folds */

void prediction_result_free(PredictionResult *evaluation)
{
    g_free(evaluation->scores);
    g_ptr_array_unref(evaluation->participants);
    g_free(evaluation);
}

bool prediction_dataset_check(const PredictionDataset *dataset, PredictionTarget target,
                              GError **error)
{
    g_autoptr(GArray) points = prediction_dataset_points(dataset, target, PREDICTION_HISTORY, NULL);
    for (size_t i = 1; i < points->len; i++)
        if (point_label(dataset, target, g_array_index(points, PredictionPoint, i)) !=
            point_label(dataset, target, g_array_index(points, PredictionPoint, 0)))
            return true;
    if (target == TARGET_INTENT && (points->len > 0 || dataset->tasks->count == 0))
        return fail_as(error, ERROR_NO_DATA,
                       "the intent is a session's task, and the sessions of more than %d actions "
                       "have %s\n  name tasks with `label --task`",
                       PREDICTION_HISTORY, points->len > 0 ? "only one" : "none");
    return fail_as(error, ERROR_NO_DATA,
                   points->len > 0
                       ? "after its first %d actions every session does one thing, so there is "
                         "nothing to predict"
                       : "prediction needs sessions of more than %d actions, and there is none",
                   PREDICTION_HISTORY);
}

typedef struct {
    const Study *study;
    const PredictionDataset *trails;
    EnsembleConfig recipe; /* with the methods of this pass */
    PredictionResult *trial;
    const uint32_t *folds; /* of each person; NO_FOLD for one who has no point */
    const char *options;
    GMutex mutex; /* guards the workspace and the error */
    GError *error;
} Run;

/* Every source is scored on the same points. */
static bool is_testable(const PredictionDataset *dataset, size_t trail)
{
    return !dataset->gaze.values || sequence_has_gaze(dataset, trail);
}

static void string_free(void *string)
{
    g_string_free(string, true);
}

/* The caller frees them. */
static uint32_t *deal_folds(const PredictionDataset *dataset, const GArray *points,
                            PredictionResult *evaluation)
{
    uint32_t *folds = g_new(uint32_t, dataset->participants->count + 1);
    memset(folds, 0xff, dataset->participants->count * sizeof *folds);
    for (size_t i = 0; i < points->len; i++)
        folds[action_sequence_at(dataset, g_array_index(points, PredictionPoint, i).sequence)
                  ->participant] = 0;
    size_t dealt = 0;
    for (size_t person = 0; person < dataset->participants->count;
         person++) { /* who are in byte order */
        if (folds[person] == NO_FOLD)
            continue;
        folds[person] = (uint32_t)(dealt++ % evaluation->folds);
        if (dealt <= evaluation->folds)
            g_ptr_array_add(evaluation->participants, g_string_new(NULL));
        text_append_item(evaluation->participants->pdata[folds[person]], ", ",
                         dataset->participants->items[person]);
    }
    evaluation->folds = evaluation->participants->len;
    return folds;
}

static void read_stored(const Run *run)
{
    g_auto(Query) query =
        query_start(run->study->workspace, "scores.get",
                    VALUES(value_text(run->study->selection->digest), value_text(run->options)));
    while (query_next(&query)) {
        uint64_t fold = (uint64_t)query_int(&query, 0);
        PredictionMethod method = method_named(query_text(&query, 1));
        PredictionInput input = prediction_input_named(query_text(&query, 2));
        if (fold < run->trial->folds && method < METHOD_COUNT && input < PREDICTION_INPUT_COUNT)
            run->trial->scores[fold][method][input] =
                (FoldScore){(uint64_t)query_int(&query, 3),
                            {query_real(&query, 4), query_real(&query, 5), query_real(&query, 6)},
                            query_real(&query, 7),
                            {(size_t)query_int(&query, 8), (size_t)query_int(&query, 9)},
                            query_real(&query, 10)};
    }
}

static bool store_fold(const Run *run, size_t fold, PredictionMethods methods, GError **error)
{
    const Study *study = run->study;
    if (!workspace_begin(study->workspace, WRITE_DERIVED, error))
        return false;
    dataset_version_open(study, false);
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++) {
        for (PredictionInput input = 0; methods & 1U << method && input < PREDICTION_INPUT_COUNT;
             input++) {
            const FoldScore *score = &run->trial->scores[fold][method][input];
            if (score->points > 0)
                query_run(study->workspace, "score.add",
                          VALUES(value_text(study->selection->digest), value_text(run->options),
                                 value_count(fold), value_text(method_name(method)),
                                 value_text(prediction_input_name(input)),
                                 value_count(score->points), value_real(score->top_k_accuracy[0]),
                                 value_real(score->top_k_accuracy[1]),
                                 value_real(score->top_k_accuracy[2]), value_real(score->seconds),
                                 value_count_or_null(score->size.trees),
                                 value_count_or_null(score->size.depth),
                                 value_real(score->gaze_weight)));
        }
    }
    return workspace_commit(study->workspace, error);
}

static void count_guess(const Run *run, PredictionIterator *iterator, PredictionMethod method,
                        FoldScore scores[PREDICTION_INPUT_COUNT])
{
    const PredictionDataset *dataset = run->trails;
    uint32_t truth = point_label(dataset, run->recipe.target, iterator->point);
    for (PredictionInput input = 0; input < (dataset->gaze.values ? PREDICTION_INPUT_COUNT : 1);
         input++) {
        const float *row = prediction_iterator_probs(iterator, method, input);
        if (!row)
            continue;
        bool missed =
            row[truth] <= 0 ||
            (input != FROM_ACTIONS && dataset->label_leaks[point_row(dataset, iterator->point)]);
        for (size_t top = missed ? TOP_K
                                 : probabilities_rank(row, iterator->ensemble->classes, truth);
             top < TOP_K; top++)
            scores[input].top_k_accuracy[top]++;
        scores[input].points++;
    }
}

static void finish_scores(const Ensemble *ensemble, PredictionMethod method,
                          FoldScore scores[PREDICTION_INPUT_COUNT])
{
    for (PredictionInput input = 0; input < PREDICTION_INPUT_COUNT; input++) {
        FoldScore *score = &scores[input];
        for (size_t top = 0; score->points > 0 && top < TOP_K; top++)
            score->top_k_accuracy[top] /= (double)score->points;
        for (int uses_gaze = input == FROM_GAZE; uses_gaze <= (input != FROM_ACTIONS); uses_gaze++)
            score->seconds += ensemble->seconds[method_classifier(method, uses_gaze)];
        BaseClassifierId name = method_classifier(method, input == FROM_GAZE);
        if (input != FROM_BOTH && ensemble->classifiers[name] &&
            ensemble->classifiers[name]->ops->tune == action_forest.tune)
            score->size = ensemble->classifiers[name]->params.size;
        score->gaze_weight = input == FROM_BOTH ? ensemble->gaze_weights[method] : NAN;
    }
}

static PredictionMethods missing_from(const Run *run, size_t fold)
{
    PredictionMethods missing = 0;
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++)
        missing |= run->trial->scores[fold][method][FROM_ACTIONS].points == 0 ? 1U << method : 0;
    return missing & run->recipe.methods;
}

static bool test_fold(const Run *run, size_t fold, PredictionMethods methods, GError **error)
{
    const PredictionDataset *dataset = run->trails;
    g_autofree bool *tested = g_new0(bool, dataset->sessions->len + 1);
    g_autofree bool *in_train = g_new0(bool, dataset->sessions->len + 1);
    for (size_t i = 0; i < dataset->sessions->len; i++) {
        in_train[i] = run->folds[action_sequence_at(dataset, i)->participant] != fold;
        tested[i] = !in_train[i] && is_testable(dataset, i);
    }
    EnsembleConfig config = run->recipe;
    config.methods = methods;
    config.seed = config.seed * 1000003 + fold;
    g_autoptr(Ensemble) ensemble = ensemble_fit(dataset, in_train, &config, run->study->job, error);
    if (!ensemble)
        return false;
    g_autoptr(GArray) points =
        prediction_dataset_points(dataset, config.target, PREDICTION_HISTORY, tested);
    g_auto(PredictionIterator) iterator = prediction_iterator_new(ensemble, dataset, points, false);
    while (prediction_iterator_next(&iterator, run->study->job))
        for (PredictionMethod method = 0; method < METHOD_COUNT; method++)
            if (methods & 1U << method)
                count_guess(run, &iterator, method, run->trial->scores[fold][method]);
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++)
        if (methods & 1U << method)
            finish_scores(ensemble, method, run->trial->scores[fold][method]);
    return job_check(run->study->job, error);
}

static void run_fold(size_t fold, void *data)
{
    Run *run = data;
    PredictionMethods methods = missing_from(run, fold);
    g_mutex_lock(&run->mutex);
    bool going = methods && !run->error;
    g_mutex_unlock(&run->mutex);
    if (!going)
        return;
    g_autoptr(GError) error = NULL;
    bool tested = test_fold(run, fold, methods, &error);
    g_mutex_lock(&run->mutex);
    if (!run->error && !(tested && store_fold(run, fold, methods, &error)))
        run->error = g_steal_pointer(&error);
    g_mutex_unlock(&run->mutex);
    job_advance(run->study->job, 1);
}

/* Forests share a fold's trees among the threads. Without them the folds are shared. */
static void run_pass(Run *run, PredictionMethods methods, bool side_by_side)
{
    Job *job = run->study->job;
    run->recipe.methods = methods;
    size_t missing = 0;
    for (size_t fold = 0; fold < run->trial->folds; fold++)
        missing += missing_from(run, fold) != 0;
    if (missing == 0 || run->error)
        return;
    job_begin_stage(job, missing, "%s, %s", side_by_side ? "predicting" : "growing forests",
                    text_quantity(missing, "fold").text);
    if (!side_by_side && missing > 5 && missing * run->trial->points >= WORTH_SAYING) {
        Result *interim = result_new();
        result_note(interim,
                    "%s to run, each stored as it ends; --folds 5 or --model blend is quicker",
                    text_quantity(missing, "fold").text);
        job_set_partial_result(job, interim);
    }
    if (side_by_side)
        job_parallel(job, run->trial->folds, run_fold, run, NULL);
    for (size_t fold = 0; !side_by_side && fold < run->trial->folds; fold++)
        run_fold(fold, run);
}

PredictionResult *prediction_evaluate(const Study *study, const PredictionDataset *dataset,
                                      const EnsembleConfig *config, size_t folds, const char *key,
                                      GError **error)
{
    if (!prediction_dataset_check(dataset, config->target, error))
        return NULL;
    g_autofree bool *testable = g_new0(bool, dataset->sessions->len + 1);
    for (size_t i = 0; i < dataset->sessions->len; i++)
        testable[i] = is_testable(dataset, i);
    g_autoptr(GArray) points =
        prediction_dataset_points(dataset, config->target, PREDICTION_HISTORY, testable);
    g_autoptr(PredictionResult) evaluation = g_new(PredictionResult, 1);
    *evaluation = (PredictionResult){
        folds,
        NULL,
        g_ptr_array_new_with_free_func(string_free),
        points->len,
        prediction_dataset_classes(dataset, config->target)->count,
        dataset->gaze.values ? config->methods : config->methods & ~(1U << METHOD_BASIC_GAZE)};
    g_autofree uint32_t *dealt = deal_folds(dataset, points, evaluation);
    if (evaluation->folds < 2) {
        fail_as(error, ERROR_NO_DATA,
                "prediction is tested on people it has not seen, and the sessions of more than %d "
                "actions are all by \"%s\"\n"
                "  name participants with `import --participant` or `--names`, or `label --set "
                "participant=P`",
                PREDICTION_HISTORY, ((GString *)evaluation->participants->pdata[0])->str);
        return NULL;
    }
    evaluation->scores = g_malloc0_n(evaluation->folds, sizeof *evaluation->scores);
    g_autofree char *options =
        g_strdup_printf("%s %s --folds %zu --trees %zu --depth %zu --seed %" G_GUINT64_FORMAT,
                        target_name(config->target), key, evaluation->folds, config->size.trees,
                        config->size.depth, config->seed);
    Run run = {.study = study,
               .trails = dataset,
               .recipe = *config,
               .trial = evaluation,
               .folds = dealt,
               .options = options};
    g_mutex_init(&run.mutex);
    read_stored(&run);
    PredictionMethods light = dataset->gaze.values ? 0 : 1U << METHOD_BLEND | 1U << METHOD_BAYES;
    run_pass(&run, evaluation->methods & light, true);
    run_pass(&run, evaluation->methods & ~light, false);
    g_mutex_clear(&run.mutex);
    if (run.error)
        g_propagate_error(error, run.error);
    return !run.error && job_check(study->job, error) ? g_steal_pointer(&evaluation) : NULL;
}
