/* Sessions out and in again, and split at idle gaps. */
#include "tests/support/logs.h"

#define SEEDS "'" SOURCE_FOLDER "/tests/fuzz/seeds/logs'"

/* Text goes as hexadecimal, so that nothing on the way can tidy it. */
static const char *everything(void)
{
    return format(
        "%s\n%s\n%s\n%s",
        rows("SELECT hex(participant), hex(session), hex(task), interface, domain, subdomain, "
             "hex(intention), screen_width, screen_height, events, start_us, duration_ms FROM "
             "sessions ORDER BY id"),
        rows("SELECT hex(session), step, time_us, kind, hex(name), x, y, hex(role), "
             "hex(label), hex(value), target_size, target_x, target_y FROM events AS e JOIN "
             "sessions AS s ON s.id = session_id ORDER BY s.id, step"),
        rows("SELECT hex(session), key, hex(value) FROM session_attributes JOIN sessions ON id = "
             "session_id UNION ALL SELECT participant, key, value FROM participant_attributes"),
        rows("SELECT action, hex(elements), chosen FROM pages"));
}

TEST(sessions_come_back_unchanged)
{
    import_text("odd.jsonl", "{\"participant\":\"007\",\"session\":\"=a, "
                             "\\\"b\\\"\",\"task\":\"'t\",\"intention\":\"line\\r\\nbreak\\rs\","
                             "\"time_us\":-5,\"action\":\"type\",\"label\":\"<a&b>\\u0001%41\","
                             "\"value\":\"-\\t\\uffff \\u00e9\",\"x\":0.1,\"y\":-1e-7}\n");
    ok("cp -r " SEEDS " seeds; rm -f seeds/found-*; actlex import seeds && actlex label s1 --set "
       "'a, b=;c' && printf 'participant,age\\n007,31\\n' >people.csv && actlex "
       "import --participants people.csv");
    const char *expected = everything();
    assert_has(expected, "007,age,31");
    ok("mv actlex.db first.db");
    static const char *const names[] = {"all.csv", "all.jsonl", "all.xes"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        ok("actlex -w first.db export %s", names[i]);
        assert_is(column(ok("rm -f actlex.db; actlex import %s --json", names[i]), "format"),
                  "actlex");
        assert_is(everything(), expected);
        assert_fails(1, format("actlex export %s --replace", names[i]),
                     "is a log that was imported");
    }
    assert_is(ok("stat -c %%a all.csv; ls -A | grep -c '^.actlex' || :"), "600\n0");
    ok("! grep -q '^[^,]*,[^,]*,\"\\?=' all.csv");
    assert_has(file_text("all.xes"),
               "<date key=\"time:timestamp\" value=\"2020-01-01T09:00:01.500000+00:00\"/>");
}

TEST(an_export_takes_the_chosen_sessions_and_spares_other_files)
{
    import_two_tasks();
    ok("actlex export two.csv --where \"task = 'two'\" && actlex export two.csv --where \"task = "
       "'two'\"");
    assert_has(said(), "400 events of 4 sessions");
    ok("sed '1y/_eimtu/ EIMTU/; s/,/; /g' two.csv | actlex -w other.db import -");
    assert_is(ok("actlex -w other.db sessions"), ok("actlex sessions --where \"task = 'two'\""));
    assert_fails(1, "echo mine >notes.csv; actlex export notes.csv", "--replace");
    assert_fails(1, "ln actlex.db link.csv; actlex export link.csv --replace", "is the workspace");
    assert_fails(2, "actlex export a.html", ".csv, .jsonl or .xes");
    assert_fails(1, "sed '2s/^1/2/' two.csv | actlex import -", "exported by a newer actlex");
}

#define PIECES                                                                                     \
    "SELECT session, task, key_events, mouse_events, duration_ms FROM sessions ORDER BY session"

TEST(a_long_log_is_split_where_all_its_files_are_idle)
{
    put_file("keys.csv", "participant,session,task,time_ms,event,key,hand\np,s,t,500000,keydown,c,"
                         "left\np,s,t,0,keydown,a,left\np,s,t,100000,keydown,b,left\n");
    put_file(
        "mouse.csv",
        "participant,session,time_ms,x,y\np,s,50000,10,20\np,s,900000,30,40\np,s,900010,50,60\n");
    const char *expected = "s-1,t,2,1,100000|s-2,t,1,0,0|s-3,t,0,2,10";
    static const char *const again[] = {"", "", "--replace"};
    for (size_t i = 0; i < G_N_ELEMENTS(again); i++) {
        ok("actlex import keys.csv mouse.csv --split 60 %s", again[i]);
        assert_is(rows(PIECES), expected);
    }
    assert_fails(1, "sed s/50,60/50,61/ mouse.csv >more.csv; actlex import more.csv",
                 "already has other events");
    assert_is(rows("SELECT step, x FROM timeline WHERE session = 's-3'"), "1,30|2,50");
    assert_is(rows("SELECT count(*), (SELECT max(x_max) FROM session_files) FROM attributes"),
              "3,50");
    assert_fails(1, "actlex label s-2 --set session=s-1-2 && actlex split s-1 --idle 1",
                 "p/s-1-2 already");
    ok("actlex label s-1-2 --set session=s-2 && actlex split --where 1");
    assert_is(rows(PIECES), expected);
    ok("actlex vocab && actlex split s-1 --idle 1");
    assert_is(column(ok("actlex sessions --json --where \"session LIKE 's-1-%%'\""), "events"),
              "1|1|1");
    assert_has(ok("actlex summarise --with rules && actlex doctor"), " ok");
}
