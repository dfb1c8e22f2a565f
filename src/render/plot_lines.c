/* A line chart or mean trajectories in Braille dots. */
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

void plot_bottom_axis(Canvas *canvas, Rect line, ChartAxis axis)
{
    canvas_fill(canvas, line, STYLE_DIM, u'─');
    int free = 0; /* the first column that no label has taken */
    for (size_t i = 0; i < axis_tick_count(axis); i++) {
        double tick = axis_tick(axis, i);
        int x = line.x + (int)lround(axis_position(axis, tick) * (2 * line.width - 1)) / 2;
        SmallString label = axis_tick_text(tick);
        int width = text_width(label.text);
        int start = MIN(x - width / 2, line.x + line.width - width);
        canvas_put(canvas, x, line.y, STYLE_DIM, u'┬');
        if (start >= free)
            free = canvas_text(canvas, start, line.y + 1, width, STYLE_DIM, label.text) + 1;
    }
}

static void draw_axes(const Plot *plot)
{
    const LineChart *lines = plot->lines;
    Rect area = plot->area;
    int bottom = area.y + area.height;
    canvas_fill(plot->canvas, (Rect){area.x - 1, area.y, 1, area.height}, STYLE_DIM, u'│');
    canvas_put(plot->canvas, area.x - 1, bottom, STYLE_DIM, u'└');
    for (size_t i = 0; i < axis_tick_count(lines->y); i++) {
        double tick = axis_tick(lines->y, i);
        int y =
            area.y + (int)lround((1 - axis_position(lines->y, tick)) * (4 * area.height - 1)) / 4;
        SmallString label = small_printf("%*g┤", PLOT_AXIS_WIDTH - 1, tick);
        canvas_text(plot->canvas, area.x - PLOT_AXIS_WIDTH, y, PLOT_AXIS_WIDTH, STYLE_DIM,
                    label.text);
    }
    plot_bottom_axis(plot->canvas, (Rect){area.x, bottom, area.width, 1}, lines->x);
}

static void draw_line(const Plot *plot, size_t line)
{
    const GArray *points = plot->lines->lines->pdata[line];
    for (size_t i = 0; i < points->len; i++) {
        LinePoint point = g_array_index(points, LinePoint, i);
        draw_segment(plot, (LinePoint){.x = point.x, .y = point.y - point.y_error},
                     (LinePoint){.x = point.x, .y = point.y + point.y_error}, style_series(line));
        if (i > 0)
            draw_segment(plot, g_array_index(points, LinePoint, i - 1), point, style_series(line));
    }
}

/* Shrinks the plot so that both axes have one scale. A cell is twice as tall as it is wide. */
static void equalise_scales(Plot *plot)
{
    ChartAxis x = plot->lines->x;
    ChartAxis y = plot->lines->y;
    double columns_per_row = 2 * (x.high - x.low) / (y.high - y.low);
    Rect *area = &plot->area;
    area->width = (int)CLAMP(round(area->height * columns_per_row), 2, area->width);
    area->height = (int)CLAMP(round(area->width / columns_per_row), 1, area->height);
}

/* Writes a trajectory's number on it, at a height of its own, so that it can be told without
 * colour. */
static void mark_trajectory(const Plot *plot, size_t line)
{
    const GArray *points = plot->lines->lines->pdata[line];
    double height = 0.3 + 0.5 * (double)(line + 1) / (plot->lines->lines->len + 1);
    for (size_t i = 0; i < points->len; i++) {
        LinePoint point = g_array_index(points, LinePoint, i);
        double up = axis_position(plot->lines->y, point.y);
        if (up < height)
            continue;
        Rect area = plot->area;
        canvas_put(
            plot->canvas, area.x + (int)(axis_position(plot->lines->x, point.x) * area.width),
            area.y + (int)((1 - up) * area.height), style_series(line), (gunichar)('1' + line));
        return;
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
    bool trajectories = table->chart.kind == CHART_TRAJECTORIES;
    bool numbered = trajectories && lines.names->count > 1 && lines.names->count < 10;
    for (size_t i = 0; i < lines.names->count; i++) {
        g_autofree char *name = g_strconcat(numbered ? small_printf("%zu ", i + 1).text : "",
                                            lines.names->items[i], NULL);
        x = canvas_text(canvas, x + 2, area.y, right - x - 2, style_series(i), name);
    }
    if (trajectories)
        equalise_scales(&plot);
    draw_axes(&plot);
    for (size_t line = 0; line < lines.lines->len; line++)
        draw_line(&plot, line);
    for (size_t line = 0; numbered && line < lines.lines->len; line++)
        mark_trajectory(&plot, line);
}
