/* Imports a table that has one row for each participant, whose other columns become the
 * participant's attributes. It runs one write transaction, which a bad row rolls back. */
#pragma once

#include "import/loader.h"

/* `report->sessions` and `report->events` stay 0; the notes say what was done. */
bool load_participants(Workspace *workspace, Input *input, const ImportOptions *options,
                       ImportReport *report, GError **error);
