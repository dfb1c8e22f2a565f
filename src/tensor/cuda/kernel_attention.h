/* Attention, without ever holding a sequence's scores. A "reader" is one head of one query: they go
 * through a group's heads for one token and then for the next, so that a single new token fills
 * several lanes. Going backward, one kernel owns readers and another keys, and both make the
 * weights again. */
#pragma once

#include "tensor/cuda/kernel_attention_tiles.h"

/* The sequence and head of keys that a block works on. */
typedef struct {
    AttentionSequence strand;
    uint32_t head, length, readers;
    DropoutMask mask;
} Sequence;

/* As random_mix(). */
INLINE uint32_t head_seed(uint32_t seed)
{
    uint64_t bits = (uint64_t)seed << 32 | blockIdx.x;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return (uint32_t)(bits ^ (bits >> 31));
}

INLINE Sequence own_sequence(const AttendedRows *op)
{
    uint32_t number = blockIdx.x / op->key_heads;
    Sequence own = {{{0, 0}, {{0, 0}, {0, 0}, {0, 0}}}, blockIdx.x % op->key_heads, 0, 0, op->mask};
    if (op->starts) {
        own.strand.queries.first = op->starts[number];
        own.strand.queries.count = op->starts[number + 1] - op->starts[number];
        own.strand.keys[0] = own.strand.queries;
    } else {
        own.strand = op->strands[number];
    }
    UNROLLED
    for (int run = 0; run < KV_SEGMENTS; run++)
        own.length += own.strand.keys[run].count;
    own.readers = own.strand.queries.count * op->group;
    own.mask.seed = head_seed(own.mask.seed);
    return own;
}

typedef struct {
    uint32_t row, head;
    uint32_t position; /* among the keys */
} Reader;

INLINE Reader reader_at(const AttendedRows *op, const Sequence *own, uint32_t index)
{
    uint32_t token = index / op->group;
    Reader reader = {index < own->readers ? own->strand.queries.first + token : NO_ROW,
                     own->head * op->group + index % op->group,
                     own->length - own->strand.queries.count + token};
    return reader;
}

INLINE void block_place_readers(Reader readers[WARP], Place places[WARP], const AttendedRows *op,
                                const Sequence *own, uint32_t first)
{
    __syncthreads();
    if (OWN_WARP == 0) {
        readers[LANE] = reader_at(op, own, first + LANE);
        places[LANE].row = readers[LANE].row;
        places[LANE].column = readers[LANE].head * op->width;
    }
    __syncthreads();
}

INLINE void block_place_keys(Place places[WARP], const AttendedRows *op, const Sequence *own,
                             uint32_t first)
{
    Place place = {NO_ROW, own->head * op->width};
    uint32_t before = 0;
    UNROLLED
    for (int run = 0; run < KV_SEGMENTS; run++) {
        if (first + LANE - before < own->strand.keys[run].count)
            place.row = own->strand.keys[run].first + first + LANE - before;
        before += own->strand.keys[run].count;
    }
    __syncthreads();
    if (OWN_WARP == 0)
        places[LANE] = place;
    __syncthreads();
}

/* The keys that any of the readers from `first` on sees. */
INLINE RowRange keys_seen(const AttendedRows *op, const Sequence *own, uint32_t first)
{
    RowRange seen = {0, own->length};
    if (op->window != NON_CAUSAL) {
        seen.first = MAX(reader_at(op, own, first).position + 1, op->window) - op->window;
        seen.count =
            reader_at(op, own, MIN(first + WARP, own->readers) - 1).position + 1 - seen.first;
    }
    return seen;
}

/* LOWEST where the reader does not see the key. */
INLINE float score_of(const AttendedRows *op, const Sequence *own, Reader reader, uint32_t key,
                      float dot)
{
    int distance = (int)(reader.position - key);
    int reach = (int)op->reach;
    if (reader.row == NO_ROW || key >= own->length ||
        (op->window != NON_CAUSAL && reader.position - key >= op->window))
        return LOWEST;
    if (!op->distances)
        return dot * op->scale;
    const float *middle = op->distances + (size_t)reader.head * (2 * op->reach + 1) + reach;
    return dot * op->scale + middle[MAX(MIN(distance, reach), -reach)];
}

INLINE float power_of(float score, float top)
{
    return score <= LOWEST ? 0 : expf(score - top);
}

INLINE float dropout_of(const Sequence *own, Reader reader, uint32_t key)
{
    return mask_factor(own->mask, key * own->length + reader.position);
}

INLINE Heads heads_of(const float *cells, uint32_t stride, const Place *places)
{
    Heads heads = {cells, stride, places};
    return heads;
}

/* What a block keeps in shared memory about the rows that it has in hand. */
typedef struct {
    Reader readers[WARP];
    Place queries[WARP], keys[WARP];
} Hand;

/* A softmax as far as it has gone: the largest score, and the sum of the powers below that. */
typedef struct {
    float top, total;
} Softmax;

/* Goes through the keys for the readers in hand. With `sums`, it also adds up the values. */
INLINE Softmax block_read_keys(const AttendedRows *op, const Sequence *own, Hand *hand,
                               RowRange seen, Sums *sums, uint32_t left)
{
    Softmax softmax = {LOWEST, 0};
    Reader reader = hand->readers[LANE];
    for (uint32_t first = seen.first; first < seen.first + seen.count; first += WARP) {
        block_place_keys(hand->keys, op, own, first);
        float weights[OTHERS];
        block_dots(heads_of(op->queries, op->query_row, hand->queries),
                   heads_of(op->keys, op->key_row, hand->keys), op->width, weights);
        float top = softmax.top;
        UNROLLED
        for (uint32_t i = 0; i < OTHERS; i++) {
            weights[i] = score_of(op, own, reader, first + other_row(i), weights[i]);
            top = fmaxf(top, weights[i]);
        }
        top = block_lane_combine(top, true);
        float keep = expf(softmax.top - top);
        softmax.top = top;
        softmax.total *= keep;
        UNROLLED
        for (uint32_t i = 0; i < OTHERS; i++) {
            weights[i] = power_of(weights[i], top);
            softmax.total += weights[i];
            weights[i] *= dropout_of(own, reader, first + other_row(i));
        }
        if (sums)
            block_add_weighted(sums, keep, weights, heads_of(op->values, op->key_row, hand->keys),
                               left, op->width);
    }
    softmax.total = block_lane_sum(softmax.total);
    return softmax;
}

KERNEL void attend_rows(AttendedRows op)
{
    __shared__ Hand hand;
    Sequence own = own_sequence(&op);
    for (uint32_t first = blockIdx.y * WARP; first < own.readers; first += gridDim.y * WARP) {
        block_place_readers(hand.readers, hand.queries, &op, &own, first);
        for (uint32_t left = 0; left < op.width; left += SPAN) {
            Sums sums = {{{0}}};
            Softmax softmax =
                block_read_keys(&op, &own, &hand, keys_seen(&op, &own, first), &sums, left);
            store_sums(&sums, 1 / softmax.total, op.out, op.out_row, hand.queries[LANE], left,
                       op.width);
        }
    }
}

/* What the first backward kernel leaves for the second. */
typedef struct {
    float logarithm; /* of the sum of the exponentials of a reader's scores */
    float mean;      /* of the gradients of its weights, by those weights */
} Note;

INLINE Note *note_of(const AttendedRows *op, Reader reader)
{
    return (Note *)op->notes + (size_t)reader.row * op->key_heads * op->group + reader.head;
}

/* Turns a query · key into the weight after dropout, and of_out · value into the gradient of the
 * first. */
INLINE void pair_backward(const AttendedRows *op, const Sequence *own, Reader reader, Note note,
                          uint32_t key, float *weight, float *gradient)
{
    float whole = power_of(score_of(op, own, reader, key, *weight), note.logarithm);
    *weight = whole * dropout_of(own, reader, key);
    *gradient = (*weight * *gradient - whole * note.mean) * op->scale;
}

KERNEL void attend_back_to_queries(AttendedRows op)
{
    __shared__ Hand hand;
    Sequence own = own_sequence(&op);
    Heads of_out = heads_of(op.of_out, op.out_row, hand.queries);
    Heads keys = heads_of(op.keys, op.key_row, hand.keys);
    for (uint32_t first = blockIdx.y * WARP; first < own.readers; first += gridDim.y * WARP) {
        block_place_readers(hand.readers, hand.queries, &op, &own, first);
        Reader reader = hand.readers[LANE];
        RowRange seen = keys_seen(&op, &own, first);
        Softmax softmax = block_read_keys(&op, &own, &hand, seen, NULL, 0);
        float mean = 0;
        for (uint32_t c = OWN_WARP; c < op.width; c += WARPS)
            mean += head_cell(of_out, LANE, c, op.width) *
                    head_cell(heads_of(op.out, op.out_row, hand.queries), LANE, c, op.width);
        Note note = {softmax.top + logf(softmax.total), block_lane_sum(mean)};
        if (OWN_WARP == 0 && reader.row != NO_ROW)
            *note_of(&op, reader) = note;
        for (uint32_t left = 0; left < op.width; left += SPAN) {
            Sums sums = {{{0}}};
            for (uint32_t key = seen.first; key < seen.first + seen.count; key += WARP) {
                block_place_keys(hand.keys, &op, &own, key);
                float weights[OTHERS];
                float gradients[OTHERS];
                block_dots(heads_of(op.queries, op.query_row, hand.queries), keys, op.width,
                           weights);
                block_dots(of_out, heads_of(op.values, op.key_row, hand.keys), op.width, gradients);
                UNROLLED
                for (uint32_t i = 0; i < OTHERS; i++)
                    pair_backward(&op, &own, reader, note, key + other_row(i), &weights[i],
                                  &gradients[i]);
                block_add_weighted(&sums, 1, gradients, keys, left, op.width);
            }
            store_sums(&sums, 1, op.of_queries, op.query_row, hand.queries[LANE], left, op.width);
        }
    }
}

/* The readers that see any of the keys from `first` on. */
INLINE RowRange readers_of(const AttendedRows *op, const Sequence *own, uint32_t first)
{
    RowRange readers = {0, own->readers};
    if (op->window != NON_CAUSAL) {
        uint32_t before = own->length - own->strand.queries.count;
        uint32_t end = MIN(first + WARP - 1 + op->window, own->length);
        readers.first = (MAX(first, before) - before) * op->group;
        readers.count = (MAX(end, before) - before) * op->group - readers.first;
    }
    return readers;
}

KERNEL void attend_back_to_keys(AttendedRows op)
{
    __shared__ Hand hand;
    Sequence own = own_sequence(&op);
    Heads queries = heads_of(op.queries, op.query_row, hand.queries);
    Heads of_out = heads_of(op.of_out, op.out_row, hand.queries);
    for (uint32_t first = blockIdx.y * WARP; first < own.length; first += gridDim.y * WARP) {
        block_place_keys(hand.keys, &op, &own, first);
        RowRange readers = readers_of(&op, &own, first);
        for (uint32_t left = 0; left < op.width; left += SPAN) {
            Sums of_keys = {{{0}}};
            Sums of_values = {{{0}}};
            for (uint32_t at = readers.first; at < readers.first + readers.count; at += WARP) {
                block_place_readers(hand.readers, hand.queries, &op, &own, at);
                float weights[OTHERS];
                float gradients[OTHERS];
                block_dots(heads_of(op.keys, op.key_row, hand.keys), queries, op.width, weights);
                block_dots(heads_of(op.values, op.key_row, hand.keys), of_out, op.width, gradients);
                UNROLLED
                for (uint32_t i = 0; i < OTHERS; i++) {
                    Reader reader = hand.readers[other_row(i)];
                    Note none = {0, 0};
                    pair_backward(&op, &own, reader,
                                  reader.row == NO_ROW ? none : *note_of(&op, reader), first + LANE,
                                  &weights[i], &gradients[i]);
                }
                block_add_weighted(&of_values, 1, weights, of_out, left, op.width);
                block_add_weighted(&of_keys, 1, gradients, queries, left, op.width);
            }
            store_sums(&of_keys, 1, op.of_keys, op.key_row, hand.keys[LANE], left, op.width);
            store_sums(&of_values, 1, op.of_values, op.key_row, hand.keys[LANE], left, op.width);
        }
    }
}
