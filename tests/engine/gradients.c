/* Each operation's backward pass against finite differences of its forward one, with dropout on,
 * at sizes on both sides of every vector and tile. */
#include "tests/engine/gradient_check.h"

#include <math.h>

static void gather_forward(GradientCheck *self)
{
    self->test->ops->gather(self->test->device, &self->gather);
}

static void gather_backward(GradientCheck *self, Tensor d_out)
{
    self->test->ops->gather_backward(self->test->device, &self->gather, d_out);
}

static void check_gather(TestDevice *test)
{
    static const size_t widths[] = {1, 16, 19};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        Gather op = {random_parameter(test, 5, widths[i]),
                     index_tensor(test, (uint32_t[]){4, 0, 4, 2, 4, 1}, 6),
                     random_tensor(test, 6, widths[i]), false};
        check(
            &(GradientCheck){
                test, {op.table}, op.out, false, gather_forward, gather_backward, .gather = op},
            "gather");
    }
}

TEST(gather)
{
    on_every_kernel_set(1, check_gather);
}

static void linear_forward(GradientCheck *self)
{
    self->test->ops->linear(self->test->device, &self->linear);
}

static void linear_backward(GradientCheck *self, Tensor d_out)
{
    self->test->ops->linear_backward(self->test->device, &self->linear, d_out,
                                     self->inputs[2].gradient, self->linear.relu);
}

static void check_linear(TestDevice *test)
{
    static const size_t sizes[][3] = {
        {1, 1, 1}, {7, 5, 3}, {8, 16, 64}, {13, 70, 19}, {53, 33, 67}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(sizes); i++) {
        const size_t *size = sizes[i / 2];
        Parameter in = random_parameter(test, size[0], size[1]);
        Linear op = {random_parameter(test, size[2], size[1]),
                     random_parameter(test, 1, size[2]),
                     in.value,
                     random_tensor(test, size[0], size[2]),
                     i % 2,
                     {i % 2 ? 0.3F : 0, 7}};
        check(&(GradientCheck){test,
                               {op.weight, op.bias, in},
                               op.out,
                               op.relu,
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

static void norm_forward(GradientCheck *self)
{
    copy(self->test, self->norm.branch, self->inputs[3].value);
    self->test->ops->layer_norm(self->test->device, &self->norm);
}

static void norm_backward(GradientCheck *self, Tensor d_out)
{
    self->test->ops->layer_norm_backward(self->test->device, &self->norm, d_out,
                                         self->inputs[3].gradient);
    copy(self->test, self->inputs[2].gradient, d_out);
}

static void check_norm(TestDevice *test)
{
    static const size_t widths[] = {7, 16, 21, 64};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        size_t width = widths[i];
        Parameter in = random_parameter(test, 5, width);
        ResidualLayerNorm op = {random_parameter(test, 1, width),
                                random_parameter(test, 1, width),
                                in.value,
                                random_tensor(test, 5, width),
                                random_tensor(test, 5, width),
                                random_tensor(test, 5, 1),
                                {0.4F, 9},
                                1e-5F};
        check(&(GradientCheck){test,
                               {op.weight, op.bias, in, random_parameter(test, 5, width)},
                               op.out,
                               false,
                               norm_forward,
                               norm_backward,
                               .norm = op},
              format("norm %zu", width));
    }
}

TEST(layer_norm)
{
    on_every_kernel_set(1, check_norm);
}

static void attention_forward(GradientCheck *self)
{
    self->test->ops->attention(self->test->device, &self->attention);
}

static void attention_backward(GradientCheck *self, Tensor d_out)
{
    Tensor d_qkv = self->inputs[0].gradient;
    self->test->ops->attention_backward(self->test->device, &self->attention, d_out,
                                        (AttentionGradients){d_qkv, d_qkv, d_qkv});
}

static void check_attention(TestDevice *test)
{
    static const struct {
        size_t heads, head_dim;
        uint32_t starts[5];
    } cases[] = {{1, 1, {0, 1, 1, 3, 6}},
                 {4, 4, {0, 0, 17, 18, 26}},
                 {2, 16, {0, 16, 23, 23, 93}},
                 {1, 70, {0, 5, 6, 8, 41}}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        size_t head_dim = cases[i / 2].head_dim;
        size_t width = cases[i / 2].heads * head_dim;
        size_t rows = cases[i / 2].starts[4];
        Parameter in = {random_tensor(test, rows, 3 * width), random_tensor(test, rows, 3 * width)};
        AttentionSequence sequences[4] = {0};
        for (size_t s = 0; s < 4; s++) {
            const uint32_t *start = &cases[i / 2].starts[s];
            sequences[s].queries = sequences[s].keys[KV_SEGMENTS - 1] =
                (RowRange){start[0], start[1] - start[0]};
        }
        Attention op = {.queries = in.value,
                        .keys = in.value,
                        .values = in.value,
                        .key_column = width,
                        .value_column = 2 * width,
                        .out = random_tensor(test, rows, width),
                        .sequences = sequence_table(test, sequences, 4),
                        .heads = cases[i / 2].heads,
                        .kv_heads = cases[i / 2].heads,
                        .head_dim = head_dim,
                        .max_keys = rows,
                        .scale = 1 / sqrtf((float)head_dim),
                        .use_dropout = true,
                        .dropout = {i % 2 ? 0.5F : 0, 11}};
        check(
            &(GradientCheck){
                test, {in}, op.out, false, attention_forward, attention_backward, .attention = op},
            format("attention %zu", i));
    }
}

TEST(attention)
{
    on_every_kernel_set(2, check_attention);
}

static void mean_forward(GradientCheck *self)
{
    self->test->ops->mean_pool(self->test->device, &self->mean);
}

static void mean_backward(GradientCheck *self, Tensor d_out)
{
    self->test->ops->mean_pool_backward(self->test->device, &self->mean, d_out,
                                        self->inputs[0].gradient);
}

static void check_mean(TestDevice *test)
{
    Parameter in = {random_tensor(test, 6, 19), random_tensor(test, 6, 19)};
    MeanPool op = {in.value, index_tensor(test, (uint32_t[]){0, 1, 1, 6}, 4),
                   random_tensor(test, 3, 19)};
    check(&(GradientCheck){test, {in}, op.out, false, mean_forward, mean_backward, .mean = op},
          "mean");
}

TEST(mean)
{
    on_every_kernel_set(1, check_mean);
}

static void entropy_forward(GradientCheck *self)
{
    copy(self->test, self->entropy.logits, self->inputs[0].value);
    self->test->ops->write(self->test->device, self->out, &(float){0});
    self->test->ops->cross_entropy(self->test->device, &self->entropy);
}

/* Its gradient is made going forward, for a weight that here stands for that of the output. */
static void entropy_backward(GradientCheck *self, Tensor d_out)
{
    GradientCheck weighted = *self;
    weighted.entropy.weight *= *read_tensor(self->test, d_out);
    entropy_forward(&weighted);
    copy(self->test, self->inputs[0].gradient, self->entropy.logits);
}

static void check_entropy(TestDevice *test)
{
    static const size_t classes[] = {2, 16, 37};
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        CrossEntropy op = {random_tensor(test, 3, classes[i]),
                           index_tensor(test, (uint32_t[]){1, 0, (uint32_t)classes[i] - 1}, 3),
                           random_tensor(test, 1, 1),
                           0.1F * (float)i,
                           4,
                           i % 2 ? random_tensor(test, 3, 1) : (Tensor){0}};
        check(&(GradientCheck){test,
                               {random_parameter(test, 3, classes[i])},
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
