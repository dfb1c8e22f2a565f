/* Decides whose session each row of a table belongs to, where its own cells do not say.
 *
 *   - A case of a process log is one session, whoever worked on it.
 *   - Rows without a user join their session's other rows, as before someone logs in. The
 *     participant is then that user, or else the anonymous id.
 *   - In product analytics, rows without a session are grouped by person, sorted, and cut wherever
 *     the person was idle. Such a session is named PARTICIPANT-DATE-TIME.
 *
 * The last two need the whole file, so from the first row that needs them, all rows are held back
 * in an arena that can spill to disk, and handed out again at the end. */
#pragma once

#include "import/table/schema.h"

typedef struct RowSessions RowSessions;

typedef struct {
    const char *participant, *session; /* NULL if the row has none */
    const char *anonymous_id;          /* see PendingSession */
    int64_t last_us;                   /* of the session's last row; 0 or NO_TIME if unknown */
    bool cut_at_idle;
    bool ambiguous; /* the row has no user, and several users have its session */
} RowNames;

/* Call this once the schema has been inferred from the sample. */
RowSessions *row_sessions_new(EventSink *sink, const TableSchema *schema, const RawRow *sample,
                              size_t count);
void row_sessions_free(RowSessions *sessions);
/* Whether the session column is that of a process log's cases. */
bool row_sessions_are_cases(const RowSessions *sessions);

/* After the last row: whether some session that is kept whole names several users. */
bool row_sessions_mix_users(const RowSessions *sessions);

/* Sets `names`, which borrows from the row; or returns false, having held the row back. */
bool row_sessions_name(RowSessions *sessions, const RawRow *row, RowNames *names);
/* After the last row: hands out the held rows in turn, each until the next call. */
bool row_sessions_next_held(RowSessions *sessions, RawRow *row, RowNames *names);
