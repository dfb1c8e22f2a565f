/* --device, with an emulated GPU that is sound, small, faulty or dying. */
#include "tests/support/gpu.h"

#include "tests/commands/traces.h"
#include "tests/support/logs.h"

/* Without dropout, whose masks depend on a device's micro-batch size. */
#define SMALL                                                                                      \
    "recognise --model transformer --layers 1 --width 16 --heads 1 --epochs 2 --batch 32 --rate "  \
    "0.01 --window 10 --encoding ae-1 --dropout 0 --folds 2 --threads 1 --json"
/* Large on paper, but each window is a few tokens. */
#define LARGE                                                                                      \
    "recognise --model transformer --layers 1 --width 16 --heads 1 --epochs 3 --batch 64 "         \
    "--window 10000 --encoding bpe-300 --dropout 0 --folds 2 --threads 1 --json"
#define TUNE "tune --base '" TINY_MODEL "' --rank 4 --rate 0.02 --batch 3 --epochs 2 --json "

static void import_monotony(void)
{
    GString *log = g_string_new(KEY_HEADER);
    for (int i = 0; i < 8; i++)
        g_string_append(log, typing(format("p%d", i / 2), format("s%d", i), i % 2 ? "one" : "two",
                                    i % 2 ? "ab" : "cd", 10001));
    put_file("long.csv", kept(g_string_free(log, false)));
    ok("actlex import long.csv");
}

/* How many kernels a command launches, its check included. */
static long launches(const char *command)
{
    return strtol(
        ok("rm -f tally; touch tally; EMULATED_TALLY=tally actlex %s >printed && tail -n 1 tally",
           command),
        NULL, 10);
}

static void assert_close(const char *found, const char *expected, double tolerance)
{
    g_auto(GStrv) ours = g_strsplit(found, "|", -1);
    g_auto(GStrv) theirs = g_strsplit(expected, "|", -1);
    g_assert_cmpuint(g_strv_length(ours), ==, g_strv_length(theirs));
    g_assert_cmpuint(g_strv_length(ours), >, 0);
    for (size_t i = 0; ours[i] && theirs[i]; i++)
        g_assert_cmpfloat_with_epsilon(g_ascii_strtod(ours[i], NULL),
                                       g_ascii_strtod(theirs[i], NULL), tolerance);
}

TEST(no_usable_gpu_is_a_clear_error)
{
    assert_fails(1, "CUDA_VISIBLE_DEVICES= actlex doctor --device cuda", "--device cpu computes");
    assert_has(ok("CUDA_VISIBLE_DEVICES= actlex doctor"), "none in use: ");
    assert_fails(1, "ACTLEX_CUDA_MODULE=absent.so actlex doctor --device cuda", "absent.so");
    import_two_tasks();
    ok("ACTLEX_CUDA_MODULE=absent.so actlex sessions --device cuda"); /* it computes nothing */
    if (!use_emulated_gpu())
        return;
    assert_has(ok("actlex doctor --device cuda"), "Emulated GPU, 5 GB");
    assert_has(ok("actlex doctor"), "every operation agrees with the CPU");
    assert_fails(1, "EMULATED_MAJOR=7 actlex doctor --device cuda", "capability 8.0 or later");
    assert_fails(1, "EMULATED_SPARE_MB=0 actlex doctor --device cuda", "not enough free memory");
}

TEST(the_check_sees_any_launch_that_is_lost)
{
    for (long lost = use_emulated_gpu() ? launches("doctor") : 0; lost > 0; lost--)
        assert_has(ok("EMULATED_LOSS=%ld actlex doctor", lost), "failed its check against the CPU");
}

TEST(a_gpu_trains_the_network_that_the_cpu_does)
{
    if (!use_emulated_gpu())
        return;
    import_two_tasks();
    ok("cp actlex.db bare.db");
    g_assert_cmpint(launches(SMALL), ==, 0);
    const char *expected = rows("SELECT confidence FROM predictions");
    ok("cp bare.db actlex.db");
    long all = launches(SMALL " --device cuda");
    assert_close(rows("SELECT confidence FROM predictions"), expected, 0.01);
    assert_fails(1,
                 format("cp bare.db actlex.db; EMULATED_LAUNCHES=%ld actlex " SMALL
                        " --device cuda",
                        all - 1),
                 "the GPU failed: unspecified launch failure");
    assert_has(said(), "finished work is kept");
    assert_is(rows("SELECT count(*) FROM folds"), "1");
    ok("actlex " SMALL " --device cpu");
    assert_close(rows("SELECT confidence FROM predictions"), expected, 0.01);
}

TEST(auto_takes_a_sound_gpu_for_large_work_and_else_says_why_not)
{
    if (!use_emulated_gpu())
        return;
    import_monotony();
    ok("cp actlex.db bare.db");
    long all = launches(LARGE);
    assert_lacks(said(), "CPU");
    g_assert_cmpint(all, >, launches("doctor"));
    const char *expected = rows("SELECT confidence FROM predictions");
    const char *const troubles[][2] = {
        {"EMULATED_LOSS=9", "computing on the CPU: Emulated GPU"},
        {"EMULATED_SPARE_MB=3", "going on with the CPU: there is not enough GPU memory"},
        {format("EMULATED_LAUNCHES=%ld", all - 1), "going on with the CPU: the GPU failed"}};
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++) {
        ok("cp bare.db actlex.db; %s actlex " LARGE, troubles[i][0]);
        assert_has(said(), troubles[i][1]);
        assert_close(rows("SELECT confidence FROM predictions"), expected, 0.01);
    }
    ok("cp bare.db actlex.db");
    g_assert_cmpint(launches(LARGE " --device cpu"), ==, 0);
}

TEST(a_dying_gpu_leaves_a_checkpoint_that_the_cpu_finishes)
{
    if (!use_emulated_gpu())
        return;
    import_shopping(7);
    const char *expected = column(ok("actlex " TUNE "cpu"), "held_out_loss");
    long all = launches(TUNE "gpu --device cuda");
    assert_close(column(file_text("printed"), "held_out_loss"), expected, 0.05);
    assert_fails(1, format("EMULATED_LAUNCHES=%ld actlex " TUNE "cut --device cuda", all / 2),
                 "the GPU failed");
    assert_is(ok("ls cut | grep -c adapter || :"), "0");
    assert_close(column(ok("actlex " TUNE "cut --device cpu"), "held_out_loss"), expected, 0.05);
    assert_has(said(), "resumed from a checkpoint");
}

TEST(search_and_synonyms_match_and_keep_nothing_from_a_dead_gpu)
{
    if (!use_emulated_gpu())
        return;
    import_shopping(4);
    ok("actlex summarise --with rules; cp actlex.db bare.db");
    const char *find =
        format("find tent --by meaning --json --model '%s'", reference_path("tiny-bert"));
    const char *synonyms =
        format("synonyms --threshold 0.5 --json --model '%s'", reference_path("tiny-bert"));
    const char *scores = column(ok("actlex %s", find), "score");
    const char *similarities = column(ok("actlex %s", synonyms), "similarity");
    assert_fails(1,
                 format("cp bare.db actlex.db; EMULATED_LAUNCHES=%ld actlex %s --device cuda",
                        launches("doctor") + 3, find),
                 "the GPU failed");
    assert_is(rows("SELECT count(*) FROM embeddings"), "0");
    assert_close(column(ok("actlex %s --device cuda", find), "score"), scores, 0.01);
    assert_close(column(ok("actlex %s --device cuda", synonyms), "similarity"), similarities, 0.01);
}
