/* A concordance of one activity, as corpus linguists make of a word: each occurrence with its left
 * and right neighbour, and how the occurrences are spread over people and tasks. Building one takes
 * two passes over the atoms of the lexicon's sessions. */
#pragma once

#include "analysis/vocabulary/occurrences.h"
#include "analysis/vocabulary/ranking.h"

typedef struct {
    const Session *session;
    Occurrence occurrence;
} ConcordanceLine;

typedef struct {
    const char *task; /* borrowed from the concordance */
    uint64_t count;
    double per_1000_atoms;
} TaskRate;

typedef struct {
    Symbol symbol;
    /* These are of the chosen sessions. */
    GArray *lines;            /* of ConcordanceLine, in order of session and atom */
    ActivityUsage usage;      /* of every symbol, so that the activity's parts have counts too */
    uint64_t *before, *after; /* by symbol: how often it is the activity's neighbour on that side */
    /* For lexicon_activity_in(): of the activity itself, and of its neighbours where they are so.
     */
    StateSamples *samples, *samples_before, *samples_after;
    OccurrenceFinder *finder; /* owns the states of those */
    /* These are of all sessions. */
    GArray
        *task_rates; /* of TaskRate: by name, or only the highest rates if there are many tasks */
    StringTable *tasks;
} Concordance;

/* `members` has a flag for each session of the study, or is NULL to choose them all. Only the first
 * `max_lines` occurrences are listed, but all are counted. Fails if the job is cancelled. */
Concordance *concordance_new(const Study *study, Lexicon *lexicon, Symbol symbol,
                             const bool *members, size_t max_lines, GError **error);
void concordance_free(Concordance *concordance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Concordance, concordance_free)
