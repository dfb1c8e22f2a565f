#include "nn/sharded_training.h"

#include "tensor/data_parallel.h"

enum {
    MAX_SHARDS = 8,
    SLICE = 4096,                  /* elements of the gradients that are summed at once */
    MIN_SHARD_TOKENS = 400,        /* so that summing the gradients takes little of the time */
    MAX_SHARDED_WEIGHTS = 2000000, /* larger layers are better shared among the threads */
};

typedef struct {
    Tensor gradient, loss;
    Random random;
    double returned_loss;
} Shard;

typedef struct {
    const Trainable *model, *replicas;
    Shard shards[MAX_SHARDS];
    size_t count;
    Tensor zero; /* an index */
    const TrainBatch *batch;
} ShardedNetwork;

size_t shard_count(const Device *device, size_t batch_tokens, size_t weights)
{
    if (device->is_gpu || weights > MAX_SHARDED_WEIGHTS)
        return 1;
    size_t shards = 1;
    while (shards < MAX_SHARDS && batch_tokens / (2 * shards) >= MIN_SHARD_TOKENS)
        shards *= 2;
    return shards;
}

static void run_shard(size_t index, size_t worker, void *data)
{
    ShardedNetwork *sharded = data;
    Shard *shard = &sharded->shards[index];
    const Trainable *replica = &sharded->replicas[worker];
    const TrainBatch *whole = sharded->batch;
    size_t first = index * whole->count / sharded->count;
    TrainBatch batch = *whole;
    batch.examples += first;
    batch.count = (index + 1) * whole->count / sharded->count - first;
    batch.others = whole->count - batch.count;
    batch.random = &shard->random;
    batch.loss = shard->loss;
    weights_bind(replica->weights,
                 (Parameter){sharded->model->weights->all.value, shard->gradient});
    shard->returned_loss = replica->forward_backward(&batch, replica->network);
}

/* Adds one row to another, and clears the first. */
static void move_into(const ShardedNetwork *sharded, Device *device, Tensor from, Tensor to)
{
    device->ops->gather(
        device, &(Gather){.table.value = from, .indices = sharded->zero, .out = to, .add = true});
    device->ops->clear(device, from);
}

static Tensor slice_of(Tensor row, size_t index)
{
    row.offset += index * SLICE;
    row.columns = MIN(row.columns - index * SLICE, SLICE);
    return row;
}

/* Moves a slice of the other shards' gradients into the first's. */
static void sum_slice(size_t index, size_t worker, void *data)
{
    const ShardedNetwork *sharded = data;
    for (size_t i = 1; i < sharded->count; i++)
        move_into(sharded, sharded->replicas[worker].weights->arena->device,
                  slice_of(sharded->shards[i].gradient, index),
                  slice_of(sharded->shards->gradient, index));
}

static double forward_backward(const TrainBatch *batch, void *network)
{
    ShardedNetwork *sharded = network;
    sharded->batch = batch;
    for (size_t i = 0; i < sharded->count; i++)
        sharded->shards[i].random = (Random){random_mix(random_below(batch->random, UINT32_MAX))};
    const Weights *weights = sharded->model->weights;
    Device *device = weights->arena->device;
    device_parallel(device, sharded->count, run_shard, sharded);
    device_parallel(device, ceil_div(weights->count, SLICE), sum_slice, sharded);
    double loss = 0;
    for (size_t i = 0; i < sharded->count; i++) {
        move_into(sharded, device, sharded->shards[i].loss, batch->loss);
        loss += sharded->shards[i].returned_loss;
    }
    return loss;
}

bool train_network_in_shards(const Trainable *model, const Trainable *replicas, size_t shards,
                             const TrainConfig *config, LossCallback callback, const Job *job,
                             GError **error)
{
    g_assert(shards <= MAX_SHARDS);
    Weights *weights = model->weights;
    g_autoptr(TensorArena) arena = arena_new(weights->arena->device);
    ShardedNetwork sharded = {
        .model = model, .replicas = replicas, .count = shards, .zero = arena_tensor(arena, 1, 1)};
    for (size_t i = 0; i < shards; i++) {
        sharded.shards[i].gradient =
            i == 0 ? weights->all.gradient : arena_tensor(arena, 1, weights->count);
        sharded.shards[i].loss = arena_tensor(arena, 1, 1);
    }
    Trainable whole = {weights, model->example_count, forward_backward, &sharded};
    return arena_check(arena, error) && train_network(&whole, config, true, callback, job, error);
}
