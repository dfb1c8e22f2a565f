/* The Transformer, and the experiments around recognition. */
#include "tests/support/logs.h"

#define SMALL                                                                                      \
    "--model transformer --layers 1 --width 16 --epochs 12 --batch 16 --rate 0.01 --dropout 0.1"

TEST(every_encoding_tells_plain_tasks_apart)
{
    import_two_tasks();
    static const char *const encodings[] = {"none", "bpe-300", "ae-1", "ae-2", "ae-3"};
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        const char *score =
            ok("actlex recognise " SMALL " --window 10 --encoding %s --json", encodings[i]);
        assert_has(score, format("\"model\":\"transformer\",\"modality\":\"keyboard\",\"encoding\":"
                                 "\"%s\",\"window\":10,\"f1\":1,",
                                 encodings[i]));
    }
    assert_has(ok("actlex recognise " SMALL " --window 10"), "loss by epoch  fold 1");
}

TEST(a_seed_gives_the_same_figures_on_any_threads)
{
    const char *predictions[3];
    for (int i = 0; i < 3; i++) {
        ok("rm -f actlex.db; actlex -w actlex.db demo && actlex recognise --modality keyboard "
           "--window 50 --epochs 1 --layers 1 --folds 3 --threads %d --seed %d",
           1 + i % 2, 1 + i / 2);
        predictions[i] = rows("SELECT confidence FROM predictions");
    }
    assert_is(predictions[0], predictions[1]);
    g_assert_cmpstr(predictions[0], !=, predictions[2]);
}

TEST(a_saved_transformer_labels_new_sessions)
{
    import_two_tasks();
    ok("actlex recognise " SMALL
       " --window 10 --encoding ae-2 --save codes && actlex recognise " SMALL
       " --window 10 --encoding none --save plain");
    put_file("new.csv", format(KEY_HEADER "%s", typing("p9", "new", "", "ababacdcdzzzzzz", 1)));
    ok("actlex -w other.db import new.csv");
    for (int i = 0; i < 2; i++)
        g_assert_true(g_str_has_prefix(
            column(ok("actlex -w other.db recognise --apply %s --from actlex.db --json",
                      i ? "codes" : "plain"),
                   "predicted"),
            "one|two|"));
}

TEST(wrong_settings_and_too_little_data_say_what_to_change)
{
    import_two_tasks();
    assert_fails(2, "actlex recognise --model linear --epochs 3",
                 "--epochs goes with --model transformer");
    assert_fails(2, "actlex recognise --width 30", "cannot be shared among 4 --heads");
    assert_fails(2, "actlex recognise --features colour", "--features has no \"colour\"");
    assert_fails(2, "actlex sweep --vary width=0", "--width takes a whole number");
    assert_fails(1, "actlex recognise --epochs 1 --where \"task = 'one'\"",
                 "name tasks with `label");
    assert_fails(1, "actlex recognise --epochs 1 --where \"participant = 'p1'\"",
                 "name participants with");
    assert_fails(1, "actlex sweep --windows 10,500",
                 "choose a smaller window; the longest session has 200");
    assert_fails(1, "actlex sweep --grid --folds 2", "takes three folds");
    assert_is(rows("SELECT count(*) FROM folds"), "0");
}

TEST(a_sweep_says_its_time_tests_its_encodings_and_resumes)
{
    ok("actlex -w actlex.db demo");
    const char *sweep = "actlex sweep --modality mouse --layers 1 --width 8 --epochs 1 --folds 3 "
                        "--windows 20,100 --encodings";
    assert_has(ok("%s none,bpe-50 --estimate --json", sweep),
               "[{\"fits\":12,\"stored\":0,\"seconds\":");
    ok("%s none", sweep);
    const char *scores = ok("%s none,bpe-50 --json", sweep);
    assert_has(said(), "6 fits to run (6 more are stored): about ");
    assert_is(column(scores, "encoding"), "none|bpe-50|none|bpe-50");
    assert_is(column(scores, "window"), "20|20|100|100");
    g_assert_cmpfloat(number(scores, "f1"), ==,
                      number(ok("actlex recognise --modality mouse --layers 1 --width 8 --epochs 1 "
                                "--folds 3 --window 20 --encoding none --json"),
                             "f1"));
    /* With two groups, Tukey's test is the ANOVA. */
    const char *anova = ok("actlex export a.json '%s none,bpe-50' --table 2 && cat a.json", sweep);
    g_assert_cmpfloat_with_epsilon(
        number(ok("actlex export t.json '%s none,bpe-50' --table 3 && cat t.json", sweep), "p"),
        number(anova, "p"), 1e-6);
    assert_is(column(anova, "df_within"), "4|4");
    const char *report = ok("actlex report r.html && cat r.html");
    assert_has(report, "Tukey HSD");
    assert_has(report, ">epoch</text>");
}

TEST(a_run_that_is_killed_keeps_its_finished_folds)
{
    ok("actlex -w actlex.db demo && cp actlex.db whole.db");
    const char *options =
        "recognise --modality mouse --layers 1 --width 16 --epochs 2 --folds 10 --threads 1 --json";
    ok("actlex %s >/dev/null & until actlex sql 'SELECT count(*) FROM folds' --csv | grep -q "
       "'^[1-9]'; do :; done; kill -9 $! 2>/dev/null; wait",
       options);
    g_assert_cmpfloat(number(ok("actlex %s --estimate", options), "stored"), >=, 1);
    g_assert_cmpfloat(number(ok("actlex %s", options), "f1"), ==,
                      number(ok("actlex -w whole.db %s", options), "f1"));
}

/* Pauses give away the tasks of p1 and p2, and keys those of all but p1. A fold that validates on
 * p1 takes pauses, though its own test does better with keys. */
TEST(a_setting_is_chosen_without_the_test_participants)
{
    const char *log = KEY_HEADER;
    for (int who = 1; who <= 4; who++) {
        for (int i = 0; i < 80; i++) {
            int task = i / 40;
            log = format("%sp%d,%d,t%d,%d,keydown,%c\n", log, who, task, task,
                         i * (task && who <= 2 ? 900 : 50), who == 1 ? 'z' : 'a' + task);
        }
    }
    import_text("a.csv", log);
    const char *sweep = "sweep --vary features=strokes,pauses --windows 10 --encodings none";
    const char *chosen = ok("actlex %s --json", sweep);
    const char *settings = ok("actlex export s.json '%s' --table 4 && cat s.json", sweep);
    assert_is(column(settings, "setting"), "features=strokes|features=pauses");
    g_assert_cmpfloat_with_epsilon(number(chosen, "f1_best_on_test"), (3 + 1.0 / 3) / 4, 1e-9);
    g_assert_cmpfloat_with_epsilon(number(chosen, "f1"), 2.0 / 3, 1e-9);
    assert_is(rows("SELECT DISTINCT fold, participant FROM predictions JOIN sessions AS s ON s.id "
                   "= session_id JOIN recognitions AS r ON r.id = recognition_id WHERE options "
                   "LIKE '%--validate' ORDER BY 1"),
              "0,p2|1,p3|2,p4|3,p1");
    assert_is(rows("SELECT DISTINCT training_windows FROM folds JOIN recognitions ON id = "
                   "recognition_id ORDER BY options LIKE '%--validate'"),
              "24|16");
}

TEST(the_learning_curve_rises_to_the_whole)
{
    ok("actlex -w actlex.db demo");
    const char *curve = ok("actlex curve --modality mouse --window 20 --json");
    assert_is(column(curve, "share"), "0.01|0.05|0.15|0.25|0.5|0.75|1");
    const char *whole = ok("actlex recognise --modality mouse --window 20 --json");
    g_assert_true(g_str_has_suffix(column(curve, "f1"), column(whole, "f1")));
    g_assert_cmpfloat(number(curve, "f1"), <, number(whole, "f1") - 0.05);
    g_assert_cmpfloat_with_epsilon(number(curve, "training_windows"),
                                   0.008 * number(whole, "windows"), 1);
}

TEST(smoothing_looks_only_back_and_only_within_a_session)
{
    import_two_tasks();
    ok("actlex recognise --window 10 --save mine");
    put_file("new.csv", format(KEY_HEADER "%s%s",
                               typing("p9", "x", "", "ababababababababababcdcdccdcdccdcdccdcdc", 1),
                               typing("p9", "y", "", "ababa", 1)));
    ok("actlex -w other.db import new.csv");
    const char *labelled =
        ok("actlex -w other.db recognise --apply mine --from actlex.db --past 2 --json");
    assert_is(column(labelled, "predicted"), "one|one|one|one|two|two|two|two|one");
    assert_is(column(labelled, "smoothed"), "one|one|one|one|one|two|two|two|one");
}

TEST(traits_see_what_atoms_cannot)
{
    const char *log =
        "participant,session,task,time_ms,event,button,x,y,screen_width,screen_height\n";
    for (int i = 0; i < 240; i++)
        log = format("%sp%d,%d,t%d,%d,%s,%s,%d,9,800,600\n", log, i / 80, i / 40, i / 40 % 2,
                     50 * i, i % 2 ? "mouseup" : "mousedown", i / 40 % 2 ? "right" : "left",
                     i / 40 % 2 ? 50 : 350);
    import_text("a.csv", log);
    g_assert_cmpfloat(number(ok("actlex recognise --window 10 --features "
                                "activities,parts,strokes,pauses,motion --json"),
                             "f1"),
                      <, 0.5);
    g_assert_cmpfloat(number(ok("actlex recognise --window 10 --features places --json"), "f1"), ==,
                      1);
    const char *markers = ok("actlex recognise --window 10");
    assert_has(markers, "right button");
    assert_has(markers, "the mouse is in strip 4 of 8 from the left");
}

TEST(folds_outlive_changes_that_cannot_alter_them)
{
    import_two_tasks();
    ok("actlex curve --window 10 && actlex recognise --window 10 --save kept");
    ok("actlex label --where \"participant = 'p1'\" --set age=31");
    import_text("new.csv", format(KEY_HEADER "%s", typing("p9", "new", "", "abzz", 9)));
    assert_is(column(ok("actlex curve --window 10 --estimate --json"), "stored"), "28");
    assert_has(ok("actlex report r.md && cat r.md"), "actlex curve");
    ok("actlex label --where \"participant = 'p1' AND task = 'one'\" --task two");
    assert_is(rows("SELECT count(*) FROM folds UNION ALL SELECT count(*) FROM completed_runs"),
              "0|0");
    ok("actlex recognise --window 10 && actlex drop --where \"participant = 'p2'\"");
    assert_is(rows("SELECT count(*) FROM predictions"), "0");
    ok("actlex drop --where 1 && actlex recognise --forget kept");
}

TEST(a_new_extent_of_the_mouse_discards_the_folds_that_rest_on_it)
{
    const char *log = "participant,session,task,time_ms,event,x,y\n";
    for (int i = 0; i < 80; i++)
        log = format("%sp%d,%d,t%d,%d,mousemove,%d,%d\n", log, i / 40, i / 20, i / 20 % 2, 50 * i,
                     9 * i, i);
    import_text("a.csv", log);
    ok("actlex recognise --window 10 && actlex label --where 1 --set age=3");
    assert_is(rows("SELECT count(*) FROM folds"), "2");
    import_text("b.csv", "participant,session,time_ms,event,x,y\np0,wide,0,mousemove,5000,5000\n");
    assert_is(rows("SELECT count(*) FROM folds"), "0");
}

TEST(markers_do_not_give_away_one_person_s_keys)
{
    import_two_tasks();
    import_text("own.csv", format(KEY_HEADER "%s", typing("p1", "own", "login", "qzx", 30)));
    ok("actlex export m.csv 'recognise --window 10 --encoding none' --table 4");
    assert_has(file_text("m.csv"), "KeyDown_a");
    assert_lacks(file_text("m.csv"), "_q");
}
