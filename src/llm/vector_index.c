#include "llm/vector_index.h"

#include "tensor/arena.h"
#include "tensor/device_select.h"

#include <math.h>

#define QUANTIZATION_SCALE 32000.0F

enum { ROWS_PER_WRITE = 1024 };

struct VectorIndex {
    Device *device;
    TensorArena *tensors;
    PackedLinear product;
    float *staged; /* host buffer for rows on their way to the device */
};

void vector_quantize(const float *vector, size_t width, VectorElement *quantized)
{
    for (size_t i = 0; i < width; i++)
        quantized[i] = (VectorElement)lrintf(vector[i] * QUANTIZATION_SCALE);
}

static const float *dequantize(const VectorIndex *index, const VectorElement *rows, size_t count)
{
    for (size_t i = 0; i < count * index->product.in.columns; i++)
        index->staged[i] = (float)rows[i] * (1 / QUANTIZATION_SCALE);
    return index->staged;
}

VectorIndex *vector_index_new(const VectorElement *rows, size_t count, size_t width,
                              size_t max_batch, size_t expected_queries, Job *job, GError **error)
{
    Device *device =
        device_select_and_open(job, 2 * (double)expected_queries * (double)(count * width), error);
    if (!device)
        return NULL;
    VectorIndex *index = g_new0(VectorIndex, 1);
    index->device = device;
    index->tensors = arena_new(device);
    index->staged = g_new(float, MAX(max_batch, ROWS_PER_WRITE) * width);
    index->product.weight =
        arena_packed(index->tensors, (PackedWeights){.rows = count, .columns = width});
    index->product.in = arena_tensor(index->tensors, max_batch, width);
    index->product.out = arena_tensor(index->tensors, max_batch, count);
    if (!arena_check(index->tensors, NULL)) {
        device_fail_out_of_memory(
            device, error, "to compare %zu texts\n  choose fewer sessions with --where", count);
        vector_index_free(index);
        return NULL;
    }
    for (size_t first = 0; first < count; first += ROWS_PER_WRITE) {
        size_t some = MIN(count - first, ROWS_PER_WRITE);
        device->ops->write_packed(device, index->product.weight, first, some,
                                  dequantize(index, rows + first * width, some));
    }
    return index;
}

void vector_index_free(VectorIndex *index)
{
    arena_free(index->tensors);
    device_close(index->device);
    g_free(index->staged);
    g_free(index);
}

bool vector_index_check(const VectorIndex *index, GError **error)
{
    return device_check(index->device, error);
}

void vector_index_compare(VectorIndex *index, const VectorElement *queries, size_t count,
                          size_t among, float *cosines)
{
    Device *device = index->device;
    PackedLinear product = index->product;
    product.in.rows = product.out.rows = count;
    product.out.columns = among;
    device->ops->write(device, product.in, dequantize(index, queries, count));
    device->ops->packed_linear(device, &product);
    device->ops->read(device, product.out, cosines);
}
