#include "tui/workbench.h"

#include "tui/prompt_actions.h"

#include <sys/eventfd.h>
#include <unistd.h>

enum { MAX_SCREENS = 64, POLL_INTERVAL_S = 1 };

Screen *workbench_screen(const Workbench *workbench)
{
    return workbench->stack->pdata[workbench->stack->len - 1];
}

void workbench_set_status(Workbench *workbench, bool is_error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *earlier = workbench->status;
    workbench->status = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    workbench->status_is_error = is_error;
}

Invocation *workbench_parse(const Workbench *workbench, const char *line)
{
    return line ? invocation_parse_line(workbench->interpreter->commands, line, NULL) : NULL;
}

static void show_error(Workbench *workbench, const GError *error)
{
    workbench_set_status(workbench, !error_is(error, ERROR_CANCELLED), "%s", error->message);
}

static void show_notes(Workbench *workbench, const Result *result)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    for (size_t i = 0; i < result->problems->len; i++)
        text_append_item(notes, "\n", result->problems->pdata[i]);
    for (size_t i = 0; i < result->notes->len; i++)
        text_append_item(notes, "\n", result->notes->pdata[i]);
    if (notes->len > 0)
        workbench_set_status(workbench, result->problems->len > 0, "%s", notes->str);
}

/* An idle interpreter, or else a new one, with the workbench's defaults and segment, and an empty
 * history. */
static Interpreter *acquire_interpreter(Workbench *workbench)
{
    const Interpreter *parent = workbench->interpreter;
    GPtrArray *idle = workbench->idle_interpreters;
    Interpreter *interpreter =
        idle->len > 0
            ? g_ptr_array_steal_index(idle, idle->len - 1)
            : interpreter_new(
                  parent->commands, parent->defaults,
                  (Frontend){.can_confirm = true, .stdin_in_use = true, .has_screens = true},
                  parent->cache);
    invocation_free(interpreter->defaults);
    interpreter->defaults = invocation_new(NULL);
    invocation_inherit(interpreter->defaults, parent->defaults);
    interpreter_set_segment(interpreter, parent->segment, parent->segment_path);
    g_ptr_array_set_size(interpreter->history, 0);
    return interpreter;
}

/* Takes the invocation. The worker has yet to be started. */
static Worker *new_worker(Workbench *workbench, Invocation *invocation)
{
    Interpreter *interpreter = acquire_interpreter(workbench);
    /* Only a mutating command can want the history: to save it. */
    const GPtrArray *history = workbench->interpreter->history;
    if (invocation->command && invocation->command->mutates)
        for (size_t i = 0; i < history->len; i++)
            g_ptr_array_add(interpreter->history, g_strdup(history->pdata[i]));
    Worker *worker = worker_new(invocation, interpreter, workbench->wake_fd);
    g_ptr_array_add(workbench->workers, worker);
    return worker;
}

static Worker *start_worker(Workbench *workbench, Invocation *invocation, bool add_to_history)
{
    Worker *worker = new_worker(workbench, invocation);
    worker->add_to_history = add_to_history;
    worker_start(worker);
    return worker;
}

/* Detaches a worker from its screen and cancels it. A mutating command is left to finish. */
static void abandon(Worker **worker)
{
    if (*worker && !(*worker)->invocation->command->mutates)
        job_cancel((*worker)->job);
    *worker = NULL;
}

/* Takes the invocation. */
static Screen *new_screen(const Workbench *workbench, Invocation *invocation)
{
    return screen_new(view_for(workbench->views, invocation), invocation);
}

/* Starts a worker to fill the screen. Takes the invocation. */
static void load(Workbench *workbench, Screen *screen, Invocation *invocation, OnError on_error,
                 bool add_to_history)
{
    abandon(&screen->loading);
    screen_show_partial(screen, NULL);
    screen->on_error = on_error;
    screen->loading = start_worker(workbench, invocation, add_to_history);
}

static bool is_tab(const Workbench *workbench, const Screen *screen)
{
    return screen->view->tab > 0 && workbench->tabs[screen->view->tab - 1] == screen;
}

/* Takes the screen off the stack, and frees it unless it is a tab's screen. */
static void dismiss(Workbench *workbench, Screen *screen)
{
    g_ptr_array_remove(workbench->stack, screen);
    if (is_tab(workbench, screen))
        return;
    abandon(&screen->loading);
    abandon(&screen->previewing);
    screen_free(screen);
}

static void push(Workbench *workbench, Screen *screen)
{
    g_ptr_array_remove(workbench->stack, screen);
    g_ptr_array_add(workbench->stack, screen);
    if (workbench->stack->len > MAX_SCREENS)
        dismiss(workbench, workbench->stack->pdata[0]);
    workbench->next_poll = 0;
}

/* Makes a digit lead to `screen`, which may be NULL. */
static void set_tab(Workbench *workbench, size_t tab, Screen *screen)
{
    Screen *earlier = workbench->tabs[tab - 1];
    workbench->tabs[tab - 1] = screen;
    /* The views of a menu lead to each other, so q must lead back. */
    bool stays =
        screen && screen->view->menu_item && g_ptr_array_find(workbench->stack, earlier, NULL);
    if (earlier && earlier != screen && !stays)
        dismiss(workbench, earlier);
}

void workbench_open_tab(Workbench *workbench, size_t tab)
{
    Screen *screen = workbench->tabs[tab - 1];

    if (!screen ||
        (workbench->stack->len > 0 && screen == workbench_screen(workbench) && !screen->loading)) {
        Invocation *invocation =
            workbench_parse(workbench, workbench->views->tabs[tab - 1]->tab_command);
        invocation_inherit(invocation, workbench->interpreter->defaults);
        screen = new_screen(workbench, invocation);
        load(workbench, screen, invocation_copy(invocation), ON_ERROR_SHOW, true);
    }
    push(workbench, screen);
    set_tab(workbench, tab, screen);
}

static void run_line(Workbench *workbench, const char *line, const Invocation *parent, bool typed)
{
    g_autoptr(GError) error = NULL;
    Invocation *invocation = invocation_parse_line(workbench->interpreter->commands, line, &error);
    if (!invocation) {
        show_error(workbench, error);
        return;
    }
    invocation_inherit(invocation, parent);
    if (invocation->command->mutates && !invocation->command->has_live_view) {
        start_worker(workbench, invocation, true);
        return;
    }
    Screen *screen = new_screen(workbench, invocation);
    screen->claims_tab = typed && screen->view->tab > 0;
    load(workbench, screen, invocation_copy(invocation), ON_ERROR_GO_BACK, true);
    push(workbench, screen);
}

void workbench_run_typed(Workbench *workbench, const char *line)
{
    run_line(workbench, line, workbench->interpreter->defaults, true);
}

void workbench_run_link(Workbench *workbench, const char *line)
{
    run_line(workbench, line, workbench_screen(workbench)->invocation, false);
}

void workbench_follow_link(Workbench *workbench, const char *line)
{
    Screen *screen = workbench_screen(workbench);
    Invocation *invocation = workbench_parse(workbench, line);
    if (!invocation)
        return;
    invocation_inherit(invocation, screen->invocation);
    load(workbench, screen, invocation, ON_ERROR_GO_BACK, true);
}

void workbench_clear_condition(Workbench *workbench)
{
    Screen *screen = workbench_screen(workbench);
    g_autoptr(Invocation) wider = invocation_copy(screen->invocation);
    invocation_drop_mutating_options(wider);
    invocation_drop_condition(wider);
    bool has_own = wider->options->len < screen->invocation->options->len && !screen->frozen;
    if (has_own && !interpreter_segment(workbench->interpreter, screen->invocation))
        load(workbench, screen, g_steal_pointer(&wider), ON_ERROR_GO_BACK, true);
    else
        workbench_run_typed(workbench, workbench->views->clear_segment);
}

void workbench_export(Workbench *workbench, Invocation *export)
{
    Screen *screen = workbench_screen(workbench);
    Worker *worker = new_worker(workbench, export);
    worker->displayed_result =
        result_ref(screen->focus == screen->preview ? screen->preview_result : screen->result);
    worker->add_to_history = !screen->frozen;
    worker_start(worker);
}

void workbench_show(Workbench *workbench, Invocation *invocation, Result *result)
{
    Screen *screen = new_screen(workbench, invocation);
    screen->frozen = true;
    screen_show(screen, result, NULL, false);
    push(workbench, screen);
}

void workbench_reload(Workbench *workbench, const ViewKey *key, const char *value)
{
    Screen *screen = workbench_screen(workbench);
    Invocation *invocation = invocation_copy(screen->invocation);
    invocation_drop_mutating_options(invocation);
    if (key)
        invocation_set(invocation, key->option, *value ? value : NULL);
    g_auto(GStrv) resets = g_strsplit(key && key->resets ? key->resets : "", " ", -1);
    for (char **option = resets; *option; option++)
        invocation_set(invocation, *option, NULL);
    load(workbench, screen, invocation, key ? ON_ERROR_GO_BACK : ON_ERROR_SHOW, key != NULL);
}

void workbench_search(Workbench *workbench, const char *text, bool again, bool final)
{
    Screen *screen = workbench_screen(workbench);
    Invocation *invocation =
        workbench->views->search(workbench->interpreter->commands, screen->invocation, text);
    invocation_inherit(invocation, screen->invocation);
    if (!again) {
        screen = new_screen(workbench, invocation_copy(invocation));
        push(workbench, screen);
    }
    screen->claims_tab = final;
    invocation->is_unfinished = !final;
    load(workbench, screen, invocation, ON_ERROR_GO_BACK, final);
}

void workbench_go_back(Workbench *workbench)
{
    if (workbench->stack->len == 1 && workbench_screen(workbench) == workbench->tabs[0]) {
        workbench_set_status(workbench, false, "this is the first screen; Q quits");
        return;
    }
    dismiss(workbench, workbench_screen(workbench));
    if (workbench->stack->len == 0)
        workbench_open_tab(workbench, 1);
    workbench->next_poll = 0;
}

/* The screens of the stack and of the tabs, each once. The caller frees the array. */
static GPtrArray *all_screens(const Workbench *workbench)
{
    GPtrArray *screens = g_ptr_array_copy(workbench->stack, NULL, NULL);
    for (size_t i = 0; i < TABS; i++)
        if (workbench->tabs[i] && !g_ptr_array_find(screens, workbench->tabs[i], NULL))
            g_ptr_array_add(screens, workbench->tabs[i]);
    return screens;
}

static void close_screens(Workbench *workbench)
{
    for (size_t tab = 1; tab <= TABS; tab++)
        set_tab(workbench, tab, NULL);
    while (workbench->stack->len > 0)
        dismiss(workbench, workbench_screen(workbench));
}

/* What an empty screen says about its command's failure. The caller frees the text. */
static char *failure_text(const Workbench *workbench, const View *view, const Worker *worker)
{
    if (error_is(worker->error, ERROR_CANCELLED))
        return g_strdup("Cancelled. Press r to run it again.");
    if (worker->revision == NO_REVISION && error_is(worker->error, ERROR_NO_DATA))
        return g_strdup(workbench->views->tabs[0]->empty_text); /* there is no workspace yet */
    g_autofree char *message = text_fit_pointed_line(
        worker->error->message, box_inside(terminal_area(workbench->terminal)).width);
    return g_strdup_printf("%s\n\nThis screen shows the result of :%s", message,
                           view->tab_command ? view->tab_command : view->commands);
}

static void on_load_failed(Workbench *workbench, Screen *screen, const Worker *worker)
{
    if (screen->on_error == ON_ERROR_SHOW) {
        g_autofree char *failure = failure_text(workbench, screen->view, worker);
        screen_show(screen, NULL, failure, false);
        screen->revision = worker->revision;
        screen->stale = worker->interpreter->segment != workbench->interpreter->segment;
        return;
    }
    show_error(workbench, worker->error);
    if (!screen->result && workbench->prompt_mode == PROMPT_FOR_SEARCH)
        g_clear_pointer(&workbench->prompt, prompt_close);
    if (!screen->result)
        dismiss(workbench, screen);
    if (workbench->stack->len == 0)
        workbench_open_tab(workbench, 1);
}

static void on_load_finished(Workbench *workbench, Screen *screen, const Worker *worker)
{
    screen->loading = NULL;
    if (screen->owns_status && screen == workbench_screen(workbench))
        g_clear_pointer(&workbench->status, g_free);
    screen->owns_status = false;
    screen_show_partial(screen, NULL);
    if (worker->error) {
        on_load_failed(workbench, screen, worker);
        return;
    }
    invocation_free(screen->invocation);
    screen->invocation = invocation_copy(worker->invocation);
    screen_show(screen, worker->result, NULL, screen->on_error == ON_ERROR_SHOW);
    screen->revision = worker->revision;
    screen->stale = worker->interpreter->segment != workbench->interpreter->segment;
    if (screen->claims_tab)
        set_tab(workbench, screen->view->tab, screen);
    screen->claims_tab = false;
    const Table *table = result_table(worker->result, 0);
    if (screen == workbench_screen(workbench) &&
        (worker->result->problems->len > 0 || (table && table->row_count > 0)))
        show_notes(workbench, worker->result);
}

/* If the command switched to another workspace, the workbench starts again on that one. */
static void follow_workspace_switch(Workbench *workbench, const Worker *worker)
{
    const OptionValue *workspace = invocation_option(worker->interpreter->defaults, "workspace");
    if (!workspace || workspace->inherited)
        return;
    invocation_set(workbench->interpreter->defaults, "workspace", workspace->value);
    close_screens(workbench);
    workbench_open_tab(workbench, 1);
}

/* A mutating command's table gets a screen, which has a pane for the notes. Without a table, or
 * with a live view, the notes go to the status line. */
static void show_mutation_result(Workbench *workbench, const Worker *worker)
{
    const Command *command = worker->invocation->command;
    const Table *table = result_table(worker->result, 0);
    bool gets_screen = table && table->row_count > 0 && !table->row_limit &&
                       !command->runs_commands && !workbench->prompt;
    if (gets_screen)
        workbench_show(workbench, invocation_copy(worker->invocation), worker->result);
    if (!gets_screen || command->has_live_view)
        show_notes(workbench, worker->result);
}

static void on_mutation_finished(Workbench *workbench, const Worker *worker)
{
    if (error_is(worker->error, ERROR_UNCONFIRMED)) {
        ask_to_confirm(workbench, worker->invocation, worker->error->message);
        return;
    }
    const Command *command = worker->invocation->command;
    bool outdates = !command->only_writes_file;
    if (command->sets_segment) {
        outdates =
            !worker->error && worker->interpreter->segment != workbench->interpreter->segment;
        if (outdates)
            interpreter_set_segment(workbench->interpreter, worker->interpreter->segment,
                                    worker->interpreter->segment_path);
    }
    g_autoptr(GPtrArray) screens = all_screens(workbench);
    for (size_t i = 0; i < screens->len; i++) {
        Screen *screen = screens->pdata[i];
        screen->stale |= outdates;
        if (screen->loading == worker)
            dismiss(workbench, screen);
    }
    if (workbench->stack->len == 0)
        workbench_open_tab(workbench, 1);
    workbench->next_poll = 0;
    follow_workspace_switch(workbench, worker);
    if (worker->error)
        show_error(workbench, worker->error);
    else
        show_mutation_result(workbench, worker);
}

/* Marks the screen in view as stale if the sessions have changed. Returns whether to redraw. */
static bool on_poll_finished(Workbench *workbench, const Worker *worker)
{
    workbench->poller = NULL;
    Screen *screen = workbench_screen(workbench);
    if (!g_str_equal(interpreter_workspace_path(workbench->interpreter, worker->invocation),
                     interpreter_workspace_path(workbench->interpreter, screen->invocation)))
        return false;
    bool changed = workbench->facts.simulated != worker->facts.simulated ||
                   workbench->facts.contents != worker->facts.contents;
    workbench->facts = worker->facts;
    /* Not !=, since a poll that began before the screen's command may have seen an older
     * revision. */
    screen->stale |= !screen->loading && worker->revision > screen->revision;
    return changed || (screen->stale && !screen->frozen);
}

/* Returns whether there is something new to draw. */
static bool on_worker_finished(Workbench *workbench, const Worker *worker)
{
    const GPtrArray *history = worker->interpreter->history;
    for (size_t i = worker->history_before; i < history->len; i++)
        g_ptr_array_add(workbench->interpreter->history, g_strdup(history->pdata[i]));
    if (!worker->invocation->command)
        return on_poll_finished(workbench, worker);
    if (worker->invocation->command->mutates) {
        on_mutation_finished(workbench, worker);
        return true;
    }
    g_autoptr(GPtrArray) screens = all_screens(workbench);
    for (size_t i = 0; i < screens->len; i++) {
        Screen *screen = screens->pdata[i];
        if (screen->loading == worker) {
            on_load_finished(workbench, screen, worker);
            break;
        }
        if (screen->previewing == worker) {
            screen->previewing = NULL;
            if (!job_cancelled(worker->job))
                screen_show_preview(screen, worker->result,
                                    worker->error ? worker->error->message : NULL);
        }
    }
    return true;
}

static void recycle_worker(Workbench *workbench, Worker *worker)
{
    Interpreter *interpreter = worker->interpreter;
    worker_free(worker);
    g_ptr_array_add(workbench->idle_interpreters, interpreter);
}

/* Shows what the running command of the screen in view has so far. Returns whether to redraw. */
static bool collect_partial_result(Workbench *workbench)
{
    Screen *screen = workbench_screen(workbench);
    g_autoptr(Result) partial = screen->loading && !screen->loading->done
                                    ? job_take_partial_result(screen->loading->job)
                                    : NULL;
    if (!partial)
        return false;
    show_notes(workbench, partial);
    screen->owns_status = true;
    if (partial->tables->len > 0)
        screen_show_partial(screen, partial);
    return true;
}

bool workbench_collect_results(Workbench *workbench)
{
    eventfd_read(workbench->wake_fd, &(eventfd_t){0});
    bool changed = collect_partial_result(workbench);
    for (unsigned i = 0; i < workbench->workers->len;) {
        Worker *worker = workbench->workers->pdata[i];
        if (!worker->done) {
            i++;
            continue;
        }
        g_ptr_array_remove_index(workbench->workers, i);
        changed |= on_worker_finished(workbench, worker);
        recycle_worker(workbench, worker);
    }
    return changed;
}

Worker *workbench_awaited_worker(const Workbench *workbench)
{
    g_autoptr(GPtrArray) screens = all_screens(workbench);
    if (workbench_screen(workbench)->loading)
        return workbench_screen(workbench)->loading;
    for (size_t i = workbench->workers->len; i-- > 0;) {
        Worker *worker = workbench->workers->pdata[i];
        bool awaited = worker->invocation->command && worker->invocation->command->mutates;
        for (size_t k = 0; k < screens->len; k++)
            awaited |= ((const Screen *)screens->pdata[k])->loading == worker;
        if (awaited)
            return worker;
    }
    return NULL;
}

/* One preview runs at a time, so holding a key down piles nothing up. */
static void update_preview(Workbench *workbench, Screen *screen)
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
    Invocation *invocation = workbench_parse(workbench, wanted);
    if (!invocation) {
        screen_show_preview(screen, NULL, NULL);
        return;
    }
    invocation_inherit(invocation, screen->invocation);
    screen->previewing = start_worker(workbench, invocation, false);
}

void workbench_tick(Workbench *workbench)
{
    Screen *screen = workbench_screen(workbench);
    if (screen->stale && !screen->frozen && !screen->loading &&
        !(workbench->prompt && workbench->prompt_mode != PROMPT_FOR_COMMAND))
        workbench_reload(workbench, NULL, NULL);
    if (!screen->loading)
        update_preview(workbench, screen);
    if (!workbench->poller && clock_seconds() >= workbench->next_poll) {
        Invocation *poll = invocation_new(NULL);
        invocation_inherit(poll, screen->invocation);
        workbench->poller = new_worker(workbench, poll);
        workbench->poller->facts = workbench->facts;
        worker_start(workbench->poller);
        workbench->next_poll = clock_seconds() + POLL_INTERVAL_S;
    }
}

void workbench_init(Workbench *workbench, Interpreter *interpreter, const ViewTable *views,
                    Terminal *terminal)
{
    *workbench = (Workbench){.interpreter = interpreter,
                             .views = views,
                             .terminal = terminal,
                             .stack = g_ptr_array_new(),
                             .workers = g_ptr_array_new(),
                             .idle_interpreters =
                                 g_ptr_array_new_with_free_func((GDestroyNotify)interpreter_free),
                             .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    workbench_open_tab(workbench, 1);
}

void workbench_clear(Workbench *workbench)
{
    close_screens(workbench);
    for (size_t i = 0; i < workbench->workers->len; i++)
        job_cancel(((Worker *)workbench->workers->pdata[i])->job);
    for (size_t i = 0; i < workbench->workers->len; i++)
        recycle_worker(workbench, workbench->workers->pdata[i]);
    g_ptr_array_unref(workbench->workers);
    g_ptr_array_unref(workbench->idle_interpreters);
    g_ptr_array_unref(workbench->stack);
    g_clear_pointer(&workbench->prompt, prompt_close);
    g_free(workbench->prompt_saved);
    g_free(workbench->status);
    close(workbench->wake_fd);
}
