#include "text/ui_labels.h"

#include "text/mentions.h"
#include "util/text.h"

enum { MAX_LABEL_BYTES = 60, MAX_ACRONYM_LETTERS = 4 };

#define CONFIRMATIONS                                                                              \
    "done ok okay next continue close apply submit search go find confirm update accept dismiss "  \
    "gotit skip nothanks okgotit yes x applyfilter applyfilters showresults viewresults "          \
    "seeresults "                                                                                  \
    "submitsearch"
#define NAVIGATION                                                                                 \
    "filter filters allfilters morefilters showfilters sortfilter sortandfilter filtersort "       \
    "filterandsort menu mainmenu openmenu sitemenu more viewmore showmore seemore nextmonth "      \
    "previousmonth gotonextmonth increment decrement opensearch viewall seeall "                   \
    "backtoallcategories closedialog mmddyyyy"
/* The orders that lists start in, and so the labels of the menus that change them. */
#define DEFAULT_ORDERS "featured recommended default bestmatch bestmatches relevance"

char *label_without_clutter(const char *label)
{
    GString *text = g_string_new(NULL);
    for (const char *at = label ? label : ""; *at;) {
        gunichar character = text_next_char(&at);
        bool blank = !g_unichar_isgraph(character) ||
                     g_unichar_type(character) == G_UNICODE_PRIVATE_USE ||
                     (text->len == 0 && character < 0x80 && strchr(",;:*|>", (int)character));
        if (!blank)
            g_string_append_unichar(text, character);
        else if (text->len > 0 && text->str[text->len - 1] != ' ')
            g_string_append_c(text, ' ');
    }
    bool cut = g_str_has_suffix(text->str, "...") || text->len > MAX_LABEL_BYTES;
    const char *space = cut ? g_strrstr_len(text->str, MAX_LABEL_BYTES, " ") : NULL;
    if (space)
        g_string_truncate(text, (size_t)(space - text->str));
    if (g_str_has_suffix(text->str, ", required"))
        g_string_truncate(text, text->len - strlen(", required"));
    const char *bracket = strrchr(text->str, '(');
    bool counts = bracket && g_ascii_isdigit(bracket[1]) &&
                  word_in_list(bracket + 1 + strspn(bracket + 1, G_CSET_DIGITS ","), ")");
    if (bracket && bracket > text->str && (counts || (cut && !strchr(bracket, ')'))))
        g_string_truncate(text, (size_t)(bracket - text->str));
    while (text->len > 0 && strchr(" .,:;*-|>(", text->str[text->len - 1]))
        g_string_truncate(text, text->len - 1);
    return g_string_free(text, false);
}

char *text_without_shouting(const char *text)
{
    size_t capitals = 0;
    for (const char *at = text; *at; at++)
        capitals += g_ascii_isupper(*at) != 0;
    if (capitals <= MAX_ACRONYM_LETTERS || strpbrk(text, G_CSET_a_2_z) || !g_str_is_ascii(text))
        return g_strdup(text);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        char *first = strpbrk(*word, G_CSET_DIGITS) ? NULL : strpbrk(*word, G_CSET_A_2_Z);
        for (char *at = first; at && *at; at++)
            at[1] = g_ascii_tolower(at[1]);
    }
    return g_strjoinv(" ", words);
}

char *label_as_prose(const char *label)
{
    g_autofree char *text = label_without_clutter(label);
    if (g_str_has_suffix(text, " (required)"))
        *strrchr(text, ' ') = '\0';
    size_t half = strlen(text) / 2;
    /* An icon's description often repeats the text beside it. */
    if (text[half] == ' ' && strlen(text) % 2 == 1 &&
        g_ascii_strncasecmp(text, text + half + 1, half) == 0)
        text[half] = '\0';
    return text_without_shouting(text);
}

bool label_confirms(const char *label)
{
    g_autofree char *folded = text_fold(label);
    return word_in_list(folded, CONFIRMATIONS);
}

static bool counts_results(const char *label)
{
    g_autofree char *lower = g_ascii_strdown(label, -1);
    g_auto(GStrv) words = g_strsplit(lower, " ", -1);
    return g_strv_length(words) == 3 && word_in_list(words[0], "show see view") &&
           g_ascii_isdigit(*words[1]) && !words[1][strspn(words[1], G_CSET_DIGITS ",+")] &&
           g_str_has_suffix(words[2], "s");
}

bool label_navigates(const char *label)
{
    g_autofree char *folded = text_fold(label);
    return word_in_list(folded, NAVIGATION) || counts_results(label);
}

bool label_opens_sorting(const char *label)
{
    g_autofree char *folded = text_fold(label);
    return word_in_list(folded, DEFAULT_ORDERS) ||
           (g_str_has_prefix(folded, "sort") &&
            (strchr(label, ':') || g_str_has_suffix(label, "selected")));
}

bool label_opens_calendar(const char *label)
{
    g_autoptr(GArray) mentions = mentions_read(label, true);
    const Mention *all = &g_array_index(mentions, Mention, 0);
    bool has_date = false;
    for (size_t i = 0; i < mentions->len; i++)
        has_date |= all[i].is_number && all[i].month;
    return has_date && word_in_list(all->text, "check pick selected depart departing from today");
}

bool accepts_suggestion(const Event *typed, const Event *click)
{
    if (!typed || !typed->value || !g_str_equal(typed->name, "type") || !click->label ||
        click->value)
        return false;
    g_autofree char *value = text_fold(typed->value);
    g_autofree char *label = text_fold(click->label);
    return *value && g_str_equal(value, label);
}
