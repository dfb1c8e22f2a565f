#include "tensor/selftest_cases.h"

#include <math.h>

enum {
    ADD = 1 << 0,
    BIAS = 1 << 1,
    GELU = 1 << 2,
    RECTIFY = 1 << 3,
    DROP = 1 << 4,
    COARSE = 1 << 5,
    NO_INPUT_GRADIENT = 1 << 6,
    CAUSAL = 1 << 7,
    WINDOW = 1 << 8,
    DISTANCES = 1 << 9,
    CACHED = 1 << 10, /* the keys lie in several runs */
    CROSS = 1 << 11,  /* they are of other tokens than the queries */
    GROUPED = 1 << 12,
};

/* Tolerances, for products in floats, in TF32 and in bfloat16. */
#define FINE 3e-5F
#define FROZEN 3e-4F /* the CPU rounds those to 16-bit integers */
#define TF32 4e-3F
#define BF16 1e-2F

enum { SEQUENCES = 5 };

static Parameter parameter(SelftestFixture *stage, size_t rows, size_t columns)
{
    Tensor value = fixture_random(stage, rows, columns);
    return (Parameter){value, fixture_random(stage, rows, columns)};
}

static Tensor optional(SelftestFixture *stage, bool wanted, size_t rows, size_t columns)
{
    return wanted ? fixture_random(stage, rows, columns) : (Tensor){0};
}

static Dropout dropout(const SelftestCase *c)
{
    return (Dropout){c->flags & DROP ? 0.4F : 0, UINT32_MAX - 99}; /* so cell numbers wrap round */
}

/* Below `limit`. With `distinct` there must be no more of them than that. */
static Tensor indices(SelftestFixture *stage, size_t count, size_t limit, bool distinct)
{
    uint32_t *all = abort_if_null(calloc(MAX(count, limit) + 1, sizeof(uint32_t)));
    for (uint32_t i = 0; i < MAX(count, limit); i++)
        all[i] = distinct ? i : random_below(&stage->random, (uint32_t)limit);
    random_shuffle(&stage->random, all, MAX(count, limit));
    Tensor tensor = fixture_tensor(stage, count, 1, all);
    free(all);
    return tensor;
}

/* The lengths are a quarter of the rows, none, one, the rest, and none. */
static RowRange sequence(size_t rows, size_t index)
{
    uint32_t all = (uint32_t)rows;
    const uint32_t starts[SEQUENCES + 1] = {0, all / 4, all / 4, MIN(all / 4 + 1, all), all, all};
    return (RowRange){starts[index], starts[index + 1] - starts[index]};
}

static Tensor starts(SelftestFixture *stage, size_t rows)
{
    uint32_t all[SEQUENCES + 1] = {[SEQUENCES] = (uint32_t)rows};
    for (size_t i = 0; i < SEQUENCES; i++)
        all[i] = sequence(rows, i).first;
    return fixture_tensor(stage, SEQUENCES + 1, 1, all);
}

/* `other` is how many rows are cleared. */
static void copies(SelftestFixture *stage, const SelftestCase *c)
{
    Tensor tensor = fixture_random(stage, c->rows, c->width);
    if (!stage->out_of_memory)
        stage->ops->clear(stage->device, tensor_first_rows(tensor, c->other));
}

/* `other` is the table's rows. */
static void gather(SelftestFixture *stage, const SelftestCase *c)
{
    Gather op = {.table = parameter(stage, c->other, c->width), .add = c->flags & ADD};
    op.indices = indices(stage, c->rows, c->other, false);
    op.out = fixture_random(stage, c->rows, c->width);
    Tensor of_out = fixture_random(stage, c->rows, c->width);
    Scatter back = {.in = tensor_first_rows(of_out, MIN(c->rows, c->other)), .out = op.table.value};
    back.indices = indices(stage, back.in.rows, c->other, true);
    if (stage->out_of_memory)
        return;
    stage->ops->gather(stage->device, &op);
    stage->ops->gather_backward(stage->device, &op, of_out);
    stage->ops->scatter(stage->device, &back);
}

/* In the three kinds of product `other` is the output's width. */
static void linear(SelftestFixture *stage, const SelftestCase *c)
{
    Linear op = {.weight = parameter(stage, c->other, c->width),
                 .relu = c->flags & RECTIFY,
                 .dropout = dropout(c)};
    op.bias = parameter(stage, 1, c->other);
    op.in = fixture_random(stage, c->rows, c->width);
    op.out = fixture_random(stage, c->rows, c->other);
    Tensor of_out = fixture_random(stage, c->rows, c->other);
    Tensor of_in = optional(stage, !(c->flags & NO_INPUT_GRADIENT), c->rows, c->width);
    if (stage->out_of_memory)
        return;
    stage->ops->linear(stage->device, &op);
    stage->ops->linear_backward(stage->device, &op, of_out, of_in, c->flags & ADD);
    stage->ops->clear(stage->device, of_out); /* what is left there is each back end's own affair */
}

/* Weights with a backward pass are written whole; others in two goes, with rows to spare. */
static void frozen(SelftestFixture *stage, const SelftestCase *c)
{
    bool reversible = !(c->flags & (GELU | NO_INPUT_GRADIENT));
    PackedLinear op = {
        .weight = {NULL, c->other + (reversible ? 0 : 3), c->width, reversible, c->flags & COARSE},
        .bias = optional(stage, c->flags & BIAS, 1, c->other),
        .gelu = c->flags & GELU,
        .add = c->flags & ADD};
    Tensor source = fixture_random(stage, op.weight.rows, c->width);
    op.in = fixture_random(stage, c->rows, c->width);
    op.out = fixture_random(stage, c->rows, c->other);
    Tensor of_out = fixture_random(stage, c->rows, c->other);
    Tensor of_in = fixture_random(stage, c->rows, c->width);
    op.weight.storage =
        stage->out_of_memory ? NULL : stage->ops->allocate_packed(stage->device, op.weight);
    stage->out_of_memory = !op.weight.storage;
    if (stage->out_of_memory)
        return;
    float *cells = abort_if_null(calloc(tensor_size(source), sizeof(float)));
    stage->ops->read(stage->device, source, cells);
    size_t half = reversible ? 0 : source.rows / 2;
    stage->ops->write_packed(stage->device, op.weight, half, source.rows - half,
                             cells + half * c->width);
    if (half > 0)
        stage->ops->write_packed(stage->device, op.weight, 0, half, cells);
    free(cells);
    stage->ops->packed_linear(stage->device, &op);
    if (reversible)
        stage->ops->packed_linear_backward(stage->device, op.weight, of_out, of_in, op.add);
    stage->ops->release(stage->device, op.weight.storage);
}

static void low_rank(SelftestFixture *stage, const SelftestCase *c)
{
    size_t rank = c->width / 8 + 1;
    Lora op = {.a = parameter(stage, rank, c->width), .scale = 1.5F};
    op.b = parameter(stage, rank, c->other);
    op.in = fixture_random(stage, c->rows, c->width);
    op.hidden = fixture_random(stage, c->rows, rank);
    op.out = fixture_random(stage, c->rows, c->other);
    Tensor of_out = fixture_random(stage, c->rows, c->other);
    Tensor of_in = optional(stage, !(c->flags & NO_INPUT_GRADIENT), c->rows, c->width);
    if (stage->out_of_memory)
        return;
    stage->ops->lora(stage->device, &op);
    stage->ops->lora_backward(stage->device, &op, of_out, of_in);
}

static void add_norm(SelftestFixture *stage, const SelftestCase *c)
{
    ResidualLayerNorm op = {
        .weight = parameter(stage, 1, c->width), .dropout = dropout(c), .epsilon = 1e-2F};
    op.bias = parameter(stage, 1, c->width);
    op.in = fixture_random(stage, c->rows, c->width);
    op.branch = fixture_random(stage, c->rows, c->width);
    op.out = fixture_random(stage, c->rows, c->width);
    op.rstd = fixture_random(stage, c->rows, 1);
    Tensor of_out = fixture_random(stage, c->rows, c->width);
    Tensor of_branch = fixture_random(stage, c->rows, c->width);
    if (stage->out_of_memory)
        return;
    stage->ops->layer_norm(stage->device, &op);
    stage->ops->layer_norm_backward(stage->device, &op, of_out, of_branch);
}

static void rms_norm(SelftestFixture *stage, const SelftestCase *c)
{
    RmsNorm op = {.weight = fixture_random(stage, 1, c->width), .epsilon = 1e-2F};
    op.in = fixture_random(stage, c->rows, c->width);
    op.out = fixture_random(stage, c->rows, c->width);
    Tensor of_out = fixture_random(stage, c->rows, c->width);
    Tensor of_in = fixture_random(stage, c->rows, c->width);
    if (stage->out_of_memory)
        return;
    stage->ops->rms_norm(stage->device, &op);
    stage->ops->rms_norm_backward(stage->device, &op, of_out, of_in);
}

static void gate(SelftestFixture *stage, const SelftestCase *c)
{
    Glu op = {.gate = fixture_random(stage, c->rows, c->width), .gelu = c->flags & GELU};
    op.up = fixture_random(stage, c->rows, c->width);
    op.out = fixture_random(stage, c->rows, c->width);
    Tensor of_out = fixture_random(stage, c->rows, c->width);
    if (stage->out_of_memory)
        return;
    stage->ops->glu(stage->device, &op);
    stage->ops->glu_backward(stage->device, &op, of_out);
}

/* Here and in attention `width` is a head's, and `other` is how many there are. */
static void rotate(SelftestFixture *stage, const SelftestCase *c)
{
    Tensor turns = fixture_random(stage, c->rows, c->width);
    Tensor forth = fixture_random(stage, c->rows, c->other * c->width);
    Tensor back = fixture_random(stage, c->rows, c->other * c->width);
    if (stage->out_of_memory)
        return;
    stage->ops->rope(stage->device, &(Rope){turns, forth, false});
    stage->ops->rope(stage->device, &(Rope){turns, back, true});
}

static void attention(SelftestFixture *stage, const SelftestCase *c)
{
    size_t width = c->other * c->width;
    Attention op = {.in = fixture_random(stage, c->rows, 3 * width),
                    .heads = c->other,
                    .max_keys = c->rows,
                    .dropout = dropout(c)};
    op.cu_seqlens = starts(stage, c->rows);
    op.out = fixture_random(stage, c->rows, width);
    Tensor of_out = fixture_random(stage, c->rows, width);
    Tensor of_in = fixture_random(stage, c->rows, 3 * width);
    if (stage->out_of_memory)
        return;
    stage->ops->attention(stage->device, &op);
    stage->ops->attention_backward(stage->device, &op, of_out, of_in);
}

/* The keys have twice the rows of the queries, so some belong to no strand. */
static Tensor strands(SelftestFixture *stage, const SelftestCase *c)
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
    return fixture_tensor(stage, SEQUENCES, sizeof(AttentionSequence) / sizeof(float), all);
}

static void strand_attention(SelftestFixture *stage, const SelftestCase *c)
{
    size_t narrow = c->other * c->width;
    size_t wide = (c->flags & GROUPED ? 3 : 1) * narrow;
    CachedAttention op = {.queries = fixture_random(stage, c->rows, wide),
                          .head_dim = c->width,
                          .window = c->flags & WINDOW   ? c->rows / 3
                                    : c->flags & CAUSAL ? INT32_MAX
                                                        : NON_CAUSAL,
                          .max_keys = 2 * c->rows,
                          .scale = 4 / sqrtf((float)c->width)};
    op.keys = fixture_random(stage, 2 * c->rows, narrow);
    op.values = fixture_random(stage, 2 * c->rows, narrow);
    op.out = fixture_random(stage, c->rows, wide);
    op.sequences = strands(stage, c);
    op.relative_bias = optional(stage, c->flags & DISTANCES, wide / c->width, 11);
    Tensor of_out = fixture_random(stage, c->rows, wide);
    if (stage->out_of_memory)
        return;
    stage->ops->cached_attention(stage->device, &op);
    if (!(c->flags & CACHED))
        stage->ops->cached_attention_backward(stage->device, &op, of_out);
}

static void mean(SelftestFixture *stage, const SelftestCase *c)
{
    MeanPool op = {.in = fixture_random(stage, c->rows, c->width)};
    op.cu_seqlens = starts(stage, c->rows);
    op.out = fixture_random(stage, SEQUENCES, c->width);
    Tensor of_out = fixture_random(stage, SEQUENCES, c->width);
    Tensor of_in = fixture_random(stage, c->rows, c->width);
    if (stage->out_of_memory)
        return;
    stage->ops->mean_pool(stage->device, &op);
    stage->ops->mean_pool_backward(stage->device, &op, of_out, of_in);
}

/* With BIAS, labels are smoothed and rows are weighted. */
static void cross_entropy(SelftestFixture *stage, const SelftestCase *c)
{
    CrossEntropy op = {.logits = fixture_random(stage, c->rows, c->width),
                       .label_smoothing = c->flags & BIAS ? 0.1F : 0,
                       .weight = 0.7F};
    op.labels = indices(stage, c->rows, c->width, false);
    op.loss = fixture_random(stage, 1, 1);
    op.row_weights = optional(stage, c->flags & BIAS, c->rows, 1);
    Tensor rows = fixture_random(stage, c->rows, c->width);
    if (stage->out_of_memory)
        return;
    stage->ops->cross_entropy(stage->device, &op);
    stage->ops->softmax(stage->device, rows);
}

/* The second step has the gradient of zero that the first leaves. */
static void adamw(SelftestFixture *stage, const SelftestCase *c)
{
    AdamW op = {parameter(stage, c->rows, c->width),
                .learning_rate = 0.1F,
                .weight_decay = 0.1F,
                .beta1 = 0.9F,
                .beta2 = 0.95F,
                .epsilon = 1e-3F};
    op.first_moment = fixture_random(stage, c->rows, c->width);
    op.second_moment = fixture_random(stage, c->rows, c->width);
    if (stage->out_of_memory)
        return;
    stage->ops->clear(stage->device, op.second_moment);
    for (op.step = 1; op.step <= 2; op.step++)
        stage->ops->adamw(stage->device, &op);
}

#define CASE(run, rows, width, other, manner, tolerance)                                           \
    {                                                                                              \
#run " " #rows " " #width " " #other " " #manner, run, rows, width, other, manner,         \
            tolerance                                                                              \
    }

static const SelftestCase cases[] = {
    CASE(copies, 7, 5, 3, 0, 0),
    CASE(gather, 41, 37, 9, ADD, FINE),
    CASE(linear, 83, 21, 67, RECTIFY | DROP | ADD, FINE),
    CASE(frozen, 9, 35, 19, BIAS | GELU, FROZEN),
    CASE(frozen, 9, 35, 19, COARSE | ADD, BF16),
    CASE(low_rank, 13, 29, 17, 0, TF32),
    CASE(add_norm, 37, 45, 0, DROP, FINE),
    CASE(rms_norm, 3, 139, 0, 0, FINE),
    CASE(gate, 5, 31, 0, GELU, FINE),
    CASE(rotate, 5, 22, 3, 0, FINE),
    CASE(attention, 47, 7, 2, DROP, FINE),
    CASE(strand_attention, 17, 6, 1, GROUPED | CAUSAL | DISTANCES, FINE),
    CASE(mean, 23, 37, 0, 0, FINE),
    CASE(cross_entropy, 5, 131, 0, BIAS, FINE),
    CASE(adamw, 3, 47, 0, 0, FINE),

    CASE(copies, 0, 5, 0, 0, 0),
    CASE(copies, 2049, 1031, 1, 0, 0),
    CASE(gather, 0, 3, 2, 0, FINE),
    CASE(gather, 1, 1, 1, 0, FINE),
    CASE(gather, 301, 64, 3, 0, FINE),
    CASE(gather, 7, 301, 33, ADD, FINE),
    CASE(linear, 0, 5, 3, 0, FINE),
    CASE(linear, 1, 1, 1, 0, FINE),
    CASE(linear, 64, 64, 64, RECTIFY, FINE),
    CASE(linear, 1001, 1, 3, NO_INPUT_GRADIENT, FINE),
    CASE(linear, 5, 131, 1, ADD, FINE),
    CASE(linear, 257, 129, 193, RECTIFY | DROP, FINE),
    CASE(frozen, 0, 5, 3, COARSE, BF16),
    CASE(frozen, 1, 1, 1, 0, FROZEN),
    CASE(frozen, 1, 1, 1, COARSE, BF16),
    CASE(frozen, 33, 384, 65, NO_INPUT_GRADIENT, FROZEN),
    CASE(frozen, 31, 67, 131, BIAS | ADD, FROZEN),
    CASE(frozen, 96, 256, 192, COARSE | BIAS, BF16),
    CASE(frozen, 3, 131, 141, COARSE | GELU, BF16),
    CASE(low_rank, 0, 5, 3, 0, TF32),
    CASE(low_rank, 1, 1, 1, 0, TF32),
    CASE(low_rank, 129, 120, 64, NO_INPUT_GRADIENT, TF32),
    CASE(add_norm, 0, 5, 0, 0, FINE),
    CASE(add_norm, 1, 1, 0, 0, FINE),
    CASE(add_norm, 161, 64, 0, 0, FINE),
    CASE(add_norm, 3, 385, 0, DROP, FINE),
    CASE(rms_norm, 0, 5, 0, 0, FINE),
    CASE(rms_norm, 1, 1, 0, 0, FINE),
    CASE(rms_norm, 2, 4096, 0, 0, FINE),
    CASE(gate, 0, 5, 0, 0, FINE),
    CASE(gate, 3, 257, 0, 0, FINE),
    CASE(rotate, 0, 2, 1, 0, FINE),
    CASE(rotate, 1, 2, 1, 0, FINE),
    CASE(rotate, 9, 128, 4, 0, FINE),
    CASE(attention, 0, 4, 1, 0, FINE),
    CASE(attention, 1, 1, 1, 0, FINE),
    CASE(attention, 44, 16, 4, 0, FINE),
    CASE(attention, 201, 33, 1, DROP, FINE),
    CASE(attention, 50, 133, 1, DROP, FINE),
    CASE(strand_attention, 0, 4, 1, CAUSAL, FINE),
    CASE(strand_attention, 1, 1, 1, CAUSAL, FINE),
    CASE(strand_attention, 67, 64, 2, DISTANCES, FINE),
    CASE(strand_attention, 53, 9, 2, CROSS, FINE),
    CASE(strand_attention, 149, 5, 2, GROUPED | WINDOW, FINE),
    CASE(strand_attention, 45, 128, 1, GROUPED | CAUSAL, FINE),
    CASE(strand_attention, 19, 131, 1, GROUPED | CROSS, FINE),
    CASE(strand_attention, 51, 10, 2, CACHED | CAUSAL | DISTANCES, FINE),
    CASE(strand_attention, 71, 12, 1, CACHED | GROUPED | WINDOW, FINE),
    CASE(mean, 0, 3, 0, 0, FINE),
    CASE(mean, 1, 1, 0, 0, FINE),
    CASE(mean, 99, 301, 0, 0, FINE),
    CASE(cross_entropy, 0, 3, 0, 0, FINE),
    CASE(cross_entropy, 1, 1, 0, 0, FINE),
    CASE(cross_entropy, 67, 2, 0, BIAS, FINE),
    CASE(cross_entropy, 2, 32001, 0, 0, FINE),
    CASE(adamw, 1, 1, 0, 0, FINE),
    CASE(adamw, 1, 1025, 0, 0, FINE),
};

const SelftestCase *selftest_case(size_t index)
{
    return index < COUNT_OF(cases) ? &cases[index] : NULL;
}
