#include "analysis/recognition/dataset.h"

#include "stats/folds.h"

static LabelledSession *mutable_session_at(RecognitionDataset *dataset, size_t index)
{
    return &g_array_index(dataset->sessions, LabelledSession, index);
}

/* Fills in the sessions and the tasks. Fails if there are too few tasks, or too many. */
static bool collect_sessions(RecognitionDataset *dataset, GError **error)
{
    const Corpus *corpus = dataset->corpus;
    size_t window = dataset->config->window;
    StringTable *tasks = dataset->tasks;
    g_autoptr(StringTable) labels = string_table_new();
    size_t longest = 0;
    uint32_t windows = 0;
    for (size_t i = 0; i < corpus->sessions->len; i++) {
        const Session *session = corpus->sessions->pdata[i];
        if (!session->task)
            continue;
        string_table_add(labels, session->task);
        longest = MAX(longest, sequence_length(corpus->sequences, i) - 1);
        uint32_t count = (uint32_t)corpus_window_count(corpus, i, window);
        if (count > 0)
            g_array_append_vals(
                dataset->sessions,
                &(LabelledSession){i, string_table_add(tasks, session->task), 0, windows, count},
                1);
        windows += count;
    }
    g_autofree uint32_t *sorted = string_table_sort(tasks);
    for (size_t i = 0; i < dataset->sessions->len; i++)
        mutable_session_at(dataset, i)->task = sorted[labelled_session_at(dataset, i)->task];
    if (labels->count < 2) {
        fail_as(error, ERROR_NO_DATA,
                "recognition needs two tasks, and the sessions for --modality %s have %s",
                modality_name(corpus->modality), labels->count ? "only one" : "none");
        return error_hint(
            error,
            "name tasks with `label SESSION --task T`, or with `import --task` or `--names`");
    }
    if (tasks->count < 2)
        return fail_as(error, ERROR_NO_DATA,
                       "fewer than two tasks have a session as long as the window, %zu atoms\n  "
                       "choose a smaller window; the longest session has %zu",
                       window, longest);
    if (tasks->count > MAX_TASKS)
        return fail_as(
            error, ERROR_NO_DATA,
            "there are %u tasks, and recognition takes at most %d\n  choose some with --where",
            tasks->count, MAX_TASKS);
    return true;
}

static void shuffle_tasks(RecognitionDataset *dataset)
{
    size_t count = dataset->sessions->len;
    g_autofree uint32_t *tasks = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        tasks[i] = labelled_session_at(dataset, i)->task;
    random_shuffle(&(Random){dataset->config->seed}, tasks, count);
    for (size_t i = 0; i < count; i++)
        mutable_session_at(dataset, i)->task = tasks[i];
}

static bool assign_folds(RecognitionDataset *dataset, GError **error)
{
    size_t count = dataset->sessions->len;
    g_autofree const char **participants = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const Session *session =
            dataset->corpus->sessions->pdata[labelled_session_at(dataset, i)->sequence];
        participants[i] = session->participant;
    }
    dataset->folds = dataset->config->folds;
    g_autofree uint32_t *folds = folds_by_participant(participants, count, &dataset->folds);
    for (size_t i = 0; i < count; i++)
        mutable_session_at(dataset, i)->fold = folds[i];
    if (dataset->folds < 2) {
        fail_as(
            error, ERROR_NO_DATA,
            "recognition is tested on people it has not seen, and these sessions are all by \"%s\"",
            participants[0]);
        return error_hint(error, "name participants with `import --participant` or `--names`, or "
                                 "`label --set participant=P`");
    }
    if (dataset->config->validating && dataset->folds < 3)
        return fail_as(error, ERROR_NO_DATA,
                       "choosing a setting takes three folds, to train, choose and test on, and "
                       "there are two\n  give one setting, or more participants and --folds");
    return true;
}

RecognitionDataset *recognition_dataset_new(const Corpus *corpus, const RecognitionConfig *config,
                                            GError **error)
{
    g_autoptr(RecognitionDataset) dataset = g_new(RecognitionDataset, 1);
    *dataset = (RecognitionDataset){config, corpus, string_table_new(),
                                    g_array_new(false, false, sizeof(LabelledSession)), 0};
    if (!collect_sessions(dataset, error))
        return NULL;
    if (config->shuffled)
        shuffle_tasks(dataset);
    return assign_folds(dataset, error) ? g_steal_pointer(&dataset) : NULL;
}

void recognition_dataset_free(RecognitionDataset *dataset)
{
    string_table_free(dataset->tasks);
    g_array_unref(dataset->sessions);
    g_free(dataset);
}

bool in_test_set(const RecognitionDataset *dataset, const LabelledSession *labelled, size_t fold)
{
    if (fold == NO_FOLD)
        return false;
    size_t scored_fold = dataset->config->validating ? (fold + 1) % dataset->folds : fold;
    return labelled->fold == scored_fold;
}

bool in_training_set(const RecognitionDataset *dataset, const LabelledSession *labelled,
                     size_t fold)
{
    return labelled->fold != fold && !in_test_set(dataset, labelled, fold);
}

size_t training_window_count(const RecognitionDataset *dataset, size_t fold)
{
    size_t count = 0;
    for (size_t i = 0; i < dataset->sessions->len; i++)
        if (in_training_set(dataset, labelled_session_at(dataset, i), fold))
            count += labelled_session_at(dataset, i)->window_count;
    return MAX((size_t)llround((double)count * dataset->config->train_fraction), 1);
}

WindowSet *recognition_dataset_windows(const RecognitionDataset *dataset, const Study *study,
                                       GError **error)
{
    const Corpus *corpus = dataset->corpus;
    g_autoptr(Windower) windower = windower_new(
        study, (WindowConfig){corpus, dataset->config->window,
                              recognition_config_features(dataset->config), corpus->atoms});
    g_autoptr(WindowSet) windows = windows_new();
    job_begin_stage(study->job, dataset->sessions->len, "cutting windows");
    for (size_t i = 0; i < dataset->sessions->len; i++) {
        if (!windower_add(windower, labelled_session_at(dataset, i)->sequence, windows, error))
            return NULL;
        job_advance(study->job, 1);
    }
    return g_steal_pointer(&windows);
}
