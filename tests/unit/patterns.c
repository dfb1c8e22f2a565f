/* The pattern matcher against a plain backtracking twin, on seeded random logs and patterns. The
 * twin works from the parts that a pattern's text was printed from, so it checks the parser too. */
#include "journeys/log_builder.h"
#include "journeys/pattern_matcher.h"
#include "tests/support/letter_logs.h"

enum { MAX_STEPS = 4, MAX_CHAINS = 3, SESSIONS = 60, UNBOUNDED = 1000 };

/* Any of some letters, or an activity, or both. It is absent if it has neither. */
typedef struct {
    char letters[LETTERS + 1];
    int activity; /* an index into `activities` */
    char anchor;  /* or '^' or '$' */
} TwinTerm;

static const char *const activities[] = {"", "ab", "aba", "cc"};

typedef struct {
    bool direct;
    int min, max; /* seconds */
} TwinGap;

typedef struct {
    TwinTerm term;
    TwinGap gap;
    TwinTerm between;       /* none between the step before and this one */
    TwinTerm before, after; /* none at these gaps from this step */
    TwinGap before_gap, after_gap;
} TwinStep;

typedef struct {
    TwinStep steps[MAX_STEPS];
    int count;
    bool negated;
} TwinChain;

static bool exists(TwinTerm term)
{
    return *term.letters || term.activity;
}

static bool chance(GRand *random, int one_in)
{
    return g_rand_int_range(random, 0, one_in) == 0;
}

static TwinTerm random_term(GRand *random)
{
    TwinTerm term = {
        .activity = chance(random, 6) ? g_rand_int_range(random, 1, G_N_ELEMENTS(activities)) : 0};
    int count = chance(random, 4) ? 2 : 1;
    for (int i = 0; i < count - (term.activity > 0); i++)
        term.letters[i] =
            (char)(chance(random, 12) ? '*' : 'a' + g_rand_int_range(random, 0, LETTERS));
    return term;
}

static TwinGap random_gap(GRand *random, bool direct)
{
    return (TwinGap){direct, chance(random, 5) ? g_rand_int_range(random, 1, 4) : 0,
                     chance(random, 4) ? g_rand_int_range(random, 0, 6) : UNBOUNDED};
}

static void print_term(GString *text, const char *prefix, TwinTerm term)
{
    g_string_append(text, prefix);
    if (term.anchor) {
        g_string_append_c(text, term.anchor);
        return;
    }
    g_string_append(text, "(");
    for (const char *letter = term.letters; *letter; letter++)
        g_string_append_printf(text, *letter == 'b' ? "/^%c$/|" : "%c|",
                               *letter == 'c' ? 'C' : *letter);
    if (term.activity)
        g_string_append_printf(text, "@a%d|", term.activity);
    text->str[text->len - 1] = ')';
}

/* Times are whole seconds, so a strict bound can say the same as an inclusive one. */
static void print_gap(GString *text, GRand *random, TwinGap gap)
{
    g_string_append(text, gap.direct ? " " : " ..");
    bool strict = chance(random, 2);
    if (gap.min > 0)
        g_string_append_printf(text, strict ? "[>%ds]" : "[>=%d000ms]", gap.min - strict);
    if (gap.max != UNBOUNDED)
        g_string_append_printf(text, strict ? "[<%ds]" : "[<= %d s]", gap.max + strict);
    g_string_append(text, " ");
}

/* Makes a step, and prints it with what comes between it and the step before. */
static TwinStep random_step(GRand *random, bool is_first, bool is_last, GString *text)
{
    TwinStep step = {.term = random_term(random), .gap = random_gap(random, chance(random, 3))};
    if (is_first != is_last && chance(random, 5))
        step.term = (TwinTerm){.anchor = is_first ? '^' : '$'};
    if (!is_first)
        print_gap(text, random, step.gap);
    if (!is_first && !step.gap.direct && chance(random, 3)) {
        print_term(text, "!", step.between = random_term(random));
        g_string_append(text, " .. ");
    }
    if ((is_first || !step.gap.direct) && step.term.anchor != '^' && chance(random, 5)) {
        print_term(text, "!", step.before = random_term(random));
        print_gap(text, random,
                  step.before_gap = random_gap(random, !is_first || chance(random, 3)));
    }
    print_term(text, "", step.term);
    if (is_last && step.term.anchor != '$' && chance(random, 3)) {
        print_gap(text, random, step.after_gap = random_gap(random, chance(random, 3)));
        print_term(text, "!", step.after = random_term(random));
    }
    return step;
}

static TwinChain random_chain(GRand *random, GString *text)
{
    TwinChain chain = {.count = g_rand_int_range(random, 1, MAX_STEPS + 1),
                       .negated = chance(random, 5)};
    g_string_append(text, chain.negated ? "!(" : "");
    for (int i = 0; i < chain.count; i++)
        chain.steps[i] = random_step(random, i == 0, i == chain.count - 1, text);
    g_string_append(text, chain.negated ? ")" : "");
    return chain;
}

/* Positions count from 1, with the start at 0 and the end after the last. */
static int second_at(const LetterSession *session, int position)
{
    return session->seconds[CLAMP(position, 1, session->length) - 1];
}

static bool occupies(const LetterSession *session, TwinTerm term, int first, int last)
{
    if (term.anchor)
        return first == last && first == (term.anchor == '^' ? 0 : session->length + 1);
    if (first < 1 || last > session->length)
        return false;
    const char *activity = activities[term.activity];
    return (first == last &&
            (strchr(term.letters, session->letters[first - 1]) || strchr(term.letters, '*'))) ||
           ((int)strlen(activity) == last - first + 1 &&
            g_str_has_prefix(session->letters + first - 1, activity));
}

static bool lies_at(const LetterSession *session, TwinGap gap, int from, int to)
{
    int seconds = second_at(session, to) - second_at(session, from);
    return to > from && (!gap.direct || to == from + 1) && seconds >= gap.min && seconds <= gap.max;
}

static bool is_spoilt(const LetterSession *session, const TwinStep *step, int previous, int first,
                      int last)
{
    for (int a = 1; a <= session->length; a++) {
        for (int b = a; b <= MIN(a + 2, session->length); b++) {
            if ((exists(step->between) && occupies(session, step->between, a, b) && a > previous &&
                 b < first) ||
                (exists(step->before) && occupies(session, step->before, a, b) &&
                 lies_at(session, step->before_gap, b, first)) ||
                (exists(step->after) && occupies(session, step->after, a, b) &&
                 lies_at(session, step->after_gap, last, a)))
                return true;
        }
    }
    return false;
}

/* fits[FIRST][LAST] says that a match has these first and last events; both 0 if it has none. */
typedef struct {
    bool fits[MAX_LETTERS + 1][MAX_LETTERS + 1];
} Extents;

static void backtrack(const LetterSession *session, const TwinChain *chain, int index, int start,
                      int previous, Extents *found)
{
    if (index == chain->count) {
        found->fits[start][previous] = true;
        return;
    }
    const TwinStep *step = &chain->steps[index];
    for (int first = 0; first <= session->length + 1; first++) {
        for (int last = first; last <= first + 2; last++) {
            if (!occupies(session, step->term, first, last) ||
                (index > 0 && !lies_at(session, step->gap, previous, first)) ||
                is_spoilt(session, step, previous, first, last))
                continue;
            if (step->term.anchor)
                backtrack(session, chain, index + 1, start, previous, found);
            else
                backtrack(session, chain, index + 1, start ? start : first, last, found);
        }
    }
}

static Match first_extent(const LetterSession *session, const Extents *extents, int within)
{
    for (int last = 0; last <= session->length; last++)
        for (int first = last; first >= 0; first--)
            if (extents->fits[first][last] &&
                second_at(session, last) - second_at(session, first) <= within)
                return (Match){true, (uint32_t)first, (uint32_t)last};
    return (Match){0};
}

static Extents join_extents(const Extents *a, const Extents *b)
{
    enum { SIDE = MAX_LETTERS + 1 };
    Extents both = {0};
    for (int i = 0; i < SIDE * SIDE; i++) {
        for (int k = 0; a->fits[i / SIDE][i % SIDE] && k < SIDE * SIDE; k++) {
            int first = i && k ? MIN(i / SIDE, k / SIDE) : MAX(i, k) / SIDE;
            both.fits[first][MAX(i % SIDE, k % SIDE)] |= b->fits[k / SIDE][k % SIDE];
        }
    }
    return both;
}

static Match twin_match(const LetterSession *session, const TwinChain *chains, int count,
                        int within)
{
    Extents all = {.fits[0][0] = true};
    for (int i = 0; i < count; i++) {
        Extents own = {0};
        backtrack(session, &chains[i], 0, 0, 0, &own);
        if (!chains[i].negated)
            all = join_extents(&all, &own);
        else if (first_extent(session, &own, within).found)
            return (Match){0};
    }
    return first_extent(session, &all, within);
}

static void give_activities_their_atoms(const SequencePattern *pattern)
{
    for (size_t i = 0; i < pattern->terms->len; i++) {
        GArray *tests = pattern->terms->pdata[i];
        for (size_t k = 0; k < tests->len; k++) {
            ActionTest *test = &g_array_index(tests, ActionTest, k);
            if (test->kind != TEST_ACTIVITY)
                continue;
            const char *atoms = activities[test->text[1] - '0'];
            test->modality = MODALITY_ACTIONS;
            test->atoms = g_new0(char *, strlen(atoms) + 1);
            for (size_t n = 0; atoms[n]; n++)
                test->atoms[n] = g_strndup(atoms + n, 1);
        }
    }
}

TEST(the_matcher_agrees_with_backtracking)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Job) job = job_new();
    size_t outcomes[2] = {0};
    for (int round = 0; round < 2500 && !g_test_failed(); round++) {
        g_auto(LetterLog) log = letter_log_random(random, SESSIONS);
        g_autoptr(GString) text = g_string_new(NULL);
        TwinChain chains[MAX_CHAINS];
        int count = chance(random, 3) ? g_rand_int_range(random, 2, MAX_CHAINS + 1) : 1;
        for (int i = 0; i < count; i++)
            chains[i] = random_chain(random, g_string_append(text, i ? " & " : ""));
        int within = chance(random, 3) ? g_rand_int_range(random, 0, 8) : UNBOUNDED;
        g_autoptr(GError) error = NULL;
        g_autoptr(SequencePattern) pattern = sequence_pattern_parse(text->str, &error);
        g_assert_no_error(error);
        if (!pattern)
            return;
        give_activities_their_atoms(pattern);
        g_autoptr(PatternMatcher) matcher = pattern_matcher_new(
            pattern, log.log, within == UNBOUNDED ? NO_LIMIT : (int64_t)within * G_USEC_PER_SEC,
            NULL);
        g_autoptr(GArray) runs = pattern_matcher_run(matcher, log.segments->items, job);
        size_t seen = 0;
        for (size_t i = 0; i < runs->len; i++) {
            const MatchRun *run = &g_array_index(runs, MatchRun, i);
            for (uint32_t k = 0; k < run->sessions.count; k++, seen++) {
                const LetterSession *session =
                    &log.sessions[run->sessions.variant->session_ids[run->sessions.members[k]]];
                Match expected = twin_match(session, chains, count, within);
                outcomes[expected.found]++;
                if (expected.found != run->match.found || expected.first != run->match.first ||
                    expected.last != run->match.last)
                    g_test_fail_printf("%s within %d on %s: %u-%u, not %u-%u", text->str, within,
                                       session->letters, run->match.first, run->match.last,
                                       expected.first, expected.last);
            }
        }
        g_assert_cmpuint(seen, ==, SESSIONS);
    }
    g_assert_cmpuint(MIN(outcomes[false], outcomes[true]), >, 20000);
}

TEST(a_bad_pattern_is_pointed_at)
{
    static const char *const cases[][2] = {
        {"a .. ", "missing at the end of the pattern\n  a .. \n  -----^"},
        {"a .. \"b c", "this \" is never closed\n  a .. \"b c\n  -----^"},
        {"é [30s] b", "a bound starts with <, <=, > or >=, as in [<=30s]\n  é [30s] b\n  --^"},
        {"a [<3x] b", "\"3x\" is not a length of time"},
        {"(a b)", "\"|\" or \")\" should come here\n  (a b)\n  ---^"},
        {"a)", "closes no"},
        {"a & & b", "a & & b\n  ----^"},
        {"a{0}", "a count is one whole number"},
        {"a{2,3}", "a count is one whole number"},
        {"a{99999}", "at most 10,000 steps"},
        {"!a{2}", "an absent action has no count"},
        {"a !b c", "unclear where this action is absent"},
        {"a ^", "nothing comes before it"},
        {"$ a", "nothing comes after it"},
        {"@angry", "after @ comes"},
        {"", "missing at the end"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(sequence_pattern_parse(cases[i][0], &error));
        assert_has(error ? error->message : "", cases[i][1]);
    }
}

TEST(any_name_survives_quoting)
{
    static const char *const names[] = {"$pageview", "$",     "a.b",        "a..b",
                                        "/cart",     "@home", "say \"hi\"", "C:\\x\\",
                                        "it's",      "'",     "a|b",        "[Amplitude] Click",
                                        "*",         ".",     "a."};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *quoted = kept(pattern_quote(names[i]));
        g_autoptr(SequencePattern) pattern =
            sequence_pattern_parse(format("%s .. %s", quoted, quoted), NULL);
        g_assert_cmpuint(pattern ? pattern->terms->len : 0, ==, 2);
        for (size_t k = 0; pattern && k < pattern->terms->len; k++)
            assert_is(g_array_index((GArray *)pattern->terms->pdata[k], ActionTest, 0).text,
                      names[i]);
    }
}
