/* Each logger's own files, on the made-up samples that also seed the fuzzing. */
#include "tests/support/logs.h"

#define SEEDS SOURCE_FOLDER "/tests/fuzz/seeds/logs/"

/* Returns the format that it was taken for. */
static const char *import_seed(const char *name)
{
    return column(
        ok("mkdir -p p1 && cp '" SEEDS "%s' p1 && actlex import p1/%s --json", name, name),
        "format");
}

static const char *actions(void)
{
    return rows("SELECT name, role, label, value FROM timeline WHERE kind = 'action'");
}

static void assert_no_secret_is_stored(void)
{
    ok("! grep -q -e hunter2 -e sesame actlex.db");
}

TEST(every_dialect_passes_its_sample)
{
    const char *table = ok("actlex formats --json");
    assert_is(
        column(table, "format"),
        "table|jsonl|rrweb|recorder|selenium|mind2web|motif|xes|eyelink|aalto|amplitude|buffalo|"
        "emaki|ga4|inputlog|jspsych|kaggle-writing|mixpanel|mousetrap|posthog|psychopy|"
        "pupil|segment|snowplow|task-mining|tobii-pro-lab|tobii-sdk");
    const char *dialects = strstr(column(table, "sample"), "passes");
    assert_lacks(dialects, "null");
    assert_lacks(dialects, "none");
}

TEST(a_row_a_keystroke_gives_presses_and_releases_in_time)
{
    import_seed("keystrokes.csv");
    assert_lacks(said(), "out of order");
    const char *timeline = "SELECT session, time_ms, kind, name FROM timeline";
    const char *expected =
        "0,0,keydown,Shift|0,296,keydown,t|0,374,keyup,Shift|0,374,keyup,t|0,374,keydown,\",\"|0,"
        "561,keydown,h|0,640,keyup,\",\"|1,0,keydown,Space|1,90,keyup,Space";
    assert_is(rows(timeline), expected);
    ok("rm actlex.db");
    import_text(
        "held.csv",
        "User;Session;Key;Time (s);Hold "
        "(ms)\n7;0;Shift;0;374\n7;0;T;0,296;78\n7;0;,;0,374;266\n7;0;h;0,561;\n7;1; ;0;90\n");
    assert_is(rows(timeline), expected);
    put_file("bad.csv", "key,press_time,release_time\na,100,50\n");
    assert_fails(1, "actlex import bad.csv", "comes up before it goes down");
}

TEST(an_eye_that_is_lost_leaves_the_other)
{
    import_seed("eyes.csv");
    assert_is(rows("SELECT kind, x, y FROM timeline"),
              "gaze,105,205|gaze,120,220|gaze,130,230|gaze,,");
}

TEST(a_sentinel_does_not_stretch_the_screen)
{
    import_text("a.csv", "time_ms,x,y\n0,10,10\n16,65535,65535\n32,500,400\n");
    assert_is(rows("SELECT x_max, y_max, mouse_events FROM session_files"), "500,400,3");
}

TEST(eyelink)
{
    assert_is(import_seed("p07.asc"), "eyelink");
    const char *timeline = "SELECT participant, session, time_ms, x, y FROM timeline";
    const char *expected = "p07,p07-1,0,105,205|p07,p07-1,0.5,120,220|p07,p07-1,1,,|p07,p07-1,1.5,"
                           "130,230|p07,p07-2,0,300,400";
    assert_is(rows(timeline), expected);
    assert_is(rows("SELECT DISTINCT screen_width, screen_height FROM sessions"), "1024,768");
    assert_is(rows("SELECT * FROM attributes"),
              "1,side,far left|1,trial,1|1,trial_id,first one|2,trial,2|2,trial_id,2");
    ok("rm actlex.db; grep -v -e COORDS -e CONVERTED p1/p07.asc >p07.asc; actlex import p07.asc");
    assert_has(said(), "no DISPLAY_COORDS");
    assert_is(rows(timeline), expected);
    assert_is(column(ok("actlex import p07.asc --map trial= --dry-run --json"), "sessions"), "1");
    assert_fails(1, "sed 4,5d p1/p07.asc | actlex import -", "stdin:4: no START line");
    assert_fails(1, "sed s/GAZE/HREF/ p1/p07.asc | actlex import -", "edf2asc -sg");
    assert_fails(1, "grep -v '^[0-9]' p1/p07.asc | actlex import -", "no samples of gaze");
}

TEST(rrweb)
{
    assert_is(import_seed("rrweb.json"), "rrweb");
    const char *expected =
        "open,page,shop.example/cart,|click,button,Pay "
        "now,|type,textbox,City,Oslo|type,textbox,secret,|click,link,Receipt,|click,button,Paid,";
    assert_is(actions(), expected);
    assert_is(
        rows("SELECT time_ms, kind, name, x FROM timeline WHERE kind <> 'action' OR time_ms = 900"),
        "100,mousemove,,10|150,mousedown,,30|200,mousemove,,31|210,mouseup,,31|700,scroll,down,|"
        "750,scroll,up,|900,action,click,200");
    assert_is(rows("SELECT participant, interface, screen_width FROM sessions"),
              "p1,shop.example,800");
    assert_no_secret_is_stored();
    static const char *const shapes[] = {"sed '1d; $d; s/,$//'", "sed '1s/.*/[/; $s/.*/]/'",
                                         "sed '1s/.*/{\"id\":7,\"events\":[/'"};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        ok("rm actlex.db; %s p1/rrweb.json | actlex import -", shapes[i]);
        assert_is(actions(), expected);
    }
}

TEST(recorder)
{
    assert_is(import_seed("recorder.json"), "recorder");
    assert_is(actions(), "open,page,shop.example/"
                         "login,|type,textbox,user,ann|type,textbox,Secret,|enter,key,,|click,link,"
                         "My orders,|click,button,Close,|click,element,,");
    assert_is(rows("SELECT session, interface, intention, screen_height FROM sessions"),
              "recorder,shop.example,Sign in to the shop,600");
    assert_no_secret_is_stored();
}

TEST(selenium)
{
    assert_is(import_seed("project.side"), "selenium");
    assert_has(said(), "traces without actions (1)");
    assert_is(
        actions(),
        "open,page,shop.example/search,|type,textbox,q,tent|enter,textbox,q,|click,button,Add to "
        "cart,|click,link,Checkout,|select,combobox,size,Two people|type,textbox,pwd,");
    assert_is(rows("SELECT session FROM sessions"), "project-Find a tent");
    assert_no_secret_is_stored();
}

TEST(xes)
{
    assert_is(import_seed("cases.xes"), "xes");
    assert_has(said(), "\"start\" transitions (1)");
    assert_is(rows("SELECT participant, session, time_ms, name, label FROM timeline"),
              "ann,c1,0,Check & file,|ann,c1,0,Approve,|unknown,c2,0,type,password");
    assert_is(rows("SELECT start_us, value FROM sessions JOIN attributes ON id = session_id AND "
                   "key = 'priority'"),
              "1577869201500000,2");
    assert_no_secret_is_stored();
    assert_fails(1, "head -n 6 p1/cases.xes | actlex import -", "ends in the middle of its XML");
    assert_fails(1, "sed '1a<!DOCTYPE log []>' p1/cases.xes | actlex import -", "DOCTYPE");
    assert_fails(1, "echo '<?xml version=\"1.0\"?><svg/>' | actlex import -", "no XES log");
}

TEST(buffalo_s_keys_and_mouse_join_on_one_clock)
{
    put_file("keys/001020.txt", "LShiftKey KeyDown 63578429792961\r\nOemcomma KeyDown "
                                "63578429793011\r\nD1 KeyUp 63578429793100\r\n");
    put_file("mouse/001020.txt", "Started\r\n635784297929700000 | 9/21/2015 | Mouse Coordinates | "
                                 "-5,676\r\n635784297930500000 | 9/21/2015 | Right | Click\r\n");
    assert_is(column(ok("actlex import keys mouse --json"), "format"), "buffalo|buffalo");
    assert_is(rows("SELECT time_ms, kind, name, CAST(x + 5 AS INT) FROM timeline"),
              "0,keydown,Shift,|9,mousemove,,0|50,keydown,\",\",|89,click,right,0|139,keyup,1,");
    assert_is(rows("SELECT participant, session, task FROM sessions"), "001,001020,fixed");
}

TEST(json_as_programs_write_it)
{
    import_seed("events.jsonl");
    assert_is(rows("SELECT kind, name, x FROM timeline"),
              "mousemove,,1|keydown,\"NaN_\"\"NaN\"\"\",");
    import_seed("sessions.json");
    assert_is(rows("SELECT participant FROM sessions WHERE session = 's'"), "ann|bob");
    put_file("cut.jsonl",
             "{\"t_ms\":1,\"x\":1,\"y\":1}\n{\"t_ms\":2,\"x\":\n{\"t_ms\":3,\"x\":3,\"y\":3}\n{"
             "oops}\n{\"t_ms\":5,\"x\":5,\"y\":5}\n{\"t_ms\":6,\"x\":6,\"y\":6}\n{\"t_");
    assert_fails(1, "actlex import cut.jsonl", "cut.jsonl:2: the line ends in the middle");
    assert_is(column(ok("actlex import cut.jsonl --skip-bad-rows --json"), "skipped"), "3");
    assert_is(rows("SELECT x FROM timeline WHERE session = 'cut'"), "1|3|5|6");
}

TEST(a_nan_is_read_wherever_a_chunk_ends)
{
    for (int padding = 0; padding < 34; padding++)
        assert_is(column(ok("{ printf '%%%ds\\n' ''; yes '{\"gaze_x\":NaN,\"gaze_y\":NaN,\"t\":1}' "
                            "| head -n 10000; } | actlex import - --dry-run --json",
                            padding),
                         "events"),
                  "10000");
}

TEST(utf16_with_its_mark_reads_as_utf8_does)
{
    static const char *const seeds[] = {"events.csv", "rrweb.json", "cases.xes", "p07.asc"};
    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++) {
        const char *expected = ok("cp '" SEEDS "%s' a && actlex import --dry-run a", seeds[i]);
        assert_is(ok("sed 's/$/\\r/' '" SEEDS
                     "%s' | iconv -t UTF-16 >a && actlex import --dry-run a",
                     seeds[i]),
                  expected);
        assert_is(ok("{ printf '\\376\\377'; iconv -t UTF-16BE '" SEEDS
                     "%s'; } >a && actlex import --dry-run a",
                     seeds[i]),
                  expected);
    }
}

static const char *paced(const char *event, long step)
{
    GString *log = g_string_new("timestamp,event,key,x,y\n");
    for (long i = 0; i < 30; i++)
        g_string_append_printf(log, "%ld,%s,a,1,1\n", i * step + i * i, event);
    put_file("a.csv", kept(g_string_free(log, false)));
    return "actlex import a.csv --dry-run";
}

TEST(ticks_are_told_from_microseconds_or_the_doubt_is_named)
{
    ok("%s", paced("keydown", 90000));
    assert_has(said(), "as microseconds");
    ok("%s", paced("keydown", 900000));
    assert_has(said(), "as 100 ns ticks");
    assert_fails(1, paced("mousemove", 160000), "pass --time-unit us or --time-unit ticks");
    assert_has(said(), "the unit of column \"timestamp\" cannot be told");
}

TEST(a_user_s_dialect_needs_no_compiling)
{
    put_file("a.txt", "Rig 4\nWho|Tick|Op|Arg\nkim|10|1|q\nkim|12|9|\nkim|30|2|q\n");
    put_file("rig.dialect",
             "[dialect]\nneeds = Tick, Op\ntime_unit = s\n[columns]\nparticipant = {Who}\ntime = "
             "{Tick}\n"
             "[rows keys]\nif = {Op}\nmatches = ^[12]$\nevent = {Op}\nkey = {Arg}\n[values "
             "event]\n1 = keydown\n2 = keyup\n"
             "[sample]\nline1 = Tick,Op,Arg\nline2 = 5,1,z\nevent1 = p1/s1 0 keydown z\n");
    assert_fails(1, "actlex import a.txt --map action= --dry-run", "no column says what happened");
    assert_is(column(ok("actlex formats rig.dialect --json"), "sample"), "passes");
    assert_is(column(ok("actlex import a.txt --format rig.dialect --dry-run --json"), "events"),
              "2");
    assert_is(column(ok("mkdir -p .config/actlex/dialects && cp rig.dialect "
                        ".config/actlex/dialects && actlex import a.txt --json"),
                     "format"),
              "rig");
    assert_is(rows("SELECT participant, time_ms, kind, name FROM timeline"),
              "kim,0,keydown,q|kim,20000,keyup,q");
    assert_fails(1, "sed s/5,1,z/5,2,z/ rig.dialect >b.dialect; actlex formats b.dialect",
                 "event1 is \"p1/s1 0 keyup z\"");
    assert_fails(
        1, "sed s/^time_unit/unit/ rig.dialect >b.dialect; actlex import a.txt --format b.dialect",
        "b.dialect: [dialect] cannot have \"unit\"");
    assert_is(
        column(ok("actlex formats pupil >pupil.dialect && actlex formats pupil.dialect --json"),
               "sample"),
        "passes");
    assert_fails(2, "actlex import a.txt --format nonsense", "is not a format");
}

TEST(a_dry_run_shows_the_reading_and_touches_nothing)
{
    const char *shown = ok("actlex import --dry-run '" SEEDS "events.csv'");
    assert_has(shown, "mousedown  left");
    assert_has(said(), "nothing was imported");
    assert_is(ok("ls -A"), "");
    assert_fails(1, "printf 'time_ms,x,y\\n1,2,three\\n' | actlex import - --dry-run",
                 "\"three\" in column \"y\"");
}

TEST(two_studies_with_the_same_names_are_kept_apart_by_trial)
{
    import_seed("keystrokes.csv");
    assert_fails(1, "sed s/shift/a/ p1/keystrokes.csv >b.csv; actlex import b.csv", "--trial");
    ok("actlex import b.csv --trial b");
    assert_is(rows("SELECT session FROM sessions ORDER BY id"), "0|1|0-b|1-b");
}

#define TIMELINE "--csv sql 'SELECT time_ms, kind, name, x FROM timeline' | cksum"

TEST(neither_the_order_of_rows_nor_an_extra_column_changes_the_events)
{
    static const char *const logs[] = {
        "echo client timestamp,state,x,y,where; seq 300 | awk '{ print 16 * $1 + $1 % 3 \",Move,\" "
        "$1 * 37 % 101 \",5,\" int($1 / 50) }'",
        "echo timestamp,x,y; seq 300 | awk '{ print 16 * $1 \",\" $1 * 37 % 101 \",5\" }'",
        "echo press,release,keyname,keycode; seq 300 | awk '{ print 200 * $1 \",\" 200 * $1 + 70 "
        "\",\" $1 % 7 \",\" 48 + $1 % 7 }'"};
    static const char *const changes[] = {
        "sort -t, -k3,3n", "tac", "awk '{ print NR * 7919 % 307, $0 }' | sort -n | cut -d' ' -f2-"};
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        const char *expected =
            ok("{ %s; } >a; rm -f actlex.db; actlex import a >&2 && actlex " TIMELINE, logs[i]);
        for (size_t k = 0; k < G_N_ELEMENTS(changes); k++)
            assert_is(ok("rm actlex.db; { head -n 1 a; tail -n +2 a | %s; } | actlex import - >&2 "
                         "&& actlex " TIMELINE,
                         changes[k]),
                      expected);
        static const char *const extras[] = {"Type", "Kind", "Activity"};
        for (size_t k = 0; k < G_N_ELEMENTS(extras); k++)
            assert_is(ok("rm actlex.db; sed '1s/^/%s,/; 2,$s/^/pilot,/' a | actlex import - >&2 && "
                         "actlex " TIMELINE,
                         extras[k]),
                      expected);
    }
}

TEST(times_that_say_too_little_are_refused)
{
    assert_fails(1,
                 "{ echo t,x,y; seq 30000 | awk '{ print $1 * 17011 % 30011 * 16 \",1,1\" }'; } | "
                 "actlex import -",
                 "in no order of time");
    assert_fails(
        1, "{ echo t,x,y; seq 90 | awk '{ print int($1 / 30) \",1,1\" }'; } | actlex import -",
        "a second or a millisecond");
    assert_fails(
        1, "printf 't,x,y\\n1700000000000,1,1\\n0,1,1\\n1700000000016,1,1\\n' | actlex import -",
        "stdin:3: \"0\" in column \"t\" is no date");
}

TEST(a_hold_has_a_unit_of_its_own)
{
    import_text("a.csv", "key,timestamp,hold\na,1700000000.2,90\nb,1700000000.4,80\n");
    import_text("b.csv", "key,timestamp,duration\na,1700000000200,0.09\nb,1700000000400,0.08\n");
    import_text("c.csv",
                "key,press_time,release_time\na,1700000000200,0\nb,1700000000400,1700000000480\n");
    assert_is(rows("SELECT time_ms FROM timeline"), "0|90|200|280|0|90|200|280|0|200|280");
}

TEST(sentinels_are_no_fixations)
{
    ok("{ echo time_ms,gaze_x,gaze_y; seq 0 399 | awk '{ n = int($1 / 100); v = n == 1 ? -999 : n "
       "== 2 ? \"3.4E+38\" : 500; print 4 * $1 \",\" v \",\" v }'; } | actlex import -");
    const char *found = ok("actlex gaze --json");
    assert_is(column(found, "x"), "500|null|500"); // two fixations, and the loss between them
}

TEST(tobii_pro_lab_with_fewer_columns)
{
    put_file("a.tsv", "Recording timestamp\tSensor\tEvent\tEvent value\tGaze point X\tGaze point "
                      "Y\tGaze point left X\tGaze point left Y\tGaze point right X\tGaze point "
                      "right Y\tMouse position X\tMouse position Y\n"
                      "0\t\tRecordingStart\t\t\t\t\t\t\t\t\t\n"
                      "8\tEye Tracker\t\t\t15\t25\t10\t20\t20\t30\t\t\n"
                      "9\tMouse\t\t\t\t\t\t\t\t\t3\t4\n"
                      "16\tEye Tracker\t\t\t\t\t\t\t\t\t\t\n"
                      "20\t\tKeyboardEvent\t[Shift] + A\t\t\t\t\t\t\t\t\n");
    static const char *const kept_columns[] = {"1-", "1,3-", "1-4,7-", "1,2,5-"};
    for (size_t i = 0; i < G_N_ELEMENTS(kept_columns); i++) {
        ok("rm -f actlex.db; cut -f %s a.tsv | actlex import -", kept_columns[i]);
        assert_is(rows("SELECT kind, name, x FROM timeline"),
                  format("gaze,,15|mousemove,,3|gaze,,%s", i < 3 ? "|keydown,a,|keyup,a," : ""));
    }
}

TEST(a_sentence_about_a_password_is_typed_in_no_password_field)
{
    import_text("a.csv", "time_ms,event,key,target_phrase,USER_INPUT,target_type\n"
                         "1,keydown,m,my PIN is lost,my PIN,text\n"
                         "2,keydown,y,my PIN is lost,my PIN,password\n");
    assert_is(rows("SELECT name FROM timeline"), "m|Hidden");
}

TEST(a_password_is_followed_to_where_else_it_shows)
{
    import_text("a.csv",
                "case:concept:name,concept:name,label,value,url\n1,copy,B2,hunter2,https://"
                "x.example/a?b=sesame\n1,paste,userpass,hunter2,https://x.example/a?b=sesame\n");
    import_text(
        "b.json",
        "{\"title\":\"t\",\"steps\":[{\"type\":\"click\",\"selectors\":[\"aria/"
        "Password\",\"#f2\"]},{\"type\":\"change\",\"value\":\"hunter2\",\"selectors\":[\"#f2\"]},"
        "{\"type\":\"change\",\"value\":\"sesame\",\"selectors\":[\"#txtpwd\"]},{\"type\":"
        "\"change\",\"value\":\"north\",\"selectors\":[\"#compass\"]}]}");
    assert_is(
        rows("SELECT count(*), group_concat(value), (SELECT value FROM attributes) FROM events"),
        "6,north,x.example/a");
    assert_no_secret_is_stored();
}

TEST(a_malformed_mind2web_page_keeps_its_candidates)
{
    put_file("m.json",
             "[{\"annotation_id\":\"t\",\"action_reprs\":[\"[li] Oslo -> CLICK\"],\"actions\":[{"
             "\"cleaned_html\":\"<ul><li backend_node_id=1>Bød &amp; B<br>&nbsp;& co"
             "<li backend_node_id='2'><text>Oslo</b></ul><input backend_node_id=3 title=City>\","
             "\"pos_candidates\":[{\"backend_node_id\":\"2\"}],"
             "\"neg_candidates\":[{\"backend_node_id\":\"1\"},{\"backend_node_id\":\"3\"}]}]}]");
    ok("actlex import m.json");
    assert_lacks(said(), "not stored");
    assert_is(
        rows("SELECT replace(replace(elements, char(9), ':'), char(10), ';'), chosen FROM pages"),
        "\"li:Bød & B & co;li:Oslo;input:City;\",2");
}

/* HTML's parsing rules would close the <p> before the <div>, and leave the <input> empty. */
TEST(a_well_formed_mind2web_page_keeps_its_nesting)
{
    put_file("m.json",
             "[{\"annotation_id\":\"t\",\"action_reprs\":[\"[p] Oslo -> CLICK\"],\"actions\":[{"
             "\"cleaned_html\":\"<html><p backend_node_id='1'><div>Oslo</div></p>"
             "<input backend_node_id='2'><text>Go</text></input></html>\","
             "\"pos_candidates\":[{\"backend_node_id\":\"1\"}],"
             "\"neg_candidates\":[{\"backend_node_id\":\"2\"}]}]}]");
    ok("actlex import m.json");
    assert_is(rows("SELECT replace(replace(elements, char(9), ':'), char(10), ';') FROM pages"),
              "\"p:Oslo;input:Go;\"");
}
