#include "analysis/prediction/evaluation.h"

#include "ml/probabilities.h"
#include "stats/folds.h"

/* A score in a shard file: the method, the input, and then the fields of FoldScore in order. */
#define PACKED_SCORE "(sstddddttd)"

#define TRAINING_SHARE 0.8 /* of a fold's time, for progress; the rest is testing */

/* By default each participant has a fold, unless all the methods are then estimated to take over so
 * many seconds on one thread. */
enum { MAX_LEAVE_ONE_OUT_SECONDS = 5, FEWER_FOLDS = 5 };
enum { MIN_ANNOUNCED_FOLDS = 6, MIN_ANNOUNCED_WORK = 1000000 /* points times folds */ };

void prediction_evaluation_free(PredictionEvaluation *evaluation)
{
    g_free(evaluation->options);
    g_free(evaluation->participant_folds);
    g_free(evaluation->scores);
    g_free(evaluation);
}

static bool is_testable(const PredictionDataset *dataset, size_t sequence)
{
    return !dataset->gaze.values || sequence_has_gaze(dataset, sequence);
}

/* It is the same for every method, so that their scores can be compared. */
static size_t default_folds(const PredictionEvaluation *evaluation)
{
    const PredictionDataset *dataset = evaluation->dataset;
    EnsembleConfig everything = {.target = evaluation->config.target, .methods = ALL_METHODS};
    double seconds = ensemble_estimate_seconds(dataset, &everything, evaluation->points);
    return seconds * (double)dataset->participants->count > MAX_LEAVE_ONE_OUT_SECONDS ? FEWER_FOLDS
                                                                                      : SIZE_MAX;
}

/* Only participants who have a point to test get a fold. The others are always in training. */
static void assign_folds(PredictionEvaluation *evaluation, size_t max_folds)
{
    const PredictionDataset *dataset = evaluation->dataset;
    g_autofree uint32_t *ids = g_new0(uint32_t, dataset->sessions->len + 1);
    g_autofree const char **names = g_new0(const char *, dataset->sessions->len + 1);
    size_t count = 0;
    for (size_t i = 0; i < dataset->sessions->len; i++) {
        size_t points = sequence_point_count(dataset, evaluation->config.target, i);
        if (points == 0 || !is_testable(dataset, i))
            continue;
        evaluation->points += points;
        ids[count] = action_sequence_at(dataset, i)->participant;
        names[count] = dataset->participants->items[ids[count]];
        count++;
    }
    evaluation->folds = max_folds ? max_folds : default_folds(evaluation);
    g_autofree uint32_t *folds = folds_by_participant(names, count, &evaluation->folds);
    evaluation->participant_folds = g_new0(size_t, dataset->participants->count + 1);
    for (size_t i = 0; i < dataset->participants->count; i++)
        evaluation->participant_folds[i] = NO_FOLD;
    for (size_t i = 0; i < count; i++)
        evaluation->participant_folds[ids[i]] = folds[i];
}

char *prediction_fold_participants(const PredictionEvaluation *evaluation, size_t fold)
{
    const StringTable *participants = evaluation->dataset->participants;
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < participants->count; i++)
        if (evaluation->participant_folds[i] == fold)
            text_append_item(names, ", ", participants->items[i]);
    return g_string_free(names, false);
}

static void load_score(const StoredScore *row, void *data)
{
    PredictionEvaluation *evaluation = data;
    PredictionMethod method = method_named(row->method);
    PredictionInput input = prediction_input_named(row->input);
    if (row->fold < evaluation->folds && method < METHOD_COUNT && input < PREDICTION_INPUT_COUNT)
        evaluation->scores[row->fold].of[method][input] = row->score;
}

PredictionEvaluation *prediction_evaluation_new(const Study *study,
                                                const PredictionDataset *dataset,
                                                EnsembleConfig config, size_t max_folds,
                                                GError **error)
{
    if (!prediction_dataset_check(dataset, config.target, error))
        return NULL;
    if (!dataset->gaze.values)
        config.methods &= ~METHOD_BIT(METHOD_BASIC_GAZE);
    g_autoptr(PredictionEvaluation) evaluation = g_new(PredictionEvaluation, 1);
    *evaluation = (PredictionEvaluation){.study = study, .dataset = dataset, .config = config};
    assign_folds(evaluation, max_folds);
    if (evaluation->folds < 2) {
        g_autofree char *participant = prediction_fold_participants(evaluation, 0);
        fail_as(error, ERROR_NO_DATA,
                "prediction is tested on people it has not seen, and the sessions of more than %d "
                "actions are all by \"%s\"",
                PREDICTION_HISTORY, participant);
        error_hint(error, "name participants with `import --participant` or `--names`, or "
                          "`label --set participant=P`");
        return NULL;
    }
    evaluation->options =
        g_strdup_printf("%s %s --folds %zu --trees %zu --depth %zu --seed %" G_GUINT64_FORMAT,
                        target_name(config.target), dataset->options, evaluation->folds,
                        config.size.trees, config.size.depth, config.seed);
    evaluation->scores = g_new0(FoldScores, evaluation->folds);
    stored_scores_foreach(study->workspace, study->selection, evaluation->options, load_score,
                          evaluation);
    return g_steal_pointer(&evaluation);
}

/* Counts the iterator's current point in a method's scores, whose accuracies are still sums. */
static void score_point(PredictionIterator *iterator, PredictionTarget target,
                        PredictionMethod method, FoldScore scores[PREDICTION_INPUT_COUNT])
{
    const PredictionDataset *dataset = iterator->dataset;
    uint32_t label = point_label(dataset, target, iterator->point);
    size_t inputs = dataset->gaze.values ? PREDICTION_INPUT_COUNT : 1;
    for (PredictionInput input = 0; input < inputs; input++) {
        const float *probabilities = prediction_iterator_probs(iterator, method, input);
        if (!probabilities)
            continue;
        scores[input].points++;
        bool leaked =
            input != FROM_ACTIONS && dataset->label_leaks[point_row(dataset, iterator->point)];
        if (leaked || probabilities[label] <= 0)
            continue; /* counts as a miss */
        size_t rank = probabilities_rank(probabilities, iterator->ensemble->classes, label);
        for (size_t k = rank; k < TOP_K; k++)
            scores[input].top_k_accuracy[k]++;
    }
}

/* Turns the sums into accuracies, and notes how the method was fitted. */
static void finish_scores(const Ensemble *ensemble, PredictionMethod method,
                          FoldScore scores[PREDICTION_INPUT_COUNT])
{
    for (PredictionInput input = 0; input < PREDICTION_INPUT_COUNT; input++)
        for (size_t k = 0; k < TOP_K && scores[input].points > 0; k++)
            scores[input].top_k_accuracy[k] /= (double)scores[input].points;
    for (PredictionInput input = FROM_ACTIONS; input <= FROM_GAZE; input++) {
        BaseClassifierId id = method_classifier(method, input);
        const BaseClassifier *classifier = ensemble->classifiers[id];
        scores[input].seconds = ensemble->seconds[id];
        scores[input].gaze_weight = NAN;
        if (classifier && classifier->ops->is_forest) {
            scores[input].trees = classifier->params.size.trees;
            scores[input].depth = classifier->params.size.depth;
        }
    }
    scores[FROM_BOTH].seconds = scores[FROM_ACTIONS].seconds + scores[FROM_GAZE].seconds;
    scores[FROM_BOTH].gaze_weight = ensemble->gaze_weights[method];
}

/* Fits `methods` without the fold's participants, and fills in their scores on those. */
static bool evaluate_fold(const PredictionEvaluation *evaluation, Fit *fit,
                          PredictionMethods methods, FoldScores *scores, GError **error)
{
    size_t fold = fit->id.fold;
    const PredictionDataset *dataset = evaluation->dataset;
    Job *job = evaluation->study->job;
    g_autofree bool *in_train = g_new0(bool, dataset->sessions->len + 1);
    g_autofree bool *in_test = g_new0(bool, dataset->sessions->len + 1);
    for (size_t i = 0; i < dataset->sessions->len; i++) {
        uint32_t participant = action_sequence_at(dataset, i)->participant;
        in_train[i] = evaluation->participant_folds[participant] != fold;
        in_test[i] = !in_train[i] && is_testable(dataset, i);
    }
    EnsembleConfig config = evaluation->config;
    config.methods = methods;
    config.seed = config.seed * 1000003 + fold;
    config.progress = progress_part(fit_progress(fit), 0, TRAINING_SHARE);
    Progress testing = progress_part(fit_progress(fit), TRAINING_SHARE, 1);
    g_autoptr(Ensemble) ensemble = ensemble_fit(dataset, in_train, &config, job, error);
    if (!ensemble)
        return false;
    g_autoptr(GArray) points = prediction_dataset_points(dataset, config.target, in_test);
    g_auto(PredictionIterator) iterator = prediction_iterator_new(ensemble, dataset, points, false);
    while (prediction_iterator_next(&iterator, job)) {
        for (PredictionMethod method = 0; method < METHOD_COUNT; method++)
            if (methods & METHOD_BIT(method))
                score_point(&iterator, config.target, method, scores->of[method]);
        progress_report(testing, (double)iterator.next / points->len);
    }
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++)
        if (methods & METHOD_BIT(method))
            finish_scores(ensemble, method, scores->of[method]);
    return job_check(job, error);
}

/* The `data` of the CrossvalOps. Methods share classifiers, so an experiment is a set of methods.
 */
typedef struct {
    PredictionEvaluation *evaluation;
    PredictionMethods methods[2]; /* of each experiment */
} PredictionRun;

static PredictionMethods missing_methods(const PredictionRun *run, FitId fit)
{
    PredictionMethods missing = 0;
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++)
        if (run->evaluation->scores[fit.fold].of[method][FROM_ACTIONS].points == 0)
            missing |= METHOD_BIT(method);
    return missing & run->methods[fit.experiment];
}

static bool is_stored(void *data, FitId fit)
{
    return missing_methods(data, fit) == 0;
}

/* The scores that `methods` have, as an array of StoredScore that the caller frees. */
static GArray *score_rows(const FoldScores *scores, size_t fold, PredictionMethods methods)
{
    GArray *rows = g_array_new(false, false, sizeof(StoredScore));
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++) {
        for (PredictionInput input = 0; input < PREDICTION_INPUT_COUNT; input++) {
            StoredScore row = {fold, method_name(method), prediction_input_name(input),
                               scores->of[method][input]};
            if (methods & METHOD_BIT(method) && row.score.points > 0)
                g_array_append_val(rows, row);
        }
    }
    return rows;
}

static bool run_fit(void *data, Fit *fit, GError **error)
{
    const PredictionRun *run = data;
    PredictionEvaluation *evaluation = run->evaluation;
    const Study *study = evaluation->study;
    PredictionMethods methods = missing_methods(run, fit->id);
    FoldScores scores = {0};
    if (!evaluate_fold(evaluation, fit, methods, &scores, error) || !fit_begin_store(fit, error))
        return false;
    g_autoptr(GArray) rows = score_rows(&scores, fit->id.fold, methods);
    for (size_t i = 0; i < rows->len; i++) {
        const StoredScore *row = &g_array_index(rows, StoredScore, i);
        stored_score_add(study->workspace, study->selection, evaluation->options, row);
        load_score(row, evaluation);
    }
    return fit_commit(fit, error);
}

static void pack_fit(void *data, FitId fit, const GPtrArray *sessions G_GNUC_UNUSED,
                     GVariantDict *fields)
{
    const PredictionRun *run = data;
    g_autoptr(GArray) rows =
        score_rows(&run->evaluation->scores[fit.fold], fit.fold, run->methods[fit.experiment]);
    g_auto(GVariantBuilder) packed = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" PACKED_SCORE));
    for (size_t i = 0; i < rows->len; i++) {
        const StoredScore *row = &g_array_index(rows, StoredScore, i);
        const FoldScore *score = &row->score;
        g_variant_builder_add(&packed, PACKED_SCORE, row->method, row->input, score->points,
                              score->top_k_accuracy[0], score->top_k_accuracy[1],
                              score->top_k_accuracy[2], score->seconds, score->trees, score->depth,
                              score->gaze_weight);
    }
    g_variant_dict_insert(fields, "options", "s", run->evaluation->options);
    g_variant_dict_insert(fields, "fold", "t", (uint64_t)fit.fold);
    g_variant_dict_insert_value(fields, "scores", g_variant_builder_end(&packed));
}

static bool unpack_fit(const Study *study, const GPtrArray *sessions G_GNUC_UNUSED,
                       GVariant *fields)
{
    const char *options = NULL;
    StoredScore row = {0};
    g_autoptr(GVariantIter) packed = NULL;
    if (!g_variant_lookup(fields, "options", "&s", &options) ||
        !g_variant_lookup(fields, "fold", "t", &row.fold) ||
        !g_variant_lookup(fields, "scores", "a" PACKED_SCORE, &packed))
        return false;
    FoldScore *score = &row.score;
    while (g_variant_iter_loop(packed, PACKED_SCORE, &row.method, &row.input, &score->points,
                               &score->top_k_accuracy[0], &score->top_k_accuracy[1],
                               &score->top_k_accuracy[2], &score->seconds, &score->trees,
                               &score->depth, &score->gaze_weight))
        stored_score_add(study->workspace, study->selection, options, &row);
    return true;
}

const CrossvalOps prediction_crossval_ops = {
    .kind = "prediction",
    .scope = SCOPE_ALL_SESSIONS,
    .is_stored = is_stored,
    .run = run_fit,
    .pack = pack_fit,
    .unpack = unpack_fit,
    .free = g_free,
};

static Experiment *add_experiment(Crossval *crossval, const char *name, PredictionMethods methods)
{
    PredictionRun *run = crossval->data;
    const PredictionEvaluation *evaluation = run->evaluation;
    run->methods[crossval->experiments->len] = methods;
    Experiment *experiment = crossval_add_experiment(crossval, name, evaluation->folds, false);
    size_t training_points = evaluation->points - evaluation->points / evaluation->folds;
    for (size_t i = 0; i < experiment->missing->len; i++) {
        Fit *fit = &g_array_index(experiment->missing, Fit, i);
        EnsembleConfig config = evaluation->config;
        config.methods = missing_methods(run, fit->id);
        fit->cost = ensemble_estimate_seconds(evaluation->dataset, &config, training_points) +
                    ensemble_estimate_test_seconds(evaluation->dataset, &config,
                                                   evaluation->points - training_points);
    }
    return experiment;
}

/* A forest grows its trees on all the threads, so folds with forests run one at a time. Other folds
 * run side by side. With gaze, nearly every method has a forest. */
Crossval *prediction_crossval_new(PredictionEvaluation *evaluation, Shard shard)
{
    PredictionRun *run = g_new0(PredictionRun, 1);
    run->evaluation = evaluation;
    Crossval *crossval = crossval_new(evaluation->study, &prediction_crossval_ops, run, shard);
    PredictionMethods without_forests = 0;
    if (!evaluation->dataset->gaze.values)
        without_forests =
            evaluation->config.methods & (METHOD_BIT(METHOD_BLEND) | METHOD_BIT(METHOD_BAYES));
    PredictionMethods with_forests = evaluation->config.methods & ~without_forests;
    if (without_forests) {
        /* Each of these takes one thread, so the last round may leave some idle. */
        Experiment *others = add_experiment(crossval, "predicting", without_forests);
        double folds = MAX(others->missing->len, 1);
        others->speedup = folds / ceil(folds / (double)crossval_cores(crossval));
    }
    if (with_forests) {
        Experiment *forests = add_experiment(crossval, "growing forests", with_forests);
        forests->sequential = true;
        forests->speedup = (double)crossval_cores(crossval);
        size_t folds = forests->missing->len;
        if (folds >= MIN_ANNOUNCED_FOLDS && folds * evaluation->points >= MIN_ANNOUNCED_WORK)
            crossval->advice = "Each is stored as it ends; --folds 5 or --model blend is quicker";
    }
    return crossval;
}
