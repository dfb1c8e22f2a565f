#include "analysis/recognition/experiment.h"

#include "analysis/recognition/estimate.h"
#include "analysis/recognition/fold.h"
#include "analysis/recognition/results.h"

#define REPORT_INTERVAL_S 0.25
#define UNITS_IN_A_SECOND 1e6 /* of progress */

/* One plan's share of the work. */
typedef struct {
    Experiment *experiment;
    const RecognitionConfig *plan;
    GArray *missing; /* of size_t: its folds, and perhaps NO_FOLD */
    DeviceSpec venue;
    TrainingCost pace;
    /* While it runs: */
    const RecognitionDataset *examples;
    const WindowSet *windows;
    GPtrArray *curves;
} Part;

struct Experiment {
    const Study *study;
    Corpus *corpus;
    Part *parts;
    size_t count;
    Shard shard;
    size_t dealt; /* fits, to all the shards */
    GArray *fits; /* of Fit */
    Outlook outlook;
    double work; /* seconds on one thread */
    LossWatcher watcher;
    GMutex mutex; /* guards the workspace, the curves and the fields below */
    double reported;
    GError *error;
};

/* One fold on its thread. */
typedef struct {
    Part *part;
    GArray *curve; /* NULL for NO_FOLD */
    size_t windows;
    double advanced; /* seconds of the estimate that progress has been given */
} Running;

static bool survey(Experiment *experiment, Part *part, bool keeping, GError **error)
{
    const Study *study = experiment->study;
    g_autoptr(RecognitionDataset) dataset =
        recognition_dataset_new(experiment->corpus, part->plan, error);
    if (!dataset)
        return false;
    size_t fits = 0;
    double windows = 0;
    for (size_t i = 0; i < dataset->folds + keeping; i++) {
        size_t fold = i < dataset->folds ? i : NO_FOLD;
        if (experiment->dealt++ % experiment->shard.count + 1 != experiment->shard.index)
            continue;
        g_array_append_vals(experiment->fits, &(Fit){part->plan, fold}, 1);
        fits++;
        if (!recognition_has_fold(study, part->plan, fold)) {
            g_array_append_val(part->missing, fold);
            windows += (double)training_window_count(dataset, fold);
        }
    }
    size_t missing = part->missing->len;
    experiment->outlook.fits += fits;
    experiment->outlook.stored += fits - missing;
    if (missing == 0)
        return true;
    if (!device_select(study->job, estimate_training_flops(dataset), &part->venue, error) ||
        !estimate_training_cost(study, dataset, part->venue, &part->pace, error))
        return false;
    double work = windows * (part->pace.autoencoder + part->pace.classifier);
    size_t cores = part->venue.gpu ? 1 : MIN(job_threads(study->job), g_get_num_processors());
    experiment->work += work;
    experiment->outlook.seconds += work / (double)MIN(cores, missing);
    return true;
}

Experiment *experiment_new(const Study *study, const RecognitionConfig *configs, size_t count,
                           bool keeping, Shard shard, GError **error)
{
    g_autoptr(Experiment) experiment = g_new0(Experiment, 1);
    experiment->study = study;
    experiment->shard = shard;
    experiment->fits = g_array_new(false, false, sizeof(Fit));
    experiment->parts = g_new0(Part, count);
    g_mutex_init(&experiment->mutex);
    experiment->corpus = corpus_load(study, configs->modality, error);
    while (experiment->corpus && experiment->count < count) {
        Part *part = &experiment->parts[experiment->count];
        *part = (Part){.experiment = experiment,
                       .plan = &configs[experiment->count++],
                       .missing = g_array_new(false, false, sizeof(size_t))};
        if (!survey(experiment, part, keeping, error))
            return NULL;
    }
    return experiment->corpus ? g_steal_pointer(&experiment) : NULL;
}

void experiment_free(Experiment *experiment)
{
    for (size_t i = 0; i < experiment->count; i++)
        g_array_unref(experiment->parts[i].missing);
    g_free(experiment->parts);
    g_array_unref(experiment->fits);
    g_clear_pointer(&experiment->corpus, corpus_free);
    g_mutex_clear(&experiment->mutex);
    g_free(experiment);
}

Outlook experiment_outlook(const Experiment *experiment)
{
    return experiment->outlook;
}

const GArray *experiment_fits(const Experiment *experiment)
{
    return experiment->fits;
}

/* `autoencoder` and `classifier` are the shares of each training that are done. */
static void advance(Running *running, double autoencoder, double classifier)
{
    TrainingCost pace = running->part->pace;
    double done =
        (double)running->windows * (autoencoder * pace.autoencoder + classifier * pace.classifier);
    job_advance(running->part->experiment->study->job,
                (uint64_t)(fmax(done - running->advanced, 0) * UNITS_IN_A_SECOND));
    running->advanced = done;
}

static void on_autoencoder(size_t dataset, double loss G_GNUC_UNUSED, void *data)
{
    Running *running = data;
    advance(running,
            (double)dataset /
                (double)(running->windows * running->part->plan->network.autoencoder_epochs),
            0);
}

static void on_classifier(size_t dataset, double loss, void *data)
{
    Running *running = data;
    Part *part = running->part;
    Experiment *experiment = part->experiment;
    double epoch = (double)dataset / (double)running->windows;
    advance(running, 1, epoch / (double)part->plan->network.training.epochs);
    g_mutex_lock(&experiment->mutex);
    if (running->curve)
        g_array_append_vals(running->curve, &(EpochLoss){(float)epoch, (float)loss}, 1);
    if (experiment->watcher.report && clock_seconds() - experiment->reported > REPORT_INTERVAL_S) {
        experiment->watcher.report(part->plan, part->curves, experiment->watcher.data);
        experiment->reported = clock_seconds();
    }
    g_mutex_unlock(&experiment->mutex);
}

static void run_fold(size_t index, void *data)
{
    Part *part = data;
    Experiment *experiment = part->experiment;
    Job *job = experiment->study->job;
    g_mutex_lock(&experiment->mutex);
    bool failed = experiment->error != NULL;
    g_mutex_unlock(&experiment->mutex);
    if (failed)
        return;
    /* The last folds, too few to fill the threads, share them out. */
    size_t threads = job_threads(job);
    size_t abreast =
        index < part->missing->len / threads * threads ? threads : part->missing->len % threads;
    size_t number = g_array_index(part->missing, size_t, index);
    Running running = {part, number == NO_FOLD ? NULL : part->curves->pdata[number],
                       training_window_count(part->examples, number), 0};
    size_t own_threads = MIN(threads, g_get_num_processors()) / abreast;
    RecognitionFold fold = {.dataset = part->examples,
                            .windows = part->windows,
                            .number = number,
                            .venue = {part->venue.gpu, MAX(own_threads, 1)},
                            .on_autoencoder_loss = {on_autoencoder, &running},
                            .on_classifier_loss = {on_classifier, &running}};
    g_autoptr(GError) error = NULL;
    bool done = recognition_fold_run(&fold, job, &error);
    advance(&running, 1, 1);
    g_mutex_lock(&experiment->mutex);
    if (done)
        recognition_store_fold(experiment->study, &fold, fold.seconds / (double)abreast,
                               running.curve, &error);
    if (!experiment->error)
        experiment->error = g_steal_pointer(&error);
    g_mutex_unlock(&experiment->mutex);
    g_clear_pointer(&fold.model, task_model_free);
    g_free(fold.probabilities);
}

/* A card that cannot hold several folds may hold one. */
static void run_in_turn(Part *part)
{
    g_clear_error(&part->experiment->error);
    for (size_t i = 0; i < part->missing->len; i++) {
        size_t fold = g_array_index(part->missing, size_t, i);
        if (recognition_has_fold(part->experiment->study, part->plan, fold))
            continue;
        if (fold != NO_FOLD)
            g_array_set_size(part->curves->pdata[fold], 0);
        run_fold(i, part);
    }
}

static bool run_part(Part *part, GError **error)
{
    Experiment *experiment = part->experiment;
    g_autoptr(RecognitionDataset) dataset =
        recognition_dataset_new(experiment->corpus, part->plan, error);
    g_autoptr(WindowSet) windows =
        dataset ? recognition_dataset_windows(dataset, experiment->study, error) : NULL;
    if (!windows)
        return false;
    g_autoptr(GPtrArray) curves = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (curves->len < dataset->folds)
        g_ptr_array_add(curves, g_array_new(false, false, sizeof(EpochLoss)));
    part->examples = dataset;
    part->windows = windows;
    part->curves = curves;
    bool finished = job_parallel(experiment->study->job, part->missing->len, run_fold, part, NULL);
    if (finished && error_is(experiment->error, ERROR_GPU) &&
        job_threads(experiment->study->job) > 1)
        run_in_turn(part);
    if (finished && experiment->error) {
        g_propagate_error(error, g_steal_pointer(&experiment->error));
        return false;
    }
    g_clear_error(&experiment->error);
    return job_check(experiment->study->job, error);
}

bool experiment_run(Experiment *experiment, LossWatcher watcher, GError **error)
{
    Job *job = experiment->study->job;
    experiment->watcher = watcher;
    job_begin_stage(job, (uint64_t)(experiment->work * UNITS_IN_A_SECOND), "recognise");
    for (size_t i = 0; i < experiment->count; i++) {
        Part *part = &experiment->parts[i];
        const RecognitionConfig *config = part->plan;
        SmallString place = experiment->count > 1
                                ? small_printf(" (%zu of %zu)", i + 1, experiment->count)
                                : (SmallString){""};
        job_rename_stage(
            job, small_printf("%s, %s, window %zu%s", recognition_config_model_name(config),
                              recognition_config_encoding(config).text, config->window, place.text)
                     .text);
        if (part->missing->len > 0 && !run_part(part, error))
            return error_is(*error, ERROR_CANCELLED)
                       ? error_hint(error,
                                    "finished folds are kept: the same command goes on from there")
                       : false;
    }
    return true;
}
