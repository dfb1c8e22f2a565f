/* Summarises a finished PredictionEvaluation over its folds, and tests whether its methods and
 * inputs differ. The folds are the replicates. */
#pragma once

#include "analysis/prediction/evaluation.h"
#include "stats/significance.h"

/* One method with one input: a cell of the design. */
typedef struct {
    PredictionMethod method;
    PredictionInput input;
} MethodInput;

typedef struct {
    MethodInput cell;
    MeanSd top1;       /* top-1 accuracy */
    double top2, top3; /* mean accuracies */
    double seconds;    /* the median time of fitting */
} MethodSummary;

/* An array of MethodSummary that the caller frees. The default, the blend of both inputs, comes
 * first. A cell that merely repeats a classifier of the forest method is left out. */
GArray *prediction_summaries(const PredictionEvaluation *evaluation);

/* The two-way ANOVA of top-(k + 1) accuracy, with methods as rows and inputs as columns. */
void prediction_anova(const PredictionEvaluation *evaluation, size_t k,
                      Anova effects[TWO_WAY_EFFECTS]);

typedef struct {
    MethodInput higher, lower;
    double difference, p;
} MethodDifference;

/* Tukey's HSD of top-1 accuracy: an array of MethodDifference that the caller frees. The p values
 * are corrected for all pairs of cells, but only pairs that share a method or an input are listed.
 */
GArray *prediction_differences(const PredictionEvaluation *evaluation);
