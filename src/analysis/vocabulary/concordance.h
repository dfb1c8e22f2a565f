/* A concordance of one activity, as corpus linguists make of a word: each occurrence with its left
 * and right neighbour. Sessions are read one at a time, and only until there are enough lines. */
#pragma once

#include "analysis/vocabulary/lexicon.h"
#include "lexicon/matcher.h"

typedef struct {
    const Session *session;
    Occurrence occurrence;
    const AtomState *states; /* of the session's atoms; they last until the visitor returns */
} ConcordanceLine;

typedef void ConcordanceVisitor(ConcordanceLine line, void *data);

/* Visits the first `lines` occurrences, in order of session and atom. `members` has a flag for each
 * session of the study, or is NULL to choose them all. */
bool concordance_visit(const Study *study, const Lexicon *lexicon, Symbol symbol,
                       const bool *members, uint64_t lines, ConcordanceVisitor *visit, void *data,
                       GError **error);
