#include "analysis/search/questions.h"

#include "analysis/journeys/action_logs.h"
#include "store/search.h"
#include "text/words.h"
#include "util/text.h"

typedef struct {
    const Study *study;
    EncoderSource *source;
    void *data;
    GError *error;
} Comparer;

static bool compare_texts(const char *const *texts, size_t count, size_t queries, float *cosines,
                          void *data)
{
    Comparer *comparer = data;
    SentenceEncoder *encoder = comparer->source(comparer->data, &comparer->error);
    if (!encoder)
        return false;
    size_t width = encoder_dimensions(encoder);
    g_autofree float *vectors = g_new(float, count *width);
    if (!encoder_embed(encoder, texts, count, vectors, comparer->study->job, &comparer->error))
        return false;
    for (size_t i = 0; i < queries * count; i++) {
        cosines[i] = 0;
        for (size_t k = 0; k < width; k++)
            cosines[i] += vectors[i / count * width + k] * vectors[i % count * width + k];
    }
    return true;
}

/* A log with keys takes long to make, so only a question about pressing them gets it. */
static bool asks_about_keys(const char *text)
{
    g_autoptr(GPtrArray) words = words_split(text);
    for (size_t i = 0; i < words->len; i++)
        if (word_in_list(words->pdata[i], "pressed pressing presses key backspace backspaces"))
            return true;
    return false;
}

/* The lease's value is a NameIndex, or NULL on a failure. */
static CacheLease lease_names(const Study *study, LogDetail detail, GError **error)
{
    CacheLease lease = object_cache_acquire(study->cache, CACHE_NAME_INDEX,
                                            g_strdup_printf("%" G_GINT64_FORMAT " %d",
                                                            workspace_cache_token(study->workspace),
                                                            detail.has_input),
                                            (GDestroyNotify)name_index_free);
    g_auto(CacheLease) log = lease.value ? (CacheLease){0} : action_log_lease(study, detail, error);
    if (log.value)
        lease.value = name_index_new(log.value, study->job, error);
    return lease;
}

bool question_read_in(const Study *study, const char *text, EncoderSource *source, void *data,
                      Reading *reading, GError **error)
{
    g_auto(CacheLease) names =
        lease_names(study, (LogDetail){.has_input = asks_about_keys(text)}, error);
    if (!names.value)
        return false;
    g_autofree char *topic = search_first_file_name(study->workspace);
    g_autoptr(WordNet) wordnet = wordnet_open(NULL);
    Comparer comparer = {study, source, data, NULL};
    *reading =
        question_read(names.value, text, &(QuestionAids){topic, wordnet, compare_texts, &comparer});
    if (!comparer.error)
        return true;
    g_propagate_error(error, comparer.error);
    return false;
}
