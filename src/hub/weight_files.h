/* A model's weights: one safetensors file, or several shards that an index lists. */
#pragma once

#include "hub/safetensors.h"

#define SINGLE_WEIGHT_FILE "model.safetensors"
#define WEIGHT_INDEX_FILE "model.safetensors.index.json"

typedef GPtrArray WeightFiles; /* of Safetensors */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WeightFiles, g_ptr_array_unref)

/* The names of the weight files, from the folder's index if it has one. Free them with
 * g_strfreev(). */
char **weight_file_names(const char *folder, GError **error);
WeightFiles *weight_files_open(const char *folder, GError **error);

bool weight_files_have(const WeightFiles *weight_files, const char *name);
/* Like safetensors_find(), in whichever file has the tensor. */
bool weight_files_find(const WeightFiles *weight_files, const char *name, size_t rows,
                       size_t columns, TensorView *view, GError **error);
