#include "ml/context_mixture.h"

#include "ml/lbfgs.h"
#include "util/serialize.h"

#include <math.h>

#define MIN_PROBABILITY 1e-5 /* the probability of what no expert has seen */

/* The first expert of each kind. An expert's number is that plus the length of its context. */
enum { OTHERS = 0, OWN = MAX_CONTEXT_LENGTH + 1, RECENT = OWN + MAX_OWN_CONTEXT_LENGTH + 1 };

enum { MAX_STEPS = 40 };

typedef struct {
    uint32_t number;
    float inputs[GATE_INPUTS];
    float probability; /* of the symbol that came; only in an example */
} ExpertOutput;

typedef struct {
    ExpertOutput outputs[MIXTURE_EXPERTS];
    uint32_t count;
} ExpertSet;

MixtureGate mixture_gate_default(void)
{
    MixtureGate gate;
    for (size_t expert = 0; expert < MIXTURE_EXPERTS; expert++) {
        size_t length = expert;
        if (expert >= RECENT)
            length -= RECENT;
        else if (expert >= OWN)
            length -= OWN;
        memcpy(gate.weights[expert], (double[GATE_INPUTS]){0.3 * (double)length, 0.8, -1, 0},
               sizeof gate.weights[expert]);
    }
    return gate;
}

/* Each saved field has a row of GATE_INPUTS weights for each length of context, from 0. */
static const struct {
    const char *key;
    size_t first, count; /* experts */
} gate_fields[] = {{"others", OTHERS, MAX_CONTEXT_LENGTH + 1},
                   {"own", OWN, MAX_OWN_CONTEXT_LENGTH + 1},
                   {"recent", RECENT, MAX_OWN_CONTEXT_LENGTH + 1}};

GVariant *mixture_gate_pack(const MixtureGate *gate)
{
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(gate_fields); i++)
        g_variant_dict_insert_value(
            fields, gate_fields[i].key,
            pack_doubles(gate->weights[gate_fields[i].first], gate_fields[i].count * GATE_INPUTS));
    return g_variant_dict_end(fields);
}

bool mixture_gate_unpack(GVariant *fields, MixtureGate *gate)
{
    for (size_t i = 0; i < G_N_ELEMENTS(gate_fields); i++) {
        g_autoptr(GArray) weights = unpack_doubles(fields, gate_fields[i].key);
        if (!weights || weights->len != gate_fields[i].count * GATE_INPUTS)
            return false;
        memcpy(&gate->weights[gate_fields[i].first], weights->data, weights->len * sizeof(double));
    }
    return true;
}

/* The experts whose contexts have been seen. `contexts` receives the context of each. */
static ExpertSet find_experts(const MixturePosition *position,
                              const ContextNode *contexts[MIXTURE_EXPERTS])
{
    ExpertSet experts = {0};
    static const uint32_t firsts[] = {OTHERS, OWN, RECENT};
    const ContextNode *found[MAX_CONTEXT_LENGTH + 1];
    for (size_t kind = 0, count = 0; kind < G_N_ELEMENTS(firsts); kind++) {
        if (firsts[kind] != RECENT) /* which reads the contexts that were found for OWN */

            count = context_tree_find(kind ? position->own : position->others, position->sequence,
                                      position->at, found);
        for (uint32_t length = 0; length < count; length++) {
            contexts[experts.count] = found[length];
            experts.outputs[experts.count++] =
                (ExpertOutput){firsts[kind] + length,
                               {1, logf(found[length]->count), logf((float)found[length]->distinct),
                                length + 1 == count ? 1.0F : 0},
                               0};
        }
    }
    return experts;
}

/* Fills in the experts' weights, which sum to one. */
static void gate_softmax(const double *gate, const ExpertSet *experts,
                         double weights[MIXTURE_EXPERTS])
{
    double top = -DBL_MAX;
    for (size_t i = 0; i < experts->count; i++) {
        weights[i] = 0;
        for (size_t k = 0; k < GATE_INPUTS; k++)
            weights[i] += gate[experts->outputs[i].number * (size_t)GATE_INPUTS + k] *
                          experts->outputs[i].inputs[k];
        top = MAX(top, weights[i]);
    }
    double sum = 0;
    for (size_t i = 0; i < experts->count; i++)
        sum += weights[i] = exp(weights[i] - top);
    for (size_t i = 0; i < experts->count; i++)
        weights[i] /= sum;
}

static float expert_probability(const Successor *successor, const ContextNode *context,
                                uint32_t expert)
{
    return expert >= RECENT ? successor->recent / context->recent
                            : successor->count / context->count;
}

void mixture_predict_proba(const MixtureGate *gate, const MixturePosition *position, float *row,
                           size_t count)
{
    const ContextNode *contexts[MIXTURE_EXPERTS];
    ExpertSet experts = find_experts(position, contexts);
    double weights[MIXTURE_EXPERTS];
    gate_softmax((const double *)gate->weights, &experts, weights);
    memset(row, 0, count * sizeof(float));
    for (size_t i = 0; i < experts.count; i++) {
        uint32_t expert = experts.outputs[i].number;
        const ContextTree *source = expert >= OWN ? position->own : position->others;
        for (const Successor *successor =
                 context_tree_successor(source, contexts[i]->first_successor);
             successor; successor = context_tree_successor(source, successor->next))
            if (successor->symbol < count)
                row[successor->symbol] +=
                    (float)weights[i] * expert_probability(successor, contexts[i], expert);
    }
}

GArray *mixture_examples_new(void)
{
    return g_array_new(false, false, sizeof(ExpertSet));
}

void mixture_examples_add(GArray *examples, const MixturePosition *position)
{
    const ContextNode *contexts[MIXTURE_EXPERTS];
    ExpertSet experts = find_experts(position, contexts);
    for (size_t i = 0; i < experts.count; i++) {
        ExpertOutput *output = &experts.outputs[i];
        const Successor *successor =
            context_tree_find_successor(output->number >= OWN ? position->own : position->others,
                                        contexts[i], position->sequence[position->at]);
        output->probability =
            successor ? expert_probability(successor, contexts[i], output->number) : 0;
    }
    g_array_append_val(examples, experts);
}

/* An LbfgsObjective: the mean negative log likelihood of the examples, and the penalty. */
static double mean_loss(const double *gate, double *gradient, void *data)
{
    const GArray *examples = data;
    MixtureGate prior = mixture_gate_default();
    double each = 1 / (double)(examples->len + 1);
    double loss = 0;
    for (size_t i = 0; i < (size_t)MIXTURE_EXPERTS * GATE_INPUTS; i++) {
        double off = gate[i] - prior.weights[i / GATE_INPUTS][i % GATE_INPUTS];
        gradient[i] = each * off;
        loss += each * off * off / 2;
    }
    for (size_t r = 0; r < examples->len; r++) {
        const ExpertSet *experts = &g_array_index(examples, ExpertSet, r);
        double weights[MIXTURE_EXPERTS];
        gate_softmax(gate, experts, weights);
        double mixed = 0;
        for (size_t i = 0; i < experts->count; i++)
            mixed += weights[i] * experts->outputs[i].probability;
        loss -= each * log(mixed + MIN_PROBABILITY);
        for (size_t i = 0; i < experts->count; i++) {
            const ExpertOutput *output = &experts->outputs[i];
            double slope =
                each * weights[i] * (mixed - output->probability) / (mixed + MIN_PROBABILITY);
            for (size_t k = 0; k < GATE_INPUTS; k++)
                gradient[output->number * (size_t)GATE_INPUTS + k] += slope * output->inputs[k];
        }
    }
    return loss;
}

bool mixture_gate_fit(MixtureGate *gate, const GArray *examples, const Job *job, GError **error)
{
    *gate = mixture_gate_default();
    return lbfgs_minimise((LbfgsProblem){.objective = mean_loss, .data = (void *)examples},
                          (double *)gate->weights, (size_t)MIXTURE_EXPERTS * GATE_INPUTS, 1e-4,
                          MAX_STEPS, job, error);
}
