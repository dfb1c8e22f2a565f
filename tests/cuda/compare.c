/* Compares the CUDA back end with the CPU's on every case, and prints TAP. It is linked once with
 * the real runtime and once with the emulated one. */
#include "tensor/cpu/cpu.h"
#include "tensor/cuda/module.h"
#include "tensor/selftest.h"

#include <stdio.h>

int main(void)
{
    FixedMessage message;
    Device *gpu = actlex_cuda.open(1, &message);
    if (!gpu) {
        printf("1..1\nok 1 comparison on a GPU # SKIP %s\n", message.text);
        return 0;
    }
    printf("# %s\n", gpu->ops->describe(gpu).text);
    Device *cpu = cpu_open(cpu_kernels(0), 1);
    size_t count = 0;
    size_t failed = 0;
    for (; selftest_case(count); count++) {
        bool agrees = selftest_compare(selftest_case(count), cpu, gpu, &message);
        printf("%s %zu %s\n", agrees ? "ok" : "not ok", count + 1,
               agrees ? selftest_case(count)->name : message.text);
        (void)fflush(stdout);
        failed += !agrees;
    }
    printf("1..%zu\n", count);
    device_close(gpu);
    device_close(cpu);
    return failed > 0;
}
