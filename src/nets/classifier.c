#include "nets/classifier.h"

struct Classifier {
    ClassifierShape shape;
    Tensors *tensors;
    Weights *weights;
    size_t room; /* for tokens, and for windows */
    Gather embed, place;
    Linear project; /* of codes */
    Transformer *body;
    Mean mean;
    Linear head;
    Tensor labels, of_tokens, of_means;
    uint32_t *staged; /* room for the symbols, positions, starts and labels of one part */
    const Sequences *windows;
    const uint32_t *truths;
};

static void declare(Classifier *classifier)
{
    Weights *weights = classifier->weights;
    Tensors *tensors = classifier->tensors;
    ClassifierShape shape = classifier->shape;
    size_t width = shape.body.width;
    size_t room = classifier->room;
    /* Adam's steps are of one size, so embeddings that start this small are learnt far sooner than
     * PyTorch's, which start at 1. */
    Start normal = {.deviation = 0.1F};
    classifier->embed.indices = tensors_add(tensors, room, 1);
    classifier->embed.out = tensors_add(tensors, room, shape.code_width ? shape.code_width : width);
    if (shape.code_width) {
        classifier->embed.table.value = tensors_add(tensors, shape.symbols, shape.code_width);
        weights_declare_linear(weights, &classifier->project, shape.code_width, width);
        classifier->project.out = tensors_add(tensors, room, width);
    } else {
        weights_declare(weights, &classifier->embed.table, shape.symbols, width, normal);
    }
    weights_declare(weights, &classifier->place.table, shape.positions, width, normal);
    classifier->place.indices = tensors_add(tensors, room, 1);
    classifier->place.add = true;
    classifier->body = transformer_new(weights, shape.body, room);
    weights_declare_linear(weights, &classifier->head, width, shape.classes);
    classifier->mean.starts = tensors_add(tensors, room + 1, 1);
    classifier->mean.out = tensors_add(tensors, room, width);
    classifier->head.out = tensors_add(tensors, room, shape.classes);
    classifier->labels = tensors_add(tensors, room, 1);
    classifier->of_tokens = tensors_add(tensors, room, width);
    classifier->of_means = tensors_add(tensors, room, width);
    weights_allocate(weights);
}

Classifier *classifier_new(Device *device, ClassifierShape shape, const float *codes,
                           GError **error)
{
    g_autoptr(Classifier) classifier = g_new0(Classifier, 1);
    classifier->shape = shape;
    classifier->tensors = tensors_new(device);
    classifier->weights = weights_new(classifier->tensors);
    classifier->room = MAX(device->rows_at_once, shape.positions);
    classifier->staged = g_new(uint32_t, 4 * classifier->room + 1);
    declare(classifier);
    if (!tensors_check(classifier->tensors, error))
        return NULL;
    if (shape.code_width)
        device->run->write(device, classifier->embed.table.value, codes);
    return g_steal_pointer(&classifier);
}

void classifier_free(Classifier *classifier)
{
    transformer_free(classifier->body);
    weights_free(classifier->weights);
    tensors_free(classifier->tensors);
    g_free(classifier->staged);
    g_free(classifier);
}

Weights *classifier_weights(Classifier *classifier)
{
    return classifier->weights;
}

/* Sends the device as many of the windows as it has room for, and returns how many. They are
 * `chosen`, or else those from `first` on. */
static size_t stage(Classifier *classifier, const Sequences *windows, const uint32_t *chosen,
                    size_t first, size_t end)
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
    classifier->mean.starts.rows = count + 1;
    Device *device = classifier->tensors->device;
    device->run->write(device, classifier->embed.indices, symbols);
    device->run->write(device, classifier->place.indices, positions);
    device->run->write(device, classifier->labels, labels);
    device->run->write(device, classifier->mean.starts, starts);
    return count;
}

static Tensor forward(Classifier *classifier, const Lesson *lesson)
{
    Device *device = classifier->tensors->device;
    device->run->gather(device, &classifier->embed);
    Tensor tokens = classifier->embed.out;
    classifier->place.out = classifier->shape.code_width
                                ? linear_run(device, &classifier->project, tokens, lesson)
                                : tokens;
    device->run->gather(device, &classifier->place);
    classifier->mean.in =
        transformer_forward(classifier->body, classifier->place.out, classifier->mean.starts,
                            classifier->shape.positions, lesson);
    device->run->mean(device, &classifier->mean);
    return linear_run(device, &classifier->head, classifier->mean.out, lesson);
}

static void backward(Classifier *classifier, Tensor of_logits)
{
    Device *device = classifier->tensors->device;
    Tensor of_means = tensor_top(classifier->of_means, of_logits.rows);
    Tensor of_tokens = tensor_top(classifier->of_tokens, classifier->mean.in.rows);
    device->run->linear_backward(device, &classifier->head, of_logits, of_means, false);
    device->run->mean_backward(device, &classifier->mean, of_means, of_tokens);
    transformer_backward(classifier->body, of_tokens);
    device->run->gather_backward(device, &classifier->place, of_tokens);
    if (classifier->shape.code_width)
        device->run->linear_backward(device, &classifier->project, of_tokens, (Tensor){0}, false);
    else
        device->run->gather_backward(device, &classifier->embed, of_tokens);
}

static void learn(const Lesson *lesson, void *network)
{
    Classifier *classifier = network;
    Device *device = classifier->tensors->device;
    for (size_t done = 0; done < lesson->count;) {
        done += stage(classifier, classifier->windows, lesson->examples, done, lesson->count);
        Tensor logits = forward(classifier, lesson);
        device->run->cross_entropy(device, &(CrossEntropy){logits,
                                                           classifier->labels,
                                                           lesson->loss,
                                                           (float)lesson->training->smoothing,
                                                           1 / (float)lesson->count,
                                                           {0}});
        backward(classifier, logits);
    }
}

Learner classifier_learner(Classifier *classifier, const Sequences *windows, const uint32_t *labels)
{
    classifier->windows = windows;
    classifier->truths = labels;
    return (Learner){classifier->weights, windows->count, learn, classifier};
}

bool classifier_predict(Classifier *classifier, const Sequences *windows, bool as_probabilities,
                        float *rows, const Job *job, GError **error)
{
    Device *device = classifier->tensors->device;
    for (size_t done = 0; done < windows->count && !job_cancelled(job);) {
        size_t count = stage(classifier, windows, NULL, done, windows->count);
        Tensor logits = forward(classifier, NULL);
        if (as_probabilities)
            device->run->softmax(device, logits);
        device->run->read(device, logits, rows + done * classifier->shape.classes);
        done += count;
    }
    return job_check(job, error) && device_check(device, error);
}
