/* The next symbol by a mixture of experts. Each context that has been seen is an expert, which says
 * what followed it: among other people, for this person, and for this person lately. A gate weighs
 * them by their length, by how often each was seen and by how many things followed it. */
#pragma once

#include "base/job.h"
#include "learn/contexts.h"

enum {
    LONGEST_OWN_CONTEXT = 5,
    EXPERTS = LONGEST_CONTEXT + 1 + 2 * (LONGEST_OWN_CONTEXT + 1),
    GATE_INPUTS = 4,
};

typedef struct {
    double weights[EXPERTS][GATE_INPUTS];
} Gate;

/* It trusts longer contexts, and surer ones. */
Gate gate_default(void);
/* For saving: floating fields (see packing.h), and back. False if they are damaged. */
GVariant *gate_pack(const Gate *gate);
bool gate_unpack(GVariant *fields, Gate *gate);

/* What the experts are asked about. */
typedef struct {
    const Contexts *others, *own;
    const Symbol *sequence;
    size_t at; /* the symbols before this are known */
} Moment;

/* Fills in the probability of each symbol below `count`. */
void mixture_guess(const Gate *gate, const Moment *moment, float *row, size_t count);

/* To fit a gate: make the record, add moments whose `sequence[at]` then came, fit, and free it. */
GArray *gate_record_new(void);
void gate_record_add(GArray *record, const Moment *moment);
/* By likelihood, with a pull towards the default. */
bool gate_fit(Gate *gate, const GArray *record, const Job *job, GError **error);
