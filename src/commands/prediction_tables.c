#include "commands/prediction_tables.h"

#include "stats/metrics.h"
#include "stats/significance.h"

enum { SECONDS = TOP_K }; /* stands where a top would */

/* One figure of each fold that has it. The caller frees them. */
static GArray *figures_of(const PredictionResult *evaluation, PredictionMethod method,
                          PredictionInput input, size_t top)
{
    GArray *figures = g_array_sized_new(false, false, sizeof(double), 1);
    for (size_t fold = 0; fold < evaluation->folds; fold++) {
        const FoldScore *scores = evaluation->scores[fold][method];
        if (scores[input].points > 0)
            g_array_append_vals(
                figures,
                top == SECONDS ? &scores[input].seconds : &scores[input].top_k_accuracy[top], 1);
    }
    return figures;
}

static DataSample as_group(const GArray *figures)
{
    return (DataSample){&g_array_index(figures, double, 0), figures->len};
}

/* Some methods have a guesser of an earlier one. */
static bool repeats(const PredictionResult *evaluation, PredictionMethod method,
                    PredictionInput input)
{
    bool with_forest = evaluation->methods & 1U << METHOD_FOREST;
    return with_forest && ((method == METHOD_BLEND && input == FROM_GAZE) ||
                           (method == METHOD_BASIC_GAZE && input == FROM_ACTIONS));
}

static Value method_link(const CommandContext *context, Table *table, PredictionMethod method)
{
    g_autoptr(Invocation) one = invocation_copy(context->invocation);
    invocation_drop_mutating_options(one);
    for (const Option *const *option = global_options; *option; option++)
        invocation_set(one, (*option)->name, NULL);
    invocation_set(one, "model", method_name(method));
    g_autofree char *line = invocation_to_line(one);
    return option_given(context, "model") ? value_null() : table_printf(table, "%s", line);
}

static void add_scores(const CommandContext *context, PredictionTarget target,
                       const PredictionResult *evaluation)
{
    SmallString title = small_printf(
        "%s · %s · %s · %s", target == TARGET_NEXT ? "next action" : "intent",
        text_quantity(evaluation->points, "point").text,
        text_quantity(evaluation->classes, target == TARGET_NEXT ? "action" : "task").text,
        text_quantity(evaluation->folds, "fold").text);
    Table *table = result_add_table(context->result, title.text,
                                    COLUMNS(COLUMN("model"), COLUMN("input"),
                                            COLUMN("top1", FORMAT_SCORE, .heading = "top 1"),
                                            COLUMN("top1_sd", FORMAT_SCORE, .heading = "sd"),
                                            COLUMN("top2", FORMAT_SCORE, .heading = "top 2"),
                                            COLUMN("top3", FORMAT_SCORE, .heading = "top 3"),
                                            COLUMN("fit_seconds", FORMAT_RATE, .heading = "fit, s",
                                                   .dim = true, .optional = true),
                                            OPEN_COLUMN));
    table->chart = (Chart){.kind = CHART_BARS,
                           .group = "model",
                           .label = "input",
                           .value = "top1",
                           .error = "top1_sd"};
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++) {
        for (size_t i = 0; evaluation->methods & 1U << method && i < PREDICTION_INPUT_COUNT; i++) {
            PredictionInput input =
                (PredictionInput)(method == METHOD_BLEND ? (i + FROM_BOTH) % PREDICTION_INPUT_COUNT
                                                         : i); /* the default comes first */
            g_autoptr(GArray) first = figures_of(evaluation, method, input, 0);
            g_autoptr(GArray) second = figures_of(evaluation, method, input, 1);
            g_autoptr(GArray) third = figures_of(evaluation, method, input, 2);
            g_autoptr(GArray) seconds = figures_of(evaluation, method, input, SECONDS);
            if (first->len == 0 || repeats(evaluation, method, input))
                continue;
            MeanSd top = mean_sd(as_group(first).values, first->len);
            table_add(table,
                      VALUES(value_text(method_name(method)),
                             value_text(prediction_input_name(input)), value_real(top.mean),
                             value_real(top.sd), value_real(sample_mean(as_group(second))),
                             value_real(sample_mean(as_group(third))),
                             value_real(round(sample_median(as_group(seconds)) * 1000) / 1000),
                             method_link(context, table, method)));
        }
    }
}

static void add_folds(const CommandContext *context, const PredictionResult *evaluation,
                      PredictionMethod method)
{
    Table *table = result_add_table(
        context->result, "each fold",
        COLUMNS(COLUMN("participants"), COLUMN("input"), COLUMN("points", FORMAT_COUNT),
                COLUMN("top1", FORMAT_SCORE, .heading = "top 1"),
                COLUMN("top2", FORMAT_SCORE, .heading = "top 2", .optional = true),
                COLUMN("top3", FORMAT_SCORE, .heading = "top 3"), COLUMN("trees", FORMAT_COUNT),
                COLUMN("depth", FORMAT_COUNT),
                COLUMN("gaze_weight", FORMAT_NUMBER, .heading = "gaze")));
    table->row_limit = 15;
    for (size_t fold = 0; fold < evaluation->folds; fold++) {
        for (PredictionInput input = 0; input < PREDICTION_INPUT_COUNT; input++) {
            const FoldScore *score = &evaluation->scores[fold][method][input];
            if (score->points > 0)
                table_add(
                    table,
                    VALUES(value_text(((GString *)evaluation->participants->pdata[fold])->str),
                           value_text(prediction_input_name(input)), value_count(score->points),
                           value_real(score->top_k_accuracy[0]),
                           value_real(score->top_k_accuracy[1]),
                           value_real(score->top_k_accuracy[2]),
                           value_count_or_null(score->size.trees),
                           value_count_or_null(score->size.depth), value_real(score->gaze_weight)));
        }
    }
}

/* Methods by sources, with a figure for each fold in each cell. */
typedef struct {
    PredictionMethod methods[METHOD_COUNT];
    size_t rows, columns;
    GPtrArray *figures;
    DataSample cells[METHOD_COUNT * PREDICTION_INPUT_COUNT];
} Design;

static Design design_of(const PredictionResult *evaluation, size_t top)
{
    Design design = {.figures = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++)
        if (evaluation->methods & 1U << method)
            design.methods[design.rows++] = method;
    g_autoptr(GArray) uses_gaze = figures_of(evaluation, design.methods[0], FROM_GAZE, 0);
    design.columns = uses_gaze->len > 1 ? PREDICTION_INPUT_COUNT : 1;
    for (size_t i = 0; i < design.rows * design.columns; i++) {
        g_ptr_array_add(design.figures, figures_of(evaluation, design.methods[i / design.columns],
                                                   (PredictionInput)(i % design.columns), top));
        design.cells[i] = as_group(design.figures->pdata[i]);
    }
    return design;
}

static void add_anova(Result *result, const PredictionResult *evaluation)
{
    Table *table = result_add_table(result, "ANOVA over folds",
                                    COLUMNS(COLUMN("top", FORMAT_COUNT), COLUMN("effect"),
                                            COLUMN("f", FORMAT_RATE, .heading = "F"),
                                            COLUMN("df_effect", FORMAT_COUNT, .heading = "df"),
                                            COLUMN("df_within", FORMAT_COUNT, .heading = "df"),
                                            COLUMN("p", FORMAT_P_VALUE)));
    static const char *const names[] = {"model", "input", "interaction"};
    for (size_t top = 0; top < TOP_K; top++) {
        Design design = design_of(evaluation, top);
        Anova effects[3];
        anova_two_way(design.cells, design.rows, design.columns, effects);
        for (size_t i = 0; i < G_N_ELEMENTS(effects); i++)
            if (effects[i].between > 0)
                table_add(table, VALUES(value_count(top + 1), value_text(names[i]),
                                        value_real(effects[i].f), value_count(effects[i].between),
                                        value_count(effects[i].within), value_real(effects[i].p)));
        g_ptr_array_unref(design.figures);
    }
}

static Value cell_name(Table *table, const Design *design, size_t cell)
{
    return table_printf(table, "%s %s", method_name(design->methods[cell / design->columns]),
                        prediction_input_name((PredictionInput)(cell % design->columns)));
}

/* The family is all pairs of cells; those that share a method or a source are listed. */
static void add_tukey(Result *result, const PredictionResult *evaluation)
{
    Table *table = result_add_table(result, "Tukey HSD, top 1",
                                    COLUMNS(COLUMN("higher"), COLUMN("lower"),
                                            COLUMN("difference", FORMAT_SCORE, .heading = "by"),
                                            COLUMN("p", FORMAT_P_VALUE)));
    Design design = design_of(evaluation, 0);
    size_t count = design.rows * design.columns;
    Anova anova = anova_one_way(design.cells, count);
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++) {
            PredictionMethod methods[] = {design.methods[a / design.columns],
                                          design.methods[b / design.columns]};
            PredictionInput sources[] = {(PredictionInput)(a % design.columns),
                                         (PredictionInput)(b % design.columns)};
            if (methods[0] != methods[1] &&
                (sources[0] != sources[1] || repeats(evaluation, methods[0], sources[0]) ||
                 repeats(evaluation, methods[1], sources[1])))
                continue;
            double difference = sample_mean(design.cells[a]) - sample_mean(design.cells[b]);
            table_add(table, VALUES(cell_name(table, &design, difference < 0 ? b : a),
                                    cell_name(table, &design, difference < 0 ? a : b),
                                    value_real(fabs(difference)),
                                    value_real(tukey_p(anova, design.cells[a], design.cells[b]))));
        }
    }
    g_ptr_array_unref(design.figures);
}

void prediction_tables(const CommandContext *context, PredictionTarget target,
                       const PredictionResult *evaluation)
{
    add_scores(context, target, evaluation);
    add_anova(context->result, evaluation);
    add_tukey(context->result, evaluation);
    if (option_given(context, "model"))
        add_folds(context, evaluation, method_named(option_text(context, "model")));
}
