/* Fills a network's packed weights from its files, merging a LoRA adapter into them on the way. A
 * loader first allocates all its matrices and lists them, and then calls pack_matrices(), which
 * works on several at once. That takes little longer than reading the files from memory. */
#pragma once

#include "nn/peft.h"
#include "tensor/device.h"
#include "util/job.h"

enum { MAX_MATRIX_PARTS = 3 };

/* The rows of `packed` are those of the parts in turn, such as queries, keys and values. */
typedef struct {
    PackedWeights packed;
    size_t part_count;
    TensorView parts[MAX_MATRIX_PARTS];
    SmallString names[MAX_MATRIX_PARTS]; /* as PeftModule.name */
} MatrixSource;

/* `matrices` holds MatrixSource. `adapter` is optional. `job` may be NULL; otherwise it advances by
 * each matrix's number of weights, and cancelling it leaves the rest unwritten. */
void pack_matrices(Device *device, const GArray *matrices, PeftAdapter adapter, Job *job);
