#include "shell/desk.h"

#include "shell/questions.h"

#include <sys/eventfd.h>
#include <unistd.h>

enum { MOST_SCREENS = 64, LOOK_INTERVAL_S = 1 };

Screen *desk_screen(const Desk *desk)
{
    return desk->stack->pdata[desk->stack->len - 1];
}

void desk_say(Desk *desk, bool alarming, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *earlier = desk->message;
    desk->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    desk->alarming = alarming;
}

static void say_notes(Desk *desk, const Result *result)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    for (size_t i = 0; i < result->problems->len; i++)
        text_append_item(notes, "\n", result->problems->pdata[i]);
    for (size_t i = 0; i < result->notes->len; i++)
        text_append_item(notes, "\n", result->notes->pdata[i]);
    if (notes->len > 0)
        desk_say(desk, result->problems->len > 0, "%s", notes->str);
}

/* Takes the invocation. The task has yet to be started. */
static Task *new_task(Desk *desk, Invocation *invocation)
{
    Sitting *sitting = desk->spare->len > 0
                           ? g_ptr_array_steal_index(desk->spare, desk->spare->len - 1)
                           : sitting_new(invocation, (Front){.asks = true, .owns_input = true},
                                         desk->sitting->shelf);
    invocation_free(sitting->defaults);
    sitting->defaults = invocation_new(NULL);
    invocation_inherit(sitting->defaults, desk->sitting->defaults);
    g_ptr_array_set_size(sitting->history, 0);
    for (size_t i = 0;
         invocation->command && invocation->command->acts && i < desk->sitting->history->len; i++)
        g_ptr_array_add(sitting->history, g_strdup(desk->sitting->history->pdata[i]));
    Task *task = task_new(invocation, sitting, desk->wake);
    g_ptr_array_add(desk->tasks, task);
    return task;
}

static Task *start_task(Desk *desk, Invocation *invocation, bool remembered)
{
    Task *task = new_task(desk, invocation);
    task->remembered = remembered;
    task_start(task);
    return task;
}

/* A command that acts goes on without its screen. */
static void abandon(Task **task)
{
    if (*task && !(*task)->invocation->command->acts)
        job_cancel((*task)->job);
    *task = NULL;
}

static void load(Desk *desk, Screen *screen, Invocation *invocation, FailureManner on_failure,
                 bool remembered)
{
    abandon(&screen->loading);
    screen_show_interim(screen, NULL);
    screen->on_failure = on_failure;
    screen->loading = start_task(desk, invocation, remembered);
}

static bool is_tab(const Desk *desk, const Screen *screen)
{
    return screen->view->tab > 0 && desk->tabs[screen->view->tab - 1] == screen;
}

/* Takes it off the stack, and frees it unless a digit leads to it. */
static void dismiss(Desk *desk, Screen *screen)
{
    g_ptr_array_remove(desk->stack, screen);
    if (is_tab(desk, screen))
        return;
    abandon(&screen->loading);
    abandon(&screen->previewing);
    screen_free(screen);
}

static void push(Desk *desk, Screen *screen)
{
    g_ptr_array_remove(desk->stack, screen);
    g_ptr_array_add(desk->stack, screen);
    if (desk->stack->len > MOST_SCREENS)
        dismiss(desk, desk->stack->pdata[0]);
    desk->next_look = 0;
}

/* `screen` may be NULL. */
static void set_tab(Desk *desk, size_t tab, Screen *screen)
{
    Screen *earlier = desk->tabs[tab - 1];
    desk->tabs[tab - 1] = screen;
    if (earlier && earlier != screen)
        dismiss(desk, earlier);
}

void desk_open_tab(Desk *desk, size_t tab)
{
    Screen *screen = desk->tabs[tab - 1];
    /* Its own digit takes a screen back to how it starts. */
    if (!screen || (desk->stack->len > 0 && screen == desk_screen(desk) && !screen->loading)) {
        Invocation *invocation = invocation_parse_line(views_by_tab[tab - 1]->opening, NULL);
        invocation_inherit(invocation, desk->sitting->defaults);
        screen = screen_new(invocation);
        load(desk, screen, invocation_copy(invocation), FAILURE_SHOWN, true);
    }
    push(desk, screen);
    set_tab(desk, tab, screen);
}

static void run_line(Desk *desk, const char *line, const Invocation *parent, bool typed)
{
    g_autoptr(GError) error = NULL;
    Invocation *invocation = invocation_parse_line(line, &error);
    if (!invocation) {
        desk_say(desk, true, "%s", error->message);
        return;
    }
    invocation_inherit(invocation, parent);
    if (invocation->command->acts && !invocation->command->watched) {
        start_task(desk, invocation, true);
        return;
    }
    Screen *screen = screen_new(invocation);
    screen->claims_tab = typed && screen->view->tab > 0;
    load(desk, screen, invocation_copy(invocation), FAILURE_UNDONE, true);
    push(desk, screen);
}

void desk_run_typed(Desk *desk, const char *line)
{
    run_line(desk, line, desk->sitting->defaults, true);
}

void desk_run_link(Desk *desk, const char *line)
{
    run_line(desk, line, desk_screen(desk)->invocation, false);
}

void desk_export(Desk *desk, Invocation *export)
{
    Screen *screen = desk_screen(desk);
    Task *task = new_task(desk, export);
    task->shown = result_ref(screen->focus == screen->preview ? screen->previewed : screen->result);
    task->remembered = !screen->frozen;
    task_start(task);
}

void desk_show(Desk *desk, Invocation *invocation, Result *result)
{
    Screen *screen = screen_new(invocation);
    screen->frozen = true;
    screen_show(screen, result, NULL, false);
    push(desk, screen);
}

void desk_reload(Desk *desk, const ViewKey *key, const char *value)
{
    Screen *screen = desk_screen(desk);
    Invocation *invocation = invocation_copy(screen->invocation);
    invocation_drop_once(invocation);
    if (key)
        invocation_set(invocation, key->option, value);
    g_auto(GStrv) resets = g_strsplit(key && key->resets ? key->resets : "", " ", -1);
    for (char **option = resets; *option; option++)
        invocation_set(invocation, *option, NULL);
    load(desk, screen, invocation, key ? FAILURE_UNDONE : FAILURE_SHOWN, key != NULL);
}

void desk_search(Desk *desk, const char *text, bool again, bool final)
{
    Screen *screen = desk_screen(desk);
    Invocation *invocation = screen->invocation->command == &find_command
                                 ? invocation_copy(screen->invocation)
                                 : invocation_new(&find_command);
    invocation_inherit(invocation, screen->invocation);
    invocation_set(invocation, "like", NULL);
    g_ptr_array_set_size(invocation->arguments, 0);
    g_ptr_array_add(invocation->arguments, g_strdup(text));
    if (!again) {
        screen = screen_new(invocation_copy(invocation));
        push(desk, screen);
    }
    screen->claims_tab = final;
    load(desk, screen, invocation, FAILURE_UNDONE, final);
}

void desk_go_back(Desk *desk)
{
    if (desk->stack->len == 1 && desk_screen(desk) == desk->tabs[0]) {
        desk_say(desk, false, "this is the first screen; Q quits");
        return;
    }
    dismiss(desk, desk_screen(desk));
    if (desk->stack->len == 0)
        desk_open_tab(desk, 1);
    desk->next_look = 0;
}

/* Every screen once; the caller frees the array. */
static GPtrArray *all_screens(const Desk *desk)
{
    GPtrArray *screens = g_ptr_array_copy(desk->stack, NULL, NULL);
    for (size_t i = 0; i < TABS; i++)
        if (desk->tabs[i] && !g_ptr_array_find(screens, desk->tabs[i], NULL))
            g_ptr_array_add(screens, desk->tabs[i]);
    return screens;
}

static void close_screens(Desk *desk)
{
    for (size_t tab = 1; tab <= TABS; tab++)
        set_tab(desk, tab, NULL);
    while (desk->stack->len > 0)
        dismiss(desk, desk_screen(desk));
}

static void take_failure(Desk *desk, Screen *screen, const Task *task)
{
    if (screen->on_failure == FAILURE_SHOWN) {
        g_autofree char *failure =
            view_explain(screen->view, task->error, task->revision == NO_REVISION);
        screen_show(screen, NULL, failure, false);
        screen->revision = task->revision;
        return;
    }
    desk_say(desk, !error_is(task->error, ERROR_CANCELLED), "%s", task->error->message);
    if (!screen->result && desk->asking == ASKING_SEARCH)
        g_clear_pointer(&desk->prompt, prompt_close);
    if (!screen->result)
        dismiss(desk, screen);
    if (desk->stack->len == 0)
        desk_open_tab(desk, 1);
}

static void take_result(Desk *desk, Screen *screen, const Task *task)
{
    screen->loading = NULL;
    if (screen->announced && screen == desk_screen(desk))
        g_clear_pointer(&desk->message, g_free);
    screen->announced = false;
    screen_show_interim(screen, NULL);
    if (task->error) {
        take_failure(desk, screen, task);
        return;
    }
    invocation_free(screen->invocation);
    screen->invocation = invocation_copy(task->invocation);
    screen_show(screen, task->result, NULL, screen->on_failure == FAILURE_SHOWN);
    screen->revision = task->revision;
    if (screen->claims_tab)
        set_tab(desk, screen->view->tab, screen);
    screen->claims_tab = false;
    const Table *main = result_table(task->result, 0);
    if (screen == desk_screen(desk) &&
        (task->result->problems->len > 0 || (main && main->row_count > 0)))
        say_notes(desk, task->result);
}

static void take_action(Desk *desk, const Task *task)
{
    if (error_is(task->error, ERROR_UNCONFIRMED)) {
        ask_to_confirm(desk, task->invocation, task->error->message);
        return;
    }
    const Command *command = task->invocation->command;
    g_autoptr(GPtrArray) screens = all_screens(desk);
    bool changes =
        command != &export_command && command != &report_command && command != &history_command;
    for (size_t i = 0; i < screens->len; i++) {
        Screen *screen = screens->pdata[i];
        screen->stale |= changes;
        if (screen->loading == task)
            dismiss(desk, screen);
    }
    if (desk->stack->len == 0)
        desk_open_tab(desk, 1);
    desk->next_look = 0;
    const Setting *moved = invocation_setting(task->sitting->defaults, "workspace");
    if (moved && !moved->inherited) {
        invocation_set(desk->sitting->defaults, "workspace", moved->value);
        close_screens(desk);
        desk_open_tab(desk, 1);
    }
    const Table *main = result_table(task->result, 0);
    if (task->error)
        desk_say(desk, !error_is(task->error, ERROR_CANCELLED), "%s", task->error->message);
    else if (main && main->row_count > 0 && !main->glimpse && !command->leads && !desk->prompt)
        desk_show(desk, invocation_copy(task->invocation), task->result);
    else if (!command->watched)
        say_notes(desk, task->result);
    if (!task->error && command->watched)
        say_notes(desk, task->result);
}

static bool take_look(Desk *desk, const Task *task)
{
    desk->looking = NULL;
    Screen *screen = desk_screen(desk);
    if (!g_str_equal(sitting_path(desk->sitting, task->invocation),
                     sitting_path(desk->sitting, screen->invocation)))
        return false;
    bool changed = desk->simulated != task->simulated;
    desk->simulated = task->simulated;
    /* A look that began before the screen's command ended may be behind it. */
    screen->stale |= !screen->loading && task->revision > screen->revision;
    return changed || (screen->stale && !screen->frozen);
}

/* Returns whether there is something new to draw. */
static bool take(Desk *desk, const Task *task)
{
    const GPtrArray *history = task->sitting->history;
    for (size_t i = task->history_before; i < history->len; i++)
        g_ptr_array_add(desk->sitting->history, g_strdup(history->pdata[i]));
    if (!task->invocation->command)
        return take_look(desk, task);
    if (task->invocation->command->acts) {
        take_action(desk, task);
        return true;
    }
    g_autoptr(GPtrArray) screens = all_screens(desk);
    for (size_t i = 0; i < screens->len; i++) {
        Screen *screen = screens->pdata[i];
        if (screen->loading == task) {
            take_result(desk, screen, task);
            break;
        }
        if (screen->previewing == task) {
            screen->previewing = NULL;
            if (!job_cancelled(task->job))
                screen_show_preview(screen, task->result,
                                    task->error ? task->error->message : NULL);
        }
    }
    return true;
}

static void retire(Desk *desk, Task *task)
{
    Sitting *sitting = task->sitting;
    task_free(task);
    g_ptr_array_add(desk->spare, sitting);
}

static bool take_published(Desk *desk)
{
    Screen *screen = desk_screen(desk);
    g_autoptr(Result) interim =
        screen->loading && !screen->loading->done ? job_take_published(screen->loading->job) : NULL;
    if (!interim)
        return false;
    say_notes(desk, interim);
    screen->announced = true;
    if (interim->tables->len > 0)
        screen_show_interim(screen, interim);
    return true;
}

bool desk_collect(Desk *desk)
{
    eventfd_read(desk->wake, &(eventfd_t){0});
    bool changed = take_published(desk);
    for (unsigned i = 0; i < desk->tasks->len;) {
        Task *task = desk->tasks->pdata[i];
        if (!task->done) {
            i++;
            continue;
        }
        g_ptr_array_remove_index(desk->tasks, i);
        changed |= take(desk, task);
        retire(desk, task);
    }
    return changed;
}

Task *desk_busy(const Desk *desk)
{
    g_autoptr(GPtrArray) screens = all_screens(desk);
    if (desk_screen(desk)->loading)
        return desk_screen(desk)->loading;
    for (size_t i = desk->tasks->len; i-- > 0;) {
        Task *task = desk->tasks->pdata[i];
        bool awaited = task->invocation->command && task->invocation->command->acts;
        for (size_t k = 0; k < screens->len; k++)
            awaited |= ((const Screen *)screens->pdata[k])->loading == task;
        if (awaited)
            return task;
    }
    return NULL;
}

/* One preview runs at a time, so holding a key down piles nothing up. */
static void tend_preview(Desk *desk, Screen *screen)
{
    const char *wanted = screen_wanted_preview(screen);
    if (g_strcmp0(wanted, screen->preview_line) == 0 || screen->preview->box.width == 0)
        return;
    g_clear_pointer(&screen->preview_line, g_free);
    if (screen->previewing) {
        job_cancel(screen->previewing->job);
        return;
    }
    screen->preview_line = g_strdup(wanted);
    Invocation *invocation = wanted ? invocation_parse_line(wanted, NULL) : NULL;
    if (!invocation) {
        screen_show_preview(screen, NULL, NULL);
        return;
    }
    invocation_inherit(invocation, screen->invocation);
    screen->previewing = start_task(desk, invocation, false);
}

void desk_tend(Desk *desk)
{
    Screen *screen = desk_screen(desk);
    if (screen->stale && !screen->frozen && !screen->loading &&
        !(desk->prompt && desk->asking != ASKING_COMMAND))
        desk_reload(desk, NULL, NULL);
    if (!screen->loading)
        tend_preview(desk, screen);
    if (!desk->looking && clock_seconds() >= desk->next_look) {
        Invocation *look = invocation_new(NULL);
        invocation_inherit(look, screen->invocation);
        desk->looking = start_task(desk, look, false);
        desk->next_look = clock_seconds() + LOOK_INTERVAL_S;
    }
}

void desk_init(Desk *desk, Sitting *sitting, Terminal *terminal)
{
    *desk = (Desk){.sitting = sitting,
                   .terminal = terminal,
                   .stack = g_ptr_array_new(),
                   .tasks = g_ptr_array_new(),
                   .spare = g_ptr_array_new_with_free_func((GDestroyNotify)sitting_free),
                   .wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    desk_open_tab(desk, 1);
}

void desk_clear(Desk *desk)
{
    close_screens(desk);
    for (size_t i = 0; i < desk->tasks->len; i++)
        job_cancel(((Task *)desk->tasks->pdata[i])->job);
    for (size_t i = 0; i < desk->tasks->len; i++)
        retire(desk, desk->tasks->pdata[i]);
    g_ptr_array_unref(desk->tasks);
    g_ptr_array_unref(desk->spare);
    g_ptr_array_unref(desk->stack);
    g_clear_pointer(&desk->prompt, prompt_close);
    g_free(desk->set_aside);
    g_free(desk->message);
    close(desk->wake);
}
