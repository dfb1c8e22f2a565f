#include "prediction/trial.h"

#include "analysis/cohorts.h"
#include "learn/probabilities.h"

#define NO_FOLD UINT32_MAX

enum { WORTH_SAYING = 1000000 }; /* points times folds */

void trial_free(Trial *trial)
{
    g_free(trial->scores);
    g_ptr_array_unref(trial->participants);
    g_free(trial);
}

bool trails_can_teach(const Trails *trails, Aim aim, GError **error)
{
    g_autoptr(GArray) points = trails_points(trails, aim, HISTORY, NULL);
    for (size_t i = 1; i < points->len; i++)
        if (point_truth(trails, aim, g_array_index(points, Point, i)) !=
            point_truth(trails, aim, g_array_index(points, Point, 0)))
            return true;
    if (aim == AIM_INTENT && (points->len > 0 || trails->tasks->count == 0))
        return fail_as(error, ERROR_NO_DATA,
                       "the intent is a session's task, and the sessions of more than %d actions "
                       "have %s\n  name tasks with `label --task`",
                       HISTORY, points->len > 0 ? "only one" : "none");
    return fail_as(error, ERROR_NO_DATA,
                   points->len > 0
                       ? "after its first %d actions every session does one thing, so there is "
                         "nothing to predict"
                       : "prediction needs sessions of more than %d actions, and there is none",
                   HISTORY);
}

typedef struct {
    const Study *study;
    const Trails *trails;
    EnsembleRecipe recipe; /* with the methods of this pass */
    Trial *trial;
    const uint32_t *folds; /* of each person; NO_FOLD for one who has no point */
    const char *options;
    GMutex mutex; /* guards the workspace and the error */
    GError *error;
} Run;

/* Every source is scored on the same points. */
static bool is_testable(const Trails *trails, size_t trail)
{
    return !trails->gaze.cells || trail_has_gaze(trails, trail);
}

static void string_free(void *string)
{
    g_string_free(string, true);
}

/* The caller frees them. */
static uint32_t *deal_folds(const Trails *trails, const GArray *points, Trial *trial)
{
    uint32_t *folds = g_new(uint32_t, trails->people->count + 1);
    memset(folds, 0xff, trails->people->count * sizeof *folds);
    for (size_t i = 0; i < points->len; i++)
        folds[trail_at(trails, g_array_index(points, Point, i).trail)->person] = 0;
    size_t dealt = 0;
    for (size_t person = 0; person < trails->people->count; person++) { /* who are in byte order */
        if (folds[person] == NO_FOLD)
            continue;
        folds[person] = (uint32_t)(dealt++ % trial->folds);
        if (dealt <= trial->folds)
            g_ptr_array_add(trial->participants, g_string_new(NULL));
        text_append_item(trial->participants->pdata[folds[person]], ", ",
                         trails->people->items[person]);
    }
    trial->folds = trial->participants->len;
    return folds;
}

static void read_stored(const Run *run)
{
    g_auto(Query) query =
        query_start(run->study->workspace, "scores.get",
                    VALUES(value_text(run->study->selection->digest), value_text(run->options)));
    while (query_next(&query)) {
        uint64_t fold = (uint64_t)query_int(&query, 0);
        Method method = method_named(query_text(&query, 1));
        Source source = source_named(query_text(&query, 2));
        if (fold < run->trial->folds && method < METHODS && source < SOURCES)
            run->trial->scores[fold][method][source] =
                (FoldScore){(uint64_t)query_int(&query, 3),
                            {query_real(&query, 4), query_real(&query, 5), query_real(&query, 6)},
                            query_real(&query, 7),
                            {(size_t)query_int(&query, 8), (size_t)query_int(&query, 9)},
                            query_real(&query, 10)};
    }
}

static bool store_fold(const Run *run, size_t fold, Methods methods, GError **error)
{
    const Study *study = run->study;
    if (!workspace_begin(study->workspace, WRITE_DERIVED, error))
        return false;
    cohort_open(study, false);
    for (Method method = 0; method < METHODS; method++) {
        for (Source source = 0; methods & 1U << method && source < SOURCES; source++) {
            const FoldScore *score = &run->trial->scores[fold][method][source];
            if (score->points > 0)
                query_run(study->workspace, "score.add",
                          VALUES(value_text(study->selection->digest), value_text(run->options),
                                 value_count(fold), value_text(method_name(method)),
                                 value_text(source_name(source)), value_count(score->points),
                                 value_real(score->tops[0]), value_real(score->tops[1]),
                                 value_real(score->tops[2]), value_real(score->seconds),
                                 value_tally(score->size.trees), value_tally(score->size.depth),
                                 value_real(score->weight)));
        }
    }
    return workspace_commit(study->workspace, error);
}

static void count_guess(const Run *run, Ballot *ballot, Method method, FoldScore scores[SOURCES])
{
    const Trails *trails = run->trails;
    uint32_t truth = point_truth(trails, run->recipe.aim, ballot->point);
    for (Source source = 0; source < (trails->gaze.cells ? SOURCES : 1); source++) {
        const float *row = ballot_row(ballot, method, source);
        if (!row)
            continue;
        bool missed = row[truth] <= 0 ||
                      (source != FROM_ACTIONS && trails->overrun[point_row(trails, ballot->point)]);
        for (size_t top = missed ? TOPS : probabilities_rank(row, ballot->ensemble->classes, truth);
             top < TOPS; top++)
            scores[source].tops[top]++;
        scores[source].points++;
    }
}

static void finish_scores(const Ensemble *ensemble, Method method, FoldScore scores[SOURCES])
{
    for (Source source = 0; source < SOURCES; source++) {
        FoldScore *score = &scores[source];
        for (size_t top = 0; score->points > 0 && top < TOPS; top++)
            score->tops[top] /= (double)score->points;
        for (int of_gaze = source == FROM_GAZE; of_gaze <= (source != FROM_ACTIONS); of_gaze++)
            score->seconds += ensemble->seconds[method_guesser(method, of_gaze)];
        GuesserName name = method_guesser(method, source == FROM_GAZE);
        if (source != FROM_BOTH && ensemble->guessers[name] &&
            ensemble->guessers[name]->kind->tune == action_forest.tune)
            score->size = ensemble->guessers[name]->tuning.size;
        score->weight = source == FROM_BOTH ? ensemble->weights[method] : NAN;
    }
}

static Methods missing_from(const Run *run, size_t fold)
{
    Methods missing = 0;
    for (Method method = 0; method < METHODS; method++)
        missing |= run->trial->scores[fold][method][FROM_ACTIONS].points == 0 ? 1U << method : 0;
    return missing & run->recipe.methods;
}

static bool test_fold(const Run *run, size_t fold, Methods methods, GError **error)
{
    const Trails *trails = run->trails;
    g_autofree bool *tested = g_new0(bool, trails->all->len + 1);
    g_autofree bool *taught = g_new0(bool, trails->all->len + 1);
    for (size_t i = 0; i < trails->all->len; i++) {
        taught[i] = run->folds[trail_at(trails, i)->person] != fold;
        tested[i] = !taught[i] && is_testable(trails, i);
    }
    EnsembleRecipe recipe = run->recipe;
    recipe.methods = methods;
    recipe.seed = recipe.seed * 1000003 + fold;
    g_autoptr(Ensemble) ensemble = ensemble_fit(trails, taught, &recipe, run->study->job, error);
    if (!ensemble)
        return false;
    g_autoptr(GArray) points = trails_points(trails, recipe.aim, HISTORY, tested);
    g_auto(Ballot) ballot = ballot_new(ensemble, trails, points, false);
    while (ballot_next(&ballot, run->study->job))
        for (Method method = 0; method < METHODS; method++)
            if (methods & 1U << method)
                count_guess(run, &ballot, method, run->trial->scores[fold][method]);
    for (Method method = 0; method < METHODS; method++)
        if (methods & 1U << method)
            finish_scores(ensemble, method, run->trial->scores[fold][method]);
    return job_check(run->study->job, error);
}

static void run_fold(size_t fold, void *data)
{
    Run *run = data;
    Methods methods = missing_from(run, fold);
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
static void run_pass(Run *run, Methods methods, bool side_by_side)
{
    Job *job = run->study->job;
    run->recipe.methods = methods;
    size_t missing = 0;
    for (size_t fold = 0; fold < run->trial->folds; fold++)
        missing += missing_from(run, fold) != 0;
    if (missing == 0 || run->error)
        return;
    job_stage(job, missing, "%s, %s", side_by_side ? "predicting" : "growing forests",
              text_quantity(missing, "fold").text);
    if (!side_by_side && missing > 5 && missing * run->trial->points >= WORTH_SAYING) {
        Result *interim = result_new();
        result_note(interim,
                    "%s to run, each stored as it ends; --folds 5 or --model blend is quicker",
                    text_quantity(missing, "fold").text);
        job_publish(job, interim);
    }
    if (side_by_side)
        job_parallel(job, run->trial->folds, run_fold, run, NULL);
    for (size_t fold = 0; !side_by_side && fold < run->trial->folds; fold++)
        run_fold(fold, run);
}

Trial *trial_run(const Study *study, const Trails *trails, const EnsembleRecipe *recipe,
                 size_t folds, const char *key, GError **error)
{
    if (!trails_can_teach(trails, recipe->aim, error))
        return NULL;
    g_autofree bool *testable = g_new0(bool, trails->all->len + 1);
    for (size_t i = 0; i < trails->all->len; i++)
        testable[i] = is_testable(trails, i);
    g_autoptr(GArray) points = trails_points(trails, recipe->aim, HISTORY, testable);
    g_autoptr(Trial) trial = g_new(Trial, 1);
    *trial = (Trial){folds,
                     NULL,
                     g_ptr_array_new_with_free_func(string_free),
                     points->len,
                     trails_classes(trails, recipe->aim)->count,
                     trails->gaze.cells ? recipe->methods
                                        : recipe->methods & ~(1U << METHOD_BASIC_GAZE)};
    g_autofree uint32_t *dealt = deal_folds(trails, points, trial);
    if (trial->folds < 2) {
        fail_as(error, ERROR_NO_DATA,
                "prediction is tested on people it has not seen, and the sessions of more than %d "
                "actions are all by \"%s\"\n"
                "  name participants with `import --participant` or `--names`, or `label --set "
                "participant=P`",
                HISTORY, ((GString *)trial->participants->pdata[0])->str);
        return NULL;
    }
    trial->scores = g_malloc0_n(trial->folds, sizeof *trial->scores);
    g_autofree char *options =
        g_strdup_printf("%s %s --folds %zu --trees %zu --depth %zu --seed %" G_GUINT64_FORMAT,
                        aim_name(recipe->aim), key, trial->folds, recipe->size.trees,
                        recipe->size.depth, recipe->seed);
    Run run = {.study = study,
               .trails = trails,
               .recipe = *recipe,
               .trial = trial,
               .folds = dealt,
               .options = options};
    g_mutex_init(&run.mutex);
    read_stored(&run);
    Methods light = trails->gaze.cells ? 0 : 1U << METHOD_BLEND | 1U << METHOD_BAYES;
    run_pass(&run, trial->methods & light, true);
    run_pass(&run, trial->methods & ~light, false);
    g_mutex_clear(&run.mutex);
    if (run.error)
        g_propagate_error(error, run.error);
    return !run.error && job_check(study->job, error) ? g_steal_pointer(&trial) : NULL;
}
