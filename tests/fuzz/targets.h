/* A function for each parser that we wrote, which any bytes must get through. `run` gives them to
 * libFuzzer, and tests/unit/fuzzing.c gives them their seeds with seeded changes. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name; /* also of its folder in seeds/, which holds what fuzzing has found too */
    void (*run)(const char *bytes, size_t size);
    const char *more_seeds; /* a pattern from the top of the source tree, or empty */
} FuzzTarget;

/* The last has no name. */
extern const FuzzTarget fuzz_targets[];
