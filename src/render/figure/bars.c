/* Bar charts and funnels. The bars start at x 0, with their labels to the left. */
#include "render/figure/charts.h"

#include "render/chart.h"

enum { MAX_LABEL_WIDTH = 360, BAR_HEIGHT = 14, BASELINE_HEIGHT = 8 };

#define PALE 0.3

typedef struct {
    Picture *picture;
    const BarChart *bars;
    ChartAxis axis;
    Box plot;
    GArray *ys; /* of double: the middle of each row's bar */
} BarPlot;

static bool starts_group(const BarChart *bars, size_t row)
{
    if (bars->group == NO_COLUMN ||
        g_strcmp0(bars->table->chart.group, bars->table->chart.label) == 0)
        return false;
    return row == 0 ||
           !g_str_equal(table_display(bars->table, row, bars->group, &(SmallString){0}),
                        table_display(bars->table, row - 1, bars->group, &(SmallString){0}));
}

static double row_y(const BarPlot *plot, size_t row)
{
    return g_array_index(plot->ys, double, row);
}

static void draw_labels(const BarPlot *plot, size_t row)
{
    const Table *table = plot->bars->table;
    Font font = {.anchor = ANCHOR_END, .max_width = MAX_LABEL_WIDTH};
    picture_text(
        plot->picture, -8, row_y(plot, row), font,
        table_display(table, row, table_column(table, table->chart.label), &(SmallString){0}));
    if (!starts_group(plot->bars, row))
        return;
    size_t group = plot->bars->group;
    bool numeric = column_is_numeric(&table->columns[group]);
    g_autofree char *heading =
        g_strconcat(numeric ? table_heading(table, group) : "", numeric ? " " : "",
                    table_display(table, row, group, &(SmallString){0}), NULL);
    font.bold = true;
    picture_text(plot->picture, -8, row_y(plot, row) - LINE, font, heading);
}

/* Places the rows `pitch` apart, and draws all but their bars. Returns the legend below them. */
static Legend lay_out(BarPlot *plot, double width, double pitch)
{
    const Table *table = plot->bars->table;
    double y = 0;
    for (size_t row = 0; row < MIN(table->row_count, MAX_DRAWN_ROWS); row++) {
        if (starts_group(plot->bars, row))
            y += LINE + (row > 0 ? 6 : 0);
        g_array_append_vals(plot->ys, &(double){y + LINE / 2.0}, 1);
        draw_labels(plot, row);
        y += pitch;
    }
    plot->plot = (Box){0, 0, width, y + 4};
    plot->axis = axis_over(0, plot->bars->longest);
    bool shares = table->columns[plot->bars->value].format == FORMAT_PERCENT;
    Ticks ticks = shares ? axis_percent_ticks(plot->axis) : axis_ticks(plot->axis);
    draw_vertical_grid(plot->picture, plot->plot, &ticks);
    double below = draw_bottom_axis(plot->picture, plot->plot, &ticks, chart_value_title(table));
    return legend_new(plot->picture, 0, below, width);
}

/* Where a bar ends whose length is that part of the longest. */
static double end_of(const BarPlot *plot, double length)
{
    return plot_x(plot->plot, axis_position(plot->axis, length * plot->bars->longest));
}

static void draw_bar(const BarPlot *plot, double y, double length, double height, Paint paint)
{
    picture_box(plot->picture, (Box){0, y - height / 2, end_of(plot, length), height}, paint);
}

static void draw_value(const BarPlot *plot, size_t row, size_t column, double length, double y)
{
    picture_text(plot->picture, end_of(plot, length) + 5, y,
                 (Font){.colour = COLOUR_QUIET, .max_width = 100},
                 table_display(plot->bars->table, row, column, &(SmallString){0}));
}

static Paint bar_paint(const BarChart *bars, size_t row)
{
    return (Paint){.fill = series_colour(bar_chart_series(bars, row))};
}

void draw_bars(Picture *picture, const Table *table)
{
    const Paint baseline_paint = {.fill = COLOUR_QUIET, .opacity = PALE};
    g_auto(BarChart) bars = bar_chart_read(table);
    g_autoptr(GArray) ys = g_array_new(false, false, sizeof(double));
    bool paired = bars.baseline != NO_COLUMN;
    BarPlot plot = {picture, &bars, .ys = ys};
    Legend legend = lay_out(&plot, 380, paired ? LINE + BASELINE_HEIGHT + 6 : LINE);
    for (size_t row = 0; row < ys->len; row++) {
        double y = row_y(&plot, row);
        double high = bar_chart_length(&bars, row, 1);
        draw_bar(&plot, y, bar_chart_length(&bars, row, 0), BAR_HEIGHT, bar_paint(&bars, row));
        draw_error_bar(picture, (Point){end_of(&plot, bar_chart_length(&bars, row, -1)), y},
                       (Point){end_of(&plot, high), y}, (Paint){.stroke = COLOUR_INK});
        draw_value(&plot, row, bars.value, high, y);
        if (!paired)
            continue;
        double baseline = bar_chart_baseline(&bars, row);
        y += (BAR_HEIGHT + BASELINE_HEIGHT) / 2.0 + 2;
        draw_bar(&plot, y, baseline, BASELINE_HEIGHT, baseline_paint);
        draw_value(&plot, row, bars.baseline, baseline, y);
    }
    if (paired) {
        legend_add_box(&legend, bar_paint(&bars, 0), table_heading(table, bars.value));
        legend_add_box(&legend, baseline_paint, table_heading(table, bars.baseline));
    }
    if (bars.error != NO_COLUMN)
        legend_add_error_bar(&legend, chart_error_title(table));
    legend_add_omitted(&legend, ys->len, table->row_count, "row");
}

void draw_funnel(Picture *picture, const Table *table)
{
    g_auto(BarChart) bars = bar_chart_read(table);
    g_autoptr(GArray) ys = g_array_new(false, false, sizeof(double));
    BarPlot plot = {picture, &bars, .ys = ys};
    Legend legend = lay_out(&plot, 320, LINE + 4);
    for (size_t row = 0; row < ys->len; row++) {
        Paint paint = bar_paint(&bars, row);
        draw_bar(&plot, row_y(&plot, row), bar_chart_baseline(&bars, row), LINE - 2,
                 (Paint){paint.fill, .opacity = PALE});
        draw_bar(&plot, row_y(&plot, row), bar_chart_length(&bars, row, 0), LINE - 2, paint);
    }
    draw_number_columns(picture, table, plot.plot.width, ys);
    Colour key = bars.series->count > 1 ? COLOUR_QUIET : series_colour(0);
    legend_add_box(&legend, (Paint){.fill = key}, "reached the step");
    legend_add_box(&legend, (Paint){key, .opacity = PALE}, "left since the step before");
    legend_add_omitted(&legend, ys->len, table->row_count, "row");
}
