/* An arena of tensors, which are allocated one by one and freed together. Running out of memory is
 * sticky: allocate everything, and call arena_check() once before using any of the tensors. */
#pragma once

#include "tensor/device_select.h"

typedef struct {
    Device *device;      /* borrowed; must outlive the arena */
    GPtrArray *storages; /* of Storage */
    size_t requested;    /* 32-bit elements asked for so far, for the error message */
    bool failed;         /* an allocation failed, so it and all later ones have no storage */
} TensorArena;

TensorArena *arena_new(Device *device);
/* Also frees all the arena's tensors. */
void arena_free(TensorArena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TensorArena, arena_free)

/* A tensor of zeros. */
Tensor arena_tensor(TensorArena *arena, size_t rows, size_t columns);
/* Returns `shape` with its storage filled in. */
PackedWeights arena_packed(TensorArena *arena, PackedWeights shape);
/* Fails if any allocation has failed. */
bool arena_check(const TensorArena *arena, GError **error);
