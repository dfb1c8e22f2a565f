/* A table of attributes in memory. Its key columns say which participant, session or trial each row
 * is about, and its other columns hold the attributes. */
#pragma once

#include "import/event_sink.h"

#define NO_COLUMN SIZE_MAX
enum { KEY_FIELDS = FIELD_TASK + 1 }; /* participant, session, trial and task */

typedef struct {
    char **cells; /* one for each heading, trimmed */
    size_t line;
} AttributeRow;

typedef struct {
    const char *name;         /* of the file */
    GPtrArray *header;        /* of char *, trimmed */
    GArray *rows;             /* of AttributeRow; none is blank */
    size_t found[KEY_FIELDS]; /* the column whose heading names each field, or NO_COLUMN */
    size_t id_column;         /* one called "id", "name" or "code", or NO_COLUMN */
    size_t keys[KEY_FIELDS];  /* the key columns, which the caller chooses; NO_COLUMN at first */
} AttributeTable;

AttributeTable *attribute_table_read(Input *input, const ImportOptions *options, GError **error);
void attribute_table_free(AttributeTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AttributeTable, attribute_table_free)

static inline const AttributeRow *attribute_row(const AttributeTable *table, size_t row)
{
    return &g_array_index(table->rows, AttributeRow, row);
}

bool attribute_table_is_key(const AttributeTable *table, size_t column);
/* Joins those of the names that have a key column into one string, which the caller frees. NULL if
 * one of those is NULL. */
char *attribute_table_key(const AttributeTable *table, const char *const names[KEY_FIELDS]);
/* Maps each row's attribute_table_key() to its AttributeRow. Fails, returning NULL, if a row's key
 * is empty or repeats another's. The caller frees the result. */
GHashTable *attribute_table_index(const AttributeTable *table, GError **error);
