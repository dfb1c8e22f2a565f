#include "text/entity_whitelist.h"

#include "util/pattern.h"
#include "util/text.h"

#define CALENDAR                                                                                   \
    " january february march april may june july august september october november december "      \
    "monday tuesday wednesday thursday friday saturday sunday "

struct EntityWhitelist {
    char *place;      /* folded */
    GString *words;   /* folded, each between spaces */
    GString *numbers; /* each between spaces */
};

/* Its digits, without leading zeros or the commas of thousands. Moves `*at` past it. */
static GString *read_number(const char **at)
{
    GString *digits = g_string_new(" ");
    for (; g_ascii_isdigit(**at) || (**at == ',' && strspn(*at + 1, G_CSET_DIGITS) == 3); ++*at)
        if (**at != ',' && (**at != '0' || digits->len > 1))
            g_string_append_c(digits, **at);
    return digits;
}

static void add_words(GString *words, const char *trace, const char *expression)
{
    g_autoptr(Pattern) pattern = pattern_new(expression, CASE_EXACT, NULL);
    for (size_t length = strlen(trace), start = 0, end = 0;
         pattern_find(pattern, trace, length, end, &start, &end);) {
        g_autofree char *word = g_strndup(trace + start, end - start);
        g_autofree char *folded = text_fold(word);
        g_string_append_printf(words, "%s ", folded);
    }
}

EntityWhitelist *whitelist_new(const char *trace)
{
    EntityWhitelist *whitelist = g_new(EntityWhitelist, 1);
    g_autofree char *place = g_strndup(trace, strcspn(trace, ",\n"));
    *whitelist = (EntityWhitelist){text_fold(place), g_string_new(" "), g_string_new("  ")};
    add_words(whitelist->words, trace, "\\p{L}+");
    add_words(whitelist->words, trace,
              "\\p{Lu}\\p{Ll}+|\\p{Lu}+(?!\\p{Ll})"); /* labels that have run together */
    for (const char *at = trace; (at = strpbrk(at, G_CSET_DIGITS));) {
        g_autoptr(GString) number = read_number(&at);
        g_string_append_printf(whitelist->numbers, "%s ", number->str);
    }
    return whitelist;
}

void whitelist_free(EntityWhitelist *whitelist)
{
    g_free(whitelist->place);
    g_string_free(whitelist->words, true);
    g_string_free(whitelist->numbers, true);
    g_free(whitelist);
}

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
    return strstr(whitelist->place, name) != NULL;
}

size_t whitelist_count_unsupported(const EntityWhitelist *whitelist, const char *sentence,
                                   bool incomplete)
{
    g_autofree char *valid = g_utf8_make_valid(sentence, -1);
    size_t lacking = 0;
    bool opens = true;
    for (const char *at = valid; *at;) {
        const char *start = at;
        if (g_ascii_isdigit(*at)) {
            g_autoptr(GString) number = read_number(&at);
            bool unfinished =
                incomplete && (!*at || (*at == ',' && !at[1 + strspn(at + 1, G_CSET_DIGITS)]));
            lacking += !strstr(whitelist->numbers->str,
                               g_string_append(number, unfinished ? "" : " ")->str);
            at += unfinished ? strlen(at) : 0;
        } else if (g_unichar_isalpha(g_utf8_get_char(at))) {
            while (g_unichar_isalpha(g_utf8_get_char(at)))
                at = g_utf8_next_char(at);
            lacking += !opens && g_unichar_isupper(g_utf8_get_char(start)) &&
                       !has_name(whitelist, start, at, incomplete && !*at);
        } else {
            opens |= strchr(".!?", *at) && at[1] == ' ';
            at = g_utf8_next_char(at);
            continue;
        }
        opens = false;
    }
    return lacking;
}
