/* A model's weights: one safetensors file, or several that an index lists. */
#pragma once

#include "models/safetensors.h"

#define SINGLE_SHARD "model.safetensors"
#define SHARD_INDEX "model.safetensors.index.json"

typedef GPtrArray Shards; /* of Safetensors */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shards, g_ptr_array_unref)

/* The names of the files, by the folder's index if it has one. The caller frees them. */
char **shard_names(const char *folder, GError **error);
Shards *shards_open(const char *folder, GError **error);

bool shards_have(const Shards *shards, const char *name);
/* As safetensors_find(). */
bool shards_find(const Shards *shards, const char *name, size_t rows, size_t columns,
                 Stored *stored, GError **error);
