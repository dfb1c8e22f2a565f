#include "tensor/data_parallel.h"

#include "tensor/cpu/cpu.h"

size_t device_worker_count(Device *device)
{
    return device->is_gpu ? 1 : thread_pool_size(cpu_pool(device));
}

Device *device_worker(Device *device, size_t worker)
{
    return device->is_gpu ? device : cpu_worker(device, worker);
}

void device_parallel(Device *device, size_t count, ThreadPoolWork *work, void *data)
{
    if (!device->is_gpu) {
        thread_pool_run(cpu_pool(device), count, work, data);
        return;
    }
    for (size_t index = 0; index < count; index++)
        work(index, 0, data);
}
