/* The CPU back end. */
#pragma once

#include "compute/device.h"

typedef struct Kernels Kernels;

/* The sets of kernels that this processor can run, the fastest first; NULL after the last. */
const Kernels *cpu_kernels(size_t index);

Device *cpu_open(const Kernels *kernels, size_t threads);
