/* Measures and tests on published studies, from the folder that ACTLEX_DATA names. */
#include "tests/support/logs.h"
#include "tests/support/transcript.h"

static const char *atypical_against_typical(const char *measure)
{
    return ok("actlex differ Condition=Atypical Condition=Typical --measure %s "
              "--where 'correct = 1' --json",
              measure);
}

/* The figures of MAD are those of Kieslich and Henninger (2017). */
TEST(mouse_tracking_gives_the_published_result)
{
    if (!import_real("mouse-tracking.csv.gz --screen 1680x1050"))
        return;
    const char *mad = atypical_against_typical("mad_px");
    g_assert_cmpfloat_with_epsilon(number(mad, "mean_a"), 343.80, 0.005);
    g_assert_cmpfloat_with_epsilon(number(mad, "mean_b"), 172.21, 0.005);
    g_assert_cmpfloat(number(mad, "df"), ==, 59);
    g_assert_cmpfloat_with_epsilon(number(mad, "statistic"), 6.731, 0.0005);
    g_assert_cmpfloat_with_epsilon(number(mad, "effect"), 0.869, 0.0005);
    g_assert_cmpfloat_with_epsilon(number(mad, "ci_low"), 120.58, 0.005);
    g_assert_cmpfloat_with_epsilon(number(mad, "ci_high"), 222.59, 0.005);
    const char *auc = atypical_against_typical("auc");
    g_assert_cmpfloat_with_epsilon(number(auc, "mean_a"), 144540, 0.5);
    g_assert_cmpfloat_with_epsilon(number(auc, "mean_b"), 83941, 0.5);
    const char *flips = atypical_against_typical("x_flips");
    g_assert_cmpfloat_with_epsilon(number(flips, "mean_a"), 1.594, 0.0005);
    g_assert_cmpfloat_with_epsilon(number(flips, "mean_b"), 1.237, 0.0005);
}

TEST(the_guide_to_studies_shows_real_output)
{
    if (!g_getenv("ACTLEX_DATA")) {
        skip_test("ACTLEX_DATA is not set");
        return;
    }
    ok("cp \"$ACTLEX_DATA/mouse-tracking.csv.gz\" .");
    check_transcript(SOURCE_FOLDER "/docs/guides/study.md", "cat .output");
}
