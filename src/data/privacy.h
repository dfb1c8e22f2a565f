/* The one rule for all that is made to be shared or sent: reports, exported tables and prompts to a
 * server. What a person typed is masked unless three or more participants typed it (see
 * typed_values.h), and so are e-mail addresses and runs of seven or more digits. Secrets (see
 * secrets.h) that an earlier version stored are masked even when the rest is revealed.
 *
 * One thread uses a masker at a time. masker_load() in analysis/masking.h makes a workspace's. */
#pragma once

#include "data/secrets.h"
#include "data/table.h"
#include "data/typed_values.h"
#include "util/job.h"
#include "util/pattern.h"

/* Matches e-mail addresses and runs of seven or more digits. The caller frees it. */
Pattern *privacy_pattern(void);
/* Whether a text that only this many participants typed counts as private. */
bool privacy_is_rare(uint64_t participants);
/* Whether a run of printable keys, which `participants` people type, must be masked. */
bool privacy_typing_is_secret(Pattern *pattern, const char *typed, uint64_t participants);

typedef struct {
    bool reveal;                          /* mask only secrets */
    bool has_keys;                        /* some session has raw key events */
    TypedValues *typed;                   /* must be finished before anything is masked */
    StringTable *session_names;           /* of all the sessions */
    StringTable *touch_keyboard_sessions; /* of those that type on an on-screen keyboard */
    StringTable *label_names;             /* of sessions, participants, tasks and interfaces */
    StringTable *private_attributes;      /* values that under three participants have */
    StringTable *attribute_phrases;       /* those that are sought within longer texts, folded */
    size_t longest_phrase;                /* in bytes */
    StringTable *common_properties;       /* the keys of properties, and the values of three or more
                                             participants */
    StringTable *masked_names;            /* the names masked so far; an id numbers each mask */
    Pattern *contact_pattern;             /* privacy_pattern() */
    SecretFilter *secret_filter;
} Masker;

Masker *masker_new(bool reveal);
void masker_free(Masker *masker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Masker, masker_free)

/* Marks an attribute's value as private. `label_names` must be complete. */
void masker_add_attribute(Masker *masker, const char *value);

/* These return copies, which the caller frees, with MASK for whatever is private. A cell is masked
 * whole if it is `secret`, or if it is `typed` and not known to be harmless (see value.h). */
char *mask_text(Masker *masker, const char *text);
/* Unless `job` is NULL, each row advances it, and a cancel leaves out the remaining rows. */
Table *mask_table(Masker *masker, const Table *table, Job *job);
/* For an attribute's value. */
char *mask_attribute(Masker *masker, const char *value);

/* For a prompt about a session: each private text becomes VALUE_1, VALUE_2 and so on, by its number
 * in `hidden`, to which it is added. */
char *mask_with_placeholders(Masker *masker, const char *text, const char *session,
                             StringTable *hidden);
/* Puts the hidden texts back into an answer. */
char *placeholders_restore(const char *answer, const StringTable *hidden);
