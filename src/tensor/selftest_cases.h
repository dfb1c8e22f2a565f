/* The seeded cases on which selftest.h compares two back ends. Together they run every operation. A
 * case allocates its tensors through a fixture, which keeps them for the comparison. */
#pragma once

#include "tensor/device.h"
#include "util/random.h"

enum { MAX_FIXTURE_TENSORS = 16 };

typedef struct {
    Device *device;
    const BackendOps *ops;
    Random random;
    Tensor tensors[MAX_FIXTURE_TENSORS];
    size_t count;       /* of `tensors` */
    bool out_of_memory; /* an allocation failed, so the case must run no operation */
} SelftestFixture;

/* Uniform from -1 to 1. Outputs are random too, which tells overwriting from adding. */
Tensor fixture_random(SelftestFixture *fixture, size_t rows, size_t columns);
/* A tensor with a copy of `data`. */
Tensor fixture_tensor(SelftestFixture *fixture, size_t rows, size_t columns, const void *data);

typedef struct SelftestCase SelftestCase;
struct SelftestCase {
    const char *name;
    void (*run)(SelftestFixture *fixture, const SelftestCase *sizes);
    size_t rows, width;
    size_t other;   /* a third size, whose meaning depends on `run` */
    unsigned flags; /* variants of the operation; see selftest_cases.c */
    /* The error allowed in each element, relative to its tensor's largest magnitude or to 1. */
    float tolerance;
};

/* NULL after the last case. */
const SelftestCase *selftest_case(size_t index);
/* The first cases are small, and still run every operation. */
enum { SELFTEST_QUICK_CASES = 16 };
