/* Finds a question's cue phrases: its words of order, absence, repetition and time. Words that
 * spell an action's name, as in "skipped the tutorial" or "first visit", are no cue. */
#pragma once

#include "question/quantities.h"
#include "question/word_matches.h"

typedef enum {
    CUE_NONE,
    CUE_WORD, /* any other word */

    /* These come between two parts of a question. */
    CUE_AND,
    CUE_COMMA,
    CUE_THEN,
    CUE_FOLLOWED, /* by */
    CUE_BEFORE,
    CUE_UNTIL,
    CUE_AFTER,
    CUE_PRECEDED, /* by */
    CUE_BETWEEN,

    /* These say more of the part that they are in. */
    CUE_OR,
    CUE_NOT,
    CUE_NEVER,
    CUE_DIRECTLY,
    CUE_LATER,
    CUE_EARLIER,
    CUE_IN_BETWEEN,
    CUE_FIRST, /* after its action, as in "without searching first" */
    CUE_STARTS,
    CUE_ENDS,
    CUE_NO_FURTHER,
    CUE_LEAVES,
    CUE_ABANDONS,
    CUE_ONLY,
    CUE_BOTH,
    CUE_IN_ORDER,
    CUE_IN_A_ROW,
    CUE_AGAIN,
    CUE_RETURNS,
    CUE_REPEATS,
    CUE_TIME,
    CUE_RAGE,
    CUE_DEAD,
    CUE_UNSUPPORTED, /* says something that no pattern can */
    CUE_FILLER,
} CueKind;

/* A set of kinds. */
typedef uint64_t CueSet;
#define CUE(kind) ((CueSet)1 << CUE_##kind)

static inline bool cue_is_connective(CueKind kind)
{
    return kind >= CUE_AND && kind <= CUE_BETWEEN;
}

typedef struct {
    CueKind kind;
    WordSet words;
    Repeats repeats; /* of CUE_REPEATS */
    TimeBound time;  /* of CUE_TIME */
} Cue;

/* Words from which a prefix was taken: "unpaid" and "readmitted". */
typedef struct {
    WordSet negated, repeated;
} Prefixes;

/* All the words, in order, as an array of Cue that the caller frees. A word that only looks like a
 * cue is marked as quoted. */
GArray *cues_find(WordMatches *matches, Prefixes prefixes);
