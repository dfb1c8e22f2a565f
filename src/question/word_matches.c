#include "question/word_matches.h"

#include "data/value.h"
#include "util/text.h"

static const float key_qualities[] = {
    [KEY_TEXT] = 1, [KEY_STEM] = 0.97F, [KEY_ROOT] = 0.94F, [KEY_SYNONYMS] = 0.8F};

#define SPELLING_QUALITY 0.78F /* of an abbreviation or a slip */
#define SENSE_QUALITY 0.6F
#define MIN_COSINE 0.64F
#define COSINE_SPREAD 0.04F /* texts this near to the best are as good */

enum { COMMON_SENSES = 2, MAX_COMPARED_TEXTS = 2000 };

static void add_parts(WordMatches *matches, const GArray *parts, WordSet words, float quality,
                      bool only_events)
{
    for (size_t i = 0; parts && i < parts->len; i++) {
        WordMatch match = {g_array_index(parts, NamePart, i), words, quality};
        if (only_events && name_at(matches->index, match.part.name)->kind != NAME_EVENT)
            continue;
        g_array_append_val(matches->matches, match);
        matches->matched |= words;
    }
}

static void add_event_word(WordMatches *matches, const char *text, WordSet words, float quality)
{
    add_parts(matches, name_index_find(matches->index, KEY_TEXT, text), words, quality, true);
}

static void add_phrase(WordMatches *matches, size_t first, size_t count)
{
    const NameIndex *index = matches->index;
    const Word *words = matches->words + first;
    WordSet range = word_range(first, count);
    bool is_literal = range & words_of_class(matches, WORD_LITERAL);
    for (KeyKind kind = KEY_TEXT; kind <= (is_literal ? KEY_TEXT : KEY_ROOT); kind++) {
        g_autofree char *key = words_key(kind, words, count);
        add_parts(matches, name_index_find(index, kind, key), range, key_qualities[kind], false);
    }
    const GArray *sets = is_literal ? NULL : english_synonym_sets(index->english, words, count);
    for (size_t i = 0; sets && i < sets->len; i++)
        add_parts(matches,
                  name_index_find(index, KEY_SYNONYMS,
                                  small_printf("%u", g_array_index(sets, unsigned, i)).text),
                  range, key_qualities[KEY_SYNONYMS], false);
}

/* "normal care" for NC, and "PO" for Purchase Order. */
static void add_acronyms(WordMatches *matches, size_t first, size_t count)
{
    const Word *words = matches->words + first;
    WordSet range = word_range(first, count);
    if (range & words_of_class(matches, WORD_FUNCTION | WORD_PAST | WORD_PEOPLE))
        return;
    g_autofree char *initials = words_key(KEY_INITIALS, words, count);
    const GArray *parts = count > 1 ? name_index_find(matches->index, KEY_TEXT, initials)
                                    : name_index_find(matches->index, KEY_INITIALS, words->text);
    if (count == 1 ? !(matches->matched & range) : !word_in_list(initials, "to in on at of by up"))
        add_parts(matches, parts, range, SPELLING_QUALITY, true);
}

/* "normal" for NC in "normal or intensive care". */
static void add_shared_acronym(WordMatches *matches, size_t first)
{
    const Word *words = matches->words + first;
    if (first + 3 >= matches->count || (words[0].classes | words[3].classes) & WORD_OPTIONAL ||
        !word_in_list(words[1].text, "or and nor to than") || word_set_has(matches->matched, first))
        return;
    add_event_word(matches, (char[]){*words[0].text, *words[3].text, '\0'}, word_range(first, 1),
                   SPELLING_QUALITY);
}

/* "offer" for the O of O_SENT, where the log has the whole word too. */
static void add_initial(WordMatches *matches, size_t number)
{
    const Word *word = &matches->words[number];
    if (word->classes & ~(unsigned)WORD_NOUN || !word_set_has(matches->matched, number))
        return;
    const GArray *parts = name_index_find(matches->index, KEY_TEXT, (char[]){*word->text, '\0'});
    for (size_t i = 0; parts && g_ascii_isalpha(*word->text) && i < parts->len; i++) {
        WordMatch match = {g_array_index(parts, NamePart, i), word_range(number, 1),
                           SPELLING_QUALITY};
        if (match.part.words == 1 && name_at(matches->index, match.part.name)->kind == NAME_EVENT)
            g_array_append_val(matches->matches, match);
    }
}

/* Its first letters, as in "diagn", or its consonants, as in "btn". */
static bool abbreviates(const char *shorter, const char *longer)
{
    size_t length = strlen(shorter);
    if (length < 3 || strlen(longer) < length + 1 || *shorter != *longer ||
        !g_ascii_isalpha(*shorter))
        return false;
    if (g_str_has_prefix(longer, shorter))
        return strlen(longer) > length + 2;
    if (strpbrk(shorter + 1, "aeiouy"))
        return false;
    for (; *longer && *shorter; longer++)
        shorter += *shorter == *longer;
    return !*shorter;
}

/* One letter is changed, added or left out, or two are swapped. */
static bool differ_by_a_slip(const char *a, const char *b)
{
    if (*a != *b || MIN(strlen(a), strlen(b)) < 6)
        return false;
    while (*a && *a == *b) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(a) + strlen(b) == 1;
    return g_str_equal(a + 1, b + 1) || g_str_equal(a + 1, b) || g_str_equal(a, b + 1) ||
           (a[0] == b[1] && a[1] == b[0] && g_str_equal(a + 2, b + 2));
}

/* Whether the lists of classes or of synonyms have the word, so that it is neither short for
 * another nor a slip. */
static bool is_listed(const WordMatches *matches, const Word *word)
{
    return word->classes & ~(unsigned)(WORD_PAST | WORD_QUOTED) ||
           english_synonym_sets(matches->index->english, word, 1);
}

static void add_spellings(WordMatches *matches, size_t number)
{
    const Word *word = &matches->words[number];
    bool is_unknown = !word_set_has(matches->matched, number) && !is_listed(matches, word);
    const GArray *others = matches->index->event_words;
    for (size_t i = 0; !(word->classes & WORD_FUNCTION) && i < others->len; i++) {
        const Word *other = &g_array_index(others, Word, i);
        if ((abbreviates(other->text, word->text) && !is_listed(matches, other)) ||
            (is_unknown &&
             (abbreviates(word->text, other->text) || differ_by_a_slip(word->text, other->text) ||
              differ_by_a_slip(word->stem, other->stem))))
            add_event_word(matches, other->text, word_range(number, 1), SPELLING_QUALITY);
    }
}

static int compare_names(const void *a, const void *b)
{
    return ORDER(((const WordMatch *)a)->part.name, ((const WordMatch *)b)->part.name);
}

WordMatches word_matches_find(const NameIndex *index, Word *words, size_t count)
{
    WordMatches matches = {index, words, count, g_array_new(false, false, sizeof(WordMatch)), 0};
    for (size_t first = 0; first < count; first++) {
        for (size_t length = 1; length <= MIN(MAX_PHRASE_WORDS, count - first); length++) {
            add_phrase(&matches, first, length);
            add_acronyms(&matches, first, length);
        }
        add_spellings(&matches, first);
        add_shared_acronym(&matches, first);
        add_initial(&matches, first);
    }
    g_array_sort(matches.matches, compare_names);
    return matches;
}

void word_matches_clear(WordMatches *matches)
{
    g_clear_pointer(&matches->matches, g_array_unref);
}

WordSet words_of_class(const WordMatches *matches, unsigned classes)
{
    WordSet set = 0;
    for (size_t i = 0; i < matches->count; i++)
        set |= matches->words[i].classes & classes ? word_range(i, 1) : 0;
    return set;
}

WordSet words_listed(const WordMatches *matches, WordSet words, const char *list)
{
    WordSet found = 0;
    for (size_t i = 0; i < matches->count; i++)
        if (word_set_has(words, i) && word_in_list(matches->words[i].text, list))
            found |= word_range(i, 1);
    return found;
}

char *words_text(const WordMatches *matches, WordSet words)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < matches->count; i++)
        if (word_set_has(words, i))
            text_append_item(text, " ", matches->words[i].text);
    return g_string_free(text, false);
}

static void add_senses(WordMatches *matches, WordSet words, const WordNet *wordnet)
{
    g_autofree char *entry = g_strdelimit(words_text(matches, words), " ", '_');
    g_autoptr(StringTable) synonyms = wordnet_synonyms(wordnet, entry, COMMON_SENSES);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    g_autoptr(GArray) forms = g_array_new(false, false, sizeof(Word));
    for (size_t i = 0; i < synonyms->count; i++) {
        english_add_word(matches->index->english, synonyms->items[i], strings, forms);
        const Word *form = &g_array_index(forms, Word, i);
        if (!(form->classes & WORD_OPTIONAL))
            add_parts(matches, name_index_find(matches->index, KEY_ROOT, form->root), words,
                      SENSE_QUALITY, true);
    }
}

void word_matches_add_senses(WordMatches *matches, WordSet words, const WordNet *wordnet)
{
    for (size_t first = 0; first < matches->count; first++)
        for (size_t count = 1; count <= MIN(MAX_PHRASE_WORDS, matches->count - first); count++)
            if (word_set_has(words, first))
                add_senses(matches, word_range(first, count), wordnet);
    g_array_sort(matches->matches, compare_names);
}

/* An encoder puts opposites close together: "unfollow" and "follow", "export" and "import". */
static bool may_be_opposites(const char *a, const char *b)
{
    static const char *const prefixes[] = {"un", "dis", "de", "non",  "in",
                                           "im", "ex",  "up", "down", "re"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        for (int side = 0; side < 2; side++) {
            const char *rest = (side ? a : b) + strlen(prefixes[i]);
            if (!g_str_has_prefix(side ? a : b, prefixes[i]) || strlen(rest) < 4)
                continue;
            g_autofree char *start = g_strndup(rest, 4);
            if (strstr(side ? b : a, start))
                return true;
        }
    return false;
}

/* A text to compare, and the question's words or the part of a name that it stands for. */
typedef struct {
    WordSet words;
    const Word *word; /* if it is one word */
    NamePart whole;   /* if it is an event's whole name */
} ComparedText;

static void list_queries(const WordMatches *matches, WordSet words, GPtrArray *texts, GArray *items)
{
    for (size_t first = 0; first < matches->count; first++) {
        for (size_t count = 1; count <= MIN(MAX_PHRASE_WORDS, matches->count - first); count++) {
            ComparedText item = {word_range(first, count),
                                 .word = count > 1 ? NULL : &matches->words[first]};
            if (item.words & ~words)
                break;
            g_ptr_array_add(texts, words_text(matches, item.words));
            g_array_append_val(items, item);
        }
    }
}

static void list_events(const NameIndex *index, GPtrArray *texts, GArray *items)
{
    for (size_t i = 0; i < index->event_words->len; i++) {
        ComparedText item = {.word = &g_array_index(index->event_words, Word, i)};
        g_ptr_array_add(texts, g_strdup(item.word->text));
        g_array_append_val(items, item);
    }
    for (uint32_t i = 0; i < index->names->len; i++) {
        const Name *name = name_at(index, i);
        if (name->kind != NAME_EVENT || name->word_count < 2)
            continue;
        GString *text = g_string_new(NULL);
        for (size_t k = 0; k < name->word_count; k++)
            text_append_item(text, " ", name->words[k].text);
        g_ptr_array_add(texts, g_string_free(text, false));
        g_array_append_vals(
            items, &(ComparedText){.whole = {i, (NameWords)word_range(0, name->word_count)}}, 1);
    }
}

/* The list of synonyms has the last word on two words that are both in it. */
static bool is_settled(const WordMatches *matches, const ComparedText *query,
                       const ComparedText *other)
{
    return query->word && is_listed(matches, query->word) &&
           (!other->word || is_listed(matches, other->word));
}

void word_matches_add_meanings(WordMatches *matches, WordSet words, TextComparer *compare,
                               void *data)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) described = g_array_new(false, false, sizeof(ComparedText));
    list_queries(matches, words, list, described);
    size_t queries = list->len;
    list_events(matches->index, list, described);
    const char *const *texts = (const char *const *)list->pdata;
    const ComparedText *items = (const ComparedText *)(void *)described->data;
    size_t count = list->len;
    if (queries == 0 || count == queries || count > MAX_COMPARED_TEXTS)
        return;
    g_autofree float *cosines = g_new(float, queries *count);
    if (!compare(texts, count, queries, cosines, data))
        return;
    for (size_t query = 0; query < queries; query++) {
        const float *row = cosines + query * count;
        float best = 0;
        for (size_t i = queries; i < count; i++)
            best = MAX(best, row[i]);
        for (size_t i = queries; i < count; i++) {
            if (row[i] < MAX(MIN_COSINE, best - COSINE_SPREAD) ||
                is_settled(matches, &items[query], &items[i]) ||
                may_be_opposites(texts[query], texts[i]))
                continue;
            WordMatch whole = {items[i].whole, items[query].words, SENSE_QUALITY};
            if (items[i].word)
                add_event_word(matches, texts[i], whole.words, SENSE_QUALITY);
            else
                g_array_append_val(matches->matches, whole);
        }
    }
    g_array_sort(matches->matches, compare_names);
}
