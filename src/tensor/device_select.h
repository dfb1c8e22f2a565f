/* Chooses between the CPU and a GPU, and opens the device. Call device_select() once, and then
 * device_open() on each thread that needs a device of its own.
 *
 * The choice depends on the job's setting and the size of the work, never on timing or the number
 * of threads, so one command on one machine always chooses alike. The first choice of a GPU loads
 * the CUDA module and runs its self-test, which takes a second or two. */
#pragma once

#include "tensor/cuda/module.h"
#include "util/job.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_close)

/* Floating-point operations that take one CPU core some ten seconds, and so repay starting a GPU.
 */
#define GPU_MIN_FLOPS 5e11

/* Which device to open. */
typedef struct {
    const CudaModule *gpu; /* NULL for the CPU */
    size_t threads;
} DeviceSpec;

/* Chooses a device for `flops` floating-point operations. A GPU is chosen only if it passes its
 * self-test. If none is usable, this fails when the job demands one (DEVICE_CUDA); with DEVICE_AUTO
 * the job gets a note that says why, and keeps to the CPU from then on. */
bool device_select(Job *job, double flops, DeviceSpec *spec, GError **error);
/* Any thread may call this. The caller frees the result with device_close(). */
Device *device_open(DeviceSpec spec, GError **error);
Device *device_select_and_open(Job *job, double flops, GError **error);

/* Waits for the device, and fails with ERROR_GPU if it has stopped working. */
bool device_check(Device *device, GError **error);
/* Sets `error` to "there is not enough memory " and the formatted text, and returns false. For a
 * GPU the code is ERROR_GPU, so that the caller may try again on the CPU. */
bool device_fail_out_of_memory(Device *device, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Describes the GPU and its self-test, or says why no GPU is usable. The caller frees the text. */
char *gpu_report(void);
