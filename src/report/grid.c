#include "report/grid.h"

#include "report/plot.h"

enum {
    GAP = 2,
    NARROWEST_NAME = 7,
    USUAL_NAME = 13,
    NARROWEST_PROSE = 14,
    ROOMY = 14,
    NARROWEST_BAR = 8,
    WIDEST_BAR = 40
};

static int natural_width(const Table *table, size_t column)
{
    if (!table_shows(table, column))
        return 0;
    const ColumnExtent *extent = &table->extents[column];
    ColumnFormat format = table->columns[column].format;
    Short buffer;
    int number = text_width(value_display(extent->largest, format, &buffer));
    /* A smaller number can take more room than the largest. */
    number = format == FORMAT_DURATION || format == FORMAT_CHANCE ? MAX(number, 6)
             : format == FORMAT_PERCENT || format == FORMAT_RATE  ? MAX(number, 4)
                                                                  : number + extent->negative;
    int heading = table->bare ? 1 : text_width(table_heading(table, column));
    int content = MAX(number, extent->text_width);
    return MAX(MAX(heading, 1), content);
}

/* A column's width when text may be about `cap` wide. Prose gets more than names do, but is the
 * first to give way. */
static int capped_width(const Table *table, size_t column, int natural, int cap)
{
    if (column_is_numeric(&table->columns[column]))
        return natural;
    int name = MAX(cap, MIN(USUAL_NAME, NARROWEST_NAME + cap - 1));
    int prose = MAX(5 * cap / 2, NARROWEST_PROSE);
    return MIN(natural, table->columns[column].prose ? prose : name);
}

static int capped_total(const Grid *grid, int cap)
{
    int total = -GAP;
    for (size_t i = 0; i < grid->table->column_count; i++)
        if (grid->widths[i] > 0)
            total += capped_width(grid->table, i, grid->widths[i], cap) + GAP;
    return total;
}

static void narrow(Grid *grid, int width)
{
    for (size_t i = grid->table->column_count; i-- > 0;)
        if (grid->table->columns[i].spare && capped_total(grid, ROOMY) > width)
            grid->widths[i] = 0;
    int cap = MAX(width, 1);
    while (cap > 1 && capped_total(grid, cap) > width)
        cap--;
    int spare = width - capped_total(grid, cap);
    for (size_t i = grid->table->column_count; i-- > 0;) {
        int capped = capped_width(grid->table, i, grid->widths[i], cap);
        int extra = MAX(MIN(spare, grid->widths[i] - capped), 0);
        grid->widths[i] = capped + extra;
        spare -= extra;
    }
}

Grid *grid_new(const Table *table, int width)
{
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){.table = table,
                   .starts = g_new0(int, table->column_count),
                   .widths = g_new0(int, table->column_count)};
    for (size_t i = 0; i < table->column_count; i++)
        grid->widths[i] = natural_width(table, i);
    if (table->chart.kind == CHART_BARS) {
        grid->bars = bars_read(table);
        int spare = width > 0 ? width - capped_total(grid, width) - 1 : WIDEST_BAR / 2;
        grid->bar_width = CLAMP(spare, MAX(NARROWEST_BAR, MIN(width / 6, WIDEST_BAR)), WIDEST_BAR);
    }
    if (width > 0)
        narrow(grid, width - (grid->bar_width ? grid->bar_width + 1 : 0));
    int x = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (grid->widths[i] == 0)
            continue;
        grid->starts[i] = x;
        grid->last = i;
        x += grid->widths[i] + GAP;
        if (grid->bars.table && i == grid->bars.value) {
            grid->bar_start = x - 1;
            x += grid->bar_width + 1;
        }
    }
    grid->width = MAX(x - GAP, 1);
    return grid;
}

void grid_free(Grid *grid)
{
    bars_clear(&grid->bars);
    g_free(grid->starts);
    g_free(grid->widths);
    g_free(grid);
}

/* Where a text starts in its column: numbers stand to the right. */
static int start_of(const Grid *grid, size_t column, const char *text)
{
    int spare = column_is_numeric(&grid->table->columns[column])
                    ? grid->widths[column] - text_width(text)
                    : 0;
    return grid->starts[column] + MAX(spare, 0);
}

void grid_draw_heading(const Grid *grid, Canvas *canvas, int y, Arrangement arrangement)
{
    const Table *table = grid->table;
    for (size_t i = 0; i < table->column_count; i++) {
        if (grid->widths[i] == 0)
            continue;
        const char *heading = table_heading(table, i);
        int end = canvas_text(canvas, start_of(grid, i, heading), y, grid->widths[i],
                              i == arrangement.sort ? STYLE_MARK : STYLE_STRONG, heading);
        if (i == arrangement.sort)
            canvas_put(canvas, end, y, STYLE_MARK,
                       column_is_numeric(&table->columns[i]) != arrangement.reverse ? u'▼' : u'▲');
    }
}

/* A SESSION:FIRST-LAST that does not fit gives up the end of its name, not its steps. */
static const char *keep_steps(const char *text, int width, Short *buffer)
{
    const char *steps = strrchr(text, ':');
    int room = steps ? width - 1 - (int)strlen(steps) : 0;
    if (room < 3 || !strchr(steps, '-') || steps[strspn(steps, ":-" G_CSET_DIGITS)] ||
        text_width(text) <= width)
        return text;
    const char *end = text;
    for (const char *next = text; next < steps && (room -= text_char_width(text_next(&next))) >= 0;)
        end = next;
    *buffer = text_short("%.*s…%s", (int)(end - text), text, steps);
    return buffer->text;
}

int grid_draw_row(const Grid *grid, Canvas *canvas, int y, size_t row, RowManner manner)
{
    const Table *table = grid->table;
    int rows = 1;
    for (size_t i = 0; i < table->column_count; i++) {
        if (grid->widths[i] == 0)
            continue;
        Short buffer;
        const char *text = table_display(table, row, i, &buffer);
        text = table->columns[i].prose ? text : keep_steps(text, grid->widths[i], &buffer);
        const Column *column = &table->columns[i];
        Lettering lettering = {
            .style = column->quiet ? STYLE_DIM : STYLE_PLAIN,
            .marked = column->format == FORMAT_MARKED && !manner.keep_marks,
            .wrap = manner.wrap && column->prose && text_width(text) > grid->widths[i],
        };
        if (grid->bars.table && i == grid->bars.coloured)
            lettering.style = style_series(bars_series(&grid->bars, row));
        int used =
            canvas_write(canvas, start_of(grid, i, text), y, grid->widths[i], lettering, text);
        rows = MAX(rows, used);
    }
    if (grid->bars.table)
        plot_bar(canvas, grid->bar_start, y, grid->bar_width, &grid->bars, row);
    return rows;
}
