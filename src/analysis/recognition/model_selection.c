#include "analysis/recognition/model_selection.h"

static RecognitionConfig validation_of(RecognitionConfig candidate)
{
    candidate.validating = true;
    return candidate;
}

void model_selection_add_configs(GArray *configs, const RecognitionConfig *candidates, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        RecognitionConfig validation = validation_of(candidates[i]);
        g_array_append_vals(configs, &candidates[i], 1);
        if (count > 1)
            g_array_append_val(configs, validation);
    }
}

void model_selection_free(ModelSelection *selection)
{
    g_free(selection->scores);
    g_array_unref(selection->fold_f1s);
    g_free(selection);
}

/* Appends the array of the configuration's fold scores to `all`. */
static bool read_scores(const Study *study, RecognitionConfig config, GPtrArray *all,
                        GError **error)
{
    GArray *scores = recognition_read_fold_f1s(study, &config, error);
    if (scores)
        g_ptr_array_add(all, scores);
    return scores != NULL;
}

static double score_at(const GPtrArray *scores, size_t candidate, size_t fold)
{
    return sample_of_array(scores->pdata[candidate]).values[fold];
}

/* Ties go to the earlier candidate. With no validation scores, that is the only one. */
static size_t best_in_fold(const GPtrArray *validation, size_t fold)
{
    size_t best = 0;
    for (size_t i = 1; i < validation->len; i++)
        if (score_at(validation, i, fold) > score_at(validation, best, fold))
            best = i;
    return best;
}

ModelSelection *model_selection_read(const Study *study, const RecognitionConfig *candidates,
                                     size_t count, GError **error)
{
    g_autoptr(GPtrArray) test = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) validation = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++)
        if (!read_scores(study, candidates[i], test, error) ||
            (count > 1 && !read_scores(study, validation_of(candidates[i]), validation, error)))
            return NULL;

    CandidateScore *scores = g_new0(CandidateScore, count + 1);
    ModelSelection *selection = g_new(ModelSelection, 1);
    *selection = (ModelSelection){.candidates = candidates,
                                  .count = count,
                                  .scores = scores,
                                  .fold_f1s = g_array_new(false, false, sizeof(double))};
    for (size_t i = 0; i < count; i++) {
        scores[i].test_f1 = sample_mean(sample_of_array(test->pdata[i]));
        scores[i].validation_f1 =
            count > 1 ? sample_mean(sample_of_array(validation->pdata[i])) : NAN;
        if (scores[i].test_f1 > scores[selection->best_on_test].test_f1)
            selection->best_on_test = i;
    }
    for (size_t fold = 0; fold < sample_of_array(test->pdata[0]).count; fold++) {
        size_t chosen = best_in_fold(validation, fold);
        g_array_append_vals(selection->fold_f1s, &(double){score_at(test, chosen, fold)}, 1);
        scores[chosen].times_chosen++;
        if (scores[chosen].times_chosen > scores[selection->most_chosen].times_chosen)
            selection->most_chosen = chosen;
    }
    return selection;
}

Anova model_selections_compare(const GPtrArray *selections, GArray *pairs)
{
    g_autofree DataSample *groups = g_new(DataSample, selections->len + 1);
    for (size_t i = 0; i < selections->len; i++)
        groups[i] = sample_of_array(((const ModelSelection *)selections->pdata[i])->fold_f1s);
    Anova anova = anova_one_way(groups, selections->len);
    for (size_t a = 0; a < selections->len; a++) {
        for (size_t b = a + 1; b < selections->len; b++) {
            TukeyPair pair = tukey_compare(anova, groups, a, b);
            g_array_append_val(pairs, pair);
        }
    }
    return anova;
}
