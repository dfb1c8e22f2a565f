/* The CPU kernels with vectors of four floats, which every 64-bit processor has. Arm has twice as
 * many vector registers as x86, so its panels are twice as wide. */
#define LANES 4
#ifdef __aarch64__
#define PANEL_VECTORS 4
#else
#define PANEL_VECTORS 2
#endif
#define TARGET
#include "tensor/cpu/kernel_set.h"

const CpuKernels portable_kernels = KERNEL_SET("portable");
