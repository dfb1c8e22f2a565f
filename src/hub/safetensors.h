/* Reads the safetensors format: a JSON header followed by raw tensors. The file is memory-mapped,
 * so opening is cheap and only the rows that are read cost memory. Open a file, find its tensors
 * by name, read them, and close it. */
#pragma once

#include "util/error.h"

typedef struct Safetensors Safetensors;

/* One tensor, as a matrix; a vector is one row. Valid while its file is open. */
typedef struct {
    const char *bytes;
    enum { SAFETENSORS_F32, SAFETENSORS_F16, SAFETENSORS_BF16 } type;
    size_t rows, columns;
} TensorView;

Safetensors *safetensors_open(const char *path, GError **error);
/* Reads a file that is already in memory. `path` names it in errors. */
Safetensors *safetensors_from_bytes(GBytes *whole, const char *path, GError **error);
void safetensors_close(Safetensors *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Safetensors, safetensors_close)

bool safetensors_has(const Safetensors *file, const char *name);
size_t safetensors_count(const Safetensors *file);
/* A string from the header's "__metadata__". */
const char *safetensors_metadata(const Safetensors *file, const char *key, const char *fallback);
/* Fails unless the named tensor holds floats of this shape and lies within the file. */
bool safetensors_find(const Safetensors *file, const char *name, size_t rows, size_t columns,
                      TensorView *view, GError **error);
/* Adds evenly spaced samples of the weights to `checksum`: enough to tell two trainings of a model
 * apart. */
void safetensors_fingerprint(const Safetensors *file, GChecksum *checksum);

/* Converts `rows` rows, from row `first`, to floats. */
void tensor_view_read(TensorView view, size_t first, size_t rows, float *elements);
/* Drops the tensor's pages from memory until they are read again. Only for a file from
 * safetensors_open(). */
void tensor_view_evict(TensorView view);
