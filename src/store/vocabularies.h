/* Stored atoms and vocabularies. All but the applied vocabularies are caches: changing a session
 * discards what was computed from it. Writes belong inside a WRITE_DERIVED transaction, and
 * failures stick to the workspace (see workspace.h). A modality is passed by name. */
#pragma once

#include "data/sequences.h"
#include "data/value.h"
#include "store/sessions.h"
#include "util/string_table.h"

/* The ids of the sessions whose atoms are cached: an array of int64_t that the caller frees. */
GArray *atom_cache_sessions(Workspace *workspace, const char *modality);
/* `atoms` are numbers in `names`, and each has one of the `states`. */
void atom_cache_put(Workspace *workspace, int64_t session, const char *modality,
                    const StringTable *names, const Symbol *atoms, const uint8_t *states,
                    size_t length);
/* The first `length` states, with 0 for any that are not stored. The caller frees the array. */
uint8_t *atom_cache_states(Workspace *workspace, int64_t session, const char *modality,
                           size_t length);
/* Adds the session's atoms to `sequences`, numbered as they were stored, and their names to
 * `names`. Returns an array of Symbol that maps each stored number to its number in `names`, or
 * NULL if the atoms are missing or corrupt. The caller frees the array. */
GArray *atom_cache_get(Workspace *workspace, const Session *session, const char *modality,
                       StringTable *names, Sequences *sequences);

/* Identifies a vocabulary. */
typedef struct {
    const char *modality;
    const Selection *selection; /* the sessions that it was learnt on */
    size_t merge_limit;         /* 0 for the applied vocabulary */
} VocabularyKey;

typedef struct {
    Symbol left, right;
    uint64_t count;        /* replacements made by the merge */
    uint32_t participants; /* how many people's sessions they were in */
} StoredMerge;

/* Starts a vocabulary, in place of any with the same key, and evicts the oldest others. Returns its
 * id. Then add its merges in order, ranked from 1, and the encoding of each session. `length` is
 * stored only for the user's SQL. */
int64_t stored_vocabulary_add(Workspace *workspace, VocabularyKey key, const StringTable *atoms);
void stored_vocabulary_add_merge(Workspace *workspace, int64_t vocabulary, size_t rank,
                                 StoredMerge merge, size_t length, const char *description);
void stored_vocabulary_add_encoding(Workspace *workspace, int64_t vocabulary, int64_t session,
                                    const Symbol *symbols, size_t length);

/* Returns the vocabulary's id and adds the names of its atoms to `atoms`; 0 if it is not stored. */
int64_t stored_vocabulary_find(Workspace *workspace, VocabularyKey key, StringTable *atoms);
/* An array of StoredMerge, in order, that the caller frees. Adds a copy of each one's description
 * to `descriptions`. */
GArray *stored_vocabulary_merges(Workspace *workspace, int64_t vocabulary, GPtrArray *descriptions);
/* Adds each session's encoding to `encoded`, in order of session id. Returns false if one is
 * corrupt, or has a symbol that is not below `symbol_count`. */
bool stored_vocabulary_encodings(Workspace *workspace, int64_t vocabulary, size_t symbol_count,
                                 Sequences *encoded);
/* The same for one session. Also returns false if it has no encoding. */
bool stored_vocabulary_encoding(Workspace *workspace, int64_t vocabulary, int64_t session,
                                size_t symbol_count, Sequences *encoded);

/* What a pass over the vocabulary's sessions found for one symbol. */
typedef struct {
    uint64_t occurrences;
    uint32_t participants;
    GBytes *profile; /* see analysis/vocabulary/profiles.h; may be NULL */
} StoredProfile;

/* A vocabulary has one of these for every symbol, or none at all. */
void stored_profile_add(Workspace *workspace, int64_t vocabulary, Symbol symbol, StoredProfile row);
/* NULL if there is none. The caller frees it. */
GBytes *stored_profile_get(Workspace *workspace, int64_t vocabulary, Symbol symbol);
/* Fills in the two arrays, by symbol. Returns false if the figures are not stored. */
bool stored_profiles_usage(Workspace *workspace, int64_t vocabulary, size_t symbol_count,
                           uint64_t *occurrences, uint32_t *participants);

/* The vocabulary file that stands in for a modality's own vocabulary: its name and then its
 * content, or an empty array. The caller frees the array. */
GPtrArray *applied_vocabulary_get(Workspace *workspace, const char *modality);
void applied_vocabulary_put(Workspace *workspace, const char *modality, const char *name,
                            const char *content);
void applied_vocabulary_remove(Workspace *workspace, const char *modality);

/* The strings as one blob, each ending in NUL. The caller frees the blob. */
GBytes *string_table_pack(const StringTable *names);
/* Adds the strings of such a blob to `names`. Returns the number that each got, as an array of
 * Symbol that the caller frees. */
GArray *string_table_unpack(Value blob, StringTable *names);
