/* FTS5's BM25 over the table `search`, with each word's part of the score kept in memory. FTS5
 * ranks a row in about a microsecond, which for a common word among 100,000 sessions is too slow to
 * follow typing. An index is good until the summaries change. */
#pragma once

#include "store/sessions.h"

typedef struct WordIndex WordIndex;

/* It scores the selection's sessions, by the word frequencies of the whole workspace. */
WordIndex *word_index_new(Workspace *workspace, const Selection *selection);
void word_index_free(WordIndex *index);

/* How many sessions the workspace has. */
size_t word_index_size(const WordIndex *index);
/* Fills in each selected session's length in words, over the mean length. */
void word_index_lengths(const WordIndex *index, float *lengths);
/* Reads all the common words now, so that no later query waits for one. */
void word_index_warm(WordIndex *index, Workspace *workspace, Job *job);

typedef struct {
    float score;
    uint32_t matched_terms; /* that gave it */
} WordScore;

/* Adds to the score of each of the selection's sessions that has the word, in any of its forms. */
void word_index_score(WordIndex *index, Workspace *workspace, const char *word, WordScore *scores);
