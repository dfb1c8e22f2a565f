/* The GPU's memory, and copies to and from it. */
#include "tensor/cuda/cuda_device.h"

enum {
    STAGING_BYTES = 8 << 20,
    /* Up to this size a kernel copies from the host. It starts sooner than the copy engine, and can
     * be part of a graph. */
    MAX_KERNEL_COPY_BYTES = 64 << 10,
};

bool cuda_open_stream(CudaDevice *gpu)
{
    return cuda_check(gpu, "starting",
                      cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking)) &&
           cuda_check(gpu, "starting", cudaMallocHost((void **)&gpu->staging, STAGING_BYTES)) &&
           cuda_check(gpu, "starting", cudaMalloc((void **)&gpu->split_k, sizeof(SplitKMemory))) &&
           cuda_check(gpu, "starting",
                      cudaMemsetAsync(gpu->split_k, 0, sizeof(SplitKMemory), gpu->stream));
}

bool cuda_synchronise(CudaDevice *gpu)
{
    cuda_flush(gpu);
    gpu->staged = 0;
    return cuda_check(gpu, "waiting", cudaStreamSynchronize(gpu->stream));
}

static void release(Device *device, Storage *storage)
{
    cuda_synchronise(cuda_of(device));
    cudaFree(storage);
}

void cuda_close_stream(CudaDevice *gpu)
{
    if (!gpu->stream)
        return;
    release(&gpu->device, (Storage *)gpu->scratch);
    cudaFree(gpu->split_k);
    launch_queue_clear(&gpu->queue);
    if (gpu->blas)
        gpu->cublas.destroy(gpu->blas);
    cudaFreeHost(gpu->staging);
    cudaStreamDestroy(gpu->stream);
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
    CudaDevice *gpu = cuda_of(device);
    if (tensor_size(tensor) > 0 && cuda_flush(gpu))
        cuda_check(
            gpu, "clearing",
            cudaMemsetAsync(data_of(tensor), 0, tensor_size(tensor) * sizeof(float), gpu->stream));
}

/* Running out of memory is not a sticky error, since the caller may ask for less. */
static Storage *allocate(Device *device, size_t elements)
{
    Tensor all = {NULL, 0, 1, MAX(elements, 1)};
    if (all.columns > free_bytes(device) / sizeof(float))
        return NULL;
    void *memory = NULL;
    cudaError_t status = cudaMalloc(&memory, all.columns * sizeof(float));
    if (status == cudaErrorMemoryAllocation)
        (void)cudaGetLastError(); /* clear the error, or cuBLAS would report it as its own */
    else
        cuda_check(cuda_of(device), "allocating", status);
    all.storage = status == cudaSuccess ? memory : NULL;
    if (all.storage)
        clear(device, all);
    return all.storage;
}

float *cuda_scratch(CudaDevice *gpu, size_t elements)
{
    gpu->rounded_input = NULL;
    if (elements > gpu->scratch_size && cuda_ok(gpu)) {
        release(&gpu->device, (Storage *)gpu->scratch);
        void *memory = NULL;
        gpu->scratch_size = elements + elements / 4;
        if (gpu->scratch_size > free_bytes(&gpu->device) / sizeof(float))
            gpu->scratch_size = elements;
        cudaError_t status = cudaMalloc(&memory, gpu->scratch_size * sizeof(float));
        gpu->scratch = status == cudaSuccess ? memory : NULL;
        cuda_check(gpu, "allocating", status);
    }
    return cuda_ok(gpu) ? gpu->scratch : NULL;
}

static bool transfer(CudaDevice *gpu, void *to, const void *from, size_t bytes,
                     enum cudaMemcpyKind direction)
{
    return cuda_flush(gpu) &&
           cuda_check(gpu, "copying", cudaMemcpyAsync(to, from, bytes, direction, gpu->stream));
}

void cuda_copy(CudaDevice *gpu, float *to, const float *from, size_t elements)
{
    transfer(gpu, to, from, elements * sizeof(float), cudaMemcpyDeviceToDevice);
}

/* Waits only when the staging memory is full, so the host can run many steps ahead of the GPU. */
static void write_tensor(Device *device, Tensor tensor, const void *data)
{
    CudaDevice *gpu = cuda_of(device);
    size_t bytes = tensor_size(tensor) * sizeof(float);
    for (size_t done = 0; done < bytes && cuda_ok(gpu);) {
        if (gpu->staged == STAGING_BYTES)
            cuda_synchronise(gpu);
        size_t chunk = MIN(bytes - done, STAGING_BYTES - gpu->staged);
        void *to = (char *)data_of(tensor) + done;
        const void *from = memcpy(gpu->staging + gpu->staged, (const char *)data + done, chunk);
        size_t elements = chunk / sizeof(float);
        if (chunk <= MAX_KERNEL_COPY_BYTES)
            launch_copy_kernel(gpu, THREADS(elements), (CopyArgs){from, to, elements});
        else
            transfer(gpu, to, from, chunk, cudaMemcpyHostToDevice);
        gpu->staged += chunk;
        done += chunk;
    }
}

/* After a failure it gives NaNs. */
static void read_tensor(Device *device, Tensor tensor, void *data)
{
    CudaDevice *gpu = cuda_of(device);
    size_t bytes = tensor_size(tensor) * sizeof(float);
    for (size_t done = 0; done < bytes; done += STAGING_BYTES) {
        size_t chunk = MIN(bytes - done, STAGING_BYTES);
        if (transfer(gpu, gpu->staging, (char *)data_of(tensor) + done, chunk,
                     cudaMemcpyDeviceToHost) &&
            cuda_synchronise(gpu))
            memcpy((char *)data + done, gpu->staging, chunk);
        else
            memset((char *)data + done, 0xff, chunk);
    }
}

void cuda_add_memory_ops(BackendOps *ops)
{
    ops->allocate = allocate;
    ops->release = release;
    ops->write = write_tensor;
    ops->read = read_tensor;
    ops->clear = clear;
    ops->free_bytes = free_bytes;
}
