#include "nn/layers.h"

#include <math.h>

Tensor linear_forward(Device *device, Linear *layer, Tensor in, const TrainBatch *batch)
{
    layer->in = in;
    layer->out.rows = in.rows;
    layer->dropout = batch_dropout(layer->relu ? batch : NULL);
    device->ops->linear(device, layer);
    return layer->out;
}

Tensor layer_norm_forward(Device *device, ResidualLayerNorm *norm, Tensor in, Tensor branch,
                          const TrainBatch *batch)
{
    norm->in = in;
    norm->branch = branch;
    norm->out.rows = norm->rstd.rows = in.rows;
    norm->dropout = batch_dropout(batch);
    device->ops->layer_norm(device, norm);
    return norm->out;
}

static Tensor dense_forward(Device *device, DenseLayer *layer, Tensor in, const TrainBatch *batch)
{
    if (!layer->frozen.weight.storage)
        return linear_forward(device, &layer->trainable, in, batch);
    layer->frozen.in = in;
    layer->frozen.out.rows = in.rows;
    device->ops->packed_linear(device, &layer->frozen);
    if (!layer->lora.a.value.storage)
        return layer->frozen.out;
    layer->lora.in = in;
    layer->lora.hidden.rows = in.rows;
    layer->lora.out = layer->frozen.out;
    device->ops->lora(device, &layer->lora);
    if (!layer->gelu.out.storage)
        return layer->frozen.out;
    layer->gelu.in = layer->frozen.out;
    layer->gelu.out.rows = in.rows;
    device->ops->gelu(device, &layer->gelu);
    return layer->gelu.out;
}

/* Overwrites `d_out`. With `add`, `d_in` is added to. */
static void dense_backward(Device *device, const DenseLayer *layer, Tensor d_out, Tensor d_in,
                           bool add)
{
    if (!layer->frozen.weight.storage) {
        device->ops->linear_backward(device, &layer->trainable, d_out, d_in, add);
        return;
    }
    if (layer->gelu.out.storage)
        device->ops->gelu_backward(device, &layer->gelu, d_out);
    device->ops->packed_linear_backward(device, layer->frozen.weight, d_out, d_in, add);
    device->ops->lora_backward(device, &layer->lora, d_out, d_in);
}

Tensor encoder_write_sequences(Device *device, Tensor table, const uint32_t *starts, size_t count)
{
    g_autofree AttentionSequence *sequences = g_new0(AttentionSequence, count + 1);
    for (size_t i = 0; i < count; i++) {
        RowRange rows = {starts[i], starts[i + 1] - starts[i]};
        sequences[i].queries = sequences[i].keys[KV_SEGMENTS - 1] = rows;
    }
    table.rows = count;
    device->ops->write(device, table, sequences);
    return table;
}

static Tensor self_attention_forward(Device *device, Attention *op, Tensor qkv, Tensor sequences,
                                     const TrainBatch *batch)
{
    size_t width = op->out.columns;
    op->queries = op->keys = op->values = qkv;
    op->key_column = width;
    op->value_column = 2 * width;
    op->out.rows = qkv.rows;
    op->sequences = sequences;
    op->kv_heads = op->heads;
    op->head_dim = width / op->heads;
    op->window = NON_CAUSAL;
    op->scale = 1 / sqrtf((float)op->head_dim);
    op->dropout = batch_dropout(batch);
    device->ops->attention(device, op);
    return op->out;
}

Tensor encoder_layer_forward(Device *device, EncoderLayer *layer, Tensor in, Tensor sequences,
                             const TrainBatch *batch)
{
    Tensor qkv = dense_forward(device, &layer->qkv, in, batch);
    Tensor attended = self_attention_forward(device, &layer->attention, qkv, sequences, batch);
    Tensor branch = dense_forward(device, &layer->out_proj, attended, batch);
    Tensor middle = layer_norm_forward(device, &layer->attention_norm, in, branch, batch);
    Tensor hidden = dense_forward(device, &layer->ffn_up, middle, batch);
    branch = dense_forward(device, &layer->ffn_down, hidden, batch);
    return layer_norm_forward(device, &layer->ffn_norm, middle, branch, batch);
}

void encoder_layer_backward(Device *device, const EncoderLayer *layer, Tensor gradient,
                            const EncoderScratch *scratch)
{
    const BackendOps *ops = device->ops;
    Tensor d_branch = tensor_first_rows(scratch->d_branch, gradient.rows);
    Tensor d_attended = tensor_first_rows(scratch->d_attended, gradient.rows);
    Tensor d_qkv = tensor_first_rows(scratch->d_qkv, gradient.rows);
    Tensor d_hidden = tensor_first_rows(scratch->d_hidden, gradient.rows);
    ops->layer_norm_backward(device, &layer->ffn_norm, gradient, d_branch);
    dense_backward(device, &layer->ffn_down, d_branch, d_hidden, false);
    dense_backward(device, &layer->ffn_up, d_hidden, gradient, true);
    ops->layer_norm_backward(device, &layer->attention_norm, gradient, d_branch);
    dense_backward(device, &layer->out_proj, d_branch, d_attended, false);
    ops->attention_backward(device, &layer->attention, d_attended,
                            (AttentionGradients){d_qkv, d_qkv, d_qkv});
    dense_backward(device, &layer->qkv, d_qkv, gradient, true);
}
