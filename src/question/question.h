/* Reads a question in English as a pattern over a log's actions, by rules and without a language
 * model. docs/methods/search.md describes the method. Its stages, each a module here:
 *
 *     english ─► word_matches ─► cues ─► parts ─► lifecycle ─► ellipsis ─► precedence
 *                     ▲                    │                                    ▼
 *                name_index             linking                          pattern_writer
 *
 * A reading takes milliseconds, unless it needs the meanings of words. */
#pragma once

#include "question/word_matches.h"

typedef struct {
    /* Words for what the whole log is about, such as its file's name. May be NULL. */
    const char *topic;
    /* These are tried in turn where the words themselves are not enough. Either may be NULL. */
    const WordNet *wordnet;
    TextComparer *compare;
    void *data; /* for `compare` */
} QuestionAids;

/* Any member may be NULL. With a pattern and no goal, the answer is exact. */
typedef struct {
    char *pattern;
    char *within;  /* a limit on the whole match, as --within takes it */
    char *goal;    /* the words that name no action, by which to rank the pattern's sessions */
    char *ignored; /* without a pattern: the words of order, absence, repetition and time, in quotes
                    */
    char *unknown; /* without an exact answer: the first phrase that names no action */
    char *passed_over; /* with a pattern: verbs that were taken to say nothing, as "lodged" does */
} Reading;

/* The caller clears the result. */
Reading question_read(const NameIndex *index, const char *text, const QuestionAids *aids);
void reading_clear(Reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)
