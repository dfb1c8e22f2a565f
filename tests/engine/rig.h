/* A device with seeded tensors on it. */
#pragma once

#include "base/random.h"
#include "compute/cpu/kernels.h"
#include "compute/tensors.h"
#include "tests/support/test.h"

extern const Kernels wide_kernels;

typedef struct {
    const Kernels *kernels;
    Device *device;
    const Operations *run;
    Tensors *tensors;
    Random random;
} Rig;

/* Runs a check on each set of kernels that this processor can run, and on the emulated one. */
void on_every_kernel_set(size_t threads, void (*check)(Rig *rig));

/* Uniform from -1 to 1. */
Tensor rig_random(Rig *rig, size_t rows, size_t columns);
/* A random value with a gradient of zero. */
Parameter rig_parameter(Rig *rig, size_t rows, size_t columns);
Tensor rig_indices(Rig *rig, const uint32_t *indices, size_t count);
/* A copy that lasts until the test ends. */
float *rig_read(const Rig *rig, Tensor tensor);

/* The length of the difference over the length of `expected`. */
double relative_error(const float *found, const float *expected, size_t count);
