#include "report/plain.h"

#include "report/grid.h"
#include "report/plot.h"

enum { UNLIMITED_CHART_WIDTH = 100, WIDEST_PLACES = 72 };

/* Where lines go: each piece is drawn at `y` and then printed, or else left on the canvas. */
typedef struct {
    Canvas *canvas;
    int y;
    int width; /* 0 for no limit */
    FILE *stream;
    Look look;
    size_t table; /* the index of the one being drawn */
} Sheet;

static void need_width(Sheet *sheet, int width)
{
    if (sheet->stream && sheet->canvas->width != width) {
        canvas_free(sheet->canvas);
        sheet->canvas = canvas_new(width);
    }
}

static void advance(Sheet *sheet, int rows)
{
    canvas_cell(sheet->canvas, 0, sheet->y + rows - 1);
    if (!sheet->stream) {
        sheet->y += rows;
        return;
    }
    g_autoptr(GString) lines = g_string_new(NULL);
    for (int y = 0; y < rows; y++)
        canvas_append_row(sheet->canvas, y, sheet->look, lines);
    (void)fputs(lines->str, sheet->stream);
    sheet->canvas->height = 0;
}

static void put_paragraph(Sheet *sheet, Style style, const char *text)
{
    int width = sheet->width ? sheet->width : text_width(text) + 1;
    need_width(sheet, width);
    advance(sheet, canvas_write(sheet->canvas, 0, sheet->y, width,
                                (Lettering){.style = style, .wrap = true}, text));
}

static void put_rows(Sheet *sheet, const Table *table)
{
    g_autoptr(Grid) grid = grid_new(table, sheet->width);
    need_width(sheet, grid->width);
    if (!table->bare) {
        grid_draw_heading(grid, sheet->canvas, sheet->y, (Arrangement){.sort = NO_COLUMN});
        advance(sheet, 1);
    }
    size_t shown = table->glimpse ? MIN(table->glimpse, table->row_count) : table->row_count;
    RowManner manner = {.wrap = sheet->stream || table->chart.kind == CHART_NONE,
                        .keep_marks = sheet->stream && !sheet->look.colour};
    for (size_t row = 0; row < shown; row++)
        advance(sheet, grid_draw_row(grid, sheet->canvas, sheet->y, row, manner));
    if (shown < table->row_count)
        put_paragraph(sheet, STYLE_DIM,
                      text_short("… %s%s", text_quantity(table->row_count - shown, "more row").text,
                                 !sheet->stream ? ""
                                 : sheet->table == 0
                                     ? ": --csv or --json lists them all"
                                     : text_short(": `export` with --table %zu writes them all",
                                                  sheet->table + 1)
                                           .text)
                          .text);
}

static void put_matrix(Sheet *sheet, const Table *table)
{
    Matrix matrix = matrix_read(table);
    MatrixLayout layout =
        plot_matrix_layout(&matrix, sheet->width ? sheet->width : UNLIMITED_CHART_WIDTH);
    need_width(sheet, layout.width);
    plot_matrix_heading(sheet->canvas, sheet->y, &matrix, layout);
    advance(sheet, 1);
    for (size_t row = 0; row < matrix.size; row++) {
        plot_matrix_row(sheet->canvas, sheet->y, &matrix, layout, row);
        advance(sheet, 1);
    }
}

static void put_violins(Sheet *sheet, const Table *table)
{
    g_autoptr(GArray) panels = violins_read(table);
    int width = sheet->width ? sheet->width : UNLIMITED_CHART_WIDTH;
    int height = plot_violins_height(panels, width);
    need_width(sheet, width);
    plot_violins(sheet->canvas, (Rect){0, sheet->y, width, height}, panels, SIZE_MAX);
    advance(sheet, MAX(height, 1));
}

static void put_lines(Sheet *sheet, const Table *table)
{
    int width = sheet->width ? MIN(sheet->width, UNLIMITED_CHART_WIDTH) : UNLIMITED_CHART_WIDTH;
    need_width(sheet, width);
    plot_lines(sheet->canvas, (Rect){0, sheet->y, width, PLOT_LINES_HEIGHT}, table);
    advance(sheet, PLOT_LINES_HEIGHT);
}

static void put_places(Sheet *sheet, const Table *table)
{
    int width = sheet->width ? MIN(sheet->width, WIDEST_PLACES) : WIDEST_PLACES;
    int height = plot_places_height(table, width);
    need_width(sheet, width);
    plot_places(sheet->canvas, (Rect){0, sheet->y, width, height}, table, SIZE_MAX);
    advance(sheet, height);
}

static void put_table(Sheet *sheet, const Table *table)
{
    if (table->chart.kind == CHART_MATRIX)
        put_matrix(sheet, table);
    else if (table->chart.kind == CHART_VIOLINS)
        put_violins(sheet, table);
    else if (table->chart.kind == CHART_LINES && table->row_count > 0)
        put_lines(sheet, table);
    else if (table->chart.kind >= CHART_PATH)
        put_places(sheet, table);
    else
        put_rows(sheet, table);
}

/* The first table's title is left to whoever shows the result. */
static void put_result(Sheet *sheet, const Result *result)
{
    if (result->text) {
        put_paragraph(sheet, STYLE_PLAIN, result->text);
        return;
    }
    for (size_t i = 0; i < result->tables->len; i++) {
        const Table *table = result_table(result, i);
        if (i > 0 && table->row_count == 0)
            continue;
        if (i > 0)
            advance(sheet, 1);
        if (i > 0 && table->title)
            put_paragraph(sheet, STYLE_TITLE, table->title);
        sheet->table = i;
        put_table(sheet, table);
    }
}

void plain_print(const Result *result, FILE *stream, int width, Look look)
{
    if (result->text && result->verbatim) {
        g_autofree char *printable = text_printable(result->text, true);
        (void)fprintf(stream, "%s%s", printable, *printable ? "\n" : "");
        return;
    }
    Sheet sheet = {canvas_new(width), 0, width, stream, look, 0};
    put_result(&sheet, result);
    canvas_free(sheet.canvas);
}

void plain_print_table(const Table *table, FILE *stream, int width, Look look)
{
    Sheet sheet = {canvas_new(width), 0, width, stream, look, 0};
    put_table(&sheet, table);
    canvas_free(sheet.canvas);
}

Canvas *plain_draw(const Result *result, int width)
{
    Sheet sheet = {.canvas = canvas_new(width), .width = MAX(width, 1)};
    put_result(&sheet, result);
    return sheet.canvas;
}
