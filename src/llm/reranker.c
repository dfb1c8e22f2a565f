#include "llm/reranker.h"

#include "hub/encoder_tokenizer.h"
#include "hub/tokenizer.h"
#include "llm/encoder.h"
#include "llm/encoder_model.h"

#include <cblas.h>
#include <math.h>

enum { MAX_QUERY_TOKENS = 64, MAX_PAIR_TOKENS = 256 };

/* A dense layer of the classification head, which runs on the host. */
typedef struct {
    TensorView weight, bias;
} HeadLayer;

struct Reranker {
    Safetensors *file;
    EncoderTokenizer *tokenizer;
    Device *device;
    BertWeights *weights;
    BertRunner *runner;
    HeadLayer pooler, classifier;
};

char *reranker_fetch(FetchPolicy policy, Job *job, GError **error)
{
    return hub_model_folder(DEFAULT_RERANKER, encoder_files, policy, job, error);
}

void reranker_free(Reranker *reranker)
{
    g_clear_pointer(&reranker->runner, bert_runner_free);
    g_clear_pointer(&reranker->weights, bert_weights_free);
    g_clear_pointer(&reranker->device, device_close);
    g_clear_pointer(&reranker->tokenizer, encoder_tokenizer_free);
    g_clear_pointer(&reranker->file, safetensors_close);
    g_free(reranker);
}

static bool find_head_layer(const Safetensors *file, const char *name, size_t in, size_t out,
                            HeadLayer *layer, GError **error)
{
    return safetensors_find(file, small_printf("%s.weight", name).text, out, in, &layer->weight,
                            error) &&
           safetensors_find(file, small_printf("%s.bias", name).text, 1, out, &layer->bias, error);
}

Reranker *reranker_open(const char *folder, const Job *job, GError **error)
{
    g_autoptr(Reranker) reranker = g_new0(Reranker, 1);
    g_autoptr(Json) json = model_json_read(folder, "config.json", error);
    g_autofree char *path = g_build_filename(folder, ENCODER_WEIGHTS_FILE, NULL);
    reranker->file = json ? safetensors_open(path, error) : NULL;
    if (reranker->file)
        reranker->device = device_open((DeviceSpec){.threads = job_threads(job)}, error);
    if (reranker->device)
        reranker->weights =
            bert_weights_new(reranker->device, (BertSource){json, .file = reranker->file}, error);
    if (!reranker->weights)
        return NULL;
    const BertConfig *config = &reranker->weights->config;
    if (config->token_types < 2 || config->max_length < MAX_PAIR_TOKENS) {
        model_file_damaged(folder, error, "it cannot read a query and a document together");
        return NULL;
    }
    if (!find_head_layer(reranker->file, "bert.pooler.dense", config->width, config->width,
                         &reranker->pooler, error) ||
        !find_head_layer(reranker->file, "classifier", config->width, 1, &reranker->classifier,
                         error))
        return NULL;
    reranker->tokenizer = encoder_tokenizer_read(folder, config->vocab_size, error);
    if (reranker->tokenizer)
        reranker->runner = bert_runner_new(reranker->device, reranker->weights, NULL,
                                           MAX_PAIR_TOKENS, true, error);
    return reranker->runner ? g_steal_pointer(&reranker) : NULL;
}

static void apply_head_layer(HeadLayer layer, const float *in, float *out)
{
    g_autofree float *row = g_new(float, layer.weight.columns);
    tensor_view_read(layer.bias, 0, 1, out);
    for (size_t i = 0; i < layer.weight.rows; i++) {
        tensor_view_read(layer.weight, i, 1, row);
        out[i] += cblas_sdot((int)layer.weight.columns, row, 1, in, 1);
    }
}

/* Appends [CLS] query [SEP] document [SEP] to `ids`, and each token's type to `types`. */
static void append_pair(const Reranker *reranker, const char *query, const char *document,
                        GArray *ids, GArray *types)
{
    uint32_t start = ids->len;
    encoder_tokenize(reranker->tokenizer, query, MAX_QUERY_TOKENS, ids);
    uint32_t query_end = ids->len;
    encoder_tokenize(reranker->tokenizer, document, MAX_PAIR_TOKENS - (query_end - start) + 1, ids);
    g_array_remove_index(ids, query_end);
    for (uint32_t i = start; i < ids->len; i++)
        g_array_append_vals(types, &(uint8_t){i >= query_end}, 1);
}

/* `state` is the last layer's state of [CLS]. */
static float classify(const Reranker *reranker, const float *state)
{
    size_t width = reranker->weights->config.width;
    g_autofree float *pooled = g_new0(float, width);
    apply_head_layer(reranker->pooler, state, pooled);
    for (size_t i = 0; i < width; i++)
        pooled[i] = tanhf(pooled[i]);
    float logit = 0;
    apply_head_layer(reranker->classifier, pooled, &logit);
    return logit;
}

void reranker_score(Reranker *reranker, const char *query, const char *const *documents,
                    size_t count, float *logits)
{
    g_autoptr(GArray) ids = token_ids_new();
    g_autoptr(GArray) types = g_array_new(false, false, sizeof(uint8_t));
    g_autofree uint32_t *starts = g_new0(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        append_pair(reranker, query, documents[i], ids, types);
        starts[i + 1] = ids->len;
    }
    TokenBatch pairs = {&g_array_index(ids, uint32_t, 0), starts, count, (uint8_t *)types->data};
    size_t width = reranker->weights->config.width;
    g_autofree float *states = g_new(float, count *width);
    for (size_t done = 0; done < count;) {
        TokenBatch batch = bert_runner_slice(reranker->runner, pairs, done);
        bert_forward(reranker->runner, batch, NULL, states + done * width);
        done += batch.count;
    }
    for (size_t i = 0; i < count; i++)
        logits[i] = classify(reranker, states + i * width);
}
