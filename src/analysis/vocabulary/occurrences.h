/* Where and how often a lexicon's activities occur in its sessions: wherever their atoms do,
 * however the merges divided those (see matcher.h). A merge's own count is often less.
 *
 * A session is known by its index among the lexicon's, and a group of sessions is an array of such
 * indices, as size_t. Each call takes time linear in the atoms of the sessions that it is given. */
#pragma once

#include "analysis/vocabulary/lexicon.h"
#include "lexicon/matcher.h"

typedef struct OccurrenceFinder OccurrenceFinder;

/* Reads the lexicon's encoding, which can fail. The study and the lexicon must outlive the result.
 */
OccurrenceFinder *occurrences_new(const Study *study, Lexicon *lexicon, GError **error);
void occurrences_free(OccurrenceFinder *occurrences);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OccurrenceFinder, occurrences_free)

/* As matcher_count() and matcher_find(), in one session. */
GArray *occurrences_count(OccurrenceFinder *occurrences, size_t session);
GArray *occurrences_find(OccurrenceFinder *occurrences, size_t session, Symbol symbol);

/* How much a group of sessions uses each symbol. */
typedef struct {
    uint64_t *counts;         /* by symbol: its occurrences in all */
    uint32_t *participants;   /* by symbol: how many people have it */
    size_t participant_count; /* how many people the group has */
} ActivityUsage;

/* Of all sessions if `group` is NULL. If the study's job is cancelled, the figures fall short. */
ActivityUsage occurrences_usage(OccurrenceFinder *occurrences, const GArray *group);
void activity_usage_clear(ActivityUsage *usage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ActivityUsage, activity_usage_clear)
