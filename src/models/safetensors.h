/* A safetensors file. It is mapped, so only the rows that are asked for are read. */
#pragma once

#include "base/error.h"

typedef struct Safetensors Safetensors;

/* One of its tensors, as a matrix; a vector is one row. It lasts as long as the file is open. */
typedef struct {
    const char *bytes;
    enum { STORED_F32, STORED_F16, STORED_BF16 } type;
    size_t rows, columns;
} Stored;

Safetensors *safetensors_open(const char *path, GError **error);
/* `path` names them in an error. */
Safetensors *safetensors_of_bytes(GBytes *whole, const char *path, GError **error);
void safetensors_close(Safetensors *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Safetensors, safetensors_close)

bool safetensors_has(const Safetensors *file, const char *name);
size_t safetensors_count(const Safetensors *file);
/* A text of its metadata. */
const char *safetensors_remark(const Safetensors *file, const char *key, const char *otherwise);
/* Fails unless it holds floats of this shape, and lies within the file. */
bool safetensors_find(const Safetensors *file, const char *name, size_t rows, size_t columns,
                      Stored *stored, GError **error);
/* Adds enough of the file to a checksum to tell it from another training of the same model. */
void safetensors_sample(const Safetensors *file, GChecksum *checksum);

void stored_read(Stored stored, size_t first, size_t rows, float *cells);
/* For a tensor of an opened file: takes it out of our memory until it is read again. */
void stored_release(Stored stored);
