/* Sessions of named events: their summaries and their synonyms. */
#include "tests/support/logs.h"

#define COMMON "a_1 a_2 a_3 a_4 a_5 a_6 a_7 a_8"
#define MORE "b_1 b_2 b_3 b_4 b_5 b_6 b_7 b_8"

static const char *summary_of(const char *session)
{
    return ok("actlex summarise --list >/dev/null && actlex sql --json \"SELECT summary FROM "
              "summaries JOIN sessions ON id = session_id WHERE session = '%s'\" | "
              "sed 's/^.*summary\":\"//; s/\"}]$//' | tr -d '\\\\'",
              session);
}

static const char *story(const char *actions)
{
    ok("rm -f actlex.db");
    import_text("a.csv", format(VISIT_HEADER "%s", visits("s", 1, actions)));
    return summary_of("s1");
}

TEST(named_events_read_as_a_story_with_repeats_and_loops_folded)
{
    assert_is(story("browse_catalogue add_to_cart purchase"),
              "Browsed the catalogue, added to the cart, then purchased.");
    assert_is(story("search search search view_item view_cart view_item view_cart Payment"),
              "Searched 3 times, viewed an item and viewed the cart (twice over), then reached "
              "Payment.");
    assert_is(story("NEW FIN FIN BILLED"), "Went through NEW, FIN (twice) and BILLED.");
    assert_is(story("XX YY ZZ XX ZZ YY YY XX ZZ ZZ YY XX YY ZZ XX"),
              "Went through XX (4 times), YY (5 times in all) and ZZ (5 times in all); then again "
              "reached XX.");
}

TEST(commands_are_run)
{
    assert_is(story("ls cd make ls"), "Run ls (2 times), cd and make.");
    assert_is(story("bold italic save"), "Run bold, italic and save.");
    assert_has(story("ls ls cd cp mv rm ps du wc vi logout"), "and 2 more, ending with logout.");
}

TEST(a_long_story_keeps_its_ending_its_purchase_and_what_is_rare)
{
    import_text("a.csv", format(VISIT_HEADER "%s%s", visits("usual", 30, COMMON " purchase " MORE),
                                visits("odd", 1, "a_1 chat_help " COMMON " purchase " MORE)));
    const char *summary = summary_of("odd1");
    assert_has(summary, "chat help");
    assert_has(summary, "purchased");
    assert_has(summary, "took 5 other steps along the way; then reached b 8.");
}

TEST(a_story_that_omits_common_steps_follows_the_workspace)
{
    import_text("a.csv",
                format(VISIT_HEADER "%s%s", visits("long", 3, "a_0 chat_help " COMMON " " MORE),
                       visits("short", 1, "search")));
    import_text("b.csv", format(VISIT_HEADER "%s", visits("other", 9, COMMON " " MORE)));
    assert_has(summary_of("long1"), "chat help");
    import_text("c.csv", format(VISIT_HEADER "%s", visits("chat", 30, "chat_help")));
    assert_is(rows("SELECT summary FROM summaries"), "Searched.");
    assert_lacks(summary_of("long1"), "chat help");
}

TEST(a_page_view_names_its_page_which_is_masked_if_few_saw_it)
{
    GString *log = g_string_new("participant,session,time_s,action,page\n");
    for (int i = 1; i <= 3; i++)
        g_string_append_printf(log,
                               "p%d,s%d,0,$pageview,https://shop.test/shoes\n"
                               "p%d,s%d,1,$pageview,https://shop.test/%s\n",
                               i, i, i, i, i == 1 ? "people/quennell" : "cart");
    import_text("a.csv", kept(g_string_free(log, false)));
    assert_is(summary_of("s1"), "Viewed \"/shoes\" and \"/people/quennell\".");
    assert_has(ok("actlex align s1 s2"), "/cart");
    const char *report = ok("actlex report r.md && cat r.md");
    assert_has(report, "/shoes");
    assert_lacks(report, "quennell");
}

TEST(a_released_workspace_s_summaries_of_named_events_are_written_again)
{
    const char *statements =
        format("%s UPDATE events SET name = 'add_to_cart', role = NULL, label = NULL, value = NULL "
               "WHERE kind = 'action';",
               file_text(SOURCE_FOLDER "/tests/workspaces/format-4.sql"));
    execute_sql(statements);
    assert_is(rows("SELECT session_id FROM summaries"), "1|2|3|4");
    assert_has(ok("actlex summarise --list"), "On trips, added to the cart twice.");
}

TEST(synonyms_are_the_routes_to_one_end)
{
    import_text("a.csv",
                format(VISIT_HEADER "%s%s%s%s",
                       visits("again", 1, "search search view_item add_to_cart purchase"),
                       visits("search", 40, "search view_item add_to_cart purchase"),
                       visits("browse", 30, "browse view_item add_to_cart purchase view_home"),
                       visits("left", 50, "search view_item add_to_cart")));
    const char *pairs = ok("actlex synonyms --by words --threshold 0.2 --json");
    assert_is(column(pairs, "a"), "search1");
    assert_is(column(pairs, "b"), "browse1");
    assert_is(column(pairs, "kind"), "strategy");
    assert_is(ok("actlex synonyms --by words | tail -1 | tr -s ' '"),
              "session 3 4 to 5 71 71 purchased");
    assert_is(column(ok("actlex align search1 browse1 --json"), "match"), "null|null|=|=|=|null");
    assert_is(column(ok("actlex routes browse1 left1 --json"), "route"), "left1|browse1");
}
