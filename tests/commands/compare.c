/* `compare` on named events: what rises is found, and what chance explains is left out. */
#include "tests/support/test.h"

/* Two weeks of random browsing. In the second, `failures` sessions end in an error. */
static void import_weeks(int first, int second, int failures)
{
    static const char *const pages[] = {"home", "search", "product", "cart", "help", "promo"};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GString) log = g_string_new("session,timestamp,action\n");
    for (int session = 0; session < first + second; session++) {
        const char *day = session < first ? "2024-05-07" : "2024-05-14";
        for (int step = 0; step < 8; step++)
            g_string_append_printf(log, "s%d,%s 10:00:0%d,%s\n", session, day, step,
                                   pages[g_rand_int_range(random, 0, G_N_ELEMENTS(pages))]);
        if (session >= first + second - failures)
            g_string_append_printf(log, "s%d,%s 10:00:09,error\n", session, day);
    }
    put_file("weeks.csv", log->str);
    ok("actlex import weeks.csv");
}

#define COMPARE "actlex compare week=2024-05-06 week=2024-05-13 "

TEST(a_single_action_that_rises_is_all_that_is_listed)
{
    import_weeks(200, 200, 40);
    const char *found = ok(COMPARE "--json");
    assert_is(column(found, "activity"), "error");
    assert_is(column(found, "favours"), "week=2024-05-13");
    assert_is(column(found, "sessions_b"), "40");
    /* Twice Fisher's p, which is 2 C(200, 40) / C(400, 40). */
    double fisher = 2;
    for (int i = 0; i < 40; i++)
        fisher *= (200.0 - i) / (400.0 - i);
    g_assert_cmpfloat_with_epsilon(number(found, "p_unadjusted") / fisher, 2, 1e-6);
    assert_has(ok(COMPARE), "0 : 40");
    assert_fails(1, "actlex compare week=2024-05-07 week=2024-05-13", "named by its Monday");
}

TEST(an_action_that_every_session_has_once_is_no_difference)
{
    g_autoptr(GString) log = g_string_new("session,task,action\n");
    for (int i = 0; i < 50; i++)
        g_string_append_printf(log, "a%d,x,login\nb%d,y,login\nb%d,y,help\n", i, i, i);
    put_file("a.csv", log->str);
    ok("actlex import a.csv");
    assert_lacks(format("|%s|", column(ok("actlex compare x y --json"), "activity")), "|login|");
}

TEST(chance_alone_lists_nothing_even_in_unequal_groups)
{
    import_weeks(2000, 25, 1);
    assert_is(ok(COMPARE "--json"), "[]");
    assert_has(said(), "nothing differs beyond chance");
}

TEST(a_small_study_gets_leads_that_are_called_so)
{
    import_weeks(5, 5, 5);
    assert_has(ok(COMPARE "--top 1"), "error");
    assert_has(said(), "only leads");
}
