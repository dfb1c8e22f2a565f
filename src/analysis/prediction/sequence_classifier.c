/* The blend's classifier of actions. For the next action it is a mixture of context models
 * (context_mixture.h), which adapts to the participant as their actions arrive. For the intent it
 * is a Markov classifier (markov_classifier.h), whose log odds add up over the session. A saved
 * model holds the training sequences, and is trained on them again when it is loaded. */
#include "analysis/prediction/base_classifier.h"

#include "ml/markov_classifier.h"
#include "ml/probabilities.h"
#include "util/serialize.h"

enum { TEMPERATURES = 10 }; /* that tuning tries: 1, 1.6, 2.6 and so on */

#define SECONDS_PER_POINT 2e-6

typedef struct {
    BaseClassifier base;
    PredictionTarget target;
    GArray *symbols, *lengths, *tasks; /* of uint32_t: the training sequences, end to end */
    /* For the next action: */
    ContextTree *others; /* of the training sequences */
    ContextTree *own;    /* of the current participant's actions before `reached` */
    /* For the intent: */
    MarkovClassifier *markov;
    double *log_odds; /* after the current session's actions before `reached` */
    PredictionPoint reached;
    bool has_position; /* `reached` is valid */
} SequenceModel;

static void rewind_classifier(BaseClassifier *classifier)
{
    ((SequenceModel *)classifier)->has_position = false;
}

static void sequence_model_free(BaseClassifier *classifier)
{
    SequenceModel *model = (SequenceModel *)classifier;
    g_array_unref(model->symbols);
    g_array_unref(model->lengths);
    g_array_unref(model->tasks);
    g_clear_pointer(&model->others, context_tree_free);
    g_clear_pointer(&model->own, context_tree_free);
    g_clear_pointer(&model->markov, markov_classifier_free);
    g_free(model->log_odds);
    g_free(model);
}

/* Moves a model that has only its sequences to the heap, and trains it on them. If there is a
 * `job`, a cancel leaves the model half trained. */
static BaseClassifier *train_on_sequences(SequenceModel untrained, Progress progress,
                                          const Job *job)
{
    SequenceModel *model = g_memdup2(&untrained, sizeof untrained);
    if (model->target == TARGET_NEXT) {
        model->others = context_tree_new(MAX_CONTEXT_LENGTH);
    } else {
        model->markov = markov_classifier_new(model->base.classes);
        model->log_odds = g_new0(double, MARKOV_ORDERS * model->base.classes + 1);
    }
    const Symbol *sequence = &g_array_index(model->symbols, Symbol, 0);
    for (size_t i = 0; i < model->lengths->len && !(job && job_cancelled(job)); i++) {
        size_t length = g_array_index(model->lengths, uint32_t, i);
        if (model->others)
            context_tree_update(model->others, sequence, 0, length);
        if (model->markov)
            markov_classifier_train(model->markov, sequence, length,
                                    g_array_index(model->tasks, uint32_t, i));
        sequence += length;
        progress_report(progress, (double)(i + 1) / model->lengths->len);
    }
    return &model->base;
}

static BaseClassifier *fit(const BaseClassifierOps *ops, const ClassifierData *data,
                           const Hyperparameters *params, Job *job, GError **error G_GNUC_UNUSED)
{
    const PredictionDataset *dataset = data->dataset;
    SequenceModel model = {
        .base = {ops, *params, prediction_dataset_classes(dataset, data->target)->count},
        .target = data->target,
        .symbols = g_array_sized_new(false, false, sizeof(Symbol), 1),
        .lengths = g_array_new(false, false, sizeof(uint32_t)),
        .tasks = g_array_new(false, false, sizeof(uint32_t))};
    for (size_t i = 0; i < dataset->sessions->len; i++) {
        uint32_t length = (uint32_t)sequence_length(dataset->sequences, i);
        uint32_t task = action_sequence_at(dataset, i)->task;
        if (!data->in_train[i] || (data->target == TARGET_INTENT && task == NO_STRING))
            continue;
        g_array_append_vals(model.symbols, sequence_at(dataset->sequences, i), length);
        g_array_append_val(model.lengths, length);
        g_array_append_val(model.tasks, task);
    }
    return train_on_sequences(model, data->progress, job);
}

static bool same_participant(const PredictionDataset *dataset, size_t a, size_t b)
{
    return action_sequence_at(dataset, a)->participant ==
           action_sequence_at(dataset, b)->participant;
}

/* Whether all that the model has read so far is also known at `point`, so that it can read on. */
static bool can_continue(const SequenceModel *model, const PredictionDataset *dataset,
                         PredictionPoint point)
{
    PredictionPoint from = model->reached;
    if (!model->has_position || from.sequence > point.sequence)
        return false;
    if (from.sequence == point.sequence)
        return from.at <= point.at;
    return model->target == TARGET_NEXT && same_participant(dataset, from.sequence, point.sequence);
}

/* Goes back to the start of the session or, for the next action, of the participant's first. */
static void restart(SequenceModel *model, const PredictionDataset *dataset, uint32_t sequence)
{
    if (model->markov) {
        markov_log_odds_init(model->markov, model->log_odds);
    } else {
        while (sequence > 0 && same_participant(dataset, sequence - 1, sequence))
            sequence--;
        g_clear_pointer(&model->own, context_tree_free);
        model->own = context_tree_new(MAX_OWN_CONTEXT_LENGTH);
    }
    model->reached = (PredictionPoint){sequence, 0};
    model->has_position = true;
}

/* Reads the actions that are known at `point`. */
static void advance_to(SequenceModel *model, const PredictionDataset *dataset,
                       PredictionPoint point)
{
    if (!can_continue(model, dataset, point))
        restart(model, dataset, point.sequence);
    PredictionPoint *at = &model->reached;
    while (at->sequence < point.sequence || at->at < point.at) {
        const Symbol *sequence = sequence_at(dataset->sequences, at->sequence);
        if (at->at == sequence_length(dataset->sequences, at->sequence)) {
            *at = (PredictionPoint){at->sequence + 1, 0};
            continue;
        }
        if (model->markov)
            markov_log_odds_update(model->markov, sequence, at->at, model->log_odds);
        else
            context_tree_update(model->own, sequence, at->at, at->at + 1);
        at->at++;
    }
}

static MixturePosition mixture_position(const SequenceModel *model,
                                        const PredictionDataset *dataset, PredictionPoint point)
{
    return (MixturePosition){model->others, model->own,
                             sequence_at(dataset->sequences, point.sequence), point.at};
}

static void predict_proba(BaseClassifier *classifier, const PredictionDataset *dataset,
                          const PredictionPoint *points, DenseMatrix rows, Job *job)
{
    SequenceModel *model = (SequenceModel *)classifier;
    const Hyperparameters *params = &classifier->params;
    for (size_t i = 0; i < rows.rows && !job_cancelled(job); i++) {
        advance_to(model, dataset, points[i]);
        MixturePosition position = mixture_position(model, dataset, points[i]);
        if (model->markov)
            probabilities_softmax(model->log_odds + params->order * rows.columns, rows.columns,
                                  params->temperature, dense_row(rows, i));
        else
            mixture_predict_proba(&params->gate, &position, dense_row(rows, i), rows.columns);
    }
}

static double temperature_of(size_t step)
{
    return pow(1.6, (double)step);
}

/* Fits the mixture's gate by maximum likelihood. */
static bool tune_gate(SequenceModel *model, const ClassifierData *held_out, Job *job,
                      GError **error)
{
    g_autoptr(GArray) examples = mixture_examples_new();
    for (size_t i = 0; i < held_out->points->len && !job_cancelled(job); i++) {
        PredictionPoint point = g_array_index(held_out->points, PredictionPoint, i);
        advance_to(model, held_out->dataset, point);
        MixturePosition position = mixture_position(model, held_out->dataset, point);
        mixture_examples_add(examples, &position);
    }
    return mixture_gate_fit(&model->base.params.gate, examples, job, error);
}

/* Grid search for the Markov order and the temperature with the lowest Brier score. */
static bool tune_markov(SequenceModel *model, const ClassifierData *held_out, Job *job,
                        GError **error)
{
    size_t classes = model->base.classes;
    g_autofree float *row = g_new(float, classes);
    double scores[MARKOV_ORDERS * TEMPERATURES] = {0}; /* a row of temperatures for each order */
    for (size_t i = 0; i < held_out->points->len && !job_cancelled(job); i++) {
        PredictionPoint point = g_array_index(held_out->points, PredictionPoint, i);
        advance_to(model, held_out->dataset, point);
        for (size_t k = 0; k < G_N_ELEMENTS(scores); k++) {
            probabilities_softmax(model->log_odds + k / TEMPERATURES * classes, classes,
                                  temperature_of(k % TEMPERATURES), row);
            scores[k] +=
                brier_score(row, classes, point_label(held_out->dataset, TARGET_INTENT, point));
        }
    }
    size_t best = 0;
    for (size_t k = 1; k < G_N_ELEMENTS(scores); k++)
        if (scores[k] < scores[best])
            best = k;
    model->base.params.order = (uint32_t)(best / TEMPERATURES);
    model->base.params.temperature = temperature_of(best % TEMPERATURES);
    return job_check(job, error);
}

static bool tune(BaseClassifier *classifier, const ClassifierData *held_out, Job *job,
                 GError **error)
{
    SequenceModel *model = (SequenceModel *)classifier;
    return model->markov ? tune_markov(model, held_out, job, error)
                         : tune_gate(model, held_out, job, error);
}

static double estimate_seconds(const BaseClassifierOps *ops G_GNUC_UNUSED,
                               ForestSize size G_GNUC_UNUSED, double points,
                               double classes G_GNUC_UNUSED)
{
    return SECONDS_PER_POINT * points;
}

static GVariant *pack(const BaseClassifier *classifier)
{
    const SequenceModel *model = (const SequenceModel *)classifier;
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert_value(fields, "gate", mixture_gate_pack(&classifier->params.gate));
    g_variant_dict_insert(fields, "order", "u", classifier->params.order);
    g_variant_dict_insert(fields, "temperature", "d", classifier->params.temperature);
    g_variant_dict_insert_value(fields, "symbols",
                                pack_32_bit(model->symbols->data, model->symbols->len));
    g_variant_dict_insert_value(fields, "lengths",
                                pack_32_bit(model->lengths->data, model->lengths->len));
    g_variant_dict_insert_value(fields, "tasks",
                                pack_32_bit(model->tasks->data, model->tasks->len));
    return g_variant_dict_end(fields);
}

static bool unpack_params(GVariant *fields, Hyperparameters *params)
{
    g_autoptr(GVariant) gate = g_variant_lookup_value(fields, "gate", G_VARIANT_TYPE_VARDICT);
    return gate && mixture_gate_unpack(gate, &params->gate) &&
           g_variant_lookup(fields, "order", "u", &params->order) &&
           g_variant_lookup(fields, "temperature", "d", &params->temperature) &&
           params->order < MARKOV_ORDERS && params->temperature > 0;
}

static BaseClassifier *unpack(const BaseClassifierOps *ops, GVariant *fields,
                              PredictionTarget target, size_t classes)
{
    g_autoptr(GArray) symbols = unpack_32_bit(fields, "symbols");
    g_autoptr(GArray) lengths = unpack_32_bit(fields, "lengths");
    g_autoptr(GArray) tasks = unpack_32_bit(fields, "tasks");
    Hyperparameters params = {0};
    bool valid =
        symbols && lengths && tasks && tasks->len == lengths->len && unpack_params(fields, &params);
    uint64_t total = 0;
    for (size_t i = 0; valid && i < lengths->len; i++) {
        total += g_array_index(lengths, uint32_t, i);
        valid = target == TARGET_NEXT || g_array_index(tasks, uint32_t, i) < classes;
    }
    if (!valid || total != symbols->len)
        return NULL;
    return train_on_sequences((SequenceModel){.base = {ops, params, classes},
                                              .target = target,
                                              .symbols = g_steal_pointer(&symbols),
                                              .lengths = g_steal_pointer(&lengths),
                                              .tasks = g_steal_pointer(&tasks)},
                              (Progress){0}, NULL);
}

const BaseClassifierOps action_sequences = {
    .features = FEATURE_SET_ACTIONS,
    .fit = fit,
    .estimate_seconds = estimate_seconds,
    .tune = tune,
    .predict_proba = predict_proba,
    .rewind = rewind_classifier,
    .free = sequence_model_free,
    .pack = pack,
    .unpack = unpack,
};
