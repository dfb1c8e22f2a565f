#include "render/chart.h"

#include <gsl/gsl_statistics_double.h>

static const char *cell_text_at(const Table *table, size_t row, size_t column)
{
    Value value = table_cell(table, row, column);
    return value.type == VALUE_TEXT ? value.text : "";
}

static double value_with_errors(const BarChart *bars, size_t row, int errors)
{
    double error =
        bars->error == NO_COLUMN ? 0 : value_number(table_cell(bars->table, row, bars->error));
    return value_number(table_cell(bars->table, row, bars->value)) + errors * error;
}

static const char *series_name(const BarChart *bars, size_t row, SmallString *buffer)
{
    return bars->coloured == NO_COLUMN ? ""
                                       : table_display(bars->table, row, bars->coloured, buffer);
}

BarChart bar_chart_read(const Table *table)
{
    Chart chart = table->chart;
    BarChart bars = {table,
                     table_column(table, chart.value),
                     table_column(table, chart.error),
                     table_column(table, chart.group),
                     table_column(table, chart.baseline),
                     table_column(table, chart.colour_by_label ? chart.label : chart.group),
                     string_table_new(),
                     0};
    for (size_t row = 0; row < table->row_count; row++) {
        string_table_add(bars.series, series_name(&bars, row, &(SmallString){0}));
        bars.longest = fmax(bars.longest, value_with_errors(&bars, row, 1));
    }
    bars.longest = table->columns[bars.value].format == FORMAT_PERCENT ? 1 : bars.longest;
    return bars;
}

void bar_chart_clear(BarChart *bars)
{
    g_clear_pointer(&bars->series, string_table_free);
}

double bar_chart_length(const BarChart *bars, size_t row, int errors)
{
    double length = value_with_errors(bars, row, errors) / bars->longest;
    return length > 0 ? MIN(length, 1) : 0;
}

double bar_chart_baseline(const BarChart *bars, size_t row)
{
    if (bars->baseline == NO_COLUMN)
        return 0;
    double length = value_number(table_cell(bars->table, row, bars->baseline)) / bars->longest;
    return length > 0 ? MIN(length, 1) : 0;
}

size_t bar_chart_series(const BarChart *bars, size_t row)
{
    return string_table_find(bars->series, series_name(bars, row, &(SmallString){0}));
}

MatrixChart matrix_chart_read(const Table *table)
{
    return (MatrixChart){table, (size_t)lround(sqrt((double)table->row_count)),
                         table_column(table, table->chart.label),
                         table_column(table, table->chart.value)};
}

const char *matrix_chart_label(const MatrixChart *matrix, size_t index)
{
    return cell_text_at(matrix->table, index, matrix->label);
}

int64_t matrix_chart_count(const MatrixChart *matrix, size_t row, size_t column)
{
    return table_cell(matrix->table, row * matrix->size + column, matrix->value).integer;
}

int64_t matrix_chart_row_total(const MatrixChart *matrix, size_t row)
{
    int64_t total = 0;
    for (size_t column = 0; column < matrix->size; column++)
        total += matrix_chart_count(matrix, row, column);
    return total;
}

double violin_panel_position(const ViolinPanel *panel, double value)
{
    if (panel->logarithmic)
        return log(value / panel->low) / log(panel->high / panel->low);
    return (value - panel->low) / (panel->high - panel->low);
}

double violin_width(const Violin *violin, double position)
{
    return violin->widths[lround(CLAMP(position, 0, 1) * (VIOLIN_POINTS - 1))];
}

static double value_at(const Table *table, size_t row)
{
    return value_number(table_cell(table, row, table_column(table, table->chart.value)));
}

static double weight_at(const Table *table, size_t row)
{
    return value_number(table_cell(table, row, table_column(table, table->chart.weight)));
}

static double violin_median(const Table *table, const Violin *violin)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    for (size_t row = violin->first_row; row < violin->end_row; row++)
        for (size_t i = 0; i < (size_t)weight_at(table, row); i++)
            g_array_append_vals(values, &(double){value_at(table, row)}, 1);
    return gsl_stats_median_from_sorted_data((const void *)values->data, 1, values->len);
}

/* Gaussian kernel density estimation. Each kernel is at least wide enough to bridge whole
 * numbers. */
static void shape_violin(const Table *table, const ViolinPanel *panel, Violin *violin)
{

    for (size_t row = violin->first_row; row < violin->end_row; row++) {
        double value = value_at(table, row);
        double weight = weight_at(table, row);
        double centre = violin_panel_position(panel, value);
        double spread = MAX(0.04, 0.8 * (violin_panel_position(panel, value + 1) - centre));
        for (size_t i = 0; i < VIOLIN_POINTS; i++) {
            double distance = ((double)i / (VIOLIN_POINTS - 1) - centre) / spread;
            violin->widths[i] += weight / spread * exp(-distance * distance / 2);
        }
    }
    double widest = 0;
    for (size_t i = 0; i < VIOLIN_POINTS; i++)
        widest = MAX(widest, violin->widths[i]);
    for (size_t i = 0; i < VIOLIN_POINTS; i++)
        violin->widths[i] /= widest;
    violin->median = violin_median(table, violin);
}

/* Chooses the panel's scale and ticks, and shapes its violins. */
static void finish_panel(const Table *table, ViolinPanel *panel)
{
    panel->high = MAX(panel->high, panel->low + 1);
    panel->logarithmic = panel->high > 12 * panel->low;
    double step = ceil((panel->high - panel->low) / 12);
    double tick = panel->low;
    while (tick <= panel->high) {
        g_array_append_val(panel->ticks, tick);
        tick = panel->logarithmic ? 2 * tick : tick + step;
    }
    for (size_t i = 0; i < panel->violins->len; i++)
        shape_violin(table, panel, &g_array_index(panel->violins, Violin, i));
}

static void panel_clear(void *data)
{
    g_array_unref(((ViolinPanel *)data)->violins);
    g_array_unref(((ViolinPanel *)data)->ticks);
}

GArray *violins_read(const Table *table)
{
    GArray *panels = g_array_new(false, false, sizeof(ViolinPanel));
    g_array_set_clear_func(panels, panel_clear);
    ViolinPanel *panel = NULL;
    Violin *violin = NULL;
    for (size_t row = 0; row < table->row_count; row++) {
        const char *title = cell_text_at(table, row, table_column(table, table->chart.group));
        SmallString buffer;
        const char *label =
            table_display(table, row, table_column(table, table->chart.label), &buffer);
        double value = value_at(table, row);
        if (!panel || !g_str_equal(panel->title, title)) {
            g_array_append_vals(panels,
                                &(ViolinPanel){title, g_array_new(false, false, sizeof(Violin)),
                                               value, value, false,
                                               g_array_new(false, false, sizeof(double))},
                                1);
            panel = &g_array_index(panels, ViolinPanel, panels->len - 1);
            violin = NULL;
        }
        if (!violin || !g_str_equal(violin->label.text, label)) {
            g_array_append_vals(
                panel->violins,
                &(Violin){.label = small_printf("%s", label), .min = value, .first_row = row}, 1);
            violin = &g_array_index(panel->violins, Violin, panel->violins->len - 1);
        }
        violin->max = value;
        violin->end_row = row + 1;
        panel->low = MIN(panel->low, value);
        panel->high = MAX(panel->high, value);
    }
    for (size_t i = 0; i < panels->len; i++)
        finish_panel(table, &g_array_index(panels, ViolinPanel, i));
    return panels;
}
