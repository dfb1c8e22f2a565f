/* Where attention's kernels find their heads, and the two tiled products that they are built from.
 *
 * A QueryHead is one head of one query. A sequence's are numbered through a group's heads for one
 * token and then for the next, so that a single new token fills several rows of a tile.
 *
 * A warp owns FRAGMENT_ROWS rows (query heads, or keys), and goes through the rows of the other
 * kind OTHER_ROWS at a time. It reads them straight from global memory, so warps never wait for
 * each other. Heads may have any width. Every thread of a warp must make each warp_ call. */
#pragma once

#include "tensor/cuda/kernel_mma.h"

enum {
    OTHER_FRAGMENTS = 2,
    OTHER_ROWS = OTHER_FRAGMENTS * FRAGMENT_COLUMNS,
    SPAN_FRAGMENTS = 8,
    SPAN = SPAN_FRAGMENTS * FRAGMENT_COLUMNS, /* the columns that a warp can sum at once */
    COLUMNS_AT_ONCE = 16, /* of a head, that are loaded before any of them is multiplied */
};

/* The sequence and key-value head that a block works on. */
typedef struct {
    const AttentionArgs *op;
    AttentionSequence rows;
    uint32_t head;
    uint32_t length;      /* the number of keys */
    uint32_t query_heads; /* the number of queries, times the heads in the group */
    DropoutMask mask;
} BlockSequence;

typedef struct {
    uint32_t row, head;
    uint32_t position; /* among the keys */
} QueryHead;

/* An index beyond the last query head gives the last. */
INLINE QueryHead query_head_at(const BlockSequence *sequence, uint32_t index)
{
    const AttentionArgs *op = sequence->op;
    index = MIN(index, sequence->query_heads - 1);
    uint32_t token = (uint32_t)((uint64_t)index * op->group_reciprocal >> RECIPROCAL_BITS);
    QueryHead query = {sequence->rows.queries.first + token,
                       (sequence->head - token) * op->group + index,
                       sequence->length - sequence->rows.queries.count + token};
    return query;
}

/* An index beyond the last key gives the last. */
INLINE uint32_t key_row(const BlockSequence *sequence, uint32_t index)
{
    index = MIN(index, sequence->length - 1);
    uint32_t row = 0;
    UNROLLED
    for (int segment = 0; segment < KV_SEGMENTS; segment++) {
        if (index < sequence->rows.keys[segment].count)
            row = sequence->rows.keys[segment].first + index;
        index -= sequence->rows.keys[segment].count;
    }
    return row;
}

/* A sequence's query heads or keys from number `first` on, in a tensor with the given stride. */
typedef struct {
    bool are_keys;
    uint32_t first, stride;
} HeadRows;

/* Where the head's first column is, in elements from the start of its tensor. */
INLINE size_t head_offset(const BlockSequence *sequence, HeadRows rows, uint32_t index)
{
    uint32_t head_dim = sequence->op->head_dim;
    if (rows.are_keys)
        return (size_t)key_row(sequence, rows.first + index) * rows.stride +
               (size_t)sequence->head * head_dim;
    QueryHead query = query_head_at(sequence, rows.first + index);
    return (size_t)query.row * rows.stride + (size_t)query.head * head_dim;
}

/* A lane's columns of a head, from one of them on. A kernel's loads are cheapest at a constant
 * distance from such a pointer. */
typedef struct {
    const float *data;
    int count; /* to the end of the head; may be negative */
} HeadColumns;

INLINE HeadColumns head_columns(const BlockSequence *sequence, const float *data, HeadRows rows,
                                uint32_t index, uint32_t first_column)
{
    HeadColumns columns = {data + (head_offset(sequence, rows, index) + first_column),
                           (int)sequence->op->head_dim - (int)first_column};
    return columns;
}

INLINE float column_at(HeadColumns columns, int distance)
{
    return distance < columns.count ? columns.data[distance] : 0;
}

/* A number for each pair of one of the warp's own rows and one of OTHER_ROWS others. */
typedef struct {
    Fragment fragments[OTHER_FRAGMENTS];
} Pairs;

enum { THREAD_PAIRS = 2 * OTHER_FRAGMENTS }; /* of each of a thread's two own rows */

INLINE float *pair_at(Pairs *pairs, uint32_t r, uint32_t n)
{
    return &pairs->fragments[n / 2].at[r][n % 2];
}

/* The other row of a thread's n-th pair. */
INLINE uint32_t other_row(uint32_t n)
{
    return n / 2 * FRAGMENT_COLUMNS + fragment_column(n % 2);
}

/* Each own row · each other row. A pair gets the same bits whichever of the two is the warp's own:
 * if a huge score were rounded up in the backward pass, its weight would overflow. */
INLINE Pairs warp_dots(const BlockSequence *sequence, const float *own_data, HeadRows own,
                       const float *other_data, HeadRows others)
{
    Pairs dots = {{{{{0}}}}};
    for (uint32_t first = 0; first < sequence->op->head_dim; first += COLUMNS_AT_ONCE) {
        uint32_t column = first + fragment_column(0);
        HeadColumns upper = head_columns(sequence, own_data, own, fragment_row(0), column);
        HeadColumns lower = head_columns(sequence, own_data, own, fragment_row(1), column);
        UNROLLED
        for (int c = 0; c < COLUMNS_AT_ONCE; c += FRAGMENT_COLUMNS) {
            Fragment left = {{{column_at(upper, c), column_at(upper, c + 1)},
                              {column_at(lower, c), column_at(lower, c + 1)}}};
            UNROLLED
            for (uint32_t f = 0; f < OTHER_FRAGMENTS; f++) {
                HeadColumns other = head_columns(sequence, other_data, others,
                                                 f * FRAGMENT_COLUMNS + fragment_row(0), column);
                RightFragment right = {{column_at(other, c), column_at(other, c + 1)}};
                warp_mma(&dots.fragments[f], left, right, own.are_keys);
            }
        }
    }
    return dots;
}

/* Sums for the warp's own rows, in the SPAN columns of a head from `left` on. */
typedef struct {
    uint32_t left;
    Fragment fragments[SPAN_FRAGMENTS];
} Accumulator;

/* Adds the other rows to each own row's sums, each times the weight of that pair. */
INLINE void warp_add_weighted(const BlockSequence *sequence, Accumulator *sums,
                              const Pairs *weights, const float *other_data, HeadRows others)
{
    HeadColumns heads[THREAD_PAIRS];
    UNROLLED
    for (uint32_t n = 0; n < THREAD_PAIRS; n++)
        heads[n] =
            head_columns(sequence, other_data, others, other_row(n), sums->left + fragment_row(0));
    UNROLLED
    for (int c = 0; c < SPAN; c += FRAGMENT_COLUMNS) {
        if (c > 0 && c % COLUMNS_AT_ONCE == 0 && sums->left + (uint32_t)c >= sequence->op->head_dim)
            break;
        UNROLLED
        for (uint32_t n = 0; n < THREAD_PAIRS; n += 2) {
            RightFragment right = {{column_at(heads[n], c), column_at(heads[n + 1], c)}};
            warp_mma(&sums->fragments[c / FRAGMENT_COLUMNS], weights->fragments[n / 2], right,
                     false);
        }
    }
}

/* Multiplies the sums of one of the thread's two own rows. */
INLINE void scale_sums(Accumulator *sums, uint32_t r, float factor)
{
    UNROLLED
    for (uint32_t i = 0; i < 2 * SPAN_FRAGMENTS; i++)
        sums->fragments[i / 2].at[r][i % 2] *= factor;
}

INLINE void store_sums(const BlockSequence *sequence, const Accumulator *sums, float *data,
                       HeadRows own)
{
    UNROLLED
    for (uint32_t r = 0; r < 2; r++) {
        if (own.first + fragment_row(r) >=
            (own.are_keys ? sequence->length : sequence->query_heads))
            break;
        uint32_t first = sums->left + fragment_column(0);
        float *head = data + (head_offset(sequence, own, fragment_row(r)) + first);
        UNROLLED
        for (int i = 0; i < 2 * SPAN_FRAGMENTS; i++) {
            int c = i / 2 * FRAGMENT_COLUMNS + i % 2;
            if (c < (int)sequence->op->head_dim - (int)first)
                head[c] = sums->fragments[i / 2].at[r][i % 2];
        }
    }
}
