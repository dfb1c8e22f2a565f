#include "analysis/prediction/features.h"

#include "signal/gaze_features.h"

size_t feature_set_width(FeatureSet feature_set)
{
    return (size_t)PREDICTION_HISTORY * (feature_set == FEATURE_SET_ACTIONS ? 1
                                         : feature_set == FEATURE_SET_GAZE  ? GAZE_FEATURES
                                                                            : BASIC_GAZE_FEATURES);
}

DenseMatrix features_at(const PredictionDataset *dataset, FeatureSet feature_set,
                        const GArray *columns, const PredictionPoint *points, size_t count)
{
    DenseMatrix inputs = dense_new(count, columns ? columns->len : feature_set_width(feature_set));
    DenseMatrix windows = feature_set == FEATURE_SET_GAZE ? dataset->gaze : dataset->basic_gaze;
    for (size_t i = 0; i < count; i++) {
        float *row = dense_row(inputs, i);
        PredictionPoint point = points[i];
        for (size_t lag = 0;
             feature_set == FEATURE_SET_ACTIONS && lag < MIN(point.at, PREDICTION_HISTORY); lag++)
            row[lag] =
                (float)sequence_at(dataset->sequences, point.sequence)[point.at - 1 - lag] + 1;
        for (uint32_t c = 0;
             feature_set != FEATURE_SET_ACTIONS && windows.values && c < inputs.columns; c++) {
            uint32_t column = columns ? g_array_index(columns, uint32_t, c) : c;
            uint32_t lag = column / (uint32_t)windows.columns;
            row[c] = lag <= point.at ? dense_row(windows, point_row(dataset, point) -
                                                              lag)[column - lag * windows.columns]
                                     : 0;
        }
    }
    return inputs;
}

DenseMatrix classifier_data_features(const ClassifierData *data, FeatureSet feature_set)
{
    return features_at(data->dataset, feature_set,
                       feature_set == FEATURE_SET_GAZE ? data->columns : NULL,
                       &g_array_index(data->points, PredictionPoint, 0), data->points->len);
}

uint32_t *classifier_data_labels(const ClassifierData *data)
{
    uint32_t *truths = g_new(uint32_t, data->points->len + 1);
    for (size_t i = 0; i < data->points->len; i++)
        truths[i] = point_label(data->dataset, data->target,
                                g_array_index(data->points, PredictionPoint, i));
    return truths;
}

/* Those of one window, in order. The caller frees them. */
static StringTable *gaze_feature_names(FeatureSet feature_set)
{
    StringTable *names = string_table_new();
    for (size_t i = 0; i < feature_set_width(feature_set) / PREDICTION_HISTORY; i++)
        string_table_add(
            names,
            gaze_feature_name(feature_set == FEATURE_SET_GAZE ? i : basic_gaze_feature(i)).text);
    return names;
}

GVariant *gaze_columns_pack(FeatureSet feature_set, const GArray *columns)
{
    g_autoptr(StringTable) names = gaze_feature_names(feature_set);
    g_auto(GVariantBuilder) packed = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(su)"));
    for (uint32_t i = 0; i < (columns ? columns->len : feature_set_width(feature_set)); i++) {
        uint32_t column = columns ? g_array_index(columns, uint32_t, i) : i;
        g_variant_builder_add(&packed, "(su)", names->items[column % names->count],
                              column / names->count);
    }
    return g_variant_builder_end(&packed);
}

GArray *gaze_columns_unpack(FeatureSet feature_set, GVariant *packed)
{
    g_autoptr(StringTable) names = gaze_feature_names(feature_set);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(uint32_t));
    for (size_t i = 0; i < g_variant_n_children(packed); i++) {
        const char *name = NULL;
        uint32_t lag = 0;
        g_variant_get_child(packed, i, "(&su)", &name, &lag);
        uint32_t feature = string_table_find(names, name);
        if (feature == NO_STRING || lag >= PREDICTION_HISTORY)
            return NULL;
        g_array_append_vals(columns, &(uint32_t){lag * names->count + feature}, 1);
    }
    return g_steal_pointer(&columns);
}
