/* Files go in whole or not at all, and once. */
#include "tests/support/logs.h"

#define TWO_KEYS KEY_HEADER "p1,s1,t,0,keydown,a\np1,s1,t,80,keyup,a\n"

TEST(the_report_says_what_was_read)
{
    put_file("a.csv", TWO_KEYS "p1,s1,t,90,focus,\n");
    const char *report = ok("actlex import a.csv --json");
    assert_has(
        report,
        "[{\"file\":\"a.csv\",\"format\":\"table\",\"sessions\":1,\"events\":2,\"skipped\":1");
    assert_has(said(), "skipped: \"focus\" events (1)");
    assert_has(ok("actlex sessions --json"),
               "\"session\":\"s1\",\"participant\":\"p1\",\"task\":\"t\"");
    assert_is(column(ok("actlex sessions --json"), "duration_ms"), "80");
    assert_is(ok("stat -c %%a actlex.db; ls"), "600\na.csv\nactlex.db");
}

TEST(importing_twice_adds_nothing)
{
    import_text("a.csv", TWO_KEYS);
    ok("cp a.csv b.csv; gzip -k a.csv");
    assert_is(column(ok("actlex import a.csv b.csv a.csv.gz - --json <b.csv"), "events"),
              "0|0|0|0");
    assert_has(said(), "already imported");
    assert_is(rows("SELECT count(*) FROM events"), "2");
}

TEST(a_copy_without_names_is_known_by_its_events)
{
    const char *log = "time_ms,event,key\n";
    for (int i = 0; i < 30; i++)
        log = format("%s%d,keydown,a\n", log, 100 * i);
    import_text("p1/trial.csv", log);
    import_text("backup/trial.csv", log);
    assert_has(said(), "already imported, as ");
    assert_is(rows("SELECT participant, session, events FROM sessions"), "p1,trial,30");
}

TEST(a_changed_file_needs_replace_and_keeps_its_labels)
{
    import_text("a.csv", TWO_KEYS);
    ok("actlex label s1 --set hand=left");
    put_file("a.csv", TWO_KEYS "p1,s1,t,200,keydown,b\n");
    assert_fails(1, "actlex import a.csv", "--replace");
    assert_is(rows("SELECT count(*) FROM events"), "2");
    ok("actlex import a.csv --replace");
    assert_is(rows("SELECT step, name FROM timeline"), "1,a|2,a|3,b");
    assert_is(rows("SELECT key, value FROM attributes"), "hand,left");
    assert_is(rows("SELECT count(*) FROM files"), "1");
}

TEST(a_bad_row_keeps_the_whole_file_out)
{
    put_file("good.csv", TWO_KEYS);
    put_file("bad.csv", format(KEY_HEADER "%sp2,s2,t,12:61:03,keydown,a\n",
                               typing("p2", "s2", "t", "abc", 2000)));
    assert_fails(
        1, "actlex import bad.csv good.csv",
        "actlex: bad.csv:12002: \"12:61:03\" in column \"time_ms\" is not a time\n  nothing was "
        "imported from this file; --skip-bad-rows imports the other 12,000 rows");
    assert_is(rows("SELECT session, (SELECT count(*) FROM events) FROM sessions"), "s1,2");
    assert_is(column(ok("actlex import bad.csv --skip-bad-rows --json"), "skipped"), "1");
    assert_is(rows("SELECT count(*) FROM events"), "12002");
}

TEST(what_is_no_log_gets_a_clear_error)
{
    put_file("notes.csv", "colour,size\nred,2\n");
    put_file("empty.csv", "");
    put_file("open.csv", TWO_KEYS "p1,\"s1,t,90,keyup,a\n");
    put_file("latin.csv", TWO_KEYS "p1,s1,t,90,keydown,\xe9\n");
    put_file("cut.jsonl", "{\"event\":\"keydown\",\"key\":\"a\"}\n{\"event\":");
    assert_fails(1, "actlex import missing.csv", "missing.csv: No such file");
    g_assert_false(g_file_test("actlex.db", G_FILE_TEST_EXISTS));
    assert_fails(1, "actlex import notes.csv", "--map event=COLUMN");
    assert_fails(1, "actlex import empty.csv", "empty.csv: the file is empty");
    assert_fails(1, "actlex import open.csv", "open.csv:4: a quote opens here");
    assert_fails(1, "actlex import latin.csv", "latin.csv:4: this is not UTF-8");
    assert_fails(1, "actlex import cut.jsonl", "cut.jsonl:2: the file ends in the middle");
    assert_fails(2, "actlex import latin.csv --map colour=x", "the fields are");
    assert_is(rows("SELECT count(*) FROM sessions"), "0");
    ok("actlex import latin.csv --encoding latin1");
    assert_is(rows("SELECT name FROM timeline WHERE step = 3"), "é");
}

TEST(a_damaged_gzip_is_refused)
{
    put_file("a.csv", format(KEY_HEADER "%s", typing("p", "s", "t", "abc", 5000)));
    ok("gzip a.csv && head -c -6 a.csv.gz >cut.csv.gz");
    assert_fails(1, "actlex import cut.csv.gz", "cut.csv.gz");
    assert_is(ok("test ! -e actlex.db || actlex sessions --json"),
              g_file_test("actlex.db", G_FILE_TEST_EXISTS) ? "[]" : "");
}

TEST(folders_and_archives_are_walked)
{
    put_file("study/ann/session1.csv", "time_ms,event,key\n0,keydown,a\n");
    put_file("study/bob/session1.csv", "time_ms,event,key\n0,keydown,b\n");
    put_file("study/README.txt", "These logs were recorded in March.\n");
    put_file("study/photo.png", "x");
    ok("zip -qr study.zip study && tar czf study.tar.gz study");
    static const char *const sources[] = {"study", "study.zip", "study.tar.gz"};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        ok("rm -f actlex.db; actlex import %s", sources[i]);
        assert_has(said(), "README.txt");
        assert_has(said(), "photo.png");
        assert_is(rows("SELECT participant, session, name FROM timeline ORDER BY 1"),
                  "ann,session1,a|bob,session1,b");
    }
    assert_fails(1, "actlex show session1", "say whose: ann/session1, bob/session1");
    assert_is(column(ok("actlex show bob/session1 --json"), "name"), "b");
}

TEST(a_trial_s_mouse_and_key_files_join_in_time)
{
    put_file("keys/p7_draw_pad.csv", "time_ms,event,key\n10,keydown,a\n30,keyup,a\n");
    put_file("mouse/p7_draw_pad.csv", "time_ms,event,x,y\n0,mousemove,1,1\n20,mousemove,2,2\n");
    ok("actlex import keys mouse --screen 800x600 --names "
       "'(?<participant>p\\d+)_(?<task>[a-z]+)_(?<device>[a-z]+)'");
    assert_is(rows("SELECT participant, task, screen_width, events FROM sessions"),
              "p7,draw,800,4");
    assert_is(rows("SELECT kind FROM timeline"), "mousemove|keydown|mousemove|keyup");
    assert_is(rows("SELECT key, value FROM attributes"), "device,pad");
}

TEST(conflicting_events_for_one_session_are_refused)
{
    import_text("a.csv", TWO_KEYS);
    put_file("b.csv", KEY_HEADER "p1,s1,t,10,keydown,z\n");
    assert_fails(1, "actlex import b.csv", "already has other events");
    assert_is(rows("SELECT name FROM timeline"), "a|a");
}

TEST(events_are_ordered_by_time_and_then_by_position)
{
    import_text(
        "a.csv", KEY_HEADER
        "p,s,t,20.5,keydown,c\np,other,t,0,keydown,z\np,s,t,-5,keydown,a\np,s,t,-5,keydown,b\n");
    assert_is(rows("SELECT name, time_ms FROM timeline WHERE session = 's'"), "a,0|b,0|c,25.5");
}

TEST(attributes_come_from_columns_and_from_a_table_of_participants)
{
    put_file("a.csv", "participant,session,event,key,device,noise\nann,s1,keydown,a,pad,1\nann,s1,"
                      "keyup,a,pad,2\nbob,s2,keydown,a,mouse,3\n");
    put_file("people.csv", "ID;age\nann;9\nbob;31\n");
    ok("actlex import a.csv --participants people.csv");
    assert_has(said(), "kept as properties of each event: noise");
    assert_is(column(ok("actlex sessions --json --where 'age > 10'"), "session"), "s2");
    assert_is(column(ok("actlex sessions --json --where \"device = 'pad'\""), "session"), "s1");
}

TEST(two_imports_at_once_both_arrive)
{
    for (int i = 0; i < 4; i++)
        put_file(format("%d.csv", i),
                 format(KEY_HEADER "%s", typing(format("p%d", i), "s", "t", "abc", 3000)));
    ok("for i in 0 1 2 3; do (actlex import $i.csv && actlex vocab || touch failed) & done; wait; "
       "test ! -e failed");
    assert_is(rows("SELECT count(*) FROM events"), "72000");
    assert_is(column(ok("actlex vocab --top 1 --json"), "count"), "12000");
}

TEST(a_renamed_session_keeps_its_name_labels_and_attributes)
{
    put_file("people.csv", "participant,age\np1,31\n");
    put_file("a.csv", "participant,session,event,key\np1,s1,keydown,a\n");
    ok("actlex import a.csv --participants people.csv && actlex label s1 --task write --set "
       "participant=alice && cp a.csv copy.csv && actlex import copy.csv");
    put_file("a.csv", "participant,session,event,key\np1,s1,keydown,a\np1,s1,keyup,a\n");
    ok("actlex import a.csv --replace");
    assert_is(rows("SELECT participant, task, events, key, value FROM sessions LEFT JOIN "
                   "attributes ON session_id = id"),
              "alice,write,2,age,31");
}

TEST(other_labels_for_an_imported_file_need_replace)
{
    put_file("f.csv", "event,key\nkeydown,a\n");
    ok("actlex import f.csv --participant p9 --task a && actlex import f.csv");
    assert_fails(1, "actlex import f.csv --participant p1 --task b", "labelled differently");
    ok("actlex import f.csv --participant p1 --task b --replace");
    assert_is(rows("SELECT participant, task FROM sessions"), "p1,b");
}

TEST(numeric_attributes_may_have_gaps_and_decimal_commas)
{
    put_file("people.csv",
             "participant;age;height;country\np1;30;1,75;NA\np2;9;1,3;SE\np3;NA;n/a;SE\n");
    import_two_tasks();
    ok("actlex import --participants people.csv");
    assert_is(
        column(
            ok("actlex sessions --json --where \"age > 18 AND height > 1.7 AND country = 'NA'\""),
            "session"),
        "p1-one|p1-two");
    assert_is(column(ok("actlex sessions --json --where 'age > 5'"), "participant"), "p1|p1|p2|p2");
}

TEST(recordings_are_not_shuffled_together)
{
    put_file("a.csv", "user,trial,condition,time_ms,event,key\np,1,A,0,keydown,a\np,1,A,900,keyup,"
                      "a\np,1,B,0,keydown,b\n");
    assert_fails(
        1, "actlex import a.csv",
        "a.csv:4: the time starts again within one session, where column \"condition\" changes");
    assert_is(column(ok("actlex import a.csv --map task=condition --json"), "sessions"), "2");
    import_text("b.csv", "user,session,time_ms,x,y\np,p-A-1,1700000000000,1,1\n");
    assert_has(said(), "different clocks");
}
