/* An inverted index of what a question can name in a log: the names of its actions, and the labels
 * of their elements. It copies what it needs of the log. Building it costs a pass over the log's
 * variants, and the stemming of each distinct action. */
#pragma once

#include "journeys/action_log.h"
#include "question/english.h"
#include "util/job.h"
#include "util/string_table.h"

typedef enum {
    NAME_EVENT,     /* "add_to_cart": says by itself what was done */
    NAME_OPERATION, /* "click", or a key */
    NAME_ELEMENT,   /* "click Pay now" */
} NameKind;

enum { MAX_NAME_WORDS = 32 };

/* A bit for each word of a name. */
typedef uint32_t NameWords;

typedef struct {
    NameKind kind;
    const char *text;  /* the action's name, or its title if it has an element */
    const char *label; /* of the element, or NULL */
    const Word *words; /* of `text` */
    size_t word_count;
    NameWords operation; /* the words that come before the label */
    size_t sessions;     /* that have it */
} Name;

/* Some consecutive words of a name. */
typedef struct {
    uint32_t name;
    NameWords words;
} NamePart;

typedef struct {
    English *english;
    GArray *names;           /* of Name */
    GArray *event_words;     /* of Word: the distinct words of the events' names */
    StringTable *case_nouns; /* stems that several events share, one of which nearly every session
                                has: "fine" in a log of fines */
    size_t sessions;
    bool has_elements;
    bool has_back; /* some step is a return to the page before */
    GHashTable *postings;
    GPtrArray *word_lists;
    GStringChunk *strings;
} NameIndex;

/* Fails only if the job is cancelled. */
NameIndex *name_index_new(const ActionLog *log, Job *job, GError **error);
void name_index_free(NameIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NameIndex, name_index_free)

static inline const Name *name_at(const NameIndex *index, size_t number)
{
    return &g_array_index(index->names, Name, number);
}

/* Whether nearly every session has it. */
bool name_is_everywhere(const NameIndex *index, const Name *name);

typedef enum {
    KEY_TEXT, /* these three join the words, so that "check out" has the key of "checkout" */
    KEY_STEM,
    KEY_ROOT,
    KEY_INITIALS, /* of two words or more */
    KEY_SYNONYMS, /* the number of a set of them */
} KeyKind;

/* The key of some words, other than KEY_SYNONYMS. The caller frees it. */
char *words_key(KeyKind kind, const Word *words, size_t count);
/* The NamePart of each place where the key occurs, or NULL. */
const GArray *name_index_find(const NameIndex *index, KeyKind kind, const char *key);
