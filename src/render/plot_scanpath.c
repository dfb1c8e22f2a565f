/* A scan path in Braille dots, and a heat map in shaded blocks. */
#include "render/plot.h"

#include "render/scanpath.h"

enum {
    MAX_POINTS_JOINED = 30, /* more lines than this hide each other */
    POINTS_EMPHASISED = 3,
    LONG_DWELL_MS = 400,
    MAX_HEIGHT = 22,
};

/* A cell is twice as tall as it is wide. */
static double rows_per_column(const Table *table)
{
    return screen_bounds_aspect(table->chart.screen) / 2;
}

int plot_scanpath_height(const Table *table, int width)
{
    return MIN((int)lround((width - 2) * rows_per_column(table)), MAX_HEIGHT) + 2;
}

/* Draws the screen's outline, as large as fits, and returns what lies inside it. */
static Rect draw_outline(Canvas *canvas, Rect area, const Table *table)
{
    int height = MIN((int)lround((area.width - 2) * rows_per_column(table)), area.height - 2);
    int width = MIN((int)lround(height / rows_per_column(table)), area.width - 2);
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
    SmallString caption = small_printf(" %s ", screen_bounds_caption(table->chart.screen).text);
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

static void draw_segment(Canvas *canvas, Rect inside, ScanpathPoint from, ScanpathPoint to,
                         CellStyle style)
{
    double across = to.x - from.x;
    double down = to.y - from.y;
    int steps = 1 + (int)fmax(fabs(across) * 2 * inside.width, fabs(down) * 4 * inside.height);
    for (int i = 0; to.joined && i <= steps; i++)
        plot_dot(canvas, dot_x(inside, from.x + across * i / steps),
                 dot_y(inside, from.y + down * i / steps), style);
}

static void draw_point(Canvas *canvas, Rect inside, ScanpathPoint point, CellStyle style,
                       gunichar sign)
{
    canvas_put(canvas, dot_x(inside, point.x) / 2, dot_y(inside, point.y) / 4, style, sign);
}

static void draw_path(Canvas *canvas, Rect inside, const Table *table, size_t chosen)
{
    g_autoptr(GArray) all = scanpath_read(table);
    if (all->len == 0)
        return;
    const ScanpathPoint *points = &g_array_index(all, ScanpathPoint, 0);
    size_t at = 0; /* the point of the chosen row, or else the next point */
    while (chosen != SIZE_MAX && at + 1 < all->len && points[at].row < chosen)
        at++;
    size_t first = at - MIN(at, MAX_POINTS_JOINED);
    size_t end = MIN(first + MAX_POINTS_JOINED + 1, all->len);
    for (size_t i = 0; i < all->len; i++)
        draw_point(canvas, inside, points[i], STYLE_DIM, u'•');
    for (size_t i = first + 1; i < end; i++)
        draw_segment(canvas, inside, points[i - 1], points[i], STYLE_DIM);
    for (size_t i = at - MIN(at, POINTS_EMPHASISED); i < at; i++)
        draw_segment(canvas, inside, points[i], points[i + 1], STYLE_MARK);
    for (size_t i = first; i < end; i++)
        draw_point(canvas, inside, points[i], style_series(0),
                   points[i].dwell_ms >= LONG_DWELL_MS ? u'●' : u'•');
    draw_point(canvas, inside, points[at], STYLE_MARK, '@');
}

static void draw_heat(Canvas *canvas, Rect inside, const Table *table)
{
    static const struct {
        gunichar shade;
        size_t series; /* blue, cyan, green, yellow, red */
    } levels[] = {{u'░', 4}, {u'░', 0}, {u'▒', 3}, {u'▓', 1}, {u'█', 5}};
    g_auto(HeatMap) heat = heat_map_read(table, inside.width, inside.height);
    for (int y = 0; y < inside.height; y++) {
        for (int x = 0; x < inside.width; x++) {
            int level = heat_map_level(&heat, x, y, G_N_ELEMENTS(levels));
            if (level > 0)
                canvas_put(canvas, inside.x + x, inside.y + y,
                           style_series(levels[level - 1].series), levels[level - 1].shade);
        }
    }
}

void plot_scanpath(Canvas *canvas, Rect area, const Table *table, size_t chosen)
{
    Rect inside = draw_outline(canvas, area, table);
    if (inside.width > 0 && table->chart.kind == CHART_PATH)
        draw_path(canvas, inside, table, chosen);
    else if (inside.width > 0)
        draw_heat(canvas, inside, table);
}
