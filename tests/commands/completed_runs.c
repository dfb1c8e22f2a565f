/* The record of the analyses that have been run, which `report` repeats. */
#include "tests/support/logs.h"

#define RUNS                                                                                       \
    "SELECT kind, replace(settings, char(34), '') AS settings FROM completed_runs ORDER BY id"

static const char *runs(const char *key)
{
    return column(ok("actlex --json sql \"" RUNS "\""), key);
}

TEST(a_run_is_the_same_whatever_the_order_of_its_options)
{
    import_two_tasks();
    ok("actlex curve --window 10 --folds 2 && actlex curve --folds 2 --threads 1 --window 10");
    assert_is(runs("kind"), "learning_curve");
    assert_is(runs("settings"), "[[folds,2],[seed,1],[window,10]]");
    assert_has(ok("actlex report r.md && cat r.md"), "actlex curve --folds 2 --seed 1 --window 10");
}

TEST(a_group_comparison_is_forgotten_when_an_attribute_changes)
{
    import_two_tasks();
    ok("actlex label --where \"participant <= 'p2'\" --set hand=left");
    ok("actlex predict next --model blend && actlex differ hand=left hand= --window 10");
    assert_is(runs("kind"), "prediction|group_comparison");
    assert_has(ok("actlex report r.md && cat r.md"), "actlex differ hand=left hand= --seed 1");
    /* A group's folds are those that `recognise` stores for the same sessions. */
    const char *folds = rows("SELECT count(*) FROM folds");
    ok("actlex windows --window 10 --where \"hand = 'left'\"");
    assert_is(rows("SELECT count(*) FROM folds"), folds);
    ok("actlex label p1-one --set age=31");
    assert_is(runs("kind"), "prediction");
}

TEST(the_command_lines_of_format_3_become_kinds_and_settings)
{
    const char *sql = format("%s INSERT INTO findings (selection, command) VALUES "
                             "('s', 'sweep --vary rate=1,2 --grid --vary layers=1 --seed 5'), "
                             "('s', 'differ ''a=x y'' ''b=$it''\\''''s'' --f1'), "
                             "('s', 'differ --seed 1 -- -a \"b=it''s so\"'), "
                             "('s', 'predict next --no-gaze --seed 1'), "
                             "('s', 'predict next --seed 1 --no-gaze')",
                             file_text(SOURCE_FOLDER "/tests/workspaces/format-3.sql"));
    execute_sql(sql);
    const char *kinds =
        "recognition|encoding_comparison|group_comparison|group_comparison|prediction";
    assert_is(runs("kind"), kinds);
    assert_has(runs("settings"), "|[[grid,],[seed,5],[vary,rate=1,2],[vary,layers=1]]"
                                 "|[[argument,a=x y],[argument,b=$it's],[f1,]]"
                                 "|[[argument,-a],[argument,b=it's so],[seed,1]]"
                                 "|[[argument,next],[no-gaze,],[seed,1]]");
    /* The migrated recognition has the key that a new run gets. */
    ok("actlex recognise --modality keyboard --window 8");
    assert_is(runs("kind"), kinds);
}
