/* `stored_events`, a read-only virtual table with a row for each event. It gives what the view
 * `events` does, but decodes the blocks in C, which is many times faster than SQLite's JSON
 * functions, and it finds a given session or step at once. */
#include "store/connection.h"

#include "store/event_block.h"
#include "store/events.h"

enum {
    COLUMN_SESSION,
    COLUMN_STEP,
    COLUMN_FILE,
    COLUMN_TIME,
    COLUMN_KIND,
    COLUMN_NAME,
    COLUMN_X,
    COLUMN_Y,
    COLUMN_ROLE,
    COLUMN_LABEL,
    COLUMN_VALUE,
    COLUMN_TARGET_SIZE,
    COLUMN_TARGET_X,
    COLUMN_TARGET_Y,
    COLUMN_PROPERTIES,
};

typedef struct {
    sqlite3_vtab_cursor base;
    sqlite3_stmt *blocks; /* selects the blocks that hold a range of ids */
    int64_t id, last_id;  /* of the current event, and of the last one wanted */
    /* The block that was decoded last. */
    int64_t block_id;
    size_t count;
    GString *text;
    Event events[MAX_BLOCK_EVENTS];
} EventCursor;

typedef struct {
    sqlite3_vtab base;
    sqlite3 *db;
    const Workspace *workspace;
    EventCursor *spare; /* a correlated subquery opens a cursor for every row */
} EventTable;

static int connect_table(sqlite3 *db, void *workspace, int count G_GNUC_UNUSED,
                         const char *const *arguments G_GNUC_UNUSED, sqlite3_vtab **table,
                         char **message G_GNUC_UNUSED)
{
    g_autoptr(GString) declaration = statement_text("stored_events.declare");
    int status = sqlite3_declare_vtab(db, declaration->str);
    if (status == SQLITE_OK)
        *table = g_memdup2(&(EventTable){.db = db, .workspace = workspace}, sizeof(EventTable));
    return status;
}

static void cursor_free(EventCursor *cursor)
{
    sqlite3_finalize(cursor->blocks);
    g_string_free(cursor->text, true);
    g_free(cursor);
}

static int disconnect_table(sqlite3_vtab *base)
{
    g_clear_pointer(&((EventTable *)base)->spare, cursor_free);
    g_free(base);
    return SQLITE_OK;
}

/* The filter's arguments are the session, if it is given, and then the step, if that is too. SQLite
 * checks the constraints again, so an argument that is no integer needs no care. */
static int plan_search(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_index_info *plan)
{
    static const double rows[] = {1e9, 1e3, 1};
    int given = 0;
    for (int column = COLUMN_SESSION; column <= COLUMN_STEP && given == column; column++)
        for (int i = 0; i < plan->nConstraint && given == column; i++)
            if (plan->aConstraint[i].usable && plan->aConstraint[i].iColumn == column &&
                plan->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_EQ)
                plan->aConstraintUsage[i].argvIndex = ++given;
    plan->estimatedCost = rows[given];
    plan->estimatedRows = (sqlite3_int64)rows[given];
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **opened)
{
    EventTable *table = (EventTable *)base;
    EventCursor *cursor = g_steal_pointer(&table->spare);
    if (!cursor) {
        sqlite3_stmt *blocks = NULL;
        g_autoptr(GString) sql = statement_text("event_blocks.holding");
        int status = sqlite3_prepare_v2(table->db, sql->str, -1, &blocks, NULL);
        if (status != SQLITE_OK)
            return status;
        cursor = g_new0(EventCursor, 1);
        cursor->blocks = blocks;
        cursor->text = g_string_new(NULL);
    }
    cursor->count = 0;
    *opened = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    EventTable *table = (EventTable *)base->pVtab;
    g_clear_pointer(&table->spare, cursor_free);
    table->spare = (EventCursor *)base;
    sqlite3_reset(table->spare->blocks);
    return SQLITE_OK;
}

static bool holds_current(const EventCursor *cursor)
{
    return (uint64_t)(cursor->id - cursor->block_id) < cursor->count;
}

static void report_block(const EventCursor *cursor)
{
    const Workspace *workspace = ((const EventTable *)cursor->base.pVtab)->workspace;
    if (workspace->is_running_user_sql && (cursor->block_id & UINT32_MAX) == 1)
        job_advance(workspace->job, 1);
}

/* Decodes blocks until one has the current event or a later one, or there are no more. */
static int find_event(EventCursor *cursor)
{
    enum { ID, FILE_ID, STEPS, BASE_US, EVENTS };
    sqlite3_stmt *row = cursor->blocks;
    while (cursor->id <= cursor->last_id && !holds_current(cursor)) {
        int status = sqlite3_step(row);
        if (status != SQLITE_ROW) {
            cursor->id = INT64_MAX;
            return status == SQLITE_DONE ? SQLITE_OK : status;
        }
        cursor->block_id = sqlite3_column_int64(row, ID);
        cursor->count = (size_t)CLAMP(sqlite3_column_int64(row, STEPS), 0, MAX_BLOCK_EVENTS);
        cursor->id = MAX(cursor->id, cursor->block_id);
        BlockOrigin origin = {sqlite3_column_int64(row, BASE_US),
                              sqlite3_column_int64(row, FILE_ID)};
        const char *text = (const char *)sqlite3_column_text(row, EVENTS);
        if (!text || !event_block_read(g_string_assign(cursor->text, text)->str, origin,
                                       cursor->events, cursor->count))
            return SQLITE_CORRUPT;
        report_block(cursor);
    }
    return SQLITE_OK;
}

static int start_search(sqlite3_vtab_cursor *base, int plan G_GNUC_UNUSED,
                        const char *plan_text G_GNUC_UNUSED, int count, sqlite3_value **arguments)
{
    EventCursor *cursor = (EventCursor *)base;
    int64_t session = count > 0 ? sqlite3_value_int64(arguments[0]) & INT32_MAX : 0;
    uint32_t step = count > 1 ? (uint32_t)sqlite3_value_int64(arguments[1]) : 1;
    cursor->id = event_id(session, step);
    cursor->last_id = count > 0 ? event_id(session, count > 1 ? step : UINT32_MAX) : INT64_MAX - 1;
    sqlite3_reset(cursor->blocks);
    sqlite3_bind_int64(cursor->blocks, 1, cursor->id);
    sqlite3_bind_int64(cursor->blocks, 2, cursor->last_id);
    return find_event(cursor);
}

static int next_event(sqlite3_vtab_cursor *base)
{
    EventCursor *cursor = (EventCursor *)base;
    cursor->id++;
    return find_event(cursor);
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    const EventCursor *cursor = (EventCursor *)base;
    return cursor->id > cursor->last_id;
}

static int give_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    *id = ((EventCursor *)base)->id;
    return SQLITE_OK;
}

static Value event_column(const Event *event, int64_t id, int column)
{
    bool has_target = event->target.size > 0;
    switch (column) {
    case COLUMN_SESSION:
        return value_int(id >> 32);
    case COLUMN_STEP:
        return value_int(id & UINT32_MAX);
    case COLUMN_FILE:
        return value_int(event->file);
    case COLUMN_TIME:
        return event->time_us == NO_TIME ? value_null() : value_int(event->time_us);
    case COLUMN_KIND:
        return value_text(event_kind_name(event->kind));
    case COLUMN_NAME:
        return value_text(event->name);
    case COLUMN_X:
        return value_real(event->x);
    case COLUMN_Y:
        return value_real(event->y);
    case COLUMN_ROLE:
        return value_text(event->role);
    case COLUMN_LABEL:
        return value_text(event->label);
    case COLUMN_VALUE:
        return value_text(event->value);
    case COLUMN_TARGET_SIZE:
        return value_real(has_target ? event->target.size : NAN);
    case COLUMN_TARGET_X:
        return value_real(has_target ? event->target.x : NAN);
    case COLUMN_TARGET_Y:
        return value_real(has_target ? event->target.y : NAN);
    default:
        return value_text(event->properties);
    }
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const EventCursor *cursor = (EventCursor *)base;
    Value value = event_column(&cursor->events[cursor->id - cursor->block_id], cursor->id, column);
    if (value.type == VALUE_INT)
        sqlite3_result_int64(context, value.integer);
    else if (value.type == VALUE_REAL)
        sqlite3_result_double(context, value.real);
    else if (value.type == VALUE_TEXT) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        sqlite3_result_text(context, value.text, -1, SQLITE_TRANSIENT);
    return SQLITE_OK;
}

void connection_add_event_table(Workspace *workspace)
{
    static const sqlite3_module module = {.xConnect = connect_table,
                                          .xBestIndex = plan_search,
                                          .xDisconnect = disconnect_table,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = start_search,
                                          .xNext = next_event,
                                          .xEof = is_at_end,
                                          .xColumn = give_column,
                                          .xRowid = give_id};
    sqlite3_create_module(workspace->db, "stored_events", &module, workspace);
}
