/* Cross-validations in shards. */
#include "tests/support/logs.h"

#define SWEEP                                                                                      \
    "sweep --modality keyboard --windows 20 --encodings none,bpe-300 --layers 1 --width 8 "        \
    "--heads 1 --epochs 1 --folds 3 --vary rate=0.01,0.001 --seed 5 --where \"participant <> "     \
    "'p01'\""

TEST(shards_run_by_parallel_merge_to_the_table_of_one_run)
{
    if (!kept(g_find_program_in_path("parallel"))) {
        skip_test("GNU parallel is not installed");
        return;
    }
    ok("actlex -w actlex.db demo && cp actlex.db whole.db && cp actlex.db apart.db");
    const char *expected = ok("actlex -w whole.db " SWEEP);
    put_file("one", "actlex " SWEEP " --threads 1 --shard $1/5\n");
    ok("parallel --will-cite -j 3 sh one ::: 1 2 3 4 5");
    assert_fails(1, "actlex -w apart.db merge sweep-[1-4]-of-5.shard",
                 "4 of 24 fits are still missing");
    assert_is(ok("actlex -w apart.db merge sweep-5-of-5.shard"), expected);
    assert_is(ok("actlex merge *.shard"), expected);
    const char *all =
        "--csv sql 'SELECT options, p.session_id, first_atom, fold, predicted, hex(probabilities) "
        "FROM predictions AS p JOIN recognitions ON id = recognition_id ORDER BY 1, 2, 3' | cksum";
    assert_is(ok("actlex -w apart.db %s", all), ok("actlex -w whole.db %s", all));
    assert_has(ok("actlex -w apart.db sql 'SELECT kind FROM completed_runs'"),
               "encoding_comparison");
}

TEST(a_shard_of_other_sessions_or_a_damaged_one_is_refused)
{
    import_two_tasks();
    assert_fails(2, "actlex curve --window 10 --shard 0/2", "I from 1 to N");
    assert_fails(1, "actlex curve --window 10 --shard 1/2 --output actlex.db", "is the workspace");
    assert_is(column(ok("actlex curve --window 10 --shard 1/2 --output a --json"), "fits"), "14");
    ok("actlex curve --window 20 --shard 2/2 --output b");
    assert_fails(1, "actlex merge a b", "merge one comparison at a time");
    assert_fails(1, "head -c 300 a >c; actlex merge c", "c: the file is damaged or cut short");
    assert_fails(1, "actlex merge actlex.db", "not a file that --shard wrote");
    assert_fails(1, "actlex label p1-one --task two && actlex merge a", "with other labels");
    assert_is(rows("SELECT count(*) FROM folds"), "0");
}

#define PREDICT                                                                                    \
    "predict next --trees 3 --depth 4 --folds 3 --seed 5 --where \"interface = 'editor'\""
#define SCORES                                                                                     \
    "--csv sql 'SELECT options, fold, model, input, points, top1, top2, top3, trees, depth, "      \
    "gaze_weight FROM prediction_scores'"

TEST(shards_of_predict_merge_to_the_scores_of_one_run)
{
    ok("actlex -w actlex.db demo && cp actlex.db whole.db && cp actlex.db apart.db");
    const char *expected = ok("actlex -w whole.db --json " PREDICT);
    assert_is(column(ok("actlex --json " PREDICT " --shard 1/2"), "fits"), "2");
    assert_is(column(ok("actlex --json " PREDICT " --shard 2/2"), "fits"), "1");
    assert_fails(1, "actlex -w apart.db merge predict-1-of-2.shard",
                 "1 of 3 fits are still missing");
    const char *merged = ok("actlex -w apart.db --json merge predict-2-of-2.shard");
    assert_has(column(merged, "input"), "AG");
    assert_is(column(merged, "top1"), column(expected, "top1"));
    assert_is(ok("actlex -w apart.db " SCORES), ok("actlex -w whole.db " SCORES));
    /* The times of fitting would differ if a fold had been computed again. */
    const char *times = "--csv sql 'SELECT fit_seconds FROM prediction_scores'";
    assert_is(ok("actlex -w apart.db %s", times), ok("actlex %s", times));
    assert_has(ok("actlex -w apart.db sql 'SELECT kind FROM completed_runs'"), "prediction");
}

TEST(predict_estimates_and_resumes_without_gaze_or_labels)
{
    import_two_tasks();
    ok("actlex label p1-one --task ''");
    /* Each of the four folds has one fit with forests, and one without. */
    assert_has(ok("actlex predict next --estimate --json"),
               "[{\"fits\":8,\"stored\":0,\"seconds\":");
    assert_is(rows("SELECT count(*) FROM prediction_scores"), "0");
    ok("actlex predict next --model forest && actlex predict next --shard 1/4 --output a");
    assert_is(column(ok("actlex predict next --estimate --json"), "stored"), "5");
    assert_is(rows("SELECT count(*) FROM completed_runs"), "1");
    assert_fails(2, "actlex predict next --shard 1/2 --save mine", "cross-validation alone");
    assert_fails(2, "actlex predict --estimate --save mine", "cross-validation alone");
    assert_fails(2, "actlex predict next --output a", "--output goes with --shard");
    /* Unlike recognition, prediction depends on the sessions that have no task. */
    assert_fails(1, "actlex drop p1-one && actlex merge a", "other sessions");
}
