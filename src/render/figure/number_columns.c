/* The columns of numbers that stand beside a funnel's bars or a route's strip. */
#include "render/figure/charts.h"

static double column_width(const Table *table, size_t column, size_t rows)
{
    enum { GAP = 14 };
    double width = font_text_width((Font){0}, table_heading(table, column));
    for (size_t row = 0; row < rows; row++)
        width = fmax(width, font_text_width((Font){0},
                                            table_display(table, row, column, &(SmallString){0})));
    return width + GAP;
}

double draw_number_columns(Picture *picture, const Table *table, double x, const GArray *ys)
{
    for (size_t column = 0; column < table->column_count; column++) {
        if (!table_column_is_visible(table, column) || !column_is_numeric(&table->columns[column]))
            continue;
        x += column_width(table, column, ys->len);
        picture_text(picture, x, g_array_index(ys, double, 0) - LINE,
                     (Font){COLOUR_QUIET, .anchor = ANCHOR_END}, table_heading(table, column));
        for (size_t row = 0; row < ys->len; row++)
            picture_text(picture, x, g_array_index(ys, double, row), (Font){.anchor = ANCHOR_END},
                         table_display(table, row, column, &(SmallString){0}));
    }
    return x;
}
