/* Opening a GPU, launching kernels on it, and recording its errors. */
#include "tensor/cuda/cuda_device.h"

#include "tensor/cuda/module.h"

#include <stdio.h>

enum {
    MICRO_BATCH_ROWS = 8192,
    MIN_COMPUTE_MAJOR = 8
}; /* 8.0 is the first compute capability with bfloat16 tensor cores */

bool cuda_fail(CudaDevice *gpu, const char *activity, const char *reason)
{
    if (cuda_ok(gpu))
        (void)snprintf(gpu->error.text, sizeof gpu->error.text, "%.90s (%.100s)", reason, activity);
    return false;
}

bool cuda_check(CudaDevice *gpu, const char *activity, cudaError_t status)
{
    return status == cudaSuccess ? cuda_ok(gpu)
                                 : cuda_fail(gpu, activity, cudaGetErrorString(status));
}

bool cuda_flush(CudaDevice *gpu)
{
    return cuda_ok(gpu) &&
           cuda_check(gpu, "launching", launch_queue_flush(&gpu->queue, gpu->stream));
}

void cuda_end_step(CudaDevice *gpu)
{
    if (cuda_ok(gpu))
        cuda_check(gpu, "launching", launch_queue_flush_as_graph(&gpu->queue, gpu->stream));
}

void cuda_launch(CudaDevice *gpu, void (*kernel)(void), LaunchGrid grid, const void *arguments,
                 size_t size)
{
    if (grid.x * grid.y == 0 || (gpu->queue.count == MAX_QUEUED_LAUNCHES && !cuda_flush(gpu)))
        return;
    Launch *launch = &gpu->queue.launches[gpu->queue.count++];
    launch->kernel = kernel;
    launch->grid = (dim3){(unsigned)grid.x, (unsigned)grid.y, 1};
    memcpy(&launch->arguments, arguments, size);
}

static const char *sync_error(Device *device)
{
    CudaDevice *gpu = cuda_of(device);
    for (size_t i = 0; i < gpu->worker_count && gpu->workers[i]; i++)
        if (!cuda_synchronise(cuda_of(gpu->workers[i])) && cuda_ok(gpu))
            gpu->error = cuda_of(gpu->workers[i])->error;
    return cuda_ok(gpu) ? NULL : gpu->error.text;
}

/* If the GPU has no room for another worker, it makes do with those that it has. */
static Device *worker(Device *device, size_t index)
{
    CudaDevice *gpu = cuda_of(device);
    if (index < gpu->worker_count && !gpu->workers[index]) {
        gpu->workers[index] = actlex_cuda.open(1, &(FixedMessage){""});
        if (!gpu->workers[index]) {
            gpu->worker_count = index;
            (void)cudaGetLastError(); /* or cuBLAS would report it as its own */
        }
    }
    return index < gpu->worker_count ? gpu->workers[index] : NULL;
}

static FixedMessage describe(Device *device)
{
    return cuda_of(device)->name;
}

static void close_gpu(Device *device)
{
    CudaDevice *gpu = cuda_of(device);
    for (size_t i = 1; i < gpu->worker_count && gpu->workers[i]; i++)
        close_gpu(gpu->workers[i]);
    cuda_close_stream(gpu);
    free(device);
}

/* Names the first GPU, and checks that it is usable. */
static bool identify(CudaDevice *gpu)
{
    int count = 0;
    int driver = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
        gpu->error = (FixedMessage){"no NVIDIA driver is installed"};
        return false;
    }
    struct cudaDeviceProp properties;
    if (!cuda_check(gpu, "looking for a GPU", status) ||
        !cuda_check(gpu, "looking for a GPU", cudaGetDeviceProperties(&properties, 0)))
        return false;
    (void)snprintf(gpu->name.text, sizeof gpu->name.text,
                   "%.100s, %zu GB, compute capability %d.%d, driver for CUDA %d.%d",
                   properties.name, (properties.totalGlobalMem + (1U << 29)) >> 30,
                   properties.major, properties.minor, driver / 1000, driver % 1000 / 10);
    return properties.major >= MIN_COMPUTE_MAJOR ||
           cuda_fail(gpu, gpu->name.text, "actlex needs compute capability 8.0 or later");
}

static Device *open_gpu(size_t threads, FixedMessage *reason)
{
    CudaDevice *gpu = abort_if_null(malloc(sizeof(CudaDevice)));
    *gpu = (CudaDevice){
        .device = {.ops = &gpu->ops, .micro_batch_rows = MICRO_BATCH_ROWS, .is_gpu = true},
        .ops = {.sync_error = sync_error,
                .describe = describe,
                .worker = worker,
                .close = close_gpu},
        .workers = {&gpu->device},
        .worker_count = MIN(MAX(threads, 1), MAX_WORKERS)};
    cuda_add_memory_ops(&gpu->ops);
    cuda_add_row_ops(&gpu->ops);
    cuda_add_gemm_ops(&gpu->ops);
    cuda_add_packed_ops(&gpu->ops);
    cuda_add_attention_ops(&gpu->ops);
    if (identify(gpu) && cuda_open_stream(gpu))
        return &gpu->device;
    *reason = gpu->error;
    close_gpu(&gpu->device);
    return NULL;
}

__attribute__((visibility("default"))) const CudaModule actlex_cuda = {PACKAGE_VERSION, open_gpu};
