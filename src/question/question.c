#include "question/question.h"

#include "journeys/sequence_pattern.h"
#include "question/ellipsis.h"
#include "question/framing.h"
#include "question/lifecycle.h"
#include "question/pattern_writer.h"
#include "util/text.h"

/* A label that fewer sessions have is more likely a trace's own goal than a common control. */
enum { MIN_SESSIONS_OF_CONTROL = 3 };

/* The cues that a ranking cannot honour. */
#define LOGICAL_CUES                                                                               \
    (CUE(NOT) | CUE(NEVER) | CUE(THEN) | CUE(FOLLOWED) | CUE(BEFORE) | CUE(AFTER) |                \
     CUE(PRECEDED) | CUE(UNTIL) | CUE(DIRECTLY) | CUE(AGAIN) | CUE(IN_A_ROW) | CUE(STARTS) |       \
     CUE(ENDS) | CUE(LEAVES) | CUE(ABANDONS) | CUE(NO_FURTHER))

typedef struct {
    WordMatches matches;
    GStringChunk *strings;
    Framing framing;
    Step goal; /* of the log, such as a purchase */
    GArray *cues, *parts;
    WordSet passed_over;
} Question;

static Part *part_at(const Question *question, size_t number)
{
    return &g_array_index(question->parts, Part, number);
}

/* The step that converts, by the synonyms of "conversion". */
static Step goal_of_log(const NameIndex *index, GStringChunk *strings)
{
    Step step = step_link_text(index, "conversion", strings);
    return step.is_partial ? (Step){0} : step;
}

/* "orders that were never shipped" are sessions with an order. */
static void add_subject(Question *question)
{
    WordSet subject = question->framing.subject;
    if (!subject || question->parts->len == 0 ||
        !(part_is_absent(part_at(question, 0)) || question->framing.subject_has_with))
        return;
    Word *word = &question->matches.words[__builtin_ctzll(subject)];
    word->classes &= ~(unsigned)WORD_PEOPLE;
    Part part = {.repeats = AT_LEAST_ONCE,
                 .words = subject,
                 .step = step_link(&question->matches, subject, 0, question->strings)};
    word->classes |= WORD_PEOPLE;
    if (!part.step.text || part.step.kind != NAME_EVENT || part.step.is_everywhere ||
        part.step.is_partial || g_strcmp0(part.step.text, part_at(question, 0)->step.text) == 0)
        return;
    part_at(question, 0)->connective = MAX(part_at(question, 0)->connective, CUE_AND);
    g_array_prepend_val(question->parts, part);
}

/* "within an hour of arriving" runs from the session's start, unless an action is called so. */
static void link_session_start(Question *question, Part *part)
{
    g_autofree char *text =
        words_text(&question->matches,
                   part->words & ~words_of_class(&question->matches, WORD_FUNCTION | WORD_PEOPLE));
    if (!part->step.text && part->connective == CUE_AFTER && *part->time.text &&
        word_in_list(
            text,
            "start starting started beginning arriving arrival landing opening entering entry"))
        part->step.text = "^";
}

/* The step whose name has the next number, or NULL: step_3 after step_2. */
static const char *numbered_successor(const Question *question, const char *step)
{
    const NameIndex *index = question->matches.index;
    size_t start = strcspn(step, G_CSET_DIGITS);
    char *end = NULL;
    guint64 number = g_ascii_strtoull(step + start, &end, 10);
    g_autofree char *next =
        g_strdup_printf("%.*s%" G_GUINT64_FORMAT "%s", (int)start, step, number + 1, end);
    for (size_t i = 0; step[start] && i < index->names->len; i++) {
        g_autofree char *quoted = pattern_quote(name_at(index, i)->text);
        if (g_str_equal(quoted, next))
            return g_string_chunk_insert(question->strings, next);
    }
    return NULL;
}

/* "never got past step 2" lacks step 3. An unnumbered step must end the session. */
static void resolve_no_further(Question *question, size_t number)
{
    Part *part = part_at(question, number);
    if (!(part->cues & CUE(NO_FURTHER)))
        return;
    const char *next = part->step.text ? numbered_successor(question, part->step.text) : NULL;
    Part lack = {CUE_AND, .cues = CUE(NOT), AT_LEAST_ONCE, .step = {.text = next}};
    if (next)
        g_array_append_val(question->parts, lack);
    else
        part->cues |= CUE(ENDS);
}

/* "A before any B" needs no B: it is an A with none before it. */
static void resolve_before_any(Question *question, size_t number)
{
    Part *part = part_at(question, number);
    if (number == 0 || part->connective != CUE_BEFORE || part->cues || part_is_absent(part - 1) ||
        !words_listed(&question->matches, part->words, "any anyone anybody anything ever"))
        return;
    part->connective = CUE_AFTER;
    part->cues = CUE(NOT);
}

/* "bounced", with nothing else, is a session of one action, apart from one that marks its start. */
static void resolve_bounce(Question *question)
{
    const WordMatches *matches = &question->matches;
    Part *part = question->parts->len == 1 ? part_at(question, 0) : NULL;
    if (!part || part->words ||
        (part->cues & ~(CUE(NOT) | CUE(NEVER) | CUE(DIRECTLY))) != CUE(LEAVES) ||
        !words_listed(matches, ~matches->matched, "bounce bounced"))
        return;
    Step start = step_link_text(matches->index, "\"session start\"", question->strings);
    g_autofree char *chain =
        start.is_everywhere ? g_strdup_printf("^ %s * $", start.text) : g_strdup("^ * $");
    g_autofree char *text =
        part_is_absent(part) ? g_strdup_printf("!(%s)", chain) : g_strdup(chain);
    part->step.text = g_string_chunk_insert(question->strings, text);
    part->cues = 0;
}

/* Cuts the question with the matches that it has so far. Returns the words of the unlinked parts.
 */
static WordSet cut(Question *question)
{
    g_clear_pointer(&question->parts, g_array_unref);
    question->parts = parts_cut(&question->matches, question->cues, question->strings);
    parts_resolve_lifecycles(question->parts, &question->matches, question->strings);
    resolve_bounce(question);
    parts_resolve_ellipsis(question->parts, question->goal,
                           ~words_of_class(&question->matches, WORD_OPTIONAL));
    add_subject(question);
    WordSet unlinked = 0;
    for (size_t i = 0; i < question->parts->len; i++) {
        link_session_start(question, part_at(question, i));
        resolve_no_further(question, i);
        resolve_before_any(question, i);
        unlinked |= part_at(question, i)->step.text ? 0 : part_at(question, i)->words;
    }
    return unlinked;
}

/* Takes the unknown verbs among `words` to say nothing, as in "an appeal was lodged". A verb in the
 * list of synonyms, such as "refunded", names a step of its own. */
static void pass_over_verbs(Question *question, WordSet words)
{
    WordMatches *matches = &question->matches;
    for (size_t i = 0; i < matches->count; i++) {
        Word *word = &matches->words[i];
        bool is_verb = word->classes & WORD_PAST ||
                       (i > 0 && g_str_has_suffix(word->text, "ing") &&
                        word_in_list(matches->words[i - 1].text, "after before without of ever"));
        if (is_verb && word_set_has(words, i) && !(word->classes & (WORD_NEGATIVE | WORD_QUOTED)) &&
            !g_str_has_prefix(word->text, "un") &&
            !english_synonym_sets(matches->index->english, word, 1)) {
            word->classes |= WORD_LIGHT_VERB;
            question->passed_over |= word_range(i, 1);
        }
    }
}

/* Tries ever looser matches for the parts that are still unlinked. */
static WordSet link_parts(Question *question, const QuestionAids *aids)
{
    WordMatches *matches = &question->matches;
    WordSet content = ~words_of_class(matches, WORD_OPTIONAL | WORD_LITERAL) & ~matches->matched;
    WordSet unlinked = cut(question);
    if (matches->index->event_words->len == 0 ||
        (matches->index->has_elements && !question->framing.is_question))
        return unlinked;
    if (unlinked & content && aids->wordnet) {
        word_matches_add_senses(matches, unlinked & content, aids->wordnet);
        unlinked = cut(question);
    }
    if (unlinked & content && aids->compare) {
        word_matches_add_meanings(matches, unlinked & content, aids->compare, aids->data);
        unlinked = cut(question);
    }
    if (unlinked & content) {
        pass_over_verbs(question, unlinked & content);
        unlinked = cut(question);
    }
    return unlinked;
}

/* An intention has words such as "stop" and "next" for other reasons, so only the plainest count
 * there. */
static WordSet logical_words(const Question *question, const Cue *cue)
{
    const char *first = question->matches.words[__builtin_ctzll(cue->words)].text;
    if (word_in_list(first, ", of from as"))
        return 0;
    if (!question->framing.is_question && question->matches.index->has_elements)
        return cue->kind != CUE_WORD &&
                       word_in_list(first, "not never without before after then twice")
                   ? cue->words
                   : 0;
    bool is_quantity = cue->kind == CUE_TIME || (cue->kind == CUE_REPEATS && cue->repeats.follows);
    return (LOGICAL_CUES | CUE(UNSUPPORTED)) >> cue->kind & 1 || is_quantity ? cue->words : 0;
}

/* The cues that a ranking would pass over, each in quotes; or NULL. */
static char *list_logical_cues(const Question *question)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < question->cues->len; i++) {
        WordSet words = logical_words(question, &g_array_index(question->cues, Cue, i));
        Prefixes prefixes = question->framing.prefixes;
        const char *prefix = words & prefixes.repeated ? "re" : "";
        g_autofree char *text = words_text(&question->matches, words);
        g_autofree char *quoted =
            g_strdup_printf("\"%s%s\"", words & prefixes.negated ? "un" : prefix, text);
        if (words && !g_ptr_array_find_with_equal_func(texts, quoted, g_str_equal, NULL))
            g_ptr_array_add(texts, g_steal_pointer(&quoted));
    }
    return texts->len > 0 ? text_list(texts, " and ") : NULL;
}

/* A stated intention, such as "Book a table", may well resemble a label. So a part is taken to name
 * elements only if the text is a question, and either points at them or names a common control. */
static bool is_surely_meant(const Question *question, const Part *part, bool has_logic)
{
    const Step *step = &part->step;
    if (part->words & question->passed_over &&
        (*step->text == '(' || step->has_other_verb ||
         !(part->words & ~words_of_class(&question->matches, WORD_OPTIONAL))))
        return false; /* the verb may be what tells the actions apart */
    if (step->kind == NAME_EVENT)
        return true;
    if (!question->framing.is_question && (!has_logic || step->is_partial))
        return false;
    return step->kind == NAME_OPERATION || step->is_pointed_at || part_is_absent(part) ||
           step->sessions >= MIN_SESSIONS_OF_CONTROL;
}

/* "but did not book" filters a goal's sessions, but "with no stops" describes the goal. */
static bool describes_goal(const Question *question, const Part *part)
{
    if (part->step.kind == NAME_EVENT || part->step.is_pointed_at)
        return false;
    const WordMatches *matches = &question->matches;
    for (size_t i = 0; part_is_absent(part) && i < matches->count; i++) {
        bool is_near = (part->words & word_range(i, MIN(2, matches->count - i))) != 0;
        if (is_near && (word_in_list(matches->words[i].text, "not never") ||
                        (i > 0 && g_str_equal(matches->words[i - 1].text, "without") &&
                         g_str_has_suffix(matches->words[i].text, "ing"))))
            return false;
    }
    return true;
}

/* Unlinks the parts that belong to the goal, and returns their words. Returns 0 if the rest cannot
 * be told from the goal. */
static WordSet separate_goal(Question *question)
{
    WordSet goal = 0;
    for (size_t i = 0; i < question->parts->len; i++) {
        Part *part = part_at(question, i);
        if (part->step.text && !describes_goal(question, part))
            continue;
        if (part->cues & LOGICAL_CUES || part->repeats.follows)
            return 0;
        part->step.text = NULL;
        goal |= part->words;
    }
    return goal;
}

static Reading read_parts(Question *question, const QuestionAids *aids)
{
    WordSet unlinked = link_parts(question, aids);
    g_autofree char *logic = list_logical_cues(question);
    WordSet first_unlinked = 0;
    for (size_t i = question->parts->len; i-- > 0;) {
        Part *part = part_at(question, i);
        if (part->step.text && !is_surely_meant(question, part, logic != NULL)) {
            part->step.text = NULL;
            unlinked |= part->words;
        }
        first_unlinked = part->words && !part->step.text ? part->words : first_unlinked;
    }
    bool may_filter = question->framing.is_question || !question->matches.index->has_elements;
    WordSet goal = unlinked && logic && may_filter ? separate_goal(question) : 0;
    g_auto(PrecedenceGraph) graph = precedence_graph(question->parts);
    WrittenPattern written =
        !unlinked || goal ? pattern_write(&graph, question->matches.index) : (WrittenPattern){0};
    WordSet telling = ~words_of_class(&question->matches, WORD_FUNCTION | WORD_PEOPLE);
    Reading reading = {written.text, .within = written.within};
    if (first_unlinked & telling && may_filter)
        reading.unknown = words_text(&question->matches, first_unlinked & telling);
    if (!written.text && !logic && first_unlinked & question->passed_over &&
        first_unlinked & telling & question->matches.matched) {
        g_autofree char *verbs = words_text(&question->matches, question->passed_over);
        logic = g_strdup_printf("\"%s\"", verbs);
    }
    if (!written.text)
        reading.ignored = g_steal_pointer(&logic);
    else if (goal)
        reading.goal = words_text(&question->matches, goal & telling ? goal & telling : goal);
    else if (question->passed_over)
        reading.passed_over = words_text(&question->matches, question->passed_over);
    return reading;
}

Reading question_read(const NameIndex *index, const char *text, const QuestionAids *aids)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GArray) words = english_words(index->english, text, strings);
    if (words->len == 0 || words->len > MAX_QUESTION_WORDS)
        return (Reading){0};
    Question question = {.strings = strings,
                         .framing = framing_read(index, words, aids->topic, strings),
                         .goal = goal_of_log(index, strings)};
    question.matches = word_matches_find(index, (Word *)(void *)words->data, words->len);
    question.cues = cues_find(&question.matches, question.framing.prefixes);
    Reading reading = read_parts(&question, aids);
    g_array_unref(question.cues);
    g_array_unref(question.parts);
    word_matches_clear(&question.matches);
    return reading;
}

void reading_clear(Reading *reading)
{
    g_free(reading->pattern);
    g_free(reading->within);
    g_free(reading->goal);
    g_free(reading->ignored);
    g_free(reading->unknown);
    g_free(reading->passed_over);
}
