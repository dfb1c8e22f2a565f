/* Chooses where work is done. The choice rests on the job's setting and on the size of the work,
 * never on a clock or on the threads, so one command on one machine always chooses alike. */
#pragma once

#include "tensor/cuda/module.h"
#include "util/job.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_close)

/* Floating-point operations that take a processor's core some ten seconds, and so repay the second
 * or two that it takes to start a card. */
#define GPU_MIN_FLOPS 5e11

typedef struct {
    const CudaModule *gpu; /* NULL for the CPU */
    size_t threads;        /* of the CPU */
} DeviceSpec;

/* For so many floating-point operations. A card is given only if it has passed its check. If the
 * job insists on one that cannot be had, this fails; if it would merely have gained, the job is
 * told why and keeps to the CPU from then on. */
bool device_select(Job *job, double work, DeviceSpec *venue, GError **error);
/* Any thread may call this. The caller closes the device. */
Device *device_open(DeviceSpec venue, GError **error);
/* Both at once. */
Device *device_select_and_open(Job *job, double work, GError **error);

/* Fails with ERROR_GPU if the device has stopped working. */
bool device_check(Device *device, GError **error);
/* Fails for want of memory, with ERROR_GPU if it is a card's. The message goes on from "there is
 * not enough memory". */
bool device_fail_out_of_memory(Device *device, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The card and the result of its check, or why there is none. The caller frees it. */
char *gpu_report(void);
