/* The spellings that one file gives its tasks. Spellings that differ only in letter case or in
 * Unicode normalisation are one task. Add every use while reading, and ask for the canonical
 * spellings at the end. */
#pragma once

#include "util/error.h"

typedef struct TaskAliases TaskAliases;

/* The name without those differences. The caller frees it. */
char *name_fold_case(const char *name);

TaskAliases *task_aliases_new(void);
void task_aliases_free(TaskAliases *aliases);

/* Counts a use. Returns the first spelling of the task, which lasts as long as `aliases`. */
const char *task_aliases_add(TaskAliases *aliases, const char *task);
/* Whether any task has several spellings. */
bool task_aliases_differ(const TaskAliases *aliases);
/* The most used spelling of a task that was added. `several` says whether the task has other
 * spellings. */
const char *task_aliases_canonical(const TaskAliases *aliases, const char *task, bool *several);
