/* Data parallelism: independent pieces of work, such as batches, side by side on one device. On the
 * CPU that is faster than sharing each operation, since no thread waits for another. A GPU works on
 * one piece while other threads prepare theirs.
 *
 * A worker is a thread with a device of its own; on a GPU, that is a stream. It can read the shared
 * device's tensors and packed weights, and write those that no other worker uses. */
#pragma once

#include "tensor/device.h"
#include "util/thread_pool.h"

size_t device_worker_count(Device *device);
/* A worker's device, which lasts until `device` is closed. */
Device *device_worker(Device *device, size_t worker);

/* As thread_pool_run(), whose `thread` is the worker's number. `work` must run its operations on
 * that worker's device. */
void device_parallel(Device *device, size_t count, ThreadPoolWork *work, void *data);
