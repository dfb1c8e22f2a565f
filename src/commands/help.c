/* help: the list of commands, or the explanation of one. The result is text for people, with a
 * table beside it for --json and for the workbench. */
#include "commands/handler.h"

enum { HELP_COLUMN = 22 }; /* where the explanations start */

/* A name too long for its column gets a line of its own. The tab sets the hanging indent. */
static void append_entry(GString *text, const char *name, const char *explanation)
{
    bool fits = text_width(name) + 4 <= HELP_COLUMN;
    g_string_append_printf(text, "  %s%s%*s\t%s\n", name, fits ? "" : "\n",
                           HELP_COLUMN - 1 - (fits ? text_width(name) + 2 : 0), "", explanation);
}

/* `table` may be NULL. */
static void append_options(GString *text, Table *table, const char *heading,
                           const Option *const *options)
{
    if (options)
        g_string_append_printf(text, "\n%s\n", heading);
    for (; options && *options; options++) {
        g_autofree char *usage = option_usage(*options);
        g_autofree char *description = option_description(*options);
        append_entry(text, usage, description);
        if (table)
            table_add(table, VALUES(value_text(usage), value_text(description)));
    }
}

static void append_group(GString *text, CommandGroup group)
{
    GroupHeading heading = command_group_heading(group);
    g_string_append_printf(text, "\n%s: %s\n", heading.name, heading.question);
    for (const Command *const *command = command_table.commands; *command; command++) {
        if ((*command)->group != group || (*command)->unlisted)
            continue;
        g_autofree char *usage = command_usage(*command);
        append_entry(text, usage, (*command)->summary);
    }
}

static void explain_all(Result *result, GString *text)
{
    g_string_append(text, "actlex reads interaction logs as language.\n\n"
                          "usage: actlex [-w FILE] [COMMAND ...]\n\n"
                          "Without a command it opens the workbench. `actlex demo` opens it on "
                          "sample data.\n`actlex help COMMAND` explains a command, with an "
                          "example.\n");
    for (CommandGroup group = GROUP_DATA; group < GROUPS; group++)
        append_group(text, group);
    g_autoptr(GString) unlisted = g_string_new(NULL);
    for (const Command *const *command = command_table.commands; *command; command++)
        if ((*command)->unlisted)
            text_append_item(unlisted, ", ", (*command)->name);
    g_string_append_printf(text, "\nUsually run by a key: %s.\n", unlisted->str);
    append_options(text, NULL, "Options of every command:", global_options);

    Table *table = result_add_table(result, "commands",
                                    COLUMNS(COLUMN("command"), COLUMN("summary", .long_text = true),
                                            OPEN_COLUMN, PREVIEW_COLUMN));
    for (const Command *const *command = command_table.commands; *command; command++) {
        Value link = command_link(table, (*command)->name, "help");
        table_add(table, VALUES(value_text((*command)->name), value_text((*command)->summary), link,
                                link));
    }
}

static void explain_one(Result *result, GString *text, const Command *command)
{
    g_autofree char *usage = command_usage(command);
    g_autofree char *description = command_description(command);
    g_string_append_printf(text, "usage: actlex %s%s\n\n%s\n", usage,
                           command->options ? " [OPTION...]" : "", description);
    if (command->compare)
        g_string_append_printf(text, "\n%s\n", command->compare);
    Table *table = result_add_table(result, command->name,
                                    COLUMNS(COLUMN("option"), COLUMN("help", .long_text = true)));
    append_options(text, table, "options:", command->options);
    if (command->example)
        g_string_append_printf(text, "\nexample:\n  actlex %s\n", command->example);
}

static bool run_help(CommandContext *context, GError **error)
{
    const char *name = command_argument(context, 0);
    const Command *command = name ? command_find(&command_table, name, error) : NULL;
    if (name && !command)
        return false;
    GString *text = g_string_new(NULL);
    if (command)
        explain_one(context->result, text, command);
    else
        explain_all(context->result, text);
    context->result->text = g_string_free(text, false);
    return true;
}

const Command help_command = {
    .name = "help",
    .arguments = "[COMMAND]",
    .max_arguments = 1,
    .completion = COMPLETE_COMMAND,
    .group = GROUP_SHELL,
    .summary = "list the commands, or explain one",
    .details = "The list leaves out a few commands that a table's rows or Bash run for you; `help "
               "--json` has them all.",
    .example = "help vocab",
    .compare = "`man actlex` has the help of every command on one page. In the workbench, ? lists "
               "the keys.",
    .skips_history = true,
    .run = run_help,
};
