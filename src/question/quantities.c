#include "question/quantities.h"

#include "util/text.h"

#include <math.h>

enum { MAX_REPEATS = 1000 };

static bool slot_has(const char *slot, const char *end, const char *text)
{
    size_t length = strlen(text);
    for (; slot < end; slot += strcspn(slot, "|? ") + 1)
        if (strcspn(slot, "|? ") == length && strncmp(slot, text, length) == 0)
            return true;
    return false;
}

size_t words_fit(WordCursor cursor, const char *template)
{
    const Word *at = cursor.at;
    for (const char *slot = template, *end = NULL; *slot; slot = end + (*end == ' ')) {
        end = slot + strcspn(slot, " ");
        bool looks_ahead = *slot == '>';
        bool ends = at == cursor.end || *at->text == ',';
        if ((ends || !(at->classes & WORD_QUOTED)) &&
            slot_has(slot + looks_ahead, end, ends ? "$" : at->text))
            at += !looks_ahead && !ends;
        else if (end[-1] != '?')
            return 0;
    }
    return (size_t)(at - cursor.at);
}

static bool accept(WordCursor *cursor, const char *template)
{
    size_t count = words_fit(*cursor, template);
    cursor->at += count;
    return count > 0;
}

/* The word's place, from 1, among those of a list with "|" between them; or 0. */
static unsigned accept_nth(WordCursor *cursor, const char *list)
{
    unsigned place = 1;
    for (const char *at = list; cursor->at < cursor->end && *at; place++) {
        const char *end = at + strcspn(at, "|");
        if (!(cursor->at->classes & WORD_QUOTED) && slot_has(at, end, cursor->at->text)) {
            cursor->at++;
            return place;
        }
        at = end + (*end == '|');
    }
    return 0;
}

/* NaN if there is none. */
static double read_number(WordCursor *cursor)
{
    if (cursor->at < cursor->end && g_ascii_isdigit(*cursor->at->text) &&
        !(cursor->at->classes & WORD_QUOTED))
        return g_ascii_strtod(cursor->at++->text, NULL);
    if (accept(cursor, "couple|pair of?"))
        return 2;
    if (accept(cursor, "half"))
        return 0.5;
    unsigned tens = accept_nth(cursor, "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety");
    unsigned ones = accept_nth(cursor, "one|two|three|four|five|six|seven|eight|nine|ten|eleven|"
                                       "twelve|thirteen|fourteen|fifteen|sixteen|seventeen|"
                                       "eighteen|nineteen");
    unsigned number = (tens ? 10 * (tens + 1) : 0) + ones;
    if (accept(cursor, "hundred"))
        return 100.0 * MAX(number, 1);
    return number ? (double)number : (double)NAN;
}

typedef struct {
    const char *template, *relation;
} Comparison;

static const Comparison leading[] = {
    {"at most", "<="},
    {"no|not more|later|longer than", "<="},
    {"up to", "<="},
    {"max|maximum of?", "<="},
    {"at least", ">="},
    {"no|not less|fewer|sooner|earlier than", ">="},
    {"minimum of?", ">="},
    {"more|longer|later|slower|greater than", ">"},
    {"over|above|beyond|exceeded|exceeds|exceeding", ">"},
    {"less|fewer|shorter|faster|quicker|sooner than", "<"},
    {"under|below", "<"},
    {"exactly|precisely|only|just", "="},
    {0},
};

static const Comparison trailing[] = {
    {"or more|longer|later|over|above", ">="},
    {"+|plus", ">="},
    {"or less|fewer|sooner|under", "<="},
    {"at least >$|and|but|before|after", ">="},
    {"at most >$|and|but|before|after", "<="},
    {"only|exactly >$|and|but", "="},
    {0},
};

/* Returns `relation` if no comparison is at the cursor. */
static const char *read_comparison(WordCursor *cursor, const Comparison *comparisons,
                                   const char *relation)
{
    for (const Comparison *comparison = comparisons; comparison->template; comparison++)
        if (accept(cursor, comparison->template))
            return comparison->relation;
    return relation;
}

/* Multiplies the numbers where the unit is not one of a pattern's. NULL if there is no unit. */
static const char *read_unit(WordCursor *cursor, bool has_number, double *scale)
{
    static const struct {
        const char *singular, *others, *unit;
        double scale;
    } units[] = {{"millisecond", "ms|milliseconds", "ms", 1},
                 {"sec", "s|secs|second|seconds", "s", 1},
                 {"minute", "m|min|mins|minutes", "m", 1},
                 {"hour", "h|hr|hrs|hours", "h", 1},
                 {"day", "d|days", "d", 1},
                 {"week", "w|wk|wks|weeks", "d", 7},
                 {"fortnight", "fortnights", "d", 14},
                 {"month", "mo|months", "d", 30},
                 {"year", "y|yr|yrs|years", "d", 365}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (accept(cursor, units[i].singular) || (has_number && accept(cursor, units[i].others))) {
            *scale = units[i].scale;
            return units[i].unit;
        }
    }
    return NULL;
}

/* "between 1 and 2", "1 to 2" or "1 or 2". Leaves the cursor as it is if there is no range. */
static bool read_range(WordCursor *cursor, double *low, double *high)
{
    WordCursor ahead = *cursor;
    bool is_between = accept(&ahead, "between");
    *low = read_number(&ahead);
    if (isnan(*low) || !accept(&ahead, is_between ? "and" : "to|or"))
        return false;
    *high = read_number(&ahead);
    if (!(*high > *low))
        return false;
    *cursor = ahead;
    return true;
}

static void append_bound(TimeBound *bound, const char *relation, double number, const char *unit)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.9g", number);
    g_strlcat(bound->text, small_printf("[%s%s%s]", relation, digits, unit).text,
              sizeof bound->text);
    bound->is_upper |= *relation == '<';
}

/* The words before the number. Returns their relation, or NULL. */
static const char *read_time_opening(WordCursor *cursor, TimeBound *bound)
{
    const char *relation = NULL;
    accept(cursor, "only|just >within|in");
    if (accept(cursor, "within|in|inside|during of? first|next|following|same|space|span? of?") ||
        accept(cursor, "on? same")) {
        relation = "<=";
    } else if (accept(cursor, "before")) {
        relation = "<";
    } else if (accept(cursor, "after|until")) {
        relation = ">";
        bound->is_span = true;
    }
    bound->is_span |= accept(cursor, "for");
    const char *compared = read_comparison(cursor, leading, relation);
    accept(cursor, "about|around|roughly");
    return g_strcmp0(compared, "=") == 0 ? "<=" : compared;
}

size_t read_time_bound(WordCursor cursor, TimeBound *bound)
{
    const Word *start = cursor.at;
    *bound = (TimeBound){0};
    const char *relation = read_time_opening(&cursor, bound);
    double low = NAN;
    double number = NAN;
    bool is_range = read_range(&cursor, &low, &number);
    if (!is_range)
        number = read_number(&cursor);
    relation = read_comparison(&cursor, trailing, relation);
    double scale = 1;
    const char *unit = read_unit(&cursor, !isnan(number), &scale);
    if (!unit)
        return 0;
    relation = read_comparison(&cursor, trailing, relation);
    if (isnan(number) && !relation && !bound->is_span &&
        !words_fit(cursor, "later|after|before|earlier|afterwards"))
        return 0;
    number = (isnan(number) ? 1 : number) + (accept(&cursor, "and half") ? 0.5 : 0);
    bound->is_span |= !relation;
    if (is_range)
        append_bound(bound, ">=", low * scale, unit);
    append_bound(bound, is_range ? "<=" : relation ? relation : ">=", number * scale, unit);
    return (size_t)(cursor.at - start);
}

static void apply_relation(Repeats *repeats, const char *relation, uint32_t number)
{
    bool is_strict = relation[1] == '\0' && *relation != '=';
    repeats->least = *relation == '<' ? 0 : number + is_strict;
    repeats->most = *relation == '>' ? NO_MOST : number - is_strict;
}

/* "second", "3rd", "several" and the like: the least number that they imply, or 0. */
static unsigned read_implied_number(WordCursor *cursor)
{
    if (accept(cursor, "multiple|several|numerous") || accept(cursor, "many >times"))
        return 2;
    WordCursor ahead = *cursor;
    double number = read_number(&ahead);
    if (number >= 2 && number <= MAX_REPEATS && accept(&ahead, "nd|rd|th")) {
        *cursor = ahead;
        return (unsigned)number;
    }
    unsigned place = accept_nth(cursor, "second|third|fourth|fifth|sixth");
    return place ? place + 1 : 0;
}

size_t read_repeats(WordCursor cursor, Repeats *repeats)
{
    const Word *start = cursor.at;
    const char *relation = read_comparison(&cursor, leading, NULL);
    double low = NAN;
    double number = accept_nth(&cursor, "once|twice|thrice");
    bool follows = number > 0;
    if (!follows && accept(&cursor, "single")) {
        relation = relation ? relation : "=";
        number = 1;
    }
    number = number > 0 ? number : read_implied_number(&cursor);
    bool is_range = number == 0 && read_range(&cursor, &low, &number);
    number = number > 0 ? number : read_number(&cursor);
    relation = read_comparison(&cursor, trailing, relation);
    follows |= accept(&cursor, "separate|different|more? times|time|x|occasions");
    relation = read_comparison(&cursor, trailing, relation);
    bool has_noun = cursor.at < cursor.end && !(cursor.at->classes & WORD_FUNCTION);
    if (!(number >= 1 && number <= MAX_REPEATS) || number != floor(number) ||
        !(follows || has_noun))
        return 0;
    if (!relation)
        relation = number == 1 && follows ? "=" : ">=";
    *repeats = (Repeats){.follows = follows};
    apply_relation(repeats, is_range ? "=" : relation, (uint32_t)number);
    repeats->least = is_range ? (uint32_t)low : repeats->least;
    return (size_t)(cursor.at - start);
}
