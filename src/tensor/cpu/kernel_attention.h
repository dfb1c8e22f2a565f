/* Attention, a panel of queries at a time. Scores are held with a row for each key and a lane for
 * each query, so the softmax runs down the rows and never across a vector, however narrow the head
 * is. They take memory only for one panel, and the backward pass makes them again. */
#pragma once

#include "tensor/cpu/kernel_gemm.h"

/* A panel of one head's queries. */
typedef struct {
    const AttentionHead *head;
    size_t first, count, vectors;
    float *turned;  /* a row for each of the head's columns */
    float *weights; /* a row for each key */
} Queries;

INLINE float head_scale(const AttentionHead *head)
{
    return 1 / sqrtf((float)head->width);
}

/* out = a · b, where both are panels of the queries. */
INLINE void multiply_queries(const Queries *queries, StridedMatrix a, size_t rows, size_t depth,
                             const float *b, float *out)
{
    Panel panel = {.a = a,
                   .b = b,
                   .b_row = PANEL,
                   .out_row = PANEL,
                   .rows = rows,
                   .vectors = queries->vectors,
                   .depth = depth};
    panel.out = out;
    multiply_panel(&panel);
}

/* Makes the weights, all but their division by their sums, whose reciprocals go to `shares`. */
KERNEL void weigh(const Queries *queries, Vector shares[PANEL_VECTORS])
{
    const AttentionHead *head = queries->head;
    const size_t length = head->length;
    pack_transposed(queries->turned, head->queries + queries->first * head->in_row, head->in_row,
                    queries->count, head->width, head_scale(head));
    multiply_queries(queries, (StridedMatrix){head->keys, head->in_row, 1}, length, head->width,
                     queries->turned, queries->weights);
    for (size_t v = 0; v < queries->vectors; v++) {
        float *lanes = queries->weights + v * LANES;
        Vector top = load(lanes);
        for (size_t key = 1; key < length; key++)
            top = larger(top, load(lanes + key * PANEL));
        Vector sum = {0};
        for (size_t key = 0; key < length; key++) {
            Vector weight = exponential(load(lanes + key * PANEL) - top);
            store(lanes + key * PANEL, weight);
            sum += weight;
        }
        shares[v] = 1 / sum;
    }
}

INLINE Queries queries_from(const AttentionHead *head, size_t first)
{
    size_t count = MIN(head->length - first, PANEL);
    return (Queries){
        head, first, count, vectors_for(count), head->scratch, head->scratch + head->width * PANEL};
}

KERNEL void attend(const AttentionHead *head, float *out)
{
    const size_t length = head->length;
    const DropoutMask mask = head->mask;
    for (size_t first = 0; first < length; first += PANEL) {
        Queries queries = queries_from(head, first);
        Vector shares[PANEL_VECTORS];
        weigh(&queries, shares);
        for (size_t v = 0; v < queries.vectors; v++) {
            float *lanes = queries.weights + v * LANES;
            for (size_t key = 0; key < length; key++)
                store(lanes + key * PANEL, masked(load(lanes + key * PANEL) * shares[v], mask,
                                                  key * length + first + v * LANES));
        }
        multiply_queries(&queries, (StridedMatrix){head->values, 1, head->in_row}, head->width,
                         length, queries.weights, queries.turned);
        transpose(out + first * head->out_row, head->out_row, queries.turned, PANEL, head->width,
                  queries.count, 1);
    }
}

/* Turns the gradient of the weights after dropout into that of the scores, and the weights into
 * those after dropout. */
KERNEL void softmax_backward(const Queries *queries, const Vector shares[PANEL_VECTORS],
                             float *gradient)
{
    const size_t length = queries->head->length;
    const DropoutMask mask = queries->head->mask;
    const float scale = head_scale(queries->head);
    for (size_t v = 0; v < queries->vectors; v++) {
        float *weights = queries->weights + v * LANES;
        float *lanes = gradient + v * LANES;
        Vector mean = {0};
        for (size_t key = 0; key < length; key++) {
            Vector weight = load(weights + key * PANEL) * shares[v];
            Vector kept = masked(weight, mask, key * length + queries->first + v * LANES);
            Vector product = kept * load(lanes + key * PANEL);
            mean += product;
            store(lanes + key * PANEL, product);
            /* A weight is positive, so its sign can remember that it was dropped. */
            store(weights + key * PANEL, WHERE(kept > 0, weight + weight) - weight);
        }
        for (size_t key = 0; key < length; key++) {
            Vector signed_weight = load(weights + key * PANEL);
            store(lanes + key * PANEL,
                  (load(lanes + key * PANEL) - larger(signed_weight, -signed_weight) * mean) *
                      scale);
            store(weights + key * PANEL, larger(signed_weight, (Vector){0}) * mask.scale);
        }
    }
}

/* sums += weights · rows, where the sums have a row of whole vectors for each key. */
KERNEL void add_for_keys(const Queries *queries, const float *weights, const float *rows,
                         size_t stride, float *room, float *sums)
{
    const AttentionHead *head = queries->head;
    size_t padded = vectors_for(head->width) * LANES;
    if (padded > head->width) {
        copy_padded(room, padded, rows, stride, queries->count, head->width);
        rows = room;
        stride = padded;
    }
    for (size_t column = 0; column < padded; column += PANEL) {
        Panel panel = {.a = {weights, PANEL, 1},
                       .b = rows + column,
                       .b_row = stride,
                       .out_row = padded,
                       .rows = head->length,
                       .vectors = MIN(padded - column, PANEL) / LANES,
                       .depth = queries->count,
                       .finish.add = queries->first > 0};
        panel.out = sums + column;
        multiply_panel(&panel);
    }
}

KERNEL void attend_backward(const AttentionHead *head, const float *of_out, float *of_queries)
{
    const size_t length = head->length;
    const size_t padded = vectors_for(head->width) * LANES;
    float *of_scores = head->scratch + (head->width + length) * PANEL;
    float *room = of_scores + length * PANEL;
    float *of_keys = room + padded * PANEL;
    float *of_values = of_keys + length * padded;
    for (size_t first = 0; first < length; first += PANEL) {
        Queries queries = queries_from(head, first);
        Vector shares[PANEL_VECTORS];
        weigh(&queries, shares);
        const float *own = of_out + first * head->out_row;
        pack_transposed(queries.turned, own, head->out_row, queries.count, head->width, 1);
        multiply_queries(&queries, (StridedMatrix){head->values, head->in_row, 1}, length,
                         head->width, queries.turned, of_scores);
        softmax_backward(&queries, shares, of_scores);
        add_for_keys(&queries, queries.weights, own, head->out_row, room, of_values);
        add_for_keys(&queries, of_scores, head->queries + first * head->in_row, head->in_row, room,
                     of_keys);
        multiply_queries(&queries, (StridedMatrix){head->keys, 1, head->in_row}, head->width,
                         length, of_scores, queries.turned);
        transpose(of_queries + first * head->in_row, head->in_row, queries.turned, PANEL,
                  head->width, queries.count, 1);
    }
    copy_trimmed(of_queries + (head->keys - head->queries), head->in_row, of_keys, padded, length,
                 head->width);
    copy_trimmed(of_queries + (head->values - head->queries), head->in_row, of_values, padded,
                 length, head->width);
}
