/* Predicts the next symbol by a mixture of experts over variable-order Markov models. Each context
 * that has been seen is an expert, which gives the distribution of what followed it. There are
 * three kinds: from other participants, from this participant, and from this participant recently.
 * A log-linear gate weighs the experts by the length of their context, how often it was seen, and
 * how many different symbols followed it. */
#pragma once

#include "ml/context_tree.h"
#include "util/job.h"

enum {
    MAX_OWN_CONTEXT_LENGTH = 5,
    MIXTURE_EXPERTS = MAX_CONTEXT_LENGTH + 1 + 2 * (MAX_OWN_CONTEXT_LENGTH + 1),
    GATE_INPUTS = 4, /* 1, log count, log distinct successors, and being the longest context */
};

typedef struct {
    double weights[MIXTURE_EXPERTS][GATE_INPUTS];
} MixtureGate;

/* The prior, which prefers longer contexts and more decisive ones. */
MixtureGate mixture_gate_default(void);
/* To and from the fields of a saved model (see serialize.h). The packed GVariant is floating.
 * Unpacking returns false if the fields are damaged. */
GVariant *mixture_gate_pack(const MixtureGate *gate);
bool mixture_gate_unpack(GVariant *fields, MixtureGate *gate);

/* A position in a sequence, and the counts that the experts draw on there. */
typedef struct {
    const ContextTree *others, *own; /* other participants' sequences, and this one's so far */
    const Symbol *sequence;
    size_t at; /* the symbols before this are known */
} MixturePosition;

/* Fills in the probability of each symbol below `count`. */
void mixture_predict_proba(const MixtureGate *gate, const MixturePosition *position, float *row,
                           size_t count);

/* To fit a gate, make an array of examples, add positions whose `sequence[at]` is the symbol that
 * came, fit, and unref the array. An example takes about 500 bytes. */
GArray *mixture_examples_new(void);
void mixture_examples_add(GArray *examples, const MixturePosition *position);
/* Maximum likelihood by L-BFGS, with an L2 penalty towards the default gate. */
bool mixture_gate_fit(MixtureGate *gate, const GArray *examples, const Job *job, GError **error);
