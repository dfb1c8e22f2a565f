#include "learn/recogniser.h"

#include "learn/tfidf.h"
#include "lexicon/bpe.h"

#define PACKED_TYPE "(a(uu)adad)"

void recogniser_free(Recogniser *recogniser)
{
    vocabulary_free(recogniser->vocabulary);
    g_free(recogniser->idf);
    g_clear_pointer(&recogniser->model, logistic_free);
    g_free(recogniser);
}

Recogniser *recogniser_fit(Vocabulary *vocabulary, const Sequences *windows, const uint32_t *tasks,
                           size_t task_count, const Job *job, GError **error)
{
    g_autoptr(Recogniser) recogniser = g_new0(Recogniser, 1);
    recogniser->vocabulary = vocabulary;
    g_autoptr(Sequences) encoded = bpe_encode(vocabulary, windows, job, error);
    if (!encoded)
        return NULL;
    recogniser->idf = tfidf_fit(encoded, vocabulary_size(vocabulary));
    g_autoptr(Sparse) features = tfidf_weigh(encoded, recogniser->idf, vocabulary_size(vocabulary));
    recogniser->model = logistic_fit(features, tasks, task_count, job, error);
    return recogniser->model ? g_steal_pointer(&recogniser) : NULL;
}

Guess *recogniser_guess(const Recogniser *recogniser, const Sequences *windows, const Job *job,
                        GError **error)
{
    g_autoptr(Sequences) encoded = bpe_encode(recogniser->vocabulary, windows, job, error);
    if (!encoded)
        return NULL;
    g_autoptr(Sparse) features =
        tfidf_weigh(encoded, recogniser->idf, vocabulary_size(recogniser->vocabulary));
    g_autofree double *probabilities = g_new(double, recogniser->model->class_count);
    Guess *guesses = g_new(Guess, windows->count + 1);
    for (size_t i = 0; i < windows->count; i++) {
        uint32_t task = logistic_predict(recogniser->model, features, i, probabilities);
        guesses[i] = (Guess){task, probabilities[task]};
    }
    return guesses;
}

GVariant *recogniser_pack(const Recogniser *recogniser)
{
    const Vocabulary *vocabulary = recogniser->vocabulary;
    GVariantBuilder merges;
    g_variant_builder_init(&merges, G_VARIANT_TYPE("a(uu)"));
    for (size_t i = 0; i < vocabulary->merge_count; i++)
        g_variant_builder_add(&merges, "(uu)", vocabulary->merges[i].left,
                              vocabulary->merges[i].right);
    return g_variant_new(
        "(a(uu)@ad@ad)", &merges,
        g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, recogniser->idf,
                                  vocabulary_size(vocabulary), sizeof(double)),
        g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, recogniser->model->weights,
                                  logistic_size(recogniser->model), sizeof(double)));
}

static bool unpack_doubles(GVariant *packed, size_t child, double *values, size_t count)
{
    g_autoptr(GVariant) array = g_variant_get_child_value(packed, child);
    size_t found = 0;
    const double *stored = g_variant_get_fixed_array(array, &found, sizeof(double));
    if (found != count || count == 0)
        return false;
    memcpy(values, stored, count * sizeof(double));
    return true;
}

Recogniser *recogniser_unpack(GVariant *packed, size_t atom_count, size_t task_count)
{
    if (!g_variant_is_of_type(packed, G_VARIANT_TYPE(PACKED_TYPE)))
        return NULL;
    g_autoptr(GVariant) merges = g_variant_get_child_value(packed, 0);
    g_autoptr(Recogniser) recogniser = g_new0(Recogniser, 1);
    recogniser->vocabulary = vocabulary_new(atom_count, g_variant_n_children(merges));
    for (size_t i = 0; i < g_variant_n_children(merges); i++) {
        Merge merge = {0};
        g_variant_get_child(merges, i, "(uu)", &merge.left, &merge.right);
        if (vocabulary_add(recogniser->vocabulary, merge) == NO_SYMBOL)
            return NULL;
    }
    size_t symbols = vocabulary_size(recogniser->vocabulary);
    recogniser->idf = g_new(double, symbols);
    recogniser->model = logistic_new(symbols, task_count);
    bool whole =
        unpack_doubles(packed, 1, recogniser->idf, symbols) &&
        unpack_doubles(packed, 2, recogniser->model->weights, logistic_size(recogniser->model));
    return whole ? g_steal_pointer(&recogniser) : NULL;
}
