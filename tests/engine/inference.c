/* What only inference uses: 8-bit weights, single queries, and data parallelism. */
#include "tensor/data_parallel.h"
#include "tests/engine/test_device.h"

#include <math.h>

static PackedWeights packed(TestDevice *test, Tensor weights, WeightFormat format)
{
    PackedWeights result = arena_packed(
        test->arena, (PackedWeights){NULL, weights.rows, weights.columns, format, false});
    test->ops->write_packed(test->device, result, 0, weights.rows, read_tensor(test, weights));
    return result;
}

/* What `op` would leave in its output, with these weights. */
static const float *plain_linear(const TestDevice *test, const PackedLinear *op, Tensor weights)
{
    const float *in = read_tensor(test, op->in);
    const float *rows = read_tensor(test, weights);
    const float *bias = op->bias.storage ? read_tensor(test, op->bias) : NULL;
    float *out = read_tensor(test, op->out);
    size_t depth = weights.columns;
    for (size_t i = 0; i < tensor_size(op->out); i++) {
        size_t column = i % op->out.columns;
        double sum = bias ? bias[column] : 0;
        for (size_t k = 0; k < depth; k++)
            sum += (double)in[i / op->out.columns * depth + k] * rows[column * depth + k];
        if (op->gelu)
            sum *= (1 + erf(sum / sqrt(2))) / 2;
        out[i] = (float)sum + (op->add ? out[i] : 0);
    }
    return out;
}

static double linear_error(TestDevice *test, PackedLinear op, Tensor weights)
{
    const float *expected = plain_linear(test, &op, weights);
    op.weight = packed(test, weights, WEIGHTS_INT8);
    test->ops->packed_linear(test->device, &op);
    return relative_error(read_tensor(test, op.out), expected, tensor_size(op.out));
}

static void check_products(TestDevice *test)
{
    for (size_t round = 0; round < 16; round++) {
        size_t rows = round == 0 ? 300 : round;
        size_t columns = 30 + random_below(&test->random, 120);
        size_t depth = MIN_INT8_COLUMNS + round % 3 * INT8_BLOCK;
        PackedLinear op = {.bias = round & 1 ? random_tensor(test, 1, columns) : (Tensor){0},
                           .in = random_tensor(test, rows, depth),
                           .out = random_tensor(test, rows, columns),
                           .gelu = round % 4 == 1,
                           .add = round % 4 == 2};
        g_assert_cmpfloat(linear_error(test, op, random_tensor(test, columns, depth)), <, 0.015);
    }
}

TEST(int8_products_agree_with_plain_loops)
{
    on_every_kernel_set(3, check_products);
}

/* Rounded to 8 bits as they are, all the inputs that count would be zero or one. */
static void check_outlier(TestDevice *test)
{
    enum { DEPTH = 768, COLUMNS = 200 };
    PackedLinear op = {.in = random_tensor(test, 1, DEPTH), .out = random_tensor(test, 1, COLUMNS)};
    Tensor weights = random_tensor(test, COLUMNS, DEPTH);
    test->ops->write(test->device, (Tensor){op.in.storage, 5, 1, 1}, &(float){150});
    for (size_t row = 0; row < COLUMNS; row++)
        test->ops->clear(test->device, (Tensor){weights.storage, row * DEPTH + 5, 1, 1});
    g_assert_cmpfloat(linear_error(test, op, weights), <, 0.15);
}

TEST(an_outlier_leaves_the_other_inputs_their_precision)
{
    on_every_kernel_set(1, check_outlier);
}

static void check_zeros_and_nans(TestDevice *test)
{
    PackedLinear op = {.weight = packed(test, random_tensor(test, 3, 256), WEIGHTS_INT8),
                       .in = arena_tensor(test->arena, 2, 256),
                       .out = random_tensor(test, 2, 3)};
    test->ops->write(test->device, (Tensor){op.in.storage, 300, 1, 1}, &(float){NAN});
    test->ops->packed_linear(test->device, &op);
    const float *out = read_tensor(test, op.out);
    for (size_t i = 0; i < 3; i++) {
        g_assert_cmpfloat(out[i], ==, 0);
        g_assert_true(isnan(out[3 + i]));
    }
}

TEST(zeros_stay_zeros_and_a_nan_shows)
{
    on_every_kernel_set(1, check_zeros_and_nans);
}

typedef struct {
    Device *device;
    PackedLinear op;
} RowByRow;

static void multiply_row(size_t row, size_t worker, void *data)
{
    const RowByRow *all = data;
    PackedLinear op = all->op;
    op.in = (Tensor){op.in.storage, row * op.in.columns, 1, op.in.columns};
    op.out = (Tensor){op.out.storage, row * op.out.columns, 1, op.out.columns};
    Device *device = device_worker(all->device, worker);
    device->ops->packed_linear(device, &op);
}

/* The threads share 40 rows by columns, and 400 by rows. */
static void check_sharing(TestDevice *test)
{
    for (size_t rows = 40; rows <= 400; rows *= 10) {
        PackedLinear first = {.weight = packed(test, random_tensor(test, 9, 256), WEIGHTS_INT8),
                              .in = random_tensor(test, rows, 256),
                              .out = random_tensor(test, rows, 9)};
        PackedLinear second = {.weight = packed(test, random_tensor(test, 200, 256), WEIGHTS_INT8),
                               .in = first.in,
                               .out = random_tensor(test, rows, 200)};
        device_parallel(test->device, rows, multiply_row, &(RowByRow){test->device, second});
        const float *expected = read_tensor(test, second.out);
        test->ops->clear(test->device, second.out);
        test->ops->packed_linear(test->device, &first);
        second.same_input = true;
        test->ops->packed_linear(test->device, &second);
        assert_same_bytes((const void *)read_tensor(test, second.out), (const void *)expected,
                          tensor_size(second.out) * sizeof(float));
    }
}

TEST(a_row_does_not_depend_on_its_batch_the_threads_or_an_earlier_product)
{
    on_every_kernel_set(3, check_sharing);
}

static void check_single_queries(TestDevice *test)
{
    enum { SEQUENCES = 14, SLOTS = 90 };
    for (size_t round = 0; round < 12; round++) {
        size_t head_dim = (size_t[]){64, 6, 38}[round % 3];
        size_t heads = 2 * (1 + round % 2);
        AttentionSequence sequences[SEQUENCES];
        for (uint32_t i = 0; i < SEQUENCES; i++)
            sequences[i] =
                (AttentionSequence){{i, 1}, {{60, i % 3 * 9}, {30 + i, i % 2 * 7}, {i, 1 + i}}};
        Attention op = {.queries = random_tensor(test, SEQUENCES, heads * head_dim),
                        .keys = random_tensor(test, SLOTS, 2 * head_dim),
                        .values = random_tensor(test, SLOTS, 2 * head_dim),
                        .out = random_tensor(test, SEQUENCES, heads * head_dim),
                        .sequences = sequence_table(test, sequences, SEQUENCES),
                        .heads = heads,
                        .kv_heads = 2,
                        .head_dim = head_dim,
                        .window = round % 4 * 5,
                        .max_keys = SLOTS,
                        .scale = 0.5F,
                        .relative_bias = round < 8 ? random_tensor(test, heads, 13) : (Tensor){0}};
        test->ops->attention(test->device, &op);
        const float *expected = read_tensor(test, op.out);
        op.out = random_tensor(test, op.out.rows, op.out.columns);
        op.single_queries = true;
        test->ops->attention(test->device, &op);
        g_assert_cmpfloat(relative_error(read_tensor(test, op.out), expected, tensor_size(op.out)),
                          <, 1e-5);
    }
}

TEST(single_queries_agree_with_panels_of_them)
{
    on_every_kernel_set(3, check_single_queries);
}

/* Two heads that share their keys take the bias a lane at a time, and with keys of their own a
 * vector at a time. */
static void check_relative_bias(TestDevice *test)
{
    enum { TOKENS = 90, HEAD_DIM = 8 };
    AttentionSequence sequence = {{0, TOKENS}, {{0, TOKENS}}};
    Tensor shared = random_tensor(test, TOKENS, HEAD_DIM);
    Tensor doubled = arena_tensor(test->arena, TOKENS, 2 * (size_t)HEAD_DIM);
    const float *rows = read_tensor(test, shared);
    for (size_t i = 0; i < 2 * (size_t)TOKENS; i++)
        test->ops->write(test->device, (Tensor){doubled.storage, i * HEAD_DIM, 1, HEAD_DIM},
                         rows + i / 2 * HEAD_DIM);
    Attention op = {.queries = random_tensor(test, TOKENS, doubled.columns),
                    .keys = shared,
                    .values = shared,
                    .out = random_tensor(test, TOKENS, doubled.columns),
                    .sequences = sequence_table(test, &sequence, 1),
                    .heads = 2,
                    .kv_heads = 1,
                    .head_dim = HEAD_DIM,
                    .max_keys = TOKENS,
                    .scale = 1,
                    .relative_bias = random_tensor(test, 2, 61)};
    test->ops->attention(test->device, &op);
    const float *expected = read_tensor(test, op.out);
    op.keys = op.values = doubled;
    op.kv_heads = 2;
    test->ops->attention(test->device, &op);
    g_assert_cmpfloat(relative_error(read_tensor(test, op.out), expected, tensor_size(op.out)), <,
                      1e-6);
}

TEST(the_relative_bias_is_the_same_by_vectors_as_by_lanes)
{
    on_every_kernel_set(2, check_relative_bias);
}
