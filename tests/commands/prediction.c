/* predict and guess. */
#include "tests/support/logs.h"

#include "util/random.h"

#define GAZE_HEADER "participant,session,task,time_ms,event,action,x,y\n"

/* Actions are random, one a second, but the eyes go to each a little before it. After `changed_ms`
 * all is drawn from another seed, and at another pace. */
static const char *glances(const char *who, const char *session, const char *task, uint64_t seed,
                           int changed_ms)
{
    GString *rows = g_string_new(NULL);
    Random random = {seed};
    Random other = {~seed};
    for (int second = 0; second < 40; second++) {
        uint32_t target = random_below(&random, 3);
        for (int ms = 1000 * second; ms < 1000 * (second + 1); ms += 50) {
            bool changed = ms > changed_ms;
            uint32_t own = changed ? random_below(&other, 4) : target;
            g_string_append_printf(rows, "%s,%s,%s,%d,gaze,,%u,%u\n", who, session, task, ms,
                                   100 + 300 * own, 200 + random_below(&random, 5));
            if (changed ? ms % 350 == 0 : ms % 1000 == 950)
                g_string_append_printf(rows, "%s,%s,%s,%d,action,do%u,,\n", who, session, task, ms,
                                       own);
        }
    }
    return kept(g_string_free(rows, false));
}

static void import_glances(void)
{
    const char *log = GAZE_HEADER;
    for (uint64_t i = 0; i < 8; i++)
        log = format("%s%s", log,
                     glances(format("p%d", (int)i / 2), i % 2 ? "b" : "a", i % 2 ? "two" : "one", i,
                             INT_MAX));
    import_text("a.csv", log);
}

TEST(the_table_has_the_default_first_and_fusion_follows_the_better_input)
{
    import_glances();
    const char *table = ok("actlex predict next --json");
    assert_is(column(table, "model"),
              "blend|blend|forest|forest|forest|basic-gaze|basic-gaze|bayes|bayes|bayes");
    assert_is(column(table, "input"), "AG|A|A|G|AG|G|AG|A|G|AG");
    g_assert_cmpfloat(top1(table, "forest", "A"), <, 0.5);
    g_assert_cmpfloat(top1(table, "forest", "G"), >, 0.95);
    g_assert_cmpfloat(top1(table, "forest", "AG"), >=, top1(table, "forest", "G") - 0.005);
    g_assert_cmpfloat(top1(table, "blend", "AG"), >=, top1(table, "forest", "G") - 0.005);
    assert_is(
        column(ok("actlex export t.json 'predict next' --table 2 && cat t.json"), "df_effect"),
        "3|2|6|3|2|6|3|2|6");
    assert_has(ok("actlex report r.md && cat r.md"), "Tukey HSD, top 1");
    /* Centred on the action before, the window sees where the eyes go next. */
    g_assert_cmpfloat(
        top1(ok("actlex predict next --model forest --centred --json"), "forest", "G"), >, 0.95);
    assert_is(column(ok("actlex predict next --no-gaze --json"), "input"), "A|A|A");
}

TEST(nothing_after_the_point_changes_a_guess)
{
    import_glances();
    ok("actlex predict --save blend && actlex predict --save forest --model forest");
    assert_has(ok("actlex predict --save blend --json"), "\"input\":\"AG\"");
    const char *guesses[3];
    static const int changes[] = {INT_MAX, 20800, 20000};
    for (size_t i = 0; i < 3; i++) {
        put_file("b.csv", format(GAZE_HEADER "%s%s%s", glances("new", "early", "", 20, INT_MAX),
                                 glances("new", "now", i ? "two" : "", 21, changes[i]),
                                 glances("new", "later", "", 22, i ? 0 : INT_MAX)));
        /* Step 437 is the gaze sample at 20,800 ms. */
        guesses[i] =
            ok("rm -f new.db; actlex -w new.db import b.csv >/dev/null && for model in blend "
               "forest; do "
               "actlex -w new.db guess --at now:437 --apply $model --from actlex.db --json; done");
    }
    assert_has(guesses[0], "\"aim\":\"intent\"");
    assert_is(guesses[0], guesses[1]);
    g_assert_cmpstr(guesses[0], !=, guesses[2]);
}

/* The eyes reach each target only 50 ms before it is acted on. */
TEST(gaze_of_the_last_100_ms_is_not_used)
{
    GString *log = g_string_new(GAZE_HEADER);
    Random random = {1};
    for (int i = 0; i < 400; i++) {
        uint32_t target = random_below(&random, 2);
        for (int ms = 0; ms <= 400; ms += 10)
            g_string_append_printf(log, "p%d,s,t,%d,gaze,,%u,200\n", i / 100, 2000 * i + ms,
                                   ms > 300 ? 100 + 800 * target : 500);
        g_string_append_printf(log, "p%d,s,t,%d,action,do%u,,\n", i / 100, 2000 * i + 400, target);
    }
    import_text("a.csv", kept(g_string_free(log, false)));
    g_assert_cmpfloat(
        top1(ok("actlex predict next --model forest --trees 20 --depth 10 --json"), "forest", "G"),
        <, 0.62);
}

TEST(the_paper_s_windows_count_an_action_inside_them_as_missed)
{
    GString *log = g_string_new(GAZE_HEADER);
    for (int i = 0; i < 60; i++)
        g_string_append_printf(log, "p%d,s,t,%d,gaze,,%d,9\np%d,s,t,%d,action,do%d,,\n", i / 20,
                               300 * i, 9 + i, i / 20, 300 * i, i % 2);
    import_text("a.csv", kept(g_string_free(log, false)));
    assert_is(column(ok("actlex predict next --model forest --centred --json"), "top3"), "1|0|0");
}

/* Each person goes round a cycle of their own. */
TEST(the_default_adapts_to_a_participant_in_a_log_without_times)
{
    GString *log = g_string_new("participant,session,action\n");
    for (int who = 0; who < 6; who++)
        for (int i = 0; i < 60; i++)
            g_string_append_printf(log, "p%d,s%d,do%d\n", who, i / 20, i * (who + 1) % 7);
    import_text("a.csv", kept(g_string_free(log, false)));
    const char *table = ok("actlex predict next --json");
    g_assert_cmpfloat(top1(table, "blend", "A"), >, 0.9);
    g_assert_cmpfloat(top1(table, "forest", "A"), <, 0.4);
    assert_fails(1, "actlex predict intent", "name tasks with `label");
    assert_fails(1, "actlex predict next --model basic-gaze", "needs gaze");
    assert_fails(1, "actlex predict next --where \"participant = 'p1'\"", "name participants with");
}

TEST(scores_do_not_depend_on_threads_or_on_the_other_methods)
{
    import_glances();
    ok("cp actlex.db other.db && actlex predict intent --threads 1");
    ok("actlex -w other.db predict intent --model forest --threads 3 && actlex -w other.db predict "
       "intent --threads 2");
    const char *query = "sql --csv 'SELECT fold, model, input, top1, top2, trees, depth, "
                        "gaze_weight FROM prediction_scores'";
    assert_is(ok("actlex %s", query), ok("actlex -w other.db %s", query));
    ok("actlex label p0/a --set age=3");
    assert_is(rows("SELECT count(*) FROM prediction_scores"), "48");
    ok("actlex label p0/a --task two");
    assert_is(rows("SELECT count(*) FROM prediction_scores"), "0");
}

TEST(keystrokes_and_shortcuts_are_actions)
{
    GString *log = g_string_new(KEY_HEADER);
    static const char *const events[] = {"down,Shift",   "down,A",       "up,a",    "up,Shift",
                                         "down,Control", "down,Control", "down,s",  "up,s",
                                         "up,Control",   "down,Space",   "up,Space"};
    for (size_t i = 0; i < 220; i++)
        g_string_append_printf(log, "p%zu,s,t,%zu,key%s\n", i / 110, 100 * i,
                               events[i % G_N_ELEMENTS(events)]);
    import_text("a.csv", kept(g_string_free(log, false)));
    assert_is(column(ok("actlex predict next --model forest --json"), "top1"), "1");
    assert_is(column(ok("actlex guess a --top 1 --json"), "guess"), "Ctrl+S");
    assert_is(column(ok("actlex guess A ctrl+s --top 1 --json"), "guess"), "Space");
    assert_lacks(ok("actlex export g.csv 'guess Space' && cat g.csv"), ",a,");
}

/* Every session opens and then pays, and ends by repeating one action, which later points alone
 * would teach the blend to expect everywhere. */
TEST(a_guess_early_in_a_session_is_as_likely_as_the_log_shows)
{
    GString *log = g_string_new("participant,session,action\n");
    for (int i = 0; i < 60; i++) {
        g_string_append_printf(log, "p%d,s%d,open\np%d,s%d,pay\n", i, i, i, i);
        for (int step = 0; step < 12; step++)
            g_string_append_printf(log, "p%d,s%d,own%d\n", i, i, i);
    }
    import_text("a.csv", kept(g_string_free(log, false)));
    const char *best = ok("actlex guess open --top 1 --json");
    assert_is(column(best, "guess"), "pay");
    g_assert_cmpfloat(number(best, "probability"), >, 0.9);
    /* After an unknown action, the known ones share all the probability as they share the log. */
    g_assert_cmpfloat_with_epsilon(number(ok("actlex guess opne --top 1 --json"), "probability"),
                                   1 / 14.0, 1e-3);
}

TEST(a_stream_is_answered_line_by_line)
{
    import_two_tasks();
    ok("actlex predict --save mine");
    assert_is(ok("printf 'a\\r\\nb\\n\\nc\\nq' | actlex guess - --apply mine --top 1 --csv | cut "
                 "-d, -f 2 | tr -d '\\r' | grep -v guess | sed 5,6d | head -n 6 | xargs"),
              "b one a one d two");
    assert_has(said(), "never seen the action \"q\"");
    /* The second line is written only once the first has been answered. */
    assert_is(ok("mkfifo back && { echo a; read -r answer <back; echo b; } | actlex guess - "
                 "--apply mine --json | { head -n 1; echo >back; cat; } | wc -l"),
              "2");
}

TEST(saved_models_of_the_two_kinds_are_not_mistaken)
{
    import_two_tasks();
    ok("actlex recognise --window 10 --save tasks && actlex predict next --save moves");
    assert_fails(1, "actlex guess a --apply tasks", "was saved by `recognise`");
    assert_fails(1, "actlex recognise --apply moves", "was saved by `predict`");
    assert_fails(1, "actlex predict --save tasks", "choose another");
    assert_fails(2, "actlex predict --save b --model bayes", "cannot be saved");
    assert_fails(2, "actlex predict", "takes next or intent");
    assert_is(
        column(
            ok("actlex drop --where 1 >/dev/null && actlex guess a --apply moves --top 1 --json"),
            "guess"),
        "b|one");
    ok("actlex predict --forget moves");
    assert_fails(1, "actlex guess a --apply moves", "there are: tasks");
}

TEST(gaze_that_is_still_on_the_last_action_is_not_read_as_the_next)
{
    import_glances();
    ok("actlex predict --save eyes");
    /* Step 420 is an action, and step 440 just before the next. */
    g_assert_cmpfloat(number(ok("actlex guess --at p0/a:420 --apply eyes --json"), "probability"),
                      <, 0.8);
    assert_has(said(), "from the actions alone");
    g_assert_cmpfloat(number(ok("actlex guess --at p0/a:440 --apply eyes --json"), "probability"),
                      >, 0.8);
}

TEST(every_input_is_scored_on_the_same_points_and_lost_gaze_is_none)
{
    import_glances();
    GString *log = g_string_new(GAZE_HEADER);
    for (int i = 0; i < 40; i++)
        g_string_append_printf(log, "q%d,s,one,%d,gaze,,0,0\nq%d,s,one,%d,action,do%d,,\n", i / 20,
                               900 * i, i / 20, 900 * i, i % 2);
    import_text("b.csv", kept(g_string_free(log, false)));
    ok("actlex predict next --model forest");
    assert_has(said(), "26 points in sessions without gaze are learnt from but not tested");
    assert_is(rows("SELECT sum(points) FROM prediction_scores GROUP BY input"), "264|264|264");
    assert_is(column(ok("actlex predict next --where \"participant > 'p2z'\" --json"), "input"),
              "A|A|A");
    assert_has(said(), "gaze is not used, since only one participant");
    ok("actlex report r.md --px-per-degree 40");
    assert_is(rows("SELECT count(*) FROM completed_runs"), "2");
}

TEST(a_large_log_has_five_folds_by_default)
{
    const char *actions = "a b c d a b c e a b c d a b c e a b c d a b c e";
    import_text("few.csv", format(VISIT_HEADER "%s", visits("few", 12, actions)));
    assert_is(column(ok("actlex predict next --model bayes --estimate --json"), "fits"), "12");
    import_text("many.csv", format(VISIT_HEADER "%s", visits("many", 200, actions)));
    assert_is(column(ok("actlex predict next --model bayes --estimate --json"), "fits"), "5");
    assert_is(
        column(ok("actlex predict next --model bayes --folds 1000000 --estimate --json"), "fits"),
        "212");
}
