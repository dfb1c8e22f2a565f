/* A picture: a display list of paths, circles, text and images, independent of any file format.
 * Make one, draw on it from the back to the front, and write it with picture_file.h or svg.h.
 *
 * Lengths are CSS pixels, 96 to an inch, and y runs down. There is no origin to keep to: the page
 * is the bounding box of whatever was drawn. */
#pragma once

#include "util/text.h"

typedef struct {
    double x, y;
} Point;

typedef struct {
    double x, y, width, height;
} Box;

/* The hues are Okabe and Ito's, which people with any common colour blindness can tell apart. */
typedef enum {
    COLOUR_NONE,
    COLOUR_INK,
    COLOUR_QUIET,
    COLOUR_GRID,
    COLOUR_TINT,
    COLOUR_PAPER,
    COLOUR_BLUE,
    COLOUR_ORANGE,
    COLOUR_PURPLE,
    COLOUR_GREEN,
    COLOUR_SKY,
    COLOUR_VERMILION,
    COLOURS
} Colour;

enum { HUES = COLOURS - COLOUR_BLUE, MAX_DASHES = 4 };

static inline Colour series_colour(size_t series)
{
    return (Colour)(COLOUR_BLUE + series % HUES);
}

/* 0xRRGGBB, for white paper. */
static inline uint32_t colour_rgb(Colour colour)
{
    static const uint32_t values[COLOURS] = {
        [COLOUR_INK] = 0x1a1a1a,    [COLOUR_QUIET] = 0x5f6670,    [COLOUR_GRID] = 0xe0e3e7,
        [COLOUR_TINT] = 0xf4f6f8,   [COLOUR_PAPER] = 0xffffff,    [COLOUR_BLUE] = 0x0072b2,
        [COLOUR_ORANGE] = 0xe69f00, [COLOUR_PURPLE] = 0xcc79a7,   [COLOUR_GREEN] = 0x009e73,
        [COLOUR_SKY] = 0x56b4e9,    [COLOUR_VERMILION] = 0xd55e00};
    return values[colour];
}

/* How a path or a circle is filled and outlined. */
typedef struct {
    Colour fill, stroke;
    double opacity;            /* of both; 0 stands for 1 */
    double width;              /* of the stroke; 0 stands for 1 */
    double dashes[MAX_DASHES]; /* lengths on and off, up to the first 0 */
} Paint;

/* The stroke of a series' line. Its dashes tell it from the others in black and white. */
Paint series_line(size_t series);

#define FONT_FAMILY "Helvetica,Arial,Liberation Sans,sans-serif"
#define FONT_SIZE 12.0

typedef enum { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END } Anchor;

typedef struct {
    Colour colour; /* COLOUR_NONE stands for ink */
    Anchor anchor;
    bool bold;
    double degrees;   /* turned anticlockwise about the anchor */
    double max_width; /* longer text is cut with an ellipsis; 0 for no limit */
} Font;

typedef struct {
    char verb; /* as in SVG: M, L and Z, or C with two control points first */
    Point points[3];
} PathStep;

typedef enum { SHAPE_PATH, SHAPE_CIRCLE, SHAPE_TEXT, SHAPE_IMAGE } ShapeKind;

typedef struct {
    ShapeKind kind;
    Box box;       /* a circle's or an image's. Text has its anchor on the baseline, and a width. */
    Paint paint;   /* a path's or a circle's */
    GArray *steps; /* a path's, of PathStep */
    Font font;
    char *text;    /* printable UTF-8 */
    char *uncut;   /* the whole of a text that was cut, or NULL */
    GBytes *image; /* a PNG or JPEG file */
} Shape;

typedef struct {
    GArray *shapes; /* of Shape */
    GArray *path;   /* of PathStep: the path that picture_paint() will take */
    Point min, max; /* the corners of the bounding box */
    char *title;    /* for the file's metadata and screen readers; it is not drawn */
} Picture;

Picture *picture_new(const char *title);
void picture_free(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

/* The bounding box with a margin, in whole pixels. */
Box picture_page(const Picture *picture);

/* These build a path. A line that starts one is a move. Points that are not finite are skipped. */
void picture_move_to(Picture *picture, double x, double y);
void picture_line_to(Picture *picture, double x, double y);
void picture_curve_to(Picture *picture, Point control, Point second_control, Point end);
void picture_close_path(Picture *picture);
void picture_segment(Picture *picture, Point from, Point to);
void picture_rectangle(Picture *picture, Box box);
void picture_rounded_rectangle(Picture *picture, Box box, double radius);
/* Draws the path, if there is one, and starts another. */
void picture_paint(Picture *picture, Paint paint);

void picture_box(Picture *picture, Box box, Paint paint);
void picture_circle(Picture *picture, Point centre, double radius, Paint paint);
/* One line of text, whose letters are centred on `y`. Returns its width. */
double picture_text(Picture *picture, double x, double y, Font font, const char *text);
/* A PNG or JPEG file, centred in the box and as large as fits. */
void picture_image(Picture *picture, Box box, GBytes *image);

/* An estimate from Helvetica's widths, so that a layout does not depend on the fonts at hand. */
double font_text_width(Font font, const char *text);
