/* Comparisons in shards. */
#include "tests/support/logs.h"

#define SWEEP                                                                                      \
    "sweep --modality keyboard --windows 20 --encodings none,bpe-300 --layers 1 --width 8 "        \
    "--heads 1 --epochs 1 --folds 3 --vary rate=0.01,0.001 --seed 5 --where \"participant <> "     \
    "'p01'\""

TEST(shards_run_by_parallel_merge_to_the_table_of_one_run)
{
    if (!kept(g_find_program_in_path("parallel"))) {
        g_test_skip("GNU parallel is not installed");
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
    assert_has(ok("actlex -w apart.db sql 'SELECT command FROM completed_runs'"), "sweep");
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
