/* The CUDA back end on an emulated GPU (see tests/cuda/runtime.h), or on a real one. */
#pragma once

#include "tests/support/test.h"

/* Makes it the GPU of this test and of the commands that it runs. If the build has no CUDA, this
 * skips the test and returns false. */
bool use_emulated_gpu(void);
/* Likewise for the machine's own GPU; the test is also skipped if there is none. */
bool use_real_gpu(void);
