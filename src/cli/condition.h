/* The condition that chooses a command's sessions. Its terms come from the interpreter's segment
 * and from --where, --since and --until, and all must hold. The interpreter joins them into the
 * --where that a handler sees, so no handler needs to know of the others.
 *
 * A list of terms is a GPtrArray of SQL texts, which it owns. */
#pragma once

#include "cli/invocation.h"

GPtrArray *condition_terms_new(void);
/* Copies the term, unless it is NULL or in the list already. */
void condition_add(GPtrArray *terms, const char *term);
void condition_add_all(GPtrArray *terms, const GPtrArray *others);

typedef enum { OPTIONS_TYPED = 1, OPTIONS_INHERITED = 2, OPTIONS_ALL = 3 } OptionOrigin;

/* Adds the terms of the invocation's --where, --since and --until. */
void condition_add_options(GPtrArray *terms, const Invocation *invocation, OptionOrigin origin);
/* The terms joined by AND, or NULL if there are none. The caller frees it. */
char *condition_text(const GPtrArray *terms);

/* Whether a --where, --since or --until was typed on the invocation's own line. */
bool invocation_has_own_condition(const Invocation *invocation);
/* Removes those three options. */
void invocation_drop_condition(Invocation *invocation);
/* Replaces those three options by a --where that also has the terms of `segment`, which may be
 * NULL. */
void invocation_join_condition(Invocation *invocation, const GPtrArray *segment);

/* The text as an SQL string. The caller frees it. */
char *sql_string(const char *text);
