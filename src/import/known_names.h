/* The tasks and participants of a workspace, for finding those that a new file spells in another
 * letter case. They are read once for a whole `import`, and then kept up to date. */
#pragma once

#include "store/workspace.h"

typedef struct KnownNames KnownNames;

KnownNames *known_names_load(Workspace *workspace);
void known_names_free(KnownNames *names);

/* The spelling that the task has had so far, or else `task`, which is then added. The result lasts
 * as long as `names`. */
const char *known_names_add_task(KnownNames *names, const char *task);
/* Adds a participant. Returns whether an earlier one seems to differ only in letter case. Only
 * hashes are kept, so known_names_find_namesake() must confirm that. */
bool known_names_add_participant(KnownNames *names, const char *participant);
/* Such a participant in the workspace, or NULL. The caller frees the name. It reads every
 * session. */
char *known_names_find_namesake(Workspace *workspace, const char *participant);
