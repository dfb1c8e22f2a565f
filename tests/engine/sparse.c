/* A dense layer whose input or output is mostly zero, against a plain, slow twin. */
#include "tests/engine/test_device.h"

typedef struct {
    const float *values;
    size_t row_stride, column_stride;
} View;

/* Asserts that `found` is `start` plus a · b. `start` has a row stride of 0 if it is a bias. */
static void assert_product(const TestDevice *test, Tensor found, View start, View a, View b,
                           size_t depth)
{
    g_autofree float *expected = g_new0(float, tensor_size(found));
    for (size_t r = 0; r < found.rows; r++) {
        for (size_t c = 0; c < found.columns; c++) {
            double sum = start.values[r * start.row_stride + c];
            for (size_t k = 0; k < depth; k++)
                sum += (double)a.values[r * a.row_stride + k * a.column_stride] *
                       b.values[k * b.row_stride + c * b.column_stride];
            expected[r * found.columns + c] = (float)sum;
        }
    }
    g_assert_cmpfloat(relative_error(read_tensor(test, found), expected, tensor_size(found)), <,
                      1e-5);
}

static View rows_of(const TestDevice *test, Tensor tensor)
{
    return (View){read_tensor(test, tensor), tensor.columns, 1};
}

static View columns_of(const TestDevice *test, Tensor tensor)
{
    return (View){read_tensor(test, tensor), 1, tensor.columns};
}

/* The gradients start at random, since they are added to. */
static void check_backward(TestDevice *test, Linear *op)
{
    op->weight.gradient = random_tensor(test, op->out.columns, op->in.columns);
    Tensor d_out = random_tensor(test, op->out.rows, op->out.columns);
    Tensor d_in = random_tensor(test, op->in.rows, op->in.columns);
    View old_d_weight = rows_of(test, op->weight.gradient);
    View old_d_in = rows_of(test, d_in);
    test->ops->linear_backward(test->device, op, d_out, d_in, true);
    /* The CPU has taken `d_out` back through the ReLU in place. */
    assert_product(test, op->weight.gradient, old_d_weight, columns_of(test, d_out),
                   rows_of(test, op->in), d_out.rows);
    assert_product(test, d_in, old_d_in, rows_of(test, d_out), rows_of(test, op->weight.value),
                   d_out.columns);
}

/* A feed-forward network, whose dropout leaves about a tenth of the hidden values. */
static void check_feed_forward(TestDevice *test)
{
    static const size_t sizes[][3] = {{1, 64, 64}, {37, 64, 256}, {129, 128, 192}, {420, 64, 320}};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        size_t rows = sizes[i][0];
        size_t width = sizes[i][1];
        size_t hidden = sizes[i][2];
        Linear up = {.weight = random_parameter(test, hidden, width),
                     .bias = random_parameter(test, 1, hidden),
                     .in = random_tensor(test, rows, width),
                     .out = arena_tensor(test->arena, rows, hidden),
                     .relu = true,
                     .dropout = {0.8F, 7}};
        Linear down = {.weight = random_parameter(test, width, hidden),
                       .bias = random_parameter(test, 1, width),
                       .in = up.out,
                       .out = random_tensor(test, rows, width)};
        test->ops->linear(test->device, &up);
        test->ops->linear(test->device, &down);
        assert_product(test, down.out, (View){read_tensor(test, down.bias.value), 0, 1},
                       rows_of(test, down.in), columns_of(test, down.weight.value), hidden);
        check_backward(test, &down);
        check_backward(test, &up);
    }
}

TEST(products_that_skip_zeros_agree_with_plain_ones)
{
    on_every_kernel_set(1, check_feed_forward);
    on_every_kernel_set(3, check_feed_forward);
}
