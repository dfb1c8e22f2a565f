/* Most of an insert's cost is starting the statement and binding parameters. So one statement
 * takes many rows, and names only the columns that those rows use. */
#include "store/event_writer.h"

#include "store/connection.h"

typedef enum { COLUMNS_BASIC, COLUMNS_POSITION, COLUMNS_ALL, COLUMN_SETS } ColumnSet;

static const struct {
    const char *columns, *parameters;
} column_sets[COLUMN_SETS] = {
    [COLUMNS_BASIC] = {"id, time_us, kind, name", "(?1,?,?,?,?)"},
    [COLUMNS_POSITION] = {"id, time_us, kind, name, x, y", "(?1,?,?,?,?,?,?)"},
    [COLUMNS_ALL] =
        {"id, time_us, kind, name, x, y, role, label, value, target_size, target_x, target_y",
         "(?1,?,?,?,?,?,?,?,?,?,?,?,?)"},
};

enum { BULK_ROWS = 128 };

struct EventWriter {
    Workspace *workspace;
    sqlite3_stmt *single[COLUMN_SETS], *bulk[COLUMN_SETS]; /* prepared when first needed */
};

EventWriter *event_writer_new(Workspace *workspace)
{
    EventWriter *writer = g_new0(EventWriter, 1);
    writer->workspace = workspace;
    return writer;
}

void event_writer_free(EventWriter *writer)
{
    for (ColumnSet set = 0; set < COLUMN_SETS; set++) {
        sqlite3_finalize(writer->single[set]);
        sqlite3_finalize(writer->bulk[set]);
    }
    g_free(writer);
}

static sqlite3_stmt *statement_for(EventWriter *writer, ColumnSet set, size_t rows)
{
    sqlite3_stmt **statement = rows == 1 ? &writer->single[set] : &writer->bulk[set];
    if (!*statement) {
        g_autoptr(GString) sql = statement_text("events.insert");
        g_string_replace(sql, "{columns}", column_sets[set].columns, 1);
        for (size_t i = 0; i < rows; i++)
            g_string_append_printf(sql, "%s%s", i ? "," : "", column_sets[set].parameters);
        connection_status(writer->workspace,
                          sqlite3_prepare_v2(writer->workspace->db, sql->str, -1, statement, NULL));
    }
    return *statement;
}

static ColumnSet columns_needed(const Event *events, size_t count)
{
    ColumnSet set = COLUMNS_BASIC;
    for (size_t i = 0; i < count; i++) {
        if (events[i].role || events[i].label || events[i].value || events[i].target.size > 0)
            return COLUMNS_ALL;
        if (!isnan(events[i].x) || !isnan(events[i].y))
            set = COLUMNS_POSITION;
    }
    return set;
}

/* Binds one row's parameters from number `at` on, and returns the next number. SQLite binds a
 * NULL text and a NaN as null. */
static int bind_event(sqlite3_stmt *statement, int at, ColumnSet set, int64_t id,
                      const Event *event)
{
    sqlite3_bind_int64(statement, at++, id);
    if (event->time_us == NO_TIME)
        sqlite3_bind_null(statement, at++);
    else
        sqlite3_bind_int64(statement, at++, event->time_us);
    sqlite3_bind_text(statement, at++, event_kind_name(event->kind), -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, at++, event->name, -1, SQLITE_STATIC);
    if (set >= COLUMNS_POSITION) {
        sqlite3_bind_double(statement, at++, event->x);
        sqlite3_bind_double(statement, at++, event->y);
    }
    if (set == COLUMNS_ALL) {
        sqlite3_bind_text(statement, at++, event->role, -1, SQLITE_STATIC);
        sqlite3_bind_text(statement, at++, event->label, -1, SQLITE_STATIC);
        sqlite3_bind_text(statement, at++, event->value, -1, SQLITE_STATIC);
        const float target[] = {event->target.size, event->target.x, event->target.y};
        for (size_t i = 0; i < G_N_ELEMENTS(target); i++)
            sqlite3_bind_double(statement, at++, target[0] > 0 ? target[i] : NAN);
    }
    return at;
}

void event_writer_add(EventWriter *writer, int64_t file, const int64_t *ids, const Event *events,
                      size_t count)
{
    for (size_t done = 0; done < count && !writer->workspace->failure;) {
        size_t rows = count - done >= BULK_ROWS ? BULK_ROWS : 1;
        ColumnSet set = columns_needed(events + done, rows);
        sqlite3_stmt *statement = statement_for(writer, set, rows);
        if (!statement)
            return;
        sqlite3_bind_int64(statement, 1, file);
        for (int at = 2; rows > 0; rows--, done++)
            at = bind_event(statement, at, set, ids[done], &events[done]);
        connection_status(writer->workspace, sqlite3_step(statement));
        sqlite3_reset(statement);
    }
}
