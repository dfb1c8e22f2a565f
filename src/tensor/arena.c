#include "tensor/arena.h"

TensorArena *arena_new(Device *device)
{
    TensorArena *tensors = g_new(TensorArena, 1);
    *tensors = (TensorArena){.device = device, .storages = g_ptr_array_new()};
    return tensors;
}

void arena_free(TensorArena *tensors)
{
    for (size_t i = 0; i < tensors->storages->len; i++)
        tensors->device->ops->release(tensors->device, tensors->storages->pdata[i]);
    g_ptr_array_unref(tensors->storages);
    g_free(tensors);
}

static Storage *keep(TensorArena *tensors, Storage *storage, size_t cells)
{
    if (storage)
        g_ptr_array_add(tensors->storages, storage);
    tensors->failed = !storage;
    tensors->requested += cells;
    return storage;
}

Tensor arena_tensor(TensorArena *tensors, size_t rows, size_t columns)
{
    Device *device = tensors->device;
    Storage *storage = tensors->failed ? NULL : device->ops->allocate(device, rows * columns);
    return (Tensor){keep(tensors, storage, rows * columns), 0, rows, columns};
}

PackedWeights arena_packed(TensorArena *tensors, PackedWeights shape)
{
    Device *device = tensors->device;
    Storage *storage = tensors->failed ? NULL : device->ops->allocate_packed(device, shape);
    shape.storage = keep(tensors, storage, device->ops->packed_bytes(shape) / sizeof(float));
    return shape;
}

bool arena_check(const TensorArena *tensors, GError **error)
{
    if (!tensors->failed)
        return true;
    g_autofree char *size = g_format_size(tensors->requested * sizeof(float));
    return device_fail_out_of_memory(
        tensors->device, error,
        "for a network of %s\n  choose a smaller width, fewer layers or a shorter window", size);
}
