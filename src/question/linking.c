#include "question/linking.h"

#include "journeys/sequence_pattern.h"
#include "util/pattern.h"
#include "util/text.h"

/* A name's score is the sum of its matches' qualities, each times its word's weight, less a cost
 * for what the phrase leaves unsaid. */
#define LIGHT_WEIGHT 0.4F
#define FUNCTION_WEIGHT 0.07F
#define CONTEXT_BONUS 0.06F
#define PRELIMINARY_COST 0.3F
#define EARLY_COST 0.2F
#define ELEMENT_COST 0.1F
#define FAMILY_SPREAD 0.045F /* names this near to the best are meant too */
#define SAME_SCORE 0.01F
#define RESTATING_QUALITY 0.7F /* which leaves out mere likeness in meaning */
#define QUALITY_SPREAD 0.12F   /* if they match the phrase about as literally */

static const float fit_costs[] = {[FIT_BUT_MINOR_WORDS] = 0.05F, [FIT_PARTIAL] = 0.17F};

enum { MAX_LISTED_LABELS = 4 };

/* A phrase's words, by the part that they play. */
typedef struct {
    WordSet all, context;
    WordSet required; /* a name must have these */
    WordSet function;
    WordSet pointing; /* these name an element's operation, and are not in its label */
    WordSet heads;    /* a name must have one of these */
    WordSet acts;     /* content words that are verbs: "paid", "did not pay" */
    bool is_literal;  /* quoted, or after a verb such as "clicked" */
    bool has_content, has_quotes;
    bool is_place; /* "at payment", "the payment page" */
} Phrase;

typedef struct {
    uint32_t name;
    float score, quality; /* with and without the costs */
    NameFit fit;
    WordSet explained;
    bool names_operation, has_other_verb;
} Candidate;

static WordSet find_verbs(const WordMatches *matches)
{
    return words_of_class(matches, WORD_PAST) |
           words_listed(matches, words_of_class(matches, WORD_FUNCTION | WORD_FRAME), "not never")
               << 1 |
           words_listed(matches, matches->matched, "pay paying buy buying");
}

static Phrase describe_phrase(const WordMatches *matches, WordSet words, WordSet context)
{
    WordSet function = words & words_of_class(matches, WORD_FUNCTION);
    WordSet content = words & ~words_of_class(matches, WORD_OPTIONAL);
    WordSet quoted = words & words_of_class(matches, WORD_QUOTED);
    WordSet people = words_of_class(matches, WORD_PEOPLE);
    WordSet verbs = words_of_class(matches, WORD_LIGHT_VERB);
    WordSet nouns = words & words_of_class(matches, WORD_NOUN) & ~people;
    return (Phrase){
        words,
        context & ~words & ~words_of_class(matches, WORD_FUNCTION | WORD_PEOPLE),
        quoted | (content ? content : nouns),
        function,
        words & words_of_class(matches, WORD_POINTING) & ~quoted,
        quoted | (words & ~function & ~(people & ~verbs)),
        content & find_verbs(matches),
        quoted || (words & words_of_class(matches, WORD_PAST) ? words : words | context) &
                      words_of_class(matches, WORD_POINTING),
        content != 0,
        quoted != 0,
        words_listed(matches, words, "at reach reached reaching page step screen stage") != 0};
}

static NameFit fit_of(const NameIndex *index, const Name *name, NameWords covered)
{
    NameFit fit = FIT_WHOLE;
    bool says_negative = false;
    for (size_t i = 0; i < name->word_count; i++)
        says_negative |= word_set_has(covered, i) && name->words[i].classes & WORD_NEGATIVE &&
                         !word_in_list(name->words[i].text,
                                       "refund cancellation removal"); /* which may be rejected */
    for (size_t i = 0; i < name->word_count; i++) {
        const Word *word = &name->words[i];
        if (word_set_has(covered | name->operation, i))
            continue;
        if (word->classes & WORD_NEGATIVE && !says_negative)
            fit = FIT_OPPOSITE;
        else if (word->classes & (WORD_MINOR | WORD_FUNCTION) || g_ascii_isdigit(*word->text) ||
                 (i == 0 && !word->text[1]) ||
                 string_table_find(index->case_nouns, word->stem) != NO_STRING)
            fit = MAX(fit, FIT_BUT_MINOR_WORDS);
        else
            fit = MAX(fit, FIT_PARTIAL);
    }
    return fit;
}

/* Whether the phrase and the name each have a word of their own for the stage or for the thing:
 * "completed the checkout" is not checkout_started, nor "deleted a file" project_deleted. */
static bool conflicts(const WordMatches *matches, const Name *name, NameWords covered,
                      WordSet unexplained)
{
    unexplained &= ~words_of_class(matches, WORD_PEOPLE);
    for (size_t i = 0; i < name->word_count; i++) {
        const Word *word = &name->words[i];
        if (!word_set_has(covered | name->operation, i) &&
            string_table_find(matches->index->case_nouns, word->stem) == NO_STRING &&
            unexplained & words_of_class(matches, word->classes & (WORD_STAGE | WORD_NOUN)))
            return true;
    }
    return false;
}

/* The cost of the words that the phrase lacks, and by which the name only leads up to the act:
 * "info" in add_payment_info, or for a verb such as "paid", "page" in payment_page. */
static float preliminary_cost(const Name *name, NameWords covered, bool is_act)
{
    bool is_preliminary = false;
    bool is_early = false;
    for (size_t i = 0; name->kind == NAME_EVENT && i < name->word_count; i++) {
        if (word_set_has(covered, i))
            continue;
        is_preliminary |= (name->words[i].classes & WORD_PRELIMINARY) != 0;
        is_early |= word_in_list(name->words[i].stem,
                                 is_act ? "step view page screen start begin" : "step");
    }
    return (is_preliminary ? PRELIMINARY_COST : 0) + (is_early ? EARLY_COST : 0);
}

/* "shipped" is not add_shipping_info, even in a log with no other shipping. */
static bool only_gives_details(const Name *name, NameWords covered)
{
    for (size_t i = 1; name->kind == NAME_EVENT && i < name->word_count; i++)
        if (!word_set_has(covered, i) && word_set_has(covered, i - 1) &&
            word_in_list(name->words[i].text, "info information details method address"))
            return true;
    return false;
}

static bool has_other_verb(const Name *name, NameWords covered)
{
    for (size_t i = 0; i < name->word_count; i++)
        if (!word_set_has(covered, i) && name->words[i].classes & (WORD_PAST | WORD_STAGE))
            return true;
    return false;
}

static float weight_of(const Phrase *phrase, size_t word)
{
    if (word_set_has(phrase->required, word))
        return 1;
    if (word_set_has(phrase->function, word))
        return FUNCTION_WEIGHT;
    return phrase->has_content || !word_set_has(phrase->heads, word) ? LIGHT_WEIGHT : 1;
}

/* Takes the matches greedily, the best first, so that each word on either side serves once. */
static NameWords align(const Phrase *phrase, const Name *name, const WordMatch *first,
                       const WordMatch *end, Candidate *candidate)
{
    NameWords covered = 0;
    for (;;) {
        const WordMatch *best = NULL;
        float best_gain = 0;
        for (const WordMatch *match = first; match < end; match++) {
            if (match->words & (~phrase->all | candidate->explained) ||
                match->part.words & covered ||
                (name->operation && !(match->words & ~phrase->pointing) &&
                 match->part.words & ~name->operation))
                continue;
            float gain = 0;
            for (WordSet rest = match->words; rest; rest &= rest - 1)
                gain += match->quality * weight_of(phrase, (size_t)__builtin_ctzll(rest));
            if (gain > best_gain ||
                (gain == best_gain && best && match->part.words < best->part.words)) {
                best_gain = gain;
                best = match;
            }
        }
        if (!best)
            return covered;
        candidate->quality += best_gain;
        candidate->explained |= best->words;
        covered |= best->part.words;
    }
}

/* The words of a name that the phrase's heads have. A head that says the same as another, as in
 * "discharged by a release", counts as explained too. */
static NameWords add_restatements(const Phrase *phrase, const WordMatch *first,
                                  const WordMatch *end, Candidate *candidate)
{
    NameWords by_heads = 0;
    for (const WordMatch *match = first; match < end; match++) {
        if (match->words & ~phrase->all || !(match->words & phrase->heads))
            continue;
        by_heads |= match->part.words;
        if (!phrase->has_quotes && match->quality >= RESTATING_QUALITY)
            candidate->explained |= match->words & phrase->required;
    }
    return by_heads;
}

/* Scores the name that all these matches are in. Returns false if the phrase cannot mean it. */
static bool score_name(const WordMatches *matches, const Phrase *phrase, const WordMatch *first,
                       const WordMatch *end, Candidate *candidate)
{
    const Name *name = name_at(matches->index, first->part.name);
    *candidate = (Candidate){.name = first->part.name};
    NameWords covered = align(phrase, name, first, end, candidate);
    NameWords by_heads = add_restatements(phrase, first, end, candidate);
    WordSet unexplained = phrase->all & ~candidate->explained;
    if (unexplained & phrase->required || !(candidate->explained & phrase->heads) ||
        !(covered & by_heads & ~name->operation) || conflicts(matches, name, covered, unexplained))
        return false;
    candidate->fit = fit_of(matches->index, name, covered);
    candidate->names_operation = (covered & name->operation) != 0;
    WordSet verbs = words_of_class(matches, WORD_LIGHT_VERB);
    WordSet missed =
        unexplained & phrase->heads & (candidate->explained & verbs ? ~verbs : ~(WordSet)0);
    if (candidate->fit == FIT_OPPOSITE ||
        (!phrase->has_content && candidate->fit == FIT_PARTIAL &&
         (missed || (name->kind == NAME_ELEMENT && !phrase->has_quotes))))
        return false;
    candidate->score = candidate->quality - fit_costs[candidate->fit] -
                       (name->kind == NAME_ELEMENT ? ELEMENT_COST : 0);
    bool is_act = (candidate->explained & phrase->acts) != 0;
    if (is_act && only_gives_details(name, covered))
        return false;
    if (!phrase->is_place || is_act)
        candidate->score -= preliminary_cost(name, covered, is_act);
    candidate->has_other_verb = candidate->fit == FIT_PARTIAL && has_other_verb(name, covered);
    NameWords implied = covered;
    for (const WordMatch *match = first; match < end && name->kind == NAME_EVENT; match++)
        implied |= match->words & ~phrase->context ? 0 : match->part.words;
    if (candidate->fit == FIT_PARTIAL && implied != covered) {
        candidate->score += CONTEXT_BONUS;
        candidate->fit = MAX(fit_of(matches->index, name, implied), FIT_BUT_MINOR_WORDS);
    }
    return true;
}

static GArray *find_candidates(const WordMatches *matches, const Phrase *phrase)
{
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    bool is_goal = (phrase->all & words_of_class(matches, WORD_GOAL)) != 0;
    const WordMatch *all = (const WordMatch *)(void *)matches->matches->data;
    for (size_t first = 0, end = 0; first < matches->matches->len; first = end) {
        WordSet found = 0;
        for (; end < matches->matches->len && all[end].part.name == all[first].part.name; end++)
            found |= all[end].words;
        bool is_event = name_at(matches->index, all[first].part.name)->kind == NAME_EVENT;
        Candidate candidate;
        if (!(phrase->required & ~found) && found & phrase->heads && (is_event || !is_goal) &&
            score_name(matches, phrase, all + first, all + end, &candidate))
            g_array_append_val(candidates, candidate);
    }
    return candidates;
}

/* "clicked Book" means that label, and "booked" every label with that word. */
static bool is_as_good(const Phrase *phrase, NameKind kind, const Candidate *candidate,
                       const Candidate *best)
{
    if (candidate->quality < best->quality - QUALITY_SPREAD)
        return false;
    if (kind != NAME_ELEMENT)
        return candidate->score >= best->score - FAMILY_SPREAD;
    return !phrase->is_literal || candidate->score >= best->score - SAME_SCORE;
}

Link link_phrase(const WordMatches *matches, WordSet words, WordSet context)
{
    Phrase phrase = describe_phrase(matches, words, context);
    g_autoptr(GArray) candidates = find_candidates(matches, &phrase);
    if (candidates->len == 0)
        return (Link){0};
    const Candidate *items = (const Candidate *)(void *)candidates->data;
    const Candidate *best = items;
    for (size_t i = 1; i < candidates->len; i++)
        best = items[i].score > best->score ? &items[i] : best;
    Link link = {g_array_new(false, false, sizeof(uint32_t)),
                 name_at(matches->index, best->name)->kind,
                 best->fit,
                 best->explained,
                 best->names_operation,
                 best->has_other_verb,
                 0};
    for (size_t i = 0; i < candidates->len; i++) {
        const Name *name = name_at(matches->index, items[i].name);
        if (name->kind != link.kind || !is_as_good(&phrase, link.kind, &items[i], best))
            continue;
        g_array_append_val(link.names, items[i].name);
        link.sessions += name->sessions;
    }
    return link;
}

void link_clear(Link *link)
{
    g_clear_pointer(&link->names, g_array_unref);
}

/* The longest start that a word of the question shares with its stem: "filter", or "appl". */
static void append_word_start(GString *expression, const Word *word)
{
    size_t length = 0;
    while (g_ascii_isalnum(word->text[length]) && word->text[length] == word->stem[length])
        length++;
    text_append_item(expression, ".*", "\\b");
    g_string_append_len(expression, word->text, (gssize)length);
}

/* A regular expression for the labels that have the link's words, and the link's labels that it
 * misses. Returns false if it would take in more than a few labels that are not the link's. */
static bool add_expression(const WordMatches *matches, const Link *link, StringTable *steps)
{
    g_autoptr(GString) expression = g_string_new(NULL);
    for (size_t i = 0; i < matches->count; i++)
        if (word_set_has(link->explained, i) && !(matches->words[i].classes & WORD_FUNCTION))
            append_word_start(expression, &matches->words[i]);
    g_autoptr(Pattern) regex = pattern_new(expression->str, CASE_IGNORED, NULL);
    g_autoptr(GPtrArray) missed = g_ptr_array_new_with_free_func(g_free);
    size_t others = 0;
    for (uint32_t number = 0, next = 0; regex && number < matches->index->names->len; number++) {
        const Name *name = name_at(matches->index, number);
        bool is_linked =
            next < link->names->len && g_array_index(link->names, uint32_t, next) == number;
        bool fits = pattern_matches(regex, name->text);
        next += is_linked;
        others += fits && !is_linked;
        if (is_linked && !fits)
            g_ptr_array_add(missed,
                            pattern_quote(link->names_operation ? name->text : name->label));
    }
    if (!regex || 3 * others > link->names->len || 2 * missed->len > link->names->len)
        return false;
    g_string_append_c(g_string_prepend_c(expression, '/'), '/');
    string_table_add(steps, expression->str);
    for (size_t i = 0; i < missed->len; i++)
        string_table_add(steps, missed->pdata[i]);
    return true;
}

void link_add_steps(const WordMatches *matches, const Link *link, StringTable *steps)
{
    if (link->kind == NAME_ELEMENT && link->names->len > MAX_LISTED_LABELS &&
        add_expression(matches, link, steps))
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < link->names->len; i++) {
        const Name *name = name_at(matches->index, g_array_index(link->names, uint32_t, i));
        g_ptr_array_add(
            names, pattern_quote(name->label && !link->names_operation ? name->label : name->text));
    }
    g_ptr_array_sort(names, text_compare);
    for (size_t i = 0; i < names->len; i++)
        string_table_add(steps, names->pdata[i]);
}
