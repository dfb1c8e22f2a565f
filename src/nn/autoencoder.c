#include "nn/autoencoder.h"

#include "nn/layers.h"

enum { EMBEDDING_WIDTH = 128, MAX_LAYERS = 2 * MAX_AUTOENCODER_DEPTH + 1 };

struct Autoencoder {
    size_t symbols, depth;
    TensorArena *arena;
    Weights *weights;
    Gather embed;
    Linear layers[MAX_LAYERS];
    Tensor d_inputs[MAX_LAYERS]; /* the gradient of each layer's input */
    uint32_t *staged;            /* the atoms of the current micro-batch, on the host */
    const Sequences *windows;    /* the training set */
};

size_t autoencoder_code_width(size_t depth)
{
    return (size_t)EMBEDDING_WIDTH >> depth;
}

Autoencoder *autoencoder_new(Device *device, size_t symbols, size_t depth, GError **error)
{
    g_autoptr(Autoencoder) autoencoder = g_new0(Autoencoder, 1);
    size_t capacity = device->micro_batch_rows;
    autoencoder->symbols = symbols;
    autoencoder->depth = depth;
    autoencoder->arena = arena_new(device);
    autoencoder->weights = weights_new(autoencoder->arena);
    autoencoder->staged = g_new(uint32_t, capacity);
    weights_declare(autoencoder->weights, &autoencoder->embed.table, symbols, EMBEDDING_WIDTH,
                    (Initializer){.stddev = 1});
    autoencoder->embed.indices = arena_tensor(autoencoder->arena, capacity, 1);
    autoencoder->embed.out = arena_tensor(autoencoder->arena, capacity, EMBEDDING_WIDTH);
    for (size_t i = 0, in = EMBEDDING_WIDTH; i <= 2 * depth; i++) {
        size_t out = i < depth ? in / 2 : 2 * in;
        if (i == 2 * depth)
            out = symbols;
        weights_declare_linear(autoencoder->weights, &autoencoder->layers[i], in, out);
        autoencoder->layers[i].out = arena_tensor(autoencoder->arena, capacity, out);
        autoencoder->layers[i].relu = i < 2 * depth;
        autoencoder->d_inputs[i] = arena_tensor(autoencoder->arena, capacity, in);
        in = out;
    }
    weights_allocate(autoencoder->weights);
    return arena_check(autoencoder->arena, error) ? g_steal_pointer(&autoencoder) : NULL;
}

void autoencoder_free(Autoencoder *autoencoder)
{
    weights_free(autoencoder->weights);
    arena_free(autoencoder->arena);
    g_free(autoencoder->staged);
    g_free(autoencoder);
}

/* Takes the staged atoms through the first `layers` dense layers. */
static Tensor forward(Autoencoder *autoencoder, size_t atoms, size_t layers,
                      const TrainBatch *batch)
{
    Device *device = autoencoder->arena->device;
    autoencoder->embed.indices.rows = autoencoder->embed.out.rows = atoms;
    device->ops->write(device, autoencoder->embed.indices, autoencoder->staged);
    device->ops->gather(device, &autoencoder->embed);
    Tensor activations = autoencoder->embed.out;
    for (size_t i = 0; i < layers; i++)
        activations = linear_forward(device, &autoencoder->layers[i], activations, batch);
    return activations;
}

/* One micro-batch, forward and backward. Each atom is its own label. */
static void train_staged(Autoencoder *autoencoder, size_t atoms, size_t batch_atoms,
                         const TrainBatch *batch)
{
    Device *device = autoencoder->arena->device;
    Tensor gradient = forward(autoencoder, atoms, 2 * autoencoder->depth + 1, batch);
    device->ops->cross_entropy(device, &(CrossEntropy){.logits = gradient,
                                                       .labels = autoencoder->embed.indices,
                                                       .loss = batch->loss,
                                                       .weight = 1 / (float)batch_atoms});
    for (size_t i = 2 * autoencoder->depth + 1; i-- > 0;) {
        Tensor d_in = tensor_first_rows(autoencoder->d_inputs[i], atoms);
        device->ops->linear_backward(device, &autoencoder->layers[i], gradient, d_in, false);
        gradient = d_in;
    }
    device->ops->gather_backward(device, &autoencoder->embed, gradient);
}

static double forward_backward(const TrainBatch *batch, void *network)
{
    Autoencoder *autoencoder = network;
    size_t total = 0;
    for (size_t i = 0; i < batch->count; i++)
        total += sequence_length(autoencoder->windows, batch->examples[i]);
    size_t staged = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const Symbol *end = sequence_at(autoencoder->windows, batch->examples[i] + 1);
        for (const Symbol *atom = sequence_at(autoencoder->windows, batch->examples[i]); atom < end;
             atom++) {
            autoencoder->staged[staged++] = *atom;
            if (staged == autoencoder->arena->device->micro_batch_rows) {
                train_staged(autoencoder, staged, total, batch);
                staged = 0;
            }
        }
    }
    if (staged > 0)
        train_staged(autoencoder, staged, total, batch);
    return 0; /* no curve is drawn for an autoencoder, so its loss is not read back */
}

Trainable autoencoder_trainable(Autoencoder *autoencoder, const Sequences *windows)
{
    autoencoder->windows = windows;
    return (Trainable){autoencoder->weights, windows->count, forward_backward, autoencoder};
}

float *autoencoder_codes(Autoencoder *autoencoder)
{
    Device *device = autoencoder->arena->device;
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
