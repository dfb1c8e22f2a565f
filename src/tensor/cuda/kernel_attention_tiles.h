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
    OTHER_FRAGMENTS = 4,
    OTHER_ROWS = OTHER_FRAGMENTS * FRAGMENT_COLUMNS,
    SPAN_FRAGMENTS = 8,
    SPAN = SPAN_FRAGMENTS * FRAGMENT_COLUMNS, /* the columns that a warp can sum at once */
    FRAGMENTS_AT_ONCE = 2, /* a head's columns that are loaded before any of them is multiplied */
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
    uint32_t group = sequence->op->group;
    index = MIN(index, sequence->query_heads - 1);
    uint32_t token = group == 1 ? index : index / group;
    QueryHead query = {sequence->rows.queries.first + token,
                       (sequence->head - token) * group + index,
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

INLINE float head_element(const BlockSequence *sequence, const float *head, uint32_t column)
{
    return column < sequence->op->head_dim ? head[column] : 0;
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

/* Each own row · each other row. */
INLINE Pairs warp_dots(const BlockSequence *sequence, const float *own_data, HeadRows own,
                       const float *other_data, HeadRows others)
{
    Pairs dots = {{{{{0}}}}};
    const float *upper = own_data + head_offset(sequence, own, fragment_row(0));
    const float *lower = own_data + head_offset(sequence, own, fragment_row(1));
    const float *heads[OTHER_FRAGMENTS];
    UNROLLED
    for (uint32_t f = 0; f < OTHER_FRAGMENTS; f++)
        heads[f] =
            other_data + head_offset(sequence, others, f * FRAGMENT_COLUMNS + fragment_row(0));
    for (uint32_t first = 0; first < sequence->op->head_dim;
         first += FRAGMENTS_AT_ONCE * FRAGMENT_COLUMNS) {
        UNROLLED
        for (uint32_t i = 0; i < FRAGMENTS_AT_ONCE; i++) {
            uint32_t c = first + i * FRAGMENT_COLUMNS + fragment_column(0);
            Fragment left = {
                {{head_element(sequence, upper, c), head_element(sequence, upper, c + 1)},
                 {head_element(sequence, lower, c), head_element(sequence, lower, c + 1)}}};
            UNROLLED
            for (uint32_t f = 0; f < OTHER_FRAGMENTS; f++) {
                RightFragment right = {
                    {head_element(sequence, heads[f], c), head_element(sequence, heads[f], c + 1)}};
                warp_mma(&dots.fragments[f], left, right);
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
    const float *heads[THREAD_PAIRS];
    UNROLLED
    for (uint32_t n = 0; n < THREAD_PAIRS; n++)
        heads[n] = other_data + head_offset(sequence, others, other_row(n));
    UNROLLED
    for (uint32_t i = 0; i < SPAN_FRAGMENTS; i++) {
        uint32_t first = sums->left + i * FRAGMENT_COLUMNS;
        if (i % FRAGMENTS_AT_ONCE == 0 && first >= sequence->op->head_dim)
            break;
        UNROLLED
        for (uint32_t n = 0; n < THREAD_PAIRS; n += 2) {
            RightFragment right = {{head_element(sequence, heads[n], first + fragment_row(0)),
                                    head_element(sequence, heads[n + 1], first + fragment_row(0))}};
            warp_mma(&sums->fragments[i], weights->fragments[n / 2], right);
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
        float *head = data + head_offset(sequence, own, fragment_row(r));
        UNROLLED
        for (uint32_t i = 0; i < 2 * SPAN_FRAGMENTS; i++) {
            uint32_t c = sums->left + i / 2 * FRAGMENT_COLUMNS + fragment_column(i % 2);
            if (c < sequence->op->head_dim)
                head[c] = sums->fragments[i / 2].at[r][i % 2];
        }
    }
}
