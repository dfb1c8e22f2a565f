/* The CUDA back end on an emulated GPU (see tests/cuda/runtime.h). */
#pragma once

#include "tests/support/test.h"

/* Makes it the GPU of this test and of the commands that it runs. If the build has no CUDA, this
 * skips the test and returns false. */
bool use_emulated_gpu(void);
