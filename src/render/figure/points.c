/* Each participant's value in each group, beside the group's mean and its interval. */
#include "render/figure/charts.h"

#include "render/point_chart.h"

enum {
    PANEL_HEIGHT = 260,
    MAX_ROW_WIDTH = 800,
    AXIS_WIDTH = 84,
    HALF_JITTER = 13,
    MEAN_OFFSET = 28
};

static const Paint interval_paint = {.stroke = COLOUR_INK, .width = 1.6};

typedef struct {
    Picture *picture;
    const PointPanel *panel;
    Box box;
} PointPlot;

static Point place(const PointPlot *plot, size_t column, double offset, double value)
{
    double position = ((double)column + 0.5) / plot->panel->columns->len;
    return (Point){plot_x(plot->box, position) + offset,
                   plot_y(plot->box, axis_position(plot->panel->axis, value))};
}

/* Multiples of the golden ratio spread any number of dots evenly, and a participant's jitter is the
 * same in each column. */
static Point place_dot(const PointPlot *plot, size_t column, ChartDot dot)
{
    double jitter = 2 * fmod(0.5 + dot.participant * 0.6180339887, 1) - 1;
    return place(plot, column, HALF_JITTER * jitter, dot.value);
}

/* Where there are more dots, each is fainter. */
static double opacity_among(size_t dots, double most)
{
    return CLAMP(most * sqrt(30 / (double)dots), most / 5, most);
}

static void draw_joins(const PointPlot *plot, size_t column)
{
    const GArray *dots = point_column(plot->panel, column)->dots;
    for (size_t i = 0; i < dots->len; i++) {
        ChartDot dot = g_array_index(dots, ChartDot, i);
        picture_segment(
            plot->picture,
            place_dot(plot, column - 1, (ChartDot){dot.before, .participant = dot.participant}),
            place_dot(plot, column, dot));
        picture_paint(plot->picture, (Paint){.stroke = COLOUR_QUIET,
                                             .opacity = opacity_among(dots->len, 0.4),
                                             .width = 0.7});
    }
}

static void draw_mean(Picture *picture, Point mean, Point low, Point high)
{
    draw_error_bar(picture, low, high, interval_paint);
    picture_circle(picture, mean, 3.6, (Paint){.fill = COLOUR_INK});
}

static void draw_column(const PointPlot *plot, size_t index)
{
    const PointColumn *column = point_column(plot->panel, index);
    size_t count = column->dots->len;
    for (size_t i = 0; i < count; i++)
        picture_circle(plot->picture,
                       place_dot(plot, index, g_array_index(column->dots, ChartDot, i)),
                       count > 200 ? 1.8 : 2.8,
                       (Paint){series_colour(index), .opacity = opacity_among(count, 0.9)});
    /* The first mean goes on the left, clear of the lines that join the columns. */
    double offset = index == 0 && plot->panel->paired ? -MEAN_OFFSET : MEAN_OFFSET;
    draw_mean(plot->picture, place(plot, index, offset, column->mean),
              place(plot, index, offset, column->mean - column->margin),
              place(plot, index, offset, column->mean + column->margin));
}

/* Returns the y of the next free line below it. */
static double draw_panel(const PointPlot *plot)
{
    const PointPanel *panel = plot->panel;
    Ticks ticks = axis_ticks(panel->axis);
    draw_horizontal_grid(plot->picture, plot->box, &ticks);
    draw_left_axis(plot->picture, plot->box, &ticks, panel->title);
    for (size_t column = 1; column < panel->columns->len; column++)
        draw_joins(plot, column);
    for (size_t column = 0; column < panel->columns->len; column++)
        draw_column(plot, column);
    return draw_category_axis(plot->picture, plot->box, (const char *const *)panel->names->items,
                              panel->names->count, "");
}

static void draw_legend(Picture *picture, double y, bool paired)
{
    Legend legend = legend_new(picture, picture->min.x, y, picture->max.x - picture->min.x);
    Box key = legend_add(&legend, 8, "participant");
    picture_circle(picture, (Point){plot_x(key, 0.5), y}, 2.8, (Paint){.fill = COLOUR_QUIET});
    key = legend_add(&legend, 8, "mean, 95% CI");
    Point mean = {plot_x(key, 0.5), plot_y(key, 0.5)};
    draw_mean(picture, mean, (Point){mean.x, mean.y + 7}, (Point){mean.x, mean.y - 7});
    if (paired)
        legend_add_line(&legend, (Paint){.stroke = COLOUR_QUIET, .width = 0.7}, "same participant");
}

void draw_points(Picture *picture, const Table *table)
{
    g_autoptr(GPtrArray) panels = point_panels_read(table);
    Point corner = {0, 0};
    double below = 0;
    bool paired = false;
    for (size_t i = 0; i < panels->len; i++) {
        const PointPanel *panel = panels->pdata[i];
        size_t columns = panel->columns->len;
        double width = (double)columns * (columns > 2 ? 90 : panels->len > 1 ? 100 : 150);
        if (corner.x > 0 && corner.x + width > MAX_ROW_WIDTH)
            corner = (Point){0, below + LINE};
        PointPlot plot = {picture, panel, {corner.x, corner.y, width, PANEL_HEIGHT}};
        below = fmax(below, draw_panel(&plot));
        corner.x += width + AXIS_WIDTH;
        paired |= panel->paired;
    }
    draw_legend(picture, below, paired);
}
