/* Resolves the parts of a question that name no step of their own: the "and then" between two
 * steps, "and left", "but not before", "and did it again". */
#pragma once

#include "question/parts.h"

/* Afterwards each part has words, or is the session's start or end. `goal` is the step that a
 * session which is abandoned lacks; its text may be NULL. `content` has the question's content
 * words. */
void parts_resolve_ellipsis(GArray *parts, Step goal, WordSet content);
