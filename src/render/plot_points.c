/* Participants' values in Braille dots. Each group has a line of dots, and below it a line with the
 * mean and its interval. */
#include "render/plot.h"

#include "render/point_chart.h"

enum { MAX_NAME_WIDTH = 20, MIN_PLOT_WIDTH = 8 };

static SmallString figure_text(double number, int decimals)
{
    return decimals == 0 && fabs(number) < 1e18 ? text_count(llround(number))
                                                : small_printf("%.*f", decimals, number);
}

static SmallString mean_text(const PointColumn *column, ChartAxis axis)
{
    int decimals = (int)CLAMP(3 - floor(log10(axis.step)), 0, 6);
    SmallString mean = figure_text(column->mean, decimals);
    if (isnan(column->margin))
        return mean;
    return small_printf("%s ± %s", mean.text, figure_text(column->margin, decimals).text);
}

/* Braille has two dots across a cell. */
static int dot_at(Rect line, ChartAxis axis, double value)
{
    return 2 * line.x + (int)lround(axis_position(axis, value) * (2 * line.width - 1));
}

static void draw_column(Canvas *canvas, Rect line, const PointPanel *panel, size_t index)
{
    const PointColumn *column = point_column(panel, index);
    canvas_name(canvas, 0, line.y, line.x - 1, style_series(index), panel->names->items[index]);
    for (size_t i = 0; i < column->dots->len; i++)
        plot_dot(canvas, dot_at(line, panel->axis, g_array_index(column->dots, ChartDot, i).value),
                 4 * line.y + (int)(i % 4), style_series(index));
    int y = line.y + 1;
    if (column->margin > 0) {
        int low = dot_at(line, panel->axis, column->mean - column->margin) / 2;
        int high = dot_at(line, panel->axis, column->mean + column->margin) / 2;
        canvas_fill(canvas, (Rect){low, y, high - low, 1}, STYLE_PLAIN, u'─');
        canvas_put(canvas, low, y, STYLE_PLAIN, u'├');
        canvas_put(canvas, high, y, STYLE_PLAIN, u'┤');
    }
    canvas_put(canvas, dot_at(line, panel->axis, column->mean) / 2, y, STYLE_STRONG, u'●');
    int right = line.x + line.width + 1;
    canvas_text(canvas, right, y, canvas->width - right, STYLE_PLAIN,
                mean_text(column, panel->axis).text);
}

/* Lines that join two groups would not be legible here, so their directions are counted. */
static void draw_title(Canvas *canvas, int y, const PointPanel *panel)
{
    int x = canvas_text(canvas, 0, y, canvas->width, STYLE_STRONG, panel->title);
    if (!panel->paired || panel->columns->len != 2)
        return;
    const GArray *dots = point_column(panel, 1)->dots;
    size_t pairs = 0;
    size_t higher[2] = {0};
    for (size_t i = 0; i < dots->len; i++) {
        ChartDot dot = g_array_index(dots, ChartDot, i);
        pairs += isnan(dot.before) ? 0 : 1;
        higher[0] += dot.before > dot.value;
        higher[1] += dot.value > dot.before;
    }
    size_t most = higher[1] > higher[0];
    g_autofree char *text =
        g_strdup_printf(" · %s of %s are higher in %s", text_count((int64_t)higher[most]).text,
                        text_count((int64_t)pairs).text, panel->names->items[most]);
    canvas_text(canvas, x, y, canvas->width - x, STYLE_DIM, text);
}

/* Returns the line after it. */
static int draw_panel(Canvas *canvas, int y, const PointPanel *panel)
{
    int names = 0;
    int means = 0;
    for (size_t i = 0; i < panel->columns->len; i++) {
        names = MAX(names, text_width(panel->names->items[i]));
        means = MAX(means, text_width(mean_text(point_column(panel, i), panel->axis).text));
    }
    int left = MIN(names, MIN(MAX_NAME_WIDTH, canvas->width / 4)) + 2;
    Rect line = {left, y + 1, MAX(canvas->width - left - means - 1, MIN_PLOT_WIDTH), 1};
    draw_title(canvas, y, panel);
    for (size_t i = 0; i < panel->columns->len; i++, line.y += 2)
        draw_column(canvas, line, panel, i);
    plot_bottom_axis(canvas, line, panel->axis);
    return line.y + 2;
}

Canvas *plot_points(const Table *table, int width)
{
    g_autoptr(GPtrArray) panels = point_panels_read(table);
    Canvas *canvas = canvas_new(width);
    for (size_t i = 0, y = 0; i < panels->len; i++)
        y = (size_t)draw_panel(canvas, (int)y, panels->pdata[i]) + 1;
    return canvas;
}
