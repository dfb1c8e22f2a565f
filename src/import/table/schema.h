/* How one table is laid out: which column holds what, and how its cells are spelt. */
#pragma once

#include "import/event_sink.h"
#include "import/table/dialect.h"
#include "import/table/secret_columns.h"

#define NO_SOURCE SIZE_MAX

/* What a column is for. */
typedef struct {
    enum {
        COLUMN_FROM_HEADING, /* its heading says */
        COLUMN_FROM_DIALECT, /* a dialect made it to hold `field`, or an attribute if that is FIELDS
                              */
        COLUMN_CONSUMED,     /* a dialect has read it */
    } kind;
    LogField field;
} ColumnRole;

#define ROLE_FROM_HEADING ((ColumnRole){COLUMN_FROM_HEADING, FIELDS})

typedef struct {
    char *heading;
    ColumnMatch match;
    SecretHint secret_hint;
    bool consumed;
} SourceColumn;

typedef struct {
    GArray *columns;       /* of SourceColumn */
    size_t source[FIELDS]; /* the column that holds each field, or NO_SOURCE */
    bool inferred;         /* the rest is known, and no field leaves an established column */
    size_t fixed_columns;  /* columns that rows have been read with */
    TimeParser time_parser;
    int64_t hold_unit_ns;
    const Dialect *dialect; /* or NULL */
    bool keystroke_rows;    /* each row is a whole keystroke */
    bool input_log;         /* it records input events, so that "click" is a press and no action */
    bool key_codes;         /* keys are numbers */
    bool has_presses;       /* it has "keydown" rows, which "keypress" rows only repeat */
    bool has_releases;      /* it has "keyup" rows, so that "keypress" is the key going down */
    EventKind default_kind; /* of every row, where no column gives the event */
} TableSchema;

/* A row as it was read. */
typedef struct {
    char **cells;
    size_t count, line;
} RawRow;

void schema_init(TableSchema *schema);
void schema_clear(TableSchema *schema);
size_t schema_add_column(TableSchema *schema, const char *heading, ColumnRole column_role,
                         const ImportOptions *options);
/* Judges the rest from the first rows, which are all if `whole`, and tells the collector what was
 * guessed. */
bool schema_infer(TableSchema *schema, const RawRow *sample, size_t all, bool whole,
                  EventSink *sink, GError **error);

static inline const SourceColumn *schema_column(const TableSchema *schema, size_t column)
{
    return &g_array_index(schema->columns, SourceColumn, column);
}

/* NULL if the table has no such column or the row stops short of it. */
static inline const char *schema_cell(const TableSchema *schema, const RawRow *row, LogField field)
{
    return schema->source[field] < row->count ? row->cells[schema->source[field]] : NULL;
}

/* The row's time or release as text, joined to its date in `buffer` if that has its own column. */
const char *schema_time(const TableSchema *schema, const RawRow *row, LogField field,
                        GString *buffer);
/* Whether any field is read from the column. */
bool schema_uses_column(const TableSchema *schema, size_t column);
