#include "tests/support/test.h"
#include "text/bleu.h"
#include "text/meteor.h"
#include "text/rouge.h"
#include "util/text.h"

#include <math.h>

enum { PAIRS = 32 };

/* The fields of a line of grades.txt. */
typedef enum {
    TEXT,
    REFERENCE,
    BLEU,
    BLEU_SO_FAR,
    ROUGE_ONE,
    ROUGE_TWO,
    ROUGE_LONGEST,
    METEOR_PLAIN,
    METEOR,
    FIELDS,
} Field;

typedef struct {
    const char *fields[FIELDS];
} Pair;

static Pair pair_at(size_t index)
{
    g_auto(GStrv) lines =
        g_strsplit(file_text(SOURCE_FOLDER "/tests/reference/grades.txt"), "\n", -1);
    g_assert(g_strv_length(lines) == PAIRS + 2); /* with the comment, and nothing after the last */
    g_auto(GStrv) fields = g_strsplit(lines[index + 1], "\t", -1);
    g_assert(g_strv_length(fields) == FIELDS);
    Pair pair;
    for (size_t i = 0; i < FIELDS; i++)
        pair.fields[i] = kept(g_strcompress(fields[i]));
    return pair;
}

static void assert_grade(const Pair *pair, Field field, double found)
{
    if (!(fabs(found - g_ascii_strtod(pair->fields[field], NULL)) < 1e-9))
        g_test_fail_printf("field %d of \"%s\" is %.12g, not %s", (int)field, pair->fields[TEXT],
                           found, pair->fields[field]);
}

TEST(bleu_agrees_with_sacrebleu)
{
    BleuStats all = {0};
    for (size_t i = 0; i < PAIRS; i++) {
        Pair pair = pair_at(i);
        BleuStats one = {0};
        bleu_add(&one, pair.fields[TEXT], pair.fields[REFERENCE]);
        bleu_add(&all, pair.fields[TEXT], pair.fields[REFERENCE]);
        assert_grade(&pair, BLEU, bleu_score(&one, true));
        assert_grade(&pair, BLEU_SO_FAR, bleu_score(&all, false));
    }
}

TEST(rouge_agrees_with_rouge_score)
{
    for (size_t i = 0; i < PAIRS; i++) {
        Pair pair = pair_at(i);
        RougeScores rouge = rouge_score(pair.fields[TEXT], pair.fields[REFERENCE]);
        assert_grade(&pair, ROUGE_ONE, rouge.rouge_1);
        assert_grade(&pair, ROUGE_TWO, rouge.rouge_2);
        assert_grade(&pair, ROUGE_LONGEST, rouge.rouge_l);
    }
}

static void assert_meteor(Field field, const WordNet *wordnet)
{
    for (size_t i = 0; i < PAIRS; i++) {
        Pair pair = pair_at(i);
        assert_grade(&pair, field,
                     meteor_score(pair.fields[TEXT], pair.fields[REFERENCE], wordnet));
    }
}

TEST(meteor_agrees_with_nltk_without_synonyms)
{
    assert_meteor(METEOR_PLAIN, NULL);
}

TEST(meteor_agrees_with_nltk)
{
    g_autoptr(WordNet) wordnet = wordnet_open(NULL);
    if (wordnet)
        assert_meteor(METEOR, wordnet);
    else
        skip_test("WordNet is not installed");
}

TEST(invalid_bytes_are_graded_as_a_letter_of_no_alphabet)
{
    const char *text = "open \xff\xc3 files\xe2";
    BleuStats tally = {0};
    bleu_add(&tally, text, "open \uFFFD\uFFFD files\uFFFD");
    g_assert_cmpfloat(bleu_score(&tally, true), ==, 1);
    g_assert_cmpfloat(rouge_score(text, "open file").rouge_2, ==, 1);
    g_assert_cmpfloat(meteor_score(text, text, NULL), >, 0.98);
}

/* A WordNet in the test's folder, whose parts of speech are all alike. */
static void put_wordnet(const char *index, const char *senses, const char *exceptions)
{
    static const char *const parts[] = {"noun", "verb", "adj", "adv"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        put_file(format("index.%s", parts[i]), index);
        put_file(format("data.%s", parts[i]), senses);
        put_file(format("%s.exc", parts[i]), exceptions);
    }
}

/* What that WordNet has for `word`, or why it does not open. */
static const char *look_up(const char *word)
{
    const char *usual = kept(g_strdup(g_getenv("WNSEARCHDIR")));
    g_setenv("WNSEARCHDIR", ".", true);
    g_autoptr(GError) error = NULL;
    g_autoptr(WordNet) wordnet = wordnet_open(&error);
    g_setenv("WNSEARCHDIR", usual ? usual : "", true);
    if (!wordnet)
        return format("%s", error->message);
    g_autoptr(StringTable) synonyms = wordnet_synonyms(wordnet, word, SIZE_MAX);
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < synonyms->count; i++)
        text_append_item(list, " ", synonyms->items[i]);
    return kept(g_string_free(list, false));
}

static const char sense[] = "00000000 03 n 03 ox 0 beast_of_burden 0 Steer(p) 1 000 | cattle\n";

TEST(wordnet_finds_words_by_their_inflections)
{
    put_wordnet("  1 licence\nox n 1 1 @ 1 0 00000000  \nyak n 1 0 1 0 00000000  \n", sense,
                "oxen elk\noxen ox\nyaks elk\n");
    assert_is(look_up("ox"), "ox Steer");
    assert_is(look_up("yak"), "ox Steer");
    assert_is(look_up("oxes"), "ox Steer");
    assert_is(look_up("oxen"), "ox Steer");
    static const char *const unknown[] = {"", "s", "o", "oxo", "yaks", "zebu", "ox n"};
    for (size_t i = 0; i < G_N_ELEMENTS(unknown); i++)
        assert_is(look_up(unknown[i]), "");
}

TEST(a_missing_wordnet_names_its_package)
{
    assert_has(look_up("ox"), "./index.noun is missing");
    assert_has(look_up("ox"), "wordnet-base");
    put_wordnet("ox n 1 0 1 0 00000000\n", "00000000 03 n", "\n");
    assert_has(look_up("ox"), "./data.noun is cut short");
    put_wordnet("ox n 1 0 1 0 00000000\n", sense, "");
    assert_has(look_up("ox"), "./noun.exc is cut short");
}

TEST(damaged_entries_of_wordnet_are_skipped)
{
    static const char *const entries[] = {
        "\n\n",
        "ox\n",
        "ox n 9 00000000\n",
        "ox n -1 0 1 0 00000000\n",
        "ox n 1 0 1 0 00000003\n",
        "ox n 1 0 1 0 99999999\n",
        "ox n 1 0 1 0 \xff\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        put_wordnet(entries[i], sense, entries[i]);
        assert_is(look_up("ox"), "");
    }
    put_wordnet("ox n 1 0 1 0 00000000\n", "00000000 03 n ffffffffffffffffff ox\n", "\n");
    assert_is(look_up("ox"), "ox");
}
