#include "analysis/examples.h"

#include "learn/metrics.h"

enum { MOST_TASKS = 1000 };

static Example *changeable(Examples *examples, size_t index)
{
    return &g_array_index(examples->all, Example, index);
}

static bool gather(Examples *examples, GError **error)
{
    const Corpus *corpus = examples->corpus;
    size_t window = examples->plan->window;
    Names *tasks = examples->tasks;
    g_autoptr(Names) labels = names_new();
    size_t longest = 0;
    uint32_t windows = 0;
    for (size_t i = 0; i < corpus->sessions->len; i++) {
        const Session *session = corpus->sessions->pdata[i];
        if (!session->task)
            continue;
        names_add(labels, session->task);
        longest = MAX(longest, sequence_length(corpus->sequences, i) - 1);
        uint32_t count = (uint32_t)corpus_window_count(corpus, i, window);
        if (count > 0)
            g_array_append_vals(examples->all,
                                &(Example){i, names_add(tasks, session->task), 0, windows, count},
                                1);
        windows += count;
    }
    g_autofree uint32_t *sorted = names_sort(tasks);
    for (size_t i = 0; i < examples->all->len; i++)
        changeable(examples, i)->task = sorted[example_at(examples, i)->task];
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
                       "pass a smaller --window; the longest session has %zu",
                       window, longest);
    if (tasks->count > MOST_TASKS)
        return fail_as(
            error, ERROR_NO_DATA,
            "there are %u tasks, and recognition takes at most %d\n  choose some with --where",
            tasks->count, MOST_TASKS);
    return true;
}

static void shuffle_tasks(Examples *examples)
{
    size_t count = examples->all->len;
    g_autofree uint32_t *tasks = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        tasks[i] = example_at(examples, i)->task;
    random_shuffle(&(Random){examples->plan->seed}, tasks, count);
    for (size_t i = 0; i < count; i++)
        changeable(examples, i)->task = tasks[i];
}

static bool deal_folds(Examples *examples, GError **error)
{
    size_t count = examples->all->len;
    g_autofree const char **participants = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        participants[i] =
            ((const Session *)examples->corpus->sessions->pdata[example_at(examples, i)->sequence])
                ->participant;
    examples->folds = examples->plan->folds;
    g_autofree uint32_t *folds = folds_by_participant(participants, count, &examples->folds);
    for (size_t i = 0; i < count; i++)
        changeable(examples, i)->fold = folds[i];
    if (examples->folds < 2) {
        fail_as(
            error, ERROR_NO_DATA,
            "recognition is tested on people it has not seen, and these sessions are all by \"%s\"",
            participants[0]);
        return error_hint(error, "name participants with `import --participant` or `--names`, or "
                                 "`label --set participant=P`");
    }
    if (examples->plan->validating && examples->folds < 3)
        return fail_as(error, ERROR_NO_DATA,
                       "choosing a setting takes three folds, to train, choose and test on, and "
                       "there are two\n  give one setting, or more participants and --folds");
    return true;
}

Examples *examples_choose(const Corpus *corpus, const Plan *plan, GError **error)
{
    g_autoptr(Examples) examples = g_new(Examples, 1);
    *examples =
        (Examples){plan, corpus, names_new(), g_array_new(false, false, sizeof(Example)), 0};
    if (!gather(examples, error))
        return NULL;
    if (plan->shuffled)
        shuffle_tasks(examples);
    return deal_folds(examples, error) ? g_steal_pointer(&examples) : NULL;
}

void examples_free(Examples *examples)
{
    names_free(examples->tasks);
    g_array_unref(examples->all);
    g_free(examples);
}

bool example_tests(const Examples *examples, const Example *example, size_t fold)
{
    return fold != NO_FOLD &&
           example->fold == (fold + examples->plan->validating) % examples->folds;
}

bool example_trains(const Examples *examples, const Example *example, size_t fold)
{
    return example->fold != fold && !example_tests(examples, example, fold);
}

size_t examples_training_count(const Examples *examples, size_t fold)
{
    size_t count = 0;
    for (size_t i = 0; i < examples->all->len; i++)
        count += example_trains(examples, example_at(examples, i), fold)
                     ? example_at(examples, i)->window_count
                     : 0;
    return MAX((size_t)llround((double)count * examples->plan->share), 1);
}

Windows *examples_windows(const Examples *examples, const Study *study, GError **error)
{
    const Corpus *corpus = examples->corpus;
    g_autoptr(Cutter) cutter =
        cutter_new(study, (Cutting){corpus, examples->plan->window, plan_features(examples->plan),
                                    corpus->atoms});
    g_autoptr(Windows) windows = windows_new();
    for (size_t i = 0; i < examples->all->len; i++)
        if (!cutter_add(cutter, example_at(examples, i)->sequence, windows, error))
            return NULL;
    return g_steal_pointer(&windows);
}
