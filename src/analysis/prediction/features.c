#include "analysis/prediction/features.h"

#include "signal/gaze_features.h"

size_t feature_set_width(FeatureSet feature_set)
{
    static const size_t per_step[] = {[FEATURE_SET_ACTIONS] = 1,
                                      [FEATURE_SET_GAZE] = GAZE_FEATURES,
                                      [FEATURE_SET_BASIC_GAZE] = BASIC_GAZE_FEATURES};
    return PREDICTION_HISTORY * per_step[feature_set];
}

static void fill_actions(const PredictionDataset *dataset, PredictionPoint point, float *row)
{
    const Symbol *actions = sequence_at(dataset->sequences, point.sequence);
    for (size_t lag = 0; lag < MIN(point.at, PREDICTION_HISTORY); lag++)
        row[lag] = (float)actions[point.at - 1 - lag] + 1;
}

/* Column `lag * windows.columns + feature` is that feature of the window `lag` points earlier. */
static void fill_gaze(const PredictionDataset *dataset, DenseMatrix windows, const GArray *columns,
                      PredictionPoint point, float *row, size_t width)
{
    for (uint32_t i = 0; i < width; i++) {
        uint32_t column = columns ? g_array_index(columns, uint32_t, i) : i;
        uint32_t lag = column / (uint32_t)windows.columns;
        if (lag <= point.at)
            row[i] =
                dense_row(windows, point_row(dataset, point) - lag)[column - lag * windows.columns];
    }
}

DenseMatrix features_at(const PredictionDataset *dataset, FeatureSet feature_set,
                        const GArray *columns, const PredictionPoint *points, size_t count)
{
    DenseMatrix features =
        dense_new(count, columns ? columns->len : feature_set_width(feature_set));
    DenseMatrix windows = feature_set == FEATURE_SET_GAZE ? dataset->gaze : dataset->basic_gaze;
    for (size_t i = 0; i < count; i++) {
        if (feature_set == FEATURE_SET_ACTIONS)
            fill_actions(dataset, points[i], dense_row(features, i));
        else if (windows.values)
            fill_gaze(dataset, windows, columns, points[i], dense_row(features, i),
                      features.columns);
    }
    return features;
}

DenseMatrix classifier_data_features(const ClassifierData *data, FeatureSet feature_set)
{
    return features_at(data->dataset, feature_set,
                       feature_set == FEATURE_SET_GAZE ? data->columns : NULL,
                       &g_array_index(data->points, PredictionPoint, 0), data->points->len);
}

uint32_t *classifier_data_labels(const ClassifierData *data)
{
    uint32_t *labels = g_new(uint32_t, data->points->len + 1);
    for (size_t i = 0; i < data->points->len; i++)
        labels[i] = point_label(data->dataset, data->target,
                                g_array_index(data->points, PredictionPoint, i));
    return labels;
}

/* The names of one window's features, in order. The caller frees them. */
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
