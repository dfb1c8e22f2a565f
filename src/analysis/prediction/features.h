/* The fixed-length feature vectors that forests and naive Bayes read at a point: the seven actions
 * before it, or the gaze features of seven windows. The caller frees every result. */
#pragma once

#include "analysis/prediction/base_classifier.h"

/* Recursive feature elimination keeps this many of the columns of FEATURE_SET_GAZE. */
enum { KEPT_GAZE_PERCENT = 20 };

/* The number of columns before any feature selection. */
size_t feature_set_width(FeatureSet feature_set);

/* A row for each point, with the latest action or window first. An action is its number plus one,
 * and whatever lies before the session's start is 0. `columns` (of uint32_t) selects among the gaze
 * features, unless it is NULL. */
DenseMatrix features_at(const PredictionDataset *dataset, FeatureSet feature_set,
                        const GArray *columns, const PredictionPoint *points, size_t count);

/* The features and the labels of all of `data->points`. */
DenseMatrix classifier_data_features(const ClassifierData *data, FeatureSet feature_set);
uint32_t *classifier_data_labels(const ClassifierData *data);

/* Names the gaze `columns` (all, if NULL) for a saved model: a floating "a(su)" of each column's
 * feature, and of how many windows back it lies. */
GVariant *gaze_columns_pack(FeatureSet feature_set, const GArray *columns);
/* The reverse: an array of uint32_t, or NULL if a column is unknown. */
GArray *gaze_columns_unpack(FeatureSet feature_set, GVariant *packed);
