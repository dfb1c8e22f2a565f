/* --where means what it says, and so does an origin. */
#include "tests/support/logs.h"

static void import_people(void)
{
    put_file("log.csv", "participant,session,time,action\n"
                        "kid,k,2024-02-29T23:59:00Z,a\nold,o,2024-03-01T10:00:00Z,a\n"
                        "mid,m,2024-03-02T00:00:00Z,a\nnew,n,2025-01-01T00:00:00Z,a\n");
    put_file("people.csv", "participant;age;excluded;born;code;seen;height\n"
                           "kid;9;;14.03.2015;007;01/02/2024;1,3\n"
                           "old;100;yes;02.01.1924;7;03/04/2024;1,75\n"
                           "mid;unknown;no;n/a;x;;tall\nnew;;;;;;\n");
    ok("actlex import log.csv --participants people.csv && actlex label k --task play");
}

static const char *chosen(const char *condition)
{
    return column(ok("actlex sessions --json --where %s", kept(g_shell_quote(condition))),
                  "participant");
}

static void assert_chosen(const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_is(format("%s: %s", cases[i][0], chosen(cases[i][0])),
                  format("%s: %s", cases[i][0], cases[i][1]));
}

TEST(numbers_compare_as_numbers_among_text)
{
    import_people();
    static const char *const cases[][2] = {
        {"age > 40", "old"},
        {"40 < AGE", "old"},
        {"age <= '40'", "kid"},
        {"NOT age > 40", "kid"},
        {"age BETWEEN 5 AND 10 OR \"age\" IN (100.0, 3)", "kid|old"},
        {"age NOT BETWEEN 5 AND 10", "old"},
        {"age * 12 < 200", "kid"},
        {"abs(age) < 10 -- a child", "kid"},
        {"CAST(age AS INTEGER) < 10", "kid"},
        {"CASE WHEN age > 40 THEN 'senior' END = 'senior'", "old"},
        {"age = 'unknown'", "mid"},
        {"height > 1.5", "old"},
        {"height = 1.3", "kid"},
        {"code = '007'", "kid"},
        {"code = 7", "kid|old"},
        {"participant > 'n'", "old|new"},
        {"(participant, age) = ('kid', '9')", "kid"},
        {"id IN (SELECT session_id FROM timeline WHERE participant = 'mid')", "mid"},
    };
    assert_chosen(cases, G_N_ELEMENTS(cases));
    assert_is(column(ok("actlex drop --where 'age > 40' --json"), "participant"), "old");
    assert_has(said(), "where age is no number, such as \"unknown\"");
}

TEST(a_missing_label_differs_from_every_value)
{
    import_people();
    static const char *const cases[][2] = {
        {"excluded <> 'yes'", "kid|mid|new"},
        {"NOT (excluded = 'yes')", "kid|mid|new"},
        {"excluded NOT IN ('yes', 'maybe')", "kid|mid|new"},
        {"excluded NOT LIKE 'Y%'", "kid|mid|new"},
        {"excluded NOT REGEXP '^y'", "kid|mid|new"},
        {"excluded != 'YES' COLLATE NOCASE", "kid|mid|new"},
        {"NOT excluded", "kid|mid|new"},
        {"excluded", "old"},
        {"excluded = TRUE", "old"},
        {"excluded IS NULL", "kid|new"},
        {"excluded IS NOT NULL AND task IS NULL", "old|mid"},
        {"excluded NOTNULL", "old|mid"},
        {"excluded = ''", "kid|new"},
        {"excluded LIKE '%'", "old|mid"},
        {"task <> 'play'", "old|mid|new"},
    };
    assert_chosen(cases, G_N_ELEMENTS(cases));
}

TEST(dates_compare_as_dates)
{
    import_people();
    static const char *const cases[][2] = {
        {"start_us >= '2024-03-01'", "old|mid|new"},
        {"start_us = '2024-03-01'", "old"},
        {"start_us <= '1 March 2024'", "kid|old"},
        {"start_us > '2024-03-01'", "mid|new"},
        {"start_us BETWEEN '2024-03-01' AND '2024-03-02'", "old|mid"},
        {"start_us < '2024-03-01T11:30+01:00'", "kid|old"},
        {"start_us = '2024-03'", "old|mid"},
        {"start_us LIKE '2024-03%'", "old|mid"},
        {"start_us >= '2025'", "new"},
        {"start_us >= 1735689600000000", "new"},
        {"date(start_us) = '2024-03-02'", "mid"},
        {"strftime('%Y', start_us) = '2025'", "new"},
        {"start_us > date('2024-03-03', '-2 days')", "mid|new"},
        {"born < '2000-01-01'", "old"},
        {"born = '1924-01-02'", "old"},
    };
    assert_chosen(cases, G_N_ELEMENTS(cases));
}

TEST(what_cannot_be_compared_is_refused_with_the_reason)
{
    import_people();
    static const char *const cases[][2] = {
        {"start_us > 2024-03-01", "write a date in quotes"},
        {"start_us > '03/04/2024'", "day or the month first"},
        {"start_us > '2024-02-30'", "is not a date"},
        {"start_us > 'yesterday'", "start_us is a date"},
        {"seen > '2024-03-01'", "day or the month first"},
        {"events > 'many'", "events is a number"},
        {"participant > 3", "has only other values"},
        {"age", "neither yes nor no"},
        {"1) OR (1", "closes no"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_fails(2, format("actlex drop --where %s", kept(g_shell_quote(cases[i][0]))),
                     cases[i][1]);
    assert_is(rows("SELECT count(*) FROM sessions"), "4");
    ok("rm actlex.db");
    import_two_tasks(); /* whose times count from each session's start */
    assert_fails(2, "actlex drop --where \"start_us < '2024-01-01'\"", "has only other values");
}

TEST(an_empty_selection_says_so)
{
    import_people();
    static const char *const commands[] = {"sessions", "query tasks",
                                           "sql 'SELECT * FROM timeline'", "export t.csv sessions"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        ok("actlex %s --where 'age > 200'", commands[i]);
        assert_has(said(), "no session meets --where age > 200");
    }
    assert_fails(1, "actlex vocab --where \"excluded = 'YES'\"", "is also spelt \"yes\"");
}

#define CENTRED "time_ms,x,y\n0,0,-400\n10,-300,-100\n20,-700,300\n"

TEST(an_origin_at_the_centre_is_asked_for)
{
    put_file("a.csv", CENTRED);
    assert_fails(1, "actlex import a.csv --screen 1600x1000", "--origin centre");
    assert_fails(1, "actlex import a.csv --origin centre", "needs the screen's size");
    static const char *const cases[][2] = {{"centre", "800,100|500,400|100,800"},
                                           {"centre-up", "800,900|500,600|100,200"},
                                           {"bottom-left", "0,1400|-300,1100|-700,700"},
                                           {"top-left", "0,-400|-300,-100|-700,300"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ok("actlex import a.csv --screen 1600x1000 --replace --origin %s", cases[i][0]);
        assert_is(rows("SELECT x, y FROM timeline"), cases[i][1]);
    }
    assert_fails(1, "actlex label a --set screen=1680x1050", "the screen's centre");
    put_file("second-monitor.csv", "time_ms,x,y\n0,-1500,900\n10,-300,100\n20,1400,300\n");
    ok("actlex import second-monitor.csv --screen 1600x1000");
}
