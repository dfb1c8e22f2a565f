/* The tables of `import --dry-run`. */
#pragma once

#include "data/result.h"
#include "import/loader.h"

typedef struct {
    Table *sessions, *events; /* the result's */
} PreviewTables;

PreviewTables preview_tables_new(Result *result);
/* As load_log(), but into the tables. */
bool preview_tables_add(const PreviewTables *previews, Input *input, const ImportOptions *options,
                        Job *job, ImportReport *report, GError **error);
