/* The tables of `import --dry-run`: the sessions and the first events of each file, as they
 * would be imported. No workspace is needed. */
#pragma once

#include "data/result.h"
#include "import/loader.h"

typedef struct {
    Table *sessions, *events; /* owned by the result */
} PreviewTables;

PreviewTables preview_tables_new(Result *result);
/* Reads a log as load_log() does, but adds rows to the tables and stores nothing. */
bool preview_tables_add(const PreviewTables *previews, Input *input, const ImportOptions *options,
                        Job *job, ImportReport *report, GError **error);
