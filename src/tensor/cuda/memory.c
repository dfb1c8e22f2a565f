/* The card's memory, and copies to and from it. */
#include "tensor/cuda/cuda_device.h"

enum { STAGING_BYTES = 8 << 20 };

bool memory_open(CudaDevice *card)
{
    return cuda_check(card, "starting",
                      cudaStreamCreateWithFlags(&card->stream, cudaStreamNonBlocking)) &&
           cuda_check(card, "starting", cudaMallocHost((void **)&card->staging, STAGING_BYTES));
}

static bool finish(CudaDevice *card)
{
    card->staged = 0;
    return cuda_check(card, "waiting", cudaStreamSynchronize(card->stream));
}

static void release(Device *device, Storage *storage)
{
    finish(cuda_of(device));
    cudaFree(storage);
}

void memory_close(CudaDevice *card)
{
    if (!card->stream)
        return;
    release(&card->device, (Storage *)card->scratch);
    if (card->blas)
        card->cublas.destroy(card->blas);
    cudaFreeHost(card->staging);
    cudaStreamDestroy(card->stream);
}

static uint64_t free_bytes(Device *device)
{
    size_t available = 0;
    size_t total = 0;
    cuda_check(cuda_of(device), "measuring memory", cudaMemGetInfo(&available, &total));
    return MAX(available, RESERVE_BYTES) - RESERVE_BYTES;
}

static void clear(Device *device, Tensor tensor)
{
    CudaDevice *card = cuda_of(device);
    if (cuda_ok(card) && tensor_size(tensor) > 0)
        cuda_check(
            card, "clearing",
            cudaMemsetAsync(data_of(tensor), 0, tensor_size(tensor) * sizeof(float), card->stream));
}

/* A lack of room is no fault: the caller may ask for less. */
static Storage *allocate(Device *device, size_t cells)
{
    Tensor all = {NULL, 0, 1, MAX(cells, 1)};
    if (all.columns > free_bytes(device) / sizeof(float))
        return NULL;
    void *memory = NULL;
    cudaError_t status = cudaMalloc(&memory, all.columns * sizeof(float));
    if (status == cudaErrorMemoryAllocation)
        (void)cudaGetLastError(); /* or else cuBLAS would take it for its own */
    else
        cuda_check(cuda_of(device), "allocating", status);
    all.storage = status == cudaSuccess ? memory : NULL;
    if (all.storage)
        clear(device, all);
    return all.storage;
}

float *cuda_scratch(CudaDevice *card, size_t cells)
{
    if (cells > card->scratch_size && cuda_ok(card)) {
        release(&card->device, (Storage *)card->scratch);
        void *memory = NULL;
        card->scratch_size = cells + cells / 4;
        if (card->scratch_size > free_bytes(&card->device) / sizeof(float))
            card->scratch_size = cells;
        cudaError_t status = cudaMalloc(&memory, card->scratch_size * sizeof(float));
        card->scratch = status == cudaSuccess ? memory : NULL;
        cuda_check(card, "allocating", status);
    }
    return cuda_ok(card) ? card->scratch : NULL;
}

static bool transfer(CudaDevice *card, void *to, const void *from, size_t bytes,
                     enum cudaMemcpyKind way)
{
    return cuda_ok(card) &&
           cuda_check(card, "copying", cudaMemcpyAsync(to, from, bytes, way, card->stream));
}

void cuda_copy(CudaDevice *card, float *to, const float *from, size_t cells)
{
    transfer(card, to, from, cells * sizeof(float), cudaMemcpyDeviceToDevice);
}

/* It waits only when the staging is full, so the host runs many steps ahead of the card. */
static void write_cells(Device *device, Tensor tensor, const void *cells)
{
    CudaDevice *card = cuda_of(device);
    size_t bytes = tensor_size(tensor) * sizeof(float);
    for (size_t done = 0; done < bytes && cuda_ok(card);) {
        if (card->staged == STAGING_BYTES)
            finish(card);
        size_t some = MIN(bytes - done, STAGING_BYTES - card->staged);
        transfer(card, (char *)data_of(tensor) + done,
                 memcpy(card->staging + card->staged, (const char *)cells + done, some), some,
                 cudaMemcpyHostToDevice);
        card->staged += some;
        done += some;
    }
}

static void read_cells(Device *device, Tensor tensor, void *cells)
{
    CudaDevice *card = cuda_of(device);
    size_t bytes = tensor_size(tensor) * sizeof(float);
    for (size_t done = 0; done < bytes; done += STAGING_BYTES) {
        size_t some = MIN(bytes - done, STAGING_BYTES);
        if (transfer(card, card->staging, (char *)data_of(tensor) + done, some,
                     cudaMemcpyDeviceToHost) &&
            finish(card))
            memcpy((char *)cells + done, card->staging, some);
        else
            memset((char *)cells + done, 0xff, some);
    }
}

void memory_operations(BackendOps *operations)
{
    operations->allocate = allocate;
    operations->release = release;
    operations->write = write_cells;
    operations->read = read_cells;
    operations->clear = clear;
    operations->free_bytes = free_bytes;
}
