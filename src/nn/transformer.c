#include "nn/transformer.h"

#include <math.h>

enum { FFN_FACTOR = 4 }; /* the feed-forward network's width over the model's */

struct Transformer {
    Device *device;
    size_t layer_count;
    EncoderLayer *layers;
    Tensor sequences; /* room for encoder_write_sequences() */
    EncoderScratch scratch;
};

static void declare_norm(Weights *weights, ResidualLayerNorm *norm, size_t width, size_t rows)
{
    weights_declare(weights, &norm->weight, 1, width, (Initializer){.mean = 1});
    weights_declare(weights, &norm->bias, 1, width, (Initializer){0});
    norm->out = arena_tensor(weights->arena, rows, width);
    norm->rstd = arena_tensor(weights->arena, rows, 1);
    norm->epsilon = 1e-5F;
}

/* The order of the declarations is the layout of saved models. */
static void declare_layer(Weights *weights, EncoderLayer *layer, size_t width, size_t rows)
{
    Linear *qkv = &layer->qkv.trainable;
    Linear *out_proj = &layer->out_proj.trainable;
    Linear *ffn_up = &layer->ffn_up.trainable;
    Linear *ffn_down = &layer->ffn_down.trainable;
    Initializer xavier_uniform = {.bound = sqrtf(1.5F / (float)width)};
    weights_declare(weights, &qkv->weight, 3 * width, width, xavier_uniform);
    weights_declare(weights, &qkv->bias, 1, 3 * width, (Initializer){0});
    weights_declare(weights, &out_proj->weight, width, width,
                    (Initializer){.bound = 1 / sqrtf((float)width)});
    weights_declare(weights, &out_proj->bias, 1, width, (Initializer){0});
    weights_declare_linear(weights, ffn_up, width, FFN_FACTOR * width);
    weights_declare_linear(weights, ffn_down, FFN_FACTOR * width, width);
    declare_norm(weights, &layer->attention_norm, width, rows);
    declare_norm(weights, &layer->ffn_norm, width, rows);
    qkv->out = arena_tensor(weights->arena, rows, 3 * width);
    layer->attention.out = arena_tensor(weights->arena, rows, width);
    out_proj->out = arena_tensor(weights->arena, rows, width);
    ffn_up->out = arena_tensor(weights->arena, rows, FFN_FACTOR * width);
    ffn_up->relu = true;
    ffn_down->out = arena_tensor(weights->arena, rows, width);
}

Transformer *transformer_new(Weights *weights, TransformerConfig config, size_t max_tokens,
                             size_t max_length)
{
    TensorArena *arena = weights->arena;
    Transformer *transformer = g_new(Transformer, 1);
    *transformer = (Transformer){.device = arena->device,
                                 .layer_count = config.layers,
                                 .layers = g_new0(EncoderLayer, config.layers)};
    for (size_t i = 0; i < config.layers; i++) {
        EncoderLayer *layer = &transformer->layers[i];
        layer->attention =
            (Attention){.heads = config.heads, .max_keys = max_length, .use_dropout = true};
        declare_layer(weights, layer, config.width, max_tokens);
    }
    transformer->sequences = arena_tensor(arena, max_tokens, ATTENTION_SEQUENCE_COLUMNS);
    transformer->scratch.d_branch = arena_tensor(arena, max_tokens, config.width);
    transformer->scratch.d_attended = arena_tensor(arena, max_tokens, config.width);
    transformer->scratch.d_qkv = arena_tensor(arena, max_tokens, 3 * config.width);
    transformer->scratch.d_hidden = arena_tensor(arena, max_tokens, FFN_FACTOR * config.width);
    return transformer;
}

void transformer_free(Transformer *transformer)
{
    g_free(transformer->layers);
    g_free(transformer);
}

Tensor transformer_forward(Transformer *transformer, Tensor in, const uint32_t *starts,
                           size_t count, const TrainBatch *batch)
{
    Device *device = transformer->device;
    Tensor sequences = encoder_write_sequences(device, transformer->sequences, starts, count);
    for (size_t i = 0; i < transformer->layer_count; i++)
        in = encoder_layer_forward(device, &transformer->layers[i], in, sequences, batch);
    return in;
}

void transformer_backward(Transformer *transformer, Tensor gradient)
{
    for (size_t i = transformer->layer_count; i-- > 0;)
        encoder_layer_backward(transformer->device, &transformer->layers[i], gradient,
                               &transformer->scratch);
}

double transformer_flops(TransformerConfig config, size_t length)
{
    /* Multiplications for each token and column: the dense layers', and then attention's. */
    double each = (4 + 2 * FFN_FACTOR) * (double)config.width + 2 * (double)length;
    return 2 * each * (double)config.width * (double)config.layers * (double)length;
}
