#include "nn/llm_runner.h"

#include "nn/llm_stack.h"

struct LlmRunner {
    const LlmWeights *model;
    Device *device;
    TensorArena *arena;
    LlmStack encoder, decoder; /* `encoder` is all zeros unless the model is T5 */
    /* The language-model head's tensors, with MAX_LOGIT_ROWS rows each. */
    Tensor selected_rows; /* which rows of the decoder's output need logits */
    Tensor selected, normed, d_normed, logits, labels, token_weights;
    Tensor loss;
    float *host_logits;
};

/* NULL if the device has too little memory for these limits. */
static LlmRunner *try_new(const LlmWeights *model, const LoraAdapter *adapter, RunnerLimits limits)
{
    const LlmArchitecture *config = &model->config;
    Device *device = model->arena->device;
    TensorArena *arena = arena_new(device);
    g_autoptr(LlmRunner) runner = g_new(LlmRunner, 1);
    *runner = (LlmRunner){.model = model,
                          .device = device,
                          .arena = arena,
                          .host_logits = g_new(float, MAX_LOGIT_ROWS * config->vocab_size)};
    LlmStack *encoder = is_t5(config) ? &runner->encoder : NULL;
    if (encoder)
        stack_init(encoder, model, adapter, STACK_ENCODER, limits, NULL, arena);
    stack_init(&runner->decoder, model, adapter, STACK_DECODER, limits, encoder, arena);
    runner->selected_rows = arena_tensor(arena, MAX_LOGIT_ROWS, 1);
    runner->selected = arena_tensor(arena, MAX_LOGIT_ROWS, config->width);
    runner->normed = arena_tensor(arena, MAX_LOGIT_ROWS, config->width);
    runner->d_normed = arena_tensor(arena, MAX_LOGIT_ROWS, config->width);
    runner->logits = arena_tensor(arena, MAX_LOGIT_ROWS, config->vocab_size);
    runner->labels = arena_tensor(arena, MAX_LOGIT_ROWS, 1);
    runner->token_weights = arena_tensor(arena, MAX_LOGIT_ROWS, 1);
    runner->loss = arena_tensor(arena, 1, 1);
    /* A GPU's operations also need scratch: at most a copy of the queries, keys and values. */
    uint64_t scratch = 3 * limits.max_tokens *
                       MAX(config->width, config->heads * config->head_dim) * sizeof(float);
    bool lacks_scratch = device->is_gpu && device->ops->free_bytes(device) < scratch;
    return arena->failed || lacks_scratch ? NULL : g_steal_pointer(&runner);
}

LlmRunner *runner_new(const LlmWeights *model, const LoraAdapter *adapter, RunnerLimits limits,
                      size_t min_tokens, GError **error)
{
    for (;; limits.max_tokens /= 2) {
        limits.max_tokens = MAX(limits.max_tokens, min_tokens);
        LlmRunner *runner = try_new(model, adapter, limits);
        if (runner)
            return runner;
        if (limits.max_tokens == min_tokens)
            break;
    }
    device_fail_out_of_memory(model->arena->device, error,
                              "to run the language model\n  choose a smaller --context, or model");
    return NULL;
}

void runner_free(LlmRunner *runner)
{
    arena_free(runner->arena);
    stack_clear(&runner->encoder);
    stack_clear(&runner->decoder);
    g_free(runner->host_logits);
    g_free(runner);
}

void runner_begin_batch(LlmRunner *runner)
{
    stack_begin_batch(&runner->encoder);
    stack_begin_batch(&runner->decoder);
}

size_t runner_tokens_left(const LlmRunner *runner, StackKind kind)
{
    const LlmStack *stack = kind == STACK_ENCODER ? &runner->encoder : &runner->decoder;
    return stack->limits.max_tokens - stack->token_count;
}

size_t runner_token_count(const LlmRunner *runner)
{
    return runner->encoder.token_count + runner->decoder.token_count;
}

size_t runner_add_tokens(LlmRunner *runner, const uint32_t *ids, size_t count,
                         const RowRange *cached)
{
    if (!is_t5(&runner->model->config))
        return stack_add(&runner->decoder, ids, count, cached, (RowRange){0});
    RowRange prompt = cached[1];
    const RowRange generated[KV_SEGMENTS] = {[KV_SEGMENTS - 1] = cached[KV_SEGMENTS - 1]};
    return stack_add(&runner->decoder, ids, count, generated, prompt);
}

void runner_add_encoder_input(LlmRunner *runner, const uint32_t *ids, RowRange slots)
{
    stack_add(&runner->encoder, ids, slots.count, NULL, slots);
}

/* The encoder reads the prompt, and the decoder reads the answer shifted right by a start token. */
static size_t add_t5_example(LlmRunner *runner, const uint32_t *ids, size_t count,
                             size_t answer_start)
{
    size_t answer_length = count - answer_start;
    if (answer_start > runner_tokens_left(runner, STACK_ENCODER) ||
        answer_length > runner_tokens_left(runner, STACK_DECODER))
        return SIZE_MAX;
    RowRange prompt = {(uint32_t)runner->encoder.token_count, (uint32_t)answer_start};
    runner_add_encoder_input(runner, ids, prompt);
    g_autofree uint32_t *shifted =
        g_memdup2(ids + answer_start - 1, answer_length * sizeof(uint32_t));
    shifted[0] = runner->model->config.decoder_start_token;
    return stack_add(&runner->decoder, shifted, answer_length, NULL, prompt);
}

size_t runner_add_example(LlmRunner *runner, const uint32_t *ids, size_t count, size_t answer_start)
{
    if (is_t5(&runner->model->config))
        return add_t5_example(runner, ids, count, answer_start);
    size_t inputs = count - 1; /* the last token is only a target */
    if (inputs > runner_tokens_left(runner, STACK_DECODER))
        return SIZE_MAX;
    return stack_add(&runner->decoder, ids, inputs, NULL, (RowRange){0}) + answer_start - 1;
}

void runner_forward(LlmRunner *runner)
{
    if (runner->encoder.token_count > 0)
        stack_forward(&runner->encoder);
    stack_forward(&runner->decoder);
}

void runner_copy_kv(LlmRunner *runner, const uint32_t *from, const uint32_t *to, size_t count)
{
    size_t most = runner->decoder.limits.max_tokens;
    for (size_t first = 0; first < count; first += most)
        stack_copy_kv(&runner->decoder, from + first, to + first, MIN(count - first, most));
}

/* Writes the first `rows` rows of `tensor`, and returns them. */
static Tensor upload(const LlmRunner *runner, Tensor tensor, size_t rows, const void *data)
{
    tensor.rows = rows;
    runner->device->ops->write(runner->device, tensor, data);
    return tensor;
}

/* The operations from the decoder's output to the logits, kept for their backward pass. */
typedef struct {
    Gather select;
    RmsNorm norm;
    Tensor logits;
} HeadPass;

static HeadPass head_forward(const LlmRunner *runner, const uint32_t *rows, size_t count)
{
    Device *device = runner->device;
    const LlmWeights *model = runner->model;
    Tensor selected = tensor_first_rows(runner->selected, count);
    HeadPass head = {
        .select = {.table = {stack_output(&runner->decoder), runner->decoder.d_residual},
                   .indices = upload(runner, runner->selected_rows, count, rows),
                   .out = selected},
        .norm = {.weight = model->stacks[STACK_DECODER].final_norm,
                 .in = selected,
                 .out = tensor_first_rows(runner->normed, count),
                 .epsilon = model->config.epsilon},
        .logits = tensor_first_rows(runner->logits, count)};
    device->ops->gather(device, &head.select);
    device->ops->rms_norm(device, &head.norm);
    device->ops->packed_linear(
        device, &(PackedLinear){.weight = model->lm_head, .in = head.norm.out, .out = head.logits});
    return head;
}

float *runner_logits(LlmRunner *runner, const uint32_t *rows, size_t count)
{
    Tensor logits = head_forward(runner, rows, count).logits;
    runner->device->ops->read(runner->device, logits, runner->host_logits);
    return runner->host_logits;
}

/* From the gradient that cross-entropy left in the logits; adds to the decoder's `d_residual`. */
static void head_backward(const LlmRunner *runner, const HeadPass *head)
{
    Device *device = runner->device;
    Tensor d_normed = tensor_first_rows(runner->d_normed, head->logits.rows);
    Tensor d_selected = head->norm.out; /* which is no longer needed */
    device->ops->packed_linear_backward(device, runner->model->lm_head, head->logits, d_normed,
                                        false);
    device->ops->clear(device, d_selected);
    device->ops->rms_norm_backward(device, &head->norm, d_normed, d_selected);
    device->ops->gather_backward(device, &head->select, d_selected);
}

double runner_loss(LlmRunner *runner, TokenTargets targets, float weight, bool backward)
{
    Device *device = runner->device;
    device->ops->clear(device, runner->loss);
    device->ops->clear(device, runner->decoder.d_residual);
    for (size_t first = 0; first < targets.count; first += MAX_LOGIT_ROWS) {
        size_t count = MIN(targets.count - first, MAX_LOGIT_ROWS);
        HeadPass head = head_forward(runner, targets.rows + first, count);
        CrossEntropy entropy = {.logits = head.logits,
                                .labels =
                                    upload(runner, runner->labels, count, targets.labels + first),
                                .loss = runner->loss,
                                .weight = weight};
        if (targets.token_weights)
            entropy.row_weights =
                upload(runner, runner->token_weights, count, targets.token_weights + first);
        device->ops->cross_entropy(device, &entropy);
        if (backward)
            head_backward(runner, &head);
    }
    if (backward)
        stack_backward(&runner->decoder);
    if (backward && runner->encoder.token_count > 0)
        stack_backward(&runner->encoder);
    float loss = 0;
    device->ops->read(device, runner->loss, &loss);
    return loss;
}
