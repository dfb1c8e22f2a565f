/* Parses numbers as logs and spreadsheets write them: with a decimal point or comma, grouped
 * digits or an exponent. Nothing here depends on the locale. */
#pragma once

#include "util/error.h"

/* A number in two parts, since a double cannot hold nanoseconds since 1970 exactly. */
typedef struct {
    int64_t whole;
    double fraction; /* has the sign of the number */
    bool rounded;    /* an exponent replaced its last digits, as in 1.7E+12 */
} ParsedNumber;

/* number_parse() without its fast path. */
bool number_parse_any(const char *text, char decimal, ParsedNumber *number);

/* Returns false unless the text is 1 to 18 digits and nothing else. */
static inline bool number_parse_digits(const char *text, uint64_t *whole)
{
    uint64_t sum = 0;
    const char *at = text;
    for (uint64_t digit = 0; (digit = (unsigned char)*at - (uint64_t)'0') < 10; at++)
        sum = 10 * sum + digit;
    *whole = sum;
    return !*at && at > text && at - text <= 18;
}

/* Returns false unless the whole text is a number. `decimal` is '.' or ','; the other of the
 * two, a space or an apostrophe may group thousands. */
static inline bool number_parse(const char *text, char decimal, ParsedNumber *number)
{
    uint64_t whole = 0;
    if (!number_parse_digits(text, &whole))
        return number_parse_any(text, decimal, number);
    *number = (ParsedNumber){.whole = (int64_t)whole};
    return true;
}

/* Reads a number with either decimal mark. "1,250" could be either of two numbers, and so is
 * none. */
bool number_parse_either_mark(const char *text, ParsedNumber *number);
/* 1 for yes, y, true and t, 0 for their opposites, in any letter case; otherwise -1. */
int number_of_truth(const char *text);
/* Whether the text is a decimal that can become a number and lose nothing, unlike a code with a
 * leading zero or very many digits. */
bool number_is_plain_decimal(const char *text, char decimal);

/* Whether the text is a number too large for a ParsedNumber, as the sentinels 3.4E+38 and
 * 1.8E+308 are. */
bool number_is_huge(const char *text);
#define HUGE_NUMBER 1e12 /* the value that is stored for such a number */
/* Whether a cell says that there is no number: empty, NaN, NA and the like. */
bool number_is_missing(const char *text);

/* Infers a file's decimal mark from `samples` (char *). Returns 0, and sets `doubtful` to a
 * sample, if the mark in that sample could also be a thousands separator. A point is doubted
 * only if `points_may_group` is set. */
char number_decimal_mark(const GPtrArray *samples, bool points_may_group, const char **doubtful);
