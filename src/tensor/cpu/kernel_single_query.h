/* Attention for a sequence with one query, as in a step of decoding. Reading the KV cache takes
 * longer than the arithmetic, so all the heads go together, and each row is read from end to end.
 */
#pragma once

#include "tensor/cpu/kernel_rows.h"

enum { PREFETCH_ROWS = 2 };

/* The head that lies `ahead` floats after `head`, which may be past the end of the cache. */
INLINE void prefetch_head(const float *head, size_t ahead, const size_t head_dim)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < head_dim; i += CPU_ALIGNMENT / sizeof(float))
        __builtin_prefetch(head + ahead + i);
}

/* The row of the keys and values that holds the key at this position in the sequence. */
INLINE size_t key_row(const AttentionSequence *sequence, size_t position)
{
    const RowRange *segment = sequence->keys;
    for (; position >= segment->count; segment++)
        position -= segment->count;
    return segment->first + position;
}

INLINE float dot_product(const float *a, const float *b, const size_t count)
{
    Vector sums = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i += LANES)
        sums += load_partial(a + i, count - i) * load_partial(b + i, count - i);
    return sum_lanes(sums);
}

INLINE void add_weighted(float *sums, const float *values, float weight, const size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i += LANES)
        store_partial(sums + i, count - i,
                      load_partial(sums + i, count - i) +
                          weight * load_partial(values + i, count - i));
}

INLINE void attend_once(const HeadGroup group, size_t kv_heads, const size_t head_dim, float *out)
{
    const size_t keys =
        group.window == NON_CAUSAL ? group.key_count : MIN(group.key_count, group.window);
    const size_t first_key = group.key_count - keys;
    const size_t heads = kv_heads * group.heads;
    float *weights = group.scratch; /* a row of `keys` for each head */
    for (size_t key = 0; key < keys; key++) {
        const float *row = group.keys + key_row(&group.sequence, first_key + key) * group.kv_stride;
        for (size_t head = 0; head < heads; row += head_dim) {
            prefetch_head(row, PREFETCH_ROWS * group.kv_stride, head_dim);
            for (size_t end = head + group.heads; head < end; head++)
                weights[head * keys + key] =
                    group.scale * dot_product(group.queries + head * head_dim, row, head_dim);
        }
    }
    for (size_t head = 0; keys > 0 && head < heads; head++) {
        for (size_t key = 0; group.relative_bias && key < keys; key++)
            weights[head * keys + key] +=
                group.relative_bias[head * (2 * group.max_distance + 1) + group.max_distance +
                                    MIN(keys - 1 - key, group.max_distance)];
        softmax(weights + head * keys, keys, 1, 0, &(float){0});
    }
    memset(out, 0, heads * head_dim * sizeof(float));
    for (size_t key = 0; key < keys; key++) {
        const float *row =
            group.values + key_row(&group.sequence, first_key + key) * group.kv_stride;
        for (size_t head = 0; head < heads; row += head_dim) {
            prefetch_head(row, PREFETCH_ROWS * group.kv_stride, head_dim);
            for (size_t end = head + group.heads; head < end; head++)
                add_weighted(out + head * head_dim, row, weights[head * keys + key], head_dim);
        }
    }
}

/* The usual size of a head gets loops of a fixed length. */
KERNEL void single_query_attention(const HeadGroup *group, size_t kv_heads, float *out)
{
    if (group->head_dim == 64)
        attend_once(*group, kv_heads, 64, out);
    else
        attend_once(*group, kv_heads, group->head_dim, out);
}
