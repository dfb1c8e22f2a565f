#include "question/english.h"

#include "text/porter.h"
#include "text/words.h"
#include "util/embedded.h"
#include "util/text.h"

struct English {
    GHashTable *by_spelling, *by_stem; /* -> a set of WordClass */
    GHashTable *base_forms;            /* of irregular verbs */
    GHashTable *synonym_sets;          /* a phrase's roots -> GArray of unsigned */
    GStringChunk *strings;
};

typedef struct {
    const char *ending, *replacement;
    size_t shortest; /* the fewest letters that must come before the ending */
} Rewrite;

/* Applies the first rule that fits. No replacement is longer than its ending. */
static void rewrite_ending(char *word, const Rewrite *rules, size_t count)
{
    size_t length = strlen(word);
    for (const Rewrite *rule = rules; rule < rules + count; rule++) {
        size_t ending = strlen(rule->ending);
        if (length >= ending + rule->shortest && g_str_has_suffix(word, rule->ending)) {
            g_strlcpy(word + length - ending, rule->replacement, ending + 1);
            return;
        }
    }
}

/* Porter's stem, with British spellings made American. The caller frees it. */
static char *stem_of(const English *english, const char *text)
{
    static const Rewrite before[] = {{"isation", "ization", 3}, {"ising", "izing", 4},
                                     {"ised", "ized", 4},       {"ises", "izes", 4},
                                     {"ise", "ize", 4},         {"ogue", "og", 3}};
    static const Rewrite after[] = {{"our", "or", 3}, {"ourit", "orit", 3}};
    const char *base = g_hash_table_lookup(english->base_forms, text);
    char *stem = g_strdup(base ? base : text);
    rewrite_ending(stem, before, G_N_ELEMENTS(before));
    porter_stem(stem);
    rewrite_ending(stem, after, G_N_ELEMENTS(after));
    return stem;
}

/* Takes off the derivational endings that Porter's algorithm leaves on short words. */
static void cut_to_root(char *stem)
{
    static const Rewrite rules[] = {
        {"ment", "", 3},  {"tli", "t", 4},   {"iss", "it", 3}, {"ipt", "ib", 3},
        {"str", "st", 3}, {"lti", "l", 3},   {"eri", "", 4},   {"ion", "", 4},
        {"ur", "", 4},    {"er", "", 3},     {"al", "", 5},    {"is", "id", 3},
        {"ut", "v", 4},   {"ens", "end", 3}, {"i", "", 4},     {"e", "", 4}};
    rewrite_ending(stem, rules, G_N_ELEMENTS(rules));
}

static unsigned classes_in(GHashTable *table, const char *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
}

void english_add_word(const English *english, const char *text, GStringChunk *strings,
                      GArray *words)
{
    g_autofree char *stem = stem_of(english, text);
    Word word = {g_string_chunk_insert_const(strings, text),
                 g_string_chunk_insert_const(strings, stem), NULL,
                 classes_in(english->by_spelling, text) | classes_in(english->by_stem, stem)};
    cut_to_root(stem);
    word.root = g_string_chunk_insert_const(strings, stem);
    if ((g_hash_table_contains(english->base_forms, text) && !g_str_has_suffix(text, "ing")) ||
        (strlen(text) > 3 && g_str_has_suffix(text, "ed") && !g_str_has_suffix(text, "eed")))
        word.classes |= WORD_PAST;
    if (g_ascii_ispunct(*text))
        word.classes |= WORD_FUNCTION;
    g_array_append_val(words, word);
}

static bool is_word_character(gunichar character)
{
    return g_unichar_isalnum(character) || g_unichar_ismark(character);
}

/* Spells out what is written short, and puts spaces between the words of names. */
static GString *spell_out(const char *text)
{
    static const char *const spellings[][2] = {{"’", "'"},
                                               {"“", "\""},
                                               {"”", "\""},
                                               {"`", "\""},
                                               {"n't", " not"},
                                               {"N'T", " not"},
                                               {"'s ", " "},
                                               {"'ve ", " "},
                                               {"'d ", " "},
                                               {"'re ", " "},
                                               {"->", " then "},
                                               {"→", " then "},
                                               {"=>", " then "},
                                               {">=", " at least "},
                                               {"<=", " at most "},
                                               {"≥", " at least "},
                                               {"≤", " at most "},
                                               {">", " more than "},
                                               {"<", " less than "},
                                               {"&", " and "},
                                               {" .. ", " then "},
                                               {" !", " not "},
                                               {"w/o ", "without "},
                                               {"didnt", "did not"},
                                               {"wasnt", "was not"},
                                               {"werent", "were not"},
                                               {"havent", "have not"},
                                               {"hasnt", "has not"},
                                               {"doesnt", "does not"},
                                               {"dont", "do not"},
                                               {"cannot", "can not"},
                                               {" re-", " re"}};
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *spaced = words_space_names(valid);
    GString *spelt = g_string_prepend_c(g_string_new(spaced), ' ');
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        g_string_replace(spelt, spellings[i][0], spellings[i][1], 0);
    return spelt;
}

/* The end of the word or the number, such as 1.5, that starts at `at`. */
static const char *word_end(const char *at)
{
    bool is_number = g_ascii_isdigit(*at);
    while (is_word_character(g_utf8_get_char(at)) && g_ascii_isdigit(*at) == is_number) {
        at = g_utf8_next_char(at);
        at += is_number && *at == '.' && g_ascii_isdigit(at[1]);
    }
    return at;
}

/* The capitals of "clicked on Sign Up" are as good as quotes. */
static void quote_labels(GArray *words, const GArray *capitals)
{
    bool is_label = false;
    for (size_t i = 0; i < words->len; i++) {
        Word *word = &g_array_index(words, Word, i);
        if (is_label && g_array_index(capitals, bool, i))
            word->classes |= WORD_QUOTED;
        else if (!word_in_list(word->text, "on the"))
            is_label = (word->classes & WORD_POINTING) != 0;
    }
}

/* "a" is a letter in "plan a or b", and where it is a capital within the text. */
static void drop_articles(GArray *words, const GArray *capitals)
{
    Word *items = (Word *)(void *)words->data;
    unsigned kept = 0;
    for (size_t i = 0; i < words->len; i++) {
        bool is_letter = i + 1 == words->len || items[i + 1].classes & WORD_FUNCTION ||
                         (i > 0 && g_array_index(capitals, bool, i));
        if (!word_in_list(items[i].text, "the an their his its") &&
            (is_letter || !g_str_equal(items[i].text, "a")))
            items[kept++] = items[i];
    }
    g_array_set_size(words, kept);
}

GArray *english_words(const English *english, const char *text, GStringChunk *strings)
{
    g_autoptr(GString) spelt = spell_out(text);
    GArray *words = g_array_new(false, false, sizeof(Word));
    g_autoptr(GArray) capitals = g_array_new(false, false, sizeof(bool));
    bool is_quoted = false;
    for (const char *at = spelt->str, *end = NULL; *at; at = end) {
        bool is_word = is_word_character(g_utf8_get_char(at));
        end = is_word ? word_end(at) : g_utf8_next_char(at);
        bool opens = *at == '\'' && at[-1] == ' ';
        if (*at == '"' || opens || (*at == '\'' && is_quoted && !g_ascii_isalpha(*end)))
            is_quoted = !is_quoted;
        if (!is_word && (is_quoted || !strchr(",;+", *at)))
            continue;
        g_autofree char *lower = g_utf8_strdown(*at == ';' ? "," : at, end - at);
        english_add_word(english, lower, strings, words);
        g_array_index(words, Word, words->len - 1).classes |= is_quoted ? WORD_QUOTED : 0;
        g_array_append_vals(capitals, &(bool){g_ascii_isupper(*at)}, 1);
    }
    quote_labels(words, capitals);
    drop_articles(words, capitals);
    return words;
}

static char *phrase_key(const Word *words, size_t count)
{
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        text_append_item(key, " ", words[i].root);
    return g_string_free(key, false);
}

const GArray *english_synonym_sets(const English *english, const Word *words, size_t count)
{
    g_autofree char *key = phrase_key(words, count);
    return g_hash_table_lookup(english->synonym_sets, key);
}

static void add_class(GHashTable *table, char *key, unsigned class)
{
    unsigned classes = classes_in(table, key) | class;
    g_hash_table_insert(table, key, GUINT_TO_POINTER(classes));
}

static void read_class(English *english, const char *name, char **words)
{
    static const char *const names[] = {"function",   "frame",    "people",     "noun",     "light",
                                        "light verb", "particle", "stage",      "pointing", "goal",
                                        "minor",      "negative", "preliminary"};
    unsigned class = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        class |= g_str_equal(name, names[i]) ? 1U << i : 0;
    for (char **word = words; *word; word++) {
        if (!class && word > words) {
            g_hash_table_insert(english->base_forms, g_strdup(*word), g_strdup(*words));
        } else if (class & (WORD_PEOPLE | WORD_NOUN | WORD_LIGHT)) {
            add_class(english->by_spelling, g_strdup(*word), class);
            add_class(english->by_spelling,
                      g_strconcat(*word, g_str_has_suffix(*word, "s") ? "es" : "s", NULL), class);
        } else if (class & (WORD_FUNCTION | WORD_FRAME | WORD_PARTICLE)) {
            add_class(english->by_spelling, g_strdup(*word), class);
        } else if (class) {
            add_class(english->by_stem, stem_of(english, *word), class);
        }
    }
}

static void read_synonyms(English *english, const char *line, unsigned number)
{
    g_auto(GStrv) phrases = g_strsplit(line, ", ", -1);
    for (char **phrase = phrases; *phrase; phrase++) {
        g_auto(GStrv) texts = g_strsplit(*phrase, " ", -1);
        g_autoptr(GArray) words = g_array_new(false, false, sizeof(Word));
        for (char **text = texts; *text; text++)
            english_add_word(english, *text, english->strings, words);
        g_autofree char *key = phrase_key((const Word *)(void *)words->data, words->len);
        GArray *sets = g_hash_table_lookup(english->synonym_sets, key);
        if (!sets) {
            sets = g_array_new(false, false, sizeof(unsigned));
            g_hash_table_insert(english->synonym_sets, g_steal_pointer(&key), sets);
        }
        g_array_append_val(sets, number);
    }
}

English *english_load(void)
{
    English *english = g_new(English, 1);
    *english = (English){
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        g_string_chunk_new(4096)};
    g_auto(GStrv) classes =
        g_strsplit(embedded_file("src/question/word-classes.txt")->data, "\n", -1);
    for (char **line = classes; *line; line++) {
        g_auto(GStrv) halves = g_strsplit(**line == '#' ? "" : *line, ": ", 2);
        g_auto(GStrv) words = *halves ? g_strsplit(halves[1], " ", -1) : NULL;
        if (words)
            read_class(english, *halves, words);
    }
    g_auto(GStrv) sets = g_strsplit(embedded_file("src/question/synonyms.txt")->data, "\n", -1);
    for (unsigned i = 0; sets[i]; i++)
        if (*sets[i] != '#')
            read_synonyms(english, sets[i], i);
    return english;
}

void english_free(English *english)
{
    g_hash_table_unref(english->by_spelling);
    g_hash_table_unref(english->by_stem);
    g_hash_table_unref(english->base_forms);
    g_hash_table_unref(english->synonym_sets);
    g_string_chunk_free(english->strings);
    g_free(english);
}
