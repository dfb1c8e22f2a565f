/* Prints the command table for the manual: `reference roff` or `reference markdown`. */
#include "cli/command.h"

#include <stdio.h>

static void print_text(const char *text, bool roff)
{
    bool code = false;
    for (; *text; text++) {
        code ^= *text == '`';
        if (roff && *text == '`')
            g_print("%s", code ? "\\fB" : "\\fR");
        else if (roff && strchr("\\-'", *text))
            g_print("%s", *text == '\\' ? "\\e" : *text == '-' ? "\\-" : "\\(aq");
        else
            g_print("%s%c", !roff && strchr("|<\\", *text) ? "\\" : "", *text);
    }
}

static void print_options(const Option *const *options, bool roff)
{
    if (options && !roff)
        g_print("\n| Option | Meaning |\n| --- | --- |\n");
    for (; options && *options; options++) {
        g_autofree char *usage = option_usage(*options);
        g_print("%s", roff ? ".TP\n\\fB" : "| `");
        print_text(usage, roff);
        g_print("%s", roff ? "\\fR\n" : "` | ");
        print_text((*options)->help, roff);
        g_print("%s", roff ? "\n" : " |\n");
    }
}

static void print_command(const Command *command, bool roff)
{
    g_autofree char *usage = command_usage(command);
    g_print("%s", roff ? ".SS \"" : "\n## `");
    print_text(usage, roff);
    g_print("%s%c", roff ? "\"\n" : "`\n\n", g_ascii_toupper(*command->summary));
    print_text(command->summary + 1, roff);
    g_print(".%s", command->details ? "\n" : "");
    print_text(command->details ? command->details : "", roff);
    g_print("\n");
    print_options(command->options, roff);
}

int main(int count, char **words)
{
    if (count != 2 || (!g_str_equal(words[1], "roff") && !g_str_equal(words[1], "markdown"))) {
        g_printerr("usage: reference roff|markdown\n");
        return 2;
    }
    bool roff = g_str_equal(words[1], "roff");
    g_print("%s", roff ? ".SH OPTIONS\nEvery command takes these.\n"
                       : "<!-- `make docs` writes this page from the command table. -->\n# "
                         "Commands\n\n`actlex [-w FILE] COMMAND ...`. [Scripting](scripting.md) "
                         "covers output and exit statuses.\nEvery command takes these options.\n");
    print_options(global_options, roff);
    g_print("%s", roff ? ".SH COMMANDS\n" : "");
    for (const Command *const *command = commands; *command; command++)
        print_command(*command, roff);
    return fflush(stdout) != 0;
}
