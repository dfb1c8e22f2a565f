/* The files of experiments: a row for each trial, writing logs, and eye trackers' exports. */
#include "tests/support/logs.h"

static const char *events(void)
{
    return rows("SELECT session, time_ms, kind, name, x, y FROM timeline");
}

static const char *attribute(const char *key)
{
    return rows(format("SELECT value FROM attributes WHERE key = '%s' ORDER BY session_id", key));
}

#define MOUSETRAP "subject_nr,count_trial,type,timestamps_pick,xpos_pick,ypos_pick\n"

TEST(a_mousetrap_row_is_a_session_around_the_centre)
{
    put_file("m.csv",
             MOUSETRAP "3,0,easy,\"[10.0, 20.0]\",\"[0, -50]\",\"[40, -10]\"\n3,1,rest,NA,NA,NA\n"
                       "3,0,hard,[np.float64(5.5)],[np.int64(1)],[np.int64(2)]\n");
    ok("actlex import m.csv --screen 200x100");
    assert_has(said(), "trials without samples (1)");
    assert_is(events(),
              "3-0,0,mousemove,,100,90|3-0,10,mousemove,,50,40|3-0.2,0,mousemove,,101,52");
    assert_is(attribute("type"), "easy|hard");
    assert_is(attribute("xpos_pick"), "");
}

TEST(lists_that_are_uneven_or_cut_short_are_bad_rows)
{
    put_file("a.csv", MOUSETRAP "3,0,a,\"[1, 2]\",[0],\"[4, 1]\"\n");
    assert_fails(1, "actlex import a.csv", "a.csv:2: column \"xpos_pick\" lists 1 value");
    put_file("b.csv", MOUSETRAP "3,0,a,\"[1, 2\",[0],[4]\n");
    assert_fails(1, "actlex import b.csv", "cut short");
}

TEST(jspsych_reads_alike_from_json_and_csv)
{
    put_file("p1.json", "[{\"trial_type\":\"a\",\"trial_index\":0,\"time_elapsed\":5},{\"trial_"
                        "type\":\"b\",\"trial_index\":1,"
                        "\"rt\":80,\"mouse_tracking_data\":[{\"x\":1,\"y\":2,\"t\":10}],\"webgazer_"
                        "data\":[{\"x\":3,\"y\":4,\"t\":5}]}]");
    put_file(
        "p2.csv",
        "trial_type,trial_index,time_elapsed,rt,mouse_tracking_data,webgazer_data\na,0,5,null,,\n"
        "b,1,9,80,\"[{\"\"x\"\":1,\"\"y\"\":2,\"\"t\"\":10}]\",\"[{\"\"x\"\":3,\"\"y\"\":4,"
        "\"\"t\"\":5}]\"\n");
    ok("actlex import p1.json p2.csv");
    assert_is(events(),
              "p1-1,0,gaze,,3,4|p1-1,5,mousemove,,1,2|p2-1,0,gaze,,3,4|p2-1,5,mousemove,,1,2");
    assert_is(rows("SELECT participant FROM sessions"), "p1|p2");
    assert_is(attribute("rt"), "80|80");
}

static const char *psychopy_position(const char *x, const char *y)
{
    put_file("p.csv",
             format("m.x,m.y,m.leftButton,m.time,participant\n[%s],[%s],[0],[0.1],kim\n", x, y));
    ok("rm -f actlex.db && actlex import p.csv --screen 1000x500");
    assert_has(said(), "by their extent");
    return rows("SELECT x, y FROM timeline");
}

TEST(psychopy_units_are_told_by_their_extent)
{
    assert_is(psychopy_position("0.5", "0.25"), "750,125");
    assert_is(psychopy_position("0.5", "-0.75"), "750,437.5");
    assert_is(psychopy_position("-100", "50"), "400,200");
}

TEST(psychopy_components_with_clocks_of_their_own_stay_apart)
{
    import_text("p.csv",
                "go.x,go.y,go.leftButton,go.time,m.x,m.y,m.leftButton,m.time,k.keys,k.rt,k."
                "duration,participant\n"
                "\"[5, 6]\",\"[0, 0]\",\"[1, 1]\",\"[1, 2]\",[9],[0],[0],[1.5],None,,,kim\n"
                ",,,,,,,,\"['a', 'left']\",\"[0.5, 0.6]\",\"[0.2, None]\",kim\n");
    assert_is(
        rows("SELECT session, time_ms, kind, name FROM timeline"),
        "kim-1-go,0,click,left|kim-1-go,1000,click,left|kim-1-m,0,mousemove,|kim-2,0,keydown,a|"
        "kim-2,100,keydown,ArrowLeft|kim-2,100,keyup,ArrowLeft|kim-2,200,keyup,a");
}

TEST(releases_come_in_order_and_stay_with_their_essay)
{
    import_text("k.csv", "id,down_time,up_time,activity,down_event\na,100,900,Input,q\na,200,250,"
                         "None,Rightclick\nb,50,60,Input,Space\n");
    assert_lacks(said(), "order");
    assert_is(events(),
              "a,0,keydown,q,,|a,100,mousedown,right,,|a,150,mouseup,right,,|a,800,keyup,q,,|"
              "b,0,keydown,Space,,|b,10,keyup,Space,,");
}

TEST(inputlog_keeps_entries_and_leaves_out_the_text)
{
    ok("mkdir d && cp '" SOURCE_FOLDER "/tests/fuzz/seeds/logs/essay.idfx' d && actlex import d");
    assert_is(events(), "essay,0,keydown,ü,,|essay,40,keydown,Backspace,,|essay,70,keyup,Backspace,"
                        ",|essay,100,mousemove,,7,8");
    assert_is(rows("SELECT participant FROM sessions"), "kim");
    assert_is(attribute("Text Language"), "DE");
    ok("! grep -q sesame actlex.db");
}

TEST(aalto_is_latin_1_with_raw_tabs_and_line_feeds)
{
    import_text("a.txt", "PARTICIPANT_ID\tTEST_SECTION_ID\tSENTENCE\tUSER_INPUT\tPRESS_"
                         "TIME\tRELEASE_TIME\tLETTER\tKEYCODE\n"
                         "1\t2\tn\xe9\tn\xe9\t1000\t1010\t\xe9\t69\n1\t2\tn\tn\t1100\t1110\t\t\t9\n"
                         "1\t2\tn\tn\t1200\t1210\t\n\t13\n");
    assert_is(rows("SELECT name FROM timeline WHERE kind = 'keydown'"), "e|Tab|Enter");
}

TEST(aalto_s_texts_give_the_error_rate)
{
    import_text("a.txt", "PARTICIPANT_ID\tTEST_SECTION_ID\tSENTENCE\tUSER_INPUT\tPRESS_"
                         "TIME\tRELEASE_TIME\tLETTER\tKEYCODE\n"
                         "1\t2\tAt\tat\t1000\t1010\ta\t65\n1\t2\tAt\tat\t1100\t1110\tt\t84\n");
    g_assert_cmpfloat(number(ok("actlex measures --json"), "error_rate"), ==, 0.5);
}

TEST(pupil_takes_people_from_folders_and_skips_fixations)
{
    ok("mkdir -p d/ada/000/exports/000 d/bo/exports/001");
    const char *gaze =
        "gaze_timestamp,confidence,norm_pos_x,norm_pos_y,base_data\n1,1,0.5,0.5,1-0\n";
    put_file("d/ada/000/exports/000/gaze_positions.csv", gaze);
    put_file("d/bo/exports/001/gaze_positions.csv", gaze);
    put_file(
        "d/bo/exports/001/fixations.csv",
        "start_timestamp,duration,confidence,norm_pos_x,norm_pos_y,base_data\n1,99,1,0.5,0.5,1\n");
    ok("actlex import d");
    assert_has(said(), "fixations, not samples");
    assert_is(rows("SELECT participant, events FROM sessions"), "ada,1|bo,1");
}

TEST(tobii_gaze_has_the_unit_of_its_heading)
{
    const char *start =
        "Recording timestamp [ms]\tRecording resolution width\tRecording resolution height\t";
    import_text("n.tsv",
                format("%sGaze point X (MCSnorm)\tGaze point Y (MCSnorm)\n0\t800\t600\t0.25\t0.5\n",
                       start));
    import_text("p.tsv", format("%sGaze point X [DACS px]\tGaze point Y [DACS px]\tGaze point left "
                                "X [DACS mm]\tGaze point left Y [DACS mm]\n"
                                "0\t800\t600\t10\t20\t3\t4\n9\t800\t600\t\t\t3\t4\n",
                                start));
    assert_is(rows("SELECT x, y FROM timeline"), "200,300|10,20|,");
    put_file(
        "m.tsv",
        format("%sGaze point X [DACS mm]\tGaze point Y [DACS mm]\n0\t800\t600\t3\t4\n", start));
    assert_fails(1, "actlex import m.tsv", "in millimetres");
}

TEST(a_dialect_leaves_usual_names_their_meaning_in_tables_and_json)
{
    put_file("g.dialect",
             "[dialect]\nneeds = time, x, y\ntime_unit = ms\n[columns]\nevent = gaze\n");
    put_file("a.csv", "time,x,y\n0,1,2\n4,3,4\n");
    put_file("b.jsonl", "{\"time\":0,\"x\":5,\"y\":6}\n");
    ok("actlex import a.csv b.jsonl --format g.dialect");
    assert_is(events(), "a,0,gaze,,1,2|a,4,gaze,,3,4|b,0,gaze,,5,6");
}
