/* The CUDA runtime on the host. A stream does nothing until it is waited for, so a host that fails
 * to wait, or reuses a buffer too soon, gets a wrong result. Fresh memory holds no numbers.
 *
 * The environment can make the card a bad one:
 *
 *     EMULATED_SPARE_MB   its memory, beyond what the back end holds in reserve
 *     EMULATED_LAUNCHES   how many it survives
 *     EMULATED_LOSS       the number of a launch that is lost without a word
 *     EMULATED_MAJOR      its compute capability
 *     EMULATED_TALLY      a file to which each stream, as it ends, adds the launches so far */
#pragma once

#include "util/compat.h"

#include <cuda_runtime_api.h>

/* Copies the arguments. */
cudaError_t stream_queue(cudaStream_t stream, void (*work)(const void *arguments),
                         const void *arguments, size_t size);
/* Whether all those bytes are in one allocation on the card. */
bool is_on_gpu(const void *memory, size_t bytes);
