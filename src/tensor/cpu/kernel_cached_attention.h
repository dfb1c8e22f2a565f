/* Attention within strands. As in kernel_attention.h, scores have a row for each key and a lane for
 * each query. Here a panel's lanes go through a group's heads for one token and then for the next,
 * so that even a single new token fills several, and only the keys that some lane sees are scored.
 */
#pragma once

#include "tensor/cpu/kernel_gemm.h"

typedef struct {
    const HeadGroup *group;
    size_t first, count, vectors; /* of lanes */
    size_t low, high;             /* the keys that they see */
    size_t padded;                /* a head's width in whole vectors */
    float *rows;                  /* a row for each lane */
    float *turned;                /* a row for each of a head's columns */
    float *weights;               /* a row for each key */
} Lanes;

INLINE size_t lane_position(const HeadGroup *group, size_t lane)
{
    return group->length - group->count + lane / group->heads;
}

INLINE size_t lane_offset(const HeadGroup *group, size_t lane)
{
    return lane / group->heads * group->query_row + lane % group->heads * group->width;
}

INLINE Lanes lanes_from(const HeadGroup *group, size_t first)
{
    size_t count = MIN(group->count * group->heads - first, PANEL);
    size_t padded = vectors_for(group->width) * LANES;
    return (Lanes){
        group,
        first,
        count,
        vectors_for(count),
        group->window ? MAX(lane_position(group, first) + 1, group->window) - group->window : 0,
        group->window ? lane_position(group, first + count - 1) + 1 : group->length,
        padded,
        group->scratch,
        group->scratch + padded * PANEL,
        group->scratch + 2 * padded * PANEL};
}

/* Copies the lanes' rows to `rows`, and their transpose to `turned`. */
KERNEL void take_lanes(const Lanes *lanes, const float *from, float *rows, float scale)
{
    const HeadGroup *group = lanes->group;
    for (size_t i = 0; i < lanes->count; i++)
        copy_padded(rows + i * lanes->padded, 0, from + lane_offset(group, lanes->first + i), 0, 1,
                    group->width);
    pack_transposed(lanes->turned, rows, lanes->padded, lanes->count, group->width, scale);
}

/* The reverse, by way of `lanes->rows`. */
KERNEL void give_lanes(const Lanes *lanes, float *to)
{
    const HeadGroup *group = lanes->group;
    transpose(lanes->rows, lanes->padded, lanes->turned, PANEL, group->width, lanes->count, 1);
    for (size_t i = 0; i < lanes->count; i++)
        copy_trimmed(to + lane_offset(group, lanes->first + i), 0, lanes->rows + i * lanes->padded,
                     0, 1, group->width);
}

/* With the visible keys or values: `by_key` = those · turned, or with `back` turned = those' ·
 * `by_key`. */
KERNEL void multiply_visible(const Lanes *lanes, const float *all, float *by_key, bool back)
{
    const HeadGroup *group = lanes->group;
    for (size_t run = 0, before = 0; run < KV_SEGMENTS; before += group->runs[run++].count) {
        size_t low = MAX(before, lanes->low);
        size_t high = MIN(before + group->runs[run].count, lanes->high);
        if (low >= high)
            continue;
        const float *cells = all + (group->runs[run].first + low - before) * group->key_row;
        float *part = by_key + (low - lanes->low) * PANEL;
        multiply_panel(&(Panel){.a = back ? (StridedMatrix){cells, 1, group->key_row}
                                          : (StridedMatrix){cells, group->key_row, 1},
                                .b = back ? part : lanes->turned,
                                .b_row = PANEL,
                                .out = back ? lanes->turned : part,
                                .out_row = PANEL,
                                .rows = back ? group->width : high - low,
                                .vectors = lanes->vectors,
                                .depth = back ? high - low : group->width,
                                .finish.add = back && low > lanes->low});
    }
}

KERNEL void add_distances(const Lanes *lanes)
{
    const HeadGroup *group = lanes->group;
    const ptrdiff_t reach = (ptrdiff_t)group->reach;
    for (size_t i = 0; i < lanes->count; i++) {
        const float *middle =
            group->distances + (lanes->first + i) % group->heads * (2 * group->reach + 1) + reach;
        ptrdiff_t distance = (ptrdiff_t)(lane_position(group, lanes->first + i) - lanes->low);
        for (size_t key = 0; key < lanes->high - lanes->low; key++, distance--)
            lanes->weights[key * PANEL + i] += middle[MAX(MIN(distance, reach), -reach)];
    }
}

KERNEL void weigh_visible(const Lanes *lanes)
{
    const HeadGroup *group = lanes->group;
    const size_t keys = lanes->high - lanes->low;
    const uint32_t window = group->window ? (uint32_t)group->window : INT32_MAX;
    take_lanes(lanes, group->queries, lanes->rows, group->scale);
    multiply_visible(lanes, group->keys, lanes->weights, false);
    if (group->distances)
        add_distances(lanes);
    for (size_t v = 0; v < lanes->vectors; v++) {
        float *scores = lanes->weights + v * LANES;
        Bits ages = (uint32_t)keys +
                    (Bits){0}; /* of the first key; that of a key still to come wraps round */
        for (size_t i = 0; group->window && i < LANES; i++)
            ages[i] = (uint32_t)(lane_position(group, lanes->first +
                                                          MIN(v * LANES + i, lanes->count - 1)) -
                                 lanes->low);
        Vector top = splat(-1e30F);
        for (uint32_t key = 0; key < keys; key++)
            top = larger(top, load(scores + (size_t)key * PANEL) -
                                  WHERE(ages - key >= window, splat(1e30F)));
        Vector sum = {0};
        for (uint32_t key = 0; key < keys; key++) {
            float *cells = scores + (size_t)key * PANEL;
            Vector weight = WHERE(ages - key < window, exponential(load(cells) - top));
            store(cells, weight);
            sum += weight;
        }
        Vector share = 1 / sum;
        for (size_t key = 0; key < keys; key++)
            store(scores + key * PANEL, load(scores + key * PANEL) * share);
    }
}

KERNEL void attend_strand(const HeadGroup *group, float *out)
{
    for (size_t first = 0; first < group->count * group->heads; first += PANEL) {
        Lanes lanes = lanes_from(group, first);
        weigh_visible(&lanes);
        multiply_visible(&lanes, group->values, lanes.weights, true);
        give_lanes(&lanes, out);
    }
}

/* sums += by_key · rows, where the sums have a padded row for every key. */
KERNEL void add_for_visible(const Lanes *lanes, const float *by_key, const float *rows, float *sums)
{
    for (size_t column = 0; column < lanes->padded; column += PANEL) {
        Panel panel = {.a = {by_key, PANEL, 1},
                       .b = rows + column,
                       .b_row = lanes->padded,
                       .out_row = lanes->padded,
                       .rows = lanes->high - lanes->low,
                       .vectors = MIN(lanes->padded - column, PANEL) / LANES,
                       .depth = lanes->count,
                       .finish.add = true};
        panel.out = sums + lanes->low * lanes->padded + column;
        multiply_panel(&panel);
    }
}

/* Turns the gradient of the weights into that of the scores. */
KERNEL void visible_softmax_backward(const Lanes *lanes, float *gradient)
{
    const size_t end = (lanes->high - lanes->low) * PANEL;
    const float scale = lanes->group->scale;
    for (size_t lane = 0; lane < lanes->count; lane += LANES) {
        Vector mean = {0};
        for (size_t at = lane; at < end; at += PANEL)
            mean += load(lanes->weights + at) * load(gradient + at);
        for (size_t at = lane; at < end; at += PANEL)
            store(gradient + at, load(lanes->weights + at) * (load(gradient + at) - mean) * scale);
    }
}

KERNEL void attend_strand_backward(const HeadGroup *group, const float *of_out)
{
    const size_t padded = vectors_for(group->width) * LANES;
    float *of_scores = group->scratch + (2 * padded + group->length) * PANEL;
    float *of_rows = of_scores + group->length * PANEL;
    float *of_keys = of_rows + padded * PANEL;
    float *of_values = of_keys + group->length * padded;
    memset(of_keys, 0, 2 * group->length * padded * sizeof(float));
    for (size_t first = 0; first < group->count * group->heads; first += PANEL) {
        Lanes lanes = lanes_from(group, first);
        weigh_visible(&lanes);
        take_lanes(&lanes, of_out, of_rows, 1);
        multiply_visible(&lanes, group->values, of_scores, false);
        visible_softmax_backward(&lanes, of_scores);
        add_for_visible(&lanes, lanes.weights, of_rows, of_values);
        add_for_visible(&lanes, of_scores, lanes.rows, of_keys);
        multiply_visible(&lanes, group->keys, of_scores, true);
        give_lanes(&lanes, group->queries);
    }
    size_t own = group->runs[KV_SEGMENTS - 1].first * group->key_row;
    copy_trimmed(group->keys + own, group->key_row, of_keys, padded, group->length, group->width);
    copy_trimmed(group->values + own, group->key_row, of_values, padded, group->length,
                 group->width);
}
