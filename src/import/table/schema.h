/* The schema of one table: which column holds which field, and how the cells are written. Call
 * schema_init(), add the columns, which are matched to fields by their headings, and then call
 * schema_infer() once with a sample of rows. Columns may still be added after that. */
#pragma once

#include "import/event_names.h"
#include "import/event_sink.h"
#include "import/table/dialect.h"
#include "import/table/secret_columns.h"
#include "import/table/spelling_cache.h"

#define NO_SOURCE SIZE_MAX

/* What a column is for. */
typedef struct {
    enum {
        COLUMN_FROM_HEADING, /* the heading says what the column holds */
        COLUMN_FROM_DIALECT, /* a dialect added it for `field` (FIELDS: an attribute) */
        COLUMN_CONSUMED,     /* a dialect's template has read it */
    } kind;
    LogField field;
} ColumnRole;

#define ROLE_FROM_HEADING ((ColumnRole){COLUMN_FROM_HEADING, FIELDS})

typedef struct {
    char *heading;
    char *folded; /* by text_fold() */
    ColumnMatch match;
    SecretHint secret_hint;
    bool consumed;     /* see COLUMN_CONSUMED; or it only numbers the rows */
    bool from_dialect; /* see COLUMN_FROM_DIALECT */
    bool kept;         /* a field is read from it, and yet it is an attribute or a property too */
} SourceColumn;

/* How a table marks missing values; see missing_values.h. */
typedef struct {
    bool starts[256];  /* by a cell's first byte: whether it could be a marker */
    bool writes_empty; /* the sample has an empty cell */
    unsigned own;      /* the markers that the sample shows to be the table's own */
    unsigned noted;    /* those that the user has been told of */
} MissingValues;

typedef struct {
    GArray *columns;          /* of SourceColumn */
    size_t source[FIELDS];    /* the column that holds each field, or NO_SOURCE */
    int ranks[FIELDS];        /* of those columns; see ColumnMatch */
    GArray *hint_columns;     /* of size_t: the columns that have a SecretHint */
    SpellingCache *spellings; /* of EventSpelling */
    bool inferred;            /* schema_infer() has set the fields below */
    size_t fixed_columns;     /* columns that rows were read with; they keep fields */
    TimeParser time_parser;
    int64_t hold_unit_ns;    /* of the times for which keys are held */
    const Dialect *dialect;  /* or NULL */
    bool keystroke_rows;     /* each row is a whole keystroke */
    bool input_log;          /* "click" is an input event here, and not an action */
    bool key_codes;          /* keys are numbers */
    bool has_presses;        /* has "keydown" rows, which "keypress" only repeats */
    bool has_releases;       /* has "keyup" rows, so "keypress" is the key going down */
    bool has_modifiers;      /* columns say which modifier keys are held */
    bool has_touches;        /* has touch or pointer events, which mouse events may repeat */
    bool has_messages;       /* the rows are samples, and the event column is for the odd message */
    bool of_cases;           /* the sessions are the cases of a process */
    bool keeps_action_names; /* even on an element, an action is no UI operation to respell */
    EventKind default_kind;  /* of every row, where no column gives the event */
    size_t start_column;     /* has the time of an activity that lacks one; or NO_SOURCE */
    size_t code_column;      /* has the key that an input method hides, as "KeyA"; or NO_SOURCE */
    MissingValues missing;
    struct Lifecycles *lifecycles; /* or NULL */
    EventSink *sink;               /* for the options and for notes */
} TableSchema;

/* A row as it was read. */
typedef struct {
    char **cells;
    size_t count, line;
} RawRow;

void schema_init(TableSchema *schema);
void schema_clear(TableSchema *schema);
/* Returns the column's number. */
size_t schema_add_column(TableSchema *schema, const char *heading, ColumnRole column_role,
                         const ImportOptions *options);
/* Infers the units, the decimal mark and the kind of log from the first rows, whose missing values
 * it blanks, and notes each guess in the sink. `whole` says that the sample is the whole file. */
bool schema_infer(TableSchema *schema, const RawRow *sample, size_t sample_count, bool whole,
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

/* NULL if the cell is empty too. */
static inline const char *schema_text(const TableSchema *schema, const RawRow *row, LogField field)
{
    size_t column = schema->source[field];
    return column < row->count && *row->cells[column] ? row->cells[column] : NULL;
}

static inline bool schema_has(const TableSchema *schema, LogField field)
{
    return schema->source[field] != NO_SOURCE;
}

/* The table must have the field. */
static inline const char *schema_heading(const TableSchema *schema, LogField field)
{
    return schema_column(schema, schema->source[field])->heading;
}

/* Whether the field's heading, folded and without its unit, is one of the `spellings`. */
bool schema_heading_is(const TableSchema *schema, LogField field, const char *spellings);
/* The first column whose folded heading is one of the `spellings`, or NO_SOURCE. */
size_t schema_find_column(const TableSchema *schema, const char *spellings);
/* Sets `kept` for the field's column. */
void schema_keep_column(TableSchema *schema, LogField field);

bool cell_is_true(const char *cell);

/* What is known of one name of an event or action. */
typedef struct {
    EventName parsed;
    char *operation; /* its operation_canonical(), or NULL until that is needed */
} EventSpelling;

EventSpelling *schema_add_spelling(const TableSchema *schema, const char *text);

/* The result lasts until the next call. */
static inline EventSpelling *schema_spelling(const TableSchema *schema, const char *text)
{
    EventSpelling *known = spelling_cache_find(schema->spellings, text);
    return known ? known : schema_add_spelling(schema, text);
}

/* operation_canonical(), cached as above. */
const char *schema_operation(const TableSchema *schema, const char *text);

/* Equal for the rows of one session, and seldom for others. */
uint32_t schema_session_hash(const TableSchema *schema, const RawRow *row);
/* The row's time or release as text, joined to its date in `buffer` if that has its own column. */
const char *schema_time(const TableSchema *schema, const RawRow *row, LogField field,
                        GString *buffer);
/* Whether the column is read as a field or left out, and so is no attribute or property. */
bool schema_uses_column(const TableSchema *schema, size_t column);
