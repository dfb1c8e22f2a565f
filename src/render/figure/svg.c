#include "render/figure/svg.h"

#include "data/image.h"

#include <math.h>

typedef struct {
    GString *page;
    bool themed; /* greys are CSS variables */
} Svg;

void markup_append(GString *page, const char *text)
{
    g_autofree char *printable = text_printable(text, true);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append(page, escaped);
}

/* For %g, which then prints one decimal at most. */
static double tenths(double length)
{
    return round(10 * length) / 10 + 0.0;
}

static void append_colour(Svg svg, const char *attribute, Colour colour)
{
    static const char *const variables[COLOURS] = {[COLOUR_INK] = "ink",
                                                   [COLOUR_QUIET] = "quiet",
                                                   [COLOUR_GRID] = "line",
                                                   [COLOUR_TINT] = "tint",
                                                   [COLOUR_PAPER] = "paper"};
    if (colour == COLOUR_NONE)
        return;
    if (svg.themed && variables[colour])
        g_string_append_printf(svg.page, " %s=\"var(--%s)\"", attribute, variables[colour]);
    else
        g_string_append_printf(svg.page, " %s=\"#%06x\"", attribute, colour_rgb(colour));
}

/* Ends the element. */
static void append_paint(Svg svg, const Paint *paint)
{
    append_colour(svg, "fill", paint->fill);
    append_colour(svg, "stroke", paint->stroke);
    if (paint->opacity < 1 && paint->fill)
        g_string_append_printf(svg.page, " fill-opacity=\"%.2f\"", paint->opacity);
    if (paint->opacity < 1 && paint->stroke)
        g_string_append_printf(svg.page, " stroke-opacity=\"%.2f\"", paint->opacity);
    if (paint->width != 1)
        g_string_append_printf(svg.page, " stroke-width=\"%g\"", tenths(paint->width));
    for (size_t i = 0; i < MAX_DASHES && paint->dashes[i] > 0; i++)
        g_string_append_printf(svg.page, "%s%g", i ? " " : " stroke-dasharray=\"",
                               paint->dashes[i]);
    g_string_append(svg.page, paint->dashes[0] > 0 ? "\"/>\n" : "/>\n");
}

static void append_path(Svg svg, const Shape *shape)
{
    g_string_append(svg.page, "<path d=\"");
    for (size_t i = 0; i < shape->steps->len; i++) {
        const PathStep *step = &g_array_index(shape->steps, PathStep, i);
        int points = step->verb == 'C' ? 3 : step->verb != 'Z';
        g_string_append_c(svg.page, step->verb);
        for (int k = 0; k < points; k++)
            g_string_append_printf(svg.page, "%s%g %g", k ? " " : "", tenths(step->points[k].x),
                                   tenths(step->points[k].y));
    }
    g_string_append_c(svg.page, '"');
    append_paint(svg, &shape->paint);
}

static void append_circle(Svg svg, const Shape *shape)
{
    double radius = shape->box.width / 2;
    g_string_append_printf(svg.page, "<circle cx=\"%g\" cy=\"%g\" r=\"%g\"",
                           tenths(shape->box.x + radius), tenths(shape->box.y + radius),
                           tenths(radius));
    append_paint(svg, &shape->paint);
}

static void append_title(Svg svg, const char *title)
{
    g_string_append(svg.page, "<title>");
    markup_append(svg.page, title);
    g_string_append(svg.page, "</title>");
}

/* The whole of a cut text shows as a tooltip. */
static void append_text(Svg svg, const Shape *shape)
{
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    double x = tenths(shape->box.x);
    double y = tenths(shape->box.y);
    g_string_append_printf(svg.page, "<text x=\"%g\" y=\"%g\"", x, y);
    if (shape->font.degrees != 0)
        g_string_append_printf(svg.page, " transform=\"rotate(%g %g %g)\"", -shape->font.degrees, x,
                               y);
    append_colour(svg, "fill", shape->font.colour);
    g_string_append_printf(svg.page, "%s%s>", shape->font.bold ? " font-weight=\"bold\"" : "",
                           anchors[shape->font.anchor]);
    markup_append(svg.page, shape->text);
    if (shape->uncut)
        append_title(svg, shape->uncut);
    g_string_append(svg.page, "</text>\n");
}

static void append_image(Svg svg, const Shape *shape)
{
    g_autofree char *data =
        g_base64_encode(g_bytes_get_data(shape->image, NULL), g_bytes_get_size(shape->image));
    g_string_append_printf(svg.page,
                           "<image x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" "
                           "xlink:href=\"data:image/%s;base64,%s\"/>\n",
                           shape->box.x, shape->box.y, shape->box.width, shape->box.height,
                           image_is_png(shape->image) ? "png" : "jpeg", data);
}

static void open_element(Svg svg, const Picture *picture, const char *namespaces)
{
    Box page = picture_page(picture);
    g_string_append_printf(svg.page,
                           "<svg%s viewBox=\"%g %g %g %g\" width=\"%g\" height=\"%g\" "
                           "font-family=\"" FONT_FAMILY "\" font-size=\"%g\" fill=\"none\" "
                           "stroke-linejoin=\"round\" role=\"img\" aria-label=\"",
                           namespaces, page.x, page.y, page.width, page.height, page.width,
                           page.height, FONT_SIZE);
    markup_append(svg.page, picture->title);
    g_string_append(svg.page, "\">\n");
}

static void append_shapes(Svg svg, const Picture *picture)
{
    static void (*const append[])(Svg, const Shape *) = {[SHAPE_PATH] = append_path,
                                                         [SHAPE_CIRCLE] = append_circle,
                                                         [SHAPE_TEXT] = append_text,
                                                         [SHAPE_IMAGE] = append_image};
    for (size_t i = 0; i < picture->shapes->len; i++) {
        const Shape *shape = &g_array_index(picture->shapes, Shape, i);
        append[shape->kind](svg, shape);
    }
    g_string_append(svg.page, "</svg>\n");
}

void svg_append_inline(GString *page, const Picture *picture)
{
    Svg svg = {page, true};
    open_element(svg, picture, "");
    append_shapes(svg, picture);
}

void svg_append_file(GString *page, const Picture *picture)
{
    Svg svg = {page, false};
    Box paper = picture_page(picture);
    g_string_append(page, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    open_element(svg, picture,
                 " xmlns=\"http://www.w3.org/2000/svg\" "
                 "xmlns:xlink=\"http://www.w3.org/1999/xlink\"");
    append_title(svg, picture->title);
    g_string_append_printf(
        page, "\n<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" fill=\"#%06x\"/>\n", paper.x,
        paper.y, paper.width, paper.height, colour_rgb(COLOUR_PAPER));
    append_shapes(svg, picture);
}
