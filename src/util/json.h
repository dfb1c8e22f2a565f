/* A JSON value as a tree, built on YAJL. json_parse() reads a whole text; json_parser.h is for
 * readers that stream. Every accessor accepts NULL for a node, so that lookups can be chained. A
 * lookup by key scans the object's members. Strings and children belong to their tree. */
#pragma once

#include "util/error.h"

typedef enum { JSON_NULL, JSON_SCALAR, JSON_ARRAY, JSON_OBJECT } JsonType;
typedef enum { JSON_STRING, JSON_NUMBER, JSON_BOOLEAN } JsonScalarType;

typedef struct {
    JsonType type;
    JsonScalarType scalar_type; /* only if `type` is JSON_SCALAR */
    char *key;                  /* the member's name, inside an object */
    char *text; /* a scalar's string, or its number or boolean as written; otherwise NULL */
    /* Of Json: the children of an array or an object; otherwise NULL. Only `pdata` and `len` may
     * be used, since GLib did not allocate it. */
    GPtrArray *items;
} Json;

/* Returns NULL if the text is malformed or absurdly nested. The caller frees the tree. */
Json *json_parse(const char *text);
void json_free(Json *json);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Json, json_free)

/* Lenient accessors, for logs: a key matches in any letter case, and "12" is as good as 12. */
const Json *json_member(const Json *object, const char *key);
const Json *json_item(const Json *array, size_t index);
size_t json_length(const Json *array);
/* Any scalar's text; NULL if that is empty. */
const char *json_text(const Json *scalar);
/* NaN unless the scalar's text is a finite number. */
double json_number(const Json *scalar);

/* Strict accessors, for files and replies that follow a specification. A path is keys joined by
 * slashes, such as "model/vocab"; the empty path names the node itself. */
Json *json_at(const Json *node, const char *path);
/* An item of an array or a member of an object. Returns NULL past the last. */
Json *json_child(const Json *node, size_t index);
bool json_is(const Json *node, JsonType type);
/* Each of these returns `fallback` unless the path leads to a value of the right type. */
const char *json_string_at(const Json *node, const char *path, const char *fallback);
double json_number_at(const Json *node, const char *path, double fallback);
size_t json_count_at(const Json *node, const char *path, size_t fallback); /* 0 to INT32_MAX */
bool json_bool_at(const Json *node, const char *path, bool fallback);
/* A missing string counts as empty. */
bool json_string_equals(const Json *node, const char *path, const char *text);

/* Appends `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD. */
void json_append_string(GString *json, const char *text);
