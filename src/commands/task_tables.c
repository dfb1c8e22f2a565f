#include "commands/task_tables.h"

#include "commands/activities.h"
#include "learn/metrics.h"

enum { MARKERS_OF_A_TASK = 8 };

/* Of one fold, or of all if that is SIZE_MAX. */
static Confusion *confusion_of(const Recognition *recognition, size_t fold)
{
    Confusion *confusion = confusion_new(recognition->model->tasks->count);
    for (size_t i = 0; i < recognition->predictions->len; i++) {
        const Prediction *made = &g_array_index(recognition->predictions, Prediction, i);
        if (fold == SIZE_MAX || made->fold == fold)
            ++*confusion_cell(confusion, made->truth, made->guess.task);
    }
    return confusion;
}

static void add_score(Result *result, const RecognitionPlan *plan, const Recognition *recognition,
                      const Confusion *all)
{
    g_autofree double *scores = g_new(double, recognition->folds);
    for (size_t fold = 0; fold < recognition->folds; fold++) {
        g_autoptr(Confusion) confusion = confusion_of(recognition, fold);
        scores[fold] = confusion_macro_f1(confusion);
    }
    Spread f1 = spread_of(scores, recognition->folds);
    uint64_t right = 0;
    for (size_t task = 0; task < all->class_count; task++)
        right += *confusion_cell(all, task, task);
    Short title = text_short("%s · %s in %s by participant%s", modality_name(plan->modality),
                             text_quantity(recognition->predictions->len, "window").text,
                             text_quantity(recognition->folds, "fold").text,
                             plan->shuffled ? " · shuffled" : "");
    Table *table = result_add_table(
        result, title.text,
        COLUMNS(COLUMN("model"), COLUMN("modality"), COLUMN("encoding"),
                COLUMN("window", FORMAT_COUNT), COLUMN("f1", FORMAT_SCORE, .heading = "macro F1"),
                COLUMN("f1_sd", FORMAT_SCORE, .heading = "sd"), COLUMN("chance", FORMAT_SCORE),
                COLUMN("accuracy", FORMAT_SCORE), COLUMN("folds", .use = USE_DATA),
                COLUMN("windows", .use = USE_DATA), COLUMN("windows_per_s", .use = USE_DATA),
                OPEN_COLUMN));
    g_autofree char *options = recognition_options(plan);
    table_add(table,
              VALUES(value_text("linear"), value_text(modality_name(plan->modality)),
                     value_text(recognition_encoding(plan).text), value_count(plan->window),
                     value_real(f1.mean), value_real(f1.sd),
                     value_real(1 / (double)all->class_count),
                     value_real((double)right / recognition->predictions->len),
                     value_count(recognition->folds), value_int(recognition->predictions->len),
                     value_real(round(recognition->windows_per_s)),
                     table_printf(table, "windows %s", options)));
}

void task_score_tables(Result *result, const RecognitionPlan *plan, const Recognition *recognition)
{
    g_autoptr(Confusion) all = confusion_of(recognition, SIZE_MAX);
    add_score(result, plan, recognition, all);
    const Names *tasks = recognition->model->tasks;
    g_autofree char *options = recognition_options(plan);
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

void task_markers_table(Result *result, const Lexicon *lexicon, const TaskModel *model)
{
    Table *table = result_add_table(result, "what marks each task",
                                    COLUMNS(COLUMN("task"), COLUMN("id", .quiet = true),
                                            ACTIVITY_COLUMNS(true), COLUMN("weight", FORMAT_RATE),
                                            OPEN_COLUMN, PREVIEW_COLUMN));
    table->chart =
        (Chart){.kind = CHART_BARS, .group = "task", .label = "description", .value = "weight"};
    const Logistic *weights = model->recogniser->model;
    for (size_t task = 0; task < weights->class_count; task++) {
        g_autoptr(GArray) best = g_array_new(false, false, sizeof(Ranked));
        for (Symbol symbol = 0;
             symbol < MIN(weights->feature_count, vocabulary_size(lexicon->vocabulary)); symbol++)
            if (weights->weights[symbol * weights->class_count + task] > 0)
                g_array_append_vals(
                    best, &(Ranked){symbol, weights->weights[symbol * weights->class_count + task]},
                    1);
        ranked_keep_best(best, MARKERS_OF_A_TASK);
        for (size_t i = 0; i < best->len; i++) {
            Ranked ranked = g_array_index(best, Ranked, i);
            g_auto(Activity) activity = lexicon_activity(lexicon, ranked.symbol);
            table_add(table,
                      VALUES(value_text(model->tasks->items[task]), value_text(activity.id.text),
                             ACTIVITY_CELLS(&activity), value_real(ranked.score),
                             ACTIVITY_LINKS(table, &activity, NULL)));
        }
    }
}

Table *task_windows_table(Result *result, const char *title, const TaskModel *model,
                          const GArray *predictions)
{
    Table *table = result_add_table(
        result, title,
        COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("window", FORMAT_NUMBER),
                COLUMN("first_atom", .use = USE_DATA), COLUMN("last_atom", .use = USE_DATA),
                COLUMN("task"), COLUMN("predicted"), COLUMN("confidence", FORMAT_PERCENT),
                OPEN_COLUMN));
    for (size_t i = 0; i < predictions->len; i++) {
        const Prediction *made = &g_array_index(predictions, Prediction, i);
        const Session *session = made->session;
        size_t first = made->first_atom + 1;
        size_t last = made->first_atom + model->window;
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_count(last / model->window), value_count(first),
                                value_count(last), value_text(session->task),
                                value_text(model->tasks->items[made->guess.task]),
                                value_real(made->guess.confidence),
                                command_link(table, session->reference, "show --atoms %s:%zu-%zu",
                                             modality_name(model->modality), first, last)));
    }
    return table;
}

void task_votes_table(Result *result, const TaskModel *model, const GArray *predictions)
{
    Table *table = result_add_table(
        result, "each session, by most of its windows",
        COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("task"), COLUMN("predicted"),
                COLUMN("windows", FORMAT_COUNT), COLUMN("agree", FORMAT_PERCENT), OPEN_COLUMN));
    for (size_t first = 0, end = 0; first < predictions->len; first = end) {
        const Session *session = g_array_index(predictions, Prediction, first).session;
        g_autofree size_t *votes = g_new0(size_t, model->tasks->count);
        size_t winner = 0;
        for (; end < predictions->len &&
               g_array_index(predictions, Prediction, end).session == session;
             end++) {
            size_t task = g_array_index(predictions, Prediction, end).guess.task;
            winner = ++votes[task] > votes[winner] ? task : winner;
        }
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_text(session->task), value_text(model->tasks->items[winner]),
                                value_count(end - first),
                                value_real((double)votes[winner] / (double)(end - first)),
                                command_link(table, session->reference, "show")));
    }
}
