#include "render/plot.h"

enum {
    BRAILLE = 0x2800,
    FULL_BLOCK = 0x2588,
    MIN_PANEL_WIDTH = 34,
    PANEL_HEIGHT = 16,
    MIN_PANEL_HEIGHT = 13,
    MAX_VIOLIN_WIDTH = 22
};

void plot_dot(Canvas *canvas, int x, int y, CellStyle style)
{
    static const uint8_t dots[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    const CanvasCell *cell = x >= 0 && y >= 0 ? canvas_cell(canvas, x / 2, y / 4) : NULL;
    if (!cell)
        return;
    gunichar earlier = g_utf8_get_char(cell->text);
    canvas_put(canvas, x / 2, y / 4, style,
               (earlier >> 8 == BRAILLE >> 8 ? earlier : BRAILLE) | dots[y % 4][x % 2]);
}

int plot_blocks(Canvas *canvas, Rect line, CellStyle style, double length)
{
    int eighths = (int)lround(length * line.width * 8);
    eighths = length > 0 ? MAX(eighths, 1) : 0;
    canvas_fill(canvas, (Rect){line.x, line.y, eighths / 8, 1}, style, FULL_BLOCK);
    if (eighths % 8)
        canvas_put(canvas, line.x + eighths / 8, line.y, style,
                   (gunichar)(FULL_BLOCK + 8 - eighths % 8));
    return eighths;
}

void plot_bar(Canvas *canvas, int x, int y, int width, const BarChart *bars, size_t row)
{
    CellStyle style = style_series(bar_chart_series(bars, row));
    int baseline = (int)lround(bar_chart_baseline(bars, row) * width);
    canvas_fill(canvas, (Rect){x, y, baseline, 1}, style, u'░');
    int eighths =
        plot_blocks(canvas, (Rect){x, y, width, 1}, style, bar_chart_length(bars, row, 0));
    if (bars->baseline != NO_COLUMN && bars->table->chart.kind == CHART_BARS)
        canvas_put(canvas, x + MIN(baseline, width - 1), y, STYLE_STRONG, BASELINE_MARK);
    if (bars->error == NO_COLUMN)
        return;
    int low = (int)lround(bar_chart_length(bars, row, -1) * width);
    int end = (eighths + 7) / 8;
    int high = (int)lround(bar_chart_length(bars, row, 1) * width);
    canvas_fill(canvas, (Rect){x + low, y, eighths / 8 - low, 1}, style, u'▒');
    canvas_fill(canvas, (Rect){x + end, y, high - end, 1}, style, u'─');
    if (high > end)
        canvas_put(canvas, x + high - 1, y, style, u'┤');
}

MatrixLayout plot_matrix_layout(const MatrixChart *matrix, int width)
{
    int longest = matrix->table->extents[matrix->label].text_width;
    int size = MAX((int)matrix->size, 1);
    int digits = text_width(text_count(matrix->table->extents[matrix->value].largest.integer).text);
    MatrixLayout layout = {.label_width = MIN(longest, 24) + 1};
    int available = (width - layout.label_width) / size - 1;
    layout.numbered = available < MIN(longest, 6);
    int heading =
        layout.numbered ? text_width(text_count(size).text) : MIN(longest, MIN(available, 14));
    layout.label_width += layout.numbered ? heading + 1 : 0;
    layout.cell_width = MAX(heading, digits) + 1;
    layout.cell_width += layout.label_width + size * (layout.cell_width + 1) <= width;
    layout.width = layout.label_width + size * layout.cell_width;
    return layout;
}

static void draw_in_cell(Canvas *canvas, int y, MatrixLayout layout, size_t column, CellStyle style,
                         const char *text)
{
    int width = MIN(text_width(text), layout.cell_width - 1);
    canvas_text(canvas, layout.label_width + (int)(column + 1) * layout.cell_width - width, y,
                width, style, text);
}

void plot_matrix_heading(Canvas *canvas, int y, const MatrixChart *matrix, MatrixLayout layout)
{
    for (size_t column = 0; column < matrix->size; column++) {
        SmallString number = text_count((int64_t)column + 1);
        draw_in_cell(canvas, y, layout, column, STYLE_STRONG,
                     layout.numbered ? number.text : matrix_chart_label(matrix, column));
    }
}

/* The diagonal is green, and a confusion of a tenth of its row or more is an alert. */
static CellStyle matrix_cell_style(int64_t count, int64_t row_total, bool diagonal)
{
    if (count == 0)
        return STYLE_DIM;
    if (diagonal)
        return style_series(3);
    return 10 * count >= row_total ? STYLE_ALERT : STYLE_PLAIN;
}

void plot_matrix_row(Canvas *canvas, int y, const MatrixChart *matrix, MatrixLayout layout,
                     size_t row)
{
    int x = 0;
    if (layout.numbered)
        x = canvas_text(
            canvas, 0, y, layout.label_width, STYLE_DIM,
            small_printf("%*zu ", text_width(text_count((int64_t)matrix->size).text), row + 1)
                .text);
    canvas_name(canvas, x, y, layout.label_width - x - 1, STYLE_STRONG,
                matrix_chart_label(matrix, row));
    int64_t total = matrix_chart_row_total(matrix, row);
    for (size_t column = 0; column < matrix->size; column++) {
        int64_t count = matrix_chart_count(matrix, row, column);
        CellStyle style = matrix_cell_style(count, total, row == column);
        SmallString text = count ? text_count(count) : small_printf("·");
        draw_in_cell(canvas, y, layout, column, style, text.text);
    }
}

/* The row of Braille dots, counted from the top of `area`, at which a value lies. */
static int dot_row(const ViolinPanel *panel, Rect area, double value)
{
    return (int)lround((1 - violin_panel_position(panel, value)) * (4 * area.height - 1));
}

static void draw_body(Canvas *canvas, Rect area, const ViolinPanel *panel, const Violin *violin,
                      CellStyle style)
{
    for (int y = dot_row(panel, area, violin->max); y <= dot_row(panel, area, violin->min); y++) {
        double position = 1 - (double)y / (4 * area.height - 1);
        int half = (int)lround(violin_width(violin, position) * (area.width - 1));
        half = CLAMP(half, 1, area.width);
        for (int x = area.width - half; x < area.width + half; x++)
            plot_dot(canvas, 2 * area.x + x, 4 * area.y + y, style);
    }
}

/* Draws a horizontal rule across the violin, with its value in the middle. */
static void draw_level(Canvas *canvas, Rect area, int y, double value, bool median)
{
    SmallString number = small_printf("%g", value);
    int width = MIN(area.width - 2, median ? INT_MAX : (text_width(number.text) + 2) | 1);
    CellStyle style = median ? STYLE_STRONG : STYLE_PLAIN;
    if (median)
        canvas_fill(canvas, (Rect){area.x, y, area.width, 1}, style, ' ');
    canvas_fill(canvas, (Rect){area.x + (area.width - width) / 2, y, width, 1}, style,
                median ? u'━' : u'─');
    canvas_centre(canvas, area.x, y, area.width, style, number.text);
}

static void draw_axis(Canvas *canvas, Rect area, const ViolinPanel *panel)
{
    canvas_fill(canvas, (Rect){area.x - 1, area.y, 1, area.height}, STYLE_DIM, u'│');
    int last = INT_MAX;
    for (size_t i = 0; i < panel->ticks->len; i++) {
        double tick = g_array_index(panel->ticks, double, i);
        int y = area.y + dot_row(panel, area, tick) / 4;
        if (y + 1 >= last)
            continue;
        SmallString label = small_printf("%g┤", tick);
        canvas_text(canvas, area.x - text_width(label.text), y, PLOT_AXIS_WIDTH, STYLE_DIM,
                    label.text);
        last = y;
    }
}

/* The part of a panel in which the violins stand. From the top, a panel has: its title, a line
 * for the maxima, the violins, a line for the minima, and the labels. */
static Rect plot_area(Rect area, const ViolinPanel *panel)
{
    int axis = text_width(small_printf("%g┤", panel->high).text);
    int pitch = MIN((area.width - axis) / (int)panel->violins->len, MAX_VIOLIN_WIDTH);
    return (Rect){area.x + axis, area.y + 2, pitch * (int)panel->violins->len, area.height - 4};
}

static void draw_panel(Canvas *canvas, Rect area, const ViolinPanel *panel, size_t chosen)
{
    Rect plot = plot_area(area, panel);
    int pitch = plot.width / (int)panel->violins->len;
    if (plot.height < 1 || pitch < 2) {
        canvas_text(canvas, area.x, area.y, area.width, STYLE_DIM, "too small");
        return;
    }
    SmallString title = small_printf("%s%s", panel->title,
                                     panel->logarithmic && plot.width > 22 ? " (log scale)" : "");
    canvas_centre(canvas, plot.x, area.y, plot.width, STYLE_STRONG, title.text);
    draw_axis(canvas, plot, panel);
    for (size_t i = 0; i < panel->violins->len; i++) {
        const Violin *violin = &g_array_index(panel->violins, Violin, i);
        Rect own = {plot.x + (int)i * pitch, plot.y, (pitch - 1) | 1, plot.height};
        draw_body(canvas, own, panel, violin, style_series(i));
        draw_level(canvas, own, plot.y + dot_row(panel, plot, violin->max) / 4 - 1, violin->max,
                   false);
        draw_level(canvas, own, plot.y + dot_row(panel, plot, violin->min) / 4 + 1, violin->min,
                   false);
        draw_level(canvas, own, plot.y + dot_row(panel, plot, violin->median) / 4, violin->median,
                   true);
        canvas_centre(canvas, own.x, area.y + area.height - 1, own.width, style_series(i),
                      violin->label.text);
        if (i == chosen)
            canvas_select(canvas, own.x, area.y + area.height - 1, own.width);
    }
}

static int panel_rows(const GArray *panels, int width)
{
    int across = MAX(width / MIN_PANEL_WIDTH, 1);
    return ((int)panels->len + across - 1) / across;
}

int plot_violins_height(const GArray *panels, int width)
{
    return panel_rows(panels, width) * (PANEL_HEIGHT + 1) - 1;
}

static Rect panel_area(Rect area, const GArray *panels, int index)
{
    int rows = MIN(panel_rows(panels, area.width), (area.height + 1) / MIN_PANEL_HEIGHT);
    rows = MAX(rows, 1);
    int across = ((int)panels->len + rows - 1) / rows;
    int pitch = (area.height + 1) / rows;
    return (Rect){area.x + index % across * (area.width / across), area.y + index / across * pitch,
                  area.width / across, pitch - 1};
}

void plot_violins(Canvas *canvas, Rect area, const GArray *panels, size_t chosen)
{
    for (int i = 0; i < (int)panels->len; i++) {
        const ViolinPanel *panel = &g_array_index(panels, ViolinPanel, i);
        draw_panel(canvas, panel_area(area, panels, i), panel, chosen);
        chosen -= panel->violins->len; /* unsigned, so it wraps out of range after its own panel */
    }
}

size_t plot_violin_at(Rect area, const GArray *panels, int x, int y)
{
    size_t before = 0;
    for (int i = 0; i < (int)panels->len; i++) {
        const ViolinPanel *panel = &g_array_index(panels, ViolinPanel, i);
        Rect own = panel_area(area, panels, i);
        Rect plot = plot_area(own, panel);
        if (x >= plot.x && x < plot.x + plot.width && y >= own.y && y < own.y + own.height)
            return before + (size_t)(x - plot.x) * panel->violins->len / (size_t)plot.width;
        before += panel->violins->len;
    }
    return SIZE_MAX;
}
