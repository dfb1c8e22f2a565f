/* libFuzzer's way in. FUZZ_TARGET names the target. */
#include "tests/fuzz/targets.h"

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const FuzzTarget *target = fuzz_targets;
    while (target->name && g_strcmp0(target->name, g_getenv("FUZZ_TARGET")) != 0)
        target++;
    if (!target->name)
        g_error("FUZZ_TARGET names no target");
    target->run((const char *)bytes, size);
    return 0;
}
