/* Cuts sessions into full windows that do not overlap. A session's closing End is in none. */
#pragma once

#include "analysis/corpus.h"
#include "learn/windows.h"

static inline size_t corpus_window_count(const Corpus *corpus, size_t sequence, size_t window)
{
    return (sequence_length(corpus->sequences, sequence) - 1) / window;
}

typedef struct {
    const Corpus *corpus;
    size_t window;
    Families features;
    const Names *atoms; /* the numbering to give the windows; atoms that it lacks are left out */
} Cutting;

typedef struct Cutter Cutter;

Cutter *cutter_new(const Study *study, Cutting cutting);
void cutter_free(Cutter *cutter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cutter, cutter_free)

/* Adds the windows of one of the corpus's sequences. Traits of events mean reading the session. */
bool cutter_add(Cutter *cutter, size_t sequence, Windows *windows, GError **error);
