#include "tensor/arena.h"

TensorArena *arena_new(Device *device)
{
    TensorArena *arena = g_new(TensorArena, 1);
    *arena = (TensorArena){.device = device, .storages = g_ptr_array_new()};
    return arena;
}

void arena_free(TensorArena *arena)
{
    for (size_t i = 0; i < arena->storages->len; i++)
        arena->device->ops->release(arena->device, arena->storages->pdata[i]);
    g_ptr_array_unref(arena->storages);
    g_free(arena);
}

static Storage *record(TensorArena *arena, Storage *storage, size_t elements)
{
    if (storage)
        g_ptr_array_add(arena->storages, storage);
    arena->failed = !storage;
    arena->requested += elements;
    return storage;
}

Tensor arena_tensor(TensorArena *arena, size_t rows, size_t columns)
{
    Device *device = arena->device;
    Storage *storage = arena->failed ? NULL : device->ops->allocate(device, rows * columns);
    return (Tensor){record(arena, storage, rows * columns), 0, rows, columns};
}

PackedWeights arena_packed(TensorArena *arena, PackedWeights shape)
{
    Device *device = arena->device;
    Storage *storage = arena->failed ? NULL : device->ops->allocate_packed(device, shape);
    shape.storage = record(arena, storage, device->ops->packed_bytes(shape) / sizeof(float));
    return shape;
}

bool arena_check(const TensorArena *arena, GError **error)
{
    if (!arena->failed)
        return true;
    g_autofree char *size = g_format_size(arena->requested * sizeof(float));
    return device_fail_out_of_memory(
        arena->device, error,
        "for a network of %s\n  choose a smaller width, fewer layers or a shorter window", size);
}
