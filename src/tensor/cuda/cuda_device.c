/* Opening a card, launching on it, and its faults. */
#include "tensor/cuda/cuda_device.h"

#include "tensor/cuda/module.h"

#include <stdio.h>

enum { ROWS_AT_ONCE = 8192, OLDEST_MAJOR = 8 }; /* the first with bfloat16 tensor cores */

bool cuda_fail(CudaDevice *card, const char *doing, const char *reason)
{
    if (cuda_ok(card))
        (void)snprintf(card->error.text, sizeof card->error.text, "%.90s (%.100s)", reason, doing);
    return false;
}

bool cuda_check(CudaDevice *card, const char *doing, cudaError_t status)
{
    return status == cudaSuccess ? cuda_ok(card)
                                 : cuda_fail(card, doing, cudaGetErrorString(status));
}

void cuda_launch(CudaDevice *card, const char *name, void (*kernel)(void), LaunchGrid grid,
                 void *arguments)
{
    if (cuda_ok(card) && grid.x * grid.y * grid.z > 0)
        cuda_check(card, name,
                   cudaLaunchKernel((const void *)kernel,
                                    (dim3){(unsigned)grid.x, (unsigned)grid.y, (unsigned)grid.z},
                                    (dim3){BLOCK, 1, 1}, &arguments, 0, card->stream));
}

static const char *fault(Device *device)
{
    CudaDevice *card = cuda_of(device);
    return cuda_check(card, "waiting", cudaStreamSynchronize(card->stream)) ? NULL
                                                                            : card->error.text;
}

static FixedMessage describe(Device *device)
{
    return cuda_of(device)->name;
}

/* A card with its table of operations. */
typedef struct {
    CudaDevice card;
    BackendOps operations;
} OpenCard;

static void close_card(Device *device)
{
    memory_close(cuda_of(device));
    free(device);
}

static bool identify(CudaDevice *card)
{
    int count = 0;
    int driver = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
        card->error = (FixedMessage){"no NVIDIA driver is installed"};
        return false;
    }
    struct cudaDeviceProp properties;
    if (!cuda_check(card, "looking for a GPU", status) ||
        !cuda_check(card, "looking for a GPU", cudaGetDeviceProperties(&properties, 0)))
        return false;
    (void)snprintf(card->name.text, sizeof card->name.text,
                   "%.100s, %zu GB, compute capability %d.%d, driver for CUDA %d.%d",
                   properties.name, (properties.totalGlobalMem + (1U << 29)) >> 30,
                   properties.major, properties.minor, driver / 1000, driver % 1000 / 10);
    return properties.major >= OLDEST_MAJOR ||
           cuda_fail(card, card->name.text, "actlex needs compute capability 8.0 or later");
}

static Device *open_card(FixedMessage *reason)
{
    OpenCard *open = abort_if_null(malloc(sizeof(OpenCard)));
    *open = (OpenCard){{.device = {&open->operations, ROWS_AT_ONCE, true}},
                       {.sync_error = fault, .describe = describe, .close = close_card}};
    memory_operations(&open->operations);
    row_operations(&open->operations);
    product_operations(&open->operations);
    attention_operations(&open->operations);
    if (identify(&open->card) && memory_open(&open->card))
        return &open->card.device;
    *reason = open->card.error;
    close_card(&open->card.device);
    return NULL;
}

__attribute__((visibility("default"))) const CudaModule actlex_cuda = {PACKAGE_VERSION, open_card};
