#include "analysis/vocabulary/contrast.h"

/* Small enough that a difference in rate only breaks ties in separation. */
#define TIE_BREAK 1e-11

/* One session's rate of one activity. */
typedef struct {
    double rate;
    size_t side;
} SessionRate;

static int compare_rates(const void *a, const void *b)
{
    return ORDER(((const SessionRate *)a)->rate, ((const SessionRate *)b)->rate);
}

/* `nonzero` is an array of SessionRate, without the sessions that lack the activity. Sorts it. */
static ActivityContrast contrast_of(GArray *nonzero, const size_t sessions[2])
{
    ActivityContrast contrast = {0};
    double zeros[2] = {(double)sessions[0], (double)sessions[1]};
    const SessionRate *rates = (const void *)nonzero->data;
    for (size_t i = 0; i < nonzero->len; i++) {
        contrast.rates[rates[i].side] += rates[i].rate / (double)sessions[rates[i].side];
        zeros[rates[i].side]--;
    }
    /* U is the number of pairs that group 0 wins. It is summed over the runs of equal rates,
     * rising. */
    g_array_sort(nonzero, compare_rates);
    double u = zeros[0] * zeros[1] / 2;
    double below = zeros[1]; /* the sessions of group 1 with a lower rate */
    for (size_t first = 0, end = 0; first < nonzero->len; first = end) {
        double tied[2] = {0};
        for (; end < nonzero->len && rates[end].rate == rates[first].rate; end++)
            tied[rates[end].side]++;
        u += tied[0] * (below + tied[1] / 2);
        below += tied[1];
    }
    contrast.separation = u / ((double)sessions[0] * (double)sessions[1]);
    return contrast;
}

ActivityContrast *contrast_groups(const Lexicon *lexicon, OccurrenceFinder *finder,
                                  const GArray *first, const GArray *second, const Job *job)
{
    const GArray *groups[2] = {first, second};
    size_t size = vocabulary_size(lexicon->vocabulary);
    g_autoptr(GPtrArray) by_symbol = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t symbol = 0; symbol < size; symbol++)
        g_ptr_array_add(by_symbol, g_array_new(false, false, sizeof(SessionRate)));
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < groups[side]->len && !job_cancelled(job); i++) {
            size_t session = g_array_index(groups[side], size_t, i);
            double atoms = fmax((double)lexicon_session_atoms(lexicon, session), 1);
            g_autoptr(GArray) counts = occurrences_count(finder, session);
            for (size_t k = 0; k < counts->len; k++) {
                SymbolCount found = g_array_index(counts, SymbolCount, k);
                SessionRate rate = {1000 * (double)found.count / atoms, side};
                g_array_append_val(by_symbol->pdata[found.symbol], rate);
            }
        }
    }
    ActivityContrast *contrasts = g_new(ActivityContrast, size);
    for (size_t symbol = 0; symbol < size; symbol++)
        contrasts[symbol] =
            contrast_of(by_symbol->pdata[symbol], (size_t[]){first->len, second->len});
    return contrasts;
}

GArray *rank_by_contrast(const Vocabulary *vocabulary, const ActivityContrast *contrasts,
                         size_t side, size_t top)
{
    GArray *ranking = g_array_new(false, false, sizeof(ScoredSymbol));
    for (Symbol symbol = (Symbol)vocabulary->atom_count; symbol < vocabulary_size(vocabulary);
         symbol++) {
        ActivityContrast contrast = contrasts[symbol];
        double separation = side == 0 ? contrast.separation : 1 - contrast.separation;
        double difference = contrast.rates[side] - contrast.rates[!side];
        if (separation > 0.5)
            g_array_append_vals(ranking,
                                &(ScoredSymbol){symbol, separation + TIE_BREAK * difference}, 1);
    }
    scored_symbols_keep_top(ranking, top);
    return ranking;
}
