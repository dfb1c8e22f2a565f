/* Funnels, flow, subsequences and medians against plain loops over seeded random logs. */
#include "journeys/flow.h"
#include "journeys/funnel.h"
#include "journeys/subsequences.h"
#include "stats/contingency.h"
#include "stats/descriptive.h"
#include "tests/support/letter_logs.h"

static int plain_depth(const LetterSession *session, const char *steps, bool strict, int within)
{
    int best = 0;
    for (int start = 0; start < session->length; start++) {
        int depth = 0;
        for (int i = start; i < session->length && steps[depth] &&
                            session->seconds[i] - session->seconds[start] <= within;
             i++) {
            if (session->letters[i] == steps[depth])
                depth++;
            else if (strict || depth == 0)
                break;
        }
        best = MAX(best, depth);
    }
    return best;
}

static void check_funnel(const LetterLog *log, const char *steps, bool strict, int within,
                         bool per_participant)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *step = steps; *step; step++)
        g_string_append_printf(text, "%s %c ", step > steps && !strict ? ".." : "", *step);
    g_autoptr(SequencePattern) pattern = sequence_pattern_parse(text->str, NULL);
    int64_t within_us = within == INT_MAX ? NO_LIMIT : (int64_t)within * G_USEC_PER_SEC;
    g_autoptr(PatternMatcher) matcher = pattern_matcher_new(pattern, log->log, within_us, NULL);
    g_autoptr(Job) job = job_new();
    uint8_t depths[PEOPLE] = {0};
    g_autofree FunnelStep *found = funnel_count(
        &(Funnel){matcher, within_us, per_participant ? depths : NULL}, log->segments->items, job);
    assert_same_bytes(depths, (uint8_t[PEOPLE]){0}, PEOPLE);
    g_autofree int *best = g_new0(int, log->count);
    for (size_t i = 0; i < log->count; i++) {
        size_t unit = per_participant ? (size_t)log->sessions[i].participant : i;
        best[unit] = MAX(best[unit], plain_depth(&log->sessions[i], steps, strict, within));
    }
    for (int step = 0; steps[step]; step++) {
        size_t count = 0;
        for (size_t i = 0; i < log->count; i++)
            count += best[i] > step;
        g_assert_cmpuint(found[step].count, ==, count);
    }
}

TEST(a_funnel_counts_each_session_s_deepest_attempt)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 600; round++) {
        g_auto(LetterLog) log = letter_log_random(random, 40);
        char steps[6] = "";
        for (int i = g_rand_int_range(random, 0, 5); i >= 0; i--)
            steps[i] = (char)('a' + g_rand_int_range(random, 0, LETTERS));
        check_funnel(&log, steps, round % 2, round % 3 ? g_rand_int_range(random, 0, 7) : INT_MAX,
                     round % 5 == 0);
    }
}

static char letter_of(const ActionLog *log, uint32_t action)
{
    return (char)(action == NO_ACTION ? '\0' : *log->actions[action].name);
}

/* The larger log has enough sessions for a sample to bracket the medians. */
TEST(the_flow_has_every_edge_with_its_exact_median)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(Job) job = job_new();
    for (size_t sessions = 10; sessions <= 100000; sessions *= 100) {
        g_auto(LetterLog) log = letter_log_random(random, sessions);
        g_autoptr(GArray) edges = flow_count(log.segments->items, NULL, job);
        size_t uncounted = 0;
        for (size_t i = 0; i < sessions; i++)
            uncounted += (size_t)log.sessions[i].length + 1;
        for (const FlowEdge *edge = (const FlowEdge *)(void *)edges->data;
             edge < &g_array_index(edges, FlowEdge, edges->len); edge++) {
            g_autoptr(GArray) waits = g_array_new(false, false, sizeof(double));
            size_t count = 0;
            size_t having = 0;
            for (const LetterSession *session = log.sessions; session < log.sessions + sessions;
                 session++) {
                size_t before = count;
                for (int i = 0; i <= session->length; i++) {
                    if ((i ? session->letters[i - 1] : '\0') != letter_of(log.log, edge->from) ||
                        session->letters[i] != letter_of(log.log, edge->to))
                        continue;
                    count++;
                    if (i > 0 && i < session->length)
                        g_array_append_vals(
                            waits,
                            &(double){1000.0 * (session->seconds[i] - session->seconds[i - 1])}, 1);
                }
                having += count > before;
            }
            g_assert_cmpuint(edge->count, ==, count);
            g_assert_cmpuint(edge->sessions, ==, having);
            g_assert_true(waits->len ? edge->median_ms == sample_median(sample_of_array(waits))
                                     : isnan(edge->median_ms));
            uncounted -= count;
        }
        g_assert_cmpuint(uncounted, ==, 0);
    }
}

static size_t plain_support(const LetterLog *log, const char *letters)
{
    size_t support = 0;
    for (size_t i = 0; i < log->count; i++)
        support += plain_depth(&log->sessions[i], letters, false, INT_MAX) == (int)strlen(letters);
    return support;
}

static size_t count_frequent(const LetterLog *log, const char *prefix, SubsequenceQuery query)
{
    size_t count = 0;
    for (int letter = 0; letter < LETTERS; letter++) {
        g_autofree char *longer = g_strdup_printf("%s%c", prefix, 'a' + letter);
        if (plain_support(log, longer) >= query.min_sessions)
            count += (strlen(longer) >= query.min_length) + count_frequent(log, longer, query);
    }
    return count;
}

TEST(every_frequent_subsequence_is_found_with_its_support)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(Job) job = job_new();
    for (size_t round = 0; round < 30; round++) {
        g_auto(LetterLog) log = letter_log_random(random, 50);
        SubsequenceQuery query = {1 + round % 10, 1 + round % 3, SIZE_MAX / 2};
        g_autoptr(GPtrArray) all = subsequences_mine(log.segments->items, query, job);
        g_assert_cmpuint(all->len, ==, count_frequent(&log, "", query));
        query.limit = 1 + round;
        g_autoptr(GPtrArray) top = subsequences_mine(log.segments->items, query, job);
        g_assert_cmpuint(top->len, ==, MIN(all->len, query.limit));
        for (size_t i = 0; i < all->len; i++) {
            const Subsequence *found = all->pdata[i];
            char letters[MAX_LETTERS + 1] = "";
            for (size_t k = 0; k < found->length; k++)
                letters[k] = letter_of(log.log, found->actions[k]);
            g_assert_cmpuint(found->sessions, ==, plain_support(&log, letters));
            if (i < top->len)
                g_assert_cmpuint(((const Subsequence *)top->pdata[i])->sessions, ==,
                                 found->sessions);
        }
    }
}

/* The figures are those of scipy.stats.fisher_exact. */
TEST(fisher_s_test_agrees_with_scipy)
{
    static const struct {
        Proportion a, b;
        double p;
    } cases[] = {{{8, 10}, {1, 6}, 0.03496503497},
                 {{0, 5}, {0, 7}, 1},
                 {{3, 6}, {3, 6}, 1},
                 {{0, 200}, {40, 200}, 2.081022252e-13},
                 {{10, 10}, {0, 10}, 1.082508822e-05},
                 {{5100, 10000}, {25000, 50000}, 0.06899364785},
                 {{651000, 1300000}, {650000, 1300000}, 0.2153057319}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpfloat_with_epsilon(fisher_exact_p(cases[i].a, cases[i].b) / cases[i].p, 1,
                                       1e-6);
}

TEST(holm_s_correction_never_falls_as_p_rises)
{
    double p[] = {0.04, 0.01, 0.03, 0.6, 0.005};
    static const double expected[] = {0.09, 0.04, 0.09, 0.6, 0.025};
    holm_adjust(p, G_N_ELEMENTS(p));
    for (size_t i = 0; i < G_N_ELEMENTS(p); i++)
        g_assert_cmpfloat_with_epsilon(p[i], expected[i], 1e-12);
}
