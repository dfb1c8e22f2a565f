/* One command being run: what a handler is given, and the help that handlers share. */
#pragma once

#include "analysis/study.h"
#include "commands/sitting.h"

struct Call {
    Sitting *sitting;
    const Invocation *invocation;
    Study study; /* the workspace and the selection are there if the command needs them */
    Result *result;
    bool nested; /* another command runs it */
};

/* Makes ready what the command needs, and runs its handler. A workspace that this enters stays in
 * `call->study`, for the caller to leave. */
Result *call_perform(Call *call, GError **error);
/* Runs another command on the same workspace. It inherits the global options. */
Result *call_within(Call *call, Invocation *invocation, GError **error);
/* For a handler that needs the workspace only sometimes. */
bool call_open(Call *call, WorkspaceAccess access, GError **error);

/* For a handler that needs sessions only sometimes: opens the workspace, and sets the selection to
 * those that --where chooses. The caller frees it. */
Selection *call_select(Call *call, GError **error);
/* Whether the selection has any. Fails with ERROR_NO_DATA. */
bool call_has_sessions(const Call *call, GError **error);

/* Options and arguments, which have been checked. Text is NULL where it is absent. */
const char *call_text(const Call *call, const char *option);
bool call_flag(const Call *call, const char *option);
size_t call_count(const Call *call, const char *option, size_t otherwise);
double call_real(const Call *call, const char *option, double otherwise);
uint64_t call_seed(const Call *call);
/* Every value of an option, as an array of borrowed char * that the caller frees. */
GPtrArray *call_list(const Call *call, const char *option);
const char *call_argument(const Call *call, size_t index);
/* All the arguments, joined by spaces. The caller frees it. */
char *call_prose(const Call *call);

/* A command line for a table's row: `format` with `word`, quoted, as its last argument. */
Value command_link(Table *table, const char *word, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A table of two columns, a name and its value, and a row of one that is left out if NULL. */
Table *facts_new(Result *result, const char *title);
void facts_add(Table *facts, const char *name, const char *value);

/* Options that several commands have. */
extern const Option modality_option, top_option, reveal_option, replace_option;
