/* Terms of a --where condition that choose the same sessions as a group of --by, or as a pattern.
 * Each function adds to a list of terms (see cli/condition.h). */
#pragma once

#include "cli/condition.h"
#include "commands/handler.h"

/* `keys` and `value` are as store/session_groups.h has them; an empty value is that of the sessions
 * without one. `attributes` is from attribute_keys(). */
void condition_add_group(GPtrArray *terms, const GPtrArray *attributes, const char *keys,
                         const char *value);
/* `within` may be NULL. */
void condition_add_pattern(GPtrArray *terms, const char *pattern, const char *within);
/* Whether the pattern names a learnt activity. Its id means something only among the sessions that
 * it was learnt on, so such a pattern cannot be carried into or out of a condition. */
bool pattern_has_activity(const char *pattern);

/* A field or an attribute as a name in SQL. The caller frees it. */
char *sql_name(const char *key);
