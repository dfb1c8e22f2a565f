/* A device with seeded tensors on it. */
#pragma once

#include "tensor/arena.h"
#include "tensor/cpu/kernels.h"
#include "tests/support/test.h"
#include "util/random.h"

extern const CpuKernels wide_kernels;

typedef struct {
    const CpuKernels *kernels;
    Device *device;
    const BackendOps *ops;
    TensorArena *arena;
    Random random;
} TestDevice;

/* Runs a check on each set of kernels that this processor can run, and on the emulated one. */
void on_every_kernel_set(size_t threads, void (*check)(TestDevice *test));

/* Uniform from -1 to 1. */
Tensor random_tensor(TestDevice *test, size_t rows, size_t columns);
/* A random value with a gradient of zero. */
Parameter random_parameter(TestDevice *test, size_t rows, size_t columns);
Tensor index_tensor(TestDevice *test, const uint32_t *indices, size_t count);
/* A tensor for Attention.sequences. */
Tensor sequence_table(TestDevice *test, const AttentionSequence *sequences, size_t count);
/* A copy that lasts until the test ends. */
float *read_tensor(const TestDevice *test, Tensor tensor);

/* The norm of the difference over the norm of `expected`. */
double relative_error(const float *found, const float *expected, size_t count);
