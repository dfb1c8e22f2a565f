#include "tests/support/gpu.h"

#include "tensor/device_select.h"

static void forget_gpu(void *data G_GNUC_UNUSED)
{
    g_unsetenv("ACTLEX_CUDA_MODULE");
}

static bool use_module(const char *module)
{
    if (!g_file_test(module, G_FILE_TEST_EXISTS)) {
        skip_test("built without CUDA");
        return false;
    }
    g_test_queue_destroy(forget_gpu, NULL);
    return g_setenv("ACTLEX_CUDA_MODULE", module, true);
}

bool use_emulated_gpu(void)
{
    return use_module(BUILD_FOLDER "/tests/emulated-cuda.so");
}

bool use_real_gpu(void)
{
    if (!use_module(BUILD_FOLDER "/" CUDA_MODULE_FILE))
        return false;
    const char *report = kept(gpu_report());
    assert_lacks(report, "failed its check");
    bool usable = !g_str_has_prefix(report, "none");
    if (!usable)
        skip_test("comparison on a GPU: there is none");
    return usable;
}
