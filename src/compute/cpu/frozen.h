/* Divides the work on frozen weights among threads. */
#pragma once

#include "compute/cpu/state.h"

uint64_t frozen_bytes(Frozen shape);
Storage *frozen_allocate(Device *device, Frozen shape);
void frozen_write(Device *device, Frozen frozen, size_t first, size_t rows, const float *cells);
void frozen_linear(Device *device, const FrozenLinear *linear);
void frozen_linear_backward(Device *device, Frozen weight, Tensor of_out, Tensor of_in, bool add);
