#include "util/time_zones.h"

#include "util/text.h"

#define LETTERS G_CSET_A_2_Z G_CSET_a_2_z

/* CST, IST, AST and others stand for several zones, and are left out. */
static const struct {
    int minutes;
    const char *names;
} abbreviations[] = {
    {0, "Z z UTC utc GMT gmt UT WET"},
    {60, "CET MEZ WEST BST WAT"},
    {120, "CEST MESZ EET SAST CAT"},
    {180, "EEST MSK EAT TRT IDT"},
    {300, "PKT"},
    {420, "WIB ICT"},
    {480, "AWST HKT SGT MYT PHT"},
    {540, "JST KST"},
    {570, "ACST"},
    {600, "AEST"},
    {630, "ACDT"},
    {660, "AEDT"},
    {720, "NZST"},
    {780, "NZDT"},
    {-180, "BRT ART"},
    {-240, "EDT"},
    {-300, "EST CDT"},
    {-360, "MDT"},
    {-420, "MST PDT"},
    {-480, "PST AKDT"},
    {-540, "AKST"},
    {-600, "HST"},
};

/* "+1", "+01", "+0100" or "+1:00"; strptime() and GTimeZone take only some of these. Returns what
 * follows, or NULL. */
static const char *read_offset(const char *text, int *offset_s)
{
    int sign = *text++ == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    size_t digits = 0;
    for (; g_ascii_isdigit(*text) && digits < 4; digits++)
        hours = 10 * hours + *text++ - '0';
    if (digits > 2) {
        minutes = hours % 100;
        hours /= 100;
    } else if (*text == ':' && g_ascii_isdigit(text[1]) && g_ascii_isdigit(text[2])) {
        minutes = 10 * (text[1] - '0') + text[2] - '0';
        text += 3;
    }
    *offset_s = sign * 60 * (60 * hours + minutes);
    return digits > 0 && hours < 24 && minutes < 60 ? text : NULL;
}

static bool read_name(const char *text, TimeZone *zone)
{
    size_t letters = strspn(text, LETTERS);
    bool named = letters > 0 && text[letters] == '/';
    /* A name has no points, so it cannot lead out of the database's folder. */
    size_t length = named ? strspn(text, LETTERS G_CSET_DIGITS "/_+-") : letters;
    if (text[length] || length >= MAX_ZONE_BYTES)
        return false;
    memcpy(zone->name, text, length + 1);
    zone->kind = named ? ZONE_NAMED : ZONE_DOUBTFUL;
    for (size_t i = 0; !named && i < G_N_ELEMENTS(abbreviations); i++) {
        if (word_in_list(text, abbreviations[i].names)) {
            zone->kind = ZONE_OFFSET;
            zone->offset_s = 60 * abbreviations[i].minutes;
            return true;
        }
    }
    return named || (length >= 3 && length <= 5 && !strpbrk(text, G_CSET_a_2_z));
}

bool time_zone_read(const char *text, TimeZone *zone)
{
    zone->kind = *text ? ZONE_OFFSET : ZONE_NONE;
    zone->offset_s = 0;
    if (!*text || (*text == 'Z' && !text[1]))
        return true;
    const char *sign = text;
    if (g_ascii_isalpha(*text) &&
        (g_ascii_strncasecmp(text, "UTC", 3) == 0 || g_ascii_strncasecmp(text, "GMT", 3) == 0))
        sign += 3;
    if (*sign != '+' && *sign != '-')
        return g_str_has_prefix(text, "Z[") || read_name(text, zone);
    const char *rest = read_offset(sign, &zone->offset_s);
    return rest && (!*rest || *rest == '[' || (*rest == ' ' && !g_ascii_isdigit(rest[1])));
}

bool time_zone_to_utc(const char *name, ZoneCache *cache, int64_t previous_us, int64_t *time_us)
{
    int64_t local_s = *time_us / G_USEC_PER_SEC;
    int64_t quarter_hour = local_s / 900;
    if (quarter_hour != cache->quarter_hour || !g_str_equal(name, cache->name)) {
        g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(name);
        if (!zone)
            return false;
        static const GTimeType types[] = {G_TIME_TYPE_DAYLIGHT, G_TIME_TYPE_STANDARD};
        for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
            cache->offsets_s[i] = g_time_zone_get_offset(
                zone, g_time_zone_adjust_time(zone, types[i], &(gint64){local_s}));
        g_strlcpy(cache->name, name, sizeof cache->name);
        cache->quarter_hour = quarter_hour;
    }
    int64_t summer = *time_us - (int64_t)cache->offsets_s[0] * G_USEC_PER_SEC;
    int64_t winter = *time_us - (int64_t)cache->offsets_s[1] * G_USEC_PER_SEC;
    *time_us = llabs(winter - previous_us) < llabs(summer - previous_us) ? winter : summer;
    return true;
}
