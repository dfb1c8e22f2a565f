/* The paper's classifiers: random forests, and naive Bayes. */
#include "prediction/inputs.h"

#include "learn/bayes.h"
#include "learn/probabilities.h"

enum { GRID = 3 };

static const size_t grid_trees[GRID] = {10, 50, 100};
static const size_t grid_depths[GRID] = {10, 20, 30};

typedef struct {
    Guesser guesser;
    GArray *columns; /* or NULL for all */
    Forest *forest;  /* one of these two is set */
    Bayes *bayes;
} Classic;

static Classic *classic_new(const GuesserKind *kind, const Tuning *tuning, size_t classes,
                            const GArray *columns)
{
    Classic *classic = g_new(Classic, 1);
    *classic =
        (Classic){{kind, *tuning, classes},
                  .columns = kind->reads == READS_GAZE ? g_array_copy((GArray *)columns) : NULL};
    return classic;
}

static void classic_free(Guesser *guesser)
{
    Classic *classic = (Classic *)guesser;
    g_clear_pointer(&classic->columns, g_array_unref);
    g_clear_pointer(&classic->forest, forest_free);
    g_clear_pointer(&classic->bayes, bayes_free);
    g_free(classic);
}

/* A size that is yet to be chosen is grown to the largest of the grid, which holds all the others.
 */
static Guesser *fit_forest(const GuesserKind *kind, const Lessons *lessons, const Tuning *tuning,
                           Job *job, GError **error)
{
    size_t classes = trails_classes(lessons->trails, lessons->aim)->count;
    g_auto(Dense) inputs = lessons_inputs(lessons, kind->reads);
    g_autofree uint32_t *truths = lessons_truths(lessons);
    ForestSize size = tuning->size;
    ForestRecipe recipe = {{size.trees ? size.trees : grid_trees[GRID - 1],
                            size.depth ? size.depth : grid_depths[GRID - 1]},
                           size.depth == 0,
                           kind->reads == READS_ACTIONS,
                           lessons->seed};
    Forest *forest = forest_fit(inputs, truths, classes, recipe, job, error);
    if (!forest)
        return NULL;
    Classic *classic = classic_new(kind, tuning, classes, lessons->columns);
    classic->forest = forest;
    return &classic->guesser;
}

/* By Brier's score, which tells sizes apart on far fewer points than accuracy does. */
static bool tune_forest(Guesser *guesser, const Lessons *held_out, Job *job, GError **error)
{
    const Classic *classic = (Classic *)guesser;
    ForestSize fixed = guesser->tuning.size;
    g_auto(Dense) inputs = lessons_inputs(held_out, guesser->kind->reads);
    g_autofree uint32_t *truths = lessons_truths(held_out);
    g_auto(Dense) rows =
        dense_new(MIN(points_at_once(guesser->classes), inputs.rows), guesser->classes);
    double least = INFINITY;
    for (size_t t = 0; t < (fixed.trees ? 1 : GRID); t++) {
        for (size_t d = 0; d < (fixed.depth ? 1 : GRID); d++) {
            ForestSize size = {fixed.trees ? fixed.trees : grid_trees[t],
                               fixed.depth ? fixed.depth : grid_depths[d]};
            double errors = 0;
            for (size_t first = 0; first < inputs.rows; first += rows.rows) {
                Dense some = {dense_row(inputs, first), MIN(inputs.rows - first, rows.rows),
                              inputs.columns};
                forest_guess(classic->forest, size, some, rows, job);
                for (size_t i = 0; i < some.rows; i++)
                    errors +=
                        probabilities_error(dense_row(rows, i), rows.columns, truths[first + i]);
            }
            guesser->tuning.size = errors < least ? size : guesser->tuning.size;
            least = MIN(least, errors);
        }
    }
    return job_check(job, error);
}

static Guesser *fit_bayes(const GuesserKind *kind, const Lessons *lessons, const Tuning *tuning,
                          Job *job G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    size_t classes = trails_classes(lessons->trails, lessons->aim)->count;
    g_auto(Dense) inputs = lessons_inputs(lessons, kind->reads);
    g_autofree uint32_t *truths = lessons_truths(lessons);
    Classic *classic = classic_new(kind, tuning, classes, lessons->columns);
    classic->bayes = (kind->reads == READS_ACTIONS ? bayes_fit_counts
                                                   : bayes_fit_normal)(inputs, truths, classes);
    return &classic->guesser;
}

static void guess(Guesser *guesser, const Trails *trails, const Point *points, Dense rows, Job *job)
{
    const Classic *classic = (Classic *)guesser;
    g_auto(Dense) inputs =
        inputs_at(trails, guesser->kind->reads, classic->columns, points, rows.rows);
    ForestSize size = guesser->tuning.size;
    if (classic->bayes)
        bayes_guess(classic->bayes, inputs, rows);
    else
        forest_guess(classic->forest,
                     size.trees && size.depth ? size : forest_size(classic->forest), inputs, rows,
                     job);
}

static GVariant *pack(const Guesser *guesser)
{
    const Classic *classic = (const Classic *)guesser;
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert_value(fields, "forest", forest_pack(classic->forest));
    if (guesser->kind->reads != READS_ACTIONS)
        g_variant_dict_insert_value(fields, "inputs",
                                    gaze_columns_pack(guesser->kind->reads, classic->columns));
    return g_variant_dict_end(fields);
}

static Guesser *unpack(const GuesserKind *kind, GVariant *fields, Aim aim G_GNUC_UNUSED,
                       size_t classes)
{
    g_autoptr(GVariant) trees = g_variant_lookup_value(fields, "forest", G_VARIANT_TYPE_VARDICT);
    g_autoptr(GVariant) inputs = g_variant_lookup_value(fields, "inputs", G_VARIANT_TYPE("a(su)"));
    bool of_gaze = kind->reads != READS_ACTIONS;
    g_autoptr(GArray) columns = of_gaze && inputs ? gaze_columns_unpack(kind->reads, inputs) : NULL;
    if (!trees || (of_gaze && !columns))
        return NULL;
    Forest *forest =
        forest_unpack(trees, columns ? columns->len : inputs_width(kind->reads), classes);
    if (!forest)
        return NULL;
    Classic *classic = g_new(Classic, 1);
    *classic = (Classic){{kind, {.size = forest_size(forest)}, classes},
                         .columns = g_steal_pointer(&columns),
                         .forest = forest};
    return &classic->guesser;
}

const GuesserKind action_forest = {READS_ACTIONS, fit_forest,   tune_forest, guess,
                                   NULL,          classic_free, pack,        unpack};
const GuesserKind gaze_forest = {READS_GAZE, fit_forest,   tune_forest, guess,
                                 NULL,       classic_free, pack,        unpack};
const GuesserKind basic_gaze_forest = {READS_BASIC_GAZE, fit_forest, tune_forest, guess, NULL,
                                       classic_free,     pack,       unpack};
const GuesserKind action_bayes = {READS_ACTIONS, fit_bayes,    NULL, guess,
                                  NULL,          classic_free, NULL, NULL};
const GuesserKind gaze_bayes = {READS_GAZE, fit_bayes, NULL, guess, NULL, classic_free, NULL, NULL};
