#include "analysis/recognition/linear_recogniser.h"

#include "lexicon/bpe.h"
#include "ml/tfidf.h"
#include "util/serialize.h"

/* With many tasks, rarer features are left out to stay within this. */
enum { MAX_FEATURE_WEIGHTS = 1000000 };

void linear_recogniser_free(LinearRecogniser *recogniser)
{
    g_array_unref(recogniser->features);
    g_free(recogniser->idf);
    g_clear_pointer(&recogniser->model, logistic_free);
    g_free(recogniser);
}

static LinearRecogniser *recogniser_new(const Vocabulary *vocabulary, FeatureGroups groups)
{
    LinearRecogniser *recogniser = g_new(LinearRecogniser, 1);
    *recogniser =
        (LinearRecogniser){.vocabulary = vocabulary,
                           .groups = groups,
                           .features = g_array_sized_new(false, false, sizeof(WindowFeature), 1)};
    return recogniser;
}

static size_t column_count(const LinearRecogniser *recogniser)
{
    return vocabulary_size(recogniser->vocabulary) + recogniser->features->len;
}

static int compare_features(const void *a, const void *b)
{
    return ORDER(*(const WindowFeature *)a, *(const WindowFeature *)b);
}

static void select_features(LinearRecogniser *recogniser, const WindowSet *windows,
                            size_t task_count)
{
    const GArray *dictionary = windows->dictionary;
    g_autofree size_t *counts = document_frequencies(windows->features, dictionary->len);
    size_t min_count = 2;
    do {
        g_array_set_size(recogniser->features, 0);
        for (size_t i = 0; i < dictionary->len; i++)
            if (counts[i] >= min_count)
                g_array_append_val(recogniser->features,
                                   g_array_index(dictionary, WindowFeature, i));
        min_count += min_count / 2;
    } while (recogniser->features->len * task_count > MAX_FEATURE_WEIGHTS);
    g_array_sort(recogniser->features, compare_features);
}

/* Appends the two halves of each activity in `columns`, then their halves, and so on. */
static void add_parts(const Vocabulary *vocabulary, GArray *columns)
{
    for (size_t i = 0; i < columns->len; i++) {
        const Merge *merge = vocabulary_merge(vocabulary, g_array_index(columns, Symbol, i));
        if (merge)
            g_array_append_vals(columns, (Symbol[]){merge->left, merge->right}, 2);
    }
}

typedef struct {
    WindowFeature feature; /* must come first, for compare_features() */
    Symbol column;
} FeatureColumn;

/* The column of each feature in the windows' dictionary, or NO_SYMBOL. The caller frees the array.
 */
static Symbol *find_columns(const LinearRecogniser *recogniser, const GArray *dictionary)
{
    size_t count = recogniser->features->len;
    g_autofree FeatureColumn *known = g_new(FeatureColumn, count + 1);
    for (size_t i = 0; i < count; i++)
        known[i] = (FeatureColumn){g_array_index(recogniser->features, WindowFeature, i),
                                   (Symbol)(vocabulary_size(recogniser->vocabulary) + i)};
    qsort(known, count, sizeof *known, compare_features);
    Symbol *columns = g_new0(Symbol, dictionary->len + 1);
    for (size_t i = 0; i < dictionary->len; i++) {
        const FeatureColumn *found = bsearch(&g_array_index(dictionary, WindowFeature, i), known,
                                             count, sizeof *known, compare_features);
        columns[i] = found ? found->column : NO_SYMBOL;
    }
    return columns;
}

/* Each window as a bag of words, in which a word is a column. */
static Sequences *as_documents(const LinearRecogniser *recogniser, const WindowSet *windows,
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
        if (recogniser->groups & VOCABULARY_FEATURE_GROUPS)
            g_array_append_vals(columns, sequence_at(encoded, w),
                                (unsigned)sequence_length(encoded, w));
        if (recogniser->groups & FEATURE_BIT(FEATURES_PARTS))
            add_parts(vocabulary, columns);
        for (const Symbol *feature = sequence_at(windows->features, w);
             feature < sequence_at(windows->features, w + 1); feature++)
            if (column_of[*feature] != NO_SYMBOL)
                g_array_append_val(columns, column_of[*feature]);
        sequences_append(documents, &g_array_index(columns, Symbol, 0), columns->len);
    }
    return documents;
}

/* Tf-idf with each feature group scaled to unit length, so that no group drowns another. */
static SparseMatrix *to_tfidf(const LinearRecogniser *recogniser, const Sequences *documents)
{
    size_t symbols = vocabulary_size(recogniser->vocabulary);
    g_autofree uint8_t *groups = g_new0(uint8_t, column_count(recogniser));
    for (size_t i = 0; i < recogniser->features->len; i++)
        groups[symbols + i] =
            (uint8_t)feature_group(g_array_index(recogniser->features, WindowFeature, i));
    return tfidf_transform(documents, recogniser->idf, groups, column_count(recogniser));
}

LinearRecogniser *linear_recogniser_fit(const Vocabulary *vocabulary, FeatureGroups groups,
                                        const WindowSet *windows, const uint32_t *tasks,
                                        size_t task_count, Progress progress, const Job *job,
                                        GError **error)
{
    g_autoptr(LinearRecogniser) recogniser = recogniser_new(vocabulary, groups);
    select_features(recogniser, windows, task_count);
    g_autoptr(Sequences) documents = as_documents(recogniser, windows, job, error);
    if (!documents)
        return NULL;
    recogniser->idf = tfidf_fit(documents, column_count(recogniser));
    g_autoptr(SparseMatrix) matrix = to_tfidf(recogniser, documents);
    recogniser->model = logistic_fit(matrix, tasks, task_count, progress, job, error);
    return recogniser->model ? g_steal_pointer(&recogniser) : NULL;
}

bool linear_recogniser_predict_proba(const LinearRecogniser *recogniser, const WindowSet *windows,
                                     float *probabilities, const Job *job, GError **error)
{
    g_autoptr(Sequences) documents = as_documents(recogniser, windows, job, error);
    if (!documents)
        return false;
    g_autoptr(SparseMatrix) matrix = to_tfidf(recogniser, documents);
    size_t classes = recogniser->model->class_count;
    g_autofree double *row = g_new(double, classes);
    for (size_t w = 0; w < documents->count; w++) {
        logistic_predict(recogniser->model, matrix, w, row);
        for (size_t k = 0; k < classes; k++)
            probabilities[w * classes + k] = (float)row[k];
    }
    return true;
}

GVariant *linear_recogniser_pack(const LinearRecogniser *recogniser)
{
    g_autoptr(StringTable) group_names = string_table_new();
    for (FeatureGroup group = 0; group < FEATURE_GROUP_COUNT; group++)
        if (recogniser->groups & FEATURE_BIT(group))
            string_table_add(group_names, feature_group_name(group));
    g_auto(GVariantBuilder) packed = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(sau)"));
    for (size_t i = 0; i < recogniser->features->len; i++)
        g_variant_builder_add_value(
            &packed, feature_pack(g_array_index(recogniser->features, WindowFeature, i)));
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert_value(fields, "features", pack_names(group_names));
    g_variant_dict_insert_value(fields, "traits", g_variant_builder_end(&packed));
    g_variant_dict_insert_value(fields, "idf",
                                pack_doubles(recogniser->idf, column_count(recogniser)));
    g_variant_dict_insert_value(
        fields, "weights",
        pack_doubles(recogniser->model->weights, logistic_size(recogniser->model)));
    return g_variant_dict_end(fields);
}

static bool unpack_features(LinearRecogniser *recogniser, GVariant *fields)
{
    g_autoptr(StringTable) group_names = string_table_new();
    g_autoptr(GVariant) packed = g_variant_lookup_value(fields, "traits", G_VARIANT_TYPE("a(sau)"));
    if (!packed || !unpack_names(fields, "features", group_names))
        return false;
    for (size_t i = 0; i < group_names->count; i++)
        recogniser->groups |= FEATURE_BIT(feature_group_named(group_names->items[i]));
    g_array_set_size(recogniser->features, (unsigned)g_variant_n_children(packed));
    for (size_t i = 0; i < recogniser->features->len; i++) {
        g_autoptr(GVariant) feature = g_variant_get_child_value(packed, i);
        if (!feature_unpack(feature, recogniser->vocabulary->atom_count,
                            &g_array_index(recogniser->features, WindowFeature, i)))
            return false;
    }
    return recogniser->groups < FEATURE_BIT(FEATURE_GROUP_COUNT);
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
