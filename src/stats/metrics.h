/* A confusion matrix, and the classification metrics that follow from it, as scikit-learn computes
 * them. Make one, count each prediction in its confusion_cell(), read the metrics, and free it. */
#pragma once

#include "util/error.h"

typedef struct {
    size_t class_count;
    uint64_t *counts; /* a row for each true class, a column for each predicted one */
} ConfusionMatrix;

ConfusionMatrix *confusion_new(size_t class_count);
void confusion_free(ConfusionMatrix *confusion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConfusionMatrix, confusion_free)

static inline uint64_t *confusion_cell(const ConfusionMatrix *confusion, size_t truth,
                                       size_t predicted)
{
    return &confusion->counts[truth * confusion->class_count + predicted];
}

typedef struct {
    uint64_t support, predicted;  /* how often the class is the true one, and the predicted one */
    double precision, recall, f1; /* 0 where undefined */
} ClassScore;

ClassScore confusion_score(const ConfusionMatrix *confusion, size_t class_number);
double confusion_accuracy(const ConfusionMatrix *confusion);
/* The mean F1 of the classes that are true or predicted at least once. */
double confusion_macro_f1(const ConfusionMatrix *confusion);
