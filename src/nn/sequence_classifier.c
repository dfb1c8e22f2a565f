#include "nn/sequence_classifier.h"

struct SequenceClassifier {
    SequenceClassifierConfig shape;
    TensorArena *tensors;
    Weights *weights;
    size_t room; /* for tokens, and for windows */
    Gather embed, place;
    Linear project; /* of codes */
    Transformer *body;
    MeanPool mean;
    Linear head;
    Tensor labels, of_tokens, of_means;
    uint32_t *staged; /* room for the symbols, positions, starts and labels of one part */
    const Sequences *windows;
    const uint32_t *truths;
};

static void declare(SequenceClassifier *classifier)
{
    Weights *weights = classifier->weights;
    TensorArena *tensors = classifier->tensors;
    SequenceClassifierConfig shape = classifier->shape;
    size_t width = shape.encoder.width;
    size_t room = classifier->room;
    /* Adam's steps are of one size, so embeddings that start this small are learnt far sooner than
     * PyTorch's, which start at 1. */
    Initializer normal = {.stddev = 0.1F};
    classifier->embed.indices = arena_tensor(tensors, room, 1);
    classifier->embed.out =
        arena_tensor(tensors, room, shape.code_width ? shape.code_width : width);
    if (shape.code_width) {
        classifier->embed.table.value = arena_tensor(tensors, shape.vocab_size, shape.code_width);
        weights_declare_linear(weights, &classifier->project, shape.code_width, width);
        classifier->project.out = arena_tensor(tensors, room, width);
    } else {
        weights_declare(weights, &classifier->embed.table, shape.vocab_size, width, normal);
    }
    weights_declare(weights, &classifier->place.table, shape.max_positions, width, normal);
    classifier->place.indices = arena_tensor(tensors, room, 1);
    classifier->place.add = true;
    classifier->body = transformer_new(weights, shape.encoder, room);
    weights_declare_linear(weights, &classifier->head, width, shape.classes);
    classifier->mean.cu_seqlens = arena_tensor(tensors, room + 1, 1);
    classifier->mean.out = arena_tensor(tensors, room, width);
    classifier->head.out = arena_tensor(tensors, room, shape.classes);
    classifier->labels = arena_tensor(tensors, room, 1);
    classifier->of_tokens = arena_tensor(tensors, room, width);
    classifier->of_means = arena_tensor(tensors, room, width);
    weights_allocate(weights);
}

SequenceClassifier *sequence_classifier_new(Device *device, SequenceClassifierConfig shape,
                                            const float *codes, GError **error)
{
    g_autoptr(SequenceClassifier) classifier = g_new0(SequenceClassifier, 1);
    classifier->shape = shape;
    classifier->tensors = arena_new(device);
    classifier->weights = weights_new(classifier->tensors);
    classifier->room = MAX(device->micro_batch_rows, shape.max_positions);
    classifier->staged = g_new(uint32_t, 4 * classifier->room + 1);
    declare(classifier);
    if (!arena_check(classifier->tensors, error))
        return NULL;
    if (shape.code_width)
        device->ops->write(device, classifier->embed.table.value, codes);
    return g_steal_pointer(&classifier);
}

void sequence_classifier_free(SequenceClassifier *classifier)
{
    transformer_free(classifier->body);
    weights_free(classifier->weights);
    arena_free(classifier->tensors);
    g_free(classifier->staged);
    g_free(classifier);
}

Weights *sequence_classifier_weights(SequenceClassifier *classifier)
{
    return classifier->weights;
}

/* Sends the device as many of the windows as it has room for, and returns how many. They are
 * `chosen`, or else those from `first` on. */
static size_t stage(SequenceClassifier *classifier, const Sequences *windows,
                    const uint32_t *chosen, size_t first, size_t end)
{
    size_t room = classifier->room;
    uint32_t *symbols = classifier->staged;
    uint32_t *positions = symbols + room;
    uint32_t *labels = positions + room;
    uint32_t *starts = labels + room;
    size_t count = 0;
    uint32_t tokens = starts[0] = 0;
    for (; first + count < end && count < room; count++) {
        size_t window = chosen ? chosen[first + count] : first + count;
        size_t length = sequence_length(windows, window);
        if (tokens + length > room)
            break;
        for (uint32_t i = 0; i < length; i++, tokens++) {
            symbols[tokens] = sequence_at(windows, window)[i];
            positions[tokens] = i;
        }
        labels[count] = chosen ? classifier->truths[window] : 0;
        starts[count + 1] = tokens;
    }
    classifier->embed.indices.rows = classifier->embed.out.rows = classifier->place.indices.rows =
        tokens;
    classifier->labels.rows = classifier->mean.out.rows = count;
    classifier->mean.cu_seqlens.rows = count + 1;
    Device *device = classifier->tensors->device;
    device->ops->write(device, classifier->embed.indices, symbols);
    device->ops->write(device, classifier->place.indices, positions);
    device->ops->write(device, classifier->labels, labels);
    device->ops->write(device, classifier->mean.cu_seqlens, starts);
    return count;
}

static Tensor forward(SequenceClassifier *classifier, const TrainBatch *lesson)
{
    Device *device = classifier->tensors->device;
    device->ops->gather(device, &classifier->embed);
    Tensor tokens = classifier->embed.out;
    classifier->place.out = classifier->shape.code_width
                                ? linear_forward(device, &classifier->project, tokens, lesson)
                                : tokens;
    device->ops->gather(device, &classifier->place);
    classifier->mean.in =
        transformer_forward(classifier->body, classifier->place.out, classifier->mean.cu_seqlens,
                            classifier->shape.max_positions, lesson);
    device->ops->mean_pool(device, &classifier->mean);
    return linear_forward(device, &classifier->head, classifier->mean.out, lesson);
}

static void backward(SequenceClassifier *classifier, Tensor of_logits)
{
    Device *device = classifier->tensors->device;
    Tensor of_means = tensor_first_rows(classifier->of_means, of_logits.rows);
    Tensor of_tokens = tensor_first_rows(classifier->of_tokens, classifier->mean.in.rows);
    device->ops->linear_backward(device, &classifier->head, of_logits, of_means, false);
    device->ops->mean_pool_backward(device, &classifier->mean, of_means, of_tokens);
    transformer_backward(classifier->body, of_tokens);
    device->ops->gather_backward(device, &classifier->place, of_tokens);
    if (classifier->shape.code_width)
        device->ops->linear_backward(device, &classifier->project, of_tokens, (Tensor){0}, false);
    else
        device->ops->gather_backward(device, &classifier->embed, of_tokens);
}

static void learn(const TrainBatch *lesson, void *network)
{
    SequenceClassifier *classifier = network;
    Device *device = classifier->tensors->device;
    for (size_t done = 0; done < lesson->count;) {
        done += stage(classifier, classifier->windows, lesson->examples, done, lesson->count);
        Tensor logits = forward(classifier, lesson);
        device->ops->cross_entropy(device, &(CrossEntropy){logits,
                                                           classifier->labels,
                                                           lesson->loss,
                                                           (float)lesson->config->label_smoothing,
                                                           1 / (float)lesson->count,
                                                           {0}});
        backward(classifier, logits);
    }
}

Trainable sequence_classifier_trainable(SequenceClassifier *classifier, const Sequences *windows,
                                        const uint32_t *labels)
{
    classifier->windows = windows;
    classifier->truths = labels;
    return (Trainable){classifier->weights, windows->count, learn, classifier};
}

bool sequence_classifier_predict(SequenceClassifier *classifier, const Sequences *windows,
                                 bool as_probabilities, float *rows, const Job *job, GError **error)
{
    Device *device = classifier->tensors->device;
    for (size_t done = 0; done < windows->count && !job_cancelled(job);) {
        size_t count = stage(classifier, windows, NULL, done, windows->count);
        Tensor logits = forward(classifier, NULL);
        if (as_probabilities)
            device->ops->softmax(device, logits);
        device->ops->read(device, logits, rows + done * classifier->shape.classes);
        done += count;
    }
    return job_check(job, error) && device_check(device, error);
}
