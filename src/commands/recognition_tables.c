#include "commands/recognition_tables.h"

#include "commands/handler.h"

MeanSd recognition_f1(const RecognitionResult *recognition, bool smoothed)
{
    g_autoptr(GArray) scores = recognition_fold_f1s(recognition, smoothed);
    return mean_sd(&g_array_index(scores, double, 0), scores->len);
}

static void add_score(Result *result, const RecognitionConfig *config,
                      const RecognitionResult *recognition, const ConfusionMatrix *all,
                      const char *options)
{
    MeanSd f1 = recognition_f1(recognition, false);
    uint64_t right = 0;
    for (size_t task = 0; task < all->class_count; task++)
        right += *confusion_cell(all, task, task);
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
                     value_real(1 / (double)all->class_count),
                     value_real((double)right / recognition->predictions->len),
                     value_count(recognition->folds), value_int(recognition->predictions->len),
                     value_real(round(recognition->windows_per_s)),
                     table_printf(table, "windows %s", options)));
}

void task_score_tables(Result *result, const RecognitionConfig *config,
                       const RecognitionResult *recognition, const char *options)
{
    g_autoptr(ConfusionMatrix) all = recognition_confusion(recognition, NO_FOLD, false);
    add_score(result, config, recognition, all, options);
    const StringTable *tasks = recognition->tasks;
    Table *classes =
        result_add_table(result, "each task, over all folds",
                         COLUMNS(COLUMN("task"), COLUMN("windows", FORMAT_COUNT),
                                 COLUMN("precision", FORMAT_SCORE, .heading = "prec."),
                                 COLUMN("recall", FORMAT_SCORE),
                                 COLUMN("f1", FORMAT_SCORE, .heading = "F1"), OPEN_COLUMN));
    Table *matrix = result_add_table(
        result, "confusion: true ↓, predicted →",
        COLUMNS(COLUMN("task"), COLUMN("predicted"), COLUMN("windows", FORMAT_COUNT), OPEN_COLUMN));
    matrix->chart = (Chart){.kind = CHART_MATRIX, .label = "predicted", .value = "windows"};
    for (size_t truth = 0; truth < tasks->count; truth++) {
        ClassScore score = confusion_score(all, truth);
        Value task = value_text(tasks->items[truth]);
        g_autofree char *quoted = text_shell_word(task.text);
        Value link = table_printf(classes, "windows %s --task %s", options, quoted);
        table_add(classes, VALUES(task, value_count(score.support), value_real(score.precision),
                                  value_real(score.recall), value_real(score.f1), link));
        for (size_t predicted = 0; predicted < tasks->count; predicted++) {
            g_autofree char *guessed = text_shell_word(tasks->items[predicted]);
            uint64_t count = *confusion_cell(all, truth, predicted);
            table_add(matrix,
                      VALUES(task, value_text(tasks->items[predicted]), value_count(count),
                             count ? table_printf(matrix, "%s --predicted %s", link.text, guessed)
                                   : value_null()));
        }
    }
}

Table *task_windows_table(Result *result, const char *title, const RecognitionConfig *config,
                          const StringTable *tasks, const GArray *predictions, bool tested)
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
        table_add(table,
                  VALUES(value_text(session->name), value_text(session->participant),
                         value_count(last / config->window), value_count(first), value_count(last),
                         value_text(tested ? tasks->items[prediction->truth] : session->task),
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
    for (size_t first = 0, end = 0; first < predictions->len; first = end) {
        const Session *session = g_array_index(predictions, WindowPrediction, first).session;
        g_autofree size_t *votes = g_new0(size_t, tasks->count);
        size_t winner = 0;
        for (; end < predictions->len &&
               g_array_index(predictions, WindowPrediction, end).session == session;
             end++) {
            size_t task = g_array_index(predictions, WindowPrediction, end).predicted;
            winner = ++votes[task] > votes[winner] ? task : winner;
        }
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_text(session->task), value_text(tasks->items[winner]),
                                value_count(end - first),
                                value_real((double)votes[winner] / (double)(end - first)),
                                command_link(table, session->reference, "show")));
    }
}
