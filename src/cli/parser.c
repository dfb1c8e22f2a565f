#include "cli/parser.h"

#include "util/text.h"

/* Where GOption stores one option. Values are declared as file names, so that GOption does not
 * convert their encoding. */
typedef struct {
    const Option *option;
    gboolean flag;
    char **values;
} ParsedOption;

/* Appends an empty ParsedOption for each of `options`, which may be NULL. */
static void declare_options(GArray *parsed, const Option *const *options)
{
    for (; options && *options; options++)
        g_array_append_vals(parsed, &(ParsedOption){.option = *options}, 1);
}

static GOptionEntry goption_entry(ParsedOption *parsed)
{
    bool flag = parsed->option->type == OPTION_FLAG;
    return (GOptionEntry){.long_name = parsed->option->name,
                          .short_name = parsed->option->short_name,
                          .arg = flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
                          .arg_data = flag ? (void *)&parsed->flag : (void *)&parsed->values};
}

/* Checks what GOption found for one option, and adds it to the invocation. */
static bool accept_option(Invocation *invocation, const ParsedOption *parsed, GError **error)
{
    const Option *option = parsed->option;
    if (parsed->flag)
        invocation_add(invocation, option, "");
    for (char **value = parsed->values; value && *value; value++) {
        const char *earlier = invocation_value(invocation, option->name);
        if (earlier && option->type == OPTION_KEYS) {
            g_autofree char *both = g_strconcat(earlier, ",", *value, NULL);
            invocation_set(invocation, option->name, both);
            continue;
        }
        if (earlier && option->type != OPTION_LIST)
            return fail_as(error, ERROR_USAGE, "--%s is given twice", option->name);
        if (!option_check(option, *value, error))
            return false;
        invocation_add(invocation, option, *value);
    }
    return true;
}

/* Fills `parsed`, an array of ParsedOption, and returns the words that are not options, or NULL.
 * With `stop_at_argument`, all words from the first such word on are returned unread. */
static char **run_goption(GArray *parsed, char *const *words, bool stop_at_argument, GError **error)
{
    /* There is one more entry for the arguments, and an empty one ends the list. */
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, parsed->len + 2);
    for (size_t i = 0; i < parsed->len; i++)
        entries[i] = goption_entry(&g_array_index(parsed, ParsedOption, i));
    g_auto(GStrv) arguments = NULL;
    if (!stop_at_argument)
        entries[parsed->len] = (GOptionEntry){.long_name = G_OPTION_REMAINING,
                                              .arg = G_OPTION_ARG_FILENAME_ARRAY,
                                              .arg_data = &arguments};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_strict_posix(context, stop_at_argument);
    g_option_context_add_main_entries(context, entries, NULL);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "actlex");
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(context, &argv, &problem)) {
        fail_as(error, ERROR_USAGE, "%c%s", g_ascii_tolower(*problem->message),
                problem->message + 1);
        return NULL;
    }
    return arguments ? g_steal_pointer(&arguments) : g_strdupv(argv + 1);
}

/* Adds the options among `words` to the invocation, and returns the other words, or NULL. While the
 * invocation has no command, reading stops at the first word that is not an option. */
static char **read_options(Invocation *invocation, char *const *words, GError **error)
{
    g_autoptr(GArray) parsed = g_array_new(false, false, sizeof(ParsedOption));
    declare_options(parsed, global_options);
    if (invocation->command)
        declare_options(parsed, invocation->command->options);
    g_auto(GStrv) rest = run_goption(parsed, words, invocation->command == NULL, error);
    bool ok = rest != NULL;
    for (size_t i = 0; i < parsed->len; i++) {
        const ParsedOption *option = &g_array_index(parsed, ParsedOption, i);
        ok = ok && accept_option(invocation, option, error);
        g_strfreev(option->values);
    }
    return ok ? g_steal_pointer(&rest) : NULL;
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

Invocation *invocation_parse(const CommandTable *table, char *const *words, GError **error)
{
    g_autoptr(Invocation) invocation = invocation_new(NULL);
    g_auto(GStrv) rest = read_options(invocation, words, error);
    if (!rest) {
        error_hint(error, "`help` lists the commands; a command's own options come after its name");
        return NULL;
    }
    const Command *command = invocation->command = *rest ? command_find(table, *rest, error) : NULL;
    if (*rest && !command)
        return NULL;
    g_auto(GStrv) arguments = command ? read_options(invocation, rest + 1, error) : g_strdupv(rest);
    for (char **argument = arguments; argument && *argument; argument++)
        g_ptr_array_add(invocation->arguments, g_strdup(*argument));
    if (arguments && invocation_value(invocation, "version"))
        return invocation_new(table->version);
    if (arguments && invocation_value(invocation, "help")) {
        Invocation *help = invocation_new(table->help);
        if (command)
            g_ptr_array_add(help->arguments, g_strdup(command->name));
        return help;
    }
    if (arguments && check_arguments(invocation, error))
        return g_steal_pointer(&invocation);
    if (!arguments && command && command->runs_commands && command->only_writes_file)
        error_hint(error, "put a command and its own options together in quotes");
    error_hint(error, "`help%s%s` says more", command ? " " : "", command ? command->name : "");
    return NULL;
}

/* Where free text ends: at the first " --NAME" that is an option of the command and is not
 * inside an SQL string. */
static const char *find_options(const Command *command, const char *free_text)
{
    bool quoted = false;
    for (const char *at = free_text; *at; at++) {
        quoted ^= *at == '\'' && command->sql_text;
        if (quoted || !g_str_has_prefix(at, " --"))
            continue;
        g_autofree char *name = g_strndup(at + 3, strcspn(at + 3, " ="));
        if (command_find_option(command, name))
            return at;
    }
    return free_text + strlen(free_text);
}

/* Whether the double quotes at the start of free text hold just its first part, as they do in the
 * pattern `"Send Fine" .. Payment`. */
static bool starts_with_name(const Command *command, const char *text, const char *end)
{
    const char *closing = strchr(text + 1, '"');
    return command->completion == COMPLETE_ACTION && closing && closing[-1] != '\\' &&
           closing + 1 + strspn(closing + 1, " ") < end;
}

/* Returns the line with quotes round its free text, if it has any: `find what's on --top 3` has
 * "what's on". The caller frees the result. */
static char *quote_free_text(const CommandTable *table, const char *typed)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(typed));
    const char *line =
        g_str_has_prefix(trimmed, "actlex ") ? g_strchug(trimmed + strlen("actlex ")) : trimmed;
    g_autofree char *name = g_strndup(line, strcspn(line, " \t"));
    const Command *command = command_find(table, name, NULL);
    const char *free_text = line + strlen(name) + strspn(line + strlen(name), " \t");
    if (!command || !command->free_text || !*free_text || strchr("-'", *free_text))
        return g_strdup(line);
    const char *options = find_options(command, free_text);
    if (*free_text == '"' && !starts_with_name(command, free_text, options))
        return g_strdup(line);
    g_autofree char *bare = g_strndup(free_text, (size_t)(options - free_text));
    g_autofree char *quoted = g_shell_quote(bare);
    return g_strconcat(name, " ", quoted, options, NULL);
}

bool line_has_open_quote(const CommandTable *table, const char *line)
{
    g_autofree char *quoted = quote_free_text(table, line);
    g_autoptr(GError) error = NULL;
    return !g_shell_parse_argv(quoted, NULL, NULL, &error) &&
           error->code == G_SHELL_ERROR_BAD_QUOTING;
}

/* Expands "~/" at the start of a word or of an option's value, as a shell would have done. */
static void expand_home(char **word)
{
    bool has_value = g_str_has_prefix(*word, "--") && strchr(*word, '=');
    size_t start = has_value ? strcspn(*word, "=") + 1 : 0;
    if (!g_str_has_prefix(*word + start, "~/"))
        return;
    g_autofree char *typed = *word;
    *word = g_strdup_printf("%.*s%s%s", (int)start, typed, g_get_home_dir(), typed + start + 1);
}

Invocation *invocation_parse_line(const CommandTable *table, const char *line, GError **error)
{
    g_autofree char *quoted = quote_free_text(table, line);
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) problem = NULL;
    if (!g_shell_parse_argv(quoted, NULL, &words, &problem)) {
        fail_as(error, ERROR_USAGE,
                problem->code == G_SHELL_ERROR_EMPTY_STRING ? "there is no command"
                                                            : "a quote is never closed");
        return NULL;
    }
    for (char **word = words; *word; word++)
        expand_home(word);
    g_autoptr(Invocation) invocation = invocation_parse(table, words, error);
    if (invocation && !invocation->command) {
        fail_as(error, ERROR_USAGE, "there is no command");
        return NULL;
    }
    return g_steal_pointer(&invocation);
}
