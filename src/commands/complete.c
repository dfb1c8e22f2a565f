/* complete: Tab completion for Bash. */
#include "commands/handler.h"

#include "cli/completion.h"

static bool run_complete(CommandContext *context, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) found =
        complete_line(context->interpreter, command_argument(context, 0), &(size_t){0});
    g_ptr_array_add(found, NULL);
    context->result->verbatim = true;
    context->result->text = g_strjoinv("\n", (char **)found->pdata);
    return true;
}

const Command complete_command = {
    .name = "complete",
    .arguments = "-- LINE",
    .min_arguments = 1,
    .max_arguments = 1,
    .group = GROUP_SHELL,
    .summary = "print the ways to finish a command line's last word",
    .example = "complete -- 'vocab --m'",
    .compare = "Bash's Tab completion runs this command. At actlex's own prompts, press Tab.",
    .unlisted = true,
    .runs_commands = true,
    .run = run_complete,
};
