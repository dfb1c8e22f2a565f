/* Most of an insert's cost is starting the statement and binding parameters. So one statement
 * takes many rows, and names only the columns that those rows use. */
#include "store/event_writer.h"

#include "store/connection.h"

typedef enum { SHAPE_NAMED, SHAPE_PLACED, SHAPE_ELEMENT, SHAPES } Shape;

static const struct {
    const char *columns, *parameters;
} shapes[SHAPES] = {
    [SHAPE_NAMED] = {"id, time_us, kind, name", "(?1,?,?,?,?)"},
    [SHAPE_PLACED] = {"id, time_us, kind, name, x, y", "(?1,?,?,?,?,?,?)"},
    [SHAPE_ELEMENT] =
        {"id, time_us, kind, name, x, y, role, label, value, target_size, target_x, target_y",
         "(?1,?,?,?,?,?,?,?,?,?,?,?,?)"},
};

enum { BULK_ROWS = 128 };

struct EventWriter {
    Workspace *workspace;
    sqlite3_stmt *single[SHAPES], *bulk[SHAPES]; /* prepared when first needed */
};

EventWriter *event_writer_new(Workspace *workspace)
{
    EventWriter *writer = g_new0(EventWriter, 1);
    writer->workspace = workspace;
    return writer;
}

void event_writer_free(EventWriter *writer)
{
    for (Shape shape = 0; shape < SHAPES; shape++) {
        sqlite3_finalize(writer->single[shape]);
        sqlite3_finalize(writer->bulk[shape]);
    }
    g_free(writer);
}

static sqlite3_stmt *statement_for(EventWriter *writer, Shape shape, size_t rows)
{
    sqlite3_stmt **statement = rows == 1 ? &writer->single[shape] : &writer->bulk[shape];
    if (!*statement) {
        g_autoptr(GString) sql = statement_text("events.insert");
        g_string_replace(sql, "{columns}", shapes[shape].columns, 1);
        for (size_t i = 0; i < rows; i++)
            g_string_append_printf(sql, "%s%s", i ? "," : "", shapes[shape].parameters);
        connection_status(writer->workspace,
                          sqlite3_prepare_v2(writer->workspace->db, sql->str, -1, statement, NULL));
    }
    return *statement;
}

static Shape shape_of(const Event *events, size_t count)
{
    Shape shape = SHAPE_NAMED;
    for (size_t i = 0; i < count; i++) {
        if (events[i].role || events[i].label || events[i].value || events[i].target.size > 0)
            return SHAPE_ELEMENT;
        if (!isnan(events[i].x) || !isnan(events[i].y))
            shape = SHAPE_PLACED;
    }
    return shape;
}

/* SQLite binds a NULL text and a NaN as null. */
static int bind_event(sqlite3_stmt *statement, int at, Shape shape, int64_t id, const Event *event)
{
    sqlite3_bind_int64(statement, at++, id);
    if (event->time_us == NO_TIME)
        sqlite3_bind_null(statement, at++);
    else
        sqlite3_bind_int64(statement, at++, event->time_us);
    sqlite3_bind_text(statement, at++, event_kind_name(event->kind), -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, at++, event->name, -1, SQLITE_STATIC);
    if (shape >= SHAPE_PLACED) {
        sqlite3_bind_double(statement, at++, event->x);
        sqlite3_bind_double(statement, at++, event->y);
    }
    if (shape == SHAPE_ELEMENT) {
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
        Shape shape = shape_of(events + done, rows);
        sqlite3_stmt *statement = statement_for(writer, shape, rows);
        if (!statement)
            return;
        sqlite3_bind_int64(statement, 1, file);
        for (int at = 2; rows > 0; rows--, done++)
            at = bind_event(statement, at, shape, ids[done], &events[done]);
        connection_status(writer->workspace, sqlite3_step(statement));
        sqlite3_reset(statement);
    }
}
