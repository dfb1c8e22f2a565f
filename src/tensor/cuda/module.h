/* What actlex-cuda.so offers. It is all that the program knows of CUDA. */
#pragma once

#include "tensor/device.h"

#define CUDA_MODULE_FILE "actlex-cuda.so"
#define CUDA_MODULE_SYMBOL "actlex_cuda"

typedef struct {
    const char *version; /* of the program that it was built with; it stays the first member */
    /* The first card that CUDA_VISIBLE_DEVICES leaves, with a stream of its own, so that several
     * can work on it side by side. Otherwise NULL, with the reason. */
    Device *(*open)(FixedMessage *reason);
} CudaModule;

extern const CudaModule actlex_cuda;
