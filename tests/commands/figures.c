/* Figures mean what their headings say: means and totals, occurrences, fixations and paths. */
#include "tests/support/logs.h"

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
