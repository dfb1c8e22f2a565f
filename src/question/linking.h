/* Entity linking: which of a log's names a phrase of a question means. docs/methods/search.md gives
 * the rules. A call costs one pass over the question's matches. */
#pragma once

#include "question/word_matches.h"

/* How much of a name a phrase leaves unsaid. */
typedef enum { FIT_WHOLE, FIT_BUT_MINOR_WORDS, FIT_PARTIAL, FIT_OPPOSITE } NameFit;

/* The rest is set only if there are names. */
typedef struct {
    GArray *names; /* of uint32_t; NULL if the phrase means none */
    NameKind kind;
    NameFit fit;
    WordSet explained;    /* the phrase's words that the best name has */
    bool names_operation; /* "clicked Search" does, and "searched" does not */
    bool has_other_verb;  /* the best name has a verb that the phrase lacks */
    size_t sessions;      /* summed over the names */
} Link;

/* `context` has words from elsewhere in the question, which only settle ties. The caller clears the
 * result. */
Link link_phrase(const WordMatches *matches, WordSet words, WordSet context);
void link_clear(Link *link);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Link, link_clear)

/* Adds the link's names to a set of alternatives, as a pattern writes them. */
void link_add_steps(const WordMatches *matches, const Link *link, StringTable *steps);
