#include "render/plot_neighbours.h"

#include "render/plot.h"

enum { MIDDLE = 5, MAX_NAME_WIDTH = 34, SHARE_WIDTH = 4, MIN_BAR_WIDTH = 5, MAX_BAR_WIDTH = 24 };

static size_t share_column(const Table *table, Side side)
{
    return table_column(table, side == SIDE_IN ? table->chart.share_in : table->chart.share_out);
}

Neighbours *neighbours_read(const Table *table)
{
    Neighbours *neighbours = g_new(Neighbours, 1);
    neighbours->table = table;
    for (Side side = 0; side < SIDES; side++) {
        neighbours->rows[side] = g_array_new(false, false, sizeof(size_t));
        for (size_t row = 0; row < table->row_count; row++)
            if (table_cell(table, row, share_column(table, side)).type != VALUE_NULL)
                g_array_append_val(neighbours->rows[side], row);
    }
    return neighbours;
}

void neighbours_free(Neighbours *neighbours)
{
    for (Side side = 0; side < SIDES; side++)
        g_array_unref(neighbours->rows[side]);
    g_free(neighbours);
}

size_t neighbours_lines(const Neighbours *neighbours)
{
    return MAX(neighbours->rows[SIDE_IN]->len, neighbours->rows[SIDE_OUT]->len);
}

Rect plot_neighbours_side(Rect area, Side side)
{
    int width = MAX((area.width - MIDDLE) / 2, 1);
    return (Rect){area.x + (side == SIDE_IN ? 0 : width + MIDDLE), area.y + NEIGHBOURS_HEADING_ROWS,
                  width, MAX(area.height - NEIGHBOURS_HEADING_ROWS, 0)};
}

static const char *text_at(const Table *table, size_t row, const char *key, SmallString *buffer)
{
    return table_display(table, row, table_column(table, key), buffer);
}

static const char *neighbour_name(const Table *table, size_t row, Side side)
{
    Value name =
        table_cell(table, row,
                   table_column(table, side == SIDE_IN ? table->chart.label : table->chart.target));
    if (name.type == VALUE_TEXT)
        return name.text;
    return side == SIDE_IN ? "(start)" : "(end)";
}

/* The widths of a side's columns, each with the space before it. */
typedef struct {
    int name, count, bar, wait;
} EdgeColumns;

static EdgeColumns edge_columns(const Neighbours *neighbours, Side side, int width)
{
    const Table *table = neighbours->table;
    EdgeColumns columns = {.name = 4, .count = 6};
    for (size_t i = 0; i < neighbours->rows[side]->len; i++) {
        size_t row = g_array_index(neighbours->rows[side], size_t, i);
        SmallString buffer;
        int name = text_width(neighbour_name(table, row, side)) + 2;
        int count = text_width(text_at(table, row, table->chart.value, &buffer)) + 1;
        int wait = text_width(text_at(table, row, table->chart.weight, &buffer));
        columns.name = MAX(columns.name, MIN(name, MAX_NAME_WIDTH));
        columns.count = MAX(columns.count, count);
        columns.wait = MAX(columns.wait, wait > 0 ? MAX(wait, 4) + 1 : 0);
    }
    int room = width - columns.count - SHARE_WIDTH - 1 - columns.wait;
    columns.bar =
        room - columns.name >= MIN_BAR_WIDTH ? MIN(room - columns.name, MAX_BAR_WIDTH) : 0;
    columns.name = room - columns.bar;
    return columns;
}

/* Returns the column after the text. */
static int draw_right(Canvas *canvas, int x, int y, int width, CellStyle style, const char *text)
{
    canvas_text(canvas, x + MAX(width - text_width(text), 0), y, width, style, text);
    return x + width;
}

static void draw_edge(Canvas *canvas, Rect line, const Table *table, size_t row, Side side,
                      EdgeColumns columns)
{
    const char *name = neighbour_name(table, row, side);
    bool is_loop = g_str_equal(name, neighbour_name(table, row, !side));
    bool is_exit =
        table_cell(table, row, table_column(table, table->chart.target)).type == VALUE_NULL;
    CellStyle style = style_series(is_loop ? 2 : 0);
    if (is_exit)
        style = style_series(5);
    int x = is_loop ? canvas_text(canvas, line.x, line.y, columns.name, style, "↻ ") : line.x;
    canvas_text(canvas, x, line.y, line.x + columns.name - x,
                is_loop || is_exit ? style : STYLE_PLAIN, name);
    SmallString buffer;
    x = draw_right(canvas, line.x + columns.name, line.y, columns.count, STYLE_PLAIN,
                   text_at(table, row, table->chart.value, &buffer));
    Value share = table_cell(table, row, share_column(table, side));
    x = draw_right(canvas, x, line.y, SHARE_WIDTH + 1, STYLE_PLAIN,
                   value_display(share, FORMAT_PERCENT, &buffer));
    if (columns.bar > 0)
        plot_blocks(canvas, (Rect){x + 1, line.y, columns.bar - 1, 1}, style, value_number(share));
    draw_right(canvas, x + columns.bar, line.y, columns.wait, STYLE_DIM,
               text_at(table, row, table->chart.weight, &buffer));
}

static void draw_side(Canvas *canvas, Rect area, const Neighbours *neighbours, Side side,
                      size_t first)
{
    Rect list = plot_neighbours_side(area, side);
    EdgeColumns columns = edge_columns(neighbours, side, list.width);
    int y = list.y - 1;
    canvas_text(canvas, list.x, y, columns.name, STYLE_STRONG, side == SIDE_IN ? "from" : "to");
    draw_right(canvas, list.x + columns.name, y, columns.count, STYLE_STRONG, "count");
    draw_right(canvas, list.x + list.width - columns.wait, y, columns.wait, STYLE_STRONG, "wait");
    /* The two sides' edges join a line each, which runs up to the step. */
    int spine = side == SIDE_IN ? list.x + list.width + 1 : list.x - 2;
    const GArray *rows = neighbours->rows[side];
    canvas_put(canvas, spine, y - 1, STYLE_DIM, u'┬');
    canvas_put(canvas, spine, y, STYLE_DIM, side == SIDE_IN ? u'▲' : u'▼');
    for (size_t i = first; i < rows->len && ++y < list.y + list.height; i++) {
        draw_edge(canvas, (Rect){list.x, y, list.width, 1}, neighbours->table,
                  g_array_index(rows, size_t, i), side, columns);
        static const gunichar joints[SIDES][2] = {{u'┤', u'┘'}, {u'├', u'└'}};
        canvas_put(canvas, spine, y, STYLE_DIM, joints[side][i + 1 == rows->len]);
    }
}

void plot_neighbours(Canvas *canvas, Rect area, const Neighbours *neighbours, size_t first)
{
    if (area.height < NEIGHBOURS_HEADING_ROWS)
        return;
    SmallString buffer;
    const char *step = text_at(neighbours->table, 0, neighbours->table->chart.group, &buffer);
    int middle = plot_neighbours_side(area, SIDE_OUT).x - (MIDDLE + 1) / 2;
    int reach = MIN(MAX(text_width(step) / 2 + 3, MIDDLE), middle - area.x);
    canvas_fill(canvas, (Rect){middle - reach, area.y, 2 * reach + 1, 3}, STYLE_DIM, u'─');
    canvas_fill(canvas, (Rect){middle - reach, area.y + 1, 2 * reach + 1, 1}, STYLE_PLAIN, ' ');
    static const gunichar borders[3][2] = {{u'┌', u'┐'}, {u'│', u'│'}, {u'└', u'┘'}};
    for (int y = 0; y < 3; y++) {
        canvas_put(canvas, middle - reach, area.y + y, STYLE_DIM, borders[y][0]);
        canvas_put(canvas, middle + reach, area.y + y, STYLE_DIM, borders[y][1]);
    }
    canvas_centre(canvas, middle - reach + 1, area.y + 1, 2 * reach - 1, STYLE_TITLE, step);
    for (Side side = 0; side < SIDES; side++)
        draw_side(canvas, area, neighbours, side, first);
}
