/* gaze, its geometry, and gaze on the timeline and in the report. */
#include "tests/support/logs.h"

/* At 50 Hz: 400 ms at 200,300, then 400 ms at 600,300 with an action, a blink, and 200 ms more. */
static void import_looks(const char *heading, const char *value)
{
    const char *log = format("time_ms,event,action,x,y%s\n", heading);
    for (int ms = 0; ms < 1100; ms += 20) {
        const char *place = ms < 400 ? "200,300" : ms >= 800 && ms < 900 ? "0,0" : "600,300";
        log = format("%s%d,gaze,,%s%s\n", log, ms, place, value);
        if (ms == 600)
            log = format("%s610,action,bold,,%s\n", log, value);
    }
    put_file("a.csv", log);
    ok("actlex import a.csv --screen 1000x600");
}

static double amplitude(const char *options)
{
    return number(ok("actlex gaze --brief --json %s", options), "amplitude_deg");
}

TEST(events_are_listed_with_their_times_and_positions)
{
    import_looks("", "");
    static const char *const detectors[] = {"peaks", "idt"};
    for (size_t i = 0; i < G_N_ELEMENTS(detectors); i++) {
        const char *events = ok("actlex gaze --json --detector %s", detectors[i]);
        assert_has(said(), "assumed 50 px a degree for 1 session");
        assert_is(column(events, "kind"), "fixation|saccade|fixation|blink|fixation");
        assert_is(column(events, "start_ms"), "0|400|420|800|900");
        assert_is(column(events, "end_ms"), "380|400|780|880|1080");
        assert_is(column(events, "duration_ms"), "400|20|380|100|200");
        assert_has(events, "\"x\":600,\"y\":300,\"amplitude_deg\":8,");
    }
    assert_has(ok("actlex gaze a"), "scan path");
}

TEST(geometry_comes_from_options_and_then_from_attributes)
{
    import_looks(",Screen width (cm),viewing_distance_mm", ",100,500");
    g_assert_cmpfloat_with_epsilon(amplitude(""), 36, 1e-6); /* the screen spans 90 degrees */
    assert_lacks(said(), "assumed");
    ok("actlex label a --set px_per_degree=40");
    g_assert_cmpfloat_with_epsilon(amplitude(""), 10, 1e-6);
    g_assert_cmpfloat_with_epsilon(amplitude("--distance-mm 866.0254"), 24, 1e-4);
    g_assert_cmpfloat_with_epsilon(amplitude("--px-per-degree 80"), 5, 1e-6);
    ok("actlex label a --set px_per_degree=NA");
    g_assert_cmpfloat_with_epsilon(amplitude(""), 36, 1e-6);
    ok("actlex label a --set px_per_degree=-3");
    assert_fails(1, "actlex gaze", "its px_per_degree, \"-3\", is not a number from");
}

TEST(what_is_missing_is_named)
{
    import_text("keys.csv", "time_ms,event,key\n0,keydown,a\n");
    assert_fails(1, "actlex gaze", "have no gaze samples");
    import_text("lost.csv", "time_ms,event,x,y\n0,gaze,0,0\n200,gaze,0,0\n");
    assert_fails(1, "actlex gaze", "no fixations or saccades were found");
    assert_fails(2, "actlex gaze --screen-mm 500", "need each other");
    assert_fails(1, "actlex gaze --screen-mm 500 --distance-mm 600", "size in pixels is unknown");
    import_text("shares.csv", "time_ms,event,x,y\n0,gaze,0.2,0.3\n40,gaze,0.2,0.3\n");
    ok("actlex gaze shares");
    assert_has(said(), "fractions of the screen");
}

TEST(the_mouse_dwells_while_it_logs_nothing)
{
    import_text("a.csv",
                "time_ms,event,x,y\n0,mousemove,10,10\n500,mousemove,100,10\n520,mousemove,"
                "200,10\n540,mousemove,310,10\n560,click,310,10\n");
    const char *events = ok("actlex gaze a --json");
    assert_is(column(events, "kind"), "rest|move|rest");
    assert_is(column(events, "duration_ms"), "500|40|20");
    assert_has(events, "\"amplitude_px\":300,");
    assert_fails(1, "actlex gaze", "--of mouse follows the mouse");
}

TEST(the_timeline_folds_samples_for_people_alone)
{
    import_looks("", "");
    assert_has(ok("actlex show a"), "  21  0:00.400  saccade         8.0 deg in 20 ms\n"
                                    "  22  0:00.420  fixation        600, 300 for 380 ms\n"
                                    "  32  0:00.610  action    bold  600, 300\n"
                                    "  42  0:00.800  blink           lost for 100 ms\n");
    const char *spot = ok("actlex show a --at 25-32");
    assert_has(spot, "for 380 ms");
    assert_lacks(spot, "saccade");
    assert_is(ok("actlex show a --csv | wc -l"), "57");
    assert_has(ok("actlex show a --json"),
               "{\"step\":32,\"time_ms\":610,\"event\":\"action\",\"name\":\"bold\"");
    assert_lacks(ok("actlex show a --gaze samples"), "fixation");
}

TEST(the_heat_map_holds_the_time_at_each_position_and_the_report_draws_it)
{
    import_looks("", "");
    assert_is(ok("actlex export h.csv 'gaze a' --table 3 && cat h.csv | tr -d '\\r'"),
              "x,y,stay_ms\n200,300,400\n600,300,580");
    const char *page = ok("actlex report r.html --px-per-degree 40 && cat r.html");
    assert_has(page, "<path d=\"M128 192L384 192\" stroke=\"#0072b2\"");
    assert_has(page, "aria-label=\"gaze heat map");
    assert_has(page, "actlex gaze --brief --px-per-degree 40");
    assert_has(ok("actlex report r.md && cat r.md"), "x 0 to 1000, y 0 to 600");
}

TEST(pursuit_is_no_fixation_in_the_totals_the_timeline_or_the_charts)
{
    const char *log = "time_ms,event,action,x,y\n";
    for (int ms = 0; ms < 1420; ms += 20) { /* a fixation, a saccade, and a second at 8 deg/s */
        log = format("%s%d,gaze,,%d,300\n", log, ms, ms < 400 ? 100 : 400 + (ms - 400) * 2 / 5);
        log = ms == 1300 ? format("%s1310,action,shoot,,\n", log) : log;
    }
    put_file("a.csv", log);
    ok("actlex import a.csv --screen 1000x600");
    assert_is(column(ok("actlex gaze --json"), "kind"), "fixation|saccade|pursuit");
    const char *totals = ok("actlex gaze --brief --json");
    assert_has(totals, "\"fixations\":1,\"duration_ms\":400,");
    g_assert_cmpfloat_with_epsilon(number(totals, "pursuit_share"), 1000 / 1400.0, 1e-6);
    assert_has(ok("actlex gaze --brief --json --detector ivt"), "\"pursuit_share\":null");
    const char *timeline = ok("actlex show a");
    assert_has(timeline, "7.8 deg in 1.0 s");
    assert_has(timeline, "shoot  764, 300");
    assert_is(ok("actlex export p.csv 'gaze a' --table 2 && cut -d, -f1 p.csv | tail -7 | xargs"),
              "400 412 492 572 652 732 796");
    assert_is(ok("actlex export h.csv 'gaze a' --table 3 && awk -F, '{ ms += $3 } END { print NR - "
                 "1, ms }' h.csv"),
              "26 1400");
    assert_has(ok("actlex report r.md && cat r.md"), "400 ms, 1 smooth pursuit, and 1 saccade");
    assert_has(ok("actlex export p.svg 'gaze a' && cat p.svg"), ">smooth pursuit<");
}

TEST(the_demo_has_the_formatting_study)
{
    ok("actlex -w actlex.db demo");
    assert_is(
        rows("SELECT count(*), count(DISTINCT task), count(DISTINCT participant), min(actions) "
             "> 9 FROM sessions JOIN attributes ON session_id = id WHERE gaze_samples > 0 "
             "AND key = 'simulated'"),
        "35,7,5,1");
    assert_is(rows("SELECT count(DISTINCT name) FROM timeline WHERE task LIKE 'rule%'"), "7");
    assert_is(column(ok("actlex gaze --brief --json"), "participant"), "p1|p2|p3|p4|p5");
    assert_lacks(said(), "assumed");
}
