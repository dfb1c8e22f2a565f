#include "tests/support/gpu.h"

static void forget_gpu(void *data G_GNUC_UNUSED)
{
    g_unsetenv("ACTLEX_CUDA_MODULE");
}

bool use_emulated_gpu(void)
{
    const char *module = BUILD_FOLDER "/tests/emulated-cuda.so";
    if (!g_file_test(module, G_FILE_TEST_EXISTS)) {
        skip_test("built without CUDA");
        return false;
    }
    g_test_queue_destroy(forget_gpu, NULL);
    return g_setenv("ACTLEX_CUDA_MODULE", module, true);
}
