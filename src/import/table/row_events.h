/* Reads the event in one row of a table whose layout is settled. */
#pragma once

#include "import/table/schema.h"

typedef struct RowEventReader RowEventReader;

RowEventReader *row_events_new(TableSchema *schema);
void row_events_free(RowEventReader *reader);

typedef struct {
    Event event;    /* its strings last until the next row */
    bool keystroke; /* a key going down, whose release is implied */
    int64_t release_us;
    bool password;      /* done in a password field: the value or key has been taken out */
    const char *secret; /* and that value was this, or NULL */
    bool keyless;       /* a key event whose key is empty */
    const char *skip;   /* if set, the row holds no event, and this says what it holds */
} RowEvent;

bool row_events_read(RowEventReader *reader, const RawRow *row, RowEvent *result, GError **error);

/* A cell as a number: NaN where it is absent. */
bool row_number(const TableSchema *schema, const RawRow *row, LogField field, double *number,
                GError **error);
/* Fails, saying that the row lacks the field. */
bool row_fail_missing(const TableSchema *schema, const RawRow *row, LogField field, GError **error);
bool cell_is_true(const char *cell);
