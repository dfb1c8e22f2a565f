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

/* The input is [CLS] query [SEP] document [SEP]. */
float reranker_score(Reranker *reranker, const char *query, const char *document)
{
    g_autoptr(GArray) ids = token_ids_new();
    encoder_tokenize(reranker->tokenizer, query, MAX_QUERY_TOKENS, ids);
    uint32_t query_length = ids->len;
    encoder_tokenize(reranker->tokenizer, document, MAX_PAIR_TOKENS - query_length + 1, ids);
    g_array_remove_index(ids, query_length);
    uint8_t types[MAX_PAIR_TOKENS] = {0};
    memset(types + query_length, 1, ids->len - query_length);

    size_t width = reranker->weights->config.width;
    g_autofree float *state = g_new(float, width);
    g_autofree float *pooled = g_new0(float, width);
    TokenBatch pair = {&g_array_index(ids, uint32_t, 0), (uint32_t[]){0, ids->len}, 1, types};
    bert_forward(reranker->runner, pair, NULL, state);
    apply_head_layer(reranker->pooler, state, pooled);
    for (size_t i = 0; i < width; i++)
        pooled[i] = tanhf(pooled[i]);
    float logit = 0;
    apply_head_layer(reranker->classifier, pooled, &logit);
    return logit;
}
