#include "tensor/cuda/cublas.h"

#include <dlfcn.h>

#define SPELT(name) #name
#define EXPANDED(name) SPELT(name)
#define FIND(library, name) ((__typeof__(name) *)dlsym(library, EXPANDED(name)))

const char *cublas_load(Cublas *cublas)
{
    void *library = dlopen("libcublas.so." EXPANDED(CUBLAS_VER_MAJOR), RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return dlerror();
    *cublas = (Cublas){FIND(library, cublasCreate), FIND(library, cublasDestroy),
                       FIND(library, cublasSetStream), FIND(library, cublasGemmEx),
                       FIND(library, cublasGetStatusString)};
    return cublas->create && cublas->destroy && cublas->set_stream && cublas->multiply &&
                   cublas->explain
               ? NULL
               : "the library is too old";
}
