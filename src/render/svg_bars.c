/* The SVG charts that give each row a line: bars, funnels and strips. */
#include "render/svg_parts.h"

#include "render/canvas.h"
#include "render/chart.h"
#include "render/strip_chart.h"

enum { FIGURE_WIDTH = 84, MAX_LABELS_WIDTH = 380 };

static void append_bar(GString *page, double x, int y, double width, int height,
                       const char *classes)
{
    g_string_append_printf(
        page, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"2\" class=\"%s\"/>\n", x,
        y, width, height, classes);
}

static SmallString series_class(size_t series, const char *more)
{
    return small_printf("s%zu%s", series % SERIES_COLOURS, more);
}

/* Appends the heading of the row's group, if the row is its first. Returns where the row goes. */
static int append_group(GString *page, const BarChart *bars, size_t row, int x, int y)
{
    const Table *table = bars->table;
    if (bars->group == NO_COLUMN)
        return y;
    SmallString buffer;
    const char *group = table_display(table, row, bars->group, &buffer);
    if (row > 0 &&
        g_str_equal(group, table_display(table, row - 1, bars->group, &(SmallString){0})))
        return y;
    bool numeric = column_is_numeric(&table->columns[bars->group]);
    g_autofree char *heading = g_strconcat(numeric ? table_heading(table, bars->group) : "",
                                           numeric ? " " : "", group, NULL);
    y += row > 0 ? LINE / 2 : 0;
    svg_label(page, svg_at(x, y + 15, "strong").text, heading, 60);
    return y + LINE;
}

static void append_row_label(GString *page, const Table *table, size_t row, int end, int y)
{
    svg_label(page, svg_at(end - 8, y + 14, "end").text,
              table_display(table, row, table_column(table, table->chart.label), &(SmallString){0}),
              end / LETTER);
}

/* The value of a column, with its heading after it if `named`. */
static void append_bar_value(GString *page, const Table *table, size_t row, size_t column,
                             SmallString place, bool named)
{
    g_autofree char *text =
        g_strconcat(table_display(table, row, column, &(SmallString){0}), named ? " " : "",
                    named ? table_heading(table, column) : "", NULL);
    svg_label(page, place.text, text, named ? 24 : 12);
}

void svg_bars(GString *page, const Table *table)
{
    enum { LABELS = MAX_LABELS_WIDTH, BASELINE_HEIGHT = 10 };
    g_auto(BarChart) bars = bar_chart_read(table);
    bool paired = bars.baseline != NO_COLUMN;
    double longest = paired ? 420 : 440;
    g_autoptr(GString) shapes = g_string_new(NULL);
    int y = 0;
    for (size_t row = 0; row < table->row_count; row++, y += LINE) {
        y = append_group(shapes, &bars, row, LABELS, y);
        double low = longest * bar_chart_length(&bars, row, -1);
        double high = longest * bar_chart_length(&bars, row, 1);
        append_row_label(shapes, table, row, LABELS, y);
        append_bar(shapes, LABELS, y + 2, longest * bar_chart_length(&bars, row, 0), LINE - 6,
                   series_class(bar_chart_series(&bars, row), "").text);
        if (bars.error != NO_COLUMN)
            g_string_append_printf(shapes,
                                   "<path class=\"rule\" d=\"M%.1f %dv8m0-4h%.1fm0-4v8\"/>\n",
                                   LABELS + low, y + 6, high - low);
        append_bar_value(shapes, table, row, bars.value, svg_at(LABELS + high + 6, y + 14, "quiet"),
                         paired);
        if (!paired)
            continue;
        double baseline = longest * bar_chart_baseline(&bars, row);
        append_bar(shapes, LABELS, y + LINE - 2, baseline, BASELINE_HEIGHT, "quiet pale");
        append_bar_value(shapes, table, row, bars.baseline,
                         svg_at(LABELS + baseline + 6, y + LINE + 7, "quiet"), true);
        y += BASELINE_HEIGHT + 6;
    }
    svg_open(page, table, PAGE_WIDTH, y);
    g_string_append(page, shapes->str);
}

static bool is_figure(const Table *table, size_t column)
{
    return table_column_is_visible(table, column) && column_is_numeric(&table->columns[column]);
}

static int figures_width(const Table *table)
{
    int width = 0;
    for (size_t i = 0; i < table->column_count; i++)
        width += is_figure(table, i) ? FIGURE_WIDTH : 0;
    return width;
}

#define HEADINGS SIZE_MAX

/* Appends a row's numbers, or their HEADINGS, as columns that start at `x`. */
static void append_figures(GString *page, const Table *table, size_t row, int x, int y)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (!is_figure(table, i))
            continue;
        x += FIGURE_WIDTH;
        SmallString buffer;
        const char *text =
            row == HEADINGS ? table_heading(table, i) : table_display(table, row, i, &buffer);
        if (*text)
            svg_label(page, svg_at(x, y + 14, row == HEADINGS ? "end quiet" : "end").text, text,
                      14);
    }
}

void svg_funnel(GString *page, const Table *table)
{
    enum { PITCH = LINE + 6 };
    g_auto(BarChart) bars = bar_chart_read(table);
    int letters = table->extents[table_column(table, table->chart.label)].text_width;
    int labels = MIN((letters + 3) * LETTER, MAX_LABELS_WIDTH / 2);
    int figures = PAGE_WIDTH - figures_width(table);
    double longest = figures - labels;
    g_autoptr(GString) shapes = g_string_new(NULL);
    append_figures(shapes, table, HEADINGS, figures, 0);
    int y = LINE;
    for (size_t row = 0; row < table->row_count; row++, y += PITCH) {
        y = append_group(shapes, &bars, row, labels, y);
        size_t series = bar_chart_series(&bars, row);
        append_row_label(shapes, table, row, labels, y + 3);
        append_bar(shapes, labels, y + 2, longest * bar_chart_baseline(&bars, row), PITCH - 6,
                   series_class(series, " pale").text);
        append_bar(shapes, labels, y + 2, longest * bar_chart_length(&bars, row, 0), PITCH - 6,
                   series_class(series, "").text);
        append_figures(shapes, table, row, figures, y + 3);
    }
    svg_open(page, table, PAGE_WIDTH, y);
    g_string_append(page, shapes->str);
}

/* Appends a coloured box with its text. Returns where the next one starts. */
static int append_chip(GString *page, int x, int y, uint32_t action, const char *text)
{
    int width = MAX(text_width(text), 2) * LETTER + 14;
    append_bar(page, x, y + 1, width - 2, LINE - 4, series_class(action, " tinted").text);
    svg_label(page, svg_at(x + width / 2.0 - 1, y + 14, "middle").text, text, 20);
    return x + width;
}

static void append_strip(GString *page, const StripChart *strips, size_t row, int x, int y,
                         bool *drawn)
{
    enum { ROOM = 16 * LETTER }; /* for a last chip and the number of the other steps */
    const GArray *runs = strips->rows->pdata[row];
    for (size_t i = 0; i < runs->len; i++) {
        if (x > PAGE_WIDTH - ROOM && i + 1 < runs->len) {
            svg_label(page, svg_at(x + 4, y + 14, "quiet").text, strip_rest_text(runs, i).text, 12);
            return;
        }
        StripRun run = g_array_index(runs, StripRun, i);
        x = append_chip(page, x, y, run.action, strip_run_text(strips, run).text);
        drawn[run.action] = true;
    }
}

void svg_strips(GString *page, const Table *table)
{
    enum { MAX_LETTERS = 36, MAX_STRIPS = 200 };
    g_autoptr(StripChart) strips = strip_chart_read(table);
    g_autofree bool *drawn = g_new0(bool, strips->names->count + 1);
    g_autoptr(GString) shapes = g_string_new(NULL);
    append_figures(shapes, table, HEADINGS, 0, 0);
    int y = LINE;
    for (size_t row = 0; row < MIN(table->row_count, MAX_STRIPS); row++, y += LINE) {
        append_figures(shapes, table, row, 0, y);
        append_strip(shapes, strips, row, figures_width(table) + 16, y, drawn);
    }
    if (table->row_count > MAX_STRIPS) {
        svg_label(shapes, svg_at(0, y + 14, "quiet").text,
                  small_printf("the first %d of %s", MAX_STRIPS,
                               text_count((int64_t)table->row_count).text)
                      .text,
                  60);
        y += LINE;
    }
    y += LINE / 2;
    int x = 0;
    for (uint32_t action = 0; action < strips->names->count; action++) {
        const char *name = strips->names->items[action];
        int width = (MIN(text_width(name), MAX_LETTERS) + 2) * LETTER;
        if (!drawn[action])
            continue;
        if (x + width + 6 * LETTER > PAGE_WIDTH) {
            x = 0;
            y += LINE;
        }
        x = append_chip(shapes, x, y, action, strips->codes->items[action]);
        svg_label(shapes, svg_at(x + 3, y + 14, "").text, name, MAX_LETTERS);
        x += width;
    }
    svg_open(page, table, PAGE_WIDTH, y + LINE);
    g_string_append(page, shapes->str);
}
