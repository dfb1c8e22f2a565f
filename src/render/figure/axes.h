/* The axes and legends of figures. A plot is the box that the data is drawn in; its axes, with
 * their ticks and titles, lie outside it. */
#pragma once

#include "render/chart_axis.h"
#include "render/figure/picture.h"

enum { LINE = 20 /* the height of a line of text */, MAX_TICKS = 24 };

typedef struct {
    size_t count;
    double positions[MAX_TICKS]; /* 0..1, from the left or the bottom */
    SmallString labels[MAX_TICKS];
} Ticks;

/* Does nothing once there are MAX_TICKS. */
void ticks_add(Ticks *ticks, double position, const char *label);
Ticks axis_ticks(ChartAxis axis);
/* The same, with shares labelled as percentages. */
Ticks axis_percent_ticks(ChartAxis axis);

static inline double plot_x(Box plot, double position)
{
    return plot.x + position * plot.width;
}

static inline double plot_y(Box plot, double position)
{
    return plot.y + (1 - position) * plot.height;
}

/* Lines across the plot at the ticks of the left or the bottom axis. Draw them before the data. */
void draw_horizontal_grid(Picture *picture, Box plot, const Ticks *ticks);
void draw_vertical_grid(Picture *picture, Box plot, const Ticks *ticks);
void draw_left_axis(Picture *picture, Box plot, const Ticks *ticks, const char *title);
/* Returns the y of the next free line below it. */
double draw_bottom_axis(Picture *picture, Box plot, const Ticks *ticks, const char *title);
/* A bottom axis that is cut into equal parts, one for each name. Names that would collide are
 * slanted. `title` may be empty. Returns the y of the next free line below it. */
double draw_category_axis(Picture *picture, Box plot, const char *const *names, size_t count,
                          const char *title);

/* A line with a cap at each end. It is horizontal or vertical. */
void draw_error_bar(Picture *picture, Point from, Point to, Paint paint);

/* Where a legend's next entry goes. Entries run from left to right, and wrap. */
typedef struct {
    Picture *picture;
    double left, right;
    Point next;
} Legend;

/* A legend whose first line is centred on `y`. With a `width` of 0 it has an entry a line. */
Legend legend_new(Picture *picture, double x, double y, double width);
/* Adds an entry's text. Returns the box before it, in which to draw a key of that width. */
Box legend_add(Legend *legend, double key_width, const char *text);
void legend_add_box(Legend *legend, Paint paint, const char *text);
void legend_add_line(Legend *legend, Paint paint, const char *text);
void legend_add_error_bar(Legend *legend, const char *text);
/* Faint text without a key. */
void legend_add_note(Legend *legend, const char *text);
/* "the first 200 of 1,234 rows", if some were left out. */
void legend_add_omitted(Legend *legend, size_t shown, size_t all, const char *noun);
