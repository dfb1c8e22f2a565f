/* The language models' operations: their gradients, and causal attention against plain loops. */
#include "tests/engine/differences.h"

#include <math.h>

static const size_t widths[] = {2, 16, 38, 70};

static void low_rank_forward(Case *self)
{
    self->rig->run->clear(self->rig->device, self->out);
    self->rig->run->low_rank(self->rig->device, &self->low_rank);
}

static void low_rank_backward(Case *self, Tensor of_out)
{
    self->rig->run->low_rank_backward(self->rig->device, &self->low_rank, of_out,
                                      self->inputs[2].gradient);
}

static void rms_forward(Case *self)
{
    self->rig->run->rms_norm(self->rig->device, &self->rms);
}

static void rms_backward(Case *self, Tensor of_out)
{
    self->rig->run->rms_norm_backward(self->rig->device, &self->rms, of_out,
                                      self->inputs[0].gradient);
}

/* For an operation whose backward pass overwrites its inputs: it works on their gradients' tensors.
 */
static void copy_inputs(Case *self)
{
    for (size_t i = 0; self->inputs[i].value.storage; i++)
        copy(self->rig, self->inputs[i].gradient, self->inputs[i].value);
}

static void gate_forward(Case *self)
{
    copy_inputs(self);
    self->rig->run->gate(self->rig->device, &self->gate);
}

static void gate_backward(Case *self, Tensor of_out)
{
    self->rig->run->gate_backward(self->rig->device, &self->gate, of_out);
}

static void rotate_forward(Case *self)
{
    copy(self->rig, self->out, self->inputs[0].value);
    self->rig->run->rotate(self->rig->device, &self->rotation);
}

static void rotate_backward(Case *self, Tensor of_out)
{
    copy(self->rig, self->inputs[0].gradient, of_out);
    self->rig->run->rotate(self->rig->device,
                           &(Rotation){self->rotation.turns, self->inputs[0].gradient, true});
}

static void check_rows(Rig *rig)
{
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        size_t width = widths[i];
        Parameter in = rig_parameter(rig, 7, width);
        LowRank low = {rig_parameter(rig, 1 + 4 * i, width),
                       rig_parameter(rig, 1 + 4 * i, 19),
                       in.value,
                       rig_random(rig, 7, 1 + 4 * i),
                       rig_random(rig, 7, 19),
                       0.25F};
        check(&(Case){rig,
                      {low.down, low.up, in},
                      low.out,
                      false,
                      low_rank_forward,
                      low_rank_backward,
                      .low_rank = low},
              "low rank");
        in = rig_parameter(rig, 7, width);
        RmsNorm norm = {rig_random(rig, 1, width), in.value, rig_random(rig, 7, width), 0.1F};
        check(&(Case){rig, {in}, norm.out, false, rms_forward, rms_backward, .rms = norm},
              "RMS norm");
        Parameter gates = rig_parameter(rig, 7, width);
        check(&(Case){rig,
                      {gates, in},
                      norm.out,
                      false,
                      gate_forward,
                      gate_backward,
                      .gate = {gates.gradient, in.gradient, norm.out, i % 2}},
              "gate");
        Rotation rotation = {rig_random(rig, 7, width), rig_random(rig, 7, 3 * width), false};
        check(&(Case){rig,
                      {rig_parameter(rig, 7, 3 * width)},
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

static void causal_forward(Case *self)
{
    copy_inputs(self);
    self->rig->run->strand_attention(self->rig->device, &self->causal);
}

static void causal_backward(Case *self, Tensor of_out)
{
    self->rig->run->strand_attention_backward(self->rig->device, &self->causal, of_out);
}

static Tensor strands_of(Rig *rig, const Strand *strands, size_t count)
{
    Tensor tensor = tensors_add(rig->tensors, count, sizeof(Strand) / sizeof(float));
    rig->run->write(rig->device, tensor, strands);
    return tensor;
}

static void check_causal_gradients(Rig *rig)
{
    static const Strand strands[] = {
        {{0, 1}, {[2] = {0, 1}}}, {{1, 0}, {[2] = {1, 0}}}, {{1, 25}, {[2] = {1, 25}}}};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        Parameter queries = rig_parameter(rig, 26, (i + 1) * 2 * widths[i]);
        Parameter keys = rig_parameter(rig, 26, 2 * widths[i]);
        Parameter values = rig_parameter(rig, 26, 2 * widths[i]);
        StrandAttention op = {queries.gradient,
                              keys.gradient,
                              values.gradient,
                              rig_random(rig, 26, queries.value.columns),
                              strands_of(rig, strands, 3),
                              widths[i],
                              i == 0   ? INT32_MAX
                              : i == 3 ? 5
                                       : SEES_ALL,
                              25,
                              0.3F,
                              i % 2 ? rig_random(rig, 2 * (i + 1), 9) : (Tensor){0}};
        check(&(Case){rig,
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

static void check_causal_values(Rig *rig)
{
    for (size_t round = 0; round < 24; round++) {
        size_t width = widths[round % 4];
        size_t group = 1 + round % 3;
        Strand strand = {{0, 1 + random_below(&rig->random, 30)}, {{0}}};
        uint32_t seen[120];
        size_t length = 0;
        for (uint32_t run = 0; run < STRAND_RUNS; run++) {
            strand.keys[run] = (Run){100 - 50 * run, random_below(&rig->random, 3) * 9 +
                                                         (run == 2 ? strand.queries.count : 0)};
            for (uint32_t k = 0; k < strand.keys[run].count; k++)
                seen[length++] = strand.keys[run].first + k;
        }
        size_t rows = strand.queries.count;
        StrandAttention op = {rig_random(rig, rows, 2 * group * width),
                              rig_random(rig, 120, 2 * width),
                              rig_random(rig, 120, 2 * width),
                              rig_random(rig, rows, 2 * group * width),
                              strands_of(rig, &strand, 1),
                              width,
                              1 + 3 * round,
                              length,
                              1 / sqrtf((float)width),
                              {0}};
        rig->run->strand_attention(rig->device, &op);
        const float *in[] = {rig_read(rig, op.queries), rig_read(rig, op.keys),
                             rig_read(rig, op.values)};
        float *expected = rig_read(rig, op.out);
        for (size_t head = 0; head < rows * 2 * group; head++) {
            size_t end = length - rows + head / (2 * group) + 1;
            size_t column = head / group % 2 * width;
            attend_plainly(in[0] + head * width, in[1] + column, in[2] + column, 2 * width, width,
                           seen + end - MIN(end, op.window), MIN(end, op.window),
                           expected + head * width);
        }
        g_assert_cmpfloat(relative_error(rig_read(rig, op.out), expected, tensor_cells(op.out)), <,
                          1e-5);
    }
}

TEST(strand_attention_agrees_with_plain_loops)
{
    on_every_kernel_set(3, check_causal_values);
}
