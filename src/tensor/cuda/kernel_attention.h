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

/* The query head and the key of a thread's n-th pair with its own row `r`. */
typedef struct {
    QueryHead query;
    uint32_t key;
    bool exists; /* the other row is within the sequence */
} Pair;

INLINE Pair pair_of(const BlockSequence *sequence, HeadRows own, HeadRows others, uint32_t r,
                    uint32_t n)
{
    uint32_t mine = own.first + fragment_row(r);
    uint32_t other = others.first + other_row(n);
    Pair pair = {query_head_at(sequence, own.are_keys ? other : mine), own.are_keys ? mine : other,
                 other < (own.are_keys ? sequence->query_heads : sequence->length)};
    return pair;
}

/* The scaled and biased scores, with MINUS_INFINITY where the query does not see the key. */
INLINE Pairs warp_scores(const BlockSequence *sequence, HeadRows own, HeadRows others)
{
    const AttentionArgs *op = sequence->op;
    Pairs scores = own.are_keys ? warp_dots(sequence, op->keys, own, op->queries, others)
                                : warp_dots(sequence, op->queries, own, op->keys, others);
    UNROLLED
    for (uint32_t n = 0; n < 2 * THREAD_PAIRS; n++) {
        Pair pair = pair_of(sequence, own, others, n % 2, n / 2);
        bool seen = op->window == NON_CAUSAL || pair.query.position - pair.key < op->window;
        float *score = pair_at(&scores, n % 2, n / 2);
        *score = pair.exists && seen ? *score * op->scale : MINUS_INFINITY;
    }
    if (!op->relative_bias)
        return scores;
    int most = (int)op->max_distance;
    UNROLLED
    for (uint32_t n = 0; n < 2 * THREAD_PAIRS; n++) {
        Pair pair = pair_of(sequence, own, others, n % 2, n / 2);
        int distance = MAX(MIN((int)(pair.query.position - pair.key), most), -most);
        *pair_at(&scores, n % 2, n / 2) +=
            op->relative_bias[(int)pair.query.head * (2 * most + 1) + most + distance];
    }
    return scores;
}

/* Multiplies each pair's number as dropout multiplies its weight. */
INLINE void apply_dropout(const BlockSequence *sequence, Pairs *pairs, HeadRows own,
                          HeadRows others)
{
    if (sequence->mask.threshold == 0)
        return;
    UNROLLED
    for (uint32_t n = 0; n < 2 * THREAD_PAIRS; n++) {
        Pair pair = pair_of(sequence, own, others, n % 2, n / 2);
        *pair_at(pairs, n % 2, n / 2) *=
            dropout_factor(sequence->mask, pair.key * sequence->length + pair.query.position);
    }
}

/* exp(score - top), which is 0 for an unseen key even if no key has been seen yet. */
INLINE float exp_below(float score, float top)
{
    return __expf(score - fmaxf(top, MINUS_INFINITY / 2));
}

/* The softmax of each of a thread's two query heads, over the keys so far. */
typedef struct {
    float top[2];   /* the largest score */
    float total[2]; /* the sum of exp(score - top), over this lane's keys only */
} OnlineSoftmax;

/* Takes in more keys, and turns their `scores` into exp(score - top). Rescales `sums`, which are
 * over earlier keys, to the new `top`. */
INLINE void warp_softmax_step(OnlineSoftmax *softmax, Pairs *scores, Accumulator *sums)
{
    UNROLLED
    for (uint32_t r = 0; r < 2; r++) {
        float top = softmax->top[r];
        UNROLLED
        for (uint32_t n = 0; n < THREAD_PAIRS; n++)
            top = fmaxf(top, *pair_at(scores, r, n));
        top = lanes_combine(top, ROW_LANES, true);
        float rescale = __expf(softmax->top[r] - top);
        softmax->top[r] = top;
        softmax->total[r] *= rescale;
        scale_sums(sums, r, rescale);
        UNROLLED
        for (uint32_t n = 0; n < THREAD_PAIRS; n++) {
            *pair_at(scores, r, n) = exp_below(*pair_at(scores, r, n), top);
            softmax->total[r] += *pair_at(scores, r, n);
        }
    }
}

/* Divides `sums` by the softmax's totals, which become those of all lanes. */
INLINE void warp_softmax_end(OnlineSoftmax *softmax, Accumulator *sums)
{
    UNROLLED
    for (uint32_t r = 0; r < 2; r++) {
        softmax->total[r] = lanes_combine(softmax->total[r], ROW_LANES, false);
        scale_sums(sums, r, 1 / softmax->total[r]);
    }
}

/* The output of the query heads from `first` on, in the columns from `left` on. */
INLINE void warp_attend(const BlockSequence *sequence, uint32_t first, uint32_t left)
{
    const AttentionArgs *op = sequence->op;
    HeadRows queries = {false, first, op->query_stride};
    HeadRows outs = {false, first, op->out_stride};
    OnlineSoftmax softmax = {{MINUS_INFINITY, MINUS_INFINITY}, {0, 0}};
    Accumulator sums = {left, {{{{0}}}}};
    RowRange seen = keys_seen(sequence, first);
    for (uint32_t key = seen.first; key < seen.first + seen.count; key += OTHER_ROWS) {
        HeadRows keys = {true, key, op->kv_stride};
        Pairs weights = warp_scores(sequence, queries, keys);
        warp_softmax_step(&softmax, &weights, &sums);
        apply_dropout(sequence, &weights, queries, keys);
        warp_add_weighted(sequence, &sums, &weights, op->values, keys);
    }
    warp_softmax_end(&softmax, &sums);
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
    float sum = 0;
    for (uint32_t first = LANE % ROW_LANES; first < op->head_dim; first += COLUMNS_AT_ONCE) {
        HeadColumns d_out = head_columns(sequence, op->d_out, outs, fragment_row(r), first);
        HeadColumns out = head_columns(sequence, op->out, outs, fragment_row(r), first);
        UNROLLED
        for (int c = 0; c < COLUMNS_AT_ONCE; c += ROW_LANES)
            sum += column_at(d_out, c) * column_at(out, c);
    }
    return lanes_combine(sum, ROW_LANES, false);
}

/* The gradient of query · key. `weight` is the one before dropout, and `d_weight` its gradient. */
INLINE float dot_gradient(const AttentionArgs *op, float weight, float d_weight, float mean)
{
    return weight * (d_weight - mean) * op->scale;
}

/* A query's gradient is linear in its weights, so the online softmax serves it as it serves the
 * output, in one pass over the keys. */
INLINE void warp_d_queries(const BlockSequence *sequence, uint32_t first, uint32_t left)
{
    const AttentionArgs *op = sequence->op;
    HeadRows queries = {false, first, op->query_stride};
    HeadRows outs = {false, first, op->out_stride};
    OnlineSoftmax softmax = {{MINUS_INFINITY, MINUS_INFINITY}, {0, 0}};
    const float means[] = {warp_mean_gradient(sequence, outs, 0),
                           warp_mean_gradient(sequence, outs, 1)};
    Accumulator sums = {left, {{{{0}}}}};
    RowRange seen = keys_seen(sequence, first);
    for (uint32_t key = seen.first; key < seen.first + seen.count; key += OTHER_ROWS) {
        HeadRows keys = {true, key, op->kv_stride};
        Pairs weights = warp_scores(sequence, queries, keys);
        Pairs gradients = warp_dots(sequence, op->d_out, outs, op->values, keys);
        warp_softmax_step(&softmax, &weights, &sums);
        apply_dropout(sequence, &gradients, queries, keys);
        UNROLLED
        for (uint32_t n = 0; n < 2 * THREAD_PAIRS; n++) {
            float *gradient = pair_at(&gradients, n % 2, n / 2);
            *gradient = dot_gradient(op, *pair_at(&weights, n % 2, n / 2), *gradient, means[n % 2]);
        }
        warp_add_weighted(sequence, &sums, &gradients, op->keys, keys);
    }
    warp_softmax_end(&softmax, &sums);
    store_sums(sequence, &sums, op->d_queries, queries);
    UNROLLED
    for (uint32_t r = 0; r < 2; r++) {
        SoftmaxStats stats = {softmax.top[r] + logf(softmax.total[r]), means[r]};
        if (LANE % ROW_LANES == 0 && first + fragment_row(r) < sequence->query_heads)
            *stats_of(op, query_head_at(sequence, first + fragment_row(r))) = stats;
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
        Pairs weights = warp_scores(sequence, keys, queries);
        Pairs gradients = warp_dots(sequence, op->values, keys, op->d_out, outs);
        apply_dropout(sequence, &gradients, keys, queries);
        UNROLLED
        for (uint32_t n = 0; n < 2 * THREAD_PAIRS; n++) {
            SoftmaxStats stats = *stats_of(op, query_head_at(sequence, at + other_row(n / 2)));
            float *weight = pair_at(&weights, n % 2, n / 2);
            float *gradient = pair_at(&gradients, n % 2, n / 2);
            *weight = fminf(exp_below(*weight, stats.logsumexp), 1);
            *gradient = dot_gradient(op, *weight, *gradient, stats.mean);
        }
        apply_dropout(sequence, &weights, keys, queries);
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
