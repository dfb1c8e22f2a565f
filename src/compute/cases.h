/* The seeded cases by which one back end is compared with another. Between them they run every
 * operation. A case makes its tensors through a Stage, which keeps them to be compared afterwards.
 */
#pragma once

#include "base/random.h"
#include "compute/device.h"

enum { MOST_PROPS = 16 };

typedef struct {
    Device *device;
    const Operations *run;
    Random random;
    Tensor props[MOST_PROPS];
    size_t count;
    bool starved; /* a tensor could not be had, so the case must not go on */
} Stage;

/* Uniform from -1 to 1, outputs included, so that setting is told from adding. */
Tensor stage_random(Stage *stage, size_t rows, size_t columns);
Tensor stage_given(Stage *stage, size_t rows, size_t columns, const void *cells);

typedef struct Case Case;
struct Case {
    const char *name;
    void (*run)(Stage *stage, const Case *sizes);
    size_t rows, width, other; /* what the last means is up to `run` */
    unsigned manner;
    float tolerance; /* of each cell, as a share of its tensor's largest or of 1 */
};

/* NULL after the last. The first QUICK_CASES are small, and still run every operation. */
const Case *case_at(size_t index);
enum { QUICK_CASES = 15 };
