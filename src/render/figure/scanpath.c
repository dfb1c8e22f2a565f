/* Scan paths and heat maps, over the screen or the stimulus. */
#include "render/figure/charts.h"

#include "data/image.h"
#include "data/stimulus.h"
#include "render/scanpath.h"

enum { HEAT_LEVELS = 12 };

static const Paint area_outline = {.stroke = COLOUR_INK, .width = 1.25, .dashes = {5, 3}};
static const Paint pursuit_line = {.stroke = COLOUR_VERMILION, .width = 3};

/* A position in the unit of `bounds`. One off the screen is moved to its edge. */
static Point on_screen(Box screen, ScreenBounds bounds, double x, double y)
{
    return (Point){fmin(fmax(screen_normalise_x(bounds, x), 0), 1) * screen.width,
                   fmin(fmax(screen_normalise_y(bounds, y), 0), 1) * screen.height};
}

/* An image sets the screen's shape, since fractions of a screen say nothing of that. */
static double screen_aspect(const Table *table)
{
    ScreenBounds bounds = table->chart.screen;
    if (table->stimulus && table->stimulus->image) {
        ImageSize size = image_size(table->stimulus->image);
        bounds.width *= size.width / table->stimulus->place.width;
        bounds.height *= size.height / table->stimulus->place.height;
    }
    return screen_bounds_aspect(bounds);
}

/* The image is paled, so that marks show on its dark parts too. */
static void draw_image(Picture *picture, Box screen, ScreenBounds bounds, const Stimulus *stimulus)
{
    ScreenBounds place = stimulus->place;
    Point start = on_screen(screen, bounds, place.left, place.top);
    Point end = on_screen(screen, bounds, place.left + place.width, place.top + place.height);
    Box box = {start.x, start.y, end.x - start.x, end.y - start.y};
    picture_image(picture, box, stimulus->image);
    picture_box(picture, box, (Paint){COLOUR_PAPER, .opacity = 0.4});
}

/* Each has its name in its top left corner, if there is room. */
static void draw_areas(Picture *picture, Box screen, ScreenBounds bounds, const AreaSet *areas)
{
    enum { MARGIN = 3 };
    for (size_t i = 0; i < areas->areas->len; i++) {
        const Area *area = area_set_at(areas, i);
        for (size_t k = 0; k < area->outline->len; k++) {
            AreaPoint vertex = g_array_index(area->outline, AreaPoint, k);
            Point at = on_screen(screen, bounds, vertex.x, vertex.y);
            picture_line_to(picture, at.x, at.y);
        }
        picture_close_path(picture);
        picture_paint(picture, area_outline);
        Point min = on_screen(screen, bounds, area->min.x, area->min.y);
        double room = on_screen(screen, bounds, area->max.x, area->max.y).x - min.x - MARGIN;
        if (room > 2 * FONT_SIZE)
            picture_text(picture, min.x + MARGIN, min.y + MARGIN + FONT_SIZE / 2,
                         (Font){.max_width = room}, areas->names->items[area->name]);
    }
}

/* Draws the screen, any stimulus on it, and axes in its own pixels, with y down. Returns the legend
 * below them. */
static Legend draw_screen(Picture *picture, const Table *table, Box *screen)
{
    enum { WIDEST = 640, TALLEST = 480 };
    ScreenBounds bounds = table->chart.screen;
    const Stimulus *stimulus = table->stimulus;
    double aspect = screen_aspect(table);
    double width = floor(fmin(WIDEST, TALLEST / aspect));
    *screen = (Box){0, 0, width, floor(width * aspect)};
    picture_box(picture, *screen, (Paint){COLOUR_TINT, .stroke = COLOUR_GRID});
    if (stimulus && stimulus->image)
        draw_image(picture, *screen, bounds, stimulus);
    if (stimulus)
        draw_areas(picture, *screen, bounds, stimulus->areas);
    Ticks x = axis_ticks(axis_within(bounds.left, bounds.left + bounds.width));
    Ticks y = axis_ticks(axis_within(bounds.top, bounds.top + bounds.height));
    for (size_t i = 0; i < y.count; i++)
        y.positions[i] = 1 - y.positions[i];
    draw_left_axis(picture, *screen, &y, chart_value_title(table));
    return legend_new(picture, 0, draw_bottom_axis(picture, *screen, &x, chart_label_title(table)),
                      fmax(width, 400));
}

static Point place(Box screen, const GArray *points, size_t index)
{
    ScanpathPoint point = g_array_index(points, ScanpathPoint, index);
    return (Point){point.x * screen.width, point.y * screen.height};
}

/* Its area is in proportion to the time, between limits. */
static double dwell_radius(double dwell_ms)
{
    return CLAMP(sqrt(dwell_ms) / 2, 2, 24);
}

static void draw_dwell(Picture *picture, Point centre, double dwell_ms)
{
    picture_circle(picture, centre, dwell_radius(dwell_ms),
                   (Paint){COLOUR_SKY, COLOUR_BLUE, .opacity = 0.6});
}

/* Numbers the first few dwells and pursuits, except where a number would cover an earlier one. */
static void draw_numbers(Picture *picture, Box screen, const GArray *points)
{
    enum { NUMBERED = 12 };
    Point places[NUMBERED];
    for (size_t i = 0, count = 0; i < points->len && count < NUMBERED; i++) {
        if (g_array_index(points, ScanpathPoint, i).pursued)
            continue;
        Point at = place(screen, points, i);
        bool clear = true;
        for (size_t k = 0; k < count; k++)
            clear &= hypot(places[k].x - at.x, places[k].y - at.y) > FONT_SIZE;
        places[count++] = at;
        if (clear)
            picture_text(picture, at.x, at.y, (Font){.anchor = ANCHOR_MIDDLE, .bold = true},
                         small_printf("%zu", count).text);
    }
}

/* Returns whether there was any. */
static bool draw_pursuit(Picture *picture, Box screen, const GArray *points, size_t shown)
{
    bool any = false;
    for (size_t i = 1; i < shown; i++) {
        if (!g_array_index(points, ScanpathPoint, i).pursued)
            continue;
        picture_segment(picture, place(screen, points, i - 1), place(screen, points, i));
        any = true;
    }
    picture_paint(picture, pursuit_line);
    return any;
}

void draw_scanpath(Picture *picture, const Table *table)
{
    enum { MAX_STOPS = 2000 };
    Box screen;
    Legend legend = draw_screen(picture, table, &screen);
    g_autoptr(GArray) points = scanpath_read(table);
    size_t shown = MIN(points->len, MAX_STOPS);
    for (size_t i = 1; i < shown; i++)
        if (g_array_index(points, ScanpathPoint, i).joined)
            picture_segment(picture, place(screen, points, i - 1), place(screen, points, i));
    picture_paint(picture, (Paint){.stroke = COLOUR_BLUE, .opacity = 0.7});
    bool has_pursuit = draw_pursuit(picture, screen, points, shown);
    for (size_t i = 0; i < shown; i++)
        if (!g_array_index(points, ScanpathPoint, i).pursued)
            draw_dwell(picture, place(screen, points, i),
                       g_array_index(points, ScanpathPoint, i).dwell_ms);
    draw_numbers(picture, screen, points);
    legend.next.y += 8;
    static const double keys_ms[] = {100, 300, 1000};
    for (size_t i = 0; i < G_N_ELEMENTS(keys_ms); i++) {
        Box key = legend_add(&legend, 2 * dwell_radius(keys_ms[i]), text_duration(keys_ms[i]).text);
        draw_dwell(picture, (Point){plot_x(key, 0.5), plot_y(key, 0.5)}, keys_ms[i]);
    }
    if (has_pursuit)
        legend_add_line(&legend, pursuit_line, "smooth pursuit");
    legend.next.y += 8; /* the largest key is taller than a line */
    legend_add_note(&legend, "the first dwells are numbered in order");
    legend_add_omitted(&legend, shown, points->len, "dwell");
}

/* Each level is one more translucent layer, so heat grows darker in black and white too. */
static Paint heat_layer(int level)
{
    return (Paint){level <= HEAT_LEVELS / 3 ? COLOUR_ORANGE : COLOUR_VERMILION, .opacity = 0.2};
}

static void draw_heat_level(Picture *picture, const HeatMap *heat, int level, Point cell)
{
    for (int row = 0; row < heat->rows; row++) {
        for (int column = 0; column < heat->columns; column++) {
            int first = column;
            while (column < heat->columns &&
                   heat_map_level(heat, column, row, HEAT_LEVELS) >= level)
                column++;
            if (column > first)
                picture_rectangle(picture, (Box){first * cell.x, row * cell.y,
                                                 (column - first) * cell.x, cell.y});
        }
    }
    picture_paint(picture, heat_layer(level));
}

void draw_heat_map(Picture *picture, const Table *table)
{
    enum { CELL = 3, KEY_WIDTH = 120 };
    Box screen;
    Legend legend = draw_screen(picture, table, &screen);
    g_auto(HeatMap) heat =
        heat_map_read(table, (int)screen.width / CELL, (int)screen.height / CELL);
    Box key =
        legend_add(&legend, KEY_WIDTH, "time spent, from none to the most (square-root scale)");
    for (int level = 1; level <= HEAT_LEVELS; level++) {
        draw_heat_level(picture, &heat, level,
                        (Point){screen.width / heat.columns, screen.height / heat.rows});
        double start = key.width * (level - 1) / HEAT_LEVELS;
        picture_box(picture, (Box){key.x + start, key.y, key.width - start, key.height},
                    heat_layer(level));
    }
}
