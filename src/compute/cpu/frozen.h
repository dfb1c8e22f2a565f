/* Divides the work on frozen weights among threads. */
#pragma once

#include "compute/cpu/state.h"

Storage *frozen_allocate(Device *device, size_t rows, size_t columns);
void frozen_write(Device *device, Frozen frozen, size_t first, size_t rows, const float *cells);
void frozen_linear(Device *device, const FrozenLinear *linear);
