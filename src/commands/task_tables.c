#include "commands/task_tables.h"

#include "commands/call.h"

Spread recognition_f1(const Recognition *recognition, bool smoothed)
{
    g_autoptr(GArray) scores = recognition_scores(recognition, smoothed);
    return spread_of(&g_array_index(scores, double, 0), scores->len);
}

static void add_score(Result *result, const Plan *plan, const Recognition *recognition,
                      const Confusion *all, const char *options)
{
    Spread f1 = recognition_f1(recognition, false);
    uint64_t right = 0;
    for (size_t task = 0; task < all->class_count; task++)
        right += *confusion_cell(all, task, task);
    Short title =
        text_short("%s · %s in %s by participant%s%s%s", modality_name(plan->modality),
                   text_quantity(recognition->predictions->len, "window").text,
                   text_quantity(recognition->folds, "fold").text,
                   plan->shuffled ? " · shuffled" : "", plan->validating ? " · validation" : "",
                   plan->share < 1 ? text_short(" · %g%%", 100 * plan->share).text : "");
    Table *table = result_add_table(
        result, title.text,
        COLUMNS(COLUMN("model"), COLUMN("modality", .spare = true), COLUMN("encoding"),
                COLUMN("window", FORMAT_COUNT), COLUMN("f1", FORMAT_SCORE, .heading = "macro F1"),
                COLUMN("f1_sd", FORMAT_SCORE, .heading = "sd"),
                COLUMN("f1_smoothed", FORMAT_SCORE, .heading = "smoothed"),
                COLUMN("chance", FORMAT_SCORE), COLUMN("accuracy", FORMAT_SCORE, .spare = true),
                COLUMN("folds", .use = USE_DATA), COLUMN("windows", .use = USE_DATA),
                COLUMN("windows_per_s", .use = USE_DATA), OPEN_COLUMN));
    table_add(table,
              VALUES(value_text(plan_model_name(plan)), value_text(modality_name(plan->modality)),
                     value_text(plan_encoding(plan).text), value_count(plan->window),
                     value_real(f1.mean), value_real(f1.sd),
                     value_real(recognition_f1(recognition, true).mean),
                     value_real(1 / (double)all->class_count),
                     value_real((double)right / recognition->predictions->len),
                     value_count(recognition->folds), value_int(recognition->predictions->len),
                     value_real(round(recognition->windows_per_s)),
                     table_printf(table, "windows %s", options)));
}

void task_score_tables(Result *result, const Plan *plan, const Recognition *recognition,
                       const char *options)
{
    g_autoptr(Confusion) all = recognition_confusion(recognition, NO_FOLD, false);
    add_score(result, plan, recognition, all, options);
    const Names *tasks = recognition->tasks;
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
        for (size_t guess = 0; guess < tasks->count; guess++) {
            g_autofree char *guessed = text_shell_word(tasks->items[guess]);
            uint64_t count = *confusion_cell(all, truth, guess);
            table_add(matrix,
                      VALUES(task, value_text(tasks->items[guess]), value_count(count),
                             count ? table_printf(matrix, "%s --predicted %s", link.text, guessed)
                                   : value_null()));
        }
    }
}

Table *task_windows_table(Result *result, const char *title, const Plan *plan, const Names *tasks,
                          const GArray *predictions, bool tested)
{
    Table *table = result_add_table(
        result, title,
        COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("window", FORMAT_NUMBER),
                COLUMN("first_atom", .use = USE_DATA), COLUMN("last_atom", .use = USE_DATA),
                COLUMN("task"), COLUMN("predicted"), COLUMN("confidence", FORMAT_PERCENT),
                COLUMN("smoothed"), OPEN_COLUMN));
    for (size_t i = 0; i < predictions->len; i++) {
        const Prediction *made = &g_array_index(predictions, Prediction, i);
        const Session *session = made->session;
        size_t first = made->first_atom + 1;
        size_t last = made->first_atom + plan->window;
        table_add(table,
                  VALUES(value_text(session->name), value_text(session->participant),
                         value_count(last / plan->window), value_count(first), value_count(last),
                         value_text(tested ? tasks->items[made->truth] : session->task),
                         value_text(tasks->items[made->guess]),
                         value_real(round(made->confidence * 1e6) / 1e6),
                         value_text(tasks->items[made->smoothed]),
                         command_link(table, session->reference, "show --atoms %s:%zu-%zu",
                                      modality_name(plan->modality), first, last)));
    }
    return table;
}

void task_votes_table(Result *result, const Names *tasks, const GArray *predictions)
{
    Table *table = result_add_table(
        result, "each session, by most of its windows",
        COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("task"), COLUMN("predicted"),
                COLUMN("windows", FORMAT_COUNT), COLUMN("agree", FORMAT_PERCENT), OPEN_COLUMN));
    for (size_t first = 0, end = 0; first < predictions->len; first = end) {
        const Session *session = g_array_index(predictions, Prediction, first).session;
        g_autofree size_t *votes = g_new0(size_t, tasks->count);
        size_t winner = 0;
        for (; end < predictions->len &&
               g_array_index(predictions, Prediction, end).session == session;
             end++) {
            size_t task = g_array_index(predictions, Prediction, end).guess;
            winner = ++votes[task] > votes[winner] ? task : winner;
        }
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_text(session->task), value_text(tasks->items[winner]),
                                value_count(end - first),
                                value_real((double)votes[winner] / (double)(end - first)),
                                command_link(table, session->reference, "show")));
    }
}
