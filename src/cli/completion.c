#include "cli/completion.h"

#include "commands/handler.h"
#include "commands/sql.h"
#include "import/formats/log_formats.h"
#include "import/table/dialect.h"
#include "store/query.h"

typedef struct {
    Interpreter *sitting;
    const char *prefix; /* the word so far, without its quoting */
    GPtrArray *found;
} Completer;

/* Backslashes suit a word that is still being typed better than quotes do. */
static void offer(Completer *completer, const char *start, const char *rest)
{
    g_autofree char *word = g_strconcat(start, rest, NULL);
    g_autofree char *printable = text_printable(word, false);
    if (!g_str_has_prefix(word, completer->prefix) || !g_str_equal(word, printable))
        return;
    GString *typed = g_string_new(NULL);
    for (const char *at = word; *at; at++)
        g_string_append_printf(typed, "%s%c", strchr(" '\"\\#$`&|;<>()*?[]{}!", *at) ? "\\" : "",
                               *at);
    g_ptr_array_add(completer->found, g_string_free(typed, false));
}

/* Frees the words. */
static void offer_all(Completer *completer, GPtrArray *words)
{
    for (size_t i = 0; i < words->len; i++)
        offer(completer, "", words->pdata[i]);
    g_ptr_array_unref(words);
}

static void offer_paths(Completer *completer)
{
    const char *slash = strrchr(completer->prefix, '/');
    g_autofree char *typed =
        g_strndup(completer->prefix, slash ? (size_t)(slash + 1 - completer->prefix) : 0);
    g_autofree char *path = g_str_has_prefix(typed, "~/")
                                ? g_strconcat(g_get_home_dir(), typed + 1, NULL)
                                : g_strconcat(typed, ".", NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        if (!g_str_has_prefix(name, completer->prefix + strlen(typed)) ||
            (*name == '.' && completer->prefix[strlen(typed)] != '.'))
            continue;
        g_autofree char *whole = g_build_filename(path, name, NULL);
        g_autofree char *shown =
            g_strconcat(name, g_file_test(whole, G_FILE_TEST_IS_DIR) ? "/" : "", NULL);
        offer(completer, typed, shown);
    }
}

static void offer_stored(Completer *completer, const char *statement)
{
    Interpreter *interpreter = completer->sitting;
    Workspace *workspace = interpreter_open_workspace(
        interpreter, interpreter_workspace_path(interpreter, interpreter->defaults),
        WORKSPACE_EXISTING, NULL, NULL);
    if (!workspace)
        return;
    offer_all(completer,
              query_strings(workspace, statement, VALUES(value_text(completer->prefix))));
    workspace_check(workspace, NULL);
}

static void offer_formats(Completer *completer)
{
    for (const LogFormat *format = log_formats; format->name; format++)
        offer(completer, "", format->name);
    g_autoptr(GPtrArray) dialects = dialects_load(NULL, NULL);
    for (size_t i = 0; dialects && i < dialects->len; i++)
        offer(completer, "", ((const Dialect *)dialects->pdata[i])->name);
}

static void offer_kind(Completer *completer, CompletionKind kind)
{
    static const char *const statements[] = {[COMPLETE_SESSION] = "sessions.names",
                                             [COMPLETE_TASK] = "sessions.tasks",
                                             [COMPLETE_MODEL] = "models.names"};
    if (kind == COMPLETE_PATH)
        offer_paths(completer);
    else if (kind == COMPLETE_FORMAT)
        offer_formats(completer);
    else if (kind == COMPLETE_QUERY)
        offer_all(completer, named_analysis_list());
    else if (kind == COMPLETE_COMMAND)
        for (const Command *const *command = commands; *command; command++)
            offer(completer, "", (*command)->name);
    else if (kind != COMPLETE_NOTHING)
        offer_stored(completer, statements[kind]);
}

static void offer_options(Completer *completer, const Option *const *options)
{
    for (; options && *options; options++)
        offer(completer, "--", (*options)->name);
}

static void offer_after(Completer *completer, const Command *command, const char *previous)
{
    const Option *option = g_str_has_prefix(previous, "--")
                               ? command_find_option(command, previous + 2)
                           : g_str_equal(previous, "-w") ? command_find_option(NULL, "workspace")
                                                         : NULL;
    if (option && option->type == OPTION_CHOICE) {
        g_auto(GStrv) choices = g_strsplit(option->value_name, " ", -1);
        for (char **choice = choices; *choice; choice++)
            offer(completer, "", *choice);
    } else if (option && option->type != OPTION_FLAG) {
        offer_kind(completer, option->completion);
    } else if (*completer->prefix == '-' || (command && command->max_arguments == 0)) {
        offer_options(completer, command ? command->options : NULL);
        offer_options(completer, global_options);
    } else {
        offer_kind(completer, command ? command->completion : COMPLETE_COMMAND);
    }
}

GPtrArray *complete_line(Interpreter *interpreter, const char *line, size_t *start)
{
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GString) previous = g_string_new(NULL);
    const Command *command = NULL;
    char quote = '\0';
    *start = 0;
    for (size_t i = 0; line[i]; i++) {
        if (line[i] == '\\' && quote != '\'' && line[i + 1]) {
            g_string_append_c(word, line[++i]);
        } else if (quote ? line[i] == quote : line[i] == '\'' || line[i] == '"') {
            quote = (char)(quote ? '\0' : line[i]);
        } else if (quote || line[i] != ' ') {
            g_string_append_c(word, line[i]);
        } else {
            command = command ? command : command_find(word->str, NULL);
            if (word->len > 0)
                g_string_assign(previous, word->str);
            g_string_truncate(word, 0);
            *start = i + 1;
        }
    }
    Completer completer = {interpreter, word->str, g_ptr_array_new_with_free_func(g_free)};
    offer_after(&completer, command, previous->str);
    g_ptr_array_sort(completer.found, text_compare);
    return completer.found;
}

char *completions_common_prefix(const GPtrArray *found)
{
    const char *first = found->pdata[0];
    const char *last = found->pdata[found->len - 1];
    size_t length = 0;
    while (first[length] && first[length] == last[length])
        length++;
    const char *end = NULL;
    g_utf8_validate_len(first, length, &end);
    bool splits_escape = found->len > 1 && end > first && end[-1] == '\\';
    return g_strndup(first, (size_t)(end - first) - splits_escape);
}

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
    .summary = "print the ways to finish a command line's last word",
    .details = "Bash's completion calls this.",
    .runs_commands = true,
    .run = run_complete,
};
