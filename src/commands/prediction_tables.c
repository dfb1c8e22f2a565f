#include "commands/prediction_tables.h"

#include "analysis/prediction/comparison.h"
#include "commands/completed_runs.h"

/* Files have an input's short name (A, G or AG), and screens this word. */
static const char *const input_words[PREDICTION_INPUT_COUNT] = {
    [FROM_ACTIONS] = "actions", [FROM_GAZE] = "gaze", [FROM_BOTH] = "both"};

#define INPUT_COLUMNS                                                                              \
    COLUMN("input", .use = USE_DATA), COLUMN("input_word", .use = USE_DISPLAY, .heading = "input")
#define INPUT_CELLS(input) value_text(prediction_input_name(input)), value_text(input_words[input])

/* A cell that opens the same command for one method. */
static Value method_link(const CommandContext *context, Table *table, PredictionMethod method)
{
    if (option_given(context, "model"))
        return value_null();
    g_autoptr(Invocation) invocation = repeatable_invocation(context);
    invocation_set(invocation, "model", method_name(method));
    g_autofree char *line = invocation_to_line(invocation);
    return table_printf(table, "%s", line);
}

static void add_scores(const CommandContext *context, const PredictionEvaluation *evaluation)
{
    PredictionTarget target = evaluation->config.target;
    size_t classes = prediction_dataset_classes(evaluation->dataset, target)->count;
    SmallString title =
        small_printf("%s · %s · %s · %s", target == TARGET_NEXT ? "next action" : "intent",
                     text_quantity(evaluation->points, "point").text,
                     text_quantity(classes, target == TARGET_NEXT ? "action" : "task").text,
                     text_quantity(evaluation->folds, "fold").text);
    Table *table = result_add_table(context->result, title.text,
                                    COLUMNS(COLUMN("model"), INPUT_COLUMNS,
                                            COLUMN("top1", FORMAT_SCORE, .heading = "top 1"),
                                            COLUMN("top1_sd", FORMAT_SCORE, .heading = "sd"),
                                            COLUMN("top2", FORMAT_SCORE, .heading = "top 2"),
                                            COLUMN("top3", FORMAT_SCORE, .heading = "top 3"),
                                            COLUMN("fit_seconds", FORMAT_RATE, .heading = "fit, s",
                                                   .dim = true, .optional = true),
                                            OPEN_COLUMN));
    table->chart = (Chart){.kind = CHART_BARS,
                           .group = "model",
                           .label = "input_word",
                           .value = "top1",
                           .error = "top1_sd",
                           .value_title = "top-1 accuracy",
                           .error_title = "SD over folds"};
    g_autoptr(GArray) summaries = prediction_summaries(evaluation);
    for (size_t i = 0; i < summaries->len; i++) {
        const MethodSummary *row = &g_array_index(summaries, MethodSummary, i);
        table_add(table,
                  VALUES(value_text(method_name(row->cell.method)), INPUT_CELLS(row->cell.input),
                         value_real(row->top1.mean), value_real(row->top1.sd),
                         value_real(row->top2), value_real(row->top3),
                         value_real(round(row->seconds * 1000) / 1000),
                         method_link(context, table, row->cell.method)));
    }
}

static void add_anova(Result *result, const PredictionEvaluation *evaluation)
{
    Table *table = result_add_table(result, "ANOVA over folds",
                                    COLUMNS(COLUMN("top", FORMAT_COUNT), COLUMN("effect"),
                                            COLUMN("f", FORMAT_RATE, .heading = "F"),
                                            COLUMN("df_effect", FORMAT_COUNT, .heading = "df"),
                                            COLUMN("df_within", FORMAT_COUNT, .heading = "df"),
                                            COLUMN("p", FORMAT_P_VALUE)));
    static const char *const names[TWO_WAY_EFFECTS] = {"model", "input", "interaction"};
    for (size_t k = 0; k < TOP_K; k++) {
        Anova effects[TWO_WAY_EFFECTS];
        prediction_anova(evaluation, k, effects);
        for (size_t i = 0; i < TWO_WAY_EFFECTS; i++)
            if (effects[i].between > 0)
                table_add(table, VALUES(value_count(k + 1), value_text(names[i]),
                                        value_real(effects[i].f), value_count(effects[i].between),
                                        value_count(effects[i].within), value_real(effects[i].p)));
    }
}

static Value cell_name(Table *table, MethodInput cell)
{
    return table_printf(table, "%s %s", method_name(cell.method),
                        prediction_input_name(cell.input));
}

static Value cell_words(Table *table, MethodInput cell)
{
    return table_printf(table, "%s, %s", method_name(cell.method), input_words[cell.input]);
}

static void add_tukey(Result *result, const PredictionEvaluation *evaluation)
{
    Table *table = result_add_table(
        result, "Tukey HSD, top 1",
        COLUMNS(COLUMN("higher", .use = USE_DATA), COLUMN("lower", .use = USE_DATA),
                COLUMN("higher_words", .use = USE_DISPLAY, .heading = "higher"),
                COLUMN("lower_words", .use = USE_DISPLAY, .heading = "lower"),
                COLUMN("difference", FORMAT_SCORE, .heading = "by"), COLUMN("p", FORMAT_P_VALUE)));
    g_autoptr(GArray) differences = prediction_differences(evaluation);
    for (size_t i = 0; i < differences->len; i++) {
        const MethodDifference *row = &g_array_index(differences, MethodDifference, i);
        table_add(table, VALUES(cell_name(table, row->higher), cell_name(table, row->lower),
                                cell_words(table, row->higher), cell_words(table, row->lower),
                                value_real(row->difference), value_real(row->p)));
    }
}

static void add_folds(Result *result, const PredictionEvaluation *evaluation,
                      PredictionMethod method)
{
    Table *table = result_add_table(
        result, "each fold",
        COLUMNS(COLUMN("participants", .use = USE_DATA),
                COLUMN("who", .use = USE_DISPLAY, .heading = "participants"), INPUT_COLUMNS,
                COLUMN("points", FORMAT_COUNT), COLUMN("top1", FORMAT_SCORE, .heading = "top 1"),
                COLUMN("top2", FORMAT_SCORE, .heading = "top 2", .optional = true),
                COLUMN("top3", FORMAT_SCORE, .heading = "top 3"), COLUMN("trees", FORMAT_COUNT),
                COLUMN("depth", FORMAT_COUNT),
                COLUMN("gaze_weight", FORMAT_NUMBER, .heading = "gaze")));
    table->row_limit = 15;
    for (size_t fold = 0; fold < evaluation->folds; fold++) {
        g_autofree char *participants = prediction_fold_participants(evaluation, fold);
        for (PredictionInput input = 0; input < PREDICTION_INPUT_COUNT; input++) {
            const FoldScore *score = &evaluation->scores[fold].of[method][input];
            const double *accuracy = score->top_k_accuracy;
            if (score->points > 0)
                table_add(table, VALUES(value_text(participants),
                                        value_text(text_excerpt(participants).text),
                                        INPUT_CELLS(input), value_count(score->points),
                                        value_real(accuracy[0]), value_real(accuracy[1]),
                                        value_real(accuracy[2]), value_count_or_null(score->trees),
                                        value_count_or_null(score->depth),
                                        value_real(score->gaze_weight)));
        }
    }
}

void prediction_tables(const CommandContext *context, const PredictionEvaluation *evaluation)
{
    add_scores(context, evaluation);
    size_t actions = sequences_total(evaluation->dataset->sequences);
    if (2 * evaluation->points < actions)
        result_note(context->result,
                    "only %s of the %s are tested; each needs seven before it in its session",
                    text_count((int64_t)evaluation->points).text,
                    text_quantity(actions, "action").text);
    add_anova(context->result, evaluation);
    add_tukey(context->result, evaluation);
    if (option_given(context, "model"))
        add_folds(context->result, evaluation, method_named(option_text(context, "model")));
}
