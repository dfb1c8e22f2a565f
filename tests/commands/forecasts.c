/* forecast's learnt ranking. Those of a language model are in tuning.c. */
#include "tests/commands/traces.h"
#include "tests/support/logs.h"

#include "util/random.h"

enum { PAGE_SIZE = 6 };

/* A trace in Mind2Web's form that clicks item number `choices[i]` of each page. With `is_fresh`, no
 * label is used on two pages of the whole log; otherwise all pages are alike. */
static void append_trace(GString *log, const char *name, const char *choices, bool is_fresh)
{
    g_autoptr(GString) steps = g_string_new(NULL);
    g_autoptr(GString) pages = g_string_new(NULL);
    for (const char *choice = choices; *choice; choice++) {
        const char *page = is_fresh ? format("%sx%tdx", name, choice - choices) : "";
        const char *comma = choice > choices ? "," : "";
        g_string_append_printf(steps, "%s\"[a] item%s%c -> CLICK\"", comma, page, *choice);
        g_string_append_printf(pages, "%s{\"cleaned_html\":\"<p>", comma);
        for (int i = 0; i < PAGE_SIZE; i++)
            g_string_append_printf(pages, "<a backend_node_id='%d'>item%s%d</a>", i, page, i);
        g_string_append_printf(
            pages, "</p>\",\"pos_candidates\":[{\"backend_node_id\":\"%c\"}],\"neg_candidates\":[",
            *choice);
        for (int i = 0; i < PAGE_SIZE; i++)
            g_string_append_printf(pages, "%s{\"backend_node_id\":\"%d\"}", i ? "," : "", i);
        g_string_append(pages, "]}");
    }
    g_string_append_printf(log,
                           "{\"annotation_id\":\"%s\",\"website\":\"w\",\"action_reprs\":[%s],"
                           "\"actions\":[%s]}\n",
                           name, steps->str, pages->str);
}

/* Sessions t0, t1 ... of ten steps. Each takes the item below the last one, or else any. */
static GString *paged_log(int sessions, bool goes_down, bool is_fresh)
{
    GString *log = g_string_new(NULL);
    Random random = {5};
    for (int i = 0; i < sessions; i++) {
        char choices[11] = {0};
        for (uint32_t step = 0, item = 0; step < 10; step++) {
            item =
                goes_down && step > 0 ? (item + 1) % PAGE_SIZE : random_below(&random, PAGE_SIZE);
            choices[step] = (char)('0' + item);
        }
        append_trace(log, format("t%d", i), choices, is_fresh);
    }
    return log;
}

static void import_log(GString *log)
{
    import_text("log.jsonl", kept(g_string_free(log, false)));
}

TEST(forecasts_depend_on_other_sessions_and_never_on_the_answer)
{
    import_shopping(8);
    const char *grades = ok("actlex forecast --json");
    assert_is(column(grades, "points"), "16|16");
    assert_is(column(grades, "element"), "1|0.5"); /* only the ranking looks back past the basket */
    g_assert_cmpfloat(number(grades, "operation_f1"), ==, 1);
    assert_is(column(grades, "element_on_pages"), "null|null");
    assert_is(
        column(ok("actlex forecast --known 'id IN (1, 3)' --where 'id = 2' --json"), "recall"),
        "0|0");
    assert_is(column(ok("actlex forecast --known 'id = 2' --where 'id = 2' --json"), "known"),
              "0|0");
    const char *next = ok("actlex forecast --at s3:5 --top 1 --json");
    assert_is(column(next, "label"), "Berths");
    assert_is(column(next, "operation"), "select");
    assert_is(column(next, "happened"), "yes");
    assert_fails(2, "actlex forecast --with built-in", "no adapter for forecasts");
}

TEST(the_ranking_learns_a_habit_that_no_count_of_labels_shows)
{
    import_log(paged_log(40, true, true));
    const char *grades = ok("actlex forecast --json --threads 1");
    g_assert_cmpfloat(number(grades, "element_on_pages"), >, 0.95);
    assert_has(column(grades, "element"), "|0.1");
    assert_is(ok("actlex forecast --json --threads 3"), grades);
    g_assert_cmpfloat(number(ok("actlex forecast --at t3:4 --json"), "probability"), >, 0.7);
}

/* A leak into the counts, the neighbours or the trees would show as skill. */
TEST(random_choices_are_forecast_no_better_than_by_chance)
{
    for (int is_fresh = 0; is_fresh <= 1; is_fresh++) {
        ok("rm -f actlex.db*");
        import_log(paged_log(60, false, is_fresh));
        g_assert_cmpfloat(number(ok("actlex forecast --json"), "element"), <,
                          1.0 / PAGE_SIZE + 0.07);
    }
}

static const char *forecast_of(const char *choices, const char *step)
{
    ok("rm -f actlex.db*");
    GString *log = g_string_new(NULL);
    append_trace(log, "mine", choices, false);
    g_autoptr(GString) others = paged_log(20, false, false);
    import_log(g_string_append(log, others->str));
    const char *next = ok("actlex forecast --at mine:%s --top 6 --json", step);
    return format("%s %s %s", column(next, "label"), column(next, "operation"),
                  column(next, "probability"));
}

TEST(the_next_step_and_later_ones_change_no_probability)
{
    const char *forecast = forecast_of("0123450", "4");
    assert_is(forecast_of("01231111111111", "4"), forecast);
    assert_is(forecast_of("01232", "4"), forecast);
    g_assert_cmpstr(forecast_of("0124450", "4"), !=, forecast);
}

TEST(nor_do_they_without_pages_and_nor_does_the_stated_intention)
{
    static const char *const endings[] = {"", "me,shop,,type,searchbox,Search,tent poles\n",
                                          "me,shop,,click,link,Unheard of,\n"
                                          "me,shop,,select,button,Go,1\n"};
    const char *first = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        ok("rm -f actlex.db*");
        import_text("me.csv", format("session,interface,intention,action,role,label,value\n"
                                     "me,shop,Buy %zu,type,searchbox,Search,tent\n%s",
                                     i, endings[i]));
        import_shopping(12);
        const char *next = ok("actlex forecast --at me:1 --top 50 --candidates 50 --json");
        const char *forecast = format("%s %s %s", column(next, "label"), column(next, "operation"),
                                      column(next, "probability"));
        assert_lacks(forecast, "Unheard");
        g_assert_true(g_str_has_prefix(forecast, "Go|"));
        first = first ? first : forecast;
        assert_is(forecast, first);
    }
}

TEST(the_operation_depends_on_what_came_before)
{
    g_autoptr(GString) log = g_string_new(UI_HEADER);
    for (int i = 0; i < 4; i++)
        g_string_append_printf(log,
                               "p,s%d,w,,click,link,Flights,\np,s%d,w,,click,textbox,From,\n"
                               "p,s%d,w,,type,textbox,From,Oslo\n",
                               i, i, i);
    import_text("log.csv", log->str);
    const char *next = ok("actlex forecast --at s0:1 --top 1 --json");
    assert_is(format("%s %s", column(next, "operation"), column(next, "label")), "click From");
    next = ok("actlex forecast --at s0:2 --top 1 --json");
    assert_is(format("%s %s", column(next, "operation"), column(next, "label")), "type From");
}

TEST(the_end_of_a_session_is_not_taken_for_a_step_without_a_page)
{
    GString *log = paged_log(20, true, false);
    append_trace(log, "mine", "0123", false);
    for (int i = 0; i < 20; i++)
        g_string_append_printf(log,
                               "{\"annotation_id\":\"b%d\",\"website\":\"w\",\"action_reprs\":["
                               "\"[a] item%d -> CLICK\",\"[button] Back -> CLICK\"]}\n",
                               i, i % PAGE_SIZE);
    import_log(log);
    assert_is(column(ok("actlex forecast --at mine --top 1 --json"), "label"), "item4");
}

TEST(a_lone_session_has_only_its_own_elements)
{
    import_text("log.csv", UI_HEADER "p,s,w,,click,link,A,\np,s,w,,click,link,B,\n");
    assert_is(column(ok("actlex forecast --at s:1 --json"), "label"), "A");
    assert_has(said(), "no known session has used this interface");
    assert_fails(1, "actlex forecast", "no session has more than five actions");
    import_text("more.csv", UI_HEADER "p,r,x,,click,link,A,\np,r,x,,click,link,B,\n"
                                      "p,r,x,,click,link,C,\np,r,x,,click,link,A,\n");
    assert_is(column(ok("actlex forecast --at r --top 1 --json"), "label"), "B");
}

TEST(named_events_are_left_to_predict)
{
    import_text("log.csv", format(VISIT_HEADER "%s", visits("v", 6, "a b c d e f g")));
    assert_fails(1, "actlex forecast", "`predict` and `guess`");
    assert_fails(1, "actlex forecast --at v1:3", "`predict` and `guess`");
    import_shopping(8);
    assert_is(column(ok("actlex forecast --json"), "element"), "1|0.5");
}

TEST(a_large_log_is_sampled_and_a_small_interface_keeps_its_sessions)
{
    ok("awk 'BEGIN { print \"session,interface,action,role,label\"; for (i = 0; i < 101000; i++) "
       "print \"big\" int(i / 2) \",big,click,link,page\" i %% 2 }' > big.csv && "
       "actlex import big.csv");
    import_shopping(2);
    const char *next = ok("actlex forecast --at s1:1 --top 50 --json");
    assert_has(said(), "learnt from a sample of 49,995 ");
    assert_has(column(next, "label"), "Coupon");
}

TEST(a_page_gives_its_own_candidates)
{
    put_file("m.json", "[{\"annotation_id\":\"t\",\"website\":\"w\",\"action_reprs\":[\"[textbox] "
                       "Password -> TYPE: hunter2\","
                       "\"[textbox] City -> TYPE: Oslo\",\"[li] Oslo, Norway -> "
                       "CLICK\"],\"actions\":[{},{},{\"cleaned_html\":"
                       "\"<html backend_node_id='1'><input backend_node_id='2' placeholder='City' "
                       "value='secret'/><a backend_node_id='3'>"
                       "<text>hunter2 &amp; co</text></a><li "
                       "backend_node_id='4'><text>Oslo,</text> <b>Norway</b></li></html>\","
                       "\"pos_candidates\":[{\"backend_node_id\":\"4\"}],\"neg_candidates\":[{"
                       "\"backend_node_id\":\"3\"},"
                       "{\"backend_node_id\":\"2\"},{\"backend_node_id\":\"99\"}]}]}]");
    ok("actlex import m.json && actlex import m.json --replace && ! grep -q 'hunter2\\|secret' "
       "actlex.db");
    const char *next = ok("actlex forecast --at t:2 --json");
    assert_is(column(next, "role"), "li|input|a");
    assert_has(column(next, "label"), "Oslo, Norway|City|");
    assert_is(column(next, "happened"), "yes|null|null");
    ok("actlex drop t");
    assert_is(rows("SELECT count(*) FROM pages"), "0");
}
