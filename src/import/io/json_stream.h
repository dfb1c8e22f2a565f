/* Reads JSON one record at a time: the values of JSON Lines, or the elements of a top-level
 * array, so that a file of any size takes only the memory of its largest record. */
#pragma once

#include "import/io/input.h"

typedef enum { JSON_NULL, JSON_SCALAR, JSON_ARRAY, JSON_OBJECT } JsonType;

typedef struct {
    JsonType type;
    char *key;        /* its name, inside an object */
    char *text;       /* a scalar: a string, or a number or truth value as it was written */
    GPtrArray *items; /* of Json, in an array or object */
} Json;

/* These accept NULL, and give NULL or 0 where there is nothing of that kind. */
const Json *json_member(const Json *object, const char *key);
const Json *json_item(const Json *array, size_t index);
size_t json_length(const Json *array);
/* A scalar's text, unless it is empty. */
const char *json_text(const Json *scalar);

/* NaN unless it is a number. */
double json_number(const Json *scalar);

typedef struct {
    /* Gets each record, which lasts for the call. Returning false ends the reading. */
    bool (*visit)(const Json *record, size_t line, void *data, GError **error);
    /* Takes the fault of a line of JSON Lines, after which the reading goes on. */
    void (*reject)(GError *problem, size_t line, void *data);
    void *data;
    bool wrapped; /* the records are in the first array of an object */
} JsonReader;

/* NaN, as Python writes it, counts as an empty text. */
bool json_read(Input *input, JsonReader reader, GError **error);
