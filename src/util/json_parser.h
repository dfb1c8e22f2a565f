/* Builds trees of Json from text that arrives in pieces, with YAJL. Comments are allowed.
 *
 * Nodes come from an arena, so a value costs no allocation of its own. A caller that streams is
 * shown each top-level value and each item of an array as it ends, and may have it dropped, which
 * frees its memory at once. */
#pragma once

#include "util/json.h"

enum { JSON_WATCHED_DEPTH = 8 }; /* the callbacks hear of no value that lies this deep */

typedef enum {
    JSON_KEEP,
    JSON_DROP,
    JSON_EXTRACT, /* drop it, and leave a placeholder in its array: see json_was_extracted() */
    JSON_STOP,    /* stop the parser */
} JsonVerdict;

typedef struct {
    size_t max_depth;
    size_t max_values; /* held at one time */
    bool repairs_text; /* an escaped NUL or a lone surrogate becomes U+FFFD */
    /* Both callbacks, or neither. `depth` is the number of containers around the value. */
    void (*on_start)(JsonType type, size_t depth, void *data);
    JsonVerdict (*on_end)(const Json *value, size_t depth, void *data);
    void *data;
} JsonOptions;

typedef enum { JSON_WITHIN_LIMITS, JSON_TOO_DEEP, JSON_TOO_MANY_VALUES } JsonExcess;

typedef struct JsonParser JsonParser;

JsonParser *json_parser_new(JsonOptions options);
void json_parser_free(JsonParser *parser);
/* The handle to give the text to, with yajl_parse(). The parser owns it. */
struct yajl_handle_t *json_parser_yajl(const JsonParser *parser);
/* How many arrays and objects are open. */
size_t json_parser_depth(const JsonParser *parser);
/* The limit that stopped the parser, if one did. */
JsonExcess json_parser_excess(const JsonParser *parser);

/* Whether an item of an array is the placeholder, of type JSON_NULL, that JSON_EXTRACT leaves. */
bool json_was_extracted(const Json *item);

/* json_parse() with other limits, and for a text that need not end in NUL. */
Json *json_parse_with(const char *text, size_t length, JsonOptions options);
