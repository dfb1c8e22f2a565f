/* What sentence-transformers does around an encoder's network, as its files in the model's folder
 * say: prompts, the longest input and pooling. A model without those files is pooled by the mean.
 */
#pragma once

#include "hub/cache.h"

typedef struct {
    size_t max_tokens;     /* of an input; SIZE_MAX if only the network limits it */
    bool pools_cls;        /* CLS pooling: use the first token, and not the mean of all */
    bool lowercases;       /* lower-case the text before tokenizing */
    char *query_prompt;    /* prefixed to search queries; may be empty */
    char *document_prompt; /* prefixed to every other text; may be empty */
} SentenceEncoderConfig;

/* Fetches sentence-transformers' files. The model's config.json must be cached already. Fails with
 * ERROR_NO_MODEL if the model's pooling cannot be determined. */
bool encoder_config_fetch(const char *model, FetchPolicy policy, Job *job, GError **error);

/* Fails if the files ask for something that is not implemented. `config` must be zeroed, and is
 * released with encoder_config_clear() either way. */
bool encoder_config_read(const char *folder, SentenceEncoderConfig *config, GError **error);
void encoder_config_clear(SentenceEncoderConfig *config);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SentenceEncoderConfig, encoder_config_clear)
