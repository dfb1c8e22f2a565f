/* The sessions of one file, found by participant and name. Its hash table takes about 16 bytes a
 * session, and the sessions themselves lie in an arena that can spill to disk. */
#pragma once

#include "import/pending_session.h"
#include "util/spill_arena.h"

typedef struct SessionIndex SessionIndex;

/* New sessions are made in `arena` and added to `sessions`. Both must outlive the index. */
SessionIndex *session_index_new(SpillArena *arena, GPtrArray *sessions);
void session_index_free(SessionIndex *index);

/* Finds a session, or adds one that has only these names and sets `added`. With `by_name`, which
 * must be the same in every call, a session of that name is found whoever its participant is. */
PendingSession *session_index_get(SessionIndex *index, const char *participant, const char *name,
                                  bool by_name, bool *added);
