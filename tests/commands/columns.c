/* Which column holds which field, and that no column's values are lost. */
#include "tests/support/test.h"

static void import_as(const char *path, const char *text)
{
    put_file(path, text);
    ok("rm -f actlex.db && actlex import %s", path);
}

static const char *kept_values(const char *key)
{
    return rows(format("SELECT value FROM properties WHERE key = '%s' UNION ALL SELECT value FROM "
                       "attributes WHERE key = '%s'",
                       key, key));
}

static const char *events(void)
{
    return rows("SELECT kind, name FROM timeline");
}

static const char *sessions(void)
{
    return rows("SELECT participant, session FROM sessions ORDER BY 1, 2");
}

TEST(a_cell_that_its_event_does_not_use_is_a_property)
{
    import_as("a.csv",
              "event,action,value,key,button\nvideo,play,11,,\ncart,add,30,k,Buy now\nexit,,,,\n");
    assert_lacks(said(), "key codes");
    assert_is(events(), "action,play|action,add|action,exit");
    assert_is(kept_values("event"), "video|cart");
    assert_is(kept_values("key"), "k");
    assert_is(kept_values("button"), "Buy now");
    import_as("b.csv",
              "time_ms,event,key,button,x,y,label\n0,keydown,a,0,7,8,Name\n"
              "9,mousemove,,NoButton,1,2,\n20,mousedown,,left,1,2,Save\n30,keyup,a,0,NA,NA,\n");
    assert_is(rows("SELECT key, value FROM properties ORDER BY 1, 2"),
              "label,Name|label,Save|x,7|y,8");
}

TEST(an_unused_value_in_a_secret_field_is_not_kept)
{
    import_as("a.csv", "time_ms,event,key,x,y,label,value\n0,keydown,e,,,Password,xksesame\n"
                       "9,mousemove,,1,2,,xksesame\n20,mousedown,,1,2,Password,xkother\n"
                       "30,keydown,b,,,Name,bo\n");
    assert_is(kept_values("value"), "bo");
    ok("! grep -q 'xksesame\\|xkother' actlex.db");
}

TEST(a_label_that_changes_is_a_property_too)
{
    import_as("a.csv", "session,action,app,domain\ns,copy,Excel,work\ns,paste,Word,work\n");
    assert_has(said(), "\"app\" changes within a session");
    assert_is(rows("SELECT interface, domain FROM sessions"), "Excel,work");
    assert_is(kept_values("app"), "Excel|Word");
    assert_is(rows("SELECT count(*) FROM attributes"), "0");
    ok("(echo session,action,app; yes s,copy,Excel | head -21000; echo s,paste,Word) >b.csv");
    ok("rm actlex.db && actlex import b.csv");
    assert_is(rows("SELECT value, count(*) FROM properties GROUP BY 1"), "Excel,21000|Word,1");
}

TEST(repeated_headings_and_spare_ids_are_kept)
{
    import_as("a.csv", "user_id,visitor_id,action,note,Note,screen_width\nu,v,go,a,b,800\n");
    assert_is(rows("SELECT value FROM attributes ORDER BY 1"), "800|a|b|v");
    assert_is(kept_values("Note_2"), "b");
}

TEST(only_a_service_s_own_properties_are_left_out)
{
    import_as("p.jsonl",
              "{\"event\":\"a\",\"distinct_id\":\"u\",\"timestamp\":\"2024-01-01T10:00:00Z\","
              "\"properties\":{"
              "\"token\":\"phc_xksesame\",\"$time\":5,\"$set\":{\"email\":\"xksesame\"}}}\n"
              "{\"event\":\"b\",\"distinct_id\":\"u\",\"timestamp\":\"2024-01-01T10:00:01Z\","
              "\"properties\":{"
              "\"token\":\"USDC\",\"time\":12,\"set\":\"A\"}}\n");
    assert_is(rows("SELECT key, value FROM properties ORDER BY 1"), "set,A|time,12|token,USDC");
    ok("! grep -q xksesame actlex.db");
    import_as("s.jsonl",
              "{\"type\":\"page\",\"anonymousId\":\"a\",\"timestamp\":\"2024-01-01T10:00:00Z\","
              "\"properties\":{\"search\":\"?xksesame\"}}\n"
              "{\"type\":\"track\",\"event\":\"Find\",\"anonymousId\":\"a\",\"timestamp\":\"2024-"
              "01-01T10:00:01Z\",\"properties\":{\"search\":\"shoes\"}}\n");
    assert_is(kept_values("search"), "shoes");
    ok("! grep -q xksesame actlex.db");
}

TEST(the_items_of_a_list_keep_their_places)
{
    import_as("a.jsonl", "{\"action\":\"buy\",\"items\":[{\"sku\":\"a, "
                         "big\",\"price\":10,\"tags\":[1,2]},{\"sku\":\"b\"},"
                         "{\"sku\":\"c\",\"price\":15,\"tags\":[3]}],\"form\":[{\"name\":"
                         "\"password\",\"value\":\"xksesame\"}]}\n");
    assert_is(kept_values("items.sku"), "\"\"\"a, big\"\", b, c\"");
    assert_is(kept_values("items.price"), "\"10, , 15\"");
    assert_is(kept_values("items.tags"), "\"1; 2, , 3\"");
    ok("! grep -q xksesame actlex.db");
}

TEST(ga4_has_two_platforms_and_rows_without_consent)
{
    import_as("g.jsonl", "{\"event_timestamp\":\"1704103200000000\",\"event_name\":\"buy\",\"user_"
                         "id\":\"kim\",\"user_pseudo_id\":\"7.1\","
                         "\"event_params\":[{\"key\":\"platform\",\"value\":{\"string_value\":"
                         "\"mine\"}}],\"platform\":\"WEB\"}\n"
                         "{\"event_timestamp\":\"1704103206000000\",\"event_name\":\"view\",\"user_"
                         "pseudo_id\":null}\n");
    assert_has(said(), "without any user");
    assert_is(events(), "action,buy");
    assert_is(kept_values("platform"), "WEB");
    assert_is(kept_values("event_params.platform"), "mine");
}

TEST(segment_s_table_of_pages_is_recognised)
{
    import_as("pages.csv", "anonymous_id,user_id,received_at,timestamp,path,search,context_ip\n"
                           "a,kim,2024-01-01 10:00:00,2024-01-01 10:00:00,/p,?xksesame,10.1.2.3\n");
    assert_is(events(), "action,page");
    ok("! grep -q 'xksesame\\|10\\.1\\.2\\.3' actlex.db");
}

TEST(true_and_false_are_no_labels)
{
    import_as("a.csv",
              "user,recording,sid,event,trial\nann,yes,s1,view,false\nann,no,s1,start,TRUE\n");
    assert_is(sessions(), "ann,s1");
    assert_is(kept_values("trial"), "false|TRUE");
    ok("rm actlex.db && actlex import a.csv --map trial=trial");
    assert_is(sessions(), "ann,s1-TRUE|ann,s1-false");
}

TEST(clicks_among_named_events_are_actions)
{
    import_as("a.csv", "event_type,x,y\nclick,1,2\nclick,3,4\npurchase,,\n");
    assert_is(rows("SELECT kind, name, x, y FROM timeline"),
              "action,click,1,2|action,click,3,4|action,purchase,,");
    import_as("b.csv", "event_type,x,y\nclick,1,2\n");
    assert_is(rows("SELECT kind FROM timeline"), "click");
    ok("rm actlex.db && actlex import b.csv --map action=event_type");
    assert_is(events(), "action,click");
}

TEST(users_and_sessions_have_a_shop_s_headings)
{
    static const char *const headings[] = {"customer_id,user_session", "member_id,visit",
                                           "accountId,session_key", "shopper_id,browser_session"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
        import_as("a.csv", format("%s,event\nc,s,view\n", headings[i]));
        assert_is(sessions(), "c,s");
    }
    import_as("b.csv", "account_id,user_id,visit,session_id,event\na,u,1,s,view\n");
    assert_is(sessions(), "u,s");
    import_as("c.csv", "customer_id,time,event\nc,2024-03-01 10:00,a\nd,2024-03-01 "
                       "10:00,a\nd,2024-03-04 10:00,a\n");
    assert_is(sessions(), "c,c-20240301-100000|d,d-20240301-100000|d,d-20240304-100000");
}

TEST(a_person_s_role_is_no_element)
{
    import_as("a.csv", "Case ID,Activity,Resource,Role,customer_id\n1,Create "
                       "PR,Kim,Requester,c\n1,Analyze PR,Bo,Agent,c\n");
    assert_is(rows("SELECT name, role FROM timeline"), "Create PR,|Analyze PR,");
    assert_is(kept_values("Role"), "Requester|Agent");
    assert_is(sessions(), "Kim,1");
    import_as("b.csv", "event,role\nAdd to Cart,admin\n");
    assert_is(rows("SELECT name, role FROM timeline"), "Add to Cart,");
    import_as("c.csv", "case,action,role\n1,Clicked,button\n");
    assert_is(rows("SELECT name, role FROM timeline"), "click,button");
}

TEST(merged_cells_fill_down)
{
    ok("mkdir -p xl/_rels");
    put_file("xl/_rels/workbook.xml.rels", "<r><Relationship Id='a' Target='s.xml'/></r>");
    put_file("xl/workbook.xml", "<w><sheet name='Log' id='a'/></w>");
#define CELL(place, text) "<c r='" place "' t='str'><v>" text "</v></c>"
    put_file(
        "xl/s.xml",
        "<s><row>" CELL("A1", "user") CELL("B1", "action") CELL(
            "C1", "note") "</row>"
                          "<row>" CELL("A2", "p") CELL("B2", "a") CELL(
                              "C2",
                              "n") "</row>"
                                   "<row>" CELL(
                                       "B3",
                                       "b") "</row>"
                                            "<row>" CELL("A4", "covered") CELL(
                                                "B4",
                                                "c") "</row>"
                                                     "<row>" CELL("A5", "q") CELL(
                                                         "B5",
                                                         "d") "</row>"
                                                              "<mergeCell ref='A2:A4'/><mergeCell "
                                                              "ref='C2:C3'/></s>");
    ok("zip -qr b.xlsx xl && actlex import b.xlsx");
    assert_is(rows("SELECT participant, name FROM timeline"), "p,a|p,b|p,c|q,d");
    assert_is(kept_values("note"), "n|n");
}

TEST(durations_go_past_a_day)
{
    import_as("a.csv", "user,time,action\np,00:00:01,a\np,26:00:01.500,b\np,100:00:01,c\nq,00:00:"
                       "00,a\nq,1000:00:00,b\n");
    assert_is(rows("SELECT time_ms FROM timeline"), "0|93600500|360000000|0|3600000000");
    put_file("b.csv", "time,action\n2024-01-01 26:00:00,a\n");
    assert_fails(1, "actlex import b.csv", "is not a time");
}

TEST(jspsych_without_samples_has_its_responses)
{
    import_as("p.csv",
              "trial_type,trial_index,time_elapsed,rt,response\npreload,0,5,,\n"
              "html-keyboard-response,1,900,420,\" \"\nhtml-keyboard-response,2,1900,null,null\n"
              "html-button-response,3,2900,520.5,1\n");
    assert_is(events(), "keydown,Space|keyup,Space|action,respond");
    assert_is(kept_values("rt"), "420|520.5");
    import_as("q.json", "[{\"trial_type\":\"html-keyboard-response\",\"trial_index\":0,\"time_"
                        "elapsed\":5,\"rt\":4,\"key_press\":70}]");
    assert_is(events(), "keydown,f|keyup,f");
}
