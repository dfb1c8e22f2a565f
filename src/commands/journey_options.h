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
/* A cell for an OPEN_COLUMN that lists the sessions that fit, with this command's --within and with
 * `options`. Null if the table goes to a program. */
Value match_link(const CommandContext *context, Table *table, const char *pattern,
                 const char *options);
