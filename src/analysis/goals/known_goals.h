/* The built-in names of common goals, from goal-names.txt. Each comes with sets of cue words, and
 * fits a route only if the route has a word of every set. */
#pragma once

#include "util/string_table.h"

typedef struct KnownGoals KnownGoals;

KnownGoals *known_goals_new(void);
void known_goals_free(KnownGoals *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KnownGoals, known_goals_free)

const StringTable *known_goal_names(const KnownGoals *known);
/* The goals (uint32_t, indices into the names) that fit a route with these words, which are in
 * lower case. The caller frees the array. */
GArray *known_goals_fitting(const KnownGoals *known, const StringTable *words);
