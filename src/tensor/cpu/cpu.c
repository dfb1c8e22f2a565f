/* Opening the CPU back end, choosing its kernel set, and its memory. */
#include "tensor/cpu/cpu.h"

#include "tensor/cpu/blas.h"
#include "tensor/cpu/cpu_device.h"

#include <math.h>
#include <stdio.h>

/* Few enough that one layer's output is still in the cache for the next layer. */
enum { MICRO_BATCH_ROWS = 256 };

/* calloc() leaves large blocks for the system to zero as they are first used, so the unused part of
 * a KV cache costs nothing. It does not align them, so the block's address is kept just before the
 * storage. */
static Storage *allocate(Device *device UNUSED, size_t elements)
{
    char *block = calloc(elements * sizeof(float) + CPU_ALIGNMENT, 1);
    if (!block)
        return NULL;
    char *storage = block + CPU_ALIGNMENT - (uintptr_t)block % CPU_ALIGNMENT;
    memcpy(storage - sizeof block, (void *)&block, sizeof block);
    return (Storage *)storage;
}

static void release(Device *device UNUSED, Storage *storage)
{
    char *block = NULL;
    if (storage)
        memcpy((void *)&block, (char *)storage - sizeof block, sizeof block);
    free(block);
}

static void write_tensor(Device *device UNUSED, Tensor tensor, const void *data)
{
    memcpy(floats(tensor), data, tensor_size(tensor) * sizeof(float));
}

static void read_tensor(Device *device UNUSED, Tensor tensor, void *data)
{
    memcpy(data, floats(tensor), tensor_size(tensor) * sizeof(float));
}

static void clear(Device *device UNUSED, Tensor tensor)
{
    memset(floats(tensor), 0, tensor_size(tensor) * sizeof(float));
}

void cpu_reserve_scratch(CpuDevice *cpu, size_t size)
{
    if (size <= cpu->scratch_size)
        return;
    cpu->scratch_size = chunk_size(size, 1, CPU_ALIGNMENT / sizeof(float));
    size_t bytes = cpu->scratch_size * thread_pool_size(cpu->pool) * sizeof(float);
    free(cpu->scratch);
    cpu->scratch = memset(abort_if_null(aligned_alloc(CPU_ALIGNMENT, bytes)), 0, bytes);
}

void cpu_reserve_quantized(CpuDevice *cpu, size_t size)
{
    if (size <= cpu->quantized_size)
        return;
    cpu->quantized_size = chunk_size(size, 1, CPU_ALIGNMENT / sizeof(float));
    free(cpu->quantized);
    cpu->quantized =
        abort_if_null(aligned_alloc(CPU_ALIGNMENT, cpu->quantized_size * sizeof(float)));
}

ThreadPool *cpu_pool(Device *device)
{
    return cpu_of(device)->pool;
}

/* A single-threaded device for each thread of the pool. */
static Device *worker(Device *device, size_t thread)
{
    CpuDevice *cpu = cpu_of(device);
    if (thread >= thread_pool_size(cpu->pool))
        return NULL;
    if (!cpu->workers[thread])
        cpu->workers[thread] = cpu_open(cpu->kernels, 1);
    return cpu->workers[thread];
}

/* The number after `key` near the start of a file of /proc or /sys; infinity if there is none. */
static double read_limit(const char *path, const char *key)
{
    char text[256] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        (void)fclose(file);
    }
    const char *found = strstr(text, key);
    double limit = found ? (double)strtoull(found + strlen(key), NULL, 10) : 0;
    return limit > 0 ? limit : INFINITY;
}

static uint64_t free_bytes(Device *device UNUSED)
{
    double available = 1024 * read_limit("/proc/meminfo", "MemAvailable:");
    double container_limit = read_limit("/sys/fs/cgroup/memory.max", "");
    return (uint64_t)fmin(fmin(available, container_limit), 0x1p62);
}

static const char *sync_error(Device *device UNUSED)
{
    return NULL;
}

static FixedMessage describe(Device *device)
{
    size_t threads = thread_pool_size(cpu_of(device)->pool);
    FixedMessage message;
    (void)snprintf(message.text, sizeof message.text,
                   "cpu, %zu thread%s; %s kernels; OpenBLAS with kernels for %s", threads,
                   threads == 1 ? "" : "s", kernels_of(device)->name, blas_core_name());
    return message;
}

static void close_cpu(Device *device)
{
    CpuDevice *cpu = cpu_of(device);
    for (size_t thread = 0; thread < thread_pool_size(cpu->pool); thread++)
        if (cpu->workers[thread])
            device_close(cpu->workers[thread]);
    free(cpu->workers);
    thread_pool_free(cpu->pool);
    free(cpu->quantized);
    free(cpu->scratch);
    free(cpu);
}

const CpuKernels *cpu_kernels(size_t index)
{
    const CpuKernels *usable[4] = {0};
    size_t count = 0;
#ifdef __x86_64__
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    if (avx512 && __builtin_cpu_supports("avx512vnni"))
        usable[count++] = &avx512_vnni_kernels;
    if (avx512)
        usable[count++] = &avx512_kernels;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        usable[count++] = &avx2_kernels;
#endif
    usable[count++] = &portable_kernels;
    return index < count ? usable[index] : NULL;
}

Device *cpu_open(const CpuKernels *kernels, size_t threads)
{
    CpuDevice *cpu = abort_if_null(malloc(sizeof(CpuDevice)));
    *cpu = (CpuDevice){.device = {.ops = &cpu->ops, .micro_batch_rows = MICRO_BATCH_ROWS},
                       .ops = {.allocate = allocate,
                               .release = release,
                               .write = write_tensor,
                               .read = read_tensor,
                               .clear = clear,
                               .free_bytes = free_bytes,
                               .sync_error = sync_error,
                               .describe = describe,
                               .worker = worker,
                               .close = close_cpu},
                       .kernels = kernels,
                       .pool = thread_pool_new(threads),
                       .workers = abort_if_null(calloc(MAX(threads, 1), sizeof(Device *)))};
    cpu_add_attention_ops(&cpu->ops);
    cpu_add_linear_ops(&cpu->ops);
    cpu_add_packed_ops(&cpu->ops);
    cpu_add_row_ops(&cpu->ops);
    return &cpu->device;
}
