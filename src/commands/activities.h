/* What the commands about activities share. */
#pragma once

#include "analysis/vocabulary/lexicon.h"
#include "commands/handler.h"

/* The three columns that ACTIVITY_CELLS fills. */
#define ACTIVITY_COLUMNS(atoms_are_spare)                                                          \
    COLUMN("activity", .use = USE_DATA),                                                           \
        COLUMN("atoms", .use = USE_DISPLAY, .heading = "activity", .optional = (atoms_are_spare)), \
        COLUMN("description", .heading = "meaning", .long_text = true)
#define ACTIVITY_CELLS(activity)                                                                   \
    activity_cell((activity), (activity)->atoms),                                                  \
        activity_cell((activity), (activity)->abbreviated),                                        \
        activity_cell((activity), (activity)->description)

static inline Value activity_cell(const Activity *activity, const char *text)
{
    return value_secret_if(activity->secret, value_text(text));
}

/* Rows that open `context` and preview it, within `group` unless that is NULL. */
#define ACTIVITY_LINKS(table, activity, group)                                                     \
    activity_link((table), (activity), (group), ""),                                               \
        activity_link((table), (activity), (group), " --brief")
Value activity_link(Table *table, const Activity *activity, const char *group, const char *options);

/* The study's vocabulary: as long as `learn` last made it, or `merges` if that is more. */
Lexicon *lexicon_for(const CommandContext *context, Modality modality, size_t merges,
                     GError **error);
/* The same for a modality by name, or the first if that is NULL. Offers the others to screens. */
Lexicon *lexicon_offered(const CommandContext *context, const char *name, size_t merges,
                         GError **error);
/* Makes `merges` the length that lexicon_for() gives from now on. */
bool lexicon_prefer(const CommandContext *context, Modality modality, size_t merges,
                    GError **error);

/* Atoms, less each closing End, in the encoded sessions that are `chosen`. */
uint64_t lexicon_count_atoms(const Lexicon *lexicon, const GArray *chosen);
/* The indices (size_t) of the encoded sessions that are among `members` (see group_members). */
GArray *lexicon_sessions_among(const CommandContext *context, const Lexicon *lexicon,
                               const bool *members);

typedef struct {
    Symbol symbol;
    double score;
} ScoredSymbol;

/* Sorts an array of ScoredSymbol, the highest score and then the earliest symbol first, and cuts
 * it. */
void scored_symbols_keep_top(GArray *ranked, size_t most);
