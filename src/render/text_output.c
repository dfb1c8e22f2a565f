#include "render/text_output.h"

#include "render/plot.h"
#include "render/plot_neighbours.h"
#include "render/plot_strips.h"
#include "render/table_layout.h"

enum { UNLIMITED_CHART_WIDTH = 100, MAX_SCANPATH_WIDTH = 72 };

/* Where lines go. Each piece is drawn on the canvas at `y`. With a `stream` it is then printed
 * and erased; without one it stays, and `y` moves down. */
typedef struct {
    Canvas *canvas;
    int y;
    int width; /* 0 for no limit */
    FILE *stream;
    TerminalCaps caps;
    size_t table; /* the index of the table being drawn */
    Job *job;     /* may be NULL */
} TextOutput;

static void need_width(TextOutput *output, int width)
{
    if (output->stream && output->canvas->width != width) {
        canvas_free(output->canvas);
        output->canvas = canvas_new(width);
    }
}

/* Finishes a piece of `rows` lines. */
static void advance(TextOutput *output, int rows)
{
    canvas_cell(output->canvas, 0, output->y + rows - 1);
    if (!output->stream) {
        output->y += rows;
        return;
    }
    g_autoptr(GString) lines = g_string_new(NULL);
    for (int y = 0; y < rows; y++)
        canvas_append_row(output->canvas, y, output->caps, lines);
    (void)fputs(lines->str, output->stream);
    output->canvas->height = 0;
}

static void put_paragraph(TextOutput *output, CellStyle style, const char *text)
{
    int width = output->width ? output->width : text_width(text) + 1;
    need_width(output, width);
    advance(output, canvas_write(output->canvas, 0, output->y, width,
                                 (TextStyle){.style = style, .wrap = true}, text));
}

/* Says how many rows a table's `row_limit` left out and, in a printout, how to get them. */
static void put_omitted(TextOutput *output, size_t rows)
{
    SmallString hint = {""};
    if (output->stream && output->table == 0)
        hint = small_printf(": --csv or --json lists them all");
    else if (output->stream)
        hint = small_printf(": `export` with --table %zu writes them all", output->table + 1);
    put_paragraph(output, STYLE_DIM,
                  small_printf("… %s%s", text_quantity(rows, "more row").text, hint.text).text);
}

static void put_legend(TextOutput *output, const StripChart *strips, const bool *listed)
{
    g_autoptr(Canvas) legend = plot_strip_legend(strips, listed, output->width);
    need_width(output, output->width);
    canvas_copy(output->canvas, (Rect){0, output->y + 1, legend->width, legend->height}, legend, 0,
                0);
    if (legend->height > 0)
        advance(output, legend->height + 1);
}

static void put_rows(TextOutput *output, const Table *table)
{
    g_autoptr(TableLayout) layout = table_layout_new(table, output->width);
    need_width(output, layout->width);
    if (!table->no_headings) {
        table_layout_draw_heading(layout, output->canvas, output->y,
                                  (SortFilter){.sort = NO_COLUMN});
        advance(output, 1);
    }
    size_t shown = table->row_limit ? MIN(table->row_limit, table->row_count) : table->row_count;
    /* Where nothing may be cut, a route is spelt out. */
    g_autoptr(StripChart) strips =
        table->chart.kind == CHART_STRIPS && output->width ? strip_chart_read(table) : NULL;
    g_autofree bool *drawn = strips ? g_new0(bool, strips->names->count + 1) : NULL;
    RowStyle row_style = {.wrap = output->stream || table->chart.kind == CHART_NONE,
                          .keep_marks = output->stream && !output->caps.colour,
                          .strips = strips,
                          .drawn_actions = drawn};
    for (size_t row = 0; row < shown; row++) {
        if (output->job && job_cancelled(output->job))
            return;
        advance(output, table_layout_draw_row(layout, output->canvas, output->y, row, row_style));
        if (output->job)
            job_advance(output->job, 1);
    }
    if (shown < table->row_count)
        put_omitted(output, table->row_count - shown);
    if (strips)
        put_legend(output, strips, drawn);
}

static void put_neighbours(TextOutput *output, const Table *table)
{
    g_autoptr(Neighbours) neighbours = neighbours_read(table);
    int width = MIN(output->width, UNLIMITED_CHART_WIDTH);
    int height = NEIGHBOURS_HEADING_ROWS + (int)neighbours_lines(neighbours);
    need_width(output, width);
    plot_neighbours(output->canvas, (Rect){0, output->y, width, height}, neighbours,
                    (size_t[SIDES]){0});
    advance(output, height);
}

static void put_matrix(TextOutput *output, const Table *table)
{
    MatrixChart matrix = matrix_chart_read(table);
    MatrixLayout layout =
        plot_matrix_layout(&matrix, output->width ? output->width : UNLIMITED_CHART_WIDTH);
    need_width(output, layout.width);
    plot_matrix_heading(output->canvas, output->y, &matrix, layout);
    advance(output, 1);
    for (size_t row = 0; row < matrix.size; row++) {
        plot_matrix_row(output->canvas, output->y, &matrix, layout, row);
        advance(output, 1);
    }
}

static void put_violins(TextOutput *output, const Table *table)
{
    g_autoptr(GArray) panels = violins_read(table);
    int width = output->width ? output->width : UNLIMITED_CHART_WIDTH;
    int height = plot_violins_height(panels, width);
    need_width(output, width);
    plot_violins(output->canvas, (Rect){0, output->y, width, height}, panels, SIZE_MAX);
    advance(output, MAX(height, 1));
}

static int chart_width(const TextOutput *output)
{
    return output->width ? MIN(output->width, UNLIMITED_CHART_WIDTH) : UNLIMITED_CHART_WIDTH;
}

static void put_canvas(TextOutput *output, const Canvas *drawn)
{
    need_width(output, drawn->width);
    canvas_copy(output->canvas, (Rect){0, output->y, drawn->width, drawn->height}, drawn, 0, 0);
    advance(output, MAX(drawn->height, 1));
}

static void put_lines(TextOutput *output, const Table *table)
{
    int width = chart_width(output);
    int height = table->chart.kind == CHART_LINES ? PLOT_LINES_HEIGHT : PLOT_TRAJECTORIES_HEIGHT;
    g_autoptr(Canvas) drawn = canvas_new(width);
    plot_lines(drawn, (Rect){0, 0, width, height}, table);
    put_canvas(output, drawn);
}

static void put_points(TextOutput *output, const Table *table)
{
    g_autoptr(Canvas) drawn = plot_points(table, chart_width(output));
    put_canvas(output, drawn);
}

static void put_scanpath(TextOutput *output, const Table *table)
{
    int width = output->width ? MIN(output->width, MAX_SCANPATH_WIDTH) : MAX_SCANPATH_WIDTH;
    int height = plot_scanpath_height(table, width);
    need_width(output, width);
    plot_scanpath(output->canvas, (Rect){0, output->y, width, height}, table, SIZE_MAX);
    advance(output, height);
}

static void put_table(TextOutput *output, const Table *table)
{
    if (table->chart.kind == CHART_MATRIX)
        put_matrix(output, table);
    else if (table->chart.kind == CHART_NEIGHBOURS && output->width && table->row_count > 0)
        put_neighbours(output, table);
    else if (table->chart.kind == CHART_VIOLINS)
        put_violins(output, table);
    else if ((table->chart.kind == CHART_LINES || table->chart.kind == CHART_TRAJECTORIES) &&
             table->row_count > 0)
        put_lines(output, table);
    else if (table->chart.kind == CHART_POINTS && table->row_count > 0)
        put_points(output, table);
    else if (table->chart.kind >= CHART_PATH)
        put_scanpath(output, table);
    else
        put_rows(output, table);
}

/* The first table's title is usually left to whoever shows the result. */
static void put_result(TextOutput *output, const Result *result)
{
    if (result->text) {
        put_paragraph(output, STYLE_PLAIN, result->text);
        return;
    }
    for (size_t i = 0; i < result->tables->len; i++) {
        const Table *table = result_table(result, i);
        if (i > 0 && table->row_count == 0)
            continue;
        if (i > 0)
            advance(output, 1);
        if ((i > 0 || (table->prints_title && output->stream)) && table->title)
            put_paragraph(output, STYLE_TITLE, table->title);
        output->table = i;
        put_table(output, table);
    }
}

void text_output_print(const Result *result, FILE *stream, int width, TerminalCaps caps, Job *job)
{
    if (result->text && result->verbatim) {
        g_autofree char *printable = text_printable(result->text, true);
        (void)fprintf(stream, "%s%s", printable, *printable ? "\n" : "");
        return;
    }
    TextOutput output = {canvas_new(width), 0, width, stream, caps, 0, job};
    put_result(&output, result);
    canvas_free(output.canvas);
}

void text_output_print_table(const Table *table, FILE *stream, int width, TerminalCaps caps)
{
    TextOutput output = {canvas_new(width), 0, width, stream, caps, 0, NULL};
    put_table(&output, table);
    canvas_free(output.canvas);
}

Canvas *text_output_draw(const Result *result, int width)
{
    TextOutput output = {.canvas = canvas_new(width), .width = MAX(width, 1)};
    put_result(&output, result);
    return output.canvas;
}
