#include "import/times.h"

#include "base/text.h"
#include "import/numbers.h"

#include <math.h>

#define DAY_US ((int64_t)86400 * G_USEC_PER_SEC)

/* A date or time taken apart. */
typedef struct {
    int date[3]; /* in the order written, but a month in words makes it year, month, day */
    bool has_date, year_first;
    bool stopwatch, doubtful; /* it is minutes and seconds; or those, or hours and minutes */
    int64_t time_us;          /* since midnight, less the zone's offset */
} Stamp;

static bool read_digits(const char **text, size_t most, int *number)
{
    size_t length = strspn(*text, G_CSET_DIGITS);
    if (length == 0 || length > most)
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

static bool read_date(const char **text, Stamp *stamp)
{
    int named = -1;
    for (int i = 0; i < 3; i++) {
        *text += i > 0 ? strspn(*text, "-/., ") : 0;
        stamp->date[i] = read_month_name(text);
        if (stamp->date[i])
            named = i;
        else if (!read_digits(text, 4, &stamp->date[i]))
            return false;
    }
    stamp->has_date = true;
    stamp->year_first = stamp->date[0] > 31;
    if (!stamp->year_first && stamp->date[2] < 100)
        stamp->date[2] += stamp->date[2] < 70 ? 2000 : 1900;
    if (!stamp->year_first && (named == 0 || named == 1))
        *stamp = (Stamp){.date = {stamp->date[2], stamp->date[named], stamp->date[1 - named]},
                         .has_date = true,
                         .year_first = true};
    *text += strspn(*text, "Tt, ");
    return true;
}

static bool read_zone(const char *text, int64_t *offset_us)
{
    text += strspn(text, " ");
    text += g_ascii_strncasecmp(text, "UTC", 3) == 0 || g_ascii_strncasecmp(text, "GMT", 3) == 0
                ? 3
                : g_ascii_toupper(*text) == 'Z';
    if (*text != '+' && *text != '-')
        return *text == '\0';
    int64_t sign = *text++ == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    bool joined = strspn(text, G_CSET_DIGITS) == 4;
    if (!read_digits(&text, 4, &hours) ||
        (*text == ':' && (text++, !read_digits(&text, 2, &minutes))))
        return false;
    *offset_us = sign * (joined ? hours / 100 * 60 + hours % 100 : hours * 60 + minutes) * 60 *
                 G_USEC_PER_SEC;
    return *text == '\0';
}

static bool read_time_of_day(const char *text, Stamp *stamp)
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
        for (int64_t worth = 100000; g_ascii_isdigit(*++text); worth /= 10)
            micros += worth * (*text - '0');
    int hours = parts[0];
    int minutes = parts[1];
    int seconds = parts[2];
    if (count == 2 && !stamp->has_date) { /* a stopwatch's minutes and seconds */
        stamp->stopwatch = true;
        stamp->doubtful = !has_fraction && !*text;
        hours = parts[0] / 60;
        minutes = parts[0] % 60;
        seconds = parts[1];
    }
    text += strspn(text, " ");
    if (g_ascii_strncasecmp(text, "am", 2) == 0 || g_ascii_strncasecmp(text, "pm", 2) == 0) {
        stamp->stopwatch = false;
        hours = parts[0] % 12 + (g_ascii_tolower(*text) == 'p' ? 12 : 0);
        minutes = parts[1];
        seconds = parts[2];
        text += 2;
    }
    int64_t offset = 0;
    if (count < 2 || hours > 23 || minutes > 59 || seconds > 60 || !read_zone(text, &offset))
        return false;
    stamp->time_us =
        (int64_t)((hours * 60 + minutes) * 60 + seconds) * G_USEC_PER_SEC + micros - offset;
    return true;
}

static bool read_stamp(const char *text, Stamp *stamp)
{
    *stamp = (Stamp){0};
    if (text[strspn(text, G_CSET_DIGITS)] != ':' && !read_date(&text, stamp))
        return false;
    return (stamp->has_date && !*text) || read_time_of_day(text, stamp);
}

static bool stamp_time(Clock *clock, const Stamp *stamp, int64_t *time_us, GError **error)
{
    if (!stamp->has_date) {
        if (stamp->doubtful && clock->unit_ns == 0)
            return fail(error, "could be hours and minutes, or minutes and seconds\n  pass "
                               "--time-unit min for the first, or --time-unit s");
        bool of_hours = stamp->doubtful && clock->unit_ns > 1000000000;
        int64_t shown = of_hours ? 60 * stamp->time_us : stamp->time_us;
        int64_t round = stamp->stopwatch && !of_hours ? DAY_US / 24 : DAY_US;
        if (clock->last_clock_us - shown > round / 2)
            clock->days_us += round;
        else if (shown - clock->last_clock_us > round / 2 && clock->days_us > 0)
            clock->days_us -= round;
        clock->last_clock_us = shown;
        *time_us = clock->days_us + shown;
        return true;
    }
    const int *date = stamp->date;
    if (!stamp->year_first && clock->order == DATES_UNKNOWN && date[0] != date[1])
        return fail(error, "could have the day or the month first\n  pass --dates day-first or "
                           "--dates month-first");
    bool month_first = clock->order == DATES_MONTH_FIRST;
    int year = date[stamp->year_first ? 0 : 2];
    int month = date[!stamp->year_first && month_first ? 0 : 1];
    int day = date[stamp->year_first ? 2 : month_first];
    if (day > 31 || month > 12 ||
        !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year))
        return fail(error, "is not a date");
    GDate civil;
    g_date_clear(&civil, 1);
    g_date_set_dmy(&civil, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    enum { JULIAN_1970 = 719163 };
    *time_us = ((int64_t)g_date_get_julian(&civil) - JULIAN_1970) * DAY_US + stamp->time_us;
    return true;
}

bool clock_read(Clock *clock, const char *text, int64_t *time_us, GError **error)
{
    Number number;
    Stamp stamp;
    if (!number_parse(text, clock->decimal, &number))
        return read_stamp(text, &stamp) ? stamp_time(clock, &stamp, time_us, error)
                                        : fail(error, "is not a time");
    if (number.rounded && llabs(number.whole) >= 1000000000)
        return fail(error, "has lost its last digits, as happens in a spreadsheet\n  export the "
                           "log again from its source");
    int64_t unit = clock->unit_ns;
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

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* 1 is the lower quartile and 2 the median. */
static double quartile(GArray *values, unsigned which)
{
    g_array_sort(values, compare_doubles);
    return values->len ? g_array_index(values, double, values->len *which / 4) : NAN;
}

static const struct {
    const char *name;
    int64_t nanoseconds;
} units[] = {{"seconds", 1000000000},
             {"milliseconds", 1000000},
             {"microseconds", 1000},
             {"nanoseconds", 1},
             {"100 ns ticks", 100}};

enum { MICROSECONDS = 2, TICKS = 4, TELLING_INTERVALS = 20 };

/* Ticks are only ten times microseconds. Where the usual interval is long in the latter, it is
 * ticks; and short of that it could be either, unless the times are whole milliseconds of one. */
static bool tell_ticks(size_t *chosen, GArray *intervals, Channel channel, GError **error)
{
    double interval = quartile(intervals, 2);
    double doubtful = channel == CHANNEL_KEYS ? 3e5 : 5e4;
    double certain = channel == CHANNEL_KEYS ? 6e5 : 2e5;
    if (*chosen != MICROSECONDS || channel == CHANNEL_ACTIONS || interval < doubtful ||
        intervals->len < TELLING_INTERVALS)
        return true;
    bool thousands = true;
    bool tens_of_thousands = true;
    for (size_t i = 0; i < intervals->len; i++) {
        thousands &= fmod(g_array_index(intervals, double, i), 1e3) == 0;
        tens_of_thousands &= fmod(g_array_index(intervals, double, i), 1e4) == 0;
    }
    if (thousands && !tens_of_thousands)
        return true;
    *chosen = TICKS;
    return interval >= certain ||
           fail(error,
                "events are %s apart in microseconds, and %s in 100 ns ticks\n  pass --time-unit "
                "us or --time-unit ticks",
                text_duration(interval / 1e3).text, text_duration(interval / 1e4).text);
}

/* Each unit makes the usual interval a thousand times the last, so just one makes it plausible. */
static char *guess_unit(Clock *clock, double time, GArray *intervals, Channel channel,
                        GError **error)
{
    double interval = quartile(intervals, 2);
    /* Seconds between events: the shortest that is plausible as the median. */
    double shortest = channel == CHANNEL_KEYS ? 0.004 : channel == CHANNEL_ACTIONS ? 0.08 : 0.0004;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        double scale = (double)units[i].nanoseconds / 1e9;
        bool of_ticks =
            time > 6.25e17 && time < 6.6e17; /* since the year 1; in nanoseconds, 1990 */
        bool since_1970 = time * scale > 6e8 && time * scale < 4e9 && i != TICKS && !of_ticks;
        bool since_year_1 = time * scale > 6.25e10 && time * scale < 6.6e10;
        bool since_1601 = time * scale > 1.26e10 && time * scale < 1.42e10 && i == TICKS;
        /* A clock that started at boot can look like a date, but not with events this far apart. */
        bool too_sparse = quartile(intervals, 1) * scale >
                          (channel == CHANNEL_ACTIONS ? 30 * 86400 : 10000 * shortest);
        if ((since_1970 || since_year_1 || since_1601) && !too_sparse) {
            clock->unit_ns = units[i].nanoseconds;
            return g_strdup_printf("times taken as %s, which makes them dates (--time-unit)",
                                   units[i].name);
        }
    }
    if (time > 30000 && time < 70000 && interval < MIN(shortest, 0.001)) {
        clock->unit_ns = DAY_US * 1000;
        return g_strdup("times taken as a spreadsheet's dates, which count days (--time-unit)");
    }
    if (isnan(interval)) {
        clock->unit_ns = 1000000;
        return g_strdup("times taken as milliseconds, with no interval to judge by (--time-unit)");
    }
    size_t chosen = 0;
    while (chosen < 3 && interval * (double)units[chosen].nanoseconds / 1e9 >= 1000 * shortest)
        chosen++;
    if (!tell_ticks(&chosen, intervals, channel, error))
        return NULL;
    clock->unit_ns = units[chosen].nanoseconds;
    return g_strdup_printf("times taken as %s, which makes the usual interval %s (--time-unit)",
                           units[chosen].name,
                           text_duration(interval * (double)clock->unit_ns / 1e6).text);
}

char *clock_calibrate(Clock *clock, const GPtrArray *samples, Channel channel, GError **error)
{
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) intervals = g_array_new(false, false, sizeof(double));
    size_t stamps = 0;
    double previous = NAN;
    for (size_t i = 0; i < samples->len; i++) {
        Number number;
        Stamp stamp;
        if (number_parse(samples->pdata[i], clock->decimal, &number)) {
            double time = (double)number.whole + number.fraction;
            double interval = fabs(time - previous);
            g_array_append_val(times, time);
            if (interval > 0)
                g_array_append_val(intervals, interval);
            previous = time;
        } else if (read_stamp(samples->pdata[i], &stamp)) {
            stamps++;
            if (stamp.doubtful && stamp.time_us >= DAY_US / 60 && clock->unit_ns == 0)
                clock->unit_ns = units[0].nanoseconds; /* no hour is 24 or more */
            if (clock->order == DATES_UNKNOWN && stamp.has_date && !stamp.year_first)
                clock->order = stamp.date[0] > 12   ? DATES_DAY_FIRST
                               : stamp.date[1] > 12 ? DATES_MONTH_FIRST
                                                    : DATES_UNKNOWN;
        }
    }
    if (clock->unit_ns != 0 || times->len == 0 || times->len < stamps)
        return NULL;
    return guess_unit(clock, quartile(times, 2), intervals, channel, error);
}
