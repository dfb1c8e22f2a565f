/* Summaries, search and synonyms. */
#include "tests/support/logs.h"

static void import_routes(void)
{
    import_text(
        "a.csv", UI_HEADER
        "p,short,eat,Plan a birthday,type,searchbox,Search,Leeds\np,short,eat,Plan a "
        "birthday,select,combobox,Guests,2 people\np,short,eat,Plan a birthday,click,button,Book a "
        "table,\n"
        "q,again,eat,,type,searchbox,Search,Leeds\nq,again,eat,,select,combobox,Guests,2 "
        "people\nq,again,eat,,click,button,Book a table,\n"
        "p,long,eat,,click,searchbox,Search,\np,long,eat,,type,searchbox,Search,Leeds\np,long,eat,,"
        "select,combobox,Guests,2 people\np,long,eat,,click,button,Book a table,\n"
        "p,twin,dine,,type,searchbox,Find,Leeds\np,twin,dine,,select,combobox,Guests,2 "
        "people\np,twin,dine,,click,button,Book a table,\n"
        "p,shoes,shop,,type,searchbox,Search,boots\np,shoes,shop,,click,button,Add to cart,\n"
        "p,blank,shop,,click,svg,,\nq,blank2,other,,click,svg,,\n");
}

TEST(a_summary_keeps_typed_and_chosen_values)
{
    import_routes();
    const char *summary = ok("actlex summarise --where \"session = 'long'\" --json");
    assert_is(column(summary, "summary"),
              "On eat, search for \"Leeds\", set Guests to 2 people, then book a table.");
    assert_is(rows("SELECT first_step, last_step FROM subgoals"), "1,2|3,3|4,4");
}

TEST(raw_typing_is_described_and_not_quoted)
{
    import_text("a.csv", format(KEY_HEADER "%s", typing("p", "s", "t", "hunter", 2)));
    import_text("b.csv",
                "participant,session,time_ms,action\np,taps,0,h\np,taps,200,u\np,taps,400,n\n");
    assert_is(column(ok("actlex summarise --json"), "summary"),
              "Type 12 characters.|Type 3 characters.");
    assert_is(ok("actlex find hunter --json"), "[]");
}

TEST(find_ranks_and_shows_why)
{
    import_routes();
    const char *hits = ok("actlex find someone adding boots --json");
    assert_is(column(hits, "session"), "shoes");
    assert_is(column(hits, "why"), "search for \"«boots»\" … «add» to cart");
    assert_has(column(hits, "summary"), "On shop");
    g_assert_cmpfloat(number(hits, "score"), >, 0);
    assert_is(column(ok("actlex find leeds on dine --top 1 --json"), "session"), "twin");
    assert_is(column(ok("actlex find leeds --where \"participant = 'q'\" --json"), "session"),
              "again");
}

TEST(a_query_is_never_syntax)
{
    import_routes();
    assert_is(column(ok("actlex find 'boots\" OR NEAR(x* -y: ^z' --json"), "session"), "shoes");
    assert_fails(2, "actlex find '*?'", "no word to search for");
}

TEST(stated_intentions_are_searched_only_when_asked)
{
    import_routes();
    assert_is(ok("actlex find birthday --json"), "[]");
    assert_lacks(ok("actlex summarise; actlex synonyms --json"), "birthday");
    assert_is(column(ok("actlex find birthday --in intentions --json"), "session"), "short");
}

TEST(synonyms_come_in_three_kinds)
{
    import_routes();
    const char *pairs = ok("actlex synonyms --spans sessions --json");
    assert_is(column(pairs, "a"), "short|short|again|again|long");
    assert_is(column(pairs, "b"), "long|twin|long|twin|twin");
    assert_is(column(pairs, "kind"), "strategy|pattern|strategy|pattern|usability");
    assert_is(column(pairs, "shorter"), "short|null|again|null|twin");
    assert_lacks(ok("actlex synonyms --threshold 0 --json"), "blank");
}

TEST(the_demo_has_every_kind_and_sub_goals_come_apart)
{
    ok("actlex -w actlex.db demo");
    const char *pairs = ok("actlex synonyms --json");
    assert_has(column(pairs, "kind"), "strategy");
    assert_has(column(pairs, "kind"), "usability");
    assert_has(column(pairs, "kind"), "pattern");
    assert_has(column(pairs, "span"), "session|subgoal");
    assert_lacks(column(pairs, "span"), "subgoal|session");
    assert_has(column(pairs, "a"), ":1-");
}

TEST(align_pairs_like_steps)
{
    import_routes();
    assert_is(column(ok("actlex align long twin --json"), "match"), "null|≈|=|=");
    assert_is(column(ok("actlex align long:3-4 short:3 --json"), "b"), "null|click Book a table");
    assert_fails(1, "actlex align long:9-10 short", "has only 4 steps");
}
