/* The spellings that one file gives its tasks. Those that differ only in letter case, or in how a
 * character is composed, are one task. */
#pragma once

#include "util/error.h"

typedef struct TaskAliases TaskAliases;

TaskAliases *task_aliases_new(void);
void task_aliases_free(TaskAliases *spellings);

/* Counts a use. Returns the first spelling of that task, which lasts as long as the set. */
const char *task_aliases_add(TaskAliases *spellings, const char *task);
/* The most used spelling of a task that was added; `several` says whether it had others. */
const char *task_aliases_canonical(const TaskAliases *spellings, const char *task, bool *several);
