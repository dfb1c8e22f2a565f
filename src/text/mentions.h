/* Splits a text into its words and numbers, each in one form however it was spelt, so that a
 * summary can be compared with its trace. The names of months, days and numbers are English. */
#pragma once

#include "util/error.h"

typedef struct {
    /* A word is in lower case, and a month or day has its full name. A number is in digits, without
     * leading zeros, thousands separators, ":00", ".00" or an ordinal's ending. */
    char *text;
    char *spelling; /* of a word as it was written, in lower case; NULL for digits */
    bool is_number;
    bool is_name;  /* a word with a capital, which does not start a sentence */
    bool is_money; /* a number after a currency sign */
    uint8_t month; /* 1 to 12 for a month's name, and for a day beside one or in a numeric date */
    /* What precedes it: 0 for nothing, as "GB" in "16GB"; a single ASCII mark, or a space; '\n' at
     * the start of a line; and ',' for anything longer. */
    char gap;
} Mention;

/* An array of Mention, which the caller frees. An ambiguous numeric date, such as 04/11, is given
 * in both readings if `all_readings`, as are the parts of a word such as "TentSale". Those come
 * last, each as a line of its own. */
GArray *mentions_read(const char *text, bool all_readings);
