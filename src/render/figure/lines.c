/* Line charts and mean trajectories. */
#include "render/figure/charts.h"

#include "render/line_chart.h"

enum { MAX_NAMED_LINES = 16, MAX_MARKED_POINTS = 20 };

#define BAND_OPACITY 0.2

typedef struct {
    Picture *picture;
    const LineChart *chart;
    Box box;
} LinePlot;

static Point place(const LinePlot *plot, double x, double y)
{
    return (Point){plot_x(plot->box, axis_position(plot->chart->x, x)),
                   plot_y(plot->box, axis_position(plot->chart->y, y))};
}

static void line_to(const LinePlot *plot, double x, double y)
{
    Point point = place(plot, x, y);
    picture_line_to(plot->picture, point.x, point.y);
}

/* Returns the y of the next free line below the axes. */
static double draw_frame(const LinePlot *plot)
{
    Ticks x = axis_ticks(plot->chart->x);
    Ticks y = axis_ticks(plot->chart->y);
    draw_horizontal_grid(plot->picture, plot->box, &y);
    draw_vertical_grid(plot->picture, plot->box, &x);
    draw_left_axis(plot->picture, plot->box, &y, plot->chart->y_name);
    return draw_bottom_axis(plot->picture, plot->box, &x, plot->chart->x_name);
}

/* Lines that are too many to tell apart are drawn alike, and faintly. */
static Paint line_paint(const LinePlot *plot, size_t line)
{
    if (plot->chart->lines->len > MAX_NAMED_LINES)
        return (Paint){.stroke = series_colour(0), .opacity = 0.35};
    return series_line(line);
}

static void draw_line(const LinePlot *plot, size_t line)
{
    const GArray *points = plot->chart->lines->pdata[line];
    for (size_t i = 0; i < points->len; i++)
        line_to(plot, g_array_index(points, LinePoint, i).x, g_array_index(points, LinePoint, i).y);
    picture_paint(plot->picture, line_paint(plot, line));
}

/* A few names go in a row below the plot, and many in a column beside it. Returns the legend below
 * the plot. */
static Legend draw_names(const LinePlot *plot, double below)
{
    const StringTable *names = plot->chart->names;
    Legend row = legend_new(plot->picture, 0, below, fmax(plot->box.width, 360));
    if (names->count > MAX_NAMED_LINES) {
        legend_add_line(&row, line_paint(plot, 0), text_quantity(names->count, "line").text);
        return row;
    }
    Legend column = legend_new(plot->picture, plot->box.width + 24, LINE / 2.0, 0);
    for (size_t line = 0; line < names->count; line++)
        if (*names->items[line])
            legend_add_line(names->count > HUES ? &column : &row, line_paint(plot, line),
                            names->items[line]);
    return row;
}

static void draw_marks(const LinePlot *plot, size_t line)
{
    const GArray *points = plot->chart->lines->pdata[line];
    for (size_t i = 0; i < points->len; i++) {
        LinePoint point = g_array_index(points, LinePoint, i);
        draw_error_bar(plot->picture, place(plot, point.x, point.y - point.y_error),
                       place(plot, point.x, point.y + point.y_error),
                       (Paint){.stroke = COLOUR_INK});
        if (points->len <= MAX_MARKED_POINTS)
            picture_circle(plot->picture, place(plot, point.x, point.y), 3,
                           (Paint){.fill = line_paint(plot, line).stroke});
    }
}

void draw_lines(Picture *picture, const Table *table)
{
    g_auto(LineChart) chart = line_chart_read(table);
    LinePlot plot = {picture, &chart, {0, 0, 440, 260}};
    Legend legend = draw_names(&plot, draw_frame(&plot));
    for (size_t line = 0; line < chart.lines->len; line++) {
        draw_line(&plot, line);
        draw_marks(&plot, line);
    }
    if (chart.has_errors)
        legend_add_error_bar(&legend, chart_error_title(table));
}

static void draw_band(const LinePlot *plot, size_t line)
{
    const GArray *points = plot->chart->lines->pdata[line];
    for (size_t i = 0; i < 2 * (size_t)points->len; i++) {
        bool back = i >= points->len;
        LinePoint point = g_array_index(points, LinePoint, back ? 2 * points->len - 1 - i : i);
        line_to(plot, point.x + (back ? point.x_error : -point.x_error), point.y);
    }
    picture_paint(plot->picture, (Paint){series_colour(line), .opacity = BAND_OPACITY});
}

void draw_trajectories(Picture *picture, const Table *table)
{
    enum { WIDEST = 520, TALLEST = 380 };
    g_auto(LineChart) chart = line_chart_read(table);
    double width = chart.x.high - chart.x.low;
    double height = chart.y.high - chart.y.low;
    double scale = fmin(WIDEST / width, TALLEST / height);
    LinePlot plot = {picture, &chart, {0, 0, scale * width, scale * height}};
    Legend legend = draw_names(&plot, draw_frame(&plot));
    bool banded =
        chart.has_errors && chart.lines->len <= HUES; /* more bands would hide the lines */
    for (size_t line = 0; banded && line < chart.lines->len; line++)
        draw_band(&plot, line);
    for (size_t line = 0; line < chart.lines->len; line++)
        draw_line(&plot, line);
    if (banded)
        legend_add_box(&legend, (Paint){COLOUR_QUIET, .opacity = BAND_OPACITY},
                       chart_error_title(table));
}
