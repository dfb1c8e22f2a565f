/* Figures mean what their headings say: means and totals, occurrences, fixations and paths. */
#include "tests/support/logs.h"

#include "lexicon/matcher.h"
#include "util/random.h"

/* Means and totals. */

/* Each session has two key presses, a click and a path. The near group has more sessions, of
 * shorter paths: four a person of 100 px, against one of 300 px. */
static void import_unequal_groups(void)
{
    GString *log = g_string_new("participant,session,task,time_ms,event,key,x,y\n");
    for (int person = 0; person < 4; person++) {
        bool near = person < 2;
        for (int session = 0; session < (near ? 4 : 1); session++) {
            const char *start = format("p%d,s%d,%s", person, session, near ? "near" : "far");
            g_string_append_printf(log, "%s,0,mousemove,,10,10\n%s,500,click,,%d,10\n", start,
                                   start, near ? 110 : 310);
            g_string_append_printf(log, "%s,600,keydown,a,,\n%s,700,keydown,b,,\n", start, start);
        }
    }
    import_text("a.csv", kept(g_string_free(log, false)));
}

TEST(a_group_has_means_per_session_and_totals_that_say_so)
{
    import_unequal_groups();
    const char *groups = ok("actlex measures --by task --json");
    assert_is(column(groups, "sessions"), "8|2");
    assert_is(column(groups, "path_px"), "800|600");
    assert_is(column(groups, "path_px_per_session"), "100|300");
    assert_is(column(groups, "keys"), "16|4");
    assert_is(column(groups, "keys_per_session"), "2|2");
    assert_is(column(groups, "clicks"), "8|2");
    assert_is(column(groups, "clicks_per_session"), "1|1");
    assert_has(ok("actlex measures --by task --csv"), "group,keys,hold_ms,");
    const char *report = ok("actlex report r.md && cat r.md");
    assert_has(report, "mean path px");
    assert_has(report, "total path px");
    assert_lacks(ok("actlex measures"), "total");
}

TEST(a_session_without_a_mouse_does_not_lower_the_mean_path)
{
    import_unequal_groups();
    import_text("b.csv", format(KEY_HEADER "%s", typing("p3", "keys", "far", "abcde", 1)));
    const char *far = ok("actlex measures --by task --where \"task = 'far'\" --json");
    assert_is(column(far, "path_px_per_session"), "300");
    assert_is(column(far, "keys_per_session"), "3");
}

TEST(differ_tests_means_apart_from_totals)
{
    import_unequal_groups();
    const char *tested = ok("actlex differ near far --json");
    assert_has(tested,
               "\"path_px_per_session\",\"n_a\":2,\"n_b\":2,\"median_a\":100,\"median_b\":300");
    assert_has(tested, "\"path_px\",\"n_a\":2,\"n_b\":2,\"median_a\":400,\"median_b\":300");
    assert_has(ok("actlex differ near far"), "total path px");
}

TEST(a_participant_s_rests_are_also_given_per_session)
{
    import_unequal_groups();
    const char *people = ok("actlex gaze --of mouse --brief --json");
    assert_is(column(people, "rests"), "8|8|2|2");
    assert_is(column(people, "rests_per_session"), "2|2|2|2");
    assert_has(ok("actlex gaze --of mouse --brief"), "total dwells");
}

/* Occurrences. */

/* "x t" is merged first, so "t h" is only ever merged in the task "plain", though both tasks have
 * it equally often. */
static const char *import_hidden_pairs(void)
{
    GString *log = g_string_new("participant,session,task,action\n");
    for (int person = 0; person < 4; person++) {
        const char *actions = person < 2 ? "xthAxthBxthCxtDxtExtFxtG" : "FthGthHthIJKLMNOPQRSTUVW";
        for (const char *action = actions; *action; action++)
            g_string_append_printf(log, "p%d,s%d,%s,%c%s\n", person, person,
                                   person < 2 ? "hidden" : "plain", *action,
                                   g_ascii_isupper(*action) ? format("%d", person) : "");
    }
    import_text("a.csv", kept(g_string_free(log, false)));
    return column(ok("actlex vocab --match '^t h$' --json"), "id");
}

TEST(occurrences_do_not_depend_on_the_order_of_merges)
{
    const char *id = import_hidden_pairs();
    const char *listed = ok("actlex vocab --match '^t h$' --json");
    assert_is(column(listed, "count"), "6");
    assert_is(column(listed, "occurrences"), "12");
    assert_is(column(listed, "participants"), "4");
    assert_has(ok("actlex vocab"), "merged");
    const char *shown = ok("actlex context %s", id);
    assert_has(shown, "12 times");
    assert_has(shown, "4 of 4 participants");
    shown = ok("actlex context %s --in hidden", id);
    assert_has(shown, "6 times in hidden");
    assert_has(shown, "2 of 2 participants in hidden");
    const char *found = ok("actlex context %s --in participant=p0 --json", id);
    assert_is(column(found, "atom"), "2|6|10");
    assert_is(column(found, "before"), "x|x|x");
    assert_is(column(found, "after"), "A0|B0|C0");
    assert_is(ok("actlex frequent --csv | grep ',t h,' | awk -F, '{ print $1, $(NF - 1) }'"),
              "hidden 6\nplain 6");
    const char *compared = column(ok("actlex compare hidden plain --json"), "activity");
    assert_is(compared, "x|x t|t|x t h");
}

static bool occurs_at(const Vocabulary *vocabulary, Symbol symbol, const Symbol *atoms,
                      size_t length, size_t start)
{
    g_autofree Symbol *own = vocabulary_expand(vocabulary, symbol);
    size_t count = vocabulary->lengths[symbol];
    return start + count <= length && memcmp(atoms + start, own, count * sizeof(Symbol)) == 0;
}

/* The lengths of the longest symbols that end and that start at `place`; 0 for none. */
static void naive_neighbours(const Vocabulary *vocabulary, const Symbol *atoms, size_t length,
                             size_t place, size_t *ending, size_t *starting)
{
    *ending = *starting = 0;
    for (Symbol symbol = 0; symbol < vocabulary_size(vocabulary); symbol++) {
        size_t own = vocabulary->lengths[symbol];
        if (own <= place && occurs_at(vocabulary, symbol, atoms, length, place - own))
            *ending = MAX(*ending, own);
        if (occurs_at(vocabulary, symbol, atoms, length, place))
            *starting = MAX(*starting, own);
    }
}

static size_t length_of(const Vocabulary *vocabulary, Symbol symbol)
{
    return symbol == NO_SYMBOL ? 0 : vocabulary->lengths[symbol];
}

/* Returns how many occurrences there are. */
static size_t compare_with_a_naive_search(ActivityMatcher *matcher, const Vocabulary *vocabulary,
                                          Symbol symbol, const Symbol *atoms, size_t length)
{
    g_autoptr(GArray) found = matcher_find(matcher, atoms, length, symbol, symbol + 1);
    size_t count = 0;
    for (size_t start = 0; start < length; start++) {
        if (!occurs_at(vocabulary, symbol, atoms, length, start) || count++ >= found->len)
            continue;
        Occurrence occurrence = g_array_index(found, Occurrence, count - 1);
        size_t end = start + vocabulary->lengths[symbol];
        size_t before = 0;
        size_t after = 0;
        naive_neighbours(vocabulary, atoms, length, start, &before, &(size_t){0});
        naive_neighbours(vocabulary, atoms, length, end, &(size_t){0}, &after);
        g_assert_cmpuint(occurrence.atom, ==, start);
        g_assert_cmpuint(length_of(vocabulary, occurrence.before), ==, before);
        g_assert_cmpuint(length_of(vocabulary, occurrence.after), ==, after);
        start = end - 1;
    }
    g_assert_cmpuint(found->len, ==, count);
    return count;
}

/* Random merges, among which some have the same atoms, on sequences with long runs of one atom. */
TEST(the_matcher_agrees_with_a_naive_search)
{
    enum { ATOMS = 3, MERGES = 24, LENGTH = 60 };
    size_t total = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        Random random = {seed};
        g_autoptr(Vocabulary) vocabulary = vocabulary_new(ATOMS, MERGES);
        for (uint32_t size = ATOMS; size < ATOMS + MERGES; size++) {
            Symbol left = random_below(&random, 1 + random_below(&random, size));
            Symbol right = random_below(&random, 1 + random_below(&random, size));
            vocabulary_add(vocabulary, (Merge){left, right, 0});
        }
        g_autoptr(ActivityMatcher) matcher = matcher_new(vocabulary);
        for (int sequence = 0; sequence < 2; sequence++) {
            Symbol atoms[LENGTH] = {0};
            size_t length = random_below(&random, LENGTH + 1);
            for (size_t i = 1; i < length; i++)
                atoms[i] = random_below(&random, 2) ? atoms[i - 1] : random_below(&random, ATOMS);
            size_t counts[ATOMS + MERGES] = {0};
            g_autoptr(GArray) counted = matcher_count(matcher, atoms, length);
            for (size_t i = 0; i < counted->len; i++) {
                SymbolCount one = g_array_index(counted, SymbolCount, i);
                counts[one.symbol] += one.count;
            }
            for (Symbol symbol = 0; symbol < ATOMS + MERGES; symbol++) {
                size_t count =
                    compare_with_a_naive_search(matcher, vocabulary, symbol, atoms, length);
                g_assert_cmpuint(counts[symbol], ==, count);
                total += symbol >= ATOMS ? count : 0;
            }
        }
    }
    g_assert_cmpuint(total, >, 3000);
}

/* Fixations. */

/* At 500 Hz and 40 px a degree: six rests of 260 ms that lie 3 degrees apart, joined by saccades of
 * 40 ms. `lost_every` samples, one is lost. `width` and `height` divide the places. */
static void import_reading(int lost_every, double width, double height)
{
    GString *log = g_string_new("time_ms,event,x,y\n");
    for (int ms = 0; ms < 1760; ms += 2) {
        int rest = ms / 300;
        double x = 200 + 120 * rest + 3 * MAX(ms % 300 - 260, 0);
        if (lost_every > 0 && ms / 2 % lost_every == 60)
            g_string_append_printf(log, "%d,gaze,0,0\n", ms);
        else
            g_string_append_printf(log, "%d,gaze,%.6f,%.6f\n", ms, x / width, 400 / height);
    }
    import_text("a.csv", kept(g_string_free(log, false)));
}

static double fixations(const char *detector)
{
    return number(ok("actlex gaze --brief --px-per-degree 40 --json --detector %s", detector),
                  "fixations");
}

TEST(idt_finds_fixations_by_their_dispersion)
{
    import_reading(0, 1, 1);
    g_assert_cmpfloat(fixations("idt"), ==, 6);
    g_assert_cmpfloat(fixations("idt-paper"), ==, 1);
    const char *people = ok("actlex gaze --brief --px-per-degree 40 --json --detector idt");
    assert_is(column(people, "saccades"), "5");
    g_assert_cmpfloat_with_epsilon(number(people, "amplitude_deg"), 3, 0.05);
    people = ok("actlex gaze --brief --px-per-degree 900 --json --detector idt");
    assert_is(column(people, "fixations"), "1");
}

TEST(idt_finds_no_saccade_in_drift_and_no_fixation_under_100_ms)
{
    GString *log = g_string_new("time_ms,event,x,y\n");
    for (int ms = 0; ms < 1000; ms += 10)
        g_string_append_printf(log, "%d,gaze,%d,300\n", ms, ms < 920 ? 100 + ms / 10 : 700);
    import_text("a.csv", kept(g_string_free(log, false)));
    const char *events = ok("actlex gaze --px-per-degree 45.5 --detector idt --json");
    assert_is(column(events, "kind"), "fixation|fixation");
    assert_is(column(events, "end_ms"), "450|910");
}

TEST(one_lost_sample_does_not_split_a_fixation)
{
    import_reading(150, 1, 1);
    g_assert_cmpfloat(fixations("peaks"), ==, 6);
    g_assert_cmpfloat(fixations("idt"), ==, 6);
    g_assert_cmpfloat(fixations("ivt"), ==, 12);
}

TEST(gaze_in_fractions_of_the_screen_is_measured_in_its_pixels)
{
    import_reading(0, 1280, 720);
    g_assert_cmpfloat(fixations("peaks"), ==, 6);
    assert_has(said(), "assumed 1920 by 1080 pixels");
    g_assert_cmpfloat_with_epsilon(number(ok("actlex gaze --json"), "x"), 200.0 / 1280, 1e-3);
    ok("actlex label a --set screen=1280x720");
    const char *people = ok("actlex gaze --brief --px-per-degree 40 --json");
    g_assert_cmpfloat_with_epsilon(number(people, "amplitude_deg"), 3, 0.01);
    assert_is(said(), "");
}

/* Mouse paths. */

/* The places that the path draws, of a session with these rows of time, x and y. */
static const char *drawn(const char *samples)
{
    ok("rm -f actlex.db* path.csv");
    import_text("a.csv", format("time_ms,x,y\n%s", samples));
    return ok("actlex export path.csv 'gaze a' --table 2 >&2 && tr -d '\\r' <path.csv | "
              "awk -F, 'NR > 1 && $3 != \"\" { printf \"%%s,%%s \", $1, $2 }'");
}

TEST(a_path_runs_to_both_ends_of_a_trial)
{
    assert_is(drawn("0,10,10\n400,100,50\n420,200,90\n440,300,400\n"), "10,10 300,400 ");
    assert_has(ok("actlex report r.html && grep '^<path.*stroke=\"#0072b2' r.html"), "L");
    assert_is(drawn("0,10,10\n20,100,50\n40,200,90\n500,201,90\n"), "10,10 201,90 ");
    assert_is(drawn("0,10,10\n20,100,50\n40,200,90\n500,300,20\n520,400,20\n"),
              "10,10 200,90 400,20 ");
    assert_is(drawn("0,10,10\n20,100,50\n40,200,90\n"), "10,10 200,90 ");
    assert_has(ok("actlex gaze a"), "@");
}
