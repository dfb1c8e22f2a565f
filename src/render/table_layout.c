#include "render/table_layout.h"

#include "render/plot.h"
#include "render/plot_strips.h"

enum {
    GAP = 2,
    MIN_NAME_WIDTH = 7,
    TYPICAL_NAME_WIDTH = 13,
    MIN_LONG_TEXT_WIDTH = 14,
    COMFORTABLE_WIDTH = 14,
    MIN_BAR_WIDTH = 8,
    MAX_BAR_WIDTH = 40
};

/* Of a column's widest cell. */
static int content_width(const Table *table, size_t column)
{
    const ColumnExtent *extent = &table->extents[column];
    ColumnFormat format = table->columns[column].format;
    SmallString buffer;
    int number = text_width(value_display(extent->largest, format, &buffer));
    /* A smaller number can take more room than the largest. */
    if (format == FORMAT_DURATION && value_number(extent->largest) >= 24 * 3600e3)
        number = MAX(number + 1, (int)strlen("23:59:59"));
    else if (format == FORMAT_DURATION || format == FORMAT_P_VALUE)
        number = MAX(number, 6);
    else if (format == FORMAT_PERCENT || format == FORMAT_RATE)
        number = MAX(number, 4);
    else
        number += extent->has_negative;
    return MAX(number, extent->text_width);
}

static int natural_width(const Table *table, size_t column)
{
    if (!table_column_is_visible(table, column))
        return 0;
    int heading = table->no_headings ? 1 : text_width(table_heading(table, column));
    return MAX(MAX(heading, 1), content_width(table, column));
}

/* A column's width when text may be about `cap` wide. Long text gets more than names do, but is
 * the first to shrink. Figures are never cut, though a long heading over them may be. */
static int capped_width(const Table *table, size_t column, int natural, int cap)
{
    int name = MAX(cap, MIN(TYPICAL_NAME_WIDTH, MIN_NAME_WIDTH + cap - 1));
    if (table->columns[column].uncut)
        return natural;
    if (column_is_numeric(&table->columns[column]))
        return natural <= COMFORTABLE_WIDTH ? natural
                                            : CLAMP(name, content_width(table, column), natural);
    int long_text = MAX(5 * cap / 2, MIN_LONG_TEXT_WIDTH);
    return MIN(natural, table->columns[column].long_text ? long_text : name);
}

static int capped_total(const TableLayout *layout, int cap)
{
    int total = -GAP;
    for (size_t i = 0; i < layout->table->column_count; i++)
        if (layout->widths[i] > 0)
            total += capped_width(layout->table, i, layout->widths[i], cap) + GAP;
    return total;
}

static int required_width(const TableLayout *layout)
{
    int total = -GAP;
    for (size_t i = 0; i < layout->table->column_count; i++)
        if (layout->widths[i] > 0 && !layout->table->columns[i].optional)
            total += layout->widths[i] + GAP;
    return total;
}

/* Drops optional columns, lowers the cap on text until the table fits, and then gives any slack
 * back to the columns, from the right. */
static void narrow(TableLayout *layout, int width)
{
    for (size_t i = layout->table->column_count; i-- > 0;)
        if (layout->table->columns[i].optional && capped_total(layout, COMFORTABLE_WIDTH) > width)
            layout->widths[i] = 0;
    int cap = MAX(width, 1);
    while (cap > 1 && capped_total(layout, cap) > width)
        cap--;
    int slack = width - capped_total(layout, cap);
    for (size_t i = layout->table->column_count; i-- > 0;) {
        int capped = capped_width(layout->table, i, layout->widths[i], cap);
        int extra = MAX(MIN(slack, layout->widths[i] - capped), 0);
        layout->widths[i] = capped + extra;
        slack -= extra;
    }
}

TableLayout *table_layout_new(const Table *table, int width)
{
    TableLayout *layout = g_new(TableLayout, 1);
    *layout = (TableLayout){.table = table,
                            .starts = g_new0(int, table->column_count),
                            .widths = g_new0(int, table->column_count)};
    for (size_t i = 0; i < table->column_count; i++)
        layout->widths[i] = natural_width(table, i);
    ChartKind kind = table->chart.kind;
    if (kind == CHART_BARS || kind == CHART_FUNNEL || kind == CHART_FLOW) {
        layout->bars = bar_chart_read(table);
        int slack = width > 0 ? width - capped_total(layout, width) - 1 : MAX_BAR_WIDTH / 2;
        layout->bar_width =
            CLAMP(slack, MAX(MIN_BAR_WIDTH, MIN(width / 6, MAX_BAR_WIDTH)), MAX_BAR_WIDTH);
    }
    /* A funnel's bars matter more than its optional columns, and less than its names. */
    if (kind == CHART_FUNNEL && width > 0)
        layout->bar_width = MAX(MIN(width - required_width(layout) - 1,
                                    MAX(layout->bar_width, MIN(width / 4, MAX_BAR_WIDTH))),
                                MIN_BAR_WIDTH);
    if (width > 0)
        narrow(layout, width - (layout->bar_width ? layout->bar_width + 1 : 0));
    if (kind == CHART_FUNNEL && width > 0) { /* any room that dropped columns have left */
        int slack = width - capped_total(layout, width) - 1;
        layout->bar_width = MAX(layout->bar_width, MIN(slack, MAX_BAR_WIDTH));
    }
    int x = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (layout->widths[i] == 0)
            continue;
        layout->starts[i] = x;
        layout->last = i;
        x += layout->widths[i] + GAP;
        if (layout->bars.table && i == layout->bars.value) {
            layout->bar_start = x - 1;
            x += layout->bar_width + 1;
        }
    }
    layout->width = MAX(x - GAP, 1);
    return layout;
}

void table_layout_free(TableLayout *layout)
{
    bar_chart_clear(&layout->bars);
    g_free(layout->starts);
    g_free(layout->widths);
    g_free(layout);
}

/* Where a text starts in its column: numbers are aligned right. */
static int start_of(const TableLayout *layout, size_t column, const char *text)
{
    int slack = column_is_numeric(&layout->table->columns[column])
                    ? layout->widths[column] - text_width(text)
                    : 0;
    return layout->starts[column] + MAX(slack, 0);
}

void table_layout_draw_heading(const TableLayout *layout, Canvas *canvas, int y,
                               SortFilter sort_filter)
{
    const Table *table = layout->table;
    for (size_t i = 0; i < table->column_count; i++) {
        if (layout->widths[i] == 0)
            continue;
        const char *heading = table_heading(table, i);
        int end = canvas_name(canvas, start_of(layout, i, heading), y, layout->widths[i],
                              i == sort_filter.sort ? STYLE_MARK : STYLE_STRONG, heading);
        if (i == sort_filter.sort)
            canvas_put(canvas, end, y, STYLE_MARK,
                       column_is_numeric(&table->columns[i]) != sort_filter.reverse ? u'▼' : u'▲');
    }
    if (table->chart.kind == CHART_BARS && table->chart.baseline) {
        int x = layout->bar_start + 1;
        canvas_put(canvas, x, y, STYLE_STRONG, BASELINE_MARK);
        canvas_text(canvas, x + 1, y, layout->bar_width - 2, STYLE_DIM,
                    table_heading(table, layout->bars.baseline));
    }
}

/* Shortens a SESSION:FIRST-LAST that does not fit by cutting its name, so that its steps stay
 * visible. Returns any other text unchanged. */
static const char *keep_steps(const char *text, int width, SmallString *buffer)
{
    const char *steps = strrchr(text, ':');
    int available = steps ? width - 1 - (int)strlen(steps) : 0;
    if (available < 3 || !strchr(steps, '-') || steps[strspn(steps, ":-" G_CSET_DIGITS)] ||
        text_width(text) <= width)
        return text;
    const char *end = text;
    for (const char *next = text;
         next < steps && (available -= text_char_width(text_next_char(&next))) >= 0;)
        end = next;
    *buffer = small_printf("%.*s…%s", (int)(end - text), text, steps);
    return buffer->text;
}

int table_layout_draw_row(const TableLayout *layout, Canvas *canvas, int y, size_t row,
                          RowStyle row_style)
{
    const Table *table = layout->table;
    int rows = 1;
    for (size_t i = 0; i < table->column_count; i++) {
        if (layout->widths[i] == 0)
            continue;
        if (row_style.strips && i == table_column(table, table->chart.label)) {
            plot_strip(canvas, (Rect){layout->starts[i], y, layout->widths[i], 1}, row_style.strips,
                       row, row_style.drawn_actions);
            continue;
        }
        SmallString buffer;
        const char *text = table_display(table, row, i, &buffer);
        text = table->columns[i].long_text ? text : keep_steps(text, layout->widths[i], &buffer);
        const Column *column = &table->columns[i];
        TextStyle text_style = {
            .style = column->dim ? STYLE_DIM : STYLE_PLAIN,
            .marked = column->format == FORMAT_MARKED && !row_style.keep_marks,
            .wrap = row_style.wrap && column->long_text && text_width(text) > layout->widths[i],
        };
        if (layout->bars.table && i == layout->bars.coloured)
            text_style.style = style_series(bar_chart_series(&layout->bars, row));
        int used =
            canvas_write(canvas, start_of(layout, i, text), y, layout->widths[i], text_style, text);
        rows = MAX(rows, used);
    }
    if (layout->bars.table)
        plot_bar(canvas, layout->bar_start, y, layout->bar_width, &layout->bars, row);
    return rows;
}
