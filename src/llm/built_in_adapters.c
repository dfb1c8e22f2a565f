#include "llm/built_in_adapters.h"

#include "nn/peft.h"

/* The weights are too large to go through the compiler as the other built-in files do. */
#define INCLUDE_ADAPTER(name)                                                                      \
    __asm__(".pushsection .rodata\n" #name "_config: .incbin \"adapters/" #name                    \
            "/" ADAPTER_CONFIG_FILE "\"\n"                                                         \
            ".byte 0\n" #name "_weights: .incbin \"adapters/" #name "/" ADAPTER_WEIGHTS_FILE       \
            "\"\n" #name "_end: .balign 8\n"                                                       \
            ".popsection");                                                                        \
    extern __attribute__((visibility("hidden"))) const char name##_config[], name##_weights[],     \
        name##_end[]

INCLUDE_ADAPTER(summaries);
INCLUDE_ADAPTER(summaries_large);
INCLUDE_ADAPTER(search);
INCLUDE_ADAPTER(goals);

static const BuiltInAdapter adapters[] = {
    {"summaries", summaries_config, summaries_weights, summaries_end},
    {"summaries_large", summaries_large_config, summaries_large_weights, summaries_large_end},
    {"search", search_config, search_weights, search_end},
    {"goals", goals_config, goals_weights, goals_end},
};

const BuiltInAdapter *built_in_adapter(const char *purpose)
{
    for (size_t i = 0; i < G_N_ELEMENTS(adapters); i++)
        if (g_str_equal(adapters[i].purpose, purpose))
            return &adapters[i];
    return NULL;
}
