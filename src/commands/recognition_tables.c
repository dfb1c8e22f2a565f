#include "commands/recognition_tables.h"

#include "analysis/recognition/top_features.h"
#include "commands/activities.h"

Value recognise_link(Table *table, const RecognitionConfig *config)
{
    g_autofree char *options = recognition_config_options(config);
    return table_printf(table, "recognise %s", options);
}

static void add_score(Result *result, const RecognitionConfig *config,
                      const RecognitionResult *recognition, const ConfusionMatrix *confusion,
                      const char *options)
{
    MeanSd f1 = recognition_f1(recognition, false);

    SmallString title = small_printf(
        "%s · %s in %s by participant%s%s%s", modality_name(config->modality),
        text_quantity(recognition->predictions->len, "window").text,
        text_quantity(recognition->folds, "fold").text, config->shuffled ? " · shuffled" : "",
        config->validating ? " · validation" : "",
        config->train_fraction < 1 ? small_printf(" · %g%%", 100 * config->train_fraction).text
                                   : "");
    Table *table = result_add_table(
        result, title.text,
        COLUMNS(COLUMN("model"), COLUMN("modality", .optional = true), COLUMN("encoding"),
                COLUMN("window", FORMAT_COUNT), COLUMN("f1", FORMAT_SCORE, .heading = "macro F1"),
                COLUMN("f1_sd", FORMAT_SCORE, .heading = "sd"),
                COLUMN("f1_smoothed", FORMAT_SCORE, .heading = "smoothed"),
                COLUMN("chance", FORMAT_SCORE), COLUMN("accuracy", FORMAT_SCORE, .optional = true),
                COLUMN("folds", .use = USE_DATA), COLUMN("windows", .use = USE_DATA),
                COLUMN("windows_per_s", .use = USE_DATA), OPEN_COLUMN));
    table_add(table,
              VALUES(value_text(recognition_config_model_name(config)),
                     value_text(modality_name(config->modality)),
                     value_text(recognition_config_encoding(config).text),
                     value_count(config->window), value_real(f1.mean), value_real(f1.sd),
                     value_real(recognition_f1(recognition, true).mean),
                     value_real(1 / (double)confusion->class_count),
                     value_real(confusion_accuracy(confusion)), value_count(recognition->folds),
                     value_int(recognition->predictions->len),
                     value_real(round(recognition->windows_per_s)),
                     table_printf(table, "windows %s", options)));
}

/* Each task's scores, and the confusion matrix. Rows open nothing if `options` is NULL. */
static void add_task_scores(Result *result, const char *title, const StringTable *tasks,
                            const ConfusionMatrix *confusion, const char *options)
{
    Table *classes =
        result_add_table(result, title,
                         COLUMNS(COLUMN("task"), COLUMN("windows", FORMAT_COUNT),
                                 COLUMN("precision", FORMAT_SCORE, .heading = "prec."),
                                 COLUMN("recall", FORMAT_SCORE),
                                 COLUMN("f1", FORMAT_SCORE, .heading = "F1"), OPEN_COLUMN));
    Table *matrix = result_add_table(
        result, "confusion: true ↓, predicted →",
        COLUMNS(COLUMN("task"), COLUMN("predicted"), COLUMN("windows", FORMAT_COUNT), OPEN_COLUMN));
    matrix->chart = (Chart){.kind = CHART_MATRIX,
                            .label = "predicted",
                            .value = "windows",
                            .label_title = "predicted",
                            .value_title = "true"};
    for (size_t truth = 0; truth < tasks->count; truth++) {
        ClassScore score = confusion_score(confusion, truth);
        Value task = value_text(tasks->items[truth]);
        g_autofree char *quoted = text_shell_word(task.text);
        Value link =
            options ? table_printf(classes, "windows %s --task %s", options, quoted) : value_null();
        table_add(classes, VALUES(task, value_count(score.support), value_real(score.precision),
                                  value_real(score.recall), value_real(score.f1), link));
        for (size_t predicted = 0; predicted < tasks->count; predicted++) {
            g_autofree char *quoted_prediction = text_shell_word(tasks->items[predicted]);
            uint64_t count = *confusion_cell(confusion, truth, predicted);
            table_add(matrix, VALUES(task, value_text(tasks->items[predicted]), value_count(count),
                                     count && options ? table_printf(matrix, "%s --predicted %s",
                                                                     link.text, quoted_prediction)
                                                      : value_null()));
        }
    }
}

void task_score_tables(Result *result, const RecognitionConfig *config,
                       const RecognitionResult *recognition, const char *options)
{
    g_autoptr(ConfusionMatrix) confusion = recognition_confusion(recognition, NO_FOLD, false);
    add_score(result, config, recognition, confusion, options);
    add_task_scores(result, "each task, over all folds", recognition->tasks, confusion, options);
}

static void note_participants_seen(Result *result, const TaskModel *model, const GArray *scored)
{
    g_autoptr(StringTable) people = string_table_new();
    for (size_t i = 0; i < scored->len; i++)
        string_table_add(people, g_array_index(scored, WindowPrediction, i).session->participant);
    size_t seen = 0;
    for (size_t i = 0; i < people->count; i++)
        seen += task_model_was_fitted_on(model, people->items[i]);
    if (model->participants->count == 0)
        result_note(result, "this is a test only if the model was fitted on other people");
    else if (seen > 0)
        result_note(result, "this is no test: going by names, the model was fitted on %s of the %s",
                    text_count((int64_t)seen).text,
                    text_quantity(people->count, "participant").text);
}

void applied_score_tables(Result *result, const TaskModel *model, const GArray *predictions)
{
    g_autoptr(RecognitionResult) scored = recognition_result_of_applied(model, predictions);
    size_t windows = scored->predictions->len;
    size_t unknown = 0;
    for (size_t i = 0; i < windows; i++)
        unknown +=
            g_array_index(scored->predictions, WindowPrediction, i).truth >= model->tasks->count;
    if (unknown > 0)
        result_note(result, "the model does not know the label of %s, such as \"%s\"; %s",
                    text_quantity(unknown, "window").text,
                    text_excerpt(scored->tasks->items[model->tasks->count]).text,
                    unknown == windows ? "there is no score" : "they count as misses");
    if (unknown == windows)
        return;
    if (scored->tasks->count > 2 * MAX_TASKS) {
        result_note(result, "there are too many labels to score");
        return;
    }
    g_autoptr(ConfusionMatrix) confusion = recognition_confusion(scored, NO_FOLD, false);
    double f1 = confusion_macro_f1(confusion);
    table_add(
        result_add_table(result, "score on the labelled windows",
                         COLUMNS(COLUMN("label"), COLUMN("windows", FORMAT_COUNT),
                                 COLUMN("f1", FORMAT_SCORE, .heading = "macro F1"),
                                 COLUMN("f1_smoothed", FORMAT_SCORE, .heading = "smoothed"),
                                 COLUMN("chance", FORMAT_SCORE), COLUMN("accuracy", FORMAT_SCORE))),
        VALUES(value_text(model->label ? model->label : "task"), value_count(windows),
               value_real(f1), value_real(recognition_f1(scored, true).mean),
               value_real(1 / (double)model->tasks->count),
               value_real(confusion_accuracy(confusion))));
    add_task_scores(result, "each task", scored->tasks, confusion, NULL);
    result_note(result, "macro F1 %.3f and accuracy %.3f on %s", f1, confusion_accuracy(confusion),
                text_quantity(windows, "labelled window").text);
    note_participants_seen(result, model, scored->predictions);
}

bool top_features_table(CommandContext *context, const RecognitionConfig *config,
                        const TaskModel *model, GError **error)
{
    g_autoptr(Lexicon) lexicon =
        lexicon_get_own(&context->study, config->modality, config->merges, error);
    g_autoptr(GArray) features =
        lexicon ? top_features(&context->study, model, lexicon, error) : NULL;
    if (!features)
        return false;
    Table *table =
        result_add_table(context->result, "top features of each task",
                         COLUMNS(COLUMN("task"), COLUMN("feature", .dim = true, .optional = true),
                                 COLUMN("id", .dim = true), ACTIVITY_COLUMNS(true),
                                 COLUMN("weight", FORMAT_RATE), OPEN_COLUMN, PREVIEW_COLUMN));
    table->chart =
        (Chart){.kind = CHART_BARS, .group = "task", .label = "description", .value = "weight"};
    bool ids_differ = lexicon_is_applied(&context->study, config->modality);
    for (size_t i = 0; i < features->len; i++) {
        TopFeature *feature = &g_array_index(features, TopFeature, i);
        Activity *activity = &feature->activity;
        if (ids_differ) /* they refer to the applied vocabulary, and the model learnt its own */
            activity->id = (SmallString){""};
        table_add(table,
                  VALUES(value_text(feature->task), value_text(feature_group_name(feature->group)),
                         value_text(*activity->id.text ? activity->id.text : NULL),
                         ACTIVITY_CELLS(activity), value_real(feature->weight),
                         ACTIVITY_LINKS(table, activity, NULL)));
    }
    return true;
}

void losses_table(Result *result, const RecognitionConfig *config, const GPtrArray *curves)
{
    SmallString title = small_printf("training loss · %s, window %zu",
                                     recognition_config_encoding(config).text, config->window);
    Table *table = result_add_table(
        result, title.text,
        COLUMNS(COLUMN("fold"), COLUMN("epoch", FORMAT_RATE), COLUMN("loss", FORMAT_SCORE)));
    table->chart = (Chart){.kind = CHART_LINES, .group = "fold", .label = "epoch", .value = "loss"};
    for (size_t fold = 0; fold < curves->len; fold++) {
        const GArray *curve = curves->pdata[fold];
        SmallString name = small_printf("fold %zu", fold + 1);
        for (size_t i = 0; i < curve->len; i++) {
            EpochLoss point = g_array_index(curve, EpochLoss, i);
            table_add(table, VALUES(value_text(name.text), value_real(point.epoch),
                                    value_real(point.loss)));
        }
    }
}

void show_losses(Job *job, const RecognitionConfig *config, const GPtrArray *curves)
{
    Result *partial = result_new();
    losses_table(partial, config, curves);
    job_set_partial_result(job, partial);
}

Table *task_windows_table(Result *result, const char *title, const RecognitionConfig *config,
                          const StringTable *tasks, const GArray *predictions, bool cross_validated)
{
    Table *table = result_add_table(
        result, title,
        COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("window", FORMAT_NUMBER),
                COLUMN("first_atom", .use = USE_DATA), COLUMN("last_atom", .use = USE_DATA),
                COLUMN("task"), COLUMN("predicted"), COLUMN("confidence", FORMAT_PERCENT),
                COLUMN("smoothed"), OPEN_COLUMN));
    for (size_t i = 0; i < predictions->len; i++) {
        const WindowPrediction *prediction = &g_array_index(predictions, WindowPrediction, i);
        const Session *session = prediction->session;
        size_t first = prediction->first_atom + 1;
        size_t last = prediction->first_atom + config->window;
        table_add(
            table,
            VALUES(value_text(session->name), value_text(session->participant),
                   value_count(last / config->window), value_count(first), value_count(last),
                   value_text(cross_validated ? tasks->items[prediction->truth] : session->task),
                   value_text(tasks->items[prediction->predicted]),
                   value_real(round(prediction->confidence * 1e6) / 1e6),
                   value_text(tasks->items[prediction->smoothed]),
                   command_link(table, session->reference, "show --atoms %s:%zu-%zu",
                                modality_name(config->modality), first, last)));
    }
    return table;
}

void task_votes_table(Result *result, const StringTable *tasks, const GArray *predictions)
{
    Table *table = result_add_table(
        result, "each session, by most of its windows",
        COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("task"), COLUMN("predicted"),
                COLUMN("windows", FORMAT_COUNT), COLUMN("agree", FORMAT_PERCENT), OPEN_COLUMN));
    g_autoptr(GArray) votes = window_predictions_vote(predictions, tasks->count);
    for (size_t i = 0; i < votes->len; i++) {
        SessionVote vote = g_array_index(votes, SessionVote, i);
        const Session *session = vote.session;
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_text(session->task), value_text(tasks->items[vote.task]),
                                value_count(vote.windows),
                                value_real((double)vote.agreeing / (double)vote.windows),
                                command_link(table, session->reference, "show")));
    }
}

void recognition_notes(const CommandContext *context, const RecognitionConfig *config,
                       const RecognitionResult *recognition)
{
    size_t too_short =
        recognition_short_sessions(recognition, context->study.selection, config->modality);
    if (too_short > 0)
        result_note(context->result, "left out %s shorter than the window of %zu atoms",
                    text_quantity(too_short, "labelled session").text, config->window);
    g_autoptr(GPtrArray) unlearnt = recognition_unlearnt_tasks(recognition);
    if (unlearnt->len == 0)
        return;
    SmallString others = {""};
    if (unlearnt->len > 1)
        others = small_printf(" and %s", text_quantity(unlearnt->len - 1, "other task").text);
    result_note(context->result,
                "at window %zu, \"%s\"%s cannot be learnt: only one fold's participants have %s",
                config->window, text_excerpt(unlearnt->pdata[0]).text, others.text,
                unlearnt->len > 1 ? "each" : "it");
}
