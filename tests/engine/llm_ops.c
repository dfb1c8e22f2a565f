/* The language models' operations: their gradients, and causal attention against plain loops. */
#include "tests/engine/gradient_check.h"

#include <math.h>

static const size_t widths[] = {2, 16, 38, 70};

static void lora_forward(GradientCheck *self)
{
    self->test->ops->clear(self->test->device, self->out);
    self->test->ops->lora(self->test->device, &self->lora);
}

static void lora_backward(GradientCheck *self, Tensor d_out)
{
    self->test->ops->lora_backward(self->test->device, &self->lora, d_out,
                                   self->inputs[2].gradient);
}

static void rms_forward(GradientCheck *self)
{
    self->test->ops->rms_norm(self->test->device, &self->rms);
}

static void rms_backward(GradientCheck *self, Tensor d_out)
{
    self->test->ops->rms_norm_backward(self->test->device, &self->rms, d_out,
                                       self->inputs[0].gradient);
}

/* For an operation whose backward pass overwrites its inputs: it works on their gradients' tensors.
 */
static void copy_inputs(GradientCheck *self)
{
    for (size_t i = 0; self->inputs[i].value.storage; i++)
        copy(self->test, self->inputs[i].gradient, self->inputs[i].value);
}

static void glu_forward(GradientCheck *self)
{
    copy_inputs(self);
    self->test->ops->glu(self->test->device, &self->gate);
}

static void glu_backward(GradientCheck *self, Tensor d_out)
{
    self->test->ops->glu_backward(self->test->device, &self->gate, d_out);
}

static void gelu_forward(GradientCheck *self)
{
    self->test->ops->gelu(self->test->device, &self->gelu);
}

static void gelu_backward(GradientCheck *self, Tensor d_out)
{
    copy(self->test, self->inputs[0].gradient, d_out);
    self->test->ops->gelu_backward(self->test->device, &self->gelu, self->inputs[0].gradient);
}

static void rope_forward(GradientCheck *self)
{
    copy(self->test, self->out, self->inputs[0].value);
    self->test->ops->rope(self->test->device, &self->rope);
}

static void rope_backward(GradientCheck *self, Tensor d_out)
{
    copy(self->test, self->inputs[0].gradient, d_out);
    self->test->ops->rope(self->test->device,
                          &(Rope){self->rope.cos_sin, self->inputs[0].gradient, true});
}

static void check_rows(TestDevice *test)
{
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        size_t width = widths[i];
        Parameter in = random_parameter(test, 7, width);
        Lora low = {random_parameter(test, 1 + 4 * i, width),
                    random_parameter(test, 1 + 4 * i, 19),
                    in.value,
                    random_tensor(test, 7, 1 + 4 * i),
                    random_tensor(test, 7, 19),
                    0.25F};
        check(
            &(GradientCheck){
                test, {low.a, low.b, in}, low.out, false, lora_forward, lora_backward, .lora = low},
            "low rank");
        in = random_parameter(test, 7, width);
        RmsNorm norm = {random_tensor(test, 1, width), in.value, random_tensor(test, 7, width),
                        0.1F};
        check(&(GradientCheck){test, {in}, norm.out, false, rms_forward, rms_backward, .rms = norm},
              "RMS norm");
        check(&(GradientCheck){test,
                               {in},
                               norm.out,
                               false,
                               gelu_forward,
                               gelu_backward,
                               .gelu = {in.value, norm.out}},
              "GELU");
        Parameter gates = random_parameter(test, 7, width);
        check(&(GradientCheck){test,
                               {gates, in},
                               norm.out,
                               false,
                               glu_forward,
                               glu_backward,
                               .gate = {gates.gradient, in.gradient, norm.out, i % 2}},
              "gate");
        Rope rope = {random_tensor(test, 7, width), random_tensor(test, 7, 3 * width), false};
        check(&(GradientCheck){test,
                               {random_parameter(test, 7, 3 * width)},
                               rope.rows,
                               false,
                               rope_forward,
                               rope_backward,
                               .rope = rope},
              "rotation");
    }
}

TEST(lora_rms_norm_activations_and_rope)
{
    on_every_kernel_set(2, check_rows);
}

static void causal_forward(GradientCheck *self)
{
    copy_inputs(self);
    self->test->ops->attention(self->test->device, &self->attention);
}

static void causal_backward(GradientCheck *self, Tensor d_out)
{
    const Attention *op = &self->attention;
    self->test->ops->attention_backward(self->test->device, op, d_out,
                                        (AttentionGradients){op->queries, op->keys, op->values});
}

static void check_causal_gradients(TestDevice *test)
{
    static const AttentionSequence sequences[] = {
        {{0, 1}, {[2] = {0, 1}}}, {{1, 0}, {[2] = {1, 0}}}, {{1, 25}, {[2] = {1, 25}}}};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        Parameter queries = random_parameter(test, 26, (i + 1) * 2 * widths[i]);
        Parameter keys = random_parameter(test, 26, 2 * widths[i]);
        Parameter values = random_parameter(test, 26, 2 * widths[i]);
        const size_t windows[] = {INT32_MAX, NON_CAUSAL, NON_CAUSAL, 5};
        Attention op = {.queries = queries.gradient,
                        .keys = keys.gradient,
                        .values = values.gradient,
                        .out = random_tensor(test, 26, queries.value.columns),
                        .sequences = sequence_table(test, sequences, 3),
                        .heads = 2 * (i + 1),
                        .kv_heads = 2,
                        .head_dim = widths[i],
                        .window = windows[i],
                        .max_keys = 25,
                        .scale = 0.3F};
        if (i % 2)
            op.relative_bias = random_tensor(test, op.heads, 9);
        check(&(GradientCheck){test,
                               {queries, keys, values},
                               op.out,
                               false,
                               causal_forward,
                               causal_backward,
                               .attention = op},
              "causal attention");
    }
}

TEST(grouped_and_causal_attention_gradients)
{
    on_every_kernel_set(2, check_causal_gradients);
}

/* One head of one query, over the rows of the keys that it sees. */
static void attend_plainly(const float *query, const float *keys, const float *values,
                           size_t stride, size_t width, const uint32_t *seen, size_t count,
                           float *out)
{
    double sum = 0;
    memset(out, 0, width * sizeof(float));
    for (size_t k = 0; k < count; k++) {
        double score = 0;
        for (size_t c = 0; c < width; c++)
            score += query[c] * keys[seen[k] * stride + c] / sqrt((double)width);
        sum += exp(score);
        for (size_t c = 0; c < width; c++)
            out[c] += (float)exp(score) * values[seen[k] * stride + c];
    }
    for (size_t c = 0; c < width; c++)
        out[c] /= (float)sum;
}

static void check_causal_values(TestDevice *test)
{
    for (size_t round = 0; round < 24; round++) {
        size_t width = widths[round % 4];
        size_t group = 1 + round % 3;
        AttentionSequence sequence = {{0, 1 + random_below(&test->random, 30)}, {{0}}};
        uint32_t seen[120];
        size_t length = 0;
        for (uint32_t segment = 0; segment < KV_SEGMENTS; segment++) {
            sequence.keys[segment] =
                (RowRange){100 - 50 * segment, random_below(&test->random, 3) * 9 +
                                                   (segment == 2 ? sequence.queries.count : 0)};
            for (uint32_t k = 0; k < sequence.keys[segment].count; k++)
                seen[length++] = sequence.keys[segment].first + k;
        }
        size_t rows = sequence.queries.count;
        Attention op = {.queries = random_tensor(test, rows, 2 * group * width),
                        .keys = random_tensor(test, 120, 2 * width),
                        .values = random_tensor(test, 120, 2 * width),
                        .out = random_tensor(test, rows, 2 * group * width),
                        .sequences = sequence_table(test, &sequence, 1),
                        .heads = 2 * group,
                        .kv_heads = 2,
                        .head_dim = width,
                        .window = 1 + 3 * round,
                        .max_keys = length,
                        .scale = 1 / sqrtf((float)width)};
        test->ops->attention(test->device, &op);
        const float *in[] = {read_tensor(test, op.queries), read_tensor(test, op.keys),
                             read_tensor(test, op.values)};
        float *expected = read_tensor(test, op.out);
        for (size_t head = 0; head < rows * 2 * group; head++) {
            size_t end = length - rows + head / (2 * group) + 1;
            size_t column = head / group % 2 * width;
            attend_plainly(in[0] + head * width, in[1] + column, in[2] + column, 2 * width, width,
                           seen + end - MIN(end, op.window), MIN(end, op.window),
                           expected + head * width);
        }
        g_assert_cmpfloat(relative_error(read_tensor(test, op.out), expected, tensor_size(op.out)),
                          <, 1e-5);
    }
}

TEST(cached_attention_agrees_with_plain_loops)
{
    on_every_kernel_set(3, check_causal_values);
}
