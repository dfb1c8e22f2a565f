#include "data/sequences.h"

Sequences *sequences_new(size_t symbols)
{
    Sequences *sequences = g_new(Sequences, 1);
    *sequences = (Sequences){.symbols = g_new(Symbol, symbols + 1),
                             .starts = g_new0(size_t, 2),
                             .symbol_capacity = symbols + 1,
                             .start_capacity = 2};
    return sequences;
}

Sequences *sequences_copy(const Sequences *sequences)
{
    Sequences *copy = sequences_new(sequences_total(sequences));
    for (size_t i = 0; i < sequences->count; i++)
        sequences_append(copy, sequence_at(sequences, i), sequence_length(sequences, i));
    return copy;
}

void sequences_free(Sequences *sequences)
{
    g_free(sequences->symbols);
    g_free(sequences->starts);
    g_free(sequences);
}

Symbol *sequences_add(Sequences *sequences, size_t length)
{
    size_t total = sequences_total(sequences) + length;
    if (total > sequences->symbol_capacity) {
        sequences->symbol_capacity = 2 * total;
        sequences->symbols = g_renew(Symbol, sequences->symbols, sequences->symbol_capacity);
    }
    if (sequences->count + 2 > sequences->start_capacity) {
        sequences->start_capacity *= 2;
        sequences->starts = g_renew(size_t, sequences->starts, sequences->start_capacity);
    }
    sequences->starts[++sequences->count] = total;
    return sequences->symbols + total - length;
}

void sequences_append(Sequences *sequences, const Symbol *symbols, size_t length)
{
    memcpy(sequences_add(sequences, length), symbols, length * sizeof(Symbol));
}

void sequences_extend(Sequences *sequences, Symbol symbol)
{
    *sequences_add(sequences, 1) = symbol;
    sequences->starts[--sequences->count]++;
}

GBytes *symbols_pack(const Symbol *symbols, size_t length)
{
    Symbol bits = 0;
    for (size_t i = 0; i < length; i++)
        bits |= symbols[i];
    size_t width = bits <= UINT8_MAX ? 1 : bits <= UINT16_MAX ? 2 : 4;
    uint8_t *bytes = g_malloc(length * width);
    for (size_t i = 0; i < length; i++)
        for (size_t k = 0; k < width; k++)
            bytes[i * width + k] = (uint8_t)(symbols[i] >> (8 * k));
    return g_bytes_new_take(bytes, length * width);
}

/* Returns the largest. The compiler turns the blocks of a fixed size into vector instructions. */
static uint8_t widen_bytes(const uint8_t *restrict bytes, size_t length, Symbol *restrict symbols)
{
    enum { BLOCK = 64 };
    uint8_t largest = 0;
    for (; length >= BLOCK; length -= BLOCK, bytes += BLOCK, symbols += BLOCK) {
        for (size_t i = 0; i < BLOCK; i++) {
            symbols[i] = bytes[i];
            largest = MAX(largest, bytes[i]);
        }
    }
    for (size_t i = 0; i < length; i++) {
        symbols[i] = bytes[i];
        largest = MAX(largest, bytes[i]);
    }
    return largest;
}

bool symbols_unpack(const uint8_t *bytes, size_t size, size_t length, size_t limit, Symbol *symbols)
{
    if (size == length)
        return widen_bytes(bytes, length, symbols) < limit || length == 0;
    if (size == 2 * length) {
        for (size_t i = 0; i < length; i++)
            symbols[i] = bytes[2 * i] | (Symbol)bytes[2 * i + 1] << 8;
    } else if (size == 4 * length) {
        for (size_t i = 0; i < length; i++)
            symbols[i] = bytes[4 * i] | (Symbol)bytes[4 * i + 1] << 8 |
                         (Symbol)bytes[4 * i + 2] << 16 | (Symbol)bytes[4 * i + 3] << 24;
    } else {
        return false;
    }
    Symbol largest = 0;
    for (size_t i = 0; i < length; i++)
        largest = MAX(largest, symbols[i]);
    return length == 0 || largest < limit;
}
