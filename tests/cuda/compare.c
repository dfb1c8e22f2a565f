/* Compares the CUDA back end with the CPU's on every case, and prints TAP. It is linked once with
 * the real runtime and once with the emulated one. */
#include "tensor/cpu/cpu.h"
#include "tensor/cuda/module.h"
#include "tensor/selftest.h"

#include <stdio.h>

int main(void)
{
    FixedMessage words;
    Device *card = actlex_cuda.open(&words);
    if (!card) {
        printf("1..1\nok 1 comparison on a card # SKIP %s\n", words.text);
        return 0;
    }
    printf("# %s\n", card->ops->describe(card).text);
    Device *cpu = cpu_open(cpu_kernels(0), 1);
    size_t count = 0;
    size_t failed = 0;
    for (; selftest_case(count); count++) {
        bool agrees = selftest_compare(selftest_case(count), cpu, card, &words);
        printf("%s %zu %s\n", agrees ? "ok" : "not ok", count + 1,
               agrees ? selftest_case(count)->name : words.text);
        (void)fflush(stdout);
        failed += !agrees;
    }
    printf("1..%zu\n", count);
    device_close(card);
    device_close(cpu);
    return failed > 0;
}
