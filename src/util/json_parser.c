#include "util/json_parser.h"

#include <yajl/yajl_parse.h>

enum { BLOCK_BYTES = 64 << 10, DEFAULT_MAX_DEPTH = 512 };

/* The arena is a stack of blocks. */
typedef struct Block {
    struct Block *older;
    size_t size;
    char bytes[];
} Block;

/* A state of the arena, to which it can be rolled back. */
typedef struct {
    Block *block;  /* the newest */
    size_t used;   /* of its bytes */
    size_t values; /* in all the blocks */
} Arena;

/* An array or object that has not ended. */
typedef struct {
    Json *node;
    size_t first_child; /* in JsonParser.children */
    Arena before;
} Container;

struct JsonParser {
    JsonOptions options;
    yajl_handle yajl;
    Arena arena;
    Container *open; /* the innermost last */
    size_t depth, open_capacity;
    const Json **children; /* of all the open containers; at depth 0, the values that were kept */
    size_t child_count, child_capacity;
    char *key; /* of the next value */
    JsonExcess excess;
};

/* What json_parse() returns: a root that knows its memory. */
typedef struct {
    Json root;
    Block *blocks;
} Document;

static const Json extracted = {.type = JSON_NULL};

bool json_was_extracted(const Json *item)
{
    return item == &extracted;
}

static void add_block(Arena *arena, size_t size)
{
    Block *block = g_malloc(sizeof(Block) + size);
    *block = (Block){arena->block, size};
    arena->block = block;
    arena->used = 0;
}

static void free_blocks(Block *newest, const Block *kept)
{
    while (newest != kept) {
        Block *older = newest->older;
        g_free(newest);
        newest = older;
    }
}

static inline void *allocate(Arena *arena, size_t size)
{
    size = (size + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
    if (size > arena->block->size - arena->used)
        add_block(arena, MAX(size, BLOCK_BYTES));
    arena->used += size;
    return arena->block->bytes + arena->used - size;
}

static inline char *copy_bytes(Arena *arena, const void *text, size_t length)
{
    char *copy = allocate(arena, length + 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

static inline bool is_valid_text(const unsigned char *text, size_t length)
{
    size_t ascii = 0;
    while (ascii < length && (signed char)text[ascii] > 0)
        ascii++;
    return ascii == length || g_utf8_validate_len((const char *)text + ascii, length - ascii, NULL);
}

static inline char *copy_text(JsonParser *parser, const unsigned char *text, size_t length)
{
    if (!parser->options.repairs_text || is_valid_text(text, length))
        return copy_bytes(&parser->arena, text, length);
    g_autofree char *valid = g_utf8_make_valid((const char *)text, (gssize)length);
    return copy_bytes(&parser->arena, valid, strlen(valid));
}

/* Whether the callbacks hear of a value at the present depth. */
static inline bool is_watched(const JsonParser *parser)
{
    size_t depth = parser->depth;
    return (depth == 0 || parser->open[depth - 1].node->type == JSON_ARRAY) &&
           depth < JSON_WATCHED_DEPTH && parser->options.on_end;
}

/* Returns NULL if there are too many values. */
static inline Json *start_value(JsonParser *parser, JsonType type)
{
    if (is_watched(parser))
        parser->options.on_start(type, parser->depth, parser->options.data);
    if (++parser->arena.values > parser->options.max_values) {
        parser->excess = JSON_TOO_MANY_VALUES;
        return NULL;
    }
    Json *node = allocate(&parser->arena, sizeof(Json));
    *node = (Json){.type = type, .key = g_steal_pointer(&parser->key)};
    return node;
}

static inline bool end_value(JsonParser *parser, const Json *value, const Arena *before)
{
    JsonVerdict verdict = JSON_KEEP;
    if (is_watched(parser))
        verdict = parser->options.on_end(value, parser->depth, parser->options.data);
    if (verdict != JSON_KEEP) {
        free_blocks(parser->arena.block, before->block);
        parser->arena = *before;
        if (verdict != JSON_EXTRACT)
            return verdict == JSON_DROP;
        value = &extracted;
    }
    if (parser->child_count == parser->child_capacity) {
        parser->child_capacity = 2 * parser->child_capacity + 64;
        parser->children = g_renew(const Json *, parser->children, parser->child_capacity);
    }
    parser->children[parser->child_count++] = value;
    return true;
}

static inline bool add_scalar(JsonParser *parser, JsonScalarType type, const void *text,
                              size_t length)
{
    Arena before = parser->arena;
    Json *node = start_value(parser, JSON_SCALAR);
    if (!node)
        return false;
    node->scalar_type = type;
    node->text = type == JSON_STRING ? copy_text(parser, text, length)
                                     : copy_bytes(&parser->arena, text, length);
    return end_value(parser, node, &before);
}

static int on_null(void *data)
{
    JsonParser *parser = data;
    Arena before = parser->arena;
    const Json *node = start_value(parser, JSON_NULL);
    return node && end_value(parser, node, &before);
}

static int on_boolean(void *parser, int truth)
{
    const char *text = truth ? "true" : "false";
    return add_scalar(parser, JSON_BOOLEAN, text, strlen(text));
}

static int on_number(void *parser, const char *text, size_t length)
{
    return add_scalar(parser, JSON_NUMBER, text, length);
}

static int on_string(void *parser, const unsigned char *text, size_t length)
{
    return add_scalar(parser, JSON_STRING, text, length);
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
    JsonParser *parser = data;
    parser->key = copy_text(parser, text, length);
    return true;
}

static bool open_container(JsonParser *parser, JsonType type)
{
    if (parser->depth == parser->options.max_depth) {
        parser->excess = JSON_TOO_DEEP;
        return false;
    }
    Arena before = parser->arena;
    Json *node = start_value(parser, type);
    if (!node)
        return false;
    if (parser->depth == parser->open_capacity) {
        parser->open_capacity = 2 * parser->open_capacity + 16;
        parser->open = g_renew(Container, parser->open, parser->open_capacity);
    }
    parser->open[parser->depth++] = (Container){node, parser->child_count, before};
    return true;
}

static int on_object(void *parser)
{
    return open_container(parser, JSON_OBJECT);
}

static int on_array(void *parser)
{
    return open_container(parser, JSON_ARRAY);
}

static int on_close(void *data)
{
    JsonParser *parser = data;
    const Container *container = &parser->open[--parser->depth];
    size_t count = parser->child_count - container->first_child;
    GPtrArray *items = allocate(&parser->arena, sizeof(GPtrArray) + count * sizeof(void *));
    *items = (GPtrArray){.pdata = (void **)(items + 1), .len = (guint)count};
    for (size_t i = 0; i < count; i++)
        items->pdata[i] = (Json *)parser->children[container->first_child + i];
    container->node->items = items;
    parser->child_count = container->first_child;
    return end_value(parser, container->node, &container->before);
}

JsonParser *json_parser_new(JsonOptions options)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    JsonParser *parser = g_new(JsonParser, 1);
    *parser = (JsonParser){options, .yajl = yajl_alloc(&callbacks, NULL, parser)};
    yajl_config(parser->yajl, yajl_allow_comments, 1);
    add_block(&parser->arena, BLOCK_BYTES);
    return parser;
}

void json_parser_free(JsonParser *parser)
{
    yajl_free(parser->yajl);
    free_blocks(parser->arena.block, NULL);
    g_free(parser->open);
    g_free(parser->children);
    g_free(parser);
}

yajl_handle json_parser_yajl(const JsonParser *parser)
{
    return parser->yajl;
}

size_t json_parser_depth(const JsonParser *parser)
{
    return parser->depth;
}

JsonExcess json_parser_excess(const JsonParser *parser)
{
    return parser->excess;
}

Json *json_parse_with(const char *text, size_t length, JsonOptions options)
{
    JsonParser *parser = json_parser_new(options);
    Document *document = NULL;
    if (yajl_parse(parser->yajl, (const unsigned char *)text, length) == yajl_status_ok &&
        yajl_complete_parse(parser->yajl) == yajl_status_ok && parser->child_count > 0) {
        document = g_new(Document, 1);
        *document = (Document){*parser->children[0], g_steal_pointer(&parser->arena.block)};
    }
    json_parser_free(parser);
    return (Json *)document;
}

Json *json_parse(const char *text)
{
    return json_parse_with(text, strlen(text),
                           (JsonOptions){.max_depth = DEFAULT_MAX_DEPTH, .max_values = SIZE_MAX});
}

void json_free(Json *json)
{
    if (json)
        free_blocks(((Document *)json)->blocks, NULL);
    g_free(json);
}
