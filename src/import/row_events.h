/* Reads the event in one row of a table whose layout is settled. */
#pragma once

#include "import/layout.h"

typedef struct RowEvents RowEvents;

RowEvents *row_events_new(Layout *layout);
void row_events_free(RowEvents *reader);

typedef struct {
    Event event; /* its strings last until the next row */
    bool stroke; /* a key going down, whose release is implied */
    int64_t release_us;
    bool password;      /* done in a password field: the value or key has been taken out */
    const char *secret; /* and that value was this, or NULL */
    bool keyless;       /* a key event whose key is empty */
    const char *skip;   /* if set, the row holds no event, and this says what it holds */
} RowEvent;

bool row_events_read(RowEvents *reader, const RawRow *row, RowEvent *result, GError **error);

/* A cell as a number: NaN where it is absent. */
bool row_number(const Layout *layout, const RawRow *row, Field field, double *number,
                GError **error);
/* Fails, saying that the row lacks the field. */
bool row_lacks(const Layout *layout, const RawRow *row, Field field, GError **error);
bool cell_is_true(const char *cell);
