#include "tensor/device_select.h"

#include "tensor/cpu/cpu.h"
#include "tensor/selftest.h"
#include "util/module.h"

#include <stdatomic.h>

/* The module that $ACTLEX_CUDA_MODULE names, or else the program's own. */
static const CudaModule *load_module(GError **error)
{
    const char *named = g_getenv("ACTLEX_CUDA_MODULE");
    g_autofree char *path =
        named && *named ? g_canonicalize_filename(named, NULL) : module_find(CUDA_MODULE_FILE);
    if (path)
        return module_load(path, CUDA_MODULE_SYMBOL, error);
    fail_as(error, ERROR_NO_DATA, "this actlex was built without CUDA");
    return NULL;
}

/* The module, if its GPU passes the quick self-test against the CPU. A pass is remembered, but not
 * a failure: a GPU that was full may be free later. Asking for a `description` always repeats the
 * test. */
static const CudaModule *tested_module(FixedMessage *description, GError **error)
{
    static atomic_bool passed;
    const CudaModule *module = load_module(error);
    if (!module || (passed && !description))
        return module;
    FixedMessage reason;
    g_autoptr(Device) gpu = module->open(1, &reason);
    if (!gpu) {
        fail(error, "%s", reason.text);
        return NULL;
    }
    g_autoptr(Device) cpu = cpu_open(cpu_kernels(0), 1);
    for (size_t i = 0; i < SELFTEST_QUICK_CASES; i++) {
        if (!selftest_compare(selftest_case(i), cpu, gpu, &reason)) {
            fail(error, "%s failed its check against the CPU (%s)", gpu->ops->describe(gpu).text,
                 reason.text);
            return NULL;
        }
    }
    if (description)
        *description = gpu->ops->describe(gpu);
    passed = true;
    return module;
}

char *gpu_report(void)
{
    FixedMessage description;
    g_autoptr(GError) error = NULL;
    return tested_module(&description, &error)
               ? g_strdup_printf("%s; every operation agrees with the CPU", description.text)
               : g_strconcat("none in use: ", error->message, NULL);
}

bool device_select(Job *job, double flops, DeviceSpec *spec, GError **error)
{
    DeviceChoice choice = job_device(job);
    *spec = (DeviceSpec){NULL, job_threads(job)};
    if (choice == DEVICE_CPU || (choice == DEVICE_AUTO && flops < GPU_MIN_FLOPS))
        return true;
    g_autoptr(GError) reason = NULL;
    spec->gpu = tested_module(NULL, &reason);
    if (spec->gpu)
        return true;
    if (choice == DEVICE_CUDA)
        return fail(error, "--device cuda: %s\n  --device cpu computes without a GPU",
                    reason->message);
    if (!error_is(reason, ERROR_NO_DATA))
        job_note(job, "computing on the CPU: %s", reason->message);
    job_set_device(job, DEVICE_CPU);
    return true;
}

Device *device_open(DeviceSpec spec, GError **error)
{
    FixedMessage reason;
    Device *device =
        spec.gpu ? spec.gpu->open(spec.threads, &reason) : cpu_open(cpu_kernels(0), spec.threads);
    if (!device)
        fail_as(error, ERROR_GPU, "the GPU failed: %s", reason.text);
    return device;
}

Device *device_select_and_open(Job *job, double flops, GError **error)
{
    DeviceSpec spec;
    return device_select(job, flops, &spec, error) ? device_open(spec, error) : NULL;
}

bool device_check(Device *device, GError **error)
{
    const char *reason = device->ops->sync_error(device);
    return !reason || fail_as(error, ERROR_GPU, "the GPU failed: %s", reason);
}

bool device_fail_out_of_memory(Device *device, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *rest = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return device_check(device, error) &&
           fail_as(error, device->is_gpu ? ERROR_GPU : ERROR_FAILED,
                   "there is not enough %smemory %s", device->is_gpu ? "GPU " : "", rest);
}
