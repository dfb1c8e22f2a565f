#include "nn/relative_bias.h"

#include <math.h>

enum { MAX_BIAS_DISTANCE = 4096 }; /* the furthest distance with a relative bias of its own */

size_t relative_bias_buckets(Json *config)
{
    return MAX(json_count_at(config, "relative_attention_num_buckets", 32), 4);
}

/* Which bucket holds a key that is `distance` positions before its query. Near distances have a
 * bucket each, and far ones share buckets on a logarithmic scale. Bidirectional attention gives
 * half of its buckets to the keys after the query. */
static size_t bucket_of(Json *config, bool bidirectional, int distance)
{
    size_t each_way = relative_bias_buckets(config) / (bidirectional ? 2 : 1);
    size_t size = (size_t)(bidirectional ? abs(distance) : MAX(distance, 0));
    size_t exact = each_way / 2;
    size_t bucket = size;
    if (size >= exact) {
        double furthest = json_number_at(config, "relative_attention_max_distance", 128);
        double fraction = log((double)size / (double)exact) / log(furthest / (double)exact);
        double shared_buckets = (double)(each_way - exact);
        bucket =
            exact + (size_t)fmax(fmin(fraction * shared_buckets + 1e-6, shared_buckets - 1), 0);
    }
    return bucket + (bidirectional && distance < 0 ? each_way : 0);
}

Tensor relative_bias_new(TensorArena *arena, Json *config, const float *by_bucket, size_t heads,
                         bool bidirectional)
{
    size_t max_distance =
        MIN(json_count_at(config, "relative_attention_max_distance", 128), MAX_BIAS_DISTANCE);
    Tensor bias = arena_tensor(arena, heads, 2 * max_distance + 1);
    if (!bias.storage)
        return bias;
    g_autofree float *data = g_new(float, tensor_size(bias));
    for (size_t column = 0; column < bias.columns; column++) {
        size_t bucket = bucket_of(config, bidirectional, (int)column - (int)max_distance);
        for (size_t head = 0; head < heads; head++)
            data[head * bias.columns + column] = by_bucket[bucket * heads + head];
    }
    arena->device->ops->write(arena->device, bias, data);
    return bias;
}
