#include "util/timestamp.h"

enum { MAX_TIMESTAMP_BYTES = 160 };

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

/* Reads a time of day, a duration or a stopwatch's time from its first digit. Returns what follows,
 * or NULL. */
static const char *read_clock(const char *text, Timestamp *timestamp)
{
    int parts[3] = {read_digits(&text)};
    bool has_long_hours = is_digit(*text);
    if (has_long_hours)
        parts[0] = is_digit(text[1]) ? 100 * parts[0] + read_digits(&text)
                                     : 10 * parts[0] + read_digits(&text);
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
    bool may_be_duration = count == 3 && !timestamp->has_date && half_of_day < 0;
    if (has_long_hours && !may_be_duration)
        return NULL;
    bool in_range = timestamp->stopwatch
                        ? parts[1] <= 60
                        : (hours < 24 || may_be_duration) && parts[1] < 60 && parts[2] <= 60;
    return count >= 2 && in_range ? text : NULL;
}

/* Where the time of day starts: at a duration's hours, at one or two digits before a colon, or
 * after a date, at a time such as 09.54.38 or 09-54-38. NULL if there is none. */
static const char *find_clock(const char *text)
{
    enum { MIN_DATE_BYTES = sizeof "1.1.25", MAX_HOUR_DIGITS = 4 };
    size_t digits = strspn(text, G_CSET_DIGITS);
    if (digits > 0 && digits <= MAX_HOUR_DIGITS && text[digits] == ':' &&
        strlen(text) < sizeof "1000:00:00.000000")
        return text;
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

static DateReadings read_date(DateCache *cache, const char *text, size_t length, const char *year)
{
    char whole[sizeof cache->last_date] = "";
    if (length + sizeof " 2025" > sizeof whole)
        return (DateReadings){0};
    memcpy(whole, text, length);
    if (year)
        g_snprintf(whole + length, sizeof " 2025", " %s", year);
    if (!g_str_equal(whole, cache->last_date)) {
        memcpy(cache->last_date, whole, sizeof whole);
        cache->last_readings = date_read(whole);
    }
    return cache->last_readings;
}

bool timestamp_read(DateCache *cache, const char *text, Timestamp *timestamp)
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
    timestamp->date = read_date(cache, copy, clock ? (size_t)(clock - copy) : strlen(copy), year);
    return timestamp->date.has_shape;
}

/* The number that two characters make, or 100 if they are not both digits. */
static inline int two_digits(const char *text)
{
    unsigned tens = (unsigned char)text[0] - (unsigned)'0';
    unsigned ones = (unsigned char)text[1] - (unsigned)'0';
    return tens < 10 && ones < 10 ? (int)(10 * tens + ones) : 100;
}

static void read_iso_day(DateCache *cache, const char *text)
{
    int century = two_digits(text);
    int year = two_digits(text + 2);
    bool fits = century < 100 && year < 100 && text[4] == '-' && text[7] == '-';
    memcpy(cache->iso_day, text, sizeof cache->iso_day);
    cache->iso_day_us =
        fits ? date_midnight_us(100 * century + year, two_digits(text + 5), two_digits(text + 8))
             : NO_DATE;
}

bool timestamp_read_iso(DateCache *cache, const char *text, Timestamp *timestamp)
{
    enum { HOURS = 11, MINUTES = 14, SECONDS = 17, END = 19 };
    if (strnlen(text, END) < END || (text[HOURS - 1] != 'T' && text[HOURS - 1] != ' ') ||
        text[MINUTES - 1] != ':' || text[SECONDS - 1] != ':')
        return false;
    if (memcmp(text, cache->iso_day, sizeof cache->iso_day) != 0)
        read_iso_day(cache, text);
    int hours = two_digits(text + HOURS);
    int minutes = two_digits(text + MINUTES);
    int seconds = two_digits(text + SECONDS);
    const char *rest = text + END;
    timestamp->time_us =
        (int64_t)((60 * hours + minutes) * 60 + seconds) * G_USEC_PER_SEC + read_fraction(&rest);
    timestamp->has_date = timestamp->has_clock = true;
    return hours < 24 && minutes < 60 && seconds <= 60 && cache->iso_day_us != NO_DATE &&
           time_zone_read(rest + (*rest == ' '), &timestamp->zone);
}
