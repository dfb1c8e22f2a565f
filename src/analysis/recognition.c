#include "analysis/recognition.h"

#include "analysis/lexicon.h"
#include "base/random.h"
#include "learn/metrics.h"
#include "lexicon/bpe.h"

enum { MOST_TASKS = 1000 };

/* A labelled session that is at least a window long. */
typedef struct {
    size_t sequence; /* in the corpus */
    uint32_t task, fold;
    size_t first_window; /* its first among the predictions */
} Example;

typedef struct {
    const RecognitionPlan *plan;
    const Corpus *corpus;
    Job *job;
    GArray *examples;
    Recognition *recognition;
    Vocabulary *whole_vocabulary; /* for the model of all sessions, until that takes it */
    double *seconds;              /* spent training, by fold */
    GError **errors;              /* by fold, and last the whole model's */
} Validation;

Short recognition_encoding(const RecognitionPlan *plan)
{
    return plan->merges ? text_short("bpe-%zu", plan->merges) : text_short("none");
}

char *recognition_options(const RecognitionPlan *plan)
{
    GString *options = g_string_new(NULL);
    g_string_printf(options, "--modality %s --window %zu --encoding %s --folds %zu",
                    modality_name(plan->modality), plan->window, recognition_encoding(plan).text,
                    plan->folds);
    if (plan->shuffled)
        g_string_append_printf(options, " --shuffle --seed %" G_GUINT64_FORMAT, plan->seed);
    return g_string_free(options, false);
}

void recognition_free(Recognition *recognition)
{
    g_clear_pointer(&recognition->model, task_model_free);
    g_array_unref(recognition->predictions);
    g_free(recognition);
}

static Recognition *recognition_new(void)
{
    Recognition *recognition = g_new0(Recognition, 1);
    recognition->predictions = g_array_new(false, false, sizeof(Prediction));
    return recognition;
}

static Example *example_at(const Validation *validation, size_t index)
{
    return &g_array_index(validation->examples, Example, index);
}

static const Session *session_of(const Validation *validation, const Example *example)
{
    return validation->corpus->sessions->pdata[example->sequence];
}

/* The closing End is in no window. */
static size_t window_count(const Validation *validation, size_t sequence)
{
    return (sequence_length(validation->corpus->sequences, sequence) - 1) /
           validation->plan->window;
}

static bool choose_examples(Validation *validation, Names *tasks, GError **error)
{
    const Corpus *corpus = validation->corpus;
    g_autoptr(Names) labels = names_new();
    size_t longest = 0;
    for (size_t i = 0; i < corpus->sessions->len; i++) {
        const Session *session = corpus->sessions->pdata[i];
        if (!session->task)
            continue;
        names_add(labels, session->task);
        longest = MAX(longest, sequence_length(corpus->sequences, i) - 1);
        if (window_count(validation, i) > 0)
            g_array_append_vals(validation->examples,
                                &(Example){.sequence = i, .task = names_add(tasks, session->task)},
                                1);
    }
    g_autofree uint32_t *sorted = names_sort(tasks);
    for (size_t i = 0; i < validation->examples->len; i++)
        example_at(validation, i)->task = sorted[example_at(validation, i)->task];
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
                       validation->plan->window, longest);
    if (tasks->count > MOST_TASKS)
        return fail_as(
            error, ERROR_NO_DATA,
            "there are %u tasks, and recognition takes at most %d\n  choose some with --where",
            tasks->count, MOST_TASKS);
    return true;
}

static void shuffle_tasks(Validation *validation)
{
    Random random = {validation->plan->seed};
    for (uint32_t i = validation->examples->len; i > 1; i--) {
        Example *a = example_at(validation, i - 1);
        Example *b = example_at(validation, random_below(&random, i));
        uint32_t task = a->task;
        a->task = b->task;
        b->task = task;
    }
}

static bool deal_folds(Validation *validation, GError **error)
{
    size_t count = validation->examples->len;
    g_autofree const char **participants = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        participants[i] = session_of(validation, example_at(validation, i))->participant;
    Recognition *recognition = validation->recognition;
    recognition->folds = validation->plan->folds;
    g_autofree uint32_t *folds = folds_by_participant(participants, count, &recognition->folds);
    if (recognition->folds < 2) {
        fail_as(
            error, ERROR_NO_DATA,
            "recognition is tested on people it has not seen, and these sessions are all by \"%s\"",
            participants[0]);
        return error_hint(error, "name participants with `import --participant` or `--names`, or "
                                 "`label --set participant=P`");
    }
    for (size_t i = 0; i < count; i++) {
        Example *example = example_at(validation, i);
        example->fold = folds[i];
        example->first_window = recognition->predictions->len;
        for (size_t w = 0; w < window_count(validation, example->sequence); w++)
            g_array_append_vals(recognition->predictions,
                                &(Prediction){session_of(validation, example),
                                              (uint32_t)(w * validation->plan->window),
                                              example->fold,
                                              example->task,
                                              {0}},
                                1);
    }
    return true;
}

/* The windows inside a fold, or those outside it, with their tasks if `tasks` is not NULL. */
static Sequences *cut_windows(const Validation *validation, size_t fold, bool inside, GArray *tasks)
{
    size_t window = validation->plan->window;
    Sequences *windows = sequences_new(0);
    for (size_t i = 0; i < validation->examples->len; i++) {
        const Example *example = example_at(validation, i);
        for (size_t w = 0;
             (example->fold == fold) == inside && w < window_count(validation, example->sequence);
             w++) {
            sequences_append(
                windows, sequence_at(validation->corpus->sequences, example->sequence) + w * window,
                window);
            if (tasks)
                g_array_append_val(tasks, example->task);
        }
    }
    return windows;
}

static Vocabulary *learn_without(const Validation *validation, size_t fold, GError **error)
{
    const Sequences *all = validation->corpus->sequences;
    g_autoptr(Sequences) training = sequences_new(sequences_total(all));
    for (size_t i = 0; i < validation->examples->len; i++) {
        const Example *example = example_at(validation, i);
        if (example->fold != fold)
            sequences_append(training, sequence_at(all, example->sequence),
                             sequence_length(all, example->sequence));
    }
    return bpe_learn(training, validation->corpus->atoms->count, validation->plan->merges, NULL,
                     validation->job, error);
}

static void test_fold(const Validation *validation, size_t fold, const Recogniser *recogniser,
                      GError **error)
{
    g_autoptr(Sequences) windows = cut_windows(validation, fold, true, NULL);
    g_autofree Guess *guesses = recogniser_guess(recogniser, windows, validation->job, error);
    for (size_t i = 0, next = 0; guesses && i < validation->examples->len; i++) {
        const Example *example = example_at(validation, i);
        for (size_t w = 0; example->fold == fold && w < window_count(validation, example->sequence);
             w++)
            g_array_index(validation->recognition->predictions, Prediction,
                          example->first_window + w)
                .guess = guesses[next++];
    }
}

/* The fold after the last holds nobody out, and gives the model that is kept. */
static void run_fold(size_t fold, void *data)
{
    Validation *validation = data;
    GError **error = &validation->errors[fold];
    TaskModel *model = validation->recognition->model;
    bool whole = fold == validation->recognition->folds;
    double started = clock_seconds();
    Vocabulary *vocabulary = whole ? g_steal_pointer(&validation->whole_vocabulary)
                                   : learn_without(validation, fold, error);
    if (!vocabulary)
        return;
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(Sequences) windows = cut_windows(validation, fold, false, tasks);
    g_autoptr(Recogniser) recogniser =
        recogniser_fit(vocabulary, windows, &g_array_index(tasks, uint32_t, 0), model->tasks->count,
                       validation->job, error);
    validation->seconds[fold] = clock_seconds() - started;
    if (whole)
        model->recogniser = g_steal_pointer(&recogniser);
    else if (recogniser)
        test_fold(validation, fold, recogniser, error);
    job_advance(validation->job, 1);
}

static bool run_folds(Validation *validation, GError **error)
{
    Recognition *recognition = validation->recognition;
    size_t folds = recognition->folds;
    g_autofree double *seconds = validation->seconds = g_new0(double, folds + 1);
    g_autofree GError **errors = validation->errors = g_new0(GError *, folds + 1);
    job_stage(validation->job, folds + 1, "recognise: %zu folds", folds);
    bool fine = job_parallel(validation->job, folds + 1, run_fold, validation, error);
    double training = 0;
    for (size_t fold = 0; fold <= folds; fold++) {
        training += fold < folds ? seconds[fold] : 0;
        if (fine && errors[fold]) {
            g_propagate_error(error, g_steal_pointer(&errors[fold]));
            fine = false;
        }
        g_clear_error(&errors[fold]);
    }
    recognition->windows_per_s =
        (double)recognition->predictions->len * (double)(folds - 1) / MAX(training, 1e-6);
    g_clear_pointer(&validation->whole_vocabulary, vocabulary_free);
    return fine;
}

static Recognition *validate(const Study *study, const RecognitionPlan *plan, GError **error)
{
    g_autoptr(Corpus) corpus = corpus_load(study, plan->modality, error);
    if (!corpus)
        return NULL;
    g_autoptr(Recognition) recognition = recognition_new();
    g_autoptr(GArray) examples = g_array_new(false, false, sizeof(Example));
    g_autoptr(Names) tasks = names_new();
    Validation validation = {.plan = plan,
                             .corpus = corpus,
                             .job = study->job,
                             .examples = examples,
                             .recognition = recognition};
    if (!choose_examples(&validation, tasks, error))
        return NULL;
    if (plan->shuffled)
        shuffle_tasks(&validation);
    if (!deal_folds(&validation, error))
        return NULL;
    /* The kept model uses the study's own vocabulary, so that its activities can be looked up. */
    g_autoptr(Lexicon) lexicon = lexicon_get(study, plan->modality, plan->merges, error);
    if (!lexicon)
        return NULL;
    validation.whole_vocabulary = g_steal_pointer(&lexicon->vocabulary);
    recognition->model = task_model_new(plan->modality, plan->window, corpus->atoms, tasks);
    return run_folds(&validation, error) ? g_steal_pointer(&recognition) : NULL;
}

static bool store(const Study *study, const char *options, const Recognition *recognition,
                  GError **error)
{
    if (!workspace_begin(study->workspace, WRITE_DERIVED, error))
        return false;
    g_autoptr(GBytes) model = task_model_pack(recognition->model);
    int64_t id = query_number(study->workspace, "recognition.add",
                              VALUES(value_text(options), value_text(study->selection->digest),
                                     value_real(recognition->windows_per_s), value_bytes(model)));
    char *const *tasks = recognition->model->tasks->items;
    for (size_t i = 0; i < recognition->predictions->len; i++) {
        const Prediction *made = &g_array_index(recognition->predictions, Prediction, i);
        query_run(study->workspace, "prediction.add",
                  VALUES(value_int(id), value_int(made->session->id), value_int(made->first_atom),
                         value_int(made->fold), value_text(tasks[made->truth]),
                         value_text(tasks[made->guess.task]), value_real(made->guess.confidence)));
    }
    return workspace_commit(study->workspace, error);
}

static Recognition *read_stored(const Study *study, const Query *found)
{
    g_autoptr(Recognition) recognition = recognition_new();
    recognition->windows_per_s = query_real(found, 1);
    recognition->model = task_model_unpack(query_value(found, 2));
    if (!recognition->model)
        return NULL;
    const Names *tasks = recognition->model->tasks;
    g_auto(Query) query =
        query_start(study->workspace, "predictions.get", VALUES(value_int(query_int(found, 0))));
    while (query_next(&query)) {
        Prediction made = {selection_find(study->selection, query_int(&query, 0)),
                           (uint32_t)query_int(&query, 1),
                           (uint32_t)query_int(&query, 2),
                           names_find(tasks, query_text(&query, 3)),
                           {names_find(tasks, query_text(&query, 4)), query_real(&query, 5)}};
        if (!made.session || made.truth == NO_NAME || made.guess.task == NO_NAME)
            return NULL;
        recognition->folds = MAX(recognition->folds, (size_t)made.fold + 1);
        g_array_append_val(recognition->predictions, made);
    }
    return g_steal_pointer(&recognition);
}

Recognition *recognition_get(const Study *study, const RecognitionPlan *plan, GError **error)
{
    g_autofree char *options = recognition_options(plan);
    Query found = query_start(study->workspace, "recognition.find",
                              VALUES(value_text(options), value_text(study->selection->digest)));
    Recognition *stored = query_next(&found) ? read_stored(study, &found) : NULL;
    query_end(&found);
    if (stored)
        return stored;
    g_autoptr(Recognition) recognition = validate(study, plan, error);
    return recognition && store(study, options, recognition, error) ? g_steal_pointer(&recognition)
                                                                    : NULL;
}
