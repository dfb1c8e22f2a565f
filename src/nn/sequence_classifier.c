#include "nn/sequence_classifier.h"

struct SequenceClassifier {
    SequenceClassifierConfig config;
    TensorArena *arena;
    Weights *weights;
    size_t capacity; /* of a micro-batch, in tokens and also in sequences */
    Gather embed_symbols;
    Linear project_codes; /* only if `code_width` is not 0 */
    Gather add_positions;
    Transformer *encoder;
    MeanPool pool;
    Linear head;
    Tensor labels, d_tokens, d_pooled;
    struct {
        uint32_t *symbols, *positions; /* for each token */
        uint32_t *labels, *starts;     /* for each sequence; `starts` ends with the total */
    } host;                            /* the current micro-batch */
    const Sequences *training_set;
    const uint32_t *training_labels;
};

/* The order of the declarations is the layout of saved models. */
static void declare(SequenceClassifier *classifier)
{
    Weights *weights = classifier->weights;
    TensorArena *arena = classifier->arena;
    SequenceClassifierConfig config = classifier->config;
    size_t width = config.encoder.width;
    size_t capacity = classifier->capacity;
    /* Adam's steps are all about one size, so embeddings that start this small are learnt far
     * sooner than PyTorch's, which start with a standard deviation of 1. */
    Initializer normal = {.stddev = 0.1F};
    Gather *embed = &classifier->embed_symbols;
    embed->indices = arena_tensor(arena, capacity, 1);
    if (config.code_width) {
        embed->table.value = arena_tensor(arena, config.vocab_size, config.code_width);
        embed->out = arena_tensor(arena, capacity, config.code_width);
        weights_declare_linear(weights, &classifier->project_codes, config.code_width, width);
        classifier->project_codes.out = arena_tensor(arena, capacity, width);
    } else {
        weights_declare(weights, &embed->table, config.vocab_size, width, normal);
        embed->out = arena_tensor(arena, capacity, width);
    }
    weights_declare(weights, &classifier->add_positions.table, config.max_positions, width, normal);
    classifier->add_positions.indices = arena_tensor(arena, capacity, 1);
    classifier->add_positions.add = true;
    classifier->encoder = transformer_new(weights, config.encoder, capacity, config.max_positions);
    weights_declare_linear(weights, &classifier->head, width, config.classes);
    classifier->pool.cu_seqlens = arena_tensor(arena, capacity + 1, 1);
    classifier->pool.out = arena_tensor(arena, capacity, width);
    classifier->head.out = arena_tensor(arena, capacity, config.classes);
    classifier->labels = arena_tensor(arena, capacity, 1);
    classifier->d_tokens = arena_tensor(arena, capacity, width);
    classifier->d_pooled = arena_tensor(arena, capacity, width);
    weights_allocate(weights);
}

SequenceClassifier *sequence_classifier_new(Device *device, SequenceClassifierConfig config,
                                            const float *codes, GError **error)
{
    size_t capacity = MAX(device->micro_batch_rows, config.max_positions);
    g_autoptr(SequenceClassifier) classifier = g_new(SequenceClassifier, 1);
    *classifier = (SequenceClassifier){.config = config,
                                       .arena = arena_new(device),
                                       .capacity = capacity,
                                       .host = {.symbols = g_new(uint32_t, capacity),
                                                .positions = g_new(uint32_t, capacity),
                                                .labels = g_new(uint32_t, capacity),
                                                .starts = g_new0(uint32_t, capacity + 1)}};
    classifier->weights = weights_new(classifier->arena);
    declare(classifier);
    if (!arena_check(classifier->arena, error))
        return NULL;
    if (config.code_width)
        device->ops->write(device, classifier->embed_symbols.table.value, codes);
    return g_steal_pointer(&classifier);
}

void sequence_classifier_free(SequenceClassifier *classifier)
{
    transformer_free(classifier->encoder);
    weights_free(classifier->weights);
    arena_free(classifier->arena);
    g_free(classifier->host.symbols);
    g_free(classifier->host.positions);
    g_free(classifier->host.labels);
    g_free(classifier->host.starts);
    g_free(classifier);
}

Weights *sequence_classifier_weights(SequenceClassifier *classifier)
{
    return classifier->weights;
}

/* Makes sequence `index` number `slot` of the micro-batch. False if there is no room for it. */
static bool stage_sequence(SequenceClassifier *classifier, size_t slot, const Sequences *sequences,
                           size_t index)
{
    uint32_t start = classifier->host.starts[slot];
    size_t length = sequence_length(sequences, index);
    if (slot == classifier->capacity || start + length > classifier->capacity)
        return false;
    for (uint32_t i = 0; i < length; i++) {
        classifier->host.symbols[start + i] = sequence_at(sequences, index)[i];
        classifier->host.positions[start + i] = i;
    }
    classifier->host.starts[slot + 1] = start + (uint32_t)length;
    return true;
}

/* The logits of the `count` staged sequences. */
static Tensor forward(SequenceClassifier *classifier, size_t count, const TrainBatch *batch)
{
    Device *device = classifier->arena->device;
    const uint32_t *starts = classifier->host.starts;
    Gather *embed = &classifier->embed_symbols;
    Gather *add_positions = &classifier->add_positions;
    MeanPool *pool = &classifier->pool;
    embed->indices.rows = embed->out.rows = add_positions->indices.rows = starts[count];
    pool->cu_seqlens.rows = count + 1;
    pool->out.rows = count;
    device->ops->write(device, embed->indices, classifier->host.symbols);
    device->ops->write(device, add_positions->indices, classifier->host.positions);
    device->ops->write(device, pool->cu_seqlens, starts);

    device->ops->gather(device, embed);
    add_positions->out = embed->out;
    if (classifier->config.code_width)
        add_positions->out = linear_forward(device, &classifier->project_codes, embed->out, batch);
    device->ops->gather(device, add_positions);
    pool->in = transformer_forward(classifier->encoder, add_positions->out, starts, count, batch);
    device->ops->mean_pool(device, pool);
    return linear_forward(device, &classifier->head, pool->out, batch);
}

static void backward(SequenceClassifier *classifier, Tensor d_logits)
{
    Device *device = classifier->arena->device;
    const BackendOps *ops = device->ops;
    Tensor d_pooled = tensor_first_rows(classifier->d_pooled, d_logits.rows);
    Tensor d_tokens = tensor_first_rows(classifier->d_tokens, classifier->pool.in.rows);
    ops->linear_backward(device, &classifier->head, d_logits, d_pooled, false);
    ops->mean_pool_backward(device, &classifier->pool, d_pooled, d_tokens);
    transformer_backward(classifier->encoder, d_tokens);
    ops->gather_backward(device, &classifier->add_positions, d_tokens);
    if (classifier->config.code_width)
        ops->linear_backward(device, &classifier->project_codes, d_tokens, (Tensor){0}, false);
    else
        ops->gather_backward(device, &classifier->embed_symbols, d_tokens);
}

/* Gradient accumulation over as many micro-batches as the batch needs. */
static double forward_backward(const TrainBatch *batch, void *network)
{
    SequenceClassifier *classifier = network;
    Device *device = classifier->arena->device;
    for (size_t done = 0; done < batch->count;) {
        size_t count = 0;
        while (done < batch->count &&
               stage_sequence(classifier, count, classifier->training_set, batch->examples[done]))
            classifier->host.labels[count++] = classifier->training_labels[batch->examples[done++]];
        CrossEntropy loss = {.logits = forward(classifier, count, batch),
                             .labels = tensor_first_rows(classifier->labels, count),
                             .loss = batch->loss,
                             .label_smoothing = (float)batch->config->label_smoothing,
                             .weight = 1 / (float)(batch->count + batch->others)};
        device->ops->write(device, loss.labels, classifier->host.labels);
        device->ops->cross_entropy(device, &loss);
        backward(classifier, loss.logits);
    }
    return 0;
}

Trainable sequence_classifier_trainable(SequenceClassifier *classifier, const Sequences *sequences,
                                        const uint32_t *labels)
{
    classifier->training_set = sequences;
    classifier->training_labels = labels;
    return (Trainable){classifier->weights, sequences->count, forward_backward, classifier};
}

bool sequence_classifier_predict(SequenceClassifier *classifier, const Sequences *sequences,
                                 bool as_probabilities, float *rows, const Job *job, GError **error)
{
    Device *device = classifier->arena->device;
    for (size_t done = 0; done < sequences->count && !job_cancelled(job);) {
        size_t count = 0;
        while (done + count < sequences->count &&
               stage_sequence(classifier, count, sequences, done + count))
            count++;
        Tensor logits = forward(classifier, count, NULL);
        if (as_probabilities)
            device->ops->softmax(device, logits);
        device->ops->read(device, logits, rows + done * classifier->config.classes);
        done += count;
    }
    return job_check(job, error) && device_check(device, error);
}
