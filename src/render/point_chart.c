#include "render/point_chart.h"

#include "stats/descriptive.h"

static void panel_free(void *data)
{
    PointPanel *panel = data;
    for (size_t i = 0; i < panel->columns->len; i++)
        g_array_unref(point_column(panel, i)->dots);
    g_array_unref(panel->columns);
    string_table_free(panel->names);
    g_free(panel->title);
    g_free(panel);
}

static PointPanel *panel_new(const char *title)
{
    PointPanel *panel = g_new(PointPanel, 1);
    *panel = (PointPanel){g_strdup(title), string_table_new(),
                          .columns = g_array_new(false, false, sizeof(PointColumn))};
    return panel;
}

/* A participant's dots in one column. Names that are masked can be equal, and join nothing. */
typedef struct {
    size_t count;
    double value;
} Occurrences;

static Occurrences *find_participants(const PointColumn *column, size_t participants)
{
    Occurrences *found = g_new0(Occurrences, participants + 1);
    for (size_t i = 0; i < column->dots->len; i++) {
        ChartDot dot = g_array_index(column->dots, ChartDot, i);
        found[dot.participant] = (Occurrences){found[dot.participant].count + 1, dot.value};
    }
    return found;
}

static void join_columns(PointPanel *panel, size_t participants)
{
    for (size_t index = 1; index < panel->columns->len; index++) {
        const PointColumn *column = point_column(panel, index);
        g_autofree Occurrences *before = find_participants(column - 1, participants);
        g_autofree Occurrences *here = find_participants(column, participants);
        for (size_t i = 0; i < column->dots->len; i++) {
            ChartDot *dot = &g_array_index(column->dots, ChartDot, i);
            if (before[dot->participant].count == 1 && here[dot->participant].count == 1) {
                dot->before = before[dot->participant].value;
                panel->paired = true;
            }
        }
    }
}

static void summarise_columns(PointPanel *panel)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t index = 0; index < panel->columns->len; index++) {
        PointColumn *column = point_column(panel, index);
        g_autofree double *values = g_new(double, column->dots->len + 1);
        for (size_t i = 0; i < column->dots->len; i++) {
            values[i] = g_array_index(column->dots, ChartDot, i).value;
            low = fmin(low, values[i]);
            high = fmax(high, values[i]);
        }
        column->mean = sample_mean((DataSample){values, column->dots->len});
        column->margin = sample_margin((DataSample){values, column->dots->len});
        low = fmin(low, column->mean - column->margin);
        high = fmax(high, column->mean + column->margin);
    }
    panel->axis = axis_over(low, high);
}

static void add_dot(PointPanel *panel, const char *name, ChartDot dot)
{
    size_t index = string_table_add(panel->names, name);
    if (index == panel->columns->len)
        g_array_append_vals(panel->columns,
                            &(PointColumn){.dots = g_array_new(false, false, sizeof(ChartDot))}, 1);
    g_array_append_val(point_column(panel, index)->dots, dot);
}

GPtrArray *point_panels_read(const Table *table)
{
    size_t group = table_column(table, table->chart.group);
    size_t label = table_column(table, table->chart.label);
    size_t value = table_column(table, table->chart.value);
    size_t target = table_column(table, table->chart.target);
    g_autoptr(StringTable) participants = string_table_new();
    GPtrArray *panels = g_ptr_array_new_with_free_func(panel_free);
    PointPanel *panel = NULL;
    for (size_t row = 0; row < table->row_count; row++) {
        SmallString buffer;
        ChartDot dot = {value_number(table_cell(table, row, value)), NAN, (uint32_t)row};
        if (!isfinite(dot.value))
            continue;
        if (target != NO_COLUMN)
            dot.participant =
                string_table_add(participants, table_display(table, row, target, &buffer));
        const char *title = group == NO_COLUMN ? chart_value_title(table)
                                               : table_display(table, row, group, &buffer);
        if (!panel || !g_str_equal(panel->title, title)) {
            panel = panel_new(title);
            g_ptr_array_add(panels, panel);
        }
        add_dot(panel, table_display(table, row, label, &buffer), dot);
    }
    for (size_t i = 0; i < panels->len; i++) {
        summarise_columns(panels->pdata[i]);
        if (target != NO_COLUMN)
            join_columns(panels->pdata[i], participants->count);
    }
    return panels;
}
