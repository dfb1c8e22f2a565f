#include "analysis/vocabulary/concordance.h"

enum { MAX_TASKS = 12 };

/* `states` are those of the line's session. */
static void add_occurrence(Concordance *concordance, const uint32_t *lengths,
                           const AtomState *states, ConcordanceLine line, size_t max_lines)
{
    Occurrence found = line.occurrence;
    const AtomState *start = states + found.atom;
    state_samples_add(concordance->samples, concordance->symbol, start);
    if (found.before != NO_SYMBOL) {
        concordance->before[found.before]++;
        state_samples_add(concordance->samples_before, found.before, start - lengths[found.before]);
    }
    if (found.after != NO_SYMBOL) {
        concordance->after[found.after]++;
        state_samples_add(concordance->samples_after, found.after,
                          start + lengths[concordance->symbol]);
    }
    if (concordance->lines->len < max_lines)
        g_array_append_val(concordance->lines, line);
}

static int compare_rates(const void *a, const void *b)
{
    return ORDER(((const TaskRate *)b)->per_1000_atoms, ((const TaskRate *)a)->per_1000_atoms);
}

/* `by_session` has the number of occurrences in each of the lexicon's sessions. */
static void add_task_rates(Concordance *concordance, const Study *study, const Lexicon *lexicon,
                           const uint64_t *by_session)
{
    g_autofree const char **values = selection_values(study->selection, study->workspace, "task");
    g_autoptr(GPtrArray) groups = lexicon_group(study, lexicon, values, concordance->tasks);
    for (size_t task = 0; task < groups->len; task++) {
        const GArray *group = groups->pdata[task];
        TaskRate rate = {.task = concordance->tasks->items[task]};
        for (size_t i = 0; i < group->len; i++)
            rate.count += by_session[g_array_index(group, size_t, i)];
        if (rate.count > 0)
            rate.per_1000_atoms =
                1000 * (double)rate.count / (double)lexicon_count_atoms(lexicon, group);
        g_array_append_val(concordance->task_rates, rate);
    }
    if (concordance->task_rates->len > MAX_TASKS) {
        g_array_sort(concordance->task_rates, compare_rates); /* stable, so ties stay by name */
        g_array_set_size(concordance->task_rates, MAX_TASKS);
    }
}

Concordance *concordance_new(const Study *study, Lexicon *lexicon, Symbol symbol,
                             const bool *members, size_t max_lines, GError **error)
{
    OccurrenceFinder *finder = occurrences_new(study, lexicon, error);
    if (!finder)
        return NULL;
    size_t size = vocabulary_size(lexicon->vocabulary);
    g_autoptr(GArray) group = members ? lexicon_sessions_among(study, lexicon, members) : NULL;
    g_autoptr(Concordance) concordance = g_new(Concordance, 1);
    *concordance = (Concordance){.symbol = symbol,
                                 .lines = g_array_new(false, false, sizeof(ConcordanceLine)),
                                 .usage = occurrences_usage(finder, group),
                                 .before = g_new0(uint64_t, size),
                                 .after = g_new0(uint64_t, size),
                                 .samples = state_samples_new(size),
                                 .samples_before = state_samples_new(size),
                                 .samples_after = state_samples_new(size),
                                 .finder = finder,
                                 .task_rates = g_array_new(false, false, sizeof(TaskRate)),
                                 .tasks = string_table_new()};
    g_autofree uint64_t *by_session = g_new0(uint64_t, lexicon->sessions->len);
    for (size_t s = 0; s < lexicon->sessions->len && !job_cancelled(study->job); s++) {
        const Session *session = lexicon->sessions->pdata[s];
        g_autoptr(GArray) found = occurrences_find(finder, s, symbol);
        by_session[s] = found->len;
        if (members && !members[session - study->selection->sessions])
            continue;
        for (size_t i = 0; i < found->len; i++)
            add_occurrence(concordance, lexicon->vocabulary->lengths, occurrences_states(finder, s),
                           (ConcordanceLine){session, g_array_index(found, Occurrence, i)},
                           max_lines);
    }
    add_task_rates(concordance, study, lexicon, by_session);
    return job_check(study->job, error) ? g_steal_pointer(&concordance) : NULL;
}

void concordance_free(Concordance *concordance)
{
    g_array_unref(concordance->lines);
    activity_usage_clear(&concordance->usage);
    g_free(concordance->before);
    g_free(concordance->after);
    state_samples_free(concordance->samples);
    state_samples_free(concordance->samples_before);
    state_samples_free(concordance->samples_after);
    occurrences_free(concordance->finder);
    g_array_unref(concordance->task_rates);
    string_table_free(concordance->tasks);
    g_free(concordance);
}
