#include "analysis/search/similarity.h"

#include "data/value.h"
#include "ml/tfidf.h"
#include "text/words.h"
#include "util/string_table.h"
#include "util/text.h"

#include <libstemmer.h>

enum { BLOCK = 96 }; /* texts that are compared with the others at once */

/* TF-IDF vectors of the content words, stemmed by the Snowball English stemmer (Porter2). */
static SparseMatrix *tfidf_of_stems(const char *const *texts, size_t count)
{
    struct sb_stemmer *stemmer = sb_stemmer_new("english", NULL);
    g_autoptr(StringTable) stems = string_table_new();
    g_autoptr(Sequences) documents = sequences_new(0);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GPtrArray) words = words_split(texts[i]);
        g_autofree Symbol *symbols = g_new(Symbol, words->len + 1);
        size_t length = 0;
        for (size_t k = 0; k < words->len; k++) {
            const char *word = words->pdata[k];
            if (is_content_word(word))
                symbols[length++] = string_table_add(
                    stems, (const char *)sb_stemmer_stem(stemmer, (const sb_symbol *)word,
                                                         (int)strlen(word)));
        }
        sequences_append(documents, symbols, length);
    }
    sb_stemmer_delete(stemmer);
    g_autofree double *idf = tfidf_fit(documents, stems->count);
    return tfidf_transform(documents, idf, NULL, stems->count);
}

typedef struct {
    const SimilarityJoin *join;
    size_t count;          /* of texts */
    SparseMatrix *weights; /* TF-IDF, a row for each text; NULL unless by words */
    GPtrArray *postings;   /* inverted index: for each stem, SparseEntry whose column is a text */
    VectorIndex *vectors;  /* NULL unless by meaning */
    VectorElement *block_vectors; /* the embeddings of the current block */
    float *cosines;               /* a row for each text of the block, `among` wide */
    size_t among;                 /* how many vectors the block was compared with */
    float *row;                   /* the result of compare_one() */
} Comparer;

static void comparer_clear(Comparer *comparer)
{
    g_clear_pointer(&comparer->weights, sparse_free);
    g_clear_pointer(&comparer->postings, g_ptr_array_unref);
    g_clear_pointer(&comparer->vectors, vector_index_free);
    g_free(comparer->block_vectors);
    g_free(comparer->cosines);
    g_free(comparer->row);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparer, comparer_clear)

static void index_words(Comparer *comparer)
{
    const SparseMatrix *weights = comparer->weights =
        tfidf_of_stems((const char *const *)comparer->join->texts->items, comparer->count);
    comparer->postings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < weights->column_count; i++)
        g_ptr_array_add(comparer->postings, g_array_new(false, false, sizeof(SparseEntry)));
    for (uint32_t text = 0; text < comparer->count; text++)
        for (const SparseEntry *word = sparse_row(weights, text);
             word < sparse_row(weights, text + 1); word++)
            g_array_append_vals(comparer->postings->pdata[word->column],
                                &(SparseEntry){text, word->value}, 1);
}

/* Computes the cosines of some texts with all the texts before `end`, for compare_one(). */
static void compare_block(Comparer *comparer, const uint32_t *texts, size_t count, size_t end)
{
    const SimilarityJoin *join = comparer->join;
    if (!comparer->vectors)
        return;
    for (size_t i = 0; i < count; i++)
        memcpy(comparer->block_vectors + i * join->width,
               join->vectors + join->rows[texts[i]] * join->width,
               join->width * sizeof(VectorElement));
    comparer->among = MIN(end, join->row_count); /* rows are numbered as their texts come */
    vector_index_compare(comparer->vectors, comparer->block_vectors, count, comparer->among,
                         comparer->cosines);
}

/* The similarities of `text`, which is number `in_block` of the current block, with the texts
 * before `end`. Valid until the next call. */
static const float *compare_one(const Comparer *comparer, size_t in_block, uint32_t text,
                                size_t end)
{
    const uint32_t *rows = comparer->join->rows;
    float *row = comparer->row;
    float share = comparer->vectors && comparer->weights ? 0.5F : 1;
    if (!comparer->vectors)
        memset(row, 0, end * sizeof(float));
    for (size_t other = 0; comparer->vectors && other < end; other++)
        row[other] = share * comparer->cosines[in_block * comparer->among + rows[other]];
    if (!comparer->weights)
        return row;
    for (const SparseEntry *word = sparse_row(comparer->weights, text);
         word < sparse_row(comparer->weights, text + 1); word++) {
        const GArray *others = comparer->postings->pdata[word->column];
        const SparseEntry *other = &g_array_index(others, SparseEntry, 0);
        for (const SparseEntry *last = other + others->len; other < last && other->column < end;
             other++)
            row[other->column] += share * other->value * word->value;
    }
    return row;
}

/* Similarities are rounded to three decimals, so that equal texts reach 1 and tie with each other.
 * Returns the lowest value that rounds to `threshold` or more. */
static float unrounded_threshold(double threshold)
{
    return (float)((ceil(threshold * 1000 - 1e-6) - 0.5) / 1000);
}

/* Also sums each text's `density`: its similarities with its neighbours, weighted by their
 * uses. */
static void visit_pairs(Comparer *comparer, double *density, Job *job)
{
    const SimilarityJoin *join = comparer->join;
    float threshold = unrounded_threshold(join->threshold);
    for (uint32_t first = 0; first < comparer->count && !job_cancelled(job); first += BLOCK) {
        uint32_t texts[BLOCK];
        size_t count = MIN(comparer->count - first, BLOCK);
        for (uint32_t i = 0; i < count; i++)
            texts[i] = first + i;
        compare_block(comparer, texts, count, first + count);
        for (uint32_t b = first; b < first + count; b++) {
            const float *row = compare_one(comparer, b - first, b, b + 1);
            for (uint32_t a = 0; a <= b; a++) {
                if (!(row[a] >= threshold)) /* a GPU that has failed gives NaN */
                    continue;
                join->visit(a, b, round(row[a] * 1000.0) / 1000, join->data);
                density[a] += (double)row[a] * join->uses[b];
                density[b] += a < b ? (double)row[a] * join->uses[a] : 0;
            }
        }
        job_advance(job, count);
    }
}

static int compare_density(const void *a, const void *b, void *data)
{
    const double *density = data;
    return ORDER(density[*(const uint32_t *)b], density[*(const uint32_t *)a]);
}

/* Star clustering: the densest text that is still free becomes a centre, and takes all its free
 * neighbours. */
static void form_clusters(Comparer *comparer, double *density, ClusterMembership *memberships,
                          Job *job)
{
    size_t total = comparer->count;
    float threshold = unrounded_threshold(comparer->join->threshold);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t text = 0; text < total; text++) {
        g_array_append_val(order, text);
        memberships[text].centre = NO_STRING;
    }
    g_array_sort_with_data(order, compare_density, density);
    for (size_t next = 0; next < total && !job_cancelled(job);) {
        uint32_t centres[BLOCK];
        size_t count = 0;
        for (; next < total && count < BLOCK; next++, job_advance(job, 1))
            if (memberships[g_array_index(order, uint32_t, next)].centre == NO_STRING)
                centres[count++] = g_array_index(order, uint32_t, next);
        compare_block(comparer, centres, count, total);
        for (size_t i = 0; i < count; i++) {
            if (memberships[centres[i]].centre != NO_STRING)
                continue;
            const float *row = compare_one(comparer, i, centres[i], total);
            memberships[centres[i]] = (ClusterMembership){centres[i], 1};
            for (size_t other = 0; other < total; other++)
                if (row[other] >= threshold && memberships[other].centre == NO_STRING)
                    memberships[other] = (ClusterMembership){centres[i], row[other]};
        }
    }
}

ClusterMembership *similarity_join(const SimilarityJoin *join, Job *job, GError **error)
{
    size_t count = join->texts->count;
    g_auto(Comparer) comparer = {join, count, .row = g_new0(float, count + 1)};
    if (join->by_words)
        index_words(&comparer);
    if (join->vectors) {
        comparer.vectors =
            vector_index_new(join->vectors, join->row_count, join->width, BLOCK, count, job, error);
        if (!comparer.vectors)
            return NULL;
        comparer.block_vectors = g_new(VectorElement, BLOCK * join->width);
        comparer.cosines = g_new(float, BLOCK * join->row_count + 1);
    }
    job_begin_stage(job, 2 * count, "comparing summaries");
    g_autofree double *density = g_new0(double, count + 1);
    g_autofree ClusterMembership *memberships = g_new0(ClusterMembership, count + 1);
    visit_pairs(&comparer, density, job);
    form_clusters(&comparer, density, memberships, job);
    return job_check(job, error) &&
                   (!comparer.vectors || vector_index_check(comparer.vectors, error))
               ? g_steal_pointer(&memberships)
               : NULL;
}
