/* Imports a table of attributes, which has a row for each participant, session or trial. A
 * participant's attributes hold for later sessions too; the others go to the sessions that the
 * workspace has. It runs one write transaction, and a bad row prevents it. */
#pragma once

#include "import/loader.h"

/* `report->sessions` counts the sessions that were given attributes, and `report->skipped` the rows
 * that were not used. */
bool load_participants(Workspace *workspace, Input *input, const ImportOptions *options,
                       ImportReport *report, GError **error);
