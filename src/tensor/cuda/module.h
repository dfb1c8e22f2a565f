/* The interface of actlex-cuda.so, the CUDA back end. The program loads it with dlopen() when it
 * wants a GPU (device_select.c), and so runs on machines that have no CUDA. */
#pragma once

#include "tensor/device.h"

#define CUDA_MODULE_FILE "actlex-cuda.so"
#define CUDA_MODULE_SYMBOL "actlex_cuda"

typedef struct {
    const char *version; /* of the actlex that built it; must stay the first member */
    /* Opens the first GPU that CUDA_VISIBLE_DEVICES leaves. Each device has its own stream, so
     * several can use the GPU at once. It has at most `threads` workers. On failure, returns NULL
     * and fills in `reason`. */
    Device *(*open)(size_t threads, FixedMessage *reason);
} CudaModule;

extern const CudaModule actlex_cuda;
