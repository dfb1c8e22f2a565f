#include "util/time_parser.h"

#include "util/number_parser.h"

#include <math.h>

/* Whether it is a duration such as 26:00:01, rather than a time of day or a leap second. */
static bool is_over_a_day(const Timestamp *timestamp)
{
    return !timestamp->has_date && timestamp->time_us >= DAY_US + G_USEC_PER_SEC;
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
    shown -= (int64_t)timestamp->zone.offset_s * G_USEC_PER_SEC;
    parser->counts_hours |= is_over_a_day(timestamp);
    if (parser->counts_hours) {
        *time_us = parser->days_us + shown;
        return true;
    }
    int64_t period = timestamp->stopwatch && !has_hours ? DAY_US / 24 : DAY_US;
    if (parser->last_clock_us - shown > period / 2)
        parser->days_us += period;
    else if (shown - parser->last_clock_us > period / 2 && parser->days_us > 0)
        parser->days_us -= period;
    parser->last_clock_us = shown;
    *time_us = parser->days_us + shown;
    return true;
}

static bool choose_reading(const TimeParser *parser, const DateReadings *date, int64_t *midnight_us,
                           GError **error)
{
    const int64_t *in_order = date->in_order;
    *midnight_us = in_order[parser->date_order];
    if (*midnight_us == NO_DATE)
        *midnight_us = in_order[DATES_UNKNOWN];
    bool has_either =
        in_order[DATES_DAY_FIRST] != NO_DATE || in_order[DATES_MONTH_FIRST] != NO_DATE;
    if (*midnight_us == NO_DATE && parser->date_order == DATES_UNKNOWN && has_either) {
        *midnight_us = in_order[DATES_DAY_FIRST];
        if (*midnight_us != in_order[DATES_MONTH_FIRST])
            return fail(error, "could have the day or the month first\n  pass --dates day-first or "
                               "--dates month-first");
    }
    if (*midnight_us == NO_DATE && !has_either) /* 99-12-31 */
        *midnight_us = in_order[DATES_YEAR_FIRST];
    return *midnight_us != NO_DATE || fail(error, "is not a date");
}

/* Dates with and without zones are on different clocks, unless the user has said which. */
static bool check_zone(TimeParser *parser, const Timestamp *timestamp, GError **error)
{
    const TimeZone *zone = &timestamp->zone;
    if (zone->kind == ZONE_DOUBTFUL)
        return fail(
            error,
            "has the time zone %s, which is unknown or stands for several\n  say which with "
            "--zone, as in --zone America/Chicago or --zone +05:30",
            zone->name);
    if (!timestamp->has_clock)
        return true;
    bool zoned = zone->kind != ZONE_NONE;
    if (zoned ? parser->zoneless : parser->zoned)
        return fail(
            error,
            "has %s\n  give the zone of those without one, as in --zone Europe/Oslo or --zone UTC",
            zoned ? "a time zone, and earlier times have none"
                  : "no time zone, and other times have one");
    parser->zoned = zoned;
    parser->zoneless = !zoned;
    return true;
}

static inline bool date_time_us(TimeParser *parser, const Timestamp *timestamp, int64_t midnight_us,
                                int64_t *time_us, GError **error)
{
    const TimeZone *zone = &timestamp->zone;
    if (parser->zone.kind == ZONE_NONE && !check_zone(parser, timestamp, error))
        return false;
    if (zone->kind == ZONE_NONE || zone->kind == ZONE_DOUBTFUL)
        zone = &parser->zone;
    *time_us = midnight_us + timestamp->time_us - (int64_t)zone->offset_s * G_USEC_PER_SEC;
    if (zone->kind == ZONE_NAMED &&
        !time_zone_to_utc(zone->name, &parser->zone_cache, parser->last_date_us, time_us))
        return fail(error, "has a time zone that this system's database (tzdata) lacks");
    parser->last_date_us = *time_us;
    return true;
}

/* Among numbers that count from an epoch, one that is a thousand or a million times too large or
 * too small is a like date in another unit. */
static int64_t unit_of_number(TimeParser *parser, int64_t whole)
{
    static const int64_t units_ns[] = {1000000000, 1000000, 1000, 1};
    for (size_t i = 0; parser->usual_number > 0 && i < G_N_ELEMENTS(units_ns); i++) {
        double ratio = (double)whole * (double)units_ns[i] /
                       ((double)parser->usual_number * (double)parser->unit_ns);
        if (ratio > 0.7 && ratio < 1.4) {
            parser->mixed_units |= units_ns[i] != parser->unit_ns;
            return units_ns[i];
        }
    }
    return parser->unit_ns;
}

static bool number_time_us(TimeParser *parser, ParsedNumber number, int64_t *time_us,
                           GError **error)
{
    if (number.rounded && llabs(number.whole) >= 1000000000)
        return fail(error, "has lost its last digits, as happens in a spreadsheet\n  export the "
                           "log again from its source");
    if (parser->usual_number > 0 && number.whole <= 0)
        return fail(error, "is no date, as the other times are");
    if (parser->unit_ns == 0)
        return fail(error, "is a number among dates");
    int64_t unit = unit_of_number(parser, number.whole);
    if (fabs((double)number.whole) * (double)unit / 1000 > 4e18)
        return fail(error, "is too large for a time in that unit\n  pass --time-unit");
    if (unit < 1000)
        *time_us = number.whole / (1000 / unit);
    else
        *time_us = number.whole * (unit / 1000) +
                   (number.fraction == 0 ? 0 : llround(number.fraction * (double)unit / 1000));
    return true;
}

/* .NET's JSON has /Date(1741946400000+0100)/, whose milliseconds are in UTC whatever the offset. */
static bool read_dotnet_json(const char *text, int64_t *time_us)
{
    if (*text != '/' || !g_str_has_prefix(text, "/Date(") || !g_str_has_suffix(text, ")/"))
        return false;
    const char *digits = text + strlen("/Date(");
    char *end = NULL;
    int64_t milliseconds = g_ascii_strtoll(digits, &end, 10);
    *time_us = 1000 * CLAMP(milliseconds, -(int64_t)1e15, (int64_t)1e15);
    return end > digits && strchr("+-)", *end);
}

G_GNUC_NO_INLINE static bool read_any(TimeParser *parser, const char *text, int64_t *time_us,
                                      GError **error)
{
    Timestamp timestamp;
    if (timestamp_read_iso(&parser->dates, text, &timestamp))
        return date_time_us(parser, &timestamp, parser->dates.iso_day_us, time_us, error);
    ParsedNumber number;
    if (number_parse_any(text, parser->decimal, &number))
        return number_time_us(parser, number, time_us, error);
    if (!timestamp_read(&parser->dates, text, &timestamp))
        return read_dotnet_json(text, time_us) || fail(error, "is not a time");
    if (!timestamp.has_date)
        return clock_time_us(parser, &timestamp, time_us, error);
    int64_t midnight_us = 0;
    return choose_reading(parser, &timestamp.date, &midnight_us, error) &&
           date_time_us(parser, &timestamp, midnight_us, time_us, error);
}

bool time_parser_read(TimeParser *parser, const char *text, int64_t *time_us, GError **error)
{
    uint64_t whole = 0;
    uint64_t usual = (uint64_t)parser->usual_number;
    if (number_parse_digits(text, &whole) && parser->unit_ns >= 1000 &&
        (usual == 0 || whole - usual / 2 < usual) &&
        !__builtin_mul_overflow(whole, parser->unit_ns / 1000, time_us) && *time_us < (int64_t)4e18)
        return true;
    return read_any(parser, text, time_us, error);
}

static void observe_short_year(ShortYears *years, const char *text, const int64_t *in_order)
{
    int64_t day_first = in_order[DATES_DAY_FIRST];
    int64_t readings[] = {day_first != NO_DATE ? day_first : in_order[DATES_MONTH_FIRST],
                          in_order[DATES_YEAR_FIRST]};
    if (readings[0] == NO_DATE)
        return;
    years->year_is_last |= readings[1] == NO_DATE;
    years->dashes = text[strspn(text, G_CSET_DIGITS)] == '-';
    for (size_t i = 0; i < G_N_ELEMENTS(readings); i++) {
        if (years->count > 0)
            years->distance[i] += fabs((double)readings[i] - (double)years->last[i]);
        years->last[i] = readings[i];
    }
    years->count++;
}

bool time_parser_doubts_year(const TimeParser *parser)
{
    const ShortYears *years = &parser->short_years;
    if (years->count == 0 || years->year_is_last)
        return false;
    if (years->distance[0] == 0)
        return years->dashes;
    return 10 * years->distance[1] < years->distance[0];
}

static bool observe(TimeParser *parser, const char *text, Timestamp *timestamp)
{
    bool is_iso = timestamp_read_iso(&parser->dates, text, timestamp);
    if (!is_iso && !timestamp_read(&parser->dates, text, timestamp))
        return false;
    if (!timestamp->has_date && timestamp->ambiguous && timestamp->time_us >= DAY_US / 60 &&
        parser->unit_ns == 0)
        parser->unit_ns = 1000000000; /* no hour is 24 or more */
    parser->counts_hours |= !is_iso && is_over_a_day(timestamp);
    parser->zoned |= timestamp->has_date && timestamp->zone.kind != ZONE_NONE;
    if (is_iso || !timestamp->has_date)
        return true;
    const int64_t *in_order = timestamp->date.in_order;
    observe_short_year(&parser->short_years, text, in_order);
    bool day_first = in_order[DATES_DAY_FIRST] != NO_DATE;
    if (parser->date_order == DATES_UNKNOWN &&
        day_first != (in_order[DATES_MONTH_FIRST] != NO_DATE))
        parser->date_order = day_first ? DATES_DAY_FIRST : DATES_MONTH_FIRST;
    return true;
}

bool time_parser_observe_timestamp(TimeParser *parser, const char *text)
{
    return observe(parser, text, &(Timestamp){0});
}

bool time_parser_observe_date(TimeParser *parser, const char *text)
{
    Timestamp timestamp;
    return timestamp_read(&parser->dates, text, &timestamp) && timestamp.has_date &&
           observe(parser, text, &timestamp);
}
