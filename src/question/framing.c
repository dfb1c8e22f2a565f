#include "question/framing.h"

#include "util/text.h"

static Word *word_at(GArray *words, size_t number)
{
    return &g_array_index(words, Word, number);
}

static bool is_in_topic(const GArray *topic, const Word *word)
{
    for (size_t i = 0; i < topic->len; i++)
        if (g_str_equal(g_array_index(topic, Word, i).stem, word->stem))
            return true;
    return false;
}

static bool is_plural_noun(const Word *word)
{
    return word->classes & (WORD_PEOPLE | WORD_NOUN) && !(word->classes & WORD_QUOTED) &&
           (g_str_has_suffix(word->text, "s") || g_str_equal(word->text, "people"));
}

/* Whether a clause about the noun before it starts at the word. */
static bool starts_clause(const Word *word)
{
    return word->classes & WORD_PAST ||
           word_in_list(word->text, "that which who whose where with without were was are is have "
                                    "has had did do never not in for still ending starting");
}

/* The number of words that only ask: "can you show me all", "how many". */
static size_t request_length(GArray *words)
{
    size_t count = 0;
    while (
        count + 1 < words->len && !is_plural_noun(word_at(words, count)) &&
        word_in_list(word_at(words, count)->text,
                     "find show list give get tell count display fetch return select search look "
                     "looking see know want need like pull up for me us i we you can could would "
                     "please to am all any every each of how many what are is there were number "
                     "share percentage proportion fraction which those"))
        count++;
    return count;
}

static void read_opening(GArray *words, const GArray *topic, Framing *framing)
{
    size_t request = request_length(words);
    size_t noun = request;
    while (noun + 1 < words->len && is_in_topic(topic, word_at(words, noun)) &&
           !(word_at(words, noun)->classes & WORD_PAST) && !is_plural_noun(word_at(words, noun)))
        noun++;
    Word *word = word_at(words, noun);
    bool has_clause = noun + 1 < words->len && starts_clause(word + 1);
    bool is_asked = request > 0 && word_in_list(word_at(words, request - 1)->text, "which many");
    if (is_asked && has_clause && !(word->classes & WORD_FUNCTION) &&
        g_str_has_suffix(word->text, "s"))
        word->classes |= WORD_NOUN;
    bool has_noun = is_plural_noun(word) || (word->classes & WORD_PEOPLE && has_clause);
    const Word *first = word_at(words, 0);
    framing->is_question =
        first->classes & (WORD_FRAME | WORD_PAST | WORD_QUOTED) ||
        word_at(words, request)->classes & WORD_FRAME ||
        (has_noun && word->classes & WORD_PEOPLE) ||
        words_fit((WordCursor){first, first + words->len}, "first|last|final step|event|action") ||
        (word_in_list(first->text, "after before") && words->len > 1 &&
         g_str_has_suffix(first[1].text, "ing"));
    if (!has_noun && !(word_at(words, request)->classes & WORD_FRAME))
        return;
    for (size_t i = 0; i < (has_noun ? noun : request); i++)
        word_at(words, i)->classes = WORD_FUNCTION;
    if (has_noun && word->classes & WORD_PEOPLE) {
        word->classes = WORD_PEOPLE;
    } else if (has_noun && (has_clause || (is_asked && noun + 1 < words->len))) {
        word->classes = WORD_PEOPLE | WORD_NOUN;
        framing->subject = is_in_topic(topic, word) ? 0 : word_range(noun, 1);
        framing->subject_has_with = g_str_equal(word[1].text, "with");
    }
}

/* In "new users" and "returning customers" the first word says who they are, so it can neither be
 * left out nor mean adding or going back. */
static void mark_qualifiers(GArray *words)
{
    for (size_t i = 0; i + 1 < words->len; i++) {
        Word *word = word_at(words, i);
        if (word[1].classes & WORD_PEOPLE && word_in_list(word->text, "new returning repeat"))
            word->classes = WORD_QUOTED | WORD_LITERAL;
    }
}

static bool is_in_an_event(const NameIndex *index, Word *word)
{
    g_auto(WordMatches) matches = word_matches_find(index, word, 1);
    for (size_t i = 0; i < matches.matches->len; i++)
        if (name_at(index, g_array_index(matches.matches, WordMatch, i).part.name)->kind ==
            NAME_EVENT)
            return true;
    return false;
}

/* Replaces the word by what follows its prefix, if only that is known. "Unsubscribed" and "refund"
 * are in the list of synonyms, and so keep theirs. */
static bool remove_prefix(const NameIndex *index, Word *word, const char *prefix,
                          GStringChunk *strings)
{
    if (!g_str_has_prefix(word->text, prefix) || strlen(word->text) < strlen(prefix) + 4 ||
        word->classes & ~(unsigned)WORD_PAST || english_synonym_sets(index->english, word, 1) ||
        name_index_find(index, KEY_ROOT, word->root))
        return false;
    g_autoptr(GArray) rest = g_array_new(false, false, sizeof(Word));
    english_add_word(index->english, word->text + strlen(prefix), strings, rest);
    if (!is_in_an_event(index, word_at(rest, 0)))
        return false;
    *word = *word_at(rest, 0);
    return true;
}

/* "took something out" becomes "took out something". */
static void join_particles(const English *english, GArray *words)
{
    for (size_t verb = 0; verb + 2 < words->len; verb++) {
        Word object = *word_at(words, verb + 1);
        Word phrasal[] = {*word_at(words, verb), *word_at(words, verb + 2)};
        if ((object.classes & WORD_NOUN ||
             word_in_list(object.text, "something anything it them things")) &&
            word_in_list(phrasal[1].text, "out up off down") &&
            english_synonym_sets(english, phrasal, 2)) {
            *word_at(words, verb + 1) = phrasal[1];
            *word_at(words, verb + 2) = object;
        }
    }
}

/* "it went through" and "it worked" become "it succeeded". */
static void reword_success(const English *english, GArray *words, GStringChunk *strings)
{
    for (unsigned i = 1; i < words->len; i++) {
        WordCursor cursor = {word_at(words, i), word_at(words, 0) + words->len};
        size_t count = words_fit(cursor, "went|go|gone through >$|and|but|after|later|anyway");
        count = count ? count : words_fit(cursor, "worked >$|and|but|after|later|anyway");
        if (count == 0)
            continue;
        english_add_word(english, "succeeded", strings, words);
        g_array_remove_index_fast(words, i); /* which moves the new word there */
        g_array_remove_range(words, i + 1, (unsigned)count - 1);
    }
}

static bool is_exactly_a_name(const NameIndex *index, const Word *word)
{
    const GArray *parts = name_index_find(index, KEY_TEXT, word->text);
    for (size_t i = 0; parts && i < parts->len; i++)
        if (g_ascii_strcasecmp(name_at(index, g_array_index(parts, NamePart, i).name)->text,
                               word->text) == 0)
            return true;
    return false;
}

/* Marks as quoted the names that are mentioned as such: "ran make and then who", "the tab key". */
static void quote_mentions(const NameIndex *index, GArray *words)
{
    static const char verbs[] = "ran run runs running used use uses using executed called invoked";
    bool has_verb = false;
    for (size_t i = 0; i < words->len; i++) {
        Word *word = word_at(words, i);
        const char *before = i > 0 ? word[-1].text : "";
        const char *after = i + 1 < words->len ? word[1].text : ",";
        has_verb |= word_in_list(before, verbs);
        bool has_noun = word_in_list(after, "key command");
        bool is_object =
            has_verb &&
            (word_in_list(before, verbs) ||
             word_in_list(before, ", and or nor then not never before after by without")) &&
            (g_ascii_isdigit(*after) ||
             word_in_list(after,
                          ", and or nor but then before after without followed once twice "
                          "three four five again at more within right immediately directly first"));
        if (!(has_noun || is_object) || !is_exactly_a_name(index, word))
            continue;
        word->classes |= WORD_QUOTED;
        if (has_noun)
            word[1].classes |= WORD_LIGHT;
    }
}

Framing framing_read(const NameIndex *index, GArray *words, const char *topic,
                     GStringChunk *strings)
{
    Framing framing = {0};
    g_autoptr(GArray) topic_words = english_words(index->english, topic ? topic : "", strings);
    join_particles(index->english, words);
    reword_success(index->english, words, strings);
    read_opening(words, topic_words, &framing);
    mark_qualifiers(words);
    quote_mentions(index, words);
    for (size_t i = 0; i < words->len; i++) {
        Word *word = word_at(words, i);
        if (!word->classes && !g_str_has_suffix(word->text, "ing") &&
            string_table_find(index->case_nouns, word->stem) != NO_STRING)
            word->classes = WORD_NOUN;
        if (remove_prefix(index, word, "un", strings))
            framing.prefixes.negated |= word_range(i, 1);
        else if (remove_prefix(index, word, "re", strings))
            framing.prefixes.repeated |= word_range(i, 1);
    }
    return framing;
}
