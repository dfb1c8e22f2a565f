/* A safetensors file. It is mapped, so only the rows that are asked for are read. */
#pragma once

#include "util/error.h"

typedef struct Safetensors Safetensors;

/* One of its tensors, as a matrix; a vector is one row. It lasts as long as the file is open. */
typedef struct {
    const char *bytes;
    enum { SAFETENSORS_F32, SAFETENSORS_F16, SAFETENSORS_BF16 } type;
    size_t rows, columns;
} TensorView;

Safetensors *safetensors_open(const char *path, GError **error);
/* `path` names them in an error. */
Safetensors *safetensors_from_bytes(GBytes *whole, const char *path, GError **error);
void safetensors_close(Safetensors *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Safetensors, safetensors_close)

bool safetensors_has(const Safetensors *file, const char *name);
size_t safetensors_count(const Safetensors *file);
/* A text of its metadata. */
const char *safetensors_metadata(const Safetensors *file, const char *key, const char *fallback);
/* Fails unless it holds floats of this shape, and lies within the file. */
bool safetensors_find(const Safetensors *file, const char *name, size_t rows, size_t columns,
                      TensorView *view, GError **error);
/* Adds enough of the file to a checksum to tell it from another training of the same model. */
void safetensors_fingerprint(const Safetensors *file, GChecksum *checksum);

void tensor_view_read(TensorView view, size_t first, size_t rows, float *cells);
/* For a tensor of an opened file: takes it out of our memory until it is read again. */
void tensor_view_evict(TensorView view);
