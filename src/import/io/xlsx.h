/* Reads an Excel workbook (.xlsx, ECMA-376) into CSV, through libarchive and expat. A formula gives
 * its last value, and a number that is formatted as a date or a time gives ISO 8601 text. The whole
 * workbook and its text are held in memory. */
#pragma once

#include "import/io/byte_stream.h"

typedef struct {
    char *name;
    GString *csv; /* UTF-8, with a line for each row of the sheet, empty ones too */
} Sheet;

/* The sheets (Sheet) that are visible and not empty, of which there is at least one; or NULL with
 * `error` set. The caller frees the array. */
GArray *xlsx_read(ByteStream *stream, const SourcePath *source, Job *job, GError **error);
