/* The formats in which a record is a whole trace. In the JSON here, ' stands for ". */
#include "tests/support/logs.h"

static void put_json(const char *path, const char *json)
{
    put_file(path, kept(g_strdelimit(g_strdup(json), "'", '"')));
}

static const char *actions_of(const char *json)
{
    put_json("a.json", json);
    ok("actlex import a.json");
    return rows("SELECT name, role, label, value FROM timeline");
}

TEST(a_nameless_element_takes_its_ancestor_s_name)
{
    assert_is(
        actions_of(
            "{'title':'t','steps':["
            "{'type':'click','selectors':[['aria/Save','aria/[role=\\'generic\\']'],['p > b']]},"
            "{'type':'click','selectors':[['aria/Menu','aria/[role=\\'generic\\']'],['text/"
            "Home']]},"
            "{'type':'click','button':'secondary','selectors':[['#host','p > button']]}]}"),
        "click,element,Save,|click,generic,Home,|rightclick,button,,");
}

TEST(selenium_s_keys_are_keys)
{
    assert_is(
        actions_of(
            "{'tests':[{'name':'t','commands':["
            "{'command':'sendKeys','target':'id=q','value':'a${KEY_SPACE}b${KEY_TAB}${KEY_PAGE_"
            "DOWN}${name}${KEY_RETURN}'},"
            "{'command':'sendKeys','target':'id=pin','value':'${KEY_NUMPAD4}${KEY_N8}${KEY_BKSP}'},"
            "{'command':'select','target':'id=s','value':'a=b'}]}]}"),
        "type,textbox,q,a b|press,key,Tab,|press,key,PageDown,|type,textbox,q,${name}|"
        "enter,textbox,q,|type,textbox,pin,|press,key,Backspace,|select,combobox,s,a=b");
}

TEST(motif_s_numbers_are_roles)
{
    assert_is(actions_of("{'trace_id':'t','screen_w':1080,'screen_h':1920,'actions':['click','"
                         "click','click','click'],"
                         "'obj_desc_str':['a','b','c','d'],'ui_types':[1,14,0,99]}"),
              "click,Button,a,|click,VideoView,b,|click,element,c,|click,element,d,");
    assert_is(rows("SELECT screen_width FROM sessions"), "1080");
}

#define TRACE(id, members)                                                                         \
    "{'annotation_id':'" id "','confirmed_task':'Log in'," members                                 \
    ",'action_reprs':['[textbox] f1 -> TYPE: hunter2']}\n"

TEST(other_members_are_attributes_without_secrets)
{
    put_json("a.jsonl",
             TRACE("t1", "'outcome':'success','seconds':21.5,'password':'hunter2','note':'used "
                         "hunter2','answer':'Zanzibar','tags':['x'],'gone':null"));
    ok("actlex import a.jsonl && ! grep -q hunter2 actlex.db");
    assert_is(rows("SELECT key, value FROM attributes ORDER BY key"),
              "answer,Zanzibar|note,used •••|outcome,success|seconds,21.5");
    assert_lacks(ok("actlex summarise --list"), "Zanzibar");
    ok("actlex report a.md --by words && actlex export a.csv sql 'SELECT * FROM attributes' && ! "
       "grep Zanzibar a.md a.csv");
}

TEST(map_chooses_a_trace_s_members)
{
    put_json("a.jsonl", TRACE("t1", "'participant':'ann','worker':'w1'")
                            TRACE("t2", "'participant':'bob','worker':'w2'"));
    assert_fails(1, "actlex import a.jsonl --participant kim", "--map participant=");
    ok("actlex import a.jsonl --participant kim --map participant=");
    assert_is(rows("SELECT participant, session FROM sessions"), "kim,t1|kim,t2");
    ok("rm actlex.db; actlex import a.jsonl --map participant=worker");
    assert_is(rows("SELECT participant, (SELECT count(*) FROM attributes) FROM sessions"),
              "w1,0|w2,0");
    assert_fails(1, "actlex import a.jsonl --map task=goal", "no text or number \"goal\"");
}

/* A page with one candidate, `depth` elements deep. */
static void import_deep_page(int depth, bool well_formed)
{
    GString *page = g_string_new(NULL);
    for (int i = 0; i < depth; i++)
        g_string_append(page, "<div>");
    g_string_append(page, "<a backend_node_id=\\'1\\'>Deep</a>");
    for (int i = 0; well_formed && i < depth; i++)
        g_string_append(page, "</div>");
    put_json("a.json", format("{'annotation_id':'t','action_reprs':['[link] Deep -> "
                              "CLICK'],'actions':[{'cleaned_html':'%s',"
                              "'pos_candidates':[{'backend_node_id':'1'}],'neg_candidates':[{'"
                              "backend_node_id':'2'}]}]}",
                              kept(g_string_free(page, false))));
    ok("rm -f actlex.db; actlex import a.json");
}

TEST(candidates_are_read_as_deep_as_a_browser_nests_them)
{
    for (int well_formed = 0; well_formed < 2; well_formed++) {
        import_deep_page(600, well_formed);
        assert_is(rows("SELECT chosen FROM pages"), "1");
        import_deep_page(100000, well_formed);
        assert_has(said(), "candidates were not stored");
    }
}
