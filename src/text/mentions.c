#include "text/mentions.h"

#include "text/words.h"
#include "util/text.h"

enum { MONTHS = 12, LAST_DAY = 31 };

static const char *const calendar[] = {"january",  "february", "march",    "april",     "may",
                                       "june",     "july",     "august",   "september", "october",
                                       "november", "december", "monday",   "tuesday",   "wednesday",
                                       "thursday", "friday",   "saturday", "sunday"};

/* From two on, since "one" is more often a pronoun, or in "one way". */
static const char *const number_words[] = {"two",   "three", "four", "five",   "six",   "seven",
                                           "eight", "nine",  "ten",  "eleven", "twelve"};

static void mention_clear(void *mention)
{
    g_free(((Mention *)mention)->text);
    g_free(((Mention *)mention)->spelling);
}

static size_t digits_at(const char *text)
{
    return strspn(text, G_CSET_DIGITS);
}

/* Moves `*at` past the number. */
static char *read_number(const char **at)
{
    GString *number = g_string_new(NULL);
    for (; g_ascii_isdigit(**at) || (**at == ',' && digits_at(*at + 1) == 3); ++*at)
        if (**at != ',' && (**at != '0' || number->len > 0))
            g_string_append_c(number, **at);
    if (number->len == 0)
        g_string_append_c(number, '0');
    size_t fraction = **at == '.' || **at == ':' ? digits_at(*at + 1) : 0;
    if (fraction > 0 && strspn(*at + 1, "0") < fraction)
        g_string_append_len(number, *at, (gssize)fraction + 1);
    *at += fraction > 0 ? fraction + 1 : 0;
    SmallString ending = small_printf("%.2s", *at);
    if (word_in_list(ending.text, "st nd rd th") && !g_ascii_isalpha((*at)[2]))
        *at += 2;
    return g_string_free(number, false);
}

/* Moves `*at` past the word. */
static Mention read_word(const char **at, bool starts_sentence)
{
    const char *start = *at;
    while (g_unichar_isalpha(g_utf8_get_char(*at)))
        *at = g_utf8_next_char(*at);
    char *word = g_utf8_strdown(start, *at - start);
    bool has_capital = g_unichar_isupper(g_utf8_get_char(start));
    Mention mention = {.spelling = word,
                       .is_name = has_capital && !starts_sentence && !g_str_equal(word, "i")};
    for (size_t i = 0; i < G_N_ELEMENTS(number_words); i++)
        if (g_str_equal(word, number_words[i]))
            return (Mention){
                .text = g_strdup_printf("%zu", i + 2), .spelling = word, .is_number = true};
    for (size_t i = 0; i < G_N_ELEMENTS(calendar); i++) {
        bool abbreviates = (strlen(word) == 3 || word_in_list(word, "sept tues thur thurs")) &&
                           g_str_has_prefix(calendar[i], word);
        if (abbreviates || g_str_equal(word, calendar[i])) {
            mention.text = g_strdup(calendar[i]);
            mention.month = i < MONTHS ? (uint8_t)(i + 1) : 0;
            return mention;
        }
    }
    mention.text = text_without_accents(word);
    return mention;
}

static char gap_between(const char *end, const char *start)
{
    if (!end || memchr(end, '\n', (size_t)(start - end)))
        return '\n';
    if (start - end > 1)
        return ',';
    if (start == end)
        return '\0';
    return *end;
}

static void read_lines(const char *text, GArray *mentions)
{
    const char *end = NULL;  /* of the previous mention */
    const char *sign = NULL; /* a currency sign since then */
    bool starts_sentence = true;
    for (const char *at = text; *at;) {
        gunichar character = g_utf8_get_char(at);
        if (!g_ascii_isdigit(*at) && !g_unichar_isalpha(character)) {
            starts_sentence |= strchr(".!?", *at) && at[1] == ' ';
            sign = g_unichar_type(character) == G_UNICODE_CURRENCY_SYMBOL ? at : sign;
            at = g_utf8_next_char(at);
            continue;
        }
        bool is_money = sign && g_utf8_next_char(sign) == at && g_ascii_isdigit(*at);
        char gap = gap_between(end, is_money ? sign : at);
        Mention mention = g_ascii_isdigit(*at)
                              ? (Mention){.text = read_number(&at), .is_number = true}
                              : read_word(&at, starts_sentence);
        mention.gap = gap;
        if (is_money && !gap) /* as in US$20 */
            mention.gap = ' ';
        mention.is_money = is_money;
        g_array_append_val(mentions, mention);
        end = at;
        sign = NULL;
        starts_sentence = false;
    }
}

/* The mention's value if it is a whole number from 1 to `most`, and otherwise 0. */
static uint8_t small_number(const Mention *mention, unsigned most)
{
    guint64 value = 0;
    return mention->is_number && !mention->is_money &&
                   g_ascii_string_to_unsigned(mention->text, 10, 1, most, &value, NULL)
               ? (uint8_t)value
               : 0;
}

/* Gives a day the month that is named just before it, or else just after it. */
static void date_days(GArray *mentions)
{
    Mention *all = &g_array_index(mentions, Mention, 0);
    for (size_t i = 0; i < mentions->len; i++) {
        if (!small_number(&all[i], LAST_DAY))
            continue;
        if (all[i].gap != '\n' && !all[i - 1].is_number)
            all[i].month = all[i - 1].month;
        if (!all[i].month && i + 1 < mentions->len && all[i + 1].gap == ' ' &&
            !all[i + 1].is_number)
            all[i].month = all[i + 1].month;
    }
}

static void spell_date(const Mention *month, const Mention *day, GString *readings)
{
    size_t number = small_number(month, MONTHS);
    if (number >= 1 && number <= MONTHS && small_number(day, LAST_DAY))
        g_string_append_printf(readings, "\n%s %s", calendar[number - 1], day->text);
}

/* Appends "April 11" for each pair of numbers in a date that may be a month and a day. */
static void spell_numeric_dates(const GArray *mentions, GString *readings)
{
    for (size_t i = 1; i < mentions->len; i++) {
        const Mention *pair = &g_array_index(mentions, Mention, i - 1);
        bool follows_year = pair->gap == '-' && strlen(pair[-1].text) == 4 && pair[-1].is_number;
        bool is_iso = follows_year && pair[1].gap == '-';
        if (is_iso || pair[1].gap == '/')
            spell_date(&pair[0], &pair[1], readings);
        if (pair[1].gap == '/')
            spell_date(&pair[1], &pair[0], readings);
    }
}

GArray *mentions_read(const char *text, bool all_readings)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GArray *mentions = g_array_sized_new(false, false, sizeof(Mention), 32);
    g_array_set_clear_func(mentions, mention_clear);
    read_lines(valid, mentions);
    if (all_readings) {
        g_autofree char *spaced = words_space_names(valid);
        g_autoptr(GString) readings = g_string_new(g_str_equal(spaced, valid) ? "" : spaced);
        spell_numeric_dates(mentions, readings);
        read_lines(readings->str, mentions);
    }
    date_days(mentions);
    return mentions;
}
