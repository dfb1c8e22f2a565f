/* frequent and compare: activities by group of sessions. */
#include "analysis/vocabulary/occurrences.h"
#include "commands/activities.h"
#include "commands/arguments.h"

#define RATE "per 1,000"

static void add_frequent(const CommandContext *context, Table *table, const Lexicon *lexicon,
                         OccurrenceFinder *occurrences, const char *value, const char *group,
                         const GArray *members)
{
    const Vocabulary *vocabulary = lexicon->vocabulary;
    g_auto(ActivityUsage) usage = occurrences_usage(occurrences, members);
    const uint64_t *counts = usage.counts;
    g_autoptr(GArray) best = g_array_new(false, false, sizeof(ScoredSymbol));
    size_t shortest = option_count_or(context, "length", 2);
    for (Symbol symbol = (Symbol)vocabulary->atom_count; symbol < vocabulary_size(vocabulary);
         symbol++)
        if (counts[symbol] > 0 && vocabulary->lengths[symbol] >= shortest)
            g_array_append_vals(best, &(ScoredSymbol){symbol, (double)counts[symbol]}, 1);
    scored_symbols_keep_top(best, option_count_or(context, "top", 10));
    double atoms = (double)lexicon_count_atoms(lexicon, members);
    for (size_t i = 0; i < best->len; i++) {
        ScoredSymbol ranked = g_array_index(best, ScoredSymbol, i);
        g_auto(Activity) activity = lexicon_activity(lexicon, ranked.symbol);
        table_add(table, VALUES(value_text(value), value_text(activity.id.text),
                                ACTIVITY_CELLS(&activity), value_count(counts[ranked.symbol]),
                                value_real(1000 * ranked.score / atoms),
                                ACTIVITY_LINKS(table, &activity, group)));
    }
}

static bool run_frequent(CommandContext *context, GError **error)
{
    Selection *selection = context->study.selection;
    const char *key = option_given(context, "by") ? option_text(context, "by") : "task";
    g_autofree const char **values = group_by_values(context, key, error);
    if (!values)
        return false;
    g_autoptr(Lexicon) lexicon =
        lexicon_offered(context, option_text(context, "modality"), 0, error);
    g_autoptr(OccurrenceFinder) occurrences =
        lexicon ? occurrences_new(&context->study, lexicon, error) : NULL;
    if (!occurrences)
        return false;
    for (size_t i = 0; i < selection->count; i++)
        values[i] = values[i] ? values[i] : "";
    g_autoptr(StringTable) groups = string_table_new();
    g_autoptr(GPtrArray) members = lexicon_group(&context->study, lexicon, values, groups);
    Table *table = result_add_table(
        context->result,
        small_printf("%s · frequent activities by %s", modality_name(lexicon->modality), key).text,
        COLUMNS(COLUMN("group", .heading = key), COLUMN("id", .dim = true), ACTIVITY_COLUMNS(true),
                COLUMN("count", FORMAT_COUNT, .heading = "total"),
                COLUMN("per_1000_atoms", FORMAT_RATE, .heading = RATE), OPEN_COLUMN,
                PREVIEW_COLUMN));
    table->chart = (Chart){
        .kind = CHART_BARS, .group = "group", .label = "description", .value = "per_1000_atoms"};
    for (size_t i = 1; i <= groups->count; i++) {
        size_t number =
            (i - (*groups->items[0] != '\0')) % groups->count; /* the unlabelled come last */
        const char *value = groups->items[number];
        g_autofree char *group = g_strconcat(key, "=", value, NULL);
        add_frequent(context, table, lexicon, occurrences, *value ? value : "(none)", group,
                     members->pdata[number]);
    }
    result_add_cycle_option(context->result, "length", "2 4 8 16",
                            small_printf("%zu", option_count_or(context, "length", 2)).text);
    result_add_cycle_option(context->result, "by", "task participant interface", key);
    return job_check(context->study.job, error);
}

const Command frequent_command = {
    .name = "frequent",
    .summary = "show each task's most frequent activities as bars",
    .details =
        "Bars are occurrences per 1,000 atoms of the group, so groups of different sizes compare. "
        "An activity occurs wherever its atoms do, without overlapping itself.",
    .options =
        OPTIONS(&modality_option,
                OPTION("by", OPTION_TEXT, "KEY", "group by this field or attribute (default task)"),
                OPTION("length", OPTION_COUNT, "N", "only activities of at least N atoms", .min = 1,
                       .max = 1e9),
                OPTION("top", OPTION_COUNT, "N", "how many of each group (default 10)", .min = 1,
                       .max = 1e9)),
    .needs = NEEDS_SESSIONS,
    .run = run_frequent,
};

/* How much one session uses an activity, per 1,000 atoms. */
typedef struct {
    double rate;
    size_t side;
} Use;

typedef struct {
    double rates[2]; /* the mean over each side's sessions */
    double
        separation; /* the chance that a session of side 0 has the higher rate; ties count half */
} Contrast;

static int compare_uses(const void *a, const void *b)
{
    return ORDER(((const Use *)a)->rate, ((const Use *)b)->rate);
}

/* `uses` leaves out the sessions whose rate is zero. */
static Contrast contrast_of(GArray *uses, const size_t sessions[2])
{
    Contrast contrast = {0};
    double unused[2] = {(double)sessions[0], (double)sessions[1]};
    for (size_t i = 0; i < uses->len; i++) {
        Use use = g_array_index(uses, Use, i);
        contrast.rates[use.side] += use.rate / (double)sessions[use.side];
        unused[use.side]--;
    }
    g_array_sort(uses, compare_uses);
    double wins = unused[0] * unused[1] / 2;
    double below = unused[1];
    for (size_t first = 0, end = 0; first < uses->len; first = end) {
        double tied[2] = {0};
        for (; end < uses->len &&
               g_array_index(uses, Use, end).rate == g_array_index(uses, Use, first).rate;
             end++)
            tied[g_array_index(uses, Use, end).side]++;
        wins += tied[0] * (below + tied[1] / 2);
        below += tied[1];
    }
    contrast.separation = wins / ((double)sessions[0] * (double)sessions[1]);
    return contrast;
}

/* A Contrast for each symbol, which the caller frees. */
static Contrast *contrast_sides(const Lexicon *lexicon, OccurrenceFinder *occurrences,
                                GArray *const sides[2], const Job *job)
{
    size_t size = vocabulary_size(lexicon->vocabulary);
    g_autoptr(GPtrArray) uses = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t symbol = 0; symbol < size; symbol++)
        g_ptr_array_add(uses, g_array_new(false, false, sizeof(Use)));
    g_autoptr(GArray) one = g_array_new(false, false, sizeof(size_t));
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < sides[side]->len && !job_cancelled(job); i++) {
            size_t session = g_array_index(sides[side], size_t, i);
            g_array_append_val(g_array_set_size(one, 0), session);
            double atoms = (double)lexicon_count_atoms(lexicon, one);
            g_autoptr(GArray) counts = occurrences_count(occurrences, session);
            for (size_t k = 0; k < counts->len; k++) {
                SymbolCount found = g_array_index(counts, SymbolCount, k);
                g_array_append_vals(uses->pdata[found.symbol],
                                    &(Use){1000 * (double)found.count / MAX(atoms, 1), side}, 1);
            }
        }
    }
    Contrast *contrasts = g_new(Contrast, size);
    for (size_t symbol = 0; symbol < size; symbol++)
        contrasts[symbol] =
            contrast_of(uses->pdata[symbol], (size_t[]){sides[0]->len, sides[1]->len});
    return contrasts;
}

static void add_side(const CommandContext *context, Table *table, const Lexicon *lexicon,
                     const Contrast *contrasts, size_t side)
{
    const Vocabulary *vocabulary = lexicon->vocabulary;
    const char *group = command_argument(context, side);
    g_autoptr(GArray) best = g_array_new(false, false, sizeof(ScoredSymbol));
    for (Symbol symbol = (Symbol)vocabulary->atom_count; symbol < vocabulary_size(vocabulary);
         symbol++) {
        Contrast contrast = contrasts[symbol];
        double separation = side == 0 ? contrast.separation : 1 - contrast.separation;
        if (separation > 0.5) /* among equals, the larger difference in rate goes first */
            g_array_append_vals(
                best,
                &(ScoredSymbol){symbol, separation +
                                            1e-11 * (contrast.rates[side] - contrast.rates[!side])},
                1);
    }
    scored_symbols_keep_top(best, option_count_or(context, "top", 15));
    for (size_t i = 0; i < best->len; i++) {
        Symbol symbol = g_array_index(best, ScoredSymbol, i).symbol;
        Contrast contrast = contrasts[symbol];
        g_auto(Activity) activity = lexicon_activity(lexicon, symbol);
        table_add(table,
                  VALUES(value_text(group), value_text(activity.id.text), ACTIVITY_CELLS(&activity),
                         value_real(contrast.rates[0]), value_real(contrast.rates[1]),
                         value_real(MAX(contrast.separation, 1 - contrast.separation)),
                         ACTIVITY_LINKS(table, &activity, group)));
    }
}

/* The first modality that both groups have, or NULL. */
static const char *shared_modality(const CommandContext *context, const bool *a, const bool *b)
{
    const Selection *selection = context->study.selection;
    for (Modality modality = 0; modality < MODALITIES; modality++) {
        bool in_a = false;
        bool in_b = false;
        for (size_t i = 0; i < selection->count; i++) {
            in_a |= a[i] && session_has_modality(&selection->sessions[i], modality);
            in_b |= b[i] && session_has_modality(&selection->sessions[i], modality);
        }
        if (in_a && in_b)
            return modality_name(modality);
    }
    return NULL;
}

static bool run_compare(CommandContext *context, GError **error)
{
    const char *names[2] = {command_argument(context, 0), command_argument(context, 1)};
    g_autofree bool *in_a = group_members(context, names[0], error);
    g_autofree bool *in_b = in_a ? group_members(context, names[1], error) : NULL;
    if (!in_b)
        return false;
    size_t both = 0;
    for (size_t i = 0; i < context->study.selection->count; i++) {
        if (in_a[i] && in_b[i]) {
            in_a[i] = in_b[i] = false;
            both++;
        }
    }
    g_autoptr(Lexicon) lexicon =
        lexicon_offered(context,
                        option_given(context, "modality") ? option_text(context, "modality")
                                                          : shared_modality(context, in_a, in_b),
                        0, error);
    g_autoptr(OccurrenceFinder) occurrences =
        lexicon ? occurrences_new(&context->study, lexicon, error) : NULL;
    if (!occurrences)
        return false;
    g_autoptr(GArray) a = lexicon_sessions_among(context, lexicon, in_a);
    g_autoptr(GArray) b = lexicon_sessions_among(context, lexicon, in_b);
    if (a->len == 0 || b->len == 0)
        return fail_as(error, ERROR_NO_DATA, "\"%s\" has no session%s for --modality %s",
                       names[a->len > 0], both ? " of its own" : "",
                       modality_name(lexicon->modality));
    g_autofree Contrast *contrasts =
        contrast_sides(lexicon, occurrences, (GArray *[]){a, b}, context->study.job);
    g_autofree char *title = g_strdup_printf(
        "%s · %s (%s) against %s (%u) · means " RATE " atoms", modality_name(lexicon->modality),
        names[0], text_quantity(a->len, "session").text, names[1], b->len);
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(COLUMN("favours"), COLUMN("id", .dim = true), ACTIVITY_COLUMNS(true),
                COLUMN("rate_a", FORMAT_RATE, .heading = text_excerpt(names[0]).text),
                COLUMN("rate_b", FORMAT_RATE, .heading = text_excerpt(names[1]).text),
                COLUMN("separation", FORMAT_PERCENT), OPEN_COLUMN, PREVIEW_COLUMN));
    table->chart = (Chart){
        .kind = CHART_BARS, .group = "favours", .label = "description", .value = "separation"};
    add_side(context, table, lexicon, contrasts, 0);
    add_side(context, table, lexicon, contrasts, 1);
    if (both > 0)
        result_note(context->result, "left out %s that both groups have",
                    text_quantity(both, "session").text);
    return job_check(context->study.job, error);
}

const Command compare_command = {
    .name = "compare",
    .arguments = "A B",
    .min_arguments = 2,
    .max_arguments = 2,
    .completion = COMPLETE_TASK,
    .summary = "list the activities that separate two tasks or groups",
    .details = "A group is a task's name or KEY=VALUE, such as device=touchpad. Rates are per "
               "1,000 atoms, averaged over sessions. Separation is the chance that a session of "
               "the favoured group uses the activity more than one of the other: 50% is none. It "
               "ranks activities and is no test of significance.",
    .options = OPTIONS(&modality_option,
                       OPTION("top", OPTION_COUNT, "N", "how many for each group (default 15)",
                              .min = 1, .max = 1e9)),
    .needs = NEEDS_SESSIONS,
    .run = run_compare,
};
