#include "learn/mixture.h"

#include "base/packing.h"
#include "learn/lbfgs.h"

#include <math.h>

#define SURPRISE 1e-5 /* the probability of what no expert has seen */

enum {
    OTHERS = 0,
    OWN = LONGEST_CONTEXT + 1,
    LATELY = OWN + LONGEST_OWN_CONTEXT + 1,
    MOST_STEPS = 40
};

typedef struct {
    uint32_t number;
    float inputs[GATE_INPUTS];
    float probability; /* of what came, in a record */
} Opinion;

typedef struct {
    Opinion opinions[EXPERTS];
    uint32_t count;
} Panel;

Gate gate_default(void)
{
    Gate gate;
    for (size_t expert = 0; expert < EXPERTS; expert++) {
        size_t length = expert - (expert >= LATELY ? LATELY : expert >= OWN ? OWN : OTHERS);
        memcpy(gate.weights[expert], (double[GATE_INPUTS]){0.3 * (double)length, 0.8, -1, 0},
               sizeof gate.weights[expert]);
    }
    return gate;
}

/* Each saved field has a row for each length of context, from 0. A row has the weights of 1, of the
 * logarithms of the context's count and of its distinct followers, and of its being the longest. */
static const struct {
    const char *key;
    size_t first, count; /* experts */
} gate_fields[] = {{"others", OTHERS, LONGEST_CONTEXT + 1},
                   {"own", OWN, LONGEST_OWN_CONTEXT + 1},
                   {"recent", LATELY, LONGEST_OWN_CONTEXT + 1}};

GVariant *gate_pack(const Gate *gate)
{
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(gate_fields); i++)
        g_variant_dict_insert_value(
            fields, gate_fields[i].key,
            pack_doubles(gate->weights[gate_fields[i].first], gate_fields[i].count * GATE_INPUTS));
    return g_variant_dict_end(fields);
}

bool gate_unpack(GVariant *fields, Gate *gate)
{
    for (size_t i = 0; i < G_N_ELEMENTS(gate_fields); i++) {
        g_autoptr(GArray) weights = unpack_doubles(fields, gate_fields[i].key);
        if (!weights || weights->len != gate_fields[i].count * GATE_INPUTS)
            return false;
        memcpy(&gate->weights[gate_fields[i].first], weights->data, weights->len * sizeof(double));
    }
    return true;
}

/* `contexts` receives the one of each opinion. */
static Panel convene(const Moment *moment, const Context *contexts[EXPERTS])
{
    Panel panel = {0};
    static const uint32_t firsts[] = {OTHERS, OWN, LATELY};
    const Context *found[LONGEST_CONTEXT + 1];
    for (size_t kind = 0, count = 0; kind < G_N_ELEMENTS(firsts); kind++) {
        if (firsts[kind] != LATELY)
            count = contexts_find(kind ? moment->own : moment->others, moment->sequence, moment->at,
                                  found);
        for (uint32_t length = 0; length < count; length++) {
            contexts[panel.count] = found[length];
            panel.opinions[panel.count++] =
                (Opinion){firsts[kind] + length,
                          {1, logf(found[length]->count), logf((float)found[length]->distinct),
                           length + 1 == count ? 1.0F : 0},
                          0};
        }
    }
    return panel;
}

/* Fills in weights that sum to one. */
static void weigh(const double *gate, const Panel *panel, double weights[EXPERTS])
{
    double top = -DBL_MAX;
    for (size_t i = 0; i < panel->count; i++) {
        weights[i] = 0;
        for (size_t k = 0; k < GATE_INPUTS; k++)
            weights[i] += gate[panel->opinions[i].number * (size_t)GATE_INPUTS + k] *
                          panel->opinions[i].inputs[k];
        top = MAX(top, weights[i]);
    }
    double sum = 0;
    for (size_t i = 0; i < panel->count; i++)
        sum += weights[i] = exp(weights[i] - top);
    for (size_t i = 0; i < panel->count; i++)
        weights[i] /= sum;
}

static float share_of(const Follower *follower, const Context *context, uint32_t expert)
{
    return expert >= LATELY ? follower->recent / context->recent : follower->count / context->count;
}

void mixture_guess(const Gate *gate, const Moment *moment, float *row, size_t count)
{
    const Context *contexts[EXPERTS];
    Panel panel = convene(moment, contexts);
    double weights[EXPERTS];
    weigh((const double *)gate->weights, &panel, weights);
    memset(row, 0, count * sizeof(float));
    for (size_t i = 0; i < panel.count; i++) {
        uint32_t expert = panel.opinions[i].number;
        const Contexts *source = expert >= OWN ? moment->own : moment->others;
        for (const Follower *follower = contexts_follower(source, contexts[i]->first); follower;
             follower = contexts_follower(source, follower->next))
            if (follower->symbol < count)
                row[follower->symbol] +=
                    (float)weights[i] * share_of(follower, contexts[i], expert);
    }
}

GArray *gate_record_new(void)
{
    return g_array_new(false, false, sizeof(Panel));
}

void gate_record_add(GArray *record, const Moment *moment)
{
    const Context *contexts[EXPERTS];
    Panel panel = convene(moment, contexts);
    for (size_t i = 0; i < panel.count; i++) {
        Opinion *opinion = &panel.opinions[i];
        const Follower *follower =
            contexts_follower_of(opinion->number >= OWN ? moment->own : moment->others, contexts[i],
                                 moment->sequence[moment->at]);
        opinion->probability = follower ? share_of(follower, contexts[i], opinion->number) : 0;
    }
    g_array_append_val(record, panel);
}

static double mean_loss(const double *gate, double *gradient, void *data)
{
    const GArray *record = data;
    Gate usual = gate_default();
    double each = 1 / (double)(record->len + 1);
    double loss = 0;
    for (size_t i = 0; i < (size_t)EXPERTS * GATE_INPUTS; i++) {
        double off = gate[i] - usual.weights[i / GATE_INPUTS][i % GATE_INPUTS];
        gradient[i] = each * off;
        loss += each * off * off / 2;
    }
    for (size_t r = 0; r < record->len; r++) {
        const Panel *panel = &g_array_index(record, Panel, r);
        double weights[EXPERTS];
        weigh(gate, panel, weights);
        double mixed = 0;
        for (size_t i = 0; i < panel->count; i++)
            mixed += weights[i] * panel->opinions[i].probability;
        loss -= each * log(mixed + SURPRISE);
        for (size_t i = 0; i < panel->count; i++) {
            const Opinion *opinion = &panel->opinions[i];
            double slope = each * weights[i] * (mixed - opinion->probability) / (mixed + SURPRISE);
            for (size_t k = 0; k < GATE_INPUTS; k++)
                gradient[opinion->number * (size_t)GATE_INPUTS + k] += slope * opinion->inputs[k];
        }
    }
    return loss;
}

bool gate_fit(Gate *gate, const GArray *record, const Job *job, GError **error)
{
    *gate = gate_default();
    return lbfgs_minimise(mean_loss, (void *)record, (double *)gate->weights,
                          (size_t)EXPERTS * GATE_INPUTS, 1e-4, MOST_STEPS, job, error);
}
