/* How one table is laid out: which column holds what, and how its cells are spelt. */
#pragma once

#include "import/collector.h"
#include "import/dialect.h"
#include "import/secret_columns.h"

#define NO_SOURCE SIZE_MAX

/* What a column is for. */
typedef struct {
    enum {
        USED_BY_NAME, /* its heading says */
        USED_AS,      /* a dialect made it to hold `field`, or an attribute if that is FIELDS */
        USED_UP,      /* a dialect has read it */
    } how;
    Field field;
} Purpose;

#define BY_NAME ((Purpose){USED_BY_NAME, FIELDS})

typedef struct {
    char *heading;
    Heading meaning;
    SecretClue clue;
    bool used_up;
} SourceColumn;

typedef struct {
    GArray *columns;       /* of SourceColumn */
    size_t source[FIELDS]; /* the column that holds each field, or NO_SOURCE */
    bool settled;          /* the rest is known, and no field leaves an established column */
    size_t established;    /* columns that rows have been read with */
    Clock clock;
    int64_t hold_unit_ns;
    const Dialect *dialect; /* or NULL */
    bool strokes;           /* each row is a whole keystroke */
    bool input_log;         /* it records input events, so that "click" is a press and no action */
    bool key_codes;         /* keys are numbers */
    bool has_presses;       /* it has "keydown" rows, which "keypress" rows only repeat */
    bool has_releases;      /* it has "keyup" rows, so that "keypress" is the key going down */
    EventKind plain_kind;   /* of every row, where no column gives the event */
} Layout;

/* A row as it was read. */
typedef struct {
    char **cells;
    size_t count, line;
} RawRow;

void layout_init(Layout *layout);
void layout_clear(Layout *layout);
size_t layout_add_column(Layout *layout, const char *heading, Purpose purpose,
                         const ImportOptions *options);
/* Judges the rest from the first rows, which are all if `whole`, and tells the collector what was
 * guessed. */
bool layout_settle(Layout *layout, const RawRow *sample, size_t all, bool whole,
                   Collector *collector, GError **error);

static inline const SourceColumn *layout_column(const Layout *layout, size_t column)
{
    return &g_array_index(layout->columns, SourceColumn, column);
}

/* NULL if the table has no such column or the row stops short of it. */
static inline const char *layout_cell(const Layout *layout, const RawRow *row, Field field)
{
    return layout->source[field] < row->count ? row->cells[layout->source[field]] : NULL;
}

/* The row's time or release as text, joined to its date in `buffer` if that has its own column. */
const char *layout_time(const Layout *layout, const RawRow *row, Field field, GString *buffer);
/* Whether any field is read from the column. */
bool layout_uses(const Layout *layout, size_t column);
