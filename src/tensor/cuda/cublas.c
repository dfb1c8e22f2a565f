#include "tensor/cuda/cublas.h"

#include <dlfcn.h>

#define STRINGIFY(name) #name
#define EXPANDED(name) STRINGIFY(name)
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
                   cublas->status_string
               ? NULL
               : "the library is too old";
}
