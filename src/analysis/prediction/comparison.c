#include "analysis/prediction/comparison.h"

enum { MAX_CELLS = METHOD_COUNT * PREDICTION_INPUT_COUNT };

/* The top-(k + 1) accuracy of each fold that has a score, as an array of double. */
static GArray *fold_accuracies(const PredictionEvaluation *evaluation, MethodInput cell, size_t k)
{
    GArray *accuracies = g_array_new(false, false, sizeof(double));
    for (size_t fold = 0; fold < evaluation->folds; fold++) {
        const FoldScore *score = &evaluation->scores[fold].of[cell.method][cell.input];
        if (score->points > 0)
            g_array_append_vals(accuracies, &score->top_k_accuracy[k], 1);
    }
    return accuracies;
}

static double median_seconds(const PredictionEvaluation *evaluation, MethodInput cell)
{
    g_autoptr(GArray) seconds = g_array_new(false, false, sizeof(double));
    for (size_t fold = 0; fold < evaluation->folds; fold++) {
        const FoldScore *score = &evaluation->scores[fold].of[cell.method][cell.input];
        if (score->points > 0)
            g_array_append_vals(seconds, &score->seconds, 1);
    }
    return sample_median(sample_of_array(seconds));
}

/* Whether the cell's classifier is one that the forest method also reports. */
static bool repeats_forest(const PredictionEvaluation *evaluation, MethodInput cell)
{
    return evaluation->config.methods & METHOD_BIT(METHOD_FOREST) && cell.method != METHOD_FOREST &&
           cell.input != FROM_BOTH &&
           method_classifier(cell.method, cell.input) ==
               method_classifier(METHOD_FOREST, cell.input);
}

static void add_summary(GArray *summaries, const PredictionEvaluation *evaluation, MethodInput cell)
{
    g_autoptr(GArray) top1 = fold_accuracies(evaluation, cell, 0);
    g_autoptr(GArray) top2 = fold_accuracies(evaluation, cell, 1);
    g_autoptr(GArray) top3 = fold_accuracies(evaluation, cell, 2);
    if (top1->len == 0 || repeats_forest(evaluation, cell))
        return;
    MethodSummary summary = {.cell = cell,
                             .top1 = sample_mean_sd(sample_of_array(top1)),
                             .top2 = sample_mean(sample_of_array(top2)),
                             .top3 = sample_mean(sample_of_array(top3)),
                             .seconds = median_seconds(evaluation, cell)};
    g_array_append_val(summaries, summary);
}

GArray *prediction_summaries(const PredictionEvaluation *evaluation)
{
    static const PredictionInput both_first[] = {FROM_BOTH, FROM_ACTIONS, FROM_GAZE};
    static const PredictionInput both_last[] = {FROM_ACTIONS, FROM_GAZE, FROM_BOTH};
    GArray *summaries = g_array_new(false, false, sizeof(MethodSummary));
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++) {
        if (!(evaluation->config.methods & METHOD_BIT(method)))
            continue;
        const PredictionInput *inputs = method == METHOD_BLEND ? both_first : both_last;
        for (size_t i = 0; i < PREDICTION_INPUT_COUNT; i++)
            add_summary(summaries, evaluation, (MethodInput){method, inputs[i]});
    }
    return summaries;
}

/* The factorial design of methods (rows) by inputs (columns), in row-major order. */
typedef struct {
    size_t rows, columns;
    MethodInput cells[MAX_CELLS];
    DataSample samples[MAX_CELLS]; /* each cell's accuracy in each fold */
    GPtrArray *arrays;             /* owns the samples' values */
} Design;

static void design_clear(Design *design)
{
    g_ptr_array_unref(design->arrays);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Design, design_clear)

static Design design_new(const PredictionEvaluation *evaluation, size_t k)
{
    PredictionMethods methods = evaluation->config.methods;
    g_autoptr(GArray) gaze =
        fold_accuracies(evaluation, (MethodInput){first_method(methods), FROM_GAZE}, 0);
    Design design = {.columns = gaze->len > 1 ? PREDICTION_INPUT_COUNT : 1,
                     .arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++) {
        if (!(methods & METHOD_BIT(method)))
            continue;
        for (PredictionInput input = 0; input < design.columns; input++) {
            size_t index = design.rows * design.columns + input;
            design.cells[index] = (MethodInput){method, input};
            GArray *accuracies = fold_accuracies(evaluation, design.cells[index], k);
            g_ptr_array_add(design.arrays, accuracies);
            design.samples[index] = sample_of_array(accuracies);
        }
        design.rows++;
    }
    return design;
}

void prediction_anova(const PredictionEvaluation *evaluation, size_t k,
                      Anova effects[TWO_WAY_EFFECTS])
{
    g_auto(Design) design = design_new(evaluation, k);
    anova_two_way(design.samples, design.rows, design.columns, effects);
}

static bool is_listed(const PredictionEvaluation *evaluation, MethodInput a, MethodInput b)
{
    return a.method == b.method ||
           (a.input == b.input && !repeats_forest(evaluation, a) && !repeats_forest(evaluation, b));
}

GArray *prediction_differences(const PredictionEvaluation *evaluation)
{
    g_auto(Design) design = design_new(evaluation, 0);
    size_t count = design.rows * design.columns;
    Anova anova = anova_one_way(design.samples, count);
    GArray *differences = g_array_new(false, false, sizeof(MethodDifference));
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++) {
            if (!is_listed(evaluation, design.cells[a], design.cells[b]))
                continue;
            TukeyPair pair = tukey_compare(anova, design.samples, a, b);
            MethodDifference difference = {design.cells[pair.higher], design.cells[pair.lower],
                                           pair.difference, pair.p};
            g_array_append_val(differences, difference);
        }
    }
    return differences;
}
