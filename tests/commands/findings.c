/* The findings that a report opens with. */
#include "tests/support/logs.h"

static const char *findings(const char *options)
{
    return ok("actlex report r.md --by words %s && sed -n 's/^- //p' r.md | tr -d '\\\\'", options);
}

static void import_shop(void)
{
    import_text("a.csv",
                format(VISIT_HEADER "%s%s%s%s", visits("buy", 30, "home item cart purchase"),
                       visits("ask", 20, "home item help item cart purchase"),
                       visits("look", 40, "home item"), visits("drop", 10, "home item cart")));
}

TEST(a_clickstream_s_findings_have_exact_counts)
{
    import_shop();
    assert_is(
        findings(""),
        "The 100 sessions take 4 routes. The commonest, in 40 (40%), is home → item.\n"
        "50 of 100 sessions (50%) reach “purchase”, whose name suggests that it is the goal.\n"
        "The main funnel is home → item → cart → purchase. Of the sessions that enter it, 50 of "
        "100 (50%) complete it.\n"
        "That funnel loses most after “item”: of the sessions that get there, 40 of 100 (40%) do "
        "not go on to “cart”.\n"
        "The sessions that miss the goal most often end at “item”: 40 of 50 (80%).\n"
        "Sessions with “help” on the way reach “purchase” more often: 20 of 20 (100%), against 30 "
        "of 80 (38%) of the others.\n"
        "The step most widely repeated is “item”: 20 of 100 sessions (20%) have it more than "
        "once, and all of those come back to it after another step.");
    assert_is(
        ok("grep '^## ' r.md | tr -d '#' | paste -s -d ,"),
        " Findings, Goals, Funnel, Routes, Flow, What goes with the goal, Vocabulary, Summaries");
    assert_has(ok("actlex report r.html && cat r.html"), "<ul>\n<li>The 100 sessions");
}

TEST(the_goal_can_be_named_and_the_sessions_chosen)
{
    import_shop();
    assert_has(findings("--goal CART"), "60 of 100 sessions (60%) reach “cart”, the goal.");
    assert_has(findings("--where \"session NOT LIKE 'look%'\""), "50 of 60 sessions (83%) reach");
    assert_fails(2, "actlex report r.md --goal purchse", "purchase");
}

TEST(the_demo_s_findings_are_what_its_shop_was_given)
{
    ok("actlex -w actlex.db demo");
    const char *found = findings("");
    assert_has(found, "The 480 sessions on shop");
    assert_has(found, "device = mobile reach “purchase” less often");
    assert_has(found, "“payment_error” is unusually common in the week of 2024-03-25");
    assert_has(found, format("%s of 480 sessions (3.8%%) have a rage click",
                             ok("actlex match @rage --csv | tail -n +2 | wc -l")));
    assert_lacks(found, "apply_coupon"); /* it only comes late in the checkout */
    assert_has(found, "keys a minute");
    assert_has(found, "fixations");
    assert_has(found, "macro F1");
}

TEST(findings_mask_what_few_typed_and_rare_attributes)
{
    GString *log = g_string_new("participant,session,time_s,action,label,value,answer\n");
    for (int i = 0; i < 40; i++) {
        const char *row = i < 20 ? format("ann,s%d", i) : format("p%d,s%d", i, i);
        const char *answer = i < 20 ? "Wolverhampton" : "none";
        g_string_append_printf(log, "%s,0,type,Name,%s,%s\n", row, i < 20 ? "Quennell" : "x",
                               answer);
        if (i < 20)
            g_string_append_printf(log, "%s,1,click,Quennell,,%s\n", row, answer);
        if (i > 1 && i < 22)
            g_string_append_printf(log, "%s,2,click,Purchase,,%s\n", row, answer);
    }
    import_text("a.csv", kept(g_string_free(log, false)));
    const char *found = findings("");
    assert_has(found, "type Name → click ••• → click Purchase");
    assert_has(found, "Sessions with answer = ");
    assert_lacks(file_text("r.md"), "Quennell");
    assert_lacks(file_text("r.md"), "Wolverhampton");
    assert_has(findings("--reveal"), "Quennell");
}
