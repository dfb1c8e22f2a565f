#include "nn/weights.h"

#include <math.h>

Weights *weights_new(TensorArena *arena)
{
    Weights *weights = g_new(Weights, 1);
    *weights = (Weights){.arena = arena, .slots = g_array_new(false, false, sizeof(ParameterSlot))};
    return weights;
}

void weights_free(Weights *weights)
{
    g_array_unref(weights->slots);
    g_free(weights);
}

void weights_declare(Weights *weights, Parameter *parameter, size_t rows, size_t columns,
                     Initializer initializer)
{
    g_array_append_vals(
        weights->slots,
        &(ParameterSlot){parameter, {NULL, weights->count, rows, columns}, initializer}, 1);
    weights->count += rows * columns;
}

void weights_declare_linear(Weights *weights, Linear *layer, size_t in, size_t out)
{
    Initializer initializer = {.bound = 1 / sqrtf((float)in)};
    weights_declare(weights, &layer->weight, out, in, initializer);
    weights_declare(weights, &layer->bias, 1, out, initializer);
}

void weights_declare_lora(Weights *weights, Lora *module, size_t in, size_t out, size_t rank,
                          double alpha)
{
    module->scale = (float)(alpha / (double)rank);
    weights_declare(weights, &module->a, rank, in, (Initializer){.bound = 1 / sqrtf((float)in)});
    weights_declare(weights, &module->b, rank, out, (Initializer){0});
}

void weights_allocate(Weights *weights)
{
    Tensor values = arena_tensor(weights->arena, 1, weights->count);
    weights_bind(weights, (Parameter){values, arena_tensor(weights->arena, 1, weights->count)});
}

void weights_bind(Weights *weights, Parameter blocks)
{
    weights->all = blocks;
    for (size_t i = 0; i < weights->slots->len; i++) {
        const ParameterSlot *slot = &g_array_index(weights->slots, ParameterSlot, i);
        *slot->parameter = (Parameter){slot->view, slot->view};
        slot->parameter->value.storage = weights->all.value.storage;
        slot->parameter->gradient.storage = weights->all.gradient.storage;
    }
}

/* A normal value comes from the Box-Muller transform. */
static float draw(Initializer initializer, Random *random)
{
    double uniform = random_unit(random);
    if (initializer.stddev == 0)
        return (float)(initializer.mean + initializer.bound * (2 * uniform - 1));
    return (float)(initializer.mean + initializer.stddev * sqrt(-2 * log(1 - uniform)) *
                                          cos(2 * G_PI * random_unit(random)));
}

void weights_init(Weights *weights, Random *random)
{
    g_autofree float *values = g_new(float, weights->count);
    for (size_t i = 0; i < weights->slots->len; i++) {
        const ParameterSlot *slot = &g_array_index(weights->slots, ParameterSlot, i);
        for (size_t k = 0; k < tensor_size(slot->view); k++)
            values[slot->view.offset + k] = draw(slot->initializer, random);
    }
    Device *device = weights->arena->device;
    device->ops->write(device, weights->all.value, values);
}

GBytes *weights_read(const Weights *weights)
{
    Device *device = weights->arena->device;
    float *values = g_new(float, weights->count);
    device->ops->read(device, weights->all.value, values);
    return g_bytes_new_take(values, weights->count * sizeof(float));
}

bool weights_write(Weights *weights, GBytes *values)
{
    Device *device = weights->arena->device;
    if (g_bytes_get_size(values) != weights->count * sizeof(float))
        return false;
    device->ops->write(device, weights->all.value, g_bytes_get_data(values, NULL));
    return true;
}
