/* What the commands about the order of actions share: their options, the opening of the log, and
 * the cells that name actions or open sessions. */
#pragma once

#include "analysis/journeys/journeys.h"
#include "commands/handler.h"

extern const Option within_option;

/* journeys_open() with the condition of --where, whose notes go to the result. */
Journeys *command_open_journeys(CommandContext *context, JourneyRequest request, GError **error);
/* The same for a command whose arguments are one pattern. */
Journeys *command_open_pattern(CommandContext *context, JourneyRequest request, GError **error);
/* The arguments as one pattern. The caller frees it. */
char *pattern_of_arguments(const Invocation *invocation);
/* The value of --within, or NO_LIMIT. */
bool option_within(const CommandContext *context, int64_t *within_us, GError **error);

/* The value of --top. Without it, all rows go to a program, `on_screen` to the workbench, and
 * `printed` to a terminal. */
size_t rows_wanted(const CommandContext *context, size_t printed, size_t on_screen);
/* Notes how to get the rest, if a person sees only `shown` of `total` rows. */
void note_more_rows(const CommandContext *context, size_t shown, size_t total, const char *noun);

/* A cell with the titles of some actions, which is masked in a report if any is typing. */
Value actions_cell(Table *table, const ActionLog *log, const uint32_t *actions, size_t count,
                   const char *separator);
/* Appends the same actions as steps of a pattern. */
void pattern_append_actions(GString *pattern, const ActionLog *log, const uint32_t *actions,
                            size_t count, const char *gap);
/* The action as the argument of a command that takes a step. The caller frees it. */
char *action_step(const ActionLog *log, uint32_t action);

/* Whether the table is for a screen. If not, the cells that the next functions make are null. */
bool wants_links(const CommandContext *context);
/* A cell that runs a command on a pattern, with this command's --within and with `options`. */
Value pattern_link(const CommandContext *context, Table *table, const char *command,
                   const char *pattern, const char *options);
/* The same for `match`, which lists the sessions that fit. */
Value match_link(const CommandContext *context, Table *table, const char *pattern,
                 const char *options);
/* Cells that run `flow` on an action, and `funnel` on the first of each of some actions. NO_ACTION
 * is passed over. */
Value flow_link(const CommandContext *context, Table *table, const ActionLog *log, uint32_t action);
Value funnel_link(const CommandContext *context, Table *table, const ActionLog *log,
                  const uint32_t *actions, size_t count);

/* Options for such cells, each after a space, which the caller frees: a --where that adds `terms`
 * to this command's own, and an --in. They are empty without terms, or if `value` is NULL. */
char *where_option(const CommandContext *context, const GPtrArray *terms);
char *in_option(const char *key, const char *value);
