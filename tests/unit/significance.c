#include "stats/significance.h"
#include "tests/support/reference.h"

#include <math.h>

static void assert_near(double found, double expected)
{
    g_assert_cmpfloat_with_epsilon(found, expected, 1e-8 + 1e-6 * fabs(expected));
}

TEST(tests_agree_with_scipy)
{
    DataSample groups[8] = {{0}};
    size_t count = 0;
    size_t cases = 0;
    for (const ReferenceLine *line = reference_read("significance.txt"); line->name; line++) {
        if (g_str_equal(line->name, "group")) {
            groups[count++] = (DataSample){line->values, line->count};
            continue;
        }
        bool of_variance = g_str_equal(line->name, "anova");
        Anova anova = anova_one_way(groups, count);
        MannWhitney ranks = mann_whitney(groups[0], groups[1]);
        assert_near(of_variance ? anova.f : ranks.u, line->values[0]);
        assert_near(of_variance ? anova.p : ranks.p, line->values[1]);
        for (size_t other = 1; of_variance && other < count; other++)
            assert_near(tukey_p(anova, groups[0], groups[other]), line->values[1 + other]);
        count = 0;
        cases++;
    }
    g_assert_cmpuint(cases, ==, 12);
}

TEST(scores_that_never_vary_give_no_false_p)
{
    DataSample ones = {(double[]){1, 1}, 2};
    Anova same = anova_one_way((DataSample[]){ones, ones}, 2);
    g_assert_true(isnan(same.p) && isnan(tukey_p(same, ones, ones)));
    g_assert_cmpfloat(anova_one_way((DataSample[]){ones, {(double[]){0, 0}, 2}}, 2).p, ==, 0);
}
