#include "nets/transformer.h"

#include <math.h>

enum { WIDENING = 4 };

/* Its operations in order, with the tensors that pass between them. */
typedef struct {
    Linear project;
    Attention attention;
    Linear mix;
    AddNorm first_norm;
    Linear widen, narrow;
    AddNorm second_norm;
} Layer;

struct Transformer {
    Device *device;
    TransformerShape shape;
    Layer *layers;
    Tensor of_branch, of_attended, of_projected, of_hidden; /* gradients, shared by the layers */
};

static void declare_norm(Weights *weights, AddNorm *norm, size_t width, size_t rows)
{
    weights_declare(weights, &norm->gain, 1, width, (Start){.mean = 1});
    weights_declare(weights, &norm->bias, 1, width, (Start){0});
    norm->out = tensors_add(weights->tensors, rows, width);
    norm->scales = tensors_add(weights->tensors, rows, 1);
    norm->epsilon = 1e-5F;
}

static void declare_layer(Weights *weights, Layer *layer, TransformerShape shape, size_t rows)
{
    size_t width = shape.width;
    weights_declare(weights, &layer->project.weight, 3 * width, width,
                    (Start){.reach = sqrtf(1.5F / (float)width)});
    weights_declare(weights, &layer->project.bias, 1, 3 * width, (Start){0});
    weights_declare(weights, &layer->mix.weight, width, width,
                    (Start){.reach = 1 / sqrtf((float)width)});
    weights_declare(weights, &layer->mix.bias, 1, width, (Start){0});
    weights_declare_linear(weights, &layer->widen, width, WIDENING * width);
    weights_declare_linear(weights, &layer->narrow, WIDENING * width, width);
    declare_norm(weights, &layer->first_norm, width, rows);
    declare_norm(weights, &layer->second_norm, width, rows);
    layer->project.out = tensors_add(weights->tensors, rows, 3 * width);
    layer->attention.out = tensors_add(weights->tensors, rows, width);
    layer->attention.heads = shape.heads;
    layer->mix.out = tensors_add(weights->tensors, rows, width);
    layer->widen.out = tensors_add(weights->tensors, rows, WIDENING * width);
    layer->widen.rectify = true;
    layer->narrow.out = tensors_add(weights->tensors, rows, width);
}

Transformer *transformer_new(Weights *weights, TransformerShape shape, size_t rows)
{
    Tensors *tensors = weights->tensors;
    Transformer *transformer = g_new(Transformer, 1);
    *transformer = (Transformer){
        .device = tensors->device, .shape = shape, .layers = g_new0(Layer, shape.layers)};
    for (size_t i = 0; i < shape.layers; i++)
        declare_layer(weights, &transformer->layers[i], shape, rows);
    transformer->of_branch = tensors_add(tensors, rows, shape.width);
    transformer->of_attended = tensors_add(tensors, rows, shape.width);
    transformer->of_projected = tensors_add(tensors, rows, 3 * shape.width);
    transformer->of_hidden = tensors_add(tensors, rows, WIDENING * shape.width);
    return transformer;
}

void transformer_free(Transformer *transformer)
{
    g_free(transformer->layers);
    g_free(transformer);
}

static Tensor run_norm(Device *device, AddNorm *norm, Tensor in, Tensor branch,
                       const Lesson *lesson)
{
    norm->in = in;
    norm->branch = branch;
    norm->out.rows = norm->scales.rows = in.rows;
    norm->dropout = lesson_dropout(lesson);
    device->run->add_norm(device, norm);
    return norm->out;
}

Tensor transformer_forward(Transformer *transformer, Tensor in, Tensor starts, size_t longest,
                           const Lesson *lesson)
{
    Device *device = transformer->device;
    for (size_t i = 0; i < transformer->shape.layers; i++) {
        Layer *layer = &transformer->layers[i];
        Attention *attention = &layer->attention;
        attention->in = linear_run(device, &layer->project, in, lesson);
        attention->starts = starts;
        attention->longest = longest;
        attention->out.rows = in.rows;
        attention->dropout = lesson_dropout(lesson);
        device->run->attention(device, attention);
        in = run_norm(device, &layer->first_norm, in,
                      linear_run(device, &layer->mix, attention->out, lesson), lesson);
        Tensor hidden = linear_run(device, &layer->widen, in, lesson);
        in = run_norm(device, &layer->second_norm, in,
                      linear_run(device, &layer->narrow, hidden, lesson), lesson);
    }
    return in;
}

void transformer_backward(Transformer *transformer, Tensor gradient)
{
    Device *device = transformer->device;
    const Operations *run = device->run;
    Tensor of_branch = tensor_top(transformer->of_branch, gradient.rows);
    Tensor of_attended = tensor_top(transformer->of_attended, gradient.rows);
    Tensor of_projected = tensor_top(transformer->of_projected, gradient.rows);
    Tensor of_hidden = tensor_top(transformer->of_hidden, gradient.rows);
    for (size_t i = transformer->shape.layers; i-- > 0;) {
        const Layer *layer = &transformer->layers[i];
        run->add_norm_backward(device, &layer->second_norm, gradient, of_branch);
        run->linear_backward(device, &layer->narrow, of_branch, of_hidden, false);
        run->linear_backward(device, &layer->widen, of_hidden, gradient, true);
        run->add_norm_backward(device, &layer->first_norm, gradient, of_branch);
        run->linear_backward(device, &layer->mix, of_branch, of_attended, false);
        run->attention_backward(device, &layer->attention, of_attended, of_projected);
        run->linear_backward(device, &layer->project, of_projected, gradient, true);
    }
}

double transformer_work(TransformerShape shape, size_t length)
{
    double each = (4 + 2 * WIDENING) * (double)shape.width + 2 * (double)length;
    return 2 * each * (double)shape.width * (double)shape.layers * (double)length;
}
