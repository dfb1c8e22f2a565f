/* The English that questions and the names of actions are read with: word classes and irregular
 * verbs from word-classes.txt, and sets of synonyms from synonyms.txt. An English never changes
 * once it is loaded. */
#pragma once

#include "util/error.h"

typedef enum {
    WORD_FUNCTION = 1 << 0,     /* "was", "their", a comma: says nothing of which action is meant */
    WORD_FRAME = 1 << 1,        /* "who", "sessions": opens a question, and not a command */
    WORD_PEOPLE = 1 << 2,       /* "patients", "cases": what a session is, or who has one */
    WORD_NOUN = 1 << 3,         /* "order", "fine": what a session may be about */
    WORD_LIGHT = 1 << 4,        /* "page", "test": need not be in the action's name */
    WORD_LIGHT_VERB = 1 << 5,   /* "performed", "reached": the same */
    WORD_PARTICLE = 1 << 6,     /* ends a phrasal verb: "sign up" */
    WORD_STAGE = 1 << 7,        /* "start", "complete": tells apart the actions on one thing */
    WORD_POINTING = 1 << 8,     /* "clicked": an element's label follows */
    WORD_GOAL = 1 << 9,         /* "looked for", "wanted": a goal follows */
    WORD_MINOR = 1 << 10,       /* a word of a name that a question may well leave out */
    WORD_NEGATIVE = 1 << 11,    /* a word of a name that says the thing did not succeed */
    WORD_PRELIMINARY = 1 << 12, /* "info", "request": the action only prepares for the act */
    WORD_PAST = 1 << 13,        /* a past tense or participle */
    WORD_QUOTED = 1 << 14,
    WORD_LITERAL = 1 << 15, /* matches a name only as it is spelt, never as a synonym */
} WordClass;

/* A word in none of these classes is a content word. */
#define WORD_OPTIONAL (WORD_FUNCTION | WORD_PEOPLE | WORD_NOUN | WORD_LIGHT | WORD_LIGHT_VERB)

typedef struct {
    const char *text; /* in lower case */
    const char *stem; /* the same for "pay", "paid" and "paying" */
    const char *root; /* the same for "payment" too */
    unsigned classes;
} Word;

typedef struct English English;

English *english_load(void);
void english_free(English *english);

/* Appends a Word for `text`, which is one word in lower case. Its strings go in `strings`. */
void english_add_word(const English *english, const char *text, GStringChunk *strings,
                      GArray *words);
/* The words of a name or a sentence, as an array of Word that the caller frees. Names are split at
 * capitals and digits, contractions are spelt out, and articles and possessives are left out. */
GArray *english_words(const English *english, const char *text, GStringChunk *strings);

enum { MAX_PHRASE_WORDS = 3 };

/* The numbers (unsigned) of the sets of synonyms that hold these words as one phrase, or NULL. */
const GArray *english_synonym_sets(const English *english, const Word *words, size_t count);
