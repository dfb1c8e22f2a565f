/* A line chart in Braille dots. */
#include "render/plot.h"

#include "render/line_chart.h"

typedef struct {
    Canvas *canvas;
    Rect area;
    const LineChart *lines;
} Plot;

static void put_dot(const Plot *plot, double across, double up, CellStyle style)
{
    Rect area = plot->area;
    int x = (int)lround(CLAMP(across, 0, 1) * (2 * area.width - 1));
    int y = (int)lround((1 - CLAMP(up, 0, 1)) * (4 * area.height - 1));
    plot_dot(plot->canvas, 2 * area.x + x, 4 * area.y + y, style);
}

static void draw_segment(const Plot *plot, LinePoint from, LinePoint to, CellStyle style)
{
    double x = axis_position(plot->lines->x, from.x);
    double y = axis_position(plot->lines->y, from.y);
    double across = axis_position(plot->lines->x, to.x) - x;
    double up = axis_position(plot->lines->y, to.y) - y;
    int steps =
        1 + (int)fmax(fabs(across) * 2 * plot->area.width, fabs(up) * 4 * plot->area.height);
    for (int i = 0; i <= steps; i++)
        put_dot(plot, x + across * i / steps, y + up * i / steps, style);
}

static void draw_axes(const Plot *plot)
{
    const LineChart *lines = plot->lines;
    Rect area = plot->area;
    int bottom = area.y + area.height;
    canvas_fill(plot->canvas, (Rect){area.x - 1, area.y, 1, area.height}, STYLE_DIM, u'│');
    canvas_fill(plot->canvas, (Rect){area.x, bottom, area.width, 1}, STYLE_DIM, u'─');
    canvas_put(plot->canvas, area.x - 1, bottom, STYLE_DIM, u'└');
    for (size_t i = 0; i <= axis_steps(lines->y); i++) {
        double tick = axis_tick(lines->y, i);
        int y =
            area.y + (int)lround((1 - axis_position(lines->y, tick)) * (4 * area.height - 1)) / 4;
        SmallString label = small_printf("%*g┤", PLOT_AXIS_WIDTH - 1, tick);
        canvas_text(plot->canvas, area.x - PLOT_AXIS_WIDTH, y, PLOT_AXIS_WIDTH, STYLE_DIM,
                    label.text);
    }
    for (size_t i = 0; i <= axis_steps(lines->x); i++) {
        double tick = axis_tick(lines->x, i);
        int x = area.x + (int)lround(axis_position(lines->x, tick) * (2 * area.width - 1)) / 2;
        SmallString label = small_printf("%g", tick);
        int width = text_width(label.text);
        canvas_put(plot->canvas, x, bottom, STYLE_DIM, u'┬');
        canvas_text(plot->canvas, MIN(x - width / 2, area.x + area.width - width), bottom + 1,
                    width, STYLE_DIM, label.text);
    }
}

/* From the top: the names of the axes and of the lines, the plot, the axis and its labels. */
void plot_lines(Canvas *canvas, Rect area, const Table *table)
{
    g_auto(LineChart) lines = line_chart_read(table);
    Plot plot = {
        canvas,
        {area.x + PLOT_AXIS_WIDTH, area.y + 1, area.width - PLOT_AXIS_WIDTH, area.height - 3},
        &lines};
    if (plot.area.width < 2 || plot.area.height < 1) {
        canvas_text(canvas, area.x, area.y, area.width, STYLE_DIM, "too small");
        return;
    }
    int right = area.x + area.width;
    int x = canvas_text(canvas, area.x, area.y, area.width, STYLE_DIM,
                        small_printf("%s by %s", lines.y_name, lines.x_name).text);
    for (size_t i = 0; i < lines.names->count; i++)
        x = canvas_text(canvas, x + 2, area.y, right - x - 2, style_series(i),
                        lines.names->items[i]);
    draw_axes(&plot);
    const LinePoint *points = &g_array_index(lines.points, LinePoint, 0);
    for (size_t i = 0; i < lines.points->len; i++) {
        LinePoint point = points[i];
        draw_segment(&plot, (LinePoint){.x = point.x, .y = point.y - point.error},
                     (LinePoint){.x = point.x, .y = point.y + point.error},
                     style_series(point.line));
        if (i > 0 && points[i - 1].line == point.line)
            draw_segment(&plot, points[i - 1], point, style_series(point.line));
    }
}
