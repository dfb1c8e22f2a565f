/* Reads the JSON files of a pretrained model (config.json, tokenizer.json and so on), with errors
 * that say how to repair the model. The caller frees each tree with json_free(). */
#pragma once

#include "util/json.h"

/* `path` names the text in an error. */
Json *model_json_parse(const char *text, const char *path, GError **error);
Json *model_json_read(const char *folder, const char *name, GError **error);
/* Like model_json_read(), but a missing file reads as an empty object. */
Json *model_json_read_optional(const char *folder, const char *name, GError **error);

/* The first class in a config.json's `architectures`, or "" if it names none. */
const char *model_architecture(const Json *config);

/* Sets `error` to what is wrong with any file of a model, and how to repair it. Returns false. */
bool model_file_damaged(const char *path, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
