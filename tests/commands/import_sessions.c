/* Which session a row belongs to, the order of its events, and what its other columns become. */
#include "tests/support/logs.h"

#include <sqlite3.h>

#define SESSIONS "SELECT participant, session, events FROM sessions ORDER BY id"
#define PROPERTIES "SELECT step, key, value FROM properties ORDER BY session_id, step, key"

TEST(a_case_is_one_session_whoever_works_on_it)
{
    import_text(
        "a.csv",
        "Case ID,activity,user,time\nA,open,ann,1\nB,open,bo,2\nA,check,bo,3\nA,close,,4\n");
    assert_is(rows(SESSIONS), "ann,A,3|bo,B,1");
    assert_is(rows(PROPERTIES), "1,user,ann|2,user,bo|1,user,bo");
}

TEST(sessions_of_one_name_stay_apart_for_different_people)
{
    import_text("a.csv", "session,user,action\n1,ann,open\n1,bo,open\n");
    assert_is(rows(SESSIONS), "ann,1,1|bo,1,1");
    put_file("b.csv", "session,user,action\n2,ann,open\n2,,save\n2,bo,open\n");
    assert_fails(1, "actlex import b.csv", "b.csv:3: the row has no participant, and several have");
}

TEST(someone_who_logs_in_midway_stays_one_session)
{
    import_text("a.csv", "session_id,user_id,event\nS,,home\nT,,home\nS,u9,login\nS,,logout\n");
    assert_is(rows(SESSIONS), "u9,S,3|unknown,T,1");
    assert_is(rows("SELECT name FROM timeline WHERE session = 'S'"), "home|login|logout");
}

TEST(a_login_long_after_the_first_rows_joins_too)
{
    ok("{ echo session_id,user_id,time_s,event; seq 25000 | sed 's/.*/s&,u&,5,buy/'; "
       "echo s7,,1,home; echo new,,1,home; echo new,u1,2,buy; } >a.csv && actlex import a.csv");
    assert_is(rows("SELECT participant, session, name FROM timeline WHERE session IN ('s7', 'new') "
                   "ORDER BY session_id, step"),
              "u7,s7,home|u7,s7,buy|u1,new,home|u1,new,buy");
}

TEST(a_clickstream_without_sessions_is_cut_at_idle_half_hours)
{
    import_text("a.csv", "user_id,anonymous_id,timestamp,event\n"
                         "ann,,2024-05-01 10:40:00,paid\n,d1,2024-05-01 10:00:00,home\n"
                         ",d2,2024-05-01 10:00:00,home\nann,d1,2024-05-01 10:30:00,login\n"
                         "ann,d1,2024-05-01 11:10:01,home\n");
    assert_has(said(), "a new session starts after 30 idle minutes");
    assert_is(rows(SESSIONS),
              "ann,ann-20240501-100000,3|ann,ann-20240501-111001,1|d2,d2-20240501-100000,1");
    import_text(
        "b.csv",
        "user_id,timestamp,event\nann,2024-05-01 11:20:00,buy\nd2,2024-05-01 11:20:00,home\n");
    ok("actlex import a.csv b.csv && actlex import a.csv b.csv --replace");
    assert_is(rows("SELECT events FROM sessions ORDER BY id"), "3|2|1|1");
    assert_has(ok("actlex sessions"), "2024-05-01 11:10");
}

TEST(a_file_with_the_newest_row_first_is_read_in_reverse)
{
    import_text("a.csv",
                "participant,time_s,action\np,3,e\np,3,d\np,2,c\nq,2,y\nq,2,x\np,1,b\np,1,a\n");
    assert_is(rows("SELECT name FROM timeline ORDER BY session_id, step"), "a|b|c|d|e|x|y");
}

TEST(a_stretch_that_a_file_repeats_counts_once)
{
    import_text("a.csv", "time_s,action\n1,a\n2,b\n2,b\n3,c\n2,b\n2,b\n3,c\n4,d\n");
    assert_has(said(), "left out 3 events that repeat");
    assert_is(rows("SELECT name FROM timeline"), "a|b|b|c|d");
    assert_is(rows("SELECT events FROM sessions"), "5");
}

TEST(a_clock_that_is_set_back_keeps_the_file_s_order)
{
    static const char *const second_starts[] = {"0", "9000000"};
    for (size_t i = 0; i < G_N_ELEMENTS(second_starts); i++) {
        ok("rm -f actlex.db; { echo time_ms,x,y; seq 0 19 | awk '{ print 9000000 + 10 * $1 \",\" "
           "$1 \",0\" }'; "
           "seq 0 19 | awk '{ print %s + 10 * $1 \",\" 20 + $1 \",0\" }'; } >a.csv; actlex import "
           "a.csv",
           second_starts[i]);
        assert_has(said(), "the clock is set back");
        assert_is(rows("SELECT count(*), max(time_ms) FROM timeline WHERE x = step - 1"), "40,390");
    }
}

TEST(other_columns_are_properties_or_attributes)
{
    import_text("a.csv",
                "session,action,plan,price,page,api_key\n"
                "s,view,free,,https://shop.test/a?token=xk1,xk2\ns,buy,free,12.50,/pay,xk3\n");
    assert_is(rows(PROPERTIES), "1,page,shop.test/a|2,page,/pay|2,price,12.5");
    assert_is(rows("SELECT key, value FROM attributes"), "plan,free");
    assert_is(column(ok("actlex sessions --json --where \"id IN (SELECT session_id FROM properties "
                        "WHERE key = 'Price' AND value > 9)\""),
                     "session"),
              "s");
    assert_has(ok("actlex show s"), "price=12.50");
    ok("! grep -q xk[123] actlex.db");
    static const char *const exports[] = {"all.csv", "all.jsonl", "all.xes"};
    for (size_t i = 0; i < G_N_ELEMENTS(exports); i++) {
        ok("actlex export %s && rm actlex.db && actlex import %s", exports[i], exports[i]);
        assert_is(rows(PROPERTIES), "1,page,shop.test/a|2,page,/pay|2,price,12.5");
    }
}

TEST(a_column_that_changes_late_is_a_property_of_every_event)
{
    ok("{ echo session,action,page; seq 30000 | awk '{ print $1 %% 2 \",a,\" ($1 < 29998 ? \"one\" "
       ": "
       "$1 < 30000 ? \"two\" : \"\") }'; } >a.csv && actlex import a.csv");
    assert_is(rows("SELECT value, count(*) FROM properties GROUP BY 1"), "one,29997|two,2");
    assert_is(rows("SELECT count(*) FROM attributes"), "0");
}

TEST(a_changed_property_is_a_changed_file)
{
    import_text("a.csv", "session,action,price\ns,view,1\ns,buy,2\n");
    put_file("a.csv", "session,action,price\ns,view,1\ns,buy,3\n");
    assert_fails(1, "actlex import a.csv", "reads or is labelled differently");
    ok("actlex import a.csv --replace");
    assert_is(rows(PROPERTIES), "1,price,1|2,price,3");
}

TEST(no_property_repeats_a_password)
{
    import_text("a.csv", "time_ms,event,key,field_type,shown,code\n0,keydown,x,password,x,KeyX\n"
                         "100,keydown,k,password,xk,KeyK\n200,keydown,9,password,xk9,Digit9\n"
                         "300,keydown,a,text,xk9,KeyA\n400,keydown,b,text,b,KeyB\n");
    ok("! grep -q 'xk9\\|KeyK' actlex.db");
    assert_is(rows("SELECT value FROM properties WHERE key = 'code'"), "KeyA|KeyB");
}

TEST(a_rare_property_is_masked_in_an_export)
{
    import_text(
        "a.csv",
        "participant,action,term\na,search,boots\na,search,my street\na,call,4915112345678\n"
        "b,search,boots\nb,leave,\nc,search,boots\nc,leave,\n");
    assert_is(
        column(ok("actlex export t.json 'sql SELECT DISTINCT value FROM properties' && cat t.json"),
               "value"),
        "boots|•••|•••");
    assert_lacks(ok("actlex export t.csv 'show a/a' && cat t.csv"), "street");
}

static int add_row(void *text, int count, char **cells, char **names G_GNUC_UNUSED)
{
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", cells[i] ? cells[i] : "", i + 1 < count ? "," : "|");
    return 0;
}

TEST(any_sqlite_reads_the_events_as_actlex_does)
{
    ok("seq 1500 | awk 'BEGIN { print \"session,time_ms,event,x,y,n\" } { print $1 %% 2 \",\" $1 "
       "\",mousemove,\" $1 / 8 \",-3,\" $1 }' >m.csv");
    put_file("k.csv", "session,time_ms,event,key\n0,700,keydown,é\n");
    ok("actlex import m.csv k.csv");
    static const char *const statements[] = {
        "SELECT session, step, printf('%g %g %g', time_ms, x, y), kind, name FROM timeline ORDER "
        "BY 1, 2",
        "SELECT * FROM properties ORDER BY 1, 2",
        "SELECT a.name, CAST(b.x * 8 AS INTEGER) FROM timeline AS a JOIN timeline AS b "
        "ON b.session_id = a.session_id AND b.step = a.step + 200 WHERE a.kind = 'keydown'"};
    sqlite3 *db = NULL;
    sqlite3_open("actlex.db", &db);
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        g_autoptr(GString) stock = g_string_new(NULL);
        g_assert_cmpint(sqlite3_exec(db, statements[i], add_row, stock, NULL), ==, SQLITE_OK);
        assert_is(format("%s|", rows(statements[i])), stock->str);
    }
    sqlite3_close(db);
    assert_is(rows(statements[2]), "é,1100");
}

TEST(a_session_in_many_files_is_in_order_whatever_theirs)
{
    ok("mkdir logs; for i in 1 2 3 10 11 20; do printf "
       "'participant,session,time_s,action\\np,s,%%s,a%%s\\n' "
       "$i $i >logs/part$i.csv; done; actlex import logs");
    assert_is(rows("SELECT name FROM timeline"), "a1|a2|a3|a10|a11|a20");
    assert_is(rows("SELECT events, duration_ms FROM sessions"), "6,19000");
}

TEST(an_import_of_many_files_ends_with_why_some_failed)
{
    ok("mkdir logs; for i in 1 2; do printf 'time_s,action\\n1,a\\nx%%s,b\\n' $i >logs/bad$i.csv; "
       "done; "
       "printf 'time_s,action\\n1,a\\n' >logs/c.csv; printf 'time_s,action\\n1,a\\n2,b,c\\n' "
       ">logs/d.csv");
    assert_fails(1, "actlex import logs",
                 "3 of 4 files failed\n  2 files: … in column \"time_s\" is not a time\n  1 file: "
                 "the row has");
    assert_is(rows("SELECT session FROM sessions"), "c");
}

TEST(long_durations_read_as_days_and_hours)
{
    import_text("a.csv",
                "case,time,activity\nA,2024-01-01 08:00:00,open\nA,2024-01-04 13:10:00,close\n");
    assert_has(ok("actlex sessions"), "3 d 5 h");
    assert_has(ok("actlex show A"), "3 d 05:10:00");
}

TEST(a_spreadsheet_s_dates_are_days_however_far_apart)
{
    import_text("a.csv", "case,activity,timestamp\nA,open,45306.33333\nA,close,45307.354166667\n");
    assert_is(rows("SELECT round(duration_ms / 1000) FROM sessions"), "88200");
    import_text("b.csv", "case,activity,timestamp\nB,open,45306.333\nB,close,45307.354\n");
    assert_is(rows("SELECT duration_ms FROM sessions WHERE id = 2"), "1021");
}

TEST(a_property_with_a_decimal_comma_is_a_number)
{
    import_text("a.csv", "session;action;price;ids\ns;view;12,5;1,2,3\ns;buy;4;4,5,6\n");
    assert_is(rows(PROPERTIES), "1,ids,\"1,2,3\"|1,price,12.5|2,ids,\"4,5,6\"|2,price,4");
}
