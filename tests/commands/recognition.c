#include "tests/support/logs.h"

TEST(tasks_that_differ_are_told_apart)
{
    import_two_tasks();
    const char *score = ok("actlex recognise --window 30 --json");
    assert_has(score, "\"model\":\"linear\",\"modality\":\"keyboard\",\"encoding\":\"bpe-300\","
                      "\"window\":30,\"f1\":1,\"f1_sd\":0,");
    assert_has(score, "\"folds\":4,\"windows\":36,\"windows_per_s\":");
    assert_has(ok("actlex recognize --window 30 --encoding none"), "top features of each task");
    assert_is(column(ok("actlex windows --window 90 --task two --json"), "last_atom"),
              "90|90|90|90");
    assert_is(ok("actlex windows --window 30 --task two --predicted one --json"), "[]");
}

/* Each person has keys of their own, so only a leak across folds could score well. */
TEST(held_out_participants_teach_nothing)
{
    const char *log = KEY_HEADER;
    for (int i = 0; i < 5; i++)
        log = format("%s%s%s", log, typing(format("p%d", i), "1", "one", format("%c", 'a' + i), 50),
                     typing(format("p%d", i), "2", "two", format("%c", 'n' + i), 50));
    import_text("a.csv", log);
    g_assert_cmpfloat_with_epsilon(number(ok("actlex recognise --window 10 --json"), "f1"), 1.0 / 3,
                                   1e-9);
}

TEST(results_do_not_depend_on_threads)
{
    const char *predictions[2];
    for (int i = 0; i < 2; i++) {
        ok("rm -f actlex.db; actlex -w actlex.db demo && actlex recognise --modality mouse "
           "--window 20 --threads %d",
           1 + 3 * i);
        predictions[i] = rows("SELECT * FROM predictions");
    }
    assert_has(predictions[0], "survey");
    assert_is(predictions[0], predictions[1]);
}

TEST(shuffled_labels_follow_the_seed_and_score_about_chance)
{
    ok("actlex -w actlex.db demo");
    g_assert_cmpfloat(number(ok("actlex recognise --json"), "f1"), >, 0.8);
    double first = number(ok("actlex recognise --shuffle --seed 3 --json"), "f1");
    g_assert_cmpfloat(first, <, 0.5);
    g_assert_cmpfloat(number(ok("actlex recognise --shuffle --seed 4 --json"), "f1"), !=, first);
}

TEST(a_saved_model_labels_new_sessions_window_by_window)
{
    import_two_tasks();
    ok("actlex recognise --window 20 --save mine");
    put_file("new.csv",
             format(KEY_HEADER "%s", typing("p9", "new", "", "abababababcdcdzdcdcdab", 1)));
    ok("actlex import new.csv && actlex -w other.db import new.csv");
    assert_is(
        column(ok("actlex recognise --apply mine --where 'task IS NULL' --json"), "predicted"),
        "one|two");
    assert_is(column(ok("actlex -w other.db recognise --apply mine --from actlex.db --json"),
                     "first_atom"),
              "1|21");
    ok("actlex recognise --forget mine");
    assert_fails(1, "actlex recognise --apply mine", "no model is saved as \"mine\"");
}

TEST(a_saved_model_says_how_much_of_a_log_is_new_to_it)
{
    import_two_tasks();
    ok("actlex recognise --window 20 --save mine");
    import_text("new.csv", format(KEY_HEADER "%s%s", typing("p8", "half", "", "abyz", 10),
                                  typing("p9", "all", "", "yz", 20)));
    ok("actlex recognise --apply mine --where \"participant = 'p8'\"");
    assert_has(said(), "never seen 50% of these sessions' atoms");
    assert_fails(1, "actlex recognise --apply mine --where \"participant = 'p9'\"", "seen none");
}

TEST(what_a_score_leaves_out_is_noted)
{
    import_two_tasks();
    import_text("more.csv", format(KEY_HEADER "%s%s", typing("p1", "own", "solo", "xy", 30),
                                   typing("p2", "short", "one", "ab", 2)));
    const char *commands[] = {"recognise --window 30", "curve --window 30",
                              "sweep --model linear --encodings none --windows 5,30"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        ok("actlex %s", commands[i]);
        assert_has(said(), "left out 1 labelled session shorter than the window of 30");
        assert_has(said(), "at window 30, \"solo\" cannot be learnt");
    }
}

TEST(the_stated_intention_is_a_label_like_the_other_fields)
{
    import_two_tasks();
    ok("actlex label --where \"task = 'one'\" --set intention=write && "
       "actlex label --where \"task = 'two'\" --set intention=edit");
    g_assert_cmpfloat(number(ok("actlex recognise --window 30 --label intention --json"), "f1"), ==,
                      1);
    assert_is(column(ok("actlex measures --by intention --json"), "group"), "write|edit");
}

TEST(too_little_data_is_explained)
{
    import_two_tasks();
    assert_fails(1, "actlex recognise --where \"task = 'one'\"", "needs two tasks");
    assert_fails(1, "actlex recognise --where \"participant = 'p1'\"", "all by \"p1\"");
    assert_fails(1, "actlex recognise --window 150", "choose a smaller window");
    assert_fails(2, "actlex recognise --encoding zip", "it is none, bpe-K");
}

static const char *applied_score(const char *options)
{
    return ok("actlex export s.json \"recognise --apply mine %s\" --table 3 --replace >/dev/null "
              "&& cat s.json",
              options);
}

TEST(an_applied_model_is_scored_where_there_are_labels)
{
    import_two_tasks();
    ok("actlex recognise --window 20 --save mine && actlex recognise --apply mine");
    assert_has(said(), "was fitted on 4 of the 4 participants");
    ok("actlex drop --where 1");
    /* One of the four labelled windows misleads. */
    import_text("new.csv", format(KEY_HEADER "%s%s%s", typing("p9", "1", "one", "ab", 10),
                                  typing("p9", "2", "two", "abababababcdcdcdcdcd", 1),
                                  typing("p9", "3", "", "cd", 10)));
    const char *score = applied_score("");
    g_assert_cmpfloat(number(score, "windows"), ==, 4);
    g_assert_cmpfloat(number(score, "accuracy"), ==, 0.75);
    g_assert_cmpfloat_with_epsilon(number(score, "f1"), (0.8 + 2.0 / 3) / 2, 1e-9);
    ok("actlex recognise --apply mine --json");
    assert_has(said(), "macro F1 0.733 and accuracy 0.750 on 4 labelled windows");
    assert_lacks(said(), "fitted on");
    assert_lacks(ok("actlex recognise --apply mine --where 'task IS NULL' 2>&1"), "F1");

    ok("actlex label 3 --task three");
    g_assert_cmpfloat(number(applied_score(""), "accuracy"), ==, 0.5);
    ok("actlex recognise --apply mine --where \"task = 'three'\"");
    assert_has(said(), "such as \"three\"; there is no score");
}

TEST(a_model_of_an_attribute_is_scored_on_that_attribute)
{
    import_two_tasks();
    ok("actlex label --where \"task = 'one'\" --set hand=left && actlex label --where \"task = "
       "'two'\" --set hand=right");
    g_assert_cmpfloat(
        number(ok("actlex recognise --label hand --window 20 --save mine --json"), "f1"), ==, 1);
    assert_is(column(applied_score(""), "label"), "hand");
    g_assert_cmpfloat(number(applied_score(""), "f1"), ==, 1);
    put_file("new.csv", format(KEY_HEADER "%s", typing("p9", "new", "one", "ab", 5)));
    ok("actlex -w other.db import new.csv");
    assert_has(ok("actlex -w other.db recognise --apply mine --from actlex.db --json"),
               "\"task\":null,\"predicted\":\"left\"");
    ok("actlex -w other.db label new --set side=left && actlex -w other.db recognise --apply mine "
       "--from actlex.db --label side");
    assert_has(said(), "accuracy 1.000");
    assert_fails(2, "actlex recognise --apply mine --label foot", "no session has a value");
    assert_fails(2, "actlex recognise --label participant", "people it has not seen");
}
