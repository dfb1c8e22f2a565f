#include "render/figure/cairo_module.h"

#include "data/image.h"

#include <cairo-pdf.h>
#include <math.h>
#include <pango/pangocairo.h>
#include <turbojpeg.h>

#define POINTS_PER_PIXEL 0.75
#define PNG_SCALE 4.0        /* 384 pixels to an inch */
#define MAX_PNG_PIXELS 30e6  /* a larger picture gets a lower resolution */
#define MAX_PNG_SIDE 32000.0 /* about cairo's limit */

static void set_colour(cairo_t *cairo, Colour colour, double opacity)
{
    uint32_t rgb = colour_rgb(colour);
    cairo_set_source_rgba(cairo, (rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0,
                          (rgb & 0xff) / 255.0, opacity);
}

static void paint_path(cairo_t *cairo, const Paint *paint)
{
    if (paint->fill) {
        set_colour(cairo, paint->fill, paint->opacity);
        cairo_fill_preserve(cairo);
    }
    if (paint->stroke) {
        int dashes = 0;
        while (dashes < MAX_DASHES && paint->dashes[dashes] > 0)
            dashes++;
        set_colour(cairo, paint->stroke, paint->opacity);
        cairo_set_line_width(cairo, paint->width);
        cairo_set_dash(cairo, paint->dashes, dashes, 0);
        cairo_stroke_preserve(cairo);
    }
    cairo_new_path(cairo);
}

static void draw_path(cairo_t *cairo, const Shape *shape)
{
    for (size_t i = 0; i < shape->steps->len; i++) {
        const PathStep *step = &g_array_index(shape->steps, PathStep, i);
        const Point *at = step->points;
        if (step->verb == 'M')
            cairo_move_to(cairo, at->x, at->y);
        else if (step->verb == 'L')
            cairo_line_to(cairo, at->x, at->y);
        else if (step->verb == 'C')
            cairo_curve_to(cairo, at[0].x, at[0].y, at[1].x, at[1].y, at[2].x, at[2].y);
        else
            cairo_close_path(cairo);
    }
    paint_path(cairo, &shape->paint);
}

static void draw_circle(cairo_t *cairo, const Shape *shape)
{
    double radius = shape->box.width / 2;
    cairo_arc(cairo, shape->box.x + radius, shape->box.y + radius, radius, 0, 2 * G_PI);
    paint_path(cairo, &shape->paint);
}

/* Text that comes out wider than the picture expects, in a substitute font, is condensed. */
static void draw_text(cairo_t *cairo, PangoLayout *layout, const Shape *shape)
{
    PangoFontDescription *font = pango_font_description_new();
    pango_font_description_set_family_static(font, FONT_FAMILY);
    pango_font_description_set_absolute_size(font, FONT_SIZE * PANGO_SCALE);
    pango_font_description_set_weight(font,
                                      shape->font.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);
    pango_layout_set_text(layout, shape->text, -1);
    int units = 0;
    pango_layout_get_size(layout, &units, NULL);
    double width = fmax(pango_units_to_double(units), 1);
    cairo_translate(cairo, shape->box.x, shape->box.y);
    cairo_rotate(cairo, -shape->font.degrees * G_PI / 180);
    cairo_scale(cairo, fmin(1, (1.03 * shape->box.width + 2) / width), 1);
    cairo_move_to(cairo, -width * shape->font.anchor / 2, 0);
    set_colour(cairo, shape->font.colour, 1);
    pango_cairo_show_layout_line(cairo, pango_layout_get_line_readonly(layout, 0));
    cairo_new_path(cairo);
}

typedef struct {
    const unsigned char *next;
    size_t left;
} UnreadBytes;

static cairo_status_t read_bytes(void *closure, unsigned char *data, unsigned length)
{
    UnreadBytes *bytes = closure;
    if (length > bytes->left)
        return CAIRO_STATUS_READ_ERROR;
    memcpy(data, bytes->next, length);
    *bytes = (UnreadBytes){bytes->next + length, bytes->left - length};
    return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned length)
{
    g_string_append_len(bytes, (const char *)data, length);
    return CAIRO_STATUS_SUCCESS;
}

/* NULL if the file is damaged. A PDF takes the file as it is, without compressing it again. */
static cairo_surface_t *decode_jpeg(GBytes *image)
{
    size_t size = 0;
    const unsigned char *data = g_bytes_get_data(image, &size);
    tjhandle decoder = tjInitDecompress();
    int width = 0;
    int height = 0;
    bool decoded =
        tjDecompressHeader3(decoder, data, size, &width, &height, &(int){0}, &(int){0}) == 0;
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    decoded = decoded && cairo_image_surface_get_data(surface) &&
              tjDecompress2(decoder, data, size, cairo_image_surface_get_data(surface), width,
                            cairo_image_surface_get_stride(surface), height,
                            G_BYTE_ORDER == G_LITTLE_ENDIAN ? TJPF_BGRX : TJPF_XRGB, 0) == 0;
    tjDestroy(decoder);
    if (!decoded) {
        cairo_surface_destroy(surface);
        return NULL;
    }
    cairo_surface_mark_dirty(surface);
    cairo_surface_set_mime_data(surface, CAIRO_MIME_TYPE_JPEG, data, size, NULL, NULL);
    return surface;
}

static bool draw_image(cairo_t *cairo, const Shape *shape)
{
    UnreadBytes bytes = {g_bytes_get_data(shape->image, NULL), g_bytes_get_size(shape->image)};
    cairo_surface_t *image = image_is_png(shape->image)
                                 ? cairo_image_surface_create_from_png_stream(read_bytes, &bytes)
                                 : decode_jpeg(shape->image);
    bool decoded = image && cairo_surface_status(image) == CAIRO_STATUS_SUCCESS;
    if (decoded) {
        Box box = shape->box;
        double width = cairo_image_surface_get_width(image);
        double height = cairo_image_surface_get_height(image);
        double scale = fmin(box.width / width, box.height / height);
        cairo_translate(cairo, box.x + box.width / 2, box.y + box.height / 2);
        cairo_scale(cairo, scale, scale);
        cairo_set_source_surface(cairo, image, -width / 2, -height / 2);
        cairo_paint(cairo);
    }
    cairo_surface_destroy(image);
    return decoded;
}

/* Text is not hinted, so it has the same shape at every scale. */
static PangoLayout *layout_new(void)
{
    PangoFontMap *fonts = pango_cairo_font_map_new();
    PangoContext *context = pango_font_map_create_context(fonts);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context, options);
    pango_context_set_round_glyph_positions(context, false);
    PangoLayout *layout = pango_layout_new(context);
    pango_layout_set_single_paragraph_mode(layout, true);
    cairo_font_options_destroy(options);
    g_object_unref(context);
    g_object_unref(fonts);
    return layout;
}

static const char *failure_of(cairo_status_t status)
{
    return status == CAIRO_STATUS_SUCCESS ? NULL : cairo_status_to_string(status);
}

static const char *draw_picture(cairo_surface_t *surface, const Picture *picture, Box page,
                                double scale)
{
    cairo_t *cairo = cairo_create(surface);
    PangoLayout *layout = layout_new();
    set_colour(cairo, COLOUR_PAPER, 1);
    cairo_paint(cairo);
    cairo_scale(cairo, scale, scale);
    cairo_translate(cairo, -page.x, -page.y);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    const char *failure = NULL;
    for (size_t i = 0; !failure && i < picture->shapes->len; i++) {
        const Shape *shape = &g_array_index(picture->shapes, Shape, i);
        cairo_save(cairo);
        if (shape->kind == SHAPE_PATH)
            draw_path(cairo, shape);
        else if (shape->kind == SHAPE_CIRCLE)
            draw_circle(cairo, shape);
        else if (shape->kind == SHAPE_TEXT)
            draw_text(cairo, layout, shape);
        else if (!draw_image(cairo, shape))
            failure = "its image is damaged";
        cairo_restore(cairo);
    }
    failure = failure ? failure : failure_of(cairo_status(cairo));
    g_object_unref(layout);
    cairo_destroy(cairo);
    return failure;
}

static const char *write_pdf(const Picture *picture, Box page, GString *bytes)
{
    cairo_surface_t *surface = cairo_pdf_surface_create_for_stream(
        append_bytes, bytes, page.width * POINTS_PER_PIXEL, page.height * POINTS_PER_PIXEL);
    cairo_pdf_surface_restrict_to_version(surface, CAIRO_PDF_VERSION_1_5); /* as pdfTeX writes */
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_TITLE, picture->title);
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "actlex " PACKAGE_VERSION);
    const char *failure = draw_picture(surface, picture, page, POINTS_PER_PIXEL);
    cairo_surface_finish(surface);
    failure = failure ? failure : failure_of(cairo_surface_status(surface));
    cairo_surface_destroy(surface);
    return failure;
}

static const char *write_png(const Picture *picture, Box page, GString *bytes)
{
    double scale = fmin(PNG_SCALE, fmin(sqrt(MAX_PNG_PIXELS / (page.width * page.height)),
                                        MAX_PNG_SIDE / fmax(page.width, page.height)));
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, (int)ceil(page.width * scale), (int)ceil(page.height * scale));
    const char *failure = draw_picture(surface, picture, page, scale);
    if (!failure)
        failure = failure_of(cairo_surface_write_to_png_stream(surface, append_bytes, bytes));
    cairo_surface_destroy(surface);
    return failure;
}

__attribute__((visibility("default")))
const CairoModule actlex_cairo = {PACKAGE_VERSION, write_pdf, write_png};
