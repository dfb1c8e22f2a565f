#include "tests/engine/gradient_check.h"

#include <math.h>

enum { PROBES = 24 };

void copy(const TestDevice *test, Tensor to, Tensor from)
{
    test->ops->write(test->device, to, read_tensor(test, from));
}

static const float *output_with(GradientCheck *self, Tensor input, float *data, size_t at,
                                float change)
{
    float original = data[at];
    data[at] += change;
    self->test->ops->write(self->test->device, input, data);
    self->forward(self);
    data[at] = original;
    self->test->ops->write(self->test->device, input, data);
    return read_tensor(self->test, self->out);
}

/* The slope of the outputs' weighted sum along one element of an input, or NaN at a kink. */
static double slope(GradientCheck *self, Tensor input, float *data, size_t at, const float *weights)
{
    const float step = 1.0F / 128;
    const float *above = output_with(self, input, data, at, step);
    const float *below = output_with(self, input, data, at, -step);
    double sum = 0;
    for (size_t i = 0; i < tensor_size(self->out); i++)
        sum += self->has_kinks && (above[i] > 0) != (below[i] > 0)
                   ? NAN
                   : weights[i] * ((double)above[i] - below[i]);
    return sum / (2 * step);
}

void check(GradientCheck *self, const char *name)
{
    TestDevice *test = self->test;
    Tensor d_out = random_tensor(test, self->out.rows, self->out.columns);
    const float *weights = read_tensor(test, d_out);
    self->forward(self);
    self->backward(self, d_out);
    const float *gradients[MAX_INPUTS] = {0};
    for (size_t k = 0; k < MAX_INPUTS && self->inputs[k].value.storage; k++)
        gradients[k] = read_tensor(test, self->inputs[k].gradient);
    for (size_t k = 0; k < MAX_INPUTS && gradients[k]; k++) {
        Tensor input = self->inputs[k].value;
        float *data = read_tensor(test, input);
        size_t compared = 0;
        for (size_t probe = 0; probe < 8 * (size_t)PROBES && compared < PROBES; probe++) {
            /* The edges, where tiles are ragged, and then anywhere. */
            size_t at = probe == 0   ? 0
                        : probe == 1 ? tensor_size(input) - 1
                                     : random_below(&test->random, (uint32_t)tensor_size(input));
            double expected = slope(self, input, data, at, weights);
            compared += isnan(expected) ? 0 : 1;
            if (!isnan(expected) &&
                !(fabs(gradients[k][at] - expected) <= 2e-3 * (1 + fabs(expected))))
                g_test_fail_printf("%s, %s: input %zu, element %zu: %g, not %g",
                                   test->kernels->name, name, k, at, gradients[k][at], expected);
        }
        g_assert_cmpuint(compared, ==, PROBES);
    }
}
