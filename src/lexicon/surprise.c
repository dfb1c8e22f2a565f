#include "lexicon/surprise.h"

enum { ATOM_KINDS = EVENT_KINDS + 1 }; /* with End */

/* A change is any step from one atom to the next that is not a repeat. */
typedef struct {
    Atom atom;
    double count, repeats, changes_to;
} AtomCounts;

struct ChanceModel {
    AtomCounts *atoms;
    double changes[ATOM_KINDS][ATOM_KINDS]; /* from one kind of atom to another */
    double changes_from[ATOM_KINDS], changes_to[ATOM_KINDS];
};

ChanceModel *chance_model_new(const StringTable *atoms, Modality modality)
{
    ChanceModel *model = g_new0(ChanceModel, 1);
    model->atoms = g_new0(AtomCounts, atoms->count + 1);
    for (size_t i = 0; i < atoms->count; i++)
        model->atoms[i].atom = atom_parse(atoms->items[i], modality);
    return model;
}

void chance_model_free(ChanceModel *model)
{
    g_free(model->atoms);
    g_free(model);
}

/* Whether the device reports one act twice: a held key, or a movement. */
static bool is_repeat(const AtomCounts *from, const AtomCounts *to)
{
    return from == to && (to->atom.kind == EVENT_KEY_DOWN || to->atom.kind == EVENT_MOUSE_MOVE);
}

void chance_model_add(ChanceModel *model, const Symbol *atoms, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        AtomCounts *to = &model->atoms[atoms[i]];
        to->count++;
        if (i == 0)
            continue;
        const AtomCounts *from = &model->atoms[atoms[i - 1]];
        if (is_repeat(from, to)) {
            to->repeats++;
            continue;
        }
        to->changes_to++;
        model->changes[from->atom.kind][to->atom.kind]++;
        model->changes_from[from->atom.kind]++;
        model->changes_to[to->atom.kind]++;
    }
}

/* `is_implied` says that the atom is the only one of its kind that could come next. */
static double log_transition(const ChanceModel *model, const AtomCounts *from, const AtomCounts *to,
                             bool is_implied)
{
    double repeating = from->repeats / from->count;
    if (is_repeat(from, to))
        return log(repeating);
    double of_kind =
        model->changes[from->atom.kind][to->atom.kind] / model->changes_from[from->atom.kind];
    double within_kind = is_implied ? 1 : to->changes_to / model->changes_to[to->atom.kind];
    return log((1 - repeating) * of_kind * within_kind);
}

/* For each length, the longest proper prefix of so many atoms that is also their suffix, as in the
 * Knuth-Morris-Pratt search. The caller frees the array. */
static size_t *borders_of(const Symbol *atoms, size_t length)
{
    size_t *borders = g_new0(size_t, length + 1);
    for (size_t i = 1, border = 0; i < length; i++) {
        while (border > 0 && atoms[border] != atoms[i])
            border = borders[border];
        border += atoms[border] == atoms[i];
        borders[i + 1] = border;
    }
    return borders;
}

double chance_model_log_expected(const ChanceModel *model, const Symbol *atoms, size_t length)
{
    g_autofree Atom *parsed = g_new(Atom, length);
    g_autofree double *log_counts = g_new0(double, length + 1); /* of each prefix, overlaps too */
    for (size_t i = 0; i < length; i++) {
        const AtomCounts *to = &model->atoms[atoms[i]];
        parsed[i] = to->atom;
        bool is_implied = to->atom.kind == EVENT_MOUSE_UP ||
                          (to->atom.kind == EVENT_KEY_UP && key_went_down(parsed, i));
        log_counts[i + 1] = i == 0
                                ? log(to->count)
                                : log_counts[i] + log_transition(model, &model->atoms[atoms[i - 1]],
                                                                 to, is_implied);
    }
    /* Each occurrence that is counted hides those that start within it. */
    g_autofree size_t *borders = borders_of(atoms, length);
    double overlapping = 0;
    for (size_t border = length; border > 0; border = borders[border])
        overlapping += exp(log_counts[length] - log_counts[border]);
    return log_counts[length] - log(overlapping);
}

double surprise_bits(uint64_t observed, double log_expected)
{
    double count = (double)observed;
    double excess = count - exp(log_expected);
    double nats = (observed ? count * (log(count) - log_expected) : 0) - excess;
    return copysign(nats, excess) / G_LN2;
}
