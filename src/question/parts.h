/* Cuts a question into parts, each of which names one step and says how it relates to the others.
 */
#pragma once

#include "question/cues.h"

/* What a phrase was linked to. */
typedef struct {
    const char *text; /* as a pattern has it; NULL if the phrase names nothing in the log */
    NameKind kind;
    bool is_pointed_at;  /* "clicked Book" is, and "booked" is not */
    bool is_partial;     /* the phrase leaves out a telling word of the name */
    bool has_other_verb; /* and the name has a verb that the phrase lacks */
    bool is_everywhere;  /* nearly every session has it */
    size_t sessions;
    WordSet explained;
} Step;

typedef struct {
    CueKind connective;     /* from the part before, or CUE_NONE */
    bool after_conjunction; /* the connective follows "and" or "but" */
    bool shares_verb;       /* with the part before, as B does in "got A and B" */
    CueSet cues;
    Repeats repeats;
    TimeBound time;
    WordSet words; /* that are not cues; 0 if none of them could name a step */
    Step step;
} Part;

static inline bool part_is_absent(const Part *part)
{
    return (part->cues & (CUE(NOT) | CUE(NEVER))) != 0;
}

/* `context` is as for link_phrase(). The step's text goes in `strings`. */
Step step_link(const WordMatches *matches, WordSet words, WordSet context, GStringChunk *strings);
/* The same for words that are not the question's, and only among events. */
Step step_link_text(const NameIndex *index, const char *text, GStringChunk *strings);

/* Returns an array of Part, which the caller frees. A part's step may be unlinked. */
GArray *parts_cut(const WordMatches *matches, const GArray *cues, GStringChunk *strings);
