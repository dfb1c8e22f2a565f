#include "analysis/search/embeddings.h"

#include "store/search.h"
#include "text/embedding_text.h"

enum { TEXTS_PER_TRANSACTION = 4096 };

/* Embeds the `count` texts whose indices are in `missing`, in one transaction. */
static bool embed_and_store(const Study *study, SentenceEncoder *encoder, const char *const *texts,
                            const int64_t *owners, const size_t *missing, size_t count,
                            VectorElement *rows, GError **error)
{
    size_t width = encoder_dimensions(encoder);
    g_autofree const char **chosen = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        chosen[i] = texts[missing[i]];
    g_autofree float *vectors = g_new(float, count *width);
    if (!encoder_embed(encoder, chosen, count, vectors, study->job, error) ||
        !workspace_begin(study->workspace, WRITE_DERIVED, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        VectorElement *row = rows + missing[i] * width;
        vector_quantize(vectors + i * width, width, row);
        embedding_save(study->workspace, encoder_fingerprint(encoder), chosen[i], row,
                       width * sizeof(VectorElement), owners[missing[i]]);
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
        if (!embedding_load(study->workspace, encoder_fingerprint(encoder), texts[i],
                            rows + i * width, width * sizeof(VectorElement)))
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
    for (size_t done = 0; done < missing_count; done += TEXTS_PER_TRANSACTION)
        if (!embed_and_store(study, encoder, texts, owners, missing + done,
                             MIN(missing_count - done, TEXTS_PER_TRANSACTION), rows, error))
            return NULL;
    return g_steal_pointer(&rows);
}

VectorElement *embeddings_of_summaries(const Study *study, SentenceEncoder *encoder,
                                       const StringTable *texts, const int64_t *owners,
                                       uint32_t *rows, size_t *row_count, GError **error)
{
    g_autoptr(GPtrArray) rules = embedding_text_rules();
    g_autoptr(StringTable) normalised = string_table_new();
    g_autofree int64_t *normalised_owners = g_new0(int64_t, texts->count + 1);
    for (size_t i = 0; i < texts->count; i++) {
        g_autofree char *text = embedding_text(rules, texts->items[i]);
        rows[i] = string_table_add(normalised, text);
        normalised_owners[rows[i]] = owners[i];
    }
    *row_count = normalised->count;
    return embeddings_of(study, encoder, (const char *const *)normalised->items, normalised_owners,
                         normalised->count, error);
}

bool encoder_trained_on(const Study *study, const SentenceEncoder *encoder, const Session *session)
{
    const AdapterFiles *adapter = encoder ? encoder_adapter(encoder) : NULL;
    g_autoptr(Timeline) timeline = adapter ? session_timeline(study->workspace, session) : NULL;
    return timeline && adapter_trained_on(adapter, session->name, timeline);
}
