#include "text/faithfulness.h"

#include "text/mentions.h"
#include "text/words.h"
#include "util/text.h"

struct SourceFacts {
    char *interface;  /* its name, after text_fold() */
    GArray *mentions; /* of Mention */
    GString *words;   /* the mentions' texts, each after a space */
};

/* A sentence that is being checked. */
typedef struct {
    const SourceFacts *facts;
    const Mention *first, *end;
    bool incomplete;
    const Mention *prefix; /* the last mention if it may go on, or NULL */
} Sentence;

/* Words that models add out of habit, each with the beginnings of the words that bear it out. */
static const struct {
    const char *claims, *evidence;
} claims[] = {
    {"cheapest cheap", "cheap low ascending least sort"},
    {"lowest", "cheap low ascending least"},
    {"expensive", "expensive highest descending"},
    {"highest best top", "high best top rat review star most score popular rank sort descending"},
    {"rated rating ratings", "rat review star score"},
    {"popular", "popular best top most trend"},
    {"newest latest recent", "new latest recent date"},
    {"nearest closest", "near clos distance zip locat store"},
    {"round", "round return"},
    {"way", "way"},
    {"cart basket bag", "cart basket bag add"},
    {"wishlist wish watchlist", "wish watch list save"},
    {"checkout", "check pay"},
    {"sort sorted",
     "sort order ascending descending low high price most best top new rat popular distance date"},
    {"free", "free"},
    {"adult adults", "adult guest travel passenger people"},
    {"today tonight", "today tonight now"},
    {"tomorrow", "tomorrow"},
    {"weekend", "weekend"},
};

SourceFacts *facts_new(const char *source)
{
    SourceFacts *facts = g_new(SourceFacts, 1);
    g_autofree char *interface = g_strndup(source, strcspn(source, ",\n"));
    *facts = (SourceFacts){text_fold(interface), mentions_read(source, true), g_string_new(NULL)};
    for (size_t i = 0; i < facts->mentions->len; i++)
        g_string_append_printf(facts->words, " %s",
                               g_array_index(facts->mentions, Mention, i).text);
    /* Both orders have both words. */
    g_string_replace(facts->words, " high to low", " descending", 0);
    g_string_replace(facts->words, " high low", " descending", 0);
    g_string_replace(facts->words, " low to high", " ascending", 0);
    g_string_replace(facts->words, " low high", " ascending", 0);
    return facts;
}

void facts_free(SourceFacts *facts)
{
    g_free(facts->interface);
    g_array_unref(facts->mentions);
    g_string_free(facts->words, true);
    g_free(facts);
}

static const Mention *first_fact(const SourceFacts *facts)
{
    return &g_array_index(facts->mentions, Mention, 0);
}

static const Mention *facts_end(const SourceFacts *facts)
{
    return first_fact(facts) + facts->mentions->len;
}

static bool is_plural_of(const char *plural, const char *word)
{
    return g_str_has_prefix(plural, word) && g_str_equal(plural + strlen(word), "s");
}

static bool same_text(const Sentence *sentence, const Mention *said, const Mention *fact)
{
    if (said == sentence->prefix && said->spelling && fact->spelling &&
        g_str_has_prefix(fact->spelling, said->spelling))
        return true;
    if (said == sentence->prefix &&
        (g_str_has_prefix(fact->text, said->text) || g_str_equal(said->text, "0")))
        return true;
    return g_str_equal(said->text, fact->text) || is_plural_of(said->text, fact->text) ||
           is_plural_of(fact->text, said->text);
}

static bool has_word(const Sentence *sentence, const Mention *word)
{
    const SourceFacts *facts = sentence->facts;
    for (const Mention *fact = first_fact(facts); fact < facts_end(facts); fact++)
        if (same_text(sentence, word, fact))
            return true;
    return strstr(facts->interface, word->text) != NULL;
}

static bool has_word_starting(const SourceFacts *facts, const char *start)
{
    return strstr(facts->words->str, small_printf(" %s", start).text) != NULL;
}

static bool lacks_evidence(const SourceFacts *facts, const Mention *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(claims); i++) {
        if (!word_in_list(word->text, claims[i].claims))
            continue;
        g_auto(GStrv) stems = g_strsplit(claims[i].evidence, " ", -1);
        for (char **stem = stems; *stem; stem++)
            if (has_word_starting(facts, *stem))
                return false;
        return !has_word_starting(facts, word->text);
    }
    return false;
}

/* Whether nothing, or only one of the marks, parts it from the previous mention. */
static bool is_joined(const Mention *mention, const char *marks)
{
    return !mention->gap || strchr(marks, mention->gap);
}

/* The word that says what a number counts, as in "16GB" and "4 stars", or NULL. */
static const Mention *unit_of(const Mention *number, const Mention *end)
{
    const Mention *next = number + 1;
    return next < end && is_joined(next, " -") && !next->is_number && !next->month &&
                   !is_stop_word(next->text)
               ? next
               : NULL;
}

/* A unit that is part of the value, as in "16GB". A range of times names "pm" only once. */
static const Mention *attached_unit_of(const Mention *number, const Mention *end)
{
    const Mention *unit = unit_of(number, end);
    return unit && !unit->gap && !word_in_list(unit->text, "am pm") ? unit : NULL;
}

/* The other end of the range that `number` starts, as in "8 to 16GB", or NULL. */
static const Mention *range_end_of(const Sentence *sentence, const Mention *number)
{
    const Mention *next = number + 1;
    if (next < sentence->end && next->is_number && next->gap == '-')
        return next;
    bool is_between = number > sentence->first && g_str_equal(number[-1].text, "between");
    return next + 1 < sentence->end && next[1].is_number &&
                   g_str_equal(next->text, is_between ? "and" : "to")
               ? next + 1
               : NULL;
}

static bool counts_something(const Sentence *sentence, const Mention *unit)
{
    const Mention *end = facts_end(sentence->facts);
    for (const Mention *fact = first_fact(sentence->facts); fact < end; fact++)
        if (fact->is_number && unit_of(fact, end) && g_str_equal(unit->text, fact[1].text))
            return true;
    return false;
}

/* Whether the source's number may mean what the sentence's equal number does. */
static bool same_meaning(const Sentence *sentence, const Mention *said, const Mention *fact)
{
    const Mention *end = facts_end(sentence->facts);
    const Mention *fact_unit = unit_of(fact, end);
    if (said->month)
        return fact->month ? fact->month == said->month : !fact->is_money && !fact_unit;
    const Mention *range_end = range_end_of(sentence, said);
    const Mention *carried = range_end ? attached_unit_of(range_end, sentence->end) : NULL;
    if (carried && fact + 1 < end && g_str_equal(fact[1].text, range_end->text))
        return fact[1].gap != '\n'; /* the source has this very range */
    if (carried)
        return !said->is_money && fact_unit && same_text(sentence, carried, fact_unit);
    const Mention *unit = unit_of(said, sentence->end);
    if (unit && fact_unit && same_text(sentence, unit, fact_unit))
        return true;
    if (said->is_money)
        return !fact->month && !attached_unit_of(fact, end);
    if (attached_unit_of(fact, end)) /* which may yet follow, here or at the end of a range */
        return sentence->incomplete && sentence->end - said <= 3;
    if (unit && !unit->gap)
        return !fact_unit && !fact->month && !fact->is_money;
    return !unit || !(fact->month || fact_unit) || !counts_something(sentence, unit);
}

static bool has_number(const Sentence *sentence, const Mention *number)
{
    const SourceFacts *facts = sentence->facts;
    for (const Mention *fact = first_fact(facts); fact < facts_end(facts); fact++)
        if (fact->is_number && same_text(sentence, number, fact) &&
            same_meaning(sentence, number, fact))
            return true;
    return number->spelling && strstr(facts->interface, number->spelling); /* Six Flags */
}

/* The end of the word, code or address that starts at `first`, such as "X12" or "jo@example.com".
 */
static const Mention *code_end(const Mention *first, const Mention *end)
{
    const Mention *next = first + 1;
    while (next < end && is_joined(next, "@._"))
        next++;
    return next;
}

static bool has_code(const Sentence *sentence, const Mention *first, const Mention *end)
{
    const SourceFacts *facts = sentence->facts;
    ptrdiff_t count = end - first;
    for (const Mention *fact = first_fact(facts); facts_end(facts) - fact >= count; fact++) {
        ptrdiff_t same = 0;
        while (same < count && same_text(sentence, first + same, fact + same) &&
               (same == 0 || fact[same].gap != '\n'))
            same++;
        if (same == count &&
            (end - 1 == sentence->prefix || code_end(fact, facts_end(facts)) <= fact + count))
            return true;
    }
    return false;
}

static bool is_supported(const Sentence *sentence, const Mention *first, const Mention *end)
{
    if (first->spelling && first == sentence->prefix && has_word(sentence, first))
        return true; /* "ten" may go on to "Tennessee" */
    if (first->is_number && end - first <= 2 && (end - first == 1 || !first[1].gap))
        return has_number(sentence, first) && (end - first == 1 || has_word(sentence, first + 1));
    if (end - first > 1)
        return has_code(sentence, first, end);
    return (!first->is_name || has_word(sentence, first)) &&
           !lacks_evidence(sentence->facts, first);
}

/* Whether the text ends within a word or number, or may: "1," can go on to "1,200". */
static bool may_go_on(const char *text)
{
    size_t length = strlen(text);
    if (length > 1 && strchr(",.:@_", text[length - 1]))
        length--;
    return length > 0 && (g_ascii_isalnum(text[length - 1]) || (uint8_t)text[length - 1] >= 0x80);
}

size_t facts_count_unsupported(const SourceFacts *facts, const char *text, bool incomplete)
{
    /* A comma and too few digits may be the start of a group of thousands. */
    g_autoptr(GString) joined = g_string_new(text);
    const char *comma = incomplete ? strrchr(text, ',') : NULL;
    if (comma && comma > text && g_ascii_isdigit(comma[-1]) &&
        !comma[1 + strspn(comma + 1, G_CSET_DIGITS)])
        g_string_erase(joined, comma - text, 1);
    g_autoptr(GArray) mentions = mentions_read(joined->str, false);
    const Mention *first = &g_array_index(mentions, Mention, 0);
    const Mention *end = first + mentions->len;
    Sentence sentence = {facts, first, end, incomplete,
                         incomplete && end > first && may_go_on(text) ? end - 1 : NULL};
    size_t unsupported = 0;
    for (const Mention *at = first, *next = NULL; at < end; at = next) {
        next = code_end(at, end);
        unsupported += !is_supported(&sentence, at, next);
    }
    return unsupported;
}
