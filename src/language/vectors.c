#include "language/vectors.h"

#include "compute/devices.h"
#include "compute/tensors.h"

#include <math.h>

#define ROUNDED_LENGTH 32000.0F

enum { ROWS_IN_A_WRITE = 1024 };

struct Vectors {
    Device *device;
    Tensors *tensors;
    FrozenLinear product;
    float *staged;
};

void vector_round(const float *vector, size_t width, Component *rounded)
{
    for (size_t i = 0; i < width; i++)
        rounded[i] = (Component)lrintf(vector[i] * ROUNDED_LENGTH);
}

static const float *stage(const Vectors *vectors, const Component *rows, size_t count)
{
    for (size_t i = 0; i < count * vectors->product.in.columns; i++)
        vectors->staged[i] = (float)rows[i] * (1 / ROUNDED_LENGTH);
    return vectors->staged;
}

Vectors *vectors_new(const Component *rows, size_t count, size_t width, size_t at_once,
                     size_t expected, Job *job, GError **error)
{
    Device *device = device_open(job, 2 * (double)expected * (double)(count * width), error);
    if (!device)
        return NULL;
    Vectors *vectors = g_new0(Vectors, 1);
    vectors->device = device;
    vectors->tensors = tensors_new(device);
    vectors->staged = g_new(float, MAX(at_once, ROWS_IN_A_WRITE) * width);
    vectors->product.weight =
        tensors_add_frozen(vectors->tensors, (Frozen){.rows = count, .columns = width});
    vectors->product.in = tensors_add(vectors->tensors, at_once, width);
    vectors->product.out = tensors_add(vectors->tensors, at_once, count);
    if (!tensors_check(vectors->tensors, NULL)) {
        device_is_full(device, error, "to compare %zu texts\n  choose fewer sessions with --where",
                       count);
        vectors_free(vectors);
        return NULL;
    }
    for (size_t first = 0; first < count; first += ROWS_IN_A_WRITE) {
        size_t some = MIN(count - first, ROWS_IN_A_WRITE);
        device->run->write_frozen(device, vectors->product.weight, first, some,
                                  stage(vectors, rows + first * width, some));
    }
    return vectors;
}

void vectors_free(Vectors *vectors)
{
    tensors_free(vectors->tensors);
    device_close(vectors->device);
    g_free(vectors->staged);
    g_free(vectors);
}

bool vectors_check(const Vectors *vectors, GError **error)
{
    return device_check(vectors->device, error);
}

void vectors_compare(Vectors *vectors, const Component *others, size_t count, size_t among,
                     float *cosines)
{
    Device *device = vectors->device;
    FrozenLinear product = vectors->product;
    product.in.rows = product.out.rows = count;
    product.out.columns = among;
    device->run->write(device, product.in, stage(vectors, others, count));
    device->run->frozen_linear(device, &product);
    device->run->read(device, product.out, cosines);
}
