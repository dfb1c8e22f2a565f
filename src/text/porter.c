#include "text/porter.h"

#include "util/text.h"

/* What the rules ask about the start of a word. */
typedef struct {
    size_t letters;
    size_t measure; /* how often a consonant follows a vowel */
    bool has_vowel;
    bool ends_in_consonant;
    bool ends_short; /* in one vowel and one consonant, as "hop" and "at" do but "box" does not */
} Shape;

typedef struct {
    const char *ending, *replacement;
} Rule;

/* Any character but a, e, i, o, u and y is a consonant, and so is a y that follows none. */
static Shape shape_of(const char *word, size_t length)
{
    Shape shape = {0};
    unsigned recent = 0; /* a bit for each letter, set for a consonant; the last is lowest */
    for (const char *at = word; at < word + length; at = g_utf8_next_char(at)) {
        bool consonant = *at == 'y' ? !shape.ends_in_consonant : !strchr("aeiou", *at);
        recent = recent << 1 | consonant;
        shape.letters++;
        shape.measure += consonant && shape.has_vowel && !shape.ends_in_consonant;
        shape.has_vowel |= !consonant;
        shape.ends_in_consonant = consonant;
        shape.ends_short =
            shape.letters == 2 ? recent == 1 : (recent & 7) == 5 && !strchr("wxy", *at);
    }
    return shape;
}

static Shape shape_before(const char *word, const char *ending)
{
    return shape_of(word, strlen(word) - strlen(ending));
}

static void replace(char *word, const char *ending, const char *replacement)
{
    memcpy(word + strlen(word) - strlen(ending), replacement, strlen(replacement) + 1);
}

/* Only the first rule whose ending fits is tried. It needs a stem of at least this measure. */
static void apply_first(char *word, const Rule *rules, size_t least_measure)
{
    while (rules->ending && !g_str_has_suffix(word, rules->ending))
        rules++;
    if (rules->ending && shape_before(word, rules->ending).measure >= least_measure)
        replace(word, rules->ending, rules->replacement);
}

static void drop_plural(char *word)
{
    static const Rule rules[] = {{"sses", "ss"}, {"ies", "i"}, {"ss", "ss"}, {"s", ""}, {0}};
    if (g_str_equal(g_utf8_next_char(word), "ies"))
        replace(word, "s", "");
    else
        apply_first(word, rules, 0);
}

/* After -ed or -ing has gone, which leaves room for an e: "hopp" to "hop", and "hop" to "hope". */
static void mend_stem(char *word)
{
    Shape shape = shape_before(word, "");
    char *last = g_utf8_prev_char(word + strlen(word));
    if (shape.ends_in_consonant && last > word &&
        g_utf8_get_char(g_utf8_prev_char(last)) == g_utf8_get_char(last)) {
        if (!strchr("lsz", *last))
            *last = '\0';
    } else if (g_str_has_suffix(word, "at") || g_str_has_suffix(word, "bl") ||
               g_str_has_suffix(word, "iz") || (shape.measure == 1 && shape.ends_short)) {
        replace(word, "", "e");
    }
}

static void drop_tense(char *word)
{
    const char *ending = g_str_has_suffix(word, "ed") ? "ed" : "ing";
    if (g_str_has_suffix(word, "ied")) {
        replace(word, "ied", shape_before(word, "ied").letters == 1 ? "ie" : "i");
    } else if (g_str_has_suffix(word, "eed")) {
        if (shape_before(word, "eed").measure > 0)
            replace(word, "d", "");
    } else if (g_str_has_suffix(word, ending) && shape_before(word, ending).has_vowel) {
        replace(word, ending, "");
        mend_stem(word);
    }
}

static void turn_y(char *word)
{
    if (!g_str_has_suffix(word, "y"))
        return;
    Shape stem = shape_before(word, "y");
    if (stem.letters > 1 && stem.ends_in_consonant)
        replace(word, "y", "i");
}

static void shorten_suffixes(char *word)
{
    static const Rule adverbs[] = {{"alli", "al"}, {0}};
    static const Rule doubles[] = {
        {"aliti", "al"},    {"alism", "al"},    {"anci", "ance"},
        {"ational", "ate"}, {"ator", "ate"},    {"biliti", "ble"},
        {"bli", "ble"},     {"eli", "e"},       {"enci", "ence"},
        {"entli", "ent"},   {"fulli", "ful"},   {"fulness", "ful"},
        {"iviti", "ive"},   {"iveness", "ive"}, {"ization", "ize"},
        {"izer", "ize"},    {"ousli", "ous"},   {"ousness", "ous"},
        {"ation", "ate"},   {"tional", "tion"}, {0},
    };
    static const Rule singles[] = {
        {"alize", "al"}, {"ative", ""},   {"ful", ""},  {"ical", "ic"},
        {"icate", "ic"}, {"iciti", "ic"}, {"ness", ""}, {0},
    };
    apply_first(word, adverbs, 1);
    if (g_str_has_suffix(word, "logi") && shape_before(word, "ogi").measure > 0)
        replace(word, "i", "");
    else
        apply_first(word, doubles, 1);
    apply_first(word, singles, 1);
}

static void drop_suffix(char *word)
{
    static const Rule after_s_or_t[] = {{"ion", ""}, {0}};
    static const Rule others[] = {
        {"able", ""},  {"al", ""},   {"ance", ""}, {"ant", ""}, {"ate", ""},
        {"ement", ""}, {"ment", ""}, {"ence", ""}, {"ent", ""}, {"er", ""},
        {"ible", ""},  {"ic", ""},   {"ism", ""},  {"iti", ""}, {"ive", ""},
        {"ize", ""},   {"ou", ""},   {"ous", ""},  {0},
    };
    bool ion = g_str_has_suffix(word, "sion") || g_str_has_suffix(word, "tion");
    apply_first(word, ion ? after_s_or_t : others, 2);
}

static void tidy_end(char *word)
{
    if (g_str_has_suffix(word, "e")) {
        Shape stem = shape_before(word, "e");
        if (stem.measure > 1 || (stem.measure == 1 && !stem.ends_short))
            replace(word, "e", "");
    }
    if (g_str_has_suffix(word, "ll") && shape_before(word, "l").measure > 1)
        replace(word, "l", "");
}

void porter_stem(char *word)
{
    static const Rule irregular[] = {
        {"cannings", "canning"}, {"dying", "die"}, {"innings", "inning"}, {"lying", "lie"},
        {"outings", "outing"},   {"skies", "sky"}, {"tying", "tie"},
    };
    if (g_utf8_strlen(word, -1) <= 2 ||
        word_in_list(word, "canning exceed howe inning news outing proceed sky succeed"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(irregular); i++) {
        if (g_str_equal(word, irregular[i].ending)) {
            replace(word, irregular[i].ending, irregular[i].replacement);
            return;
        }
    }
    drop_plural(word);
    drop_tense(word);
    turn_y(word);
    shorten_suffixes(word);
    drop_suffix(word);
    tidy_end(word);
}
