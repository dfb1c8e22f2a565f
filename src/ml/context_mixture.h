/* The next symbol by a mixture of experts. Each context that has been seen is an expert, which says
 * what followed it: among other people, for this person, and for this person lately. A gate weighs
 * them by their length, by how often each was seen and by how many things followed it. */
#pragma once

#include "ml/context_tree.h"
#include "util/job.h"

enum {
    MAX_OWN_CONTEXT_LENGTH = 5,
    MIXTURE_EXPERTS = MAX_CONTEXT_LENGTH + 1 + 2 * (MAX_OWN_CONTEXT_LENGTH + 1),
    GATE_INPUTS = 4,
};

typedef struct {
    double weights[MIXTURE_EXPERTS][GATE_INPUTS];
} MixtureGate;

/* It trusts longer contexts, and surer ones. */
MixtureGate mixture_gate_default(void);
/* For saving: floating fields (see serialize.h), and back. False if they are damaged. */
GVariant *mixture_gate_pack(const MixtureGate *gate);
bool mixture_gate_unpack(GVariant *fields, MixtureGate *gate);

/* What the experts are asked about. */
typedef struct {
    const ContextTree *others, *own;
    const Symbol *sequence;
    size_t at; /* the symbols before this are known */
} MixturePosition;

/* Fills in the probability of each symbol below `count`. */
void mixture_predict_proba(const MixtureGate *gate, const MixturePosition *position, float *row,
                           size_t count);

/* To fit a gate: make the record, add moments whose `sequence[at]` then came, fit, and free it. */
GArray *mixture_examples_new(void);
void mixture_examples_add(GArray *examples, const MixturePosition *position);
/* By likelihood, with a pull towards the default. */
bool mixture_gate_fit(MixtureGate *gate, const GArray *examples, const Job *job, GError **error);
