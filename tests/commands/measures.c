/* measures, trajectories and distances, on logs whose answers can be worked by hand. */
#include "tests/support/logs.h"

TEST(typing_leaves_out_auto_repeat_and_lost_releases)
{
    import_text("a.csv",
                "time_ms,event,key\n0,keydown,a\n50,keydown,b\n100,keyup,a\n550,keydown,b\n650,"
                "keyup,b\n700,keydown,c\n5700,keydown,c\n5900,keyup,c\n6000,keyup,z\n");
    assert_has(ok("actlex measures --json"), "\"keys\":4,\"hold_ms\":300,\"keys_per_minute\":40,"
                                             "\"pauses_per_minute\":10,\"paused_share\":0.8333");
}

/* Time is 100 + 50 log2(2d/w), for distances of 80, 160 and 320 to targets of 20. */
TEST(fitts_s_law_is_fitted_where_targets_have_sizes)
{
    import_text("a.csv",
                "time_ms,event,x,y,Target "
                "Width,target_x,target_y\n0,click,0,0,20,0,0\n250,click,80,0,20,80,0\n550,click,80,"
                "160,20,80,160\n900,click,400,164,20,400,160\n90000,click,400,4,20,,\n");
    const char *measured = ok("actlex measures --json");
    g_assert_cmpfloat_with_epsilon(number(measured, "fitts_a_ms"), 100, 1e-6);
    g_assert_cmpfloat_with_epsilon(number(measured, "fitts_b_ms"), 50, 1e-6);
    g_assert_cmpfloat_with_epsilon(number(measured, "fitts_r2"), 1, 1e-9);
    g_assert_cmpfloat_with_epsilon(number(measured, "path_px"), 720.025, 1e-3);
    import_text("b.csv", "time_ms,event,x,y\n0,click,0,0\n250,click,30,40\n");
    assert_has(ok("actlex measures --where \"session = 'b'\" --json"),
               "\"clicks\":2,\"path_px\":50,\"fitts_a_ms\":null");
    assert_has(said(), "need a column target_size");
}

TEST(trajectories_are_compared_at_even_steps_of_time)
{
    put_file("a.csv", "participant,session,task,time_ms,x,y\np,1,a,0,0,0\np,1,a,1000,100,0\nq,2,a,"
                      "0,0,10\nq,2,a,10,25,10\nq,2,a,40,100,10\np,3,b,0,0,50\np,3,b,70,100,50\n");
    ok("actlex import a.csv --screen 100x100");
    const char *distances = ok("actlex distances --json");
    assert_is(column(distances, "kind"), "between|within");
    assert_is(column(distances, "pairs"), "2|1");
    g_assert_cmpfloat_with_epsilon(number(distances, "distance"), 0.45, 1e-6);
    g_assert_cmpfloat_with_epsilon(number(distances, "distance_sd"), 0.05, 1e-6);
    assert_fails(1, "actlex distances --where \"session = '1'\"", "need two sessions");
}

TEST(a_symbol_that_comes_up_under_another_name_is_released)
{
    import_text("a.csv",
                "time_ms,event,key\n0,keydown,Shift\n10,keydown,!\n100,keyup,Shift\n110,keyup,1\n"
                "500,keydown,Shift\n510,keydown,!\n600,keyup,Shift\n610,keyup,1\n");
    assert_has(ok("actlex measures --json"), "\"keys\":4,\"hold_ms\":100,");
}

static void assert_measure(const char *json, const char *key, double expected)
{
    g_assert_cmpfloat_with_epsilon(number(json, key), expected, 1e-3);
}

/* "the cs", Backspace and, after a pause, "ar". The e goes down before the h is up. */
#define CAR_TYPED                                                                                  \
    "0,80,t,The cat\n100,220,h,The cat\n200,280,e,The cat\n300,350,Space,The cat\n"                \
    "400,450,c,The cat\n500,550,s,The cat\n600,650,Backspace,The cat\n3000,3050,a,The cat\n"       \
    "3100,3150,r,The cat\n"

TEST(typing_has_the_measures_of_text_entry_studies)
{
    import_text("a.csv", "press_time_ms,release_time_ms,key,sentence\n" CAR_TYPED);
    const char *measured = ok("actlex measures --json");
    assert_measure(measured, "wpm", 7.0 / 5 / (3100.0 / 60000));
    assert_measure(measured, "iki_ms", 3100.0 / 8);
    assert_measure(measured, "rollover", 1.0 / 9);
    assert_measure(measured, "corrections", 1.0 / 9);
    assert_measure(measured, "error_rate", 1.0 / 7);
    assert_measure(measured, "kspc", 9.0 / 7);
    assert_measure(measured, "bursts", 2);
    assert_measure(measured, "burst_keys", 4.5);
    assert_measure(measured, "burst_ms", 350);
    const char *patient = ok("actlex measures --pause 3s --json");
    assert_measure(patient, "bursts", 1);
    assert_measure(patient, "pauses_per_minute", 0);
    assert_fails(2, "actlex measures --pause 0s", "longer than 0");
}

TEST(the_text_to_copy_can_be_any_attribute)
{
    import_text("a.csv", "press_time_ms,release_time_ms,key,Vorlage\n" CAR_TYPED);
    assert_has(ok("actlex measures --json"), "\"error_rate\":null");
    assert_fails(1, "actlex measures --measure error_rate", "--text KEY names the attribute");
    assert_measure(ok("actlex measures --text Vorlage --json"), "error_rate", 1.0 / 7);
    assert_fails(2, "actlex measures --text Muster", "no session has a field or attribute");
}

/* A trial that rests for 200 ms, goes 100 px astray, rests for 100 ms and ends 500 px away. `side`
 * is 1 if it ends on the left, and -1 for its mirror image. */
static const char *trial(const char *participant, const char *session, int side)
{
    static const int path[][2] = {{0, 0}, {0, 0}, {0, 0}, {50, 100}, {50, 100}, {-300, 400}};
    const char *rows = "";
    for (size_t i = 0; i < G_N_ELEMENTS(path); i++)
        rows = format("%s%s,%s,%zu,%d,%d\n", rows, participant, session, 100 * i,
                      500 + side * path[i][0], 500 - path[i][1]);
    return rows;
}

#define TRIAL_HEADER "participant,session,time_ms,x,y\n"

TEST(a_trial_has_the_measures_of_mouse_tracking_on_either_side)
{
    import_text("a.csv",
                format(TRIAL_HEADER "%s%s", trial("p", "left", 1), trial("q", "right", -1)));
    const char *measured = ok("actlex measures --json");
    assert_is(column(measured, "mad_px"), "100|100");
    assert_is(column(measured, "auc"), "25000|25000");
    assert_is(column(measured, "x_flips"), "1|1");
    assert_is(column(measured, "initiation_ms"), "200|200");
    assert_is(column(measured, "idle_ms"), "300|300");
    assert_measure(measured, "peak_px_per_s", 4609.772);
}

TEST(a_path_that_bends_away_from_the_other_option_has_a_negative_deviation)
{
    import_text("a.csv", "time_ms,x,y\n0,500,500\n100,300,400\n200,200,100\n");
    assert_has(ok("actlex measures --json"), "\"mad_px\":-100,\"auc\":-25000,\"x_flips\":0");
}

TEST(mean_trajectories_weigh_participants_alike)
{
    import_text("a.csv", format(TRIAL_HEADER "%s%sq,c,0,0,400\nq,c,500,100,0\n", trial("p", "a", 1),
                                trial("p", "b", -1)));
    const char *points = ok("actlex trajectories --csv | cut -d, -f1-4,7,8");
    assert_has(points, "\nall,1,0,0,2,3\n");
    assert_has(points, "\nall,61,-5,170,2,3\n");
    assert_has(points, "\nall,101,-200,400,2,3");
}

TEST(a_session_s_row_ends_with_its_attributes)
{
    import_text("a.csv", format(TRIAL_HEADER "%s%s", trial("p", "a", 1), trial("p", "b", -1)));
    ok("actlex label p/a --set side=left --set age=31 && actlex label p/b --set side=right");
    assert_is(ok("actlex measures --measure mad_px --csv"),
              "session,participant,task,mad_px,age,side\na,p,,100,31,left\nb,p,,100,,right");
    assert_is(ok("actlex measures --by participant,side --measure x_flips --csv | cut -d, -f2-"),
              "sessions,x_flips,participant,side\n1,1,p,left\n1,1,p,right");
}

TEST(altgr_types_a_character)
{
    import_text("a.csv", "phrase,time_ms,event,key\na@,0,keydown,a\na@,80,keyup,a\n"
                         "a@,200,keydown,Control\na@,200,keydown,AltGraph\na@,300,keydown,@\n"
                         "a@,380,keyup,@\na@,400,keyup,Control\na@,400,keyup,AltGraph\n");
    assert_has(ok("actlex measures --json"), "\"error_rate\":0,\"kspc\":2,");
}

/* Half of the trajectories lie 0.5 from the other half. */
TEST(of_very_many_pairs_a_sample_is_measured)
{
    ok("{ echo session,time_ms,x,y; for i in $(seq 1500); do echo $i,0,0,$((i %% 2 * 50)); "
       "echo $i,9,100,$((i %% 2 * 50)); done; } >a.csv && actlex import a.csv --screen 100x100 "
       "--task t");
    const char *distances = ok("actlex distances --json");
    g_assert_cmpfloat(number(distances, "pairs"), ==, 1124250);
    assert_measure(distances, "distance", 0.5 * 750 * 750 / 1124250);
}
