/* The language models' operations: their gradients, and causal attention against plain loops. */
#include "tests/engine/gradient_check.h"

#include <math.h>

static const size_t widths[] = {2, 16, 38, 70};

static void low_rank_forward(GradientCheck *self)
{
    self->rig->ops->clear(self->rig->device, self->out);
    self->rig->ops->lora(self->rig->device, &self->low_rank);
}

static void low_rank_backward(GradientCheck *self, Tensor of_out)
{
    self->rig->ops->lora_backward(self->rig->device, &self->low_rank, of_out,
                                  self->inputs[2].gradient);
}

static void rms_forward(GradientCheck *self)
{
    self->rig->ops->rms_norm(self->rig->device, &self->rms);
}

static void rms_backward(GradientCheck *self, Tensor of_out)
{
    self->rig->ops->rms_norm_backward(self->rig->device, &self->rms, of_out,
                                      self->inputs[0].gradient);
}

/* For an operation whose backward pass overwrites its inputs: it works on their gradients' tensors.
 */
static void copy_inputs(GradientCheck *self)
{
    for (size_t i = 0; self->inputs[i].value.storage; i++)
        copy(self->rig, self->inputs[i].gradient, self->inputs[i].value);
}

static void gate_forward(GradientCheck *self)
{
    copy_inputs(self);
    self->rig->ops->glu(self->rig->device, &self->gate);
}

static void gate_backward(GradientCheck *self, Tensor of_out)
{
    self->rig->ops->glu_backward(self->rig->device, &self->gate, of_out);
}

static void rotate_forward(GradientCheck *self)
{
    copy(self->rig, self->out, self->inputs[0].value);
    self->rig->ops->rope(self->rig->device, &self->rotation);
}

static void rotate_backward(GradientCheck *self, Tensor of_out)
{
    copy(self->rig, self->inputs[0].gradient, of_out);
    self->rig->ops->rope(self->rig->device,
                         &(Rope){self->rotation.cos_sin, self->inputs[0].gradient, true});
}

static void check_rows(TestDevice *rig)
{
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        size_t width = widths[i];
        Parameter in = random_parameter(rig, 7, width);
        Lora low = {random_parameter(rig, 1 + 4 * i, width),
                    random_parameter(rig, 1 + 4 * i, 19),
                    in.value,
                    random_tensor(rig, 7, 1 + 4 * i),
                    random_tensor(rig, 7, 19),
                    0.25F};
        check(&(GradientCheck){rig,
                               {low.a, low.b, in},
                               low.out,
                               false,
                               low_rank_forward,
                               low_rank_backward,
                               .low_rank = low},
              "low rank");
        in = random_parameter(rig, 7, width);
        RmsNorm norm = {random_tensor(rig, 1, width), in.value, random_tensor(rig, 7, width), 0.1F};
        check(&(GradientCheck){rig, {in}, norm.out, false, rms_forward, rms_backward, .rms = norm},
              "RMS norm");
        Parameter gates = random_parameter(rig, 7, width);
        check(&(GradientCheck){rig,
                               {gates, in},
                               norm.out,
                               false,
                               gate_forward,
                               gate_backward,
                               .gate = {gates.gradient, in.gradient, norm.out, i % 2}},
              "gate");
        Rope rotation = {random_tensor(rig, 7, width), random_tensor(rig, 7, 3 * width), false};
        check(&(GradientCheck){rig,
                               {random_parameter(rig, 7, 3 * width)},
                               rotation.rows,
                               false,
                               rotate_forward,
                               rotate_backward,
                               .rotation = rotation},
              "rotation");
    }
}

TEST(low_rank_norm_gate_and_rotation)
{
    on_every_kernel_set(2, check_rows);
}

static void causal_forward(GradientCheck *self)
{
    copy_inputs(self);
    self->rig->ops->cached_attention(self->rig->device, &self->causal);
}

static void causal_backward(GradientCheck *self, Tensor of_out)
{
    self->rig->ops->cached_attention_backward(self->rig->device, &self->causal, of_out);
}

static Tensor strands_of(TestDevice *rig, const AttentionSequence *strands, size_t count)
{
    Tensor tensor = arena_tensor(rig->arena, count, sizeof(AttentionSequence) / sizeof(float));
    rig->ops->write(rig->device, tensor, strands);
    return tensor;
}

static void check_causal_gradients(TestDevice *rig)
{
    static const AttentionSequence strands[] = {
        {{0, 1}, {[2] = {0, 1}}}, {{1, 0}, {[2] = {1, 0}}}, {{1, 25}, {[2] = {1, 25}}}};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        Parameter queries = random_parameter(rig, 26, (i + 1) * 2 * widths[i]);
        Parameter keys = random_parameter(rig, 26, 2 * widths[i]);
        Parameter values = random_parameter(rig, 26, 2 * widths[i]);
        CachedAttention op = {queries.gradient,
                              keys.gradient,
                              values.gradient,
                              random_tensor(rig, 26, queries.value.columns),
                              strands_of(rig, strands, 3),
                              widths[i],
                              i == 0   ? INT32_MAX
                              : i == 3 ? 5
                                       : NON_CAUSAL,
                              25,
                              0.3F,
                              i % 2 ? random_tensor(rig, 2 * (i + 1), 9) : (Tensor){0}};
        check(&(GradientCheck){rig,
                               {queries, keys, values},
                               op.out,
                               false,
                               causal_forward,
                               causal_backward,
                               .causal = op},
              "causal attention");
    }
}

TEST(strand_attention_gradients)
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

static void check_causal_values(TestDevice *rig)
{
    for (size_t round = 0; round < 24; round++) {
        size_t width = widths[round % 4];
        size_t group = 1 + round % 3;
        AttentionSequence strand = {{0, 1 + random_below(&rig->random, 30)}, {{0}}};
        uint32_t seen[120];
        size_t length = 0;
        for (uint32_t run = 0; run < KV_SEGMENTS; run++) {
            strand.keys[run] =
                (RowRange){100 - 50 * run, random_below(&rig->random, 3) * 9 +
                                               (run == 2 ? strand.queries.count : 0)};
            for (uint32_t k = 0; k < strand.keys[run].count; k++)
                seen[length++] = strand.keys[run].first + k;
        }
        size_t rows = strand.queries.count;
        CachedAttention op = {random_tensor(rig, rows, 2 * group * width),
                              random_tensor(rig, 120, 2 * width),
                              random_tensor(rig, 120, 2 * width),
                              random_tensor(rig, rows, 2 * group * width),
                              strands_of(rig, &strand, 1),
                              width,
                              1 + 3 * round,
                              length,
                              1 / sqrtf((float)width),
                              {0}};
        rig->ops->cached_attention(rig->device, &op);
        const float *in[] = {read_tensor(rig, op.queries), read_tensor(rig, op.keys),
                             read_tensor(rig, op.values)};
        float *expected = read_tensor(rig, op.out);
        for (size_t head = 0; head < rows * 2 * group; head++) {
            size_t end = length - rows + head / (2 * group) + 1;
            size_t column = head / group % 2 * width;
            attend_plainly(in[0] + head * width, in[1] + column, in[2] + column, 2 * width, width,
                           seen + end - MIN(end, op.window), MIN(end, op.window),
                           expected + head * width);
        }
        g_assert_cmpfloat(relative_error(read_tensor(rig, op.out), expected, tensor_size(op.out)),
                          <, 1e-5);
    }
}

TEST(strand_attention_agrees_with_plain_loops)
{
    on_every_kernel_set(3, check_causal_values);
}
