#include "shell/chrome.h"

#include "shell/frame.h"
#include "shell/progress.h"

enum { MOST_MESSAGE_ROWS = 8, ROOM_FOR_THE_NAME = 104, ROOM_FOR_ALL_TABS = 80 };

#define PATIENCE_S 0.15 /* work that ends sooner shows no progress */

/* The digit that led to the screen in view, or to the one that it was opened from. */
static size_t current_tab(const Desk *desk)
{
    for (size_t i = desk->stack->len; i-- > 0;) {
        const Screen *screen = desk->stack->pdata[i];
        if (screen->view->tab > 0)
            return screen->view->tab;
    }
    return 0;
}

static Short tab_label(const Desk *desk, size_t tab, int width)
{
    bool named = width >= ROOM_FOR_ALL_TABS || tab == current_tab(desk);
    return text_short("%zu%s%s", tab, named ? " " : "", named ? views_by_tab[tab - 1]->name : "");
}

/* The column of a tab's label. */
static int tab_start(const Desk *desk, size_t tab, int width)
{
    int x = width >= ROOM_FOR_THE_NAME ? (int)strlen(" actlex   ") : 1;
    for (size_t before = 1; before < tab; before++)
        x += text_width(tab_label(desk, before, width).text) +
             (width >= ROOM_FOR_THE_NAME || width < ROOM_FOR_ALL_TABS ? 2 : 1);
    return x;
}

size_t chrome_tab_at(const Desk *desk, int x)
{
    int width = terminal_area(desk->terminal).width;
    for (size_t tab = 1; tab <= TABS; tab++)
        if (x >= tab_start(desk, tab, width) && x < tab_start(desk, tab + 1, width))
            return tab;
    return 0;
}

static void draw_tabs(const Desk *desk, Canvas *canvas)
{
    if (canvas->width >= ROOM_FOR_THE_NAME)
        canvas_text(canvas, 1, 0, canvas->width, STYLE_STRONG, "actlex");
    for (size_t tab = 1; tab <= TABS; tab++) {
        int x = tab_start(desk, tab, canvas->width);
        int end = canvas_text(canvas, x, 0, canvas->width - x, STYLE_PLAIN,
                              tab_label(desk, tab, canvas->width).text);
        canvas_put(canvas, x, 0, STYLE_TITLE, (gunichar)('0' + tab));
        if (tab == current_tab(desk))
            canvas_select(canvas, x - 1, 0, end - x + 2);
    }
}

/* Which sessions the screen is of. Returns the column after it. */
static int draw_subject(const Desk *desk, Canvas *canvas, int y, int width)
{
    const Screen *screen = desk_screen(desk);
    g_autofree char *name = g_path_get_basename(sitting_path(desk->sitting, screen->invocation));
    const char *condition = invocation_value(screen->invocation, "where");
    int x = canvas_text(canvas, 1, y, width - 12, STYLE_STRONG, name);
    if (desk->simulated)
        x = canvas_text(canvas, x, y, width - x, STYLE_MARK, " simulated");
    if (condition)
        x = canvas_text(canvas, canvas_text(canvas, x, y, width - x, STYLE_DIM, " where "), y,
                        width - x - 7, STYLE_PLAIN, condition);
    return x;
}

/* Draws a hint to the left of `*end`, if it fits after `start`. */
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

static void draw_status(const Desk *desk, Canvas *canvas, int y)
{
    const Screen *screen = desk_screen(desk);
    const Task *task = desk_busy(desk);
    bool waiting = task && clock_seconds() - task->started > PATIENCE_S;
    int end = canvas->width - 1;
    if (waiting) {
        Progress progress = job_progress(task->job);
        if (job_cancelled(task->job))
            g_strlcpy(progress.stage, "cancelling", sizeof progress.stage);
        int start = progress_draw(canvas, 1, y, canvas->width - 18, &progress);
        draw_hint(canvas, y, start, &end, "Ctrl-C", "cancel");
        return;
    }
    int start = draw_subject(desk, canvas, y, canvas->width / 2);
    draw_hint(canvas, y, start, &end, "?", "help");
    draw_hint(canvas, y, start, &end, desk->stack->len > 1 ? "q" : "Q",
              desk->stack->len > 1 ? "back" : "quit");
    draw_hint(canvas, y, start, &end, ":", "command");
    for (const ViewKey *key = screen->view->keys; key && key->key; key++)
        draw_hint(canvas, y, start, &end, (char[]){key->key, '\0'}, key->hint);
    draw_hint(canvas, y, start, &end, "/", "filter");
    if (screen->panes->len > 1 || screen->previewed)
        draw_hint(canvas, y, start, &end, "Tab", "pane");
    draw_hint(canvas, y, start, &end, "e", "export");
}

/* Takes its rows from the bottom of `area`. */
static void draw_message(const Desk *desk, Canvas *canvas, Rect *area)
{
    g_autoptr(Canvas) sheet = canvas_new(canvas->width - 2);
    int rows =
        canvas_write(sheet, 0, 0, sheet->width,
                     (Lettering){.style = desk->alarming ? STYLE_ALERT : STYLE_PLAIN, .wrap = true},
                     desk->message);
    rows = MIN(rows, MIN(MOST_MESSAGE_ROWS, area->height / 2));
    area->height -= rows;
    canvas_copy(canvas, (Rect){1, area->y + area->height, sheet->width, rows}, sheet, 0, 0);
}

int chrome_draw(Desk *desk, Canvas *canvas, int height)
{
    Screen *screen = desk_screen(desk);
    bool both = desk->prompt && desk_busy(desk);
    Rect area = {0, 1, canvas->width, MAX(height - 2 - both, 0)};
    draw_tabs(desk, canvas);
    if (desk->message)
        draw_message(desk, canvas, &area);
    screen_draw(screen, canvas, area);
    if (screen->stale && !screen->frozen && screen->result)
        canvas_text(canvas, MAX(canvas->width - 15, 0), 1, 13, STYLE_ALERT, " out of date ");
    draw_status(desk, canvas, height - 1 - both);
    return desk->prompt ? prompt_draw(desk->prompt, canvas, height - 1) : -1;
}
