/* All the kernels, compiled together. */
#include "compute/cuda/kernel_attention.h"
#include "compute/cuda/kernel_cells.h"
#include "compute/cuda/kernel_norms.h"
#include "compute/cuda/kernel_product.h"
#include "compute/cuda/kernel_rows.h"
