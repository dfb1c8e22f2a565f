/* An adapter's folder, or the adapter that is built into the program. What `tune` knew of it is in
 * its weights' metadata. */
#pragma once

#include "hub/model_json.h"
#include "hub/safetensors.h"
#include "llm/prompts.h"
#include "util/text.h"

#define BUILT_IN_ADAPTER "built-in"

typedef struct {
    Json *config;
    Safetensors *weights;
    const char *base; /* the model that it adapts */
    char *name;       /* that, and a digest of the weights */
    bool forecasts;   /* as opposed to summarising */
    PromptFormat format;
} AdapterFiles;

/* Whether the name is BUILT_IN_ADAPTER, or a folder with an adapter. */
bool adapter_exists(const char *name);
AdapterFiles *adapter_files_open(const char *name, GError **error);
void adapter_files_free(AdapterFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AdapterFiles, adapter_files_free)

/* Stands for a trace in the remark "traces", which lists those that an adapter has learnt from. */
SmallString trace_fingerprint(const char *session, const Timeline *timeline);
bool adapter_trained_on(const AdapterFiles *files, const char *session, const Timeline *timeline);
