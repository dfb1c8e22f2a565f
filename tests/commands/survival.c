/* The workspace outlives kills, full disks and rival programs. */
#include "tests/support/logs.h"

#include "util/random.h"

#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FILES = 3, EVENTS = 1200, KILLS = 10 };

#define TRAIN                                                                                      \
    "recognise --model transformer --layers 1 --width 8 --epochs 1 --window 10 --folds 3 "         \
    "--threads 1"

/* Files a.csv, b.csv and c.csv, with a participant each. */
static void put_logs(void)
{
    for (int i = 0; i < FILES; i++) {
        const char *name = format("%c", 'a' + i);
        put_file(format("%s.csv", name),
                 format(KEY_HEADER "%s%s", typing(name, "one", "one", "abc", EVENTS / 12),
                        typing(name, "two", "two", "xyz", EVENTS / 12)));
    }
}

static void assert_sound(void)
{
    if (!g_file_test("actlex.db", G_FILE_TEST_EXISTS))
        return;
    assert_is(rows("SELECT count(*) FROM (SELECT sum(events) AS n FROM sessions GROUP BY "
                   "participant) WHERE n <> 1200"),
              "0");
    assert_is(rows("SELECT count(*) - (SELECT total(events) FROM sessions) FROM events"), "0");
    sqlite3 *db = NULL;
    sqlite3_stmt *check = NULL;
    sqlite3_open("actlex.db", &db);
    sqlite3_prepare_v2(db,
                       "SELECT * FROM pragma_integrity_check UNION ALL SELECT \"table\" FROM "
                       "pragma_foreign_key_check",
                       -1, &check, NULL);
    g_assert_cmpint(sqlite3_step(check), ==, SQLITE_ROW);
    assert_is((const char *)sqlite3_column_text(check, 0), "ok");
    g_assert_cmpint(sqlite3_step(check), ==, SQLITE_DONE);
    sqlite3_finalize(check);
    sqlite3_close(db);
}

static bool changes_a_file(pid_t child)
{
    struct __ptrace_syscall_info context = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof context, &context);
    return context.op == PTRACE_SYSCALL_INFO_ENTRY &&
           (context.entry.nr == SYS_pwrite64 || context.entry.nr == SYS_write ||
            context.entry.nr == SYS_fsync || context.entry.nr == SYS_fdatasync ||
            context.entry.nr == SYS_ftruncate || context.entry.nr == SYS_flock);
}

/* Kills the script's run at the start of that many system calls that change a file, so that a kill
 * is at a random point and yet the same each time. Returns how many it came to; 0 if tracing is
 * forbidden here. */
static uint32_t run_until(uint32_t calls)
{
    pid_t child = fork();
    if (child == 0) {
        (void)!freopen("printed", "w", stdout);
        (void)!freopen("said", "w", stderr);
        g_setenv("ASAN_OPTIONS", "detect_leaks=0", true); /* which would itself trace */
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
            execlp("actlex", "actlex", "--csv", "run", "script", NULL);
        _exit(1);
    }
    uint32_t count = 0;
    int status = 0;
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL);
        if (changes_a_file(child) && ++count == calls)
            kill(child, SIGKILL);
        ptrace(PTRACE_SYSCALL, child, NULL, NULL);
    }
    return count;
}

/* After `setting_up` each time, kills the script, has `check` look at what it left, and runs it
 * again to the same end as an undisturbed run. */
static void kill_often(const char *setting_up, const char *script, void (*check)(void),
                       const char *outcome)
{
    put_file("script", script);
    ok("%s", setting_up);
    uint32_t calls = run_until(0);
    if (calls == 0) {
        skip_test("a process cannot be traced here");
        return;
    }
    const char *expected = ok("%s", outcome);
    Random random = {calls};
    for (uint32_t i = 0; i < KILLS; i++) {
        ok("rm -f actlex.db*; %s", setting_up);
        uint32_t at = 1 + (i * calls + random_below(&random, calls)) / KILLS;
        g_test_message("killed at %u of %u", at, calls);
        g_assert_cmpuint(run_until(at), <=, at);
        assert_sound();
        check();
        ok("actlex run script");
        assert_is(ok("%s", outcome), expected);
    }
}

static void check_imports(void)
{
    for (int i = 0; i < FILES; i++)
        if (strstr(file_text("printed"), format("%c.csv,table", 'a' + i)))
            assert_is(
                rows(format("SELECT count(*) FROM sessions WHERE participant = '%c'", 'a' + i)),
                "2");
}

TEST(a_killed_import_keeps_each_file_that_it_reported)
{
    put_logs();
    kill_often(":", "import a.csv\nimport b.csv\nimport c.csv\n", check_imports, "actlex sessions");
}

static void check_results(void)
{
    assert_is(rows("SELECT count(*) FROM sessions"), "6");
    if (strstr(file_text("printed"), "keyboard,"))
        assert_is(rows("SELECT count(*) FROM vocabularies"), "1");
    if (strstr(file_text("printed"), "transformer,"))
        assert_is(rows("SELECT count(*) FROM folds"), "3");
    assert_is(rows("SELECT count(*) FROM folds AS f WHERE 400 > 4 * (SELECT count(*) FROM "
                   "predictions AS p WHERE p.fold = f.fold)"),
              "0");
}

TEST(killed_learning_and_training_resume_to_the_same_result)
{
    put_logs();
    ok("actlex -w bare.db import ?.csv");
    kill_often("cp bare.db actlex.db", "learn\n" TRAIN "\n", check_results,
               "actlex vocab && actlex sql 'SELECT total(confidence), count(*) FROM predictions'");
}

static void check_files(void)
{
    const char *report = file_text("a.html");
    g_assert_true(g_str_has_suffix(report, "</html>\n") ||
                  (g_str_equal(report, "old\n") && !strstr(file_text("said"), "wrote a.html")));
    if (g_file_test("all.jsonl", G_FILE_TEST_EXISTS))
        assert_is(ok("wc -l <all.jsonl; rm all.jsonl"), "3600");
}

TEST(a_killed_report_or_export_is_whole_or_as_it_was)
{
    put_logs();
    ok("actlex -w bare.db import ?.csv && actlex -w bare.db report a.html");
    kill_often("cp bare.db actlex.db; echo old >a.html; rm -f all.jsonl",
               "report a.html --replace\nexport all.jsonl\n", check_files,
               "cksum all.jsonl; wc -l a.html");
}

/* No file may grow past a limit, which rises until the command gets through. */
static void run_with_full_disk(const char *command)
{
    int failures = 0;
    for (long limit = 40000;
         *ok("prlimit --fsize=%ld actlex %s >/dev/null || echo $?", limit, command);
         limit += limit / 2) {
        assert_has(said(), "actlex: ");
        assert_has(said(), "disk is full");
        assert_sound();
        if (++failures == 20)
            break;
    }
    g_assert_cmpint(failures, >, 0);
    g_assert_cmpint(failures, <, 20);
}

TEST(ctrl_c_ends_a_long_listing)
{
    import_text("a.csv", KEY_HEADER "p,s,t,0,keydown,a\n");
    put_file("count.sh", "actlex $1 sql 'WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 "
                         "FROM n LIMIT 900000) SELECT i FROM n' > pipe &\n"
                         "{ head -c 1 && kill -INT $! && sleep 0.2 && cat; } < pipe > printed\n"
                         "wait $!; echo status $?\n");
    ok("mkfifo pipe");
    const char *const formats[] = {"", "--csv", "--json"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        assert_has(ok("sh count.sh %s", formats[i]), "status 130");
        assert_lacks(ok("tail -c 40 printed"), "900000");
    }
}

TEST(a_full_disk_is_an_error_that_loses_nothing)
{
    put_logs();
    run_with_full_disk("import a.csv b.csv");
    run_with_full_disk("import c.csv");
    run_with_full_disk("learn");
    run_with_full_disk(TRAIN);
    run_with_full_disk("export all.xes");
    assert_is(rows("SELECT count(*), (SELECT count(*) FROM folds) FROM sessions"), "6,3");
    assert_is(ok("ls -A | grep -c '^.actlex' || :"), "0");
}

TEST(programs_that_share_a_workspace_all_get_their_work_done)
{
    put_logs();
    ok("actlex import a.csv b.csv");
    put_file("rivals",
             "set -e\n"
             "(for i in 1 2 3 4 5 6; do actlex label --where 1 --set n$i=$i; done) & one=$!\n"
             "(actlex import c.csv; actlex learn; actlex summarise --with rules) & two=$!\n"
             "(for i in 1 2 3; do actlex vocab; actlex recognise --window 10; done) & three=$!\n"
             "wait $one; wait $two; wait $three\n");
    ok("sh rivals");
    assert_sound();
    assert_is(rows("SELECT count(*), (SELECT count(*) FROM sessions) FROM attributes JOIN sessions "
                   "ON id = session_id WHERE participant = 'a'"),
              "12,6");
    assert_is(column(ok("actlex vocab --top 1 --json"), "count"), "300");
}

TEST(a_newer_workspace_is_left_untouched)
{
    import_two_tasks();
    ok("printf '\\0\\0\\3\\347' | dd of=actlex.db bs=1 seek=60 conv=notrunc && cp actlex.db "
       "before");
    assert_fails(1, "echo x,y >a.csv; actlex import a.csv",
                 "written by a newer actlex (format 999");
    ok("cmp actlex.db before");
}
