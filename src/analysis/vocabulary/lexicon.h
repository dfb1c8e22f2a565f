/* A vocabulary learnt on a study, with what is needed to talk about its activities. */
#pragma once

#include "analysis/study.h"
#include "lexicon/vocabulary.h"
#include "util/pattern.h"
#include "util/text.h"

enum { DEFAULT_MERGES = 900, MAX_MERGES = 100000 };

typedef struct {
    int64_t id; /* in the workspace */
    Modality modality;
    size_t limit; /* merges asked for; the vocabulary may have fewer */
    StringTable *atoms;
    Vocabulary *vocabulary;
    uint32_t *participants;   /* who use each merge */
    size_t participant_count; /* who have this modality at all */
    Sequences *encoded;       /* the sessions as activities; NULL until lexicon_read_encoding() */
    GPtrArray *sessions;      /* of const Session *: whose those are */
    Pattern *privacy;
} Lexicon;

/* Learns afresh, and stores it. `seconds` gets the time from cached atoms to finished merges. */
Lexicon *lexicon_learn(const Study *study, Modality modality, size_t limit, double *seconds,
                       GError **error);
/* The stored one, learnt first if it is missing. */
Lexicon *lexicon_get(const Study *study, Modality modality, size_t limit, GError **error);
bool lexicon_read_encoding(const Study *study, Lexicon *lexicon, GError **error);
void lexicon_free(Lexicon *lexicon);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lexicon, lexicon_free)

/* Sorts the encoded sessions by `values`, which has one for each session of the selection. Adds
 * the distinct values to `groups` in byte order, and returns for each an array of indices. */
GPtrArray *lexicon_group(const Study *study, const Lexicon *lexicon, const char *const *values,
                         StringTable *groups);

/* An activity in words. */
typedef struct {
    SmallString id;    /* "k12" is the keyboard's twelfth merge; empty for an atom */
    char *atoms;       /* their names, joined by spaces */
    char *abbreviated; /* the same for a screen */
    char *description;
    bool has_printable_keys; /* some of its atoms are printable keys */
    bool secret;             /* see privacy.h */
} Activity;

Activity lexicon_activity(const Lexicon *lexicon, Symbol symbol);
void activity_clear(Activity *activity);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Activity, activity_clear)

/* Takes an id apart. `modality` is MODALITIES if the id is a bare number. */
bool activity_id_parse(const char *id, Modality *modality, size_t *rank);
