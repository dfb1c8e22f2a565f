/* tune --for search and --for goals, on a tiny encoder with random weights. */
#include "tests/support/encoders.h"

#define BASE "'" SOURCE_FOLDER "/tests/reference/tiny-bert'"
#define TUNE "actlex tune --json --rank 8 --rate 0.01 --batch 16 "
#define BARELY_TUNE "actlex tune --json --epochs 1 --rate 1e-6 --batch 16 "

/* Each of four tasks has five sessions, whose labels share no word with its intention. */
static void import_tasks(void)
{
    static const char *const tasks[][3] = {{"find hotel", "a", "b"},
                                           {"book table", "c", "d"},
                                           {"search cafe", "e", "g"},
                                           {"the budget", "h", "k"}};
    GString *log = g_string_new("session,task,intention,action,role,label\n");
    for (int i = 0; i < 20; i++) {
        const char *const *task = tasks[i % 4];
        const char *labels[] = {format("%d", i / 4), task[1], format("x %d", i / 4), task[2]};
        for (size_t step = 0; step < G_N_ELEMENTS(labels); step++)
            g_string_append_printf(log, "s%d,%s,%s,click,link,%s\n", i, task[0], task[0],
                                   labels[step]);
    }
    put_file("log.csv", kept(g_string_free(log, false)));
    ok("actlex import log.csv");
}

static const char *nearest(const char *model, const char *query)
{
    return column(ok("actlex find '%s' --by meaning --top 5 --model %s --json", query, model),
                  "session");
}

static bool all_of_task(const char *sessions, int task)
{
    g_auto(GStrv) names = g_strsplit(sessions, "|", -1);
    bool all = g_strv_length(names) == 5;
    for (char **name = names; *name; name++)
        all &= g_ascii_strtoll(*name + 1, NULL, 10) % 4 == task;
    return all;
}

TEST(a_tuned_encoder_finds_sessions_by_words_that_they_lack)
{
    import_tasks();
    g_assert_false(all_of_task(nearest(BASE, "book table"), 1));
    const char *tuned = ok(TUNE "--for search --epochs 60 --hold-out 0.2 --base " BASE);
    assert_is(column(tuned, "examples"), "16");
    assert_is(column(tuned, "held_out"), "4");
    assert_is(ok("ls search-encoder"), "adapter_config.json\nadapter_model.safetensors");
    assert_fails(1, TUNE "--for search --base " BASE, "--replace");
    assert_is(column(ok("actlex score --by meaning --model search-encoder --json"), "queries"),
              "4");
    assert_has(said(), "left out 16 sessions that the adapter has learnt from");
    ok(TUNE "--for search --epochs 60 --hold-out 0 --replace --base " BASE);
    g_assert_true(all_of_task(nearest("search-encoder", "book table"), 1));
    g_assert_true(all_of_task(nearest("search-encoder", "the budget"), 3));

    /* Tuning goes on from an adapter, whose base it keeps. */
    ok(BARELY_TUNE "further --for search --base search-encoder");
    assert_has(file_text("further/adapter_config.json"), "tiny-bert");
    g_assert_true(all_of_task(nearest("further", "book table"), 1));
    assert_fails(1, TUNE "--for goals --base search-encoder", "was tuned for search");
}

TEST(tuning_for_goals_lowers_the_held_out_loss_whatever_the_threads)
{
    import_tasks();
    const char *command = TUNE "--for goals --hold-out 0.35 --base " BASE;
    double early =
        number(ok(BARELY_TUNE "early --for goals --hold-out 0.35 --base " BASE), "held_out_loss");
    double late = number(ok("%s one --epochs 40 --threads 1", command), "held_out_loss");
    g_assert_cmpfloat(late, <, 0.75 * early);
    ok("%s two --epochs 40 --threads 2", command);
    ok("cmp one/adapter_model.safetensors two/adapter_model.safetensors");
    assert_is(column(ok("actlex score goals --model one --json"), "sessions"), "7");
    assert_fails(1, "actlex find hotel --model one", "was tuned for goals");
}

TEST(tuning_an_encoder_says_what_it_lacks)
{
    put_file("log.csv", "session,action,role,label\na,click,link,Hotels\nb,click,link,Cafes\n");
    ok("actlex import log.csv");
    assert_fails(1, TUNE "--for search", "has a stated intention or a query");
    assert_fails(1, TUNE "--for goals", "has a known goal");
    assert_fails(2, TUNE "--for search --goals goals.csv", "--goals goes with --for goals");
    assert_fails(2, TUNE "--for goals --lambda 1", "--lambda goes with --for summaries");
    put_file("goals.csv", "Session;Goal\na;sleep\nb;sleep\n");
    assert_fails(1, TUNE "--for goals --goals goals.csv", "at least two different goals");
    assert_fails(1, TUNE "--for search --queries goals.csv", "\"session\" and \"query\"");
    put_file("goals.csv", "Session;Goal\na;sleep\nb;drink\n");
    assert_is(column(ok(TUNE "--for goals --goals goals.csv --base " BASE), "examples"), "2");
}
