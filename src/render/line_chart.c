#include "render/line_chart.h"

enum { MAX_STEPS = 6 };

/* An axis that covers the range in steps of 1, 2 or 5 times a power of ten. */
static ChartAxis axis_over(double low, double high)
{
    double span = high - low > 1e-9 ? high - low : 0.1;
    double step = pow(10, floor(log10(span / MAX_STEPS)));
    static const double multiples[] = {1, 2, 5, 10};
    size_t choice = 0;
    while (choice + 1 < G_N_ELEMENTS(multiples) && !(span / step <= multiples[choice] * MAX_STEPS))
        choice++;
    step *= multiples[choice];
    ChartAxis axis = {floor(low / step + 1e-9) * step, ceil(high / step - 1e-9) * step, step};
    axis.low = fmin(axis.low, axis.high - step);
    return axis;
}

LineChart line_chart_read(const Table *table)
{
    size_t line = table_column(table, table->chart.group);
    size_t x = table_column(table, table->chart.label);
    size_t y = table_column(table, table->chart.value);
    size_t error = table_column(table, table->chart.error);
    LineChart chart = {.points = g_array_new(false, false, sizeof(LinePoint)),
                       .names = string_table_new(),
                       .x_name = table_heading(table, x),
                       .y_name = table_heading(table, y)};
    double right = 0;
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t row = 0; row < table->row_count; row++) {
        SmallString buffer;
        LinePoint point = {
            value_number(table_cell(table, row, x)), value_number(table_cell(table, row, y)),
            error == NO_COLUMN ? 0 : value_number(table_cell(table, row, error)),
            string_table_add(chart.names,
                             line == NO_COLUMN ? "" : table_display(table, row, line, &buffer))};
        g_array_append_val(chart.points, point);
        right = fmax(right, point.x);
        low = fmin(low, point.y - point.error);
        high = fmax(high, point.y + point.error);
    }
    chart.x = axis_over(0, right);
    chart.y = axis_over(low, high);
    return chart;
}

void line_chart_clear(LineChart *chart)
{
    g_array_unref(chart->points);
    string_table_free(chart->names);
}
