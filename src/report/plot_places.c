/* A scan path in Braille dots, and a heat map in shaded blocks. */
#include "report/plot.h"

#include "report/places.h"

enum {
    STOPS_JOINED = 30, /* more lines than these hide each other */
    STOPS_IN_TRAIL = 3,
    LONG_STOP_MS = 400,
    TALLEST = 22,
};

/* A cell is twice as tall as it is wide. */
static double rows_a_column(const Table *table)
{
    return frame_aspect(table->chart.frame) / 2;
}

int plot_places_height(const Table *table, int width)
{
    return MIN((int)lround((width - 2) * rows_a_column(table)), TALLEST) + 2;
}

/* Draws the screen's outline, as large as fits, and returns what lies inside it. */
static Rect draw_outline(Canvas *canvas, Rect area, const Table *table)
{
    int height = MIN((int)lround((area.width - 2) * rows_a_column(table)), area.height - 2);
    int width = MIN((int)lround(height / rows_a_column(table)), area.width - 2);
    if (width < 2 || height < 1) {
        canvas_text(canvas, area.x, area.y, area.width, STYLE_DIM, "too small");
        return (Rect){0};
    }
    Rect inside = {area.x + (area.width - width) / 2, area.y + 1, width, height};
    int bottom = inside.y + height;
    canvas_fill(canvas, (Rect){inside.x - 1, area.y, width + 2, 1}, STYLE_DIM, u'·');
    canvas_fill(canvas, (Rect){inside.x - 1, bottom, width + 2, 1}, STYLE_DIM, u'·');
    canvas_fill(canvas, (Rect){inside.x - 1, inside.y, 1, height}, STYLE_DIM, u'·');
    canvas_fill(canvas, (Rect){inside.x + width, inside.y, 1, height}, STYLE_DIM, u'·');
    Short caption = text_short(" %s ", frame_caption(table->chart.frame).text);
    if (text_width(caption.text) <= width)
        canvas_centre(canvas, inside.x, bottom, width, STYLE_DIM, caption.text);
    return inside;
}

static int dot_x(Rect inside, double across)
{
    return 2 * inside.x + (int)lround(across * (2 * inside.width - 1));
}

static int dot_y(Rect inside, double down)
{
    return 4 * inside.y + (int)lround(down * (4 * inside.height - 1));
}

static void draw_way(Canvas *canvas, Rect inside, Stop from, Stop to, Style style)
{
    double across = to.across - from.across;
    double down = to.down - from.down;
    int steps = 1 + (int)fmax(fabs(across) * 2 * inside.width, fabs(down) * 4 * inside.height);
    for (int i = 0; to.joined && i <= steps; i++)
        plot_dot(canvas, dot_x(inside, from.across + across * i / steps),
                 dot_y(inside, from.down + down * i / steps), style);
}

static void draw_stop(Canvas *canvas, Rect inside, Stop stop, Style style, gunichar sign)
{
    canvas_put(canvas, dot_x(inside, stop.across) / 2, dot_y(inside, stop.down) / 4, style, sign);
}

static void draw_path(Canvas *canvas, Rect inside, const Table *table, size_t chosen)
{
    g_autoptr(GArray) all = stops_read(table);
    if (all->len == 0)
        return;
    const Stop *stops = &g_array_index(all, Stop, 0);
    size_t at = 0; /* the stop that the chosen row is, or leads to */
    while (chosen != SIZE_MAX && at + 1 < all->len && stops[at].row < chosen)
        at++;
    size_t first = at - MIN(at, STOPS_JOINED);
    size_t end = MIN(first + STOPS_JOINED + 1, all->len);
    for (size_t i = 0; i < all->len; i++)
        draw_stop(canvas, inside, stops[i], STYLE_DIM, u'•');
    for (size_t i = first + 1; i < end; i++)
        draw_way(canvas, inside, stops[i - 1], stops[i], STYLE_DIM);
    for (size_t i = at - MIN(at, STOPS_IN_TRAIL); i < at; i++)
        draw_way(canvas, inside, stops[i], stops[i + 1], STYLE_MARK);
    for (size_t i = first; i < end; i++)
        draw_stop(canvas, inside, stops[i], style_series(0),
                  stops[i].ms >= LONG_STOP_MS ? u'●' : u'•');
    draw_stop(canvas, inside, stops[at], STYLE_MARK, '@');
}

static void draw_heat(Canvas *canvas, Rect inside, const Table *table)
{
    static const struct {
        gunichar shade;
        size_t series; /* blue, cyan, green, yellow, red */
    } levels[] = {{u'░', 4}, {u'░', 0}, {u'▒', 3}, {u'▓', 1}, {u'█', 5}};
    g_auto(Heat) heat = heat_read(table, inside.width, inside.height);
    for (int y = 0; y < inside.height; y++) {
        for (int x = 0; x < inside.width; x++) {
            int level = heat_level(&heat, x, y, G_N_ELEMENTS(levels));
            if (level > 0)
                canvas_put(canvas, inside.x + x, inside.y + y,
                           style_series(levels[level - 1].series), levels[level - 1].shade);
        }
    }
}

void plot_places(Canvas *canvas, Rect area, const Table *table, size_t chosen)
{
    Rect inside = draw_outline(canvas, area, table);
    if (inside.width > 0 && table->chart.kind == CHART_PATH)
        draw_path(canvas, inside, table, chosen);
    else if (inside.width > 0)
        draw_heat(canvas, inside, table);
}
