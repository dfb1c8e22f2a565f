#include "util/time_parser.h"

#include "util/number_parser.h"

#include <math.h>

enum { MAX_TIMESTAMP_BYTES = 160 };

/* A date or time taken apart. */
typedef struct {
    DateReadings date;
    bool has_date, has_clock;
    bool stopwatch;  /* the time has two parts, read as minutes and seconds */
    bool ambiguous;  /* the two parts could also be hours and minutes */
    int64_t time_us; /* since midnight */
    TimeZone zone;
} Timestamp;

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Reads one or two digits. */
static int read_digits(const char **text)
{
    int number = *(*text)++ - '0';
    return is_digit(**text) ? 10 * number + *(*text)++ - '0' : number;
}

/* Reads "am" or "P.M.", and returns the hours that it adds, or -1 if there is neither. */
static int read_half_of_day(const char **text)
{
    const char *at = *text;
    int first = *at | 0x20;
    if (first != 'a' && first != 'p')
        return -1;
    at += at[1] == '.' ? 2 : 1;
    if ((*at | 0x20) != 'm' || g_ascii_isalpha(at[1]))
        return -1;
    at += at[1] == '.' ? 2 : 1;
    *text = at + strspn(at, " ");
    return first == 'p' ? 12 : 0;
}

/* Reads any fraction of a second, in microseconds. strptime() has no such field. */
static inline int read_fraction(const char **text)
{
    const char *at = *text;
    if ((*at != '.' && *at != ',' && *at != ':') || !is_digit(at[1]))
        return 0;
    int micros = 0;
    const char *digits = ++at;
    for (; is_digit(*at); at++)
        micros = at - digits < 6 ? 10 * micros + *at - '0' : micros;
    *text = at;
    static const int scales[] = {0, 100000, 10000, 1000, 100, 10, 1};
    return micros * scales[MIN(at - digits, 6)];
}

/* Reads a time of day or a stopwatch's time from its first digit. Returns what follows, or NULL. */
static const char *read_clock(const char *text, Timestamp *timestamp)
{
    int parts[3] = {read_digits(&text)};
    int count = 1;
    for (char separator = *text;
         count < 3 && separator && *text == separator && is_digit(text[1]);) {
        text++;
        parts[count++] = read_digits(&text);
    }
    const char *fraction = text;
    int64_t micros = read_fraction(&text);
    bool has_fraction = text > fraction;
    while (*text == ' ')
        text++;
    int half_of_day = read_half_of_day(&text);
    timestamp->stopwatch = count == 2 && !timestamp->has_date && half_of_day < 0;
    timestamp->ambiguous = timestamp->stopwatch && !has_fraction && !*text;
    int hours = half_of_day < 0 ? parts[0] : parts[0] % 12 + half_of_day;
    int seconds =
        timestamp->stopwatch ? 60 * parts[0] + parts[1] : (60 * hours + parts[1]) * 60 + parts[2];
    timestamp->time_us = (int64_t)seconds * G_USEC_PER_SEC + micros;
    timestamp->has_clock = true;
    bool in_range =
        timestamp->stopwatch ? parts[1] <= 60 : hours < 24 && parts[1] < 60 && parts[2] <= 60;
    return count >= 2 && in_range ? text : NULL;
}

/* Where the time of day starts: at one or two digits before a colon, or after a date, at a time
 * such as 09.54.38 or 09-54-38. NULL if there is none. */
static const char *find_clock(const char *text)
{
    enum { MIN_DATE_BYTES = sizeof "1.1.25" };
    const char *dotted = NULL;
    for (const char *at = text; *at; at++) {
        if (!is_digit(*at) || (at > text && is_digit(at[-1])))
            continue;
        const char *mark = at + 1 + is_digit(at[1]);
        if (*mark == ':')
            return at;
        if ((*mark == '.' || *mark == '-') && is_digit(mark[1]) && is_digit(mark[2]) &&
            mark[3] == *mark && at - text >= MIN_DATE_BYTES && strchr(" _T", at[-1]) &&
            is_digit(at[-2]))
            dotted = at;
    }
    return dotted;
}

/* Copies the text, with a plain space for each no-break one. Returns false if it is too long. */
static bool copy_with_plain_spaces(char copy[MAX_TIMESTAMP_BYTES], const char *text)
{
    size_t length = 0;
    for (; *text && length < MAX_TIMESTAMP_BYTES - 1; length++) {
        bool no_break =
            *text & 0x80 && (g_str_has_prefix(text, "\u00a0") || g_str_has_prefix(text, "\u202f"));
        copy[length] = (char)(no_break ? ' ' : *text);
        text = no_break ? g_utf8_next_char(text) : text + 1;
    }
    copy[length] = '\0';
    return !*text;
}

/* ctime() and Java's Date put the year after the time and the zone. Returns it, or NULL. */
static const char *last_year(const char *text)
{
    const char *space = strrchr(text, ' ');
    const char *year = space ? space + 1 : text;
    return strspn(year, G_CSET_DIGITS) == 4 && !year[4] && year[-1] == ' ' ? year : NULL;
}

static DateReadings read_date(TimeParser *parser, const char *text, size_t length, const char *year)
{
    char whole[sizeof parser->last_date] = "";
    if (length + sizeof " 2025" > sizeof whole)
        return (DateReadings){0};
    memcpy(whole, text, length);
    if (year)
        g_snprintf(whole + length, sizeof " 2025", " %s", year);
    if (!g_str_equal(whole, parser->last_date)) {
        memcpy(parser->last_date, whole, sizeof whole);
        parser->last_readings = date_read(whole);
    }
    return parser->last_readings;
}

static bool read_timestamp(TimeParser *parser, const char *text, Timestamp *timestamp)
{
    char copy[MAX_TIMESTAMP_BYTES] = "";
    if (!copy_with_plain_spaces(copy, text))
        return false;
    const char *clock = find_clock(copy);
    *timestamp = (Timestamp){.has_date = clock != copy};
    const char *year = NULL;
    if (clock) {
        const char *rest = read_clock(clock, timestamp);
        year = rest && timestamp->has_date ? last_year(rest) : NULL;
        if (year)
            copy[year - copy - 1] = '\0';
        if (!rest || !time_zone_read(rest == year ? "" : rest, &timestamp->zone))
            return false;
    }
    if (!timestamp->has_date)
        return timestamp->zone.kind <= ZONE_OFFSET;
    timestamp->date = read_date(parser, copy, clock ? (size_t)(clock - copy) : strlen(copy), year);
    return timestamp->date.has_shape;
}

/* The number that two characters make, or 100 if they are not both digits. */
static inline int two_digits(const char *text)
{
    unsigned tens = (unsigned char)text[0] - (unsigned)'0';
    unsigned ones = (unsigned char)text[1] - (unsigned)'0';
    return tens < 10 && ones < 10 ? (int)(10 * tens + ones) : 100;
}

static void read_iso_day(TimeParser *parser, const char *text)
{
    int century = two_digits(text);
    int year = two_digits(text + 2);
    bool fits = century < 100 && year < 100 && text[4] == '-' && text[7] == '-';
    memcpy(parser->iso_day, text, sizeof parser->iso_day);
    parser->iso_day_us =
        fits ? date_midnight_us(100 * century + year, two_digits(text + 5), two_digits(text + 8))
             : NO_DATE;
}

/* The fast path, for a time that starts as 2025-03-14T10:00:00 does. */
static inline bool read_iso(TimeParser *parser, const char *text, Timestamp *timestamp)
{
    enum { HOURS = 11, MINUTES = 14, SECONDS = 17, END = 19 };
    if (strnlen(text, END) < END || (text[HOURS - 1] != 'T' && text[HOURS - 1] != ' ') ||
        text[MINUTES - 1] != ':' || text[SECONDS - 1] != ':')
        return false;
    if (memcmp(text, parser->iso_day, sizeof parser->iso_day) != 0)
        read_iso_day(parser, text);
    int hours = two_digits(text + HOURS);
    int minutes = two_digits(text + MINUTES);
    int seconds = two_digits(text + SECONDS);
    const char *rest = text + END;
    timestamp->time_us =
        (int64_t)((60 * hours + minutes) * 60 + seconds) * G_USEC_PER_SEC + read_fraction(&rest);
    timestamp->has_date = timestamp->has_clock = true;
    return hours < 24 && minutes < 60 && seconds <= 60 && parser->iso_day_us != NO_DATE &&
           time_zone_read(rest + (*rest == ' '), &timestamp->zone);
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
    if (read_iso(parser, text, &timestamp))
        return date_time_us(parser, &timestamp, parser->iso_day_us, time_us, error);
    ParsedNumber number;
    if (number_parse_any(text, parser->decimal, &number))
        return number_time_us(parser, number, time_us, error);
    if (!read_timestamp(parser, text, &timestamp))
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
    bool is_iso = read_iso(parser, text, timestamp);
    if (!is_iso && !read_timestamp(parser, text, timestamp))
        return false;
    if (!timestamp->has_date && timestamp->ambiguous && timestamp->time_us >= DAY_US / 60 &&
        parser->unit_ns == 0)
        parser->unit_ns = 1000000000; /* no hour is 24 or more */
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
    return read_timestamp(parser, text, &timestamp) && timestamp.has_date &&
           observe(parser, text, &timestamp);
}
