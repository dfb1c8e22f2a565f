#include "nn/llm_runner.h"

#include "nn/llm_stack.h"

struct LlmRunner {
    const LlmWeights *net;
    Device *device;
    TensorArena *tensors;
    LlmStack encoder, decoder; /* the first is all zero but for T5 */
    Tensor picks, picked, normed, of_normed, logits, labels, emphases, loss;
    float *read;
};

static LlmRunner *try_room(const LlmWeights *net, const LoraAdapter *adapter, RunnerLimits room)
{
    const LlmArchitecture *shape = &net->config;
    TensorArena *tensors = arena_new(net->arena->device);
    g_autoptr(LlmRunner) pass = g_new(LlmRunner, 1);
    *pass = (LlmRunner){.net = net,
                        .device = tensors->device,
                        .tensors = tensors,
                        .read = g_new(float, MAX_LOGIT_ROWS * shape->vocab_size)};
    if (is_t5(shape))
        stack_init(&pass->encoder, net, adapter, STACK_ENCODER, room, NULL, tensors);
    stack_init(&pass->decoder, net, adapter, STACK_DECODER, room,
               is_t5(shape) ? &pass->encoder : NULL, tensors);
    pass->picks = arena_tensor(tensors, MAX_LOGIT_ROWS, 1);
    pass->picked = arena_tensor(tensors, MAX_LOGIT_ROWS, shape->width);
    pass->normed = arena_tensor(tensors, MAX_LOGIT_ROWS, shape->width);
    pass->of_normed = arena_tensor(tensors, MAX_LOGIT_ROWS, shape->width);
    pass->logits = arena_tensor(tensors, MAX_LOGIT_ROWS, shape->vocab_size);
    pass->labels = arena_tensor(tensors, MAX_LOGIT_ROWS, 1);
    pass->emphases = arena_tensor(tensors, MAX_LOGIT_ROWS, 1);
    pass->loss = arena_tensor(tensors, 1, 1);
    /* A card's operations need scratch: at most a copy of the queries, keys and values. */
    uint64_t scratch =
        3 * room.max_tokens * MAX(shape->width, shape->heads * shape->head_dim) * sizeof(float);
    bool cramped = pass->device->is_gpu && pass->device->ops->free_bytes(pass->device) < scratch;
    return tensors->failed || cramped ? NULL : g_steal_pointer(&pass);
}

LlmRunner *runner_new(const LlmWeights *net, const LoraAdapter *adapter, RunnerLimits room,
                      size_t fewest, GError **error)
{
    for (;; room.max_tokens /= 2) {
        room.max_tokens = MAX(room.max_tokens, fewest);
        LlmRunner *pass = try_room(net, adapter, room);
        if (pass)
            return pass;
        if (room.max_tokens == fewest)
            break;
    }
    device_fail_out_of_memory(net->arena->device, error,
                              "to run the language model\n  choose a smaller --context, or model");
    return NULL;
}

void runner_free(LlmRunner *pass)
{
    arena_free(pass->tensors);
    stack_clear(&pass->encoder);
    stack_clear(&pass->decoder);
    g_free(pass->read);
    g_free(pass);
}

void runner_begin_batch(LlmRunner *pass)
{
    pass->encoder.count = pass->encoder.strand_count = 0;
    pass->decoder.count = pass->decoder.strand_count = 0;
}

size_t runner_tokens_left(const LlmRunner *pass, StackKind side)
{
    const LlmStack *stack = side == STACK_ENCODER ? &pass->encoder : &pass->decoder;
    return stack->room.max_tokens - stack->count;
}

size_t runner_add_tokens(LlmRunner *pass, const uint32_t *ids, size_t count, const RowRange *known)
{
    return is_t5(&pass->net->config) ? stack_add(&pass->decoder, ids, count,
                                                 (const RowRange[]){{0}, {0}, known[2]}, known[1])
                                     : stack_add(&pass->decoder, ids, count, known, (RowRange){0});
}

void runner_add_encoder_input(LlmRunner *pass, const uint32_t *ids, RowRange rows)
{
    stack_add(&pass->encoder, ids, rows.count, NULL, rows);
}

size_t runner_add_example(LlmRunner *pass, const uint32_t *ids, size_t count, size_t answer)
{
    if (!is_t5(&pass->net->config))
        return count - 1 <= runner_tokens_left(pass, STACK_DECODER)
                   ? stack_add(&pass->decoder, ids, count - 1, NULL, (RowRange){0}) + answer - 1
                   : SIZE_MAX;
    if (answer > runner_tokens_left(pass, STACK_ENCODER) ||
        count - answer > runner_tokens_left(pass, STACK_DECODER))
        return SIZE_MAX;
    RowRange prompt = {(uint32_t)pass->encoder.count, (uint32_t)answer};
    runner_add_encoder_input(pass, ids, prompt);
    g_autofree uint32_t *shifted = g_memdup2(ids + answer - 1, (count - answer) * sizeof(uint32_t));
    shifted[0] = pass->net->config.decoder_start_token;
    return stack_add(&pass->decoder, shifted, count - answer, NULL, prompt);
}

void runner_forward(LlmRunner *pass)
{
    if (pass->encoder.count > 0)
        stack_forward(&pass->encoder);
    stack_forward(&pass->decoder);
}

static Tensor put(const LlmRunner *pass, Tensor tensor, size_t rows, const void *cells)
{
    pass->device->ops->write(pass->device, tensor_first_rows(tensor, rows), cells);
    return tensor_first_rows(tensor, rows);
}

/* The way from the last states to the logits. */
typedef struct {
    Gather gather;
    RmsNorm norm;
    Tensor logits;
} Outputs;

static Outputs make_logits(const LlmRunner *pass, const uint32_t *rows, size_t count)
{
    Device *device = pass->device;
    Tensor picked = tensor_first_rows(pass->picked, count);
    Outputs outputs = {{{stack_last_states(&pass->decoder), pass->decoder.of_states},
                        put(pass, pass->picks, count, rows),
                        picked,
                        false},
                       {pass->net->stacks[STACK_DECODER].final_norm, picked,
                        tensor_first_rows(pass->normed, count), pass->net->config.epsilon},
                       tensor_first_rows(pass->logits, count)};
    device->ops->gather(device, &outputs.gather);
    device->ops->rms_norm(device, &outputs.norm);
    device->ops->packed_linear(device, &(PackedLinear){.weight = pass->net->lm_head,
                                                       .in = outputs.norm.out,
                                                       .out = outputs.logits});
    return outputs;
}

float *runner_logits(LlmRunner *pass, const uint32_t *rows, size_t count)
{
    pass->device->ops->read(pass->device, make_logits(pass, rows, count).logits, pass->read);
    return pass->read;
}

static void outputs_backward(const LlmRunner *pass, const Outputs *outputs)
{
    Device *device = pass->device;
    Tensor of_normed = tensor_first_rows(pass->of_normed, outputs->logits.rows);
    Tensor of_picked = outputs->norm.out;
    device->ops->packed_linear_backward(device, pass->net->lm_head, outputs->logits, of_normed,
                                        false);
    device->ops->clear(device, of_picked);
    device->ops->rms_norm_backward(device, &outputs->norm, of_normed, of_picked);
    device->ops->gather_backward(device, &outputs->gather, of_picked);
}

double runner_loss(LlmRunner *pass, TokenTargets targets, float weight, bool backward)
{
    Device *device = pass->device;
    device->ops->clear(device, pass->loss);
    device->ops->clear(device, pass->decoder.of_states);
    for (size_t first = 0; first < targets.count; first += MAX_LOGIT_ROWS) {
        size_t count = MIN(targets.count - first, MAX_LOGIT_ROWS);
        Outputs outputs = make_logits(pass, targets.rows + first, count);
        CrossEntropy entropy = {.logits = outputs.logits,
                                .labels = put(pass, pass->labels, count, targets.labels + first),
                                .loss = pass->loss,
                                .weight = weight};
        if (targets.token_weights)
            entropy.row_weights = put(pass, pass->emphases, count, targets.token_weights + first);
        device->ops->cross_entropy(device, &entropy);
        if (backward)
            outputs_backward(pass, &outputs);
    }
    if (backward)
        stack_backward(&pass->decoder);
    if (backward && pass->encoder.count > 0)
        stack_backward(&pass->encoder);
    float loss = 0;
    device->ops->read(device, pass->loss, &loss);
    return loss;
}
