#include "tests/support/logs.h"

TEST(vocab_lists_merges_by_count)
{
    import_text("a.csv", format(KEY_HEADER "%s%s", typing("p", "s", "t", "to ", 3),
                                typing("q", "r", "t", "t", 2)));
    const char *listed = ok("actlex vocab --json");
    assert_has(listed, "[{\"id\":\"k1\",\"count\":5,\"participants\":2,\"length\":2,\"activity\":"
                       "\"KeyDown_t KeyUp_t\",\"description\":\"type \\\"t\\\"\",");
    assert_is(column(listed, "count"), "5|3|3|3|3");
    assert_is(column(ok("actlex vocab --sort length --top 1 --json"), "description"),
              "type \"to \"");
    assert_is(column(ok("actlex vocab --match '^space$' --json"), "id"), "k2");
    assert_is(column(ok("actlex vocab --merges 2 --json"), "id"), "k1|k2");
    assert_fails(1, "actlex vocab --modality mouse", "they have: keyboard");
}

TEST(nothing_merges_across_sessions)
{
    import_text("a.csv", "participant,session,action\np,1,ls\np,2,ls\np,3,ls\n");
    assert_is(column(ok("actlex vocab --json"), "activity"), "ls End");
}

TEST(learn_sets_the_length_that_others_keep_to)
{
    import_two_tasks();
    const char *learnt = ok("actlex learn --merges 3 --json");
    assert_has(learnt, "[{\"modality\":\"keyboard\",\"merges\":3,\"size\":12,\"seconds\":");
    assert_is(column(ok("actlex vocab --json"), "id"), "k1|k2|k3");
    assert_is(column(ok("actlex vocab --merges 4 --json"), "id"), "k1|k2|k3|k4");
}

TEST(lengths_summarise_the_vocabulary)
{
    ok("actlex -w actlex.db demo");
    const char *lengths = ok("actlex lengths --modality both --json");
    assert_is(column(lengths, "merges"), "300|600|900");
    assert_is(format("%g,%g,%g", number(lengths, "min"), number(lengths, "median"),
                     number(lengths, "max")),
              rows("WITH l AS (SELECT length FROM activities WHERE rank <= 300 ORDER BY 1) SELECT "
                   "min(length), (SELECT avg(length) FROM (SELECT * FROM l LIMIT 2 OFFSET 149)), "
                   "max(length) FROM l"));
}

TEST(context_leads_to_the_events)
{
    import_text("a.csv", "participant,session,task,action\np,s,t,cd\np,s,t,ls\np,s,t,vi\np,s,t,"
                         "make\nq,r,u,ls\nq,r,u,vi\nq,r,u,cc\n");
    const char *found = ok("actlex context a1 --json");
    assert_is(column(found, "atom"), "2|1");
    assert_is(column(found, "before"), "cd|null");
    assert_is(column(found, "after"), "make|cc");
    assert_is(column(ok("actlex context a1 --in u --json"), "session"), "r");
    assert_is(column(ok("actlex show s --atoms actions:2-3 --json"), "name"), "ls|vi");
    assert_has(ok("actlex context 1"), "is followed by");
    assert_fails(1, "actlex context a2", "ends after 1 merge");
    assert_fails(2, "actlex context zz", "is not an activity's id");
}

TEST(frequent_gives_rates_by_group)
{
    import_two_tasks();
    ok("actlex label p4-two --task ''");
    const char *top = ok("actlex frequent --top 1 --json");
    assert_is(column(top, "group"), "one|two|(none)");
    assert_is(column(top, "count"), "200|75|25");
    assert_is(column(top, "per_1000_atoms"), "250|250|250");
    assert_is(column(ok("actlex frequent --by participant --length 4 --top 1 --json"), "count"),
              "50|50|50|50");
}

TEST(compare_ranks_by_how_well_sessions_separate)
{
    import_text("a.csv", format(KEY_HEADER "%s%s%s%s", typing("p", "1", "x", "aab", 1),
                                typing("q", "2", "x", "ab", 1), typing("p", "3", "y", "ab", 1),
                                typing("q", "4", "y", "b", 1)));
    ok("actlex learn --merges 2");
    const char *found = ok("actlex compare x y --json");
    assert_is(column(found, "favours"), "x|y");
    assert_is(column(found, "description"), "type \"a\"|type \"b\"");
    assert_is(column(found, "separation"), "0.875|0.875"); /* three wins and a tie in four pairs */
    assert_is(column(found, "rate_b"), "125|375");
    assert_has(ok("actlex compare participant=p participant=q --json"), "participant=q");
    assert_fails(1, "actlex compare x z", "name a task (x, y)");
}
