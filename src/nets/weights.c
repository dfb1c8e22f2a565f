#include "nets/weights.h"

#include <math.h>

Weights *weights_new(Tensors *tensors)
{
    Weights *weights = g_new(Weights, 1);
    *weights =
        (Weights){.tensors = tensors, .declared = g_array_new(false, false, sizeof(Declared))};
    return weights;
}

void weights_free(Weights *weights)
{
    g_array_unref(weights->declared);
    g_free(weights);
}

void weights_declare(Weights *weights, Parameter *parameter, size_t rows, size_t columns,
                     Start start)
{
    g_array_append_vals(weights->declared,
                        &(Declared){parameter, {NULL, weights->count, rows, columns}, start}, 1);
    weights->count += rows * columns;
}

void weights_declare_linear(Weights *weights, Linear *layer, size_t in, size_t out)
{
    Start start = {.reach = 1 / sqrtf((float)in)};
    weights_declare(weights, &layer->weight, out, in, start);
    weights_declare(weights, &layer->bias, 1, out, start);
}

void weights_allocate(Weights *weights)
{
    weights->all = (Parameter){tensors_add(weights->tensors, 1, weights->count), {0}};
    weights->all.gradient = tensors_add(weights->tensors, 1, weights->count);
    for (size_t i = 0; i < weights->declared->len; i++) {
        const Declared *declared = &g_array_index(weights->declared, Declared, i);
        *declared->parameter = (Parameter){declared->place, declared->place};
        declared->parameter->value.storage = weights->all.value.storage;
        declared->parameter->gradient.storage = weights->all.gradient.storage;
    }
}

static float draw(Start start, Random *random)
{
    double uniform = random_unit(random);
    if (start.deviation == 0)
        return (float)(start.mean + start.reach * (2 * uniform - 1));
    return (float)(start.mean + start.deviation * sqrt(-2 * log(1 - uniform)) *
                                    cos(2 * G_PI * random_unit(random)));
}

void weights_start(Weights *weights, Random *random)
{
    g_autofree float *values = g_new(float, weights->count);
    for (size_t i = 0; i < weights->declared->len; i++) {
        const Declared *declared = &g_array_index(weights->declared, Declared, i);
        for (size_t k = 0; k < tensor_cells(declared->place); k++)
            values[declared->place.offset + k] = draw(declared->start, random);
    }
    Device *device = weights->tensors->device;
    device->run->write(device, weights->all.value, values);
}

GBytes *weights_read(const Weights *weights)
{
    Device *device = weights->tensors->device;
    float *values = g_new(float, weights->count);
    device->run->read(device, weights->all.value, values);
    return g_bytes_new_take(values, weights->count * sizeof(float));
}

bool weights_write(Weights *weights, GBytes *values)
{
    Device *device = weights->tensors->device;
    if (g_bytes_get_size(values) != weights->count * sizeof(float))
        return false;
    device->run->write(device, weights->all.value, g_bytes_get_data(values, NULL));
    return true;
}
