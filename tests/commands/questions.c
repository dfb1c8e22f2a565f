/* `find` with a question: exact answers, goals with a filter, and rankings that say what they are.
 */
#include "tests/support/logs.h"

/* Twelve sessions that search and leave, one that buys, and one that declines. */
static void import_shop(void)
{
    g_autoptr(GString) log = g_string_new("participant,session,time_s,action\n");
    for (int i = 0; i < 12; i++)
        g_string_append_printf(log, "p%d,s%d,0,search\np%d,s%d,9,addToCart\n", i / 2, i, i / 2, i);
    g_string_append(log, "b,buyer,0,search\nb,buyer,1,search\nb,buyer,2,search\n"
                         "b,buyer,5,addToCart\nb,buyer,70,purchase\nd,decliner,0,policyDecline\n");
    import_text("shop.csv", log->str);
}

TEST(an_exact_answer_shows_its_pattern_and_count)
{
    import_shop();
    assert_has(ok("actlex find added to the basket but never paid"),
               "read as addToCart & !purchase · 12 of 14 sessions · 6 people");
    assert_has(said(), "the first 10 of 12 sessions");
    assert_is(ok("actlex find added to the basket but never paid --csv | wc -l"), "13");
    assert_is(ok("actlex find added to the basket but never paid --csv --top 2 | wc -l"), "3");
    const char *hit = ok("actlex find who bought over a minute after adding to the cart --json");
    assert_is(column(hit, "session"), "buyer");
    assert_is(column(hit, "pattern"), "addToCart ..[>1m] purchase");
    assert_is(column(hit, "last_step"), "5");
    assert_is(column(hit, "score"), "null");
    assert_is(column(ok("actlex find searched --where \"participant = 'p1'\" --json"), "session"),
              "s2|s3");
    assert_is(rows("SELECT count(*) FROM summaries"), "0");
}

TEST(an_attribute_s_value_in_a_question_is_offered_as_a_condition)
{
    import_shop();
    ok("actlex label buyer --set kind=new");
    assert_has(ok("actlex find new users who purchased --by words"), "similar sessions");
    assert_has(said(), "add --where \"kind = 'new'\"");
}

TEST(no_session_may_fit)
{
    import_shop();
    assert_has(ok("actlex find bought before searching"), "read as purchase .. search · 0 of 14");
    assert_is(ok("actlex find bought before searching --json"), "[]");
}

TEST(a_limit_on_several_repeats_is_on_the_whole_match)
{
    import_shop();
    assert_is(column(ok("actlex find searched 3 times within 2 seconds --json"), "within"), "2s");
    assert_is(ok("actlex find searched 3 times within 1 second --json"), "[]");
}

TEST(a_ranking_says_what_it_could_not_honour)
{
    import_shop();
    assert_has(
        ok("actlex find searched before teleporting --by words"),
        "could not honour \"before\", as \"teleporting\" names no action · similar sessions");
    ok("actlex find searched before teleporting --by words --json");
    assert_has(said(), "could not honour");
    assert_is(column(ok("actlex find decline of empires --by words --json"), "session"),
              "decliner");
}

TEST(a_goal_ranks_and_the_rest_filters)
{
    import_text("ui.csv", UI_HEADER "p,booked,inn,,type,textbox,Hotel,Oslo\n"
                                    "p,booked,inn,,click,button,Book now,\n"
                                    "q,looked,inn,,type,textbox,Hotel,Rome\n"
                                    "r,other,shop,,click,button,Boots,\n");
    const char *hits = ok("actlex find looked for a hotel but did not book --by words --json");
    assert_is(column(hits, "session"), "looked");
    assert_is(column(hits, "pattern"), "!\"Book now\"");
    hits = ok("actlex find Book a hotel in Oslo without breakfast --by words --top 1 --json");
    assert_is(column(hits, "session"), "booked");
    assert_is(column(hits, "pattern"), "null");
}

TEST(rage_clicks_and_keys_are_steps)
{
    import_text("mouse.csv", "participant,session,time_ms,event,x,y\np,calm,0,click,5,5\n"
                             "q,angry,0,click,5,5\nq,angry,200,click,5,5\nq,angry,400,click,5,5\n");
    assert_is(column(ok("actlex find rage click --json"), "session"), "angry");
    import_text("keys.csv",
                KEY_HEADER "p,once,t,0,keydown,Backspace\n"
                           "q,twice,t,0,keydown,Backspace\nq,twice,t,90,keydown,Backspace\n");
    assert_is(column(ok("actlex find pressed backspace twice --json"), "session"), "twice");
}
