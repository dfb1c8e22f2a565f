/* The paper's features of a point: the seven actions before it, or seven windows of gaze. */
#pragma once

#include "analysis/prediction/base_classifier.h"

/* An action is its number plus one, and what is before a session's start is 0. Gaze has the latest
 * window first; `columns` (of uint32_t) chooses among those features, unless it is NULL. */
DenseMatrix features_at(const PredictionDataset *dataset, FeatureSet feature_set,
                        const GArray *columns, const PredictionPoint *points, size_t count);
size_t feature_set_width(FeatureSet feature_set);

/* Of all the lessons' points. The caller frees them. */
DenseMatrix classifier_data_features(const ClassifierData *data, FeatureSet feature_set);
uint32_t *classifier_data_labels(const ClassifierData *data);

/* For saving the gaze `columns` (all of them, if NULL) that a classifier reads: a floating "a(su)"
 * of each one's feature by name, and of how many windows back it lies. */
GVariant *gaze_columns_pack(FeatureSet feature_set, const GArray *columns);
/* The reverse: an array of uint32_t that the caller frees, or NULL if a column is unknown. */
GArray *gaze_columns_unpack(FeatureSet feature_set, GVariant *packed);
