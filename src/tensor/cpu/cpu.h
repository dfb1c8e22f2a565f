/* The CPU back end. */
#pragma once

#include "tensor/device.h"

typedef struct CpuKernels CpuKernels;

/* The sets of kernels that this processor can run, the fastest first; NULL after the last. */
const CpuKernels *cpu_kernels(size_t index);

Device *cpu_open(const CpuKernels *kernels, size_t threads);
