#include "stats/mean_tests.h"
#include "tests/support/reference.h"

#include <math.h>

static void assert_figures(MeanTest test, const ReferenceLine *line)
{
    const double found[] = {
        test.statistic, test.df,      test.df_error, test.p,           test.effect,
        test.ci_low,    test.ci_high, test.epsilon,  test.p_corrected, test.ranks.statistic,
        test.ranks.p};
    g_assert_cmpuint(line->count, ==, G_N_ELEMENTS(found));
    for (size_t i = 0; i < G_N_ELEMENTS(found); i++) {
        double expected = line->values[i];
        if (isnan(expected))
            g_assert_true(isnan(found[i]));
        else
            g_assert_cmpfloat_with_epsilon(found[i], expected, 1e-300 + 1e-6 * fabs(expected));
    }
}

TEST(every_design_agrees_with_scipy_and_statsmodels)
{
    DataSample groups[8] = {{0}};
    size_t count = 0;
    size_t cases = 0;
    for (const ReferenceLine *line = reference_read("mean-tests.txt"); line->name; line++) {
        if (g_str_equal(line->name, "group")) {
            groups[count++] = (DataSample){line->values, line->count};
            continue;
        }
        assert_figures(mean_test(groups, count, g_str_equal(line->name, "same")), line);
        count = 0;
        cases++;
    }
    g_assert_cmpuint(cases, ==, 18);
}

/* 0.1 + 0.2 - 0.2 is not 0.1, so the differences vary by their rounding alone. */
TEST(a_constant_difference_gives_no_t)
{
    const DataSample groups[] = {{(double[]){0.1 + 0.2, 0.1 + 0.7, 0.1 + 1.3}, 3},
                                 {(double[]){0.2, 0.7, 1.3}, 3}};
    MeanTest test = mean_test(groups, 2, true);
    g_assert_true(isnan(test.statistic) && isnan(test.p) && isnan(test.effect));
    g_assert_cmpfloat(test.ranks.p, ==, 0.25);
}

TEST(groups_of_one_value_give_no_parametric_test)
{
    const DataSample groups[] = {{(double[]){1}, 1}, {(double[]){2}, 1}, {(double[]){4}, 1}};
    for (size_t count = 2; count <= 3; count++) {
        g_assert_true(isnan(mean_test(groups, count, true).p));
        g_assert_true(isnan(mean_test(groups, count, false).p));
    }
}
