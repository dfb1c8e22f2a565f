/* match, funnel, paths, flow, drivers and frequent --gaps, on logs small enough to count by eye. */
#include "tests/support/logs.h"

static void import_shop(void)
{
    import_text("shop.csv", "participant,session,timestamp,action,plan\n"
                            "ann,a1,2024-05-06 10:00:00,View Item,free\n"
                            "ann,a1,2024-05-06 10:00:10,cart,free\n"
                            "ann,a1,2024-05-06 10:00:40,pay,free\n"
                            "ann,a2,2024-05-12 23:00:00,View Item,free\n"
                            "ann,a2,2024-05-12 23:00:30,cart,free\n"
                            "bob,b1,2024-05-13 09:00:00,View Item,pro\n"
                            "bob,b1,2024-05-13 10:00:00,View Item,pro\n"
                            "bob,b1,2024-05-13 10:00:20,cart,pro\n"
                            "bob,b1,2024-05-13 10:00:25,help,pro\n"
                            "bob,b1,2024-05-13 10:01:30,pay,pro\n"
                            "cy,c1,2024-06-01 10:00:00,help,pro\n");
}

static const char *key_of(const char *command, const char *key)
{
    return column(ok("actlex --json %s", command), key);
}

static const char *matching(const char *pattern)
{
    return key_of(format("match %s", pattern), "session");
}

TEST(match_lists_each_session_at_its_first_match)
{
    import_shop();
    assert_is(ok("actlex match '\"view item\" .. pay' --csv | cut -d, -f1-4"),
              "session,participant,first_step,last_step\na1,ann,1,3\nb1,bob,2,5");
    assert_is(matching("'View Item'"), "a1|a2|b1");
    assert_is(matching("'View Item' .. '!pay'"), "a2");
    assert_is(matching("'!cart'"), "c1");
    assert_is(matching("'cart .. pay' --within 30s"), "a1");
    assert_is(matching("'cart .. pay' --where \"plan = 'pro'\""), "b1");
    assert_is(matching("cart --in week=2024-05-06"), "a1|a2");
    assert_has(ok("actlex match cart"), "3 of 4 sessions · 2 people");
    assert_is(ok("printf 'match \"View Item\"{2} cart --csv\\nmatch cart \"help\" --csv\\n' | "
                 "actlex repl | grep -c ^b1"),
              "2");
    assert_fails(2, "actlex match 'cart .. pya'",
                 "no action is called \"pya\"\n  cart .. pya\n  --------^\n  the nearest are pay,");
    assert_fails(2, "actlex match '/(/'", "^");
    assert_fails(2, "actlex match cart --within 30", "--within: \"30\" is not a length of time");
}

TEST(a_condition_can_hold_patterns)
{
    import_shop();
    assert_is(key_of("sessions --where \"matches('cart') AND NOT MATCHES('cart .. pay', '1m')\"",
                     "session"),
              "a2|b1");
    assert_is(
        key_of("paths --where \"matches('''View Item'' cart $') OR participant = 'cy'\"", "path"),
        "help|View Item → cart");
    assert_fails(2, "actlex sessions --where 'matches(plan)'", "takes a pattern in single quotes");
    assert_fails(2, "actlex sessions --where \"matches('crat')\"", "--where: no action is called");
}

TEST(a_funnel_has_shares_drop_offs_and_times)
{
    import_shop();
    assert_is(ok("actlex funnel 'View Item' cart pay --csv | cut -d, -f2,3,6,7"),
              "step,sessions,left,median_ms\nView Item,3,,\ncart,3,0,20000\npay,2,1,50000");
    assert_is(key_of("funnel 'View Item' cart pay --strict", "sessions"), "3|3|1");
    assert_is(key_of("funnel 'View Item' cart pay --within 90s", "sessions"), "3|3|2");
    assert_is(key_of("funnel 'View Item' cart pay --within 89s", "sessions"), "3|3|1");
    assert_is(key_of("funnel 'View Item' '(cart|help)' /^pa/ --per participant", "sessions"),
              "2|2|2");
    assert_is(key_of("funnel cart --by week", "group"), "2024-05-06|2024-05-13|2024-05-27");
    assert_is(key_of("funnel cart --by month,plan", "group"),
              "2024-05 · free|2024-05 · pro|2024-06 · pro");
    assert_is(key_of("funnel cart --by month,plan", "sessions"), "2|1|0");
    assert_fails(2, "actlex funnel 'cart .. pay'", "is more than one step");
    assert_fails(2, "actlex funnel 'View Itme' pay", "the nearest are \"View Item\"");
}

TEST(paths_and_flow_count_routes_and_edges)
{
    import_shop();
    assert_is(key_of("paths --from 'view item' --to cart", "path"),
              "View Item → cart|View Item → View Item → cart");
    assert_is(key_of("paths --from 'view item' --to cart", "median_ms"), "20000|3620000");
    assert_is(key_of("paths --from cart --to cart", "path"), "");
    assert_is(ok("actlex flow cart --csv | cut -d, -f1-4"),
              "from,to,count,sessions\nView Item,cart,3,3\ncart,pay,1,1\ncart,,1,1\ncart,help,1,1");
    assert_is(key_of("frequent --gaps --support 50% --length 3", "pattern"),
              "\"View Item\" .. cart .. pay");
    assert_is(key_of("frequent --gaps --support 3 --length 1", "sessions"), "3|3|3");
    assert_fails(2, "actlex frequent --gaps --support 1.5", "--support takes");
}

TEST(directly_passes_over_the_mouse_and_steps_are_the_timeline_s)
{
    import_text(
        "a.csv",
        "session,time_ms,event,x,y,action,label\nplain,0,action,,,open,\nplain,1,action,,,save,\n"
        "s,0,action,,,open,\ns,1,mousemove,5,5,,\ns,2,mousemove,6,6,,\ns,3,action,,,click,Pay "
        "now\n");
    assert_is(key_of("match 'open *'", "last_step"), "2|4");
    assert_is(matching("'open \"pay now\"'"), "s");
    assert_is(matching("'click Pay now'"), "s");
}

TEST(keys_and_learnt_activities_are_steps)
{
    import_two_tasks();
    assert_is(matching("'^ c d c' --where \"participant = 'p1'\""), "p1-two");
    assert_is(matching("'c{2}'"), "");
    assert_is(key_of("vocab --top 1", "activity"), "KeyDown_a KeyUp_a");
    const char *id = key_of("vocab --top 1", "id");
    assert_is(matching(format("'@%s b'", id)), "p1-one|p2-one|p3-one|p4-one");
    assert_is(matching(format("'!@%s'", id)), "p1-two|p2-two|p3-two|p4-two");
    assert_is(key_of(format("funnel @%s @%s --strict", id, id), "sessions"), "4|0");
    assert_fails(2, "actlex match @k9999", "there is no activity k9999");
    assert_fails(1, "actlex match @m1", "no events for --modality mouse");
}

TEST(a_route_of_typed_keys_is_masked_in_an_export)
{
    import_text("a.csv", format(KEY_HEADER "%s", typing("p", "s", "t", "xq", 1)));
    assert_is(key_of("paths", "path"), "x → q");
    assert_is(column(ok("actlex export p.json paths && cat p.json"), "path"), "•••");
}

TEST(time_cannot_be_asked_of_a_log_without_any)
{
    import_text("a.csv", "session,action\ns,a\ns,b\n");
    assert_is(matching("'a b'"), "s");
    assert_fails(1, "actlex match 'a [<1s] b'", "the events have no times");
    assert_fails(2, "actlex funnel a --by week", "the sessions have no dates");
}

TEST(rage_clicks_and_going_back_are_steps)
{
    import_text("a.csv", "session,time_ms,event,x,y\nrage,0,mousedown,9,9\nrage,999,mousedown,20,"
                         "20\nrage,1500,mousedown,9,9\nrage,1600,mousedown,9,9\n"
                         "slow,0,mousedown,9,9\nslow,1000,mousedown,9,9\nslow,1500,mousedown,9,"
                         "9\nfar,0,mousedown,0,0\nfar,1,mousedown,15,15\nfar,2,mousedown,15,15\n");
    assert_is(key_of("match @rage", "last_step"), "3");
    assert_is(matching("'@rage .. @rage'"), "");
    import_text("b.csv", "session,action,page\nback,view,/a\nback,scroll,/a\nback,view,/"
                         "b\nback,view,/a\non,view,/a\non,add,/b\non,view,/c\non,$dead_click,/c\n");
    assert_is(key_of("match @back", "last_step"), "4");
    assert_is(matching("@dead"), "on");
}

TEST(drivers_come_before_the_goal_and_are_not_the_goal)
{
    /* Of 200 sessions, half use a coupon. 80 of those pay, and 20 of the others. */
    ok("seq 0 199 | awk 'BEGIN { print \"session,action,outcome,colour,age\" } { pays = $1 < 80 || "
       "$1 >= 180; "
       "rest = \",\" (pays ? \"won\" : \"lost\") \",\" ($1 %% 2 ? \"red\" : \"blue\") \",\" $1 %% "
       "20; print $1 \",start\" rest; "
       "if ($1 < 100) print $1 \",coupon\" rest; if (pays) print $1 \",pay\" rest \"\\n\" $1 "
       "\",thanks\" rest }' >a.csv && actlex import a.csv");
    const char *json = ok("actlex drivers pay --json");
    assert_has(said(), "left out outcome");
    assert_is(column(json, "driver"), "coupon|age<=9.5|age>9.5|colour=blue|colour=red");
    g_assert_cmpfloat(number(json, "rate_with"), ==, 0.8);
    g_assert_cmpfloat(number(json, "rate_without"), ==, 0.2);
    g_assert_cmpfloat_with_epsilon(number(json, "odds_ratio"), 81.0 * 81 / 21 / 21, 1e-9);
    g_assert_cmpfloat_with_epsilon(number(json, "p") / number(json, "p_unadjusted"), 5, 1e-9);
    assert_lacks(ok("actlex drivers pay"), "colour");
    assert_lacks(ok("actlex drivers 'start & !pay' --csv"), "thanks");
    assert_lacks(ok("actlex drivers coupon --csv"), "outcome");
    ok("seq 0 199 | sed 's/$/,logout,,,/' >>a.csv && sed -i 's/^\\([^,]*,[^,]*\\),.*/\\1/' a.csv "
       "&& actlex import a.csv --replace");
    assert_is(column(ok("actlex drivers pay --json"), "kind"),
              "action|attribute|attribute|attribute|attribute");
    assert_lacks(ok("actlex drivers 'start & !pay' --csv"), "logout");
    assert_fails(1, "actlex drivers start", "every session fits");
}

TEST(a_large_log_is_kept_until_the_sessions_change)
{
    ok("seq 120000 | awk 'BEGIN { print \"session,time_s,action\" } { print $1 %% 4000 \",\" $1 "
       "\",a\" $1 %% 7 }' >a.csv && actlex import a.csv");
    const char *first = ok("actlex flow --csv");
    assert_is(rows("SELECT count(*) > 0 FROM action_log"), "1");
    assert_is(ok("actlex flow --csv"), first);
    ok("actlex drop 7 --yes");
    assert_is(rows("SELECT count(*) FROM action_log"), "0");
    assert_is(key_of("funnel '*'", "sessions"), "3999");
}

/* A backtracking matcher would never finish this. */
TEST(no_pattern_makes_a_long_session_hard)
{
    ok("seq 50000 | awk 'BEGIN { print \"time_s,action\" } { print $1 \",a\" } END { print "
       "\"99999,b\" }' >a.csv && actlex import a.csv");
    assert_is(matching("'a .. * .. a ..[>9s] a .. !b .. * .. a .. a .. a ..[<1h] b'"), "");
    assert_is(key_of("match 'a .. * .. a ..[>9s] a .. !b .. * .. a .. a .. a .. b'", "first_step"),
              "49984");
}

TEST(a_group_of_a_rare_attribute_is_masked_in_an_export)
{
    import_text(
        "a.csv",
        "participant,session,action,town\na,1,go,Oslo\nb,1,go,Oslo\nc,1,go,Oslo\nd,1,go,Vik\n");
    assert_is(column(ok("actlex export f.json 'funnel go --by town' && cat f.json"), "group"),
              "Oslo|•••#1");
    assert_lacks(ok("actlex export g.json 'funnel go --by town,participant' && cat g.json"), "Vik");
}

TEST(measures_lists_periods_in_order_of_time)
{
    import_text("a.csv", "session,timestamp,action\nb,2024-06-03 10:00:00,go\nb,2024-06-03 "
                         "10:00:05,pay\na,2024-05-06 10:00:00,go\na,2024-05-06 10:00:05,pay\n");
    assert_is(key_of("measures --by month", "group"), "2024-05|2024-06");
}

TEST(drivers_names_the_step_that_the_goal_needs)
{
    ok("seq 300 | awk 'BEGIN { print \"session,action\" } { print $1 \",home\"; if ($1 > 100) "
       "print $1 \",cart\"; if ($1 > 200) print $1 \",pay\" }' >a.csv && actlex import a.csv && "
       "actlex drivers pay");
    assert_has(said(), "the goal always follows cart; the condition matches('cart')");
}
