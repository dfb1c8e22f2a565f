#include "nn/llm_stack.h"

#include <math.h>

static size_t key_width(const LlmArchitecture *shape)
{
    return shape->kv_heads * shape->head_dim;
}

static void add_made(LlmStack *stack, size_t index, TensorArena *tensors)
{
    const LlmArchitecture *shape = &stack->net->config;
    size_t rows = stack->room.max_tokens;
    bool learns = stack->room.kv_slots == 0;
    bool caches = !learns && stack->side == STACK_DECODER;
    LayerActivations *made = &stack->made[index];
    if (index > 0)
        *made = made[-1];
    if (learns || index == 0)
        made->own.in = made->cross.in = made->middle = arena_tensor(tensors, rows, shape->width);
    if (index == shape->layers[stack->side])
        return;
    for (AttentionBuffers *one = &made->own; one;
         one = one == &made->own && stack->source ? &made->cross : NULL) {
        if (one == &made->cross && caches) { /* prompts and drafts have rows of one cache */
            *one = made->own;
            continue;
        }
        if (learns || caches || index == 0) {
            one->keys =
                arena_tensor(tensors, caches ? stack->room.kv_slots : rows, key_width(shape));
            one->values = arena_tensor(tensors, one->keys.rows, key_width(shape));
        }
        if (learns || index == 0) {
            one->queries = arena_tensor(tensors, rows, shape->heads * shape->head_dim);
            one->attended = arena_tensor(tensors, rows, one->queries.columns);
        }
    }
    if (!learns && index > 0)
        return;
    if (learns) {
        made->middle = arena_tensor(tensors, rows, shape->width);
        made->cross.in = stack->source ? arena_tensor(tensors, rows, shape->width) : made->middle;
    }
    made->gates = arena_tensor(tensors, rows, shape->ffn_width);
    made->lifted = arena_tensor(tensors, rows, shape->ffn_width);
    for (size_t i = 0; stack->adapter && i < llm_projection_count(shape, stack->side); i++)
        made->narrow[i] = arena_tensor(tensors, rows, stack->adapter->rank);
}

void stack_init(LlmStack *stack, const LlmWeights *net, const LoraAdapter *adapter, StackKind side,
                RunnerLimits room, const LlmStack *source, TensorArena *tensors)
{
    const LlmArchitecture *shape = &net->config;
    size_t rows = room.max_tokens;
    *stack = (LlmStack){.net = net,
                        .adapter = adapter,
                        .device = tensors->device,
                        .side = side,
                        .room = room,
                        .source = source,
                        .made = g_new0(LayerActivations, shape->layers[side] + 1),
                        .states = g_new(float, rows * shape->width),
                        .angles = g_new(float, rows * shape->head_dim),
                        .place_list = g_new(uint32_t, rows),
                        .lodging_list = g_new(uint32_t, rows),
                        .strand_list = g_new(AttentionSequence, rows),
                        .cross_list = g_new(AttentionSequence, rows)};
    for (size_t i = 0; i <= shape->layers[side]; i++)
        add_made(stack, i, tensors);
    const struct {
        Tensor *tensor;
        size_t columns;
    } others[] = {{&stack->normed, shape->width},
                  {&stack->hidden, shape->ffn_width},
                  {&stack->fresh, key_width(shape)},
                  {&stack->of_states, shape->width},
                  {&stack->of_normed, shape->width},
                  {&stack->of_attended, shape->heads * shape->head_dim},
                  {&stack->of_hidden, shape->ffn_width},
                  {&stack->turns, shape->head_dim},
                  {&stack->places, 1},
                  {&stack->lodgings, 1},
                  {&stack->strands, sizeof(AttentionSequence) / sizeof(float)},
                  {&stack->cross_strands, sizeof(AttentionSequence) / sizeof(float)}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        *others[i].tensor = arena_tensor(tensors, rows, others[i].columns);
}

void stack_clear(LlmStack *stack)
{
    g_free(stack->made);
    g_free(stack->states);
    g_free(stack->angles);
    g_free(stack->place_list);
    g_free(stack->lodging_list);
    g_free(stack->strand_list);
    g_free(stack->cross_list);
}

size_t stack_add(LlmStack *stack, const uint32_t *ids, size_t count, const RowRange *known,
                 RowRange prompt)
{
    const LlmWeights *net = stack->net;
    uint32_t first = (uint32_t)stack->count;
    AttentionSequence *strand = &stack->strand_list[stack->strand_count];
    *strand = (AttentionSequence){.queries = {first, (uint32_t)count}};
    stack->cross_list[stack->strand_count++] =
        (AttentionSequence){strand->queries, {[KV_SEGMENTS - 1] = prompt}};
    size_t position = 0;
    for (size_t i = 0; i < KV_SEGMENTS; position += strand->keys[i++].count)
        strand->keys[i] = known ? known[i] : (RowRange){first, 0};
    RowRange *own = &strand->keys[KV_SEGMENTS - 1];
    size_t half = net->config.head_dim / 2;
    for (uint32_t i = 0; i < count; i++, stack->count++) {
        tensor_view_read(net->embeddings, ids[i], 1,
                         stack->states + stack->count * net->config.width);
        stack->place_list[stack->count] = own->first + own->count++;
        stack->lodging_list[stack->count] = prompt.first + i;
        float *angles = stack->angles + stack->count * net->config.head_dim;
        for (size_t k = 0; net->rope_frequencies && k < half; k++)
            sincosf((float)(position + i) * net->rope_frequencies[k], &angles[half + k],
                    &angles[k]);
    }
    return first;
}

/* The rows that are in use. */
static Tensor used(const LlmStack *stack, Tensor tensor)
{
    return tensor_first_rows(tensor, stack->count);
}

static const LlmLayerWeights *weights_of(const LlmStack *stack, size_t layer)
{
    return &stack->net->stacks[stack->side].layers[layer];
}

static bool adapted(const LlmStack *stack, size_t layer, LlmProjection projection, Tensor in,
                    Lora *part)
{
    *part = stack->adapter ? *adapter_module(stack->adapter, stack->side, layer, projection)
                           : (Lora){0};
    part->in = in;
    part->hidden = tensor_first_rows(stack->made[layer].narrow[projection], in.rows);
    return part->a.value.storage != NULL;
}

/* `in` has just the rows that are in use. The last matrix of a branch adds to the states. */
static Tensor project(const LlmStack *stack, size_t layer, LlmProjection projection, Tensor in,
                      Tensor out)
{
    PackedLinear linear = weights_of(stack, layer)->projections[projection];
    linear.in = in;
    linear.out = tensor_first_rows(out, in.rows);
    linear.add =
        projection == PROJECT_OUT || projection == PROJECT_CROSS_OUT || projection == PROJECT_DOWN;
    stack->device->ops->packed_linear(stack->device, &linear);
    Lora part;
    if (adapted(stack, layer, projection, in, &part)) {
        part.out = linear.out;
        stack->device->ops->lora(stack->device, &part);
    }
    return linear.out;
}

static RmsNorm normalise(const LlmStack *stack, Tensor gain, Tensor in)
{
    RmsNorm norm = {gain, used(stack, in), used(stack, stack->normed), stack->net->config.epsilon};
    stack->device->ops->rms_norm(stack->device, &norm);
    return norm;
}

static Tensor rotate(const LlmStack *stack, Tensor rows, bool back)
{
    if (stack->net->rope_frequencies)
        stack->device->ops->rope(stack->device,
                                 &(Rope){used(stack, stack->turns), used(stack, rows), back});
    return used(stack, rows);
}

static void lodge(const LlmStack *stack, Tensor rows, Tensor places, Tensor to)
{
    stack->device->ops->scatter(stack->device,
                                &(Scatter){rows, tensor_first_rows(places, rows.rows), to});
}

static CachedAttention attention_of(const LlmStack *stack, size_t layer, bool cross)
{
    const LlmArchitecture *shape = &stack->net->config;
    const AttentionBuffers *made = cross ? &stack->made[layer].cross : &stack->made[layer].own;
    return (CachedAttention){
        .queries = used(stack, made->queries),
        .keys = made->keys,
        .values = made->values,
        .out = used(stack, made->attended),
        .sequences =
            tensor_first_rows(cross ? stack->cross_strands : stack->strands, stack->strand_count),
        .head_dim = shape->head_dim,
        .window = cross || stack->side == STACK_ENCODER ? NON_CAUSAL : shape->sliding_window,
        .max_keys = stack->room.max_length,
        .scale = is_t5(shape) ? 1 : 1 / sqrtf((float)shape->head_dim),
        .relative_bias = cross ? (Tensor){0} : stack->net->stacks[stack->side].relative_bias};
}

static Glu open_gate(const LlmStack *stack, const LayerActivations *made)
{
    Glu gate = {used(stack, made->gates), used(stack, made->lifted), used(stack, stack->hidden),
                is_t5(&stack->net->config)};
    stack->device->ops->glu(stack->device, &gate);
    return gate;
}

/* The states go on in another tensor only where the backward pass needs the old ones. In such a
 * pass `places` holds each row's own number. */
static Tensor carry(const LlmStack *stack, Tensor from, Tensor to)
{
    if (from.storage != to.storage)
        lodge(stack, used(stack, from), stack->places, to);
    return to;
}

/* An attention's matrices follow its first in the order query, key, value, out. */
static void attend(const LlmStack *stack, size_t layer, bool cross)
{
    const LayerActivations *all = &stack->made[layer];
    const AttentionBuffers *made = cross ? &all->cross : &all->own;
    const LlmLayerWeights *weights = weights_of(stack, layer);
    LlmProjection first = cross ? PROJECT_CROSS_QUERY : PROJECT_QUERY;
    Tensor normed =
        normalise(stack, cross ? weights->cross_attention_norm : weights->attention_norm, made->in)
            .out;
    rotate(stack, project(stack, layer, first, normed, made->queries), false);
    Tensor read = cross ? used(stack->source, stack->source->normed) : normed;
    Tensor places = cross ? stack->source->lodgings : stack->places;
    Tensor keys = project(stack, layer, first + 1, read, stack->fresh);
    rotate(stack, keys, false);
    lodge(stack, keys, places, made->keys);
    lodge(stack, project(stack, layer, first + 2, read, stack->fresh), places, made->values);
    CachedAttention attention = attention_of(stack, layer, cross);
    stack->device->ops->cached_attention(stack->device, &attention);
    project(stack, layer, first + 3, attention.out,
            carry(stack, made->in, cross ? all->middle : all->cross.in));
}

static void layer_forward(const LlmStack *stack, size_t layer)
{
    const LayerActivations *made = &stack->made[layer];
    attend(stack, layer, false);
    if (stack->source)
        attend(stack, layer, true);
    Tensor normed = normalise(stack, weights_of(stack, layer)->ffn_norm, made->middle).out;
    project(stack, layer, PROJECT_GATE, normed, made->gates);
    project(stack, layer, PROJECT_UP, normed, made->lifted);
    project(stack, layer, PROJECT_DOWN, open_gate(stack, made).out,
            carry(stack, made->middle, made[1].own.in));
}

Tensor stack_last_states(const LlmStack *stack)
{
    return stack->made[stack->net->config.layers[stack->side]].own.in;
}

static RmsNorm normalise_last(const LlmStack *stack)
{
    return normalise(stack, stack->net->stacks[stack->side].final_norm, stack_last_states(stack));
}

void stack_forward(const LlmStack *stack)
{
    Device *device = stack->device;
    device->ops->write(device, used(stack, stack->made->own.in), stack->states);
    device->ops->write(device, used(stack, stack->turns), stack->angles);
    device->ops->write(device, used(stack, stack->places), stack->place_list);
    device->ops->write(device, used(stack, stack->lodgings), stack->lodging_list);
    device->ops->write(device, tensor_first_rows(stack->strands, stack->strand_count),
                       stack->strand_list);
    device->ops->write(device, tensor_first_rows(stack->cross_strands, stack->strand_count),
                       stack->cross_list);
    for (size_t layer = 0; layer < stack->net->config.layers[stack->side]; layer++)
        layer_forward(stack, layer);
    if (stack->side == STACK_ENCODER)
        normalise_last(stack);
}

/* `in` has just the rows that are in use. */
static void project_backward(const LlmStack *stack, size_t layer, LlmProjection projection,
                             Tensor in, Tensor of_out, Tensor of_in, bool add)
{
    Device *device = stack->device;
    of_out.rows = of_in.rows = in.rows;
    device->ops->packed_linear_backward(
        device, weights_of(stack, layer)->projections[projection].weight, of_out, of_in, add);
    Lora part;
    if (adapted(stack, layer, projection, in, &part))
        device->ops->lora_backward(device, &part, of_out, of_in);
}

static void normalise_backward(const LlmStack *stack, const RmsNorm *norm)
{
    stack->device->ops->rms_norm_backward(stack->device, norm, used(stack, stack->of_normed),
                                          used(stack, stack->of_states));
}

static void attend_backward(const LlmStack *stack, size_t layer, bool cross)
{
    const AttentionBuffers *made = cross ? &stack->made[layer].cross : &stack->made[layer].own;
    const LlmLayerWeights *weights = weights_of(stack, layer);
    LlmProjection first = cross ? PROJECT_CROSS_QUERY : PROJECT_QUERY;
    CachedAttention attention = attention_of(stack, layer, cross);
    project_backward(stack, layer, first + 3, attention.out, stack->of_states, stack->of_attended,
                     false);
    stack->device->ops->cached_attention_backward(stack->device, &attention,
                                                  used(stack, stack->of_attended));
    RmsNorm norm =
        normalise(stack, cross ? weights->cross_attention_norm : weights->attention_norm, made->in);
    project_backward(stack, layer, first, norm.out, rotate(stack, made->queries, true),
                     stack->of_normed, false);
    const LlmStack *read = cross ? stack->source : stack;
    project_backward(stack, layer, first + 1, used(read, read->normed),
                     rotate(stack, made->keys, true), read->of_normed, true);
    project_backward(stack, layer, first + 2, used(read, read->normed), made->values,
                     read->of_normed, true);
    normalise_backward(stack, &norm);
}

/* The norms and the gate are made again, which is quicker than keeping them. */
static void layer_backward(const LlmStack *stack, size_t layer)
{
    const LayerActivations *made = &stack->made[layer];
    Glu gate = open_gate(stack, made);
    project_backward(stack, layer, PROJECT_DOWN, gate.out, stack->of_states, stack->of_hidden,
                     false);
    stack->device->ops->glu_backward(stack->device, &gate, used(stack, stack->of_hidden));
    RmsNorm norm = normalise(stack, weights_of(stack, layer)->ffn_norm, made->middle);
    project_backward(stack, layer, PROJECT_GATE, norm.out, made->gates, stack->of_normed, false);
    project_backward(stack, layer, PROJECT_UP, norm.out, made->lifted, stack->of_normed, true);
    normalise_backward(stack, &norm);
    if (stack->source)
        attend_backward(stack, layer, true);
    attend_backward(stack, layer, false);
}

void stack_backward(const LlmStack *stack)
{
    if (stack->source)
        stack->device->ops->clear(stack->device, stack->source->of_normed);
    if (stack->side == STACK_ENCODER) {
        stack->device->ops->clear(stack->device, stack->of_states);
        RmsNorm norm = normalise_last(stack);
        normalise_backward(stack, &norm);
    }
    for (size_t layer = stack->net->config.layers[stack->side]; layer > 0; layer--)
        layer_backward(stack, layer - 1);
}
