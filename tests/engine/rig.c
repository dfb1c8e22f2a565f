#include "tests/engine/rig.h"

#include <math.h>

void on_every_kernel_set(size_t threads, void (*check)(Rig *rig))
{
    for (size_t i = 0; i == 0 || cpu_kernels(i - 1); i++) {
        const Kernels *kernels = cpu_kernels(i) ? cpu_kernels(i) : &wide_kernels;
        g_autoptr(Device) device = cpu_open(kernels, threads);
        g_autoptr(Tensors) tensors = tensors_new(device);
        g_test_message("kernels: %s", kernels->name);
        check(&(Rig){kernels, device, device->run, tensors, {42}});
    }
}

Tensor rig_random(Rig *rig, size_t rows, size_t columns)
{
    Tensor tensor = tensors_add(rig->tensors, rows, columns);
    g_autofree float *cells = g_new(float, rows *columns + 1);
    for (size_t i = 0; i < rows * columns; i++)
        cells[i] = (float)(2 * random_unit(&rig->random) - 1);
    rig->run->write(rig->device, tensor, cells);
    return tensor;
}

Parameter rig_parameter(Rig *rig, size_t rows, size_t columns)
{
    Tensor value = rig_random(rig, rows, columns);
    return (Parameter){value, tensors_add(rig->tensors, rows, columns)};
}

Tensor rig_indices(Rig *rig, const uint32_t *indices, size_t count)
{
    Tensor tensor = tensors_add(rig->tensors, count, 1);
    rig->run->write(rig->device, tensor, indices);
    return tensor;
}

float *rig_read(const Rig *rig, Tensor tensor)
{
    float *cells = g_new(float, tensor_cells(tensor) + 1);
    rig->run->read(rig->device, tensor, cells);
    kept((char *)cells);
    return cells;
}

double relative_error(const float *found, const float *expected, size_t count)
{
    double apart = 0;
    double size = 1e-30;
    for (size_t i = 0; i < count; i++) {
        apart += pow((double)found[i] - expected[i], 2);
        size += pow(expected[i], 2);
    }
    return sqrt(apart / size);
}
