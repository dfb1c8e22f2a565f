/* Goals: finding, naming, editing and grading them, and using them as labels. */
#include "tests/support/encoders.h"
#include "tests/support/logs.h"

#define HEADER "participant,session,task,interface,outcome,action,role,label,value\n"

/* The rows of the sessions NAMEfirst to NAMElast, each of a participant of its own. `steps` has
 * "action,role,label,value" for each, with "|" between them. */
static const char *traces(const char *name, int first, int last, const char *outcome,
                          const char *steps)
{
    GString *log = g_string_new(NULL);
    g_auto(GStrv) each = g_strsplit(steps, "|", -1);
    for (int i = first; i <= last; i++)
        for (char **step = each; *step; step++)
            g_string_append_printf(log, "%s%d,%s%d,%s,town,%s,%s\n", name, i, name, i, name,
                                   outcome, *step);
    return kept(g_string_free(log, false));
}

#define CAR "click,link,Car rental,|type,textbox,Pick-up,Zwolle|click,link,Zwolle,|"
#define SUV "click,button,Large SUV,|click,button,Hire vehicle,"
#define VAN "click,button,Cargo van,|click,button,Roof rack,|click,button,Hire vehicle,"
#define BOXING "click,menuitem,Sports,|click,menuitem,BOXING,"
#define PERMIT "click,link,Dienste,|click,button,Parkausweis beantragen,"

static void import_town(void)
{
    import_text("a.csv", format(HEADER "%s%s%s%s%s%s%s", traces("car", 1, 3, "success", CAR SUV),
                                traces("car", 4, 5, "success", CAR VAN),
                                traces("car", 6, 6, "failure", CAR "click,button,Hire vehicle,"),
                                traces("box", 1, 2, "success", BOXING),
                                traces("box", 3, 3, "failure", "click,menuitem,Hobbies,|" BOXING),
                                traces("permit", 1, 2, "", PERMIT),
                                traces("blank", 1, 1, "", "click,svg,,")));
}

static const char *goals(const char *key)
{
    return column(ok("actlex goals --json"), key);
}

static const char *sessions_where(const char *condition)
{
    return column(ok("actlex sessions --where \"%s\" --json", condition), "session");
}

TEST(sessions_are_grouped_named_and_counted)
{
    import_town();
    assert_is(goals("name"), "rent a car|find boxing|Parkausweis beantragen");
    assert_has(said(), "left out 1 session");
    assert_is(goals("goal"), "g1|g2|g3");
    assert_is(goals("sessions"), "6|3|2");
    assert_is(goals("routes"), "3|2|1");
    assert_is(goals("shortest"), "car1|box1|permit1"); /* car6 is shorter, but failed */
    assert_is(goals("outcomes"), "6|3|0");
    const char *all = ok("actlex goals --json");
    g_assert_cmpfloat_with_epsilon(number(all, "share"), 6 / 11.0, 1e-9);
    g_assert_cmpfloat_with_epsilon(number(all, "success"), 5 / 6.0, 1e-9);
    assert_is(column(ok("actlex goals --success \"matches('/rack/')\" --json"), "shortest"),
              "car4|box1|permit1");
    assert_is(column(ok("actlex goals --list --json"), "goal"),
              "g1|g1|g1|g1|g1|g1|g2|g2|g2|g3|g3|null");
    const char *routes = ok("actlex goals 'rent a car' --json");
    assert_is(column(routes, "steps"), "4|5|6");
    assert_is(column(routes, "sessions"), "1|3|2");
    assert_is(column(routes, "success"), "0|1|1");
    assert_is(column(ok("actlex goals --where \"task <> 'car'\" --json"), "goal"), "g2|g3");
    assert_is(column(ok("actlex goals --threshold 1 --json"), "sessions"), "3|2|2|2|1|1");
}

#define LOGIN                                                                                      \
    "click,link,Home,|type,textbox,Username,ann|type,textbox,Password,x|"                          \
    "click,checkbox,Remember me,|click,button,Sign in,"
#define LOGOUT "click,button,Sign out Ann,"

TEST(signing_in_and_out_is_no_part_of_another_goal)
{
    import_text("a.csv",
                format(HEADER "%s%s%s%s", traces("car", 1, 4, "", LOGIN "|" CAR SUV "|" LOGOUT),
                       traces("box", 1, 3, "", LOGIN "|" BOXING "|" LOGOUT),
                       traces("permit", 1, 2, "", LOGIN "|" PERMIT "|" LOGOUT),
                       traces("login", 1, 1, "", LOGIN)));
    assert_is(goals("sessions"), "4|3|2|1");
    assert_is(goals("name"), "rent a car|find boxing|Parkausweis beantragen|sign in");
    assert_is(goals("fewest_steps"), "11|8|8|5");
}

TEST(goals_of_an_earlier_method_are_found_again)
{
    import_town();
    const char *names = goals("name");
    execute_sql("UPDATE goals SET name = 'old'; "
                "UPDATE goal_runs SET encoder = substr(encoder, instr(encoder, ' ') + 1)");
    assert_is(goals("name"), names);
}

TEST(tasks_and_intentions_change_nothing)
{
    import_town();
    const char *before = ok("actlex goals --list --json --by both %s", with_model());
    ok("actlex label --where 'id %% 2 = 0' --task zebra --set intention='Buy shoes'");
    assert_is(ok("actlex goals --list --json --by both %s", with_model()), before);
}

TEST(a_name_has_nothing_that_was_typed)
{
    import_text("a.csv",
                format(HEADER "%s%s",
                       traces("a", 1, 4, "", "type,searchbox,Search,psoria|click,link,Psoriasis,"),
                       traces("b", 1, 2, "", "type,textbox,Name,boots|click,link,Boots,")));
    assert_is(goals("name"), "search|fill in Name");
}

TEST(one_session_and_none_with_a_route)
{
    import_two_tasks();
    assert_is(ok("actlex goals --json"), "[]");
    assert_has(said(), "neither named events nor");
    import_text("b.csv", format(HEADER "%s", traces("box", 1, 1, "", BOXING)));
    assert_is(column(ok("actlex goals --json %s", with_model()), "share"), "1");
    assert_fails(1, "actlex goals g1 --split", "nothing tells its routes apart");
}

TEST(named_events_that_stop_on_the_way_have_the_goal_without_reaching_it)
{
    import_text("a.csv",
                format(VISIT_HEADER "%s%s%s%s",
                       visits("buy", 6, "login add_to_cart begin_checkout purchase logout"),
                       visits("stop", 2, "login add_to_cart begin_checkout payment_failed"),
                       visits("stray", 2, "login add_to_cart view_help"),
                       visits("invite", 8, "login open_team inviteTeammate logout")));
    assert_is(goals("name"), "purchase|invite teammate");
    assert_is(goals("sessions"), "10|8");
    g_assert_cmpfloat_with_epsilon(number(ok("actlex goals --json"), "success"), 0.6, 1e-9);
    assert_is(goals("outcomes"), "10|0");
    assert_is(said(), ""); /* no encoder is missed */
}

TEST(a_payment_that_then_fails_does_not_end_well)
{
    import_text("a.csv",
                format(VISIT_HEADER "%s%s%s%s%s", visits("buy", 4, "checkout pay purchase"),
                       visits("again", 1, "checkout pay pay_error pay purchase"),
                       visits("named", 2, "checkout pay card_declined logout"),
                       visits("bare", 2, "checkout pay error"),
                       visits("later", 1, "checkout pay purchase image_error refund")));
    assert_is(goals("name"), "purchase");
    g_assert_cmpfloat_with_epsilon(number(ok("actlex goals --json"), "success"), 0.6, 1e-9);
    ok("rm actlex.db");
    import_text("b.csv", format(VISIT_HEADER "%s%s", visits("paid", 3, "checkout pay"),
                                visits("failed", 1, "checkout pay payment_failed")));
    assert_is(goals("name"), "pay");
    assert_is(goals("success"), "0.75");
}

TEST(a_goal_is_a_label_that_is_computed_when_it_is_needed)
{
    import_town();
    assert_is(sessions_where("goal = 'find boxing'"), "box1|box2|box3");
    assert_is(sessions_where("goal IN ('g2', 'g3') AND outcome <> 'success'"),
              "box3|permit1|permit2");
    assert_is(sessions_where("goal IS NULL"), "blank1");
    import_text("b.csv", format(HEADER "%s", traces("box", 4, 4, "", BOXING)));
    assert_is(rows("SELECT count(*) FROM goals"), "0");
    assert_is(column(ok("actlex paths --where \"goal = 'g2'\" --json"), "sessions"), "3|1");
    ok("actlex goals --threshold 1 && actlex label car1 --set note=x");
    assert_is(sessions_where("goal = 'g1'"), "car1|car2|car3"); /* by the last run's threshold */
    ok("actlex goals && actlex label car1 --set note=y");
    assert_has(ok("actlex funnel '*' --by goal"), "rent a car");
    ok("actlex label car1 --set note=z");
    put_file("script", "segment goal = 'g2'\nsessions --json\n");
    assert_is(column(ok("actlex run script"), "session"), "box1|box2|box3|box4");
}

TEST(one_route_can_be_both_named_events_and_ui_actions)
{
    import_text("a.csv", format(HEADER "%s%s", traces("ui", 1, 1, "", "open_plan,link,Plans,"),
                                traces("event", 1, 1, "", "open_plan,,Plans,")));
    assert_is(goals("sessions"), "1|1");
}

TEST(goals_can_be_recognised_without_touching_the_tasks)
{
    import_town();
    const char *recognise = "actlex recognise --label goal --window 2 --folds 2";
    assert_has(ok("%s", recognise), "find boxing");
    ok("actlex goals g2 --rename fights");
    assert_has(ok("%s", recognise), "fights");
    assert_has(ok("actlex windows --label goal --window 2 --folds 2 --task fights"), "box1");
    assert_lacks(ok("actlex recognise --window 2 --folds 2"), "fights");
    assert_fails(2, "actlex recognise --label colour", "no session has");
}

TEST(edits_outlast_imports_and_the_undoing_of_other_changes)
{
    import_town();
    ok("actlex goals g2 g3 --merge --rename errands && actlex goals g1 --split");
    assert_is(goals("name"), "errands|rent a car|rent a car (Roof rack)");
    assert_is(goals("sessions"), "5|3|3");
    const char *names = goals("name");
    ok("actlex label car1 --task other && actlex undo && actlex import a.csv --replace");
    assert_is(goals("name"), names);
    import_text("b.csv", format(HEADER "%s%s", traces("box", 4, 19, "", BOXING),
                                traces("car", 7, 7, "", CAR VAN)));
    assert_is(goals("sessions"), "21|4|3");
    assert_is(sessions_where("goal = 'rent a car (Roof rack)'"), "car4|car5|car6|car7");
    ok("actlex undo");
    assert_has(said(), "goals --split");
    assert_is(goals("name"), "errands|rent a car");
    ok("actlex undo");
    assert_is(goals("sessions"), "19|7|2");
}

TEST(a_label_moves_only_its_own_session)
{
    import_town();
    ok("actlex goals g2 --rename fights && actlex label car1 blank1 --set goal=fights");
    import_text("b.csv", format(HEADER "%s", traces("car", 7, 7, "", CAR SUV)));
    assert_is(sessions_where("goal = 'fights'"), "car1|box1|box2|box3|blank1");
    assert_has(column(ok("actlex synonyms --spans sessions --json"), "a"), "car1|car1|car1");
}

TEST(a_bad_edit_changes_nothing)
{
    import_town();
    assert_fails(1, "actlex goals g9 --rename x", "there is no goal");
    assert_fails(1, "actlex goals g1 --rename 'find boxing'", "--merge");
    assert_fails(2, "actlex goals g1 --rename g7", "id");
    assert_fails(2, "actlex goals g1 --rename ' '", "must be some");
    assert_fails(2, "actlex goals --rename x", "name one goal");
    assert_fails(2, "actlex goals g1 'rent a car' --merge", "two or more");
    assert_fails(2, "actlex goals g1 --split --rename x", "neither");
    assert_fails(2, "actlex goals g1 --split --where 'id > 2'", "whole goals");
    assert_is(rows("SELECT count(*) FROM changes"), "0");
}

TEST(a_dropped_session_leaves_no_embedded_route)
{
    import_text("a.csv", format(HEADER "%s%s", traces("car", 1, 1, "", CAR SUV),
                                traces("box", 1, 1, "", BOXING)));
    ok("actlex goals %s", with_model());
    const char *count = "SELECT count(*) FROM embeddings WHERE text LIKE '%Zwolle%'";
    assert_is(rows(count), "1");
    ok("actlex drop car1");
    assert_is(rows(count), "0");
}

TEST(score_grades_groups_and_pairs)
{
    import_town();
    assert_is(column(ok("actlex score goals --json"), "f1"), "1");
    assert_is(column(ok("actlex score synonyms --json"), "pairs"), "13");
    assert_is(ok("actlex synonyms --spans sessions --csv | tail -n +2 | wc -l"), "13");
    put_file("true.tsv", "session\tgoal\ncar1\tsuv\ncar2\tsuv\ncar4\tvan\ncar6\tvan\nbox1\tvan\n"
                         "elsewhere\tvan\n");
    const char *groups = ok("actlex score goals --goals true.tsv --json");
    g_assert_cmpfloat_with_epsilon(number(groups, "precision"), 3 / 5.0, 1e-9);
    g_assert_cmpfloat_with_epsilon(number(groups, "recall"), 11 / 15.0, 1e-9);
    const char *pairs = ok("actlex score synonyms --goals true.tsv --json");
    assert_is(column(pairs, "pairs"), "5");
    assert_is(column(pairs, "true_pairs"), "3");
    assert_is(column(pairs, "f1"), "0.25");
    assert_is(column(ok("actlex score goals --where \"task = 'box'\" --json"), "sessions"), "3");
    put_file("other.csv", "session,name\ncar1,x\n");
    assert_fails(1, "actlex score goals --goals other.csv", "\"session\" and \"goal\"");
    assert_fails(2, "actlex score retrieval --goals true.tsv", "--goals goes with");
}

TEST(a_large_goal_pairs_its_commonest_routes)
{
    import_text("a.csv", format(HEADER "%s%s", traces("a", 1, 100, "", CAR SUV),
                                traces("b", 1, 100, "", CAR VAN)));
    assert_is(column(ok("actlex synonyms --spans sessions --json"), "b"), "b1");
    assert_has(said(), "a higher --top");
    assert_is(ok("actlex synonyms --spans sessions --top 10000 --csv | tail -n +2 | wc -l"),
              "10000");
}

TEST(a_report_leads_with_the_goals)
{
    import_town();
    assert_is(ok("actlex report r.md && grep '^## ' r.md | head -2 | xargs"),
              "## Findings ## Goals");
    assert_has(file_text("r.md"), "“rent a car” (6 sessions, 83% ending well)");
}

TEST(a_deed_that_ends_its_visits_is_the_goal_of_those_that_stop_short)
{
    static const char *const flows[] = {"food_searched food_selected meal_logged",
                                        "paywall_viewed plan_selected subscription_started",
                                        "food_searched food_selected"};
    static const int counts[] = {8, 6, 2};
    GString *log = g_string_new("session,event\n");
    for (int flow = 0, session = 0; flow < 3; flow++) {
        for (int i = 0; i < counts[flow]; i++, session++) {
            g_auto(GStrv) events =
                g_strsplit(format("app_opened %s app_backgrounded", flows[flow]), " ", -1);
            for (char **event = events; *event; event++)
                g_string_append_printf(log, "s%d,%s\n", session, *event);
        }
    }
    import_text("a.csv", kept(g_string_free(log, false)));
    assert_is(goals("name"), "meal logged|subscription started");
    assert_is(goals("sessions"), "10|6");
    assert_is(column(ok("actlex synonyms --json"), "a"), "");
}

TEST(a_step_that_every_goal_has_names_none)
{
    static const char *const pages[] = {"Boxing", "Recipes", "Gardening", "Astronomy"};
    const char *log = HEADER;
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++)
        log = format("%s%s", log,
                     traces(pages[i], 1, 3, "",
                            format("type,textbox,Username,x|click,button,Log in,|click,link,%s,",
                                   pages[i])));
    import_text("a.csv", log);
    const char *names = column(ok("actlex goals --by words --threshold 0.9 --json"), "name");
    assert_has(names, "find Gardening");
    assert_lacks(names, "log in");
}
