/* Positions run from 0, the session's start, through its steps to length + 1, its end. An array of
 * "starts" holds, by position, the latest first position of a partial match; 0 if there is none. */
#include "journeys/pattern_matcher.h"

#define NO_EVENT_YET UINT32_MAX /* the start of a partial match that holds only "^" */

/* The positions from `first` up to, but not including, `end`. */
typedef struct {
    uint32_t first, end;
} Window;

struct PatternMatcher {
    const SequencePattern *pattern;
    const ActionLog *log;
    int64_t within_us;
    GPtrArray *terms; /* of BoundTerm */
    GPtrArray *spans; /* for each term, a GArray of StepSpan: its occurrences in the variant */
    const Variant *variant;
    bool uses_times; /* `times` holds those of one member */
    /* The rest are indexed by position. */
    size_t room;
    int64_t *times;
    Window *windows;
    uint32_t *ends;     /* the starts of the partial matches that end at each position */
    uint32_t *entries;  /* the starts of those that a step at each position could continue */
    uint32_t *combined; /* the earliest, over the chains, of the latest start so far */
    uint32_t *scratch;
};

PatternMatcher *pattern_matcher_new(const SequencePattern *pattern, const ActionLog *log,
                                    int64_t within_us, GError **error)
{
    g_autoptr(PatternMatcher) matcher = g_new(PatternMatcher, 1);
    *matcher = (PatternMatcher){
        pattern, log, within_us, g_ptr_array_new_with_free_func((GDestroyNotify)bound_term_free),
        .spans = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    for (int i = 0; i < (int)pattern->terms->len; i++) {
        BoundTerm *term = term_bind(pattern, i, log, error);
        if (!term)
            return NULL;
        g_ptr_array_add(matcher->terms, term);
        g_ptr_array_add(matcher->spans, g_array_new(false, false, sizeof(StepSpan)));
    }
    if (log->has_times || (!pattern->is_timed && within_us == NO_LIMIT))
        return g_steal_pointer(&matcher);
    fail_as(error, ERROR_NO_DATA, "the events have no times, so no limit on time can be checked");
    return NULL;
}

static void free_arrays(PatternMatcher *matcher)
{
    g_free(matcher->times);
    g_free(matcher->windows);
    g_free(matcher->ends);
    g_free(matcher->entries);
    g_free(matcher->combined);
    g_free(matcher->scratch);
}

void pattern_matcher_free(PatternMatcher *matcher)
{
    free_arrays(matcher);
    g_ptr_array_unref(matcher->terms);
    g_ptr_array_unref(matcher->spans);
    g_free(matcher);
}

const SequencePattern *pattern_matcher_pattern(const PatternMatcher *matcher)
{
    return matcher->pattern;
}

const BoundTerm *pattern_matcher_term(const PatternMatcher *matcher, int term)
{
    return matcher->terms->pdata[term];
}

void pattern_matcher_set_variant(PatternMatcher *matcher, const Variant *variant)
{
    matcher->variant = variant;
    for (size_t i = 0; i < matcher->terms->len; i++)
        term_find(matcher->terms->pdata[i], matcher->log, variant, matcher->spans->pdata[i]);
    if (variant->length + 3 <= matcher->room)
        return;
    free_arrays(matcher);
    size_t room = matcher->room = MAX(2 * matcher->room, variant->length + 3);
    matcher->times = g_new0(int64_t, room);
    matcher->windows = g_new0(Window, room);
    matcher->ends = g_new0(uint32_t, room);
    matcher->entries = g_new0(uint32_t, room);
    matcher->combined = g_new0(uint32_t, room);
    matcher->scratch = g_new0(uint32_t, room);
}

/* The session starts at its first step, and ends at its last. */
static void set_member(PatternMatcher *matcher, uint32_t member)
{
    matcher->uses_times = member != ANY_MEMBER;
    if (!matcher->uses_times)
        return;
    uint32_t length = matcher->variant->length;
    for (uint32_t position = 1; position <= length; position++)
        matcher->times[position] = variant_times(matcher->variant, position)[member];
    matcher->times[0] = length ? matcher->times[1] : NO_TIME;
    matcher->times[length + 1] = matcher->times[length];
}

typedef struct {
    const StepSpan *items;
    size_t count;
} Spans;

static Spans spans_of(const PatternMatcher *matcher, int term)
{
    const GArray *spans = term >= 0 ? matcher->spans->pdata[term] : NULL;
    return spans ? (Spans){(const StepSpan *)(void *)spans->data, spans->len} : (Spans){0};
}

/* The steps that "directly" cannot pass over between two terms. */
static StepKinds barriers_between(const PatternMatcher *matcher, int a, int b)
{
    return 1U << CHANNEL_ACTIONS | (a >= 0 ? pattern_matcher_term(matcher, a)->kinds : 0) |
           (b >= 0 ? pattern_matcher_term(matcher, b)->kinds : 0);
}

static inline int64_t time_between(const PatternMatcher *matcher, uint32_t from, uint32_t to)
{
    return (int64_t)MIN((uint64_t)matcher->times[to] - (uint64_t)matcher->times[from], INT64_MAX);
}

/* Sets each position's window: the positions that lie at the gap before it. Both ends of the
 * windows only rise, which is what keeps every use of them linear. */
static void fill_windows(PatternMatcher *matcher, Gap gap, StepKinds barriers, int forbidden)
{
    Spans between = spans_of(matcher, forbidden);
    bool is_timed = gap_is_timed(gap);
    Window window = {0};
    for (uint32_t position = 1, passed = 0; position <= matcher->variant->length + 1; position++) {
        if (gap.direct && position > 1 &&
            step_kinds(variant_step(matcher->log, matcher->variant, position - 1)) & barriers)
            window.first = position - 1;
        for (; passed < between.count && between.items[passed].last < position; passed++)
            window.first = MAX(window.first, between.items[passed].first);
        if (!is_timed) {
            window.end = position;
        } else if (matcher->times[position] == NO_TIME) {
            window.first = position;
        } else {
            while (window.first < position &&
                   time_between(matcher, window.first, position) > gap.max_us)
                window.first++;
            while (window.end < position &&
                   time_between(matcher, window.end, position) >= gap.min_us)
                window.end++;
        }
        matcher->windows[position] = window;
    }
}

/* Sets `entries` to the maximum of `ends` in each window, through a queue of falling values. */
static void slide_windows(PatternMatcher *matcher)
{
    uint32_t *queue = matcher->scratch;
    const uint32_t *ends = matcher->ends;
    for (uint32_t position = 1, next = 0, head = 0, tail = 0;
         position <= matcher->variant->length + 1; position++) {
        Window window = matcher->windows[position];
        for (; next < window.end; next++) {
            while (tail > head && ends[queue[tail - 1]] <= ends[next])
                tail--;
            queue[tail++] = next;
        }
        while (head < tail && queue[head] < window.first)
            head++;
        matcher->entries[position] = head < tail ? ends[queue[head]] : 0;
    }
}

/* Clears the entries that have the absent term in their window. */
static void exclude_before(PatternMatcher *matcher, Spans absent)
{
    for (uint32_t position = 1, next = 0; position <= matcher->variant->length + 1; position++) {
        Window window = matcher->windows[position];
        while (next < absent.count && absent.items[next].last < window.first)
            next++;
        if (next < absent.count && absent.items[next].last < window.end)
            matcher->entries[position] = 0;
    }
}

/* Clears the ends that lie in the window of some occurrence of the absent term. */
static void exclude_after(PatternMatcher *matcher, Spans absent)
{
    uint32_t length = matcher->variant->length;
    uint32_t *occurs = memset(matcher->scratch, 0, (length + 1) * sizeof *occurs);
    for (size_t i = 0; i < absent.count; i++)
        occurs[absent.items[i].first] = true;
    for (uint32_t position = 1, cleared = 0; position <= length; position++) {
        if (!occurs[position])
            continue;
        Window window = matcher->windows[position];
        for (cleared = MAX(cleared, window.first); cleared < window.end; cleared++)
            matcher->ends[cleared] = 0;
    }
}

/* Applies those of the chain's absences, from `*next` on, that lie on this side of the step. */
static void exclude(PatternMatcher *matcher, const Chain *chain, size_t *next, size_t step,
                    bool before)
{
    for (; *next < chain->absences->len; ++*next) {
        const Absence *absence = &g_array_index(chain->absences, Absence, *next);
        if (absence->step != step || absence->before != before)
            return;
        int term = g_array_index(chain->steps, ChainStep, step).term;
        fill_windows(matcher, absence->gap, barriers_between(matcher, term, absence->term),
                     NO_TERM);
        (before ? exclude_before : exclude_after)(matcher, spans_of(matcher, absence->term));
    }
}

/* Extends the partial matches by the chain's step number `index`. Returns whether any may be left.
 */
static bool advance(PatternMatcher *matcher, const Chain *chain, size_t index, size_t *next_absence)
{
    const ChainStep *step = &g_array_index(chain->steps, ChainStep, index);
    uint32_t end = matcher->variant->length + 1;
    Spans spans = spans_of(matcher, step->term);
    if (step->term >= 0 && spans.count == 0)
        return false;
    if (index == 0) {
        memset(matcher->entries, UINT8_MAX, (end + 1) * sizeof *matcher->entries);
    } else {
        fill_windows(matcher, step->gap, barriers_between(matcher, step[-1].term, step->term),
                     step->forbidden);
        slide_windows(matcher);
    }
    Window last_window = matcher->windows[end];
    exclude(matcher, chain, next_absence, index, true);
    if (step->term == TERM_END && index > 0) { /* the matches still end at their last event */
        for (uint32_t position = 0; position < end; position++)
            matcher->ends[position] *= position >= last_window.first && position < last_window.end;
        return matcher->entries[end] > 0;
    }
    memset(matcher->ends, 0, (end + 1) * sizeof *matcher->ends);
    bool any = step->term == TERM_START || (step->term == TERM_END && matcher->entries[end] > 0);
    matcher->ends[0] = any ? NO_EVENT_YET : 0;
    for (const StepSpan *span = spans.items; span && span < spans.items + spans.count; span++) {
        uint32_t start = MIN(matcher->entries[span->first], span->first);
        matcher->ends[span->last] = MAX(matcher->ends[span->last], start);
        any |= start > 0;
    }
    exclude(matcher, chain, next_absence, index, false);
    return any;
}

static bool run_chain(PatternMatcher *matcher, const Chain *chain)
{
    size_t next_absence = 0;
    for (size_t i = 0; i < chain->steps->len; i++)
        if (!advance(matcher, chain, i, &next_absence))
            return false;
    return true;
}

/* The first of the matches in `starts` that is short enough. */
static Match first_match(const PatternMatcher *matcher, const uint32_t *starts)
{
    bool is_limited = matcher->uses_times && matcher->within_us != NO_LIMIT;
    for (uint32_t last = 0; last <= matcher->variant->length; last++) {
        uint32_t first = MIN(starts[last], last);
        if (starts[last] && (!is_limited || first == last ||
                             (matcher->times[last] != NO_TIME &&
                              time_between(matcher, first, last) <= matcher->within_us)))
            return (Match){true, first, last};
    }
    return (Match){0};
}

static Match match_member(PatternMatcher *matcher, uint32_t member)
{
    set_member(matcher, member);
    uint32_t length = matcher->variant->length;
    memset(matcher->combined, UINT8_MAX, (length + 1) * sizeof *matcher->combined);
    for (size_t i = 0; i < matcher->pattern->chains->len; i++) {
        const Chain *chain = &g_array_index(matcher->pattern->chains, Chain, i);
        bool fits = run_chain(matcher, chain);
        if (chain->negated ? fits && first_match(matcher, matcher->ends).found : !fits)
            return (Match){0};
        for (uint32_t position = 0, latest = 0; !chain->negated && position <= length; position++) {
            latest = MAX(latest, matcher->ends[position]);
            matcher->combined[position] = MIN(matcher->combined[position], latest);
        }
    }
    return first_match(matcher, matcher->combined);
}

/* Whether the answer for this variant can differ from one member to the next. */
static bool depends_on_time(const PatternMatcher *matcher)
{
    if (!matcher->pattern->is_timed && matcher->within_us == NO_LIMIT)
        return false;
    for (size_t i = 0; i < matcher->pattern->chains->len; i++) {
        const Chain *chain = &g_array_index(matcher->pattern->chains, Chain, i);
        for (size_t k = 0; !chain->negated && k < chain->steps->len; k++) {
            int term = g_array_index(chain->steps, ChainStep, k).term;
            if (term >= 0 && spans_of(matcher, term).count == 0)
                return false;
        }
    }
    return true;
}

static void run_members(PatternMatcher *matcher, VariantSessions sessions, GArray *runs,
                        const Job *job)
{
    MatchRun run = {.sessions = {sessions.variant, sessions.members, 0}};
    for (uint32_t i = 0; i < sessions.count && !job_cancelled(job); i++) {
        Match match = match_member(matcher, sessions.members[i]);
        if (i > 0 && (match.found != run.match.found || match.first != run.match.first ||
                      match.last != run.match.last)) {
            g_array_append_val(runs, run);
            run.sessions = (VariantSessions){sessions.variant, sessions.members + i, 0};
        }
        run.match = match;
        run.sessions.count++;
    }
    g_array_append_val(runs, run);
}

GArray *pattern_matcher_run(PatternMatcher *matcher, const Segment *segment, const Job *job)
{
    GArray *runs = g_array_new(false, false, sizeof(MatchRun));
    for (size_t i = 0; i < segment->variant_count && !job_cancelled(job); i++) {
        VariantSessions sessions = segment->variants[i];
        pattern_matcher_set_variant(matcher, sessions.variant);
        if (depends_on_time(matcher))
            run_members(matcher, sessions, runs, job);
        else
            g_array_append_vals(
                runs, &(MatchRun){sessions, match_member(matcher, sessions.members[0])}, 1);
    }
    return runs;
}

/* Follows a match from its start, taking each step's occurrence that ends first. */
static void trace_steps(const PatternMatcher *matcher, const Chain *chain, Match match,
                        size_t depth, StepSpan *spans)
{
    uint32_t earliest = match.first;
    for (size_t i = 0; i < depth; i++) {
        Spans options = spans_of(matcher, g_array_index(chain->steps, ChainStep, i).term);
        spans[i] = (StepSpan){match.last, match.last};
        for (size_t k = 0; k < options.count; k++) {
            if (options.items[k].first >= earliest) {
                spans[i] = options.items[k];
                break;
            }
        }
        earliest = spans[i].last + 1;
    }
}

size_t pattern_matcher_deepest(PatternMatcher *matcher, uint32_t member, StepSpan *spans)
{
    const Chain *chain = &g_array_index(matcher->pattern->chains, Chain, 0);
    set_member(matcher, member);
    Match deepest = {0};
    size_t depth = 0;
    for (size_t no_absence = 0;
         depth < chain->steps->len && advance(matcher, chain, depth, &no_absence); depth++) {
        Match match = first_match(matcher, matcher->ends);
        if (!match.found)
            break;
        deepest = match;
    }
    trace_steps(matcher, chain, deepest, depth, spans);
    return depth;
}
