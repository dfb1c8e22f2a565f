/* What `label`, `split`, `drop` and `undo` share. */
#pragma once

#include "commands/handler.h"

extern const Option dry_run_option;

/* Begins the transaction. Under --dry-run, changes_commit() takes it back and says so. */
bool changes_begin(CommandContext *context, GError **error);
bool changes_commit(CommandContext *context, GError **error);

/* A table of the sessions (const Session *) that a command changes. */
void changes_list(CommandContext *context, const char *title, const GPtrArray *sessions);
