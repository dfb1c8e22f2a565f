/* What `label`, `split`, `drop` and `undo` share: a write transaction that --dry-run rolls back,
 * and the table of the sessions that changed. */
#pragma once

#include "commands/handler.h"

extern const Option dry_run_option;

/* Begin and commit the transaction. Under --dry-run, changes_commit() rolls back and adds a
 * note. */
bool changes_begin(CommandContext *context, GError **error);
bool changes_commit(CommandContext *context, GError **error);

/* Adds a table of the sessions (const Session *) that a command changes. */
void changes_list(CommandContext *context, const char *title, const GPtrArray *sessions);
