/* Many sequences of symbols, end to end in one array: sessions, or windows of them. */
#pragma once

#include "util/error.h"

/* An atom, or an activity merged from two earlier symbols. */
typedef uint32_t Symbol;

#define NO_SYMBOL UINT32_MAX

typedef struct {
    Symbol *symbols;
    size_t *starts; /* count + 1 of them; the last is the total */
    size_t count;
    size_t symbol_capacity, start_capacity; /* allocated */
} Sequences;

/* `symbols` is how many to make room for at once. */
Sequences *sequences_new(size_t symbols);
Sequences *sequences_copy(const Sequences *sequences);
void sequences_free(Sequences *sequences);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sequences, sequences_free)

/* Adds a sequence and returns its symbols, for the caller to fill before the next call. */
Symbol *sequences_add(Sequences *sequences, size_t length);
void sequences_append(Sequences *sequences, const Symbol *symbols, size_t length);
/* Adds to the last sequence. */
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

/* Symbols as bytes for storing: one, two or four each, little-endian, as the largest needs. */
GBytes *symbols_pack(const Symbol *symbols, size_t length);
/* The reverse. Fails unless `size` suits `length` and every symbol is below `limit`. */
bool symbols_unpack(const uint8_t *bytes, size_t size, size_t length, size_t limit,
                    Symbol *symbols);
