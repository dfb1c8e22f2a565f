#include "analysis/vocabulary/occurrences.h"

#include "lexicon/surprise.h"
#include "store/vocabularies.h"

struct OccurrenceFinder {
    const Study *study;
    const Lexicon *lexicon;
    ActivityMatcher *matcher;
    GPtrArray *states; /* by session: its AtomState *, or NULL until they are needed */
};

OccurrenceFinder *occurrences_new(const Study *study, Lexicon *lexicon, GError **error)
{
    if (!lexicon_read_encoding(study, lexicon, error))
        return NULL;
    OccurrenceFinder *finder = g_new(OccurrenceFinder, 1);
    *finder = (OccurrenceFinder){study, lexicon, matcher_new(lexicon->vocabulary),
                                 g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_set_size(finder->states, (int)lexicon->sessions->len);
    return finder;
}

void occurrences_free(OccurrenceFinder *finder)
{
    matcher_free(finder->matcher);
    g_ptr_array_unref(finder->states);
    g_free(finder);
}

void occurrences_begin_stage(const OccurrenceFinder *finder, const GArray *group, size_t passes,
                             const char *stage)
{
    job_begin_stage(finder->study->job, passes * lexicon_count_events(finder->lexicon, group), "%s",
                    stage);
}

static Symbol *atoms_of(const OccurrenceFinder *finder, size_t session, size_t *length)
{
    job_advance(finder->study->job,
                ((const Session *)finder->lexicon->sessions->pdata[session])->events);
    return lexicon_decode_session(finder->study, finder->lexicon, session, length);
}

GArray *occurrences_count(OccurrenceFinder *finder, size_t session)
{
    size_t length = 0;
    g_autofree Symbol *atoms = atoms_of(finder, session, &length);
    return matcher_count(finder->matcher, atoms, length);
}

GArray *occurrences_find(OccurrenceFinder *finder, size_t session, Symbol symbol)
{
    return occurrences_find_among(finder, session, symbol, symbol + 1);
}

GArray *occurrences_find_among(OccurrenceFinder *finder, size_t session, Symbol first, Symbol end)
{
    size_t length = 0;
    g_autofree Symbol *atoms = atoms_of(finder, session, &length);
    return matcher_find(finder->matcher, atoms, length, first, end);
}

const AtomState *occurrences_states(OccurrenceFinder *finder, size_t session)
{
    const Lexicon *lexicon = finder->lexicon;
    if (!finder->states->pdata[session])
        finder->states->pdata[session] = atom_cache_states(
            finder->study->workspace, ((const Session *)lexicon->sessions->pdata[session])->id,
            modality_name(lexicon->modality), lexicon_session_atoms(lexicon, session));
    return finder->states->pdata[session];
}

typedef struct {
    StateSamples *samples;
    const AtomState *states; /* of the session that is being searched */
} Sampler;

static void sample_occurrence(Symbol symbol, size_t atom, void *data)
{
    const Sampler *sampler = data;
    state_samples_add(sampler->samples, symbol, sampler->states + atom);
}

StateSamples *occurrences_sample(OccurrenceFinder *finder, const GArray *group)
{
    const Lexicon *lexicon = finder->lexicon;
    StateSamples *samples = state_samples_new(vocabulary_size(lexicon->vocabulary));
    if (!modality_has_states(lexicon->modality)) {
        job_advance(finder->study->job, lexicon_count_events(lexicon, group));
        return samples;
    }
    size_t count = group ? group->len : lexicon->sessions->len;
    for (size_t i = 0; i < count && !job_cancelled(finder->study->job); i++) {
        size_t session = group ? g_array_index(group, size_t, i) : i;
        size_t length = 0;
        g_autofree Symbol *atoms = atoms_of(finder, session, &length);
        matcher_visit(finder->matcher, atoms, length, sample_occurrence,
                      &(Sampler){samples, occurrences_states(finder, session)});
    }
    return samples;
}

double *occurrences_log_expected(OccurrenceFinder *finder)
{
    const Lexicon *lexicon = finder->lexicon;
    const Vocabulary *vocabulary = lexicon->vocabulary;
    g_autoptr(ChanceModel) model = chance_model_new(lexicon->atoms, lexicon->modality);
    for (size_t i = 0; i < lexicon->sessions->len && !job_cancelled(finder->study->job); i++) {
        size_t length = 0;
        g_autofree Symbol *atoms = atoms_of(finder, i, &length);
        chance_model_add(model, atoms, length);
    }
    double *expected = g_new0(double, vocabulary_size(vocabulary));
    for (Symbol symbol = 0; symbol < vocabulary_size(vocabulary); symbol++) {
        g_autofree Symbol *atoms = vocabulary_expand(vocabulary, symbol);
        expected[symbol] = chance_model_log_expected(model, atoms, vocabulary->lengths[symbol]);
    }
    return expected;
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
