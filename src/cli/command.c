#include "cli/command.h"

#include "util/text.h"

const Command *const commands[] = {
    &demo_command,
    &import_command,
    &formats_command,
    &sessions_command,
    &show_command,
    &label_command,
    &split_command,
    &undo_command,
    &drop_command,
    &learn_command,
    &vocab_command,
    &lengths_command,
    &frequent_command,
    &context_command,
    &compare_command,
    &recognise_command,
    &windows_command,
    &sweep_command,
    &curve_command,
    &merge_command,
    &measures_command,
    &distances_command,
    &differ_command,
    &gaze_command,
    &predict_command,
    &guess_command,
    &summarise_command,
    &tune_command,
    &forecast_command,
    &find_command,
    &synonyms_command,
    &routes_command,
    &align_command,
    &score_command,
    &models_command,
    &report_command,
    &export_command,
    &sql_command,
    &query_command,
    &repl_command,
    &run_command,
    &history_command,
    &help_command,
    &complete_command,
    &doctor_command,
    &version_command,
    NULL,
};

const Option *const global_options[] = {
    OPTION("workspace", OPTION_TEXT, "FILE", "the workspace (default actlex.db)",
           .completion = COMPLETE_PATH, .short_name = 'w'),
    OPTION("where", OPTION_TEXT, "CONDITION", "use only the sessions that meet this SQL condition"),
    OPTION("csv", OPTION_FLAG, NULL, "print the main table as CSV"),
    OPTION("json", OPTION_FLAG, NULL, "print the main table as one line of JSON"),
    OPTION("seed", OPTION_COUNT, "N", "seed of random choices (default 1)", .max = 0x1p53),
    OPTION("threads", OPTION_COUNT, "N", "threads to use (default: one a processor)", .min = 1,
           .max = 1024),
    OPTION("device", OPTION_CHOICE, "auto cpu cuda",
           "where networks run; auto takes a GPU for large work"),
    OPTION("help", OPTION_FLAG, NULL, "explain the command", .short_name = 'h'),
    OPTION("version", OPTION_FLAG, NULL, "print the version"),
    NULL,
};

/* How many of one word's pairs of neighbouring letters the other has. */
static size_t shared_bigrams(const char *a, const char *b)
{
    size_t shared = *a == *b;
    for (; a[0] && a[1]; a++)
        shared += strstr(b, (char[]){a[0], a[1], '\0'}) != NULL;
    return shared;
}

const Command *command_find(const char *name, GError **error)
{
    const Command *nearest = &help_command;
    for (const Command *const *command = commands; *command; command++) {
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
