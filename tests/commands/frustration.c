/* Rage clicks, dead clicks and going back, as measures. */
#include "tests/support/logs.h"

TEST(sessions_of_actions_have_the_counts_of_the_pattern_steps)
{
    import_text("a.csv", "participant,session,time_ms,action,label\n"
                         "a,angry,0,view_cart,\na,angry,1000,click,Pay\na,angry,1200,click,Pay\n"
                         "a,angry,1400,click,Pay\na,angry,1600,click,Pay\n"
                         "b,lost,0,view_home,\nb,lost,1000,view_cart,\nb,lost,2000,view_home,\n");
    const char *sessions = ok("actlex measures --json");
    assert_is(column(sessions, "rage_clicks"), "1|0");
    assert_is(column(sessions, "dead_clicks"), "null|null");
    assert_is(column(sessions, "backs"), "0|1");
    assert_is(column(ok("actlex match @rage --json"), "session"), "angry");
    assert_is(column(ok("actlex match @back --json"), "session"), "lost");
    assert_is(column(ok("actlex measures --json --where \"session = 'lost'\""), "rage_clicks"),
              "0");
    ok("actlex label --where 1 --set arm=x");
    assert_is(column(ok("actlex measures --by arm --json"), "rage_clicks_per_session"), "0.5");
}

TEST(a_log_that_cannot_tell_gives_null)
{
    import_text("a.csv", format(VISIT_HEADER "%s", visits("named", 1, "view_home view_cart")));
    import_text("b.csv", format(KEY_HEADER "%s", typing("p", "keys", "t", "ab", 2)));
    import_text("c.csv", "participant,session,action\np,shell,ls\np,shell,cd\np,shell,ls\n");
    const char *sessions = ok("actlex measures --json");
    assert_is(column(sessions, "rage_clicks"), "null|null|null");
    assert_is(column(sessions, "backs"), "0|null|null");
}

TEST(a_tracker_s_own_reports_are_counted)
{
    import_text("a.csv", format(VISIT_HEADER "%s%s",
                                visits("a", 1, "$pageview $dead_click $dead_click $rageclick"),
                                visits("b", 1, "$pageview")));
    const char *sessions = ok("actlex measures --json");
    assert_is(column(sessions, "dead_clicks"), "2|0");
    assert_is(column(sessions, "rage_clicks"), "1|0");
}
