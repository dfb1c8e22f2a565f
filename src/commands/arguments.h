/* Values that several commands read from their arguments. */
#pragma once

#include "commands/handler.h"

/* "1920x1080". */
bool screen_size_parse(const char *text, double *width, double *height, GError **error);

/* Steps or atoms, counted from 1. Both are 0 for all of them. */
typedef struct {
    uint64_t first, last;
} StepRange;

/* "7" or "7-12". */
bool step_range_parse(const char *text, StepRange *range);
/* The one session that "SESSION" or "SESSION:FIRST-LAST" names. */
Selection *session_range_load(const CommandContext *context, const char *text, StepRange *steps,
                              GError **error);

/* Which of the study's sessions are in a group: "KEY=VALUE", or a bare task, participant,
 * interface, domain or session. The caller frees the array. Fails if none is. */
bool *group_members(const CommandContext *context, const char *group, GError **error);
/* selection_values() of the study, for the key that --by gives. Fails if there is no such key. */
const char **group_by_values(const CommandContext *context, const char *key, GError **error);

/* The sessions (const Session *) that the arguments name, or else those of a --where on this very
 * line. With both, the named ones must meet it. The caller frees the array, which borrows from the
 * selections added to `owners`. */
GPtrArray *target_sessions(const CommandContext *context, GPtrArray *owners, GError **error);
