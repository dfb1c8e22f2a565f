#include "render/svg_parts.h"

#include "render/canvas.h"
#include "render/chart.h"
#include "render/line_chart.h"
#include "render/scanpath.h"

void markup_append(GString *page, const char *text)
{
    g_autofree char *printable = text_printable(text, true);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append(page, escaped);
}

void svg_open(GString *page, const Table *table, int width, int height)
{
    g_string_append_printf(page,
                           "<svg viewBox=\"0 0 %d %d\" width=\"%d\" role=\"img\" aria-label=\"",
                           width, height, width);
    markup_append(page, table->title ? table->title : "chart");
    g_string_append(page, "\">\n");
}

void svg_label(GString *page, const char *attributes, const char *text, long max_letters)
{
    g_autofree char *whole = text_printable(text, false);
    bool cut = g_utf8_strlen(whole, -1) > max_letters;
    g_autofree char *start = cut ? g_utf8_substring(whole, 0, max_letters - 1) : g_strdup(whole);
    g_string_append_printf(page, "<text %s>", attributes);
    markup_append(page, start);
    if (cut) {
        g_string_append(page, "…<title>");
        markup_append(page, whole);
        g_string_append(page, "</title>");
    }
    g_string_append(page, "</text>\n");
}

SmallString svg_at(double x, double y, const char *classes)
{
    return small_printf("x=\"%.1f\" y=\"%.1f\" class=\"%s\"", x, y, classes);
}

static void append_matrix(GString *page, const Table *table)
{
    enum { MAX_LETTERS = 22 };
    MatrixChart matrix = matrix_chart_read(table);
    int size = (int)matrix.size;
    int margin = LETTER * MIN(table->extents[matrix.label].text_width, MAX_LETTERS) + 16;
    int side = CLAMP(700 / MAX(size, 1), 32, 64);
    int top = margin * 3 / 4 + 8;
    svg_open(page, table, 2 * margin + size * side, top + size * side);
    for (int r = 0; r < size; r++) {
        const char *label = matrix_chart_label(&matrix, (size_t)r);
        svg_label(page,
                  small_printf("transform=\"translate(%d %d) rotate(-45)\"",
                               margin + r * side + side / 2, top - 8)
                      .text,
                  label, MAX_LETTERS);
        svg_label(page, svg_at(margin - 8, top + (r + 0.5) * side + 4, "end").text, label,
                  MAX_LETTERS);
        int64_t total = matrix_chart_row_total(&matrix, (size_t)r);
        for (int c = 0; c < size; c++) {
            int64_t count = matrix_chart_count(&matrix, (size_t)r, (size_t)c);
            double share = total ? (double)count / (double)total : 0;
            g_string_append_printf(page,
                                   "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"3\" "
                                   "class=\"s%d\" fill-opacity=\"%.2f\"/>\n",
                                   margin + c * side, top + r * side, side - 2, side - 2,
                                   r == c || count == 0 ? 0 : 5, 0.06 + 0.6 * share);
            if (count > 0)
                svg_label(
                    page,
                    svg_at(margin + (c + 0.5) * side - 1, top + (r + 0.5) * side + 4, "middle")
                        .text,
                    text_count(count).text, 12);
        }
    }
}

static double height_of(const ViolinPanel *panel, Rect plot, double value)
{
    return plot.y + (1 - violin_panel_position(panel, value)) * plot.height;
}

static void append_violin(GString *page, Rect plot, const ViolinPanel *panel, size_t index)
{
    const Violin *violin = &g_array_index(panel->violins, Violin, index);
    double pitch = (double)plot.width / panel->violins->len;
    double middle = plot.x + ((double)index + 0.5) * pitch;
    double bottom = violin_panel_position(panel, violin->min);
    double span = violin_panel_position(panel, violin->max) - bottom;
    g_string_append_printf(page, "<polygon class=\"s%zu\" fill-opacity=\".55\" points=\"",
                           index % SERIES_COLOURS);
    for (int i = 0; i < 2 * VIOLIN_POINTS; i++) {
        bool right = i < VIOLIN_POINTS;
        double position =
            bottom + span * (right ? i : 2 * VIOLIN_POINTS - 1 - i) / (VIOLIN_POINTS - 1);
        g_string_append_printf(page, "%.1f,%.1f ",
                               middle +
                                   (right ? 0.44 : -0.44) * pitch * violin_width(violin, position),
                               plot.y + (1 - position) * plot.height);
    }
    double low = height_of(panel, plot, violin->min);
    double high = height_of(panel, plot, violin->max);
    double median = height_of(panel, plot, violin->median);
    g_string_append_printf(
        page,
        "\"/>\n<path class=\"rule\" d=\"M%.1f %.1fh14m-7 0V%.1fm-7 0h14\"/>\n<path class=\"rule\" "
        "stroke-width=\"3\" d=\"M%.1f %.1fh28\"/>\n",
        middle - 7, low, high, middle - 14, median);
    svg_label(page, svg_at(middle, high - 6, "middle quiet").text,
              small_printf("%g", violin->max).text, 12);
    svg_label(page, svg_at(middle + 18, median + 4, "strong").text,
              small_printf("%g", violin->median).text, 12);
    svg_label(page, svg_at(middle, plot.y + plot.height + LINE, "middle").text, violin->label.text,
              20);
}

static void append_violins(GString *page, const Table *table)
{
    enum { PANEL_WIDTH = PAGE_WIDTH / 2, PANEL_HEIGHT = 310 };
    g_autoptr(GArray) panels = violins_read(table);
    svg_open(page, table, panels->len > 1 ? PAGE_WIDTH : PANEL_WIDTH,
             (int)(panels->len + 1) / 2 * PANEL_HEIGHT);
    for (int i = 0; i < (int)panels->len; i++) {
        const ViolinPanel *panel = &g_array_index(panels, ViolinPanel, i);
        Rect plot = {i % 2 * PANEL_WIDTH + 48, i / 2 * PANEL_HEIGHT + 50, PANEL_WIDTH - 68,
                     PANEL_HEIGHT - 90};
        svg_label(page, svg_at(plot.x, plot.y - 30, "strong").text,
                  small_printf("%s%s", panel->title, panel->logarithmic ? " (log scale)" : "").text,
                  50);
        for (size_t k = 0; k < panel->ticks->len; k++) {
            double tick = g_array_index(panel->ticks, double, k);
            double y = height_of(panel, plot, tick);
            g_string_append_printf(page, "<path class=\"guide\" d=\"M%d %.1fh%d\"/>\n", plot.x, y,
                                   plot.width);
            svg_label(page, svg_at(plot.x - 6, y + 4, "end quiet").text,
                      small_printf("%g", tick).text, 12);
        }
        for (size_t k = 0; k < panel->violins->len; k++)
            append_violin(page, plot, panel, k);
    }
}

static void append_axes(GString *page, Rect plot, const LineChart *lines)
{
    for (size_t i = 0; i <= axis_steps(lines->y); i++) {
        double tick = axis_tick(lines->y, i);
        double y = plot.y + (1 - axis_position(lines->y, tick)) * plot.height;
        g_string_append_printf(page, "<path class=\"guide\" d=\"M%d %.1fh%d\"/>\n", plot.x, y,
                               plot.width);
        svg_label(page, svg_at(plot.x - 8, y + 4, "end quiet").text, small_printf("%g", tick).text,
                  12);
    }
    int bottom = plot.y + plot.height;
    for (size_t i = 0; i <= axis_steps(lines->x); i++) {
        double tick = axis_tick(lines->x, i);
        svg_label(
            page,
            svg_at(plot.x + axis_position(lines->x, tick) * plot.width, bottom + 18, "middle quiet")
                .text,
            small_printf("%g", tick).text, 12);
    }
    svg_label(page, svg_at(plot.x + plot.width / 2.0, bottom + 38, "middle").text, lines->x_name,
              60);
    svg_label(page, svg_at(plot.x, plot.y - 12, "").text, lines->y_name, 60);
}

static void append_lines(GString *page, const Table *table)
{
    g_auto(LineChart) lines = line_chart_read(table);
    Rect plot = {56, 30, 640, 250};
    svg_open(page, table, PAGE_WIDTH, plot.y + plot.height + 46);
    append_axes(page, plot, &lines);
    for (size_t line = 0; line < lines.names->count; line++) {
        g_autoptr(GString) path = g_string_new(NULL);
        for (size_t i = 0; i < lines.points->len; i++) {
            LinePoint point = g_array_index(lines.points, LinePoint, i);
            double x = plot.x + axis_position(lines.x, point.x) * plot.width;
            double y = plot.y + (1 - axis_position(lines.y, point.y)) * plot.height;
            double reach = point.error / (lines.y.high - lines.y.low) * plot.height;
            if (point.line == line)
                g_string_append_printf(path, "%.1f,%.1f ", x, y);
            if (point.line == line && reach > 0)
                g_string_append_printf(
                    page, "<path class=\"rule\" d=\"M%.1f %.1fh8m-4 0v%.1fm-4 0h8\"/>\n", x - 4,
                    y - reach, 2 * reach);
        }
        g_string_append_printf(page, "<polyline class=\"s%zu\" points=\"%s\"/>\n",
                               line % SERIES_COLOURS, path->str);
        svg_label(page,
                  svg_at(plot.x + plot.width + 16, plot.y + 12 + LINE * (double)line,
                         small_printf("strong s%zu", line % SERIES_COLOURS).text)
                      .text,
                  lines.names->items[line], 24);
    }
}

/* Opens the picture and draws the screen's outline. Returns where the screen lies. */
static Rect open_screen(GString *page, const Table *table)
{
    enum { MARGIN = 12, WIDEST = 760, TALLEST = 520 };
    double aspect = screen_bounds_aspect(table->chart.screen);
    int width = (int)fmin(WIDEST, TALLEST / aspect);
    Rect screen = {MARGIN, MARGIN, width, (int)(width * aspect)};
    svg_open(page, table, WIDEST + 2 * MARGIN, screen.height + MARGIN + LINE);
    g_string_append_printf(page, "<path class=\"screen\" d=\"M%d %dh%dv%dh-%dz\"/>\n", screen.x,
                           screen.y, screen.width, screen.height, screen.width);
    svg_label(page, svg_at(screen.x, screen.y + screen.height + 16, "quiet").text,
              screen_bounds_caption(table->chart.screen).text, 60);
    return screen;
}

/* A scan path. A circle's area grows with the dwell time, and the first few circles are
 * numbered. */
static void append_path(GString *page, const Table *table)
{
    enum { NUMBERED = 12, MAX_STOPS = 2000 };
    Rect screen = open_screen(page, table);
    g_autoptr(GArray) points = scanpath_read(table);
    g_autoptr(GString) circles = g_string_new(NULL);
    g_autoptr(GString) numbers = g_string_new(NULL);
    g_string_append(page, "<path class=\"way\" d=\"");
    for (size_t i = 0; i < MIN(points->len, MAX_STOPS); i++) {
        ScanpathPoint point = g_array_index(points, ScanpathPoint, i);
        double x = screen.x + point.x * screen.width;
        double y = screen.y + point.y * screen.height;
        g_string_append_printf(page, "%c%.0f %.0f", point.joined ? 'L' : 'M', x, y);
        g_string_append_printf(circles, "<circle cx=\"%.0f\" cy=\"%.0f\" r=\"%.1f\"/>\n", x, y,
                               fmin(2 + sqrt(point.dwell_ms) / 2.5, 24));
        if (i < NUMBERED)
            svg_label(numbers, svg_at(x, y + 4, "middle strong").text,
                      small_printf("%zu", i + 1).text, 4);
    }
    g_string_append_printf(page, "\"/>\n<g class=\"s0\" fill-opacity=\".35\">\n%s</g>\n%s",
                           circles->str, numbers->str);
    if (points->len > MAX_STOPS)
        svg_label(page,
                  svg_at(screen.x + screen.width, screen.y + screen.height + 16, "end quiet").text,
                  small_printf("the first %s of %s", text_count(MAX_STOPS).text,
                               text_count(points->len).text)
                      .text,
                  60);
}

/* A heat map: one translucent layer for each level, covering the cells of at least that level. */
static void append_heat(GString *page, const Table *table)
{
    enum { CELL = 4, LEVELS = 12 };
    Rect screen = open_screen(page, table);
    g_auto(HeatMap) heat = heat_map_read(table, screen.width / CELL, screen.height / CELL);
    for (int level = 1; level <= LEVELS; level++) {
        g_string_append_printf(page, "<path class=\"s%d\" fill-opacity=\".2\" d=\"",
                               level <= LEVELS / 3 ? 1 : 5);
        for (int row = 0; row < heat.rows; row++) {
            for (int column = 0; column < heat.columns; column++) {
                int first = column;
                while (column < heat.columns && heat_map_level(&heat, column, row, LEVELS) >= level)
                    column++;
                if (column > first)
                    g_string_append_printf(page, "M%d %dh%dv%dh-%dz", screen.x + first * CELL,
                                           screen.y + row * CELL, (column - first) * CELL, CELL,
                                           (column - first) * CELL);
            }
        }
        g_string_append(page, "\"/>\n");
    }
}

void svg_append_chart(GString *page, const Table *table)
{
    if (table->chart.kind == CHART_BARS)
        svg_bars(page, table);
    else if (table->chart.kind == CHART_FUNNEL)
        svg_funnel(page, table);
    else if (table->chart.kind == CHART_STRIPS)
        svg_strips(page, table);
    else if (table->chart.kind == CHART_FLOW || table->chart.kind == CHART_NEIGHBOURS)
        svg_flow(page, table);
    else if (table->chart.kind == CHART_MATRIX)
        append_matrix(page, table);
    else if (table->chart.kind == CHART_LINES)
        append_lines(page, table);
    else if (table->chart.kind == CHART_PATH)
        append_path(page, table);
    else if (table->chart.kind == CHART_HEAT)
        append_heat(page, table);
    else
        append_violins(page, table);
    g_string_append(page, "</svg>\n");
}
