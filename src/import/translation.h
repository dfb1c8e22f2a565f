/* Reads one table by a dialect. It puts the dialect's own columns before the table's, and fills
 * them in for each row; from there on it is a table like any other. */
#pragma once

#include "import/dialect.h"
#include "import/rows.h"

typedef struct Translation Translation;

/* Adds all the columns to `rows`. `header`, of char *, is empty if the rows are whole lines. */
Translation *translation_new(const Dialect *dialect, const GPtrArray *header,
                             const Collector *collector, Rows *rows);
void translation_free(Translation *translation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Translation, translation_free)

/* Which of the table's columns holds keys, or SIZE_MAX. */
size_t translation_key_column(const Translation *translation);

/* An array of cells that lasts until the next row, or NULL if the dialect has no rows like this. */
GPtrArray *translate_row(Translation *translation, char **cells, size_t count);
