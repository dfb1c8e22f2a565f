#include "analysis/search/embeddings.h"

#include "text/embedding_text.h"

enum { TEXTS_IN_A_TRANSACTION = 512 };

static bool read_stored(const Study *study, Value model, const char *text, VectorElement *row,
                        size_t width)
{
    g_auto(Query) query =
        query_start(study->workspace, "embedding.get", VALUES(model, value_text(text)));
    Value stored = query_next(&query) ? query_value(&query, 0) : value_null();
    bool fits = stored.type == VALUE_BLOB && stored.size == width * sizeof(VectorElement);
    if (fits)
        memcpy(row, stored.blob, stored.size);
    return fits;
}

static bool embed_some(const Study *study, SentenceEncoder *encoder, const char *const *texts,
                       const int64_t *owners, const size_t *missing, size_t count,
                       VectorElement *rows, GError **error)
{
    size_t width = encoder_dimensions(encoder);
    const char *chosen[TEXTS_IN_A_TRANSACTION];
    for (size_t i = 0; i < count; i++)
        chosen[i] = texts[missing[i]];
    g_autofree float *vectors = g_new(float, count *width);
    if (!encoder_embed(encoder, chosen, count, vectors, study->job, error) ||
        !workspace_begin(study->workspace, WRITE_DERIVED, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        VectorElement *row = rows + missing[i] * width;
        vector_quantize(vectors + i * width, width, row);
        query_run(study->workspace, "embedding.add",
                  VALUES(value_text(encoder_fingerprint(encoder)), value_text(chosen[i]),
                         value_blob(row, width * sizeof(VectorElement)),
                         value_int(owners[missing[i]])));
    }
    return workspace_commit(study->workspace, error);
}

VectorElement *embeddings_of(const Study *study, SentenceEncoder *encoder, const char *const *texts,
                             const int64_t *owners, size_t count, GError **error)
{
    size_t width = encoder_dimensions(encoder);
    g_autofree VectorElement *rows = g_new(VectorElement, (count + 1) * width);
    g_autofree size_t *missing = g_new(size_t, count + 1);
    size_t missing_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!read_stored(study, value_text(encoder_fingerprint(encoder)), texts[i],
                         rows + i * width, width))
            missing[missing_count++] = i;
    size_t bytes = 0;
    for (size_t i = 0; i < missing_count; i++)
        bytes += strlen(texts[missing[i]]);
    if (!workspace_check(study->workspace, error) ||
        !encoder_select_device(encoder, bytes, study->job, error))
        return NULL;
    if (missing_count > 0)
        job_begin_stage(study->job, missing_count, "embedding %s, once",
                        text_quantity(missing_count, "text").text);
    for (size_t done = 0; done < missing_count; done += TEXTS_IN_A_TRANSACTION)
        if (!embed_some(study, encoder, texts, owners, missing + done,
                        MIN(missing_count - done, TEXTS_IN_A_TRANSACTION), rows, error))
            return NULL;
    return g_steal_pointer(&rows);
}

VectorElement *embeddings_of_summaries(const Study *study, SentenceEncoder *encoder,
                                       const StringTable *texts, const int64_t *owners,
                                       uint32_t *rows, size_t *row_count, GError **error)
{
    g_autoptr(GPtrArray) rules = embedding_text_rules();
    g_autoptr(StringTable) gists = string_table_new();
    g_autofree int64_t *gist_owners = g_new0(int64_t, texts->count + 1);
    for (size_t i = 0; i < texts->count; i++) {
        g_autofree char *gist = embedding_text(rules, texts->items[i]);
        rows[i] = string_table_add(gists, gist);
        gist_owners[rows[i]] = owners[i];
    }
    *row_count = gists->count;
    return embeddings_of(study, encoder, (const char *const *)gists->items, gist_owners,
                         gists->count, error);
}
