#include "learn/linear_recogniser.h"

#include "base/value.h"
#include "learn/tfidf.h"
#include "lexicon/bpe.h"

#define PACKED_TYPE "(uatadad)"

enum {
    MOST_TRAIT_WEIGHTS = 1000000
}; /* with many tasks, rarer traits are left out to keep to it */

void linear_recogniser_free(LinearRecogniser *recogniser)
{
    g_array_unref(recogniser->traits);
    g_free(recogniser->idf);
    g_clear_pointer(&recogniser->model, logistic_free);
    g_free(recogniser);
}

static LinearRecogniser *recogniser_new(const Vocabulary *vocabulary, Families families)
{
    LinearRecogniser *recogniser = g_new(LinearRecogniser, 1);
    *recogniser = (LinearRecogniser){.vocabulary = vocabulary,
                                     .families = families,
                                     .traits = g_array_sized_new(false, false, sizeof(Trait), 1)};
    return recogniser;
}

static size_t column_count(const LinearRecogniser *recogniser)
{
    return vocabulary_size(recogniser->vocabulary) + recogniser->traits->len;
}

static int compare_traits(const void *a, const void *b)
{
    return ORDER(*(const Trait *)a, *(const Trait *)b);
}

static void choose_traits(LinearRecogniser *recogniser, const Windows *windows, size_t task_count)
{
    const GArray *dictionary = windows->dictionary;
    g_autofree size_t *counts = documents_with(windows->traits, dictionary->len);
    size_t least = 2;
    do {
        g_array_set_size(recogniser->traits, 0);
        for (size_t i = 0; i < dictionary->len; i++)
            if (counts[i] >= least)
                g_array_append_val(recogniser->traits, g_array_index(dictionary, Trait, i));
        least += least / 2;
    } while (recogniser->traits->len * task_count > MOST_TRAIT_WEIGHTS);
    g_array_sort(recogniser->traits, compare_traits);
}

static void add_parts(const Vocabulary *vocabulary, GArray *columns)
{
    for (size_t i = 0; i < columns->len; i++) {
        const Merge *merge = vocabulary_merge(vocabulary, g_array_index(columns, Symbol, i));
        if (merge)
            g_array_append_vals(columns, (Symbol[]){merge->left, merge->right}, 2);
    }
}

/* Each window as the columns that it has, with repeats. */
static Sequences *as_documents(const LinearRecogniser *recogniser, const Windows *windows,
                               const Job *job, GError **error)
{
    const Vocabulary *vocabulary = recogniser->vocabulary;
    g_autoptr(Sequences) encoded = bpe_encode(vocabulary, windows->atoms, job, error);
    if (!encoded)
        return NULL;
    const Trait *known = &g_array_index(recogniser->traits, Trait, 0);
    g_autofree Symbol *column_of = g_new0(Symbol, windows->dictionary->len + 1);
    for (size_t i = 0; i < windows->dictionary->len; i++) {
        const Trait *found = bsearch(&g_array_index(windows->dictionary, Trait, i), known,
                                     recogniser->traits->len, sizeof(Trait), compare_traits);
        column_of[i] =
            found ? (Symbol)(vocabulary_size(vocabulary) + (size_t)(found - known)) : NO_SYMBOL;
    }
    Sequences *documents = sequences_new(0);
    g_autoptr(GArray) columns = g_array_sized_new(false, false, sizeof(Symbol), 1);
    for (size_t w = 0; w < encoded->count; w++) {
        g_array_set_size(columns, 0);
        if (recogniser->families & (FAMILY(FAMILY_ACTIVITIES) | FAMILY(FAMILY_PARTS)))
            g_array_append_vals(columns, sequence_at(encoded, w),
                                (unsigned)sequence_length(encoded, w));
        if (recogniser->families & FAMILY(FAMILY_PARTS))
            add_parts(vocabulary, columns);
        for (const Symbol *trait = sequence_at(windows->traits, w);
             trait < sequence_at(windows->traits, w + 1); trait++)
            if (column_of[*trait] != NO_SYMBOL)
                g_array_append_val(columns, column_of[*trait]);
        sequences_append(documents, &g_array_index(columns, Symbol, 0), columns->len);
    }
    return documents;
}

/* Each family is scaled to length one, so that none drowns another. */
static Sparse *weigh(const LinearRecogniser *recogniser, const Sequences *documents)
{
    size_t symbols = vocabulary_size(recogniser->vocabulary);
    g_autofree uint8_t *families = g_new0(uint8_t, column_count(recogniser));
    for (size_t i = 0; i < recogniser->traits->len; i++)
        families[symbols + i] = (uint8_t)trait_family(g_array_index(recogniser->traits, Trait, i));
    return tfidf_weigh(documents, recogniser->idf, families, column_count(recogniser));
}

LinearRecogniser *linear_recogniser_fit(const Vocabulary *vocabulary, Families families,
                                        const Windows *windows, const uint32_t *tasks,
                                        size_t task_count, const Job *job, GError **error)
{
    g_autoptr(LinearRecogniser) recogniser = recogniser_new(vocabulary, families);
    choose_traits(recogniser, windows, task_count);
    g_autoptr(Sequences) documents = as_documents(recogniser, windows, job, error);
    if (!documents)
        return NULL;
    recogniser->idf = tfidf_fit(documents, column_count(recogniser));
    g_autoptr(Sparse) features = weigh(recogniser, documents);
    recogniser->model = logistic_fit(features, tasks, task_count, job, error);
    return recogniser->model ? g_steal_pointer(&recogniser) : NULL;
}

bool linear_recogniser_guess(const LinearRecogniser *recogniser, const Windows *windows,
                             float *probabilities, const Job *job, GError **error)
{
    g_autoptr(Sequences) documents = as_documents(recogniser, windows, job, error);
    if (!documents)
        return false;
    g_autoptr(Sparse) features = weigh(recogniser, documents);
    size_t classes = recogniser->model->class_count;
    g_autofree double *row = g_new(double, classes);
    for (size_t w = 0; w < documents->count; w++) {
        logistic_predict(recogniser->model, features, w, row);
        for (size_t k = 0; k < classes; k++)
            probabilities[w * classes + k] = (float)row[k];
    }
    return true;
}

GVariant *linear_recogniser_pack(const LinearRecogniser *recogniser)
{
    return g_variant_new(
        "(u@at@ad@ad)", recogniser->families,
        g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, recogniser->traits->data,
                                  recogniser->traits->len, sizeof(Trait)),
        g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, recogniser->idf, column_count(recogniser),
                                  sizeof(double)),
        g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, recogniser->model->weights,
                                  logistic_size(recogniser->model), sizeof(double)));
}

static bool unpack_doubles(GVariant *array, double *values, size_t count)
{
    size_t found = 0;
    const double *stored = g_variant_get_fixed_array(array, &found, sizeof(double));
    if (found != count || count == 0)
        return false;
    memcpy(values, stored, count * sizeof(double));
    return true;
}

LinearRecogniser *linear_recogniser_unpack(GVariant *packed, const Vocabulary *vocabulary,
                                           size_t task_count)
{
    if (!g_variant_is_of_type(packed, G_VARIANT_TYPE(PACKED_TYPE)))
        return NULL;
    g_autoptr(LinearRecogniser) recogniser = recogniser_new(vocabulary, 0);
    g_autoptr(GVariant) traits = NULL;
    g_autoptr(GVariant) idf = NULL;
    g_autoptr(GVariant) weights = NULL;
    g_variant_get(packed, "(u@at@ad@ad)", &recogniser->families, &traits, &idf, &weights);
    size_t count = 0;
    const Trait *stored = g_variant_get_fixed_array(traits, &count, sizeof(Trait));
    g_array_append_vals(recogniser->traits, stored, (unsigned)count);
    recogniser->idf = g_new(double, column_count(recogniser));
    recogniser->model = logistic_new(column_count(recogniser), task_count);
    bool whole =
        unpack_doubles(idf, recogniser->idf, column_count(recogniser)) &&
        unpack_doubles(weights, recogniser->model->weights, logistic_size(recogniser->model));
    return whole ? g_steal_pointer(&recogniser) : NULL;
}
