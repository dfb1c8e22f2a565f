#include "nn/bert.h"

/* The least tokens in a batch. Small batches keep their activations in the CPU's caches. */
enum { INFERENCE_BATCH_TOKENS = 264, TUNING_BATCH_TOKENS = 528 };

struct BertRunner {
    const BertWeights *weights;
    TensorArena *arena;
    size_t max_tokens;
    bool cls_pooling;
    /* Copies of the weights' layers, with this runner's activations. */
    ResidualLayerNorm embedding_norm;
    EncoderLayer *layers;
    Tensor words, positions; /* the embeddings, before their sum is normalised */
    Tensor cu_seqlens, sequences, pooled;
    Tensor states;   /* the last layer's output */
    Tensor gradient; /* for tuning: of one layer's output after another */
    EncoderScratch scratch;
    Tensor indices; /* for each token, its row of an embedding table */
    struct {
        uint32_t *indices;
        float *words;      /* the embeddings of the batch's distinct ids */
        uint32_t *ids;     /* the id of each of those rows */
        uint32_t *id_rows; /* for each id of the vocabulary, its row; stale unless `ids` agrees */
    } host;
};

static Tensor new_rows(const BertRunner *runner, size_t columns)
{
    return arena_tensor(runner->arena, runner->max_tokens, columns);
}

/* Without a backward pass, all layers share their activations, and so do a layer's two blocks. */
static void allocate_shared(BertRunner *runner)
{
    const BertConfig *config = &runner->weights->config;
    Tensor qkv = new_rows(runner, MAX(3 * config->width, config->ffn_width));
    Tensor hidden = qkv;
    qkv.columns = 3 * config->width;
    hidden.columns = config->ffn_width;
    Tensor attended = new_rows(runner, config->width);
    for (EncoderLayer *layer = runner->layers; layer < runner->layers + config->layer_count;
         layer++) {
        layer->qkv.frozen.out = qkv;
        layer->attention.out = attended;
        layer->out_proj.frozen.out = layer->ffn_down.frozen.out = runner->positions;
        layer->attention_norm.out = runner->words;
        layer->ffn_up.frozen.out = hidden;
        layer->ffn_up.frozen.gelu = true;
        layer->ffn_norm.out = runner->embedding_norm.out;
        layer->attention_norm.rstd = layer->ffn_norm.rstd = runner->embedding_norm.rstd;
    }
}

/* The norm is frozen, so nothing reads the gradients of its weight and bias. */
static void allocate_norm(const BertRunner *runner, ResidualLayerNorm *norm)
{
    size_t width = runner->weights->config.width;
    norm->out = new_rows(runner, width);
    norm->rstd = new_rows(runner, 1);
    norm->weight.gradient = arena_tensor(runner->arena, 1, width);
    norm->bias.gradient = arena_tensor(runner->arena, 1, width);
}

static void allocate_for_tuning(BertRunner *runner, const BertAdapter *adapter)
{
    const BertConfig *config = &runner->weights->config;
    for (size_t l = 0; l < config->layer_count; l++) {
        EncoderLayer *layer = &runner->layers[l];
        for (size_t i = 0; i < BERT_DENSE_LAYERS; i++) {
            DenseLayer *dense = bert_dense_layer(layer, i);
            dense->frozen.out = new_rows(runner, dense->frozen.weight.rows);
            dense->lora = adapter->modules[l * BERT_DENSE_LAYERS + i];
            dense->lora.hidden = new_rows(runner, adapter->rank);
        }
        layer->attention.out = new_rows(runner, config->width);
        layer->ffn_up.gelu.out = new_rows(runner, config->ffn_width);
        allocate_norm(runner, &layer->attention_norm);
        allocate_norm(runner, &layer->ffn_norm);
    }
    runner->gradient = new_rows(runner, config->width);
    runner->scratch = (EncoderScratch){.d_branch = runner->words,
                                       .d_attended = runner->positions,
                                       .d_qkv = new_rows(runner, 3 * config->width),
                                       .d_hidden = new_rows(runner, config->ffn_width)};
}

BertRunner *bert_runner_new(Device *device, const BertWeights *weights, const BertAdapter *adapter,
                            size_t max_length, bool cls_pooling, GError **error)
{
    const BertConfig *config = &weights->config;
    size_t min_tokens = adapter ? TUNING_BATCH_TOKENS : INFERENCE_BATCH_TOKENS;
    g_autoptr(BertRunner) runner = g_new(BertRunner, 1);
    *runner = (BertRunner){
        .weights = weights,
        .arena = arena_new(device),
        .max_tokens = MAX(MAX(max_length, min_tokens), device->micro_batch_rows),
        .cls_pooling = cls_pooling,
        .embedding_norm = weights->embedding_norm,
        .layers = g_memdup2(weights->layers, config->layer_count * sizeof(EncoderLayer))};
    runner->words = new_rows(runner, config->width);
    runner->positions = new_rows(runner, config->width);
    runner->embedding_norm.out = new_rows(runner, config->width);
    runner->embedding_norm.rstd = new_rows(runner, 1);
    runner->cu_seqlens = arena_tensor(runner->arena, runner->max_tokens + 1, 1);
    runner->sequences = new_rows(runner, ATTENTION_SEQUENCE_COLUMNS);
    runner->pooled = new_rows(runner, config->width);
    if (adapter)
        allocate_for_tuning(runner, adapter);
    else
        allocate_shared(runner);
    runner->indices = new_rows(runner, 1);
    runner->host.indices = g_new(uint32_t, runner->max_tokens);
    runner->host.words = g_new(float, runner->max_tokens * config->width);
    runner->host.ids = g_new(uint32_t, runner->max_tokens);
    runner->host.id_rows = g_new0(uint32_t, config->vocab_size);
    return arena_check(runner->arena, error) ? g_steal_pointer(&runner) : NULL;
}

void bert_runner_free(BertRunner *runner)
{
    arena_free(runner->arena);
    g_free(runner->layers);
    g_free(runner->host.indices);
    g_free(runner->host.words);
    g_free(runner->host.ids);
    g_free(runner->host.id_rows);
    g_free(runner);
}

uint64_t bert_runner_bytes(const BertRunner *runner)
{
    return runner->arena->requested * sizeof(float);
}

bool bert_runner_takes(const BertRunner *runner, TokenBatch all, size_t first)
{
    return all.starts[all.count] - all.starts[first] <= runner->max_tokens;
}

TokenBatch bert_runner_slice(const BertRunner *runner, TokenBatch all, size_t first)
{
    size_t end = first;
    while (end < all.count && all.starts[end + 1] - all.starts[first] <= runner->max_tokens)
        end++;
    return (TokenBatch){all.ids, all.starts + first, end - first, all.types};
}

/* Looks up `host.indices` in `table`. */
static void look_up(BertRunner *runner, Tensor table, Tensor out, bool add)
{
    Device *device = runner->arena->device;
    Gather op = {.table.value = table,
                 .indices = tensor_first_rows(runner->indices, out.rows),
                 .out = out,
                 .add = add};
    device->ops->write(device, op.indices, runner->host.indices);
    device->ops->gather(device, &op);
}

/* Sends the device a table with the embedding of each distinct id, which is far less than one for
 * each token, and sets `host.indices` to the tokens' rows. The table borrows `positions`. */
static Tensor write_word_table(BertRunner *runner, const uint32_t *ids, size_t count)
{
    Tensor table = tensor_first_rows(runner->positions, 0);
    for (size_t token = 0; token < count; token++) {
        uint32_t *row = &runner->host.id_rows[ids[token]];
        if (*row >= table.rows || runner->host.ids[*row] != ids[token]) {
            *row = (uint32_t)table.rows++;
            runner->host.ids[*row] = ids[token];
            tensor_view_read(runner->weights->word_embeddings, ids[token], 1,
                             runner->host.words + *row * table.columns);
        }
        runner->host.indices[token] = *row;
    }
    runner->arena->device->ops->write(runner->arena->device, table, runner->host.words);
    return table;
}

/* LayerNorm(word + token type + position). `batch` starts at its first id. */
static Tensor embed(BertRunner *runner, TokenBatch batch)
{
    const BertWeights *weights = runner->weights;
    Tensor words = tensor_first_rows(runner->words, batch.starts[batch.count]);
    Tensor positions = tensor_first_rows(runner->positions, words.rows);
    look_up(runner, write_word_table(runner, batch.ids, words.rows), words, false);
    for (size_t token = 0; token < words.rows; token++)
        runner->host.indices[token] = batch.types ? batch.types[token] : 0;
    if (weights->type_embeddings.storage)
        look_up(runner, weights->type_embeddings, words, true);
    for (size_t s = 0; s < batch.count; s++)
        for (uint32_t token = batch.starts[s]; token < batch.starts[s + 1]; token++)
            runner->host.indices[token] = token - batch.starts[s];
    look_up(runner, weights->position_embeddings, positions, false);
    return layer_norm_forward(runner->arena->device, &runner->embedding_norm, words, positions,
                              NULL);
}

static Gather first_tokens(const BertRunner *runner)
{
    return (Gather){
        .table = {runner->states, tensor_first_rows(runner->gradient, runner->states.rows)},
        .indices = tensor_first_rows(runner->cu_seqlens, runner->pooled.rows),
        .out = runner->pooled};
}

static MeanPool mean_of_tokens(const BertRunner *runner)
{
    return (MeanPool){runner->states, runner->cu_seqlens, runner->pooled};
}

void bert_forward(BertRunner *runner, TokenBatch batch, const TrainBatch *training,
                  float *embeddings)
{
    Device *device = runner->arena->device;
    g_autofree uint32_t *starts = g_new(uint32_t, batch.count + 1);
    for (size_t s = 0; s <= batch.count; s++)
        starts[s] = batch.starts[s] - batch.starts[0];
    const uint8_t *types = batch.types ? batch.types + batch.starts[0] : NULL;
    runner->states =
        embed(runner, (TokenBatch){batch.ids + batch.starts[0], starts, batch.count, types});
    Tensor sequences = encoder_write_sequences(device, runner->sequences, starts, batch.count);
    for (size_t i = 0; i < runner->weights->config.layer_count; i++)
        runner->states =
            encoder_layer_forward(device, &runner->layers[i], runner->states, sequences, training);
    runner->cu_seqlens.rows = batch.count + 1;
    runner->pooled.rows = batch.count;
    device->ops->write(device, runner->cu_seqlens, starts);
    if (runner->cls_pooling)
        device->ops->gather(device, (Gather[]){first_tokens(runner)});
    else
        device->ops->mean_pool(device, (MeanPool[]){mean_of_tokens(runner)});
    device->ops->read(device, runner->pooled, embeddings);
}

void bert_backward(BertRunner *runner, const float *d_embeddings)
{
    Device *device = runner->arena->device;
    Tensor gradient = tensor_first_rows(runner->gradient, runner->states.rows);
    Tensor d_pooled = runner->pooled;
    device->ops->write(device, d_pooled, d_embeddings);
    if (runner->cls_pooling) {
        device->ops->clear(device, gradient);
        device->ops->gather_backward(device, (Gather[]){first_tokens(runner)}, d_pooled);
    } else {
        device->ops->mean_pool_backward(device, (MeanPool[]){mean_of_tokens(runner)}, d_pooled,
                                        gradient);
    }
    for (size_t i = runner->weights->config.layer_count; i-- > 0;)
        encoder_layer_backward(device, &runner->layers[i], gradient, &runner->scratch);
}
