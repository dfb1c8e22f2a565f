/* Cuts sessions into full windows that do not overlap. A session's closing End is in none. */
#pragma once

#include "analysis/recognition/windows.h"
#include "analysis/vocabulary/corpus.h"

static inline size_t corpus_window_count(const Corpus *corpus, size_t sequence, size_t window)
{
    return (sequence_length(corpus->sequences, sequence) - 1) / window;
}

typedef struct {
    const Corpus *corpus;
    size_t window;
    FeatureGroups features;
    const StringTable
        *atoms; /* the numbering to give the windows; atoms that it lacks are left out */
} WindowConfig;

typedef struct Windower Windower;

Windower *windower_new(const Study *study, WindowConfig cutting);
void windower_free(Windower *cutter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Windower, windower_free)

/* Adds the windows of one of the corpus's sequences. Traits of events mean reading the session. */
bool windower_add(Windower *cutter, size_t sequence, WindowSet *windows, GError **error);
