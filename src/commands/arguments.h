/* Parses the arguments that several commands share: screen sizes, ranges of steps, groups of
 * sessions, and lists of sessions to change. Each failure has a message for the user. */
#pragma once

#include "commands/handler.h"

/* Parses "1920x1080". */
bool screen_size_parse(const char *text, double *width, double *height, GError **error);

/* A range of steps or atoms, counted from 1 and with both ends included. Both ends are 0 for the
 * whole session. */
typedef struct {
    uint64_t first, last;
} StepRange;

/* Parses "7" or "7-12". */
bool step_range_parse(const char *text, StepRange *range);
/* The one session that "SESSION" or "SESSION:FIRST-LAST" names. The caller frees the selection. */
Selection *session_range_load(const CommandContext *context, const char *text, StepRange *steps,
                              GError **error);

/* The key of a group as group_members() takes it, which the caller frees. Sets `value` to the rest.
 * Fails if no session of the workspace is in the group. */
char *group_key(Workspace *workspace, const char *group, const char **value, GError **error);
/* A flag for each of the study's sessions, true if the session is in the group. `group` is
 * "KEY=VALUE", a bare value of a field or of only one attribute, or a condition of --where.
 * Fails if the group is empty. The caller frees the array. */
bool *group_members(const CommandContext *context, const char *group, GError **error);
/* selection_values() of the study, for the key that --by gives. Fails if there is no such key.
 * If `key` is NULL, every session's value is "all". */
const char **group_by_values(const CommandContext *context, const char *key, GError **error);

/* The sessions (const Session *) that a command is to change: those that its arguments name, or
 * else those that a condition on this command line chooses. A segment or an inherited condition
 * never chooses them by itself, and a note says so where it narrows the line's own.
 * With both, a named session must also meet the condition. The caller frees the array, which
 * borrows from the selections that are added to `owners`. */
GPtrArray *target_sessions(const CommandContext *context, GPtrArray *owners, GError **error);
