/* Runs the statements of queries/statements by name. Each is prepared once a connection, so a
 * name must not be started again while a query on it is open. Where a name has several
 * statements, all get the same parameters and the rows are the last one's. Failures stick to
 * the workspace (see workspace.h).
 *
 *     g_auto(Query) query = query_start(workspace, "subgoals.get", VALUES(value_int(id)));
 *     while (query_next(&query))
 *         use(query_text(&query, 2));
 */
#pragma once

#include "data/value.h"
#include "store/workspace.h"

typedef struct {
    Workspace *workspace;
    struct sqlite3_stmt *statement; /* NULL once there are no more rows */
} Query;

/* Text and blobs among the parameters must outlive the query. */
Query query_start(Workspace *workspace, const char *name, Values parameters);
bool query_next(Query *query);
void query_end(Query *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Query, query_end)

/* Columns of the current row. Text and blobs last until the next row. */
Value query_value(const Query *query, int column);
int64_t query_int(const Query *query, int column);      /* 0 for null */
double query_real(const Query *query, int column);      /* NaN for null */
const char *query_text(const Query *query, int column); /* NULL for null */
/* The same text, copied into `strings`. */
const char *query_text_copy(const Query *query, int column, GStringChunk *strings);

/* For a statement without rows. */
void query_run(Workspace *workspace, const char *name, Values parameters);
/* The first column of the first row, or 0. */
int64_t query_number(Workspace *workspace, const char *name, Values parameters);
/* The same as text that the caller frees, or NULL. */
char *query_string(Workspace *workspace, const char *name, Values parameters);
/* The first column of every row, as an array of char * that the caller frees. */
GPtrArray *query_strings(Workspace *workspace, const char *name, Values parameters);
