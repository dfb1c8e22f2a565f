#include "compute/devices.h"

#include "compute/cpu/cpu.h"

Device *device_open(size_t threads)
{
    return cpu_open(cpu_kernels(0), threads);
}
