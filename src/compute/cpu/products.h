/* Divides a matrix product among threads, and between our kernels and OpenBLAS. */
#pragma once

#include "base/pool.h"
#include "compute/cpu/kernels.h"

void product_run(const Kernels *kernels, Pool *pool, const Product *product);
