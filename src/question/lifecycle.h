/* Reads what a question says of a thing that has several actions, such as tutorial_started and
 * tutorial_completed: that it was abandoned, was finished, succeeded at last, or is still open. */
#pragma once

#include "question/parts.h"

/* Links such parts anew, and adds the absences that they imply. `parts` are as parts_cut() gives
 * them. The steps' texts go in `strings`. */
void parts_resolve_lifecycles(GArray *parts, const WordMatches *matches, GStringChunk *strings);
