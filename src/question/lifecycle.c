#include "question/lifecycle.h"

#include "util/text.h"

#define STOPS (CUE(LEAVES) | CUE(ABANDONS))
#define FINISHING "finish finished finishing complete completed completing"
#define SUCCEEDING "succeed succeeded successful"

typedef struct {
    GArray *parts;
    const WordMatches *matches;
    GStringChunk *strings;
} Resolver;

static Part *part_at(const Resolver *resolver, size_t number)
{
    return &g_array_index(resolver->parts, Part, number);
}

/* The nearest earlier part that has words, or NULL. */
static Part *part_before(const Resolver *resolver, size_t number)
{
    while (number-- > 0)
        if (part_at(resolver, number)->words)
            return part_at(resolver, number);
    return NULL;
}

/* The words that say which thing a part is about, and not what became of it. */
static WordSet thing_of(const Resolver *resolver, const Part *part)
{
    const WordMatches *matches = resolver->matches;
    WordSet people =
        words_of_class(matches, WORD_PEOPLE) & ~words_of_class(matches, WORD_LIGHT_VERB);
    WordSet outcomes = words_listed(matches, part->words,
                                    "fail failed failure error declined rejected tried attempted");
    WordSet thing =
        part->words & ~(words_of_class(matches, WORD_FUNCTION | WORD_STAGE) | people | outcomes);
    return thing | (thing << 1 & part->words & words_of_class(matches, WORD_PARTICLE));
}

/* The event that is this stage of the thing. */
static Step stage_of(const Resolver *resolver, const char *stage, WordSet thing)
{
    g_autofree char *name = words_text(resolver->matches, thing);
    g_autofree char *text = g_strconcat(stage, " ", name, NULL);
    Step step = step_link_text(resolver->matches->index, text, resolver->strings);
    bool has_both = word_set_has(step.explained, 0) && (!thing || step.explained > 1);
    return has_both ? step : (Step){0};
}

static Part absence_of(Step step)
{
    return (Part){CUE_AND, .cues = CUE(NOT), AT_LEAST_ONCE, .step = step};
}

/* "dropped out of the tutorial", and "did not finish the tutorial" if that is all, are its start
 * without its end. */
static void resolve_unfinished(const Resolver *resolver, Part *part)
{
    const WordMatches *matches = resolver->matches;
    WordSet thing = thing_of(resolver, part);
    bool stops = part->cues & STOPS && !part_is_absent(part) &&
                 !(part->words & words_of_class(matches, WORD_STAGE | WORD_NEGATIVE));
    bool lacks_end = resolver->parts->len == 1 && part->cues == CUE(NOT) &&
                     words_listed(matches, part->words, FINISHING);
    if (part->cues & CUE(ABANDONS) && part_is_absent(part))
        part->cues |= CUE(UNSUPPORTED);
    if (!thing || !(stops || lacks_end))
        return;
    Step start = stage_of(resolver, "started", thing);
    Step end = stage_of(resolver, "completed", thing);
    if (start.text && words_listed(matches, part->words << 1, "ended ends")) {
        part->step = end; /* "the trial ended" is not about the session */
        part->cues &= ~STOPS;
        return;
    }
    if (!start.text && stops && part->cues & CUE(ABANDONS))
        start = part->step;
    if (!start.text || !end.text)
        return;
    part->step = start;
    part->cues &= ~(STOPS | CUE(NOT));
    Part lack = absence_of(end);
    g_array_append_val(resolver->parts, lack);
}

/* "did not complete it", "gave up" and "later succeeded" are about the thing of the part before. */
static void resolve_outcome(const Resolver *resolver, Part *part, const Part *previous)
{
    const WordMatches *matches = resolver->matches;
    WordSet thing = thing_of(resolver, previous);
    bool gives_up = part->cues & (part->connective == CUE_THEN ? CUE(ABANDONS) : STOPS) &&
                    !part_is_absent(part) && !part_is_absent(previous) &&
                    part == part_at(resolver, resolver->parts->len - 1) &&
                    words_listed(matches, previous->words, "start started began begun");
    if (!thing || thing_of(resolver, part) ||
        !(gives_up || words_listed(matches, part->words, FINISHING " " SUCCEEDING)))
        return;
    Step end = stage_of(resolver, "completed", thing);
    if (!end.text && previous->words & ~thing & words_of_class(matches, WORD_NEGATIVE))
        end = step_link(matches, thing, 0, resolver->strings);
    if (!end.text || g_strcmp0(end.text, previous->step.text) == 0)
        return;
    if (gives_up)
        *part = absence_of(end);
    else
        part->step = end;
}

/* "clicked it" is about the thing of the part before. */
static void resolve_pronoun(const Resolver *resolver, Part *part, const Part *previous)
{
    const WordMatches *matches = resolver->matches;
    WordSet verb = part->words & ~words_of_class(matches, WORD_FUNCTION | WORD_PEOPLE);
    WordSet thing = thing_of(resolver, previous) & ~words_of_class(matches, WORD_PAST);
    if (!thing || __builtin_popcountll(verb) != 1 ||
        !words_listed(matches, verb << 1, "it them one"))
        return;
    Step step = stage_of(resolver, matches->words[__builtin_ctzll(verb)].text, thing);
    if (step.text)
        part->step = step;
}

/* "tried to upload but could not" is the upload's failure. A retry after a failure is refused,
 * since no name says which action is an attempt. */
static void resolve_attempt(const Resolver *resolver, Part *part, Part *previous)
{
    const WordMatches *matches = resolver->matches;
    WordSet failures = words_of_class(matches, WORD_NEGATIVE) & (part->words | previous->words);
    if (failures && words_listed(matches, ~matches->matched, "retried"))
        part->cues |= CUE(UNSUPPORTED);
    if (part->connective != CUE_AND || part->cues & ~CUE(NOT) || thing_of(resolver, part) ||
        part_is_absent(previous) || !(part_is_absent(part) || part->words & failures) ||
        !words_listed(matches, previous->words, "tried attempted"))
        return;
    Step failure = stage_of(resolver, "failed", thing_of(resolver, previous));
    if (!failure.text)
        return;
    previous->step = failure;
    if (!part->words || part->words & failures)
        *part = (Part){CUE_AND, .repeats = AT_LEAST_ONCE};
}

/* "could not log in" is a failure to, where the log records one. */
static void resolve_inability(const Resolver *resolver, Part *part)
{
    const WordMatches *matches = resolver->matches;
    WordSet thing = thing_of(resolver, part);
    WordSet modals = words_listed(matches, ~thing, "could unable");
    if (!(part->cues & CUE(NOT)) || !(modals << 2 & thing))
        return;
    Step failure = stage_of(resolver, "failed", thing);
    if (!failure.text)
        return;
    part->step = failure;
    part->cues &= ~CUE(NOT);
}

/* Whether the part can stand for a chain of steps: it is neither repeated nor timed, and nothing
 * follows it directly. An absent chain cannot be in any order. */
static bool can_be_chain(const Resolver *resolver, const Part *part)
{
    const Part *last = part_at(resolver, resolver->parts->len - 1);
    CueKind loosest = part_is_absent(part) ? CUE_COMMA : CUE_THEN;
    for (const Part *other = part; other <= MIN(part + 1, last); other++)
        if (other->connective > loosest || other->cues & ~(CUE(NOT) | CUE(NEVER)) ||
            *other->time.text)
            return false;
    return true;
}

/* Where a log has an act and its failure, such as pay and pay_error, but nothing for its success,
 * "paid successfully" is the act with no failure after it. */
static void resolve_success(const Resolver *resolver, Part *part)
{
    const WordMatches *matches = resolver->matches;
    const char *act = part->step.text;
    if (!act || !words_listed(matches, part->words, "successfully successful"))
        return;
    Step failure = stage_of(resolver, "failed", thing_of(resolver, part));
    g_autofree char *bare_act = g_strdup(act + (*act == '"'));
    g_strdelimit(bare_act, "\"", '\0');
    if (!failure.text || g_str_equal(failure.text, act) || !strcasestr(failure.text, bare_act))
        return;
    if (!can_be_chain(resolver, part)) {
        part->cues |= CUE(UNSUPPORTED);
        return;
    }
    g_autofree char *chain = g_strdup_printf("%s .. !%s", act, failure.text);
    g_autofree char *text =
        part_is_absent(part) ? g_strdup_printf("!(%s)", chain) : g_strdup(chain);
    part->step.text = g_string_chunk_insert(resolver->strings, text);
    part->cues = 0;
}

/* "during the tutorial" is after its start. */
static void resolve_during(const Resolver *resolver, Part *part)
{
    const WordMatches *matches = resolver->matches;
    if (!(words_listed(matches, ~part->words, "during while whilst") << 1 & part->words))
        return;
    Step start = stage_of(resolver, "started", thing_of(resolver, part));
    if (start.text)
        part->step = start;
}

/* "still open" and "open tickets" were never closed. */
static void resolve_open(const Resolver *resolver, Part *part)
{
    const WordMatches *matches = resolver->matches;
    WordSet open =
        words_listed(matches, part->words & ~words_of_class(matches, WORD_QUOTED), "open");
    WordSet copulas =
        words_listed(matches, ~open, "still is are was were remain remains remained stayed left");
    WordSet nouns = words_of_class(matches, WORD_NOUN | WORD_PEOPLE);
    bool is_adjective =
        open & copulas << 1 ||
        (open << 1 & nouns && (open == 1 || part->step.is_everywhere) && !part_is_absent(part));
    if (!is_adjective || matches->index->has_elements)
        return;
    WordSet thing = thing_of(resolver, part) & ~nouns & ~copulas;
    part->step = stage_of(resolver, "closed", thing);
    if (!part->step.text)
        part->step = stage_of(resolver, "resolved", thing);
    part->cues =
        part_is_absent(part) ? part->cues & ~(CUE(NOT) | CUE(NEVER)) : part->cues | CUE(NOT);
}

void parts_resolve_lifecycles(GArray *parts, const WordMatches *matches, GStringChunk *strings)
{
    Resolver resolver = {parts, matches, strings};
    for (size_t i = 0, count = parts->len; i < count; i++) {
        Part *part = part_at(&resolver, i);
        Part *previous = part_before(&resolver, i);
        if (previous) {
            resolve_pronoun(&resolver, part, previous);
            resolve_outcome(&resolver, part, previous);
            resolve_attempt(&resolver, part, previous);
        }
        resolve_inability(&resolver, part);
        resolve_success(&resolver, part);
        resolve_during(&resolver, part);
        resolve_open(&resolver, part);
        resolve_unfinished(&resolver, part); /* last, as it may move the parts */
    }
}
