/* The card's memory, and copies to and from it. */
#include "compute/cuda/card.h"

enum { STAGING_BYTES = 8 << 20 };

bool memory_open(Card *card)
{
    return card_accept(card, "starting",
                       cudaStreamCreateWithFlags(&card->stream, cudaStreamNonBlocking)) &&
           card_accept(card, "starting", cudaMallocHost((void **)&card->staging, STAGING_BYTES));
}

static bool finish(Card *card)
{
    card->staged = 0;
    return card_accept(card, "waiting", cudaStreamSynchronize(card->stream));
}

static void release(Device *device, Storage *storage)
{
    finish(card_of(device));
    cudaFree(storage);
}

void memory_close(Card *card)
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
    card_accept(card_of(device), "measuring memory", cudaMemGetInfo(&available, &total));
    return MAX(available, RESERVE_BYTES) - RESERVE_BYTES;
}

static void clear(Device *device, Tensor tensor)
{
    Card *card = card_of(device);
    if (card_works(card) && tensor_cells(tensor) > 0)
        card_accept(card, "clearing",
                    cudaMemsetAsync(cells_of(tensor), 0, tensor_cells(tensor) * sizeof(float),
                                    card->stream));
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
        card_accept(card_of(device), "allocating", status);
    all.storage = status == cudaSuccess ? memory : NULL;
    if (all.storage)
        clear(device, all);
    return all.storage;
}

float *card_scratch(Card *card, size_t cells)
{
    if (cells > card->scratch_cells && card_works(card)) {
        release(&card->device, (Storage *)card->scratch);
        void *memory = NULL;
        card->scratch_cells = cells + cells / 4;
        if (card->scratch_cells > free_bytes(&card->device) / sizeof(float))
            card->scratch_cells = cells;
        cudaError_t status = cudaMalloc(&memory, card->scratch_cells * sizeof(float));
        card->scratch = status == cudaSuccess ? memory : NULL;
        card_accept(card, "allocating", status);
    }
    return card_works(card) ? card->scratch : NULL;
}

static bool transfer(Card *card, void *to, const void *from, size_t bytes, enum cudaMemcpyKind way)
{
    return card_works(card) &&
           card_accept(card, "copying", cudaMemcpyAsync(to, from, bytes, way, card->stream));
}

void card_copy(Card *card, float *to, const float *from, size_t cells)
{
    transfer(card, to, from, cells * sizeof(float), cudaMemcpyDeviceToDevice);
}

/* It waits only when the staging is full, so the host runs many steps ahead of the card. */
static void write_cells(Device *device, Tensor tensor, const void *cells)
{
    Card *card = card_of(device);
    size_t bytes = tensor_cells(tensor) * sizeof(float);
    for (size_t done = 0; done < bytes && card_works(card);) {
        if (card->staged == STAGING_BYTES)
            finish(card);
        size_t some = MIN(bytes - done, STAGING_BYTES - card->staged);
        transfer(card, (char *)cells_of(tensor) + done,
                 memcpy(card->staging + card->staged, (const char *)cells + done, some), some,
                 cudaMemcpyHostToDevice);
        card->staged += some;
        done += some;
    }
}

static void read_cells(Device *device, Tensor tensor, void *cells)
{
    Card *card = card_of(device);
    size_t bytes = tensor_cells(tensor) * sizeof(float);
    for (size_t done = 0; done < bytes; done += STAGING_BYTES) {
        size_t some = MIN(bytes - done, STAGING_BYTES);
        if (transfer(card, card->staging, (char *)cells_of(tensor) + done, some,
                     cudaMemcpyDeviceToHost) &&
            finish(card))
            memcpy((char *)cells + done, card->staging, some);
        else
            memset((char *)cells + done, 0xff, some);
    }
}

void memory_operations(Operations *operations)
{
    operations->allocate = allocate;
    operations->release = release;
    operations->write = write_cells;
    operations->read = read_cells;
    operations->clear = clear;
    operations->free_bytes = free_bytes;
}
