/* Each operation's backward pass against finite differences of its forward one, with dropout on,
 * at sizes on both sides of every vector and tile. */
#include "tests/engine/rig.h"

#include <math.h>

enum { MOST_INPUTS = 4, PROBES = 24 };

/* One operation, made ready. */
typedef struct Case Case;
struct Case {
    Rig *rig;
    Parameter inputs[MOST_INPUTS];
    Tensor out;
    bool has_kinks; /* a probe that moves an output to or from zero is passed over */
    void (*forward)(Case *self);
    void (*backward)(Case *self, Tensor of_out);
    union {
        Gather gather;
        Linear linear;
        AddNorm norm;
        Attention attention;
        Mean mean;
        CrossEntropy entropy;
    };
};

static void copy(const Rig *rig, Tensor to, Tensor from)
{
    rig->run->write(rig->device, to, rig_read(rig, from));
}

static const float *output_with(Case *self, Tensor input, float *cells, size_t at, float change)
{
    float kept_cell = cells[at];
    cells[at] += change;
    self->rig->run->write(self->rig->device, input, cells);
    self->forward(self);
    cells[at] = kept_cell;
    self->rig->run->write(self->rig->device, input, cells);
    return rig_read(self->rig, self->out);
}

/* The slope of the outputs' weighted sum along one cell of an input, or NaN at a kink. */
static double slope(Case *self, Tensor input, float *cells, size_t at, const float *weights)
{
    const float step = 1.0F / 128;
    const float *above = output_with(self, input, cells, at, step);
    const float *below = output_with(self, input, cells, at, -step);
    double sum = 0;
    for (size_t i = 0; i < tensor_cells(self->out); i++)
        sum += self->has_kinks && (above[i] > 0) != (below[i] > 0)
                   ? NAN
                   : weights[i] * ((double)above[i] - below[i]);
    return sum / (2 * step);
}

static void check(Case *self, const char *name)
{
    Rig *rig = self->rig;
    Tensor of_out = rig_random(rig, self->out.rows, self->out.columns);
    const float *weights = rig_read(rig, of_out);
    self->forward(self);
    self->backward(self, of_out);
    const float *gradients[MOST_INPUTS] = {0};
    for (size_t k = 0; k < MOST_INPUTS && self->inputs[k].value.storage; k++)
        gradients[k] = rig_read(rig, self->inputs[k].gradient);
    for (size_t k = 0; k < MOST_INPUTS && gradients[k]; k++) {
        Tensor input = self->inputs[k].value;
        float *cells = rig_read(rig, input);
        size_t compared = 0;
        for (size_t probe = 0; probe < 8 * (size_t)PROBES && compared < PROBES; probe++) {
            /* The edges, where tiles are ragged, and then anywhere. */
            size_t at = probe == 0   ? 0
                        : probe == 1 ? tensor_cells(input) - 1
                                     : random_below(&rig->random, (uint32_t)tensor_cells(input));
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

static void gather_forward(Case *self)
{
    self->rig->run->gather(self->rig->device, &self->gather);
}

static void gather_backward(Case *self, Tensor of_out)
{
    self->rig->run->gather_backward(self->rig->device, &self->gather, of_out);
}

static void check_gather(Rig *rig)
{
    static const size_t widths[] = {1, 16, 19};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        Gather op = {rig_parameter(rig, 5, widths[i]),
                     rig_indices(rig, (uint32_t[]){4, 0, 4, 2, 4, 1}, 6),
                     rig_random(rig, 6, widths[i]), false};
        check(
            &(Case){rig, {op.table}, op.out, false, gather_forward, gather_backward, .gather = op},
            "gather");
    }
}

TEST(gather)
{
    on_every_kernel_set(1, check_gather);
}

static void linear_forward(Case *self)
{
    self->rig->run->linear(self->rig->device, &self->linear);
}

static void linear_backward(Case *self, Tensor of_out)
{
    self->rig->run->linear_backward(self->rig->device, &self->linear, of_out,
                                    self->inputs[2].gradient, self->linear.rectify);
}

static void check_linear(Rig *rig)
{
    static const size_t sizes[][3] = {
        {1, 1, 1}, {7, 5, 3}, {8, 16, 64}, {13, 70, 19}, {53, 33, 67}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(sizes); i++) {
        const size_t *size = sizes[i / 2];
        Parameter in = rig_parameter(rig, size[0], size[1]);
        Linear op = {rig_parameter(rig, size[2], size[1]),
                     rig_parameter(rig, 1, size[2]),
                     in.value,
                     rig_random(rig, size[0], size[2]),
                     i % 2,
                     {i % 2 ? 0.3F : 0, 7}};
        check(&(Case){rig,
                      {op.weight, op.bias, in},
                      op.out,
                      op.rectify,
                      linear_forward,
                      linear_backward,
                      .linear = op},
              format("linear %zu", i));
    }
}

TEST(linear)
{
    on_every_kernel_set(2, check_linear);
}

static void norm_forward(Case *self)
{
    copy(self->rig, self->norm.branch, self->inputs[3].value);
    self->rig->run->add_norm(self->rig->device, &self->norm);
}

static void norm_backward(Case *self, Tensor of_out)
{
    self->rig->run->add_norm_backward(self->rig->device, &self->norm, of_out,
                                      self->inputs[3].gradient);
    copy(self->rig, self->inputs[2].gradient, of_out);
}

static void check_norm(Rig *rig)
{
    static const size_t widths[] = {7, 16, 21, 64};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        size_t width = widths[i];
        Parameter in = rig_parameter(rig, 5, width);
        AddNorm op = {rig_parameter(rig, 1, width),
                      rig_parameter(rig, 1, width),
                      in.value,
                      rig_random(rig, 5, width),
                      rig_random(rig, 5, width),
                      rig_random(rig, 5, 1),
                      {0.4F, 9},
                      1e-5F};
        check(&(Case){rig,
                      {op.gain, op.bias, in, rig_parameter(rig, 5, width)},
                      op.out,
                      false,
                      norm_forward,
                      norm_backward,
                      .norm = op},
              format("norm %zu", width));
    }
}

TEST(add_norm)
{
    on_every_kernel_set(1, check_norm);
}

static void attention_forward(Case *self)
{
    self->rig->run->attention(self->rig->device, &self->attention);
}

static void attention_backward(Case *self, Tensor of_out)
{
    self->rig->run->attention_backward(self->rig->device, &self->attention, of_out,
                                       self->inputs[0].gradient);
}

static void check_attention(Rig *rig)
{
    static const struct {
        size_t heads, head_width;
        uint32_t starts[5];
    } cases[] = {{1, 1, {0, 1, 1, 3, 6}},
                 {4, 4, {0, 0, 17, 18, 26}},
                 {2, 16, {0, 16, 23, 23, 93}},
                 {1, 70, {0, 5, 6, 8, 41}}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        size_t width = cases[i / 2].heads * cases[i / 2].head_width;
        size_t rows = cases[i / 2].starts[4];
        Parameter in = {rig_random(rig, rows, 3 * width), rig_random(rig, rows, 3 * width)};
        Attention op = {in.value,
                        rig_indices(rig, cases[i / 2].starts, 5),
                        rig_random(rig, rows, width),
                        cases[i / 2].heads,
                        rows,
                        {i % 2 ? 0.5F : 0, 11}};
        check(
            &(Case){
                rig, {in}, op.out, false, attention_forward, attention_backward, .attention = op},
            format("attention %zu", i));
    }
}

TEST(attention)
{
    on_every_kernel_set(2, check_attention);
}

static void mean_forward(Case *self)
{
    self->rig->run->mean(self->rig->device, &self->mean);
}

static void mean_backward(Case *self, Tensor of_out)
{
    self->rig->run->mean_backward(self->rig->device, &self->mean, of_out, self->inputs[0].gradient);
}

static void check_mean(Rig *rig)
{
    Parameter in = {rig_random(rig, 6, 19), rig_random(rig, 6, 19)};
    Mean op = {in.value, rig_indices(rig, (uint32_t[]){0, 1, 1, 6}, 4), rig_random(rig, 3, 19)};
    check(&(Case){rig, {in}, op.out, false, mean_forward, mean_backward, .mean = op}, "mean");
}

TEST(mean)
{
    on_every_kernel_set(1, check_mean);
}

static void entropy_forward(Case *self)
{
    copy(self->rig, self->entropy.logits, self->inputs[0].value);
    self->rig->run->write(self->rig->device, self->out, &(float){0});
    self->rig->run->cross_entropy(self->rig->device, &self->entropy);
}

/* Its gradient is made going forward, for a weight that here stands for that of the output. */
static void entropy_backward(Case *self, Tensor of_out)
{
    Case weighted = *self;
    weighted.entropy.weight *= *rig_read(self->rig, of_out);
    entropy_forward(&weighted);
    copy(self->rig, self->inputs[0].gradient, self->entropy.logits);
}

static void check_entropy(Rig *rig)
{
    static const size_t classes[] = {2, 16, 37};
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        CrossEntropy op = {rig_random(rig, 3, classes[i]),
                           rig_indices(rig, (uint32_t[]){1, 0, (uint32_t)classes[i] - 1}, 3),
                           rig_random(rig, 1, 1), 0.1F * (float)i, 4};
        check(&(Case){rig,
                      {rig_parameter(rig, 3, classes[i])},
                      op.loss,
                      false,
                      entropy_forward,
                      entropy_backward,
                      .entropy = op},
              "cross entropy");
    }
}

TEST(cross_entropy)
{
    on_every_kernel_set(1, check_entropy);
}
