/* The layers that the classifier, the autoencoder and BERT share.
 *
 * A layer is the struct of its operation (device.h). Its owner sets the parameters, and output
 * tensors with room for the most rows that will come. A forward call records its input in the
 * struct, for the backward pass, and returns the output cut to the input's rows. `batch` is NULL
 * outside training, which turns dropout off. */
#pragma once

#include "nn/trainer.h"

/* A layer with `relu` is followed by dropout. */
Tensor linear_forward(Device *device, Linear *layer, Tensor in, const TrainBatch *batch);

/* LayerNorm(in + dropout(branch)). Overwrites `branch`. */
Tensor layer_norm_forward(Device *device, ResidualLayerNorm *norm, Tensor in, Tensor branch,
                          const TrainBatch *batch);

/* A dense layer that is either trained here or loaded frozen; only one of the first two members is
 * filled in. A frozen layer that is being tuned also has a LoRA module. Its activation function,
 * if it has one, must then follow as a step of its own. */
typedef struct {
    Linear trainable;
    PackedLinear frozen;
    Lora lora; /* the owner sets `a`, `b`, `scale` and `hidden` */
    Gelu gelu; /* the owner sets `out` */
} DenseLayer;

/* A post-norm Transformer encoder layer, as in BERT and PyTorch's TransformerEncoderLayer:
 *
 *     x = attention_norm(x + out_proj(attention(qkv(x))))
 *     x = ffn_norm(x + ffn_down(ffn_up(x)))
 */
typedef struct {
    DenseLayer qkv;      /* gives the queries, keys and values side by side */
    Attention attention; /* the owner sets `out`, `heads`, `max_keys` and `use_dropout` */
    DenseLayer out_proj;
    ResidualLayerNorm attention_norm;
    DenseLayer ffn_up; /* includes the activation function */
    DenseLayer ffn_down;
    ResidualLayerNorm ffn_norm;
} EncoderLayer;

/* Describes `count` packed sequences that each attend to themselves. `starts` has each one's first
 * row, and then the total. Writes to `table`, which has ATTENTION_SEQUENCE_COLUMNS, and returns the
 * rows that it used. */
Tensor encoder_write_sequences(Device *device, Tensor table, const uint32_t *starts, size_t count);

/* `sequences` is the result of encoder_write_sequences(). */
Tensor encoder_layer_forward(Device *device, EncoderLayer *layer, Tensor in, Tensor sequences,
                             const TrainBatch *batch);

/* Room for the gradients inside an encoder layer. All layers can share one. */
typedef struct {
    Tensor d_branch, d_attended; /* as wide as the layer */
    Tensor d_qkv, d_hidden;      /* as wide as the outputs of `qkv` and of `ffn_up` */
} EncoderScratch;

/* For a layer that is trained or tuned. Turns `gradient` from that of its output into that of its
 * input. */
void encoder_layer_backward(Device *device, const EncoderLayer *layer, Tensor gradient,
                            const EncoderScratch *scratch);
