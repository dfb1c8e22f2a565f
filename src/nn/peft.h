/* The two files of a LoRA adapter, in the format of Hugging Face's PEFT library, for any network.
 * Read from an adapter only after adapter_check_config() and peft_check_modules() have passed.
 *
 * A is `rank` rows of `in` values. B is handled as its transpose, `rank` rows of `out` values,
 * which is the layout of Lora.b. */
#pragma once

#include "hub/model_json.h"
#include "hub/safetensors.h"
#include "util/text.h"

#define ADAPTER_CONFIG_FILE "adapter_config.json"
#define ADAPTER_WEIGHTS_FILE "adapter_model.safetensors"

/* Both are borrowed. Where an adapter is optional, `file` is NULL if there is none. */
typedef struct {
    Json *config;
    const Safetensors *file;
} PeftAdapter;

/* A dense layer that an adapter may change. */
typedef struct {
    SmallString name; /* in the model's own weights, without ".weight" */
    size_t in, out;
} PeftModule;

/* Fails if adapter_config.json asks for more than plain LoRA on unchanged base weights. */
bool adapter_check_config(Json *config, GError **error);
bool peft_has_module(const Safetensors *file, PeftModule module);
/* Fails unless the file has the matrices of exactly these modules (of PeftModule), of the
 * configured rank. */
bool peft_check_modules(PeftAdapter adapter, const GArray *modules, GError **error);

size_t peft_rank(PeftAdapter adapter);
/* Each module's output is scaled by alpha / rank. */
double peft_alpha(PeftAdapter adapter);
/* The caller frees these. */
float *peft_read_a(PeftAdapter adapter, PeftModule module);
float *peft_read_b(PeftAdapter adapter, PeftModule module);

/* What an adapter adds to one dense layer's weights: scale * B · A, in PEFT's layout. */
typedef struct {
    float *a, *b; /* NULL if the adapter is absent or leaves the layer unchanged */
    size_t rank, in;
    float scale;
} PeftUpdate;

PeftUpdate peft_read_update(PeftAdapter adapter, PeftModule module);
void peft_update_clear(PeftUpdate *update);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PeftUpdate, peft_update_clear)
/* Adds the update to `weights`, which are `rows` of the layer's rows from `first` on. */
void peft_merge(const PeftUpdate *update, size_t first, size_t rows, float *weights);

/* The text of adapter_config.json, which the caller frees. `target_modules` holds char *. */
char *peft_config_text(const char *task_type, const char *base, size_t rank, double alpha,
                       const GPtrArray *target_modules);

/* A weights file that is being written. Values are rounded to bfloat16. */
typedef struct {
    GString *header; /* a JSON object that is still open */
    GString *data;
    size_t rank;
} PeftWriter;

/* `metadata` is keys and values in turn, and then NULL. */
PeftWriter peft_writer_new(size_t rank, const char *const *metadata);
/* The rows of `b` are `b_stride` values apart. */
void peft_writer_add(PeftWriter writer, PeftModule module, const float *a, const float *b,
                     size_t b_stride);
/* Frees the writer. The caller unrefs the file. */
GBytes *peft_writer_finish(PeftWriter writer);
