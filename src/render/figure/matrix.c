/* A confusion matrix, in which a cell's shade is its share of its row. */
#include "render/figure/charts.h"

#include "render/chart.h"

enum { MAX_NAME_WIDTH = 150, MAX_COUNTED_SIZE = 40 };

static Paint shade(double share)
{
    return (Paint){COLOUR_BLUE, .opacity = 0.04 + 0.66 * share};
}

static void draw_row(Picture *picture, const MatrixChart *matrix, size_t row, double side)
{
    int64_t total = matrix_chart_row_total(matrix, row);
    for (size_t column = 0; column < matrix->size; column++) {
        int64_t count = matrix_chart_count(matrix, row, column);
        Box cell = {(double)column * side + 1, (double)row * side + 1, side - 2, side - 2};
        picture_box(picture, cell, shade(total ? (double)count / (double)total : 0));
        if (count > 0 && matrix->size <= MAX_COUNTED_SIZE)
            picture_text(picture, plot_x(cell, 0.5), plot_y(cell, 0.5),
                         (Font){.anchor = ANCHOR_MIDDLE, .bold = row == column},
                         text_count(count).text);
    }
}

static void draw_scale(Picture *picture, Box plot)
{
    enum { STEPS = 4 };
    Legend legend = legend_new(picture, plot.width + 16, LINE / 2.0, 0);
    legend_add_note(&legend, "share of the row");
    for (int step = STEPS; step >= 0; step--)
        legend_add_box(&legend, shade((double)step / STEPS),
                       small_printf("%d%%", 100 * step / STEPS).text);
}

void draw_matrix(Picture *picture, const Table *table)
{
    MatrixChart matrix = matrix_chart_read(table);
    double side = CLAMP(480 / (double)matrix.size, LINE, 64);
    if (matrix.size <= MAX_COUNTED_SIZE) {
        SmallString largest = text_count(table->extents[matrix.value].largest.integer);
        side = fmax(side, font_text_width((Font){.bold = true}, largest.text) + 8);
    }
    Box plot = {0, 0, side * (double)matrix.size, side * (double)matrix.size};
    g_autofree const char **names = g_new0(const char *, matrix.size + 1);
    double widest = 0;
    for (size_t row = 0; row < matrix.size; row++) {
        names[row] = matrix_chart_label(&matrix, row);
        Font font = {.anchor = ANCHOR_END, .max_width = MAX_NAME_WIDTH};
        widest =
            fmax(widest, picture_text(picture, -6, ((double)row + 0.5) * side, font, names[row]));
        draw_row(picture, &matrix, row, side);
    }
    picture_text(picture, -widest - LINE, plot.height / 2,
                 (Font){.anchor = ANCHOR_MIDDLE, .degrees = 90}, chart_value_title(table));
    draw_category_axis(picture, plot, names, matrix.size, chart_label_title(table));
    draw_scale(picture, plot);
}
