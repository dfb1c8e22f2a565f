/* The kernels with AVX-512's vectors and tiles, which the compiler makes of narrower instructions.
 * That tests their logic on processors that cannot run the real set. */
#pragma GCC diagnostic ignored "-Wpsabi"
#ifdef __SANITIZE_ADDRESS__ /* optimising the instrumented kernels takes half a minute */
#pragma GCC optimize("Og")
#endif

#define LANES 16
#define PANEL_VECTORS 4
#define TARGET
#include "tensor/cpu/kernel_set.h"

#include "tests/engine/test_device.h"

const CpuKernels wide_kernels = KERNEL_SET("16 lanes, emulated");
