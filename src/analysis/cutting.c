#include "analysis/cutting.h"

struct Cutter {
    const Study *study;
    Cutting cutting;
    Symbol *renumbered; /* by the corpus's symbol */
    EventKind *kinds;   /* by the new one */
    Symbol *atoms;      /* room for a window's */
    GArray *traits;
};

Cutter *cutter_new(const Study *study, Cutting cutting)
{
    const Names *own = cutting.corpus->atoms;
    Cutter *cutter = g_new(Cutter, 1);
    *cutter = (Cutter){study,
                       cutting,
                       g_new(Symbol, own->count + 1),
                       atom_kinds(cutting.atoms, cutting.corpus->modality),
                       g_new(Symbol, cutting.window),
                       g_array_new(false, false, sizeof(Trait))};
    for (size_t i = 0; i < own->count; i++)
        cutter->renumbered[i] = names_find(cutting.atoms, own->items[i]);
    return cutter;
}

void cutter_free(Cutter *cutter)
{
    g_free(cutter->renumbered);
    g_free(cutter->kinds);
    g_free(cutter->atoms);
    g_array_unref(cutter->traits);
    g_free(cutter);
}

bool cutter_add(Cutter *cutter, size_t sequence, Windows *windows, GError **error)
{
    const Study *study = cutter->study;
    Cutting cutting = cutter->cutting;
    const Corpus *corpus = cutting.corpus;
    const Session *session = corpus->sessions->pdata[sequence];
    size_t count = corpus_window_count(corpus, sequence, cutting.window);
    bool reads =
        count > 0 && (cutting.features &
                      (isnan(session->duration_ms) ? FAMILIES_OF_THE_MOUSE : FAMILIES_OF_EVENTS));
    Frame screen = reads ? study_screen(study, session) : (Frame){0};
    g_autoptr(Timeline) timeline = reads ? session_timeline(study->workspace, session) : NULL;
    g_autoptr(Spelling) spelling = reads ? atoms_spell(timeline, corpus->modality, screen) : NULL;
    if (!workspace_check(study->workspace, error))
        return false;
    if (spelling && spelling->count + 1 != sequence_length(corpus->sequences, sequence))
        return study_damaged(study, "the cache of atoms", error);
    for (size_t w = 0; w < count; w++) {
        const Symbol *own = sequence_at(corpus->sequences, sequence) + w * cutting.window;
        size_t length = 0;
        for (size_t i = 0; i < cutting.window; i++) {
            cutter->atoms[length] = cutter->renumbered[own[i]];
            length += cutter->atoms[length] != NO_NAME;
        }
        g_array_set_size(cutter->traits, 0);
        if (cutting.features & FAMILY(FAMILY_STROKES))
            traits_of_strokes(cutter->atoms, length, cutter->kinds, cutter->traits);
        if (spelling)
            traits_of_events(timeline, spelling, w * cutting.window, cutting.window, screen,
                             cutting.features, cutter->traits);
        windows_add(windows, cutter->atoms, length, cutter->traits);
    }
    return job_check(study->job, error);
}
