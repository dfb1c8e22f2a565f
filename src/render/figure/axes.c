#include "render/figure/axes.h"

enum { TICK_LENGTH = 4, MAX_NAME_WIDTH = 150, MAX_ENTRY_WIDTH = 300, KEY_HEIGHT = 10 };

static const Paint axis_paint = {.stroke = COLOUR_INK};

void ticks_add(Ticks *ticks, double position, const char *label)
{
    if (ticks->count == MAX_TICKS)
        return;
    ticks->positions[ticks->count] = position;
    ticks->labels[ticks->count++] = small_printf("%s", label);
}

static Ticks scaled_ticks(ChartAxis axis, double scale, const char *unit)
{
    Ticks ticks = {0};
    for (size_t i = 0; i < axis_tick_count(axis); i++) {
        double tick = axis_tick(axis, i);
        SmallString label = small_printf("%s%s%s", tick < 0 ? "−" : "",
                                         axis_tick_text(scale * fabs(tick)).text, unit);
        ticks_add(&ticks, axis_position(axis, tick), label.text);
    }
    return ticks;
}

Ticks axis_ticks(ChartAxis axis)
{
    return scaled_ticks(axis, 1, "");
}

Ticks axis_percent_ticks(ChartAxis axis)
{
    return scaled_ticks(axis, 100, "%");
}

void draw_horizontal_grid(Picture *picture, Box plot, const Ticks *ticks)
{
    for (size_t i = 0; i < ticks->count; i++) {
        double y = plot_y(plot, ticks->positions[i]);
        picture_segment(picture, (Point){plot.x, y}, (Point){plot.x + plot.width, y});
    }
    picture_paint(picture, (Paint){.stroke = COLOUR_GRID});
}

void draw_vertical_grid(Picture *picture, Box plot, const Ticks *ticks)
{
    for (size_t i = 0; i < ticks->count; i++) {
        double x = plot_x(plot, ticks->positions[i]);
        picture_segment(picture, (Point){x, plot.y}, (Point){x, plot.y + plot.height});
    }
    picture_paint(picture, (Paint){.stroke = COLOUR_GRID});
}

void draw_left_axis(Picture *picture, Box plot, const Ticks *ticks, const char *title)
{
    double edge = plot.x - TICK_LENGTH;
    double widest = 0;
    picture_segment(picture, (Point){plot.x, plot.y}, (Point){plot.x, plot.y + plot.height});
    for (size_t i = 0; i < ticks->count; i++) {
        double y = plot_y(plot, ticks->positions[i]);
        picture_segment(picture, (Point){edge, y}, (Point){plot.x, y});
        widest = fmax(widest, picture_text(picture, edge - 3, y, (Font){.anchor = ANCHOR_END},
                                           ticks->labels[i].text));
    }
    picture_paint(picture, axis_paint);
    picture_text(picture, edge - widest - 16, plot_y(plot, 0.5),
                 (Font){.anchor = ANCHOR_MIDDLE, .degrees = 90, .max_width = plot.height + 60},
                 title);
}

/* Returns the y of the next free line. */
static double draw_bottom_title(Picture *picture, Box plot, double y, const char *title)
{
    picture_text(picture, plot_x(plot, 0.5), y,
                 (Font){.anchor = ANCHOR_MIDDLE, .max_width = plot.width + 100}, title);
    return y + (*title ? LINE : 0) + 6;
}

double draw_bottom_axis(Picture *picture, Box plot, const Ticks *ticks, const char *title)
{
    double y = plot_y(plot, 0);
    picture_segment(picture, (Point){plot.x, y}, (Point){plot.x + plot.width, y});
    for (size_t i = 0; i < ticks->count; i++) {
        double x = plot_x(plot, ticks->positions[i]);
        picture_segment(picture, (Point){x, y}, (Point){x, y + TICK_LENGTH});
        picture_text(picture, x, y + 14, (Font){.anchor = ANCHOR_MIDDLE}, ticks->labels[i].text);
    }
    picture_paint(picture, axis_paint);
    return draw_bottom_title(picture, plot, y + 14 + LINE, title);
}

double draw_category_axis(Picture *picture, Box plot, const char *const *names, size_t count,
                          const char *title)
{
    double y = plot_y(plot, 0);
    double pitch = plot.width / (double)count;
    double widest = 0;
    for (size_t i = 0; i < count; i++)
        widest = fmax(widest, font_text_width((Font){0}, names[i]));
    bool slanted = widest > pitch - 6;
    Font font = slanted ? (Font){.anchor = ANCHOR_END, .degrees = 40, .max_width = MAX_NAME_WIDTH}
                        : (Font){.anchor = ANCHOR_MIDDLE};
    picture_segment(picture, (Point){plot.x, y}, (Point){plot.x + plot.width, y});
    for (size_t i = 0; i < count; i++) {
        double x = plot.x + ((double)i + 0.5) * pitch;
        picture_segment(picture, (Point){x, y}, (Point){x, y + TICK_LENGTH});
        picture_text(picture, x, y + 14, font, names[i]);
    }
    picture_paint(picture, axis_paint);
    double drop = slanted ? fmin(widest, MAX_NAME_WIDTH) * sin(font.degrees * G_PI / 180) : 0;
    return draw_bottom_title(picture, plot, y + 14 + drop + LINE, title);
}

void draw_error_bar(Picture *picture, Point from, Point to, Paint paint)
{
    enum { HALF_CAP = 4 };
    bool vertical = fabs(to.y - from.y) > fabs(to.x - from.x);
    Point cap = {vertical ? HALF_CAP : 0, vertical ? 0 : HALF_CAP};
    if (!(hypot(to.x - from.x, to.y - from.y) > 0))
        return;
    picture_segment(picture, from, to);
    for (const Point *end = (const Point[]){from, to}, *last = end + 1; end <= last; end++)
        picture_segment(picture, (Point){end->x - cap.x, end->y - cap.y},
                        (Point){end->x + cap.x, end->y + cap.y});
    picture_paint(picture, paint);
}

Legend legend_new(Picture *picture, double x, double y, double width)
{
    return (Legend){picture, x, x + width, {x, y}};
}

static Box add_entry(Legend *legend, double key_width, Font font, const char *text)
{
    enum { GAP = 16 };
    font.max_width = fmax(MAX_ENTRY_WIDTH, legend->right - legend->left);
    double indent = key_width > 0 ? key_width + 6 : 0;
    double width = indent + fmin(font_text_width(font, text), font.max_width);
    if (legend->next.x > legend->left && legend->next.x + width > legend->right)
        legend->next = (Point){legend->left, legend->next.y + LINE};
    Point at = legend->next;
    picture_text(legend->picture, at.x + indent, at.y, font, text);
    legend->next.x += width + GAP;
    return (Box){at.x, at.y - KEY_HEIGHT / 2.0, key_width, KEY_HEIGHT};
}

Box legend_add(Legend *legend, double key_width, const char *text)
{
    return add_entry(legend, key_width, (Font){0}, text);
}

void legend_add_box(Legend *legend, Paint paint, const char *text)
{
    picture_box(legend->picture, legend_add(legend, 16, text), paint);
}

void legend_add_line(Legend *legend, Paint paint, const char *text)
{
    Box key = legend_add(legend, 32, text);
    double y = plot_y(key, 0.5);
    picture_segment(legend->picture, (Point){key.x, y}, (Point){key.x + key.width, y});
    picture_paint(legend->picture, paint);
}

void legend_add_error_bar(Legend *legend, const char *text)
{
    Box key = legend_add(legend, 20, text);
    double y = plot_y(key, 0.5);
    draw_error_bar(legend->picture, (Point){key.x, y}, (Point){key.x + key.width, y}, axis_paint);
}

void legend_add_note(Legend *legend, const char *text)
{
    add_entry(legend, 0, (Font){.colour = COLOUR_QUIET}, text);
}

void legend_add_omitted(Legend *legend, size_t shown, size_t all, const char *noun)
{
    if (shown < all)
        legend_add_note(legend, small_printf("the first %s of %s", text_count((int64_t)shown).text,
                                             text_quantity(all, noun).text)
                                    .text);
}
