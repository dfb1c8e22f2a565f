/* A model's JSON files. A member is named by a path such as "model/vocab", and any node may be
 * NULL. */
#pragma once

#include "base/error.h"

#include <yajl/yajl_tree.h>

typedef struct yajl_val_s Config;

/* `path` names the text in an error. */
Config *config_parse(const char *text, const char *path, GError **error);
Config *config_read(const char *folder, const char *name, GError **error);
/* The same, except that a file that is not there reads as an empty object. */
Config *config_read_optional(const char *folder, const char *name, GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, yajl_tree_free)

/* NULL if there is none. */
Config *config_at(Config *node, const char *path);
/* These give `otherwise` if there is none of that type. */
const char *config_text(Config *node, const char *path, const char *otherwise);
double config_number(Config *node, const char *path, double otherwise);
size_t config_count(Config *node, const char *path, size_t otherwise); /* below 2^31 */
bool config_flag(Config *node, const char *path, bool otherwise);
bool config_says(Config *node, const char *path, const char *text);

/* The items of an array, or the values of an object. Past the last there is NULL. */
Config *config_item(Config *node, size_t index);

/* The first class in a config.json's `architectures`, or "" if it names none. */
const char *config_architecture(Config *config);

/* Appends `text` as a JSON string. */
void json_append_text(GString *json, const char *text);

/* Fails, saying what is wrong with a file and how to get it again. */
bool model_file_damaged(const char *path, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
