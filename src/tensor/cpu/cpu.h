/* The CPU back end of device.h. Its operations run on a thread pool, and are finished when they
 * return. Most callers open it through device_select.h. */
#pragma once

#include "tensor/device.h"
#include "util/thread_pool.h"

/* The inner loops, compiled for one instruction set (kernels.h). */
typedef struct CpuKernels CpuKernels;

/* The kernel sets that this processor can run, the fastest at index 0; NULL after the last. */
const CpuKernels *cpu_kernels(size_t index);

/* `threads` includes the caller's. The caller frees the result with device_close(). */
Device *cpu_open(const CpuKernels *kernels, size_t threads);

/* For data_parallel.h: a CPU device's threads, which last until it is closed. */
ThreadPool *cpu_pool(Device *device);
