#include "learn/linear_recogniser.h"

#include "base/packing.h"
#include "learn/tfidf.h"
#include "lexicon/bpe.h"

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

typedef struct {
    Trait trait; /* first, for compare_traits() */
    Symbol column;
} TraitColumn;

/* The column of each trait in the windows' dictionary, or NO_SYMBOL. The caller frees it. */
static Symbol *find_columns(const LinearRecogniser *recogniser, const GArray *dictionary)
{
    size_t count = recogniser->traits->len;
    g_autofree TraitColumn *known = g_new(TraitColumn, count + 1);
    for (size_t i = 0; i < count; i++)
        known[i] = (TraitColumn){g_array_index(recogniser->traits, Trait, i),
                                 (Symbol)(vocabulary_size(recogniser->vocabulary) + i)};
    qsort(known, count, sizeof *known, compare_traits);
    Symbol *columns = g_new0(Symbol, dictionary->len + 1);
    for (size_t i = 0; i < dictionary->len; i++) {
        const TraitColumn *found = bsearch(&g_array_index(dictionary, Trait, i), known, count,
                                           sizeof *known, compare_traits);
        columns[i] = found ? found->column : NO_SYMBOL;
    }
    return columns;
}

/* Each window as the columns that it has, with repeats. */
static Sequences *as_documents(const LinearRecogniser *recogniser, const Windows *windows,
                               const Job *job, GError **error)
{
    const Vocabulary *vocabulary = recogniser->vocabulary;
    g_autoptr(Sequences) encoded = bpe_encode(vocabulary, windows->atoms, job, error);
    if (!encoded)
        return NULL;
    g_autofree Symbol *column_of = find_columns(recogniser, windows->dictionary);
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
    g_autoptr(Names) features = names_new();
    for (Family family = 0; family < FAMILIES; family++)
        if (recogniser->families & FAMILY(family))
            names_add(features, family_name(family));
    g_auto(GVariantBuilder) traits = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(sau)"));
    for (size_t i = 0; i < recogniser->traits->len; i++)
        g_variant_builder_add_value(&traits,
                                    trait_pack(g_array_index(recogniser->traits, Trait, i)));
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert_value(fields, "features", pack_names(features));
    g_variant_dict_insert_value(fields, "traits", g_variant_builder_end(&traits));
    g_variant_dict_insert_value(fields, "idf",
                                pack_doubles(recogniser->idf, column_count(recogniser)));
    g_variant_dict_insert_value(
        fields, "weights",
        pack_doubles(recogniser->model->weights, logistic_size(recogniser->model)));
    return g_variant_dict_end(fields);
}

static bool unpack_features(LinearRecogniser *recogniser, GVariant *fields)
{
    g_autoptr(Names) features = names_new();
    g_autoptr(GVariant) traits = g_variant_lookup_value(fields, "traits", G_VARIANT_TYPE("a(sau)"));
    if (!traits || !unpack_names(fields, "features", features))
        return false;
    for (size_t i = 0; i < features->count; i++)
        recogniser->families |= FAMILY(family_named(features->items[i]));
    g_array_set_size(recogniser->traits, (unsigned)g_variant_n_children(traits));
    for (size_t i = 0; i < recogniser->traits->len; i++) {
        g_autoptr(GVariant) trait = g_variant_get_child_value(traits, i);
        if (!trait_unpack(trait, recogniser->vocabulary->atom_count,
                          &g_array_index(recogniser->traits, Trait, i)))
            return false;
    }
    return recogniser->families < FAMILY(FAMILIES);
}

LinearRecogniser *linear_recogniser_unpack(GVariant *fields, const Vocabulary *vocabulary,
                                           size_t task_count)
{
    g_autoptr(LinearRecogniser) recogniser = recogniser_new(vocabulary, 0);
    g_autoptr(GArray) idf = unpack_doubles(fields, "idf");
    g_autoptr(GArray) weights = unpack_doubles(fields, "weights");
    if (!idf || !weights || !unpack_features(recogniser, fields) ||
        idf->len != column_count(recogniser) || weights->len != (idf->len + 1) * task_count)
        return NULL;
    recogniser->model = logistic_new(idf->len, task_count);
    memcpy(recogniser->model->weights, weights->data, weights->len * sizeof(double));
    recogniser->idf = g_array_steal(idf, NULL);
    return g_steal_pointer(&recogniser);
}
