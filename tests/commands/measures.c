/* measures, distances and differ, on logs whose answers can be worked by hand. */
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

TEST(groups_are_tested_with_one_value_for_each_participant)
{
    const char *log = "participant,session,hand,time_ms,event,key\n";
    for (int who = 0; who < 7; who++)
        for (int i = 0; i < 4; i++)
            log = format("%sp%d,%d,%s,%d,key%s,a\n", log, who, i / 2, who < 3 ? "left" : "right",
                         i % 2 * (50 + 10 * who), i % 2 ? "up" : "down");
    import_text("a.csv", log);
    /* All three lie below all four: 2 of the 35 ways to order them are as extreme. */
    assert_has(ok("actlex differ hand=left hand=right --json"),
               "{\"measure\":\"hold_ms\",\"n_a\":3,\"n_b\":4,\"median_a\":60,\"median_b\":95,\"u\":"
               "0,\"p\":0.05714285714");
    assert_fails(1, "actlex differ session=p0/0 session=p0/1", "groups of different people");
}

TEST(recognition_is_tested_between_groups_of_one_size)
{
    ok("actlex -w actlex.db demo && actlex label --where \"participant < 'p4'\" --set device=pad");
    const char *tested = ok("actlex differ device=pad device= --f1 --modality mouse --json");
    assert_has(column(tested, "measure"), "backs_per_session|f1|f1|f1|f1|f1");
    assert_has(column(tested, "n_b"), "6|4|4|4|4|4");
    assert_has(ok("actlex report r.md && cat r.md"), "F1, draw 5");
}

TEST(a_symbol_that_comes_up_under_another_name_is_released)
{
    import_text("a.csv",
                "time_ms,event,key\n0,keydown,Shift\n10,keydown,!\n100,keyup,Shift\n110,keyup,1\n"
                "500,keydown,Shift\n510,keydown,!\n600,keyup,Shift\n610,keyup,1\n");
    assert_has(ok("actlex measures --json"), "\"keys\":4,\"hold_ms\":100,");
}
