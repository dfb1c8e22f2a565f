#include "store/session_files.h"

#include "store/query.h"

static Value time_value(int64_t time_us)
{
    return time_us == NO_TIME ? value_null() : value_int(time_us);
}

void session_file_add(Workspace *workspace, int64_t session, int64_t file, size_t ordinal,
                      const char *identity, const EventTotals *totals)
{
    const uint64_t *counts = totals->counts;
    MouseExtent mouse = totals->mouse;
    query_run(workspace, "session_file.add",
              VALUES(value_int(session), value_int(file), value_count(ordinal),
                     value_text(identity), value_count(totals->digest),
                     value_count(counts[CHANNEL_KEYS]), value_count(counts[CHANNEL_MOUSE]),
                     value_count(counts[CHANNEL_SCROLL]), value_count(counts[CHANNEL_ACTIONS]),
                     value_count(counts[CHANNEL_GAZE]), time_value(totals->start_us),
                     time_value(totals->end_us), value_real(mouse.x_min), value_real(mouse.x_max),
                     value_real(mouse.y_min), value_real(mouse.y_max)));
}

void session_file_delete(Workspace *workspace, int64_t session, int64_t file)
{
    query_run(workspace, "session_file.delete", VALUES(value_int(session), value_int(file)));
}

size_t session_file_count(Workspace *workspace, int64_t session)
{
    return (size_t)query_number(workspace, "session_files.count", VALUES(value_int(session)));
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
    enum { SESSION, FILE_ID, ORDINAL, DIGEST, EVENTS, IDLE_US, IDENTITY, PATH, TASK };
    GArray *rows = g_array_new(false, false, sizeof(SessionFile));
    g_array_set_clear_func(rows, session_file_clear);
    g_auto(Query) query = query_start(workspace, statement, parameters);
    while (query_next(&query)) {
        SessionFile row = {.session = query_int(&query, SESSION),
                           .file = query_int(&query, FILE_ID),
                           .ordinal = (uint64_t)query_int(&query, ORDINAL),
                           .digest = (uint64_t)query_int(&query, DIGEST),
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

GArray *session_files_with_events(Workspace *workspace, const char *identity, uint64_t digest)
{
    return read_session_files(workspace, "session_files.with_events",
                              VALUES(value_count(digest), value_text(identity)));
}

GArray *session_files_of_pieces(Workspace *workspace, const char *identity)
{
    return read_session_files(workspace, "session_files.of_pieces", VALUES(value_text(identity)));
}

void session_file_reassign(Workspace *workspace, const SessionFile *row, int64_t file,
                           size_t ordinal)
{
    query_run(workspace, "session_file.reassign",
              VALUES(value_int(row->session), value_int(row->file), value_int(file),
                     value_count(ordinal)));
}

static void totals_clear(void *row)
{
    g_free(((SessionFileTotals *)row)->path);
}

GArray *session_files_totals(Workspace *workspace, int64_t session)
{
    enum { FILE_ID, DIGEST, COUNTS, START_US = COUNTS + CHANNELS, END_US, PATH };
    GArray *rows = g_array_new(false, false, sizeof(SessionFileTotals));
    g_array_set_clear_func(rows, totals_clear);
    g_auto(Query) query =
        query_start(workspace, "session_files.totals", VALUES(value_int(session)));
    while (query_next(&query)) {
        SessionFileTotals row = {.file = query_int(&query, FILE_ID),
                                 .path = g_strdup(query_text(&query, PATH)),
                                 .totals.digest = (uint64_t)query_int(&query, DIGEST),
                                 .totals.start_us = query_int_or(&query, START_US, NO_TIME),
                                 .totals.end_us = query_int_or(&query, END_US, NO_TIME)};
        for (int channel = 0; channel < CHANNELS; channel++)
            row.totals.counts[channel] = (uint64_t)query_int(&query, COUNTS + channel);
        g_array_append_val(rows, row);
    }
    return rows;
}
