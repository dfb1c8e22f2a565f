/* Reads the event in one row of a table whose schema has been inferred. The reader caches the
 * spellings of events and keys, and follows the focus into and out of secret fields, so the rows
 * must come in order. */
#pragma once

#include "import/table/modifier_columns.h"
#include "import/table/row_cells.h"

typedef struct RowEventReader RowEventReader;

RowEventReader *row_events_new(TableSchema *schema);
void row_events_free(RowEventReader *reader);

typedef struct {
    Event event;         /* its strings last until the next row */
    Modifiers modifiers; /* that go down with this key, and have no rows of their own */
    bool keystroke;      /* the row also implies the key's release */
    int64_t release_us;  /* the time of that release */
    bool password;       /* in a secret field: the value or key has been taken out */
    const char *secret;  /* the value that was taken out, or NULL */
    bool keyless;        /* a key event whose key is empty */
    FieldSet used;       /* the fields whose cells the event stands for, or which are secret */
    const char *skip;    /* if set, the row holds no event, and this says what it holds */
} RowEvent;

/* The row's missing values must have been blanked; see missing_values.h. */
bool row_events_read(RowEventReader *reader, const RawRow *row, RowEvent *result, GError **error);

/* Adds the event to the sink, with those of its modifiers. */
static inline void row_event_add(const RowEvent *read, EventSink *sink, PendingSession *pending)
{
    if (read->modifiers)
        modifiers_add_around(read->modifiers, sink, pending, &read->event);
    else
        event_sink_add(sink, pending, &read->event);
}
