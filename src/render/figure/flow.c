/* A directly-follows graph, from the top down. */
#include "render/figure/charts.h"

#include "render/flow_graph.h"

enum {
    MAX_NAME_WIDTH = 190,
    RANK_HEIGHT = 58,
    NODE_HEIGHT = 38,
    LOOP_WIDTH = 25,
    ARROW = 9,
    GAP = 16
};

#define FORWARD_COLOUR COLOUR_BLUE
#define BACK_COLOUR COLOUR_ORANGE
#define LOOP_COLOUR COLOUR_PURPLE

static SmallString number_at(const Table *table, size_t row, const char *key)
{
    return small_printf("%s",
                        table_display(table, row, table_column(table, key), &(SmallString){0}));
}

static SmallString exit_text(const Table *table, const FlowVertex *node)
{
    if (node->exit == NO_EDGE)
        return (SmallString){""};
    return small_printf("%s end here", number_at(table, node->exit, table->chart.value).text);
}

static double label_width(const Table *table, size_t row)
{
    double count = font_text_width((Font){0}, number_at(table, row, table->chart.value).text);
    double wait = font_text_width((Font){0}, number_at(table, row, table->chart.weight).text);
    return fmax(count, wait) + 8;
}

static const char *node_name(const FlowVertex *node)
{
    return node->name ? node->name : "(start)";
}

static void size_node(const Table *table, FlowVertex *node)
{
    double name = fmin(font_text_width((Font){.bold = true}, node_name(node)), MAX_NAME_WIDTH);
    node->left = fmax(name, font_text_width((Font){0}, exit_text(table, node).text)) / 2 + 12;
    node->right =
        node->left + (node->loop == NO_EDGE ? 0 : LOOP_WIDTH + label_width(table, node->loop));
}

static double rank_y(int rank)
{
    return rank * RANK_HEIGHT;
}

static double stroke_width(const Table *table, size_t row)
{
    size_t column = table_column(table, table->chart.value);
    return 1 + 5 * value_number(table_cell(table, row, column)) /
                   value_number(table->extents[column].largest);
}

/* An edge's count, above its wait, centred on a blank ground. */
static void draw_edge_label(Picture *picture, const Table *table, size_t row, double x, double y)
{
    SmallString wait = number_at(table, row, table->chart.weight);
    double width = label_width(table, row);
    double height = *wait.text ? 28 : 16;
    picture_rounded_rectangle(picture, (Box){x - width / 2, y - height / 2, width, height}, 6);
    picture_paint(picture, (Paint){COLOUR_PAPER, .opacity = 0.88});
    picture_text(picture, x, *wait.text ? y - 6.5 : y, (Font){.anchor = ANCHOR_MIDDLE},
                 number_at(table, row, table->chart.value).text);
    picture_text(picture, x, y + 6.5, (Font){COLOUR_QUIET, .anchor = ANCHOR_MIDDLE}, wait.text);
}

/* The vertex next to a link's top or bottom node. */
static const FlowVertex *next_to_node(const FlowLayout *layout, const FlowLink *link, bool top)
{
    return flow_vertex(layout,
                       g_array_index(link->through, size_t, top ? 1 : link->through->len - 2));
}

/* Where a link meets its top or bottom node. The links of one side are spread along it, in the
 * order in which they leave, so that they do not cross there. */
static double port_x(const FlowLayout *layout, const FlowLink *link, bool top)
{
    size_t node = g_array_index(link->through, size_t, top ? 0 : link->through->len - 1);
    double before = 0;
    double count = 0;
    for (size_t i = 0; i < layout->links->len; i++) {
        const FlowLink *other = &g_array_index(layout->links, FlowLink, i);
        if (g_array_index(other->through, size_t, top ? 0 : other->through->len - 1) != node)
            continue;
        count++;
        before += next_to_node(layout, other, top)->x < next_to_node(layout, link, top)->x;
    }
    const FlowVertex *vertex = flow_vertex(layout, node);
    return vertex->x + vertex->left * (2 * (before + 1) / (count + 1) - 1);
}

/* The slope at a point between two others that keeps the curve from overshooting: the harmonic mean
 * of the two chords' slopes (Fritsch and Butland). */
static double slope_at(const Point *point)
{
    double before = (point[0].x - point[-1].x) / (point[0].y - point[-1].y);
    double after = (point[1].x - point[0].x) / (point[1].y - point[0].y);
    return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

/* A smooth curve down through the points, which is vertical at its ends. */
static void add_curve(Picture *picture, const Point *points, size_t last)
{
    picture_move_to(picture, points->x, points->y);
    for (size_t i = 0; i < last; i++) {
        Point from = points[i];
        Point to = points[i + 1];
        double third = (to.y - from.y) / 3;
        picture_curve_to(
            picture, (Point){from.x + (i > 0 ? third * slope_at(points + i) : 0), from.y + third},
            (Point){to.x - (i + 1 < last ? third * slope_at(points + i + 1) : 0), to.y - third},
            to);
    }
}

static Paint edge_paint(Colour colour, double width)
{
    return (Paint){.stroke = colour, .opacity = 0.8, .width = width};
}

static void draw_arrowhead(Picture *picture, Colour colour, Point tip, Point left, Point right)
{
    picture_segment(picture, left, tip);
    picture_line_to(picture, right.x, right.y);
    picture_paint(picture, (Paint){.fill = colour});
}

static void draw_link(Picture *picture, const Table *table, const FlowLayout *layout,
                      const FlowLink *link)
{
    size_t last = link->through->len - 1;
    g_autofree Point *points = g_new0(Point, last + 1);
    for (size_t i = 0; i <= last; i++) {
        const FlowVertex *vertex = flow_vertex(layout, g_array_index(link->through, size_t, i));
        points[i] = (Point){vertex->x, rank_y(vertex->rank)};
    }
    points[0] = (Point){port_x(layout, link, true), points[0].y + NODE_HEIGHT / 2.0};
    points[last] = (Point){port_x(layout, link, false), points[last].y - NODE_HEIGHT / 2.0};
    Point *head = link->upward ? points : points + last;
    Point tip = *head;
    head->y += link->upward ? ARROW : -ARROW;
    double width = stroke_width(table, link->row);
    Colour colour = link->upward ? BACK_COLOUR : FORWARD_COLOUR;
    add_curve(picture, points, last);
    picture_paint(picture, edge_paint(colour, width));
    double half = 3.5 + width / 2;
    draw_arrowhead(picture, colour, tip, (Point){tip.x - half, head->y},
                   (Point){tip.x + half, head->y});
}

static void draw_loop(Picture *picture, const Table *table, const FlowVertex *node)
{
    double x = node->x + node->left;
    double y = rank_y(node->rank);
    picture_move_to(picture, x, y - 10);
    picture_curve_to(picture, (Point){x + 26, y - 18}, (Point){x + 28, y + 14},
                     (Point){x + 7, y + 10});
    picture_paint(picture, edge_paint(LOOP_COLOUR, stroke_width(table, node->loop)));
    draw_arrowhead(picture, LOOP_COLOUR, (Point){x, y + 9}, (Point){x + 9, y + 4},
                   (Point){x + 9, y + 15});
    draw_edge_label(picture, table, node->loop, x + LOOP_WIDTH + label_width(table, node->loop) / 2,
                    y);
}

static void draw_node(Picture *picture, const Table *table, const FlowVertex *node)
{
    double y = rank_y(node->rank);
    if (node->loop != NO_EDGE)
        draw_loop(picture, table, node);
    picture_rounded_rectangle(
        picture, (Box){node->x - node->left, y - NODE_HEIGHT / 2.0, 2 * node->left, NODE_HEIGHT},
        node->name ? 5 : NODE_HEIGHT / 2.0);
    picture_paint(picture, (Paint){COLOUR_TINT, .stroke = COLOUR_QUIET});
    picture_text(picture, node->x, node->exit != NO_EDGE ? y - 7 : y,
                 (Font){node->name ? COLOUR_INK : COLOUR_QUIET, ANCHOR_MIDDLE,
                        .bold = node->name != NULL, .max_width = MAX_NAME_WIDTH},
                 node_name(node));
    picture_text(picture, node->x, y + 8, (Font){COLOUR_VERMILION, .anchor = ANCHOR_MIDDLE},
                 exit_text(table, node).text);
}

static void draw_legend(Picture *picture, const Table *table, const FlowLayout *layout)
{
    double width = fmax(layout->width, 440);
    Legend legend = legend_new(picture, (layout->width - width) / 2, picture->max.y + LINE, width);
    legend_add_line(&legend, edge_paint(FORWARD_COLOUR, 3), "forward");
    legend_add_line(&legend, edge_paint(BACK_COLOUR, 3), "back");
    legend_add_line(&legend, edge_paint(LOOP_COLOUR, 3), "repeat");
    legend_add_note(&legend, "An arrow has its count and its median wait.");
    if (layout->rows_shown < table->row_count)
        legend_add_note(&legend, "Rarer edges are left out.");
}

void draw_flow(Picture *picture, const Table *table)
{
    g_auto(FlowLayout) layout = flow_layout(table, (FlowSizes){size_node, label_width, GAP});
    for (size_t i = 0; i < layout.links->len; i++)
        draw_link(picture, table, &layout, &g_array_index(layout.links, FlowLink, i));
    for (size_t i = 0; i < layout.links->len; i++) {
        const FlowLink *link = &g_array_index(layout.links, FlowLink, i);
        const FlowVertex *place = flow_vertex(&layout, link->labelled);
        draw_edge_label(picture, table, link->row, place->x, rank_y(place->rank));
    }
    for (size_t i = 0; i < layout.vertices->len && flow_vertex(&layout, i)->is_node; i++)
        draw_node(picture, table, flow_vertex(&layout, i));
    draw_legend(picture, table, &layout);
}
