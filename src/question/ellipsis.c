#include "question/ellipsis.h"

#define ABSENT (CUE(NOT) | CUE(NEVER))
#define STOPS (CUE(LEAVES) | CUE(ABANDONS))

static bool is_conjunction(CueKind connective)
{
    return connective == CUE_NONE || connective == CUE_AND || connective == CUE_COMMA;
}

static bool is_relation(CueKind connective)
{
    return connective >= CUE_FOLLOWED;
}

static void take_cues(Part *part, const Part *empty)
{
    part->cues =
        (part->cues | empty->cues) & ~(part_is_absent(part) && part_is_absent(empty) ? ABSENT : 0);
    if (empty->cues & CUE(REPEATS))
        part->repeats = empty->repeats;
    if (*empty->time.text)
        part->time = empty->time;
}

static void copy_step(Part *part, const Part *source)
{
    part->words = source->words;
    part->step = source->step;
}

/* "left after A", "dropped out before A", "A and then left", "left without A". */
static void resolve_leaving(Part *empty, Part *previous, Part *next, const Part *last)
{
    CueSet stops = empty->cues & STOPS;
    empty->cues &= ~(STOPS | CUE(DIRECTLY) | CUE(LATER));
    if (next && next->connective == CUE_BEFORE) {
        next->connective = CUE_AND;
        next->cues = (next->cues | CUE(NOT)) & ~CUE(DIRECTLY);
    } else if (next && next->connective == CUE_BETWEEN) {
        next->connective = CUE_AND;
        if (next < last)
            next[1].cues |= CUE(NOT);
    } else if (next && next->connective == CUE_AFTER && !next->words && previous) {
        previous->cues |= CUE(LEAVES);
    } else if (next && next->connective == CUE_AFTER) {
        next->connective = CUE_AND;
        next->cues = (next->cues | CUE(LEAVES)) & ~CUE(DIRECTLY);
    } else if (next && part_is_absent(next)) {
        empty->connective = CUE_AND;
    } else if (previous) {
        previous->cues |= stops;
        empty->connective = CUE_AND;
    } else {
        empty->cues |= stops;
    }
}

/* A connective with nothing after it, as in "without searching before", is an adverb. */
static CueSet as_adverb(CueKind connective)
{
    if (connective == CUE_BEFORE)
        return CUE(EARLIER);
    if (connective == CUE_AFTER)
        return CUE(LATER);
    return connective == CUE_BETWEEN ? CUE(IN_BETWEEN) : 0;
}

/* "A before and after B" is A, then B, then A. `empty` is the "before", or else the "after". */
static bool resolve_either_side(Part *empty, const Part *previous, const Part *last)
{
    if (!previous || empty + 2 > last || empty[1].words || empty[1].connective != CUE_AND ||
        !((empty->connective == CUE_BEFORE && empty[2].connective == CUE_AFTER) ||
          (empty->connective == CUE_AFTER && empty[2].connective == CUE_BEFORE)))
        return false;
    copy_step(empty, &empty[2]);
    copy_step(&empty[2], previous);
    empty->connective = empty[2].connective = CUE_THEN;
    return true;
}

/* Gives the empty part's cues to a neighbour. Returns false if it must stay. */
static bool dissolve(Part *empty, Part *previous, Part *next, const Part *last)
{
    if (resolve_either_side(empty, previous, last))
        return false;
    if (empty->cues & STOPS)
        resolve_leaving(empty, previous, next, last);
    bool ends_clause = !next || is_conjunction(next->connective);
    if (previous &&
        ((empty->cues & CUE(AGAIN) && ends_clause) ||
         (part_is_absent(empty) && next && is_relation(next->connective)) ||
         (part_is_absent(empty) && ends_clause && empty->cues & (CUE(REPEATS) | CUE(TIME))))) {
        copy_step(empty, previous);
        return false;
    }
    if (previous && ends_clause &&
        (!next || as_adverb(empty->connective) || empty->cues & (CUE(REPEATS) | CUE(IN_ORDER)))) {
        take_cues(previous, empty);
        previous->cues |=
            as_adverb(empty->connective) | (part_is_absent(empty) ? CUE(UNSUPPORTED) : 0);
        return true;
    }
    if (!next)
        return false;
    take_cues(next, empty);
    if (is_conjunction(next->connective) && empty->connective != CUE_COMMA)
        next->connective = empty->connective;
    next->after_conjunction = empty->after_conjunction ||
                              (is_relation(next->connective) && !is_relation(empty->connective));
    return true;
}

/* "abandoned the cart" is the cart without the goal, and "abandoned the form" just no goal. */
static void resolve_abandoning(GArray *parts, Step goal, WordSet content)
{
    for (size_t i = 0; goal.text && i < parts->len; i++) {
        Part *part = &g_array_index(parts, Part, i);
        if (!(part->cues & CUE(ABANDONS)) || part_is_absent(part))
            continue;
        part->cues &= ~CUE(ABANDONS);
        Part lack = {CUE_AND, .cues = CUE(NOT), AT_LEAST_ONCE, .step = goal};
        if (part->step.text || part->words & content)
            g_array_append_val(parts, lack);
        else
            *part = lack;
    }
}

void parts_resolve_ellipsis(GArray *parts, Step goal, WordSet content)
{
    for (unsigned i = 0; i < parts->len;) {
        Part *part = &g_array_index(parts, Part, i);
        if (!part->words && !part->step.text &&
            dissolve(part, i > 0 ? part - 1 : NULL, i + 1 < parts->len ? part + 1 : NULL,
                     &g_array_index(parts, Part, parts->len - 1)))
            g_array_remove_index(parts, i);
        else
            i++;
    }
    resolve_abandoning(parts, goal, content);
}
