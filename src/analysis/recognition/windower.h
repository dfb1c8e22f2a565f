/* Cuts sessions into full windows that do not overlap, and extracts each window's features. The End
 * symbol that closes a session is in no window. Make a Windower, add sequences to a WindowSet with
 * it, and free it. */
#pragma once

#include "analysis/recognition/windows.h"
#include "analysis/vocabulary/corpus.h"

static inline size_t corpus_window_count(const Corpus *corpus, size_t sequence, size_t window)
{
    return (sequence_length(corpus->sequences, sequence) - 1) / window;
}

typedef struct {
    const Corpus *corpus;
    size_t window; /* in atoms */
    FeatureGroups features;
    /* The atoms as the model numbers them. Any other atom is left out of its window. */
    const StringTable *atoms;
} WindowConfig;

typedef struct Windower Windower;

Windower *windower_new(const Study *study, WindowConfig config);
void windower_free(Windower *windower);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Windower, windower_free)

/* Adds the windows of one of the corpus's sequences. For EVENT_FEATURE_GROUPS it reads the
 * session's events from the workspace. */
bool windower_add(Windower *windower, size_t sequence, WindowSet *windows, GError **error);
