#include "cli/invocation.h"

#include "util/text.h"

enum { MAX_OPTIONS = 40 };

static void option_value_clear(void *data)
{
    g_free(((OptionValue *)data)->value);
}

Invocation *invocation_new(const Command *command)
{
    Invocation *invocation = g_new(Invocation, 1);
    *invocation = (Invocation){command, g_ptr_array_new_with_free_func(g_free),
                               g_array_new(false, false, sizeof(OptionValue))};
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
    bool has_format = invocation_value(invocation, "csv") || invocation_value(invocation, "json");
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
    bool changes = (invocation->command->mutates && !invocation_value(invocation, "dry-run"));
    for (size_t i = 0; i < invocation->options->len; i++)
        changes |= option_at(invocation, i)->option->mutates;
    return changes;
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

/* Prose becomes one word. Returns whether any word starts as an option does. */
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
    if (dashed)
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

bool option_check(const Option *option, const char *value, GError **error)
{
    if (option->type == OPTION_CHOICE && !word_in_list(value, option->value_name)) {
        g_autoptr(GString) choices = g_string_new(option->value_name);
        g_string_replace(choices, " ", ", ", 0);
        return fail_as(error, ERROR_USAGE, "--%s cannot be \"%s\"; it takes %s", option->name,
                       text_excerpt(value).text, choices->str);
    }
    if (option->type != OPTION_COUNT && option->type != OPTION_REAL)
        return true;
    char *end = NULL;
    double number = g_ascii_strtod(value, &end);
    bool whole = value[strspn(value, G_CSET_DIGITS)] == '\0';
    if (*value && !*end && number >= option->min && number <= option->max &&
        (whole || option->type == OPTION_REAL))
        return true;
    return fail_as(error, ERROR_USAGE, "--%s takes a %snumber from %.16g to %.16g, not \"%s\"",
                   option->name, option->type == OPTION_COUNT ? "whole " : "", option->min,
                   option->max, text_excerpt(value).text);
}

/* Where GOption puts what it finds. Values are taken as file names, which it leaves as they are. */
typedef struct {
    const Option *option;
    gboolean flag;
    char **values;
} ParsedOption;

static size_t add_slots(const Option *const *options, ParsedOption *slots, GOptionEntry *entries,
                        size_t count)
{
    for (; options && *options; options++, count++) {
        g_assert(count < MAX_OPTIONS);
        bool flag = (*options)->type == OPTION_FLAG;
        slots[count].option = *options;
        entries[count] = (GOptionEntry){
            .long_name = (*options)->name,
            .short_name = (*options)->short_name,
            .arg = flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
            .arg_data = flag ? (void *)&slots[count].flag : (void *)&slots[count].values};
    }
    return count;
}

static bool take_slot(Invocation *invocation, const ParsedOption *slot, GError **error)
{
    const Option *option = slot->option;
    if (slot->flag)
        add_option(invocation, option, "", false);
    for (char **value = slot->values; value && *value; value++) {
        if (option->type != OPTION_LIST && invocation_value(invocation, option->name))
            return fail_as(error, ERROR_USAGE, "--%s is given twice", option->name);
        if (!option_check(option, *value, error))
            return false;
        add_option(invocation, option, *value, false);
    }
    return true;
}

/* Reads the options among `words`; without a command, only those before the first other word.
 * Returns the other words, or NULL. */
static char **read_options(Invocation *invocation, char *const *words, GError **error)
{
    ParsedOption slots[MAX_OPTIONS] = {0};
    GOptionEntry entries[MAX_OPTIONS + 2] = {0};
    size_t count = add_slots(global_options, slots, entries, 0);
    count =
        add_slots(invocation->command ? invocation->command->options : NULL, slots, entries, count);
    g_auto(GStrv) rest = NULL;
    if (invocation->command)
        entries[count] = (GOptionEntry){
            .long_name = G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &rest};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_strict_posix(context, invocation->command == NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "actlex");
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    g_autoptr(GError) problem = NULL;
    bool ok = g_option_context_parse_strv(context, &all, &problem);
    if (!ok)
        fail_as(error, ERROR_USAGE, "%c%s", g_ascii_tolower(*problem->message),
                problem->message + 1);
    for (size_t i = 0; i < count; i++) {
        ok = ok && take_slot(invocation, &slots[i], error);
        g_strfreev(slots[i].values);
    }
    return !ok ? NULL : rest ? g_steal_pointer(&rest) : g_strdupv(all + 1);
}

static bool check_arguments(const Invocation *invocation, GError **error)
{
    const Command *command = invocation->command;
    size_t count = invocation->arguments->len;
    if (invocation_value(invocation, "csv") && invocation_value(invocation, "json"))
        return fail_as(error, ERROR_USAGE, "choose one of --csv and --json");
    if (!command || (count >= command->min_arguments && count <= command->max_arguments))
        return true;
    g_autofree char *usage = command_usage(command);
    if (count < command->min_arguments)
        return fail_as(error, ERROR_USAGE, "%s needs more: %s", command->name, usage);
    return fail_as(error, ERROR_USAGE, "\"%s\" is one argument too many: %s",
                   text_excerpt(invocation->arguments->pdata[command->max_arguments]).text, usage);
}

Invocation *command_parse_words(char *const *words, GError **error)
{
    g_autoptr(Invocation) invocation = invocation_new(NULL);
    g_auto(GStrv) rest = read_options(invocation, words, error);
    if (!rest) {
        error_hint(error, "`help` lists the commands; a command's own options come after its name");
        return NULL;
    }
    const Command *command = invocation->command = *rest ? command_find(*rest, error) : NULL;
    if (*rest && !command)
        return NULL;
    g_auto(GStrv) arguments = command ? read_options(invocation, rest + 1, error) : g_strdupv(rest);
    for (char **argument = arguments; argument && *argument; argument++)
        g_ptr_array_add(invocation->arguments, g_strdup(*argument));
    if (arguments && invocation_value(invocation, "version"))
        return invocation_new(&version_command);
    if (arguments && invocation_value(invocation, "help")) {
        Invocation *help = invocation_new(&help_command);
        if (command)
            g_ptr_array_add(help->arguments, g_strdup(command->name));
        return help;
    }
    if (arguments && check_arguments(invocation, error))
        return g_steal_pointer(&invocation);
    error_hint(error, "`help%s%s` says more", command ? " " : "", command ? command->name : "");
    return NULL;
}

/* The first " --NAME" that is an option of the command and is not inside an SQL string. */
static const char *find_options(const Command *command, const char *free_text)
{
    bool quoted = false;
    for (const char *at = free_text; *at; at++) {
        quoted ^= *at == '\'' && command == &sql_command;
        if (quoted || !g_str_has_prefix(at, " --"))
            continue;
        g_autofree char *name = g_strndup(at + 3, strcspn(at + 3, " ="));
        if (command_find_option(command, name))
            return at;
    }
    return free_text + strlen(free_text);
}

/* Puts quotes round the prose of a line such as `find what's on --top 3`. */
static char *quote_free_text(const char *typed)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(typed));
    const char *line =
        g_str_has_prefix(trimmed, "actlex ") ? g_strchug(trimmed + strlen("actlex ")) : trimmed;
    g_autofree char *name = g_strndup(line, strcspn(line, " \t"));
    const Command *command = command_find(name, NULL);
    const char *free_text = line + strlen(name) + strspn(line + strlen(name), " \t");
    if (!command || !command->free_text || !*free_text || *free_text == '-' ||
        strchr("'\"", *free_text))
        return g_strdup(line);
    const char *options = find_options(command, free_text);
    g_autofree char *bare = g_strndup(free_text, (size_t)(options - free_text));
    g_autofree char *quoted = g_shell_quote(bare);
    return g_strconcat(name, " ", quoted, options, NULL);
}

bool command_line_has_open_quote(const char *line)
{
    g_autofree char *quoted = quote_free_text(line);
    g_autoptr(GError) error = NULL;
    return !g_shell_parse_argv(quoted, NULL, NULL, &error) &&
           error->code == G_SHELL_ERROR_BAD_QUOTING;
}

Invocation *command_parse_line(const char *line, GError **error)
{
    g_autofree char *quoted = quote_free_text(line);
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) problem = NULL;
    if (!g_shell_parse_argv(quoted, NULL, &words, &problem)) {
        fail_as(error, ERROR_USAGE,
                problem->code == G_SHELL_ERROR_EMPTY_STRING ? "there is no command"
                                                            : "a quote is never closed");
        return NULL;
    }
    /* No shell stands between the user and this line to do it. */
    for (char **word = words; *word; word++) {
        size_t start =
            g_str_has_prefix(*word, "--") && strchr(*word, '=') ? strcspn(*word, "=") + 1 : 0;
        if (g_str_has_prefix(*word + start, "~/")) {
            g_autofree char *short_form = *word;
            *word = g_strdup_printf("%.*s%s%s", (int)start, short_form, g_get_home_dir(),
                                    short_form + start + 1);
        }
    }
    g_autoptr(Invocation) invocation = command_parse_words(words, error);
    if (invocation && !invocation->command) {
        fail_as(error, ERROR_USAGE, "there is no command");
        return NULL;
    }
    return g_steal_pointer(&invocation);
}
