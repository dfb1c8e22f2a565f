/* Opening a card, launching on it, and its faults. */
#include "compute/cuda/card.h"

#include "compute/cuda/module.h"

#include <stdio.h>

enum { ROWS_AT_ONCE = 8192, OLDEST_MAJOR = 8 }; /* the first with bfloat16 tensor cores */

bool card_fail(Card *card, const char *doing, const char *reason)
{
    if (card_works(card))
        (void)snprintf(card->fault.text, sizeof card->fault.text, "%.90s (%.100s)", reason, doing);
    return false;
}

bool card_accept(Card *card, const char *doing, cudaError_t status)
{
    return status == cudaSuccess ? card_works(card)
                                 : card_fail(card, doing, cudaGetErrorString(status));
}

void card_launch(Card *card, const char *name, void (*kernel)(void), Grid grid, void *arguments)
{
    if (card_works(card) && grid.x * grid.y * grid.z > 0)
        card_accept(card, name,
                    cudaLaunchKernel((const void *)kernel,
                                     (dim3){(unsigned)grid.x, (unsigned)grid.y, (unsigned)grid.z},
                                     (dim3){BLOCK, 1, 1}, &arguments, 0, card->stream));
}

static const char *fault(Device *device)
{
    Card *card = card_of(device);
    return card_accept(card, "waiting", cudaStreamSynchronize(card->stream)) ? NULL
                                                                             : card->fault.text;
}

static Words describe(Device *device)
{
    return card_of(device)->name;
}

/* A card with its table of operations. */
typedef struct {
    Card card;
    Operations operations;
} OpenCard;

static void close_card(Device *device)
{
    memory_close(card_of(device));
    free(device);
}

static bool identify(Card *card)
{
    int count = 0;
    int driver = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
        card->fault = (Words){"no NVIDIA driver is installed"};
        return false;
    }
    struct cudaDeviceProp properties;
    if (!card_accept(card, "looking for a GPU", status) ||
        !card_accept(card, "looking for a GPU", cudaGetDeviceProperties(&properties, 0)))
        return false;
    (void)snprintf(card->name.text, sizeof card->name.text,
                   "%.100s, %zu GB, compute capability %d.%d, driver for CUDA %d.%d",
                   properties.name, (properties.totalGlobalMem + (1U << 29)) >> 30,
                   properties.major, properties.minor, driver / 1000, driver % 1000 / 10);
    return properties.major >= OLDEST_MAJOR ||
           card_fail(card, card->name.text, "actlex needs compute capability 8.0 or later");
}

static Device *open_card(Words *reason)
{
    OpenCard *open = must_have(malloc(sizeof(OpenCard)));
    *open = (OpenCard){{.device = {&open->operations, ROWS_AT_ONCE, true}},
                       {.fault = fault, .describe = describe, .close = close_card}};
    memory_operations(&open->operations);
    row_operations(&open->operations);
    product_operations(&open->operations);
    attention_operations(&open->operations);
    if (identify(&open->card) && memory_open(&open->card))
        return &open->card.device;
    *reason = open->card.fault;
    close_card(&open->card.device);
    return NULL;
}

__attribute__((visibility("default"))) const CudaModule actlex_cuda = {PACKAGE_VERSION, open_card};
