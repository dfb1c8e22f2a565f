#include "render/line_chart.h"

static void choose_axes(LineChart *chart, ChartKind kind)
{
    LinePoint low = {.x = kind == CHART_LINES ? 0 : INFINITY, .y = INFINITY};
    LinePoint high = {.x = -INFINITY, .y = -INFINITY};
    for (size_t line = 0; line < chart->lines->len; line++) {
        const GArray *points = chart->lines->pdata[line];
        for (size_t i = 0; i < points->len; i++) {
            LinePoint point = g_array_index(points, LinePoint, i);
            low.x = fmin(low.x, point.x - point.x_error);
            low.y = fmin(low.y, point.y - point.y_error);
            high.x = fmax(high.x, point.x + point.x_error);
            high.y = fmax(high.y, point.y + point.y_error);
        }
    }
    chart->x = axis_over(low.x, high.x);
    chart->y = axis_over(low.y, high.y);
    double step = fmax(chart->x.step, chart->y.step);
    if (kind == CHART_TRAJECTORIES && isfinite(low.x + low.y)) {
        chart->x = (ChartAxis){low.x - step / 2, high.x + step / 2, step};
        chart->y = (ChartAxis){low.y - step / 2, high.y + step / 2, step};
    }
}

LineChart line_chart_read(const Table *table)
{
    size_t name = table_column(table, table->chart.group);
    size_t x = table_column(table, table->chart.label);
    size_t y = table_column(table, table->chart.value);
    size_t errors = table_column(table, table->chart.error);
    LineChart chart = {.lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                       .names = string_table_new(),
                       .x_name = chart_label_title(table),
                       .y_name = chart_value_title(table)};
    for (size_t row = 0; row < table->row_count; row++) {
        SmallString buffer;
        size_t line = string_table_add(
            chart.names, name == NO_COLUMN ? "" : table_display(table, row, name, &buffer));
        if (line == chart.lines->len)
            g_ptr_array_add(chart.lines, g_array_new(false, false, sizeof(LinePoint)));
        double error =
            errors == NO_COLUMN ? 0 : fmax(value_number(table_cell(table, row, errors)), 0);
        bool across = table->chart.kind == CHART_TRAJECTORIES;
        LinePoint point = {value_number(table_cell(table, row, x)),
                           value_number(table_cell(table, row, y)), across ? error : 0,
                           across ? 0 : error};
        if (isfinite(point.x + point.y + error))
            g_array_append_val(chart.lines->pdata[line], point);
        chart.has_errors |= error > 0;
    }
    choose_axes(&chart, table->chart.kind);
    return chart;
}

void line_chart_clear(LineChart *chart)
{
    g_ptr_array_unref(chart->lines);
    string_table_free(chart->names);
}
