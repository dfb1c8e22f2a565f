/* Routes as strips of coloured boxes, with a legend of the boxes' codes. */
#include "render/figure/charts.h"

#include "render/strip_chart.h"

enum { WIDTH = 860 };

static double chip_width(const char *text)
{
    return fmax(font_text_width((Font){0}, text), 14) + 12;
}

static void draw_chip(Picture *picture, Point left, uint32_t action, const char *text)
{
    Box box = {left.x, left.y - (LINE - 3) / 2.0, chip_width(text), LINE - 3};
    picture_box(picture, box, (Paint){series_colour(action), .opacity = 0.45});
    picture_text(picture, plot_x(box, 0.5), left.y, (Font){.anchor = ANCHOR_MIDDLE}, text);
}

/* Marks the actions that it has room for in `drawn`. */
static void draw_strip(Picture *picture, const StripChart *strips, size_t row, Point at,
                       bool *drawn)
{
    enum { ROOM = 48 }; /* for the number of the other steps */
    const GArray *runs = strips->rows->pdata[row];
    for (size_t i = 0; i < runs->len; i++) {
        StripRun run = g_array_index(runs, StripRun, i);
        SmallString text = strip_run_text(strips, run);
        if (at.x + chip_width(text.text) + (i + 1 < runs->len ? ROOM : 0) > WIDTH) {
            picture_text(picture, at.x + 4, at.y, (Font){.colour = COLOUR_QUIET},
                         strip_rest_text(runs, i).text);
            return;
        }
        draw_chip(picture, at, run.action, text.text);
        at.x += chip_width(text.text) + 2;
        drawn[run.action] = true;
    }
}

void draw_strips(Picture *picture, const Table *table)
{
    g_autoptr(StripChart) strips = strip_chart_read(table);
    g_autofree bool *drawn = g_new0(bool, strips->names->count + 1);
    g_autoptr(GArray) ys = g_array_new(false, false, sizeof(double));
    for (size_t row = 0; row < MIN(table->row_count, MAX_DRAWN_ROWS); row++)
        g_array_append_vals(ys, &(double){(double)row * LINE}, 1);
    double left = draw_number_columns(picture, table, 0, ys) + 14;
    for (size_t row = 0; row < ys->len; row++)
        draw_strip(picture, strips, row, (Point){left, g_array_index(ys, double, row)}, drawn);
    Legend legend = legend_new(picture, 14, (ys->len + 0.6) * LINE, fmax(picture->max.x, 560) - 14);
    for (uint32_t action = 0; action < strips->names->count; action++) {
        const char *name = strips->names->items[action];
        const char *code = strips->codes->pdata[action];
        if (!drawn[action] || g_str_equal(code, name))
            continue;
        Box key = legend_add(&legend, chip_width(code), name);
        draw_chip(picture, (Point){key.x, plot_y(key, 0.5)}, action, code);
    }
    legend_add_omitted(&legend, ys->len, table->row_count, "row");
}
