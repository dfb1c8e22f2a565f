/* Prints the command reference from the command table: `reference roff` for the man page, and
 * `reference markdown` for the manual. An option that several commands take is described once. */
#include "commands/table.h"
#include "util/text.h"

#include <stdio.h>

/* A markup language. Each pair of strings goes before and after some text. */
typedef struct {
    const char *opening;
    const char *section[2], *subsection[2], *paragraph[2], *example[2];
    const char *option_list, *option_name[2], *option_help[2];
    void (*print_prose)(const char *text); /* in which `backticks` mark code */
    void (*print_code)(const char *text);
} Markup;

static void print_roff_code(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    (void)fputs(escaped->str, stdout);
}

static void print_roff_prose(const char *text)
{
    g_auto(GStrv) pieces = g_strsplit(text, "`", -1);
    for (size_t i = 0; pieces[i]; i++) {
        if (i > 0)
            printf("%s", i % 2 ? "\\fB" : "\\fR");
        print_roff_code(pieces[i]);
    }
}

static void print_markdown_code(const char *text)
{
    printf("%s", text);
}

static void print_markdown_prose(const char *text)
{
    for (; *text; text++)
        printf("%s%c", strchr("|<\\", *text) ? "\\" : "", *text);
}

static const Markup roff = {
    .opening = "",
    .section = {".SH \"", "\"\n"},
    .subsection = {".SS \"", "\"\n"},
    .paragraph = {".PP\n\\&", "\n"},
    .example = {".PP\n.EX\nactlex ", "\n.EE\n"},
    .option_list = "",
    .option_name = {".TP\n\\fB", "\\fR\n"},
    .option_help = {"\\&", "\n"},
    .print_prose = print_roff_prose,
    .print_code = print_roff_code,
};

static const Markup markdown = {
    .opening = "<!-- `make docs` writes this page from the command table. -->\n# Commands\n\n"
               "`actlex [-w FILE] COMMAND ...`. `actlex help COMMAND` prints the same text.\n",
    .section = {"\n## ", "\n"},
    .subsection = {"\n### `", "`\n"},
    .paragraph = {"\n", "\n"},
    .example = {"\n```\nactlex ", "\n```\n"},
    .option_list = "\n| Option | Meaning |\n| --- | --- |\n",
    .option_name = {"| `", "` | "},
    .option_help = {"", " |\n"},
    .print_prose = print_markdown_prose,
    .print_code = print_markdown_code,
};

static void print_between(const char *const marks[2], void (*print)(const char *), const char *text)
{
    printf("%s", marks[0]);
    print(text);
    printf("%s", marks[1]);
}

static void print_section(const Markup *markup, const char *title)
{
    g_autofree char *shown = markup == &roff ? g_ascii_strup(title, -1) : g_strdup(title);
    print_between(markup->section, markup->print_prose, shown);
}

static void print_paragraph(const Markup *markup, const char *text)
{
    print_between(markup->paragraph, markup->print_prose, text);
}

/* `options` is an array of const Option *. */
static void print_options(const Markup *markup, const GPtrArray *options)
{
    if (options->len > 0)
        printf("%s", markup->option_list);
    for (size_t i = 0; i < options->len; i++) {
        g_autofree char *usage = option_usage(options->pdata[i]);
        g_autofree char *description = option_description(options->pdata[i]);
        print_between(markup->option_name, markup->print_prose, usage);
        print_between(markup->option_help, markup->print_prose, description);
    }
}

static bool same_option(const Option *a, const Option *b)
{
    return b && g_str_equal(a->name, b->name) && g_str_equal(a->help, b->help) &&
           g_strcmp0(a->value_name, b->value_name) == 0 &&
           g_strcmp0(a->default_value, b->default_value) == 0;
}

/* "`a`, `b` and `c`": the commands that take the option, or NULL if only one does. The caller frees
 * the text. */
static char *commands_sharing(const Option *option)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const Command *const *command = command_table.commands; *command; command++)
        if (same_option(option, command_find_option(*command, option->name)))
            g_ptr_array_add(names, g_strdup_printf("`%s`", (*command)->name));
    return names->len > 1 ? text_list(names, " and ") : NULL;
}

static void print_command(const Markup *markup, const Command *command)
{
    g_autofree char *usage = command_usage(command);
    g_autofree char *description = command_description(command);
    print_between(markup->subsection, markup->print_code, usage);
    print_paragraph(markup, description);
    if (command->compare)
        print_paragraph(markup, command->compare);

    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_autoptr(GString) shared = g_string_new(NULL);
    for (const Option *const *option = command->options; option && *option; option++) {
        g_autofree char *sharers = commands_sharing(*option);
        if (sharers)
            text_append_item(shared, ", ", small_printf("`--%s`", (*option)->name).text);
        else
            g_ptr_array_add(own, (void *)*option);
    }
    print_options(markup, own);
    if (shared->len > 0)
        print_paragraph(markup,
                        g_string_append_c(g_string_prepend(shared, "Shared options: "), '.')->str);
    if (command->example)
        print_between(markup->example, markup->print_code, command->example);
}

/* Prints one list for each set of commands that share options, under the first command of the set.
 * `printed` holds the sets that are done. */
static void print_shared_options(const Markup *markup, const Command *command, GHashTable *printed)
{
    for (const Option *const *first = command->options; first && *first; first++) {
        char *sharers = commands_sharing(*first);
        if (!sharers || !g_hash_table_add(printed, sharers))
            continue;
        g_autoptr(GPtrArray) options = g_ptr_array_new();
        for (const Option *const *option = first; *option; option++) {
            g_autofree char *others = commands_sharing(*option);
            if (g_strcmp0(others, sharers) == 0)
                g_ptr_array_add(options, (void *)*option);
        }
        g_autofree char *heading = g_strconcat("For ", sharers, ":", NULL);
        print_paragraph(markup, heading);
        print_options(markup, options);
    }
}

static void print_reference(const Markup *markup)
{
    printf("%s", markup->opening);
    print_section(markup, "Options of every command");
    g_autoptr(GPtrArray) global = g_ptr_array_new();
    for (const Option *const *option = global_options; *option; option++)
        g_ptr_array_add(global, (void *)*option);
    print_options(markup, global);

    for (CommandGroup group = GROUP_DATA; group < GROUPS; group++) {
        GroupHeading heading = command_group_heading(group);
        print_section(markup, small_printf("%s: %s", heading.name, heading.question).text);
        for (const Command *const *command = command_table.commands; *command; command++)
            if ((*command)->group == group)
                print_command(markup, *command);
    }

    print_section(markup, "Shared options");
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const Command *const *command = command_table.commands; *command; command++)
        print_shared_options(markup, *command, printed);
}

int main(int count, char **words)
{
    if (count != 2 || !word_in_list(words[1], "roff markdown")) {
        g_printerr("usage: reference roff|markdown\n");
        return 2;
    }
    print_reference(g_str_equal(words[1], "roff") ? &roff : &markdown);
    return fflush(stdout) != 0;
}
