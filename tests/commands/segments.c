/* Segments, --since and --until, and grouping by periods and by several keys. */
#include "tests/support/test.h"

static void import_visits(void)
{
    put_file("visits.csv", "session,participant,timestamp,action,group\n"
                           "a,p,2024-05-05 23:59:59,home,x\na,p,2024-05-06 00:00:09,cart,x\n"
                           "b,q,2024-05-06 00:00:00,home,x\nb,q,2024-05-06 00:05:00,cart,x\n"
                           "c,r,2024-05-12 23:59:00,home,it's\n"
                           "d,s,2024-05-13 00:00:00,home,\nd,s,2024-05-13 00:00:05,cart,\n");
    ok("actlex import visits.csv");
}

static const char *sessions(const char *options)
{
    return column(ok("actlex sessions --json %s", options), "session");
}

/* The sessions that are listed after the lines of a script. */
static const char *sessions_after(const char *lines)
{
    put_file("script.txt", format("%s --json\n", lines));
    return column(ok("actlex run script.txt"), "session");
}

TEST(since_and_until_go_by_a_sessions_start_and_keep_whole_days)
{
    import_visits();
    assert_is(sessions("--since 2024-05-06"), "b|c|d");
    assert_is(sessions("--until 2024-05-12"), "a|b|c");
    assert_is(sessions("--until '2024-05-12 12:00'"), "a|b");
    assert_is(sessions("--since 2024-05 --until 2024"), "a|b|c|d");
    assert_is(sessions("--since 2024-05-06 --where \"session = 'a' OR session = 'd'\""), "d");
    assert_is(sessions("--until 2024-05-06 --where '1 -- all'"), "a|b");
    assert_is(column(ok("actlex funnel home cart --since 2024-05-12 --json"), "sessions"), "2|1");
    assert_is(ok("actlex sql 'SELECT count(*) AS n FROM sessions' --since 2024-05-12 --csv"),
              "n\n2");
    ok("actlex export some.csv \"sessions --where 'events = 2'\" --until 2024-05-05");
    assert_lacks(file_text("some.csv"), "\nb,");
    assert_has(file_text("some.csv"), "\na,");
}

TEST(dates_must_be_clear_and_the_sessions_must_have_some)
{
    put_file("a.csv", "session,time_s,action\na,0,home\na,5,cart\n");
    ok("actlex import a.csv");
    assert_fails(2, "actlex paths --since 2024-05-06", "--since: the sessions have no dates");
    assert_fails(2, "actlex report r.html --until 2024-05-06",
                 "--until: the sessions have no dates");
    assert_fails(2, "actlex measures --by week --by session", "need dates");
    assert_fails(2, "actlex sessions --since 03/04/2024", "--since takes a date such as");
    assert_fails(2, "actlex sessions --until 2024-02-30", "--until takes a date such as");
    assert_fails(2, "actlex sessions --until yesterday", "--until takes a date such as");
}

TEST(a_repeated_by_is_a_list_of_keys)
{
    import_visits();
    static const char *const commands[] = {"funnel home cart", "frequent",
                                           "frequent --gaps --support 1", "measures"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *listed = ok("actlex %s --by week,group --csv", commands[i]);
        assert_has(listed, "2024-04-29 · x");
        assert_is(ok("actlex %s --by week --by group --csv", commands[i]), listed);
    }
}

TEST(a_segment_holds_until_it_is_replaced_or_cleared)
{
    import_visits();
    assert_is(sessions_after("segment matches('cart')\nsessions"), "a|b|d");
    assert_has(said(), "the segment has 3 sessions: matches('cart')");
    assert_is(sessions_after("segment matches('cart')\nsessions --where \"session > 'a'\""), "b|d");
    assert_is(sessions_after("segment matches('cart')\nsegment events = 1\nsessions"), "c");
    assert_is(sessions_after("segment events = 2\nsegment --add --since 2024-05-13\nsessions"),
              "d");
    assert_is(sessions_after("segment events = 1\nsegment\nsessions"), "c");
    assert_is(sessions_after("segment events = 1\nsegment --clear\nsessions"), "a|b|c|d");
    put_file("inner.txt", "segment events = 2\n");
    assert_is(sessions_after("segment events = 1\nrun inner.txt\nsessions"), "c");
    assert_fails(1, "printf 'segment events = 1\\nsegment events = 9\\nsessions\\n' | actlex repl",
                 "no session meets");
    ok("printf 'segment events = 1\\nreport r.md\\nexport all.csv\\n' | actlex repl");
    assert_has(file_text("r.md"), "events = 1");
    assert_lacks(file_text("all.csv"), "cart");
    ok("actlex segment events = 1");
    assert_has(said(), "a segment lasts only");
    assert_is(sessions(""), "a|b|c|d");
}

TEST(a_segment_of_a_listing_has_its_sessions)
{
    import_visits();
    static const char *const listings[][2] = {
        {"match 'home cart' --within 10s", "a|d"},
        {"match home --in week=2024-05-06", "b|c"},
        {"match cart --in day=2024-05-06", "b"},
        {"match ^ --in month=2024-05", "a|b|c|d"},
        {"match home --in 'week,group=2024-05-06 · x'", "b"},
        {"match home --in 'group=(none)'", "d"},
        {"match home --in group=it\\'s", "c"},
        {"match cart --since 2024-05-06", "b|d"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        assert_is(column(ok("actlex %s --json", listings[i][0]), "session"), listings[i][1]);
        const char *quoted = kept(g_shell_quote(listings[i][0]));
        assert_is(sessions_after(format("segment --of %s\nsessions", quoted)), listings[i][1]);
    }
    assert_is(sessions_after("segment --of 'context a1 --in q'\nsessions"), "b");
    assert_is(sessions_after("segment session > 'b'\nsegment --of 'match cart'\nsessions"), "d");
    assert_fails(2, "actlex segment --of 'match @a1 --since 2024-05-06'",
                 "only some of the sessions");
    assert_fails(2, "actlex segment --of paths", "--of takes");
}

TEST(changes_never_act_silently_on_a_segment)
{
    import_visits();
    static const char *const changes[] = {"drop --yes", "label --task t", "split --idle 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        put_file("script.txt", format("segment events = 2\n%s\n", changes[i]));
        assert_fails(2, "actlex run script.txt", "does not count by itself: events = 2");
        put_file("script.txt", changes[i]);
        assert_fails(2, "actlex run script.txt --since 2024-05-06", "say which sessions");
    }
    assert_is(sessions("--where 'task IS NULL'"), "a|b|c|d");
    put_file("script.txt", "segment events = 2\ndrop --since 2024-05-12\nlabel c --task t\nundo\n");
    ok("actlex run script.txt");
    assert_has(said(), "only within the condition in force: events = 2");
    assert_is(sessions(""), "a|b|c");
}
