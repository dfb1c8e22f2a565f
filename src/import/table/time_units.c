#include "import/table/time_units.h"

#include "data/value.h"
#include "util/number_parser.h"
#include "util/text.h"

#include <gsl/gsl_statistics_double.h>

#define SINCE_1990_S 6e8        /* a smaller count of seconds since 1970 is taken for no date */
#define MIN_MEDIAN_HOLD_S 0.003 /* the shortest plausible median time for which keys are held */

/* The times of the sample, in the unit that is yet to be found. */
typedef struct {
    double time;       /* their median */
    GArray *intervals; /* of double: between a session's consecutive times, where not 0 */
    size_t repeats;    /* the number of intervals that are 0 */
    bool complete;     /* no rows are missing between the sample's times */
    bool fits_days;    /* see fits_days() */
} EventRate;

typedef enum { LOWER_QUARTILE = 1, MEDIAN = 2 } Quartile;

/* One of the values (double) themselves, never a mean of two; NaN if there are none. Reorders them.
 */
static double quartile(GArray *values, Quartile which)
{
    if (values->len == 0)
        return NAN;
    return gsl_stats_select((double *)(void *)values->data, 1, values->len,
                            (size_t)values->len * which / 4);
}

static const struct {
    const char *name;
    int64_t nanoseconds;
} units[] = {{"seconds", 1000000000},
             {"milliseconds", 1000000},
             {"microseconds", 1000},
             {"nanoseconds", 1},
             {"100 ns ticks", 100}};

enum { MICROSECONDS = 2, NANOSECONDS = 3, TICKS = 4 }; /* indices into `units` */
enum { MIN_INTERVALS = 20 };                           /* for a judgement of their pattern */

/* A microsecond is only ten ticks of 100 ns, so the median interval may not tell them apart. A
 * long interval means ticks. A middling one is an error, unless the intervals are whole
 * milliseconds only as microseconds. */
static bool check_for_ticks(size_t *chosen, GArray *intervals, Channel channel, GError **error)
{
    double interval = quartile(intervals, MEDIAN);
    double doubtful = channel == CHANNEL_KEYS ? 3e5 : 5e4;
    double certain = channel == CHANNEL_KEYS ? 6e5 : 2e5;
    if (*chosen != MICROSECONDS || channel == CHANNEL_ACTIONS || interval < doubtful ||
        intervals->len < MIN_INTERVALS)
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

/* The shortest plausible median of the seconds between a channel's events. */
static double min_median_interval_s(Channel channel)
{
    if (channel == CHANNEL_KEYS)
        return 0.004;
    return channel == CHANNEL_ACTIONS ? 0.08 : 0.0004;
}

/* Whether `time`, in units[unit], is a recent date: counted from 1970 as in Unix, from the year 1
 * as in .NET, or from 1601 as in Windows. */
static bool is_recent_date(double time, size_t unit)
{
    double seconds = time * ((double)units[unit].nanoseconds / 1e9);
    /* Ticks since the year 1 look like nanoseconds since 1970, in 1990. */
    bool is_dotnet_ticks = time > 6.25e17 && time < 6.6e17;
    bool since_1970 = seconds > SINCE_1990_S && seconds < 4e9 && unit != TICKS && !is_dotnet_ticks;
    bool since_year_1 = seconds > 6.25e10 && seconds < 6.6e10;
    bool since_1601 = seconds > 1.26e10 && seconds < 1.42e10 && unit == TICKS;
    return since_1970 || since_year_1 || since_1601;
}

/* Sets the parser's unit, and returns a note. The units lie a factor of 1000 apart, so just one of
 * them makes the median interval plausible. */
static char *guess_unit(TimeParser *parser, EventRate rate, Channel channel, GError **error)
{
    double time = rate.time;
    GArray *intervals = rate.intervals;
    double interval = quartile(intervals, MEDIAN);
    double short_interval = quartile(intervals, LOWER_QUARTILE);
    double shortest = min_median_interval_s(channel);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        /* A clock that started at boot can look like a date, but not with events this far apart. */
        double max_interval_s = channel == CHANNEL_ACTIONS ? 30 * 86400 : 10000 * shortest;
        bool too_sparse = short_interval * ((double)units[i].nanoseconds / 1e9) > max_interval_s;
        if (is_recent_date(time, i) && !too_sparse) {
            parser->unit_ns = units[i].nanoseconds;
            return g_strdup_printf("times taken as %s, which makes them dates (--time-unit)",
                                   units[i].name);
        }
    }
    if (time > 30000 && time < 70000 && (rate.fits_days || interval < MIN(shortest, 0.001))) {
        parser->unit_ns = DAY_US * 1000;
        return g_strdup("times taken as a spreadsheet's dates, which count days (--time-unit)");
    }
    if (isnan(interval)) {
        parser->unit_ns = 1000000;
        return g_strdup("times taken as milliseconds, with no interval to judge by (--time-unit)");
    }
    bool coarse = interval == 1 && shortest < 0.001 && rate.repeats >= MIN_INTERVALS &&
                  rate.repeats > 4 * (size_t)intervals->len;
    if (!rate.complete || coarse) {
        fail(error, "%s\n  pass --time-unit",
             coarse ? "many events share each time, which could be a second or a millisecond"
                    : "the rows are in no order of time");
        return NULL;
    }
    size_t chosen = 0;
    while (chosen < NANOSECONDS &&
           interval * (double)units[chosen].nanoseconds / 1e9 >= 1000 * shortest)
        chosen++;
    if (!check_for_ticks(&chosen, intervals, channel, error))
        return NULL;
    parser->unit_ns = units[chosen].nanoseconds;
    return g_strdup_printf("times taken as %s, which makes the usual interval %s (--time-unit)",
                           units[chosen].name,
                           text_duration(interval * (double)parser->unit_ns / 1e6).text);
}

typedef struct {
    double time;
    uint32_t session;
} SessionTime;

static int compare_session_times(const void *a, const void *b)
{
    const SessionTime *one = a;
    const SessionTime *other = b;
    return one->session != other->session ? ORDER(one->session, other->session)
                                          : ORDER(one->time, other->time);
}

/* Whether the times go both up and down often. Rows in reverse order do not count as unordered,
 * since they are still neighbours in time. */
static bool is_unordered(const GArray *session_times)
{
    size_t steps[2] = {0};
    for (size_t i = 1; i < session_times->len; i++) {
        int order = ORDER(g_array_index(session_times, SessionTime, i).time,
                          g_array_index(session_times, SessionTime, i - 1).time);
        steps[order > 0] += order != 0;
    }
    return steps[0] + steps[1] >= MIN_INTERVALS &&
           3 * MIN(steps[0], steps[1]) > MAX(steps[0], steps[1]);
}

/* Whether the times, taken as days, are all whole seconds as far as their digits go, and some have
 * more decimals than a count of seconds usually has. */
static bool fits_days(const GArray *samples, char decimal)
{
    enum { MIN_DECIMALS = 5, MAX_DECIMALS = 9 };
    bool has_long_fraction = false;
    for (size_t i = 0; i < samples->len; i++) {
        const char *text = g_array_index(samples, TimeSample, i).text;
        const char *mark = strchr(text, decimal);
        ParsedNumber number;
        if (!mark || !number_parse(text, decimal, &number))
            continue;
        size_t decimals = strlen(mark + 1);
        has_long_fraction |= decimals >= MIN_DECIMALS;
        double precision = pow(10, -(double)CLAMP(decimals, MIN_DECIMALS, MAX_DECIMALS));
        if (fabs(remainder(86400 * number.fraction, 1)) > 86400 * precision / 2)
            return false;
    }
    return has_long_fraction;
}

static GArray *array_of_size(unsigned count, unsigned element_size)
{
    return g_array_set_size(g_array_new(false, false, element_size), count);
}

char *time_unit_infer(TimeParser *parser, const GArray *samples, bool whole, Channel channel,
                      GError **error)
{
    g_autoptr(GArray) session_times = array_of_size(samples->len, sizeof(SessionTime));
    g_autoptr(GArray) times = array_of_size(samples->len, sizeof(double));
    size_t timestamps = 0;
    unsigned numbers = 0;
    for (size_t i = 0; i < samples->len; i++) {
        const TimeSample *sample = &g_array_index(samples, TimeSample, i);
        ParsedNumber number;
        if (!number_parse(sample->text, parser->decimal, &number)) {
            timestamps += time_parser_observe_timestamp(parser, sample->text);
            continue;
        }
        double time = (double)number.whole + number.fraction;
        g_array_index(session_times, SessionTime, numbers) = (SessionTime){time, sample->session};
        g_array_index(times, double, numbers++) = time;
    }
    g_array_set_size(session_times, numbers);
    g_array_set_size(times, numbers);
    parser->unordered = is_unordered(session_times);
    EventRate rate = {quartile(times, MEDIAN), g_array_new(false, false, sizeof(double)), 0,
                      whole || !parser->unordered, fits_days(samples, parser->decimal)};
    if (parser->unit_ns == 0)
        g_array_sort(session_times, compare_session_times);
    for (size_t i = 1; parser->unit_ns == 0 && i < session_times->len; i++) {
        const SessionTime *sampled = &g_array_index(session_times, SessionTime, i);
        double interval = sampled->time - sampled[-1].time;
        if (sampled->session == sampled[-1].session && interval > 0)
            g_array_append_val(rate.intervals, interval);
        rate.repeats += sampled->session == sampled[-1].session && interval == 0;
    }
    char *guess = parser->unit_ns != 0 || times->len == 0 || times->len < timestamps
                      ? NULL
                      : guess_unit(parser, rate, channel, error);
    if (rate.time * (double)parser->unit_ns / 1e9 > SINCE_1990_S)
        parser->usual_number = (int64_t)MIN(rate.time, 9e18);
    g_array_unref(rate.intervals);
    return guess;
}

int64_t hold_unit_infer(GArray *holds, int64_t time_unit_ns)
{
    double hold = quartile(holds, MEDIAN);
    if (time_unit_ns > 0 && !(hold * (double)time_unit_ns / 1e9 < MIN_MEDIAN_HOLD_S ||
                              hold * (double)time_unit_ns / 1e9 >= 1000 * MIN_MEDIAN_HOLD_S))
        return time_unit_ns;
    size_t chosen = 0;
    while (chosen < NANOSECONDS &&
           hold * (double)units[chosen].nanoseconds / 1e9 >= 1000 * MIN_MEDIAN_HOLD_S)
        chosen++;
    return units[chosen].nanoseconds;
}
