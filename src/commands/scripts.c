/* repl, run and history: many commands in one sitting. */
#include "commands/call.h"

#include "commands/outputs.h"

#include <errno.h>
#include <stdio.h>

enum { DEEPEST_SCRIPT = 8 };

/* While a command leads others, its global options are their defaults. The workspace that
 * `demo` chooses outlasts it. */
static bool lead(Call *call, bool (*work)(Call *call, GError **error), GError **error)
{
    Sitting *sitting = call->sitting;
    g_autoptr(Invocation) earlier = g_steal_pointer(&sitting->defaults);
    sitting->defaults = invocation_new(NULL);
    invocation_inherit(sitting->defaults, call->invocation);
    sitting->depth++;
    bool done = work(call, error);
    sitting->depth--;
    const Setting *workspace = invocation_setting(sitting->defaults, "workspace");
    if (workspace && !workspace->inherited)
        invocation_set(earlier, "workspace", workspace->value);
    invocation_free(sitting->defaults);
    sitting->defaults = g_steal_pointer(&earlier);
    return done;
}

static bool converse(Call *call, GError **error)
{
    Front *front = &call->sitting->front;
    return front->converse(call->sitting, front->data, error);
}

static bool run_repl(Call *call, GError **error)
{
    if (!call->sitting->front.converse || call->sitting->front.owns_input)
        return fail_as(error, ERROR_USAGE, "this is a prompt already");
    return lead(call, converse, error);
}

const Command repl_command = {
    .name = "repl",
    .summary = "read commands at a plain prompt, with history and completion",
    .details = "Ctrl-C cancels a command; Ctrl-D or `quit` leaves.",
    .acts = true,
    .leads = true,
    .run = run_repl,
};

static bool run_line(Call *call, const char *line, GError **error)
{
    Sitting *sitting = call->sitting;
    g_autoptr(Invocation) invocation = invocation_parse_line(line, error);
    g_autoptr(Result) result =
        invocation ? sitting_run(sitting, invocation, call->study.job, error) : NULL;
    if (!result)
        return false;
    if (sitting->front.deliver &&
        !sitting->front.deliver(invocation, result, sitting->front.data, error))
        return false;
    if (result->problems->len > 0)
        return fail(error, "%s",
                    sitting->front.deliver ? "stopped, since this line failed"
                                           : (const char *)result->problems->pdata[0]);
    sitting_remember(sitting, invocation);
    return true;
}

/* Whether a quote is open, or a backslash asks for the next line. */
static bool goes_on(GString *command)
{
    if (g_str_has_suffix(command->str, "\\")) {
        g_string_truncate(command, command->len - 1);
        return true;
    }
    if (!invocation_line_is_open(command->str))
        return false;
    g_string_append_c(command, '\n');
    return true;
}

static bool run_lines(Call *call, FILE *stream, const char *name, GError **error)
{
    g_autofree char *line = NULL;
    size_t room = 0;
    size_t first = 0;
    size_t count = 0;
    g_autoptr(GString) command = g_string_new(NULL);
    for (size_t number = 1; !*error && getline(&line, &room, stream) >= 0; number++) {
        const char *text =
            g_strchomp(line) + (number == 1 && g_str_has_prefix(line, "\ufeff") ? 3 : 0);
        if (command->len == 0 && strchr("#", text[strspn(text, " \t")]))
            continue;
        first = command->len == 0 ? number : first;
        if (goes_on(g_string_append(command, text)))
            continue;
        count += job_check(call->study.job, error) && run_line(call, command->str, error);
        g_string_truncate(command, 0);
    }
    if (!*error && ferror(stream))
        return fail(error, "%s: %s", name, g_strerror(errno));
    if (!*error && command->len > 0)
        run_line(call, command->str, error);
    g_prefix_error(error, "%s:%zu: ", name, first);
    if (!call->sitting->front.deliver)
        result_note(call->result, "ran %s", text_quantity(count, "command").text);
    return !*error;
}

static bool run_file(Call *call, GError **error)
{
    const char *path = call_argument(call, 0);
    Front *front = &call->sitting->front;
    if (!g_str_equal(path, "-")) {
        FILE *stream = fopen(path, "re");
        if (!stream)
            return fail(error, "%s: %s", path, g_strerror(errno));
        bool done = run_lines(call, stream, path, error);
        (void)fclose(stream);
        return done;
    }
    if (front->owns_input)
        return fail_as(error, ERROR_USAGE, "standard input is in use here; name a file");
    front->owns_input = true;
    bool done = run_lines(call, stdin, "stdin", error);
    front->owns_input = false;
    return done;
}

static bool run_script(Call *call, GError **error)
{
    if (call->sitting->depth >= DEEPEST_SCRIPT)
        return fail(error, "scripts run each other more than %d deep", DEEPEST_SCRIPT);
    bool asks = call->sitting->front.asks;
    call->sitting->front.asks = false;
    bool done = lead(call, run_file, error);
    call->sitting->front.asks = asks;
    return done;
}

const Command run_command = {
    .name = "run",
    .arguments = "SCRIPT",
    .least = 1,
    .most = 1,
    .completion = COMPLETE_PATH,
    .summary = "run the commands in a file, or standard input (-), until one fails",
    .details =
        "One command a line, as at the prompt. # starts a comment and a backslash at the end "
        "continues a line. Global options given to `run` apply to every line that lacks them.",
    .acts = true,
    .leads = true,
    .run = run_script,
};

static bool run_history(Call *call, GError **error)
{
    const GPtrArray *history = call->sitting->history;
    const char *path = call_argument(call, 0);
    Table *table = path ? NULL
                        : result_add_table(call->result, "this sitting",
                                           COLUMNS(COLUMN("command", .prose = true)));
    g_autoptr(GString) script = g_string_new(NULL);
    for (size_t i = 0; i < history->len; i++) {
        g_string_append_printf(script, "%s\n", (const char *)history->pdata[i]);
        if (table)
            table_add(table, VALUES(value_text(history->pdata[i])));
    }
    if (!path)
        return true;
    if (history->len == 0)
        return fail(error, "no command has run in this sitting, so there is nothing to save");
    result_note(call->result, "wrote %s to %s; `run` replays them",
                text_quantity(history->len, "command").text, path);
    g_autoptr(GBytes) bytes = g_bytes_new_static(script->str, script->len);
    return call_write_output(call, path, content_of_bytes(bytes), error);
}

const Command history_command = {
    .name = "history",
    .arguments = "[FILE]",
    .most = 1,
    .completion = COMPLETE_PATH,
    .summary = "list this sitting's commands, or save them as a script",
    .details = "In the workbench these include the commands that keys ran.",
    .options = OPTIONS(&replace_option),
    .acts = true,
    .run = run_history,
};
