/* What search reads from a workspace: the FTS5 indexes, the texts to embed, and the cache of their
 * embeddings. There are two corpora: what was done (summaries, sub-goals and actions), and the
 * stated intentions. A session is in the indexes once it has a summary. See word_index.h for BM25.
 * Failures stick to the workspace (see workspace.h). */
#pragma once

#include "store/sessions.h"

bool workspace_has_intentions(Workspace *workspace);
bool session_has_labelled_event(Workspace *workspace, int64_t session);
/* The name of the first log that was imported, without its folder; or NULL. The caller frees it. */
char *search_first_file_name(Workspace *workspace);

/* The columns of the index of what was done. The index of intentions has only the first. */
typedef enum { FTS_SUMMARY, FTS_SUBGOALS, FTS_ACTIONS, FTS_SITE } FtsColumn;

#define HIGHLIGHT_START "\x01"
#define HIGHLIGHT_END "\x02"

/* The session's indexed columns, with each match of an FTS5 query between those two marks; NULL if
 * the session does not match. Free them with g_strfreev(). */
char **search_highlight(Workspace *workspace, int64_t session, const char *query,
                        bool in_intentions);

/* A text to embed: a summary, a sub-goal or a stated intention. */
typedef struct {
    int64_t session;
    const char *text;                      /* valid only during the callback */
    uint32_t first_step, last_step, steps; /* as in StoredSubgoal; 0 unless it is a sub-goal */
} StoredPassage;

/* Visits every passage of the workspace in one corpus. */
void search_visit_passages(Workspace *workspace, bool of_intentions,
                           void (*visit)(const StoredPassage *passage, void *data), void *data);

/* Visits the route of each summarised session that has actions, unless they are longer than
 * `max_characters`: its site, and then each action's label and value. */
void search_visit_routes(Workspace *workspace, size_t max_characters,
                         void (*visit)(const StoredPassage *route, void *data), void *data);

/* A text, and where in memory its embedding is or goes. */
typedef struct {
    const char *text;
    int64_t owner; /* a session; the stored embedding is deleted with its summary */
    void *vector;
} TextVector;

/* Reads the cached embeddings by `model` (an encoder's fingerprint), of `size` bytes each. Returns
 * how many texts have none, and leaves those at the start of `texts`, in the order of the table. */
size_t embeddings_load(Workspace *workspace, const char *model, TextVector *texts, size_t count,
                       size_t size);
/* Call it in a write transaction. */
void embeddings_save(Workspace *workspace, const char *model, const TextVector *texts, size_t count,
                     size_t size);
