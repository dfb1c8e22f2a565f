#include "nn/llm_weights.h"

enum { FURTHEST = 4096 }; /* distance that has a bias of its own */

static const char *const t5_sides[STACK_COUNT] = {"encoder", "decoder"};

/* Once `error` is set, nothing more is read. */
typedef struct {
    TensorArena *tensors;
    const WeightFiles *file;
    bool trainable;
    GError *error;
} Reader;

/* NULL after a failure. The caller frees it. */
static float *read_cells(Reader *reader, const char *name, size_t rows, size_t columns)
{
    TensorView stored;
    if (reader->error ||
        !weight_files_find(reader->file, name, rows, columns, &stored, &reader->error))
        return NULL;
    float *cells = g_try_new(float, rows *columns);
    if (!cells) {
        fail(&reader->error, "there is not enough memory to read %s", name);
        return NULL;
    }
    tensor_view_read(stored, 0, rows, cells);
    tensor_view_evict(stored);
    return cells;
}

static Tensor read_row(Reader *reader, const char *name, size_t width)
{
    g_autofree float *cells = read_cells(reader, name, 1, width);
    Tensor row = cells ? arena_tensor(reader->tensors, 1, width) : (Tensor){0};
    if (cells && arena_check(reader->tensors, &reader->error))
        reader->tensors->device->ops->write(reader->tensors->device, row, cells);
    return row;
}

static PackedWeights read_matrix(Reader *reader, const char *name, PackedWeights shape)
{
    g_autofree float *cells = read_cells(reader, name, shape.rows, shape.columns);
    shape.needs_transpose = reader->trainable;
    shape.coarse = true;
    PackedWeights matrix = cells ? arena_packed(reader->tensors, shape) : shape;
    if (cells && arena_check(reader->tensors, &reader->error))
        reader->tensors->device->ops->write_packed(reader->tensors->device, matrix, 0, shape.rows,
                                                   cells);
    return matrix;
}

static void read_layer(Reader *reader, const LlmArchitecture *shape, StackKind side, size_t index,
                       LlmLayerWeights *layer)
{
    Tensor *gains[] = {&layer->attention_norm,
                       side == STACK_DECODER && is_t5(shape) ? &layer->cross_attention_norm
                                                             : &layer->ffn_norm,
                       &layer->ffn_norm};
    for (size_t i = 0; i < (side == STACK_DECODER && is_t5(shape) ? 3 : 2); i++) {
        SmallString name = is_t5(shape) ? small_printf("%s.block.%zu.layer.%zu.layer_norm.weight",
                                                       t5_sides[side], index, i)
                                        : small_printf("model.layers.%zu.%s_layernorm.weight",
                                                       index, i ? "post_attention" : "input");
        *gains[i] = read_row(reader, name.text, shape->width);
    }
    for (LlmProjection projection = 0; projection < llm_projection_count(shape, side);
         projection++) {
        SmallString name = llm_projection_name(shape, side, index, projection);
        PackedLinear *linear = &layer->projections[projection];
        linear->weight = read_matrix(reader, small_printf("%s.weight", name.text).text,
                                     llm_projection_shape(shape, projection));
        if (shape->qkv_bias && projection <= PROJECT_VALUE)
            linear->bias =
                read_row(reader, small_printf("%s.bias", name.text).text, linear->weight.rows);
    }
}

static Tensor read_distances(Reader *reader, Json *config, size_t heads, StackKind side)
{
    size_t buckets = MAX(json_count_at(config, "relative_attention_num_buckets", 32), 4);
    size_t reach = MIN(json_count_at(config, "relative_attention_max_distance", 128), FURTHEST);
    g_autofree char *name = g_strconcat(
        t5_sides[side], ".block.0.layer.0.SelfAttention.relative_attention_bias.weight", NULL);
    g_autofree float *by_bucket = read_cells(reader, name, buckets, heads);
    Tensor distances =
        by_bucket ? arena_tensor(reader->tensors, heads, 2 * reach + 1) : (Tensor){0};
    if (!by_bucket || !arena_check(reader->tensors, &reader->error))
        return distances;
    g_autofree float *cells = g_new(float, tensor_size(distances));
    for (size_t i = 0; i < tensor_size(distances); i++)
        cells[i] = by_bucket[t5_relative_position_bucket(
                                 config, side, (int)(i % distances.columns) - (int)reach, buckets) *
                                 heads +
                             i / distances.columns];
    reader->tensors->device->ops->write(reader->tensors->device, distances, cells);
    return distances;
}

static void read_stack(Reader *reader, Json *config, LlmWeights *net, StackKind side, Job *job)
{
    const LlmArchitecture *shape = &net->config;
    LlmStackWeights *stack = &net->stacks[side];
    stack->layers = g_new0(LlmLayerWeights, shape->layers[side]);
    stack->final_norm =
        read_row(reader,
                 is_t5(shape) ? small_printf("%s.final_layer_norm.weight", t5_sides[side]).text
                              : "model.norm.weight",
                 shape->width);
    if (is_t5(shape))
        stack->relative_bias = read_distances(reader, config, shape->heads, side);
    for (size_t i = 0; i < shape->layers[side] && !reader->error && job_check(job, &reader->error);
         i++) {
        read_layer(reader, shape, side, i, &stack->layers[i]);
        job_advance(job, 1);
    }
}

LlmWeights *llm_weights_new(Device *device, Json *config, const WeightFiles *weights,
                            bool trainable, Job *job, GError **error)
{
    g_autoptr(LlmWeights) net = g_new(LlmWeights, 1);
    *net = (LlmWeights){.arena = arena_new(device)};
    const LlmArchitecture *shape = &net->config;
    if (!llm_read_architecture(config, &net->config, error))
        return NULL;
    const char *embeddings = is_t5(shape) ? "shared.weight" : "model.embed_tokens.weight";
    if (!weight_files_find(weights, embeddings, shape->vocab_size, shape->width, &net->embeddings,
                           error))
        return NULL;
    net->rope_frequencies = is_t5(shape) ? NULL : llm_rope_frequencies(config, shape->head_dim);
    Reader reader = {net->arena, weights, trainable, NULL};
    job_begin_stage(job, shape->layers[STACK_ENCODER] + shape->layers[STACK_DECODER],
                    "loading the language model");
    bool tied = json_bool_at(config, "tie_word_embeddings", false) &&
                !weight_files_have(weights, "lm_head.weight");
    net->lm_head = read_matrix(&reader, tied ? embeddings : "lm_head.weight",
                               (PackedWeights){.rows = shape->vocab_size, .columns = shape->width});
    for (StackKind side = is_t5(shape) ? STACK_ENCODER : STACK_DECODER; side < STACK_COUNT; side++)
        read_stack(&reader, config, net, side, job);
    if (!reader.error)
        return g_steal_pointer(&net);
    g_propagate_error(error, reader.error);
    return NULL;
}

void llm_weights_free(LlmWeights *net)
{
    arena_free(net->arena);
    g_free(net->stacks[STACK_ENCODER].layers);
    g_free(net->stacks[STACK_DECODER].layers);
    g_free(net->rope_frequencies);
    g_free(net);
}
