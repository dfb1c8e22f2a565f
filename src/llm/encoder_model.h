/* A sentence encoder's files, opened and checked but not yet on a device: what embedding
 * (encoder.h) and tuning (encoder_tuning.h) both start from. */
#pragma once

#include "hub/encoder_tokenizer.h"
#include "llm/adapter_files.h"
#include "llm/encoder_config.h"
#include "nn/bert.h"

#define ENCODER_WEIGHTS_FILE "model.safetensors"

typedef struct {
    Json *json; /* config.json */
    BertConfig network;
    SentenceEncoderConfig settings; /* whose `max_tokens` the network takes */
    EncoderTokenizer *tokenizer;
    char *weights_path;
    Safetensors *weights;
    AdapterFiles *adapter; /* NULL if there is none */
} EncoderModel;

/* The folder's config.json, if it is a supported encoder's. `name` starts an error's message. */
Json *encoder_model_read_config(const char *folder, const char *name, BertConfig *network,
                                GError **error);
/* Takes ownership of `adapter`, which may be NULL, even on failure. */
EncoderModel *encoder_model_open(const char *folder, AdapterFiles *adapter, GError **error);
void encoder_model_free(EncoderModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EncoderModel, encoder_model_free)

/* Its `file` is NULL if the model has no adapter. */
PeftAdapter encoder_model_adapter(const EncoderModel *model);

/* Tokenised texts, end to end. */
typedef struct {
    GArray *ids, *starts; /* of uint32_t, as in TokenBatch */
} PackedTexts;

PackedTexts packed_texts_new(void);
void packed_texts_clear(PackedTexts *texts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PackedTexts, packed_texts_clear)
/* Adds a text after its prompt, cut to the model's longest input. */
void packed_texts_add(PackedTexts texts, const EncoderModel *model, const char *prompt,
                      const char *text);
/* Valid until the next text is added. */
TokenBatch packed_texts_batch(PackedTexts texts);
