#include "shell/bindings.h"

#include "shell/chrome.h"
#include "shell/questions.h"

enum { WHEEL_LINES = 3 };

#define FAR ((int64_t)1 << 40)

static Pane *focus_of(const Desk *desk)
{
    return desk_screen(desk)->focus;
}

static void move_line(Desk *desk, int key)
{
    pane_move(focus_of(desk), key == 'j' || key == PRESS_DOWN ? 1 : -1, 0);
}

static void move_sideways(Desk *desk, int key)
{
    pane_move(focus_of(desk), 0, key == 'l' || key == PRESS_RIGHT ? 1 : -1);
}

static void move_page(Desk *desk, int key)
{
    int64_t lines =
        pane_page(focus_of(desk)) / (key == CONTROL('d') || key == CONTROL('u') ? 2 : 1);
    pane_move(focus_of(desk),
              key == PRESS_PAGE_UP || key == CONTROL('b') || key == CONTROL('u') ? -lines : lines,
              0);
}

static void move_to_end(Desk *desk, int key)
{
    pane_move(focus_of(desk), key == 'G' || key == PRESS_END ? FAR : -FAR, 0);
}

static void open_row(Desk *desk, int key G_GNUC_UNUSED)
{
    const Screen *screen = desk_screen(desk);
    const char *link = pane_link(screen->source, USE_OPEN);
    if (link)
        desk_run_link(desk, link);
    else if (!screen->loading)
        desk_say(desk, false, "nothing lies behind this row");
}

static void go_back(Desk *desk, int key)
{
    Screen *screen = desk_screen(desk);
    Pane *pane = screen->focus;
    if (key == PRESS_ESCAPE && pane->filter && *pane->filter)
        pane_arrange(pane, (Arrangement){NULL, pane->sort, pane->reverse}, NULL);
    else if (screen->zoomed)
        screen->zoomed = false;
    else
        desk_go_back(desk);
}

static void open_tab(Desk *desk, int key)
{
    desk_open_tab(desk, (size_t)(key - '0'));
}

static void next_pane(Desk *desk, int key)
{
    screen_focus_next(desk_screen(desk), key == PRESS_BACK_TAB);
}

static void zoom(Desk *desk, int key G_GNUC_UNUSED)
{
    desk_screen(desk)->zoomed ^= true;
}

static bool on_list(Desk *desk)
{
    if (focus_of(desk)->kind != PANE_LIST)
        desk_say(desk, false, "that works on a table's rows; Tab goes to the next pane");
    return focus_of(desk)->kind == PANE_LIST;
}

static void filter(Desk *desk, int key G_GNUC_UNUSED)
{
    if (on_list(desk))
        ask_filter(desk);
}

static void sort(Desk *desk, int key)
{
    if (!on_list(desk))
        return;
    Pane *pane = focus_of(desk);
    Arrangement arrangement = {pane->filter, pane->sort, key == 'S' && !pane->reverse};
    if (key == 's' || pane->sort == NO_COLUMN) {
        do
            arrangement.sort++; /* NO_COLUMN is followed by the first */
        while (arrangement.sort < pane->table->column_count &&
               !table_shows(pane->table, arrangement.sort));
        arrangement.sort =
            arrangement.sort < pane->table->column_count ? arrangement.sort : NO_COLUMN;
    }
    pane_arrange(pane, arrangement, NULL);
}

static void export(Desk *desk, int key G_GNUC_UNUSED)
{
    ask_file(desk);
}

static void command(Desk *desk, int key G_GNUC_UNUSED)
{
    ask_command(desk, "");
}

static void find(Desk *desk, int key G_GNUC_UNUSED)
{
    ask_search(desk);
}

/* The session on the screen, or else the one that the row at the cursor opens. */
static void find_like(Desk *desk, int key G_GNUC_UNUSED)
{
    const Screen *screen = desk_screen(desk);
    const char *link = pane_link(screen->source, USE_OPEN);
    g_autoptr(Invocation) row = link ? invocation_parse_line(link, NULL) : NULL;
    const Invocation *subject =
        screen->invocation->command == &show_command ? screen->invocation : row;
    if (!subject || (subject->command != &show_command && subject->command != &align_command)) {
        desk_say(desk, false, "that works on a row that is a session");
        return;
    }
    g_autofree char *quoted = text_shell_word(subject->arguments->pdata[0]);
    g_autofree char *line = g_strconcat("find --like=", quoted, NULL);
    desk_run_link(desk, line);
}

static void edit_command(Desk *desk, int key G_GNUC_UNUSED)
{
    g_autoptr(Invocation) invocation = invocation_copy(desk_screen(desk)->invocation);
    if (g_str_equal(sitting_path(desk->sitting, invocation),
                    sitting_path(desk->sitting, desk->sitting->defaults)))
        invocation_set(invocation, "workspace", NULL);
    g_autofree char *line = invocation_line(invocation);
    ask_command(desk, line);
}

static void reload(Desk *desk, int key)
{
    if (key == CONTROL('l'))
        terminal_refit(desk->terminal);
    else if (!desk_screen(desk)->frozen)
        desk_reload(desk, NULL, NULL);
}

static void cancel(Desk *desk, int key G_GNUC_UNUSED)
{
    const Task *task = desk_busy(desk);
    if (task)
        job_cancel(task->job);
    else
        desk_say(desk, false, "nothing is running; Q quits");
}

static void suspend(Desk *desk, int key G_GNUC_UNUSED)
{
    terminal_suspend(desk->terminal);
}

static void quit(Desk *desk, int key G_GNUC_UNUSED)
{
    const Task *task = desk_busy(desk);
    desk->quitting = desk->warned || !task || !task->invocation->command->acts;
    desk->warned = true;
    if (!desk->quitting)
        desk_say(desk, true, "`%s` is still running; Q again stops it and quits",
                 task->invocation->command->name);
}

static void help(Desk *desk, int key G_GNUC_UNUSED)
{
    const View *view = desk_screen(desk)->view;
    if (view == &help_view) {
        desk_go_back(desk);
        return;
    }
    g_autoptr(Job) job = job_new();
    Invocation *invocation = invocation_new(&help_command);
    g_autoptr(Result) of_commands = sitting_run(desk->sitting, invocation, job, NULL);
    g_autoptr(Result) result = result_new();
    bindings_describe(result, view);
    if (of_commands)
        g_ptr_array_add(result->tables, table_copy(result_table(of_commands, 0), NULL));
    desk_show(desk, invocation, result);
}

static const struct {
    int keys[TABS + 1];
    const char *names, *help;
    void (*act)(Desk *desk, int key);
} bindings[] = {
    {{'1', '2', '3', '4', '5', '6', '7', '8'},
     "1-8",
     "go to a screen; again, to start it afresh",
     open_tab},
    {{PRESS_ENTER}, "Enter", "open what lies behind the row", open_row},
    {{'q', PRESS_ESCAPE}, "q Esc", "go back; Esc first clears a filter", go_back},
    {{'j', 'k', PRESS_DOWN, PRESS_UP}, "j k Down Up", "move a line", move_line},
    {{'h', 'l', PRESS_LEFT, PRESS_RIGHT},
     "h l Left Right",
     "move or scroll sideways",
     move_sideways},
    {{' ', PRESS_PAGE_DOWN, PRESS_PAGE_UP, CONTROL('f'), CONTROL('b'), CONTROL('d'), CONTROL('u')},
     "Space PgDn PgUp",
     "move a page; also Ctrl-F, Ctrl-B, Ctrl-D, Ctrl-U",
     move_page},
    {{'g', 'G', PRESS_HOME, PRESS_END},
     "g G Home End",
     "go to the first or last line",
     move_to_end},
    {{PRESS_TAB, PRESS_BACK_TAB}, "Tab", "go to the next pane", next_pane},
    {{'z'}, "z", "give the pane the whole screen", zoom},
    {{'/'}, "/", "filter as you type, by a regular expression", filter},
    {{'s', 'S'}, "s S", "sort by the next column; reverse", sort},
    {{'e'}, "e", "export the table, with secrets masked", export},
    {{':'}, ":", "type a command: Tab completes, Ctrl-R searches", command},
    {{'f'}, "f", "find sessions as you type, in plain words", find},
    {{'L'}, "L", "find more sessions like this one", find_like},
    {{'!'}, "!", "edit the command that made this screen", edit_command},
    {{'r', CONTROL('l')}, "r Ctrl-L", "run it again; redraw", reload},
    {{CONTROL('c')}, "Ctrl-C", "cancel the work in progress", cancel},
    {{CONTROL('z')}, "Ctrl-Z", "suspend", suspend},
    {{'?'}, "?", "this help", help},
    {{'Q'}, "Q", "quit", quit},
};

void bindings_describe(Result *result, const View *view)
{
    Table *table =
        result_add_table(result, "keys", COLUMNS(COLUMN("key"), COLUMN("does", .prose = true)));
    table->bare = true;
    for (const ViewKey *key = view->keys; key && key->key; key++)
        if (!key->shared)
            table_add(table, VALUES(table_printf(table, "%c", key->key),
                                    table_printf(table, "%s: %s", view->name, key->help)));
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++)
        table_add(table, VALUES(value_text(bindings[i].names), value_text(bindings[i].help)));
}

static void carry_options(const Desk *desk, GString *line)
{
    g_autoptr(Invocation) next = invocation_parse_line(line->str, NULL);
    const GArray *settings = desk_screen(desk)->invocation->settings;
    for (size_t i = 0; i < settings->len; i++) {
        const Setting *setting = &g_array_index(settings, Setting, i);
        if (!setting->inherited && command_option(next->command, setting->option->name))
            invocation_set(next, setting->option->name, setting->value);
    }
    g_autofree char *whole = invocation_line(next);
    g_string_printf(line, "%s ", whole);
}

/* For the session on a timeline, or else the first argument of the row's command. */
static void run_on_subject(Desk *desk, const ViewKey *key)
{
    const Screen *screen = desk_screen(desk);
    const char *link = pane_link(screen->source, USE_OPEN);
    g_autoptr(Invocation) row = link ? invocation_parse_line(link, NULL) : NULL;
    const Invocation *subject =
        screen->invocation->command == &show_command ? screen->invocation : row;
    if (!subject || subject->arguments->len == 0) {
        desk_say(desk, false, "that works on a row that is a session");
        return;
    }
    g_autofree char *quoted = text_shell_word(subject->arguments->pdata[0]);
    g_autoptr(GString) line = g_string_new(key->runs);
    double step = value_number(pane_cell(screen->panes->pdata[0], "step"));
    g_string_replace(line, "{step}", text_short("%.0f", fmax(step, 1)).text, 1);
    g_string_replace(line, "{}", quoted, 1);
    if (key->carries)
        carry_options(desk, line);
    desk_run_link(desk, line->str);
}

static void press_view_key(Desk *desk, const ViewKey *key, int step)
{
    Screen *screen = desk_screen(desk);
    if (key->runs && strstr(key->runs, "{}")) {
        run_on_subject(desk, key);
        return;
    }
    if (key->runs) {
        desk_run_link(desk, key->runs);
        return;
    }
    if (key->prompt) {
        const char *link = pane_link(screen->source, USE_OPEN);
        g_autoptr(Invocation) row = link ? invocation_parse_line(link, NULL) : NULL;
        g_autofree char *subject =
            row && row->arguments->len > 0 ? text_shell_word(row->arguments->pdata[0]) : NULL;
        g_autoptr(GString) line = g_string_new(key->prompt);
        g_string_replace(line, "{}", subject ? subject : "", 1);
        if (key->carries)
            carry_options(desk, line);
        if (!key->asks)
            ask_command(desk, line->str);
        else if (subject)
            ask_last_word(desk, key->asks, line->str);
        return;
    }
    const char *value =
        screen->result ? result_next_choice(screen->result, key->option, step) : NULL;
    if (value)
        desk_reload(desk, key, value);
    else if (!screen->loading)
        desk_say(desk, false, "there is no other --%s to show here", key->option);
}

static void press_mouse(Desk *desk, Press press)
{
    Screen *screen = desk_screen(desk);
    Pane *pane = screen_pane_at(screen, press.x, press.y);
    size_t tab = press.y == 0 ? chrome_tab_at(desk, press.x) : 0;
    if (press.key == PRESS_CLICK && tab > 0) {
        desk_open_tab(desk, tab);
    } else if (pane && press.key == PRESS_CLICK) {
        bool focused = screen->focus == pane;
        screen_focus(screen, pane);
        if (pane_click(pane, press.x, press.y) && focused)
            open_row(desk, press.key);
    } else if (pane) {
        pane_move(pane, press.key == PRESS_WHEEL_UP ? -WHEEL_LINES : WHEEL_LINES, 0);
    }
}

void bindings_press(Desk *desk, Press press)
{
    if (press.key == PRESS_OTHER || press.key == 0)
        return;
    g_clear_pointer(&desk->message, g_free);
    desk->warned = desk->warned && press.key == 'Q';
    if (press.pasted && !desk->prompt) /* pasted text is never taken as keys */
        ask_command(desk, "");
    if (desk->prompt) {
        questions_press(desk, press);
        return;
    }
    if (press.key >= PRESS_CLICK) {
        press_mouse(desk, press);
        return;
    }
    for (const ViewKey *key = desk_screen(desk)->view->keys; key && key->key; key++) {
        if ((press.key == key->key && !key->shared) ||
            (key->option && press.key == g_ascii_toupper(key->key))) {
            press_view_key(desk, key, press.key == key->key ? 1 : -1);
            return;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++)
        for (const int *key = bindings[i].keys; *key; key++)
            if (*key == press.key)
                bindings[i].act(desk, press.key);
}
