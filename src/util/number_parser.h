/* Numbers as tables spell them: with a decimal point or comma, grouped digits or an exponent. */
#pragma once

#include "util/error.h"

/* A number held exactly enough for nanoseconds since 1970. */
typedef struct {
    int64_t whole;
    double fraction; /* has the sign of the number */
    bool rounded;    /* an exponent stands in for some of its whole digits */
} ParsedNumber;

/* `decimal` is '.' or ','; the other of the two, a space or an apostrophe may group thousands. */
bool number_parse(const char *text, char decimal, ParsedNumber *number);
/* Whether it is too large for that, as the sentinels 3.4E+38 and 1.8E+308 are. */
bool number_is_huge(const char *text);
#define HUGE_NUMBER 1e12 /* stands for those */
/* Whether a cell says that there is no number: empty, NaN, NA and the like. */
bool number_is_missing(const char *text);

/* The decimal mark that a file's numbers, the strings in `samples`, call for; or 0, with
 * `doubtful` set to one of them, if its mark could be either that or a thousands separator. A point
 * is doubted only where `points_may_group`. */
char number_decimal_mark(const GPtrArray *samples, bool points_may_group, const char **doubtful);
