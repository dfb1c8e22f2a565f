/* An activity's profile: its commonest neighbours, and its rate in each task. Finding it takes a
 * pass over the corpus. For a large corpus, one pass finds the profiles of many activities when the
 * vocabulary is learnt, and they are stored with it, as is every symbol's usage. */
#pragma once

#include "analysis/vocabulary/occurrences.h"

typedef enum { NEIGHBOUR_BEFORE, NEIGHBOUR_AFTER, NEIGHBOUR_SIDES } NeighbourSide;

typedef struct {
    Symbol symbol;
    uint64_t count;    /* how often it is the activity's neighbour on that side */
    char *description; /* from those occurrences */
} ActivityNeighbour;

typedef struct {
    char *task;
    uint64_t count;
    double per_1000_atoms;
} TaskRate;

typedef struct {
    /* These are of the chosen sessions. */
    char *description;
    GArray *neighbours[NEIGHBOUR_SIDES]; /* of ActivityNeighbour, the commonest first */
    /* Of TaskRate, in all sessions: by name, or only the highest rates if there are many tasks. */
    GArray *task_rates;
} ActivityProfile;

/* `members` has a flag for each session of the study, or is NULL to choose them all. */
ActivityProfile *activity_profile_get(const Study *study, Lexicon *lexicon, Symbol symbol,
                                      const bool *members, GError **error);
void activity_profile_free(ActivityProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ActivityProfile, activity_profile_free)

/* Fills in `usage`, which the caller clears, for the same choice of sessions. */
bool activity_usage_get(const Study *study, Lexicon *lexicon, const bool *members,
                        ActivityUsage *usage, GError **error);

/* What there is to store with a lexicon that has just been made: an array of StoredProfile by
 * symbol, which is empty for a small corpus. The caller frees it. */
GArray *activity_profiles_to_store(const Study *study, Lexicon *lexicon, GError **error);
