#include "tui/chrome.h"

#include "cli/progress_bar.h"
#include "tui/box.h"

enum { MAX_MESSAGE_ROWS = 8, MIN_WIDTH_FOR_NAME = 104, MIN_WIDTH_FOR_TAB_NAMES = 80 };

#define PROGRESS_DELAY_S 0.15 /* work that ends sooner shows no progress */

/* The digit that led to the screen in view, or to the one that it was opened from. */
static size_t current_tab(const Workbench *workbench)
{
    for (size_t i = workbench->stack->len; i-- > 0;) {
        const Screen *screen = workbench->stack->pdata[i];
        if (screen->view->tab > 0)
            return screen->view->tab;
    }
    return 0;
}

static SmallString tab_label(const Workbench *workbench, size_t tab, int width)
{
    bool named = width >= MIN_WIDTH_FOR_TAB_NAMES || tab == current_tab(workbench);
    return small_printf("%zu%s%s", tab, named ? " " : "",
                        named ? workbench->views->tabs[tab - 1]->name : "");
}

/* The column of a tab's label. */
static int tab_start(const Workbench *workbench, size_t tab, int width)
{
    int x = width >= MIN_WIDTH_FOR_NAME ? (int)strlen(" actlex   ") : 1;
    for (size_t before = 1; before < tab; before++)
        x += text_width(tab_label(workbench, before, width).text) +
             (width >= MIN_WIDTH_FOR_NAME || width < MIN_WIDTH_FOR_TAB_NAMES ? 2 : 1);
    return x;
}

size_t chrome_tab_at(const Workbench *workbench, int x)
{
    int width = terminal_area(workbench->terminal).width;
    for (size_t tab = 1; tab <= TABS; tab++)
        if (x >= tab_start(workbench, tab, width) && x < tab_start(workbench, tab + 1, width))
            return tab;
    return 0;
}

static void draw_tabs(const Workbench *workbench, Canvas *canvas)
{
    if (canvas->width >= MIN_WIDTH_FOR_NAME)
        canvas_text(canvas, 1, 0, canvas->width, STYLE_STRONG, "actlex");
    for (size_t tab = 1; tab <= TABS; tab++) {
        int x = tab_start(workbench, tab, canvas->width);
        int end = canvas_text(canvas, x, 0, canvas->width - x, STYLE_PLAIN,
                              tab_label(workbench, tab, canvas->width).text);
        canvas_put(canvas, x, 0, STYLE_TITLE, (gunichar)('0' + tab));
        if (tab == current_tab(workbench))
            canvas_select(canvas, x - 1, 0, end - x + 2);
    }
}

/* Draws the workspace's name and any --where. Returns the column after them. */
static int draw_workspace_name(const Workbench *workbench, Canvas *canvas, int y, int width)
{
    const Screen *screen = workbench_screen(workbench);
    g_autofree char *name =
        g_path_get_basename(interpreter_workspace_path(workbench->interpreter, screen->invocation));
    const char *condition = invocation_value(screen->invocation, "where");
    int x = canvas_text(canvas, 1, y, width - 12, STYLE_STRONG, name);
    if (workbench->simulated)
        x = canvas_text(canvas, x, y, width - x, STYLE_MARK, " simulated");
    if (condition)
        x = canvas_text(canvas, canvas_text(canvas, x, y, width - x, STYLE_DIM, " where "), y,
                        width - x - 7, STYLE_PLAIN, condition);
    return x;
}

/* Draws a key and its meaning to the left of `*end`, which it moves, if they fit after `start`. */
static void draw_hint(Canvas *canvas, int y, int start, int *end, const char *key,
                      const char *meaning)
{
    int x = *end - text_width(key) - text_width(meaning) - 3;
    if (x < start)
        return;
    canvas_text(canvas, canvas_text(canvas, x + 2, y, canvas->width, STYLE_TITLE, key) + 1, y,
                canvas->width, STYLE_DIM, meaning);
    *end = x;
}

static void draw_status(const Workbench *workbench, Canvas *canvas, int y)
{
    const Screen *screen = workbench_screen(workbench);
    const Worker *worker = workbench_awaited_worker(workbench);
    bool waiting = worker && clock_seconds() - worker->started > PROGRESS_DELAY_S;
    int end = canvas->width - 1;
    if (waiting) {
        JobProgress progress = job_progress(worker->job);
        if (job_cancelled(worker->job))
            g_strlcpy(progress.stage, "cancelling", sizeof progress.stage);
        int start = progress_bar_draw(canvas, 1, y, canvas->width - 18, &progress);
        draw_hint(canvas, y, start, &end, "Ctrl-C", "cancel");
        return;
    }
    int start = draw_workspace_name(workbench, canvas, y, canvas->width / 2);
    draw_hint(canvas, y, start, &end, "?", "help");
    draw_hint(canvas, y, start, &end, workbench->stack->len > 1 ? "q" : "Q",
              workbench->stack->len > 1 ? "back" : "quit");
    draw_hint(canvas, y, start, &end, ":", "command");
    for (const ViewKey *key = screen->view->keys; key && key->key; key++)
        draw_hint(canvas, y, start, &end, (char[]){key->key, '\0'}, key->hint);
    draw_hint(canvas, y, start, &end, "/", "filter");
    if (screen->panes->len > 1 || screen->preview_result)
        draw_hint(canvas, y, start, &end, "Tab", "pane");
    draw_hint(canvas, y, start, &end, "e", "export");
}

/* Draws the status message in rows that it takes from the bottom of `area`. */
static void draw_message(const Workbench *workbench, Canvas *canvas, Rect *area)
{
    g_autoptr(Canvas) sheet = canvas_new(canvas->width - 2);
    int rows = canvas_write(
        sheet, 0, 0, sheet->width,
        (TextStyle){.style = workbench->status_is_error ? STYLE_ALERT : STYLE_PLAIN, .wrap = true},
        workbench->status);
    rows = MIN(rows, MIN(MAX_MESSAGE_ROWS, area->height / 2));
    area->height -= rows;
    canvas_copy(canvas, (Rect){1, area->y + area->height, sheet->width, rows}, sheet, 0, 0);
}

int chrome_draw(Workbench *workbench, Canvas *canvas, int height)
{
    Screen *screen = workbench_screen(workbench);
    /* The prompt covers the status line, unless that shows a command's progress. */
    bool both = workbench->prompt && workbench_awaited_worker(workbench);
    Rect area = {0, 1, canvas->width, MAX(height - 2 - both, 0)};
    draw_tabs(workbench, canvas);
    if (workbench->status)
        draw_message(workbench, canvas, &area);
    screen_draw(screen, canvas, area);
    if (screen->stale && !screen->frozen && screen->result)
        canvas_text(canvas, MAX(canvas->width - 15, 0), 1, 13, STYLE_ALERT, " out of date ");
    draw_status(workbench, canvas, height - 1 - both);
    return workbench->prompt ? prompt_draw(workbench->prompt, canvas, height - 1) : -1;
}
