/* The seeded cases by which one back end is compared with another. Between them they run every
 * operation. A case makes its tensors through a SelftestFixture, which keeps them to be compared
 * afterwards.
 */
#pragma once

#include "tensor/device.h"
#include "util/random.h"

enum { MAX_FIXTURE_TENSORS = 16 };

typedef struct {
    Device *device;
    const BackendOps *ops;
    Random random;
    Tensor tensors[MAX_FIXTURE_TENSORS];
    size_t count;
    bool out_of_memory; /* a tensor could not be had, so the case must not go on */
} SelftestFixture;

/* Uniform from -1 to 1, outputs included, so that setting is told from adding. */
Tensor fixture_random(SelftestFixture *stage, size_t rows, size_t columns);
Tensor fixture_tensor(SelftestFixture *stage, size_t rows, size_t columns, const void *cells);

typedef struct SelftestCase SelftestCase;
struct SelftestCase {
    const char *name;
    void (*run)(SelftestFixture *stage, const SelftestCase *sizes);
    size_t rows, width, other; /* what the last means is up to `run` */
    unsigned flags;
    float tolerance; /* of each cell, as a share of its tensor's largest or of 1 */
};

/* NULL after the last. The first SELFTEST_QUICK_CASES are small, and still run every operation. */
const SelftestCase *selftest_case(size_t index);
enum { SELFTEST_QUICK_CASES = 15 };
