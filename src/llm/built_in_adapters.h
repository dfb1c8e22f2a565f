/* The LoRA adapters that are built into the program, from the source tree's folder `adapters`. */
#pragma once

typedef struct {
    const char *purpose;       /* the name of its folder */
    const char *config;        /* the text of adapter_config.json */
    const char *weights, *end; /* the bytes of adapter_model.safetensors */
} BuiltInAdapter;

/* `purpose` is "summaries", "summaries_large", "search" or "goals"; NULL for any other. */
const BuiltInAdapter *built_in_adapter(const char *purpose);
