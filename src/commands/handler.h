/* One command being run: what a handler is given, and the help that handlers share. */
#pragma once

#include "analysis/study.h"
#include "cli/interpreter.h"

struct CommandContext {
    Interpreter *interpreter;
    const Invocation *invocation;
    Study study; /* the workspace and the selection are there if the command needs them */
    Result *result;
    bool nested; /* another command runs it */
};

/* Makes ready what the command needs, and runs its handler. A workspace that this enters stays in
 * `call->study`, for the caller to leave. */
Result *command_execute(CommandContext *context, GError **error);
/* Runs another command on the same workspace. It inherits the global options. */
Result *command_run_nested(CommandContext *context, Invocation *invocation, GError **error);
/* For a handler that needs the workspace only sometimes. */
bool command_open_workspace(CommandContext *context, WorkspaceAccess access, GError **error);

/* For a handler that needs sessions only sometimes: opens the workspace, and sets the selection to
 * those that --where chooses. The caller frees it. */
Selection *command_select_sessions(CommandContext *context, GError **error);
/* Whether the selection has any. Fails with ERROR_NO_DATA. */
bool command_require_sessions(const CommandContext *context, GError **error);

/* Options and arguments, which have been checked. Text is NULL where it is absent. */
const char *option_text(const CommandContext *context, const char *option);
bool option_given(const CommandContext *context, const char *option);
/* The value given, or else the option's default; 0 or NaN if it has none. */
size_t option_count(const CommandContext *context, const char *option);
double option_real(const CommandContext *context, const char *option);
/* For an option whose default depends on the data or on other options. */
size_t option_count_or(const CommandContext *context, const char *option, size_t fallback);
double option_real_or(const CommandContext *context, const char *option, double fallback);
uint64_t option_seed(const CommandContext *context);
/* Every value of an option, as an array of borrowed char * that the caller frees. */
GPtrArray *option_list(const CommandContext *context, const char *option);
const char *command_argument(const CommandContext *context, size_t index);
/* All the arguments, joined by spaces. The caller frees it. */
char *command_free_text(const CommandContext *context);

/* A command line for a table's row: `format` with `word`, quoted, as its last argument. */
Value command_link(Table *table, const char *word, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A table of two columns, a name and its value, and a row of one that is left out if NULL. */
Table *fact_table_new(Result *result, const char *title);
void fact_table_add(Table *facts, const char *name, const char *value);

/* Options that several commands have. */
extern const Option modality_option, top_option, reveal_option, replace_option;
