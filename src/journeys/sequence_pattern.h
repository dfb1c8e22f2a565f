/* The language that says what happened in a session, as docs/reference/patterns.md describes it.
 * This module parses a pattern; term_binding.h ties its terms to a log, and pattern_matcher.h runs
 * it.
 *
 *     pattern:  branch ("&" branch)*
 *     branch:   chain | "!(" chain ")"
 *     chain:    item (gap item)*
 *     item:     "^" | "$" | "!" term | term ("{" number "}")?
 *     gap:      ".."? ("[" relation duration "]")*
 *     term:     test ("|" test)* | "(" term ")"
 *     test:     name | "/" regular expression "/" | "*" | "@" word */
#pragma once

#include "lexicon/atoms.h"

#define NO_LIMIT INT64_MAX
enum { MAX_PATTERN_STEPS = 10000 };

typedef enum { TEST_NAME, TEST_REGEX, TEST_ANY, TEST_MARK, TEST_ACTIVITY } TestKind;

/* One alternative of a term. */
typedef struct {
    TestKind kind;
    char *text;    /* the name, the expression, or the activity's id */
    size_t offset; /* in the pattern's text */
    unsigned mark; /* see frustration.h */
    /* An activity's, which the caller sets before the pattern is bound. The test frees the names.
     */
    char **atoms;
    Modality modality;
} ActionTest;

/* A term is known by its index in the pattern's `terms`, or is one of these. */
enum { NO_TERM = -1, TERM_START = -2, TERM_END = -3 };

/* What may lie between two events. */
typedef struct {
    bool direct;            /* no action */
    int64_t min_us, max_us; /* the time; both ends are allowed. -1 and NO_LIMIT bound nothing. */
} Gap;

#define ANY_GAP ((Gap){false, -1, NO_LIMIT})

static inline bool gap_is_timed(Gap gap)
{
    return gap.min_us >= 0 || gap.max_us != NO_LIMIT;
}

/* A term that must not occur at this gap from a step. */
typedef struct {
    int term;
    Gap gap;
    bool before; /* the step, and not after it */
    size_t step; /* its index in the chain */
} Absence;

typedef struct {
    int term;
    Gap gap;       /* from the step before */
    int forbidden; /* the term that must not occur in that gap, or NO_TERM */
} ChainStep;

typedef struct {
    GArray *steps;    /* of ChainStep; at least one */
    GArray *absences; /* of Absence, in order of step */
    bool negated;     /* the chain must fit nowhere */
} Chain;

typedef struct {
    char *text;
    GPtrArray *terms; /* of GArray of ActionTest */
    GArray *chains;   /* of Chain; all must hold */
    bool is_timed;    /* some gap is */
} SequencePattern;

/* Fails with ERROR_USAGE, pointing at the place. The caller frees the pattern. */
SequencePattern *sequence_pattern_parse(const char *text, GError **error);
void sequence_pattern_free(SequencePattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SequencePattern, sequence_pattern_free)

/* Whether the pattern is just one term, as a funnel's step must be. */
bool sequence_pattern_is_step(const SequencePattern *pattern);
/* Adds to an error two lines that show the pattern's text and point at `offset`. Returns false. */
bool pattern_point_at(const char *text, size_t offset, GError **error);
/* A name as a pattern has it, in quotes if it needs them. The caller frees it. */
char *pattern_quote(const char *name);
