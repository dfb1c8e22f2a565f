#include "language/similarity.h"

#include "base/names.h"
#include "base/text.h"
#include "base/value.h"
#include "language/words.h"
#include "learn/tfidf.h"

#include <libstemmer.h>

/* The summariser's own verbs tell how something was done, not what. */
#define RULE_WORDS "open choose enter set"

static Sparse *weigh_texts(const char *const *texts, size_t count)
{
    struct sb_stemmer *stemmer = sb_stemmer_new("english", NULL);
    g_autoptr(Names) stems = names_new();
    g_autoptr(Sequences) documents = sequences_new(0);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GPtrArray) words = words_split(texts[i]);
        g_autofree Symbol *symbols = g_new(Symbol, words->len + 1);
        size_t length = 0;
        for (size_t k = 0; k < words->len; k++) {
            const char *word = words->pdata[k];
            if (!word_is_common(word) && !text_among(word, RULE_WORDS))
                symbols[length++] =
                    names_add(stems, (const char *)sb_stemmer_stem(stemmer, (const sb_symbol *)word,
                                                                   (int)strlen(word)));
        }
        sequences_append(documents, symbols, length);
    }
    sb_stemmer_delete(stemmer);
    g_autofree double *idf = tfidf_fit(documents, stems->count);
    return tfidf_weigh(documents, idf, NULL, stems->count);
}

static int compare_pairs(const void *first, const void *second)
{
    const SimilarPair *a = first;
    const SimilarPair *b = second;
    return a->similarity != b->similarity ? ORDER(b->similarity, a->similarity)
           : a->a != b->a                 ? ORDER(a->a, b->a)
                                          : ORDER(a->b, b->b);
}

static void keep_best(GArray *pairs, size_t most)
{
    g_array_sort(pairs, compare_pairs);
    g_array_set_size(pairs, (unsigned)MIN(pairs->len, most));
}

GArray *similar_pairs(const SimilaritySearch *search, uint64_t *total, Job *job, GError **error)
{
    g_autoptr(Sparse) weights = weigh_texts(search->texts, search->count);
    /* For each stem, the texts so far that have it: Features whose column is the text. */
    g_autoptr(GPtrArray) postings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < weights->column_count; i++)
        g_ptr_array_add(postings, g_array_new(false, false, sizeof(Feature)));
    g_autofree double *cosines = g_new0(double, search->count + 1);
    g_autofree uint32_t *touched = g_new(uint32_t, search->count + 1);
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(SimilarPair));
    *total = 0;
    job_stage(job, search->count, "comparing summaries");
    for (uint32_t b = 0; b < search->count; b++) {
        if (!job_check(job, error))
            return NULL;
        size_t touched_count = 0;
        for (const Feature *word = sparse_row(weights, b); word < sparse_row(weights, b + 1);
             word++) {
            GArray *texts = postings->pdata[word->column];
            for (size_t i = 0; i < texts->len; i++) {
                Feature other = g_array_index(texts, Feature, i);
                if (cosines[other.column] == 0)
                    touched[touched_count++] = other.column;
                cosines[other.column] += (double)other.value * word->value;
            }
            g_array_append_vals(texts, &(Feature){b, word->value}, 1);
        }
        for (size_t i = 0; i < touched_count; i++) {
            /* Rounded, so that equal texts reach a threshold of 1 and tie with each other. */
            SimilarPair pair = {touched[i], b, round(cosines[touched[i]] * 1e5) / 1e5};
            cosines[pair.a] = 0;
            if (pair.similarity >= search->threshold && search->may_pair(pair.a, b, search->data)) {
                g_array_append_val(pairs, pair);
                ++*total;
            }
        }
        if (pairs->len / 2 > search->most)
            keep_best(pairs, search->most);
        job_advance(job, 1);
    }
    keep_best(pairs, search->most);
    return g_steal_pointer(&pairs);
}
