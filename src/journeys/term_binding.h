/* Ties a term of a pattern to an action log: which steps it accepts, and where it occurs in a
 * variant. */
#pragma once

#include "journeys/action_log.h"
#include "journeys/sequence_pattern.h"

/* The positions of an occurrence, which differ only for an activity. */
typedef struct {
    uint32_t first, last;
} StepSpan;

/* A set of kinds of step: the actions of each channel, and the atoms of each. */
typedef unsigned StepKinds;

static inline StepKinds step_kinds(const StepType *type)
{
    return (type->action != NO_ACTION ? 1U << type->channel : 0) |
           (type->atom != NO_STRING ? 1U << (CHANNELS + type->channel) : 0);
}

/* A bit for each channel in which the modality's atoms are steps. */
unsigned modality_step_channels(Modality modality);

typedef struct {
    bool *accepts;         /* by symbol */
    bool *names;           /* by action: a name or a regular expression of the term accepts it */
    GPtrArray *activities; /* private */
    StepKinds kinds;       /* of the steps that the term is about */
} BoundTerm;

/* Fails on a wrong regular expression, and on a name that the log lacks, offering the nearest
 * ones. The caller frees the result. */
BoundTerm *term_bind(const SequencePattern *pattern, int term, const ActionLog *log,
                     GError **error);
void bound_term_free(BoundTerm *term);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BoundTerm, bound_term_free)

/* Sets `spans` to all the term's occurrences, in order of their last position. Those of an activity
 * may overlap. Takes time linear in the variant's length. */
void term_find(const BoundTerm *term, const ActionLog *log, const Variant *variant, GArray *spans);

/* Whether some action has this name, label or title, in any letter case. */
bool action_log_has_name(const ActionLog *log, const char *name);
