#include "cli/command.h"

#include "util/text.h"
#include "util/time_parser.h"

const Option *const global_options[] = {
    OPTION("workspace", OPTION_TEXT, "FILE", "the workspace", .default_value = DEFAULT_WORKSPACE,
           .completion = COMPLETE_PATH, .short_name = 'w'),
    OPTION("where", OPTION_TEXT, "CONDITION", "use only the sessions that meet this SQL condition"),
    OPTION("since", OPTION_DATE, "DATE", "use only the sessions that start then or later"),
    OPTION("until", OPTION_DATE, "DATE",
           "use only the sessions that start by then, or on that day"),
    OPTION("csv", OPTION_FLAG, NULL, "print the main table as CSV"),
    OPTION("json", OPTION_FLAG, NULL, "print the main table as one line of JSON"),
    OPTION("seed", OPTION_COUNT, "N", "the random seed", .max = 0x1p53, .default_value = "1"),
    OPTION("threads", OPTION_COUNT, "N", "threads to use (default: one per processor)", .min = 1,
           .max = 1024),
    OPTION("device", OPTION_CHOICE, "auto cpu cuda",
           "where neural networks run; auto uses a GPU for large work", .default_value = "auto"),
    OPTION("help", OPTION_FLAG, NULL, "explain the command", .short_name = 'h'),
    OPTION("version", OPTION_FLAG, NULL, "print the version"),
    NULL,
};

/* The similarity of two words: how many of the bigrams of `a` occur in `b`, plus one if they
 * start alike. */
static size_t shared_bigrams(const char *a, const char *b)
{
    size_t shared = *a == *b;
    for (; a[0] && a[1]; a++)
        shared += strstr(b, (char[]){a[0], a[1], '\0'}) != NULL;
    return shared;
}

const Command *command_find(const CommandTable *table, const char *name, GError **error)
{
    const Command *nearest = table->help;
    for (const Command *const *command = table->commands; *command; command++) {
        if (g_str_equal(name, (*command)->name) ||
            ((*command)->aliases && word_in_list(name, (*command)->aliases)))
            return *command;
        if (shared_bigrams((*command)->name, name) > shared_bigrams(nearest->name, name))
            nearest = *command;
    }
    fail_as(error, ERROR_USAGE, "\"%s\" is not a command", text_excerpt(name).text);
    if (g_str_has_suffix(name, ".db"))
        error_hint(error, "to open a workspace, write -w before it");
    else if (2 * shared_bigrams(nearest->name, name) > strlen(name))
        error_hint(error, "did you mean `%s`? `help` lists them", nearest->name);
    else
        error_hint(error, "`help` lists them");
    return NULL;
}

static const Option *find_option(const Option *const *options, const char *name)
{
    for (; options && *options; options++)
        if (g_str_equal((*options)->name, name))
            return *options;
    return NULL;
}

const Option *command_find_option(const Command *command, const char *name)
{
    const Option *own = command ? find_option(command->options, name) : NULL;
    return own ? own : find_option(global_options, name);
}

static bool is_date(const char *text)
{
    size_t length = strlen(text);
    if (length == strlen("2024") || length == strlen("2024-03")) {
        g_autoptr(GDateTime) first = g_date_time_new_from_iso8601(
            small_printf("%s%s-01T00:00:00Z", text, length == strlen("2024") ? "-01" : "").text,
            NULL);
        return first != NULL;
    }
    TimeParser parser = {.decimal = '.'};
    g_autoptr(GError) problem = NULL;
    return time_parser_observe_date(&parser, text) &&
           time_parser_read(&parser, text, &(int64_t){0}, &problem);
}

bool option_check(const Option *option, const char *value, GError **error)
{
    if (option->type == OPTION_DATE && !is_date(value))
        return fail_as(error, ERROR_USAGE,
                       "--%s takes a date such as 2024-05-06, 2024-05 or '2024-05-06 14:00', not "
                       "\"%s\"",
                       option->name, text_excerpt(value).text);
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

char *command_usage(const Command *command)
{
    return g_strconcat(command->name, command->arguments ? " " : "", command->arguments, NULL);
}

char *option_usage(const Option *option)
{
    GString *usage = g_string_new(NULL);
    if (option->short_name)
        g_string_printf(usage, "-%c, ", option->short_name);
    g_string_append_printf(usage, "--%s", option->name);
    if (option->value_name) {
        g_autofree char *value = g_strdelimit(g_strdup(option->value_name), " ", '|');
        g_string_append_printf(usage, " %s", value);
    }
    return g_string_free(usage, false);
}

char *command_description(const Command *command)
{
    return g_strdup_printf("%c%s.%s%s", g_ascii_toupper(*command->summary), command->summary + 1,
                           command->details ? " " : "", command->details ? command->details : "");
}

char *option_description(const Option *option)
{
    if (!option->default_value)
        return g_strdup(option->help);
    return g_strdup_printf("%s (default %s)", option->help, option->default_value);
}

GroupHeading command_group_heading(CommandGroup group)
{
    static const GroupHeading headings[GROUPS] = {
        [GROUP_NONE] = {"Other", "what else is there?"},
        [GROUP_DATA] = {"Data", "what is in my logs?"},
        [GROUP_JOURNEYS] = {"Journeys", "in what order do people act, and where do they give up?"},
        [GROUP_VOCABULARY] = {"Vocabulary", "which activities do people repeat?"},
        [GROUP_RECOGNITION] = {"Recognition", "can the task be told from the input?"},
        [GROUP_PREDICTION] = {"Prediction", "what will someone do next?"},
        [GROUP_MEASURES] = {"Measures", "how do people type, point and look?"},
        [GROUP_SEARCH] = {"Summaries and search", "who did what, and by which routes?"},
        [GROUP_OUTPUT] = {"Output", "how do I take the results elsewhere?"},
        [GROUP_SHELL] = {"Shell", "how do I script actlex, and check that it works?"},
    };
    return headings[group];
}
