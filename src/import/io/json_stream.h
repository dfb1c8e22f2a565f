/* Reads JSON one record at a time: the values of JSON Lines, or the elements of a top-level
 * array, so that a file of any size takes only the memory of its largest record. */
#pragma once

#include "import/io/input.h"
#include "util/json_parser.h"

typedef struct {
    /* Receives each record, which is freed after the call. Returning false stops the reader. */
    bool (*visit)(const Json *record, size_t line, void *data, GError **error);
    /* Receives, and must free, the syntax error of one line of JSON Lines. Reading continues with
     * the next line. In any other JSON a syntax error is fatal. */
    void (*reject)(GError *problem, size_t line, void *data);
    /* Is offered, while a record is being read, each item of the arrays near its top. An item that
     * it takes, by returning true, leaves a placeholder (json_was_extracted()) and does not count
     * towards the record's size. `earlier` is the number of placeholders that come before the item
     * in the record. May be NULL. */
    bool (*extract)(const Json *item, size_t earlier, size_t line, void *data);
    void *data;
} JsonReader;

/* Reads the whole input. A bare NaN, as Python writes it, is read as an empty string. */
bool json_read(Input *input, JsonReader reader, GError **error);
