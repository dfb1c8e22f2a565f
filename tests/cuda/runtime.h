/* The CUDA runtime, emulated on the host. A stream does nothing until it is waited for, so a host
 * that fails to wait, or reuses a buffer too soon, gets a wrong result. Fresh memory holds NaNs.
 *
 * The environment can make the GPU a bad one:
 *
 *     EMULATED_SPARE_MB   its memory, beyond what the back end holds in reserve
 *     EMULATED_LAUNCHES   how many kernel launches it survives
 *     EMULATED_LOSS       the number of a launch that is silently skipped
 *     EMULATED_MAJOR      its compute capability
 *     EMULATED_TALLY      a file to which each stream, as it ends, adds the launches so far */
#pragma once

#include "util/compat.h"

#include <cuda_runtime_api.h>

/* Queues `work` on the stream, with a copy of its arguments. */
cudaError_t stream_queue(cudaStream_t stream, void (*work)(const void *arguments),
                         const void *arguments, size_t size);
/* Whether all those bytes lie within one allocation on the emulated GPU. */
bool is_on_gpu(const void *memory, size_t bytes);
