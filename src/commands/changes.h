/* What `label`, `split`, `drop` and `undo` share. */
#pragma once

#include "commands/call.h"

extern const Option dry_run_option;

/* Begins the transaction. Under --dry-run, changes_commit() takes it back and says so. */
bool changes_begin(Call *call, GError **error);
bool changes_commit(Call *call, GError **error);

/* A table of the sessions (const Session *) that a command changes. */
void changes_list(Call *call, const char *title, const GPtrArray *sessions);
