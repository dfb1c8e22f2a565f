#include "util/text.h"

#include <math.h>

SmallString small_printf(const char *format, ...)
{
    SmallString result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    const char *end = NULL;
    g_utf8_validate(result.text, -1, &end);
    result.text[end - result.text] = '\0';
    return result;
}

SmallString text_count(int64_t count)
{
    SmallString digits = small_printf("%" G_GINT64_FORMAT, count);
    SmallString result = {0};
    size_t length = strlen(digits.text);
    for (size_t i = 0, out = 0; i < length; i++) {
        if (i > (size_t)(count < 0) && (length - i) % 3 == 0)
            result.text[out++] = ',';
        result.text[out++] = digits.text[i];
    }
    return result;
}

SmallString text_quantity(uint64_t count, const char *noun)
{
    return small_printf("%s %s%s", text_count((int64_t)count).text, noun, count == 1 ? "" : "s");
}

SmallString text_duration(double milliseconds)
{
    if (milliseconds < 999.5)
        return small_printf("%.0f ms", milliseconds);
    if (milliseconds < 59950)
        return small_printf("%.1f s", milliseconds / 1000);
    long long seconds = llround(milliseconds / 1000);
    if (seconds < 3600)
        return small_printf("%lld:%02lld", seconds / 60, seconds % 60);
    long long hours = (seconds + 1800) / 3600;
    if (seconds >= (long long)24 * 3600)
        return hours % 24 ? small_printf("%lld d %lld h", hours / 24, hours % 24)
                          : small_printf("%lld d", hours / 24);
    return small_printf("%lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

SmallString text_excerpt(const char *text)
{
    g_autoptr(GString) start = g_string_new(NULL);
    while (*text && start->len < 40)
        g_string_append_unichar(start, text_next_char(&text));
    return small_printf("%s%s", start->str, *text ? "..." : "");
}

gunichar text_next_char(const char **text)
{
    gunichar character = (unsigned char)**text;
    if (character < 0x80) {
        ++*text;
        if (character == '\t' || character == '\n' || character == '\r')
            return ' ';
        return character < ' ' || character == 0x7f ? 0xfffd : character;
    }
    character = g_utf8_get_char_validated(*text, -1);
    if (character > 0x10ffff) {
        ++*text;
        return 0xfffd;
    }
    *text = g_utf8_next_char(*text);
    bool is_bidi_control = (character >= 0x2028 && character <= 0x202e) ||
                           (character >= 0x2066 && character <= 0x2069);
    return character < 0xa0 || is_bidi_control ? 0xfffd : character;
}

int text_char_width(gunichar character)
{
    if (character < 0x300)
        return 1;
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

int text_width(const char *text)
{
    int width = 0;
    while (*text) {
        bool is_plain = *text >= ' ' && *text <= '~';
        text += is_plain;
        width += is_plain ? 1 : text_char_width(text_next_char(&text));
    }
    return width;
}

char *text_printable(const char *text, bool keep_lines)
{
    GString *result = g_string_new(NULL);
    while (*text) {
        bool kept = keep_lines && *text == '\n';
        gunichar character = text_next_char(&text);
        g_string_append_unichar(result, kept ? '\n' : character);
    }
    return g_string_free(result, false);
}

char *text_on_one_line(const char *text)
{
    GString *line = g_string_new(NULL);
    bool gap = false;
    for (const char *at = text ? text : ""; *at;) {
        bool blank = g_unichar_isspace(g_utf8_get_char_validated(at, -1));
        gunichar character = text_next_char(&at);
        if (!blank)
            g_string_append_unichar(g_string_append(line, gap && line->len ? " " : ""), character);
        gap = blank;
    }
    return g_string_free(line, false);
}

void text_append_item(GString *list, const char *separator, const char *item)
{
    if (list->len > 0)
        g_string_append(list, separator);
    g_string_append(list, item);
}

char *text_list(const GPtrArray *items, const char *last)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < items->len; i++)
        text_append_item(list, i + 1 == items->len ? last : ", ", items->pdata[i]);
    return g_string_free(list, false);
}

char *text_shell_word(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./:=+,@%";
    if (*word && word[strspn(word, plain)] == '\0')
        return g_strdup(word);
    if (strchr(word, '\'') && !strpbrk(word, "\"$`\\!"))
        return g_strconcat("\"", word, "\"", NULL);
    return g_shell_quote(word);
}

/* text_fold() for a text in ASCII; NULL for any other. */
static char *fold_ascii(const char *text)
{
    g_autofree char *folded = g_malloc(strlen(text) + 1);
    char *end = folded;
    for (; *text; text++) {
        if (*text & 0x80)
            return NULL;
        if (g_ascii_isalnum(*text))
            *end++ = (char)(*text | 0x20); /* digits have that bit already */
    }
    *end = '\0';
    return g_steal_pointer(&folded);
}

char *text_fold(const char *text)
{
    char *ascii = fold_ascii(text);
    if (ascii)
        return ascii;
    g_autofree char *normal =
        g_utf8_validate(text, -1, NULL) ? g_utf8_normalize(text, -1, G_NORMALIZE_NFKC) : NULL;
    text = normal ? normal : text;
    GString *result = g_string_new(NULL);
    while (*text) {
        gunichar character = text_next_char(&text);
        if (g_unichar_isalnum(character))
            g_string_append_unichar(result, g_unichar_tolower(character));
    }
    return g_string_free(result, false);
}

char *text_without_accents(const char *text)
{
    g_autofree char *decomposed =
        g_str_is_ascii(text) ? NULL : g_utf8_normalize(text, -1, G_NORMALIZE_NFKD);
    if (!decomposed)
        return g_utf8_make_valid(text, -1);
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *at = decomposed; *at; at = g_utf8_next_char(at))
        if (g_utf8_get_char(at) < 0x300 || g_utf8_get_char(at) > 0x36f) /* no combining accent */
            g_string_append_unichar(plain, g_utf8_get_char(at));
    return g_utf8_normalize(plain->str, -1, G_NORMALIZE_NFC);
}

bool word_in_list(const char *word, const char *words)
{
    return word_offset(word, words) >= 0;
}

int word_offset(const char *word, const char *words)
{
    for (const char *at = *word ? strstr(words, word) : NULL; at; at = strstr(at + 1, word)) {
        if (at > words && at[-1] != ' ')
            continue;
        size_t length = strcspn(at, " ");
        if (length == strlen(word))
            return (int)(at - words);
    }
    return -1;
}

int text_compare(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool has_extension(const char *path, const char *extensions)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *extension = g_ascii_strdown(dot && !strchr(dot, '/') ? dot + 1 : "", -1);
    return word_in_list(extension, extensions);
}

/* The place in `text` after at least `columns` columns, or its end. */
static const char *skip_columns(const char *text, int columns)
{
    while (*text && columns > 0)
        columns -= text_char_width(text_next_char(&text));
    return text;
}

char *text_fit_pointed_line(const char *message, int width)
{
    enum { INDENT = 2, MIN_WIDTH = 20, AFTER_PLACE = 8 };
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    for (size_t i = 0; width >= MIN_WIDTH && lines[i] && lines[i + 1]; i++) {
        g_autofree char *line = g_strdup(lines[i]);
        char *pointer = lines[i + 1];
        int place = (int)strspn(pointer, " -");
        if (place < INDENT || !g_str_equal(pointer + place, "^") ||
            MAX(text_width(line), place + 1) <= width)
            continue;
        const char *start = skip_columns(line, INDENT + MAX(place + AFTER_PLACE - width, 0));
        int skipped = MIN(text_width(line) - text_width(start), place) - INDENT;
        const char *end = skip_columns(start, width - INDENT - 2);
        g_free(lines[i]);
        lines[i] = g_strdup_printf("  %.*s%s", (int)(end - start), start, *end ? "…" : "");
        memmove(pointer + INDENT, pointer + INDENT + skipped,
                (size_t)(place + 2 - INDENT - skipped));
    }
    return g_strjoinv("\n", lines);
}
