/* Variables: the numbers that can be listed or tested for groups of sessions. A variable is a
 * measure, a numeric attribute, the rate of a learnt activity or the count of an action. Nothing is
 * cached. */
#pragma once

#include "analysis/measures/measures.h"
#include "data/table.h"

typedef struct {
    Column column;    /* its key, heading and format */
    const char *noun; /* its name in a sentence */
    const char *unit; /* may be NULL */
    bool is_total;    /* it grows with a group's number of sessions */
    bool is_unsuited; /* it can be computed, but is meant for another kind of session */
    bool secret;      /* the noun may reveal what someone typed */
    double *values;   /* by group, NaN where there is none; NULL if no group has one */
    GStringChunk *strings;
} Variable;

static inline double variable_value(const Variable *variable, size_t group)
{
    return variable->values ? variable->values[group] : NAN;
}

/* "MAD (px)". The caller frees it. */
char *variable_axis_title(const Variable *variable);

/* The decimal mark of an attribute's texts, of which any may be NULL; 0 if a comma in them could
 * also separate thousands. */
char attribute_decimal_mark(const char *const *texts, size_t count);

/* Both functions return an array of Variable that the caller frees. */

/* Every Measure, at its own index, and after them any measures of gaze. */
GPtrArray *variables_standard(const Study *study, Partition groups, MeasureOptions options,
                              GError **error);
/* The variables that `names` name, in any letter case. Adds a note (char *) on any values of an
 * attribute that are not numbers. Fails, listing the choices, if no group has a value of one. */
GPtrArray *variables_named(const Study *study, Partition groups, MeasureOptions options,
                           const char *const *names, GPtrArray *notes, GError **error);
