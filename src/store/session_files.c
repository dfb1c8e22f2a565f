#include "store/session_files.h"

#include "data/visit.h"
#include "store/events.h"
#include "store/invalidation.h"
#include "store/query.h"

enum { TOTALS_COLUMNS = CHANNELS + 6 };

G_STATIC_ASSERT((int)SESSIONS_AT_ONCE == (int)INSERT_ROWS);

static void put_totals(Value *row, const EventTotals *totals)
{
    for (Channel channel = 0; channel < CHANNELS; channel++)
        *row++ = value_count(totals->counts[channel]);
    *row++ = value_time(totals->start_us);
    *row++ = value_time(totals->end_us);
    *row++ = value_real(totals->mouse.x_min);
    *row++ = value_real(totals->mouse.x_max);
    *row++ = value_real(totals->mouse.y_min);
    *row = value_real(totals->mouse.y_max);
}

void session_files_add(Workspace *workspace, const NewSessionFile *rows, size_t count)
{
    enum { SESSION, FILE_ID, ORDINAL, IDENTITY, DIGEST, DETAIL_DIGEST, TOTALS };
    g_assert(count <= SESSIONS_AT_ONCE);
    Value values[SESSIONS_AT_ONCE][TOTALS + TOTALS_COLUMNS];
    for (size_t i = 0; i < count; i++) {
        values[i][SESSION] = value_int(rows[i].session);
        values[i][FILE_ID] = value_int(rows[i].file);
        values[i][ORDINAL] = value_count(rows[i].ordinal);
        values[i][IDENTITY] = value_text(rows[i].identity);
        values[i][DIGEST] = value_count(rows[i].totals->digest);
        values[i][DETAIL_DIGEST] = value_count_or_null(rows[i].detail_digest);
        put_totals(&values[i][TOTALS], rows[i].totals);
    }
    query_insert(workspace, "session_files.add", values[0], count, G_N_ELEMENTS(values[0]));
}

void session_file_add(Workspace *workspace, NewSessionFile row)
{
    session_files_add(workspace, &row, 1);
    query_run(workspace, "session_file.check_names",
              VALUES(value_int(row.session), value_int(row.file)));
    invalidate_datasets(workspace, row.session);
}

void session_file_delete(Workspace *workspace, int64_t session, int64_t file)
{
    g_autoptr(Timeline) timeline = events_load(workspace, session, 0);
    size_t kept = 0;
    for (size_t i = 0; i < timeline->count; i++)
        if (timeline->events[i].file != file)
            timeline->events[kept++] = timeline->events[i];
    events_store(workspace, session, 0, timeline->events, kept);
    query_run(workspace, "session_file.delete", VALUES(value_int(session), value_int(file)));
}

void session_files_recount(Workspace *workspace, int64_t session, const Event *events, size_t count)
{
    enum { SESSION, FILE_ID, TOTALS, VISITS = TOTALS + TOTALS_COLUMNS, COLUMNS };
    typedef struct {
        EventTotals totals;
        size_t visits;
    } FileCount;
    g_autoptr(GHashTable) by_file = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, g_free);
    for (size_t i = 0; i < count; i++) {
        FileCount *own = g_hash_table_lookup(by_file, &events[i].file);
        if (!own) {
            own = g_memdup2(&(FileCount){NO_EVENTS, 0}, sizeof *own);
            g_hash_table_insert(by_file, (void *)&events[i].file, own);
        }
        event_totals_add(&own->totals, &events[i]);
        own->visits += event_is_visit(&events[i]);
    }
    g_autoptr(GString) files = g_string_new("[0");
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, by_file);
    for (void *file = NULL, *found = NULL; g_hash_table_iter_next(&iterator, &file, &found);) {
        const FileCount *own = found;
        Value row[COLUMNS] = {[SESSION] = value_int(session),
                              [FILE_ID] = value_int(*(const uint32_t *)file),
                              [VISITS] = value_count_or_null(own->visits)};
        put_totals(&row[TOTALS], &own->totals);
        query_run(workspace, "session_files.recount", (Values){row, G_N_ELEMENTS(row)});
        g_string_append_printf(files, ",%u", *(const uint32_t *)file);
    }
    query_run(workspace, "session_files.keep_only",
              VALUES(value_int(session), value_text(g_string_append_c(files, ']')->str)));
}

bool session_was_renamed(Workspace *workspace, const char *identity)
{
    return query_number(workspace, identity ? "session_files.renamed" : "session_files.any_renamed",
                        VALUES(value_text(identity)));
}

bool session_has_several_files(Workspace *workspace, int64_t session)
{
    return query_number(workspace, "session_files.second", VALUES(value_int(session)));
}

bool session_file_was_imported(Workspace *workspace, const ImportedFile *file, size_t ordinal,
                               uint64_t digest)
{
    return query_number(workspace, "session_file.was_imported",
                        VALUES(value_int(file->id), value_text(file->path), value_count(ordinal),
                               value_count(digest)));
}

static void session_file_clear(void *data)
{
    SessionFile *row = data;
    g_free(row->identity);
    g_free(row->path);
    g_free(row->task);
}

static GArray *read_session_files(Workspace *workspace, const char *statement, Values parameters)
{
    enum {
        SESSION,
        FILE_ID,
        ORDINAL,
        DIGEST,
        DETAIL_DIGEST,
        EVENTS,
        IDLE_US,
        IDENTITY,
        PATH,
        TASK
    };
    GArray *rows = g_array_new(false, false, sizeof(SessionFile));
    g_array_set_clear_func(rows, session_file_clear);
    g_auto(Query) query = query_start(workspace, statement, parameters);
    while (query_next(&query)) {
        SessionFile row = {.session = query_int(&query, SESSION),
                           .file = query_int(&query, FILE_ID),
                           .ordinal = (uint64_t)query_int(&query, ORDINAL),
                           .digest = (uint64_t)query_int(&query, DIGEST),
                           .detail_digest = (uint64_t)query_int(&query, DETAIL_DIGEST),
                           .events = (uint64_t)query_int(&query, EVENTS),
                           .idle_us = query_int(&query, IDLE_US),
                           .identity = g_strdup(query_text(&query, IDENTITY)),
                           .path = g_strdup(query_text(&query, PATH)),
                           .task = g_strdup(query_text(&query, TASK))};
        g_array_append_val(rows, row);
    }
    return rows;
}

GArray *session_files_of_path(Workspace *workspace, const ImportedFile *file)
{
    return read_session_files(workspace, "session_files.of_path",
                              VALUES(value_int(file->id), value_text(file->path)));
}

GArray *session_files_with_events(Workspace *workspace, const char *identity,
                                  const char *participant, const char *name, uint64_t digest)
{
    return read_session_files(workspace, "session_files.with_events",
                              VALUES(value_count(digest), value_text(identity),
                                     value_text(participant), value_text(name)));
}

GArray *session_files_of_pieces(Workspace *workspace, const char *identity)
{
    return read_session_files(workspace, "session_files.of_pieces", VALUES(value_text(identity)));
}

void session_file_reassign(Workspace *workspace, const SessionFile *row, int64_t file,
                           size_t ordinal)
{
    g_autoptr(Timeline) timeline = events_load(workspace, row->session, 0);
    for (size_t i = 0; i < timeline->count; i++)
        if (timeline->events[i].file == row->file)
            timeline->events[i].file = (uint32_t)file;
    events_store(workspace, row->session, 0, timeline->events, timeline->count);
    query_run(workspace, "session_file.reassign",
              VALUES(value_int(row->session), value_int(row->file), value_int(file),
                     value_count(ordinal)));
}

GArray *session_files_totals(Workspace *workspace, int64_t session)
{
    enum { FILE_ID, DIGEST, COUNTS, START_US = COUNTS + CHANNELS, END_US };
    GArray *rows = g_array_new(false, false, sizeof(SessionFileTotals));
    g_auto(Query) query =
        query_start(workspace, "session_files.totals", VALUES(value_int(session)));
    while (query_next(&query)) {
        SessionFileTotals row = {.file = query_int(&query, FILE_ID),
                                 .totals.digest = (uint64_t)query_int(&query, DIGEST),
                                 .totals.start_us = query_int_or(&query, START_US, NO_TIME),
                                 .totals.end_us = query_int_or(&query, END_US, NO_TIME)};
        for (int channel = 0; channel < CHANNELS; channel++)
            row.totals.counts[channel] = (uint64_t)query_int(&query, COUNTS + channel);
        g_array_append_val(rows, row);
    }
    return rows;
}
