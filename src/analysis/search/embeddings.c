#include "analysis/search/embeddings.h"

#include "store/search.h"
#include "text/embedding_text.h"

/* Texts in one transaction, which is the most work that an interruption loses. */
enum { CPU_GROUP_TEXTS = 4096, GPU_GROUP_TEXTS = 16384 };

/* Texts that have no stored vectors yet, and what went wrong with them. */
typedef struct {
    const TextVector *texts;
    size_t count;
    GError *error;
} TextGroup;

static void embed_group(const Study *study, SentenceEncoder *encoder, TextGroup *group)
{
    size_t width = encoder_dimensions(encoder);
    g_autofree const char **texts = g_new(const char *, group->count);
    for (size_t i = 0; i < group->count; i++)
        texts[i] = group->texts[i].text;
    g_autofree float *vectors = g_new(float, group->count *width);
    if (!encoder_embed(encoder, texts, group->count, vectors, study->job, &group->error))
        return;
    for (size_t i = 0; i < group->count; i++)
        vector_quantize(vectors + i * width, width, group->texts[i].vector);
}

static void store_group(const Study *study, const SentenceEncoder *encoder, TextGroup *group)
{
    if (!workspace_begin(study->workspace, WRITE_DERIVED, &group->error))
        return;
    embeddings_save(study->workspace, encoder_fingerprint(encoder), group->texts, group->count,
                    encoder_dimensions(encoder) * sizeof(VectorElement));
    workspace_commit(study->workspace, &group->error);
}

/* One group is stored while the next is embedded. Either may be empty. */
typedef struct {
    const Study *study;
    SentenceEncoder *encoder;
    TextGroup to_store, to_embed;
} Pipeline;

static void run_stage(size_t stage, void *data)
{
    Pipeline *pipeline = data;
    if (stage == 0 && pipeline->to_store.count > 0)
        store_group(pipeline->study, pipeline->encoder, &pipeline->to_store);
    if (stage == 1 && pipeline->to_embed.count > 0)
        embed_group(pipeline->study, pipeline->encoder, &pipeline->to_embed);
}

static bool embed_and_store(const Study *study, SentenceEncoder *encoder, TextVector *missing,
                            size_t count, GError **error)
{
    size_t group = encoder_is_on_gpu(encoder) ? GPU_GROUP_TEXTS : CPU_GROUP_TEXTS;
    Pipeline pipeline = {study, encoder, .to_embed = {missing, 0, NULL}};
    for (size_t done = 0; done < count; done += pipeline.to_store.count) {
        pipeline.to_store = pipeline.to_embed;
        size_t next = done + pipeline.to_store.count;
        pipeline.to_embed = (TextGroup){missing + next, MIN(count - next, group), NULL};
        job_parallel(study->job, 2, run_stage, &pipeline, NULL);
        GError *failure = pipeline.to_store.error;
        if (failure)
            g_clear_error(&pipeline.to_embed.error);
        else
            failure = pipeline.to_embed.error;
        if (failure)
            g_propagate_error(error, failure);
        if (failure || !job_check(study->job, error))
            return false;
    }
    return true;
}

VectorElement *embeddings_of(const Study *study, SentenceEncoder *encoder, const char *const *texts,
                             const int64_t *owners, size_t count, GError **error)
{
    size_t width = encoder_dimensions(encoder);
    g_autofree VectorElement *rows = g_new(VectorElement, (count + 1) * width);
    g_autofree TextVector *missing = g_new(TextVector, count + 1);
    for (size_t i = 0; i < count; i++)
        missing[i] = (TextVector){texts[i], owners[i], rows + i * width};
    size_t missing_count = embeddings_load(study->workspace, encoder_fingerprint(encoder), missing,
                                           count, width * sizeof(VectorElement));
    size_t bytes = 0;
    for (size_t i = 0; i < missing_count; i++)
        bytes += strlen(missing[i].text);
    if (!workspace_check(study->workspace, error) ||
        !encoder_select_device(encoder, bytes, study->job, error))
        return NULL;
    if (missing_count > 0)
        job_begin_stage(study->job, bytes, "embedding %s, once",
                        text_quantity(missing_count, "text").text);
    return embed_and_store(study, encoder, missing, missing_count, error) ? g_steal_pointer(&rows)
                                                                          : NULL;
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
