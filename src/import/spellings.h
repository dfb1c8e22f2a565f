/* The spellings that one file gives its tasks. Those that differ only in letter case, or in how a
 * character is composed, are one task. */
#pragma once

#include "base/error.h"

typedef struct Spellings Spellings;

Spellings *spellings_new(void);
void spellings_free(Spellings *spellings);

/* Counts a use. Returns the first spelling of that task, which lasts as long as the set. */
const char *spellings_add(Spellings *spellings, const char *task);
/* The most used spelling of a task that was added; `several` says whether it had others. */
const char *spellings_usual(const Spellings *spellings, const char *task, bool *several);
