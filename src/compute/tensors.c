#include "compute/tensors.h"

Tensors *tensors_new(Device *device)
{
    Tensors *tensors = g_new(Tensors, 1);
    *tensors = (Tensors){.device = device, .storages = g_ptr_array_new()};
    return tensors;
}

void tensors_free(Tensors *tensors)
{
    for (size_t i = 0; i < tensors->storages->len; i++)
        tensors->device->run->release(tensors->device, tensors->storages->pdata[i]);
    g_ptr_array_unref(tensors->storages);
    g_free(tensors);
}

static Storage *keep(Tensors *tensors, Storage *storage, size_t cells)
{
    if (storage)
        g_ptr_array_add(tensors->storages, storage);
    tensors->failed = !storage;
    tensors->cells += cells;
    return storage;
}

Tensor tensors_add(Tensors *tensors, size_t rows, size_t columns)
{
    Device *device = tensors->device;
    Storage *storage = tensors->failed ? NULL : device->run->allocate(device, rows * columns);
    return (Tensor){keep(tensors, storage, rows * columns), 0, rows, columns};
}

Frozen tensors_add_frozen(Tensors *tensors, Frozen shape)
{
    Device *device = tensors->device;
    Storage *storage = tensors->failed ? NULL : device->run->allocate_frozen(device, shape);
    shape.storage = keep(tensors, storage, device->run->frozen_bytes(shape) / sizeof(float));
    return shape;
}

bool tensors_check(const Tensors *tensors, GError **error)
{
    if (!tensors->failed)
        return true;
    g_autofree char *size = g_format_size(tensors->cells * sizeof(float));
    return device_is_full(
        tensors->device, error,
        "for a network of %s\n  choose a smaller width, fewer layers or a shorter window", size);
}
