#include "analysis/vocabulary/occurrences.h"

struct OccurrenceFinder {
    const Study *study;
    const Lexicon *lexicon;
    ActivityMatcher *matcher;
};

OccurrenceFinder *occurrences_new(const Study *study, Lexicon *lexicon, GError **error)
{
    if (!lexicon_read_encoding(study, lexicon, error))
        return NULL;
    OccurrenceFinder *finder = g_new(OccurrenceFinder, 1);
    *finder = (OccurrenceFinder){study, lexicon, matcher_new(lexicon->vocabulary)};
    return finder;
}

void occurrences_free(OccurrenceFinder *finder)
{
    matcher_free(finder->matcher);
    g_free(finder);
}

static Symbol *atoms_of(const Lexicon *lexicon, size_t session, size_t *length)
{
    return vocabulary_decode(lexicon->vocabulary, sequence_at(lexicon->encoded, session),
                             sequence_length(lexicon->encoded, session), length);
}

GArray *occurrences_count(OccurrenceFinder *finder, size_t session)
{
    size_t length = 0;
    g_autofree Symbol *atoms = atoms_of(finder->lexicon, session, &length);
    return matcher_count(finder->matcher, atoms, length);
}

GArray *occurrences_find(OccurrenceFinder *finder, size_t session, Symbol symbol)
{
    size_t length = 0;
    g_autofree Symbol *atoms = atoms_of(finder->lexicon, session, &length);
    return matcher_find(finder->matcher, atoms, length, symbol);
}

/* One group for each participant of `group`. The caller frees the array. */
static GPtrArray *split_by_participant(const Lexicon *lexicon, const GArray *group)
{
    g_autoptr(StringTable) people = string_table_new();
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < (group ? group->len : lexicon->sessions->len); i++) {
        size_t index = group ? g_array_index(group, size_t, i) : i;
        const Session *session = lexicon->sessions->pdata[index];
        uint32_t person = string_table_add(people, session->participant);
        if (person == groups->len)
            g_ptr_array_add(groups, g_array_new(false, false, sizeof(size_t)));
        g_array_append_val(groups->pdata[person], index);
    }
    return groups;
}

ActivityUsage occurrences_usage(OccurrenceFinder *finder, const GArray *group)
{
    size_t size = vocabulary_size(finder->lexicon->vocabulary);
    g_autoptr(GPtrArray) people = split_by_participant(finder->lexicon, group);
    ActivityUsage usage = {g_new0(uint64_t, size), g_new0(uint32_t, size), people->len};
    g_autofree size_t *last_user =
        g_new0(size_t, size); /* by symbol: the last person seen with it, from 1 */
    for (size_t person = 1; person <= people->len; person++) {
        const GArray *sessions = people->pdata[person - 1];
        for (size_t i = 0; i < sessions->len && !job_cancelled(finder->study->job); i++) {
            g_autoptr(GArray) counts =
                occurrences_count(finder, g_array_index(sessions, size_t, i));
            for (size_t k = 0; k < counts->len; k++) {
                SymbolCount found = g_array_index(counts, SymbolCount, k);
                usage.counts[found.symbol] += found.count;
                usage.participants[found.symbol] += last_user[found.symbol] != person;
                last_user[found.symbol] = person;
            }
        }
    }
    return usage;
}

void activity_usage_clear(ActivityUsage *usage)
{
    g_clear_pointer(&usage->counts, g_free);
    g_clear_pointer(&usage->participants, g_free);
}
