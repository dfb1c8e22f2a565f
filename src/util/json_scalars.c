#include "util/json_scalars.h"

#include <math.h>

enum { MAX_DIGITS = 18 }; /* that always fit in an int64_t */

static int64_t power_of_ten(int exponent)
{
    int64_t power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

char *json_put_string(char *at, const char *text)
{
    *at++ = '"';
    for (unsigned char byte = 0; (byte = (unsigned char)*text); text++) {
        if (byte == '\n') {
            at = mempcpy(at, "\\n", 2);
            continue;
        }
        if (byte < ' ') {
            at += g_snprintf(at, sizeof "\\u0000", "\\u%04x", byte);
            continue;
        }
        if (byte == '"' || byte == '\\')
            *at++ = '\\';
        *at++ = (char)byte;
    }
    *at++ = '"';
    return at;
}

char *json_put_integer(char *at, int64_t number)
{
    char digits[JSON_NUMBER_BYTES];
    char *end = digits + sizeof digits;
    char *start = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--start = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    if (number < 0)
        *--start = '-';
    return mempcpy(at, start, (size_t)(end - start));
}

/* Writes `number` divided by 10 to the power of `decimals`. */
static char *put_decimal(char *at, int64_t number, int decimals)
{
    if (decimals == 0)
        return json_put_integer(at, number);
    int64_t unit = power_of_ten(decimals);
    if (number < 0)
        *at++ = '-';
    char *point = json_put_integer(at, llabs(number) / unit);
    char *end = json_put_integer(point, unit + llabs(number) % unit); /* the 1 keeps any zeros */
    *point = '.';
    return end;
}

char *json_put_real(char *at, double number)
{
    enum { SHORT_DECIMALS = 4 };
    double size = fabs(number);
    double scale = 1;
    for (int decimals = 0; size < 1e11 && decimals <= SHORT_DECIMALS; decimals++) {
        int64_t scaled = (int64_t)(number * scale + copysign(0.5, number));
        if ((double)scaled / scale == number)
            return put_decimal(at, scaled, decimals);
        scale *= 10;
    }
    if (size >= 0.1 && size < 1e11) { /* 18 digits, by the spare bits of a long double */
        int decimals = MAX_DIGITS;
        for (int64_t whole = (int64_t)size; whole > 0; whole /= 10)
            decimals--;
        return put_decimal(at, llrintl(number * (long double)power_of_ten(decimals)), decimals);
    }
    return at + strlen(g_ascii_dtostr(at, JSON_NUMBER_BYTES, CLAMP(number, -DBL_MAX, DBL_MAX)));
}

/* Reads what follows a backslash. Writers here and in SQLite use \u for control characters only. */
static char *take_escape(char *at, char *byte)
{
    static const char letters[] = "\"\\/bfnrt";
    const char *letter = *at ? strchr(letters, *at) : NULL;
    if (letter) {
        *byte = "\"\\/\b\f\n\r\t"[letter - letters];
        return at + 1;
    }
    if (!g_str_has_prefix(at, "u00") || !g_ascii_isdigit(at[3]) || !g_ascii_isxdigit(at[4]))
        return NULL;
    *byte = (char)(16 * g_ascii_xdigit_value(at[3]) + g_ascii_xdigit_value(at[4]));
    return at + strlen("u0000");
}

char *json_take_string(char *at, const char **text)
{
    if (*at++ != '"')
        return NULL;
    *text = at;
    char *end = at;
    while (at && *at && *at != '"') {
        if (*at == '\\')
            at = take_escape(at + 1, end++);
        else
            *end++ = *at++;
    }
    if (!at || !*at)
        return NULL;
    *end = '\0';
    return at + 1;
}

/* Adds the digits at `at` to the end of `number`, which wraps if there are too many. */
static char *take_digits(char *at, uint64_t *number)
{
    uint64_t value = *number;
    for (; *at >= '0' && *at <= '9'; at++)
        value = 10 * value + (uint64_t)(*at - '0');
    *number = value;
    return at;
}

char *json_take_integer(char *at, int64_t *number)
{
    bool negative = *at == '-';
    uint64_t size = 0;
    char *end = take_digits(at + negative, &size);
    *number = (int64_t)(negative ? -size : size);
    return end > at + negative ? end : NULL;
}

char *json_take_real(char *at, double *number)
{
    bool negative = *at == '-';
    uint64_t digits = 0;
    char *point = take_digits(at + negative, &digits);
    char *end = *point == '.' ? take_digits(point + 1, &digits) : point;
    int decimals = end > point ? (int)MIN(end - point - 1, INT_MAX) : 0;
    if (point == at + negative)
        return NULL;
    if (*end == 'e' || decimals > MAX_DIGITS || point - at - negative + decimals > MAX_DIGITS + 1) {
        *number = g_ascii_strtod(at, &end);
        return end;
    }
    double size = digits < (uint64_t)1 << DBL_MANT_DIG
                      ? (double)digits / (double)power_of_ten(decimals)
                      : (double)(digits / (long double)power_of_ten(decimals));
    *number = negative ? -size : size;
    return end;
}

const char *json_skip_scalar(const char *at)
{
    if (*at != '"') {
        const char *start = at;
        while ((*at >= '0' && *at <= '9') || *at == '-' || *at == '.')
            at++;
        return at > start ? at : NULL;
    }
    for (at++; *at != '"'; at++) {
        at += *at == '\\';
        if (!*at)
            return NULL;
    }
    return at + 1;
}
