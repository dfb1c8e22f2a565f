#include "nn/autoencoder.h"

enum { EMBEDDING = 128, MAX_LAYERS = 2 * MAX_AUTOENCODER_DEPTH + 1 };

struct Autoencoder {
    size_t symbols, depth;
    TensorArena *tensors;
    Weights *weights;
    Gather embed;
    Linear layers[MAX_LAYERS];
    Tensor of_inputs[MAX_LAYERS]; /* the gradient of each layer's input */
    uint32_t *staged;
    const Sequences *windows;
};

size_t autoencoder_code_width(size_t depth)
{
    return (size_t)EMBEDDING >> depth;
}

Autoencoder *autoencoder_new(Device *device, size_t symbols, size_t depth, GError **error)
{
    g_autoptr(Autoencoder) net = g_new0(Autoencoder, 1);
    size_t room = device->micro_batch_rows;
    net->symbols = symbols;
    net->depth = depth;
    net->tensors = arena_new(device);
    net->weights = weights_new(net->tensors);
    net->staged = g_new(uint32_t, room);
    weights_declare(net->weights, &net->embed.table, symbols, EMBEDDING,
                    (Initializer){.stddev = 1});
    net->embed.indices = arena_tensor(net->tensors, room, 1);
    net->embed.out = arena_tensor(net->tensors, room, EMBEDDING);
    for (size_t i = 0, in = EMBEDDING; i <= 2 * depth; i++) {
        size_t out = i < depth ? in / 2 : i < 2 * depth ? 2 * in : symbols;
        weights_declare_linear(net->weights, &net->layers[i], in, out);
        net->layers[i].out = arena_tensor(net->tensors, room, out);
        net->layers[i].relu = i < 2 * depth;
        net->of_inputs[i] = arena_tensor(net->tensors, room, in);
        in = out;
    }
    weights_allocate(net->weights);
    return arena_check(net->tensors, error) ? g_steal_pointer(&net) : NULL;
}

void autoencoder_free(Autoencoder *autoencoder)
{
    weights_free(autoencoder->weights);
    arena_free(autoencoder->tensors);
    g_free(autoencoder->staged);
    g_free(autoencoder);
}

/* Takes the staged atoms through the first `layers`. */
static Tensor forward(Autoencoder *net, size_t atoms, size_t layers, const TrainBatch *lesson)
{
    Device *device = net->tensors->device;
    net->embed.indices.rows = net->embed.out.rows = atoms;
    device->ops->write(device, net->embed.indices, net->staged);
    device->ops->gather(device, &net->embed);
    Tensor flow = net->embed.out;
    for (size_t i = 0; i < layers; i++)
        flow = linear_forward(device, &net->layers[i], flow, lesson);
    return flow;
}

static void learn_staged(Autoencoder *net, size_t atoms, size_t in_batch, const TrainBatch *lesson)
{
    Device *device = net->tensors->device;
    Tensor gradient = forward(net, atoms, 2 * net->depth + 1, lesson);
    device->ops->cross_entropy(
        device,
        &(CrossEntropy){gradient, net->embed.indices, lesson->loss, 0, 1 / (float)in_batch, {0}});
    for (size_t i = 2 * net->depth + 1; i-- > 0;) {
        Tensor of_in = tensor_first_rows(net->of_inputs[i], atoms);
        device->ops->linear_backward(device, &net->layers[i], gradient, of_in, false);
        gradient = of_in;
    }
    device->ops->gather_backward(device, &net->embed, gradient);
}

static void learn(const TrainBatch *lesson, void *network)
{
    Autoencoder *net = network;
    size_t total = 0;
    for (size_t i = 0; i < lesson->count; i++)
        total += sequence_length(net->windows, lesson->examples[i]);
    size_t staged = 0;
    for (size_t i = 0; i < lesson->count; i++) {
        const Symbol *end = sequence_at(net->windows, lesson->examples[i] + 1);
        for (const Symbol *atom = sequence_at(net->windows, lesson->examples[i]); atom < end;
             atom++) {
            net->staged[staged++] = *atom;
            if (staged == net->tensors->device->micro_batch_rows) {
                learn_staged(net, staged, total, lesson);
                staged = 0;
            }
        }
    }
    if (staged > 0)
        learn_staged(net, staged, total, lesson);
}

Trainable autoencoder_trainable(Autoencoder *autoencoder, const Sequences *windows)
{
    autoencoder->windows = windows;
    return (Trainable){autoencoder->weights, windows->count, learn, autoencoder};
}

float *autoencoder_codes(Autoencoder *autoencoder)
{
    Device *device = autoencoder->tensors->device;
    size_t width = autoencoder_code_width(autoencoder->depth);
    float *codes = g_new(float, autoencoder->symbols *width);
    for (size_t first = 0; first < autoencoder->symbols; first += device->micro_batch_rows) {
        size_t count = MIN(autoencoder->symbols - first, device->micro_batch_rows);
        for (size_t i = 0; i < count; i++)
            autoencoder->staged[i] = (uint32_t)(first + i);
        device->ops->read(device, forward(autoencoder, count, autoencoder->depth, NULL),
                          codes + first * width);
    }
    return codes;
}
