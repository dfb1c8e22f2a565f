#include "nn/transformer.h"

#include <math.h>

enum { WIDENING = 4 };

/* Its operations in order, with the tensors that pass between them. */
typedef struct {
    Linear project;
    Attention attention;
    Linear mix;
    ResidualLayerNorm first_norm;
    Linear widen, narrow;
    ResidualLayerNorm second_norm;
} Layer;

struct Transformer {
    Device *device;
    TransformerConfig shape;
    Layer *layers;
    Tensor of_branch, of_attended, of_projected, of_hidden; /* gradients, shared by the layers */
};

static void declare_norm(Weights *weights, ResidualLayerNorm *norm, size_t width, size_t rows)
{
    weights_declare(weights, &norm->weight, 1, width, (Initializer){.mean = 1});
    weights_declare(weights, &norm->bias, 1, width, (Initializer){0});
    norm->out = arena_tensor(weights->arena, rows, width);
    norm->rstd = arena_tensor(weights->arena, rows, 1);
    norm->epsilon = 1e-5F;
}

static void declare_layer(Weights *weights, Layer *layer, TransformerConfig shape, size_t rows)
{
    size_t width = shape.width;
    weights_declare(weights, &layer->project.weight, 3 * width, width,
                    (Initializer){.bound = sqrtf(1.5F / (float)width)});
    weights_declare(weights, &layer->project.bias, 1, 3 * width, (Initializer){0});
    weights_declare(weights, &layer->mix.weight, width, width,
                    (Initializer){.bound = 1 / sqrtf((float)width)});
    weights_declare(weights, &layer->mix.bias, 1, width, (Initializer){0});
    weights_declare_linear(weights, &layer->widen, width, WIDENING * width);
    weights_declare_linear(weights, &layer->narrow, WIDENING * width, width);
    declare_norm(weights, &layer->first_norm, width, rows);
    declare_norm(weights, &layer->second_norm, width, rows);
    layer->project.out = arena_tensor(weights->arena, rows, 3 * width);
    layer->attention.out = arena_tensor(weights->arena, rows, width);
    layer->attention.heads = shape.heads;
    layer->mix.out = arena_tensor(weights->arena, rows, width);
    layer->widen.out = arena_tensor(weights->arena, rows, WIDENING * width);
    layer->widen.relu = true;
    layer->narrow.out = arena_tensor(weights->arena, rows, width);
}

Transformer *transformer_new(Weights *weights, TransformerConfig shape, size_t rows)
{
    TensorArena *tensors = weights->arena;
    Transformer *transformer = g_new(Transformer, 1);
    *transformer = (Transformer){
        .device = tensors->device, .shape = shape, .layers = g_new0(Layer, shape.layers)};
    for (size_t i = 0; i < shape.layers; i++)
        declare_layer(weights, &transformer->layers[i], shape, rows);
    transformer->of_branch = arena_tensor(tensors, rows, shape.width);
    transformer->of_attended = arena_tensor(tensors, rows, shape.width);
    transformer->of_projected = arena_tensor(tensors, rows, 3 * shape.width);
    transformer->of_hidden = arena_tensor(tensors, rows, WIDENING * shape.width);
    return transformer;
}

void transformer_free(Transformer *transformer)
{
    g_free(transformer->layers);
    g_free(transformer);
}

static Tensor run_norm(Device *device, ResidualLayerNorm *norm, Tensor in, Tensor branch,
                       const TrainBatch *lesson)
{
    norm->in = in;
    norm->branch = branch;
    norm->out.rows = norm->rstd.rows = in.rows;
    norm->dropout = batch_dropout(lesson);
    device->ops->layer_norm(device, norm);
    return norm->out;
}

Tensor transformer_forward(Transformer *transformer, Tensor in, Tensor starts, size_t longest,
                           const TrainBatch *lesson)
{
    Device *device = transformer->device;
    for (size_t i = 0; i < transformer->shape.layers; i++) {
        Layer *layer = &transformer->layers[i];
        Attention *attention = &layer->attention;
        attention->in = linear_forward(device, &layer->project, in, lesson);
        attention->cu_seqlens = starts;
        attention->max_keys = longest;
        attention->out.rows = in.rows;
        attention->dropout = batch_dropout(lesson);
        device->ops->attention(device, attention);
        in = run_norm(device, &layer->first_norm, in,
                      linear_forward(device, &layer->mix, attention->out, lesson), lesson);
        Tensor hidden = linear_forward(device, &layer->widen, in, lesson);
        in = run_norm(device, &layer->second_norm, in,
                      linear_forward(device, &layer->narrow, hidden, lesson), lesson);
    }
    return in;
}

void transformer_backward(Transformer *transformer, Tensor gradient)
{
    Device *device = transformer->device;
    const BackendOps *run = device->ops;
    Tensor of_branch = tensor_first_rows(transformer->of_branch, gradient.rows);
    Tensor of_attended = tensor_first_rows(transformer->of_attended, gradient.rows);
    Tensor of_projected = tensor_first_rows(transformer->of_projected, gradient.rows);
    Tensor of_hidden = tensor_first_rows(transformer->of_hidden, gradient.rows);
    for (size_t i = transformer->shape.layers; i-- > 0;) {
        const Layer *layer = &transformer->layers[i];
        run->layer_norm_backward(device, &layer->second_norm, gradient, of_branch);
        run->linear_backward(device, &layer->narrow, of_branch, of_hidden, false);
        run->linear_backward(device, &layer->widen, of_hidden, gradient, true);
        run->layer_norm_backward(device, &layer->first_norm, gradient, of_branch);
        run->linear_backward(device, &layer->mix, of_branch, of_attended, false);
        run->attention_backward(device, &layer->attention, of_attended, of_projected);
        run->linear_backward(device, &layer->project, of_projected, gradient, true);
    }
}

double transformer_flops(TransformerConfig shape, size_t length)
{
    double each = (4 + 2 * WIDENING) * (double)shape.width + 2 * (double)length;
    return 2 * each * (double)shape.width * (double)shape.layers * (double)length;
}
