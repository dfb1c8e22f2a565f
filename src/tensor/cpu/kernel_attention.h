/* Attention for one HeadGroup, a panel of queries at a time.
 *
 * A "lane" is one head of one query. Lanes go through the group's heads for one token and then for
 * the next, so that even a single new token fills several. Scores are stored transposed, with a row
 * for each key and a column for each lane, so the softmax runs down the rows and never across a
 * vector. Only one panel's scores exist at a time, and only for the keys that some lane can see.
 * The backward pass recomputes them, as FlashAttention does. */
#pragma once

#include "tensor/cpu/kernel_gemm.h"

#define MASKED_SCORE 1e30F /* subtracted from the score of a key that a query must not see */

/* Up to PANEL lanes, and their scratch. */
typedef struct {
    const HeadGroup *group;
    size_t first, count;    /* which lanes */
    size_t vectors;         /* that `count` lanes fill */
    size_t first_key, keys; /* the range of keys that any of the lanes sees */
    size_t padded_dim;      /* head_dim, rounded up to whole vectors */
    float *rows;            /* a row of padded_dim for each lane */
    float *transposed;      /* a row of PANEL for each of a head's columns */
    float *weights;         /* a row of PANEL for each visible key */
    Vector
        inverse_sums[PANEL_VECTORS]; /* the softmax's normalisers, not yet applied to `weights` */
} QueryPanel;

/* The position of a lane's token among the keys. */
INLINE size_t lane_position(const HeadGroup *group, size_t lane)
{
    return group->key_count - group->sequence.queries.count + lane / group->heads;
}

/* Where a lane starts in a matrix with a row for each query. */
INLINE size_t lane_offset(const HeadGroup *group, size_t lane, size_t stride)
{
    return lane / group->heads * stride + lane % group->heads * group->head_dim;
}

INLINE size_t lane_count(const HeadGroup *group)
{
    return group->sequence.queries.count * group->heads;
}

INLINE void start_panel(QueryPanel *panel, const HeadGroup *group, size_t first)
{
    panel->group = group;
    panel->first = first;
    panel->count = MIN(lane_count(group) - first, PANEL);
    panel->vectors = vectors_for(panel->count);
    panel->first_key = 0;
    panel->keys = group->key_count;
    if (group->window != NON_CAUSAL) {
        panel->first_key = MAX(lane_position(group, first) + 1, group->window) - group->window;
        panel->keys = lane_position(group, first + panel->count - 1) + 1 - panel->first_key;
    }
    panel->padded_dim = vectors_for(group->head_dim) * LANES;
    panel->rows = group->scratch;
    panel->transposed = panel->rows + panel->padded_dim * PANEL;
    panel->weights = panel->transposed + panel->padded_dim * PANEL;
}

/* Returns a row of whole vectors for each of the panel's lanes of `from`, and puts their transpose,
 * times `scale`, in `panel->transposed`. The rows are copied to `buffer` only if they must be. */
KERNEL StridedMatrix load_lanes(const QueryPanel *panel, const float *from, size_t stride,
                                float *buffer, float scale)
{
    const HeadGroup *group = panel->group;
    StridedMatrix rows = {buffer, panel->padded_dim, 1};
    if (group->heads > 1) {
        for (size_t i = 0; i < panel->count; i++)
            copy_padded(buffer + i * panel->padded_dim, 0,
                        from + lane_offset(group, panel->first + i, stride), 0, 1, group->head_dim);
    } else if (panel->padded_dim > group->head_dim) {
        copy_padded(buffer, panel->padded_dim, from + panel->first * stride, stride, panel->count,
                    group->head_dim);
    } else {
        rows = (StridedMatrix){from + panel->first * stride, stride, 1};
    }
    pack_transposed(panel->transposed, rows.data, rows.row_stride, panel->count, group->head_dim,
                    scale);
    return rows;
}

/* Writes `panel->transposed` to the panel's lanes of `to`. May overwrite `panel->rows`. */
KERNEL void store_lanes(const QueryPanel *panel, float *to, size_t stride)
{
    const HeadGroup *group = panel->group;
    if (group->heads == 1) {
        transpose(to + panel->first * stride, stride, panel->transposed, PANEL, group->head_dim,
                  panel->count, 1);
        return;
    }
    transpose(panel->rows, panel->padded_dim, panel->transposed, PANEL, group->head_dim,
              panel->count, 1);
    for (size_t i = 0; i < panel->count; i++)
        copy_trimmed(to + lane_offset(group, panel->first + i, stride), 0,
                     panel->rows + i * panel->padded_dim, 0, 1, group->head_dim);
}

/* The part of one KV segment that a panel sees. */
typedef struct {
    size_t row;    /* its first row in the keys and values */
    size_t offset; /* its first row in the panel's weights */
    size_t count;
} VisibleKeys;

/* `before` is how many keys the earlier segments hold. */
INLINE VisibleKeys visible_keys(const QueryPanel *panel, RowRange segment, size_t before)
{
    size_t low = MAX(before, panel->first_key);
    size_t high = MIN(before + segment.count, panel->first_key + panel->keys);
    return (VisibleKeys){segment.first + low - before, low - panel->first_key,
                         MAX(high, low) - low};
}

/* by_key = the visible rows of `kv` (the keys or the values) · panel->transposed. */
KERNEL void dot_with_keys(const QueryPanel *panel, const float *kv, float *by_key)
{
    const HeadGroup *group = panel->group;
    const RowRange *segments = group->sequence.keys;
    for (size_t i = 0, before = 0; i < KV_SEGMENTS; before += segments[i++].count) {
        VisibleKeys visible = visible_keys(panel, segments[i], before);
        if (visible.count == 0)
            continue;
        float *out = by_key + visible.offset * PANEL;
        multiply_panel(&(Panel){.a = {kv + visible.row * group->kv_stride, group->kv_stride, 1},
                                .b = panel->transposed,
                                .b_stride = PANEL,
                                .out = out,
                                .out_stride = PANEL,
                                .rows = visible.count,
                                .vectors = panel->vectors,
                                .depth = group->head_dim});
    }
}

/* panel->transposed = the transposed visible rows of `kv` · by_key. */
KERNEL void sum_over_keys(const QueryPanel *panel, const float *kv, const float *by_key)
{
    const HeadGroup *group = panel->group;
    const RowRange *segments = group->sequence.keys;
    for (size_t i = 0, before = 0; i < KV_SEGMENTS; before += segments[i++].count) {
        VisibleKeys visible = visible_keys(panel, segments[i], before);
        if (visible.count == 0)
            continue;
        multiply_panel(&(Panel){.a = {kv + visible.row * group->kv_stride, 1, group->kv_stride},
                                .b = by_key + visible.offset * PANEL,
                                .b_stride = PANEL,
                                .out = panel->transposed,
                                .out_stride = PANEL,
                                .rows = group->head_dim,
                                .vectors = panel->vectors,
                                .depth = visible.count,
                                .epilogue.add = visible.offset > 0});
    }
}

/* The panel's rows of `out` = its transposed weights · the visible values. These are the sums of
 * sum_over_keys() and store_lanes(), without padding the lanes or transposing them. The group must
 * have one head, of whole vectors. */
KERNEL void sum_values_in_place(const QueryPanel *panel, float *out)
{
    const HeadGroup *group = panel->group;
    const RowRange *segments = group->sequence.keys;
    for (size_t i = 0, before = 0; i < KV_SEGMENTS; before += segments[i++].count) {
        VisibleKeys visible = visible_keys(panel, segments[i], before);
        for (size_t column = 0; visible.count > 0 && column < group->head_dim; column += PANEL) {
            float *sums = out + panel->first * group->out_stride + column;
            multiply_panel(&(Panel){.a = {panel->weights + visible.offset * PANEL, 1, PANEL},
                                    .b = group->values + visible.row * group->kv_stride + column,
                                    .b_stride = group->kv_stride,
                                    .out = sums,
                                    .out_stride = group->out_stride,
                                    .rows = panel->count,
                                    .vectors = MIN(group->head_dim - column, PANEL) / LANES,
                                    .depth = visible.count,
                                    .epilogue.add = visible.offset > 0});
        }
    }
}

/* With one head in the group, neighbouring lanes take neighbouring columns of the bias, so whole
 * vectors can be added wherever no distance is clamped, or all are. */
KERNEL void add_relative_bias(const QueryPanel *panel)
{
    const HeadGroup *group = panel->group;
    const ptrdiff_t limit = (ptrdiff_t)group->max_distance;
    const size_t step = group->heads == 1 ? LANES : 1;
    for (size_t i = 0; i < panel->count; i += step) {
        size_t head = (panel->first + i) % group->heads;
        const float *middle = group->relative_bias + head * (2 * group->max_distance + 1) + limit;
        ptrdiff_t distance = (ptrdiff_t)(lane_position(group, panel->first + i) - panel->first_key);
        for (size_t key = 0; key < panel->keys; key++, distance--) {
            float *scores = panel->weights + key * PANEL + i;
            if (step > 1 && distance >= -limit && distance + LANES <= limit)
                store(scores, load(scores) + load(middle + distance));
            else if (step > 1 && (distance >= limit || distance + LANES <= -limit))
                store(scores, load(scores) + middle[distance > 0 ? limit : -limit]);
            else
                for (ptrdiff_t k = 0; k < (ptrdiff_t)step; k++)
                    scores[k] += middle[MAX(MIN(distance + k, limit), -limit)];
        }
    }
}

/* Turns one vector's column of scores into exp(score - maximum), and returns the column's sum. */
INLINE Vector exponentiate(float *scores, size_t keys)
{
    Vector top = splat(-MASKED_SCORE);
    for (size_t key = 0; key < keys; key++)
        top = vector_max(top, load(scores + key * PANEL));
    Vector sum = {0};
    for (size_t key = 0; key < keys; key++) {
        Vector weight = vector_exp(load(scores + key * PANEL) - top);
        store(scores + key * PANEL, weight);
        sum += weight;
    }
    return sum;
}

/* The same for the panel's vector `v`, with a weight of zero outside each lane's causal window. */
INLINE Vector exponentiate_causal(const QueryPanel *panel, size_t v)
{
    float *scores = panel->weights + v * LANES;
    const size_t keys = panel->keys;
    const uint32_t window = (uint32_t)panel->group->window;
    /* Each lane's distance to the first key. For a future key `distances - key` wraps round, so one
     * unsigned comparison tests both ends of the window. */
    VectorU32 distances = {0};
    for (size_t i = 0; i < LANES; i++) {
        size_t lane = panel->first + MIN(v * LANES + i, panel->count - 1);
        distances[i] = (uint32_t)(lane_position(panel->group, lane) - panel->first_key);
    }
    Vector top = splat(-MASKED_SCORE);
    for (uint32_t key = 0; key < keys; key++)
        top = vector_max(top, load(scores + (size_t)key * PANEL) -
                                  WHERE(distances - key >= window, splat(MASKED_SCORE)));
    Vector sum = {0};
    for (uint32_t key = 0; key < keys; key++) {
        float *row = scores + (size_t)key * PANEL;
        Vector weight = WHERE(distances - key < window, vector_exp(load(row) - top));
        store(row, weight);
        sum += weight;
    }
    return sum;
}

/* Fills in `weights` and `inverse_sums`. Returns the panel's queries, as load_lanes() does. */
KERNEL StridedMatrix compute_weights(QueryPanel *panel)
{
    const HeadGroup *group = panel->group;
    StridedMatrix queries =
        load_lanes(panel, group->queries, group->query_stride, panel->rows, group->scale);
    dot_with_keys(panel, group->keys, panel->weights);
    if (group->relative_bias)
        add_relative_bias(panel);
    for (size_t v = 0; v < panel->vectors; v++) {
        Vector sum = group->window == NON_CAUSAL
                         ? exponentiate(panel->weights + v * LANES, panel->keys)
                         : exponentiate_causal(panel, v);
        panel->inverse_sums[v] = 1 / sum;
    }
    return queries;
}

/* The dropout mask's index for the first visible key and the first lane of vector `v`. */
INLINE size_t first_mask_index(const QueryPanel *panel, size_t v)
{
    return panel->first_key * panel->group->key_count +
           lane_position(panel->group, panel->first + v * LANES);
}

KERNEL void attention(const HeadGroup *group, float *out)
{
    const DropoutMask mask = group->mask;
    const size_t key_count = group->key_count;
    for (size_t first = 0; first < lane_count(group); first += PANEL) {
        QueryPanel panel;
        start_panel(&panel, group, first);
        compute_weights(&panel);
        for (size_t v = 0; v < panel.vectors; v++) {
            const Vector inverse_sum = panel.inverse_sums[v];
            float *row = panel.weights + v * LANES;
            size_t index = first_mask_index(&panel, v);
            for (size_t left = panel.keys; left > 0; left--, row += PANEL, index += key_count)
                store(row, apply_dropout(load(row) * inverse_sum, mask, index));
        }
        if (group->heads == 1 && group->head_dim % (2 * (size_t)LANES) == 0) {
            sum_values_in_place(&panel, out);
            continue;
        }
        sum_over_keys(&panel, group->values, panel.weights);
        store_lanes(&panel, out, group->out_stride);
    }
}

/* Normalises the panel's weights, and turns `gradient` from theirs into that of query · key. */
KERNEL void softmax_backward(const QueryPanel *panel, float *gradient)
{
    float *weights = panel->weights;
    const size_t end = panel->keys * PANEL;
    const float scale = panel->group->scale;
    for (size_t v = 0; v < panel->vectors; v++) {
        const Vector inverse_sum = panel->inverse_sums[v];
        Vector mean = {0};
        for (size_t at = v * LANES; at < end; at += PANEL) {
            Vector weight = load(weights + at) * inverse_sum;
            store(weights + at, weight);
            mean += weight * load(gradient + at);
        }
        for (size_t at = v * LANES; at < end; at += PANEL)
            store(gradient + at, load(weights + at) * (load(gradient + at) - mean) * scale);
    }
}

/* The same where dropout follows the softmax. The weights are left as they are after dropout. */
KERNEL void softmax_dropout_backward(const QueryPanel *panel, float *gradient)
{
    float *weights = panel->weights;
    const size_t end = panel->keys * PANEL;
    const size_t key_count = panel->group->key_count;
    const DropoutMask mask = panel->group->mask;
    const float scale = panel->group->scale;
    for (size_t v = 0; v < panel->vectors; v++) {
        const Vector inverse_sum = panel->inverse_sums[v];
        size_t index = first_mask_index(panel, v);
        Vector mean = {0};
        for (size_t at = v * LANES; at < end; at += PANEL, index += key_count) {
            Vector weight = load(weights + at) * inverse_sum;
            Vector kept = apply_dropout(weight, mask, index);
            Vector product = kept * load(gradient + at);
            mean += product;
            store(gradient + at, product);
            /* Weights are positive, so a minus sign can mark a dropped one for the next loop. */
            store(weights + at, WHERE(kept > 0, weight + weight) - weight);
        }
        for (size_t at = v * LANES; at < end; at += PANEL) {
            Vector marked = load(weights + at);
            store(gradient + at,
                  (load(gradient + at) - vector_max(marked, -marked) * mean) * scale);
            store(weights + at, vector_max(marked, (Vector){0}) * mask.scale);
        }
    }
}

/* sums += by_key · lanes, where `sums` has a row of padded_dim for every key of the sequence. */
KERNEL void sum_over_lanes(const QueryPanel *panel, const float *by_key, StridedMatrix lanes,
                           float *sums)
{
    for (size_t column = 0; column < panel->padded_dim; column += PANEL) {
        float *out = sums + panel->first_key * panel->padded_dim + column;
        multiply_panel(&(Panel){.a = {by_key, PANEL, 1},
                                .b = lanes.data + column,
                                .b_stride = lanes.row_stride,
                                .out = out,
                                .out_stride = panel->padded_dim,
                                .rows = panel->keys,
                                .vectors = MIN(panel->padded_dim - column, PANEL) / LANES,
                                .depth = panel->count,
                                .epilogue.add = true});
    }
}

/* The gradients of the keys and values are summed in scratch and stored last, so that they may
 * overwrite the keys and values themselves. */
KERNEL void attention_backward(const HeadGroup *group, const float *d_out, float *d_queries,
                               float *d_keys, float *d_values)
{
    const size_t keys = group->key_count;
    const size_t padded_dim = vectors_for(group->head_dim) * LANES;
    float *d_scores = group->scratch + (2 * padded_dim + keys) * PANEL; /* after the QueryPanel's */
    float *d_out_buffer = d_scores + keys * PANEL;
    float *d_key_sums = d_out_buffer + padded_dim * PANEL;
    float *d_value_sums = d_key_sums + keys * padded_dim;
    memset(d_key_sums, 0, 2 * keys * padded_dim * sizeof(float));
    for (size_t first = 0; first < lane_count(group); first += PANEL) {
        QueryPanel panel;
        start_panel(&panel, group, first);
        StridedMatrix queries = compute_weights(&panel);
        StridedMatrix d_lanes = load_lanes(&panel, d_out, group->out_stride, d_out_buffer, 1);
        dot_with_keys(&panel, group->values, d_scores);
        if (group->use_dropout)
            softmax_dropout_backward(&panel, d_scores);
        else
            softmax_backward(&panel, d_scores);
        sum_over_lanes(&panel, panel.weights, d_lanes, d_value_sums);
        sum_over_lanes(&panel, d_scores, queries, d_key_sums);
        sum_over_keys(&panel, group->keys, d_scores);
        store_lanes(&panel, d_queries, group->query_stride);
    }
    copy_trimmed(d_keys, group->kv_stride, d_key_sums, padded_dim, keys, group->head_dim);
    copy_trimmed(d_values, group->kv_stride, d_value_sums, padded_dim, keys, group->head_dim);
}
