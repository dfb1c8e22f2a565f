#include "cli/invocation.h"

#include "util/text.h"

static void option_value_clear(void *data)
{
    g_free(((OptionValue *)data)->value);
}

Invocation *invocation_new(const Command *command)
{
    Invocation *invocation = g_new(Invocation, 1);
    *invocation = (Invocation){command, g_ptr_array_new_with_free_func(g_free),
                               g_array_new(false, false, sizeof(OptionValue)), false};
    g_array_set_clear_func(invocation->options, option_value_clear);
    return invocation;
}

void invocation_free(Invocation *invocation)
{
    g_ptr_array_unref(invocation->arguments);
    g_array_unref(invocation->options);
    g_free(invocation);
}

static const OptionValue *option_at(const Invocation *invocation, size_t index)
{
    return &g_array_index(invocation->options, OptionValue, index);
}

static void add_option(Invocation *invocation, const Option *option, const char *value,
                       bool inherited)
{
    g_array_append_vals(invocation->options, &(OptionValue){option, g_strdup(value), inherited}, 1);
}

Invocation *invocation_copy(const Invocation *invocation)
{
    Invocation *copy = invocation_new(invocation->command);
    for (size_t i = 0; i < invocation->arguments->len; i++)
        g_ptr_array_add(copy->arguments, g_strdup(invocation->arguments->pdata[i]));
    for (size_t i = 0; i < invocation->options->len; i++)
        add_option(copy, option_at(invocation, i)->option, option_at(invocation, i)->value,
                   option_at(invocation, i)->inherited);
    return copy;
}

const OptionValue *invocation_option(const Invocation *invocation, const char *option)
{
    for (size_t i = invocation->options->len; i-- > 0;)
        if (g_str_equal(option_at(invocation, i)->option->name, option))
            return option_at(invocation, i);
    return NULL;
}

const char *invocation_value(const Invocation *invocation, const char *option)
{
    const OptionValue *given = invocation_option(invocation, option);
    return given ? given->value : NULL;
}

bool invocation_wants_data(const Invocation *invocation)
{
    return invocation_value(invocation, "csv") || invocation_value(invocation, "json");
}

bool invocation_wants_plain_view(const Invocation *invocation)
{
    for (size_t i = 0; i < invocation->options->len; i++)
        if (option_at(invocation, i)->option->plain_view)
            return true;
    return false;
}

void invocation_add(Invocation *invocation, const Option *option, const char *value)
{
    add_option(invocation, option, value, false);
}

void invocation_set(Invocation *invocation, const char *option, const char *value)
{
    for (unsigned i = invocation->options->len; i-- > 0;)
        if (g_str_equal(option_at(invocation, i)->option->name, option))
            g_array_remove_index(invocation->options, i);
    if (value)
        add_option(invocation, command_find_option(invocation->command, option), value, false);
}

void invocation_inherit(Invocation *invocation, const Invocation *parent)
{
    bool has_format = invocation_wants_data(invocation);
    for (const Option *const *option = global_options; *option; option++) {
        const char *name = (*option)->name;
        const char *value = invocation_value(parent, name);
        if (value && !invocation_value(invocation, name) &&
            !(has_format && word_in_list(name, "csv json")))
            add_option(invocation, *option, value, true);
    }
}

bool invocation_mutates(const Invocation *invocation)
{
    bool dry_run = false;
    for (size_t i = 0; i < invocation->options->len; i++) {
        const Option *option = option_at(invocation, i)->option;
        if (option->mutates)
            return true;
        dry_run |= option->dry_run;
    }
    return invocation->command->mutates && !dry_run;
}

void invocation_confirm(Invocation *invocation)
{
    for (const Option *const *option = invocation->command->options; option && *option; option++)
        if ((*option)->confirms)
            invocation_set(invocation, (*option)->name, "");
}

void invocation_drop_mutating_options(Invocation *invocation)
{
    for (unsigned i = invocation->options->len; i-- > 0;)
        if (option_at(invocation, i)->option->mutates)
            g_array_remove_index(invocation->options, i);
}

static void append_word(GString *line, const char *word)
{
    g_autofree char *quoted = text_shell_word(word);
    text_append_item(line, " ", quoted);
}

/* Appends the arguments; free text becomes one quoted word. Returns whether any word starts with
 * a dash, and so would be taken for an option. */
static bool append_arguments(GString *line, const Invocation *invocation)
{
    g_autoptr(GString) word = g_string_new(NULL);
    bool dashed = false;
    for (size_t i = 0; i < invocation->arguments->len; i++) {
        text_append_item(word, " ", invocation->arguments->pdata[i]);
        if (invocation->command->free_text && i + 1 < invocation->arguments->len)
            continue;
        append_word(line, word->str);
        dashed |= *word->str == '-';
        g_string_truncate(word, 0);
    }
    return dashed;
}

char *invocation_to_line(const Invocation *invocation)
{
    GString *line = g_string_new(invocation->command->name);
    bool dashed = append_arguments(line, invocation);
    if (dashed) /* the arguments must then come last, after "--" */
        g_string_assign(line, invocation->command->name);
    for (size_t i = 0; i < invocation->options->len; i++) {
        const OptionValue *given = option_at(invocation, i);
        if (word_in_list(given->option->name, "csv json"))
            continue;
        g_string_append_printf(line, " --%s", given->option->name);
        if (given->option->type != OPTION_FLAG)
            append_word(line, given->value);
    }
    if (dashed)
        append_arguments(g_string_append(line, " --"), invocation);
    return g_string_free(line, false);
}
