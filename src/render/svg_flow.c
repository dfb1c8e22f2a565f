/* A directly-follows graph as SVG, from the top down. */
#include "render/svg_parts.h"

#include "render/flow_graph.h"

enum {
    MAX_LETTERS = 26,
    RANK_HEIGHT = 58,
    NODE_HEIGHT = 38,
    LOOP_WIDTH = 25,
    ARROW = 9,
    GAP = 16,
    MARGIN = 24
};

static SmallString figure_at(const Table *table, size_t row, const char *key)
{
    return small_printf("%s",
                        table_display(table, row, table_column(table, key), &(SmallString){0}));
}

static SmallString exit_text(const Table *table, const FlowVertex *node)
{
    if (node->exit == NO_EDGE)
        return (SmallString){""};
    return small_printf("%s end here", figure_at(table, node->exit, table->chart.value).text);
}

static double label_width(const Table *table, size_t row)
{
    int count = text_width(figure_at(table, row, table->chart.value).text);
    int wait = text_width(figure_at(table, row, table->chart.weight).text);
    return (MAX(count, wait) + 1) * LETTER;
}

static void size_node(const Table *table, FlowVertex *node)
{
    int name = node->name ? MIN(text_width(node->name), MAX_LETTERS) : 5;
    int exit = text_width(exit_text(table, node).text);
    node->left = MAX(name, exit) * (LETTER + 0.5) / 2 + 12;
    node->right =
        node->left + (node->loop == NO_EDGE ? 0 : LOOP_WIDTH + label_width(table, node->loop));
}

static double rank_y(int rank)
{
    return MARGIN + rank * RANK_HEIGHT;
}

static double stroke_width(const Table *table, size_t row)
{
    size_t column = table_column(table, table->chart.value);
    return 1 + 5 * value_number(table_cell(table, row, column)) /
                   value_number(table->extents[column].largest);
}

/* An edge's count, above its wait, centred on a blank ground. */
static void append_edge_label(GString *page, const Table *table, size_t row, double x, double y)
{
    SmallString wait = figure_at(table, row, table->chart.weight);
    double width = label_width(table, row);
    int height = *wait.text ? 28 : 16;
    g_string_append_printf(
        page,
        "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" rx=\"6\" class=\"paper\"/>\n",
        x - width / 2, y - height / 2.0, width, height);
    svg_label(page, svg_at(x, *wait.text ? y - 2 : y + 4, "middle").text,
              figure_at(table, row, table->chart.value).text, 20);
    if (*wait.text)
        svg_label(page, svg_at(x, y + 11, "middle quiet").text, wait.text, 20);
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

typedef struct {
    double x, y;
} Point;

/* The slope at a point between two others that keeps the curve from overshooting: the harmonic mean
 * of the two chords' slopes (Fritsch and Butland). */
static double slope_at(const Point *point)
{
    double before = (point[0].x - point[-1].x) / (point[0].y - point[-1].y);
    double after = (point[1].x - point[0].x) / (point[1].y - point[0].y);
    return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

/* A smooth curve down through the points, which is vertical at its ends. */
static void append_curve(GString *page, const Point *points, size_t last)
{
    g_string_append_printf(page, "M%.1f %.1f", points->x, points->y);
    for (size_t i = 0; i < last; i++) {
        Point from = points[i];
        Point to = points[i + 1];
        double third = (to.y - from.y) / 3;
        g_string_append_printf(page, "C%.1f %.1f %.1f %.1f %.1f %.1f",
                               from.x + (i > 0 ? third * slope_at(points + i) : 0), from.y + third,
                               to.x - (i + 1 < last ? third * slope_at(points + i + 1) : 0),
                               to.y - third, to.x, to.y);
    }
}

static void append_link(GString *page, const Table *table, const FlowLayout *layout,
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
    const char *colour = link->upward ? "s1" : "s0";
    g_string_append_printf(page, "<path class=\"%s edge\" stroke-width=\"%.1f\" d=\"", colour,
                           width);
    append_curve(page, points, last);
    double half = 3.5 + width / 2;
    g_string_append_printf(page, "\"/>\n<path class=\"%s\" d=\"M%.1f %.1fl%.1f %dh%.1fz\"/>\n",
                           colour, tip.x, tip.y, half, link->upward ? ARROW : -ARROW, -2 * half);
}

static void append_node(GString *page, const Table *table, const FlowVertex *node)
{
    double y = rank_y(node->rank);
    double right = node->x + node->left;
    if (node->loop != NO_EDGE) {
        g_string_append_printf(
            page,
            "<path class=\"s2 edge\" stroke-width=\"%.1f\" d=\"M%.1f %.1fc26-8 28 24 7 20\"/>\n"
            "<path class=\"s2\" d=\"M%.1f %.1fl9-5v11z\"/>\n",
            stroke_width(table, node->loop), right, y - 10, right, y + 9);
        append_edge_label(page, table, node->loop,
                          right + LOOP_WIDTH + label_width(table, node->loop) / 2, y);
    }
    g_string_append_printf(
        page,
        "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" rx=\"%d\" class=\"node\"/>\n",
        node->x - node->left, y - NODE_HEIGHT / 2.0, 2 * node->left, NODE_HEIGHT,
        node->name ? 5 : NODE_HEIGHT / 2);
    bool exits = node->exit != NO_EDGE;
    svg_label(
        page,
        svg_at(node->x, exits ? y - 3 : y + 4, node->name ? "middle strong" : "middle quiet").text,
        node->name ? node->name : "(start)", MAX_LETTERS);
    if (exits)
        svg_label(page, svg_at(node->x, y + 12, "middle s5").text, exit_text(table, node).text, 30);
}

void svg_flow(GString *page, const Table *table)
{
    g_auto(FlowLayout) layout = flow_layout(table, (FlowSizes){size_node, label_width, GAP});
    int height = (int)rank_y(layout.ranks - 1) + MARGIN + LINE + 8;
    int width = MAX((int)ceil(layout.width), PAGE_WIDTH);
    svg_open(page, table, width, height);
    g_string_append_printf(page, "<g transform=\"translate(%.0f)\">\n", (width - layout.width) / 2);
    for (size_t i = 0; i < layout.links->len; i++)
        append_link(page, table, &layout, &g_array_index(layout.links, FlowLink, i));
    for (size_t i = 0; i < layout.links->len; i++) {
        const FlowLink *link = &g_array_index(layout.links, FlowLink, i);
        const FlowVertex *place = flow_vertex(&layout, link->labelled);
        append_edge_label(page, table, link->row, place->x, rank_y(place->rank));
    }
    for (size_t i = 0; i < layout.vertices->len && flow_vertex(&layout, i)->is_node; i++)
        append_node(page, table, flow_vertex(&layout, i));
    g_autofree char *caption =
        g_strconcat("An arrow has its count and its median wait.",
                    layout.rows_shown < table->row_count ? " Rarer edges are left out." : "", NULL);
    g_string_append(page, "</g>\n");
    svg_label(page, svg_at(width / 2.0, height - 6, "middle quiet").text, caption, 100);
}
