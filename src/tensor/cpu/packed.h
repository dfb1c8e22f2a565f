/* Divides the work on frozen weights among threads. */
#pragma once

#include "tensor/cpu/cpu_device.h"

uint64_t frozen_bytes(PackedWeights shape);
Storage *frozen_allocate(Device *device, PackedWeights shape);
void frozen_write(Device *device, PackedWeights frozen, size_t first, size_t rows,
                  const float *cells);
void frozen_linear(Device *device, const PackedLinear *linear);
void frozen_linear_backward(Device *device, PackedWeights weight, Tensor of_out, Tensor of_in,
                            bool add);
