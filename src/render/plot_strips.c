#include "render/plot_strips.h"

enum { MAX_NAME_WIDTH = 30, REST_WIDTH = 7 /* of "+1,234" and a space */ };

/* Draws the text and a space on the action's colour. Returns the column after them. */
static int draw_chip(Canvas *canvas, int x, int y, uint32_t action, const char *text)
{
    int end = canvas_text(canvas, x, y, canvas->width, style_series(action), text) + 1;
    canvas_put(canvas, end - 1, y, style_series(action), ' ');
    for (; x < MIN(end, canvas->width); x++)
        canvas_cell(canvas, x, y)->filled = true;
    return end;
}

void plot_strip(Canvas *canvas, Rect line, const StripChart *strips, size_t row, bool *drawn)
{
    const GArray *runs = strips->rows->pdata[row];
    int end = line.x + line.width;
    for (size_t i = 0; i < runs->len; i++) {
        StripRun run = g_array_index(runs, StripRun, i);
        SmallString text = strip_run_text(strips, run);
        if (line.x + text_width(text.text) + (i + 1 < runs->len ? REST_WIDTH : 0) > end) {
            canvas_text(canvas, line.x, line.y, end - line.x, STYLE_DIM,
                        strip_rest_text(runs, i).text);
            return;
        }
        line.x = draw_chip(canvas, line.x, line.y, run.action, text.text);
        if (drawn)
            drawn[run.action] = true;
    }
}

Canvas *plot_strip_legend(const StripChart *strips, const bool *listed, int width)
{
    Canvas *legend = canvas_new(width);
    int x = 0;
    int y = 0;
    for (uint32_t action = 0; action < strips->names->count; action++) {
        const char *name = strips->names->items[action];
        const char *code = strips->codes->items[action];
        if (!listed[action] || g_str_equal(name, code))
            continue;
        if (x > 0 && x + text_width(code) + 1 + MIN(text_width(name), MAX_NAME_WIDTH) > width) {
            x = 0;
            y++;
        }
        x = draw_chip(legend, x, y, action, code);
        canvas_put(legend, x - 1, y, STYLE_DIM, '=');
        x = canvas_text(legend, x, y, MAX_NAME_WIDTH, STYLE_PLAIN, name) + 3;
    }
    return legend;
}
