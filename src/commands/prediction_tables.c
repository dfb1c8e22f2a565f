#include "commands/prediction_tables.h"

#include "learn/metrics.h"
#include "learn/significance.h"

enum { SECONDS = TOPS }; /* stands where a top would */

/* One figure of each fold that has it. The caller frees them. */
static GArray *figures_of(const Trial *trial, Method method, Source source, size_t top)
{
    GArray *figures = g_array_sized_new(false, false, sizeof(double), 1);
    for (size_t fold = 0; fold < trial->folds; fold++) {
        const FoldScore *scores = trial->scores[fold][method];
        if (scores[source].points > 0)
            g_array_append_vals(
                figures, top == SECONDS ? &scores[source].seconds : &scores[source].tops[top], 1);
    }
    return figures;
}

static Group as_group(const GArray *figures)
{
    return (Group){&g_array_index(figures, double, 0), figures->len};
}

/* Some methods have a guesser of an earlier one. */
static bool repeats(const Trial *trial, Method method, Source source)
{
    bool with_forest = trial->methods & 1U << METHOD_FOREST;
    return with_forest && ((method == METHOD_BLEND && source == FROM_GAZE) ||
                           (method == METHOD_BASIC_GAZE && source == FROM_ACTIONS));
}

static Value method_link(const Call *call, Table *table, Method method)
{
    g_autoptr(Invocation) one = invocation_copy(call->invocation);
    invocation_drop_once(one);
    for (const Option *const *option = global_options; *option; option++)
        invocation_set(one, (*option)->name, NULL);
    invocation_set(one, "model", method_name(method));
    g_autofree char *line = invocation_line(one);
    return call_flag(call, "model") ? value_null() : table_printf(table, "%s", line);
}

static void add_scores(const Call *call, Aim aim, const Trial *trial)
{
    Short title =
        text_short("%s · %s · %s · %s", aim == AIM_NEXT ? "next action" : "intent",
                   text_quantity(trial->points, "point").text,
                   text_quantity(trial->classes, aim == AIM_NEXT ? "action" : "task").text,
                   text_quantity(trial->folds, "fold").text);
    Table *table = result_add_table(call->result, title.text,
                                    COLUMNS(COLUMN("model"), COLUMN("input"),
                                            COLUMN("top1", FORMAT_SCORE, .heading = "top 1"),
                                            COLUMN("top1_sd", FORMAT_SCORE, .heading = "sd"),
                                            COLUMN("top2", FORMAT_SCORE, .heading = "top 2"),
                                            COLUMN("top3", FORMAT_SCORE, .heading = "top 3"),
                                            COLUMN("fit_seconds", FORMAT_RATE, .heading = "fit, s",
                                                   .quiet = true, .spare = true),
                                            OPEN_COLUMN));
    table->chart = (Chart){.kind = CHART_BARS,
                           .group = "model",
                           .label = "input",
                           .value = "top1",
                           .error = "top1_sd"};
    for (Method method = 0; method < METHODS; method++) {
        for (size_t i = 0; trial->methods & 1U << method && i < SOURCES; i++) {
            Source source = (Source)(method == METHOD_BLEND ? (i + FROM_BOTH) % SOURCES
                                                            : i); /* the default comes first */
            g_autoptr(GArray) first = figures_of(trial, method, source, 0);
            g_autoptr(GArray) second = figures_of(trial, method, source, 1);
            g_autoptr(GArray) third = figures_of(trial, method, source, 2);
            g_autoptr(GArray) seconds = figures_of(trial, method, source, SECONDS);
            if (first->len == 0 || repeats(trial, method, source))
                continue;
            Spread top = spread_of(as_group(first).values, first->len);
            table_add(table,
                      VALUES(value_text(method_name(method)), value_text(source_name(source)),
                             value_real(top.mean), value_real(top.sd),
                             value_real(group_mean(as_group(second))),
                             value_real(group_mean(as_group(third))),
                             value_real(round(group_median(as_group(seconds)) * 1000) / 1000),
                             method_link(call, table, method)));
        }
    }
}

static void add_folds(const Call *call, const Trial *trial, Method method)
{
    Table *table = result_add_table(
        call->result, "each fold",
        COLUMNS(COLUMN("participants"), COLUMN("input"), COLUMN("points", FORMAT_COUNT),
                COLUMN("top1", FORMAT_SCORE, .heading = "top 1"),
                COLUMN("top2", FORMAT_SCORE, .heading = "top 2", .spare = true),
                COLUMN("top3", FORMAT_SCORE, .heading = "top 3"), COLUMN("trees", FORMAT_COUNT),
                COLUMN("depth", FORMAT_COUNT),
                COLUMN("gaze_weight", FORMAT_NUMBER, .heading = "gaze")));
    table->glimpse = 15;
    for (size_t fold = 0; fold < trial->folds; fold++) {
        for (Source source = 0; source < SOURCES; source++) {
            const FoldScore *score = &trial->scores[fold][method][source];
            if (score->points > 0)
                table_add(table,
                          VALUES(value_text(((GString *)trial->participants->pdata[fold])->str),
                                 value_text(source_name(source)), value_count(score->points),
                                 value_real(score->tops[0]), value_real(score->tops[1]),
                                 value_real(score->tops[2]), value_tally(score->size.trees),
                                 value_tally(score->size.depth), value_real(score->weight)));
        }
    }
}

/* Methods by sources, with a figure for each fold in each cell. */
typedef struct {
    Method methods[METHODS];
    size_t rows, columns;
    GPtrArray *figures;
    Group cells[METHODS * SOURCES];
} Design;

static Design design_of(const Trial *trial, size_t top)
{
    Design design = {.figures = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    for (Method method = 0; method < METHODS; method++)
        if (trial->methods & 1U << method)
            design.methods[design.rows++] = method;
    g_autoptr(GArray) of_gaze = figures_of(trial, design.methods[0], FROM_GAZE, 0);
    design.columns = of_gaze->len > 1 ? SOURCES : 1;
    for (size_t i = 0; i < design.rows * design.columns; i++) {
        g_ptr_array_add(design.figures, figures_of(trial, design.methods[i / design.columns],
                                                   (Source)(i % design.columns), top));
        design.cells[i] = as_group(design.figures->pdata[i]);
    }
    return design;
}

static void add_anova(Result *result, const Trial *trial)
{
    Table *table = result_add_table(result, "ANOVA over folds",
                                    COLUMNS(COLUMN("top", FORMAT_COUNT), COLUMN("effect"),
                                            COLUMN("f", FORMAT_RATE, .heading = "F"),
                                            COLUMN("df_effect", FORMAT_COUNT, .heading = "df"),
                                            COLUMN("df_within", FORMAT_COUNT, .heading = "df"),
                                            COLUMN("p", FORMAT_CHANCE)));
    static const char *const names[] = {"model", "input", "interaction"};
    for (size_t top = 0; top < TOPS; top++) {
        Design design = design_of(trial, top);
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
                        source_name((Source)(cell % design->columns)));
}

/* The family is all pairs of cells; those that share a method or a source are listed. */
static void add_tukey(Result *result, const Trial *trial)
{
    Table *table = result_add_table(result, "Tukey HSD, top 1",
                                    COLUMNS(COLUMN("higher"), COLUMN("lower"),
                                            COLUMN("difference", FORMAT_SCORE, .heading = "by"),
                                            COLUMN("p", FORMAT_CHANCE)));
    Design design = design_of(trial, 0);
    size_t count = design.rows * design.columns;
    Anova anova = anova_one_way(design.cells, count);
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++) {
            Method methods[] = {design.methods[a / design.columns],
                                design.methods[b / design.columns]};
            Source sources[] = {(Source)(a % design.columns), (Source)(b % design.columns)};
            if (methods[0] != methods[1] &&
                (sources[0] != sources[1] || repeats(trial, methods[0], sources[0]) ||
                 repeats(trial, methods[1], sources[1])))
                continue;
            double difference = group_mean(design.cells[a]) - group_mean(design.cells[b]);
            table_add(table, VALUES(cell_name(table, &design, difference < 0 ? b : a),
                                    cell_name(table, &design, difference < 0 ? a : b),
                                    value_real(fabs(difference)),
                                    value_real(tukey_p(anova, design.cells[a], design.cells[b]))));
        }
    }
    g_ptr_array_unref(design.figures);
}

void prediction_tables(const Call *call, Aim aim, const Trial *trial)
{
    add_scores(call, aim, trial);
    add_anova(call->result, trial);
    add_tukey(call->result, trial);
    if (call_flag(call, "model"))
        add_folds(call, trial, method_named(call_text(call, "model")));
}
