/* Remembers what was worked out from the text of a cell, since a log repeats a few names of events
 * and keys on millions of rows. A look-up is inline, and takes half the instructions of a
 * GHashTable's. The cache empties itself when it is full, so its memory is bounded. */
#pragma once

#include "util/error.h"

/* The bytes of a text as digits in base 257. Seven of them cannot overflow, so a text that short
 * needs no comparison of strings. */
typedef struct {
    uint64_t bits;
    size_t length;
} SpellingKey;

typedef struct {
    SpellingKey key;
    char *text; /* NULL in a free slot */
    void *value;
} SpellingSlot;

/* A hash table with linear probing, which is at most a quarter full. */
typedef struct {
    SpellingSlot *slots;
    uint32_t mask; /* the number of slots, less one */
    size_t count;
    size_t bytes; /* of the texts */
    GDestroyNotify free_value;
} SpellingCache;

void spelling_cache_init(SpellingCache *cache, GDestroyNotify free_value);
void spelling_cache_clear(SpellingCache *cache);

static inline SpellingKey spelling_key(const char *text)
{
    SpellingKey key = {0};
    for (; text[key.length]; key.length++)
        key.bits = 257 * key.bits + (unsigned char)text[key.length];
    return key;
}

/* Fibonacci hashing. */
static inline uint32_t spelling_first_slot(SpellingKey key)
{
    return (uint32_t)(key.bits * 0x9e3779b97f4a7c15U >> 48);
}

/* The text's value, or NULL. It lasts until the next spelling_cache_add(). */
static inline void *spelling_cache_find(const SpellingCache *cache, const char *text)
{
    SpellingKey key = spelling_key(text);
    for (uint32_t at = spelling_first_slot(key);; at++) {
        const SpellingSlot *slot = &cache->slots[at & cache->mask];
        if (!slot->text || (slot->key.bits == key.bits && slot->key.length == key.length &&
                            (key.length < sizeof key.bits || strcmp(slot->text, text) == 0)))
            return slot->value;
    }
}

/* Takes `value`, which is not NULL, for a text that the cache lacks, and returns it. */
void *spelling_cache_add(SpellingCache *cache, const char *text, void *value);
