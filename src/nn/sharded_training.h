/* Data-parallel training on the CPU. Each batch is cut into shards, the device's workers (see
 * tensor/data_parallel.h) take the shards' gradients side by side, and those are summed in order. A
 * small network gains nothing from sharing each operation among threads, but does from this.
 *
 * The number of shards depends only on the work, so the number of threads changes no result. */
#pragma once

#include "nn/trainer.h"

/* How many shards suit a batch of so many tokens, for a network with so many weights. With 1, call
 * train_network() instead. */
size_t shard_count(const Device *device, size_t batch_tokens, size_t weights);

/* As train_network(), from new weights. `replicas` has the same network and training set on each
 * worker's device. They are given the model's weights in place of their own, and can only be freed
 * afterwards. Each shard but the first takes memory for a gradient. */
bool train_network_in_shards(const Trainable *model, const Trainable *replicas, size_t shards,
                             const TrainConfig *config, LossCallback callback, const Job *job,
                             GError **error);
