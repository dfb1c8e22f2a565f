#include "tui/bindings.h"

#include "tui/chrome.h"
#include "tui/prompt_actions.h"

enum { WHEEL_LINES = 3 };

#define NEEDS_SESSION_ROW "that works on a row that is a session"
#define FAR ((int64_t)1 << 40) /* more lines than any pane has */

static Pane *focus_of(const Workbench *workbench)
{
    return workbench_screen(workbench)->focus;
}

static void move_line(Workbench *workbench, int key)
{
    pane_move(focus_of(workbench), key == 'j' || key == INPUT_DOWN ? 1 : -1, 0);
}

static void move_sideways(Workbench *workbench, int key)
{
    Pane *pane = focus_of(workbench);
    bool right = key == 'l' || key == INPUT_RIGHT;
    const char *link = pane_link(pane, right ? USE_RIGHT : USE_LEFT);
    if (link && pane->kind != PANE_NEIGHBOURS)
        workbench_run_link(workbench, link);
    else if (link && pane->side == (right ? SIDE_OUT : SIDE_IN))
        workbench_follow_link(workbench, link);
    else
        pane_move(pane, 0, right ? 1 : -1);
}

static void move_page(Workbench *workbench, int key)
{
    bool half = key == CTRL_KEY('d') || key == CTRL_KEY('u');
    bool up = key == INPUT_PAGE_UP || key == CTRL_KEY('b') || key == CTRL_KEY('u');
    int64_t lines = pane_page(focus_of(workbench)) / (half ? 2 : 1);
    pane_move(focus_of(workbench), up ? -lines : lines, 0);
}

static void move_to_end(Workbench *workbench, int key)
{
    pane_move(focus_of(workbench), key == 'G' || key == INPUT_END ? FAR : -FAR, 0);
}

static void open_row(Workbench *workbench, int key G_GNUC_UNUSED)
{
    const Screen *screen = workbench_screen(workbench);
    const char *link = pane_link(screen->source, USE_OPEN);
    if (link)
        workbench_run_link(workbench, link);
    else if (!screen->loading)
        workbench_set_status(workbench, false, "nothing lies behind this row");
}

static void go_back(Workbench *workbench, int key)
{
    Screen *screen = workbench_screen(workbench);
    Pane *pane = screen->focus;
    if (key == INPUT_ESCAPE && pane->filter && *pane->filter)
        pane_set_sort_filter(pane, (SortFilter){NULL, pane->sort, pane->reverse}, NULL);
    else if (screen->zoomed)
        screen->zoomed = false;
    else
        workbench_go_back(workbench);
}

static void open_tab(Workbench *workbench, int key)
{
    workbench_open_tab(workbench, (size_t)(key - '0'));
    if (workbench_screen(workbench)->view->opens_searching &&
        workbench_screen(workbench)->invocation->arguments->len == 0)
        ask_search(workbench);
}

static void next_pane(Workbench *workbench, int key)
{
    screen_focus_next(workbench_screen(workbench), key == INPUT_BACK_TAB);
}

static void zoom(Workbench *workbench, int key G_GNUC_UNUSED)
{
    workbench_screen(workbench)->zoomed ^= true;
}

/* Whether the focus is a list. If not, tells the user. */
static bool on_list(Workbench *workbench)
{
    if (focus_of(workbench)->kind != PANE_LIST)
        workbench_set_status(workbench, false,
                             "that works on a table's rows; Tab goes to the next pane");
    return focus_of(workbench)->kind == PANE_LIST;
}

static void filter(Workbench *workbench, int key G_GNUC_UNUSED)
{
    if (on_list(workbench))
        ask_filter(workbench);
}

static void sort(Workbench *workbench, int key)
{
    if (!on_list(workbench))
        return;
    Pane *pane = focus_of(workbench);
    SortFilter sort_filter = {pane->filter, pane->sort, key == 'S' && !pane->reverse};
    if (key == 's' || pane->sort == NO_COLUMN) {
        do
            sort_filter.sort++; /* NO_COLUMN is followed by the first */
        while (sort_filter.sort < pane->table->column_count &&
               !table_column_is_visible(pane->table, sort_filter.sort));
        sort_filter.sort =
            sort_filter.sort < pane->table->column_count ? sort_filter.sort : NO_COLUMN;
    }
    pane_set_sort_filter(pane, sort_filter, NULL);
}

static void export(Workbench *workbench, int key G_GNUC_UNUSED)
{
    ask_file(workbench);
}

static void command(Workbench *workbench, int key G_GNUC_UNUSED)
{
    ask_command(workbench, "");
}

static void find(Workbench *workbench, int key G_GNUC_UNUSED)
{
    ask_search(workbench);
}

/* The command that the row at the cursor opens, or NULL. The caller frees the invocation. */
static Invocation *row_invocation(const Workbench *workbench)
{
    return workbench_parse(workbench, pane_link(workbench_screen(workbench)->source, USE_OPEN));
}

/* The command that names the session which a key acts on: the screen's own if it shows a session,
 * and otherwise the row's. May be NULL. The caller frees the invocation. */
static Invocation *subject_invocation(const Workbench *workbench)
{
    const Invocation *shown = workbench_screen(workbench)->invocation;
    return shown->command->shows_session ? invocation_copy(shown) : row_invocation(workbench);
}

/* Quoted for a command line; NULL without an invocation or an argument. The caller frees it. */
static char *first_argument(const Invocation *invocation)
{
    if (!invocation || invocation->arguments->len == 0)
        return NULL;
    return text_shell_word(invocation->arguments->pdata[0]);
}

static void find_similar(Workbench *workbench, int key G_GNUC_UNUSED)
{
    g_autoptr(Invocation) subject = subject_invocation(workbench);
    g_autofree char *line = subject ? workbench->views->find_similar(subject) : NULL;
    if (line)
        workbench_run_link(workbench, line);
    else
        workbench_set_status(workbench, false, NEEDS_SESSION_ROW);
}

static void segment(Workbench *workbench, int key)
{
    if (key == 'X') {
        workbench_clear_condition(workbench);
        return;
    }
    g_autoptr(Invocation) row = row_invocation(workbench);
    g_autofree char *line = workbench->views->segment(workbench_screen(workbench)->invocation, row);
    if (line)
        workbench_run_link(workbench, line);
    else
        ask_command(workbench, workbench->views->ask_segment);
}

static void edit_command(Workbench *workbench, int key G_GNUC_UNUSED)
{
    const Result *result = workbench_screen(workbench)->result;
    if (result && result->equivalent) {
        ask_command(workbench, result->equivalent);
        return;
    }
    g_autoptr(Invocation) invocation = invocation_copy(workbench_screen(workbench)->invocation);
    if (g_str_equal(
            interpreter_workspace_path(workbench->interpreter, invocation),
            interpreter_workspace_path(workbench->interpreter, workbench->interpreter->defaults)))
        invocation_set(invocation, "workspace", NULL);
    g_autofree char *line = invocation_to_line(invocation);
    ask_command(workbench, line);
}

static void reload(Workbench *workbench, int key)
{
    if (key == CTRL_KEY('l'))
        terminal_resize(workbench->terminal);
    else if (!workbench_screen(workbench)->frozen)
        workbench_reload(workbench, NULL, NULL);
}

static void cancel(Workbench *workbench, int key G_GNUC_UNUSED)
{
    const Worker *worker = workbench_awaited_worker(workbench);
    if (worker)
        job_cancel(worker->job);
    else
        workbench_set_status(workbench, false, "nothing is running; Q quits");
}

static void suspend(Workbench *workbench, int key G_GNUC_UNUSED)
{
    terminal_suspend(workbench->terminal);
}

static void quit(Workbench *workbench, int key G_GNUC_UNUSED)
{
    const Worker *worker = workbench_awaited_worker(workbench);
    workbench->quitting =
        workbench->quit_warned || !worker || !worker->invocation->command->mutates;
    workbench->quit_warned = true;
    if (!workbench->quitting)
        workbench_set_status(workbench, true, "`%s` is still running; Q again stops it and quits",
                             worker->invocation->command->name);
}

static void help(Workbench *workbench, int key G_GNUC_UNUSED)
{
    const Screen *screen = workbench_screen(workbench);
    const Command *help_command = workbench->interpreter->commands->help;
    if (screen->invocation->command == help_command) {
        workbench_go_back(workbench);
        return;
    }
    g_autoptr(Job) job = job_new();
    Invocation *invocation = invocation_new(help_command);
    g_autoptr(Result) of_commands = interpreter_run(workbench->interpreter, invocation, job, NULL);
    g_autoptr(Result) result = result_new();
    bindings_describe(result, screen->view);
    if (of_commands)
        g_ptr_array_add(result->tables, table_copy(result_table(of_commands, 0), NULL));
    workbench_show(workbench, invocation, result);
}

static const struct {
    int keys[TABS + 1]; /* ending in 0 */
    const char *names, *help;
    void (*act)(Workbench *workbench, int key);
} bindings[] = {
    {{'1', '2', '3', '4', '5', '6', '7', '8', '9'},
     "1-9",
     "go to a screen; again, to start it afresh",
     open_tab},
    {{INPUT_ENTER}, "Enter", "open what lies behind the row", open_row},
    {{'q', INPUT_ESCAPE}, "q Esc", "go back; Esc first clears a filter", go_back},
    {{'j', 'k', INPUT_DOWN, INPUT_UP}, "j k Down Up", "move a line", move_line},
    {{'h', 'l', INPUT_LEFT, INPUT_RIGHT},
     "h l Left Right",
     "move or scroll sideways; in a flow, walk",
     move_sideways},
    {{' ', INPUT_PAGE_DOWN, INPUT_PAGE_UP, CTRL_KEY('f'), CTRL_KEY('b'), CTRL_KEY('d'),
      CTRL_KEY('u')},
     "Space PgDn PgUp",
     "move a page; also Ctrl-F, Ctrl-B, Ctrl-D, Ctrl-U",
     move_page},
    {{'g', 'G', INPUT_HOME, INPUT_END},
     "g G Home End",
     "go to the first or last line",
     move_to_end},
    {{INPUT_TAB, INPUT_BACK_TAB}, "Tab", "go to the next pane", next_pane},
    {{'z'}, "z", "give the pane the whole screen", zoom},
    {{'/'}, "/", "filter as you type, by a regular expression", filter},
    {{'s', 'S'}, "s S", "sort by the next column; reverse", sort},
    {{'e'}, "e", "export the table, with secrets masked", export},
    {{':'}, ":", "type a command: Tab completes, Ctrl-R searches", command},
    {{'f'}, "f", "find sessions as you type, in plain words", find},
    {{'L'}, "L", "find more sessions like this one", find_similar},
    {{'x', 'X'}, "x X", "keep to this row's sessions, as a segment; clear it", segment},
    {{'!'}, "!", "edit the command that made this screen", edit_command},
    {{'r', CTRL_KEY('l')}, "r Ctrl-L", "run it again; redraw", reload},
    {{CTRL_KEY('c')}, "Ctrl-C", "cancel the work in progress", cancel},
    {{CTRL_KEY('z')}, "Ctrl-Z", "suspend", suspend},
    {{'?'}, "?", "this help", help},
    {{'Q'}, "Q", "quit", quit},
};

void bindings_describe(Result *result, const View *view)
{
    Table *table =
        result_add_table(result, "keys", COLUMNS(COLUMN("key"), COLUMN("does", .long_text = true)));
    table->no_headings = true;
    for (const ViewKey *key = view->keys; key && key->key; key++)
        if (!key->global)
            table_add(table, VALUES(table_printf(table, "%c", key->key),
                                    table_printf(table, "%s: %s", view->name, key->help)));
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++)
        table_add(table, VALUES(value_text(bindings[i].names), value_text(bindings[i].help)));
}

/* Adds to a command line those options of the screen that its command has too. */
static void inherit_screen_options(const Workbench *workbench, GString *line)
{
    g_autoptr(Invocation) next = workbench_parse(workbench, line->str);
    const GArray *options = workbench_screen(workbench)->invocation->options;
    for (size_t i = 0; i < options->len; i++) {
        const OptionValue *given = &g_array_index(options, OptionValue, i);
        if (!given->inherited && command_find_option(next->command, given->option->name))
            invocation_set(next, given->option->name, given->value);
    }
    g_autofree char *whole = invocation_to_line(next);
    g_string_printf(line, "%s ", whole);
}

/* For a ViewKey with `runs`. */
static void run_key_command(Workbench *workbench, const ViewKey *key)
{
    g_autoptr(GString) line = g_string_new(key->runs);
    if (strstr(key->runs, "{}")) {
        g_autoptr(Invocation) subject = subject_invocation(workbench);
        g_autofree char *session = first_argument(subject);
        if (!session) {
            workbench_set_status(workbench, false, NEEDS_SESSION_ROW);
            return;
        }
        double step = value_number(pane_cell(workbench_screen(workbench)->panes->pdata[0], "step"));
        g_string_replace(line, "{step}", small_printf("%.0f", fmax(step, 1)).text, 1);
        g_string_replace(line, "{}", session, 1);
    }
    if (key->inherits_options)
        inherit_screen_options(workbench, line);
    workbench_run_link(workbench, line->str);
}

/* For a ViewKey with `prompt`. */
static void prompt_key_command(Workbench *workbench, const ViewKey *key)
{
    g_autoptr(Invocation) row = row_invocation(workbench);
    g_autofree char *subject = first_argument(row);
    g_autoptr(GString) line = g_string_new(key->prompt);
    g_string_replace(line, "{}", subject ? subject : "", 1);
    if (key->inherits_options)
        inherit_screen_options(workbench, line);
    if (!key->argument_label)
        ask_command(workbench, line->str);
    else if (subject)
        ask_argument(workbench, key->argument_label, line->str);
}

/* For a ViewKey with `option`. `step` is 1 or -1. */
static void cycle_option(Workbench *workbench, const ViewKey *key, int step)
{
    const Screen *screen = workbench_screen(workbench);
    const char *value =
        screen->result ? result_cycle_value(screen->result, key->option, step) : NULL;
    if (value)
        workbench_reload(workbench, key, value);
    else if (!screen->loading)
        workbench_set_status(workbench, false, "there is no other --%s to show here", key->option);
}

static void handle_view_key(Workbench *workbench, const ViewKey *key, int step)
{
    Value link = pane_cell(workbench_screen(workbench)->source, key->link);
    g_autofree char *line = link.type == VALUE_TEXT ? g_strconcat(link.text, " ", NULL) : NULL;
    if (line && key->edits_link)
        ask_command(workbench, line);
    else if (line)
        workbench_run_link(workbench, link.text);
    else if (key->runs)
        run_key_command(workbench, key);
    else if (key->prompt)
        prompt_key_command(workbench, key);
    else if (key->option)
        cycle_option(workbench, key, step);
}

static void handle_mouse(Workbench *workbench, KeyEvent event)
{
    Screen *screen = workbench_screen(workbench);
    Pane *pane = screen_pane_at(screen, event.x, event.y);
    size_t tab = event.y == 0 ? chrome_tab_at(workbench, event.x) : 0;
    if (event.key == INPUT_CLICK && tab > 0) {
        open_tab(workbench, '0' + (int)tab);
    } else if (pane && event.key == INPUT_CLICK) {
        bool focused = screen->focus == pane;
        screen_focus(screen, pane);
        if (pane_click(pane, event.x, event.y) && focused)
            open_row(workbench, event.key);
    } else if (pane) {
        pane_move(pane, event.key == INPUT_WHEEL_UP ? -WHEEL_LINES : WHEEL_LINES, 0);
    }
}

void bindings_handle_key(Workbench *workbench, KeyEvent event)
{
    if (event.key == INPUT_OTHER || event.key == 0)
        return;
    g_clear_pointer(&workbench->status, g_free);
    workbench->quit_warned = workbench->quit_warned && event.key == 'Q';
    if (event.pasted && !workbench->prompt) /* pasted text is never taken as keys */
        ask_command(workbench, "");
    if (workbench->prompt) {
        prompt_actions_handle_key(workbench, event);
        return;
    }
    if (event.key >= INPUT_CLICK) {
        handle_mouse(workbench, event);
        return;
    }
    for (const ViewKey *key = workbench_screen(workbench)->view->keys; key && key->key; key++) {
        if ((event.key == key->key && !key->global) ||
            (key->option && event.key == g_ascii_toupper(key->key))) {
            handle_view_key(workbench, key, event.key == key->key ? 1 : -1);
            return;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++)
        for (const int *key = bindings[i].keys; *key; key++)
            if (*key == event.key)
                bindings[i].act(workbench, event.key);
}
