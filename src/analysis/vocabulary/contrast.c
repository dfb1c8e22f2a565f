#include "analysis/vocabulary/contrast.h"

#include "stats/contingency.h"
#include "stats/significance.h"

#define SIGNIFICANCE 0.05

enum { SMALL_GROUP = 20, MIN_EXPECTED = 20 };

/* One session's use of one symbol. */
typedef struct {
    double rate;
    double amount; /* what the groups are compared by */
    size_t side, session;
} SessionRate;

static int compare_amounts(const void *a, const void *b)
{
    return ORDER(((const SessionRate *)a)->amount, ((const SessionRate *)b)->amount);
}

/* Whether the normal approximation of U holds far into its tails. It does not where the groups
 * differ in size and the smaller has few sessions with the symbol. */
static bool can_test_amounts(size_t nonzero, const size_t sessions[2])
{
    size_t all = sessions[0] + sessions[1];
    size_t smaller = MIN(sessions[0], sessions[1]);
    return 3 * smaller >= all || 2 * nonzero >= all || nonzero * smaller >= MIN_EXPECTED * all;
}

/* The smaller p of two tests, doubled: of how many sessions have the symbol, and how much they have
 * it. */
static double evidence(const ActivityContrast *contrast, const size_t sessions[2], double u,
                       double ties)
{
    size_t nonzero = contrast->sessions[0] + contrast->sessions[1];
    Proportion a = {contrast->sessions[0], sessions[0]};
    Proportion b = {contrast->sessions[1], sessions[1]};
    bool agree = (a.hits * b.total > b.hits * a.total) == (contrast->separation > 0.5);
    double of_sessions = agree ? fisher_exact_p(a, b) : 1;
    double of_amounts =
        can_test_amounts(nonzero, sessions) ? mann_whitney_p(u, sessions[0], sessions[1], ties) : 1;
    return fmin(2 * fmin(of_sessions, of_amounts), 1);
}

/* `nonzero` is an array of SessionRate, without the sessions that lack the activity. Sorts it. */
static ActivityContrast contrast_of(GArray *nonzero, const size_t sessions[2])
{
    ActivityContrast contrast = {.p = NAN, .p_holm = NAN};
    double zeros[2] = {(double)sessions[0], (double)sessions[1]};
    const SessionRate *rates = (const void *)nonzero->data;
    for (size_t i = 0; i < nonzero->len; i++) {
        contrast.rates[rates[i].side] += rates[i].rate / (double)sessions[rates[i].side];
        zeros[rates[i].side]--;
        contrast.sessions[rates[i].side]++;
        contrast.example = rates[i].session;
    }
    /* U is the number of pairs that group 0 wins. It is summed over the runs of equal amounts,
     * rising. */
    g_array_sort(nonzero, compare_amounts);
    double u = zeros[0] * zeros[1] / 2;
    double ties = pow(zeros[0] + zeros[1], 3) - (zeros[0] + zeros[1]);
    double below = zeros[1]; /* the sessions of group 1 with a lower amount */
    for (size_t first = 0, end = 0; first < nonzero->len; first = end) {
        double tied[2] = {0};
        for (; end < nonzero->len && rates[end].amount == rates[first].amount; end++)
            tied[rates[end].side]++;
        u += tied[0] * (below + tied[1] / 2);
        below += tied[1];
        ties += pow(tied[0] + tied[1], 3) - (tied[0] + tied[1]);
    }
    contrast.separation = u / ((double)sessions[0] * (double)sessions[1]);
    if (nonzero->len > 0)
        contrast.p = evidence(&contrast, sessions, u, ties);
    return contrast;
}

/* An atom is ranked only if it is a whole action, and not half of a keystroke or a click. */
static bool is_candidate(const Lexicon *lexicon, Symbol symbol)
{
    return symbol >= lexicon->vocabulary->atom_count ||
           (lexicon->modality == MODALITY_ACTIONS &&
            !g_str_equal(lexicon->atoms->items[symbol], END_ATOM));
}

/* Corrects the tests of the symbols from `first` to before `end` as one of `families` families,
 * which share the chance of a false finding. */
static void correct_family(Contrasts *contrasts, Symbol first, Symbol end, double families)
{
    g_autofree double *p = g_new0(double, end - first + 1);
    size_t count = 0;
    for (Symbol symbol = first; symbol < end; symbol++)
        if (!isnan(contrasts->items[symbol].p))
            p[count++] = contrasts->items[symbol].p;
    holm_adjust(p, count);
    contrasts->tests += count;
    count = 0;
    for (Symbol symbol = first; symbol < end; symbol++)
        if (!isnan(contrasts->items[symbol].p))
            contrasts->items[symbol].p_holm = fmin(families * p[count++], 1);
}

Contrasts contrast_groups(const Lexicon *lexicon, OccurrenceFinder *finder, const GArray *first,
                          const GArray *second, Job *job)
{
    const GArray *groups[2] = {first, second};
    size_t size = vocabulary_size(lexicon->vocabulary);
    bool by_count = lexicon->modality == MODALITY_ACTIONS;
    g_autoptr(GPtrArray) by_symbol = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t symbol = 0; symbol < size; symbol++)
        g_ptr_array_add(by_symbol, g_array_new(false, false, sizeof(SessionRate)));
    job_begin_stage(job,
                    lexicon_count_events(lexicon, first) + lexicon_count_events(lexicon, second),
                    "counting activities");
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < groups[side]->len && !job_cancelled(job); i++) {
            size_t session = g_array_index(groups[side], size_t, i);
            double atoms = fmax((double)lexicon_session_atoms(lexicon, session), 1);
            g_autoptr(GArray) counts = occurrences_count(finder, session);
            for (size_t k = 0; k < counts->len; k++) {
                SymbolCount found = g_array_index(counts, SymbolCount, k);
                double rate = 1000 * (double)found.count / atoms;
                SessionRate use = {rate, by_count ? (double)found.count : rate, side, session};
                if (is_candidate(lexicon, found.symbol))
                    g_array_append_val(by_symbol->pdata[found.symbol], use);
            }
        }
    }
    Contrasts contrasts = {lexicon,
                           g_new0(ActivityContrast, size),
                           {first->len, second->len},
                           0,
                           MIN(first->len, second->len) < SMALL_GROUP};
    job_begin_stage(job, size, "comparing activities");
    for (size_t symbol = 0; symbol < size && !job_cancelled(job); symbol++, job_advance(job, 1))
        contrasts.items[symbol] =
            contrast_of(by_symbol->pdata[symbol], (size_t[]){first->len, second->len});
    Symbol atoms = (Symbol)lexicon->vocabulary->atom_count;
    double families = lexicon->modality == MODALITY_ACTIONS && size > atoms ? 2 : 1;
    correct_family(&contrasts, 0, atoms, families);
    correct_family(&contrasts, atoms, (Symbol)size, families);
    for (size_t symbol = 0; symbol < size; symbol++)
        contrasts.inconclusive &= !(contrasts.items[symbol].p_holm < SIGNIFICANCE);
    return contrasts;
}

void contrasts_clear(Contrasts *contrasts)
{
    g_clear_pointer(&contrasts->items, g_free);
}

static double separation_for(const ActivityContrast *contrast, size_t side)
{
    return side == 0 ? contrast->separation : 1 - contrast->separation;
}

static bool is_typical(const Contrasts *contrasts, Symbol symbol, size_t side)
{
    const ActivityContrast *contrast = &contrasts->items[symbol];
    if (isnan(contrast->p) || separation_for(contrast, side) <= 0.5)
        return false;
    if (contrasts->inconclusive) /* one session of several is not even a lead */
        return contrast->sessions[side] >= MIN(contrasts->sessions[side], 2);
    return contrast->p_holm < SIGNIFICANCE;
}

/* Whether an activity only says again, and no more strongly, what one of its actions says. */
static bool restates_action(const Contrasts *contrasts, Symbol symbol, size_t side)
{
    const Vocabulary *vocabulary = contrasts->lexicon->vocabulary;
    if (symbol < vocabulary->atom_count || contrasts->inconclusive)
        return false;
    g_autofree Symbol *atoms = vocabulary_expand(vocabulary, symbol);
    for (size_t i = 0; i < vocabulary->lengths[symbol]; i++)
        if (is_typical(contrasts, atoms[i], side) &&
            contrasts->items[atoms[i]].p <= contrasts->items[symbol].p)
            return true;
    return false;
}

typedef struct {
    double p, separation, difference;
    Symbol symbol;
} Candidate;

static int compare_candidates(const void *first, const void *second)
{
    const Candidate *a = first;
    const Candidate *b = second;
    if (a->p != b->p)
        return ORDER(a->p, b->p);
    if (a->separation != b->separation)
        return ORDER(b->separation, a->separation);
    return a->difference != b->difference ? ORDER(b->difference, a->difference)
                                          : ORDER(a->symbol, b->symbol);
}

GArray *rank_by_contrast(const Contrasts *contrasts, size_t side, size_t top)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Candidate));
    for (Symbol symbol = 0; symbol < vocabulary_size(contrasts->lexicon->vocabulary); symbol++) {
        const ActivityContrast *contrast = &contrasts->items[symbol];
        Candidate candidate = {contrasts->inconclusive ? 1 : contrast->p,
                               separation_for(contrast, side),
                               contrast->rates[side] - contrast->rates[!side], symbol};
        if (is_typical(contrasts, symbol, side) && !restates_action(contrasts, symbol, side))
            g_array_append_val(found, candidate);
    }
    g_array_sort(found, compare_candidates);
    GArray *ranking = g_array_new(false, false, sizeof(Symbol));
    for (size_t i = 0; i < MIN(found->len, top); i++)
        g_array_append_val(ranking, g_array_index(found, Candidate, i).symbol);
    return ranking;
}
