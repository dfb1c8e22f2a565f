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

/* The rows of a key log from words such as "+a", which is the key a going down, and "-a". */
static const char *keys(const char *participant, const char *task, const char *words, int times)
{
    g_auto(GStrv) each = g_strsplit(words, " ", -1);
    GString *log = g_string_new(NULL);
    for (int i = 0, ms = 0; i < times; i++)
        for (char **word = each; *word; word++)
            g_string_append_printf(log, "%s,%s,%s,%d,key%s,%s\n", participant, task, task, ms += 50,
                                   **word == '+' ? "down" : "up", *word + 1);
    return kept(g_string_free(log, false));
}

TEST(a_key_is_described_with_the_modifiers_that_were_held)
{
    const char *log = KEY_HEADER;
    for (int i = 0; i < 3; i++)
        log = format("%s%s%s", log,
                     keys(format("p%d", i), "undo", "+Control +z -z +z -z +z -z -Control", 10),
                     keys(format("p%d", i), "doze", "+z -z", 10));
    import_text("a.csv", log);
    assert_is(column(ok("actlex vocab --top 1 --json"), "description"),
              "shortcut Ctrl+Z; sometimes without Ctrl");
    assert_is(column(ok("actlex frequent --top 1 --json"), "description"),
              "type \"z\"|shortcut Ctrl+Z");
    assert_has(ok("actlex context k1 --in doze --brief"), "meaning  type \"z\"\n");
    const char *features = ok("actlex recognise --window 8 | grep '^undo.*z↓'");
    assert_has(features, "Ctrl+Z");
    assert_lacks(features, "type");
}

TEST(a_neighbour_is_described_as_it_was_at_that_occurrence)
{
    const char *log = KEY_HEADER;
    for (int i = 0; i < 3; i++)
        log = format("%s%s", log, keys(format("p%d", i), "doze", "+a -a +a -a +z -z", 9));
    import_text("a.csv",
                format("%s%s", log, keys("q", "undo", "+Control +z -z +a -a -Control", 1)));
    ok("actlex learn --merges 2");
    assert_is(column(ok("actlex context k1 --in undo --json"), "before"), "shortcut Ctrl+Z");
    assert_has(ok("actlex context k1 --csv | tail -1"), "shortcut Ctrl+Z");
    assert_lacks(ok("actlex context k1 --csv | grep doze"), "Ctrl");
}

TEST(a_large_corpus_answers_from_what_was_stored)
{
    ok("awk 'BEGIN { print \"participant,session,task,time_ms,event,key\";"
       " for (s = 0; s < 14; s++) for (i = 0; i < 17000; i++) {"
       " x = (x * 75 + 74) %% 65537; key = substr(\"aaabbcde\", x %% (8 - s %% 3) + 1, 1);"
       " row = \"p\" s %% 5 \",s\" s \",t\" s \",\" i * 10;"
       " print row \",keydown,\" key; print row \",keyup,\" key } }' > a.csv");
    ok("actlex import a.csv && actlex learn --merges 20");
    assert_is(rows("SELECT count(*), count(profile) FROM activity_profiles"), "31,3");
    const char *line = "actlex vocab --csv && actlex context k1 && actlex context k3 --brief";
    const char *stored = ok("%s", line);
    assert_has(said(), "these are the first 10 of ");
    execute_sql("DELETE FROM activity_profiles");
    assert_is(ok("%s", line), stored);
    g_assert_cmpfloat(g_ascii_strtod(ok("actlex context k1 --csv | wc -l"), NULL), ==,
                      1 + number(ok("actlex vocab --top 1 --json"), "occurrences"));
}

TEST(a_log_without_releases_has_no_rollover)
{
    import_text("a.csv", format(KEY_HEADER "%s", keys("p", "t", "+a +b", 3)));
    assert_is(column(ok("actlex vocab --top 1 --json"), "description"), "type \"ab\"");
}

TEST(a_mouse_that_lies_still_rests)
{
    const char *log = "participant,session,time_ms,x,y\n";
    for (int i = 0; i < 40; i++)
        log = format("%sp,still,%d,10,10\nq,slow,%d,%d,900\n", log, 10 * i, 10 * i, 900 + i);
    put_file("a.csv", log);
    ok("actlex import a.csv --screen 1000x1000");
    assert_is(column(ok("actlex vocab --top 2 --json"), "description"),
              "rest, top left (2 samples)|move slowly within bottom right (2 moves)");
}

TEST(surprise_puts_a_habit_above_what_is_only_common)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 600; i++)
        g_string_append(text,
                        i % 30 == 0 ? "qu" : format("%c", 'a' + g_rand_int_range(random, 0, 3)));
    import_text("a.csv", format(KEY_HEADER "%s", typing("p", "s", "t", text->str, 1)));
    const char *by_count = ok("actlex vocab --top 3 --json");
    assert_lacks(by_count, "KeyDown_q");
    assert_lacks(by_count, "surprise");
    const char *top = ok("actlex vocab --sort surprise --top 1 --json");
    assert_is(column(top, "description"), "type \"qu\"");
    g_assert_cmpfloat_with_epsilon(number(top, "expected"), 20.0 * 20 / 620, 0.05);
}

TEST(gestures_are_a_modality_that_must_be_asked_for)
{
    const char *log = "participant,session,time_ms,event,x,y\n";
    for (int i = 0; i < 3; i++)
        log = format("%sp,%d,0,mousemove,0,0\np,%d,10,mousemove,200,0\np,%d,20,mousemove,400,0\n"
                     "p,%d,30,click,400,0\np,%d,40,mousemove,400,%d\n",
                     log, i, i, i, i, i, 20 + 150 * i);
    put_file("a.csv", log);
    ok("actlex import a.csv --screen 800x600");
    assert_lacks(ok("actlex lengths --json && actlex learn --json && actlex vocab --json"),
                 "gestures");
    const char *listed = ok("actlex vocab --modality gestures --json");
    assert_is(column(listed, "activity"), "Stroke_Right_Long Click_Left");
    assert_is(column(listed, "description"), "long stroke right, click");
    assert_is(column(ok("actlex match @g1 --json"), "last_step"), "4|4|4");
    assert_is(column(ok("actlex show 1 --atoms gestures:1-1 --json"), "step"), "2|3");
}

/* Without a screen's size, places are relative to all that the participant's mouse covered. */
TEST(a_new_session_widens_the_screen_of_earlier_ones_within_one_process)
{
    put_file("a.csv", "participant,time_ms,event,x,y\np,0,mousemove,0,0\np,9,mousedown,100,100\n");
    put_file("b.csv", "participant,time_ms,event,x,y\np,0,mousemove,0,0\np,9,mousedown,900,900\n");
    put_file("s.actlex", "import a.csv\nshow a\nimport b.csv\nshow a\n");
    const char *shown = ok("actlex run s.actlex | grep -o 'top left\\|bottom right' | uniq");
    assert_is(shown, "bottom right\ntop left");
}
