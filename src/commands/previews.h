/* The tables of `import --dry-run`. */
#pragma once

#include "base/result.h"
#include "import/loader.h"

typedef struct {
    Table *sessions, *events; /* the result's */
} Previews;

Previews previews_new(Result *result);
/* As load_log(), but into the tables. */
bool previews_add(const Previews *previews, Input *input, const ImportOptions *options, Job *job,
                  ImportReport *report, GError **error);
