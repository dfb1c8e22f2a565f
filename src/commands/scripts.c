/* repl, run and history: several commands in one interpreter. */
#include "commands/handler.h"

#include "commands/output_file.h"

#include <errno.h>
#include <stdio.h>

enum { MAX_SCRIPT_DEPTH = 8 };

#define BYTE_ORDER_MARK "\ufeff"

/* Calls `work`, which runs other commands, with this command's global options as their defaults.
 * If one of those commands switches workspace, as `demo` does, the switch lasts afterwards; a
 * segment does not. */
static bool run_with_own_defaults(CommandContext *context,
                                  bool (*work)(CommandContext *context, GError **error),
                                  GError **error)
{
    Interpreter *interpreter = context->interpreter;
    g_autoptr(Invocation) earlier = g_steal_pointer(&interpreter->defaults);
    interpreter->defaults = invocation_new(NULL);
    invocation_inherit(interpreter->defaults, context->given);
    g_autoptr(GPtrArray) segment =
        interpreter->segment ? g_ptr_array_ref(interpreter->segment) : NULL;
    g_autofree char *segment_path = g_strdup(interpreter->segment_path);
    interpreter->script_depth++;
    bool done = work(context, error);
    interpreter->script_depth--;
    interpreter_set_segment(interpreter, segment, segment_path);
    const OptionValue *workspace = invocation_option(interpreter->defaults, "workspace");
    if (workspace && !workspace->inherited)
        invocation_set(earlier, "workspace", workspace->value);
    invocation_free(interpreter->defaults);
    interpreter->defaults = g_steal_pointer(&earlier);
    return done;
}

static bool start_repl(CommandContext *context, GError **error)
{
    Frontend *frontend = &context->interpreter->frontend;
    return frontend->run_repl(context->interpreter, frontend->data, error);
}

static bool run_repl(CommandContext *context, GError **error)
{
    if (!context->interpreter->frontend.run_repl || context->interpreter->frontend.stdin_in_use)
        return fail_as(error, ERROR_USAGE, "this is a prompt already");
    return run_with_own_defaults(context, start_repl, error);
}

const Command repl_command = {
    .name = "repl",
    .summary = "read commands at a plain prompt, with history and completion",
    .details = "Ctrl-C cancels a command; Ctrl-D or `quit` leaves.",
    .group = GROUP_SHELL,
    .example = "repl",
    .compare = "Use this where the workbench cannot draw, or to keep the output in the terminal's "
               "scrollback. Unlike `run`, it continues after a command fails.",
    .interactive = true,
    .skips_history = true,
    .mutates = true,
    .runs_commands = true,
    .run = run_repl,
};

static bool run_line(CommandContext *context, const char *line, GError **error)
{
    Interpreter *interpreter = context->interpreter;
    g_autoptr(Invocation) invocation = command_parse_line(line, error);
    g_autoptr(Result) result =
        invocation ? interpreter_run(interpreter, invocation, context->study.job, error) : NULL;
    if (!result)
        return false;
    if (interpreter->frontend.print_result &&
        !interpreter->frontend.print_result(invocation, result, interpreter->frontend.data, error))
        return false;
    if (result->problems->len > 0)
        return fail(error, "%s",
                    interpreter->frontend.print_result ? "stopped, since this line failed"
                                                       : (const char *)result->problems->pdata[0]);
    interpreter_add_history(interpreter, invocation);
    return true;
}

/* Whether the command has an open quote or ends in a backslash. Prepares `command` for the next
 * line to be appended. */
static bool continues_on_next_line(GString *command)
{
    if (g_str_has_suffix(command->str, "\\")) {
        g_string_truncate(command, command->len - 1);
        return true;
    }
    if (!command_line_has_open_quote(command->str))
        return false;
    g_string_append_c(command, '\n');
    return true;
}

static bool run_lines(CommandContext *context, FILE *stream, const char *name, GError **error)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    size_t first = 0; /* the line on which the current command starts */
    size_t count = 0; /* of commands that succeeded */
    g_autoptr(GString) command = g_string_new(NULL);
    for (size_t number = 1; !*error && getline(&line, &capacity, stream) >= 0; number++) {
        const char *text = g_strchomp(line);
        if (number == 1 && g_str_has_prefix(text, BYTE_ORDER_MARK))
            text += strlen(BYTE_ORDER_MARK);
        if (command->len == 0) {
            char initial = text[strspn(text, " \t")];
            if (initial == '\0' || initial == '#')
                continue;
            first = number;
        }
        if (continues_on_next_line(g_string_append(command, text)))
            continue;
        count += job_check(context->study.job, error) && run_line(context, command->str, error);
        g_string_truncate(command, 0);
    }
    if (!*error && ferror(stream))
        return fail(error, "%s: %s", name, g_strerror(errno));
    if (!*error && command->len > 0)
        run_line(context, command->str, error);
    g_prefix_error(error, "%s:%zu: ", name, first);
    if (!context->interpreter->frontend.print_result)
        result_note(context->result, "ran %s", text_quantity(count, "command").text);
    return !*error;
}

static bool run_file(CommandContext *context, GError **error)
{
    const char *path = command_argument(context, 0);
    Frontend *frontend = &context->interpreter->frontend;
    if (!g_str_equal(path, "-")) {
        FILE *stream = fopen(path, "re");
        if (!stream)
            return fail(error, "%s: %s", path, g_strerror(errno));
        bool done = run_lines(context, stream, path, error);
        (void)fclose(stream);
        return done;
    }
    if (frontend->stdin_in_use)
        return fail_as(error, ERROR_USAGE, "standard input is in use here; name a file");
    frontend->stdin_in_use = true;
    bool done = run_lines(context, stdin, "stdin", error);
    frontend->stdin_in_use = false;
    return done;
}

static bool run_script(CommandContext *context, GError **error)
{
    if (context->interpreter->script_depth >= MAX_SCRIPT_DEPTH)
        return fail(error, "scripts run each other more than %d deep", MAX_SCRIPT_DEPTH);
    bool can_confirm = context->interpreter->frontend.can_confirm;
    context->interpreter->frontend.can_confirm = false;
    bool done = run_with_own_defaults(context, run_file, error);
    context->interpreter->frontend.can_confirm = can_confirm;
    return done;
}

const Command run_command = {
    .name = "run",
    .arguments = "SCRIPT",
    .min_arguments = 1,
    .max_arguments = 1,
    .completion = COMPLETE_PATH,
    .summary = "run the commands in a file, or standard input (-), until one fails",
    .details =
        "One command a line, as at the prompt. # starts a comment and a backslash at the end "
        "continues a line. Global options given to `run` apply to every line that lacks them.",
    .group = GROUP_SHELL,
    .example = "run analysis.txt",
    .compare = "The commands share one open workspace and its loaded models, so a script is faster "
               "than as many runs of actlex. `history` writes such a script; `repl` reads commands "
               "as you type them.",
    .skips_history = true,
    .mutates = true,
    .runs_commands = true,
    .run = run_script,
};

static bool run_history(CommandContext *context, GError **error)
{
    const GPtrArray *history = context->interpreter->history;
    const char *path = command_argument(context, 0);
    Table *table = path ? NULL
                        : result_add_table(context->result, "command history",
                                           COLUMNS(COLUMN("command", .long_text = true)));
    g_autoptr(GString) script = g_string_new(NULL);
    for (size_t i = 0; i < history->len; i++) {
        g_string_append_printf(script, "%s\n", (const char *)history->pdata[i]);
        if (table)
            table_add(table, VALUES(value_text(history->pdata[i])));
    }
    if (!path)
        return true;
    if (history->len == 0)
        return fail(error, "the command history is empty, so there is nothing to save");
    result_note(context->result, "wrote %s to %s; `run` replays them",
                text_quantity(history->len, "command").text, path);
    g_autoptr(GBytes) bytes = g_bytes_new_static(script->str, script->len);
    return output_file_write(context, path, file_content_from_bytes(bytes), error);
}

const Command history_command = {
    .name = "history",
    .arguments = "[FILE]",
    .max_arguments = 1,
    .completion = COMPLETE_PATH,
    .group = GROUP_SHELL,
    .summary = "list the command history, or save it as a script",
    .details = "The history has the commands that have succeeded since the workbench, the REPL or "
               "a script started. In the workbench it includes the commands that keys ran.",
    .example = "history analysis.txt",
    .compare = "Type this in the workbench or the REPL; `run` replays the file.",
    .only_writes_file = true,
    .skips_history = true,
    .options = OPTIONS(&replace_option),
    .mutates = true,
    .run = run_history,
};
