/* Seeded random numbers (SplitMix64): one seed gives one sequence on every machine. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state; /* start it at the seed */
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
