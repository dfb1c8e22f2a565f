#include "util/duration.h"

#include "util/text.h"

#include <math.h>

#define MAX_SECONDS 1e11

/* 0 for any other word. */
static double seconds_in(const char *unit)
{
    static const struct {
        const char *names;
        double seconds;
    } units[] = {{"ms millisecond milliseconds", 0.001},
                 {"s sec secs second seconds", 1},
                 {"m min mins minute minutes", 60},
                 {"h hr hrs hour hours", 3600},
                 {"d day days", 86400},
                 {"w week weeks", 7 * 86400}};
    for (size_t i = 0; *unit && i < G_N_ELEMENTS(units); i++)
        if (word_in_list(unit, units[i].names))
            return units[i].seconds;
    return 0;
}

bool duration_parse(const char *text, int64_t *microseconds, GError **error)
{
    g_autofree char *lower = g_strstrip(g_ascii_strdown(text, -1));
    double seconds = 0;
    bool ok = *lower != '\0';
    for (const char *at = lower; ok && *at; at += strspn(at, " ")) {
        g_autofree char *digits = g_strndup(at, strspn(at, "0123456789."));
        char *end = NULL;
        double number = g_ascii_strtod(digits, &end);
        at += strlen(digits);
        at += strspn(at, " ");
        g_autofree char *unit = g_strndup(at, strcspn(at, " 0123456789"));
        at += strlen(unit);
        ok = *digits && !*end && (seconds_in(unit) > 0 || g_str_equal(lower, "0"));
        seconds += number * seconds_in(unit);
    }
    if (!ok || seconds > MAX_SECONDS)
        return fail_as(error, ERROR_USAGE,
                       "\"%s\" is not a length of time such as 500ms, 30s, 5m, 2h or 7d",
                       text_excerpt(text).text);
    *microseconds = llround(seconds * G_USEC_PER_SEC);
    return true;
}
