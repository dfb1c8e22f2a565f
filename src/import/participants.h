/* A table with one row a participant, whose other columns become attributes. */
#pragma once

#include "import/loader.h"

/* `report->sessions` and `report->events` stay 0; the notes say what was done. */
bool load_participants(Workspace *workspace, Input *input, const ImportOptions *options,
                       ImportReport *report, GError **error);
