#include "shell/questions.h"

#include "language/words.h"

static void ask(Desk *desk, Asking asking, const char *label, const char *text)
{
    desk->asking = asking;
    desk->prompt = prompt_open(label, text, asking == ASKING_COMMAND ? desk->sitting : NULL);
}

static void set_aside(Desk *desk, const char *text)
{
    g_free(desk->set_aside);
    desk->set_aside = g_strdup(text);
}

void ask_command(Desk *desk, const char *text)
{
    ask(desk, ASKING_COMMAND, ":", text);
}

void ask_last_word(Desk *desk, const char *label, const char *start)
{
    set_aside(desk, start);
    ask(desk, ASKING_LAST_WORD, label, "");
}

void ask_filter(Desk *desk)
{
    set_aside(desk, desk_screen(desk)->focus->filter);
    ask(desk, ASKING_FILTER, "/", "");
}

static bool apply_filter(Desk *desk, const char *filter, GError **error)
{
    Pane *pane = desk_screen(desk)->focus;
    if (pane->kind != PANE_LIST || g_strcmp0(filter, pane->filter) == 0)
        return true;
    return pane_arrange(pane, (Arrangement){filter, pane->sort, pane->reverse}, error);
}

void ask_search(Desk *desk)
{
    set_aside(desk, NULL);
    ask(desk, ASKING_SEARCH, "find: ", "");
}

static bool has_word(const char *text)
{
    g_autoptr(GPtrArray) words = words_split(text);
    return words->len > 0;
}

/* One search runs at a time, so what the first has to prepare is not started over at each key. */
static void follow_search(Desk *desk, const char *text)
{
    bool again = desk->set_aside != NULL;
    if (again && !has_word(text)) {
        set_aside(desk, NULL);
        desk_go_back(desk);
    }
    if (!has_word(text) ||
        (again && (desk_screen(desk)->loading || g_str_equal(text, desk->set_aside))))
        return;
    set_aside(desk, text);
    desk_search(desk, text, again, false);
}

void questions_settle(Desk *desk)
{
    if (desk->prompt && desk->asking == ASKING_SEARCH)
        follow_search(desk, prompt_text(desk->prompt));
    if (desk->prompt && desk->asking == ASKING_FILTER)
        apply_filter(desk, prompt_text(desk->prompt), NULL); /* half an expression is no error */
}

/* The number, from 1, of the focus's table among its result's; 0 if it shows none. */
static size_t table_number(const Screen *screen)
{
    const Pane *pane = screen->focus;
    unsigned index = 0;
    if (!pane->table)
        return result_table(pane->document, 0) != NULL;
    return g_ptr_array_find(screen->result->tables, pane->table, &index) ? index + 1 : 0;
}

void ask_file(Desk *desk)
{
    const Screen *screen = desk_screen(desk);
    if (table_number(screen) == 0 || (screen->stale && !screen->frozen)) {
        desk_say(desk, false, "there is no table here to export");
        return;
    }
    const char *stem = screen->invocation->command->name;
    Short name = text_short("%s.csv", stem);
    for (int number = 2; g_file_test(name.text, G_FILE_TEST_EXISTS); number++)
        name = text_short("%s-%d.csv", stem, number);
    set_aside(desk, name.text);
    ask(desk, ASKING_FILE, text_short("export to (%s): ", name.text).text, "");
}

/* The answer is a file's name, and may end in --reveal. */
static Invocation *export_of(const Desk *desk, const char *answer)
{
    const Screen *screen = desk_screen(desk);
    const Pane *pane = screen->focus;
    Invocation *export = invocation_new(&export_command);
    g_autofree char *name = g_strdup(answer);
    if (g_str_has_suffix(name, "--reveal")) {
        name[strlen(name) - strlen("--reveal")] = '\0';
        invocation_set(export, "reveal", "");
    }
    const char *path = *g_strstrip(name) ? name : desk->set_aside;
    g_ptr_array_add(export->arguments, g_str_has_prefix(path, "~/")
                                           ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                           : g_strdup(path));
    g_autoptr(Invocation) inner = invocation_copy(screen->invocation);
    invocation_drop_once(inner);
    for (const Option *const *option = global_options; *option; option++)
        invocation_set(inner, (*option)->name, NULL);
    g_ptr_array_add(export->arguments, pane == screen->preview && screen->preview_line
                                           ? g_strdup(screen->preview_line)
                                           : invocation_line(inner));
    invocation_inherit(export, screen->invocation);
    invocation_set(export, "table",
                   table_number(screen) > 1 ? text_short("%zu", table_number(screen)).text : NULL);
    invocation_set(export, "filter", pane->filter && *pane->filter ? pane->filter : NULL);
    invocation_set(export, "sort",
                   pane->sort == NO_COLUMN ? NULL : pane->table->columns[pane->sort].key);
    invocation_set(export, "reverse", pane->reverse ? "" : NULL);
    return export;
}

static void answer_file(Desk *desk, const char *answer, bool confirmed)
{
    if (table_number(desk_screen(desk)) == 0)
        return;
    g_autoptr(Invocation) export = export_of(desk, answer);
    if (confirmed || !g_file_test(export->arguments->pdata[0], G_FILE_TEST_EXISTS)) {
        invocation_set(export, "replace", confirmed ? "" : NULL);
        desk_export(desk, g_steal_pointer(&export));
        return;
    }
    set_aside(desk, answer);
    ask(desk, ASKING_TO_REPLACE, "that file exists; replace it? (y/n) ", "");
}

void ask_to_confirm(Desk *desk, const Invocation *invocation, const char *question)
{
    if (desk->prompt) { /* keys typed ahead must not be taken for the answer */
        desk_say(desk, true, "`%s` has a question, and did nothing", invocation->command->name);
        return;
    }
    g_autoptr(Invocation) confirmed = invocation_copy(invocation);
    invocation_set(confirmed, "yes", "");
    g_autofree char *line = invocation_line(confirmed);
    set_aside(desk, line);
    const char *last = strrchr(question, '\n');
    if (last)
        desk_say(desk, false, "%.*s", (int)(last - question), question);
    g_autofree char *label = g_strconcat(last ? last + 1 : question, " (y/n) ", NULL);
    ask(desk, ASKING_TO_CONFIRM, label, "");
}

static void answer_command(Desk *desk, const char *line)
{
    if (text_among(line, "q quit exit"))
        desk->quitting = true;
    else if (*line)
        desk_run_typed(desk, line);
}

static void answer_last_word(Desk *desk, const char *word)
{
    g_autofree char *quoted = text_shell_word(word);
    g_autofree char *line = g_strconcat(desk->set_aside, quoted, NULL);
    if (*word)
        desk_run_link(desk, line);
}

static void answer(Desk *desk, char *text)
{
    g_autoptr(GError) error = NULL;
    switch (desk->asking) {
    case ASKING_COMMAND:
        answer_command(desk, g_strstrip(text));
        break;
    case ASKING_TO_CONFIRM:
        if (text_among(text, "y Y yes"))
            desk_run_typed(desk, desk->set_aside);
        break;
    case ASKING_LAST_WORD:
        answer_last_word(desk, g_strstrip(text));
        break;
    case ASKING_FILTER:
        if (!apply_filter(desk, text, &error))
            desk_say(desk, true, "%s", error->message);
        break;
    case ASKING_SEARCH:
        if (has_word(text))
            desk_search(desk, g_strstrip(text), desk->set_aside != NULL, true);
        else if (desk->set_aside)
            desk_go_back(desk);
        break;
    case ASKING_FILE:
        answer_file(desk, text, false);
        break;
    case ASKING_TO_REPLACE:
        if (text_among(text, "y Y yes"))
            answer_file(desk, desk->set_aside, true);
        break;
    }
}

void questions_press(Desk *desk, Press press)
{
    PromptState state = prompt_press(desk->prompt, press);
    if (state == PROMPT_EDITING)
        return;
    g_autofree char *text = g_strdup(prompt_text(desk->prompt));
    g_clear_pointer(&desk->prompt, prompt_close);
    if (state == PROMPT_ENTERED)
        answer(desk, text);
    else if (desk->asking == ASKING_FILTER)
        apply_filter(desk, desk->set_aside, NULL);
    else if (desk->asking == ASKING_SEARCH && desk->set_aside)
        desk_go_back(desk);
}
