#include "llm/vector_index.h"

#include "tensor/arena.h"
#include "tensor/device_select.h"

#include <math.h>

#define ROUNDED_LENGTH 32000.0F

enum { ROWS_IN_A_WRITE = 1024 };

struct VectorIndex {
    Device *device;
    TensorArena *tensors;
    PackedLinear product;
    float *staged;
};

void vector_quantize(const float *vector, size_t width, VectorElement *rounded)
{
    for (size_t i = 0; i < width; i++)
        rounded[i] = (VectorElement)lrintf(vector[i] * ROUNDED_LENGTH);
}

static const float *stage(const VectorIndex *vectors, const VectorElement *rows, size_t count)
{
    for (size_t i = 0; i < count * vectors->product.in.columns; i++)
        vectors->staged[i] = (float)rows[i] * (1 / ROUNDED_LENGTH);
    return vectors->staged;
}

VectorIndex *vector_index_new(const VectorElement *rows, size_t count, size_t width, size_t at_once,
                              size_t expected, Job *job, GError **error)
{
    Device *device =
        device_select_and_open(job, 2 * (double)expected * (double)(count * width), error);
    if (!device)
        return NULL;
    VectorIndex *vectors = g_new0(VectorIndex, 1);
    vectors->device = device;
    vectors->tensors = arena_new(device);
    vectors->staged = g_new(float, MAX(at_once, ROWS_IN_A_WRITE) * width);
    vectors->product.weight =
        arena_packed(vectors->tensors, (PackedWeights){.rows = count, .columns = width});
    vectors->product.in = arena_tensor(vectors->tensors, at_once, width);
    vectors->product.out = arena_tensor(vectors->tensors, at_once, count);
    if (!arena_check(vectors->tensors, NULL)) {
        device_fail_out_of_memory(
            device, error, "to compare %zu texts\n  choose fewer sessions with --where", count);
        vector_index_free(vectors);
        return NULL;
    }
    for (size_t first = 0; first < count; first += ROWS_IN_A_WRITE) {
        size_t some = MIN(count - first, ROWS_IN_A_WRITE);
        device->ops->write_packed(device, vectors->product.weight, first, some,
                                  stage(vectors, rows + first * width, some));
    }
    return vectors;
}

void vector_index_free(VectorIndex *vectors)
{
    arena_free(vectors->tensors);
    device_close(vectors->device);
    g_free(vectors->staged);
    g_free(vectors);
}

bool vector_index_check(const VectorIndex *vectors, GError **error)
{
    return device_check(vectors->device, error);
}

void vector_index_compare(VectorIndex *vectors, const VectorElement *others, size_t count,
                          size_t among, float *cosines)
{
    Device *device = vectors->device;
    PackedLinear product = vectors->product;
    product.in.rows = product.out.rows = count;
    product.out.columns = among;
    device->ops->write(device, product.in, stage(vectors, others, count));
    device->ops->packed_linear(device, &product);
    device->ops->read(device, product.out, cosines);
}
