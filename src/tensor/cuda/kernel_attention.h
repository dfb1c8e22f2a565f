/* The CUDA kernels for attention. As in FlashAttention, they go through the keys a tile at a time
 * with an online softmax, and never store a sequence's scores. The backward pass is two kernels, of
 * which one owns query heads and the other keys. Both recompute the weights. */
#pragma once

#include "tensor/cuda/kernel_attention_tiles.h"

/* The dropout seed of the block's head. It must match the CPU's, which uses random_mix(). */
INLINE uint32_t head_seed(uint32_t seed)
{
    uint64_t bits = (uint64_t)seed << 32 | blockIdx.x;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return (uint32_t)(bits ^ (bits >> 31));
}

INLINE BlockSequence block_sequence(const AttentionArgs *op)
{
    BlockSequence sequence = {
        op, op->sequences[blockIdx.x / op->kv_heads], blockIdx.x % op->kv_heads, 0, 0, op->mask};
    UNROLLED
    for (int segment = 0; segment < KV_SEGMENTS; segment++)
        sequence.length += sequence.rows.keys[segment].count;
    sequence.query_heads = sequence.rows.queries.count * op->group;
    sequence.mask.seed = head_seed(sequence.mask.seed);
    return sequence;
}

/* The first of the rows that this warp owns, and how far on its next ones are. */
INLINE uint32_t first_own_row(void)
{
    return blockIdx.y * ATTENTION_BLOCK_ROWS + WARP_INDEX * FRAGMENT_ROWS;
}

INLINE uint32_t own_rows_step(void)
{
    return gridDim.y * ATTENTION_BLOCK_ROWS;
}

/* The keys that any of a warp's query heads sees, if those start at `first`. */
INLINE RowRange keys_seen(const BlockSequence *sequence, uint32_t first)
{
    uint32_t window = sequence->op->window;
    RowRange seen = {0, sequence->length};
    if (window != NON_CAUSAL) {
        seen.first = MAX(query_head_at(sequence, first).position + 1, window) - window;
        seen.count = query_head_at(sequence, first + FRAGMENT_ROWS - 1).position + 1 - seen.first;
    }
    return seen;
}

/* The query heads that see any of a warp's keys, if those start at `first`. */
INLINE RowRange queries_seeing(const BlockSequence *sequence, uint32_t first)
{
    const AttentionArgs *op = sequence->op;
    RowRange query_heads = {0, sequence->query_heads};
    if (op->window != NON_CAUSAL) {
        uint32_t before = sequence->length - sequence->rows.queries.count;
        uint32_t end = MIN(first + FRAGMENT_ROWS - 1 + op->window, sequence->length);
        query_heads.first = (MAX(first, before) - before) * op->group;
        query_heads.count = (MAX(end, before) - before) * op->group - query_heads.first;
    }
    return query_heads;
}

/* The scaled and biased score, or MINUS_INFINITY if the query does not see the key. */
INLINE float score_of(const BlockSequence *sequence, QueryHead query, uint32_t key, float dot)
{
    const AttentionArgs *op = sequence->op;
    int max_distance = (int)op->max_distance;
    int distance = MAX(MIN((int)(query.position - key), max_distance), -max_distance);
    uint32_t bias_at =
        query.head * (2 * op->max_distance + 1) + (uint32_t)(max_distance + distance);
    float score = dot * op->scale + (op->relative_bias ? op->relative_bias[bias_at] : 0);
    bool seen =
        key < sequence->length && (op->window == NON_CAUSAL || query.position - key < op->window);
    return seen ? score : MINUS_INFINITY;
}

INLINE float exp_below(float score, float top)
{
    return score <= MINUS_INFINITY ? 0 : __expf(score - top);
}

INLINE float dropout_of(const BlockSequence *sequence, QueryHead query, uint32_t key)
{
    return dropout_factor(sequence->mask, key * sequence->length + query.position);
}

/* One query head's softmax over the keys so far. */
typedef struct {
    QueryHead query;
    float top;   /* the largest score */
    float total; /* the sum of exp(score - top), over this lane's keys only */
} OnlineSoftmax;

INLINE OnlineSoftmax softmax_start(const BlockSequence *sequence, uint32_t first, uint32_t r)
{
    OnlineSoftmax softmax = {query_head_at(sequence, first + fragment_row(r)), MINUS_INFINITY, 0};
    return softmax;
}

/* Takes in the keys from `first_key` on, and turns their `dots` into exp(score - top). Rescales
 * `sums`, which are over earlier keys, to the new `top`. */
INLINE void warp_softmax_step(const BlockSequence *sequence, OnlineSoftmax softmaxes[2],
                              uint32_t first_key, Pairs *dots, Accumulator *sums)
{
    UNROLLED
    for (uint32_t r = 0; r < 2; r++) {
        OnlineSoftmax *softmax = &softmaxes[r];
        float top = softmax->top;
        UNROLLED
        for (uint32_t n = 0; n < THREAD_PAIRS; n++) {
            float *pair = pair_at(dots, r, n);
            *pair = score_of(sequence, softmax->query, first_key + other_row(n), *pair);
            top = fmaxf(top, *pair);
        }
        top = lanes_combine(top, ROW_LANES, true);
        float rescale = __expf(softmax->top - top);
        softmax->top = top;
        softmax->total *= rescale;
        scale_sums(sums, r, rescale);
        UNROLLED
        for (uint32_t n = 0; n < THREAD_PAIRS; n++) {
            *pair_at(dots, r, n) = exp_below(*pair_at(dots, r, n), top);
            softmax->total += *pair_at(dots, r, n);
        }
    }
}

/* Divides `sums` by the softmaxes' totals, which become those of all lanes. */
INLINE void warp_softmax_end(OnlineSoftmax softmaxes[2], Accumulator *sums)
{
    UNROLLED
    for (uint32_t r = 0; r < 2; r++) {
        softmaxes[r].total = lanes_combine(softmaxes[r].total, ROW_LANES, false);
        scale_sums(sums, r, 1 / softmaxes[r].total);
    }
}

/* The output of the query heads from `first` on, in the columns from `left` on. */
INLINE void warp_attend(const BlockSequence *sequence, uint32_t first, uint32_t left)
{
    const AttentionArgs *op = sequence->op;
    HeadRows queries = {false, first, op->query_stride};
    HeadRows outs = {false, first, op->out_stride};
    OnlineSoftmax softmaxes[] = {softmax_start(sequence, first, 0),
                                 softmax_start(sequence, first, 1)};
    Accumulator sums = {left, {{{{0}}}}};
    RowRange seen = keys_seen(sequence, first);
    for (uint32_t key = seen.first; key < seen.first + seen.count; key += OTHER_ROWS) {
        HeadRows keys = {true, key, op->kv_stride};
        Pairs weights = warp_dots(sequence, op->queries, queries, op->keys, keys);
        warp_softmax_step(sequence, softmaxes, key, &weights, &sums);
        if (op->mask.threshold > 0) {
            UNROLLED
            for (uint32_t n = 0; n < 2 * THREAD_PAIRS; n++)
                *pair_at(&weights, n % 2, n / 2) *=
                    dropout_of(sequence, softmaxes[n % 2].query, key + other_row(n / 2));
        }
        warp_add_weighted(sequence, &sums, &weights, op->values, keys);
    }
    warp_softmax_end(softmaxes, &sums);
    store_sums(sequence, &sums, op->out, outs);
}

KERNEL void attention_kernel(AttentionArgs op)
{
    BlockSequence sequence = block_sequence(&op);
    for (uint32_t first = first_own_row(); first < sequence.query_heads; first += own_rows_step())
        for (uint32_t left = 0; left < op.head_dim; left += SPAN)
            warp_attend(&sequence, first, left);
}

/* What the first backward kernel leaves for the second, for each query head. */
typedef struct {
    float logsumexp; /* of the scores */
    float mean;      /* the weighted mean of the weights' gradients, which is d_out · out */
} SoftmaxStats;

INLINE SoftmaxStats *stats_of(const AttentionArgs *op, QueryHead query)
{
    return (SoftmaxStats *)op->softmax_stats + (size_t)query.row * op->kv_heads * op->group +
           query.head;
}

/* SoftmaxStats.mean, of one of the thread's two own rows. */
INLINE float warp_mean_gradient(const BlockSequence *sequence, HeadRows outs, uint32_t r)
{
    const AttentionArgs *op = sequence->op;
    size_t head = head_offset(sequence, outs, fragment_row(r));
    float sum = 0;
    UNROLLED_BY_4
    for (uint32_t c = LANE % ROW_LANES; c < op->head_dim; c += ROW_LANES)
        sum += op->d_out[head + c] * op->out[head + c];
    return lanes_combine(sum, ROW_LANES, false);
}

/* The gradient of query · key. `weight` is before dropout, and `dot` is d_out · value. */
INLINE float pair_gradient(const AttentionArgs *op, float weight, float dropout, float dot,
                           float mean)
{
    return weight * (dropout * dot - mean) * op->scale;
}

/* A query's gradient is linear in its weights, so the online softmax serves it as it serves the
 * output, in one pass over the keys. */
INLINE void warp_d_queries(const BlockSequence *sequence, uint32_t first, uint32_t left)
{
    const AttentionArgs *op = sequence->op;
    HeadRows queries = {false, first, op->query_stride};
    HeadRows outs = {false, first, op->out_stride};
    OnlineSoftmax softmaxes[] = {softmax_start(sequence, first, 0),
                                 softmax_start(sequence, first, 1)};
    const float means[] = {warp_mean_gradient(sequence, outs, 0),
                           warp_mean_gradient(sequence, outs, 1)};
    Accumulator sums = {left, {{{{0}}}}};
    RowRange seen = keys_seen(sequence, first);
    for (uint32_t key = seen.first; key < seen.first + seen.count; key += OTHER_ROWS) {
        HeadRows keys = {true, key, op->kv_stride};
        Pairs weights = warp_dots(sequence, op->queries, queries, op->keys, keys);
        Pairs gradients = warp_dots(sequence, op->d_out, outs, op->values, keys);
        warp_softmax_step(sequence, softmaxes, key, &weights, &sums);
        UNROLLED
        for (uint32_t n = 0; n < 2 * THREAD_PAIRS; n++) {
            float *gradient = pair_at(&gradients, n % 2, n / 2);
            float dropout = dropout_of(sequence, softmaxes[n % 2].query, key + other_row(n / 2));
            *gradient = pair_gradient(op, *pair_at(&weights, n % 2, n / 2), dropout, *gradient,
                                      means[n % 2]);
        }
        warp_add_weighted(sequence, &sums, &gradients, op->keys, keys);
    }
    warp_softmax_end(softmaxes, &sums);
    store_sums(sequence, &sums, op->d_queries, queries);
    UNROLLED
    for (uint32_t r = 0; r < 2; r++) {
        SoftmaxStats stats = {softmaxes[r].top + logf(softmaxes[r].total), means[r]};
        if (LANE % ROW_LANES == 0 && first + fragment_row(r) < sequence->query_heads)
            *stats_of(op, softmaxes[r].query) = stats;
    }
}

KERNEL void attention_d_queries_kernel(AttentionArgs op)
{
    BlockSequence sequence = block_sequence(&op);
    for (uint32_t first = first_own_row(); first < sequence.query_heads; first += own_rows_step())
        for (uint32_t left = 0; left < op.head_dim; left += SPAN)
            warp_d_queries(&sequence, first, left);
}

/* The gradients of the keys from `first` on and of their values, in the columns from `left` on. */
INLINE void warp_d_keys(const BlockSequence *sequence, uint32_t first, uint32_t left)
{
    const AttentionArgs *op = sequence->op;
    HeadRows keys = {true, first, op->kv_stride};
    Accumulator d_keys = {left, {{{{0}}}}};
    Accumulator d_values = d_keys;
    RowRange seeing = queries_seeing(sequence, first);
    for (uint32_t at = seeing.first; at < seeing.first + seeing.count; at += OTHER_ROWS) {
        HeadRows queries = {false, at, op->query_stride};
        HeadRows outs = {false, at, op->out_stride};
        Pairs weights = warp_dots(sequence, op->keys, keys, op->queries, queries);
        Pairs gradients = warp_dots(sequence, op->values, keys, op->d_out, outs);
        UNROLLED
        for (uint32_t n = 0; n < 2 * THREAD_PAIRS; n++) {
            QueryHead query = query_head_at(sequence, at + other_row(n / 2));
            SoftmaxStats stats = *stats_of(op, query);
            uint32_t key = first + fragment_row(n % 2);
            float *weight = pair_at(&weights, n % 2, n / 2);
            float *gradient = pair_at(&gradients, n % 2, n / 2);
            float undropped = exp_below(score_of(sequence, query, key, *weight), stats.logsumexp);
            if (at + other_row(n / 2) >= sequence->query_heads)
                undropped = 0;
            float dropout = dropout_of(sequence, query, key);
            *weight = undropped * dropout;
            *gradient = pair_gradient(op, undropped, dropout, *gradient, stats.mean);
        }
        warp_add_weighted(sequence, &d_values, &weights, op->d_out, outs);
        warp_add_weighted(sequence, &d_keys, &gradients, op->queries, queries);
    }
    store_sums(sequence, &d_keys, op->d_keys, keys);
    store_sums(sequence, &d_values, op->d_values, keys);
}

KERNEL void attention_d_keys_kernel(AttentionArgs op)
{
    BlockSequence sequence = block_sequence(&op);
    for (uint32_t first = first_own_row(); first < sequence.length; first += own_rows_step())
        for (uint32_t left = 0; left < op.head_dim; left += SPAN)
            warp_d_keys(&sequence, first, left);
}
