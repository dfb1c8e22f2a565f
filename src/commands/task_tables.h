/* Task recognition's findings as tables. */
#pragma once

#include "analysis/lexicon.h"
#include "analysis/recognition.h"
#include "base/result.h"

/* Three tables: the score, each task's scores, and the confusion matrix. */
void task_score_tables(Result *result, const RecognitionPlan *plan, const Recognition *recognition);
/* The activities with the most weight for each task. `lexicon` is the model's vocabulary. */
void task_markers_table(Result *result, const Lexicon *lexicon, const TaskModel *model);

/* A row for each Prediction; and one for each session, with the task that most of them give it. */
Table *task_windows_table(Result *result, const char *title, const TaskModel *model,
                          const GArray *predictions);
void task_votes_table(Result *result, const TaskModel *model, const GArray *predictions);
