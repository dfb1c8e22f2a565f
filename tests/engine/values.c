/* The fast kernels against plain loops, and what dropout and threads may change. */
#include "tensor/cpu/gemm.h"
#include "tests/engine/test_device.h"

#include <math.h>

static void naive_product(const Gemm *product)
{
    for (size_t r = 0; r < product->rows; r++) {
        for (size_t c = 0; c < product->columns; c++) {
            float *out = &product->out[r * product->out_stride + c];
            double sum = (product->epilogue.add ? *out : 0) +
                         (product->epilogue.bias ? product->epilogue.bias[c] : 0);
            for (size_t k = 0; k < product->depth; k++)
                sum +=
                    (double)
                        product->a.data[r * product->a.row_stride + k * product->a.column_stride] *
                    product->b.data[k * product->b.row_stride + c * product->b.column_stride];
            *out = product->epilogue.relu ? fmaxf((float)sum, 0) : (float)sum;
        }
    }
}

/* The last round is large enough for OpenBLAS. */
static void check_products(TestDevice *rig)
{
    enum { ROUNDS = 120 };
    ThreadPool *pools[] = {thread_pool_new(1), thread_pool_new(3)};
    for (uint32_t round = 0; round <= ROUNDS; round++) {
        size_t sizes[3];
        for (size_t i = 0; i < 3; i++)
            sizes[i] = round == ROUNDS
                           ? 260 + 131 * (i == 1)
                           : (i < 2) + random_below(&rig->random, round % 10 == i ? 600 : 70);
        size_t cells = sizes[0] * sizes[1];
        Tensor before = random_tensor(rig, sizes[0], sizes[1]);
        Gemm product = {
            .out_stride = sizes[1],
            .rows = sizes[0],
            .columns = sizes[1],
            .depth = sizes[2],
            .epilogue = {round & 4,
                         round & 8 ? read_tensor(rig, random_tensor(rig, 1, sizes[1])) : NULL,
                         round & 16,
                         {.scale = 1}}};
        product.a = (StridedMatrix){read_tensor(rig, random_tensor(rig, sizes[0], sizes[2])),
                                    round & 1 ? 1 : sizes[2], round & 1 ? sizes[0] : 1};
        product.b = (StridedMatrix){read_tensor(rig, random_tensor(rig, sizes[2], sizes[1])),
                                    round & 2 ? 1 : sizes[1], round & 2 ? sizes[2] : 1};
        float *outs[4];
        for (size_t way = 0; way < 4; way++) {
            product.out = outs[way] = read_tensor(rig, before);
            if (way < 2)
                gemm_run(rig->kernels, pools[way], &product);
            else
                (way == 2 ? rig->kernels->gemm : naive_product)(&product);
        }
        assert_same_bytes(outs[0], outs[1], cells * sizeof(float));
        g_assert_cmpfloat(relative_error(outs[0], outs[3], cells), <, 1e-5);
        g_assert_cmpfloat(relative_error(outs[2], outs[3], cells), <, 1e-5);
    }
    thread_pool_free(pools[0]);
    thread_pool_free(pools[1]);
}

TEST(products_agree_with_plain_loops_on_any_threads)
{
    on_every_kernel_set(1, check_products);
}

static void check_softmax(TestDevice *rig)
{
    static const float logits[] = {1000, 999, -1000, 990.5F, 1000.25F};
    Tensor row = arena_tensor(rig->arena, 1, 5);
    rig->ops->write(rig->device, row, logits);
    rig->ops->softmax(rig->device, row);
    float expected[5];
    for (size_t i = 0; i < 5; i++)
        expected[i] = (float)(exp(logits[i] - 1000.0) / (1 + exp(-1) + exp(-9.5) + exp(0.25)));
    g_assert_cmpfloat(relative_error(read_tensor(rig, row), expected, 5), <, 1e-6);
}

TEST(softmax_takes_large_logits)
{
    on_every_kernel_set(1, check_softmax);
}

/* A layer that gives 1 everywhere, before dropout. */
static const float *dropped(TestDevice *rig, Dropout dropout, size_t side)
{
    Linear op = {random_parameter(rig, side, 1),
                 random_parameter(rig, 1, side),
                 arena_tensor(rig->arena, side, 1),
                 random_tensor(rig, side, side),
                 true,
                 dropout};
    float *ones = read_tensor(rig, op.bias.value);
    for (size_t i = 0; i < side; i++)
        ones[i] = 1;
    rig->ops->write(rig->device, op.bias.value, ones);
    rig->ops->linear(rig->device, &op);
    return read_tensor(rig, op.out);
}

static void check_dropout(TestDevice *rig)
{
    enum { SIDE = 403, CELLS = SIDE * SIDE };
    const float *first = dropped(rig, (Dropout){0.25F, 1}, SIDE);
    const float *second = dropped(rig, (Dropout){0.25F, 987654321}, SIDE);
    double sum = 0;
    double zeros = 0;
    double with_others[3] = {0};
    for (size_t i = 0; i < CELLS; i++) {
        sum += first[i];
        zeros += first[i] == 0;
        with_others[0] += first[i] == 0 && first[(i + 1) % CELLS] == 0;
        with_others[1] += first[i] == 0 && first[(i + SIDE) % CELLS] == 0;
        with_others[2] += first[i] == 0 && second[i] == 0;
    }
    g_assert_cmpfloat_with_epsilon(sum / CELLS, 1, 0.005);
    g_assert_cmpfloat_with_epsilon(zeros / CELLS, 0.25, 0.004);
    for (size_t i = 0; i < 3; i++)
        g_assert_cmpfloat_with_epsilon(with_others[i] / CELLS, 0.0625, 0.003);
}

TEST(dropout_keeps_the_mean_and_drops_independently)
{
    on_every_kernel_set(2, check_dropout);
}

static void check_frozen(TestDevice *rig)
{
    for (uint32_t round = 0; round < 40; round++) {
        size_t rows = 1 + random_below(&rig->random, round % 4 ? 20 : 300);
        size_t columns = 1 + random_below(&rig->random, 200);
        size_t depth = 1 + random_below(&rig->random, round % 5 ? 70 : 1600);
        PackedLinear op = {
            arena_packed(rig->arena, (PackedWeights){.rows = columns, .columns = depth}),
            round & 1 ? random_tensor(rig, 1, columns) : (Tensor){0},
            random_tensor(rig, rows, depth),
            random_tensor(rig, rows, columns),
            round & 2,
            false};
        const float *in = read_tensor(rig, op.in);
        float *weights = read_tensor(rig, random_tensor(rig, columns, depth));
        memcpy(weights, in, depth * sizeof(float)); /* the largest sum that there can be */
        if (columns > 1)
            memset(weights + depth, 0, depth * sizeof(float));
        size_t half = columns / 2;
        rig->ops->write_packed(rig->device, op.weight, half, columns - half,
                               weights + half * depth);
        rig->ops->write_packed(rig->device, op.weight, 0, half, weights);
        rig->ops->packed_linear(rig->device, &op);
        float *expected = read_tensor(rig, op.out);
        naive_product(&(Gemm){{in, depth, 1},
                              {weights, 1, depth},
                              expected,
                              columns,
                              rows,
                              columns,
                              depth,
                              {.bias = round & 1 ? read_tensor(rig, op.bias) : NULL}});
        for (size_t i = 0; op.gelu && i < rows * columns; i++)
            expected[i] *= (1 + erff(expected[i] / sqrtf(2))) / 2;
        g_assert_cmpfloat(relative_error(read_tensor(rig, op.out), expected, rows * columns), <,
                          3e-4);
    }
}

static void check_frozen_backward(TestDevice *rig)
{
    for (uint32_t round = 0; round < 12; round++) {
        size_t rows = 1 + random_below(&rig->random, 60);
        PackedWeights weight = arena_packed(
            rig->arena, (PackedWeights){NULL, 1 + random_below(&rig->random, 400),
                                        1 + random_below(&rig->random, 200), true, false});
        const float *weights = read_tensor(rig, random_tensor(rig, weight.rows, weight.columns));
        Tensor of_out = random_tensor(rig, rows, weight.rows);
        Tensor of_in = random_tensor(rig, rows, weight.columns);
        float *expected = read_tensor(rig, of_in);
        naive_product(&(Gemm){{read_tensor(rig, of_out), weight.rows, 1},
                              {weights, weight.columns, 1},
                              expected,
                              weight.columns,
                              rows,
                              weight.columns,
                              weight.rows,
                              {.add = round & 1}});
        rig->ops->write_packed(rig->device, weight, 0, weight.rows, weights);
        rig->ops->packed_linear_backward(rig->device, weight, of_out, of_in, round & 1);
        g_assert_cmpfloat(relative_error(read_tensor(rig, of_in), expected, tensor_size(of_in)), <,
                          3e-4);
    }
}

TEST(frozen_gradients_agree_with_plain_loops)
{
    on_every_kernel_set(3, check_frozen_backward);
}

TEST(frozen_products_agree_with_plain_loops)
{
    on_every_kernel_set(3, check_frozen);
}
