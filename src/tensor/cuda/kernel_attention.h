/* The CUDA kernels for attention. As in FlashAttention, they go through the keys a tile at a time
 * with an online softmax, and never store a sequence's scores.
 *
 * The unit of work is a QueryHead: one head of one query. These go through a group's heads for one
 * token and then for the next, so that a single new token fills several lanes. The backward pass is
 * two kernels, of which one owns queries and the other keys. Both recompute the weights. */
#pragma once

#include "tensor/cuda/kernel_attention_tiles.h"

/* The sequence and key-value head that a block works on. */
typedef struct {
    AttentionSequence rows;
    uint32_t head;
    uint32_t length;      /* the number of keys */
    uint32_t query_heads; /* the number of queries, times the heads in the group */
    DropoutMask mask;
} BlockSequence;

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
    BlockSequence sequence = {op->sequences[blockIdx.x / op->kv_heads], blockIdx.x % op->kv_heads,
                              0, 0, op->mask};
    UNROLLED
    for (int segment = 0; segment < KV_SEGMENTS; segment++)
        sequence.length += sequence.rows.keys[segment].count;
    sequence.query_heads = sequence.rows.queries.count * op->group;
    sequence.mask.seed = head_seed(sequence.mask.seed);
    return sequence;
}

typedef struct {
    uint32_t row, head;
    uint32_t position; /* among the keys */
} QueryHead;

INLINE QueryHead query_head_at(const AttentionArgs *op, const BlockSequence *sequence,
                               uint32_t index)
{
    uint32_t token = index / op->group;
    QueryHead query = {index < sequence->query_heads ? sequence->rows.queries.first + token
                                                     : NO_ROW,
                       sequence->head * op->group + index % op->group,
                       sequence->length - sequence->rows.queries.count + token};
    return query;
}

/* These two fill shared memory with where the WARP rows from `first` on lie. */
INLINE void block_locate_queries(QueryHead query_heads[WARP], HeadLocation locations[WARP],
                                 const AttentionArgs *op, const BlockSequence *sequence,
                                 uint32_t first)
{
    __syncthreads();
    if (WARP_INDEX == 0) {
        query_heads[LANE] = query_head_at(op, sequence, first + LANE);
        locations[LANE].row = query_heads[LANE].row;
        locations[LANE].column = query_heads[LANE].head * op->head_dim;
    }
    __syncthreads();
}

INLINE void block_locate_keys(HeadLocation locations[WARP], const AttentionArgs *op,
                              const BlockSequence *sequence, uint32_t first)
{
    HeadLocation location = {NO_ROW, sequence->head * op->head_dim};
    uint32_t before = 0;
    UNROLLED
    for (int segment = 0; segment < KV_SEGMENTS; segment++) {
        if (first + LANE - before < sequence->rows.keys[segment].count)
            location.row = sequence->rows.keys[segment].first + first + LANE - before;
        before += sequence->rows.keys[segment].count;
    }
    __syncthreads();
    if (WARP_INDEX == 0)
        locations[LANE] = location;
    __syncthreads();
}

/* The keys that any of the WARP query heads from `first` on sees. */
INLINE RowRange keys_seen(const AttentionArgs *op, const BlockSequence *sequence, uint32_t first)
{
    RowRange seen = {0, sequence->length};
    if (op->window != NON_CAUSAL) {
        seen.first = MAX(query_head_at(op, sequence, first).position + 1, op->window) - op->window;
        seen.count =
            query_head_at(op, sequence, MIN(first + WARP, sequence->query_heads) - 1).position + 1 -
            seen.first;
    }
    return seen;
}

/* The scaled and biased score, or MINUS_INFINITY if the query does not see the key. */
INLINE float score_of(const AttentionArgs *op, const BlockSequence *sequence, QueryHead query,
                      uint32_t key, float dot)
{
    int distance = (int)(query.position - key);
    int max_distance = (int)op->max_distance;
    if (query.row == NO_ROW || key >= sequence->length ||
        (op->window != NON_CAUSAL && query.position - key >= op->window))
        return MINUS_INFINITY;
    if (!op->relative_bias)
        return dot * op->scale;
    const float *middle =
        op->relative_bias + (size_t)query.head * (2 * op->max_distance + 1) + max_distance;
    return dot * op->scale + middle[MAX(MIN(distance, max_distance), -max_distance)];
}

INLINE float exp_below(float score, float top)
{
    return score <= MINUS_INFINITY ? 0 : expf(score - top);
}

INLINE float dropout_of(const BlockSequence *sequence, QueryHead query, uint32_t key)
{
    return dropout_factor(sequence->mask, key * sequence->length + query.position);
}

INLINE HeadTile head_tile(const float *data, uint32_t stride, const HeadLocation *locations)
{
    HeadTile heads = {data, stride, locations};
    return heads;
}

/* Where the block's current queries and keys lie; kept in shared memory. */
typedef struct {
    QueryHead query_heads[WARP];
    HeadLocation queries[WARP], keys[WARP];
} SharedRows;

/* A softmax over the keys so far: the largest score, and the sum of exp(score - top). */
typedef struct {
    float top, total;
} OnlineSoftmax;

/* Goes through the keys for the block's current queries. With `sums`, it also accumulates the
 * weighted values, for the columns from `left` on. */
INLINE OnlineSoftmax block_scan_keys(const AttentionArgs *op, const BlockSequence *sequence,
                                     SharedRows *shared, RowRange seen, Accumulator *sums,
                                     uint32_t left)
{
    OnlineSoftmax softmax = {MINUS_INFINITY, 0};
    QueryHead query = shared->query_heads[LANE];
    for (uint32_t first = seen.first; first < seen.first + seen.count; first += WARP) {
        block_locate_keys(shared->keys, op, sequence, first);
        float weights[OTHERS];
        block_dots(head_tile(op->queries, op->query_stride, shared->queries),
                   head_tile(op->keys, op->kv_stride, shared->keys), op->head_dim, weights);
        float top = softmax.top;
        UNROLLED
        for (uint32_t i = 0; i < OTHERS; i++) {
            weights[i] = score_of(op, sequence, query, first + other_row(i), weights[i]);
            top = fmaxf(top, weights[i]);
        }
        top = block_lane_combine(top, true);
        float rescale = expf(softmax.top - top);
        softmax.top = top;
        softmax.total *= rescale;
        UNROLLED
        for (uint32_t i = 0; i < OTHERS; i++) {
            weights[i] = exp_below(weights[i], top);
            softmax.total += weights[i];
            weights[i] *= dropout_of(sequence, query, first + other_row(i));
        }
        if (sums)
            block_add_weighted(sums, rescale, weights,
                               head_tile(op->values, op->kv_stride, shared->keys), left,
                               op->head_dim);
    }
    softmax.total = block_lane_sum(softmax.total);
    return softmax;
}

KERNEL void attention_kernel(AttentionArgs op)
{
    __shared__ SharedRows shared;
    BlockSequence sequence = block_sequence(&op);
    for (uint32_t first = blockIdx.y * WARP; first < sequence.query_heads;
         first += gridDim.y * WARP) {
        block_locate_queries(shared.query_heads, shared.queries, &op, &sequence, first);
        for (uint32_t left = 0; left < op.head_dim; left += SPAN) {
            Accumulator sums = {{{0}}};
            OnlineSoftmax softmax = block_scan_keys(&op, &sequence, &shared,
                                                    keys_seen(&op, &sequence, first), &sums, left);
            store_sums(&sums, 1 / softmax.total, op.out, op.out_stride, shared.queries[LANE], left,
                       op.head_dim);
        }
    }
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

/* On entry `weight` is query · key and `gradient` is d_out · value. On return they are the
 * attention weight after dropout, and the gradient of query · key. */
INLINE void pair_backward(const AttentionArgs *op, const BlockSequence *sequence, QueryHead query,
                          SoftmaxStats stats, uint32_t key, float *weight, float *gradient)
{
    float undropped = exp_below(score_of(op, sequence, query, key, *weight), stats.logsumexp);
    *weight = undropped * dropout_of(sequence, query, key);
    *gradient = (*weight * *gradient - undropped * stats.mean) * op->scale;
}

KERNEL void attention_d_queries_kernel(AttentionArgs op)
{
    __shared__ SharedRows shared;
    BlockSequence sequence = block_sequence(&op);
    HeadTile d_out = head_tile(op.d_out, op.out_stride, shared.queries);
    HeadTile keys = head_tile(op.keys, op.kv_stride, shared.keys);
    for (uint32_t first = blockIdx.y * WARP; first < sequence.query_heads;
         first += gridDim.y * WARP) {
        block_locate_queries(shared.query_heads, shared.queries, &op, &sequence, first);
        QueryHead query = shared.query_heads[LANE];
        RowRange seen = keys_seen(&op, &sequence, first);
        OnlineSoftmax softmax = block_scan_keys(&op, &sequence, &shared, seen, NULL, 0);
        float mean = 0;
        for (uint32_t c = WARP_INDEX; c < op.head_dim; c += WARPS)
            mean += head_element(d_out, LANE, c, op.head_dim) *
                    head_element(head_tile(op.out, op.out_stride, shared.queries), LANE, c,
                                 op.head_dim);
        SoftmaxStats stats = {softmax.top + logf(softmax.total), block_lane_sum(mean)};
        if (WARP_INDEX == 0 && query.row != NO_ROW)
            *stats_of(&op, query) = stats;
        for (uint32_t left = 0; left < op.head_dim; left += SPAN) {
            Accumulator sums = {{{0}}};
            for (uint32_t key = seen.first; key < seen.first + seen.count; key += WARP) {
                block_locate_keys(shared.keys, &op, &sequence, key);
                float weights[OTHERS];
                float gradients[OTHERS];
                block_dots(head_tile(op.queries, op.query_stride, shared.queries), keys,
                           op.head_dim, weights);
                block_dots(d_out, head_tile(op.values, op.kv_stride, shared.keys), op.head_dim,
                           gradients);
                UNROLLED
                for (uint32_t i = 0; i < OTHERS; i++)
                    pair_backward(&op, &sequence, query, stats, key + other_row(i), &weights[i],
                                  &gradients[i]);
                block_add_weighted(&sums, 1, gradients, keys, left, op.head_dim);
            }
            store_sums(&sums, 1, op.d_queries, op.query_stride, shared.queries[LANE], left,
                       op.head_dim);
        }
    }
}

/* The query heads that see any of the WARP keys from `first` on. */
INLINE RowRange queries_seeing(const AttentionArgs *op, const BlockSequence *sequence,
                               uint32_t first)
{
    RowRange query_heads = {0, sequence->query_heads};
    if (op->window != NON_CAUSAL) {
        uint32_t before = sequence->length - sequence->rows.queries.count;
        uint32_t end = MIN(first + WARP - 1 + op->window, sequence->length);
        query_heads.first = (MAX(first, before) - before) * op->group;
        query_heads.count = (MAX(end, before) - before) * op->group - query_heads.first;
    }
    return query_heads;
}

KERNEL void attention_d_keys_kernel(AttentionArgs op)
{
    __shared__ SharedRows shared;
    BlockSequence sequence = block_sequence(&op);
    HeadTile queries = head_tile(op.queries, op.query_stride, shared.queries);
    HeadTile d_out = head_tile(op.d_out, op.out_stride, shared.queries);
    for (uint32_t first = blockIdx.y * WARP; first < sequence.length; first += gridDim.y * WARP) {
        block_locate_keys(shared.keys, &op, &sequence, first);
        RowRange query_heads = queries_seeing(&op, &sequence, first);
        for (uint32_t left = 0; left < op.head_dim; left += SPAN) {
            Accumulator d_keys = {{{0}}};
            Accumulator d_values = {{{0}}};
            for (uint32_t at = query_heads.first; at < query_heads.first + query_heads.count;
                 at += WARP) {
                block_locate_queries(shared.query_heads, shared.queries, &op, &sequence, at);
                float weights[OTHERS];
                float gradients[OTHERS];
                block_dots(head_tile(op.keys, op.kv_stride, shared.keys), queries, op.head_dim,
                           weights);
                block_dots(head_tile(op.values, op.kv_stride, shared.keys), d_out, op.head_dim,
                           gradients);
                UNROLLED
                for (uint32_t i = 0; i < OTHERS; i++) {
                    QueryHead query = shared.query_heads[other_row(i)];
                    SoftmaxStats none = {0, 0};
                    pair_backward(&op, &sequence, query,
                                  query.row == NO_ROW ? none : *stats_of(&op, query), first + LANE,
                                  &weights[i], &gradients[i]);
                }
                block_add_weighted(&d_values, 1, weights, d_out, left, op.head_dim);
                block_add_weighted(&d_keys, 1, gradients, queries, left, op.head_dim);
            }
            store_sums(&d_keys, 1, op.d_keys, op.kv_stride, shared.keys[LANE], left, op.head_dim);
            store_sums(&d_values, 1, op.d_values, op.kv_stride, shared.keys[LANE], left,
                       op.head_dim);
        }
    }
}
