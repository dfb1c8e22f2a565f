#include "analysis/crossval.h"

#include "util/duration_notice.h"

#define PROGRESS_UNITS_PER_SECOND 1e6

static void experiment_free(void *data)
{
    Experiment *experiment = data;
    g_array_unref(experiment->missing);
    g_free(experiment);
}

Crossval *crossval_new(const Study *study, const CrossvalOps *ops, void *data, Shard shard)
{
    Crossval *crossval = g_new(Crossval, 1);
    *crossval = (Crossval){.study = study,
                           .ops = ops,
                           .data = data,
                           .shard = shard,
                           .experiments = g_ptr_array_new_with_free_func(experiment_free),
                           .fits = g_array_new(false, false, sizeof(FitId))};
    g_mutex_init(&crossval->mutex);
    return crossval;
}

void crossval_free(Crossval *crossval)
{
    crossval->ops->free(crossval->data);
    g_ptr_array_unref(crossval->experiments);
    g_array_unref(crossval->fits);
    g_mutex_clear(&crossval->mutex);
    g_clear_error(&crossval->error);
    g_free(crossval);
}

size_t crossval_cores(const Crossval *crossval)
{
    return MIN(job_threads(crossval->study->job), g_get_num_processors());
}

Experiment *crossval_add_experiment(Crossval *crossval, const char *name, size_t folds,
                                    bool final_fit)
{
    GArray *missing = g_array_new(false, false, sizeof(Fit));
    for (size_t i = 0; i < folds + final_fit; i++) {
        size_t shard = crossval->fits_in_all_shards++ % crossval->shard.count + 1;
        if (shard != crossval->shard.index)
            continue;
        Fit fit = {.crossval = crossval,
                   .id = {crossval->experiments->len, i < folds ? i : NO_FOLD}};
        g_array_append_val(crossval->fits, fit.id);
        if (!crossval->ops->is_stored(crossval->data, fit.id))
            g_array_append_val(missing, fit);
    }
    Experiment *experiment = g_new(Experiment, 1);
    *experiment = (Experiment){.name = small_printf("%s", name),
                               .missing = missing,
                               .speedup = (double)CLAMP(missing->len, 1, crossval_cores(crossval))};
    g_ptr_array_add(crossval->experiments, experiment);
    return experiment;
}

static double experiment_cost(const Experiment *experiment)
{
    double cost = 0;
    for (size_t i = 0; i < experiment->missing->len; i++)
        cost += g_array_index(experiment->missing, Fit, i).cost;
    return cost;
}

CrossvalEstimate crossval_estimate(const Crossval *crossval)
{
    CrossvalEstimate estimate = {.fits = crossval->fits->len, .stored = crossval->fits->len};
    for (size_t i = 0; i < crossval->experiments->len; i++) {
        const Experiment *experiment = crossval->experiments->pdata[i];
        estimate.stored -= experiment->missing->len;
        estimate.seconds += experiment_cost(experiment) / experiment->speedup;
    }
    return estimate;
}

Progress fit_progress(Fit *fit)
{
    fit->share.job = fit->crossval->study->job;
    fit->share.units = (uint64_t)(fit->cost * PROGRESS_UNITS_PER_SECOND);
    return progress_of(&fit->share);
}

bool fit_begin_store(Fit *fit, GError **error)
{
    Crossval *crossval = fit->crossval;
    const Study *study = crossval->study;
    g_mutex_lock(&crossval->mutex);
    if (!workspace_begin(study->workspace, WRITE_DERIVED, error)) {
        g_mutex_unlock(&crossval->mutex);
        return false;
    }
    dataset_version_add(study->workspace, study->selection, crossval->ops->scope);
    return true;
}

bool fit_commit(Fit *fit, GError **error)
{
    bool committed = workspace_commit(fit->crossval->study->workspace, error);
    g_mutex_unlock(&fit->crossval->mutex);
    return committed;
}

/* Does nothing once another fit has failed. */
static void run_fit(size_t index, void *data)
{
    const Experiment *experiment = data;
    Fit *fit = &g_array_index(experiment->missing, Fit, index);
    Crossval *crossval = fit->crossval;
    g_mutex_lock(&crossval->mutex);
    bool failed = crossval->error != NULL;
    g_mutex_unlock(&crossval->mutex);
    if (failed)
        return;
    g_autoptr(GError) error = NULL;
    fit->finished = crossval->ops->run(crossval->data, fit, &error);
    if (fit->finished)
        progress_report(fit_progress(fit), 1);
    g_mutex_lock(&crossval->mutex);
    if (!crossval->error)
        crossval->error = g_steal_pointer(&error);
    g_mutex_unlock(&crossval->mutex);
}

static void run_in_parallel(Job *job, Experiment *experiment)
{
    size_t count = experiment->missing->len;
    size_t threads = job_threads(job);
    size_t in_last_round = count % threads; /* these are too few to fill the threads */
    for (size_t i = 0; i < count; i++)
        g_array_index(experiment->missing, Fit, i).concurrent_fits =
            i < count - in_last_round ? threads : in_last_round;
    job_parallel(job, count, run_fit, experiment, NULL);
}

static void run_in_sequence(const Job *job, Experiment *experiment)
{
    for (size_t i = 0; i < experiment->missing->len && !job_cancelled(job); i++) {
        Fit *fit = &g_array_index(experiment->missing, Fit, i);
        fit->concurrent_fits = 1;
        if (!fit->finished)
            run_fit(i, experiment);
    }
}

/* One stage covers all the fits. */
static void begin_stage(const Crossval *crossval)
{
    double cost = 0;
    for (size_t i = 0; i < crossval->experiments->len; i++)
        cost += experiment_cost(crossval->experiments->pdata[i]);
    job_begin_stage(crossval->study->job, (uint64_t)(cost * PROGRESS_UNITS_PER_SECOND),
                    "cross-validating");
}

static bool run_experiment(Crossval *crossval, size_t index, GError **error)
{
    Job *job = crossval->study->job;
    Experiment *experiment = crossval->experiments->pdata[index];
    if (experiment->missing->len == 0)
        return true;
    JobStage all_fits = job_current_stage(job);
    if (crossval->ops->prepare && !crossval->ops->prepare(crossval->data, index, error))
        return false;
    job_resume_stage(job, &all_fits);
    job_rename_stage(job, experiment->name.text);
    if (!experiment->sequential) {
        run_in_parallel(job, experiment);
        /* A GPU that cannot hold several fits may hold one, so those that failed run again. */
        if (error_is(crossval->error, ERROR_GPU) && job_threads(job) > 1)
            g_clear_error(&crossval->error);
    }
    run_in_sequence(job, experiment);
    if (!job_check(job, error))
        return false;
    if (!crossval->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&crossval->error));
    return false;
}

static void announce(const Crossval *crossval)
{
    CrossvalEstimate estimate = crossval_estimate(crossval);
    if (!crossval->advice || estimate.stored == estimate.fits)
        return;
    SmallString stored = {""};
    if (estimate.stored > 0)
        stored = small_printf(" (%zu more are stored)", estimate.stored);
    job_note(crossval->study->job, "%s to run%s: about %s. %s",
             text_quantity(estimate.fits - estimate.stored, "fit").text, stored.text,
             duration_estimate_text(estimate.seconds).text, crossval->advice);
}

bool crossval_run(Crossval *crossval, GError **error)
{
    announce(crossval);
    begin_stage(crossval);
    for (size_t i = 0; i < crossval->experiments->len; i++) {
        if (run_experiment(crossval, i, error))
            continue;
        if (error_is(*error, ERROR_CANCELLED))
            error_hint(error, "finished folds are kept: the same command resumes from there");
        return false;
    }
    return true;
}
