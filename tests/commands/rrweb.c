/* rrweb's recordings: real ones (see tests/reference/rrweb/record.py), and made-up ones for what a
 * single browser does not show. In the made-up JSON, ' stands for ". */
#include "tests/support/logs.h"

#include <zlib.h>

#define RECORDED SOURCE_FOLDER "/tests/reference/rrweb/"

#define NODE(id, tag, attributes, children)                                                        \
    "{'type':2,'id':" #id ",'tagName':'" tag "','attributes':{" attributes                         \
    "},'childNodes':[" children "]}"
#define TEXT(id, text) "{'type':3,'id':" #id ",'textContent':'" text "'}"
#define BUTTON(text) NODE(2, "button", "", TEXT(3, text))
#define DOCUMENT(id, nodes) "{'type':0,'id':" #id ",'childNodes':[" nodes "]}"
#define EVENT(type, ms, data) "{'type':" #type ",'timestamp':" #ms ",'data':{" data "}}"
#define META(ms, path) EVENT(4, ms, "'href':'https://a.test/" path "','width':800,'height':600")
#define PAGE(ms, path, nodes) META(ms, path) "," EVENT(2, ms, "'node':" DOCUMENT(1, nodes))
#define POINTER(ms, type, id) EVENT(3, ms, "'source':2,'type':" #type ",'id':" #id ",'x':10,'y':20")
#define CLICK(ms, id) POINTER(ms, 2, id)
#define FOCUS(ms, id) EVENT(3, ms, "'source':2,'type':5,'id':" #id)
#define INPUT(ms, id, text) EVENT(3, ms, "'source':5,'id':" #id ",'text':'" text "'")
#define ADDS(ms, adds) EVENT(3, ms, "'source':0,'adds':[" adds "]")
#define ADD(parent, next, node) "{'parentId':" #parent ",'nextId':" #next ",'node':" node "}"

static const char *quoted(const char *json)
{
    return kept(g_strdelimit(g_strdup(json), "'", '"'));
}

static void import_afresh(const char *json, const char *options)
{
    put_file("a.json", quoted(json));
    ok("rm -f actlex.db; actlex import a.json %s", options);
}

static const char *actions(void)
{
    return rows("SELECT name, label, value FROM timeline WHERE kind = 'action'");
}

static const char *actions_of(const char *json)
{
    import_afresh(json, "");
    return actions();
}

/* The text compressed, as a JSON string of one character a byte. */
static const char *packed(const char *json, int window_bits)
{
    unsigned char bytes[4096];
    z_stream stream = {.next_in = (unsigned char *)quoted(json),
                       .avail_in = (unsigned)strlen(json),
                       .next_out = bytes,
                       .avail_out = sizeof bytes};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
    g_assert_cmpint(deflate(&stream, Z_FINISH), ==, Z_STREAM_END);
    GString *text = g_string_new("'");
    for (size_t i = 0; i < stream.total_out; i++)
        g_string_append_printf(text, "\\u%04x", bytes[i]);
    deflateEnd(&stream);
    return kept(g_string_free(g_string_append_c(text, '\''), false));
}

#define ZLIB(json) packed(json, MAX_WBITS)
#define GZIP(json) packed(json, MAX_WBITS + 16)

TEST(labels_are_the_names_that_the_browser_computes)
{
    const char *names = ok("paste -s -d '|' '" RECORDED "names.txt'");
    for (int version = 1; version <= 2; version++) {
        ok("rm -f actlex.db; actlex import '" RECORDED "v%d-names.json'", version);
        assert_is(rows("SELECT label FROM timeline WHERE name = 'click'"), names);
    }
}

TEST(a_real_recording_gives_what_the_person_did)
{
    for (int version = 1; version <= 2; version++) {
        ok("rm -f actlex.db; actlex import '" RECORDED "v%d-journey.json'", version);
        assert_is(rows("SELECT name, role, label, value FROM timeline WHERE kind IN ('action', "
                       "'scroll') AND (name <> 'type' OR value NOT NULL)"),
                  "open,page,127.0.0.1/journey.html,|type,textbox,Query,t|type,textbox,Query,te|"
                  "click,checkbox,Newsletter,|select,combobox,Country,Norway|"
                  "click,textbox,Note,|type,textbox,Note,h|type,textbox,Note,hi|"
                  "click,textbox,From,|type,textbox,From,A|type,textbox,To,B|"
                  "click,button,Show,|click,textbox,Word,|click,textbox,f2,|"
                  "click,button,Fill,|click,button,Upload,|click,button,Like,|"
                  "down,,,|click,button,Pay,|up,,,|"
                  "open,page,127.0.0.1/journey.html,|click,button,Like,|click,button,Like,");
        assert_is(rows("SELECT x, y FROM timeline WHERE label = 'Pay'"), "630,320");
        assert_is(rows("SELECT x IS NULL FROM timeline WHERE label = 'Like'"), "0|0|1");
        assert_is(rows("SELECT sum(kind = 'mousedown'), sum(kind = 'mouseup') FROM timeline"),
                  "11,11");
        ok("! grep -q -e hunter2 -e sesame -e 'by script' actlex.db");
    }
}

TEST(each_tab_has_its_page_and_batches_are_sorted)
{
    assert_is(
        actions_of("{'window_id':'a','data':[" PAGE(
            1, "a",
            BUTTON("First")) "]}\n"
                             "{'window_id':'b','data':[" PAGE(
                                 2, "b",
                                 BUTTON("Other")) "]}\n"
                                                  "{'window_id':'a','data':[" CLICK(3, 2) "," CLICK(
                                                      9000,
                                                      2) "]}\n"
                                                         "{'window_id':'a','data':[" PAGE(
                                                             5000, "c",
                                                             BUTTON(
                                                                 "Late")) "]}\n"
                                                                          "{'window_id':'a','data':"
                                                                          "[" CLICK(3, 2) "," CLICK(
                                                                              9000, 2) "]}\n"),
        "open,a.test/a,|open,a.test/b,|click,First,|open,a.test/c,|click,Late,");
    ok("actlex import a.json --dry-run");
    assert_has(said(), "repeated records (2)");
}

TEST(a_node_may_be_added_before_its_next_sibling)
{
    assert_is(actions_of("[" PAGE(1, "", NODE(2, "button", "", "")) "," ADDS(
                  2, ADD(2, 4, TEXT(3, "one ")) "," ADD(2, 5, TEXT(4, "two ")) "," ADD(
                         2, null, TEXT(5, "three"))) "," CLICK(3, 2) "]"),
              "open,a.test,|click,one two three,");
}

TEST(a_load_is_told_from_a_checkout)
{
    assert_is(actions_of("[" PAGE(1, "", BUTTON("Go")) "," PAGE(2, "", BUTTON("Go")) "]"),
              "open,a.test,");
    assert_is(actions_of("[" PAGE(1, "", BUTTON("Go")) "," EVENT(1, 2, "") "," PAGE(
                  2, "", BUTTON("Go")) "]"),
              "open,a.test,|open,a.test,");
    assert_is(actions_of("[" PAGE(1, "?q=1", BUTTON("One")) "," PAGE(2, "?q=2", BUTTON("Two")) "]"),
              "open,a.test,|open,a.test,");
}

#define FRAMED(style)                                                                              \
    "[" PAGE(1, "", NODE(2, "iframe", "'style':'" style "'", "")) "," ADDS(                        \
        2, ADD(2, null, DOCUMENT(3, NODE(4, "a", "", "")))) "," CLICK(3, 4) "]"

TEST(a_position_in_a_frame_is_right_or_absent)
{
    const char *position = "SELECT x, y FROM timeline WHERE name = 'click'";
    import_afresh(FRAMED("position:fixed;left:100px;top:0;border:5px solid"), "");
    assert_is(rows(position), "115,25");
    import_afresh(FRAMED("width:100vw;height:100vh"), "");
    assert_is(rows(position), "10,20");
    import_afresh(FRAMED("position:absolute;left:10%;top:0"), "");
    assert_has(said(), "does not say where the frame lies");
    assert_is(rows(position), ",");
}

#define TWO_MOVES(ms)                                                                              \
    EVENT(3, ms,                                                                                   \
          "'source':6,'positions':[{'id':4,'x':1,'y':1,'timeOffset':-60},{'id':4,'x':2,'y':1,'"    \
          "timeOffset':0}]")

TEST(a_frame_that_is_observed_twice_counts_once)
{
    import_afresh(
        "[" PAGE(1, "", NODE(2, "iframe", "'style':'position:fixed;inset:0;border:0'", "")) "," ADDS(
            2,
            ADD(2, null,
                DOCUMENT(
                    3,
                    NODE(
                        4, "a", "",
                        "")))) "," TWO_MOVES(100) "," TWO_MOVES(101) "," CLICK(200,
                                                                               4) "," CLICK(201,
                                                                                            4) "," CLICK(400,
                                                                                                         4) "]",
        "");
    assert_is(rows("SELECT x FROM timeline WHERE x NOT NULL"), "1|2|10|10");
}

#define FIELDS NODE(2, "input", "'name':'city'", "") "," NODE(3, "input", "'name':'total'", "")

TEST(values_from_scripts_are_not_typing)
{
    assert_is(actions_of("[" PAGE(1, "", FIELDS) "," INPUT(2, 3, "0.00") "," INPUT(
                  2, -1, "x") "," FOCUS(3, 2) "," INPUT(4, 2, "Oslo") "," INPUT(5, 3, "9.50") "]"),
              "open,a.test,|type,city,Oslo");
    assert_is(actions_of("[" PAGE(1, "", FIELDS) "," INPUT(2, 2, "O") "," INPUT(
                  3, 2, "Os") "," FOCUS(4, 3) "]"),
              "open,a.test,|type,city,O|type,city,Os");
}

TEST(an_editor_for_a_secret_keeps_no_text)
{
    assert_is(
        actions_of("[" PAGE(1, "", NODE(2, "div", "'contenteditable':'','id':'otp'", "")) "," FOCUS(
            2, 2) "," ADDS(3, ADD(2, null, TEXT(3, "sesame"))) "," CLICK(4, 3) "]"),
        "open,a.test,|type,otp,|click,otp,");
    ok("! grep -q sesame actlex.db");
}

TEST(nodes_that_form_a_cycle_do_no_harm)
{
    assert_is(actions_of("[" PAGE(1, "", "") "," ADDS(
                  2, ADD(3, 3, NODE(2, "label", "", "")) "," ADD(
                         2, 2, NODE(3, "slot", "", ""))) "," CLICK(3, 3) "," PAGE(4, "", "") "]"),
              "open,a.test,|click,,");
}

#define VISIT PAGE(1, "", BUTTON("Go")) "," CLICK(2, 2)
#define VISITED "open,a.test,|click,Go,"
#define SNAPSHOTS(person, session, events)                                                         \
    "{'event':'$snapshot','properties':{'$snapshot_data':[" events "],'$session_id':'" session     \
    "','$window_id':'w','distinct_id':'" person "'},'timestamp':'2024-05-01T10:00:00Z'}\n"

TEST(posthog_names_people_and_sessions)
{
    const char *sessions = "SELECT participant, session, actions FROM sessions";
    assert_is(actions_of("{'version':'2023-04-28','data':{'snapshots':[" VISIT
                         "],'id':'r1','person':{'id':7,'distinct_ids':['ann']}}}"),
              VISITED);
    assert_is(rows(sessions), "ann,r1,2");
    assert_is(actions_of("{'data':{'snapshotsByWindowId':{'a':[" VISIT
                         "],'b':[" PAGE(1, "b", BUTTON("No")) "]}}}"),
              "open,a.test,|open,a.test/b,|click,Go,");
    const char *events = SNAPSHOTS("0190-aa", "s1", PAGE(1, "", BUTTON("Go"))) SNAPSHOTS(
        "bob", "s2",
        VISIT) "{'event':'$pageview','timestamp':'2024-05-01T10:00:00Z'}\n" SNAPSHOTS("ann", "s1",
                                                                                      CLICK(2, 2));
    import_afresh(events, "");
    assert_is(rows(sessions), "ann,s1,2|bob,s2,2");
    import_afresh(events, "--map participant= --participant kim");
    assert_is(rows(sessions), "kim,s1,2|kim,s2,2");
}

#define BATCH(members, events) "{" members "'session_id':1,'events':[" events "]}\n"

TEST(two_people_may_have_sessions_of_one_name)
{
    import_afresh(BATCH("", PAGE(1, "", BUTTON("Go"))) BATCH("'user_id':'ann',", CLICK(2, 2))
                      BATCH("'user_id':'bob',", PAGE(1, "", BUTTON("No")) "," CLICK(2, 2)),
                  "");
    assert_is(rows("SELECT participant, session, label FROM timeline WHERE name = 'click'"),
              "ann,1,Go|bob,1,No");
}

TEST(posthog_s_compressed_members_are_read)
{
    assert_is(actions_of(format("{'window_id':'w','data':[" META(
                                    1, "") ",{'type':2,'timestamp':1,'cv':'2024-10','data':%s},"
                                           "{'type':3,'timestamp':2,'cv':'2024-10','data':{'source'"
                                           ":0,'texts':%s,'adds':%s}}," CLICK(3, 2) "]}",
                                GZIP("{'node':" DOCUMENT(1, BUTTON("No")) "}"),
                                GZIP("[{'id':3,'value':'Go'}]"), GZIP("[]"))),
              VISITED);
}

TEST(packed_events_are_read)
{
    const char *events =
        format("%s,%s,%s", ZLIB(META(1, "")),
               ZLIB(EVENT(2, 1, "'node':" DOCUMENT(1, BUTTON("Go")))), ZLIB(CLICK(2, 2)));
    assert_is(actions_of(format("{'events':[%s]}", events)), VISITED);
    put_file("b.json", quoted(format("{'events':[%s,\n'x\\u009cabc']}", events)));
    assert_fails(1, "actlex import b.json", "b.json:2: the packed event is damaged");
    import_afresh(format("[%s]", events), "");
    assert_is(actions(), VISITED);
}

TEST(sentry_s_segments_and_posthog_s_blobs_are_read)
{
    assert_is(actions_of("{'segment_id':0}\n[" EVENT(5, 0.5, "'tag':'options'") "," VISIT "]"),
              VISITED);
    import_afresh("[[],[" PAGE(1, "", BUTTON("Go")) "],[" CLICK(2, 2) "]]", "");
    assert_is(actions(), VISITED);
    import_afresh("['a'," EVENT(2, 1, "'node':" DOCUMENT(1, BUTTON("Go"))) "]\n['b'," EVENT(
                      2, 2, "'node':" DOCUMENT(1, BUTTON("No"))) "]\n['a'," CLICK(3, 2) "]\n",
                  "");
    assert_is(actions(), "click,Go,");
}

TEST(a_broken_line_loses_only_its_own_events)
{
    const char *lines = "{'events':[" VISIT "]}\n{'events':[" CLICK(
        3000, 2) ",{'ty\n{'events':[" CLICK(5000, 2) ",{'type':3,'data':{}}]}\n";
    put_file("a.json", quoted(lines));
    assert_fails(1, "actlex import a.json", "a.json:2: ");
    import_afresh(lines, "--skip-bad-rows");
    assert_has(said(), "2 bad rows");
    assert_is(rows("SELECT time_ms FROM timeline"), "0|1|4999");
}

TEST(a_container_may_be_larger_than_a_record)
{
    put_file(
        "event",
        quoted(EVENT(3, 1, "'source':3,'id':1,'x':0,'y':0,'more':[0,0,0,0,0,0,0,0,0,0,0,0]") ","));
    put_file("last", quoted(CLICK(2, 2) "]}}"));
    assert_is(column(ok("{ echo '{\"data\":{\"snapshots\":['; yes \"$(cat event)\" | head -n "
                        "100000; cat last; } | actlex import - --dry-run --json"),
                     "events"),
              "100001");
}

#define LATER POINTER(9000, 1, 2)
#define CLASS_CHANGE(ms)                                                                           \
    EVENT(3, ms, "'source':0,'attributes':[{'id':2,'attributes':{'class':'on'}}]")
#define SCROLL(ms) EVENT(3, ms, "'source':3,'id':1,'x':0,'y':50")

/* The property of each click in a page with a button (2) and a field (4). */
static const char *dead_clicks(const char *events)
{
    import_afresh(
        format("[" PAGE(1, "", BUTTON("Pay") "," NODE(4, "input", "", "")) ",%s]", events), "");
    return rows("SELECT coalesce(p.value, '?') FROM timeline AS t LEFT JOIN properties AS p USING "
                "(session_id, step) WHERE t.name = 'click'");
}

TEST(a_click_is_dead_if_the_page_does_not_respond)
{
    assert_is(dead_clicks(CLICK(1000, 2) "," LATER), "1");
    assert_is(column(ok("actlex measures --json"), "dead_clicks"), "1");
    assert_is(column(ok("actlex match @dead --json"), "session"), "a");
    assert_is(dead_clicks(CLICK(1000, 2) "," CLASS_CHANGE(3400) "," LATER), "0");
    assert_is(column(ok("actlex measures --json"), "dead_clicks"), "0");
    assert_is(dead_clicks(CLICK(1000, 2) "," CLASS_CHANGE(3600) "," LATER), "1");
    assert_is(dead_clicks(CLICK(1000, 2) "," SCROLL(1050) "," LATER), "0");
    assert_is(dead_clicks(CLICK(1000, 2) "," SCROLL(1500) "," LATER), "1");
    assert_is(dead_clicks(CLICK(1000, 2) "," PAGE(2000, "next", "")), "0");
    assert_is(dead_clicks(CLICK(1000, 4) "," LATER), "0");
}

TEST(a_repeated_click_and_one_near_the_end_are_not_judged)
{
    assert_is(dead_clicks(CLICK(1000, 2) "," CLICK(1300, 2) "," CLICK(1600, 2) "," LATER), "1|?|?");
    assert_is(column(ok("actlex measures --json"), "rage_clicks"), "1");
    assert_is(dead_clicks(CLICK(7000, 2) "," LATER), "?");
    assert_is(column(ok("actlex measures --json"), "dead_clicks"), "null");
}
