/* Seeded pseudo-random numbers (SplitMix64). One seed gives one sequence on every machine. A Random
 * is a plain value, for one thread at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state; /* initialise it to the seed */
} Random;

/* Scrambles 64 bits; also serves as a hash. */
static inline uint64_t random_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* A number from 0 to `limit` - 1. */
static inline uint32_t random_below(Random *random, uint32_t limit)
{
    random->state += 0x9e3779b97f4a7c15U;
    return (uint32_t)(((random_mix(random->state) >> 32) * limit) >> 32);
}

/* Uniform from 0 up to, but not including, 1. */
static inline double random_unit(Random *random)
{
    return random_below(random, UINT32_MAX) * 0x1p-32;
}

/* The Fisher-Yates shuffle. */
static inline void random_shuffle(Random *random, uint32_t *items, size_t count)
{
    for (size_t left = count; left > 1; left--) {
        uint32_t *other = &items[random_below(random, (uint32_t)left)];
        uint32_t last = items[left - 1];
        items[left - 1] = *other;
        *other = last;
    }
}
