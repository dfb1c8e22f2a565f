/* Tensors that are made together and freed together. Running out of memory sticks: ask for all,
 * and then check once. */
#pragma once

#include "compute/devices.h"

typedef struct {
    Device *device;
    GPtrArray *storages;
    size_t cells; /* asked for */
    bool failed;
} Tensors;

Tensors *tensors_new(Device *device);
void tensors_free(Tensors *tensors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tensors, tensors_free)

/* Zeroed. */
Tensor tensors_add(Tensors *tensors, size_t rows, size_t columns);
Frozen tensors_add_frozen(Tensors *tensors, Frozen shape);
bool tensors_check(const Tensors *tensors, GError **error);
