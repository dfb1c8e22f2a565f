#include "analysis/recognition/experiment.h"

#include "analysis/recognition/estimate.h"
#include "analysis/recognition/stored_folds.h"

#define OBSERVER_INTERVAL_S 0.25
#define MIN_ANNOUNCED_S 5.0 /* a single Transformer that is quicker than this just runs */

/* Where one configuration will train, and how fast. */
typedef struct {
    DeviceSpec device;
    TrainingCost cost;
} TrainingPlan;

/* The `data` of the CrossvalOps. */
typedef struct {
    const Study *study;
    RecognitionRequest request;
    Corpus *corpus;
    TrainingPlan *plans; /* for each configuration */
    /* Of the configuration that is running. A sweep has too many to hold them all. */
    RecognitionDataset *dataset;
    WindowSet *windows;
    GPtrArray *curves;    /* for each fold, an array of EpochLoss */
    GMutex curves_mutex;  /* guards `curves` and `last_observed` */
    double last_observed; /* by clock_seconds() */
} RecognitionRun;

/* What the loss callbacks of one fit need. */
typedef struct {
    RecognitionRun *run;
    Fit *fit;
    GArray *curve; /* NULL for the final fit */
    double training_windows;
} FitMonitor;

static void release_experiment(RecognitionRun *run)
{
    g_clear_pointer(&run->dataset, recognition_dataset_free);
    g_clear_pointer(&run->windows, windows_free);
    g_ptr_array_set_size(run->curves, 0);
}

static void run_free(void *data)
{
    RecognitionRun *run = data;
    release_experiment(run);
    g_ptr_array_unref(run->curves);
    g_mutex_clear(&run->curves_mutex);
    corpus_free(run->corpus);
    g_free(run->plans);
    g_free(run);
}

static bool is_stored(void *data, FitId fit)
{
    const RecognitionRun *run = data;
    return recognition_fold_is_stored(run->study, &run->request.configs[fit.experiment], fit.fold);
}

static bool prepare(void *data, size_t experiment, GError **error)
{
    RecognitionRun *run = data;
    release_experiment(run);
    run->dataset = recognition_dataset_new(run->corpus, &run->request.configs[experiment], error);
    if (!run->dataset)
        return false;
    while (run->curves->len < run->dataset->folds)
        g_ptr_array_add(run->curves, g_array_new(false, false, sizeof(EpochLoss)));
    run->windows = recognition_dataset_windows(run->dataset, run->study, error);
    return run->windows != NULL;
}

/* `autoencoder` and `classifier` are the fractions of each network's training that are done. */
static void report_progress(const FitMonitor *monitor, double autoencoder, double classifier)
{
    TrainingCost cost = monitor->run->plans[monitor->fit->id.experiment].cost;
    double done = autoencoder * cost.autoencoder + classifier * cost.classifier;
    progress_report(fit_progress(monitor->fit), done / training_cost_total(cost));
}

static void on_autoencoder_loss(size_t examples, double loss G_GNUC_UNUSED, void *data)
{
    const FitMonitor *monitor = data;
    double epoch = (double)examples / monitor->training_windows;
    size_t epochs = monitor->run->dataset->config->network.autoencoder_epochs;
    report_progress(monitor, epoch / (double)epochs, 0);
}

static void on_classifier_loss(size_t examples, double loss, void *data)
{
    const FitMonitor *monitor = data;
    RecognitionRun *run = monitor->run;
    const RecognitionConfig *config = run->dataset->config;
    double epoch = (double)examples / monitor->training_windows;
    report_progress(monitor, 1, epoch / (double)config->network.training.epochs);
    g_mutex_lock(&run->curves_mutex);
    if (monitor->curve)
        g_array_append_vals(monitor->curve, &(EpochLoss){(float)epoch, (float)loss}, 1);
    if (run->request.observer && clock_seconds() - run->last_observed > OBSERVER_INTERVAL_S) {
        run->request.observer(run->study->job, config, run->curves);
        run->last_observed = clock_seconds();
    }
    g_mutex_unlock(&run->curves_mutex);
}

/* The fold's loss curve, emptied of any attempt that failed. NULL for the final fit. */
static GArray *start_curve(RecognitionRun *run, size_t fold)
{
    if (fold == NO_FOLD)
        return NULL;
    g_mutex_lock(&run->curves_mutex);
    GArray *curve = g_array_set_size(run->curves->pdata[fold], 0);
    g_mutex_unlock(&run->curves_mutex);
    return curve;
}

static bool run_fit(void *data, Fit *fit, GError **error)
{
    RecognitionRun *run = data;
    FitMonitor monitor = {run, fit, start_curve(run, fit->id.fold),
                          (double)training_window_count(run->dataset, fit->id.fold)};
    DeviceSpec device = run->plans[fit->id.experiment].device;
    device.threads = MAX(crossval_cores(fit->crossval) / fit->concurrent_fits, 1);
    g_auto(RecognitionFold) fold = {.dataset = run->dataset,
                                    .windows = run->windows,
                                    .number = fit->id.fold,
                                    .device = device,
                                    .on_autoencoder_loss = {on_autoencoder_loss, &monitor},
                                    .on_classifier_loss = {on_classifier_loss, &monitor},
                                    .progress = fit_progress(fit)};
    if (!recognition_fold_run(&fold, run->study->job, error) || !fit_begin_store(fit, error))
        return false;
    recognition_fold_store(run->study, &fold, fold.seconds / (double)fit->concurrent_fits,
                           monitor.curve);
    return fit_commit(fit, error);
}

static void pack_fit(void *data, FitId fit, const GPtrArray *sessions, GVariantDict *fields)
{
    const RecognitionRun *run = data;
    recognition_fold_pack(run->study, &run->request.configs[fit.experiment], fit.fold, sessions,
                          fields);
}

const CrossvalOps recognition_crossval_ops = {
    .kind = "recognition",
    .scope = SCOPE_LABELLED_SESSIONS,
    .is_stored = is_stored,
    .prepare = prepare,
    .run = run_fit,
    .pack = pack_fit,
    .unpack = recognition_fold_unpack,
    .free = run_free,
};

static SmallString experiment_name(RecognitionRequest request, size_t index)
{
    const RecognitionConfig *config = &request.configs[index];
    SmallString position = {""};
    if (request.count > 1)
        position = small_printf(" (%zu of %zu)", index + 1, request.count);
    return small_printf("%s, %s, window %zu%s", recognition_config_model_name(config),
                        recognition_config_encoding(config).text, config->window, position.text);
}

static bool add_experiment(Crossval *crossval, RecognitionRun *run, size_t index, GError **error)
{
    g_autoptr(RecognitionDataset) dataset =
        recognition_dataset_new(run->corpus, &run->request.configs[index], error);
    if (!dataset)
        return false;
    Experiment *experiment =
        crossval_add_experiment(crossval, experiment_name(run->request, index).text, dataset->folds,
                                run->request.final_fit);
    if (experiment->missing->len == 0)
        return true;
    TrainingPlan *plan = &run->plans[index];
    if (!device_select(run->study->job, estimate_training_flops(dataset), &plan->device, error) ||
        !estimate_training_cost(run->study, dataset, plan->device, &plan->cost, error))
        return false;
    for (size_t i = 0; i < experiment->missing->len; i++) {
        Fit *fit = &g_array_index(experiment->missing, Fit, i);
        fit->cost =
            (double)training_window_count(dataset, fit->id.fold) * training_cost_total(plan->cost);
    }
    if (plan->device.gpu)
        experiment->speedup = 1; /* the fits share one GPU */
    return true;
}

Crossval *recognition_crossval_new(const Study *study, RecognitionRequest request, Shard shard,
                                   GError **error)
{
    Corpus *corpus = corpus_load(study, request.configs->modality, error);
    if (!corpus)
        return NULL;
    RecognitionRun *run = g_new(RecognitionRun, 1);
    *run =
        (RecognitionRun){.study = study,
                         .request = request,
                         .corpus = corpus,
                         .plans = g_new0(TrainingPlan, request.count),
                         .curves = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    g_mutex_init(&run->curves_mutex);
    g_autoptr(Crossval) crossval = crossval_new(study, &recognition_crossval_ops, run, shard);
    for (size_t i = 0; i < request.count; i++)
        if (!add_experiment(crossval, run, i, error))
            return NULL;
    bool slow = request.configs->model == RECOGNISER_TRANSFORMER &&
                crossval_estimate(crossval).seconds > MIN_ANNOUNCED_S;
    if (slow || request.count > 1)
        crossval->advice = "Each is stored as it ends, and a new run does the rest";
    return g_steal_pointer(&crossval);
}
