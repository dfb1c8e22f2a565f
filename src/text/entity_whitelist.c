#include "text/entity_whitelist.h"

#include "util/pattern.h"
#include "util/text.h"

#define CALENDAR                                                                                   \
    " january february march april may june july august september october november december "      \
    "monday tuesday wednesday thursday friday saturday sunday "

struct EntityWhitelist {
    char *interface;  /* its name, after text_fold() */
    GString *words;   /* after text_fold(), each between spaces */
    GString *numbers; /* each between spaces */
};

/* Reads a number and moves `*at` past it. Returns a space and the digits, without leading zeros or
 * thousands separators. */
static GString *read_number(const char **at)
{
    GString *digits = g_string_new(" ");
    for (; g_ascii_isdigit(**at) || (**at == ',' && strspn(*at + 1, G_CSET_DIGITS) == 3); ++*at)
        if (**at != ',' && (**at != '0' || digits->len > 1))
            g_string_append_c(digits, **at);
    return digits;
}

static void add_words(GString *words, const char *source, const char *expression)
{
    g_autoptr(Pattern) pattern = pattern_new(expression, CASE_EXACT, NULL);
    for (size_t length = strlen(source), start = 0, end = 0;
         pattern_find(pattern, source, length, end, &start, &end);) {
        g_autofree char *word = g_strndup(source + start, end - start);
        g_autofree char *folded = text_fold(word);
        g_string_append_printf(words, "%s ", folded);
    }
}

EntityWhitelist *whitelist_new(const char *source)
{
    EntityWhitelist *whitelist = g_new(EntityWhitelist, 1);
    g_autofree char *interface = g_strndup(source, strcspn(source, ",\n"));
    *whitelist = (EntityWhitelist){text_fold(interface), g_string_new(" "), g_string_new("  ")};
    add_words(whitelist->words, source, "\\p{L}+");
    add_words(whitelist->words, source,
              "\\p{Lu}\\p{Ll}+|\\p{Lu}+(?!\\p{Ll})"); /* labels that have run together */
    for (const char *at = source; (at = strpbrk(at, G_CSET_DIGITS));) {
        g_autoptr(GString) number = read_number(&at);
        g_string_append_printf(whitelist->numbers, "%s ", number->str);
    }
    return whitelist;
}

void whitelist_free(EntityWhitelist *whitelist)
{
    g_free(whitelist->interface);
    g_string_free(whitelist->words, true);
    g_string_free(whitelist->numbers, true);
    g_free(whitelist);
}

/* Whether the whitelist has the word, its plural or singular, or the full or short name of that
 * month or day. If `incomplete`, the word may be a prefix. */
static bool has_name(const EntityWhitelist *whitelist, const char *start, const char *end,
                     bool incomplete)
{
    g_autofree char *word = g_strndup(start, (size_t)(end - start));
    g_autofree char *name = text_fold(word);
    int length = (int)strlen(name);
    const char *ending = incomplete ? "" : " ";
    const char *date =
        length >= 3 || incomplete ? strstr(CALENDAR, small_printf(" %s", name).text) : NULL;
    const SmallString forms[] = {
        small_printf(" %s%s", name, ending), small_printf(" %ss ", name),
        small_printf(" %.*s ", length - (length > 1 && name[length - 1] == 's'), name),
        small_printf("%.4s ", date ? date : "-"),
        small_printf("%.*s ", date ? 1 + (int)strcspn(date + 1, " ") : 1, date ? date : "-")};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (strstr(whitelist->words->str, forms[i].text))
            return true;
    return strstr(whitelist->interface, name) != NULL;
}

size_t whitelist_count_unsupported(const EntityWhitelist *whitelist, const char *sentence,
                                   bool incomplete)
{
    g_autofree char *valid = g_utf8_make_valid(sentence, -1);
    size_t unsupported = 0;
    bool starts_sentence = true;
    for (const char *at = valid; *at;) {
        const char *start = at;
        if (g_ascii_isdigit(*at)) {
            g_autoptr(GString) number = read_number(&at);
            bool unfinished =
                incomplete && (!*at || (*at == ',' && !at[1 + strspn(at + 1, G_CSET_DIGITS)]));
            unsupported += !strstr(whitelist->numbers->str,
                                   g_string_append(number, unfinished ? "" : " ")->str);
            at += unfinished ? strlen(at) : 0;
        } else if (g_unichar_isalpha(g_utf8_get_char(at))) {
            while (g_unichar_isalpha(g_utf8_get_char(at)))
                at = g_utf8_next_char(at);
            unsupported += !starts_sentence && g_unichar_isupper(g_utf8_get_char(start)) &&
                           !has_name(whitelist, start, at, incomplete && !*at);
        } else {
            starts_sentence |= strchr(".!?", *at) && at[1] == ' ';
            at = g_utf8_next_char(at);
            continue;
        }
        starts_sentence = false;
    }
    return unsupported;
}
