#include "text/words.h"

#include "util/text.h"

GPtrArray *words_split(const char *text)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) word = g_string_new(NULL);
    for (bool more = true; more;) {
        if (word->len > 0 && (g_str_has_prefix(text, "'s") || g_str_has_prefix(text, "’s")) &&
            !g_ascii_isalpha((g_utf8_next_char(text))[1]))
            text = g_utf8_next_char(text) + 1;
        more = *text != '\0';
        gunichar character = more ? text_next_char(&text) : ' ';
        if (g_unichar_isalnum(character) || g_unichar_ismark(character)) {
            g_string_append_unichar(word, g_unichar_tolower(character));
        } else if (word->len > 0) {
            g_ptr_array_add(words, g_strdup(word->str));
            g_string_truncate(word, 0);
        }
    }
    return words;
}

char *words_space_names(const char *text)
{
    GString *spaced = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        bool ends_acronym = at > text && g_ascii_isupper(at[-1]) && g_ascii_islower(at[1]) &&
                            g_ascii_islower(at[2]);
        if (at > text && g_ascii_isupper(*at) && (g_ascii_islower(at[-1]) || ends_acronym))
            g_string_append_c(spaced, ' ');
        g_string_append_c(spaced, *at);
    }
    return g_string_free(spaced, false);
}

bool is_stop_word(const char *word)
{
    return word_in_list(
        word,
        "a an the and or but of to in on at for from by with as into is are was were be been it "
        "its this that these those there then than i me my we our you your he she his her they "
        "their them who whose which what where when how if so do does did has have had someone");
}

bool is_content_word(const char *word)
{
    return !is_stop_word(word) && !word_in_list(word, "open choose enter set");
}

/* The base form of a verb that stemming misses: summaries say "buy" where a query says
 * "bought". */
static const char *lemma(const char *word)
{
    static const char *const verbs[][2] = {
        {"add", "added adding"}, {"buy", "bought"},        {"choose", "chose chosen"},
        {"find", "found"},       {"get", "got"},           {"make", "made"},
        {"pay", "paid"},         {"run", "ran"},           {"see", "saw seen"},
        {"send", "sent"},        {"undo", "undid undone"}, {"write", "wrote written"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        if (word_in_list(word, verbs[i][1]))
            return verbs[i][0];
    return word;
}

StringTable *query_terms(const char *text)
{
    g_autoptr(GPtrArray) words = words_split(text);
    StringTable *kept = string_table_new();
    for (size_t i = 0; i < words->len; i++) {
        if (!is_stop_word(words->pdata[i])) {
            string_table_add(kept, words->pdata[i]);
            string_table_add(kept, lemma(words->pdata[i]));
        }
    }
    bool only_stop_words = kept->count == 0;
    for (size_t i = 0; only_stop_words && i < words->len; i++)
        string_table_add(kept, words->pdata[i]);
    return kept;
}

char *fts_query(const char *text)
{
    g_autoptr(StringTable) kept = query_terms(text);
    if (kept->count == 0)
        return NULL;
    GString *query = g_string_new(NULL);
    for (size_t i = 0; i < kept->count; i++)
        g_string_append_printf(query, "%s\"%s\"", i ? " OR " : "", kept->items[i]);
    return g_string_free(query, false);
}
