/* What a command's handler is given: its options and arguments, the study to work on, and the
 * result to fill. The interpreter makes a context for each run and calls command_execute(). */
#pragma once

#include "analysis/study.h"
#include "cli/interpreter.h"

struct CommandContext {
    Interpreter *interpreter;
    const Invocation *invocation; /* its --where is the whole condition (see cli/condition.h) */
    /* The outermost command as it was given, with its own --where, --since and --until. */
    const Invocation *given;
    Study study;    /* has a workspace and a selection only if the command `needs` them */
    Result *result; /* starts empty; the handler adds tables and notes */
    bool nested;    /* another command, such as a report, is running this one */
    /* One of these owns the study's selection. */
    CacheLease all_sessions;
    Selection *subset;
};

/* Options, which the parser has checked. Naming an option that the command lacks is a bug, and
 * aborts. Each returns the value given or else the option's default; with neither, the text is
 * NULL, the count 0 and the real NaN. */
const char *option_text(const CommandContext *context, const char *option);
size_t option_count(const CommandContext *context, const char *option);
double option_real(const CommandContext *context, const char *option);
/* For an option whose default depends on the data or on other options. */
size_t option_count_or(const CommandContext *context, const char *option, size_t fallback);
double option_real_or(const CommandContext *context, const char *option, double fallback);
/* Whether the option is on the command line. This is how a flag is read. */
bool option_given(const CommandContext *context, const char *option);
/* Every value of an OPTION_LIST, as an array of borrowed char *. The caller frees the array. */
GPtrArray *option_list(const CommandContext *context, const char *option);
/* The value of --seed. */
uint64_t option_seed(const CommandContext *context);

/* NULL past the last argument. */
const char *command_argument(const CommandContext *context, size_t index);
/* All the arguments, joined by spaces. The caller frees the text. */
char *command_free_text(const CommandContext *context);

/* The next four are for a handler that needs more than its Command declares, in some cases. */

/* Sets `context->study.workspace`, unless that is set already. */
bool command_open_workspace(CommandContext *context, WorkspaceAccess access, GError **error);
/* Opens the workspace, and sets `context->study.selection` to the sessions that --where chooses.
 * The caller frees the selection. */
Selection *command_select_sessions(CommandContext *context, GError **error);
/* Provides what NEEDS_SESSIONS does, to a command that has NEEDS_WORKSPACE. */
bool command_load_sessions(CommandContext *context, GError **error);
/* Fails with ERROR_NO_DATA if the selection is empty. */
bool command_require_sessions(const CommandContext *context, GError **error);

/* Unless the workspace's goals are stored, finds them as `goals` last did. That is done by itself
 * for a command whose condition, keys or groups name the goal. */
bool command_ensure_goals(CommandContext *context, GError **error);
/* Does so if the condition, which may be NULL, names the goal. For one that is not --where. */
bool command_prepare_condition(CommandContext *context, const char *condition, GError **error);
/* The same for a list of keys that is not in the invocation. */
bool command_prepare_keys(CommandContext *context, const char *keys, GError **error);

/* Runs another command on the same workspace. `invocation` inherits the global options, and gets
 * its whole condition as --where. The caller unrefs the result. */
Result *command_run_nested(CommandContext *context, Invocation *invocation, GError **error);

/* Prepares what the command needs, and calls its handler. A workspace that was entered stays in
 * `context->study`, for the caller to leave. The caller unrefs the result. */
Result *command_execute(CommandContext *context, GError **error);
