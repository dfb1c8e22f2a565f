#include "render/chart_axis.h"

enum { MAX_STEPS = 6 };

#define TOLERANCE 1e-9

ChartAxis axis_in_steps(double low, double high, double step)
{
    ChartAxis axis = {floor(low / step + TOLERANCE) * step, ceil(high / step - TOLERANCE) * step,
                      step};
    axis.high = fmax(axis.high, axis.low + step);
    return axis;
}

ChartAxis axis_over(double low, double high)
{
    if (!isfinite(high - low))
        low = high = 0;
    double size = fmax(fabs(high), 1);
    double span = high - low > TOLERANCE * size ? high - low : size / 10;
    double step = pow(10, floor(log10(span / MAX_STEPS)));
    static const double multiples[] = {1, 2, 5, 10};
    size_t choice = 0;
    while (choice + 1 < G_N_ELEMENTS(multiples) && span / step > multiples[choice] * MAX_STEPS)
        choice++;
    return axis_in_steps(low, high, step * multiples[choice]);
}

ChartAxis axis_within(double low, double high)
{
    ChartAxis covering = axis_over(low, high);
    return high > low && isfinite(high - low) ? (ChartAxis){low, high, covering.step} : covering;
}

static double first_multiple(ChartAxis axis)
{
    return ceil(axis.low / axis.step - 1e-4);
}

size_t axis_tick_count(ChartAxis axis)
{
    return (size_t)(floor(axis.high / axis.step + 1e-4) - first_multiple(axis) + 1);
}

double axis_tick(ChartAxis axis, size_t number)
{
    return (first_multiple(axis) + (double)number) * axis.step;
}

SmallString axis_tick_text(double tick)
{
    return small_printf("%.10g", tick);
}

static const char *title_or_heading(const Table *table, const char *title, const char *key)
{
    return title ? title : table_heading(table, table_column(table, key));
}

const char *chart_label_title(const Table *table)
{
    return title_or_heading(table, table->chart.label_title, table->chart.label);
}

const char *chart_value_title(const Table *table)
{
    return title_or_heading(table, table->chart.value_title, table->chart.value);
}

const char *chart_error_title(const Table *table)
{
    return title_or_heading(table, table->chart.error_title, table->chart.error);
}
