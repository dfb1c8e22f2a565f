#include "tui/chrome.h"

#include "cli/progress_bar.h"
#include "tui/box.h"

enum { MAX_MESSAGE_ROWS = 8 };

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

/* A screen that the workspace cannot fill is left out of the tab bar, unless it is in view. */
static bool is_offered(const Workbench *workbench, size_t tab)
{
    unsigned needs = workbench->views->tabs[tab - 1]->needs;
    unsigned contents = workbench->facts.contents;
    return !needs || !contents || (needs & contents) || tab == current_tab(workbench);
}

typedef struct {
    SmallString labels[TABS]; /* empty for a tab that is left out */
    int starts[TABS + 1];     /* the last is the column after the bar */
} TabBar;

typedef enum { TABS_WITH_TITLE, TABS_SPACED, TABS_CLOSE, TABS_SHORT, TABS_AS_DIGITS } TabStyle;

static TabBar tab_bar_in(const Workbench *workbench, TabStyle style)
{
    TabBar bar = {.starts = {style == TABS_WITH_TITLE ? (int)strlen(" actlex   ") : 1}};
    for (size_t i = 0; i < TABS; i++) {
        const View *view = workbench->views->tabs[i];
        const char *name = style >= TABS_SHORT && view->short_name ? view->short_name : view->name;
        bool named = style != TABS_AS_DIGITS || i + 1 == current_tab(workbench);
        bar.starts[i + 1] = bar.starts[i];
        if (!is_offered(workbench, i + 1))
            continue;
        bar.labels[i] = small_printf("%zu%s%s", i + 1, named ? " " : "", named ? name : "");
        bar.starts[i + 1] +=
            text_width(bar.labels[i].text) + (style == TABS_CLOSE || style == TABS_SHORT ? 1 : 2);
    }
    return bar;
}

/* The fullest tab bar that fits. */
static TabBar tab_bar(const Workbench *workbench, int width)
{
    TabStyle style = TABS_WITH_TITLE;
    while (style < TABS_AS_DIGITS && tab_bar_in(workbench, style).starts[TABS] > width + 1)
        style++;
    return tab_bar_in(workbench, style);
}

size_t chrome_tab_at(const Workbench *workbench, int x)
{
    TabBar bar = tab_bar(workbench, terminal_area(workbench->terminal).width);
    for (size_t i = 0; i < TABS; i++)
        if (x >= bar.starts[i] && x < bar.starts[i + 1])
            return i + 1;
    return 0;
}

static void draw_tabs(const Workbench *workbench, Canvas *canvas)
{
    TabBar bar = tab_bar(workbench, canvas->width);
    if (bar.starts[0] > 1)
        canvas_text(canvas, 1, 0, canvas->width, STYLE_STRONG, "actlex");
    for (size_t i = 0; i < TABS; i++) {
        if (!*bar.labels[i].text)
            continue;
        int x = bar.starts[i];
        int end = canvas_text(canvas, x, 0, canvas->width - x, STYLE_PLAIN, bar.labels[i].text);
        canvas_put(canvas, x, 0, STYLE_TITLE, (gunichar)('1' + i));
        if (i + 1 == current_tab(workbench))
            canvas_select(canvas, x - 1, 0, end - x + 2);
    }
}

/* Draws the keys that lead to the other views of a family, in a row from the top of `area`. */
static void draw_menu(const View *view, Canvas *canvas, Rect *area)
{
    int y = rect_take_top(area, 1).y;
    int x = 1;
    for (const ViewKey *key = view->keys; key->key; key++) {
        if (!key->in_menu)
            continue;
        bool current = g_str_equal(key->hint, view->menu_item);
        canvas_put(canvas, x, y, STYLE_TITLE, (gunichar)key->key);
        x = canvas_text(canvas, x + 2, y, canvas->width - x - 2, current ? STYLE_MARK : STYLE_DIM,
                        key->hint) +
            3;
    }
}

/* Draws the workspace's name and the screen's own condition. Returns the column after them. */
static int draw_workspace_name(const Workbench *workbench, Canvas *canvas, int y, int width)
{
    const Screen *screen = workbench_screen(workbench);
    g_autofree char *name =
        g_path_get_basename(interpreter_workspace_path(workbench->interpreter, screen->invocation));
    g_autoptr(GPtrArray) terms = condition_terms_new();
    condition_add_options(terms, screen->invocation, OPTIONS_ALL);
    g_autofree char *condition = condition_text(terms);
    int x = canvas_text(canvas, 1, y, width - 12, STYLE_STRONG, name);
    if (workbench->facts.simulated)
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
    if (screen->view->enter_hint)
        draw_hint(canvas, y, start, &end, "Enter", screen->view->enter_hint);
    else
        draw_hint(canvas, y, start, &end, ":", "command");
    for (const ViewKey *key = screen->view->keys; key && key->key; key++)
        if (!key->in_menu)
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
    g_autofree char *message = text_fit_pointed_line(workbench->status, sheet->width);
    int rows = canvas_write(
        sheet, 0, 0, sheet->width,
        (TextStyle){.style = workbench->status_is_error ? STYLE_ALERT : STYLE_PLAIN, .wrap = true},
        message);
    rows = MIN(rows, MIN(MAX_MESSAGE_ROWS, area->height / 2));
    area->height -= rows;
    canvas_copy(canvas, (Rect){1, area->y + area->height, sheet->width, rows}, sheet, 0, 0);
}

/* Draws any segment in a row that it takes from the bottom of `area`. */
static void draw_segment(const Workbench *workbench, Canvas *canvas, Rect *area)
{
    const GPtrArray *segment =
        interpreter_segment(workbench->interpreter, workbench_screen(workbench)->invocation);
    if (!segment || area->height == 0)
        return;
    int y = area->y + --area->height;
    int x = canvas_text(canvas, 1, y, canvas->width, STYLE_MARK, "segment ");
    int end = canvas->width - 1;
    draw_hint(canvas, y, x, &end, "X", "clear");
    g_autofree char *condition = condition_text(segment);
    canvas_text(canvas, x, y, end - x, STYLE_PLAIN, condition);
}

int chrome_draw(Workbench *workbench, Canvas *canvas, int height)
{
    Screen *screen = workbench_screen(workbench);
    /* The prompt covers the status line, unless that shows a command's progress. */
    bool both = workbench->prompt && workbench_awaited_worker(workbench);
    Rect area = {0, 1, canvas->width, MAX(height - 2 - both, 0)};
    draw_tabs(workbench, canvas);
    if (screen->view->menu_item)
        draw_menu(screen->view, canvas, &area);
    draw_segment(workbench, canvas, &area);
    if (workbench->status)
        draw_message(workbench, canvas, &area);
    screen_draw(screen, canvas, area);
    if (screen->stale && !screen->frozen && screen->result)
        canvas_text(canvas, MAX(canvas->width - 15, 0), area.y, 13, STYLE_ALERT, " out of date ");
    draw_status(workbench, canvas, height - 1 - both);
    return workbench->prompt ? prompt_draw(workbench->prompt, canvas, height - 1) : -1;
}
