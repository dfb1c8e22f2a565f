/* A ragged array of symbols: many sequences, such as sessions or windows of them, stored end to
 * end. Appending takes amortised constant time, and may move `symbols`. */
#pragma once

#include "util/error.h"

/* An atom, or an activity merged from two earlier symbols. */
typedef uint32_t Symbol;

#define NO_SYMBOL UINT32_MAX

typedef struct {
    Symbol *symbols;
    size_t *starts; /* count + 1 offsets into `symbols`; the last is the total length */
    size_t count;
    size_t symbol_capacity, start_capacity; /* allocated */
} Sequences;

/* `symbols` is the initial capacity. */
Sequences *sequences_new(size_t symbols);
Sequences *sequences_copy(const Sequences *sequences);
void sequences_free(Sequences *sequences);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sequences, sequences_free)

/* Adds a sequence and returns its symbols, for the caller to fill before the next call. */
Symbol *sequences_add(Sequences *sequences, size_t length);
void sequences_append(Sequences *sequences, const Symbol *symbols, size_t length);
/* Appends one symbol to the last sequence. */
void sequences_extend(Sequences *sequences, Symbol symbol);

static inline Symbol *sequence_at(const Sequences *sequences, size_t index)
{
    return sequences->symbols + sequences->starts[index];
}

static inline size_t sequence_length(const Sequences *sequences, size_t index)
{
    return sequences->starts[index + 1] - sequences->starts[index];
}

static inline size_t sequences_total(const Sequences *sequences)
{
    return sequences->starts[sequences->count];
}

/* Symbols as bytes for storing: one, two or four bytes each, as the largest needs,
 * little-endian. The caller frees the bytes. */
GBytes *symbols_pack(const Symbol *symbols, size_t length);
/* Unpacks `length` symbols. Fails unless `size` suits `length` and every symbol is below
 * `limit`. */
bool symbols_unpack(const uint8_t *bytes, size_t size, size_t length, size_t limit,
                    Symbol *symbols);
