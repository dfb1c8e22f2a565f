/* Passes through a LanguageNet and its adapter, over packed tokens. The order of calls is: clear;
 * add; forward; then logits, or else learn.
 *
 * A pass for writing keeps keys and values in a cache, whose rows the caller deals out. One for
 * learning has no cache, and keeps instead what the backward pass needs. A token's results do not
 * depend on what else is in the pass, but for rounding on a card. */
#pragma once

#include "nets/adapter.h"

typedef struct Pass Pass;

typedef struct {
    size_t tokens;  /* at once, in each stack */
    size_t cached;  /* rows of the cache; 0 for learning */
    size_t longest; /* sequence */
} PassRoom;

enum { MOST_OUTPUTS = 96 }; /* rows of logits at once */

/* `adapter` may be NULL for writing. Both must outlive it. If memory is short it has room for
 * fewer tokens, but not for fewer than `fewest`. */
Pass *pass_new(const LanguageNet *net, const Adapter *adapter, PassRoom room, size_t fewest,
               GError **error);
void pass_free(Pass *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pass, pass_free)

void pass_clear(Pass *pass);
size_t pass_room_left(const Pass *pass, Side side);

/* For writing. Adds the next tokens of a sequence whose earlier ones have the STRAND_RUNS runs
 * `known` in the cache; the new ones go after the last run. For T5 the first run is empty and the
 * second is the prompt's. Returns the row of the first. */
size_t pass_add(Pass *pass, const uint32_t *ids, size_t count, const Run *known);
/* For writing with T5. Adds a whole prompt, which gets these rows of the cache. */
void pass_add_prompt(Pass *pass, const uint32_t *ids, Run rows);
/* For learning. Adds a prompt and the answer that starts at `answer`, if they fit. Returns the row
 * that the answer's first token should follow, or else SIZE_MAX. */
size_t pass_add_exercise(Pass *pass, const uint32_t *ids, size_t count, size_t answer);

void pass_forward(Pass *pass);

/* Of what follows each of up to MOST_OUTPUTS rows. They last until the next call. */
float *pass_logits(Pass *pass, const uint32_t *rows, size_t count);

/* The tokens that should follow some rows, and how much each matters. */
typedef struct {
    const uint32_t *rows, *labels;
    const float *emphases; /* or NULL, for 1 */
    size_t count;
} Targets;

/* Their summed cross entropy, times `weight`. With `backward` its gradient is added to the
 * adapter's. */
double pass_learn(Pass *pass, Targets targets, float weight, bool backward);
