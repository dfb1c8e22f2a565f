/* Runs the SQL statements of queries/statements by name. This header is private to src/store;
 * other folders call the typed functions that wrap each statement.
 *
 * There, a statement follows a line "-- name: NAME", and has the parameters ?1, ?2 and so on.
 *
 * A statement is prepared once for each connection and then reused, so a name must not be
 * started again while a query on that name is open. Where a name has several statements, all get
 * the same parameters, and the rows are those of the last. A failure sticks to the workspace
 * (see workspace.h), so a caller need not check each call.
 *
 *     enum { KEY, VALUE };
 *     g_auto(Query) row = query_start(workspace, "session.attributes", VALUES(value_int(id)));
 *     while (query_next(&row))
 *         use(query_text(&row, KEY), query_text(&row, VALUE)); */
#pragma once

#include "data/event.h"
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
int64_t query_int_or(const Query *query, int column, int64_t fallback);
/* query_text(), copied into `strings`. */
const char *query_text_copy(const Query *query, int column, GStringChunk *strings);

/* For a statement without rows. */
void query_run(Workspace *workspace, const char *name, Values parameters);
/* For an INSERT of one row: returns the row's id. */
int64_t query_add(Workspace *workspace, const char *name, Values parameters);
/* For an INSERT that ends in one row of plain parameters, "(?, ?)": inserts `count` rows of
 * `columns` values. Exactly INSERT_ROWS rows share the cost of starting the statement. */
void query_insert(Workspace *workspace, const char *name, const Value *rows, size_t count,
                  size_t columns);
enum { INSERT_ROWS = 32 };
/* The first column of the first row, or 0. */
int64_t query_number(Workspace *workspace, const char *name, Values parameters);
/* The first column of the first row as text, which the caller frees, or NULL. */
char *query_string(Workspace *workspace, const char *name, Values parameters);
/* The first column of every row, as an array of char * that the caller frees. */
GPtrArray *query_strings(Workspace *workspace, const char *name, Values parameters);

/* The first two columns of every row, as an array of char * (key, value, key, value ...) that the
 * caller frees. */
GPtrArray *query_pairs(Workspace *workspace, const char *name, Values parameters);

static inline Value value_time(int64_t time_us)
{
    return time_us == NO_TIME ? value_null() : value_int(time_us);
}
