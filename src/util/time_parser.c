#include "util/time_parser.h"

#include "util/number_parser.h"

#include <math.h>

/* A date or time taken apart. */
typedef struct {
    int date[3]; /* in the order written, but a month in words makes it year, month, day */
    bool has_date, year_first;
    bool stopwatch;  /* the time has two parts, read as minutes and seconds */
    bool ambiguous;  /* the two parts could also be hours and minutes */
    int64_t time_us; /* since midnight, less the zone's offset */
} Timestamp;

static bool read_digits(const char **text, size_t max_digits, int *number)
{
    size_t length = strspn(*text, G_CSET_DIGITS);
    if (length == 0 || length > max_digits)
        return false;
    for (*number = 0; length > 0; length--)
        *number = *number * 10 + (*(*text)++ - '0');
    return true;
}

static int read_month_name(const char **text)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    size_t length = strspn(*text, G_CSET_a_2_z G_CSET_A_2_Z);
    for (int month = 0; length >= 3 && month < 12; month++) {
        if (g_ascii_strncasecmp(*text, months[month], length) == 0) {
            *text += length;
            return month + 1;
        }
    }
    return 0;
}

static bool read_date(const char **text, Timestamp *timestamp)
{
    int month_at = -1;
    for (int i = 0; i < 3; i++) {
        *text += i > 0 ? strspn(*text, "-/., ") : 0;
        timestamp->date[i] = read_month_name(text);
        if (timestamp->date[i])
            month_at = i;
        else if (!read_digits(text, 4, &timestamp->date[i]))
            return false;
    }
    timestamp->has_date = true;
    timestamp->year_first = timestamp->date[0] > 31;
    if (!timestamp->year_first && timestamp->date[2] < 100)
        timestamp->date[2] += timestamp->date[2] < 70 ? 2000 : 1900;
    if (!timestamp->year_first && (month_at == 0 || month_at == 1))
        *timestamp = (Timestamp){
            .date = {timestamp->date[2], timestamp->date[month_at], timestamp->date[1 - month_at]},
            .has_date = true,
            .year_first = true};
    *text += strspn(*text, "Tt, ");
    return true;
}

static bool read_zone(const char *text, int64_t *offset_us)
{
    text += strspn(text, " ");
    if (g_ascii_strncasecmp(text, "UTC", 3) == 0 || g_ascii_strncasecmp(text, "GMT", 3) == 0)
        text += 3;
    else if (g_ascii_toupper(*text) == 'Z')
        text++;
    if (*text != '+' && *text != '-')
        return *text == '\0';
    int64_t sign = *text++ == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    bool is_hhmm = strspn(text, G_CSET_DIGITS) == 4;
    if (!read_digits(&text, 4, &hours))
        return false;
    if (*text == ':') {
        text++;
        if (!read_digits(&text, 2, &minutes))
            return false;
    }
    minutes = is_hhmm ? hours / 100 * 60 + hours % 100 : hours * 60 + minutes;
    *offset_us = sign * minutes * 60 * G_USEC_PER_SEC;
    return *text == '\0';
}

static bool read_time_of_day(const char *text, Timestamp *timestamp)
{
    int parts[3] = {0};
    int count = 0;
    do {
        text += count > 0;
        if (!read_digits(&text, 2, &parts[count++]))
            return false;
    } while (*text == ':' && count < 3);
    int64_t micros = 0;
    bool has_fraction = *text && strchr(".,:", *text) && g_ascii_isdigit(text[1]);
    if (has_fraction)
        for (int64_t place_value = 100000; g_ascii_isdigit(*++text); place_value /= 10)
            micros += place_value * (*text - '0');
    int hours = parts[0];
    int minutes = parts[1];
    int seconds = parts[2];
    if (count == 2 && !timestamp->has_date) { /* a stopwatch's minutes and seconds */
        timestamp->stopwatch = true;
        timestamp->ambiguous = !has_fraction && !*text;
        hours = parts[0] / 60;
        minutes = parts[0] % 60;
        seconds = parts[1];
    }
    text += strspn(text, " ");
    if (g_ascii_strncasecmp(text, "am", 2) == 0 || g_ascii_strncasecmp(text, "pm", 2) == 0) {
        timestamp->stopwatch = false;
        hours = parts[0] % 12 + (g_ascii_tolower(*text) == 'p' ? 12 : 0);
        minutes = parts[1];
        seconds = parts[2];
        text += 2;
    }
    int64_t offset = 0;
    if (count < 2 || hours > 23 || minutes > 59 || seconds > 60 || !read_zone(text, &offset))
        return false;
    timestamp->time_us =
        (int64_t)((hours * 60 + minutes) * 60 + seconds) * G_USEC_PER_SEC + micros - offset;
    return true;
}

static bool read_timestamp(const char *text, Timestamp *timestamp)
{
    *timestamp = (Timestamp){0};
    if (text[strspn(text, G_CSET_DIGITS)] != ':' && !read_date(&text, timestamp))
        return false;
    return (timestamp->has_date && !*text) || read_time_of_day(text, timestamp);
}

/* A time without a date. A jump back of over half the clock's period means that the clock has gone
 * round, and a jump forward as long takes that back. */
static bool clock_time_us(TimeParser *parser, const Timestamp *timestamp, int64_t *time_us,
                          GError **error)
{
    if (timestamp->ambiguous && parser->unit_ns == 0)
        return fail(error, "could be hours and minutes, or minutes and seconds\n  pass "
                           "--time-unit min for the first, or --time-unit s");
    bool has_hours = timestamp->ambiguous && parser->unit_ns > 1000000000;
    int64_t shown = has_hours ? 60 * timestamp->time_us : timestamp->time_us;
    int64_t period = timestamp->stopwatch && !has_hours ? DAY_US / 24 : DAY_US;
    if (parser->last_clock_us - shown > period / 2)
        parser->days_us += period;
    else if (shown - parser->last_clock_us > period / 2 && parser->days_us > 0)
        parser->days_us -= period;
    parser->last_clock_us = shown;
    *time_us = parser->days_us + shown;
    return true;
}

static bool date_time_us(const TimeParser *parser, const Timestamp *timestamp, int64_t *time_us,
                         GError **error)
{
    const int *date = timestamp->date;
    if (!timestamp->year_first && parser->date_order == DATES_UNKNOWN && date[0] != date[1])
        return fail(error, "could have the day or the month first\n  pass --dates day-first or "
                           "--dates month-first");
    int year = date[2];
    int month = date[1];
    int day = date[0];
    if (timestamp->year_first) {
        year = date[0];
        day = date[2];
    } else if (parser->date_order == DATES_MONTH_FIRST) {
        month = date[0];
        day = date[1];
    }
    if (day > 31 || month > 12 ||
        !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year))
        return fail(error, "is not a date");
    GDate civil;
    g_date_clear(&civil, 1);
    g_date_set_dmy(&civil, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    enum { JULIAN_1970 = 719163 };
    *time_us = ((int64_t)g_date_get_julian(&civil) - JULIAN_1970) * DAY_US + timestamp->time_us;
    return true;
}

G_GNUC_NO_INLINE static bool read_any(TimeParser *parser, const char *text, int64_t *time_us,
                                      GError **error)
{
    ParsedNumber number;
    Timestamp timestamp;
    if (!number_parse(text, parser->decimal, &number)) {
        if (!read_timestamp(text, &timestamp))
            return fail(error, "is not a time");
        if (timestamp.has_date)
            return date_time_us(parser, &timestamp, time_us, error);
        return clock_time_us(parser, &timestamp, time_us, error);
    }
    if (number.rounded && llabs(number.whole) >= 1000000000)
        return fail(error, "has lost its last digits, as happens in a spreadsheet\n  export the "
                           "log again from its source");
    if (parser->has_epoch && number.whole <= 0)
        return fail(error, "is no date, as the other times are");
    int64_t unit = parser->unit_ns;
    if (unit == 0)
        return fail(error, "is a number among dates");
    if (fabs((double)number.whole) * (double)unit / 1000 > 4e18)
        return fail(error, "is too large for a time in that unit\n  pass --time-unit");
    if (unit < 1000)
        *time_us = number.whole / (1000 / unit);
    else
        *time_us = number.whole * (unit / 1000) +
                   (number.fraction == 0 ? 0 : llround(number.fraction * (double)unit / 1000));
    return true;
}

bool time_parser_read(TimeParser *parser, const char *text, int64_t *time_us, GError **error)
{
    uint64_t whole = 0;
    if (number_parse_digits(text, &whole) && parser->unit_ns >= 1000 && whole > 0 &&
        !__builtin_mul_overflow(whole, parser->unit_ns / 1000, time_us) && *time_us < (int64_t)4e18)
        return true;
    return read_any(parser, text, time_us, error);
}

bool time_parser_observe_timestamp(TimeParser *parser, const char *text)
{
    Timestamp timestamp;
    if (!read_timestamp(text, &timestamp))
        return false;
    if (timestamp.ambiguous && timestamp.time_us >= DAY_US / 60 && parser->unit_ns == 0)
        parser->unit_ns = 1000000000; /* no hour is 24 or more */
    if (parser->date_order == DATES_UNKNOWN && timestamp.has_date && !timestamp.year_first) {
        if (timestamp.date[0] > 12)
            parser->date_order = DATES_DAY_FIRST;
        else if (timestamp.date[1] > 12)
            parser->date_order = DATES_MONTH_FIRST;
    }
    return true;
}

bool time_parser_observe_date(TimeParser *parser, const char *text)
{
    Timestamp timestamp;
    return read_timestamp(text, &timestamp) && timestamp.has_date &&
           time_parser_observe_timestamp(parser, text);
}
