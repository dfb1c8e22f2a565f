/* Lengths of time and numbers of times, as a question words them: "in under five minutes", "more
 * than twice". */
#pragma once

#include "question/english.h"

/* The words from some place in a question to its end. */
typedef struct {
    const Word *at, *end;
} WordCursor;

/* How many words fit a template at the cursor, or 0. A template's slots have spaces between them.
 * A slot lists words with "|" between them, and "$" among them is the end of a clause. "?" after a
 * slot makes it optional, and ">" before it looks ahead without counting. Quoted words fit nothing.
 */
size_t words_fit(WordCursor cursor, const char *template);

typedef struct {
    char text[64]; /* as a pattern has it, such as "[<=1h]"; empty for none */
    bool is_upper; /* it has an upper bound */
    bool is_span;  /* "for 3 days", "after 3 days": what did not happen is absent that long */
} TimeBound;

#define NO_MOST UINT32_MAX

typedef struct {
    uint32_t least, most;
    bool follows; /* its action, as "twice" does and "two" does not */
} Repeats;

#define AT_LEAST_ONCE ((Repeats){.least = 1, .most = NO_MOST})

/* These return how many words they read, or 0. */
size_t read_time_bound(WordCursor cursor, TimeBound *bound);
size_t read_repeats(WordCursor cursor, Repeats *repeats);
