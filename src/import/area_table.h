/* Reads areas of interest from a table with a row for each: a name, a shape, and perhaps a time
 * range, an image, and columns that say which sessions the area is in. docs/reference/areas.md
 * lists the headings. */
#pragma once

#include "data/area.h"
#include "import/io/input.h"

typedef struct {
    AreaSet *set;
    GHashTable *images; /* each name that an area has as its image -> the file's GBytes */
    GPtrArray *notes;   /* of char *: what was assumed or left out */
} AreaTable;

/* A column with one of the `attribute_keys` (char *) as its heading is a condition. Images are
 * looked for from the table's folder. Fails at the first bad row. The caller frees the result. */
AreaTable *area_table_read(Input *input, const GPtrArray *attribute_keys, GError **error);
void area_table_free(AreaTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AreaTable, area_table_free)
