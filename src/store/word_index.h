/* BM25 over the FTS5 table `search`, with scored posting lists cached in memory. FTS5's own bm25()
 * takes about a microsecond a row, which for a common word among 100,000 sessions is too slow to
 * follow typing. An index is valid until the summaries change. */
#pragma once

#include "store/sessions.h"

typedef struct WordIndex WordIndex;

/* Scores only the selection's sessions, but with the term statistics of the whole workspace. The
 * caller frees the index. */
WordIndex *word_index_new(Workspace *workspace, const Selection *selection);
void word_index_free(WordIndex *index);

/* The number of indexed sessions in the whole workspace. */
size_t word_index_size(const WordIndex *index);
/* Writes each selected session's length in tokens, divided by the mean length. */
void word_index_lengths(const WordIndex *index, float *lengths);
/* Reads the posting lists of all common terms now, so that no later query waits for one. */
void word_index_warm(WordIndex *index, Workspace *workspace, Job *job);

typedef struct {
    float score;
    uint32_t matched_terms; /* how many query words contributed */
} WordScore;

/* Adds the word's BM25 score to each session that has its stem. `scores` has an entry for each
 * session of the selection. */
void word_index_score(WordIndex *index, Workspace *workspace, const char *word, WordScore *scores);
/* The same for the stated intentions, which are short enough for FTS5's own bm25(). */
void intentions_score_word(Workspace *workspace, const Selection *selection, const char *word,
                           WordScore *scores);
