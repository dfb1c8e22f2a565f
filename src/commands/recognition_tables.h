/* Task recognition's findings as tables. */
#pragma once

#include "analysis/recognition/results.h"
#include "data/result.h"

/* The mean and deviation over folds of macro F1. */
MeanSd recognition_f1(const RecognitionResult *recognition, bool smoothed);

/* Three tables: the score, each task's scores, and the confusion matrix. Their rows open `windows`
 * with these options. */
void task_score_tables(Result *result, const RecognitionConfig *config,
                       const RecognitionResult *recognition, const char *options);

/* A row for each Prediction, whose `truth` is used if `tested`; and one for each session, with the
 * task that most of them give it. */
Table *task_windows_table(Result *result, const char *title, const RecognitionConfig *config,
                          const StringTable *tasks, const GArray *predictions, bool tested);
void task_votes_table(Result *result, const StringTable *tasks, const GArray *predictions);
