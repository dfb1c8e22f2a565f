#include "nn/weight_packing.h"

#include "tensor/data_parallel.h"

enum { CPU_CHUNK_ROWS = 64 }; /* few enough to stay in the cache until they are packed */

typedef struct {
    Device *device;
    const GArray *matrices;
    PeftAdapter adapter;
    Job *job;
} Packing;

/* Reads and merges up to `chunk_rows` rows at a time, and packs them whenever `chunk` is full. */
static void pack_matrix(size_t index, size_t worker, void *data)
{
    const Packing *packing = data;
    if (packing->job && job_cancelled(packing->job))
        return;
    const MatrixSource *matrix = &g_array_index(packing->matrices, MatrixSource, index);
    PackedWeights packed = matrix->packed;
    Device *device = device_worker(packing->device, worker);
    size_t chunk_rows = packed.has_backward || device->is_gpu ? packed.rows : CPU_CHUNK_ROWS;
    g_autofree float *chunk = g_new(float, chunk_rows *packed.columns);
    size_t written = 0;
    size_t held = 0;
    for (size_t i = 0; i < matrix->part_count; i++) {
        TensorView part = matrix->parts[i];
        g_auto(PeftUpdate) update = peft_read_update(
            packing->adapter, (PeftModule){matrix->names[i], part.columns, part.rows});
        for (size_t done = 0; done < part.rows;) {
            size_t rows = MIN(part.rows - done, chunk_rows - held);
            tensor_view_read(part, done, rows, chunk + held * packed.columns);
            peft_merge(&update, done, rows, chunk + held * packed.columns);
            done += rows;
            held += rows;
            if (held == chunk_rows || written + held == packed.rows) {
                device->ops->write_packed(device, packed, written, held, chunk);
                written += held;
                held = 0;
            }
        }
        tensor_view_evict(part);
    }
    if (packing->job)
        job_advance(packing->job, packed.rows * packed.columns);
}

void pack_matrices(Device *device, const GArray *matrices, PeftAdapter adapter, Job *job)
{
    device_parallel(device, matrices->len, pack_matrix, &(Packing){device, matrices, adapter, job});
}
