/* The files of a LoRA adapter in PEFT's format, from a folder or built into the program. The
 * metadata of its weights records what it was tuned for, its prompt format and its training
 * traces. */
#pragma once

#include "hub/model_json.h"
#include "hub/safetensors.h"
#include "llm/prompts.h"
#include "util/text.h"

#define BUILT_IN_ADAPTER "built-in"
#define LARGE_BUILT_IN_ADAPTER "built-in-large" /* for summaries, on a larger model */

/* Whether an adapter's prompts were in its model's chat template. */
typedef enum {
    TUNED_UNKNOWN, /* another program tuned it */
    TUNED_WITH_TEMPLATE,
    TUNED_WITHOUT_TEMPLATE,
} AdapterChat;

typedef struct {
    Json *config;
    Safetensors *weights;
    bool is_built_in;
    const char *base;    /* the model that it adapts */
    char *name;          /* the base model and a digest of the weights */
    bool forecasts;      /* it was tuned for forecasts, and not for summaries */
    PromptFormat format; /* of the prompts that it was tuned on */
    AdapterChat chat;
    const char
        *summariser;   /* for forecasts: what summarised the histories in training, or "none" */
    size_t candidates; /* for forecasts: the choices of a question in training; 0 if unknown */
    /* For forecasts: it was tuned by an earlier release, whose questions have a letter for each
     * candidate, in the ranking's order. */
    bool answers_with_letters;
} AdapterFiles;

bool adapter_name_is_built_in(const char *name);
/* Whether the name is a built-in adapter's, or a folder with an adapter. */
bool adapter_exists(const char *name);
/* BUILT_IN_ADAPTER opens the one for summaries. */
AdapterFiles *adapter_files_open(const char *name, GError **error);
/* BUILT_IN_ADAPTER opens the one for `purpose`: "summaries", "search" or "goals". */
AdapterFiles *adapter_files_open_for(const char *name, const char *purpose, GError **error);
void adapter_files_free(AdapterFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AdapterFiles, adapter_files_free)

/* A short digest of a session's name and labels. The metadata "traces" lists those of the training
 * set. */
SmallString trace_fingerprint(const char *session, const Timeline *timeline);
/* Whether the session was in the adapter's training set. */
bool adapter_trained_on(const AdapterFiles *files, const char *session, const Timeline *timeline);
