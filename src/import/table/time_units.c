#include "import/table/time_units.h"

#include "data/value.h"
#include "util/number_parser.h"
#include "util/text.h"

#define SINCE_1990_S 6e8
#define SHORTEST_HOLD_S 0.003 /* that is plausible as the median */

/* What the first rows say, in the unit that is yet to be found. */
typedef struct {
    double time;       /* their median */
    GArray *intervals; /* of double: between a session's neighbours in time, but for those of 0 */
    size_t repeats;    /* which are those */
    bool complete;     /* no rows are missing in between */
} Pace;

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
static char *guess_unit(TimeParser *clock, Pace pace, Channel channel, GError **error)
{
    double time = pace.time;
    GArray *intervals = pace.intervals;
    double interval = quartile(intervals, 2);
    /* Seconds between events: the shortest that is plausible as the median. */
    double shortest = channel == CHANNEL_KEYS ? 0.004 : channel == CHANNEL_ACTIONS ? 0.08 : 0.0004;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        double scale = (double)units[i].nanoseconds / 1e9;
        bool of_ticks =
            time > 6.25e17 && time < 6.6e17; /* since the year 1; in nanoseconds, 1990 */
        bool since_1970 =
            time * scale > SINCE_1990_S && time * scale < 4e9 && i != TICKS && !of_ticks;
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
    bool coarse = interval == 1 && shortest < 0.001 && pace.repeats >= TELLING_INTERVALS &&
                  pace.repeats > 4 * (size_t)intervals->len;
    if (!pace.complete || coarse) {
        fail(error, "%s\n  pass --time-unit",
             coarse ? "many events share each time, which could be a second or a millisecond"
                    : "the rows are in no order of time");
        return NULL;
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

typedef struct {
    double time;
    uint32_t session;
} Moment;

static int compare_moments(const void *a, const void *b)
{
    const Moment *one = a;
    const Moment *other = b;
    return one->session != other->session ? ORDER(one->session, other->session)
                                          : ORDER(one->time, other->time);
}

/* Rows that are merely backwards are still neighbours in time. */
static bool is_jumbled(const GArray *moments)
{
    size_t steps[2] = {0};
    for (size_t i = 1; i < moments->len; i++) {
        int order = ORDER(g_array_index(moments, Moment, i).time,
                          g_array_index(moments, Moment, i - 1).time);
        steps[order > 0] += order != 0;
    }
    return steps[0] + steps[1] >= TELLING_INTERVALS &&
           3 * MIN(steps[0], steps[1]) > MAX(steps[0], steps[1]);
}

char *time_unit_infer(TimeParser *clock, const GArray *samples, bool whole, Channel channel,
                      GError **error)
{
    g_autoptr(GArray) moments = g_array_new(false, false, sizeof(Moment));
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    size_t stamps = 0;
    for (size_t i = 0; i < samples->len; i++) {
        const TimeSample *sample = &g_array_index(samples, TimeSample, i);
        ParsedNumber number;
        if (!number_parse(sample->text, clock->decimal, &number)) {
            stamps += time_parser_observe_timestamp(clock, sample->text);
            continue;
        }
        Moment moment = {(double)number.whole + number.fraction, sample->session};
        g_array_append_val(moments, moment);
        g_array_append_val(times, moment.time);
    }
    clock->unordered = is_jumbled(moments);
    Pace pace = {quartile(times, 2), g_array_new(false, false, sizeof(double)), 0,
                 whole || !clock->unordered};
    g_array_sort(moments, compare_moments);
    for (size_t i = 1; i < moments->len; i++) {
        const Moment *moment = &g_array_index(moments, Moment, i);
        double interval = moment->time - moment[-1].time;
        if (moment->session == moment[-1].session && interval > 0)
            g_array_append_val(pace.intervals, interval);
        pace.repeats += moment->session == moment[-1].session && interval == 0;
    }
    char *guess = clock->unit_ns != 0 || times->len == 0 || times->len < stamps
                      ? NULL
                      : guess_unit(clock, pace, channel, error);
    clock->has_epoch = pace.time * (double)clock->unit_ns / 1e9 > SINCE_1990_S;
    g_array_unref(pace.intervals);
    return guess;
}

int64_t hold_unit_infer(GArray *holds, int64_t usual)
{
    double hold = quartile(holds, 2);
    if (usual > 0 && !(hold * (double)usual / 1e9 < SHORTEST_HOLD_S ||
                       hold * (double)usual / 1e9 >= 1000 * SHORTEST_HOLD_S))
        return usual;
    size_t chosen = 0;
    while (chosen < 3 && hold * (double)units[chosen].nanoseconds / 1e9 >= 1000 * SHORTEST_HOLD_S)
        chosen++;
    return units[chosen].nanoseconds;
}
