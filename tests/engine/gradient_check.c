#include "tests/engine/gradient_check.h"

#include <math.h>

enum { PROBES = 24 };

void copy(const TestDevice *rig, Tensor to, Tensor from)
{
    rig->ops->write(rig->device, to, read_tensor(rig, from));
}

static const float *output_with(GradientCheck *self, Tensor input, float *cells, size_t at,
                                float change)
{
    float kept_cell = cells[at];
    cells[at] += change;
    self->rig->ops->write(self->rig->device, input, cells);
    self->forward(self);
    cells[at] = kept_cell;
    self->rig->ops->write(self->rig->device, input, cells);
    return read_tensor(self->rig, self->out);
}

/* The slope of the outputs' weighted sum along one cell of an input, or NaN at a kink. */
static double slope(GradientCheck *self, Tensor input, float *cells, size_t at,
                    const float *weights)
{
    const float step = 1.0F / 128;
    const float *above = output_with(self, input, cells, at, step);
    const float *below = output_with(self, input, cells, at, -step);
    double sum = 0;
    for (size_t i = 0; i < tensor_size(self->out); i++)
        sum += self->has_kinks && (above[i] > 0) != (below[i] > 0)
                   ? NAN
                   : weights[i] * ((double)above[i] - below[i]);
    return sum / (2 * step);
}

void check(GradientCheck *self, const char *name)
{
    TestDevice *rig = self->rig;
    Tensor of_out = random_tensor(rig, self->out.rows, self->out.columns);
    const float *weights = read_tensor(rig, of_out);
    self->forward(self);
    self->backward(self, of_out);
    const float *gradients[MAX_INPUTS] = {0};
    for (size_t k = 0; k < MAX_INPUTS && self->inputs[k].value.storage; k++)
        gradients[k] = read_tensor(rig, self->inputs[k].gradient);
    for (size_t k = 0; k < MAX_INPUTS && gradients[k]; k++) {
        Tensor input = self->inputs[k].value;
        float *cells = read_tensor(rig, input);
        size_t compared = 0;
        for (size_t probe = 0; probe < 8 * (size_t)PROBES && compared < PROBES; probe++) {
            /* The edges, where tiles are ragged, and then anywhere. */
            size_t at = probe == 0   ? 0
                        : probe == 1 ? tensor_size(input) - 1
                                     : random_below(&rig->random, (uint32_t)tensor_size(input));
            double expected = slope(self, input, cells, at, weights);
            compared += isnan(expected) ? 0 : 1;
            if (!isnan(expected) &&
                !(fabs(gradients[k][at] - expected) <= 2e-3 * (1 + fabs(expected))))
                g_test_fail_printf("%s, %s: input %zu, cell %zu: %g, not %g", rig->kernels->name,
                                   name, k, at, gradients[k][at], expected);
        }
        g_assert_cmpuint(compared, ==, PROBES);
    }
}
