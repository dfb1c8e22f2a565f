/* cuBLAS, loaded when it is first needed. Merely loading it takes over 200 MB, which a machine with
 * no driver should not pay to find that out. */
#pragma once

#include "util/compat.h"

#include <cublas_v2.h>

typedef struct {
    __typeof__(cublasCreate) *create;
    __typeof__(cublasDestroy) *destroy;
    __typeof__(cublasSetStream) *set_stream;
    __typeof__(cublasGemmEx) *multiply;
    __typeof__(cublasGetStatusString) *explain;
} Cublas;

/* Returns NULL, or else why it cannot be had. */
const char *cublas_load(Cublas *cublas);
