/* Passes through a LlmWeights and its adapter, over packed tokens. The order of calls is: clear;
 * add; forward; then logits, or else learn.
 *
 * A pass for writing keeps keys and values in a cache, whose rows the caller deals out. One for
 * learning has no cache, and keeps instead what the backward pass needs. A token's results do not
 * depend on what else is in the pass, but for rounding on a card. */
#pragma once

#include "nn/lora_adapter.h"

typedef struct LlmRunner LlmRunner;

typedef struct {
    size_t max_tokens; /* at once, in each stack */
    size_t kv_slots;   /* rows of the cache; 0 for learning */
    size_t max_length; /* sequence */
} RunnerLimits;

enum { MAX_LOGIT_ROWS = 96 }; /* rows of logits at once */

/* `adapter` may be NULL for writing. Both must outlive it. If memory is short it has room for
 * fewer tokens, but not for fewer than `fewest`. */
LlmRunner *runner_new(const LlmWeights *net, const LoraAdapter *adapter, RunnerLimits room,
                      size_t fewest, GError **error);
void runner_free(LlmRunner *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LlmRunner, runner_free)

void runner_begin_batch(LlmRunner *pass);
size_t runner_tokens_left(const LlmRunner *pass, StackKind side);

/* For writing. Adds the next tokens of a sequence whose earlier ones have the KV_SEGMENTS runs
 * `known` in the cache; the new ones go after the last run. For T5 the first run is empty and the
 * second is the prompt's. Returns the row of the first. */
size_t runner_add_tokens(LlmRunner *pass, const uint32_t *ids, size_t count, const RowRange *known);
/* For writing with T5. Adds a whole prompt, which gets these rows of the cache. */
void runner_add_encoder_input(LlmRunner *pass, const uint32_t *ids, RowRange rows);
/* For learning. Adds a prompt and the answer that starts at `answer`, if they fit. Returns the row
 * that the answer's first token should follow, or else SIZE_MAX. */
size_t runner_add_example(LlmRunner *pass, const uint32_t *ids, size_t count, size_t answer);

void runner_forward(LlmRunner *pass);

/* Of what follows each of up to MAX_LOGIT_ROWS rows. They last until the next call. */
float *runner_logits(LlmRunner *pass, const uint32_t *rows, size_t count);

/* The tokens that should follow some rows, and how much each matters. */
typedef struct {
    const uint32_t *rows, *labels;
    const float *token_weights; /* or NULL, for 1 */
    size_t count;
} TokenTargets;

/* Their summed cross entropy, times `weight`. With `backward` its gradient is added to the
 * adapter's. */
double runner_loss(LlmRunner *pass, TokenTargets targets, float weight, bool backward);
