/* What every entry of the command table, and of the table of views, must declare. */
#include "commands/table.h"
#include "tests/support/test.h"
#include "views/views.h"

static bool has_neighbour(const Command *command)
{
    for (const Command *const *other = command_table.commands; *other; other++)
        if (*other != command && (*other)->group == command->group)
            return true;
    return false;
}

TEST(every_command_has_a_group_an_example_and_a_comparison)
{
    g_autoptr(GString) faults = g_string_new(NULL);
    for (const Command *const *each = command_table.commands; *each; each++) {
        const Command *command = *each;
        g_autoptr(Invocation) example =
            command->example ? command_parse_line(command->example, NULL) : NULL;
        if (command->group == GROUP_NONE)
            g_string_append_printf(faults, "%s has no .group; ", command->name);
        if (!example || example->command != command)
            g_string_append_printf(faults, "%s has no .example that parses; ", command->name);
        if (!command->compare && has_neighbour(command))
            g_string_append_printf(faults, "%s has no .compare; ", command->name);
    }
    assert_is(faults->str, "");
}

static void check_options(const Option *const *options)
{
    for (; options && *options; options++) {
        const Option *option = *options;
        if (option->default_value) {
            g_autoptr(GError) error = NULL;
            option_check(option, option->default_value, &error);
            g_assert_no_error(error);
            assert_lacks(option->help, "(default");
        }
        /* These names mean the same in every command, and the workbench acts on the flags. */
        g_assert_true(option->dry_run || !g_str_equal(option->name, "dry-run"));
        g_assert_true(option->confirms || !g_str_equal(option->name, "yes"));
        g_assert_true(option->plain_view ||
                      !word_in_list(option->name, "apply brief estimate forget"));
    }
}

TEST(every_option_has_a_valid_default_and_its_flags)
{
    check_options(global_options);
    for (const Command *const *command = command_table.commands; *command; command++)
        check_options((*command)->options);
}

TEST(a_command_may_have_any_number_of_options)
{
    enum { COUNT = 100 };
    Option options[COUNT];
    const Option *list[COUNT + 1] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        options[i] = (Option){.name = format("o%zu", i), .type = OPTION_TEXT};
        list[i] = &options[i];
    }
    Command many = {.name = "many", .options = list};
    CommandTable table = {.commands = (const Command *const[]){&many, NULL}, .help = &many};
    g_autoptr(Invocation) invocation = invocation_parse_line(&table, "many --o99 last", NULL);
    assert_is(invocation_value(invocation, "o99"), "last");
}

static void check_view(const View *view)
{
    g_auto(GStrv) names = g_strsplit(view->commands, " ", -1);
    for (char **name = names; *name; name++)
        g_assert_nonnull(command_find(&command_table, *name, NULL));
    g_autoptr(Invocation) opening =
        view->tab_command ? command_parse_line(view->tab_command, NULL) : NULL;
    g_assert_true(!view->tab_command || (opening && view_for(&view_table, opening) == view));
}

TEST(every_view_names_real_commands)
{
    for (size_t i = 0; i < TABS; i++) {
        g_assert_cmpuint(view_table.tabs[i]->tab, ==, i + 1);
        g_assert_nonnull(view_table.tabs[i]->tab_command);
        check_view(view_table.tabs[i]);
    }
    for (const View *const *view = view_table.others; *view; view++)
        check_view(*view);
}
