#include "tui/prompt_actions.h"

static void ask(Workbench *workbench, PromptMode mode, const char *label, const char *text)
{
    workbench->prompt_mode = mode;
    workbench->prompt =
        prompt_open(label, text, mode == PROMPT_FOR_COMMAND ? workbench->interpreter : NULL);
}

static void save_text(Workbench *workbench, const char *text)
{
    g_free(workbench->prompt_saved);
    workbench->prompt_saved = g_strdup(text);
}

void ask_command(Workbench *workbench, const char *text)
{
    ask(workbench, PROMPT_FOR_COMMAND, ":", text);
}

void ask_argument(Workbench *workbench, const char *label, const char *start)
{
    save_text(workbench, start);
    ask(workbench, PROMPT_FOR_ARGUMENT, label, "");
}

void ask_filter(Workbench *workbench)
{
    save_text(workbench, workbench_screen(workbench)->focus->filter);
    ask(workbench, PROMPT_FOR_FILTER, "/", "");
}

static bool apply_filter(Workbench *workbench, const char *filter, GError **error)
{
    Pane *pane = workbench_screen(workbench)->focus;
    if (pane->kind != PANE_LIST || g_strcmp0(filter, pane->filter) == 0)
        return true;
    return pane_set_sort_filter(pane, (SortFilter){filter, pane->sort, pane->reverse}, error);
}

void ask_search(Workbench *workbench)
{
    save_text(workbench, NULL);
    ask(workbench, PROMPT_FOR_SEARCH, "find: ", "");
}

static bool has_word(const char *text)
{
    while (*text) {
        gunichar character = text_next_char(&text);
        if (g_unichar_isalnum(character) || g_unichar_ismark(character))
            return true;
    }
    return false;
}

/* Searches as the user types. A running search is not cancelled, since the first one may be
 * building an index that the later ones need. */
static void follow_search(Workbench *workbench, const char *text)
{
    bool again = workbench->prompt_saved != NULL;
    if (again && !has_word(text)) {
        save_text(workbench, NULL);
        workbench_go_back(workbench);
    }
    if (!has_word(text) || (again && (workbench_screen(workbench)->loading ||
                                      g_str_equal(text, workbench->prompt_saved))))
        return;
    save_text(workbench, text);
    workbench_search(workbench, text, again, false);
}

void prompt_actions_update(Workbench *workbench)
{
    if (workbench->prompt && workbench->prompt_mode == PROMPT_FOR_SEARCH)
        follow_search(workbench, prompt_text(workbench->prompt));
    /* An unfinished regular expression is not reported. */
    if (workbench->prompt && workbench->prompt_mode == PROMPT_FOR_FILTER)
        apply_filter(workbench, prompt_text(workbench->prompt), NULL);
}

/* Which of its result's tables the focused pane shows, from 1; 0 if it shows none. */
static size_t table_number(const Screen *screen)
{
    const Pane *pane = screen->focus;
    unsigned index = 0;
    if (!pane->table)
        return result_table(pane->document, 0) != NULL;
    return g_ptr_array_find(screen->result->tables, pane->table, &index) ? index + 1 : 0;
}

void ask_file(Workbench *workbench)
{
    const Screen *screen = workbench_screen(workbench);
    if (table_number(screen) == 0 || (screen->stale && !screen->frozen)) {
        workbench_set_status(workbench, false, "there is no table here to export");
        return;
    }
    const char *stem = screen->invocation->command->name;
    SmallString name = small_printf("%s.csv", stem);
    for (int number = 2; g_file_test(name.text, G_FILE_TEST_EXISTS); number++)
        name = small_printf("%s-%d.csv", stem, number);
    save_text(workbench, name.text);
    ask(workbench, PROMPT_FOR_FILE, small_printf("export to (%s): ", name.text).text, "");
}

/* The command line that made the focused pane's table, without global options. The caller frees it.
 */
static char *focused_command_line(const Screen *screen)
{
    if (screen->focus == screen->preview && screen->preview_line)
        return g_strdup(screen->preview_line);
    g_autoptr(Invocation) invocation = invocation_copy(screen->invocation);
    invocation_drop_mutating_options(invocation);
    for (const Option *const *option = global_options; *option; option++)
        invocation_set(invocation, (*option)->name, NULL);
    return invocation_to_line(invocation);
}

static void answer_file(Workbench *workbench, const char *answer, bool confirmed)
{
    const Screen *screen = workbench_screen(workbench);
    if (table_number(screen) == 0)
        return;
    g_autofree char *line = focused_command_line(screen);
    ExportRequest request = {.answer = answer,
                             .default_path = workbench->prompt_saved,
                             .command_line = line,
                             .table_number = table_number(screen),
                             .pane = screen->focus,
                             .replace = confirmed};
    g_autoptr(Invocation) export =
        workbench->views->export(workbench->interpreter->commands, &request);
    invocation_inherit(export, screen->invocation);
    if (confirmed || !g_file_test(export->arguments->pdata[0], G_FILE_TEST_EXISTS)) {

        workbench_export(workbench, g_steal_pointer(&export));
        return;
    }
    save_text(workbench, answer);
    ask(workbench, PROMPT_TO_REPLACE, "that file exists; replace it? (y/n) ", "");
}

void ask_to_confirm(Workbench *workbench, const Invocation *invocation, const char *question)
{
    if (workbench->prompt) { /* keys typed ahead must not be taken for the answer */
        workbench_set_status(workbench, true, "`%s` has a question, and did nothing",
                             invocation->command->name);
        return;
    }
    g_autoptr(Invocation) confirmed = invocation_copy(invocation);
    invocation_confirm(confirmed);
    g_autofree char *line = invocation_to_line(confirmed);
    save_text(workbench, line);
    /* The question's last line labels the prompt, and any lines before it go to the status line. */
    const char *last = strrchr(question, '\n');
    if (last)
        workbench_set_status(workbench, false, "%.*s", (int)(last - question), question);
    g_autofree char *label = g_strconcat(last ? last + 1 : question, " (y/n) ", NULL);
    ask(workbench, PROMPT_TO_CONFIRM, label, "");
}

static void answer_command(Workbench *workbench, const char *line)
{
    if (word_in_list(line, "q quit exit"))
        workbench->quitting = true;
    else if (*line)
        workbench_run_typed(workbench, line);
}

static void answer_argument(Workbench *workbench, const char *word)
{
    g_autofree char *quoted = text_shell_word(word);
    g_autofree char *line = g_strconcat(workbench->prompt_saved, quoted, NULL);
    if (*word)
        workbench_run_link(workbench, line);
}

static void answer(Workbench *workbench, char *text)
{
    g_autoptr(GError) error = NULL;
    switch (workbench->prompt_mode) {
    case PROMPT_FOR_COMMAND:
        answer_command(workbench, g_strstrip(text));
        break;
    case PROMPT_TO_CONFIRM:
        if (word_in_list(text, "y Y yes"))
            workbench_run_typed(workbench, workbench->prompt_saved);
        break;
    case PROMPT_FOR_ARGUMENT:
        answer_argument(workbench, g_strstrip(text));
        break;
    case PROMPT_FOR_FILTER:
        if (!apply_filter(workbench, text, &error))
            workbench_set_status(workbench, true, "%s", error->message);
        break;
    case PROMPT_FOR_SEARCH:
        if (has_word(text))
            workbench_search(workbench, g_strstrip(text), workbench->prompt_saved != NULL, true);
        else if (workbench->prompt_saved)
            workbench_go_back(workbench);
        break;
    case PROMPT_FOR_FILE:
        answer_file(workbench, text, false);
        break;
    case PROMPT_TO_REPLACE:
        if (word_in_list(text, "y Y yes"))
            answer_file(workbench, workbench->prompt_saved, true);
        break;
    }
}

void prompt_actions_handle_key(Workbench *workbench, KeyEvent event)
{
    PromptState state = prompt_handle_key(workbench->prompt, event);
    if (state == PROMPT_EDITING)
        return;
    g_autofree char *text = g_strdup(prompt_text(workbench->prompt));
    g_clear_pointer(&workbench->prompt, prompt_close);
    if (state == PROMPT_ENTERED)
        answer(workbench, text);
    else if (workbench->prompt_mode == PROMPT_FOR_FILTER)
        apply_filter(workbench, workbench->prompt_saved, NULL);
    else if (workbench->prompt_mode == PROMPT_FOR_SEARCH && workbench->prompt_saved)
        workbench_go_back(workbench);
}
