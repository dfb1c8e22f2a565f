#include "render/figure/figure.h"

#include "render/figure/charts.h"

Picture *figure_draw(const Table *table)
{
    static void (*const draw[])(Picture *, const Table *) = {
        [CHART_BARS] = draw_bars,       [CHART_FUNNEL] = draw_funnel,
        [CHART_STRIPS] = draw_strips,   [CHART_FLOW] = draw_flow,
        [CHART_NEIGHBOURS] = draw_flow, [CHART_MATRIX] = draw_matrix,
        [CHART_VIOLINS] = draw_violins, [CHART_LINES] = draw_lines,
        [CHART_POINTS] = draw_points,   [CHART_TRAJECTORIES] = draw_trajectories,
        [CHART_PATH] = draw_scanpath,   [CHART_HEAT] = draw_heat_map};
    Picture *picture = picture_new(table->title ? table->title : "chart");
    draw[table->chart.kind](picture, table);
    return picture;
}

void figure_add_title(Picture *picture, const char *title)
{
    picture_text(picture, (picture->min.x + picture->max.x) / 2, picture->min.y - LINE,
                 (Font){.anchor = ANCHOR_MIDDLE, .bold = true}, title);
}
