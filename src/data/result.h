/* All that one command produces: tables, notes and problems, or a text. A handler fills a
 * Result, and the console, a screen or a report then only reads it. It is reference-counted,
 * because a screen and an export that runs behind the screen can hold the same result. */
#pragma once

#include "data/table.h"

/* An option that a screen may step through with one key. */
typedef struct {
    char *option;
    char **values; /* in order, NULL-terminated */
    char *current; /* the one that this result used */
} CycleOption;

typedef struct {
    GPtrArray *tables;        /* of Table; the first is the main one */
    GPtrArray *notes;         /* of char *: remarks, for standard error */
    GPtrArray *problems;      /* of char *: failures of parts of the work, while the rest went on */
    GPtrArray *cycle_options; /* of CycleOption */
    char *text;               /* prose in place of tables, or NULL */
    char *equivalent;         /* a command line that gives the same rows, to edit; or NULL */
    bool verbatim;            /* `text` is for a program, so it is printed without wrapping */
    /* The range of the main table's rows that the user asked for; a count of 0 is none. */
    size_t highlight_row, highlight_count;
} Result;

Result *result_new(void);
Result *result_ref(Result *result);
void result_unref(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_unref)

/* Adds an empty table, which the result owns. */
Table *result_add_table(Result *result, const char *title, Columns columns);
/* NULL if `result` is NULL or has too few tables. */
Table *result_table(const Result *result, size_t index);
void result_note(Result *result, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Lets a screen step an option through `values`, which are separated by spaces. An empty
 * value stands for leaving the option out. */
void result_add_cycle_option(Result *result, const char *option, const char *values,
                             const char *current);
/* The option's next (`step` 1) or previous (-1) value, wrapping round; NULL if there is no
 * other. */
const char *result_cycle_value(const Result *result, const char *option, int step);
