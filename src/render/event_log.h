/* Writes sessions in actlex's native format (see data/native_format.h), as CSV, JSON Lines or
 * XES. The order of calls is: open; for each session, open it, add its events and close it;
 * close. Nothing is buffered here. */
#pragma once

#include "data/native_format.h"
#include "data/value.h"
#include "util/string_table.h"

#include <stdio.h>

typedef enum { LOG_CSV, LOG_JSON_LINES, LOG_XES } LogSyntax;

typedef struct {
    FILE *stream;
    LogSyntax syntax;
    const StringTable
        *columns; /* the NativeColumns, then the attributes; a row has a value for each */
} EventLog;

void event_log_open(const EventLog *log);
/* `reference` is a name that no other session has. */
void event_log_open_session(const EventLog *log, const char *reference, const Value *row);
void event_log_add(const EventLog *log, const Value *row);
void event_log_close_session(const EventLog *log);
void event_log_close(const EventLog *log);
