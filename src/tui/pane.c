#include "tui/pane.h"

#include "render/plot.h"
#include "render/plot_strips.h"
#include "render/table_layout.h"
#include "render/text_output.h"
#include "tui/box.h"
#include "util/job.h"

enum { SIDEWAYS_STEP = 16, COLUMN_GAP = 3, SORT_STEPS = 512, MAX_LEGEND_ROWS = 4 };

#define FIRST_SORT_SLICE_S 0.004

Pane *pane_new_table(const Table *table)
{
    Pane *pane = g_new(Pane, 1);
    static const PaneKind kinds[] = {[CHART_NEIGHBOURS] = PANE_NEIGHBOURS,
                                     [CHART_MATRIX] = PANE_MATRIX,
                                     [CHART_VIOLINS] = PANE_VIOLINS,
                                     [CHART_LINES] = PANE_LINES,
                                     [CHART_POINTS] = PANE_POINTS,
                                     [CHART_TRAJECTORIES] = PANE_LINES,
                                     [CHART_PATH] = PANE_SCANPATH,
                                     [CHART_HEAT] = PANE_SCANPATH}; /* any other is a list */
    *pane = (Pane){.kind = table->row_count ? kinds[table->chart.kind] : PANE_LIST,
                   .table = table,
                   .sort = NO_COLUMN};
    if (pane->kind == PANE_VIOLINS)
        pane->violins = violins_read(table);
    if (table->chart.kind == CHART_STRIPS)
        pane->strips = strip_chart_read(table);
    if (pane->kind == PANE_NEIGHBOURS) {
        pane->neighbours = neighbours_read(table);
        pane_choose_side(pane, SIDE_OUT);
    }
    return pane;
}

void pane_choose_side(Pane *pane, Side side)
{
    size_t edges = pane->neighbours ? pane->neighbours->rows[side]->len : 0;
    if (edges > 0 && side != pane->side) {
        pane->side = side;
        pane->cursor = pane->top = 0;
    }
}

Pane *pane_new_document(const Result *document)
{
    Pane *pane = g_new(Pane, 1);
    *pane = (Pane){.kind = PANE_DOCUMENT, .document = document, .sort = NO_COLUMN};
    return pane;
}

void pane_free(Pane *pane)
{
    g_free(pane->filter);
    g_clear_pointer(&pane->rows, g_array_unref);
    g_clear_pointer(&pane->sorter, row_sorter_free);
    g_clear_pointer(&pane->violins, g_array_unref);
    g_clear_pointer(&pane->neighbours, neighbours_free);
    g_clear_pointer(&pane->strips, strip_chart_free);
    g_clear_pointer(&pane->drawn, canvas_free);
    g_free(pane);
}

/* The violin with this number, counting through all panels. `count` receives how many there are. */
static const Violin *violin_at(const Pane *pane, size_t number, size_t *count)
{
    const Violin *found = NULL;
    *count = 0;
    for (size_t p = 0; p < pane->violins->len; p++) {
        const GArray *violins = g_array_index(pane->violins, ViolinPanel, p).violins;
        if (number >= *count && number < *count + violins->len)
            found = &g_array_index(violins, Violin, number - *count);
        *count += violins->len;
    }
    return found;
}

/* How many positions the cursor can have. */
static size_t position_count(const Pane *pane)
{
    if (!pane->table || pane->kind == PANE_LINES || pane->kind == PANE_POINTS ||
        pane->kind == PANE_SCANPATH)
        return 0;
    if (pane->neighbours)
        return pane->neighbours->rows[pane->side]->len;
    size_t count = pane->rows ? pane->rows->len : pane->table->row_count;
    if (pane->kind == PANE_VIOLINS)
        violin_at(pane, 0, &count);
    return count;
}

/* The table's row at a cursor position. */
static size_t row_at(const Pane *pane, size_t position)
{
    if (pane->kind == PANE_VIOLINS)
        return violin_at(pane, position, &(size_t){0})->first_row;
    if (pane->neighbours)
        return g_array_index(pane->neighbours->rows[pane->side], size_t, position);
    return pane->rows ? g_array_index(pane->rows, size_t, position) : position;
}

static int heading_rows(const Pane *pane)
{
    if (!pane->table)
        return 0;
    if (pane->neighbours)
        return NEIGHBOURS_HEADING_ROWS;
    return pane->kind == PANE_MATRIX || (pane->kind == PANE_LIST && !pane->table->no_headings);
}

int pane_page(const Pane *pane)
{
    return MAX(box_inside(pane->box).height - heading_rows(pane) - pane->legend_rows, 1);
}

/* Whether long cells wrap. They do in a table without headings, such as a list of facts. */
static bool wraps(const Pane *pane)
{
    return pane->table && pane->table->no_headings && pane->table->chart.kind == CHART_NONE &&
           pane->left == 0;
}

int pane_height(const Pane *pane, int width)
{
    enum { TALL = 200 };
    if (pane->kind == PANE_MATRIX)
        return (int)matrix_chart_read(pane->table).size + 3;
    if (pane->kind == PANE_SCANPATH)
        return plot_scanpath_height(pane->table, width - 4) + 2;
    if (pane->kind == PANE_POINTS) {
        g_autoptr(Canvas) drawn = plot_points(pane->table, MAX(width - 4, 1));
        return drawn->height + 2;
    }
    if (pane->kind != PANE_LIST || position_count(pane) > TALL)
        return TALL;
    g_autoptr(TableLayout) columns = table_layout_new(pane->table, MAX(width - 4, 1));
    g_autoptr(Canvas) scratch = canvas_new(columns->width);
    int lines = 0;
    for (size_t position = 0; position < position_count(pane); position++)
        lines += wraps(pane) ? table_layout_draw_row(columns, scratch, 0, row_at(pane, position),
                                                     (RowStyle){.wrap = true})
                             : 1;
    return MAX(lines, 1) + heading_rows(pane) + 2;
}

/* Scrolls so that `line`, of `lines` in all, is in view. */
static void keep_in_view(Pane *pane, size_t line, size_t lines)
{
    size_t page = (size_t)pane_page(pane);
    if (pane->centre)
        pane->top = line - MIN(line, page / 3);
    pane->centre = false;
    pane->top = MIN(pane->top, lines - MIN(lines, page));
    pane->top = CLAMP(pane->top, line - MIN(line, page - 1), line);
}

/* Draws rows from `top` until the page is full, and reports where the cursor's row lies. Returns
 * whether that row is wholly in view. */
static bool draw_rows(const Pane *pane, const TableLayout *columns, Canvas *sheet, Rect inside,
                      int *cursor_y, int *cursor_rows)
{
    int y = heading_rows(pane);
    *cursor_rows = 0;
    for (size_t position = pane->top; position < position_count(pane) && y < inside.height;
         position++) {
        int used = table_layout_draw_row(columns, sheet, y, row_at(pane, position),
                                         (RowStyle){.wrap = wraps(pane), .strips = pane->strips});
        if (position == pane->cursor) {
            *cursor_y = y;
            *cursor_rows = used;
        }
        y += used;
    }
    return pane->top == pane->cursor ||
           (*cursor_rows > 0 && *cursor_y + *cursor_rows <= inside.height);
}

static void draw_list(Pane *pane, Canvas *canvas, Rect inside, bool focused)
{
    /* Scrolling sideways gives the columns that much more room, until they are whole. */
    g_autoptr(TableLayout) columns = table_layout_new(pane->table, inside.width + pane->left);
    pane->left = MIN(pane->left, MAX(columns->width - inside.width, 0));
    keep_in_view(pane, pane->cursor, position_count(pane));
    g_autoptr(Canvas) sheet = canvas_new(MIN(columns->width, pane->left + inside.width + 1));
    int cursor_y = 0;
    int cursor_rows = 0;
    for (; !draw_rows(pane, columns, sheet, inside, &cursor_y, &cursor_rows); pane->top++)
        sheet->height = 0;
    if (heading_rows(pane))
        table_layout_draw_heading(columns, sheet, 0, pane_sort_filter(pane));
    canvas_copy(canvas, inside, sheet, pane->left, 0);
    if (columns->width > pane->left + inside.width)
        canvas_fill(canvas,
                    (Rect){inside.x + inside.width, inside.y, 1, MIN(sheet->height, inside.height)},
                    STYLE_TITLE, u'›');
    for (int line = 0; pane->highlight_count > 0 && line < pane_page(pane) &&
                       pane->top + (size_t)line < position_count(pane);
         line++)
        if (row_at(pane, pane->top + (size_t)line) - pane->highlight_first < pane->highlight_count)
            canvas_put(canvas, inside.x - 1, inside.y + heading_rows(pane) + line, STYLE_MARK,
                       u'┃');
    for (int y = cursor_y; focused && y < MIN(cursor_y + cursor_rows, inside.height); y++)
        canvas_select(canvas, inside.x, inside.y + y, inside.width + 1);
    if (focused && cursor_y < inside.height)
        canvas_put(canvas, inside.x - 1, inside.y + cursor_y, STYLE_TITLE, u'▶');
}

/* The legend of the strips at some cursor positions. The caller frees it. */
static Canvas *legend_of(const Pane *pane, size_t first, size_t count, int width)
{
    g_autoptr(TableLayout) columns = table_layout_new(pane->table, width + pane->left);
    g_autoptr(Canvas) scratch = canvas_new(1);
    g_autofree bool *drawn = g_new0(bool, pane->strips->names->count + 1);
    for (size_t position = first; position < MIN(first + count, position_count(pane)); position++)
        table_layout_draw_row(columns, scratch, 0, row_at(pane, position),
                              (RowStyle){.strips = pane->strips, .drawn_actions = drawn});
    return plot_strip_legend(pane->strips, drawn, width);
}

/* A list of strips, above the legend of those in view or, if that is too long, of the cursor's. The
 * legend keeps the most rows that it has needed, so that the list does not jump. */
static void draw_strips(Pane *pane, Canvas *canvas, Rect inside, bool focused)
{
    int most = MIN(MAX_LEGEND_ROWS, inside.height / 4);
    keep_in_view(pane, pane->cursor, position_count(pane));
    g_autoptr(Canvas) legend = legend_of(pane, pane->top, (size_t)pane_page(pane), inside.width);
    int rows = MIN(MAX(legend->height, pane->legend_rows - 1), most);
    pane->legend_rows = rows > 0 ? rows + 1 : 0;
    draw_list(pane, canvas, rect_take_top(&inside, inside.height - pane->legend_rows), focused);
    if (rows == 0)
        return;
    canvas_free(legend);
    legend = legend_of(pane, pane->top, (size_t)pane_page(pane), inside.width);
    if (legend->height > rows) {
        canvas_free(legend);
        legend = legend_of(pane, pane->cursor, 1, inside.width);
    }
    canvas_fill(canvas, rect_take_top(&inside, 1), STYLE_DIM, u'┄');
    canvas_copy(canvas, inside, legend, 0, 0);
}

static void draw_neighbours(Pane *pane, Canvas *canvas, Rect inside, bool focused)
{
    keep_in_view(pane, pane->cursor, position_count(pane));
    g_autoptr(Canvas) sheet = canvas_new(inside.width);
    size_t first[SIDES] = {0};
    first[pane->side] = pane->top;
    plot_neighbours(sheet, (Rect){0, 0, inside.width, inside.height}, pane->neighbours, first);
    canvas_copy(canvas, inside, sheet, 0, 0);
    Rect side = plot_neighbours_side(inside, pane->side);
    if (!focused || side.height == 0)
        return;
    int y = side.y + (int)(pane->cursor - pane->top);
    canvas_select(canvas, side.x, y, side.width);
    canvas_put(canvas, side.x - 1, y, STYLE_TITLE, pane->side == SIDE_IN ? u'◀' : u'▶');
}

static void draw_matrix(Pane *pane, Canvas *canvas, Rect inside, bool focused)
{
    MatrixChart matrix = matrix_chart_read(pane->table);
    MatrixLayout layout = plot_matrix_layout(&matrix, inside.width);
    size_t line = pane->cursor / matrix.size;
    int x = layout.label_width + (int)(pane->cursor % matrix.size) * layout.cell_width;
    keep_in_view(pane, line, matrix.size);
    pane->left = CLAMP(pane->left, x + layout.cell_width - inside.width, x - layout.label_width);
    g_autoptr(Canvas) sheet = canvas_new(layout.width);
    plot_matrix_heading(sheet, 0, &matrix, layout);
    for (int y = 0; y < pane_page(pane) && pane->top + (size_t)y < matrix.size; y++)
        plot_matrix_row(sheet, y + 1, &matrix, layout, pane->top + (size_t)y);
    if (focused)
        canvas_select(sheet, x + 1, (int)(line - pane->top) + 1, layout.cell_width - 1);
    canvas_copy(canvas, rect_take_left(&inside, layout.label_width), sheet, 0, 0);
    bool more = layout.width > layout.label_width + pane->left + inside.width;
    if (more) /* no cell is shown in part */
        inside.width -= (inside.width + pane->left) % layout.cell_width;
    canvas_copy(canvas, inside, sheet, layout.label_width + pane->left, 0);
    if (more)
        canvas_fill(canvas,
                    (Rect){pane->box.x + pane->box.width - 2, inside.y, 1,
                           MIN(sheet->height, inside.height)},
                    STYLE_TITLE, u'›');
}

/* The line at which a document's second column starts: after the last blank line that fits in
 * the first. */
static int column_break(const Canvas *drawn, int top, int height)
{
    for (int y = top + height; y > top + height / 2 && y < drawn->height; y--) {
        int x = 0;
        while (x < drawn->width && g_str_equal(drawn->cells[y * drawn->width + x].text, " "))
            x++;
        if (x == drawn->width)
            return y + 1;
    }
    return top + height;
}

/* Draws the part of a document or of a chart of points that is in view. Returns whether it
 * continues below the pane. */
static bool draw_scrolled(Pane *pane, Canvas *canvas, Rect inside)
{
    int columns = pane->two_columns ? 2 : 1;
    int width = MAX((inside.width - (columns - 1) * COLUMN_GAP) / columns, 1);
    if (!pane->drawn || pane->drawn->width != width) {
        g_clear_pointer(&pane->drawn, canvas_free);
        pane->drawn = pane->kind == PANE_POINTS ? plot_points(pane->table, width)
                                                : text_output_draw(pane->document, width);
    }
    pane->top = MIN(pane->top, (size_t)MAX(pane->drawn->height - inside.height, 0));
    int top = (int)pane->top;
    if (pane->two_columns) {
        int next = column_break(pane->drawn, top, inside.height);
        canvas_copy(canvas, (Rect){inside.x, inside.y, width, MIN(next - top, inside.height)},
                    pane->drawn, 0, top);
        rect_take_left(&inside, width + COLUMN_GAP);
        top = next;
    }
    canvas_copy(canvas, inside, pane->drawn, 0, top);
    return top + inside.height < pane->drawn->height;
}

static char *footer_of(const Pane *pane)
{
    GString *footer = g_string_new(NULL);
    if (pane->filter && *pane->filter)
        g_string_printf(footer, "/%s ", pane->filter);
    if (pane->sorter)
        g_string_append(footer, pane->sort == NO_COLUMN ? "filtering…" : "sorting…");
    else if ((pane->kind == PANE_LIST || pane->neighbours) &&
             (footer->len > 0 || position_count(pane) > (size_t)pane_page(pane)))
        g_string_append_printf(
            footer, "%s of %s",
            text_count((int64_t)MIN(pane->cursor + 1, position_count(pane))).text,
            text_count((int64_t)position_count(pane)).text);
    return g_string_free(footer, false);
}

static bool is_empty(const Pane *pane)
{
    if (pane->kind == PANE_DOCUMENT)
        return !pane->document;
    return pane->kind != PANE_POINTS && position_count(pane) == 0;
}

void pane_draw(Pane *pane, Canvas *canvas, bool focused)
{
    const Table *first =
        pane->kind == PANE_DOCUMENT ? result_table(pane->document, 0) : pane->table;
    g_autofree char *footer = footer_of(pane);
    box_draw(canvas, pane->box, first ? first->title : NULL, footer, focused);
    Rect inside = box_inside(pane->box);
    if (pane->kind == PANE_LINES) {
        plot_lines(canvas, inside, pane->table);
    } else if (pane->kind == PANE_SCANPATH) {
        plot_scanpath(canvas, inside, pane->table, pane->cursor);
    } else if (is_empty(pane)) {
        const char *empty = pane->empty_text ? pane->empty_text : "nothing";
        if (pane->filter && *pane->filter)
            empty = "no row matches the filter";
        g_autoptr(Canvas) sheet = canvas_new(inside.width);
        canvas_write(sheet, 0, inside.height > 6, inside.width, (TextStyle){.wrap = true}, empty);
        canvas_copy(canvas, inside, sheet, 0, 0);
    } else if (pane->strips) {
        draw_strips(pane, canvas, inside, focused);
    } else if (pane->neighbours) {
        draw_neighbours(pane, canvas, inside, focused);
    } else if (pane->kind == PANE_LIST) {
        draw_list(pane, canvas, inside, focused);
    } else if (pane->kind == PANE_MATRIX) {
        draw_matrix(pane, canvas, inside, focused);
    } else if (pane->kind == PANE_VIOLINS) {
        plot_violins(canvas, inside, pane->violins, focused ? pane->cursor : SIZE_MAX);
    } else if (draw_scrolled(pane, canvas, inside)) {
        canvas_text(canvas, inside.x + inside.width - 8, inside.y + inside.height, 8,
                    focused ? STYLE_SERIES : STYLE_DIM, " more ↓ ");
    }
}

/* `from` + `by`, kept within 0 to `count` - 1. */
static size_t clamped_move(size_t from, int64_t by, size_t count)
{
    int64_t to = (int64_t)from + by;
    return count == 0 || to < 0 ? 0 : MIN((size_t)to, count - 1);
}

void pane_move(Pane *pane, int64_t down, int right)
{
    if (pane->kind == PANE_DOCUMENT || pane->kind == PANE_POINTS) {
        pane->top = clamped_move(pane->top, down, pane->drawn ? (size_t)pane->drawn->height : 0);
    } else if (pane->kind == PANE_MATRIX) {
        size_t size = matrix_chart_read(pane->table).size;
        pane->cursor = clamped_move(pane->cursor / size, down, size) * size +
                       clamped_move(pane->cursor % size, right, size);
    } else if (pane->kind == PANE_VIOLINS) {
        pane->cursor = clamped_move(pane->cursor, down + right, position_count(pane));
    } else if (pane->neighbours && right) {
        pane_choose_side(pane, right > 0 ? SIDE_OUT : SIDE_IN);
    } else if (pane->kind != PANE_SCANPATH) {
        pane->cursor = clamped_move(pane->cursor, down, position_count(pane));
        pane->top =
            llabs(down) > 1 ? clamped_move(pane->top, down, position_count(pane)) : pane->top;
        pane->left = MAX(pane->left + right * SIDEWAYS_STEP, 0);
    }
}

static void sort_by_heading(Pane *pane, Rect inside, int x)
{
    g_autoptr(TableLayout) columns = table_layout_new(pane->table, inside.width + pane->left);
    for (size_t i = 0; i < pane->table->column_count; i++)
        if (x >= columns->starts[i] && x < columns->starts[i] + columns->widths[i])
            pane_set_sort_filter(
                pane, (SortFilter){pane->filter, i, i == pane->sort && !pane->reverse}, NULL);
}

/* The cursor position of the list's row that covers a line of the page. */
static size_t position_at_line(const Pane *pane, Rect inside, int line)
{
    g_autoptr(TableLayout) columns = table_layout_new(pane->table, inside.width + pane->left);
    g_autoptr(Canvas) scratch = canvas_new(1);
    size_t position = pane->top;
    while (position < position_count(pane) &&
           (line -= table_layout_draw_row(columns, scratch, 0, row_at(pane, position),
                                          (RowStyle){.wrap = wraps(pane)})) >= 0)
        position++;
    return position;
}

bool pane_click(Pane *pane, int x, int y)
{
    Rect inside = box_inside(pane->box);
    if (!rect_contains(inside, x, y) || position_count(pane) == 0)
        return false;
    int line = y - inside.y - heading_rows(pane);
    size_t position = SIZE_MAX;
    Side side = pane->side;
    if (pane->kind == PANE_VIOLINS) {
        position = plot_violin_at(inside, pane->violins, x, y);
    } else if (line < 0) {
        if (pane->kind == PANE_LIST)
            sort_by_heading(pane, inside, x - inside.x + pane->left);
    } else if (pane->neighbours) {
        pane_choose_side(pane, x < inside.x + inside.width / 2 ? SIDE_IN : SIDE_OUT);
        position = pane->top + (size_t)line;
    } else if (pane->kind == PANE_LIST) {
        position = line < pane_page(pane) ? position_at_line(pane, inside, line) : SIZE_MAX;
    } else {
        MatrixChart matrix = matrix_chart_read(pane->table);
        MatrixLayout layout = plot_matrix_layout(&matrix, inside.width);
        size_t column = clamped_move(
            0, (x - inside.x + pane->left - layout.label_width) / layout.cell_width, matrix.size);
        position = (pane->top + (size_t)line) * matrix.size + column;
    }
    bool again = position == pane->cursor && side == pane->side;
    pane->cursor = position < position_count(pane) ? position : pane->cursor;
    return again;
}

size_t pane_row(const Pane *pane)
{
    return pane->cursor < position_count(pane) ? row_at(pane, pane->cursor) : NO_ROW;
}

Value pane_cell(const Pane *pane, const char *key)
{
    size_t column = pane_row(pane) == NO_ROW ? NO_COLUMN : table_column(pane->table, key);
    return column == NO_COLUMN ? value_null() : table_cell(pane->table, pane_row(pane), column);
}

const char *pane_link(const Pane *pane, ColumnUse use)
{
    return pane_row(pane) == NO_ROW ? NULL : table_link(pane->table, pane_row(pane), use);
}

SortFilter pane_sort_filter(const Pane *pane)
{
    return (SortFilter){pane->filter, pane->sort, pane->reverse};
}

/* Takes the sorter's finished rows. After a new filter the cursor stays on its row if it can;
 * after a new sort order it goes to the top. */
static void take_rows(Pane *pane, GArray *rows)
{
    size_t row = pane->reordered ? NO_ROW : pane_row(pane);
    g_clear_pointer(&pane->sorter, row_sorter_free);
    g_clear_pointer(&pane->rows, g_array_unref);
    pane->rows = rows;
    pane->reordered = false;
    size_t position = rows ? 0 : row;
    while (row != NO_ROW && rows && position < rows->len &&
           g_array_index(rows, size_t, position) != row)
        position++;
    pane->cursor = position < position_count(pane) ? position : 0;
}

void pane_continue_sort(Pane *pane, double seconds)
{
    for (double end = clock_seconds() + seconds; pane->sorter && clock_seconds() < end;) {
        GArray *rows = row_sorter_advance(pane->sorter, SORT_STEPS);
        if (rows)
            take_rows(pane, rows);
    }
}

bool pane_set_sort_filter(Pane *pane, SortFilter sort_filter, GError **error)
{
    RowSorter *sorter = row_sorter_new(pane->table, sort_filter, error);
    if (!sorter)
        return false;
    g_clear_pointer(&pane->sorter, row_sorter_free);
    pane->sorter = sorter;
    pane->reordered |= sort_filter.sort != pane->sort || sort_filter.reverse != pane->reverse;
    g_autofree char *earlier = pane->filter;
    pane->filter = g_strdup(sort_filter.filter);
    pane->sort = sort_filter.sort;
    pane->reverse = sort_filter.reverse;
    if (pane->sort == NO_COLUMN && !(pane->filter && *pane->filter))
        take_rows(pane, NULL);
    pane_continue_sort(pane, FIRST_SORT_SLICE_S);
    return true;
}

void pane_inherit_state(Pane *pane, const Pane *earlier)
{
    if (pane->kind != earlier->kind ||
        (pane->kind != PANE_DOCUMENT && pane->table->column_count != earlier->table->column_count))
        return;
    if (pane->kind == PANE_LIST)
        pane_set_sort_filter(pane, pane_sort_filter(earlier), NULL);
    pane_continue_sort(pane, INFINITY);
    if (pane->highlight_first !=
        earlier->highlight_first) /* the highlighted steps are other rows now */
        return;
    pane->cursor = clamped_move(earlier->cursor, 0, position_count(pane));
    pane->top = earlier->top;
    pane->centre = false;
}
