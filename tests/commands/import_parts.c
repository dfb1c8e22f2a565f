/* An export gives the same sessions wherever it was cut into files. */
#include "tests/support/logs.h"

#define HEADER "user_id,session_id,timestamp,event,price\n"
#define STORY "SELECT participant, name FROM timeline ORDER BY session_id, step"

/* Writes 30 people's visits, half of whom log in at some point, as all.jsonl and by the hour. */
static void write_visits(const char *members)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GString) log = g_string_new(NULL);
    for (int person = 0; person < 30; person++) {
        int time = 1704100000 + g_rand_int_range(random, 0, 20000);
        for (int visit = 0; visit < 3; visit++, time += g_rand_int_range(random, 2000, 20000)) {
            int login = person % 2 ? g_rand_int_range(random, 0, 14) : 99;
            for (int i = 0; i < 10; i++, time += g_rand_int_range(random, 1, 900)) {
                g_autoptr(GString) rest = g_string_new(members);
                g_string_replace(rest, "DEVICE", format("d%d", person), 0);
                g_string_replace(rest, "VISIT", format("v%d-%d", person, visit), 0);
                g_string_append_printf(
                    log, "{\"timestamp\":%d,\"event\":\"e%d\",\"price\":%d,\"user_id\":%s,%s}\n",
                    time, i, g_rand_int_range(random, 0, 1000),
                    i >= login ? format("\"u%d\"", person) : "null", rest->str);
            }
        }
    }
    put_file("visits", log->str);
    ok("sort visits >all.jsonl && rm -rf hours && mkdir hours && "
       "awk -F '[:,]' '{ print >(\"hours/\" int(($2 - 1704100000) / 3600) \".jsonl\") }' "
       "all.jsonl");
}

TEST(hourly_files_give_the_sessions_of_one_file)
{
    static const char *const layouts[] = {"\"session_id\":\"VISIT\"", "\"anonymous_id\":\"DEVICE\"",
                                          "\"anonymous_id\":\"DEVICE\",\"session_id\":\"VISIT\""};
    const char *answer =
        "SELECT participant, session, events, duration_ms, (SELECT sum(value) FROM properties "
        "WHERE session_id = id AND key = 'price') FROM sessions ORDER BY 1, 2";
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        write_visits(layouts[i]);
        ok("rm -f actlex.db && actlex import all.jsonl");
        assert_is(rows("SELECT count(*) FROM sessions"), "90");
        const char *whole = rows(answer);
        ok("rm actlex.db && actlex import hours");
        assert_is(rows(answer), whole);
        ok("actlex import hours && actlex import hours --replace");
        assert_is(rows(answer), whole);
    }
}

TEST(a_cut_session_joins_the_later_part_that_came_first)
{
    import_text(
        "b.csv",
        "user_id,timestamp,event\nann,2024-01-02 00:10:00,pay\nbo,2024-01-02 09:00:00,home\n");
    import_text("a.csv", "user_id,timestamp,event\nann,2024-01-01 23:30:00,home\nann,2024-01-01 "
                         "23:55:00,cart\nbo,2024-01-01 23:59:00,home\n");
    assert_is(rows("SELECT participant, events FROM sessions ORDER BY id"), "ann,3|bo,1|bo,1");
}

TEST(one_user_s_file_is_cut_at_long_pauses)
{
    import_text("a.csv",
                "user_id,timestamp,event\nann,2024-01-01 10:00:00,a\nann,2024-01-09 10:00:00,b\n");
    assert_is(rows("SELECT session FROM sessions"), "ann-20240101-100000|ann-20240109-100000");
}

TEST(overlapping_exports_give_each_event_once)
{
    static const char *const options[] = {"", "--replace"};
    put_file("a.csv",
             HEADER "ann,s,2024-01-01 10:00:00,view,1\nann,s,2024-01-01 10:01:00,cart,2\n");
    put_file("b.csv", HEADER "ann,s,2024-01-01 10:01:00,cart,2\nann,s,2024-01-01 10:02:00,buy,4\n");
    put_file("c.csv",
             HEADER "ann,s,2024-01-01 10:00:30,page,5\nann,s,2024-01-01 10:01:00,page,6\n");
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        ok("rm -f actlex.db; actlex import a.csv && actlex import b.csv %s", options[i]);
        assert_has(said(), "an overlapping file has given already");
        ok("actlex import c.csv && actlex import a.csv b.csv c.csv");
        assert_is(rows(STORY), "ann,view|ann,page|ann,cart|ann,page|ann,buy");
        assert_is(rows("SELECT events FROM sessions"), "5");
    }
}

TEST(an_edited_copy_is_no_overlap)
{
    import_text("a.csv", HEADER "ann,s,2024-01-01 10:00:00,view,\nann,s,2024-01-01 "
                                "10:01:00,crat,\nann,s,2024-01-01 10:02:00,buy,\n");
    ok("sed s/crat/cart/ a.csv >b.csv");
    assert_fails(1, "actlex import b.csv", "already has other events like these");
    ok("actlex import b.csv --replace");
    assert_is(rows(STORY), "ann,view|ann,cart|ann,buy");
}

TEST(a_value_that_changes_between_files_is_a_property)
{
    for (int day = 1; day <= 3; day++)
        import_text(format("%d.csv", day),
                    format(HEADER "ann,s,2024-01-01 10:0%d:00,buy,%d\n", day, day % 2 ? 10 : 20));
    assert_is(rows("SELECT step, value FROM properties"), "1,10|2,20|3,10");
    assert_is(rows("SELECT count(*) FROM attributes"), "0");
}

TEST(a_second_user_in_a_session_is_kept)
{
    import_text("a.csv",
                "user_id,session_id,event,timestamp\n,s,view,1704100000\nann,s,login,1704100005\n"
                ",s,logout,1704100015\nbo,s,login,1704100025\n");
    assert_is(rows("SELECT participant FROM sessions"), "ann");
    assert_is(rows("SELECT step, value FROM properties"), "2,ann|4,bo");
}

TEST(a_dropped_user_s_device_is_forgotten)
{
    import_text("a.csv", "user_id,anonymous_id,timestamp,event\nann,phone77,2024-01-01 "
                         "10:00:00,a\nbo,d,2024-01-01 10:00:00,a\n");
    ok("grep -q phone77 actlex.db && actlex drop --yes --where \"participant = 'ann'\" && ! grep "
       "-q phone77 actlex.db");
}
