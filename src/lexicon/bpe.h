/* Byte pair encoding (BPE) over atoms. Learning touches only the positions where a pair occurs,
 * so it costs O(atoms) however many merges are asked for. Nothing merges across sequences. */
#pragma once

#include "lexicon/vocabulary.h"
#include "util/progress.h"

/* Learns up to `limit` merges, stopping early when no pair occurs twice. The most frequent pair
 * goes first; ties go to the lowest left symbol, then the lowest right. `corpus` is left merged.
 * The number of `threads` changes no result.
 * Returns NULL and sets `error` if `job` is cancelled. The caller frees the result. */
Vocabulary *bpe_learn(Sequences *corpus, size_t atom_count, size_t limit, size_t threads,
                      Progress progress, const Job *job, GError **error);

/* Encodes sequences of atoms by applying the merges in order. The caller frees the result. */
Sequences *bpe_encode(const Vocabulary *vocabulary, const Sequences *atoms, const Job *job,
                      GError **error);
