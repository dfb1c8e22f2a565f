#include "report/lines.h"

enum { MOST_STEPS = 6 };

static Axis axis_over(double low, double high)
{
    double span = high - low > 1e-9 ? high - low : 0.1;
    double step = pow(10, floor(log10(span / MOST_STEPS)));
    step *= span / step <= MOST_STEPS       ? 1
            : span / step <= 2 * MOST_STEPS ? 2
            : span / step <= 5 * MOST_STEPS ? 5
                                            : 10;
    Axis axis = {floor(low / step + 1e-9) * step, ceil(high / step - 1e-9) * step, step};
    axis.low = fmin(axis.low, axis.high - step);
    return axis;
}

Lines lines_read(const Table *table)
{
    size_t line = table_column(table, table->chart.group);
    size_t x = table_column(table, table->chart.label);
    size_t y = table_column(table, table->chart.value);
    size_t error = table_column(table, table->chart.error);
    Lines lines = {.points = g_array_new(false, false, sizeof(LinePoint)),
                   .names = names_new(),
                   .x_name = table_heading(table, x),
                   .y_name = table_heading(table, y)};
    double right = 0;
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t row = 0; row < table->row_count; row++) {
        Short buffer;
        LinePoint point = {
            value_number(table_cell(table, row, x)), value_number(table_cell(table, row, y)),
            error == NO_COLUMN ? 0 : value_number(table_cell(table, row, error)),
            names_add(lines.names,
                      line == NO_COLUMN ? "" : table_display(table, row, line, &buffer))};
        g_array_append_val(lines.points, point);
        right = fmax(right, point.x);
        low = fmin(low, point.y - point.error);
        high = fmax(high, point.y + point.error);
    }
    lines.x = axis_over(0, right);
    lines.y = axis_over(low, high);
    return lines;
}

void lines_clear(Lines *lines)
{
    g_array_unref(lines->points);
    names_free(lines->names);
}
