/* Scores of a classifier, and the folds in which it earns them. */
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
    uint64_t support, predicted;  /* how often the class is true, and predicted */
    double precision, recall, f1; /* 0 where undefined */
} ClassScore;

ClassScore confusion_score(const ConfusionMatrix *confusion, size_t class_number);
/* The mean F1 of the classes that are true or predicted at least once. */
double confusion_macro_f1(const ConfusionMatrix *confusion);

typedef struct {
    double mean, sd; /* the deviation is of the values themselves, divided by their count */
} MeanSd;

MeanSd mean_sd(const double *values, size_t count);

/* Deals participants, in byte order, into at most `*fold_count` folds, and sets that to the
 * number used. Returns the fold of each of the `count` names, which the caller frees. */
uint32_t *folds_by_participant(const char *const *participants, size_t count, size_t *fold_count);
