/* Each operation's backward pass against finite differences of its forward one, with dropout on,
 * at sizes on both sides of every vector and tile. */
#include "tests/engine/differences.h"

#include <math.h>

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
                           rig_random(rig, 1, 1),
                           0.1F * (float)i,
                           4,
                           i % 2 ? rig_random(rig, 3, 1) : (Tensor){0}};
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
