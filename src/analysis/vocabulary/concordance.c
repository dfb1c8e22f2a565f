#include "analysis/vocabulary/concordance.h"

#include "store/vocabularies.h"

bool concordance_visit(const Study *study, const Lexicon *lexicon, Symbol symbol,
                       const bool *members, uint64_t lines, ConcordanceVisitor *visit, void *data,
                       GError **error)
{
    g_autoptr(ActivityMatcher) matcher = matcher_new(lexicon->vocabulary);
    job_begin_stage(study->job, lines, "listing occurrences");
    for (size_t s = 0; s < lexicon->sessions->len && lines > 0 && !job_cancelled(study->job); s++) {
        const Session *session = lexicon->sessions->pdata[s];
        if (members && !members[session - study->selection->sessions])
            continue;
        size_t length = 0;
        g_autofree Symbol *atoms = lexicon_decode_session(study, lexicon, s, &length);
        if (!atoms)
            return study_fail_corrupt(study, "the vocabulary", error);
        g_autoptr(GArray) found = matcher_find(matcher, atoms, length, symbol, symbol + 1);
        if (found->len == 0)
            continue;
        g_autofree AtomState *states = atom_cache_states(study->workspace, session->id,
                                                         modality_name(lexicon->modality), length);
        for (size_t i = 0; i < found->len && lines > 0 && !job_cancelled(study->job);
             i++, lines--, job_advance(study->job, 1))
            visit((ConcordanceLine){session, g_array_index(found, Occurrence, i), states}, data);
    }
    return job_check(study->job, error);
}
