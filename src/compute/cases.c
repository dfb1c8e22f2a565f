#include "compute/cases.h"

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

static Parameter parameter(Stage *stage, size_t rows, size_t columns)
{
    Tensor value = stage_random(stage, rows, columns);
    return (Parameter){value, stage_random(stage, rows, columns)};
}

static Tensor optional(Stage *stage, bool wanted, size_t rows, size_t columns)
{
    return wanted ? stage_random(stage, rows, columns) : (Tensor){0};
}

static Dropout dropout(const Case *c)
{
    return (Dropout){c->manner & DROP ? 0.4F : 0, UINT32_MAX - 99}; /* so cell numbers wrap round */
}

/* Below `limit`. With `distinct` there must be no more of them than that. */
static Tensor indices(Stage *stage, size_t count, size_t limit, bool distinct)
{
    uint32_t *all = must_have(calloc(MAX(count, limit) + 1, sizeof(uint32_t)));
    for (uint32_t i = 0; i < MAX(count, limit); i++)
        all[i] = distinct ? i : random_below(&stage->random, (uint32_t)limit);
    random_shuffle(&stage->random, all, MAX(count, limit));
    Tensor tensor = stage_given(stage, count, 1, all);
    free(all);
    return tensor;
}

/* The lengths are a quarter of the rows, none, one, the rest, and none. */
static Run sequence(size_t rows, size_t index)
{
    uint32_t all = (uint32_t)rows;
    const uint32_t starts[SEQUENCES + 1] = {0, all / 4, all / 4, MIN(all / 4 + 1, all), all, all};
    return (Run){starts[index], starts[index + 1] - starts[index]};
}

static Tensor starts(Stage *stage, size_t rows)
{
    uint32_t all[SEQUENCES + 1] = {[SEQUENCES] = (uint32_t)rows};
    for (size_t i = 0; i < SEQUENCES; i++)
        all[i] = sequence(rows, i).first;
    return stage_given(stage, SEQUENCES + 1, 1, all);
}

/* `other` is how many rows are cleared. */
static void copies(Stage *stage, const Case *c)
{
    Tensor tensor = stage_random(stage, c->rows, c->width);
    if (!stage->starved)
        stage->run->clear(stage->device, tensor_top(tensor, c->other));
}

/* `other` is the table's rows. */
static void gather(Stage *stage, const Case *c)
{
    Gather op = {.table = parameter(stage, c->other, c->width), .add = c->manner & ADD};
    op.indices = indices(stage, c->rows, c->other, false);
    op.out = stage_random(stage, c->rows, c->width);
    Tensor of_out = stage_random(stage, c->rows, c->width);
    Scatter back = {.in = tensor_top(of_out, MIN(c->rows, c->other)), .out = op.table.value};
    back.indices = indices(stage, back.in.rows, c->other, true);
    if (stage->starved)
        return;
    stage->run->gather(stage->device, &op);
    stage->run->gather_backward(stage->device, &op, of_out);
    stage->run->scatter(stage->device, &back);
}

/* In the three kinds of product `other` is the output's width. */
static void linear(Stage *stage, const Case *c)
{
    Linear op = {.weight = parameter(stage, c->other, c->width),
                 .rectify = c->manner & RECTIFY,
                 .dropout = dropout(c)};
    op.bias = parameter(stage, 1, c->other);
    op.in = stage_random(stage, c->rows, c->width);
    op.out = stage_random(stage, c->rows, c->other);
    Tensor of_out = stage_random(stage, c->rows, c->other);
    Tensor of_in = optional(stage, !(c->manner & NO_INPUT_GRADIENT), c->rows, c->width);
    if (stage->starved)
        return;
    stage->run->linear(stage->device, &op);
    stage->run->linear_backward(stage->device, &op, of_out, of_in, c->manner & ADD);
    stage->run->clear(stage->device, of_out); /* what is left there is each back end's own affair */
}

/* Weights with a backward pass are written whole; others in two goes, with rows to spare. */
static void frozen(Stage *stage, const Case *c)
{
    bool reversible = !(c->manner & (GELU | NO_INPUT_GRADIENT));
    FrozenLinear op = {
        .weight = {NULL, c->other + (reversible ? 0 : 3), c->width, reversible, c->manner & COARSE},
        .bias = optional(stage, c->manner & BIAS, 1, c->other),
        .gelu = c->manner & GELU,
        .add = c->manner & ADD};
    Tensor source = stage_random(stage, op.weight.rows, c->width);
    op.in = stage_random(stage, c->rows, c->width);
    op.out = stage_random(stage, c->rows, c->other);
    Tensor of_out = stage_random(stage, c->rows, c->other);
    Tensor of_in = stage_random(stage, c->rows, c->width);
    op.weight.storage =
        stage->starved ? NULL : stage->run->allocate_frozen(stage->device, op.weight);
    stage->starved = !op.weight.storage;
    if (stage->starved)
        return;
    float *cells = must_have(calloc(tensor_cells(source), sizeof(float)));
    stage->run->read(stage->device, source, cells);
    size_t half = reversible ? 0 : source.rows / 2;
    stage->run->write_frozen(stage->device, op.weight, half, source.rows - half,
                             cells + half * c->width);
    if (half > 0)
        stage->run->write_frozen(stage->device, op.weight, 0, half, cells);
    free(cells);
    stage->run->frozen_linear(stage->device, &op);
    if (reversible)
        stage->run->frozen_linear_backward(stage->device, op.weight, of_out, of_in, op.add);
    stage->run->release(stage->device, op.weight.storage);
}

static void low_rank(Stage *stage, const Case *c)
{
    size_t rank = c->width / 8 + 1;
    LowRank op = {.down = parameter(stage, rank, c->width), .scale = 1.5F};
    op.up = parameter(stage, rank, c->other);
    op.in = stage_random(stage, c->rows, c->width);
    op.narrow = stage_random(stage, c->rows, rank);
    op.out = stage_random(stage, c->rows, c->other);
    Tensor of_out = stage_random(stage, c->rows, c->other);
    Tensor of_in = optional(stage, !(c->manner & NO_INPUT_GRADIENT), c->rows, c->width);
    if (stage->starved)
        return;
    stage->run->low_rank(stage->device, &op);
    stage->run->low_rank_backward(stage->device, &op, of_out, of_in);
}

static void add_norm(Stage *stage, const Case *c)
{
    AddNorm op = {.gain = parameter(stage, 1, c->width), .dropout = dropout(c), .epsilon = 1e-2F};
    op.bias = parameter(stage, 1, c->width);
    op.in = stage_random(stage, c->rows, c->width);
    op.branch = stage_random(stage, c->rows, c->width);
    op.out = stage_random(stage, c->rows, c->width);
    op.scales = stage_random(stage, c->rows, 1);
    Tensor of_out = stage_random(stage, c->rows, c->width);
    Tensor of_branch = stage_random(stage, c->rows, c->width);
    if (stage->starved)
        return;
    stage->run->add_norm(stage->device, &op);
    stage->run->add_norm_backward(stage->device, &op, of_out, of_branch);
}

static void rms_norm(Stage *stage, const Case *c)
{
    RmsNorm op = {.gain = stage_random(stage, 1, c->width), .epsilon = 1e-2F};
    op.in = stage_random(stage, c->rows, c->width);
    op.out = stage_random(stage, c->rows, c->width);
    Tensor of_out = stage_random(stage, c->rows, c->width);
    Tensor of_in = stage_random(stage, c->rows, c->width);
    if (stage->starved)
        return;
    stage->run->rms_norm(stage->device, &op);
    stage->run->rms_norm_backward(stage->device, &op, of_out, of_in);
}

static void gate(Stage *stage, const Case *c)
{
    Gate op = {.gate = stage_random(stage, c->rows, c->width), .gelu = c->manner & GELU};
    op.in = stage_random(stage, c->rows, c->width);
    op.out = stage_random(stage, c->rows, c->width);
    Tensor of_out = stage_random(stage, c->rows, c->width);
    if (stage->starved)
        return;
    stage->run->gate(stage->device, &op);
    stage->run->gate_backward(stage->device, &op, of_out);
}

/* Here and in attention `width` is a head's, and `other` is how many there are. */
static void rotate(Stage *stage, const Case *c)
{
    Tensor turns = stage_random(stage, c->rows, c->width);
    Tensor forth = stage_random(stage, c->rows, c->other * c->width);
    Tensor back = stage_random(stage, c->rows, c->other * c->width);
    if (stage->starved)
        return;
    stage->run->rotate(stage->device, &(Rotation){turns, forth, false});
    stage->run->rotate(stage->device, &(Rotation){turns, back, true});
}

static void attention(Stage *stage, const Case *c)
{
    size_t width = c->other * c->width;
    Attention op = {.in = stage_random(stage, c->rows, 3 * width),
                    .heads = c->other,
                    .longest = c->rows,
                    .dropout = dropout(c)};
    op.starts = starts(stage, c->rows);
    op.out = stage_random(stage, c->rows, width);
    Tensor of_out = stage_random(stage, c->rows, width);
    Tensor of_in = stage_random(stage, c->rows, 3 * width);
    if (stage->starved)
        return;
    stage->run->attention(stage->device, &op);
    stage->run->attention_backward(stage->device, &op, of_out, of_in);
}

/* The keys have twice the rows of the queries, so some belong to no strand. */
static Tensor strands(Stage *stage, const Case *c)
{
    Strand all[SEQUENCES] = {0};
    uint32_t rows = (uint32_t)c->rows;
    for (uint32_t i = 0; i < SEQUENCES; i++) {
        Run own = all[i].queries = sequence(rows, i);
        all[i].keys[2] =
            c->manner & CROSS ? (Run){2 * own.first, 2 * own.count - own.count / 2} : own;
        if (c->manner & CACHED) {
            all[i].keys[0] = (Run){rows + rows / 2, rows / 2};
            all[i].keys[1] = (Run){rows + i % 2, i % 3 ? rows / 3 : 0};
        }
    }
    return stage_given(stage, SEQUENCES, sizeof(Strand) / sizeof(float), all);
}

static void strand_attention(Stage *stage, const Case *c)
{
    size_t narrow = c->other * c->width;
    size_t wide = (c->manner & GROUPED ? 3 : 1) * narrow;
    StrandAttention op = {.queries = stage_random(stage, c->rows, wide),
                          .head_width = c->width,
                          .window = c->manner & WINDOW   ? c->rows / 3
                                    : c->manner & CAUSAL ? INT32_MAX
                                                         : SEES_ALL,
                          .longest = 2 * c->rows,
                          .scale = 4 / sqrtf((float)c->width)};
    op.keys = stage_random(stage, 2 * c->rows, narrow);
    op.values = stage_random(stage, 2 * c->rows, narrow);
    op.out = stage_random(stage, c->rows, wide);
    op.strands = strands(stage, c);
    op.distances = optional(stage, c->manner & DISTANCES, wide / c->width, 11);
    Tensor of_out = stage_random(stage, c->rows, wide);
    if (stage->starved)
        return;
    stage->run->strand_attention(stage->device, &op);
    if (!(c->manner & CACHED))
        stage->run->strand_attention_backward(stage->device, &op, of_out);
}

static void mean(Stage *stage, const Case *c)
{
    Mean op = {.in = stage_random(stage, c->rows, c->width)};
    op.starts = starts(stage, c->rows);
    op.out = stage_random(stage, SEQUENCES, c->width);
    Tensor of_out = stage_random(stage, SEQUENCES, c->width);
    Tensor of_in = stage_random(stage, c->rows, c->width);
    if (stage->starved)
        return;
    stage->run->mean(stage->device, &op);
    stage->run->mean_backward(stage->device, &op, of_out, of_in);
}

/* With BIAS, labels are smoothed and rows are weighted. */
static void cross_entropy(Stage *stage, const Case *c)
{
    CrossEntropy op = {.logits = stage_random(stage, c->rows, c->width),
                       .smoothing = c->manner & BIAS ? 0.1F : 0,
                       .weight = 0.7F};
    op.labels = indices(stage, c->rows, c->width, false);
    op.loss = stage_random(stage, 1, 1);
    op.emphases = optional(stage, c->manner & BIAS, c->rows, 1);
    Tensor rows = stage_random(stage, c->rows, c->width);
    if (stage->starved)
        return;
    stage->run->cross_entropy(stage->device, &op);
    stage->run->softmax(stage->device, rows);
}

/* The second step has the gradient of zero that the first leaves. */
static void adamw(Stage *stage, const Case *c)
{
    AdamW op = {parameter(stage, c->rows, c->width),
                .rate = 0.1F,
                .decay = 0.1F,
                .beta1 = 0.9F,
                .beta2 = 0.95F,
                .epsilon = 1e-3F};
    op.mean = stage_random(stage, c->rows, c->width);
    op.variance = stage_random(stage, c->rows, c->width);
    if (stage->starved)
        return;
    stage->run->clear(stage->device, op.variance);
    for (op.step = 1; op.step <= 2; op.step++)
        stage->run->adamw(stage->device, &op);
}

#define CASE(run, rows, width, other, manner, tolerance)                                           \
    {                                                                                              \
#run " " #rows " " #width " " #other " " #manner, run, rows, width, other, manner,         \
            tolerance                                                                              \
    }

static const Case cases[] = {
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

const Case *case_at(size_t index)
{
    return index < COUNT_OF(cases) ? &cases[index] : NULL;
}
