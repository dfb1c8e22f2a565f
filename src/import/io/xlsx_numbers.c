#include "import/io/xlsx_numbers.h"

#include "util/time_parser.h"

#include <math.h>

enum {
    DAYS_1900_TO_1970 = 25569,
    DAYS_1904_TO_1970 = 24107,
    MAX_SERIAL_DAY = 2958465, /* 9999-12-31 */
};

unsigned xlsx_format_shows(const char *code)
{
    unsigned shows = 0;
    bool months = false;
    for (const char *at = code; *at; at++) {
        char letter = g_ascii_tolower(*at);
        bool is_elapsed = letter == '[' && at[1 + strspn(at + 1, "hmsHMS")] == ']';
        if (letter == '"' || (letter == '[' && !is_elapsed))
            at += strcspn(at + 1, letter == '"' ? "\"" : "]") + 1;
        else if (strchr("\\_*", letter))
            at++;
        if (!*at)
            break;
        shows |= (letter == 'y' || letter == 'd' ? SHOWS_DATE : 0U) |
                 (letter == 'h' || letter == 's' ? SHOWS_TIME : 0U);
        months |= letter == 'm';
    }
    return shows == 0 && months ? SHOWS_DATE : shows;
}

unsigned xlsx_built_in_format_shows(size_t id)
{
    if (id == 22)
        return SHOWS_DATE | SHOWS_TIME;
    if ((id >= 18 && id <= 21) || id == 32 || id == 33 || (id >= 45 && id <= 47))
        return SHOWS_TIME;
    bool is_date = (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    return is_date ? SHOWS_DATE : 0;
}

/* Excel keeps times to the millisecond. */
static void append_serial_time(GString *csv, double days, unsigned shows, bool from_1904)
{
    int64_t us = 1000 * llround(days * (double)DAY_US / 1000);
    bool dated = days >= 61 || (days >= 1 && (shows & SHOWS_DATE));
    if (dated) {
        int64_t day = us / DAY_US - (from_1904 ? DAYS_1904_TO_1970 : DAYS_1900_TO_1970);
        g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(day * (DAY_US / G_USEC_PER_SEC));
        g_autofree char *text = date ? g_date_time_format(date, "%F") : g_strdup("");
        g_string_append(csv, text);
        us %= DAY_US;
        if (us == 0 && !(shows & SHOWS_TIME))
            return;
    }
    int ms = (int)(us % (60 * (int64_t)G_USEC_PER_SEC) / 1000);
    int minutes = (int)(us / (60 * (int64_t)G_USEC_PER_SEC));
    g_string_append_printf(csv, "%s%02d:%02d:%02d.%03d", dated ? " " : "", minutes / 60,
                           minutes % 60, ms / 1000, ms % 1000);
}

/* A number is stored with 17 digits or an exponent, where the sheet shows at most 15 digits. */
void xlsx_append_number(GString *csv, const char *stored, unsigned shows, bool from_1904)
{
    double number = g_ascii_strtod(stored, NULL);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (shows && number >= 0 && number < MAX_SERIAL_DAY)
        append_serial_time(csv, number, shows, from_1904);
    else if (stored[strspn(stored, "-" G_CSET_DIGITS)] == '\0')
        g_string_append(csv, stored);
    else
        g_string_append(
            csv, g_ascii_formatd(text, sizeof text,
                                 fabs(number) >= 1e15 && fabs(number) < 1e19 ? "%.0f" : "%.15g",
                                 number));
}
