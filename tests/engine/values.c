/* The fast kernels against plain loops, and what dropout and threads may change. */
#include "tensor/cpu/gemm.h"
#include "tests/engine/test_device.h"

#include <math.h>

static void naive_gemm(const Gemm *gemm)
{
    for (size_t r = 0; r < gemm->rows; r++) {
        for (size_t c = 0; c < gemm->columns; c++) {
            float *out = &gemm->out[r * gemm->out_stride + c];
            double sum = (gemm->epilogue.add ? *out : 0) +
                         (gemm->epilogue.bias ? gemm->epilogue.bias[c] : 0);
            for (size_t k = 0; k < gemm->depth; k++)
                sum += (double)gemm->a.data[r * gemm->a.row_stride + k * gemm->a.column_stride] *
                       gemm->b.data[k * gemm->b.row_stride + c * gemm->b.column_stride];
            *out = gemm->epilogue.relu ? fmaxf((float)sum, 0) : (float)sum;
        }
    }
}

/* Each product is computed six ways: by gemm_run() on one and three threads, by the kernel alone,
 * by plain loops, and by OpenBLAS on one and three threads. The last round has several of
 * OpenBLAS's blocks. */
static void check_gemm(TestDevice *test)
{
    enum { ROUNDS = 120 };
    ThreadPool *pools[] = {thread_pool_new(1), thread_pool_new(3)};
    for (uint32_t round = 0; round <= ROUNDS; round++) {
        size_t sizes[3];
        for (size_t i = 0; i < 3; i++)
            sizes[i] = round == ROUNDS
                           ? 260 + 131 * (i == 1)
                           : (i < 2) + random_below(&test->random, round % 10 == i ? 600 : 70);
        size_t size = sizes[0] * sizes[1];
        Tensor before = random_tensor(test, sizes[0], sizes[1]);
        Gemm gemm = {
            .out_stride = sizes[1],
            .rows = sizes[0],
            .columns = sizes[1],
            .depth = sizes[2],
            .epilogue = {round & 4,
                         round & 8 ? read_tensor(test, random_tensor(test, 1, sizes[1])) : NULL,
                         round & 16,
                         {.scale = 1}}};
        gemm.a = (StridedMatrix){read_tensor(test, random_tensor(test, sizes[0], sizes[2])),
                                 round & 1 ? 1 : sizes[2], round & 1 ? sizes[0] : 1};
        gemm.b = (StridedMatrix){read_tensor(test, random_tensor(test, sizes[2], sizes[1])),
                                 round & 2 ? 1 : sizes[1], round & 2 ? sizes[2] : 1};
        float *outs[6];
        for (size_t way = 0; way < 6; way++) {
            gemm.out = outs[way] = read_tensor(test, before);
            if (way < 2)
                gemm_run(test->kernels, pools[way], &gemm);
            else if (way == 2)
                test->kernels->gemm(&gemm);
            else if (way == 3)
                naive_gemm(&gemm);
            else
                gemm_run_by(GEMM_BLAS, test->kernels, pools[way - 4], &gemm);
        }
        assert_same_bytes(outs[0], outs[1], size * sizeof(float));
        assert_same_bytes(outs[4], outs[5], size * sizeof(float));
        g_assert_cmpfloat(relative_error(outs[4], outs[3], size), <, 1e-5);
        g_assert_cmpfloat(relative_error(outs[0], outs[3], size), <, 1e-5);
        g_assert_cmpfloat(relative_error(outs[2], outs[3], size), <, 1e-5);
    }
    thread_pool_free(pools[0]);
    thread_pool_free(pools[1]);
}

TEST(gemm_agrees_with_plain_loops_on_any_threads)
{
    on_every_kernel_set(1, check_gemm);
}

static void check_softmax(TestDevice *test)
{
    static const float logits[] = {1000, 999, -1000, 990.5F, 1000.25F};
    Tensor row = arena_tensor(test->arena, 1, 5);
    test->ops->write(test->device, row, logits);
    test->ops->softmax(test->device, row);
    float expected[5];
    for (size_t i = 0; i < 5; i++)
        expected[i] = (float)(exp(logits[i] - 1000.0) / (1 + exp(-1) + exp(-9.5) + exp(0.25)));
    g_assert_cmpfloat(relative_error(read_tensor(test, row), expected, 5), <, 1e-6);
}

TEST(softmax_takes_large_logits)
{
    on_every_kernel_set(1, check_softmax);
}

/* A layer that gives 1 everywhere, before dropout. */
static const float *dropped(TestDevice *test, Dropout dropout, size_t side)
{
    Linear op = {random_parameter(test, side, 1),
                 random_parameter(test, 1, side),
                 arena_tensor(test->arena, side, 1),
                 random_tensor(test, side, side),
                 true,
                 dropout};
    float *ones = read_tensor(test, op.bias.value);
    for (size_t i = 0; i < side; i++)
        ones[i] = 1;
    test->ops->write(test->device, op.bias.value, ones);
    test->ops->linear(test->device, &op);
    return read_tensor(test, op.out);
}

static void check_dropout(TestDevice *test)
{
    enum { SIDE = 403, ELEMENTS = SIDE * SIDE };
    const float *first = dropped(test, (Dropout){0.25F, 1}, SIDE);
    const float *second = dropped(test, (Dropout){0.25F, 987654321}, SIDE);
    double sum = 0;
    double zeros = 0;
    double with_others[3] = {0};
    for (size_t i = 0; i < ELEMENTS; i++) {
        sum += first[i];
        zeros += first[i] == 0;
        with_others[0] += first[i] == 0 && first[(i + 1) % ELEMENTS] == 0;
        with_others[1] += first[i] == 0 && first[(i + SIDE) % ELEMENTS] == 0;
        with_others[2] += first[i] == 0 && second[i] == 0;
    }
    g_assert_cmpfloat_with_epsilon(sum / ELEMENTS, 1, 0.005);
    g_assert_cmpfloat_with_epsilon(zeros / ELEMENTS, 0.25, 0.004);
    for (size_t i = 0; i < 3; i++)
        g_assert_cmpfloat_with_epsilon(with_others[i] / ELEMENTS, 0.0625, 0.003);
}

TEST(dropout_keeps_the_mean_and_drops_independently)
{
    on_every_kernel_set(2, check_dropout);
}

static void check_packed(TestDevice *test)
{
    for (uint32_t round = 0; round < 40; round++) {
        size_t rows = 1 + random_below(&test->random, round % 4 ? 20 : 300);
        size_t columns = 1 + random_below(&test->random, 200);
        size_t depth = 1 + random_below(&test->random, round % 5 ? 70 : 1600);
        PackedLinear op = {
            arena_packed(test->arena, (PackedWeights){.rows = columns, .columns = depth}),
            round & 1 ? random_tensor(test, 1, columns) : (Tensor){0},
            random_tensor(test, rows, depth),
            random_tensor(test, rows, columns),
            round & 2,
            false,
            false};
        const float *in = read_tensor(test, op.in);
        float *weights = read_tensor(test, random_tensor(test, columns, depth));
        memcpy(weights, in, depth * sizeof(float)); /* the largest sum that there can be */
        if (columns > 1)
            memset(weights + depth, 0, depth * sizeof(float));
        size_t half = columns / 2;
        test->ops->write_packed(test->device, op.weight, half, columns - half,
                                weights + half * depth);
        test->ops->write_packed(test->device, op.weight, 0, half, weights);
        test->ops->packed_linear(test->device, &op);
        float *expected = read_tensor(test, op.out);
        naive_gemm(&(Gemm){{in, depth, 1},
                           {weights, 1, depth},
                           expected,
                           columns,
                           rows,
                           columns,
                           depth,
                           {.bias = round & 1 ? read_tensor(test, op.bias) : NULL}});
        for (size_t i = 0; op.gelu && i < rows * columns; i++)
            expected[i] *= (1 + erff(expected[i] / sqrtf(2))) / 2;
        g_assert_cmpfloat(relative_error(read_tensor(test, op.out), expected, rows * columns), <,
                          3e-4);
    }
}

static void check_packed_backward(TestDevice *test)
{
    for (uint32_t round = 0; round < 12; round++) {
        size_t rows = 1 + random_below(&test->random, 60);
        PackedWeights weight =
            arena_packed(test->arena, (PackedWeights){NULL, 1 + random_below(&test->random, 400),
                                                      1 + random_below(&test->random, 200),
                                                      WEIGHTS_PRECISE, true});
        const float *weights = read_tensor(test, random_tensor(test, weight.rows, weight.columns));
        Tensor d_out = random_tensor(test, rows, weight.rows);
        Tensor d_in = random_tensor(test, rows, weight.columns);
        float *expected = read_tensor(test, d_in);
        naive_gemm(&(Gemm){{read_tensor(test, d_out), weight.rows, 1},
                           {weights, weight.columns, 1},
                           expected,
                           weight.columns,
                           rows,
                           weight.columns,
                           weight.rows,
                           {.add = round & 1}});
        test->ops->write_packed(test->device, weight, 0, weight.rows, weights);
        test->ops->packed_linear_backward(test->device, weight, d_out, d_in, round & 1);
        g_assert_cmpfloat(relative_error(read_tensor(test, d_in), expected, tensor_size(d_in)), <,
                          3e-4);
    }
}

TEST(packed_gradients_agree_with_plain_loops)
{
    on_every_kernel_set(3, check_packed_backward);
}

TEST(packed_products_agree_with_plain_loops)
{
    on_every_kernel_set(3, check_packed);
}
