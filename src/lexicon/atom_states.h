/* What an atom's name leaves out, and a true description needs: `z↓ z↑` is typing or a shortcut,
 * and a Move is a move, a drag, or a sample of a mouse that lies still. Each atom of a session has
 * an AtomState (see atoms.h), and an activity is described from the states of its occurrences. */
#pragma once

#include "lexicon/atoms.h"

/* The state of each of the timeline's atoms, and a last one for End. The caller frees the array. */
AtomState *atom_states(const Timeline *timeline, const AtomSequence *atoms, Modality modality);

/* Whether any atom of the modality can have a state. */
static inline bool modality_has_states(Modality modality)
{
    return modality != MODALITY_ACTIONS && modality != MODALITY_GESTURES;
}

/* For each symbol, a uniform sample of up to 200 of its occurrences (reservoir sampling). The same
 * calls give the same sample. */
typedef struct StateSamples StateSamples;

StateSamples *state_samples_new(size_t symbol_count);
void state_samples_free(StateSamples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StateSamples, state_samples_free)

/* `states` are those of the occurrence's atoms. They must outlive the samples. */
void state_samples_add(StateSamples *samples, Symbol symbol, const AtomState *states);
/* How many occurrences of the symbol have been added. */
uint32_t state_samples_seen(const StateSamples *samples, Symbol symbol);
/* An array of const AtomState *, or NULL if the symbol has not occurred. */
const GPtrArray *state_samples_of(const StateSamples *samples, Symbol symbol);
