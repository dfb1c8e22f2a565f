/* Runs a language model (llm_weights.h) and its LoRA adapter over batches of packed tokens. For
 * each batch, call runner_begin_batch(), add sequences, call runner_forward(), and then
 * runner_logits() or runner_loss().
 *
 * A runner for inference keeps keys and values in a KV cache, whose slots the caller allocates (see
 * generation.c). A runner for training has no cache, and keeps every layer's activations instead. A
 * token's results do not depend on the rest of its batch, except by a GPU's rounding. */
#pragma once

#include "nn/lora_adapter.h"

typedef struct LlmRunner LlmRunner;

typedef struct {
    size_t max_tokens; /* in one batch; T5's encoder and decoder may each have this many */
    size_t kv_slots;   /* tokens that the KV cache holds; 0 makes a runner for training */
    size_t max_length; /* of one sequence, with its cached tokens */
} RunnerLimits;

enum { MAX_LOGIT_ROWS = 96 }; /* tokens whose logits are computed at once */

/* `adapter` may be NULL for inference. It and `model` must outlive the runner. If memory is short,
 * `max_tokens` is halved until the runner fits, but it is never less than `min_tokens`. */
LlmRunner *runner_new(const LlmWeights *model, const LoraAdapter *adapter, RunnerLimits limits,
                      size_t min_tokens, GError **error);
void runner_free(LlmRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LlmRunner, runner_free)

/* Empties the batch. The KV cache keeps its contents. */
void runner_begin_batch(LlmRunner *runner);
/* How many more tokens the batch has room for in that stack. */
size_t runner_tokens_left(const LlmRunner *runner, StackKind kind);
/* The batch's tokens, in both stacks. */
size_t runner_token_count(const LlmRunner *runner);

/* Inference: adds the next tokens of a sequence, and returns the batch's row for the first of them.
 * The earlier tokens are in the KV_SEGMENTS ranges of cache slots `cached`, and the new ones take
 * the slots that follow the last range. For T5 the first range is empty, and the second is the
 * prompt's, and `count` is 1. */
size_t runner_add_tokens(LlmRunner *runner, const uint32_t *ids, size_t count,
                         const RowRange *cached);
/* Inference with T5: adds a whole prompt, whose cross-attention keys and values go to `slots`. */
void runner_add_encoder_input(LlmRunner *runner, const uint32_t *ids, RowRange slots);
/* Training: adds a prompt and its answer, which begins at ids[answer_start], with teacher forcing.
 * Returns the row that predicts the answer's first token; the later rows predict the rest. Returns
 * SIZE_MAX, and adds nothing, if the example does not fit the batch. */
size_t runner_add_example(LlmRunner *runner, const uint32_t *ids, size_t count,
                          size_t answer_start);

void runner_forward(LlmRunner *runner);
/* Inference, between batches: copies the keys and values of the slots `from` to the slots `to`. No
 * slot may be in both lists. */
void runner_copy_kv(LlmRunner *runner, const uint32_t *from, const uint32_t *to, size_t count);

/* The next-token logits of up to MAX_LOGIT_ROWS of the batch's rows, `vocab_size` for each. The
 * runner owns them, and overwrites them in the next call. */
float *runner_logits(LlmRunner *runner, const uint32_t *rows, size_t count);

/* The token that each of some rows should predict. */
typedef struct {
    const uint32_t *rows, *labels;
    const float *token_weights; /* each target's factor in the loss, or NULL for 1 */
    size_t count;
} TokenTargets;

/* The sum of the targets' cross-entropies, times `weight`. With `backward`, also adds its gradient
 * to the adapter's. Waits for the device. */
double runner_loss(LlmRunner *runner, TokenTargets targets, float weight, bool backward);
