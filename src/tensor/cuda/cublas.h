/* The few functions of cuBLAS that the back end calls, loaded with dlopen() when they are first
 * needed. Merely loading cuBLAS takes over 200 MB, which a machine without a driver should not pay.
 */
#pragma once

#include "util/compat.h"

#include <cublas_v2.h>

typedef struct {
    __typeof__(cublasCreate) *create;
    __typeof__(cublasDestroy) *destroy;
    __typeof__(cublasSetStream) *set_stream;
    __typeof__(cublasGemmEx) *multiply;
    __typeof__(cublasGetStatusString) *status_string;
} Cublas;

/* Fills in `cublas` and returns NULL, or else returns why it cannot be loaded. */
const char *cublas_load(Cublas *cublas);
