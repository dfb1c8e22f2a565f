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

Tensor tensors_add(Tensors *tensors, size_t rows, size_t columns)
{
    Device *device = tensors->device;
    Storage *storage = tensors->failed ? NULL : device->run->allocate(device, rows * columns);
    if (storage)
        g_ptr_array_add(tensors->storages, storage);
    tensors->failed = !storage;
    tensors->cells += rows * columns;
    return (Tensor){storage, 0, rows, columns};
}

bool tensors_check(const Tensors *tensors, GError **error)
{
    if (!tensors->failed)
        return true;
    g_autofree char *size = g_format_size(tensors->cells * sizeof(float));
    return fail(error,
                "there is not enough memory for a network of %s\n  choose a smaller width, fewer "
                "layers or a shorter window",
                size);
}
