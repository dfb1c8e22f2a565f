#include "util/date_layouts.h"

#include <time.h>

enum { MAX_WORDS = 8 };

/* Each word of a layout matches one word of a date. */
static const struct {
    const char *shape; /* see DateWords */
    const char *layout;
    DateOrder order;
} layouts[] = {
    {"Ynn", "%Y %m %d", DATES_UNKNOWN},
    {"Yan", "%Y %b %d", DATES_UNKNOWN},
    {"naY", "%d %b %Y", DATES_UNKNOWN}, /* RFC 2822, web servers, SAS */
    {"anY", "%b %d %Y", DATES_UNKNOWN}, /* JavaScript, Java, ctime() */
    {"ann", "%b %d %y", DATES_UNKNOWN},
    {"nan", "%d %b %y", DATES_UNKNOWN}, /* Oracle, spreadsheets */
    {"nan", "%y %b %d", DATES_YEAR_FIRST},
    {"nnY", "%d %m %Y", DATES_DAY_FIRST},
    {"nnY", "%m %d %Y", DATES_MONTH_FIRST},
    {"nnn", "%d %m %y", DATES_DAY_FIRST},
    {"nnn", "%m %d %y", DATES_MONTH_FIRST},
    {"nnn", "%y %m %d", DATES_YEAR_FIRST},
    {"D", "%Y%m%d", DATES_UNKNOWN},
    {"DT", "%Y%m%d %H%M%S", DATES_UNKNOWN}, /* ISO 8601's basic format */
};

/* A date's runs of digits and of letters, less its weekday and words such as "at". */
typedef struct {
    char text[2 * MAX_DATE_BYTES + 1]; /* each word is followed by a space */
    size_t length;
    /* A letter for each word: a for letters, and n, Y, T or D for 1 to 2, 4, 6 or 8 digits. */
    char shape[MAX_WORDS + 1];
    size_t count;
} DateWords;

static bool is_filler(const char *word, size_t length)
{
    static const char *const fillers[] = {"t", "z", "at", "of", "st", "nd", "rd", "th"};
    for (size_t i = 0; length <= 2 && i < G_N_ELEMENTS(fillers); i++)
        if (strlen(fillers[i]) == length && g_ascii_strncasecmp(word, fillers[i], length) == 0)
            return true;
    return length > 2 && strptime(word, "%a", &(struct tm){0}) == word + length;
}

static void add_word(DateWords *words, const char *word, size_t length)
{
    bool letters = g_ascii_isalpha(*word);
    if (letters && is_filler(word, length))
        return;
    if (length == 4 && g_ascii_strncasecmp(word, "Sept", 4) == 0)
        length = 3;
    static const char by_digits[] = "?nn?Y?T?D?";
    words->shape[words->count++] = (char)(letters ? 'a' : by_digits[MIN(length, 9)]);
    memcpy(words->text + words->length, word, length);
    words->length += length;
    words->text[words->length++] = ' ';
}

static bool add_words(DateWords *words, const char *text)
{
    while (*text) {
        const char *word = text++;
        if (strchr("-/.,_: ", *word))
            continue;
        if (!g_ascii_isalnum(*word) || words->count == MAX_WORDS)
            return false;
        while (g_ascii_isalnum(*text) && g_ascii_isdigit(*text) == g_ascii_isdigit(*word))
            text++;
        add_word(words, word, (size_t)(text - word));
    }
    return true;
}

int64_t date_midnight_us(int year, int month, int day)
{
    enum { JULIAN_1970 = 719163 };
    if (!g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year))
        return NO_DATE;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    return ((int64_t)g_date_get_julian(&date) - JULIAN_1970) * DAY_US;
}

static int64_t read_layout(const char *text, const char *layout)
{
    struct tm parts = {0};
    const char *rest = strptime(text, layout, &parts);
    if (!rest || !g_str_equal(rest, " "))
        return NO_DATE;
    int64_t midnight = date_midnight_us(1900 + parts.tm_year, 1 + parts.tm_mon, parts.tm_mday);
    int64_t seconds = (parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec;
    return midnight == NO_DATE ? NO_DATE : midnight + seconds * G_USEC_PER_SEC;
}

DateReadings date_read(const char *text)
{
    DateReadings readings = {{NO_DATE, NO_DATE, NO_DATE, NO_DATE}, false};
    DateWords words = {0};
    if (strlen(text) >= MAX_DATE_BYTES || !add_words(&words, text))
        return readings;
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        if (!g_str_equal(words.shape, layouts[i].shape))
            continue;
        readings.in_order[layouts[i].order] = read_layout(words.text, layouts[i].layout);
        readings.has_shape |=
            !strchr(words.shape, 'a') || readings.in_order[layouts[i].order] != NO_DATE;
    }
    return readings;
}
