/* What the cells of a table mean: dates, missing values, keys, lifecycles and gaze. */
#include "tests/support/logs.h"

#define STARTS "SELECT datetime(start_us / 1000000, 'unixepoch'), duration_ms FROM sessions"
#define NAMES "SELECT name FROM timeline"

/* Imports the text into an empty workspace. */
static void import_afresh(const char *text, const char *options)
{
    put_file("a.csv", text);
    ok("rm -f actlex.db* && actlex import a.csv %s", options);
}

static const char *measure(const char *key)
{
    return column(ok("actlex measures --json"), key);
}

static const char *events(void)
{
    return kept(g_strdelimit(
        g_strdup(rows("SELECT kind || ':' || coalesce(name, '') FROM timeline")), "|", ' '));
}

TEST(a_year_of_two_digits_is_last_unless_it_could_be_first)
{
    import_afresh("time,action\n21/06/23 23:59:59,a\n22/06/23 00:00:02,b\n", "");
    assert_is(rows(STARTS), "2023-06-21 23:59:59,3000");
    const char *text = "time,action\n23/06/21 23:59:59,a\n23/06/22 00:00:02,b\n";
    put_file("b.csv", text);
    assert_fails(1, "actlex import b.csv", "year first or last");
    import_afresh(text, "--dates year-first");
    assert_is(rows(STARTS), "2023-06-21 23:59:59,3000");
}

TEST(a_zone_is_asked_for_where_it_is_lacking_or_doubtful)
{
    put_file("a.csv", "time,action\n2023-07-01 12:00:00,a\n2023-07-01T10:00:04Z,b\n");
    assert_fails(1, "actlex import a.csv", "has no time zone");
    assert_fails(2, "actlex import a.csv --zone CST", "not one time zone");
    ok("actlex import a.csv --zone Europe/Rome");
    assert_is(rows(STARTS), "2023-07-01 10:00:00,4000");
    import_afresh("time,action\nSat Jul 01 18:00:00 CST 2023,a\n", "--zone +08:00");
    assert_is(rows(STARTS), "2023-07-01 10:00:00,0");
}

TEST(dates_in_seconds_and_milliseconds_may_mix)
{
    import_afresh("ts,action\n1688205600,a\n1688205601500,b\n1688205603,c\n", "");
    assert_has(said(), "mixes units");
    assert_is(rows("SELECT time_ms FROM timeline"), "0|1500|3000");
}

#define ELEMENTS "SELECT task, label, value FROM timeline"

TEST(each_tools_missing_values_are_missing)
{
    static const char *const markers[] = {"NA", "nan", "NaN", "NULL", "None", "\\N", "<NA>"};
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
        const char *none = markers[i];
        import_afresh(
            format("task,action,role,label,value\n%s,click,link,%s,%s\n%s,type,textbox,Town,Bern\n",
                   none, none, none, none),
            "");
        assert_is(rows(ELEMENTS), ",,|,Town,Bern");
    }
}

TEST(users_text_is_not_missing)
{
    import_afresh("user,task,action,label,value\nNan,None,click,NA,\nNan,None,type,Diet,NULL\n",
                  "");
    assert_is(rows(ELEMENTS), "None,NA,|None,Diet,NULL");
    import_afresh("user,task,action,label,value\nNan,None,type,Allergy,None\n", "");
    assert_is(rows(ELEMENTS), ",Allergy,None");
    assert_is(rows("SELECT participant FROM sessions"), "Nan");
    import_afresh("action,region\nbuy,NA\n", "");
    assert_is(rows("SELECT value FROM attributes"), "NA");
    import_afresh("task,action,label\nNA,click,999\n", "--missing ''");
    assert_is(rows(ELEMENTS), "NA,999,");
    import_afresh("task,action,label\nNA,click,999\n", "--missing 999");
    assert_is(rows(ELEMENTS), "NA,,");
}

TEST(row_numbers_are_dropped)
{
    import_afresh(",X,t,x,y\n1,1,0,30,40\n2,2,10,35,40\n", "");
    assert_is(rows("SELECT x FROM timeline"), "30|35");
    import_afresh("Unnamed: 0,action\n0,open\n", "");
    assert_is(rows("SELECT count(*) FROM attributes"), "0");
}

TEST(modifier_columns_make_shortcuts)
{
    import_afresh(
        "event,key,ctrlKey,altKey,shiftKey\nkeydown,Z,1,0,1\nkeydown,Z,0,0,1\nkeydown,@,1,1,0\n",
        "");
    assert_is(
        events(),
        "keydown:Control keydown:Shift keydown:z keyup:Control keyup:Shift keydown:z keydown:@");
    import_afresh("event,key,metaKey\nkeydown,Meta,true\nkeydown,s,true\n", "");
    assert_is(events(), "keydown:Meta keydown:s");
}

TEST(an_input_method_hides_no_press)
{
    import_afresh("event,key,code\nkeydown,Process,KeyK\nkeyup,k,KeyK\n", "");
    assert_is(events(), "keydown:k keyup:k");
    import_afresh(
        "time_ms,event,keyCode\n0,keydown,229\n50,keydown,229\n70,keyup,75\n120,keyup,79\n", "");
    assert_is(measure("keys"), "2");
    assert_is(measure("hold_ms"), "70");
}

TEST(a_key_under_command_needs_no_release)
{
    import_afresh("time_ms,event,key\n0,keydown,Meta\n100,keydown,z\n400,keydown,z\n500,keyup,"
                  "Meta\n900,keydown,z\n1000,keyup,z\n",
                  "");
    assert_is(measure("keys"), "4");
    assert_is(measure("hold_ms"), "300");
}

TEST(native_loggers_names_are_known)
{
    static const char *const logs[] = {
        "event,key\nWM_KEYDOWN,VK_BACK\nWM_CHAR,x\nWM_KEYUP,VK_BACK\n",
        "event,key\nNATIVE_KEY_PRESSED,Backspace\nNATIVE_KEY_RELEASED,Backspace\n",
        "event,key\nKeyPress,XK_BackSpace\nKeyRelease,XK_BackSpace\n",
        "event,key\nQEvent::KeyPress,Qt::Key_Backspace\nQEvent::KeyRelease,Qt::Key_Backspace\n",
        "action,keyCode\nACTION_DOWN,KEYCODE_DEL\nACTION_UP,KEYCODE_DEL\n",
        "type,code,value\nEV_KEY,KEY_BACKSPACE,1\nEV_SYN,SYN_REPORT,0\nEV_KEY,KEY_BACKSPACE,0\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        import_afresh(logs[i], "");
        assert_is(events(), "keydown:Backspace keyup:Backspace");
    }
    import_afresh("event,x,y\nWM_RBUTTONDOWN,4,5\nWM_RBUTTONUP,4,5\n", "");
    assert_is(events(), "mousedown:right mouseup:right");
    put_file("b.csv", "type,code,value\nEV_KEY,30,1\n");
    assert_fails(1, "actlex import b.csv", "a code of Linux");
}

TEST(one_press_in_three_families_counts_once)
{
    GString *log = g_string_new("user,time_ms,event,x,y\n");
    static const char *const names[] = {"pointerdown", "touchstart", "pointerup", "touchend",
                                        "mousemove",   "mousedown",  "mouseup"};
    for (int tap = 0; tap < 2; tap++)
        for (int i = 0; i < (int)G_N_ELEMENTS(names); i++)
            for (int user = 0; user < 2; user++)
                g_string_append_printf(log, "u%d,%d,%s,70,90\n", user, 200 * tap + 10 * i,
                                       names[i]);
    g_string_append(log, "u0,5000,mousedown,70,90\n");
    import_afresh(kept(g_string_free(log, false)), "");
    assert_is(measure("clicks"), "3|2");
    assert_is(rows("SELECT events FROM sessions"), "5|4");
}

TEST(pm4py_logs_have_an_action_for_each_activity)
{
    import_afresh(",case:concept:name,concept:name,Action,lifecycle:transition,org:resource,time:"
                  "timestamp,case:age,@@index\n"
                  "0,NA,Check,x,start,Sue,2024-03-01 07:00:00+00:00,30,0\n"
                  "1,NA,Check,x,COMPLETE,Sue,2024-03-01 07:01:00+00:00,30,1\n"
                  "2,NA,Wait,x,schedule,Sue,2024-03-01 07:02:00+00:00,30,2\n"
                  "3,NA,Wait,x,start,Sue,2024-03-01 07:03:00+00:00,30,3\n",
                  "");
    assert_is(rows("SELECT name, time_ms FROM timeline"), "Check,0|Wait,120000");
    assert_is(column(ok("actlex sessions --json --where 'age = 30'"), "participant"), "Sue");
    assert_is(rows("SELECT session FROM sessions"), "NA");
}

TEST(an_activity_that_comes_after_the_sample_counts_once)
{
    ok("{ echo case,activity,lifecycle; seq -f '%%g,a,complete' 20001; printf '%%s\\n' x,b,start "
       "x,b,complete y,b,start y,b,complete; } >a.csv && actlex import a.csv");
    assert_is(rows("SELECT count(*) FROM timeline WHERE name = 'b'"), "2");
}

TEST(bupar_activity_logs_happen_as_they_complete)
{
    import_afresh("case_id,activity,resource,start,complete,.order\n"
                  "c,scan,r1,2024-03-01 07:00:00,2024-03-01 07:10:00,1\n"
                  "c,wait,r1,2024-03-01 07:11:00,NA,2\n",
                  "");
    assert_is(rows(STARTS), "2024-03-01 07:10:00,60000");
    assert_is(rows("SELECT participant FROM sessions"), "r1");
}

TEST(a_status_is_not_always_a_lifecycle)
{
    import_afresh("case,activity,status\nc,a,start\nc,a,complete\n", "");
    assert_is(rows(NAMES), "a");
    import_afresh("case,activity,status\nc,a,start\nc,a,failed\nc,a,complete\n", "");
    assert_is(rows(NAMES), "a|a|a");
    import_afresh("user,action,status\nann,a,complete\nbob,a,withdraw\n", "");
    assert_is(rows("SELECT value FROM attributes WHERE key = 'status'"), "complete|withdraw");
}

TEST(messages_among_gaze_samples_are_no_samples)
{
    static const char *const headings[] = {"event", "message"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
        import_afresh(
            format(
                "time_ms,gaze_x,gaze_y,%s\n0,,,onset\n1,5,6,\n2,5,6,beep\n3,5,6,\n4,,,\n5,5,6,\n",
                headings[i]),
            "");
        assert_is(rows("SELECT count(*), count(x) FROM timeline WHERE kind = 'gaze'"), "5,4");
    }
}

TEST(plain_positions_can_be_declared_as_gaze)
{
    import_afresh("time_ms,x,y\n0,5,6\n", "");
    assert_has(said(), "--gaze");
    import_afresh("time_ms,x,y\n0,5,6\n4,,\n", "--gaze");
    assert_is(events(), "gaze: gaze:");
    import_afresh("time_ms,x,y,event\n0,5,6,Fixation\n4,,,Blink\n", "--gaze");
    assert_is(events(), "gaze: gaze:");
}

TEST(a_mouse_rests_where_its_log_has_a_gap)
{
    GString *log = g_string_new("user,task,time_ms,x,y\n");
    for (int ms = 0; ms <= 1000; ms += 20) {
        int x = 50 + 4 * MAX(0, ms - 800);
        g_string_append_printf(log, "p,always,%d,%d,9\n", ms, x);
        if (ms == 0 || ms > 800)
            g_string_append_printf(log, "p,moving,%d,%d,9\nq,moving,%d,%d,9\n", ms, x, ms, x);
    }
    import_afresh(kept(g_string_free(log, false)), "--screen 1000x1000");
    assert_is(ok("actlex distances --csv | awk -F, '$1 == \"between\" { print $5 + 0 }'"), "0");
}

TEST(one_column_can_fill_two_fields)
{
    import_afresh("event\nSave\n", "--map label=event --map action=event");
    assert_is(rows("SELECT name, label FROM timeline"), "save,Save");
}

#define SCORES                                                                                     \
    "SELECT session || '=' || value FROM sessions JOIN attributes ON session_id = id WHERE key = " \
    "'score' ORDER BY id"

TEST(attributes_join_by_trial_or_session)
{
    const char *log = "who,session,trial,action\nann,s,1,a\nann,s,2,a\nbob,t,1,a\n";
    put_file("b.csv", "participant,trial,score\nann,2.0,7\nbob,1,8\nbob,5,9\n");
    import_afresh(log, "--map participant=who --participants b.csv");
    assert_has(said(), "left out 1 row for which there is no session: line 4");
    assert_is(rows(SCORES), "s-2=7|t-1=8");
    assert_is(column(ok("actlex import --participants b.csv --json"), "sessions"), "2");
    put_file("b.csv", "trial,score\n1,4\n");
    import_afresh(log, "--map participant=who --participants b.csv");
    assert_is(rows(SCORES), "s-1=4|t-1=4");
    put_file("b.csv", "session,score,task\nt-1,5,read\n");
    import_afresh(log, "--map participant=who --participants b.csv");
    assert_is(rows("SELECT session FROM sessions WHERE task = 'read'"), "t-1");
    put_file("b.csv", "participant,trial,score\nann,1,1\nann,1,2\n");
    assert_fails(1, "actlex import --participants b.csv", "b.csv:3: \"ann, 1\" has a row already");
}

TEST(a_participants_session_that_names_none_is_an_attribute)
{
    put_file("b.csv", "participant,session,score\nann,morning,3\n");
    import_afresh("participant,session,action\nann,s,a\n", "--participants b.csv");
    assert_is(rows("SELECT key FROM attributes ORDER BY key"), "participant_session|score");
}

TEST(a_missing_user_is_no_participant)
{
    import_afresh("session,user_id,event\ns,NULL,view\ns,u9,login\n", "");
    assert_is(rows("SELECT participant, events FROM sessions"), "u9,2");
    put_file("b.csv", "user,action\nNA,view\n");
    assert_fails(1, "actlex import b.csv", "pass --missing ''");
    ok("actlex import b.csv --missing ''");
}
