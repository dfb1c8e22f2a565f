/* Where and how often a lexicon's activities occur in its sessions. An activity occurs wherever
 * its atoms do, even if the merges divided them otherwise (see lexicon/matcher.h), so it often
 * occurs more times than it was merged.
 *
 * A session is an index into the lexicon's sessions, and a group is an array of such indices, as
 * size_t. Each call takes time linear in the atoms of the sessions that it is given. */
#pragma once

#include "analysis/vocabulary/lexicon.h"
#include "lexicon/matcher.h"

typedef struct OccurrenceFinder OccurrenceFinder;

/* Reads the lexicon's encoding, which can fail. The study and the lexicon must outlive the
 * finder. */
OccurrenceFinder *occurrences_new(const Study *study, Lexicon *lexicon, GError **error);
void occurrences_free(OccurrenceFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OccurrenceFinder, occurrences_free)

/* Starts a stage of the study's job that lasts for so many passes over a group, or over all
 * sessions if that is NULL. Searching a session advances it. */
void occurrences_begin_stage(const OccurrenceFinder *finder, const GArray *group, size_t passes,
                             const char *stage);

/* matcher_count() and matcher_find() on one session. The caller frees the arrays. */
GArray *occurrences_count(OccurrenceFinder *finder, size_t session);
GArray *occurrences_find(OccurrenceFinder *finder, size_t session, Symbol symbol);
GArray *occurrences_find_among(OccurrenceFinder *finder, size_t session, Symbol first, Symbol end);

/* The states of one session's atoms, which the finder owns. */
const AtomState *occurrences_states(OccurrenceFinder *finder, size_t session);
/* Samples each symbol's occurrences in a group, or in all sessions if that is NULL, for
 * lexicon_activity_in(). The caller frees the result, before the finder. */
StateSamples *occurrences_sample(OccurrenceFinder *finder, const GArray *group);

/* For each symbol, chance_model_log_expected() over all sessions (see lexicon/surprise.h). The
 * caller frees the array. */
double *occurrences_log_expected(OccurrenceFinder *finder);

/* How much a group of sessions uses each symbol. */
typedef struct {
    uint64_t *counts;         /* by symbol: its occurrences in the whole group */
    uint32_t *participants;   /* by symbol: how many people's sessions it occurs in */
    size_t participant_count; /* how many people the group has */
} ActivityUsage;

/* A NULL `group` means all sessions. The figures are incomplete if the study's job is cancelled. */
ActivityUsage occurrences_usage(OccurrenceFinder *finder, const GArray *group);
void activity_usage_clear(ActivityUsage *usage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ActivityUsage, activity_usage_clear)
