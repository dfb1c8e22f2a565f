/* The default's reading of actions: a mixture of contexts for the next one, which adapts to the
 * participant as it goes, and evidence that adds up over the session for the intent. Saving it
 * keeps the sequences that it was taught. */
#include "analysis/prediction/base_classifier.h"

#include "ml/markov_classifier.h"
#include "ml/probabilities.h"
#include "util/serialize.h"

enum { TEMPERATURES = 10 }; /* 1, 1.6, 2.6 and so on */

typedef struct {
    BaseClassifier base;
    PredictionTarget target;
    GArray *symbols, *lengths, *tasks; /* of uint32_t: what it was taught */
    ContextTree *others, *own;         /* for the next action */
    MarkovClassifier *markov;          /* for the intent */
    double *log_odds;
    PredictionPoint reached; /* all before this is in `own` or in `ledger` */
    bool has_position;
} SequenceClassifier;

static void rewind_classifier(BaseClassifier *classifier)
{
    ((SequenceClassifier *)classifier)->has_position = false;
}

static void sequence_classifier_free(BaseClassifier *classifier)
{
    SequenceClassifier *model = (SequenceClassifier *)classifier;
    g_array_unref(model->symbols);
    g_array_unref(model->lengths);
    g_array_unref(model->tasks);
    g_clear_pointer(&model->others, context_tree_free);
    g_clear_pointer(&model->own, context_tree_free);
    g_clear_pointer(&model->markov, markov_classifier_free);
    g_free(model->log_odds);
    g_free(model);
}

static BaseClassifier *train_on_sequences(SequenceClassifier in_train)
{
    SequenceClassifier *model = g_memdup2(&in_train, sizeof in_train);
    if (model->target == TARGET_NEXT) {
        model->others = context_tree_new(MAX_CONTEXT_LENGTH);
    } else {
        model->markov = markov_classifier_new(model->base.classes);
        model->log_odds = g_new0(double, MARKOV_ORDERS * model->base.classes + 1);
    }
    const Symbol *sequence = &g_array_index(model->symbols, Symbol, 0);
    for (size_t i = 0; i < model->lengths->len; i++) {
        size_t length = g_array_index(model->lengths, uint32_t, i);
        for (size_t at = 0; model->others && at < length; at++)
            context_tree_update(model->others, sequence, at);
        if (model->markov)
            markov_classifier_train(model->markov, sequence, length,
                                    g_array_index(model->tasks, uint32_t, i));
        sequence += length;
    }
    return &model->base;
}

static BaseClassifier *fit(const BaseClassifierOps *ops, const ClassifierData *data,
                           const Hyperparameters *params, Job *job G_GNUC_UNUSED,
                           GError **error G_GNUC_UNUSED)
{
    const PredictionDataset *dataset = data->dataset;
    SequenceClassifier model = {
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
    return train_on_sequences(model);
}

/* Whether what has been read up to one point is all part of what is known at another. */
static bool leads_to(const SequenceClassifier *model, const PredictionDataset *dataset,
                     PredictionPoint point)
{
    PredictionPoint from = model->reached;
    if (!model->has_position || from.sequence > point.sequence)
        return false;
    return from.sequence == point.sequence
               ? from.at <= point.at
               : model->target == TARGET_NEXT &&
                     action_sequence_at(dataset, from.sequence)->participant ==
                         action_sequence_at(dataset, point.sequence)->participant;
}

static void advance_to(SequenceClassifier *model, const PredictionDataset *dataset,
                       PredictionPoint point)
{
    PredictionPoint *at = &model->reached;
    if (!leads_to(model, dataset, point)) {
        *at = (PredictionPoint){point.sequence, 0};
        model->has_position = true;
        if (model->markov) {
            markov_log_odds_init(model->markov, model->log_odds);
        } else {
            while (at->sequence > 0 && action_sequence_at(dataset, at->sequence - 1)->participant ==
                                           action_sequence_at(dataset, point.sequence)->participant)
                at->sequence--;
            g_clear_pointer(&model->own, context_tree_free);
            model->own = context_tree_new(MAX_OWN_CONTEXT_LENGTH);
        }
    }
    while (at->sequence < point.sequence || at->at < point.at) {
        const Symbol *sequence = sequence_at(dataset->sequences, at->sequence);
        if (at->at == sequence_length(dataset->sequences, at->sequence))
            *at = (PredictionPoint){at->sequence + 1, 0};
        else if (model->markov)
            markov_log_odds_update(model->markov, sequence, at->at++, model->log_odds);
        else
            context_tree_update(model->own, sequence, at->at++);
    }
}

static MixturePosition mixture_position(const SequenceClassifier *model,
                                        const PredictionDataset *dataset, PredictionPoint point)
{
    return (MixturePosition){model->others, model->own,
                             sequence_at(dataset->sequences, point.sequence), point.at};
}

static void predict_proba(BaseClassifier *classifier, const PredictionDataset *dataset,
                          const PredictionPoint *points, DenseMatrix rows, Job *job)
{
    SequenceClassifier *model = (SequenceClassifier *)classifier;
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

static bool tune(BaseClassifier *classifier, const ClassifierData *held_out, Job *job,
                 GError **error)
{
    SequenceClassifier *model = (SequenceClassifier *)classifier;
    size_t classes = classifier->classes;
    g_autoptr(GArray) examples = mixture_examples_new();
    g_autofree float *row = g_new(float, classes);
    double errors[MARKOV_ORDERS * TEMPERATURES] = {0};
    for (size_t i = 0; i < held_out->points->len && !job_cancelled(job); i++) {
        PredictionPoint point = g_array_index(held_out->points, PredictionPoint, i);
        advance_to(model, held_out->dataset, point);
        MixturePosition position = mixture_position(model, held_out->dataset, point);
        if (!model->markov)
            mixture_examples_add(examples, &position);
        for (size_t k = 0; model->markov && k < G_N_ELEMENTS(errors); k++) {
            probabilities_softmax(model->log_odds + k / TEMPERATURES * classes, classes,
                                  temperature_of(k % TEMPERATURES), row);
            errors[k] +=
                brier_score(row, classes, point_label(held_out->dataset, TARGET_INTENT, point));
        }
    }
    if (!model->markov)
        return mixture_gate_fit(&classifier->params.gate, examples, job, error);
    size_t best = 0;
    for (size_t k = 1; k < G_N_ELEMENTS(errors); k++)
        best = errors[k] < errors[best] ? k : best;
    classifier->params.order = (uint32_t)(best / TEMPERATURES);
    classifier->params.temperature = temperature_of(best % TEMPERATURES);
    return job_check(job, error);
}

static GVariant *pack(const BaseClassifier *classifier)
{
    const SequenceClassifier *model = (const SequenceClassifier *)classifier;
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
    return train_on_sequences((SequenceClassifier){.base = {ops, params, classes},
                                                   .target = target,
                                                   .symbols = g_steal_pointer(&symbols),
                                                   .lengths = g_steal_pointer(&lengths),
                                                   .tasks = g_steal_pointer(&tasks)});
}

const BaseClassifierOps sequence_classifier = {
    FEATURE_SET_ACTIONS,      fit,  tune,  predict_proba, rewind_classifier,
    sequence_classifier_free, pack, unpack};
