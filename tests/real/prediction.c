/* Prediction on published data, against the figures of scikit-learn's forests. */
#include "tests/support/logs.h"

#ifndef __SANITIZE_ADDRESS__ /* under which they take a quarter of an hour */
TEST(next_tap)
{
    if (!import_real("taps-and-gaze.csv.gz"))
        return;
    const char *table = ok("actlex predict next --folds 30 --json");
    g_assert_cmpfloat(number(table, "top1"), >=, 0.78);
    g_assert_cmpfloat(top1(table, "forest", "A"), >=, 0.750 - 0.01);
    g_assert_cmpfloat(top1(table, "forest", "G"), >=, 0.264 - 0.01);
    g_assert_cmpfloat(top1(table, "forest", "AG"), >=, 0.759 - 0.01);
    static const char *const fused[][2] = {
        {"blend", "blend"}, {"forest", "forest"}, {"basic-gaze", "forest"}, {"bayes", "bayes"}};
    for (size_t i = 0; i < G_N_ELEMENTS(fused); i++)
        g_assert_cmpfloat(top1(table, fused[i][0], "AG"), >=,
                          top1(table, fused[i][1], "A") - 0.005);
}

TEST(the_sentence_being_tapped)
{
    if (!import_real("taps-and-gaze.csv.gz"))
        return;
    const char *table = ok("actlex predict intent --no-gaze --folds 30 --json");
    g_assert_cmpfloat(number(table, "top1"), >=, 0.92);
    g_assert_cmpfloat(top1(table, "forest", "A"), >=, 0.732 - 0.01);
}

TEST(next_command)
{
    if (!import_real("commands.csv.gz"))
        return;
    const char *table = ok("actlex predict next --folds 5 --trees 50 --depth 20 --json");
    g_assert_cmpfloat(number(table, "top1"), >=, 0.41);
    g_assert_cmpfloat(top1(table, "forest", "A"), >=, 0.354 - 0.01);
}
#endif
