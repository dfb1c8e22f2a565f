/* The table `saved_models`: recognisers and predictors that the user has saved by name. Unlike
 * derived results, a saved model outlives every change to the sessions. */
#pragma once

#include "store/workspace.h"

/* The name of the command that saved the model, or NULL if no model has the name. The caller frees
 * it. */
char *stored_model_maker(Workspace *workspace, const char *name);
/* The serialised model; empty if there is none. The caller frees it. */
GBytes *stored_model_get(Workspace *workspace, const char *name);

/* These two need a write transaction. The first replaces any model of that name; `command_line` is
 * only a record for the user. The second returns false if there was no such model. */
void stored_model_put(Workspace *workspace, const char *name, const char *maker,
                      const char *command_line, GBytes *model);
bool stored_model_delete(Workspace *workspace, const char *name);
