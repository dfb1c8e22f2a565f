#include "analysis/plan.h"

#include "analysis/lexicon.h"
#include "nets/autoencoder.h"

Plan plan_default(void)
{
    return (Plan){
        .model = MODEL_LINEAR,
        .merges = 300,
        .features = (FAMILY(FAMILIES) - 1) & ~FAMILY(FAMILY_PARTS),
        .recipe = {.shape = {.layers = 2, .width = 64, .heads = 4},
                   .training = {.epochs = 30,
                                .batch = 64,
                                .rate = 1e-3,
                                .decay = 0.01,
                                .dropout = 0.5,
                                .smoothing = 0.1},
                   .autoencoder_epochs = 10},
        .folds = 5,
        .share = 1,
        .seed = 1,
    };
}

const char *plan_model_name(const Plan *plan)
{
    return plan->model == MODEL_LINEAR ? "linear" : "transformer";
}

Short plan_encoding(const Plan *plan)
{
    if (plan->recipe.autoencoder_depth)
        return text_short("ae-%zu", plan->recipe.autoencoder_depth);
    return plan->merges ? text_short("bpe-%zu", plan->merges) : text_short("none");
}

bool plan_set_encoding(Plan *plan, const char *name)
{
    guint64 merges = 0;
    guint64 depth = 0;
    bool known = g_ascii_strcasecmp(name, "none") == 0 ||
                 (g_ascii_strncasecmp(name, "bpe-", 4) == 0 &&
                  g_ascii_string_to_unsigned(name + 4, 10, 1, MOST_MERGES, &merges, NULL)) ||
                 (g_ascii_strncasecmp(name, "ae-", 3) == 0 &&
                  g_ascii_string_to_unsigned(name + 3, 10, 1, DEEPEST_AUTOENCODER, &depth, NULL));
    plan->merges = merges;
    plan->recipe.autoencoder_depth = depth;
    return known;
}

Families plan_features(const Plan *plan)
{
    if (plan->model != MODEL_LINEAR)
        return 0;
    return modality_includes(plan->modality, CHANNEL_MOUSE)
               ? plan->features
               : plan->features & ~FAMILIES_OF_THE_MOUSE;
}

static void append_recipe(GString *options, const NetworkRecipe *recipe)
{
    const Training *training = &recipe->training;
    g_string_append_printf(options,
                           " --layers %zu --width %zu --heads %zu --epochs %zu --batch %zu --rate "
                           "%.15g --decay %.15g --dropout %.15g --label-smoothing %.15g",
                           recipe->shape.layers, recipe->shape.width, recipe->shape.heads,
                           training->epochs, training->batch, training->rate, training->decay,
                           training->dropout, training->smoothing);
    if (recipe->autoencoder_depth)
        g_string_append_printf(options, " --ae-epochs %zu", recipe->autoencoder_epochs);
}

char *plan_options(const Plan *plan)
{
    GString *options = g_string_new(NULL);
    g_string_printf(options, "--model %s --modality %s --window %zu --encoding %s --folds %zu",
                    plan_model_name(plan), modality_name(plan->modality), plan->window,
                    plan_encoding(plan).text, plan->folds);
    const char *separator = " --features ";
    for (Family family = 0; family < FAMILIES; family++) {
        if (plan_features(plan) & FAMILY(family)) {
            g_string_append_printf(options, "%s%s", separator, family_name(family));
            separator = ",";
        }
    }
    if (plan->model == MODEL_TRANSFORMER)
        append_recipe(options, &plan->recipe);
    if (plan->share < 1)
        g_string_append_printf(options, " --share %.15g", plan->share);
    g_string_append_printf(options, "%s%s", plan->validating ? " --validate" : "",
                           plan->shuffled ? " --shuffle" : "");
    if (plan->model == MODEL_TRANSFORMER || plan->share < 1 || plan->shuffled)
        g_string_append_printf(options, " --seed %" G_GUINT64_FORMAT, plan->seed);
    return g_string_free(options, false);
}
