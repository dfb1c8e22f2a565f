/* Both kinds of attention, which are one to the kernels. */
#include "compute/cuda/card.h"

#include <math.h>

enum { MOST_SHARERS = 1024 }; /* blocks, of one head */

/* The lengths are on the card, so each head gets blocks enough for one and a half times the mean.
 * Those of a longer sequence take several turns. */
static Grid grid_of(const AttendedRows *op, size_t sequences, size_t rows)
{
    size_t sharers = sequences ? pieces_of(3 * rows, 2 * sequences * WARP) : 0;
    return (Grid){sequences * op->key_heads, MIN(sharers, MOST_SHARERS), 1};
}

static size_t notes_for(const AttendedRows *op, size_t queries)
{
    return 2 * queries * op->key_heads * op->group;
}

static AttendedRows within_sequences(const Attention *op)
{
    uint32_t width = width_of(op->out);
    uint32_t heads = (uint32_t)op->heads;
    uint32_t head_width = width / heads;
    return (AttendedRows){.queries = cells_of(op->in),
                          .keys = cells_of(op->in) + width,
                          .values = cells_of(op->in) + 2 * op->out.columns,
                          .out = cells_of(op->out),
                          .starts = indices_of(op->starts),
                          .query_row = 3 * width,
                          .key_row = 3 * width,
                          .out_row = width,
                          .key_heads = heads,
                          .group = 1,
                          .width = head_width,
                          .scale = 1 / sqrtf((float)head_width),
                          .mask = mask_of(op->dropout)};
}

static void attention(Device *device, const Attention *op)
{
    AttendedRows rows = within_sequences(op);
    launch_attend_rows(card_of(device), grid_of(&rows, tensor_cells(op->starts) - 1, op->out.rows),
                       rows);
}

static void attention_backward(Device *device, const Attention *op, Tensor of_out, Tensor of_in)
{
    Card *card = card_of(device);
    AttendedRows rows = within_sequences(op);
    rows.of_out = cells_of(of_out);
    rows.of_queries = cells_of(of_in);
    rows.of_keys = rows.of_queries + op->out.columns;
    rows.of_values = rows.of_keys + op->out.columns;
    rows.notes = card_scratch(card, notes_for(&rows, op->out.rows));
    Grid grid = grid_of(&rows, tensor_cells(op->starts) - 1, op->out.rows);
    launch_attend_back_to_queries(card, grid, rows);
    launch_attend_back_to_keys(card, grid, rows);
}

static AttendedRows within_strands(const StrandAttention *op)
{
    return (AttendedRows){.queries = cells_of(op->queries),
                          .keys = cells_of(op->keys),
                          .values = cells_of(op->values),
                          .out = cells_of(op->out),
                          .strands = (const Strand *)cells_of(op->strands),
                          .distances = cells_of(op->distances),
                          .query_row = width_of(op->queries),
                          .key_row = width_of(op->keys),
                          .out_row = width_of(op->queries),
                          .key_heads = (uint32_t)(op->keys.columns / op->head_width),
                          .group = width_of(op->queries) / width_of(op->keys),
                          .width = (uint32_t)op->head_width,
                          .window = (uint32_t)op->window,
                          .reach = width_of(op->distances) / 2,
                          .scale = op->scale,
                          .mask = mask_of((Dropout){0})};
}

static void strand_attention(Device *device, const StrandAttention *op)
{
    AttendedRows rows = within_strands(op);
    launch_attend_rows(card_of(device),
                       grid_of(&rows, op->strands.rows, op->queries.rows * rows.group), rows);
}

/* The gradients take the place of the inputs, so the kernels read copies. */
static void strand_attention_backward(Device *device, const StrandAttention *op, Tensor of_out)
{
    Card *card = card_of(device);
    AttendedRows rows = within_strands(op);
    size_t queries = tensor_cells(op->queries);
    size_t keys = tensor_cells(op->keys);
    float *copies = card_scratch(card, queries + 2 * keys + notes_for(&rows, op->queries.rows));
    if (!copies)
        return;
    card_copy(card, copies, rows.queries, queries);
    card_copy(card, copies + queries, rows.keys, keys);
    card_copy(card, copies + queries + keys, rows.values, keys);
    rows.queries = copies;
    rows.keys = copies + queries;
    rows.values = copies + queries + keys;
    rows.notes = copies + queries + 2 * keys;
    rows.of_out = cells_of(of_out);
    rows.of_queries = cells_of(op->queries);
    rows.of_keys = cells_of(op->keys);
    rows.of_values = cells_of(op->values);
    launch_attend_back_to_queries(
        card, grid_of(&rows, op->strands.rows, op->queries.rows * rows.group), rows);
    launch_attend_back_to_keys(card, grid_of(&rows, op->strands.rows, op->keys.rows), rows);
}

void attention_operations(Operations *operations)
{
    operations->attention = attention;
    operations->attention_backward = attention_backward;
    operations->strand_attention = strand_attention;
    operations->strand_attention_backward = strand_attention_backward;
}
