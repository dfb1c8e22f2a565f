/* Groups all the sessions by what --by names: a field, an attribute, the goal, the day, week or
 * month in which a session started, or several of these with commas between them. */
#pragma once

#include "store/workspace.h"
#include "util/string_table.h"

#define NO_VALUE_NAME "(none)"

typedef struct {
    uint32_t *of;    /* by session id: an index into `names`, or NO_STRING without any value */
    size_t id_limit; /* the length of that */
    StringTable
        *names; /* sorted. Several keys' values are joined by " · ". A week is its Monday. */
} SessionGroups;

/* NULL if no session can have one of the keys. An attribute hides a period of the same name. The
 * caller frees the result. */
SessionGroups *session_groups_load(Workspace *workspace, const char *keys);
/* By an attribute alone, which perhaps no session has. The names are not sorted. */
SessionGroups *session_groups_of_attribute(Workspace *workspace, const char *key);
void session_groups_free(SessionGroups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SessionGroups, session_groups_free)

/* The keys (char *) of all attributes. The caller frees the array. */
GPtrArray *attribute_keys(Workspace *workspace);
/* The keys, in every spelling, under which this value is stored, though perhaps no session has it
 * any longer. It reads no session. The caller frees the array. */
GPtrArray *attribute_keys_with_value(Workspace *workspace, const char *value);
/* False only if no session has this value of the key. It is much quicker than loading the groups.
 */
bool session_groups_may_have(Workspace *workspace, const char *key, const char *value);
