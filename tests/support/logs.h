/* Small logs for tests. */
#pragma once

#include "tests/support/test.h"

#define KEY_HEADER "participant,session,task,time_ms,event,key\n"
#define UI_HEADER "participant,session,interface,intention,action,role,label,value\n"

/* The rows of a key log in which `text` is typed `times` over. */
const char *typing(const char *participant, const char *session, const char *task, const char *text,
                   int times);
#define VISIT_HEADER "participant,session,time_s,action\n"
/* The rows of `count` sessions called NAME1, NAME2 and so on, each of a participant of its own.
 * They take the actions, which have spaces between them, a second apart. */
const char *visits(const char *name, int count, const char *actions);
/* Puts a file and imports it into actlex.db. */
void import_text(const char *path, const char *text);
/* Four people, who each type "abab..." in the task "one" and "cdcd..." in the task "two". */
void import_two_tasks(void);
/* Imports from the folder that ACTLEX_DATA names. Returns false, skipping the test, without one. */
bool import_real(const char *names);
