#include "render/scanpath.h"

/* The blur's standard deviation, as a fraction of the screen's longer side. */
#define BLUR 0.014

static double number_at(const Table *table, size_t row, size_t column)
{
    return value_number(table_cell(table, row, column));
}

GArray *scanpath_read(const Table *table)
{
    Chart chart = table->chart;
    size_t x = table_column(table, chart.label);
    size_t y = table_column(table, chart.value);
    size_t weight = table_column(table, chart.weight);
    size_t group = chart.group ? table_column(table, chart.group) : NO_COLUMN;
    GArray *points = g_array_new(false, false, sizeof(ScanpathPoint));
    bool joined = false;
    for (size_t row = 0; row < table->row_count; row++) {
        double across = screen_normalise_x(chart.screen, number_at(table, row, x));
        double down = screen_normalise_y(chart.screen, number_at(table, row, y));
        ScanpathPoint point = {CLAMP(across, 0, 1),
                               CLAMP(down, 0, 1),
                               number_at(table, row, weight),
                               row,
                               joined,
                               joined && group != NO_COLUMN &&
                                   number_at(table, row, group) ==
                                       number_at(table, row - 1, group)};
        if (isnan(across + down)) {
            joined = false;
        } else if (!isnan(point.dwell_ms)) {
            g_array_append_val(points, point);
            joined = true;
        }
    }
    return points;
}

static void add_gaussian(HeatMap *heat, ScanpathPoint point, double spread_x, double spread_y)
{
    double x = point.x * heat->columns - 0.5;
    double y = point.y * heat->rows - 0.5;
    int right = MIN((int)(x + 3 * spread_x), heat->columns - 1);
    int bottom = MIN((int)(y + 3 * spread_y), heat->rows - 1);
    for (int row = MAX((int)(y - 3 * spread_y), 0); row <= bottom; row++)
        for (int column = MAX((int)(x - 3 * spread_x), 0); column <= right; column++)
            heat->cells[row * heat->columns + column] +=
                point.dwell_ms *
                exp(-(pow((column - x) / spread_x, 2) + pow((row - y) / spread_y, 2)) / 2);
}

HeatMap heat_map_read(const Table *table, int columns, int rows)
{
    size_t count = (size_t)columns * (size_t)rows;
    HeatMap heat = {columns, rows, g_new0(double, count)};
    double aspect = screen_bounds_aspect(table->chart.screen);
    double spread_x = fmax(BLUR * fmax(aspect, 1) * columns, 0.45);
    double spread_y = fmax(BLUR * fmax(1 / aspect, 1) * rows, 0.45);
    g_autoptr(GArray) points = scanpath_read(table);
    for (size_t i = 0; i < points->len; i++)
        add_gaussian(&heat, g_array_index(points, ScanpathPoint, i), spread_x, spread_y);
    double hottest = 0;
    for (size_t i = 0; i < count; i++)
        hottest = fmax(hottest, heat.cells[i]);
    for (size_t i = 0; hottest > 0 && i < count; i++)
        heat.cells[i] /= hottest;
    return heat;
}

void heat_map_clear(HeatMap *heat)
{
    g_clear_pointer(&heat->cells, g_free);
}

int heat_map_level(const HeatMap *heat, int column, int row, int levels)
{
    return (int)lround(sqrt(heat->cells[row * heat->columns + column]) * levels);
}

double screen_bounds_aspect(ScreenBounds frame)
{
    return fmin(fmax(frame.height / frame.width, 0.2), 5);
}

SmallString screen_bounds_caption(ScreenBounds frame)
{
    return small_printf("x %g to %g, y %g to %g", frame.left, frame.left + frame.width, frame.top,
                        frame.top + frame.height);
}
