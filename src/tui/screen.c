#include "tui/screen.h"

#include "tui/box.h"
#include "tui/view.h"

enum { MIN_PANE_HEIGHT = 3, MANY_ROWS = 200000 };

Screen *screen_new(const View *view, Invocation *invocation)
{
    Screen *screen = g_new(Screen, 1);
    *screen = (Screen){.view = view,
                       .invocation = invocation,
                       .revision = NO_REVISION,
                       .frozen = invocation->command->mutates,
                       .preview = pane_new_document(NULL)};
    screen_show(screen, NULL, NULL, false);
    return screen;
}

static void *unref_result(void *result)
{
    result_unref(result);
    return NULL;
}

/* Freeing a very long table would delay the next key, so another thread does it. */
static void release_result(Result *result)
{
    const Table *table = result_table(result, 0);
    if (table && table->row_count > MANY_ROWS)
        g_thread_unref(g_thread_new("freeing", unref_result, result));
    else
        result_unref(result);
}

void screen_free(Screen *screen)
{
    invocation_free(screen->invocation);
    g_ptr_array_unref(screen->panes);
    pane_free(screen->preview);
    g_clear_pointer(&screen->result, release_result);
    g_clear_pointer(&screen->preview_result, result_unref);
    g_clear_pointer(&screen->partial, result_unref);
    g_clear_pointer(&screen->notes, table_free);
    g_free(screen->failure);
    g_free(screen->preview_line);
    g_free(screen->preview_failure);
    g_free(screen);
}

static Table *notes_of(const Result *result)
{
    Table *notes = table_new("notes", COLUMNS(COLUMN("kind"), COLUMN("note", .long_text = true)));
    notes->no_headings = true;
    for (size_t i = 0; i < result->problems->len; i++)
        table_add(notes, VALUES(value_text("FAILED"), value_text(result->problems->pdata[i])));
    for (size_t i = 0; i < result->notes->len; i++)
        table_add(notes, VALUES(value_null(), value_text(result->notes->pdata[i])));
    return notes;
}

/* What the first pane says if it has nothing to show. */
static const char *empty_text(const Screen *screen)
{
    if (!screen->result)
        return screen->failure ? screen->failure : "";
    const GPtrArray *notes = screen->result->notes;
    return notes->len > 0 ? notes->pdata[0] : screen->view->empty_text;
}

static void make_panes(Screen *screen)
{
    const Result *result = screen->result;
    GPtrArray *panes = screen->panes = g_ptr_array_new_with_free_func((GDestroyNotify)pane_free);
    for (size_t i = 0; result && !result->text && i < result->tables->len; i++)
        if (i == 0 || result_table(result, i)->row_count > 0)
            g_ptr_array_add(panes, pane_new_table(result_table(result, i)));
    if (panes->len == 0)
        g_ptr_array_add(panes, pane_new_document(result));
    if (screen->notes && screen->notes->row_count > 0)
        g_ptr_array_add(panes, pane_new_table(screen->notes));
    Pane *first = panes->pdata[0];
    first->empty_text = empty_text(screen);
    if (result && result->highlight_count > 0) {
        first->cursor = first->highlight_first = result->highlight_row;
        first->highlight_count = result->highlight_count;
        first->centre = true;
    }
}

void screen_show(Screen *screen, Result *result, const char *failure, bool same_place)
{
    g_autoptr(Result) earlier_result = screen->result;
    g_autoptr(Table) earlier_notes = screen->notes;
    g_autoptr(GPtrArray) earlier = screen->panes;
    unsigned focus = (unsigned)screen->view->first_focus;
    if (earlier_result)
        g_ptr_array_find(earlier, screen->source, &focus);
    screen->result = result ? result_ref(result) : NULL;
    screen->notes = result && screen->frozen ? notes_of(result) : NULL;
    g_free(screen->failure);
    screen->failure = g_strdup(failure);
    make_panes(screen);
    const Pane *before = earlier_result ? earlier->pdata[0] : NULL;
    if (before && before->neighbours) /* a walk goes on in the same direction */
        pane_choose_side(screen->panes->pdata[0], before->side);
    for (size_t i = 0; same_place && earlier_result && i < MIN(earlier->len, screen->panes->len);
         i++)
        pane_inherit_state(screen->panes->pdata[i], earlier->pdata[i]);
    screen->focus = screen->source = screen->panes->pdata[focus < screen->panes->len ? focus : 0];
    screen->stale = false;
    screen->previewing = NULL;
    g_clear_pointer(&screen->preview_line, g_free);
    screen_show_preview(screen, NULL, NULL);
}

void screen_show_partial(Screen *screen, Result *partial)
{
    g_clear_pointer(&screen->partial, result_unref);
    screen->partial = partial ? result_ref(partial) : NULL;
}

void screen_show_preview(Screen *screen, Result *result, const char *failure)
{
    Rect box = screen->preview->box;
    bool focused = screen->focus == screen->preview;
    pane_free(screen->preview);
    g_clear_pointer(&screen->preview_result, result_unref);
    g_free(screen->preview_failure);
    screen->preview_result = result ? result_ref(result) : NULL;
    screen->preview_failure = g_strdup(failure ? failure : "");
    screen->preview = pane_new_document(result);
    screen->preview->empty_text = screen->preview_failure;
    screen->preview->box = box;
    screen->focus = focused ? screen->preview : screen->focus;
}

Pane *screen_sorting_pane(const Screen *screen)
{
    for (size_t i = 0; i < screen->panes->len; i++)
        if (((const Pane *)screen->panes->pdata[i])->sorter)
            return screen->panes->pdata[i];
    return NULL;
}

const char *screen_wanted_preview(const Screen *screen)
{
    return screen->preview->box.width > 0 ? pane_link(screen->source, USE_PREVIEW) : NULL;
}

/* The preview counts as the pane after the last. */
static Pane *pane_at(const Screen *screen, size_t index)
{
    return index < screen->panes->len ? screen->panes->pdata[index] : screen->preview;
}

static void set_box(Pane *pane, Rect box)
{
    pane->box = box.height >= MIN_PANE_HEIGHT && box.width >= 2 * MIN_PANE_HEIGHT ? box : (Rect){0};
}

void screen_place(Screen *screen, size_t pane, Rect box)
{
    if (pane < screen->panes->len)
        set_box(screen->panes->pdata[pane], box);
}

int screen_pane_height(const Screen *screen, size_t pane, int width)
{
    return pane < screen->panes->len ? pane_height(screen->panes->pdata[pane], width) : 0;
}

void screen_place_with_preview(Screen *screen, Rect area, int percent)
{
    screen_place(screen, 0, rect_take_share(&area, percent));
    set_box(screen->preview, area);
}

/* Fills the columns with panes from `first` on. The last pane of a column is stretched to its
 * bottom. Returns the index after the last pane placed. */
static size_t flow_from(Screen *screen, size_t first, Rect area, int columns)
{
    size_t next = first;
    for (int column = 0; column < columns; column++) {
        size_t left = screen->panes->len - MIN(next, screen->panes->len);
        Rect rest =
            rect_take_left(&area, area.width / (int)CLAMP(left, 1, (size_t)(columns - column)));
        for (bool top = true; next < screen->panes->len && rest.height >= MIN_PANE_HEIGHT;
             top = false) {
            int height = screen_pane_height(screen, next, rest.width);
            if (!top && height > rest.height && rest.height < 2 * MIN_PANE_HEIGHT)
                break;
            int after = MIN(screen_pane_height(screen, next + 1, rest.width), 2 * MIN_PANE_HEIGHT);
            bool last = after == 0 || rest.height - height < after ||
                        screen->panes->len - next <= (size_t)(columns - column);
            screen_place(screen, next++, rect_take_top(&rest, last ? rest.height : height));
        }
    }
    return next;
}

void screen_flow(Screen *screen, size_t first, Rect area, int columns)
{
    unsigned focus = 0;
    g_ptr_array_find(screen->panes, screen->focus, &focus);
    for (; flow_from(screen, first, area, columns) <= focus && first < focus; first++)
        screen_place(screen, first, (Rect){0});
}

void screen_draw(Screen *screen, Canvas *canvas, Rect area)
{
    for (size_t i = 0; i <= screen->panes->len; i++)
        pane_at(screen, i)->box = (Rect){0};
    if (screen->partial) {
        Pane *pane = pane_new_table(result_table(screen->partial, 0));
        set_box(pane, area);
        if (pane->box.width > 0)
            pane_draw(pane, canvas, true);
        pane_free(pane);
        return;
    }
    const Pane *first = screen->panes->pdata[0];
    screen->preview->two_columns = false;
    if (!screen->zoomed && first->table && (first->table->row_count > 0 || screen->panes->len > 1))
        screen->view->layout(screen, area);
    if (screen->focus->box.width == 0) { /* zoomed, or with no room for the others */
        for (size_t i = 0; i <= screen->panes->len; i++)
            pane_at(screen, i)->box = (Rect){0};
        set_box(screen->focus, area);
    }
    for (size_t i = 0; i <= screen->panes->len; i++)
        if (pane_at(screen, i)->box.width > 0)
            pane_draw(pane_at(screen, i), canvas, pane_at(screen, i) == screen->focus);
}

void screen_focus(Screen *screen, Pane *pane)
{
    screen->focus = pane;
    screen->source = pane == screen->preview ? screen->source : pane;
}

void screen_focus_next(Screen *screen, bool backwards)
{
    unsigned at = screen->panes->len;
    g_ptr_array_find(screen->panes, screen->focus, &at);
    size_t count = screen->panes->len + (screen->preview_result != NULL);
    screen_focus(screen, pane_at(screen, (at + (backwards ? count - 1 : 1)) % count));
}

Pane *screen_pane_at(const Screen *screen, int x, int y)
{
    for (size_t i = 0; i <= screen->panes->len; i++)
        if (rect_contains(pane_at(screen, i)->box, x, y))
            return pane_at(screen, i);
    return NULL;
}
