#include "nn/llm_stack.h"

#include <math.h>

static size_t layer_count(const LlmStack *stack)
{
    return stack->model->config.layers[stack->kind];
}

static size_t query_width(const LlmArchitecture *config)
{
    return config->heads * config->head_dim;
}

static size_t kv_width(const LlmArchitecture *config)
{
    return config->kv_heads * config->head_dim;
}

/* A tensor with a row for each token that a batch may have. */
static Tensor token_tensor(const LlmStack *stack, TensorArena *arena, size_t columns)
{
    return arena_tensor(arena, stack->limits.max_tokens, columns);
}

static void allocate_queries(const LlmStack *stack, TensorArena *arena, AttentionBuffers *buffers)
{
    buffers->queries = token_tensor(stack, arena, query_width(&stack->model->config));
    buffers->attended = token_tensor(stack, arena, buffers->queries.columns);
}

static void allocate_kv(const LlmStack *stack, TensorArena *arena, AttentionBuffers *buffers,
                        size_t rows)
{
    buffers->keys = arena_tensor(arena, rows, kv_width(&stack->model->config));
    buffers->values = arena_tensor(arena, rows, buffers->keys.columns);
}

static void allocate_ffn_and_lora(const LlmStack *stack, TensorArena *arena,
                                  LayerActivations *layer)
{
    const LlmArchitecture *config = &stack->model->config;
    layer->gate = token_tensor(stack, arena, config->ffn_width);
    layer->up = token_tensor(stack, arena, config->ffn_width);
    for (size_t i = 0; stack->adapter && i < llm_projection_count(config, stack->kind); i++)
        layer->lora_hidden[i] = token_tensor(stack, arena, stack->adapter->rank);
}

/* Every layer keeps its own activations. */
static void allocate_for_training(LlmStack *stack, TensorArena *arena)
{
    size_t width = stack->model->config.width;
    Tensor residual = token_tensor(stack, arena, width);
    for (size_t i = 0; i < layer_count(stack); i++) {
        LayerActivations *layer = &stack->layers[i];
        layer->self.in = residual;
        allocate_queries(stack, arena, &layer->self);
        allocate_kv(stack, arena, &layer->self, stack->limits.max_tokens);
        if (stack->encoder) {
            layer->cross.in = token_tensor(stack, arena, width);
            allocate_queries(stack, arena, &layer->cross);
            allocate_kv(stack, arena, &layer->cross, stack->limits.max_tokens);
        }
        layer->ffn_in = token_tensor(stack, arena, width);
        allocate_ffn_and_lora(stack, arena, layer);
        layer->out = residual = token_tensor(stack, arena, width);
    }
}

/* The layers share their activations, and the residual stream is updated in place. Each layer of a
 * decoder has its own KV cache, in which self- and cross-attention use different slots. */
static void allocate_for_inference(LlmStack *stack, TensorArena *arena)
{
    Tensor residual = token_tensor(stack, arena, stack->model->config.width);
    LayerActivations shared = {.self.in = residual, .ffn_in = residual, .out = residual};
    allocate_queries(stack, arena, &shared.self);
    allocate_ffn_and_lora(stack, arena, &shared);
    if (stack->kind == STACK_ENCODER)
        allocate_kv(stack, arena, &shared.self, stack->limits.max_tokens);
    for (size_t i = 0; i < layer_count(stack); i++) {
        LayerActivations *layer = &stack->layers[i];
        *layer = shared;
        if (stack->kind == STACK_DECODER)
            allocate_kv(stack, arena, &layer->self, stack->limits.kv_slots);
        layer->cross = layer->self;
    }
}

void stack_init(LlmStack *stack, const LlmWeights *model, const LoraAdapter *adapter,
                StackKind kind, RunnerLimits limits, const LlmStack *encoder, TensorArena *arena)
{
    const LlmArchitecture *config = &model->config;
    size_t rows = limits.max_tokens;
    *stack = (LlmStack){.model = model,
                        .adapter = adapter,
                        .device = arena->device,
                        .kind = kind,
                        .limits = limits,
                        .encoder = encoder,
                        .layers = g_new0(LayerActivations, config->layers[kind]),
                        .host = {.embeddings = g_new(float, rows * config->width),
                                 .cos_sin = g_new(float, rows * config->head_dim),
                                 .kv_slots = g_new(uint32_t, rows),
                                 .cross_kv_slots = g_new(uint32_t, rows),
                                 .sequences = g_new(AttentionSequence, rows),
                                 .cross_sequences = g_new(AttentionSequence, rows)}};
    if (limits.kv_slots == 0)
        allocate_for_training(stack, arena);
    else
        allocate_for_inference(stack, arena);
    stack->normed = token_tensor(stack, arena, config->width);
    stack->hidden = token_tensor(stack, arena, config->ffn_width);
    stack->kv_scratch = token_tensor(stack, arena, kv_width(config));
    stack->d_residual = token_tensor(stack, arena, config->width);
    stack->d_normed = token_tensor(stack, arena, config->width);
    stack->d_attended = token_tensor(stack, arena, query_width(config));
    stack->d_hidden = token_tensor(stack, arena, config->ffn_width);
    stack->cos_sin = token_tensor(stack, arena, config->head_dim);
    stack->kv_slots = token_tensor(stack, arena, 1);
    stack->cross_kv_slots = token_tensor(stack, arena, 1);
    stack->sequences = token_tensor(stack, arena, ATTENTION_SEQUENCE_COLUMNS);
    stack->cross_sequences = token_tensor(stack, arena, ATTENTION_SEQUENCE_COLUMNS);
}

void stack_clear(LlmStack *stack)
{
    g_free(stack->layers);
    g_free(stack->host.embeddings);
    g_free(stack->host.cos_sin);
    g_free(stack->host.kv_slots);
    g_free(stack->host.cross_kv_slots);
    g_free(stack->host.sequences);
    g_free(stack->host.cross_sequences);
}

void stack_begin_batch(LlmStack *stack)
{
    stack->token_count = stack->sequence_count = 0;
}

static void compute_rope_angles(const LlmWeights *model, size_t position, float *cos_sin)
{
    size_t half = model->config.head_dim / 2;
    for (size_t i = 0; i < half; i++)
        sincosf((float)position * model->rope_frequencies[i], &cos_sin[half + i], &cos_sin[i]);
}

size_t stack_add(LlmStack *stack, const uint32_t *ids, size_t count, const RowRange *cached,
                 RowRange cross_kv)
{
    const LlmWeights *model = stack->model;
    RowRange rows = {(uint32_t)stack->token_count, (uint32_t)count};
    AttentionSequence sequence = {.queries = rows};
    size_t position = 0;
    for (size_t i = 0; i < KV_SEGMENTS; i++) {
        sequence.keys[i] = cached ? cached[i] : (RowRange){rows.first, 0};
        position += sequence.keys[i].count;
    }
    RowRange *last_segment = &sequence.keys[KV_SEGMENTS - 1];
    for (uint32_t i = 0; i < count; i++) {
        size_t row = rows.first + i;
        tensor_view_read(model->embeddings, ids[i], 1,
                         stack->host.embeddings + row * model->config.width);
        stack->host.kv_slots[row] = last_segment->first + last_segment->count + i;
        stack->host.cross_kv_slots[row] = cross_kv.first + i;
        if (model->rope_frequencies)
            compute_rope_angles(model, position + i,
                                stack->host.cos_sin + row * model->config.head_dim);
    }
    last_segment->count += rows.count;
    stack->host.sequences[stack->sequence_count] = sequence;
    stack->host.cross_sequences[stack->sequence_count] =
        (AttentionSequence){.queries = rows, .keys[KV_SEGMENTS - 1] = cross_kv};
    stack->sequence_count++;
    stack->token_count += count;
    return rows.first;
}

/* The rows of a token_tensor() that the current batch uses. */
static Tensor used(const LlmStack *stack, Tensor tensor)
{
    return tensor_first_rows(tensor, stack->token_count);
}

static const LlmLayerWeights *layer_weights(const LlmStack *stack, size_t layer)
{
    return &stack->model->stacks[stack->kind].layers[layer];
}

/* If the adapter changes this projection, fills in `lora` (but for its `out`) and returns true. */
static bool find_lora(const LlmStack *stack, size_t layer, LlmProjection projection, Tensor in,
                      Lora *lora)
{
    if (!stack->adapter)
        return false;
    *lora = *adapter_module(stack->adapter, stack->kind, layer, projection);
    lora->in = in;
    lora->hidden = tensor_first_rows(stack->layers[layer].lora_hidden[projection], in.rows);
    return lora->a.value.storage != NULL;
}

/* Applies a frozen matrix and its LoRA to `in`, which has just the rows in use. The last projection
 * of a block adds to `out`, which is then the residual stream. Projections of one input must come
 * directly after one another, in the order of LlmProjection. */
static Tensor project(const LlmStack *stack, size_t layer, LlmProjection projection, Tensor in,
                      Tensor out)
{
    PackedLinear linear = layer_weights(stack, layer)->projections[projection];
    linear.in = in;
    linear.out = tensor_first_rows(out, in.rows);
    linear.add =
        projection == PROJECT_OUT || projection == PROJECT_CROSS_OUT || projection == PROJECT_DOWN;
    linear.same_input = projection == PROJECT_KEY || projection == PROJECT_VALUE ||
                        projection == PROJECT_CROSS_VALUE || projection == PROJECT_UP;
    stack->device->ops->packed_linear(stack->device, &linear);
    Lora lora;
    if (find_lora(stack, layer, projection, in, &lora)) {
        lora.out = linear.out;
        stack->device->ops->lora(stack->device, &lora);
    }
    return linear.out;
}

/* Into `stack->normed`. Returns the operation, for its backward pass. */
static RmsNorm normalise(const LlmStack *stack, Tensor weight, Tensor in)
{
    RmsNorm norm = {weight, used(stack, in), used(stack, stack->normed),
                    stack->model->config.epsilon};
    stack->device->ops->rms_norm(stack->device, &norm);
    return norm;
}

/* Does nothing in a model without RoPE. */
static void apply_rope(const LlmStack *stack, Tensor rows, bool inverse)
{
    if (stack->model->rope_frequencies)
        stack->device->ops->rope(stack->device,
                                 &(Rope){used(stack, stack->cos_sin), used(stack, rows), inverse});
}

static void scatter_rows(const LlmStack *stack, Tensor rows, Tensor slots, Tensor to)
{
    stack->device->ops->scatter(stack->device,
                                &(Scatter){rows, tensor_first_rows(slots, rows.rows), to});
}

/* Into `stack->hidden`. Returns the operation, for its backward pass. */
static Glu apply_glu(const LlmStack *stack, const LayerActivations *layer)
{
    Glu glu = {used(stack, layer->gate), used(stack, layer->up), used(stack, stack->hidden),
               .gelu = is_t5(&stack->model->config)};
    stack->device->ops->glu(stack->device, &glu);
    return glu;
}

/* Only training has two different tensors here. Its `kv_slots` are the rows' own numbers, so the
 * scatter is a plain copy. */
static void copy_residual(const LlmStack *stack, Tensor from, Tensor to)
{
    if (from.storage != to.storage)
        scatter_rows(stack, used(stack, from), stack->kv_slots, to);
}

/* One layer's self-attention or cross-attention block. */
typedef struct {
    size_t layer;
    Tensor in, out; /* the residual stream before and after the block */
    Tensor norm_weight;
    LlmProjection query, key, value, output;
    const LlmStack *kv_source; /* the stack whose `normed` gives the keys and values */
    Tensor kv_slots;           /* where those go, for each token of `kv_source` */
    Attention op;
} AttentionBlock;

static Attention attention_op(const LlmStack *stack, const AttentionBuffers *buffers,
                              Tensor sequences)
{
    const LlmArchitecture *config = &stack->model->config;
    return (Attention){.queries = used(stack, buffers->queries),
                       .keys = buffers->keys,
                       .values = buffers->values,
                       .out = used(stack, buffers->attended),
                       .sequences = tensor_first_rows(sequences, stack->sequence_count),
                       .heads = config->heads,
                       .kv_heads = config->kv_heads,
                       .head_dim = config->head_dim,
                       .window = NON_CAUSAL,
                       .max_keys = stack->limits.max_length,
                       .single_queries = stack->encoder && stack->limits.kv_slots > 0,
                       .scale = is_t5(config) ? 1 : 1 / sqrtf((float)config->head_dim)};
}

static AttentionBlock self_attention_block(const LlmStack *stack, size_t layer)
{
    const LayerActivations *activations = &stack->layers[layer];
    AttentionBlock block = {.layer = layer,
                            .in = activations->self.in,
                            .out = stack->encoder ? activations->cross.in : activations->ffn_in,
                            .norm_weight = layer_weights(stack, layer)->attention_norm,
                            .query = PROJECT_QUERY,
                            .key = PROJECT_KEY,
                            .value = PROJECT_VALUE,
                            .output = PROJECT_OUT,
                            .kv_source = stack,
                            .kv_slots = stack->kv_slots,
                            .op = attention_op(stack, &activations->self, stack->sequences)};
    block.op.relative_bias = stack->model->stacks[stack->kind].relative_bias;
    if (stack->kind == STACK_DECODER)
        block.op.window = stack->model->config.sliding_window;
    return block;
}

static AttentionBlock cross_attention_block(const LlmStack *stack, size_t layer)
{
    const LayerActivations *activations = &stack->layers[layer];
    return (AttentionBlock){.layer = layer,
                            .in = activations->cross.in,
                            .out = activations->ffn_in,
                            .norm_weight = layer_weights(stack, layer)->cross_attention_norm,
                            .query = PROJECT_CROSS_QUERY,
                            .key = PROJECT_CROSS_KEY,
                            .value = PROJECT_CROSS_VALUE,
                            .output = PROJECT_CROSS_OUT,
                            .kv_source = stack->encoder,
                            .kv_slots = stack->encoder->cross_kv_slots,
                            .op = attention_op(stack, &activations->cross, stack->cross_sequences)};
}

static void attention_forward(const LlmStack *stack, AttentionBlock block)
{
    Tensor normed = normalise(stack, block.norm_weight, block.in).out;
    apply_rope(stack, project(stack, block.layer, block.query, normed, block.op.queries), false);
    Tensor kv_input = used(block.kv_source, block.kv_source->normed);
    Tensor keys = project(stack, block.layer, block.key, kv_input, stack->kv_scratch);
    apply_rope(stack, keys, false);
    scatter_rows(stack, keys, block.kv_slots, block.op.keys);
    Tensor values = project(stack, block.layer, block.value, kv_input, stack->kv_scratch);
    scatter_rows(stack, values, block.kv_slots, block.op.values);
    stack->device->ops->attention(stack->device, &block.op);
    copy_residual(stack, block.in, block.out);
    project(stack, block.layer, block.output, block.op.out, block.out);
}

static void ffn_forward(const LlmStack *stack, size_t layer)
{
    const LayerActivations *activations = &stack->layers[layer];
    Tensor normed =
        normalise(stack, layer_weights(stack, layer)->ffn_norm, activations->ffn_in).out;
    project(stack, layer, PROJECT_GATE, normed, activations->gate);
    project(stack, layer, PROJECT_UP, normed, activations->up);
    Tensor hidden = apply_glu(stack, activations).out;
    copy_residual(stack, activations->ffn_in, activations->out);
    project(stack, layer, PROJECT_DOWN, hidden, activations->out);
}

Tensor stack_output(const LlmStack *stack)
{
    return stack->layers[layer_count(stack) - 1].out;
}

static RmsNorm apply_final_norm(const LlmStack *stack)
{
    return normalise(stack, stack->model->stacks[stack->kind].final_norm, stack_output(stack));
}

static void upload_batch(const LlmStack *stack)
{
    Device *device = stack->device;
    const BackendOps *ops = device->ops;
    ops->write(device, used(stack, stack->layers[0].self.in), stack->host.embeddings);
    ops->write(device, used(stack, stack->cos_sin), stack->host.cos_sin);
    ops->write(device, used(stack, stack->kv_slots), stack->host.kv_slots);
    ops->write(device, used(stack, stack->cross_kv_slots), stack->host.cross_kv_slots);
    ops->write(device, tensor_first_rows(stack->sequences, stack->sequence_count),
               stack->host.sequences);
    ops->write(device, tensor_first_rows(stack->cross_sequences, stack->sequence_count),
               stack->host.cross_sequences);
}

void stack_copy_kv(const LlmStack *stack, const uint32_t *from, const uint32_t *to, size_t count)
{
    Device *device = stack->device;
    Tensor sources = tensor_first_rows(stack->cross_kv_slots, count);
    Tensor rows = tensor_first_rows(stack->kv_scratch, count);
    device->ops->write(device, sources, from);
    device->ops->write(device, tensor_first_rows(stack->kv_slots, count), to);
    for (size_t layer = 0; layer < layer_count(stack); layer++) {
        const Tensor caches[] = {stack->layers[layer].self.keys, stack->layers[layer].self.values};
        for (size_t i = 0; i < G_N_ELEMENTS(caches); i++) {
            device->ops->gather(
                device, &(Gather){.table.value = caches[i], .indices = sources, .out = rows});
            scatter_rows(stack, rows, stack->kv_slots, caches[i]);
        }
    }
}

void stack_forward(const LlmStack *stack)
{
    upload_batch(stack);
    for (size_t layer = 0; layer < layer_count(stack); layer++) {
        attention_forward(stack, self_attention_block(stack, layer));
        if (stack->encoder)
            attention_forward(stack, cross_attention_block(stack, layer));
        ffn_forward(stack, layer);
    }
    if (stack->kind == STACK_ENCODER)
        apply_final_norm(stack);
}

/* The backward pass uses activation recomputation: the outputs of the norms and of the gated linear
 * unit are cheap to compute again, so no layer keeps them. */

/* `in` has just the rows in use. With `add`, `d_in` is added to. */
static void project_backward(const LlmStack *stack, size_t layer, LlmProjection projection,
                             Tensor in, Tensor d_out, Tensor d_in, bool add)
{
    Device *device = stack->device;
    d_out.rows = d_in.rows = in.rows;
    device->ops->packed_linear_backward(
        device, layer_weights(stack, layer)->projections[projection].weight, d_out, d_in, add);
    Lora lora;
    if (find_lora(stack, layer, projection, in, &lora))
        device->ops->lora_backward(device, &lora, d_out, d_in);
}

/* Takes `d_normed` back through the norm, and adds it to `d_residual`. */
static void normalise_backward(const LlmStack *stack, const RmsNorm *norm)
{
    stack->device->ops->rms_norm_backward(stack->device, norm, used(stack, stack->d_normed),
                                          used(stack, stack->d_residual));
}

static void attention_backward(const LlmStack *stack, AttentionBlock block)
{
    project_backward(stack, block.layer, block.output, block.op.out, stack->d_residual,
                     stack->d_attended, false);
    AttentionGradients d = {block.op.queries, block.op.keys, block.op.values}; /* in place */
    stack->device->ops->attention_backward(stack->device, &block.op, used(stack, stack->d_attended),
                                           d);
    RmsNorm norm = normalise(stack, block.norm_weight, block.in);
    apply_rope(stack, d.queries, true);
    project_backward(stack, block.layer, block.query, norm.out, d.queries, stack->d_normed, false);
    Tensor kv_input = used(block.kv_source, block.kv_source->normed);
    Tensor d_kv_input = block.kv_source->d_normed;
    apply_rope(stack, d.keys, true);
    project_backward(stack, block.layer, block.key, kv_input, d.keys, d_kv_input, true);
    project_backward(stack, block.layer, block.value, kv_input, d.values, d_kv_input, true);
    normalise_backward(stack, &norm);
}

static void ffn_backward(const LlmStack *stack, size_t layer)
{
    const LayerActivations *activations = &stack->layers[layer];
    Glu glu = apply_glu(stack, activations);
    project_backward(stack, layer, PROJECT_DOWN, glu.out, stack->d_residual, stack->d_hidden,
                     false);
    stack->device->ops->glu_backward(stack->device, &glu, used(stack, stack->d_hidden));
    RmsNorm norm = normalise(stack, layer_weights(stack, layer)->ffn_norm, activations->ffn_in);
    project_backward(stack, layer, PROJECT_GATE, norm.out, glu.gate, stack->d_normed, false);
    project_backward(stack, layer, PROJECT_UP, norm.out, glu.up, stack->d_normed, true);
    normalise_backward(stack, &norm);
}

void stack_backward(const LlmStack *stack)
{
    if (stack->encoder)
        stack->device->ops->clear(stack->device, stack->encoder->d_normed);
    if (stack->kind == STACK_ENCODER) {
        stack->device->ops->clear(stack->device, stack->d_residual);
        RmsNorm norm = apply_final_norm(stack);
        normalise_backward(stack, &norm);
    }
    for (size_t layer = layer_count(stack); layer-- > 0;) {
        ffn_backward(stack, layer);
        if (stack->encoder)
            attention_backward(stack, cross_attention_block(stack, layer));
        attention_backward(stack, self_attention_block(stack, layer));
    }
}
