#include "analysis/recognition/windower.h"

struct Windower {
    const Study *study;
    WindowConfig config;
    Symbol *renumbered; /* the model's symbol for each of the corpus's, or NO_STRING */
    EventKind *kinds;   /* of each of the model's symbols */
    Symbol *atoms;      /* room for one window */
    GArray *features;
};

Windower *windower_new(const Study *study, WindowConfig config)
{
    const StringTable *source = config.corpus->atoms;
    Windower *windower = g_new(Windower, 1);
    *windower = (Windower){study,
                           config,
                           g_new(Symbol, source->count + 1),
                           atom_kinds(config.atoms, config.corpus->modality),
                           g_new(Symbol, config.window),
                           g_array_new(false, false, sizeof(WindowFeature))};
    for (size_t i = 0; i < source->count; i++)
        windower->renumbered[i] = string_table_find(config.atoms, source->items[i]);
    return windower;
}

void windower_free(Windower *windower)
{
    g_free(windower->renumbered);
    g_free(windower->kinds);
    g_free(windower->atoms);
    g_array_unref(windower->features);
    g_free(windower);
}

bool windower_add(Windower *windower, size_t sequence, WindowSet *windows, GError **error)
{
    const Study *study = windower->study;
    WindowConfig config = windower->config;
    const Corpus *corpus = config.corpus;
    const Session *session = corpus->sessions->pdata[sequence];
    size_t count = corpus_window_count(corpus, sequence, config.window);
    /* A session without times has no pauses. */
    FeatureGroups from_events =
        isnan(session->duration_ms) ? MOUSE_FEATURE_GROUPS : EVENT_FEATURE_GROUPS;
    bool needs_events = count > 0 && (config.features & from_events);
    ScreenBounds screen = needs_events ? study_screen(study, session) : (ScreenBounds){0};
    g_autoptr(Timeline) timeline =
        needs_events ? session_timeline_with_visits(study->workspace, session) : NULL;
    g_autoptr(AtomSequence) timed_atoms =
        needs_events ? atoms_from_events(timeline, corpus->modality, screen) : NULL;
    if (!workspace_check(study->workspace, error))
        return false;
    if (timed_atoms && timed_atoms->count + 1 != sequence_length(corpus->sequences, sequence))
        return study_fail_corrupt(study, "the cache of atoms", error);
    for (size_t w = 0; w < count; w++) {
        const Symbol *source = sequence_at(corpus->sequences, sequence) + w * config.window;
        size_t length = 0;
        for (size_t i = 0; i < config.window; i++) {
            windower->atoms[length] = windower->renumbered[source[i]];
            length += windower->atoms[length] != NO_STRING;
        }
        g_array_set_size(windower->features, 0);
        if (config.features & FEATURE_BIT(FEATURES_STROKES))
            extract_stroke_features(windower->atoms, length, windower->kinds, windower->features);
        if (timed_atoms)
            extract_event_features(timeline, timed_atoms, w * config.window, config.window, screen,
                                   config.features, windower->features);
        windows_add(windows, windower->atoms, length, windower->features);
    }
    return job_check(study->job, error);
}
