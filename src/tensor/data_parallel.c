#include "tensor/data_parallel.h"

#include "tensor/cpu/cpu.h"

size_t device_worker_count(Device *device)
{
    size_t count = 1;
    while (device_worker(device, count))
        count++;
    return count;
}

Device *device_worker(Device *device, size_t worker)
{
    return device->ops->worker(device, worker);
}

void device_parallel(Device *device, size_t count, ThreadPoolWork *work, void *data)
{
    if (!device->is_gpu) {
        thread_pool_run(cpu_pool(device), count, work, data);
        return;
    }
    /* The workers' streams wait neither for the device's nor for each other. An error stays
     * recorded for the caller. */
    ThreadPool *pool = thread_pool_new(MIN(device_worker_count(device), MAX(count, 1)));
    device->ops->sync_error(device);
    thread_pool_run(pool, count, work, data);
    device->ops->sync_error(device);
    thread_pool_free(pool);
}
