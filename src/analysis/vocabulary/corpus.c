#include "analysis/vocabulary/corpus.h"

#include "lexicon/atom_states.h"

static void cache_atoms(const Study *study, const Session *session, void *data)
{
    Modality modality = *(const Modality *)data;
    g_autoptr(Timeline) timeline = session_timeline_with_visits(study->workspace, session);
    g_autoptr(AtomSequence) sequence =
        atoms_from_events(timeline, modality, study_screen(study, session));
    g_autofree AtomState *states = atom_states(timeline, sequence, modality);
    atom_cache_put(study->workspace, session->id, modality_name(modality), sequence->names,
                   sequence->symbols, states, sequence->count);
}

bool corpus_prepare(const Study *study, Modality modality, GError **error)
{
    const Selection *selection = study->selection;
    g_autofree bool *cached = g_new0(bool, selection->count + 1);
    g_autoptr(GArray) ids = atom_cache_sessions(study->workspace, modality_name(modality));
    for (size_t i = 0; i < ids->len; i++) {
        const Session *session = selection_find(selection, g_array_index(ids, int64_t, i));
        if (session)
            cached[session - selection->sessions] = true;
    }
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (size_t i = 0; i < selection->count; i++)
        if (!cached[i] && session_has_modality(&selection->sessions[i], modality))
            g_ptr_array_add(missing, &selection->sessions[i]);
    g_autofree char *stage = g_strconcat("reading ", modality_name(modality), " events", NULL);
    return study_derive(study, missing, stage, cache_atoms, &modality, error);
}

/* Adds a session's atoms and END_ATOM, in the session's own numbering. Returns an array that
 * maps those numbers to the corpus's, or NULL if the cache is corrupt. */
static GArray *read_session(const Study *study, Corpus *corpus, const Session *session)
{
    GArray *numbers = atom_cache_get(study->workspace, session, modality_name(corpus->modality),
                                     corpus->atoms, corpus->sequences);
    if (!numbers)
        return NULL;
    sequences_extend(corpus->sequences, numbers->len);
    g_array_append_vals(numbers, &(Symbol){string_table_add(corpus->atoms, END_ATOM)}, 1);
    return numbers;
}

Corpus *corpus_load(const Study *study, Modality modality, GError **error)
{
    if (!corpus_prepare(study, modality, error))
        return NULL;
    g_autoptr(Corpus) corpus = g_new(Corpus, 1);
    *corpus =
        (Corpus){.modality = modality, .atoms = string_table_new(), .sessions = g_ptr_array_new()};
    size_t max_atoms = 0;
    for (size_t i = 0; i < study->selection->count; i++) {
        if (session_has_modality(&study->selection->sessions[i], modality)) {
            g_ptr_array_add(corpus->sessions, &study->selection->sessions[i]);
            max_atoms += study->selection->sessions[i].events + 1;
        }
    }
    corpus->sequences = sequences_new(max_atoms);
    g_autoptr(GPtrArray) numberings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    job_begin_stage(study->job, corpus->sessions->len, "reading atoms");
    for (size_t i = 0; i < corpus->sessions->len; i++, job_advance(study->job, 1)) {
        if (!job_check(study->job, error))
            return NULL;
        GArray *numbers = read_session(study, corpus, corpus->sessions->pdata[i]);
        if (!numbers) {
            study_fail_corrupt(study, "the cache of atoms", error);
            return NULL;
        }
        g_ptr_array_add(numberings, numbers);
    }
    /* The atoms are numbered by name, so that a vocabulary does not depend on the sessions'
     * order. */
    g_autofree uint32_t *sorted = string_table_sort(corpus->atoms);
    for (size_t i = 0; i < numberings->len; i++) {
        GArray *numbering = numberings->pdata[i];
        Symbol *numbers = &g_array_index(numbering, Symbol, 0);
        for (size_t k = 0; k < numbering->len; k++)
            numbers[k] = sorted[numbers[k]];
        Symbol *end = sequence_at(corpus->sequences, i + 1);
        for (Symbol *symbol = sequence_at(corpus->sequences, i); symbol < end; symbol++)
            *symbol = numbers[*symbol];
    }
    return g_steal_pointer(&corpus);
}

void corpus_free(Corpus *corpus)
{
    string_table_free(corpus->atoms);
    g_clear_pointer(&corpus->sequences, sequences_free);
    g_ptr_array_unref(corpus->sessions);
    g_free(corpus);
}
