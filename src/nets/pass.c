#include "nets/pass.h"

#include "nets/stack.h"

struct Pass {
    const LanguageNet *net;
    Device *device;
    Tensors *tensors;
    Stack encoder, decoder; /* the first is all zero but for T5 */
    Tensor picks, picked, normed, of_normed, logits, labels, emphases, loss;
    float *read;
};

static Pass *try_room(const LanguageNet *net, const Adapter *adapter, PassRoom room)
{
    const NetShape *shape = &net->shape;
    Tensors *tensors = tensors_new(net->tensors->device);
    g_autoptr(Pass) pass = g_new(Pass, 1);
    *pass = (Pass){.net = net,
                   .device = tensors->device,
                   .tensors = tensors,
                   .read = g_new(float, MOST_OUTPUTS * shape->ids)};
    if (is_t5(shape))
        stack_init(&pass->encoder, net, adapter, ENCODER, room, NULL, tensors);
    stack_init(&pass->decoder, net, adapter, DECODER, room, is_t5(shape) ? &pass->encoder : NULL,
               tensors);
    pass->picks = tensors_add(tensors, MOST_OUTPUTS, 1);
    pass->picked = tensors_add(tensors, MOST_OUTPUTS, shape->width);
    pass->normed = tensors_add(tensors, MOST_OUTPUTS, shape->width);
    pass->of_normed = tensors_add(tensors, MOST_OUTPUTS, shape->width);
    pass->logits = tensors_add(tensors, MOST_OUTPUTS, shape->ids);
    pass->labels = tensors_add(tensors, MOST_OUTPUTS, 1);
    pass->emphases = tensors_add(tensors, MOST_OUTPUTS, 1);
    pass->loss = tensors_add(tensors, 1, 1);
    /* A card's operations need scratch: at most a copy of the queries, keys and values. */
    uint64_t scratch =
        3 * room.tokens * MAX(shape->width, shape->heads * shape->head_width) * sizeof(float);
    bool cramped = pass->device->is_card && pass->device->run->free_bytes(pass->device) < scratch;
    return tensors->failed || cramped ? NULL : g_steal_pointer(&pass);
}

Pass *pass_new(const LanguageNet *net, const Adapter *adapter, PassRoom room, size_t fewest,
               GError **error)
{
    for (;; room.tokens /= 2) {
        room.tokens = MAX(room.tokens, fewest);
        Pass *pass = try_room(net, adapter, room);
        if (pass)
            return pass;
        if (room.tokens == fewest)
            break;
    }
    device_is_full(net->tensors->device, error,
                   "to run the language model\n  choose a smaller --context, or model");
    return NULL;
}

void pass_free(Pass *pass)
{
    tensors_free(pass->tensors);
    stack_clear(&pass->encoder);
    stack_clear(&pass->decoder);
    g_free(pass->read);
    g_free(pass);
}

void pass_clear(Pass *pass)
{
    pass->encoder.count = pass->encoder.strand_count = 0;
    pass->decoder.count = pass->decoder.strand_count = 0;
}

size_t pass_room_left(const Pass *pass, Side side)
{
    const Stack *stack = side == ENCODER ? &pass->encoder : &pass->decoder;
    return stack->room.tokens - stack->count;
}

size_t pass_add(Pass *pass, const uint32_t *ids, size_t count, const Run *known)
{
    return is_t5(&pass->net->shape)
               ? stack_add(&pass->decoder, ids, count, (const Run[]){{0}, {0}, known[2]}, known[1])
               : stack_add(&pass->decoder, ids, count, known, (Run){0});
}

void pass_add_prompt(Pass *pass, const uint32_t *ids, Run rows)
{
    stack_add(&pass->encoder, ids, rows.count, NULL, rows);
}

size_t pass_add_exercise(Pass *pass, const uint32_t *ids, size_t count, size_t answer)
{
    if (!is_t5(&pass->net->shape))
        return count - 1 <= pass_room_left(pass, DECODER)
                   ? stack_add(&pass->decoder, ids, count - 1, NULL, (Run){0}) + answer - 1
                   : SIZE_MAX;
    if (answer > pass_room_left(pass, ENCODER) || count - answer > pass_room_left(pass, DECODER))
        return SIZE_MAX;
    Run prompt = {(uint32_t)pass->encoder.count, (uint32_t)answer};
    pass_add_prompt(pass, ids, prompt);
    g_autofree uint32_t *shifted = g_memdup2(ids + answer - 1, (count - answer) * sizeof(uint32_t));
    shifted[0] = pass->net->shape.start;
    return stack_add(&pass->decoder, shifted, count - answer, NULL, prompt);
}

void pass_forward(Pass *pass)
{
    if (pass->encoder.count > 0)
        stack_forward(&pass->encoder);
    stack_forward(&pass->decoder);
}

static Tensor put(const Pass *pass, Tensor tensor, size_t rows, const void *cells)
{
    pass->device->run->write(pass->device, tensor_top(tensor, rows), cells);
    return tensor_top(tensor, rows);
}

/* The way from the last states to the logits. */
typedef struct {
    Gather gather;
    RmsNorm norm;
    Tensor logits;
} Outputs;

static Outputs make_logits(const Pass *pass, const uint32_t *rows, size_t count)
{
    Device *device = pass->device;
    Tensor picked = tensor_top(pass->picked, count);
    Outputs outputs = {{{stack_last_states(&pass->decoder), pass->decoder.of_states},
                        put(pass, pass->picks, count, rows),
                        picked,
                        false},
                       {pass->net->stacks[DECODER].last_gain, picked,
                        tensor_top(pass->normed, count), pass->net->shape.epsilon},
                       tensor_top(pass->logits, count)};
    device->run->gather(device, &outputs.gather);
    device->run->rms_norm(device, &outputs.norm);
    device->run->frozen_linear(
        device,
        &(FrozenLinear){.weight = pass->net->head, .in = outputs.norm.out, .out = outputs.logits});
    return outputs;
}

float *pass_logits(Pass *pass, const uint32_t *rows, size_t count)
{
    pass->device->run->read(pass->device, make_logits(pass, rows, count).logits, pass->read);
    return pass->read;
}

static void outputs_backward(const Pass *pass, const Outputs *outputs)
{
    Device *device = pass->device;
    Tensor of_normed = tensor_top(pass->of_normed, outputs->logits.rows);
    Tensor of_picked = outputs->norm.out;
    device->run->frozen_linear_backward(device, pass->net->head, outputs->logits, of_normed, false);
    device->run->clear(device, of_picked);
    device->run->rms_norm_backward(device, &outputs->norm, of_normed, of_picked);
    device->run->gather_backward(device, &outputs->gather, of_picked);
}

double pass_learn(Pass *pass, Targets targets, float weight, bool backward)
{
    Device *device = pass->device;
    device->run->clear(device, pass->loss);
    device->run->clear(device, pass->decoder.of_states);
    for (size_t first = 0; first < targets.count; first += MOST_OUTPUTS) {
        size_t count = MIN(targets.count - first, MOST_OUTPUTS);
        Outputs outputs = make_logits(pass, targets.rows + first, count);
        CrossEntropy entropy = {.logits = outputs.logits,
                                .labels = put(pass, pass->labels, count, targets.labels + first),
                                .loss = pass->loss,
                                .weight = weight};
        if (targets.emphases)
            entropy.emphases = put(pass, pass->emphases, count, targets.emphases + first);
        device->run->cross_entropy(device, &entropy);
        if (backward)
            outputs_backward(pass, &outputs);
    }
    if (backward)
        stack_backward(&pass->decoder);
    if (backward && pass->encoder.count > 0)
        stack_backward(&pass->encoder);
    float loss = 0;
    device->run->read(device, pass->loss, &loss);
    return loss;
}
