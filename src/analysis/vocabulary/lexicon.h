/* A lexicon: the vocabulary that byte pair encoding learns on a study's sessions in one modality,
 * with those sessions encoded in it. Each merge of the vocabulary is an activity.
 *
 * Call lexicon_get(), and then lexicon_read_encoding() if `encoded` is needed. A lexicon borrows
 * the study's sessions. Here and in the modules that build on this one, a group of sessions is a
 * GArray of size_t: indices into the lexicon's `sessions`. */
#pragma once

#include "analysis/study.h"
#include "lexicon/atom_states.h"
#include "lexicon/describe.h"
#include "lexicon/vocabulary.h"
#include "util/pattern.h"
#include "util/text.h"

#define DEFAULT_MERGES 900
enum { MAX_MERGES = 100000 };

typedef struct {
    int64_t id; /* of the stored vocabulary */
    Modality modality;
    size_t limit;       /* the merges asked for; the vocabulary may have fewer */
    char *applied_file; /* the name of the file that it came from, or NULL if it was learnt here */
    StringTable *atoms; /* the name of each atom */
    Vocabulary *vocabulary;
    uint32_t *participants;   /* by merge: how many people's sessions it was made in */
    GPtrArray *descriptions;  /* of char *, by merge: from its occurrences in all the sessions */
    size_t participant_count; /* how many people have this modality at all */
    GPtrArray *sessions;      /* of const Session *: those that have the modality */
    Sequences *encoded; /* each of `sessions` as symbols; NULL until lexicon_read_encoding() */
    Pattern *privacy;   /* for privacy_typing_is_secret() */
} Lexicon;

/* Learns a lexicon of up to `limit` merges afresh, and stores it. `seconds` receives the time taken
 * from cached atoms to finished merges. */
Lexicon *lexicon_learn(const Study *study, Modality modality, size_t limit, double *seconds,
                       GError **error);
/* The stored lexicon, which is learnt first if it is missing. */
Lexicon *lexicon_get(const Study *study, Modality modality, size_t limit, GError **error);
/* The same, with as many merges as lexicon_prefer() last asked for, or with at least `merges` if
 * that is more. */
Lexicon *lexicon_get_own(const Study *study, Modality modality, size_t merges, GError **error);
/* The lexicon that activities' ids refer to: that of the applied file (see sharing.h), or else
 * lexicon_get_own(). */
Lexicon *lexicon_get_preferred(const Study *study, Modality modality, size_t merges,
                               GError **error);
/* Prefers the workspace's own vocabulary of so many merges, in place of any applied file. */
bool lexicon_prefer(const Study *study, Modality modality, size_t merges, GError **error);
bool lexicon_is_applied(const Study *study, Modality modality);
bool lexicon_read_encoding(const Study *study, Lexicon *lexicon, GError **error);
void lexicon_free(Lexicon *lexicon);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lexicon, lexicon_free)

/* Groups the lexicon's sessions by `values`, which has a value, or NULL, for each session of the
 * study. Adds the distinct values to `groups`, sorted, and returns the group of each. The caller
 * frees the array. */
GPtrArray *lexicon_group(const Study *study, const Lexicon *lexicon, const char *const *values,
                         StringTable *groups);
/* The group of the sessions whose flag is set in `members`, which has one for each session of the
 * study. The caller frees the group. */
GArray *lexicon_sessions_among(const Study *study, const Lexicon *lexicon, const bool *members);

/* The length in atoms of a session, or of a group, without END_ATOM. Needs the encoding. */
uint64_t lexicon_session_atoms(const Lexicon *lexicon, size_t session);
uint64_t lexicon_count_atoms(const Lexicon *lexicon, const GArray *group);
/* The events of a group, or of all sessions if it is NULL. Needs no encoding. */
uint64_t lexicon_count_events(const Lexicon *lexicon, const GArray *group);
/* A session's atoms, which the caller frees. If the encoding has not been read, this reads the one
 * session's, and returns NULL if that is damaged. */
Symbol *lexicon_decode_session(const Study *study, const Lexicon *lexicon, size_t session,
                               size_t *length);

/* The share of the sessions' atoms that are merged into an activity. Needs the encoding. */
double lexicon_coverage(const Lexicon *lexicon);

/* An activity, or an atom, in words. */
typedef struct {
    SmallString id;    /* "k12" is the keyboard's twelfth merge; empty for an atom */
    char *atoms;       /* the names of its atoms, joined by spaces */
    char *abbreviated; /* its atoms in short form, for a screen */
    char *description; /* in plain words */
    bool has_printable_keys;
    bool secret; /* it may reveal what someone typed; see data/privacy.h */
} Activity;

/* The caller clears the result. */
Activity lexicon_activity(const Lexicon *lexicon, Symbol symbol);
/* The same, described from some of its occurrences, such as those in one task: `z↓ z↑` may be
 * typing in one and Ctrl+Z in another. */
Activity lexicon_activity_in(const Lexicon *lexicon, Symbol symbol, const StateSamples *samples);
/* The same, described from one occurrence, whose atoms have these states. */
Activity lexicon_activity_at(const Lexicon *lexicon, Symbol symbol, const AtomState *states);
/* Whether the symbol only holds the place of an activity that the applied file left out. */
bool lexicon_withholds(const Lexicon *lexicon, Symbol symbol);
/* Fails, saying so, if it does. */
bool lexicon_check_not_withheld(const Lexicon *lexicon, Symbol symbol, GError **error);
void activity_clear(Activity *activity);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Activity, activity_clear)

/* "keyboard", or "keyboard from study.json". */
SmallString lexicon_title(const Lexicon *lexicon);

/* Parses an activity's id. `modality` becomes MODALITIES if the id is a bare number. */
bool activity_id_parse(const char *id, Modality *modality, size_t *rank);
