/* Where the words of one question occur in a log's names: as they are, inflected, derived, joined,
 * abbreviated, misspelt or as synonyms. linking.h chooses among these matches. */
#pragma once

#include "question/name_index.h"
#include "text/wordnet.h"

enum { MAX_QUESTION_WORDS = 64 };

/* A bit for each word of the question. */
typedef uint64_t WordSet;

static inline WordSet word_range(size_t first, size_t count)
{
    return count ? UINT64_MAX >> (MAX_QUESTION_WORDS - count) << first : 0;
}

static inline bool word_set_has(WordSet set, size_t word)
{
    return (set >> word & 1) != 0;
}

typedef struct {
    NamePart part;
    WordSet words;
    float quality; /* 1 for the same spelling */
} WordMatch;

typedef struct {
    const NameIndex *index;
    Word *words; /* the question's, whose classes a reader may change */
    size_t count;
    GArray *matches; /* of WordMatch, in order of name */
    WordSet matched; /* the words that have any */
} WordMatches;

/* Borrows the index and the words, of which there are at most MAX_QUESTION_WORDS. */
WordMatches word_matches_find(const NameIndex *index, Word *words, size_t count);
void word_matches_clear(WordMatches *matches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WordMatches, word_matches_clear)

/* The words that are in one of the classes. */
WordSet words_of_class(const WordMatches *matches, unsigned classes);
/* Those of `words` that are in a list with spaces between its items. */
WordSet words_listed(const WordMatches *matches, WordSet words, const char *list);
/* These words, with spaces between them. The caller frees the text. */
char *words_text(const WordMatches *matches, WordSet words);

/* Adds the words of events that share a common sense in WordNet with one of `words`, or with a
 * phrase that starts with one. */
void word_matches_add_senses(WordMatches *matches, WordSet words, const WordNet *wordnet);

/* Writes the cosine of each text with each of the others, a row for each of the first `queries`.
 * Returns false if it cannot. */
typedef bool TextComparer(const char *const *texts, size_t count, size_t queries, float *cosines,
                          void *data);
/* Adds the events, and the words of events, that are clearly the nearest in meaning to each of
 * `words`, or to a run of them. */
void word_matches_add_meanings(WordMatches *matches, WordSet words, TextComparer *compare,
                               void *data);
