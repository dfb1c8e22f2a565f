#include "analysis/prediction/predictor.h"

#include "data/value.h"
#include "util/legacy_format.h"
#include "util/serialize.h"

#define PACKED_KIND "predictor"

static Predictor *predictor_new(Modality modality, PredictionMethod method)
{
    Predictor *predictor = g_new(Predictor, 1);
    *predictor = (Predictor){modality, method, {string_table_new(), string_table_new()}, {NULL}, 0};
    return predictor;
}

void predictor_free(Predictor *predictor)
{
    for (PredictionTarget target = 0; target < TARGET_COUNT; target++) {
        string_table_free(predictor->classes[target]);
        g_clear_pointer(&predictor->ensembles[target], ensemble_free);
    }
    g_free(predictor);
}

/* The lower quartile of the gaze delays at the training points that have gaze. */
static double min_gaze_delay(const PredictionDataset *dataset, const bool *in_train)
{
    g_autoptr(GArray) points = prediction_dataset_points(dataset, TARGET_NEXT, in_train);
    g_autoptr(GArray) delays = g_array_new(false, false, sizeof(float));
    for (size_t i = 0; i < points->len; i++)
        if (sequence_has_gaze(dataset, g_array_index(points, PredictionPoint, i).sequence))
            g_array_append_val(delays, dataset->gaze_delay_ms[point_row(
                                           dataset, g_array_index(points, PredictionPoint, i))]);
    g_array_sort(delays, compare_floats);
    return delays->len > 0 ? g_array_index(delays, float, delays->len / 4) : 0;
}

/* The blend learns from sequences of any length, while the other methods need points. */
static bool can_learn_intent(const PredictionDataset *dataset, PredictionMethod method)
{
    if (method == METHOD_BLEND)
        return dataset->tasks->count >= 2;
    return prediction_dataset_check(dataset, TARGET_INTENT, NULL);
}

Predictor *predictor_fit(const PredictionDataset *dataset, Modality modality, EnsembleConfig config,
                         const char *excluded, Job *job, GError **error)
{
    PredictionMethod method = first_method(config.methods);
    if (method != METHOD_BLEND && !prediction_dataset_check(dataset, TARGET_NEXT, error))
        return NULL;
    g_autoptr(Predictor) predictor = predictor_new(modality, method);
    g_autofree bool *in_train = g_new0(bool, dataset->sessions->len + 1);
    for (size_t i = 0; i < dataset->sessions->len; i++)
        in_train[i] =
            g_strcmp0(action_sequence_at(dataset, i)->session->participant, excluded) != 0;
    predictor->min_gaze_delay_ms = min_gaze_delay(dataset, in_train);
    config.methods = METHOD_BIT(method);
    config.tunes_on_openings = method == METHOD_BLEND && !dataset->gaze.values;
    for (PredictionTarget target = 0; target < TARGET_COUNT; target++) {
        if (target == TARGET_INTENT && !can_learn_intent(dataset, method))
            break;
        const StringTable *classes = prediction_dataset_classes(dataset, target);
        for (size_t i = 0; i < classes->count; i++)
            string_table_add(predictor->classes[target], classes->items[i]);
        StageShare stage =
            progress_begin_stage(job, target == TARGET_NEXT ? "learning to predict the next action"
                                                            : "learning to predict the intent");
        config.target = target;
        config.progress = progress_of(&stage);
        predictor->ensembles[target] = ensemble_fit(dataset, in_train, &config, job, error);
        if (!predictor->ensembles[target])
            return NULL;
    }
    return g_steal_pointer(&predictor);
}

GBytes *predictor_pack(const Predictor *predictor)
{
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert(fields, "modality", "s", modality_name(predictor->modality));
    g_variant_dict_insert(fields, "method", "s", method_name(predictor->method));
    g_variant_dict_insert(fields, "gaze_delay_ms", "d", predictor->min_gaze_delay_ms);
    for (PredictionTarget target = 0; target < TARGET_COUNT && predictor->ensembles[target];
         target++) {
        g_autoptr(GVariantDict) target_fields = g_variant_dict_new(NULL);
        g_variant_dict_insert_value(target_fields, "classes",
                                    pack_names(predictor->classes[target]));
        ensemble_pack(predictor->ensembles[target], predictor->method, target_fields);
        g_variant_dict_insert_value(fields, target_name(target), g_variant_dict_end(target_fields));
    }
    return serialize_fields(PACKED_KIND, fields);
}

static bool unpack_target(Predictor *predictor, PredictionTarget target, GVariant *fields)
{
    g_autoptr(GVariant) target_fields =
        g_variant_lookup_value(fields, target_name(target), G_VARIANT_TYPE_VARDICT);
    if (!target_fields)
        return target == TARGET_INTENT; /* a model of fewer than two tasks has no intent */
    StringTable *classes = predictor->classes[target];
    if (!unpack_names(target_fields, "classes", classes) ||
        (target == TARGET_INTENT && classes->count == 0))
        return false;
    predictor->ensembles[target] =
        ensemble_unpack(target_fields, predictor->method, target, classes->count);
    return predictor->ensembles[target] != NULL;
}

Predictor *predictor_unpack(Value blob)
{
    g_autoptr(GVariant) fields = serialized_version(blob) ? deserialize_fields(PACKED_KIND, blob)
                                                          : legacy_read_predictor(blob);
    const char *modality = NULL;
    const char *method = NULL;
    if (!fields || !g_variant_lookup(fields, "modality", "&s", &modality) ||
        !g_variant_lookup(fields, "method", "&s", &method))
        return NULL;
    g_autoptr(Predictor) predictor = predictor_new(modality_named(modality), method_named(method));
    bool valid = predictor->modality < MODALITIES && predictor->method < METHOD_COUNT &&
                 g_variant_lookup(fields, "gaze_delay_ms", "d", &predictor->min_gaze_delay_ms) &&
                 unpack_target(predictor, TARGET_NEXT, fields) &&
                 unpack_target(predictor, TARGET_INTENT, fields);
    return valid ? g_steal_pointer(&predictor) : NULL;
}

bool predictor_reads_gaze(const Predictor *predictor)
{
    for (PredictionTarget target = 0; target < TARGET_COUNT; target++)
        if (predictor->ensembles[target] &&
            predictor->ensembles[target]->gaze_weights[predictor->method] > 0)
            return true;
    return false;
}

bool predictor_uses_gaze_at_end(const Predictor *predictor, const PredictionDataset *dataset)
{
    PredictionPoint end = prediction_dataset_end(dataset);
    return sequence_has_gaze(dataset, end.sequence) &&
           dataset->gaze_delay_ms[point_row(dataset, end)] >= predictor->min_gaze_delay_ms;
}

static int compare_ranked(const void *a, const void *b)
{
    return ORDER(((const RankedClass *)b)->probability, ((const RankedClass *)a)->probability);
}

GArray *predictor_top_k(Predictor *predictor, PredictionTarget target,
                        const PredictionDataset *dataset, size_t k, bool incremental, Job *job)
{
    GArray *ranked = g_array_new(false, false, sizeof(RankedClass));
    if (!predictor->ensembles[target])
        return ranked;
    PredictionPoint end = prediction_dataset_end(dataset);
    g_autoptr(GArray) points =
        g_array_append_vals(g_array_new(false, false, sizeof(PredictionPoint)), &end, 1);
    g_auto(PredictionIterator) iterator =
        prediction_iterator_new(predictor->ensembles[target], dataset, points, incremental);
    if (!prediction_iterator_next(&iterator, job))
        return ranked;
    PredictionInput input =
        predictor_uses_gaze_at_end(predictor, dataset) ? FROM_BOTH : FROM_ACTIONS;
    const float *row = prediction_iterator_probs(&iterator, predictor->method, input);
    const StringTable *classes = predictor->classes[target];
    float known = 0; /* the rest is for repeating an action that the model has never seen */
    for (size_t i = 0; i < classes->count; i++)
        known += row[i];
    for (size_t i = 0; i < classes->count; i++)
        if (row[i] > 0)
            g_array_append_vals(ranked, &(RankedClass){classes->items[i], row[i] / known}, 1);
    g_array_sort(ranked, compare_ranked);
    return g_array_set_size(ranked, (unsigned)MIN(ranked->len, k));
}
