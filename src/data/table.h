/* A result table: what a command finds, before anything decides how it looks. The same table
 * becomes text, CSV, JSON, a screen or a part of a report. It is filled by one thread and
 * only read afterwards. */
#pragma once

#include "data/event.h"
#include "data/value.h"
#include "util/text.h"

#define NO_COLUMN SIZE_MAX

/* How people see a column. CSV and JSON always get the bare value. */
typedef enum {
    FORMAT_TEXT,     /* unformatted */
    FORMAT_MARKED,   /* text in which «these marks» show emphasis */
    FORMAT_NUMBER,   /* unformatted, aligned right */
    FORMAT_COUNT,    /* 74,428 */
    FORMAT_RATE,     /* 54.7 */
    FORMAT_SCORE,    /* 0.990 */
    FORMAT_P_VALUE,  /* 0.042, or <0.001 */
    FORMAT_PERCENT,  /* a share of 0.41 as 41% */
    FORMAT_DURATION, /* milliseconds as 4.2 s, 12:05 or 3 d 5 h */
    FORMAT_CLOCK,    /* milliseconds as 1:02.345 */
    FORMAT_DATE,     /* microseconds since 1970 as 2025-03-14 10:00, in UTC */
} ColumnFormat;

typedef enum {
    USE_EVERYWHERE,
    USE_DATA,    /* only in CSV and JSON */
    USE_DISPLAY, /* only for people */
    USE_HIDDEN,  /* for neither; a chart may read it */
    USE_OPEN,    /* the command that Enter runs on this row */
    USE_PREVIEW, /* the command whose result is shown beside this row */
    USE_LEFT,    /* the commands that Left and Right run, to walk through a graph */
    USE_RIGHT,
    USE_LINK, /* a command that some other key runs on this row */
} ColumnUse;

typedef struct {
    const char *key; /* its name in CSV and JSON */
    ColumnFormat format;
    ColumnUse use;
    const char *heading; /* its name for people, if that is not the key */
    bool long_text;      /* gets more width than a name, and may be wrapped */
    bool dim;            /* of minor interest, and drawn faintly */
    bool uncut;          /* has figures in its text, so it is never cut short */
    bool optional;       /* left out when the screen is narrow */
} Column;

static inline bool column_is_numeric(const Column *column)
{
    return column->format >= FORMAT_NUMBER;
}

static inline bool column_is_command(const Column *column)
{
    return column->use >= USE_OPEN;
}

/* What table_add() has seen in a column, so that laying the table out needs no pass over its
 * rows. */
typedef struct {
    bool has_values;   /* some cell is not null */
    bool has_negative; /* some number is below zero */
    int text_width;    /* of the widest text */
    Value largest;     /* the number furthest from zero */
} ColumnExtent;

/* A chart is a way to read a table's columns; the terminal and figures each draw it. */
typedef enum {
    CHART_NONE,
    CHART_BARS,   /* a bar of `value` for each `label`, coloured by `group` */
    CHART_FUNNEL, /* the same, where what is lost from `baseline` is drawn pale */
    CHART_STRIPS, /* in place of `label`, a strip of the actions in `value` */
    CHART_FLOW,   /* edges from `label` to `target`, taken `value` times after waiting `weight`; the
                     commonest first. A null `label` is the start, and a null `target` the end. */
    CHART_NEIGHBOURS, /* such edges, into and out of the step `group` */
    CHART_MATRIX,     /* square, in row order, with columns `label` and cells counting `value`;
                         `value_title` is the title of its rows */
    CHART_VIOLINS, /* a panel a `group`, a violin a `label`, where `value` occurs `weight` times */
    CHART_LINES,   /* a line a `group`, through `value` against the numbers in `label` */
    CHART_POINTS,  /* a panel a `group` (or one panel), and in it a column of dots at `value` for
                      each `label`, with their mean and its 95% t interval. A panel's rows with the
                      same `target` are joined. A `group` is the title of its panel's axis. */
    CHART_TRAJECTORIES, /* a line a `group`, through x `label` and y `value` in row order, with y
                           up and equal scales; `error` is the half-width of a band around x */
    CHART_PATH,         /* dwells lasting `weight` at x `label` and y `value`, in row order. Rows
                           with the same `group` are points along one smooth pursuit. */
    CHART_HEAT,         /* the same dwells, summed by position */
} ChartKind;

static inline bool chart_has_line_per_row(ChartKind kind)
{
    return kind == CHART_BARS || kind == CHART_FUNNEL || kind == CHART_STRIPS;
}

#define STRIP_SEPARATOR "\n" /* between the actions of a strip */

typedef struct {
    ChartKind kind;
    const char *group, *label, *value, *weight; /* column keys, or NULL where unused */
    const char *error;                          /* the key of the column of error bars */
    const char *baseline;                       /* the key of what each bar is set against */
    const char *target;
    const char *share_in, *share_out; /* of a step's edges on either side; null on the other */
    /* The axes' titles, with their units, or NULL for the columns' headings. They must last as
     * long as the table; table_printf() makes such text. */
    const char *label_title, *value_title;
    const char *error_title; /* what `error` is, as in "SD over folds"; static text, or NULL */
    bool colour_by_label;    /* bars take their colour from the label, not the group */
    ScreenBounds screen;     /* the screen that a path or a heat map lies on */
} Chart;

typedef struct {
    const char *title; /* may be NULL */
    bool no_headings;  /* is drawn without column headings */
    bool prints_title; /* plain text has its title even if it is a result's first table */
    size_t row_limit;  /* if not 0, plain text shows only this many rows */
    Chart chart;
    struct Stimulus *stimulus; /* under a path or a heat map, or NULL; owned. See stimulus.h. */
    Column *columns;
    ColumnExtent *extents; /* one for each column */
    size_t column_count, row_count;
    GArray *cells;         /* of Value, row after row */
    GStringChunk *strings; /* owns the text of all the above */
} Table;

typedef struct {
    const Column *items;
    size_t count;
} Columns;

#define COLUMNS(...)                                                                               \
    ((Columns){(const Column[]){__VA_ARGS__},                                                      \
               sizeof((const Column[]){__VA_ARGS__}) / sizeof(Column)})
#define COLUMN(name, ...)                                                                          \
    {                                                                                              \
        .key = (name), __VA_ARGS__                                                                 \
    }
#define OPEN_COLUMN ((Column){.key = "open", .use = USE_OPEN})
#define LINK_COLUMN(name) ((Column){.key = (name), .use = USE_LINK})
#define PREVIEW_COLUMN ((Column){.key = "preview", .use = USE_PREVIEW})

/* A time as FORMAT_DATE shows it. */
SmallString date_text(int64_t time_us);

Table *table_new(const char *title, Columns columns);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Adds a row with one value for each column. Text is copied. */
void table_add(Table *table, Values row);
/* Text that lives as long as the table. */
Value table_printf(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A copy with only these rows (of size_t), in this order; with all of them if that is NULL. */
Table *table_copy(const Table *table, const GArray *rows);

static inline Value table_cell(const Table *table, size_t row, size_t column)
{
    return g_array_index(table->cells, Value, row * table->column_count + column);
}

/* The column with this key or heading, or NO_COLUMN. */
size_t table_column(const Table *table, const char *key);
const char *table_heading(const Table *table, size_t column);
/* Whether people see the column: it is meant for them, and not empty. */
bool table_column_is_visible(const Table *table, size_t column);
/* The row's command for that use, or NULL. */
const char *table_link(const Table *table, size_t row, ColumnUse use);

/* A value as people see it. The result points into the value or into `buffer`. */
const char *value_display(Value value, ColumnFormat format, SmallString *buffer);
const char *table_display(const Table *table, size_t row, size_t column, SmallString *buffer);
