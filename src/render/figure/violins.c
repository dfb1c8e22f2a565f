/* Violin plots, in panels side by side. */
#include "render/figure/charts.h"

#include "render/chart.h"

enum { PANEL_WIDTH = 300, PANEL_HEIGHT = 220, PANELS_ACROSS = 2 };

static const Paint median_paint = {.stroke = COLOUR_INK, .width = 2.5};

static double height_of(const ViolinPanel *panel, Box plot, double value)
{
    return plot_y(plot, violin_panel_position(panel, value));
}

static void draw_violin(Picture *picture, Box plot, const ViolinPanel *panel, size_t index)
{
    const Violin *violin = &g_array_index(panel->violins, Violin, index);
    double pitch = plot.width / panel->violins->len;
    double middle = plot.x + ((double)index + 0.5) * pitch;
    double bottom = violin_panel_position(panel, violin->min);
    double span = violin_panel_position(panel, violin->max) - bottom;
    for (int i = 0; i < 2 * VIOLIN_POINTS; i++) {
        bool right = i < VIOLIN_POINTS;
        double position =
            bottom + span * (right ? i : 2 * VIOLIN_POINTS - 1 - i) / (VIOLIN_POINTS - 1);
        picture_line_to(picture,
                        middle + (right ? 0.44 : -0.44) * pitch * violin_width(violin, position),
                        plot_y(plot, position));
    }
    picture_paint(picture, (Paint){series_colour(index), .opacity = 0.55});
    double high = height_of(panel, plot, violin->max);
    double median = height_of(panel, plot, violin->median);
    draw_error_bar(picture, (Point){middle, height_of(panel, plot, violin->min)},
                   (Point){middle, high}, (Paint){.stroke = COLOUR_INK});
    picture_segment(picture, (Point){middle - 12, median}, (Point){middle + 12, median});
    picture_paint(picture, median_paint);
    picture_text(picture, middle, high - 9, (Font){COLOUR_QUIET, .anchor = ANCHOR_MIDDLE},
                 small_printf("%g", violin->max).text);
    picture_text(picture, middle + 16, median, (Font){.bold = true},
                 small_printf("%g", violin->median).text);
}

/* Returns the y of the next free line below it. */
static double draw_panel(Picture *picture, const Table *table, const ViolinPanel *panel, Box plot)
{
    Ticks ticks = {0};
    for (size_t i = 0; i < panel->ticks->len; i++) {
        double tick = g_array_index(panel->ticks, double, i);
        ticks_add(&ticks, violin_panel_position(panel, tick), axis_tick_text(tick).text);
    }
    picture_text(picture, plot_x(plot, 0.5), plot.y - 28,
                 (Font){.anchor = ANCHOR_MIDDLE, .bold = true, .max_width = plot.width},
                 panel->title);
    draw_horizontal_grid(picture, plot, &ticks);
    g_autofree char *title =
        g_strconcat(chart_value_title(table), panel->logarithmic ? ", log scale" : "", NULL);
    draw_left_axis(picture, plot, &ticks, title);
    g_autofree const char **names = g_new0(const char *, panel->violins->len + 1);
    for (size_t i = 0; i < panel->violins->len; i++) {
        names[i] = g_array_index(panel->violins, Violin, i).label.text;
        draw_violin(picture, plot, panel, i);
    }
    return draw_category_axis(picture, plot, names, panel->violins->len, chart_label_title(table));
}

void draw_violins(Picture *picture, const Table *table)
{
    g_autoptr(GArray) panels = violins_read(table);
    double top = 0;
    double below = 0;
    for (size_t i = 0; i < panels->len; i++) {
        if (i > 0 && i % PANELS_ACROSS == 0)
            top = below + 2 * LINE;
        Box plot = {(double)(i % PANELS_ACROSS) * (PANEL_WIDTH + 80), top, PANEL_WIDTH,
                    PANEL_HEIGHT};
        below =
            fmax(below, draw_panel(picture, table, &g_array_index(panels, ViolinPanel, i), plot));
    }
    Legend legend = legend_new(picture, 0, below, picture->max.x);
    legend_add_line(&legend, median_paint, "median");
    legend_add_error_bar(&legend, "range");
}
