#include "cli/completion.h"

#include "store/action_logs.h"
#include "store/session_groups.h"
#include "store/sessions.h"

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

typedef struct {
    Interpreter *interpreter;
    const char *prefix; /* the word so far, without its quoting */
    GPtrArray *found;   /* of char * */
} Completer;

/* Adds the word `start` + `rest` if it extends the prefix. Special characters get backslashes,
 * which suit an unfinished word better than quotes do. */
static void offer(Completer *completer, const char *start, const char *rest)
{
    g_autofree char *word = g_strconcat(start, rest, NULL);
    g_autofree char *printable = text_printable(word, false);
    if (!g_str_has_prefix(word, completer->prefix) || !g_str_equal(word, printable))
        return;
    GString *typed = g_string_new(NULL);
    for (const char *at = word; *at; at++) {
        if (strchr(" '\"\\#$`&|;<>()*?[]{}!", *at))
            g_string_append_c(typed, '\\');
        g_string_append_c(typed, *at);
    }
    g_ptr_array_add(completer->found, g_string_free(typed, false));
}

/* Frees `words`. */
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

typedef GPtrArray *NameLister(Workspace *workspace, const char *prefix);

/* The names (char *) that start with `prefix`. The caller frees the array. */
static GPtrArray *stored_names(const Completer *completer, NameLister *list_names,
                               const char *prefix)
{
    Interpreter *interpreter = completer->interpreter;
    Workspace *workspace = interpreter_open_workspace(
        interpreter, interpreter_workspace_path(interpreter, interpreter->defaults),
        WORKSPACE_EXISTING, NULL, NULL);
    if (!workspace)
        return g_ptr_array_new();
    GPtrArray *names = list_names(workspace, prefix);
    workspace_check(workspace, NULL);
    return names;
}

static void offer_stored(Completer *completer, NameLister *list_names)
{
    offer_all(completer, stored_names(completer, list_names, completer->prefix));
}

static GPtrArray *all_attribute_keys(Workspace *workspace, const char *prefix G_GNUC_UNUSED)
{
    return attribute_keys(workspace);
}

/* KEY=VALUE for each value of the key that `prefix` names before its "=". */
static GPtrArray *key_value_pairs(Workspace *workspace, const char *prefix)
{
    g_autofree char *key = g_strndup(prefix, strcspn(prefix, "="));
    g_autoptr(SessionGroups) groups = session_groups_load(workspace, key);
    GPtrArray *pairs = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; groups && i < groups->names->count; i++)
        g_ptr_array_add(pairs, g_strconcat(key, "=", groups->names->items[i], NULL));
    return pairs;
}

/* Within a pattern, a name may follow a sign, and takes double quotes and not backslashes. If one
 * of the names needs them all get them, so that they still start alike. */
static void offer_pattern_steps(Completer *completer)
{
    const char *name = completer->prefix + strspn(completer->prefix, "!(");
    name = strrchr(name, '|') ? strrchr(name, '|') + 1 : name;
    g_autoptr(GPtrArray) names = stored_names(completer, action_names, name);
    bool quoted = false;
    for (size_t i = 0; i < names->len; i++)
        quoted |= ((char *)names->pdata[i])[strspn(names->pdata[i], WORD_CHARACTERS)] != '\0';
    for (size_t i = 0; i < names->len; i++) {
        g_autofree char *printable = text_printable(names->pdata[i], false);
        if (!g_str_equal(printable, names->pdata[i]) || !g_str_has_prefix(printable, name))
            continue;
        g_autoptr(GString) escaped = g_string_new(printable);
        g_string_replace(escaped, "\\", "\\\\", 0);
        g_string_replace(escaped, "\"", "\\\"", 0);
        const char *quote = quoted ? "\"" : "";
        g_ptr_array_add(completer->found,
                        g_strdup_printf("%.*s%s%s%s", (int)(name - completer->prefix),
                                        completer->prefix, quote, escaped->str, quote));
    }
}

static void offer_kind(Completer *completer, CompletionKind kind)
{
    const CommandTable *table = completer->interpreter->commands;
    switch (kind) {
    case COMPLETE_NOTHING:
        break;
    case COMPLETE_PATH:
        offer_paths(completer);
        break;
    case COMPLETE_SESSION:
        offer_stored(completer, session_names);
        break;
    case COMPLETE_TASK:
        offer_stored(completer, task_names);
        break;
    case COMPLETE_GROUP:
        offer_stored(completer, task_names);
        offer_stored(completer,
                     strchr(completer->prefix, '=') ? key_value_pairs : all_attribute_keys);
        break;
    case COMPLETE_MEASURE:
        offer_all(completer, table->completion_words(kind));
        offer_stored(completer, all_attribute_keys);
        break;
    case COMPLETE_ACTION:
        offer_stored(completer, action_names);
        break;
    case COMPLETE_MODEL:
        offer_stored(completer, saved_model_names);
        break;
    case COMPLETE_QUERY:
    case COMPLETE_FORMAT:
        offer_all(completer, table->completion_words(kind));
        break;
    case COMPLETE_COMMAND:
        for (const Command *const *command = table->commands; *command; command++)
            offer(completer, "", (*command)->name);
        break;
    }
}

static void offer_options(Completer *completer, const Option *const *options)
{
    for (; options && *options; options++)
        offer(completer, "--", (*options)->name);
}

/* The option that a word such as "--top" names, or NULL. */
static const Option *option_of_word(const Command *command, const char *word)
{
    if (g_str_equal(word, "-w"))
        return command_find_option(NULL, "workspace");
    return g_str_has_prefix(word, "--") ? command_find_option(command, word + 2) : NULL;
}

/* Offers what may follow the word `previous`. `command` is NULL until the line has one. */
static void offer_after(Completer *completer, const Command *command, const char *previous)
{
    const Option *option = option_of_word(command, previous);
    if (option && option->type == OPTION_CHOICE) {
        g_auto(GStrv) choices = g_strsplit(option->value_name, " ", -1);
        for (char **choice = choices; *choice; choice++)
            offer(completer, "", *choice);
    } else if (option && option->type != OPTION_FLAG) {
        offer_kind(completer, option->completion);
    } else if (*completer->prefix == '-' || (command && command->max_arguments == 0)) {
        offer_options(completer, command ? command->options : NULL);
        offer_options(completer, global_options);
    } else if (command && command->free_text && command->completion == COMPLETE_ACTION) {
        offer_pattern_steps(completer);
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
    /* Splits the line as a shell would, but tolerates an open quote in the last word. */
    for (size_t i = 0; line[i]; i++) {
        if (line[i] == '\\' && quote != '\'' && line[i + 1]) {
            g_string_append_c(word, line[++i]);
        } else if (quote ? line[i] == quote : line[i] == '\'' || line[i] == '"') {
            quote = (char)(quote ? '\0' : line[i]);
        } else if (quote || line[i] != ' ') {
            g_string_append_c(word, line[i]);
        } else {
            command = command ? command : command_find(interpreter->commands, word->str, NULL);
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
    /* The array is sorted, so its first and last items differ the earliest. */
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
