/* The tables of task recognition. Each function adds its tables to a result, which owns them. */
#pragma once

#include "analysis/recognition/results.h"
#include "commands/handler.h"

/* Three tables: the overall score, each task's scores, and the confusion matrix. Their rows open
 * `windows` with `options`. */
void task_score_tables(Result *result, const RecognitionConfig *config,
                       const RecognitionResult *recognition, const char *options);

/* The same three for a saved model, from its `predictions` for the sessions that have a task, with
 * notes on what the score is worth. Adds none if no session has a task that the model knows. */
void applied_score_tables(Result *result, const TaskModel *model, const GArray *predictions);

/* The features that the final linear model weighs most for each task. */
bool top_features_table(CommandContext *context, const RecognitionConfig *config,
                        const TaskModel *model, GError **error);

/* The training loss by epoch. `curves` has an array of EpochLoss for each fold. */
void losses_table(Result *result, const RecognitionConfig *config, const GPtrArray *curves);
/* A LossObserver, which shows that table as the job's partial result. */
void show_losses(Job *job, const RecognitionConfig *config, const GPtrArray *curves);

/* A row for each WindowPrediction. If they are `cross_validated`, the task shown is the label that
 * was tested against, which --shuffle changes; otherwise it is the session's. */
Table *task_windows_table(Result *result, const char *title, const RecognitionConfig *config,
                          const StringTable *tasks, const GArray *predictions,
                          bool cross_validated);
/* A row for each session, with the majority vote of its windows. */
void task_votes_table(Result *result, const StringTable *tasks, const GArray *predictions);

/* A cell that opens `recognise` with the configuration. */
Value recognise_link(Table *table, const RecognitionConfig *config);

/* Notes what a cross-validation's score hides: the sessions that are too short for its window, and
 * the tasks that it could not learn. */
void recognition_notes(const CommandContext *context, const RecognitionConfig *config,
                       const RecognitionResult *recognition);
