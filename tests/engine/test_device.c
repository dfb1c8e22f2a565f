#include "tests/engine/test_device.h"

#include <math.h>

void on_every_kernel_set(size_t threads, void (*check)(TestDevice *rig))
{
    for (size_t i = 0; i == 0 || cpu_kernels(i - 1); i++) {
        const CpuKernels *kernels = cpu_kernels(i) ? cpu_kernels(i) : &wide_kernels;
        g_autoptr(Device) device = cpu_open(kernels, threads);
        g_autoptr(TensorArena) tensors = arena_new(device);
        g_test_message("kernels: %s", kernels->name);
        check(&(TestDevice){kernels, device, device->ops, tensors, {42}});
    }
}

Tensor random_tensor(TestDevice *rig, size_t rows, size_t columns)
{
    Tensor tensor = arena_tensor(rig->arena, rows, columns);
    g_autofree float *cells = g_new(float, rows *columns + 1);
    for (size_t i = 0; i < rows * columns; i++)
        cells[i] = (float)(2 * random_unit(&rig->random) - 1);
    rig->ops->write(rig->device, tensor, cells);
    return tensor;
}

Parameter random_parameter(TestDevice *rig, size_t rows, size_t columns)
{
    Tensor value = random_tensor(rig, rows, columns);
    return (Parameter){value, arena_tensor(rig->arena, rows, columns)};
}

Tensor index_tensor(TestDevice *rig, const uint32_t *indices, size_t count)
{
    Tensor tensor = arena_tensor(rig->arena, count, 1);
    rig->ops->write(rig->device, tensor, indices);
    return tensor;
}

float *read_tensor(const TestDevice *rig, Tensor tensor)
{
    float *cells = g_new(float, tensor_size(tensor) + 1);
    rig->ops->read(rig->device, tensor, cells);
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
