#include "tests/engine/test_device.h"

#include <math.h>

void on_every_kernel_set(size_t threads, void (*check)(TestDevice *test))
{
    for (size_t i = 0; i == 0 || cpu_kernels(i - 1); i++) {
        const CpuKernels *kernels = cpu_kernels(i) ? cpu_kernels(i) : &wide_kernels;
        g_autoptr(Device) device = cpu_open(kernels, threads);
        g_autoptr(TensorArena) tensors = arena_new(device);
        g_test_message("kernels: %s", kernels->name);
        check(&(TestDevice){kernels, device, device->ops, tensors, {42}});
    }
}

Tensor random_tensor(TestDevice *test, size_t rows, size_t columns)
{
    Tensor tensor = arena_tensor(test->arena, rows, columns);
    g_autofree float *data = g_new(float, rows *columns + 1);
    for (size_t i = 0; i < rows * columns; i++)
        data[i] = (float)(2 * random_unit(&test->random) - 1);
    test->ops->write(test->device, tensor, data);
    return tensor;
}

Parameter random_parameter(TestDevice *test, size_t rows, size_t columns)
{
    Tensor value = random_tensor(test, rows, columns);
    return (Parameter){value, arena_tensor(test->arena, rows, columns)};
}

Tensor index_tensor(TestDevice *test, const uint32_t *indices, size_t count)
{
    Tensor tensor = arena_tensor(test->arena, count, 1);
    test->ops->write(test->device, tensor, indices);
    return tensor;
}

Tensor sequence_table(TestDevice *test, const AttentionSequence *sequences, size_t count)
{
    Tensor tensor = arena_tensor(test->arena, count, ATTENTION_SEQUENCE_COLUMNS);
    test->ops->write(test->device, tensor, sequences);
    return tensor;
}

float *read_tensor(const TestDevice *test, Tensor tensor)
{
    float *data = g_new(float, tensor_size(tensor) + 1);
    test->ops->read(test->device, tensor, data);
    kept((char *)data);
    return data;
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
