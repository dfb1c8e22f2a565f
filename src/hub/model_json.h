/* A model's JSON files. A member is named by a path such as "model/vocab", and any node may be
 * NULL. */
#pragma once

#include "util/error.h"

#include <yajl/yajl_tree.h>

typedef struct yajl_val_s Json;

/* `path` names the text in an error. */
Json *model_json_parse(const char *text, const char *path, GError **error);
Json *model_json_read(const char *folder, const char *name, GError **error);
/* The same, except that a file that is not there reads as an empty object. */
Json *model_json_read_optional(const char *folder, const char *name, GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Json, yajl_tree_free)

/* NULL if there is none. */
Json *json_at(Json *node, const char *path);
/* These give `otherwise` if there is none of that type. */
const char *json_string_at(Json *node, const char *path, const char *fallback);
double json_number_at(Json *node, const char *path, double fallback);
size_t json_count_at(Json *node, const char *path, size_t fallback); /* below 2^31 */
bool json_bool_at(Json *node, const char *path, bool fallback);
bool json_string_equals(Json *node, const char *path, const char *text);

/* The items of an array, or the values of an object. Past the last there is NULL. */
Json *json_child(Json *node, size_t index);

/* The first class in a config.json's `architectures`, or "" if it names none. */
const char *model_architecture(Json *config);

/* Appends `text` as a JSON string. */
void json_append_string(GString *json, const char *text);

/* Fails, saying what is wrong with a file and how to get it again. */
bool model_file_damaged(const char *path, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
