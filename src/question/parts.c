#include "question/parts.h"

#include "question/linking.h"
#include "util/text.h"

typedef struct {
    const WordMatches *matches;
    GStringChunk *strings;
    GArray *parts;
    WordSet heads;   /* the words that could name a step */
    WordSet context; /* the words of the parts so far */
} Cutter;

/* Some consecutive cues, none of which is a connective. */
typedef struct {
    const Cue *first, *end;
} Stretch;

static WordSet words_in(Stretch stretch)
{
    WordSet words = 0;
    for (const Cue *cue = stretch.first; cue < stretch.end; cue++)
        words |= cue->kind == CUE_WORD ? cue->words : 0;
    return words;
}

/* Adds what the words name to the step and to its alternatives. */
static bool add_link(const WordMatches *matches, WordSet words, WordSet context, Step *step,
                     StringTable *alternatives)
{
    g_auto(Link) link = link_phrase(matches, words, context);
    if (!link.names)
        return false;
    link_add_steps(matches, &link, alternatives);
    step->kind = MAX(step->kind, link.kind);
    step->is_pointed_at |= (words & words_of_class(matches, WORD_POINTING | WORD_QUOTED)) != 0;
    step->is_partial |= link.fit == FIT_PARTIAL;
    step->has_other_verb |= link.has_other_verb;
    step->sessions += link.sessions;
    step->explained |= link.explained;
    for (size_t i = 0; i < link.names->len; i++)
        step->is_everywhere |= name_is_everywhere(
            matches->index, name_at(matches->index, g_array_index(link.names, uint32_t, i)));
    return true;
}

static const char *join_alternatives(const StringTable *alternatives, GStringChunk *strings)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < alternatives->count; i++)
        text_append_item(text, "|", alternatives->items[i]);
    if (alternatives->count > 1)
        g_string_append_c(g_string_prepend_c(text, '('), ')');
    return alternatives->count ? g_string_chunk_insert_const(strings, text->str) : NULL;
}

Step step_link(const WordMatches *matches, WordSet words, WordSet context, GStringChunk *strings)
{
    Step step = {0};
    g_autoptr(StringTable) alternatives = string_table_new();
    add_link(matches, words, context, &step, alternatives);
    step.text = join_alternatives(alternatives, strings);
    return step;
}

Step step_link_text(const NameIndex *index, const char *text, GStringChunk *strings)
{
    g_autoptr(GArray) words = english_words(index->english, text, strings);
    size_t count = MIN(words->len, MAX_QUESTION_WORDS);
    g_auto(WordMatches) matches = word_matches_find(index, (Word *)(void *)words->data, count);
    Step step = step_link(&matches, word_range(0, count), 0, strings);
    return step.kind == NAME_EVENT ? step : (Step){0};
}

/* One alternative of a part: an action, going back to one, or a mark such as @rage. */
static bool add_alternative(const Cutter *cutter, Stretch stretch, WordSet context, Part *part,
                            StringTable *alternatives)
{
    const WordMatches *matches = cutter->matches;
    WordSet words = words_in(stretch);
    WordSet content = words & ~words_of_class(matches, WORD_OPTIONAL);
    for (const Cue *cue = stretch.first; cue < stretch.end; cue++) {
        if (cue->kind == CUE_RAGE || cue->kind == CUE_DEAD) {
            string_table_add(alternatives, cue->kind == CUE_RAGE ? "@rage" : "@dead");
            return !content;
        }
    }
    WordSet back = words_listed(matches, content & ~words_of_class(matches, WORD_LITERAL),
                                "back backwards backtracked return returns returned returning "
                                "revisit revisited navigated navigate");
    bool is_only_back = back && back == content && !words_listed(matches, words, "to");
    bool goes_back = is_only_back && words_listed(matches, words, "went go goes going navigated");
    if (!(words & cutter->heads) || (!(goes_back && matches->index->has_back) &&
                                     add_link(matches, words, context, &part->step, alternatives)))
        return true;
    bool gives_back = words_listed(matches, back, "return returns returned returning") &&
                      !words_listed(matches, words, "to");
    if (back && !gives_back &&
        add_link(matches, words & ~back, context, &part->step, alternatives)) {
        part->cues |= CUE(RETURNS);
        return true;
    }
    is_only_back &= !gives_back || !(words & words_of_class(matches, WORD_NOUN));
    if (is_only_back)
        string_table_add(alternatives, "@back");
    return is_only_back;
}

static void note_cues(const Cutter *cutter, Stretch stretch, Part *part)
{
    bool has_head = false;
    bool has_alternative = false;
    bool is_qualified = false;
    for (const Cue *cue = stretch.first; cue < stretch.end; cue++) {
        bool is_object = has_head && cue->kind == CUE_LEAVES && /* "bought nothing" */
                         cue->words == words_listed(cutter->matches, cue->words, "nothing");
        CueSet kind = is_object ? CUE(NOT) : (CueSet)1 << cue->kind;
        bool negates = (kind & (CUE(NOT) | CUE(NEVER))) != 0;
        has_head |= cue->kind == CUE_WORD && cue->words & cutter->heads;
        has_alternative |= cue->kind == CUE_OR;
        /* "paid twice or appealed" is a choice between whole patterns. */
        if (cue->kind == CUE_OR && is_qualified)
            part->cues |= CUE(UNSUPPORTED);
        is_qualified |= has_head && (cue->kind == CUE_TIME ||
                                     (cue->kind == CUE_REPEATS && cue->repeats.follows));
        if (negates && has_alternative)
            part->cues |= part_is_absent(part) ? 0 : CUE(UNSUPPORTED);
        else if (negates && part_is_absent(part))
            part->cues &= ~(CUE(NOT) | CUE(NEVER));
        else if (cue->kind != CUE_WORD && cue->kind != CUE_OR)
            part->cues |= cue->kind == CUE_FIRST && !has_head && !part_is_absent(part) ? 0 : kind;
        if (cue->kind == CUE_REPEATS)
            part->repeats = cue->repeats;
        if (cue->kind == CUE_TIME)
            part->time = cue->time;
    }
}

static Part part_of(const Cutter *cutter, Stretch stretch)
{
    WordSet words = words_in(stretch);
    Part part = {.repeats = AT_LEAST_ONCE, .words = words & cutter->heads ? words : 0};
    note_cues(cutter, stretch, &part);
    g_autoptr(StringTable) alternatives = string_table_new();
    bool linked = true;
    for (const Cue *first = stretch.first, *end = first; first < stretch.end; first = ++end) {
        while (end < stretch.end && end->kind != CUE_OR)
            end++;
        linked &= add_alternative(cutter, (Stretch){first, end}, cutter->context | words, &part,
                                  alternatives);
    }
    part.step.text = linked ? join_alternatives(alternatives, cutter->strings) : NULL;
    for (const Cue *cue = stretch.first; cue < stretch.end; cue++)
        part.words |= cue->kind == CUE_RAGE || cue->kind == CUE_DEAD ? cue->words : 0;
    return part;
}

/* How strongly the words suggest that a new part starts, where no connective says so. */
typedef enum {
    BREAK_NONE,
    BREAK_AT_VERB, /* "after triage | got antibiotics" */
    BREAK_LIKELY,  /* "admitted patients | released" */
    BREAK_CLEAR,   /* "sent | with no payment", "from start | to confirm" */
} Break;

static bool cue_is_word(const Cutter *cutter, const Cue *cue, const char *list)
{
    return cue->kind == CUE_WORD && words_listed(cutter->matches, cue->words, list);
}

/* Whether `cue` is the "to" of "from A to B", or the "from" of "to B from A". */
static bool turns_route(const Cutter *cutter, const Cue *first, const Cue *cue)
{
    WordSet earlier = words_in((Stretch){first, cue});
    return (cue_is_word(cutter, cue, "to") && words_listed(cutter->matches, earlier, "from")) ||
           (cue_is_word(cutter, cue, "from") && words_listed(cutter->matches, earlier, "to"));
}

static Break break_before(const Cutter *cutter, const Cue *first, const Cue *cue)
{
    const WordMatches *matches = cutter->matches;
    bool is_noun = (cue->words & words_of_class(matches, WORD_NOUN | WORD_PEOPLE)) != 0;
    bool after_noun = (cue[-1].words & words_of_class(matches, WORD_NOUN | WORD_PEOPLE)) != 0;
    const Cue *prefixed = cue - 2 - (after_noun && cue - first > 2);
    if (cue[-1].kind == CUE_OR || cue->kind == CUE_OR)
        return BREAK_NONE;
    if (cue->kind == CUE_NOT || cue->kind == CUE_NEVER || turns_route(cutter, first, cue) ||
        cue_is_word(cutter, cue, "that which who whose where when with they having") ||
        (prefixed >= first && prefixed->kind == CUE_NOT && prefixed->words == prefixed[1].words &&
         !is_noun))
        return BREAK_CLEAR;
    if (cue->kind == CUE_WORD)
        return (after_noun &&
                g_str_has_suffix(matches->words[__builtin_ctzll(cue[-1].words)].text, "s")) ||
                       cue[-1].kind != CUE_WORD
                   ? BREAK_LIKELY
               : cue->words & words_of_class(matches, WORD_PAST) ||
                       cue_is_word(cutter, cue, "was were is had did to")
                   ? BREAK_AT_VERB
                   : BREAK_NONE;
    bool follows_action =
        cue->kind == CUE_REPEATS
            ? cue->repeats.follows
            : cue->kind == CUE_AGAIN || cue->kind == CUE_IN_A_ROW || cue->kind == CUE_FIRST;
    return follows_action ? BREAK_NONE : BREAK_LIKELY;
}

/* The end of the chunk that starts at `chunk`: the first break after a word that could name a step.
 */
static const Cue *chunk_end(const Cutter *cutter, Stretch whole, const Cue *chunk)
{
    const Cue *end = chunk + 1;
    while (end < whole.end && !(words_in((Stretch){chunk, end}) & cutter->heads &&
                                break_before(cutter, whole.first, end) != BREAK_NONE))
        end++;
    return end;
}

/* A light word that fits only a part of a name, as "received" does, is not a step by itself. */
static bool stands_alone(const Cutter *cutter, const Part *part)
{
    return part->step.text && (!part->step.is_partial ||
                               part->words & ~words_of_class(cutter->matches, WORD_OPTIONAL));
}

static bool are_two_parts(const Cutter *cutter, Stretch left, Stretch right, Break strength)
{
    Part first = part_of(cutter, left);
    Cutter ahead = *cutter;
    ahead.context |= first.words;
    Part second = part_of(&ahead, right);
    Step joined = part_of(cutter, (Stretch){left.first, right.end}).step;
    bool both_stand = stands_alone(cutter, &first) && stands_alone(cutter, &second);
    if (joined.text) {
        WordSet apart = first.step.explained | second.step.explained;
        return both_stand && strength == BREAK_CLEAR && apart & cutter->heads & ~joined.explained;
    }
    if (strength == BREAK_AT_VERB)
        return both_stand && !first.step.is_partial && !second.step.is_partial;
    return both_stand || (part_is_absent(&second) && stands_alone(cutter, &second));
}

static void add_part(Cutter *cutter, Stretch stretch, CueKind connective)
{
    Part part = part_of(cutter, stretch);
    part.connective = connective;
    cutter->context |= part.words;
    g_array_append_val(cutter->parts, part);
}

/* Goes through the stretch's chunks, and joins each to the one before unless they are two parts. */
static void cut_stretch(Cutter *cutter, Stretch whole, CueKind connective)
{
    Stretch left = {whole.first,
                    whole.first < whole.end ? chunk_end(cutter, whole, whole.first) : whole.end};
    while (left.end < whole.end) {
        Stretch right = {left.end, chunk_end(cutter, whole, left.end)};
        const Cue *turn = right.first;
        while (turn + 1 < right.end && !turns_route(cutter, whole.first, turn))
            turn++;
        bool is_route = turns_route(cutter, whole.first, turn);
        Break strength = is_route ? BREAK_CLEAR : break_before(cutter, whole.first, right.first);
        Stretch clause = right;
        while (clause.end < whole.end &&
               break_before(cutter, whole.first, clause.end) != BREAK_CLEAR)
            clause.end++;
        if (!are_two_parts(cutter, left, right, strength) &&
            !are_two_parts(cutter, left, clause, strength)) {
            left.end = right.end;
            continue;
        }
        add_part(cutter, left, connective);
        connective = CUE_AND;
        if (is_route)
            connective = cue_is_word(cutter, turn, "to") ? CUE_FOLLOWED : CUE_AFTER;
        left = right;
    }
    add_part(cutter, left, connective);
}

/* In "not directly followed by" and "an hour after", the cues before the connective are about the
 * part after it. Returns where those start. */
static const Cue *start_of_lead_in(const Cutter *cutter, Stretch stretch, CueKind connective)
{
    CueSet moving = CUE(DIRECTLY) | CUE(TIME);
    if (connective == CUE_FOLLOWED || connective == CUE_PRECEDED)
        moving |= CUE(NOT) | CUE(NEVER) | CUE(LATER);
    else if (connective == CUE_AFTER)
        moving |= CUE(ONLY);
    else if (connective != CUE_BEFORE)
        return stretch.end;
    const Cue *start = stretch.end;
    while (start > stretch.first &&
           (moving >> start[-1].kind & 1 ||
            (start[-1].kind == CUE_WORD && !(start[-1].words & cutter->heads))))
        start--;
    while (start < stretch.end && start->kind == CUE_WORD)
        start++;
    return start;
}

/* Whether the stretch follows "and" and has no verb of its own, as in "got A and B". */
static bool shares_verb(const Cutter *cutter, Stretch stretch)
{
    WordSet words = words_in(stretch);
    return words_listed(cutter->matches, stretch.first[-1].words, "and") &&
           !(words & words_of_class(cutter->matches, WORD_PAST)) &&
           !words_listed(cutter->matches, words, "was were had did has have is are");
}

GArray *parts_cut(const WordMatches *matches, const GArray *cues, GStringChunk *strings)
{
    WordSet idle =
        words_of_class(matches, WORD_FUNCTION) |
        (words_of_class(matches, WORD_PEOPLE) & ~words_of_class(matches, WORD_LIGHT_VERB)) |
        words_listed(matches, ~matches->matched, "time wait waited spent elapsed passed");
    Cutter cutter = {matches, strings, g_array_new(false, false, sizeof(Part)),
                     ~idle | words_of_class(matches, WORD_QUOTED), 0};
    const Cue *all = (const Cue *)(void *)cues->data;
    CueKind connective = CUE_NONE;
    Stretch lead_in = {all, all};
    for (size_t first = 0, end = 0; all && first <= cues->len; first = ++end) {
        while (end < cues->len && !cue_is_connective(all[end].kind))
            end++;
        CueKind next = end < cues->len ? all[end].kind : CUE_NONE;
        Stretch stretch = {all + first,
                           start_of_lead_in(&cutter, (Stretch){all + first, all + end}, next)};
        size_t number = cutter.parts->len;
        cut_stretch(&cutter, stretch, connective);
        note_cues(&cutter, lead_in, &g_array_index(cutter.parts, Part, number));
        g_array_index(cutter.parts, Part, number).shares_verb =
            connective == CUE_AND && shares_verb(&cutter, stretch);
        lead_in = (Stretch){stretch.end, all + end};
        connective = next;
    }
    return cutter.parts;
}
