/* All that one command produces. It is reference-counted, because a screen and an export
 * running behind it can hold the same one. */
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
    bool verbatim;            /* that is for a program, so it is printed without wrapping */
    size_t highlight_row,
        highlight_count; /* the rows of the main table that were asked for, if any */
} Result;

Result *result_new(void);
Result *result_ref(Result *result);
void result_unref(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_unref)

/* Adds an empty table, which the result owns. */
Table *result_add_table(Result *result, const char *title, Columns columns);
/* NULL if there are not that many. */
Table *result_table(const Result *result, size_t index);
void result_note(Result *result, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `values` is separated by spaces. */
void result_add_cycle_option(Result *result, const char *option, const char *values,
                             const char *current);
/* The value `step` (1 or -1) places from the current one, going round; NULL if there is none. */
const char *result_cycle_value(const Result *result, const char *option, int step);
