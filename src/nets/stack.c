#include "nets/stack.h"

#include <math.h>

static size_t key_width(const NetShape *shape)
{
    return shape->key_heads * shape->head_width;
}

static void add_made(Stack *stack, size_t index, Tensors *tensors)
{
    const NetShape *shape = &stack->net->shape;
    size_t rows = stack->room.tokens;
    bool learns = stack->room.cached == 0;
    bool caches = !learns && stack->side == DECODER;
    Made *made = &stack->made[index];
    if (index > 0)
        *made = made[-1];
    if (learns || index == 0)
        made->own.in = made->cross.in = made->middle = tensors_add(tensors, rows, shape->width);
    if (index == shape->layers[stack->side])
        return;
    for (Attended *one = &made->own; one;
         one = one == &made->own && stack->source ? &made->cross : NULL) {
        if (one == &made->cross && caches) { /* prompts and drafts have rows of one cache */
            *one = made->own;
            continue;
        }
        if (learns || caches || index == 0) {
            one->keys = tensors_add(tensors, caches ? stack->room.cached : rows, key_width(shape));
            one->values = tensors_add(tensors, one->keys.rows, key_width(shape));
        }
        if (learns || index == 0) {
            one->queries = tensors_add(tensors, rows, shape->heads * shape->head_width);
            one->attended = tensors_add(tensors, rows, one->queries.columns);
        }
    }
    if (!learns && index > 0)
        return;
    if (learns) {
        made->middle = tensors_add(tensors, rows, shape->width);
        made->cross.in = stack->source ? tensors_add(tensors, rows, shape->width) : made->middle;
    }
    made->gates = tensors_add(tensors, rows, shape->hidden);
    made->lifted = tensors_add(tensors, rows, shape->hidden);
    for (size_t i = 0; stack->adapter && i < projections_of(shape, stack->side); i++)
        made->narrow[i] = tensors_add(tensors, rows, stack->adapter->rank);
}

void stack_init(Stack *stack, const LanguageNet *net, const Adapter *adapter, Side side,
                PassRoom room, const Stack *source, Tensors *tensors)
{
    const NetShape *shape = &net->shape;
    size_t rows = room.tokens;
    *stack = (Stack){.net = net,
                     .adapter = adapter,
                     .device = tensors->device,
                     .side = side,
                     .room = room,
                     .source = source,
                     .made = g_new0(Made, shape->layers[side] + 1),
                     .states = g_new(float, rows * shape->width),
                     .angles = g_new(float, rows * shape->head_width),
                     .place_list = g_new(uint32_t, rows),
                     .lodging_list = g_new(uint32_t, rows),
                     .strand_list = g_new(Strand, rows),
                     .cross_list = g_new(Strand, rows)};
    for (size_t i = 0; i <= shape->layers[side]; i++)
        add_made(stack, i, tensors);
    const struct {
        Tensor *tensor;
        size_t columns;
    } others[] = {{&stack->normed, shape->width},
                  {&stack->hidden, shape->hidden},
                  {&stack->fresh, key_width(shape)},
                  {&stack->of_states, shape->width},
                  {&stack->of_normed, shape->width},
                  {&stack->of_attended, shape->heads * shape->head_width},
                  {&stack->of_hidden, shape->hidden},
                  {&stack->turns, shape->head_width},
                  {&stack->places, 1},
                  {&stack->lodgings, 1},
                  {&stack->strands, sizeof(Strand) / sizeof(float)},
                  {&stack->cross_strands, sizeof(Strand) / sizeof(float)}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        *others[i].tensor = tensors_add(tensors, rows, others[i].columns);
}

void stack_clear(Stack *stack)
{
    g_free(stack->made);
    g_free(stack->states);
    g_free(stack->angles);
    g_free(stack->place_list);
    g_free(stack->lodging_list);
    g_free(stack->strand_list);
    g_free(stack->cross_list);
}

size_t stack_add(Stack *stack, const uint32_t *ids, size_t count, const Run *known, Run prompt)
{
    const LanguageNet *net = stack->net;
    uint32_t first = (uint32_t)stack->count;
    Strand *strand = &stack->strand_list[stack->strand_count];
    *strand = (Strand){.queries = {first, (uint32_t)count}};
    stack->cross_list[stack->strand_count++] =
        (Strand){strand->queries, {[STRAND_RUNS - 1] = prompt}};
    size_t position = 0;
    for (size_t i = 0; i < STRAND_RUNS; position += strand->keys[i++].count)
        strand->keys[i] = known ? known[i] : (Run){first, 0};
    Run *own = &strand->keys[STRAND_RUNS - 1];
    size_t half = net->shape.head_width / 2;
    for (uint32_t i = 0; i < count; i++, stack->count++) {
        stored_read(net->embeddings, ids[i], 1, stack->states + stack->count * net->shape.width);
        stack->place_list[stack->count] = own->first + own->count++;
        stack->lodging_list[stack->count] = prompt.first + i;
        float *angles = stack->angles + stack->count * net->shape.head_width;
        for (size_t k = 0; net->frequencies && k < half; k++)
            sincosf((float)(position + i) * net->frequencies[k], &angles[half + k], &angles[k]);
    }
    return first;
}

/* The rows that are in use. */
static Tensor used(const Stack *stack, Tensor tensor)
{
    return tensor_top(tensor, stack->count);
}

static const NetLayer *weights_of(const Stack *stack, size_t layer)
{
    return &stack->net->stacks[stack->side].layers[layer];
}

static bool adapted(const Stack *stack, size_t layer, Projection projection, Tensor in,
                    LowRank *part)
{
    *part = stack->adapter ? *adapter_part(stack->adapter, stack->side, layer, projection)
                           : (LowRank){0};
    part->in = in;
    part->narrow = tensor_top(stack->made[layer].narrow[projection], in.rows);
    return part->down.value.storage != NULL;
}

/* `in` has just the rows that are in use. The last matrix of a branch adds to the states. */
static Tensor project(const Stack *stack, size_t layer, Projection projection, Tensor in,
                      Tensor out)
{
    FrozenLinear linear = weights_of(stack, layer)->projections[projection];
    linear.in = in;
    linear.out = tensor_top(out, in.rows);
    linear.add = projection == PROJECT_OUT || projection == CROSS_OUT || projection == PROJECT_DOWN;
    stack->device->run->frozen_linear(stack->device, &linear);
    LowRank part;
    if (adapted(stack, layer, projection, in, &part)) {
        part.out = linear.out;
        stack->device->run->low_rank(stack->device, &part);
    }
    return linear.out;
}

static RmsNorm normalise(const Stack *stack, Tensor gain, Tensor in)
{
    RmsNorm norm = {gain, used(stack, in), used(stack, stack->normed), stack->net->shape.epsilon};
    stack->device->run->rms_norm(stack->device, &norm);
    return norm;
}

static Tensor rotate(const Stack *stack, Tensor rows, bool back)
{
    if (stack->net->frequencies)
        stack->device->run->rotate(stack->device,
                                   &(Rotation){used(stack, stack->turns), used(stack, rows), back});
    return used(stack, rows);
}

static void lodge(const Stack *stack, Tensor rows, Tensor places, Tensor to)
{
    stack->device->run->scatter(stack->device, &(Scatter){rows, tensor_top(places, rows.rows), to});
}

static StrandAttention attention_of(const Stack *stack, size_t layer, bool cross)
{
    const NetShape *shape = &stack->net->shape;
    const Attended *made = cross ? &stack->made[layer].cross : &stack->made[layer].own;
    return (StrandAttention){
        .queries = used(stack, made->queries),
        .keys = made->keys,
        .values = made->values,
        .out = used(stack, made->attended),
        .strands = tensor_top(cross ? stack->cross_strands : stack->strands, stack->strand_count),
        .head_width = shape->head_width,
        .window = cross || stack->side == ENCODER ? SEES_ALL : shape->window,
        .longest = stack->room.longest,
        .scale = is_t5(shape) ? 1 : 1 / sqrtf((float)shape->head_width),
        .distances = cross ? (Tensor){0} : stack->net->stacks[stack->side].distances};
}

static Gate open_gate(const Stack *stack, const Made *made)
{
    Gate gate = {used(stack, made->gates), used(stack, made->lifted), used(stack, stack->hidden),
                 is_t5(&stack->net->shape)};
    stack->device->run->gate(stack->device, &gate);
    return gate;
}

/* The states go on in another tensor only where the backward pass needs the old ones. In such a
 * pass `places` holds each row's own number. */
static Tensor carry(const Stack *stack, Tensor from, Tensor to)
{
    if (from.storage != to.storage)
        lodge(stack, used(stack, from), stack->places, to);
    return to;
}

/* An attention's matrices follow its first in the order query, key, value, out. */
static void attend(const Stack *stack, size_t layer, bool cross)
{
    const Made *all = &stack->made[layer];
    const Attended *made = cross ? &all->cross : &all->own;
    const NetLayer *weights = weights_of(stack, layer);
    Projection first = cross ? CROSS_QUERY : PROJECT_QUERY;
    Tensor normed =
        normalise(stack, cross ? weights->cross_gain : weights->attention_gain, made->in).out;
    rotate(stack, project(stack, layer, first, normed, made->queries), false);
    Tensor read = cross ? used(stack->source, stack->source->normed) : normed;
    Tensor places = cross ? stack->source->lodgings : stack->places;
    Tensor keys = project(stack, layer, first + 1, read, stack->fresh);
    rotate(stack, keys, false);
    lodge(stack, keys, places, made->keys);
    lodge(stack, project(stack, layer, first + 2, read, stack->fresh), places, made->values);
    StrandAttention attention = attention_of(stack, layer, cross);
    stack->device->run->strand_attention(stack->device, &attention);
    project(stack, layer, first + 3, attention.out,
            carry(stack, made->in, cross ? all->middle : all->cross.in));
}

static void layer_forward(const Stack *stack, size_t layer)
{
    const Made *made = &stack->made[layer];
    attend(stack, layer, false);
    if (stack->source)
        attend(stack, layer, true);
    Tensor normed = normalise(stack, weights_of(stack, layer)->feeding_gain, made->middle).out;
    project(stack, layer, PROJECT_GATE, normed, made->gates);
    project(stack, layer, PROJECT_UP, normed, made->lifted);
    project(stack, layer, PROJECT_DOWN, open_gate(stack, made).out,
            carry(stack, made->middle, made[1].own.in));
}

Tensor stack_last_states(const Stack *stack)
{
    return stack->made[stack->net->shape.layers[stack->side]].own.in;
}

static RmsNorm normalise_last(const Stack *stack)
{
    return normalise(stack, stack->net->stacks[stack->side].last_gain, stack_last_states(stack));
}

void stack_forward(const Stack *stack)
{
    Device *device = stack->device;
    device->run->write(device, used(stack, stack->made->own.in), stack->states);
    device->run->write(device, used(stack, stack->turns), stack->angles);
    device->run->write(device, used(stack, stack->places), stack->place_list);
    device->run->write(device, used(stack, stack->lodgings), stack->lodging_list);
    device->run->write(device, tensor_top(stack->strands, stack->strand_count), stack->strand_list);
    device->run->write(device, tensor_top(stack->cross_strands, stack->strand_count),
                       stack->cross_list);
    for (size_t layer = 0; layer < stack->net->shape.layers[stack->side]; layer++)
        layer_forward(stack, layer);
    if (stack->side == ENCODER)
        normalise_last(stack);
}

/* `in` has just the rows that are in use. */
static void project_backward(const Stack *stack, size_t layer, Projection projection, Tensor in,
                             Tensor of_out, Tensor of_in, bool add)
{
    Device *device = stack->device;
    of_out.rows = of_in.rows = in.rows;
    device->run->frozen_linear_backward(
        device, weights_of(stack, layer)->projections[projection].weight, of_out, of_in, add);
    LowRank part;
    if (adapted(stack, layer, projection, in, &part))
        device->run->low_rank_backward(device, &part, of_out, of_in);
}

static void normalise_backward(const Stack *stack, const RmsNorm *norm)
{
    stack->device->run->rms_norm_backward(stack->device, norm, used(stack, stack->of_normed),
                                          used(stack, stack->of_states));
}

static void attend_backward(const Stack *stack, size_t layer, bool cross)
{
    const Attended *made = cross ? &stack->made[layer].cross : &stack->made[layer].own;
    const NetLayer *weights = weights_of(stack, layer);
    Projection first = cross ? CROSS_QUERY : PROJECT_QUERY;
    StrandAttention attention = attention_of(stack, layer, cross);
    project_backward(stack, layer, first + 3, attention.out, stack->of_states, stack->of_attended,
                     false);
    stack->device->run->strand_attention_backward(stack->device, &attention,
                                                  used(stack, stack->of_attended));
    RmsNorm norm =
        normalise(stack, cross ? weights->cross_gain : weights->attention_gain, made->in);
    project_backward(stack, layer, first, norm.out, rotate(stack, made->queries, true),
                     stack->of_normed, false);
    const Stack *read = cross ? stack->source : stack;
    project_backward(stack, layer, first + 1, used(read, read->normed),
                     rotate(stack, made->keys, true), read->of_normed, true);
    project_backward(stack, layer, first + 2, used(read, read->normed), made->values,
                     read->of_normed, true);
    normalise_backward(stack, &norm);
}

/* The norms and the gate are made again, which is quicker than keeping them. */
static void layer_backward(const Stack *stack, size_t layer)
{
    const Made *made = &stack->made[layer];
    Gate gate = open_gate(stack, made);
    project_backward(stack, layer, PROJECT_DOWN, gate.out, stack->of_states, stack->of_hidden,
                     false);
    stack->device->run->gate_backward(stack->device, &gate, used(stack, stack->of_hidden));
    RmsNorm norm = normalise(stack, weights_of(stack, layer)->feeding_gain, made->middle);
    project_backward(stack, layer, PROJECT_GATE, norm.out, made->gates, stack->of_normed, false);
    project_backward(stack, layer, PROJECT_UP, norm.out, made->lifted, stack->of_normed, true);
    normalise_backward(stack, &norm);
    if (stack->source)
        attend_backward(stack, layer, true);
    attend_backward(stack, layer, false);
}

void stack_backward(const Stack *stack)
{
    if (stack->source)
        stack->device->run->clear(stack->device, stack->source->of_normed);
    if (stack->side == ENCODER) {
        stack->device->run->clear(stack->device, stack->of_states);
        RmsNorm norm = normalise_last(stack);
        normalise_backward(stack, &norm);
    }
    for (size_t layer = stack->net->shape.layers[stack->side]; layer > 0; layer--)
        layer_backward(stack, layer - 1);
}
