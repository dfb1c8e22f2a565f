#include "render/flow_graph.h"

enum { MAX_NODES = 13, MAX_LINKS = 20, SWEEPS = 200 };

#define NO_NODE SIZE_MAX
#define MIN_SHARE 0.02 /* of the commonest edge, for one that no node depends on */

typedef struct {
    size_t row, from, to;
    double count;
} NodePair;

static const char *name_at(const Table *table, size_t row, const char *key)
{
    Value name = table_cell(table, row, table_column(table, key));
    return name.type == VALUE_TEXT ? name.text : NULL;
}

static double count_at(const Table *table, size_t row)
{
    return value_number(table_cell(table, row, table_column(table, table->chart.value)));
}

static size_t find_node(const FlowLayout *layout, const char *name)
{
    for (size_t i = 0; i < layout->vertices->len; i++)
        if (g_strcmp0(flow_vertex(layout, i)->name, name) == 0)
            return i;
    return NO_NODE;
}

static void add_node(FlowLayout *layout, const char *name)
{
    if (find_node(layout, name) == NO_NODE)
        g_array_append_vals(
            layout->vertices,
            &(FlowVertex){.is_node = true, .name = name, .loop = NO_EDGE, .exit = NO_EDGE}, 1);
}

/* The nodes are the ends of the commonest edges. */
static void choose_nodes(FlowLayout *layout, const Table *table)
{
    for (size_t row = 0; row < table->row_count && layout->vertices->len < MAX_NODES; row++) {
        const char *to = name_at(table, row, table->chart.target);
        add_node(layout, name_at(table, row, table->chart.label));
        if (to)
            add_node(layout, to);
    }
}

/* Gives the nodes their loops and exits, and returns the edges (NodePair) between them. Masking can
 * give several actions one name; of their edges the commonest stands for all. */
static GArray *read_pairs(FlowLayout *layout, const Table *table)
{
    GArray *pairs = g_array_new(false, false, sizeof(NodePair));
    bool seen[MAX_NODES + 1][MAX_NODES + 1] = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        const char *target = name_at(table, row, table->chart.target);
        size_t from = find_node(layout, name_at(table, row, table->chart.label));
        size_t to = target ? find_node(layout, target) : from;
        bool is_rare_loop =
            target && from == to && count_at(table, row) < MIN_SHARE * count_at(table, 0);
        if (from == NO_NODE || to == NO_NODE || is_rare_loop)
            continue;
        if (from == to) {
            FlowVertex *node = flow_vertex(layout, from);
            size_t *edge = target ? &node->loop : &node->exit;
            layout->rows_shown += *edge == NO_EDGE;
            *edge = MIN(*edge, row);
        } else if (!seen[from][to]) {
            seen[from][to] = true;
            g_array_append_vals(pairs, &(NodePair){row, from, to, count_at(table, row)}, 1);
        }
    }
    return pairs;
}

/* Keeps each node's commonest edge in and out, and then the commonest of the others. */
static void thin_pairs(const FlowLayout *layout, GArray *pairs)
{
    bool entered[MAX_NODES + 1] = {0};
    bool left[MAX_NODES + 1] = {0};
    g_autofree bool *kept = g_new0(bool, pairs->len + 1);
    const NodePair *items = (const NodePair *)(void *)pairs->data;
    size_t count = 0;
    for (size_t i = 0; i < pairs->len; i++) {
        bool mostly_exits = flow_vertex(layout, items[i].from)->exit < items[i].row;
        kept[i] = !entered[items[i].to] || (!left[items[i].from] && !mostly_exits);
        entered[items[i].to] = left[items[i].from] = true;
        count += kept[i];
    }
    for (size_t i = 0; i < pairs->len && count < MAX_LINKS; i++) {
        if (!kept[i] && items[i].count >= MIN_SHARE * items->count) {
            kept[i] = true;
            count++;
        }
    }
    for (unsigned i = pairs->len; i-- > 0;)
        if (!kept[i])
            g_array_remove_index(pairs, i);
}

/* Lets the edge point down, unless that would close a cycle. `reaches` is the transitive closure of
 * the edges that do. */
static void point_down(bool reaches[][MAX_NODES + 1], size_t nodes, NodePair pair)
{
    if (reaches[pair.to][pair.from])
        return;
    for (size_t a = 0; a < nodes; a++)
        for (size_t b = 0; b < nodes; b++)
            reaches[a][b] |=
                (a == pair.from || reaches[a][pair.from]) && (b == pair.to || reaches[pair.to][b]);
}

/* The commoner half of the edges, and the commonest into each node, point down if they can, and
 * then so do the others. Nodes get even ranks. */
static void rank_nodes(FlowLayout *layout, const GArray *pairs)
{
    size_t nodes = layout->vertices->len;
    bool reaches[MAX_NODES + 1][MAX_NODES + 1] = {0};
    bool entered[MAX_NODES + 1] = {0};
    for (size_t i = 0; i < pairs->len; i++) {
        NodePair pair = g_array_index(pairs, NodePair, i);
        if (!entered[pair.to] || i < pairs->len / 2)
            point_down(reaches, nodes, pair);
        entered[pair.to] = true;
    }
    for (size_t i = 0; i < pairs->len; i++)
        point_down(reaches, nodes, g_array_index(pairs, NodePair, i));
    for (size_t pass = 0; pass < nodes; pass++)
        for (size_t a = 0; a < nodes; a++)
            for (size_t b = 0; b < nodes; b++)
                if (reaches[a][b])
                    flow_vertex(layout, b)->rank =
                        MAX(flow_vertex(layout, b)->rank, flow_vertex(layout, a)->rank + 2);
    for (size_t i = 0; i < nodes; i++)
        layout->ranks = MAX(layout->ranks, flow_vertex(layout, i)->rank + 1);
}

static void add_link(FlowLayout *layout, NodePair pair, double label_width, double gap)
{
    FlowLink link = {pair.row, pair.count,
                     flow_vertex(layout, pair.from)->rank > flow_vertex(layout, pair.to)->rank,
                     g_array_new(false, false, sizeof(size_t)), 0};
    size_t top = link.upward ? pair.to : pair.from;
    size_t bottom = link.upward ? pair.from : pair.to;
    int first = flow_vertex(layout, top)->rank + 1;
    int last = flow_vertex(layout, bottom)->rank - 1;
    g_array_append_val(link.through, top);
    for (int rank = first; rank <= last; rank++) {
        size_t index = layout->vertices->len;
        bool has_label = rank == (((first + last) / 2 - 1) | 1);
        double room = (has_label ? label_width : gap) / 2;
        g_array_append_vals(layout->vertices,
                            &(FlowVertex){.rank = rank, .left = room, .right = room}, 1);
        g_array_append_val(link.through, index);
        link.labelled = has_label ? index : link.labelled;
    }
    g_array_append_val(link.through, bottom);
    g_array_append_val(layout->links, link);
}

/* Moves a vertex to the mean place of its neighbours, in which common edges weigh more and so stay
 * straight. */
static void move_to_barycentre(FlowLayout *layout, size_t index)
{
    FlowVertex *vertex = flow_vertex(layout, index);
    vertex->weight = 1e-6; /* so that one without edges stays where it is */
    double sum = vertex->weight * vertex->x;
    for (size_t i = 0; i < layout->links->len; i++) {
        const FlowLink *link = &g_array_index(layout->links, FlowLink, i);
        const size_t *through = (const size_t *)(void *)link->through->data;
        for (size_t k = 1; k < link->through->len; k++) {
            if (through[k] != index && through[k - 1] != index)
                continue;
            sum += link->count * flow_vertex(layout, through[k] + through[k - 1] - index)->x;
            vertex->weight += link->count;
        }
    }
    vertex->x = sum / vertex->weight;
}

static int compare_places(const void *a, const void *b)
{
    return ORDER((*(FlowVertex *const *)a)->x, (*(FlowVertex *const *)b)->x);
}

/* Vertices that touch, and so move as one. */
typedef struct {
    size_t first;
    double weight, shift;
} Block;

/* Moves a rank's vertices to their barycentres, and then as little apart as they need. That is an
 * isotonic regression, which is solved by pooling adjacent violators. */
static void place_rank(FlowLayout *layout, int rank, double gap)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (size_t i = 0; i < layout->vertices->len; i++) {
        if (flow_vertex(layout, i)->rank == rank) {
            move_to_barycentre(layout, i);
            g_ptr_array_add(members, flow_vertex(layout, i));
        }
    }
    g_ptr_array_sort(members, compare_places);
    g_autofree Block *blocks = g_new0(Block, members->len + 1);
    size_t count = 0;
    double packed = 0;
    for (size_t i = 0; i < members->len; i++) {
        FlowVertex *vertex = members->pdata[i];
        Block block = {i, vertex->weight, vertex->x - packed - vertex->left};
        vertex->x = packed + vertex->left;
        packed = vertex->x + vertex->right + gap;
        while (count > 0 && blocks[count - 1].shift > block.shift) {
            Block before = blocks[--count];
            double weight = before.weight + block.weight;
            block = (Block){before.first, weight,
                            (before.weight * before.shift + block.weight * block.shift) / weight};
        }
        blocks[count++] = block;
    }
    for (size_t i = 0, block = 0; i < members->len; i++) {
        block += block + 1 < count && blocks[block + 1].first == i;
        ((FlowVertex *)members->pdata[i])->x += blocks[block].shift;
    }
}

static void place_vertices(FlowLayout *layout, double gap)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int i = 0; i < layout->ranks; i++)
            place_rank(layout, sweep % 2 ? layout->ranks - 1 - i : i, gap);
    double left = INFINITY;
    for (size_t i = 0; i < layout->vertices->len; i++)
        left = fmin(left, flow_vertex(layout, i)->x - flow_vertex(layout, i)->left);
    for (size_t i = 0; i < layout->vertices->len; i++) {
        FlowVertex *vertex = flow_vertex(layout, i);
        vertex->x += gap - left;
        layout->width = fmax(layout->width, vertex->x + vertex->right + gap);
    }
}

static void link_clear(void *data)
{
    g_array_unref(((FlowLink *)data)->through);
}

FlowLayout flow_layout(const Table *table, FlowSizes sizes)
{
    FlowLayout layout = {.vertices = g_array_new(false, false, sizeof(FlowVertex)),
                         .links = g_array_new(false, false, sizeof(FlowLink))};
    g_array_set_clear_func(layout.links, link_clear);
    choose_nodes(&layout, table);
    g_autoptr(GArray) pairs = read_pairs(&layout, table);
    thin_pairs(&layout, pairs);
    rank_nodes(&layout, pairs);
    for (size_t i = 0; i < layout.vertices->len; i++)
        sizes.size_node(table, flow_vertex(&layout, i));
    for (size_t i = 0; i < pairs->len; i++) {
        NodePair pair = g_array_index(pairs, NodePair, i);
        add_link(&layout, pair, sizes.label_width(table, pair.row), sizes.gap);
    }
    layout.rows_shown += pairs->len;
    place_vertices(&layout, sizes.gap);
    return layout;
}

void flow_layout_clear(FlowLayout *layout)
{
    g_array_unref(layout->vertices);
    g_array_unref(layout->links);
}
