#include "render/figure/picture.h"

#include <math.h>

Paint series_line(size_t series)
{
    static const double dashes[HUES][MAX_DASHES] = {{0},          {8, 4},  {2, 3},
                                                    {9, 3, 2, 3}, {15, 4}, {4, 6}};
    Paint paint = {.stroke = series_colour(series), .width = 2};
    memcpy(paint.dashes, dashes[(series + series / HUES) % HUES], sizeof paint.dashes);
    return paint;
}

static void shape_clear(void *data)
{
    Shape *shape = data;
    g_clear_pointer(&shape->steps, g_array_unref);
    g_clear_pointer(&shape->image, g_bytes_unref);
    g_free(shape->text);
    g_free(shape->uncut);
}

Picture *picture_new(const char *title)
{
    Picture *picture = g_new(Picture, 1);
    *picture = (Picture){g_array_new(false, false, sizeof(Shape)),
                         g_array_new(false, false, sizeof(PathStep)),
                         {INFINITY, INFINITY},
                         {-INFINITY, -INFINITY},
                         text_printable(title, false)};
    g_array_set_clear_func(picture->shapes, shape_clear);
    return picture;
}

void picture_free(Picture *picture)
{
    g_array_unref(picture->shapes);
    g_array_unref(picture->path);
    g_free(picture->title);
    g_free(picture);
}

static void cover(Picture *picture, double x, double y)
{
    picture->min = (Point){fmin(picture->min.x, x), fmin(picture->min.y, y)};
    picture->max = (Point){fmax(picture->max.x, x), fmax(picture->max.y, y)};
}

Box picture_page(const Picture *picture)
{
    enum { MARGIN = 8 };
    if (picture->shapes->len == 0)
        return (Box){0, 0, MARGIN, MARGIN};
    double x = floor(picture->min.x) - MARGIN;
    double y = floor(picture->min.y) - MARGIN;
    return (Box){x, y, ceil(picture->max.x) + MARGIN - x, ceil(picture->max.y) + MARGIN - y};
}

static void add_point(Picture *picture, char verb, double x, double y)
{
    if (!isfinite(x + y))
        return;
    PathStep step = {verb, {{x, y}}};
    if (picture->path->len == 0)
        step.verb = 'M';
    g_array_append_val(picture->path, step);
    cover(picture, x, y);
}

void picture_move_to(Picture *picture, double x, double y)
{
    add_point(picture, 'M', x, y);
}

void picture_line_to(Picture *picture, double x, double y)
{
    add_point(picture, 'L', x, y);
}

void picture_curve_to(Picture *picture, Point control, Point second_control, Point end)
{
    PathStep step = {'C', {control, second_control, end}};
    g_array_append_val(picture->path, step);
    for (size_t i = 0; i < G_N_ELEMENTS(step.points); i++)
        cover(picture, step.points[i].x, step.points[i].y);
}

void picture_close_path(Picture *picture)
{
    if (picture->path->len > 0)
        g_array_append_vals(picture->path, &(PathStep){.verb = 'Z'}, 1);
}

void picture_segment(Picture *picture, Point from, Point to)
{
    if (!isfinite(from.x + from.y + to.x + to.y))
        return;
    picture_move_to(picture, from.x, from.y);
    picture_line_to(picture, to.x, to.y);
}

void picture_rectangle(Picture *picture, Box box)
{
    picture_move_to(picture, box.x, box.y);
    picture_line_to(picture, box.x + box.width, box.y);
    picture_line_to(picture, box.x + box.width, box.y + box.height);
    picture_line_to(picture, box.x, box.y + box.height);
    picture_close_path(picture);
}

void picture_rounded_rectangle(Picture *picture, Box box, double radius)
{
    const double control = radius * 0.448; /* from the corner, for a quarter of a circle */
    const Point corners[] = {{box.x + box.width, box.y},
                             {box.x + box.width, box.y + box.height},
                             {box.x, box.y + box.height},
                             {box.x, box.y}};
    static const Point directions[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 0}};
    picture_move_to(picture, box.x + radius, box.y);
    for (size_t i = 0; i < G_N_ELEMENTS(corners); i++) {
        Point corner = corners[i];
        Point in = directions[i];
        Point out = directions[i + 1];
        picture_line_to(picture, corner.x - radius * in.x, corner.y - radius * in.y);
        picture_curve_to(picture, (Point){corner.x - control * in.x, corner.y - control * in.y},
                         (Point){corner.x + control * out.x, corner.y + control * out.y},
                         (Point){corner.x + radius * out.x, corner.y + radius * out.y});
    }
    picture_close_path(picture);
}

static Paint with_defaults(Paint paint)
{
    paint.opacity = paint.opacity > 0 ? paint.opacity : 1;
    paint.width = paint.width > 0 ? paint.width : 1;
    return paint;
}

void picture_paint(Picture *picture, Paint paint)
{
    if (picture->path->len == 0)
        return;
    Shape shape = {SHAPE_PATH, .paint = with_defaults(paint), .steps = picture->path};
    g_array_append_val(picture->shapes, shape);
    picture->path = g_array_new(false, false, sizeof(PathStep));
}

void picture_box(Picture *picture, Box box, Paint paint)
{
    picture_rectangle(picture, box);
    picture_paint(picture, paint);
}

static void add_boxed(Picture *picture, Shape shape)
{
    g_array_append_val(picture->shapes, shape);
    cover(picture, shape.box.x, shape.box.y);
    cover(picture, shape.box.x + shape.box.width, shape.box.y + shape.box.height);
}

void picture_circle(Picture *picture, Point centre, double radius, Paint paint)
{
    Box box = {centre.x - radius, centre.y - radius, 2 * radius, 2 * radius};
    if (isfinite(box.x + box.y))
        add_boxed(picture, (Shape){SHAPE_CIRCLE, box, .paint = with_defaults(paint)});
}

void picture_image(Picture *picture, Box box, GBytes *image)
{
    add_boxed(picture, (Shape){SHAPE_IMAGE, box, .image = g_bytes_ref(image)});
}

static double width_in_ems(gunichar character)
{
    if (character >= 0x2190 || character == u'…' || character == u'—') /* symbols, CJK, emoji */
        return text_char_width(character) > 0 ? 1 : 0;
    if (character >= 0x80)
        return text_char_width(character) * (g_unichar_isupper(character) ? 0.78 : 0.62);
    if (strchr(" !'(),-./:;I[\\]`fijlrt|", (int)character))
        return 0.3;
    if (strchr("%@MWmw", (int)character))
        return 0.9;
    return g_unichar_isupper(character) ? 0.72 : 0.56;
}

static double character_width(Font font, gunichar character)
{
    return width_in_ems(character) * FONT_SIZE * (font.bold ? 1.09 : 1);
}

double font_text_width(Font font, const char *text)
{
    double width = 0;
    while (*text)
        width += character_width(font, text_next_char(&text));
    return width;
}

/* The start of a text that is too wide, with an ellipsis. The caller frees it. */
static char *cut_to_fit(Font font, const char *text)
{
    double room = font.max_width - character_width(font, u'…');
    const char *end = text;
    while (*end && (room -= character_width(font, g_utf8_get_char(end))) >= 0)
        end = g_utf8_next_char(end);
    return g_strdup_printf("%.*s…", (int)(end - text), text);
}

double picture_text(Picture *picture, double x, double y, Font font, const char *text)
{
    if (!*text || !isfinite(x + y))
        return 0;
    font.colour = font.colour ? font.colour : COLOUR_INK;
    Shape shape = {SHAPE_TEXT, .font = font, .text = text_printable(text, false)};
    if (font.max_width > 0 && font_text_width(font, shape.text) > font.max_width) {
        shape.uncut = shape.text;
        shape.text = cut_to_fit(font, shape.uncut);
    }
    double width = font_text_width(font, shape.text);
    Point along = {cos(font.degrees * G_PI / 180), -sin(font.degrees * G_PI / 180)};
    Point down = {-along.y, along.x};
    double baseline = 0.35 * FONT_SIZE;
    shape.box = (Box){x + baseline * down.x, y + baseline * down.y, width, 0};
    g_array_append_val(picture->shapes, shape);
    for (int corner = 0; corner < 4; corner++) {
        double forward = width * (corner % 2 - font.anchor / 2.0);
        double aside = (corner < 2 ? -0.6 : 0.6) * FONT_SIZE;
        cover(picture, x + forward * along.x + aside * down.x,
              y + forward * along.y + aside * down.y);
    }
    return width;
}
