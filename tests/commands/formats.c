/* Each format, and tables as people really save them. */
#include "tests/support/logs.h"

#define EVENTS "SELECT participant, session, task, time_ms, kind, name, x, y FROM timeline"

TEST(every_way_of_saving_a_table_reads_the_same)
{
    static const char *const files[] = {
        "participant,session,task,time_ms,event,key,x,y\np,s,t,0,keydown,a,,\np,s,t,1500.5,"
        "mousemove,,10.25,20\n",
        "\xef\xbb\xbfparticipant;session;task;time_ms;event;key;x;y\r\np;s;t;0;keydown;a;;\r\np;s;"
        "t;1.500,5;mousemove;;10,25;20\r\n",
        "Study 3\n\nUser ID\tSession\tTASK\tTime (s)\tEvent Type\tKey\tMouse X\tMouse "
        "Y\n\np\ts\tt\t0\tKeyDown\tA\t\t\n\t\t\t\t\t\t\t\np\ts\tt\t1.5005\tMOUSE_MOVE\t\t10.25\t20",
        "participant, session, task, time_ms, event, key, x, y\np, s, t, 0, keydown, a, , \np, s, "
        "t, 1500.5, mousemove, , 10.25, 20\n",
        "\"y\",\"x\",\"key\",\"event\",\"timestamp\",\"task\",\"session\",\"subject\"\r\"\",\"\","
        "\"a\",\"keydown\",\"2025-03-04 "
        "10:00:00\",\"t\",\"s\",\"p\"\r\"20\",\"10.25\",\"\",\"mousemove\",\"2025-03-04 "
        "10:00:01.5005\",\"t\",\"s\",\"p\"\r",
        "sep=|\nparticipant|session|task|time_us|event|key|x|y|\np|s|t|0|keydown|a|||\nparticipant|"
        "session|task|time_us|event|key|x|y|\np|s|t|1500500|mousemove||10.25|20|\n",
        "// from the "
        "logger\n{\"user\":\"p\",\"session\":\"s\",\"task\":\"t\",\"ts\":1741082400000,\"type\":"
        "\"keydown\",\"key\":\"a\"}\n\n{\"user\":\"p\",\"session\":\"s\",\"task\":\"t\",\"ts\":"
        "1741082401500.5,\"type\":\"mousemove\",\"x\":10.25,\"y\":20}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        ok("rm -f actlex.db");
        import_text("log", files[i]);
        assert_is(rows(EVENTS), "p,s,t,0,keydown,a,,|p,s,t,1500.5,mousemove,,10.25,20");
    }
}

TEST(doubtful_numbers_and_dates_name_their_cause)
{
    put_file("comma.csv", "time_ms;event;key\n1,250;keydown;a\n2,500;keyup;a\n");
    put_file("point.csv", "time_ms;event;key\n1.250;keydown;a\n2.500;keyup;a\n");
    put_file("dates.csv",
             "time,event,key\n03/04/2025 10:00:00,keydown,a\n04/04/2025 10:00:00,keyup,a\n");
    assert_fails(1, "actlex import comma.csv",
                 "the comma in \"1,250\" could mark decimals or thousands");
    assert_fails(1, "actlex import point.csv",
                 "the point in \"1.250\" could mark decimals or thousands");
    assert_fails(1, "actlex import dates.csv", "--dates day-first");
    ok("actlex import comma.csv point.csv --decimal comma && actlex import dates.csv --dates "
       "day-first");
    assert_is(rows("SELECT duration_ms FROM sessions"), "1.25|1250|86400000");
}

TEST(keys_that_look_like_separators_or_nothing_survive)
{
    import_text("a.csv", "event,key,time_ms\nkeydown,\",\",0\nkeydown,,,100\nkeydown, "
                         ",200\nkeydown,\",300\nkeydown,0,400\n");
    assert_is(column(ok("actlex show a --json"), "name"), ",|,|Space|\"|0");
}

TEST(a_task_in_another_letter_case_is_the_same_task)
{
    import_text("a.csv",
                KEY_HEADER "p,s,COPY,0,keydown,a\np,s,copy,80,keyup,a\nq,r,copy,0,keydown,a\n");
    import_text("b.csv", KEY_HEADER "P,u,Copy,0,keydown,b\n");
    assert_has(said(), "the participants P and p differ only in letter case");
    assert_is(rows("SELECT session, task, events FROM sessions"), "s,copy,2|r,copy,1|u,copy,1");
}

TEST(names_stay_text)
{
    import_text("a.csv", UI_HEADER "007,1e3,site,,type,textbox,NA,0.50\n");
    assert_has(ok("actlex sql 'SELECT participant, session, label, value FROM timeline' --json"),
               "\"participant\":\"007\",\"session\":\"1e3\",\"label\":\"NA\",\"value\":\"0.50\"");
}

TEST(map_names_unusual_columns)
{
    put_file("a.csv", "who,onset,what,which\nann,1.5,down,a\nann,1.6,up,a\n");
    ok("actlex import a.csv --map participant=who --map time=onset --map event=what --map "
       "key=which --time-unit s --task t");
    assert_is(rows(EVENTS), "ann,a,t,0,keydown,a,,|ann,a,t,100,keyup,a,,");
    assert_fails(1, "actlex import a.csv --map time=nope", "there is no column \"nope\"");
}

TEST(emaki)
{
    put_file("e.csv",
             "type,user,task,trial,timestamp,X,Y,value,resolutionX,resolutionY,extra\nmousedown,12,"
             "4,1,1600000000000,5,6,3,1920,1080,a\nmousemove,12,4,1,1600000000016,7,8,nan,1920,"
             "1080,b\nkeydown,12,3,2,1600000009000,nan,nan,3,1920,1080,c\n");
    assert_is(column(ok("actlex import e.csv --json"), "format"), "emaki");
    assert_is(rows(EVENTS), "12,12-image-1,image,0,mousedown,right,5,6|12,12-image-1,image,16,"
                            "mousemove,,7,8|12,12-text-2,text,0,keydown,3,,");
}

TEST(mind2web)
{
    put_file("m.json",
             "[{\"website\":\"shop\",\"domain\":\"Shopping\",\"annotation_id\":\"id1\",\"confirmed_"
             "task\":\"Buy shoes\",\"action_reprs\":[\"[searchbox]  Find -> TYPE: a -> b: "
             "c\",\"[svg]   -> CLICK\"],\"actions\":[{\"raw_html\":\"<p>\"},{}]}]");
    assert_is(column(ok("actlex import m.json --json"), "format"), "mind2web");
    assert_is(rows("SELECT session, interface, domain, intention FROM sessions"),
              "id1,shop,Shopping,Buy shoes");
    assert_is(rows("SELECT name, role, label, value FROM timeline"),
              "type,searchbox,Find,a -> b: c|click,svg,,");
}

TEST(motif)
{
    put_file(
        "t.json",
        "{\"trace_id\":\"t1\",\"goal\":\"find "
        "cafes\",\"app\":\"maps\",\"actions\":[\"type\",\"swipe\"],\"obj_desc_str\":[\"search\","
        "\"\"],\"input_str\":[\"cafe\",\"\"],\"ui_types\":[\"android.widget.EditText\",\"3\"]}");
    assert_is(column(ok("actlex import t.json --json"), "format"), "motif");
    assert_is(rows("SELECT session, name, role, label, value FROM timeline"),
              "t1,type,EditText,search,cafe|t1,swipe,CheckedTextView,,");
    put_file("u.json", "{\"trace_id\":\"t2\",\"actions\":[\"click\"],\"obj_desc_str\":[]}");
    assert_fails(1, "actlex import u.json", "u.json:1: \"obj_desc_str\" does not have one entry");
}

TEST(gaze_and_actions_share_a_session)
{
    import_text("a.csv", "participant,session,time_ms,event,action,x,y\np,s,-5,gaze,,1,2\np,s,0,"
                         "action,k,,\np,s,28,gaze,,,\n");
    assert_is(rows("SELECT events, actions, gaze_samples FROM sessions"), "3,1,2");
}

TEST(the_unit_of_bare_times_follows_from_their_size_and_pace)
{
    static const struct {
        const char *event;
        double start, step;
        const char *step_ms;
    } logs[] = {
        {"mousemove", 1.6e12, 16, "16"},     {"click", 1.6e12, 9000, "9000"},
        {"mousemove", 1.6e9, 0.25, "250"},   {"mousemove", 1.6e9, 16, "16"},
        {"mousemove", 1.6e12, 8000, "8"},    {"click", 0, 2500, "2500"},
        {"click", 0, 2.5, "2500"},           {"mousemove", 0, 16, "16"},
        {"mousemove", 1.6e12, 1000, "1000"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        const char *log = "time,event,x,y\n";
        for (int row = 0; row < 5; row++)
            log = format("%s%.2f,%s,1,1\n", log, logs[i].start + row * logs[i].step, logs[i].event);
        import_text(format("%zu.csv", i), log);
        assert_has(said(), "times taken as");
        assert_is(
            rows(format("SELECT time_ms FROM timeline WHERE session = '%zu' AND step = 2", i)),
            logs[i].step_ms);
    }
}

TEST(pynput)
{
    import_text("a.csv", "time,event,x,y,button,pressed,key\n1.0,click,5,5,Button.left,True,\n1.5,"
                         "click,900,5,Button.left,False,\n2.0,key,,,,True,'\\x03'\n2.1,key,,,,"
                         "False,'\\\\'\n2.2,key,,,,True,<97>\n");
    assert_is(rows("SELECT kind, name FROM timeline"),
              "mousedown,left|mouseup,left|keydown,c|keyup,\\|keydown,1");
}

TEST(a_browser_s_listeners)
{
    import_text(
        "a.jsonl",
        "{\"type\":\"mousemove\",\"screenX\":2000,\"screenY\":9,\"clientX\":110,\"clientY\":100,"
        "\"innerWidth\":1280,\"innerHeight\":720}{\"type\":\"click\",\"clientX\":110,\"clientY\":"
        "100,\"label\":\"Book now\"}{\"type\":\"keypress\",\"keyCode\":97}");
    assert_is(rows("SELECT kind, name, x, label FROM timeline"),
              "mousemove,,110,|click,,110,Book now|keydown,a,,|keyup,a,,");
    assert_is(column(ok("actlex find booking --json"), "session"), "a");
}

TEST(keys_may_first_come_late)
{
    ok("yes '{\"type\":\"mousemove\",\"x\":1,\"y\":2}' | head -2500 | tee a.jsonl >b.jsonl");
    ok("echo '{\"type\":\"keydown\",\"code\":\"KeyQ\",\"key\":\"a\"}' >>a.jsonl; echo "
       "'{\"type\":\"keydown\",\"key\":72}{\"type\":\"keydown\",\"key\":8}' >>b.jsonl; actlex "
       "import a.jsonl b.jsonl");
    assert_is(rows("SELECT name FROM timeline WHERE kind = 'keydown'"), "a|h|Backspace");
}

TEST(a_spreadsheet_s_times)
{
    put_file("clock.csv", "time,action\n13:58,a\n14:05,b\n");
    assert_fails(1, "actlex import clock.csv",
                 "could be hours and minutes, or minutes and seconds");
    ok("actlex import clock.csv --time-unit min");
    import_text("stopwatch.csv", "time,action\n59:59.2,a\n00:00.3,b\n");
    import_text("serial.csv", "time;action\n45300,5;a\n45300,500125;b\n");
    assert_is(rows("SELECT time_ms, name FROM timeline WHERE step = 2 ORDER BY session_id"),
              "420000,b|1100,b|10800,b");
}

TEST(labelled_samples_in_fractions_of_the_screen)
{
    put_file(
        "a.csv",
        "t,x,y,activity\n0,0.9,0.9,chess\n16,0.1,0.1,chess\n32,0.9,0.9,chess\n48,0.1,0.1,chess\n");
    ok("actlex import a.csv --screen 1920x1080");
    assert_is(rows("SELECT task, duration_ms FROM sessions"), "chess,48");
    assert_is(column(ok("actlex vocab --json"), "activity"),
              "Move_Redirection_Area3 Move_Redirection_Area0");
}
