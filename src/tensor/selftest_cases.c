#include "tensor/selftest_cases.h"

#include <math.h>

/* The flags of a SelftestCase. */
enum {
    ADD = 1 << 0,
    BIAS = 1 << 1,
    GELU = 1 << 2,
    RELU = 1 << 3,
    DROPOUT = 1 << 4,
    BFLOAT16 = 1 << 5,
    NO_INPUT_GRADIENT = 1 << 6,
    CAUSAL = 1 << 7,
    WINDOW = 1 << 8,
    RELATIVE_BIAS = 1 << 9,
    CACHED = 1 << 10, /* the keys lie in several segments, as in a KV cache */
    CROSS = 1 << 11,  /* cross-attention: the keys are of other tokens than the queries */
    GROUPED = 1 << 12,
    INT8 = 1 << 13,
    HUGE_SCORES = 1 << 14, /* so that each query attends to one key alone */
};

/* Tolerances, by the type in which a back end multiplies. */
#define F32_ERROR 3e-5F
#define INT16_ERROR 3e-4F /* the CPU's packed weights */
#define BF16_ERROR 1e-2F
#define INT8_ERROR 3e-2F

enum { SEQUENCES = 5 };

static Parameter parameter(SelftestFixture *fixture, size_t rows, size_t columns)
{
    Tensor value = fixture_random(fixture, rows, columns);
    return (Parameter){value, fixture_random(fixture, rows, columns)};
}

static Tensor optional(SelftestFixture *fixture, bool wanted, size_t rows, size_t columns)
{
    return wanted ? fixture_random(fixture, rows, columns) : (Tensor){0};
}

static Dropout dropout(const SelftestCase *c)
{
    return (Dropout){c->flags & DROPOUT ? 0.4F : 0,
                     UINT32_MAX - 99}; /* so the mask's indices wrap round */
}

/* Random indices below `limit`. With `distinct`, `count` must not exceed `limit`. */
static Tensor indices(SelftestFixture *fixture, size_t count, size_t limit, bool distinct)
{
    uint32_t *all = abort_if_null(calloc(MAX(count, limit) + 1, sizeof(uint32_t)));
    for (uint32_t i = 0; i < MAX(count, limit); i++)
        all[i] = distinct ? i : random_below(&fixture->random, (uint32_t)limit);
    random_shuffle(&fixture->random, all, MAX(count, limit));
    Tensor tensor = fixture_tensor(fixture, count, 1, all);
    free(all);
    return tensor;
}

/* The rows of one of the SEQUENCES. Their lengths are a quarter of `rows`, 0, 1, the rest, and 0.
 */
static RowRange sequence(size_t rows, size_t index)
{
    uint32_t all = (uint32_t)rows;
    const uint32_t cu_seqlens[SEQUENCES + 1] = {0,   all / 4, all / 4, MIN(all / 4 + 1, all),
                                                all, all};
    return (RowRange){cu_seqlens[index], cu_seqlens[index + 1] - cu_seqlens[index]};
}

static Tensor cu_seqlens(SelftestFixture *fixture, size_t rows)
{
    uint32_t all[SEQUENCES + 1] = {[SEQUENCES] = (uint32_t)rows};
    for (size_t i = 0; i < SEQUENCES; i++)
        all[i] = sequence(rows, i).first;
    return fixture_tensor(fixture, SEQUENCES + 1, 1, all);
}

/* `other` is how many rows are cleared. */
static void copies(SelftestFixture *fixture, const SelftestCase *c)
{
    Tensor tensor = fixture_random(fixture, c->rows, c->width);
    if (!fixture->out_of_memory)
        fixture->ops->clear(fixture->device, tensor_first_rows(tensor, c->other));
}

/* `other` is the table's rows. */
static void gather(SelftestFixture *fixture, const SelftestCase *c)
{
    Gather op = {.table = parameter(fixture, c->other, c->width), .add = c->flags & ADD};
    op.indices = indices(fixture, c->rows, c->other, false);
    op.out = fixture_random(fixture, c->rows, c->width);
    Tensor d_out = fixture_random(fixture, c->rows, c->width);
    Scatter back = {.in = tensor_first_rows(d_out, MIN(c->rows, c->other)), .out = op.table.value};
    back.indices = indices(fixture, back.in.rows, c->other, true);
    if (fixture->out_of_memory)
        return;
    fixture->ops->gather(fixture->device, &op);
    fixture->ops->gather_backward(fixture->device, &op, d_out);
    fixture->ops->scatter(fixture->device, &back);
}

/* In linear(), packed_linear() and lora(), `other` is the output's width. */
static void linear(SelftestFixture *fixture, const SelftestCase *c)
{
    Linear op = {.weight = parameter(fixture, c->other, c->width),
                 .relu = c->flags & RELU,
                 .dropout = dropout(c)};
    op.bias = parameter(fixture, 1, c->other);
    op.in = fixture_random(fixture, c->rows, c->width);
    op.out = fixture_random(fixture, c->rows, c->other);
    Tensor d_out = fixture_random(fixture, c->rows, c->other);
    Tensor d_in = optional(fixture, !(c->flags & NO_INPUT_GRADIENT), c->rows, c->width);
    if (fixture->out_of_memory)
        return;
    fixture->ops->linear(fixture->device, &op);
    fixture->ops->linear_backward(fixture->device, &op, d_out, d_in, c->flags & ADD);
    fixture->ops->clear(fixture->device, d_out); /* back ends may leave different values there */
}

static WeightFormat weight_format(const SelftestCase *c)
{
    if (c->flags & INT8)
        return WEIGHTS_INT8;
    return c->flags & BFLOAT16 ? WEIGHTS_BF16 : WEIGHTS_PRECISE;
}

/* Weights with a backward pass are written whole; others in two calls, and with unused rows. */
static void packed_linear(SelftestFixture *fixture, const SelftestCase *c)
{
    bool has_backward = !(c->flags & (GELU | NO_INPUT_GRADIENT));
    PackedLinear op = {.weight = {.rows = c->other + (has_backward ? 0 : 3),
                                  .columns = c->width,
                                  .format = weight_format(c),
                                  .has_backward = has_backward},
                       .bias = optional(fixture, c->flags & BIAS, 1, c->other),
                       .gelu = c->flags & GELU,
                       .add = c->flags & ADD};
    Tensor source = fixture_random(fixture, op.weight.rows, c->width);
    op.in = fixture_random(fixture, c->rows, c->width);
    op.out = fixture_random(fixture, c->rows, c->other);
    Tensor d_out = fixture_random(fixture, c->rows, c->other);
    Tensor d_in = fixture_random(fixture, c->rows, c->width);
    op.weight.storage =
        fixture->out_of_memory ? NULL : fixture->ops->allocate_packed(fixture->device, op.weight);
    fixture->out_of_memory = !op.weight.storage;
    if (fixture->out_of_memory)
        return;
    float *data = abort_if_null(calloc(tensor_size(source), sizeof(float)));
    fixture->ops->read(fixture->device, source, data);
    size_t half = has_backward ? 0 : source.rows / 2;
    fixture->ops->write_packed(fixture->device, op.weight, half, source.rows - half,
                               data + half * c->width);
    if (half > 0)
        fixture->ops->write_packed(fixture->device, op.weight, 0, half, data);
    free(data);
    fixture->ops->packed_linear(fixture->device, &op);
    if (has_backward)
        fixture->ops->packed_linear_backward(fixture->device, op.weight, d_out, d_in, op.add);
    fixture->ops->release(fixture->device, op.weight.storage);
}

static void lora(SelftestFixture *fixture, const SelftestCase *c)
{
    size_t rank = c->width / 8 + 1;
    Lora op = {.a = parameter(fixture, rank, c->width), .scale = 1.5F};
    op.b = parameter(fixture, rank, c->other);
    op.in = fixture_random(fixture, c->rows, c->width);
    op.hidden = fixture_random(fixture, c->rows, rank);
    op.out = fixture_random(fixture, c->rows, c->other);
    Tensor d_out = fixture_random(fixture, c->rows, c->other);
    Tensor d_in = optional(fixture, !(c->flags & NO_INPUT_GRADIENT), c->rows, c->width);
    if (fixture->out_of_memory)
        return;
    fixture->ops->lora(fixture->device, &op);
    fixture->ops->lora_backward(fixture->device, &op, d_out, d_in);
    fixture->ops->clear(fixture->device, op.hidden); /* back ends leave different values there */
}

static void layer_norm(SelftestFixture *fixture, const SelftestCase *c)
{
    ResidualLayerNorm op = {
        .weight = parameter(fixture, 1, c->width), .dropout = dropout(c), .epsilon = 1e-2F};
    op.bias = parameter(fixture, 1, c->width);
    op.in = fixture_random(fixture, c->rows, c->width);
    op.branch = fixture_random(fixture, c->rows, c->width);
    op.out = fixture_random(fixture, c->rows, c->width);
    op.rstd = fixture_random(fixture, c->rows, 1);
    Tensor d_out = fixture_random(fixture, c->rows, c->width);
    Tensor d_branch = fixture_random(fixture, c->rows, c->width);
    if (fixture->out_of_memory)
        return;
    fixture->ops->layer_norm(fixture->device, &op);
    fixture->ops->layer_norm_backward(fixture->device, &op, d_out, d_branch);
}

static void rms_norm(SelftestFixture *fixture, const SelftestCase *c)
{
    RmsNorm op = {.weight = fixture_random(fixture, 1, c->width), .epsilon = 1e-2F};
    op.in = fixture_random(fixture, c->rows, c->width);
    op.out = fixture_random(fixture, c->rows, c->width);
    Tensor d_out = fixture_random(fixture, c->rows, c->width);
    Tensor d_in = fixture_random(fixture, c->rows, c->width);
    if (fixture->out_of_memory)
        return;
    fixture->ops->rms_norm(fixture->device, &op);
    fixture->ops->rms_norm_backward(fixture->device, &op, d_out, d_in);
}

static void gelu(SelftestFixture *fixture, const SelftestCase *c)
{
    Gelu op = {.in = fixture_random(fixture, c->rows, c->width)};
    op.out = fixture_random(fixture, c->rows, c->width);
    Tensor gradient = fixture_random(fixture, c->rows, c->width);
    if (fixture->out_of_memory)
        return;
    fixture->ops->gelu(fixture->device, &op);
    fixture->ops->gelu_backward(fixture->device, &op, gradient);
}

static void glu(SelftestFixture *fixture, const SelftestCase *c)
{
    Glu op = {.gate = fixture_random(fixture, c->rows, c->width), .gelu = c->flags & GELU};
    op.up = fixture_random(fixture, c->rows, c->width);
    op.out = fixture_random(fixture, c->rows, c->width);
    Tensor d_out = fixture_random(fixture, c->rows, c->width);
    if (fixture->out_of_memory)
        return;
    fixture->ops->glu(fixture->device, &op);
    fixture->ops->glu_backward(fixture->device, &op, d_out);
}

/* Here and in attention, `width` is that of one head, and `other` is the number of heads. */
static void rope(SelftestFixture *fixture, const SelftestCase *c)
{
    Tensor cos_sin = fixture_random(fixture, c->rows, c->width);
    Tensor forward = fixture_random(fixture, c->rows, c->other * c->width);
    Tensor back = fixture_random(fixture, c->rows, c->other * c->width);
    if (fixture->out_of_memory)
        return;
    fixture->ops->rope(fixture->device, &(Rope){cos_sin, forward, false});
    fixture->ops->rope(fixture->device, &(Rope){cos_sin, back, true});
}

static Tensor attention_sequences(SelftestFixture *fixture, const SelftestCase *c)
{
    AttentionSequence all[SEQUENCES] = {0};
    uint32_t rows = (uint32_t)c->rows;
    for (uint32_t i = 0; i < SEQUENCES; i++) {
        RowRange own = all[i].queries = sequence(rows, i);
        all[i].keys[2] =
            c->flags & CROSS ? (RowRange){2 * own.first, 2 * own.count - own.count / 2} : own;
        if (c->flags & CACHED) {
            all[i].keys[0] = (RowRange){rows + rows / 2, rows / 2};
            all[i].keys[1] = (RowRange){rows + i % 2, i % 3 ? rows / 3 : 0};
        }
    }
    return fixture_tensor(fixture, SEQUENCES, ATTENTION_SEQUENCE_COLUMNS, all);
}

/* Self-attention as in an encoder layer: one tensor holds the queries, keys and values, and their
 * gradients go to another. */
static void fused_attention(SelftestFixture *fixture, const SelftestCase *c)
{
    size_t width = c->other * c->width;
    Tensor qkv = fixture_random(fixture, c->rows, 3 * width);
    Attention op = {.queries = qkv,
                    .keys = qkv,
                    .values = qkv,
                    .key_column = width,
                    .value_column = 2 * width,
                    .heads = c->other,
                    .kv_heads = c->other,
                    .head_dim = c->width,
                    .max_keys = c->rows,
                    .scale = 1 / sqrtf((float)c->width),
                    .use_dropout = true,
                    .dropout = dropout(c)};
    op.sequences = attention_sequences(fixture, c);
    op.out = fixture_random(fixture, c->rows, width);
    Tensor d_out = fixture_random(fixture, c->rows, width);
    Tensor d_qkv = fixture_random(fixture, c->rows, 3 * width);
    if (fixture->out_of_memory)
        return;
    fixture->ops->attention(fixture->device, &op);
    fixture->ops->attention_backward(fixture->device, &op, d_out,
                                     (AttentionGradients){d_qkv, d_qkv, d_qkv});
}

static size_t attention_window(const SelftestCase *c)
{
    if (c->flags & WINDOW)
        return c->rows / 3;
    return c->flags & CAUSAL ? INT32_MAX : NON_CAUSAL;
}

/* Attention as in a language model, with gradients in place. The keys have twice the rows of the
 * queries, so some belong to no sequence. */
static void attention(SelftestFixture *fixture, const SelftestCase *c)
{
    Attention op = {.heads = (c->flags & GROUPED ? 3 : 1) * c->other,
                    .kv_heads = c->other,
                    .head_dim = c->width,
                    .window = attention_window(c),
                    .max_keys = 2 * c->rows,
                    .scale = c->flags & HUGE_SCORES ? 1e9F : 4 / sqrtf((float)c->width),
                    .use_dropout = c->flags & DROPOUT,
                    .dropout = dropout(c)};
    op.queries = fixture_random(fixture, c->rows, op.heads * op.head_dim);
    op.keys = fixture_random(fixture, 2 * c->rows, op.kv_heads * op.head_dim);
    op.values = fixture_random(fixture, 2 * c->rows, op.keys.columns);
    op.out = fixture_random(fixture, c->rows, op.queries.columns);
    op.sequences = attention_sequences(fixture, c);
    op.relative_bias = optional(fixture, c->flags & RELATIVE_BIAS, op.heads, 11);
    Tensor d_out = fixture_random(fixture, c->rows, op.queries.columns);
    if (fixture->out_of_memory)
        return;
    fixture->ops->attention(fixture->device, &op);
    if (!(c->flags & CACHED))
        fixture->ops->attention_backward(fixture->device, &op, d_out,
                                         (AttentionGradients){op.queries, op.keys, op.values});
    if (c->flags & HUGE_SCORES) { /* these two gradients are then rounding errors times the scale */
        fixture->ops->clear(fixture->device, op.queries);
        fixture->ops->clear(fixture->device, op.keys);
    }
}

static void mean_pool(SelftestFixture *fixture, const SelftestCase *c)
{
    MeanPool op = {.in = fixture_random(fixture, c->rows, c->width)};
    op.cu_seqlens = cu_seqlens(fixture, c->rows);
    op.out = fixture_random(fixture, SEQUENCES, c->width);
    Tensor d_out = fixture_random(fixture, SEQUENCES, c->width);
    Tensor d_in = fixture_random(fixture, c->rows, c->width);
    if (fixture->out_of_memory)
        return;
    fixture->ops->mean_pool(fixture->device, &op);
    fixture->ops->mean_pool_backward(fixture->device, &op, d_out, d_in);
}

/* With BIAS, labels are smoothed and rows are weighted. */
static void cross_entropy(SelftestFixture *fixture, const SelftestCase *c)
{
    CrossEntropy op = {.logits = fixture_random(fixture, c->rows, c->width),
                       .label_smoothing = c->flags & BIAS ? 0.1F : 0,
                       .weight = 0.7F};
    op.labels = indices(fixture, c->rows, c->width, false);
    op.loss = fixture_random(fixture, 1, 1);
    op.row_weights = optional(fixture, c->flags & BIAS, c->rows, 1);
    Tensor rows = fixture_random(fixture, c->rows, c->width);
    if (fixture->out_of_memory)
        return;
    fixture->ops->cross_entropy(fixture->device, &op);
    fixture->ops->softmax(fixture->device, rows);
}

/* Two steps, of which the second sees the zeroed gradient that the first leaves. */
static void adamw(SelftestFixture *fixture, const SelftestCase *c)
{
    AdamW op = {parameter(fixture, c->rows, c->width),
                .learning_rate = 0.1F,
                .weight_decay = 0.1F,
                .beta1 = 0.9F,
                .beta2 = 0.95F,
                .epsilon = 1e-3F};
    op.first_moment = fixture_random(fixture, c->rows, c->width);
    op.second_moment = fixture_random(fixture, c->rows, c->width);
    if (fixture->out_of_memory)
        return;
    fixture->ops->clear(fixture->device, op.second_moment);
    for (op.step = 1; op.step <= 2; op.step++)
        fixture->ops->adamw(fixture->device, &op);
}

#define CASE(run, rows, width, other, flags, tolerance)                                            \
    {                                                                                              \
#run " " #rows " " #width " " #other " " #flags, run, rows, width, other, flags, tolerance \
    }

/* The quick cases come first. */
static const SelftestCase cases[] = {
    CASE(copies, 7, 5, 3, 0, 0),
    CASE(gather, 41, 37, 9, ADD, F32_ERROR),
    CASE(linear, 83, 21, 67, RELU | DROPOUT | ADD, F32_ERROR),
    CASE(packed_linear, 9, 35, 19, BIAS | GELU, INT16_ERROR),
    CASE(packed_linear, 9, 35, 19, BFLOAT16 | ADD, BF16_ERROR),
    CASE(lora, 13, 29, 17, 0, F32_ERROR),
    CASE(layer_norm, 37, 45, 0, DROPOUT, F32_ERROR),
    CASE(rms_norm, 3, 139, 0, 0, F32_ERROR),
    CASE(gelu, 5, 67, 0, 0, F32_ERROR),
    CASE(glu, 5, 31, 0, GELU, F32_ERROR),
    CASE(rope, 5, 22, 3, 0, F32_ERROR),
    CASE(fused_attention, 47, 7, 2, DROPOUT, F32_ERROR),
    CASE(attention, 17, 6, 1, GROUPED | CAUSAL | RELATIVE_BIAS, F32_ERROR),
    CASE(mean_pool, 23, 37, 0, 0, F32_ERROR),
    CASE(cross_entropy, 5, 131, 0, BIAS, F32_ERROR),
    CASE(adamw, 3, 47, 0, 0, F32_ERROR),

    CASE(copies, 0, 5, 0, 0, 0),
    CASE(copies, 2049, 1031, 1, 0, 0),
    CASE(gather, 0, 3, 2, 0, F32_ERROR),
    CASE(gather, 1, 1, 1, 0, F32_ERROR),
    CASE(gather, 301, 64, 3, 0, F32_ERROR),
    CASE(gather, 2501, 5, 2, 0, F32_ERROR),
    CASE(gather, 7, 301, 33, ADD, F32_ERROR),
    CASE(linear, 0, 5, 3, 0, F32_ERROR),
    CASE(linear, 1, 1, 1, 0, F32_ERROR),
    CASE(linear, 64, 64, 64, RELU, F32_ERROR),
    CASE(linear, 1001, 1, 3, NO_INPUT_GRADIENT, F32_ERROR),
    CASE(linear, 4500, 32, 5, RELU, F32_ERROR),
    CASE(linear, 3, 700, 300, RELU | DROPOUT, F32_ERROR),
    CASE(linear, 5, 131, 1, ADD, F32_ERROR),
    CASE(linear, 257, 129, 193, RELU | DROPOUT, F32_ERROR),
    CASE(packed_linear, 0, 5, 3, BFLOAT16, BF16_ERROR),
    CASE(packed_linear, 1, 1, 1, 0, INT16_ERROR),
    CASE(packed_linear, 1, 1, 1, BFLOAT16, BF16_ERROR),
    CASE(packed_linear, 33, 384, 65, NO_INPUT_GRADIENT, INT16_ERROR),
    CASE(packed_linear, 31, 67, 131, BIAS | ADD, INT16_ERROR),
    CASE(packed_linear, 96, 256, 192, BFLOAT16 | BIAS, BF16_ERROR),
    CASE(packed_linear, 3, 131, 141, BFLOAT16 | GELU, BF16_ERROR),
    CASE(packed_linear, 9, 256, 70, INT8 | BIAS | GELU, INT8_ERROR),
    CASE(lora, 0, 5, 3, 0, F32_ERROR),
    CASE(lora, 1, 1, 1, 0, F32_ERROR),
    CASE(lora, 333, 300, 270, 0, F32_ERROR),
    CASE(lora, 129, 120, 64, NO_INPUT_GRADIENT, F32_ERROR),
    CASE(layer_norm, 0, 5, 0, 0, F32_ERROR),
    CASE(layer_norm, 1, 1, 0, 0, F32_ERROR),
    CASE(layer_norm, 161, 64, 0, 0, F32_ERROR),
    CASE(layer_norm, 3, 385, 0, DROPOUT, F32_ERROR),
    CASE(rms_norm, 0, 5, 0, 0, F32_ERROR),
    CASE(rms_norm, 1, 1, 0, 0, F32_ERROR),
    CASE(rms_norm, 2, 4096, 0, 0, F32_ERROR),
    CASE(glu, 0, 5, 0, 0, F32_ERROR),
    CASE(glu, 3, 257, 0, 0, F32_ERROR),
    CASE(rope, 0, 2, 1, 0, F32_ERROR),
    CASE(rope, 1, 2, 1, 0, F32_ERROR),
    CASE(rope, 9, 128, 4, 0, F32_ERROR),
    CASE(fused_attention, 0, 4, 1, 0, F32_ERROR),
    CASE(fused_attention, 1, 1, 1, 0, F32_ERROR),
    CASE(fused_attention, 44, 16, 4, 0, F32_ERROR),
    CASE(fused_attention, 201, 33, 1, DROPOUT, F32_ERROR),
    CASE(fused_attention, 50, 133, 1, DROPOUT, F32_ERROR),
    CASE(attention, 0, 4, 1, CAUSAL, F32_ERROR),
    CASE(attention, 1, 1, 1, CAUSAL, F32_ERROR),
    CASE(attention, 67, 64, 2, RELATIVE_BIAS, F32_ERROR),
    CASE(attention, 67, 64, 24, HUGE_SCORES, F32_ERROR),
    CASE(attention, 53, 9, 2, CROSS, F32_ERROR),
    CASE(attention, 149, 5, 2, GROUPED | WINDOW, F32_ERROR),
    CASE(attention, 45, 128, 1, GROUPED | CAUSAL, F32_ERROR),
    CASE(attention, 19, 131, 1, GROUPED | CROSS, F32_ERROR),
    CASE(attention, 51, 10, 2, CACHED | CAUSAL | RELATIVE_BIAS, F32_ERROR),
    CASE(attention, 71, 12, 1, CACHED | GROUPED | WINDOW, F32_ERROR),
    CASE(attention, 149, 5, 2, WINDOW | DROPOUT, F32_ERROR),
    CASE(mean_pool, 0, 3, 0, 0, F32_ERROR),
    CASE(mean_pool, 1, 1, 0, 0, F32_ERROR),
    CASE(mean_pool, 99, 301, 0, 0, F32_ERROR),
    CASE(cross_entropy, 0, 3, 0, 0, F32_ERROR),
    CASE(cross_entropy, 1, 1, 0, 0, F32_ERROR),
    CASE(cross_entropy, 67, 2, 0, BIAS, F32_ERROR),
    CASE(cross_entropy, 2, 32001, 0, 0, F32_ERROR),
    CASE(adamw, 1, 1, 0, 0, F32_ERROR),
    CASE(adamw, 1, 1025, 0, 0, F32_ERROR),
};

const SelftestCase *selftest_case(size_t index)
{
    return index < COUNT_OF(cases) ? &cases[index] : NULL;
}
