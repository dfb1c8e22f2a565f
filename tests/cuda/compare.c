/* Compares the CUDA back end with the CPU's on every case, and prints TAP. It is linked once with
 * the real runtime and once with the emulated one. */
#include "compute/comparison.h"
#include "compute/cpu/cpu.h"
#include "compute/cuda/module.h"

#include <stdio.h>

int main(void)
{
    Words words;
    Device *card = actlex_cuda.open(&words);
    if (!card) {
        printf("1..1\nok 1 comparison on a card # SKIP %s\n", words.text);
        return 0;
    }
    printf("# %s\n", card->run->describe(card).text);
    Device *cpu = cpu_open(cpu_kernels(0), 1);
    size_t count = 0;
    size_t failed = 0;
    for (; case_at(count); count++) {
        bool agrees = case_agrees(case_at(count), cpu, card, &words);
        printf("%s %zu %s\n", agrees ? "ok" : "not ok", count + 1,
               agrees ? case_at(count)->name : words.text);
        (void)fflush(stdout);
        failed += !agrees;
    }
    printf("1..%zu\n", count);
    device_close(card);
    device_close(cpu);
    return failed > 0;
}
