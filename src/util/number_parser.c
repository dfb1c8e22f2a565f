#include "util/number_parser.h"

#include "util/text.h"

#include <math.h>

bool number_is_huge(const char *text)
{
    g_autofree char *plain = g_strdelimit(g_strdup(text), ",", '.');
    char *end = NULL;
    return strpbrk(plain, G_CSET_DIGITS) && fabs(g_ascii_strtod(plain, &end)) >= 1e18 && !*end;
}

bool number_is_missing(const char *text)
{
    if (!*text || g_ascii_isdigit(*text))
        return !*text;
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return word_in_list(lower, "nan na n/a #n/a <na> nat \\n null (null) none undefined - .");
}

/* The length of a thousands separator that three digits follow, or 0. */
static size_t group_mark(const char *text, char decimal)
{
    size_t length = 0;
    if (*text && *text != decimal && strchr(".,' ", *text))
        length = 1;
    else if (g_str_has_prefix(text, "\u00a0")) /* no-break space */
        length = 2;
    else if (g_str_has_prefix(text, "\u202f")) /* narrow no-break space */
        length = 3;
    return length && strspn(text + length, G_CSET_DIGITS) == 3 ? length : 0;
}

static bool parse_exponent(const char *text, const char *exponent, size_t decimals,
                           ParsedNumber *number)
{
    gint64 power = 0;
    if (!g_ascii_string_to_signed(exponent + 1, 10, -300, 18, &power, NULL))
        return false;
    g_autofree char *plain = g_strdelimit(g_strdup(text), ",", '.');
    double value = g_ascii_strtod(plain, NULL);
    if (!(fabs(value) < 9e18))
        return false;
    *number = (ParsedNumber){(int64_t)value, value - trunc(value),
                             power > (gint64)decimals && decimals < 15};
    return true;
}

bool number_parse_any(const char *text, char decimal, ParsedNumber *number)
{
    bool negative = *text == '-' || g_str_has_prefix(text, "\u2212");
    const char *start = negative || *text == '+' ? g_utf8_next_char(text) : text;
    const char *at = start;
    uint64_t whole = 0;
    for (size_t digits = 0; *at;) {
        if (g_ascii_isdigit(*at)) {
            if (++digits > 19)
                return false;
            whole = whole * 10 + (uint64_t)(*at++ - '0');
        } else if (*at != decimal && digits > 0 &&
                   (digits <= 3 || at - start > (ptrdiff_t)digits) && group_mark(at, decimal)) {
            at += group_mark(at, decimal);
        } else {
            break;
        }
    }
    double numerator = 0;
    double denominator = 1;
    size_t decimals = 0;
    bool has_whole = at > start;
    if (*at == decimal) {
        for (at++; g_ascii_isdigit(*at); at++) {
            if (decimals++ < 18) {
                numerator = numerator * 10 + (*at - '0');
                denominator *= 10;
            }
        }
    }
    if ((!has_whole && decimals == 0) || whole > INT64_MAX)
        return false;
    if (*at == 'e' || *at == 'E')
        return (unsigned char)*text < 0x80 && parse_exponent(text, at, decimals, number);
    *number = (ParsedNumber){negative ? -(int64_t)whole : (int64_t)whole,
                             (negative ? -numerator : numerator) / denominator, false};
    return *at == '\0';
}

char number_decimal_mark(const GPtrArray *samples, bool points_may_group, const char **doubtful)
{
    size_t points = 0;
    size_t commas = 0;
    *doubtful = NULL;
    for (size_t i = 0; i < samples->len; i++) {
        const char *text = samples->pdata[i];
        ParsedNumber number;
        bool point = number_parse(text, '.', &number);
        bool comma = number_parse(text, ',', &number);
        bool fraction = g_str_has_prefix(text, "0.") || g_str_has_prefix(text, "-0.");
        points += point && (!comma || fraction);
        commas +=
            comma && (!point || g_str_has_prefix(text, "0,") || g_str_has_prefix(text, "-0,"));
        if (point && comma && strpbrk(text, points_may_group ? ",." : ",") && !*doubtful)
            *doubtful = text;
    }
    if (commas > points)
        return ',';
    return points == 0 && *doubtful ? '\0' : '.';
}

bool number_parse_either_mark(const char *text, ParsedNumber *number)
{
    ParsedNumber with_comma;
    bool point = number_parse(text, '.', number);
    bool comma = strchr(text, ',') && number_parse(text, ',', &with_comma);
    if (comma && (!point || g_str_has_prefix(text + (*text == '-'), "0,"))) {
        *number = with_comma;
        return true;
    }
    return point && !comma;
}

int number_of_truth(const char *text)
{
    g_autofree char *word = g_ascii_strdown(text, -1);
    if (word_in_list(word, "yes y true t"))
        return 1;
    return word_in_list(word, "no n false f") ? 0 : -1;
}

enum { MAX_WHOLE_DIGITS = 15, MAX_DECIMALS = 17 };

static const char *skip_digits(const char *at)
{
    while (*at >= '0' && *at <= '9')
        at++;
    return at;
}

bool number_is_plain_decimal(const char *text, char decimal)
{
    const char *start = text + (*text == '-');
    const char *mark = skip_digits(start);
    if (mark == start || mark - start > MAX_WHOLE_DIGITS || (*start == '0' && mark > start + 1))
        return false;
    const char *end = *mark == decimal ? skip_digits(mark + 1) : mark;
    return !*end && end != mark + 1 && end - mark <= MAX_DECIMALS + 1;
}
