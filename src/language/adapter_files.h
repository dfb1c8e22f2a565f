/* An adapter's folder, or the adapter that is built into the program. What `tune` knew of it is in
 * its weights' metadata. */
#pragma once

#include "base/text.h"
#include "language/account.h"
#include "models/json_file.h"
#include "models/safetensors.h"

#define BUILT_IN_ADAPTER "built-in"

typedef struct {
    Config *config;
    Safetensors *weights;
    const char *base; /* the model that it adapts */
    char *name;       /* that, and a digest of the weights */
    bool forecasts;   /* as opposed to summarising */
    Manner manner;
} AdapterFiles;

/* Whether the name is BUILT_IN_ADAPTER, or a folder with an adapter. */
bool adapter_exists(const char *name);
AdapterFiles *adapter_files_open(const char *name, GError **error);
void adapter_files_free(AdapterFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AdapterFiles, adapter_files_free)

/* Stands for a trace in the remark "traces", which lists those that an adapter has learnt from. */
Short trace_mark(const char *session, const Timeline *timeline);
bool adapter_has_learnt(const AdapterFiles *files, const char *session, const Timeline *timeline);
