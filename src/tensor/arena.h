/* Tensors that are made together and freed together. Running out of memory sticks: ask for all,
 * and then check once. */
#pragma once

#include "tensor/device_select.h"

typedef struct {
    Device *device;
    GPtrArray *storages;
    size_t requested; /* asked for */
    bool failed;
} TensorArena;

TensorArena *arena_new(Device *device);
void arena_free(TensorArena *tensors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TensorArena, arena_free)

/* Zeroed. */
Tensor arena_tensor(TensorArena *tensors, size_t rows, size_t columns);
PackedWeights arena_packed(TensorArena *tensors, PackedWeights shape);
bool arena_check(const TensorArena *tensors, GError **error);
