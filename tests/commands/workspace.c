/* The workspace file, changes to its sessions, and SQL over it. */
#include "tests/support/logs.h"

#include <sqlite3.h>

static void execute(const char *path, const char *sql)
{
    sqlite3 *db = NULL;
    sqlite3_open(path, &db);
    g_assert_cmpint(sqlite3_exec(db, sql, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(db);
}

TEST(reading_never_makes_a_workspace)
{
    assert_fails(1, "actlex vocab", "there is no workspace actlex.db yet");
    assert_has(ok("actlex doctor"), "not made yet");
    assert_is(ok("ls"), "");
}

TEST(other_files_are_refused_untouched)
{
    put_file("a.csv", KEY_HEADER "p,s,t,0,keydown,a\n");
    execute("theirs.db", "CREATE TABLE mine (x)");
    const char *before = ok("cksum a.csv theirs.db");
    assert_fails(1, "actlex -w theirs.db import a.csv", "is not an actlex workspace");
    assert_fails(1, "actlex -w a.csv import a.csv", "is not an actlex workspace");
    assert_is(ok("cksum a.csv theirs.db"), before);
}

#define SCHEMA                                                                                     \
    "SELECT type, name, sql FROM sqlite_schema WHERE name NOT LIKE '%_by_participant' AND name "   \
    "NOT LIKE '%_by_file' ORDER BY name"

TEST(every_released_format_opens_whole)
{
    import_text("a.csv", KEY_HEADER "p,s,t,0,keydown,a\n");
    const char *fresh_schema = rows(SCHEMA);
    g_autoptr(GDir) folder = g_dir_open(SOURCE_FOLDER "/tests/workspaces", 0, NULL);
    int opened = 0;
    for (const char *name = NULL; (name = g_dir_read_name(folder)); opened++) {
        ok("rm -f actlex.db");
        execute("actlex.db", file_text(format(SOURCE_FOLDER "/tests/workspaces/%s", name)));
        assert_is(column(ok("actlex sessions --json --where 'age = 31'"), "session"),
                  "ann-one|ann-two|visit");
        assert_is(rows(SCHEMA), fresh_schema);
        assert_is(rows("SELECT count(*), sum(time_ms), count(value) FROM timeline"), "66,50400,1");
        assert_is(column(ok("actlex vocab --top 1 --json"), "activity"), "KeyDown_a KeyUp_a");
        assert_is(column(ok("actlex recognise --apply kept --where \"participant = 'bob'\" --json"),
                         "predicted"),
                  "one|one|two|two");
        assert_is(column(ok("actlex find oslo --json"), "session"), "visit");
        assert_is(column(ok("actlex find --in intentions holiday --json"), "session"), "visit");
        assert_has(ok("actlex doctor"), " ok");
    }
    g_assert_cmpint(opened, ==, (int)g_ascii_strtod(rows("PRAGMA user_version"), NULL));
}

TEST(results_follow_the_sessions)
{
    import_two_tasks();
    assert_is(column(ok("actlex vocab --top 1 --json"), "count"), "200");
    assert_is(column(ok("actlex find typing --json --top 99"), "session"),
              "p1-one|p1-two|p2-one|p2-two|p3-one|p3-two|p4-one|p4-two");
    g_assert_cmpfloat(number(ok("actlex recognise --window 10 --json"), "f1"), ==, 1);
    ok("actlex label p1-one --task two && actlex drop p4-one p4-two");
    assert_is(column(ok("actlex vocab --top 1 --json"), "count"), "150");
    assert_lacks(ok("actlex find typing"), "p4");
    g_assert_cmpfloat(number(ok("actlex recognise --window 10 --json"), "f1"), <, 0.9);
    import_text("more.csv", format(KEY_HEADER "%s", typing("p9", "p9-one", "one", "ab", 7)));
    assert_is(column(ok("actlex vocab --top 1 --json"), "count"), "157");
    assert_has(ok("actlex find typing"), "p9-one");
}

TEST(a_new_screen_size_changes_the_mouse_atoms)
{
    import_text(
        "a.csv",
        "participant,session,time_ms,x,y\np,s,0,0,0\np,s,1,600,600\np,s,2,0,0\np,s,3,600,600\n");
    assert_has(said(), "no screen size");
    assert_is(column(ok("actlex vocab --json"), "activity"),
              "Move_Redirection_Area0 Move_Redirection_Area3");
    ok("actlex label s --set screen=2000x1000");
    assert_is(column(ok("actlex vocab --json"), "activity"),
              "Move_Redirection_Area0 Move_Redirection_Area2");
}

TEST(label_and_drop_change_all_or_nothing)
{
    import_two_tasks();
    assert_fails(2, "actlex drop", "say which sessions");
    assert_fails(1, "actlex drop p1-one nobody", "no session is called \"nobody\"");
    assert_fails(1, "actlex label p1-one p1-two --set session=same",
                 "there is a session p1/same already");
    assert_fails(2, "echo drop | actlex --where 1 run -", "say which sessions");
    assert_is(rows("SELECT count(*), sum(session = 'same') FROM sessions"), "8,0");
    ok("actlex label --where \"task = 'one'\" --set hand=left --task '' && actlex drop --where "
       "\"participant > 'p2'\"");
    assert_is(column(ok("actlex sessions --json"), "task"), "null|two|null|two");
    assert_is(rows("SELECT count(*), (SELECT count(*) FROM events) FROM attributes"), "2,600");
}

TEST(a_dropped_session_leaves_no_trace_and_can_come_back)
{
    import_text("a.csv",
                UI_HEADER "p,s,site,,type,textbox,Name,Zebediah\np,t,site,,click,link,Home,\n");
    assert_is(column(ok("actlex find zebediah --json"), "session"), "s");
    ok("actlex drop s && ! grep -qi ebediah actlex.db");
    assert_is(column(ok("actlex import a.csv --restore --json"), "sessions"), "1");
}

TEST(sql_only_reads)
{
    import_two_tasks();
    static const char *const writes[] = {"DELETE FROM events", "DROP TABLE sessions",
                                         "ATTACH 'x.db' AS x", "PRAGMA query_only = OFF",
                                         "VACUUM INTO 'x.db'", "COMMIT"};
    for (size_t i = 0; i < G_N_ELEMENTS(writes); i++)
        assert_fails(1, format("actlex sql \"%s\"", writes[i]), "can only read");
    assert_fails(1, "actlex sql 'SELECT 1; DELETE FROM events'", "one SQL statement");
    assert_fails(2, "actlex sessions --where 'task = one'", "text goes in single quotes");
    assert_fails(2, "actlex drop --where '\"phaze\" <> 1'", "no such column: phaze");
    assert_is(rows("SELECT count(*) FROM timeline WHERE name REGEXP '^[ab]$'"), "800");
    g_assert_false(g_file_test("x.db", G_FILE_TEST_EXISTS));
}

TEST(where_narrows_sql_and_the_named_analyses)
{
    import_two_tasks();
    assert_is(ok("actlex sql 'SELECT count(*) AS n FROM events' --where \"task = 'two'\" --csv"),
              "n\n400");
    assert_is(column(ok("actlex query keys --where \"session = 'p1-one'\" --json"), "presses"),
              "50|50");
}

TEST(every_named_analysis_finds_rows_in_the_demo)
{
    ok("actlex -w actlex.db demo");
    g_auto(GStrv) names = g_strsplit(column(ok("actlex query --json"), "name"), "|", -1);
    g_assert_cmpuint(g_strv_length(names), >=, 8);
    for (char **name = names; *name; name++)
        assert_has(ok("actlex query %s --json", *name), "[{");
}

TEST(the_demo_keeps_to_itself)
{
    import_two_tasks();
    ok("actlex demo && actlex demo");
    assert_has(said(), "simulated");
    assert_fails(1, "actlex -w actlex.db demo", "holds real sessions");
    assert_is(rows("SELECT count(*) FROM sessions"), "8");
    assert_is(ok("actlex -w .local/share/actlex/demo.db sessions --json --where \"simulated IS NOT "
                 "'yes'\""),
              "[]");
}

TEST(a_filtered_timeline_is_read_in_order_and_once)
{
    import_two_tasks();
    assert_is(rows("SELECT step FROM timeline WHERE kind = 'keydown' LIMIT 3"), "1|3|5");
    assert_lacks(rows("EXPLAIN QUERY PLAN SELECT count(*) FROM timeline WHERE name = 'a'"),
                 "AUTOMATIC");
}

TEST(label_keeps_to_a_task_s_spelling_unless_all_change)
{
    import_two_tasks();
    ok("actlex label p1-two --task ONE && actlex label --where \"task = 'two'\" --task Two");
    assert_is(rows("SELECT task, count(*) FROM sessions GROUP BY 1"), "Two,3|one,5");
}
