/* Nothing that a user made or waited for is lost unasked. */
#include "tests/support/logs.h"

#include <sqlite3.h>

#define TIMED_HEADER "participant,session,task,time_ms,action,role,label,value\n"
#define ANN                                                                                        \
    "ann,a,t,0,click,link,Home,\nann,a,t,1000,type,textbox,City,Oslo\nann,a,t,900000,click,"       \
    "button,Pay,\n"
#define BOB "bob,b,t,0,click,link,Home,\nbob,b,t,2000,click,button,Help,\n"
#define CAT "cat,c,t,0,click,link,News,\n"
#define LISTING "SELECT session, participant, task, events FROM sessions ORDER BY 1"
#define BY_MODEL                                                                                   \
    "SELECT session, summary FROM summaries JOIN sessions ON id = session_id WHERE made_with = "   \
    "'model' ORDER BY 1"

/* Stands in for a language model: marks the rules' summaries as a model's. */
static void summarise_by_model(void)
{
    ok("actlex summarise --with rules");
    execute_sql("UPDATE summaries SET made_with = 'model', summary = 'Gist of ' || "
                "(SELECT session FROM sessions WHERE id = session_id)");
}

/* All that a user can see of the sessions. */
static const char *snapshot(void)
{
    return format("%s\n%s\n%s\n%s", rows("SELECT * FROM sessions ORDER BY id"),
                  rows("SELECT * FROM timeline ORDER BY session_id, step"),
                  rows("SELECT * FROM attributes ORDER BY 1, 2"), rows(BY_MODEL));
}

TEST(only_an_unchanged_output_of_this_workspace_is_replaced)
{
    import_text("a.csv", TIMED_HEADER ANN BOB);
    ok("actlex -w other.db import a.csv");
    static const char *const commands[][2] = {{"r.md", "report r.md"},
                                              {"r.html", "report r.html"},
                                              {"t.csv", "export t.csv sessions"},
                                              {"all.jsonl", "export all.jsonl"}};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *file = commands[i][0];
        const char *command = commands[i][1];
        ok("actlex %s && actlex %s", command, command);
        assert_fails(1, format("actlex -w other.db %s", command), "is not as this workspace wrote");
        const char *edited =
            ok("sed -i 's/s/z/' %s && cksum %s", file, file); /* of the same size */
        assert_fails(1, format("actlex %s", command), "--replace");
        assert_is(ok("cksum %s", file), edited);
        ok("actlex %s --replace && actlex %s", command, command);
    }
    ok("mkdir moved && mv actlex.db r.md moved && cd moved && actlex report r.md");
}

TEST(a_killed_export_leaves_no_file)
{
    import_text("a.csv", format(KEY_HEADER "%s", typing("p", "s", "t", "secret", 50)));
    /* The export is written whole, and then waits for the write lock. */
    ok("mkdir out; exec 9>actlex.db-lock; flock 9; actlex export out/all.csv 9>&- & "
       "until ls -l /proc/$!/fd | grep -q /out/; do sleep 0.01; done; kill -TERM $!; wait; true");
    assert_is(ok("ls -A out"), "");
}

TEST(files_of_one_import_never_replace_each_other)
{
    static const char *const names[] = {"A_1", "A_2", "B_1", "B_2"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        put_file(format("logs/t_%s.csv", names[i]),
                 format("time_ms,x,y\n0,5,9\n10,%zu,20\n", i % 2));
    for (int again = 0; again < 2; again++) {
        ok("actlex import logs --names 't_(?<task>\\w)_(?<trial>\\d)' --participant s --replace");
        assert_is(rows("SELECT session, task FROM sessions"), "s-A-1,A|s-A-2,A|s-B-1,B|s-B-2,B");
    }
    ok("rm actlex.db");
    assert_fails(
        1, "actlex import logs --names 't_(?<task>\\w)_(?<session>\\d)' --participant s --replace",
        "give them different names");
    assert_is(rows("SELECT session, task FROM sessions"), "1,A|2,A");
    ok("rm actlex.db && actlex import logs/t_A_2.csv --session one");
    assert_fails(1, "actlex import logs --session one --replace", "give them different names");
    assert_is(rows("SELECT x FROM timeline"), "5|1");
}

TEST(replace_leaves_unchanged_sessions_as_they_are)
{
    import_text("a.csv", TIMED_HEADER ANN BOB CAT);
    summarise_by_model();
    ok("actlex label a b --task mine --set hand=left --set interface=shop");
    const char *before = snapshot();
    const char *revision = rows("SELECT value FROM settings WHERE key = 'revision'");
    ok("actlex import a.csv --replace");
    assert_has(said(), "unchanged: 3 sessions");
    assert_is(snapshot(), before);
    assert_is(rows("SELECT value FROM settings WHERE key = 'revision'"), revision);

    put_file("a.csv",
             TIMED_HEADER "dan,d,t,0,click,link,Home,\n" BOB "bob,b,t,3000,click,link,Out,\n" ANN);
    ok("actlex import a.csv --replace");
    assert_has(said(), "no longer holds 1 session (cat/c)");
    assert_has(said(), "2 sessions changed or went");
    assert_is(rows(LISTING), "a,ann,mine,3|b,bob,mine,3|d,dan,t,1");
    assert_is(rows(BY_MODEL), "a,Gist of a");
    assert_is(rows("SELECT count(*) FROM files"), "1");
    ok("actlex import a.csv && ! grep -q 'Gist of c\\|News' actlex.db");
}

TEST(a_manual_label_outlives_any_import)
{
    import_text("a.csv", TIMED_HEADER ANN BOB);
    ok("actlex label a --task '' --set session=first && actlex label b --task mine");
    summarise_by_model();
    ok("actlex import a.csv --replace --task given");
    assert_is(rows(LISTING), "b,bob,mine,2|first,ann,,3");
    put_file("a.csv", TIMED_HEADER ANN);
    ok("actlex import a.csv --replace");
    put_file("a.csv", TIMED_HEADER ANN BOB);
    ok("actlex import a.csv --replace && actlex import a.csv --replace --trial 2");
    assert_is(rows(LISTING), "b-2,bob,mine,2|first,ann,,3");
    assert_is(rows(BY_MODEL), "first,Gist of first");
}

TEST(a_model_s_summary_outlives_a_joining_file)
{
    import_text("a.csv", TIMED_HEADER ANN);
    summarise_by_model();
    assert_is(rows("SELECT first_step, last_step FROM subgoals"), "1,1|2,2|3,3");
    import_text("mouse.csv", "participant,session,time_ms,x,y\nann,a,500,1,2\nann,a,600,3,4\n");
    assert_is(rows(BY_MODEL), "a,Gist of a");
    assert_is(rows("SELECT first_step, last_step FROM subgoals"), "1,1|4,4|5,5");
    assert_is(column(ok("actlex find gist --by words --json"), "session"), "a");
}

TEST(a_split_and_its_labels_outlive_a_growing_log)
{
    import_text("a.csv", TIMED_HEADER ANN);
    ok("actlex label a --set hand=left && actlex split a --idle 60 && actlex label a-2 --task pay");
    summarise_by_model();
    put_file("a.csv", TIMED_HEADER ANN "ann,a,t,1000000,click,link,Bye,\n");
    ok("actlex import a.csv --replace");
    assert_is(rows(LISTING), "a-1,ann,t,2|a-2,ann,pay,1|a-3,ann,t,1");
    assert_is(rows(BY_MODEL), "a-1,Gist of a-1|a-2,Gist of a-2");
    assert_is(rows("SELECT count(*) FROM attributes WHERE value = 'left'"), "3");
    import_text("mouse.csv", "participant,session,time_ms,x,y\nann,a,900500,1,2\n");
    assert_is(rows(LISTING), "a-1,ann,t,2|a-2,ann,pay,2|a-3,ann,t,1");
    assert_fails(1, "actlex label a-3 --task bye && actlex import a.csv --replace --split 200",
                 "different values of task");
    ok("actlex undo && actlex import a.csv mouse.csv --replace --split 200");
    assert_is(rows(LISTING), "a-1,ann,t,2|a-2,ann,pay,3");
    ok("actlex undo");
    assert_is(rows(LISTING), "a-1,ann,t,2|a-2,ann,t,3");
    ok("actlex undo");
    assert_is(rows(LISTING), "a,ann,t,5");
}

TEST(a_dropped_session_stays_out_until_it_is_restored)
{
    put_file("logs/a.csv", TIMED_HEADER ANN BOB);
    put_file("people.csv", "participant,age\nann,31\nbob,44\n");
    ok("actlex import logs --participants people.csv && actlex label a --set session=renamed && "
       "actlex export all.csv && actlex drop renamed && ! grep -q 'Oslo\\|renamed' actlex.db");
    static const char *const imports[] = {"logs --participants people.csv", "logs --replace",
                                          "logs --replace --trial 2", "all.csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(imports); i++) {
        ok("actlex import %s", imports[i]);
        assert_has(said(), "left out 1 session (ann/");
        assert_is(rows("SELECT DISTINCT participant FROM sessions"), "bob");
        assert_is(rows("SELECT participant FROM participant_attributes"), "bob");
    }
    ok("actlex import logs --replace --restore && actlex import logs --replace");
    assert_lacks(said(), "left out");
    assert_is(rows("SELECT events FROM sessions WHERE participant = 'ann'"), "3");
}

TEST(a_dropped_piece_stays_out_while_the_others_stay_in)
{
    import_text("a.csv", TIMED_HEADER ANN);
    ok("actlex split a --idle 60 && actlex drop a-1");
    put_file("a.csv", TIMED_HEADER ANN "ann,a,t,901000,click,link,Bye,\n" BOB);
    ok("actlex import a.csv --replace && ! grep -q Oslo actlex.db");
    assert_has(said(), "ann/a in part");
    assert_is(rows(LISTING), "a-2,ann,t,2|b,bob,t,2");
    put_file("a.csv", TIMED_HEADER ANN BOB);
    ok("actlex undo && actlex import a.csv --replace");
    assert_is(rows(LISTING), "a,ann,t,1|b,bob,t,2");
    ok("actlex import a.csv --restore");
    assert_is(rows(LISTING), "a,ann,t,3|b,bob,t,2");
}

TEST(a_dropped_session_is_told_from_its_equals_and_known_after_a_rename)
{
    import_text("cases.csv", "session,action\none,open\ntwo,open\n");
    ok("actlex drop one && echo three,open >>cases.csv && actlex import cases.csv --replace");
    assert_is(rows("SELECT session FROM sessions ORDER BY 1"), "three|two");
    ok("rm actlex.db");
    import_text("a.csv", "time,action\n2025-01-01T10:00:00Z,open\n2025-01-01T10:00:05Z,pay\n");
    ok("mv a.csv b.csv && actlex import b.csv");
    assert_is(rows("SELECT session FROM sessions"), "a");
    ok("actlex drop a && echo 2025-01-01T10:00:09Z,close >>b.csv && actlex import b.csv");
    assert_has(said(), "left out 1 session");
}

TEST(a_dry_run_lists_what_would_change_and_changes_nothing)
{
    import_text("a.csv", TIMED_HEADER ANN BOB);
    summarise_by_model();
    const char *before = snapshot();
    assert_is(column(ok("actlex drop --where 1 --dry-run --json"), "session"), "a|b");
    assert_has(said(), "would drop 2 sessions · 2 participants · 5 events");
    assert_is(column(ok("actlex label b --task new --dry-run --json"), "session"), "b");
    assert_is(column(ok("actlex split --where 1 --idle 60 --dry-run --json"), "session"), "a");
    assert_has(said(), "would split 1 session into 2");
    assert_is(snapshot(), before);
    assert_fails(1, "actlex undo", "no `label`, `split` or edit of `goals` to take back");
}

TEST(undo_takes_back_one_command_after_another)
{
    put_file("a.csv", TIMED_HEADER ANN BOB);
    put_file("people.csv", "participant,age,hand\nann,31,left\nbob,44,\n");
    ok("actlex import a.csv --participants people.csv");
    summarise_by_model();
    static const char *const commands[] = {
        "label --where 1 --task new --set group=x --set screen=800x600",
        "label a --set participant=bob --set session=z --set interface=shop", "split z --idle 60",
        "label z-2 --set group= --set intention=Pay", "split --where 1 --idle 0.5"};
    const char *states[G_N_ELEMENTS(commands)];
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        states[i] = snapshot();
        ok("actlex %s", commands[i]);
        g_assert_cmpstr(snapshot(), !=, states[i]);
    }
    for (size_t i = G_N_ELEMENTS(commands); i-- > 0;) {
        ok("actlex undo");
        assert_is(snapshot(), states[i]);
    }
    ok("actlex import a.csv --replace --task given"); /* no label is manual any more */
    assert_is(rows("SELECT DISTINCT task FROM sessions"), "given");
    assert_has(ok("actlex doctor"), " ok");
}

TEST(undo_brings_back_nothing_that_was_dropped)
{
    import_text("a.csv", TIMED_HEADER ANN BOB);
    summarise_by_model();
    ok("actlex split a --idle 60 && actlex drop a-1 && ! grep -q 'Oslo\\|Gist of a' actlex.db");
    ok("actlex undo");
    assert_is(rows(LISTING), "a,ann,t,1|b,bob,t,2");
}

/* Root may write anywhere, unless it gives up that right. */
#define UNPRIVILEGED                                                                               \
    "$([ $(id -u) = 0 ] && echo setpriv --bounding-set -dac_override,-dac_read_search)"

TEST(a_workspace_in_a_read_only_folder_opens)
{
    import_two_tasks();
    ok("mkdir shelf && cp actlex.db shelf && chmod 555 shelf");
    const char *before = ok("ls -l shelf; cksum shelf/*");
    static const char *const commands[] = {"sessions", "vocab", "find typing --by words",
                                           "query keys --where \"task = 'one'\"",
                                           "label p1-one --task x --dry-run"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        assert_is(ok(UNPRIVILEGED " actlex -w shelf/actlex.db %s", commands[i]),
                  ok("actlex %s", commands[i]));
    assert_has(ok(UNPRIVILEGED " actlex -w shelf/actlex.db report r.md && cat r.md"), "Macro F1");
    static const char *const changes[] = {"drop p1-one", "label p1-one --task x",
                                          "import two-tasks.csv", "recognise --save mine"};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
        assert_fails(1, format(UNPRIVILEGED " actlex -w shelf/actlex.db %s", changes[i]),
                     "its folder is read-only");
    assert_is(ok("ls -l shelf; cksum shelf/*"), before);
    ok("chmod 755 shelf");
}

TEST(an_old_format_and_a_leftover_wal_are_read_without_writing)
{
    ok("mkdir shelf");
    sqlite3 *db = NULL;
    sqlite3_open("shelf/old.db", &db);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    const char *dump = file_text(SOURCE_FOLDER "/tests/workspaces/format-3.sql");
    g_assert_cmpint(
        sqlite3_exec(
            db, format("%s PRAGMA journal_mode = WAL; UPDATE sessions SET task = 'late'", dump),
            NULL, NULL, NULL),
        ==, SQLITE_OK);
    sqlite3_close(db);
    ok("test -s shelf/old.db-wal && rm shelf/old.db-shm && chmod 555 shelf");
    assert_is(column(ok(UNPRIVILEGED " actlex -w shelf/old.db query tasks --json"), "task"),
              "late");
    ok("chmod 755 shelf");
}

TEST(a_workspace_on_a_full_disk_opens)
{
    import_two_tasks();
    assert_is(column(ok("prlimit --fsize=0 actlex vocab --top 1 --json"), "count"), "200");
    assert_fails(1, "prlimit --fsize=0 actlex drop p1-one", "disk is full");
}
