/* The learnt bias by which T5's and MPNet's attention knows how far a key is from its query. A
 * model stores it for buckets of distances; Attention.relative_bias needs a column for each
 * distance. */
#pragma once

#include "tensor/arena.h"
#include "util/json.h"

/* `config` is the model's config.json. */
size_t relative_bias_buckets(Json *config);
/* `by_bucket` has a row of `heads` values for each bucket. An encoder is bidirectional. The result
 * is absent if the arena has run out of memory. */
Tensor relative_bias_new(TensorArena *arena, Json *config, const float *by_bucket, size_t heads,
                         bool bidirectional);
