/* Exports of product analytics: who did what in which session, and what else is kept. */
#include "tests/support/logs.h"

static const char *import_as(const char *path, const char *text)
{
    put_file(path, text);
    return column(ok("rm -f actlex.db && actlex import %s --json", path), "format");
}

/* "PARTICIPANT,ACTIONS" of each session, in order of time. */
static const char *sessions(void)
{
    return rows(
        "SELECT participant, (SELECT group_concat(name, '>') FROM timeline WHERE session_id "
        "= s.id) FROM sessions s ORDER BY start_us, participant");
}

static const char *kept_values(const char *key)
{
    return rows(format("SELECT value FROM properties WHERE key = '%s' UNION ALL SELECT value FROM "
                       "attributes WHERE key = '%s'",
                       key, key));
}

static const char *labels(void)
{
    return rows("SELECT label FROM timeline WHERE label NOT NULL");
}

#define GA4(second, name, who, more)                                                               \
    "{\"event_timestamp\":\"170000000" second "000000\",\"event_name\":\"" name "\"," who          \
    ",\"event_params\":[" more "{\"key\":\"ga_session_id\",\"value\":{\"string_value\":null,"      \
    "\"int_value\":\"1700000000\"}}]}\n"

TEST(ga4_keeps_devices_apart_and_a_login_together)
{
    assert_is(import_as("e.jsonl",
                        GA4("0", "page_view", "\"user_id\":null,\"user_pseudo_id\":\"1.1\"",
                            "{\"key\":\"page_location\",\"value\":{\"string_value\":\"https://"
                            "a.test/x?t=sesame\"}},")
                            GA4("1", "click", "\"user_pseudo_id\":\"2.2\"", "")
                                GA4("2", "purchase",
                                    "\"user_id\":\"kim\",\"user_pseudo_id\":\"1.1\",\"items\":[{"
                                    "\"price\":4},{\"price\":5}]",
                                    "{\"key\":\"value\",\"value\":{\"double_value\":9.5}},")),
              "ga4");
    assert_is(sessions(), "kim,page_view>purchase|2.2,click");
    assert_is(kept_values("value"), "9.5");
    assert_is(kept_values("items.price"), "\"4, 5\"");
    assert_has(kept_values("page"), "a.test/x");
    ok("! grep -q sesame actlex.db");
}

TEST(ga4_without_a_session_is_cut_at_pauses_and_unnested_is_refused)
{
    import_as("e.csv", "event_timestamp,event_name,user_pseudo_id,ga_session_id\n"
                       "1700000000000000,a,1.1,\n1700000060000000,b,1.1,\n1700009000000000,c,1.1,\n"
                       "1700010000000000,d,1.1,17.0\n1700010001000000,e,1.1,17\n");
    assert_is(sessions(), "1.1,a>b|1.1,c|1.1,d>e");
    put_file("u.csv", "event_timestamp,event_name,user_pseudo_id,event_params.key\n1,a,1.1,k\n");
    assert_fails(1, "actlex import u.csv", "a row for each parameter");
}

TEST(amplitude_has_no_session_at_minus_one)
{
    assert_is(
        import_as(
            "e.csv",
            "user_id,device_id,session_id,event_time,event_type,ip_address,event_properties\n"
            ",d1,17,2024-01-01 10:00:00,Open App,10.1.2.3,{}\n"
            "kim,d1,17,2024-01-01 10:00:05,Add to Cart,10.1.2.3,\"{\"\"price\"\":3}\"\n"
            ",d2,17,2024-01-01 10:00:06,tap,,\"{\"\"[Amplitude] Element Text\"\":\"\"Go\"\"}\"\n"
            "lee,d3,-1,2024-01-01 11:00:00,Push,,\nlee,d3,-1,2024-01-01 13:00:00,Push,,\n"),
        "amplitude");
    assert_is(sessions(), "kim,Open App>Add to Cart|d2,tap|lee,Push|lee,Push");
    assert_is(kept_values("price"), "3");
    assert_is(labels(), "Go");
    ok("! grep -q -F 10.1.2.3 actlex.db");
}

TEST(mixpanel_ties_a_device_to_its_user)
{
    assert_is(
        import_as(
            "e.jsonl",
            "{\"event\":\"Search\",\"properties\":{\"time\":1700000000,\"distinct_id\":\"$device:"
            "d1\",\"$device_id\":\"d1\"}}\n"
            "{\"event\":\"Search\",\"properties\":{\"time\":1700000001,\"distinct_id\":\"lee\"}}\n"
            "{\"event\":\"Sign "
            "In\",\"properties\":{\"time\":1700000009,\"distinct_id\":\"kim\",\"$device_id\":"
            "\"d1\",\"type\":\"keydown\"}}\n"
            "{\"event\":\"Pay\",\"properties\":{\"time\":1700000010,\"distinct_id\":\"kim\"}}\n"
            "{\"event\":\"Search\",\"properties\":{\"time\":1700001802,\"distinct_id\":\"lee\"}}"
            "\n"),
        "mixpanel");
    assert_has(said(), "30 idle minutes");
    assert_is(sessions(), "kim,Search>Sign In>Pay|lee,Search|lee,Search");
    assert_is(kept_values("type"), "keydown");
    assert_is(import_as("e.csv", "Event Name,Time,Distinct ID\nA,1700000000,u\nB,1700000001,v\n"),
              "mixpanel");
    assert_is(sessions(), "u,A|v,B");
}

TEST(posthog_reads_alike_from_json_a_json_cell_and_columns)
{
    static const char *const files[][2] = {
        {"e.json", "{\"next\":null,\"results\":[{\"event\":\"$pageview\",\"distinct_id\":\"d1\","
                   "\"timestamp\":\"2024-01-01T10:00:00Z\",\"properties\":{\"$session_id\":\"s\"}},"
                   "{\"event\":\"$identify\",\"distinct_id\":\"kim\",\"timestamp\":\"2024-01-01T10:"
                   "00:01Z\",\"properties\":{\"$session_id\":\"s\"}},"
                   "{\"event\":\"$autocapture\",\"distinct_id\":\"kim\",\"timestamp\":\"2024-01-"
                   "01T10:00:02Z\",\"properties\":\"{\\\"$session_id\\\":\\\"s\\\",\\\"$el_"
                   "text\\\":\\\"Pay\\\",\\\"$browser\\\":\\\"Lynx\\\"}\"}]}"},
        {"e.csv", "event,distinct_id,timestamp,properties\n"
                  "$pageview,d1,2024-01-01T10:00:00Z,\"{\"\"$session_id\"\":\"\"s\"\"}\"\n"
                  "$identify,kim,2024-01-01T10:00:01Z,\"{\"\"$session_id\"\":\"\"s\"\"}\"\n"
                  "$autocapture,kim,2024-01-01T10:00:02Z,\"{\"\"$session_id\"\":\"\"s\"\",\"\"$el_"
                  "text\"\":\"\"Pay\"\",\"\"$browser\"\":\"\"Lynx\"\"}\"\n"},
        {"f.csv", "event,distinct_id,timestamp,properties.$session_id,properties.$el_text,"
                  "properties.$browser\n"
                  "$pageview,d1,2024-01-01T10:00:00Z,s,,\n$identify,kim,2024-01-01T10:00:01Z,s,,\n"
                  "$autocapture,kim,2024-01-01T10:00:02Z,s,Pay,Lynx\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        assert_is(import_as(files[i][0], files[i][1]), "posthog");
        assert_is(sessions(), "kim,$pageview>$identify>$autocapture");
        assert_is(labels(), "Pay");
        assert_is(kept_values("browser"), "Lynx");
    }
    put_file("bad.csv",
             "event,distinct_id,timestamp,properties\na,u,2024-01-01T10:00:00Z,{'k': 1}\n");
    assert_fails(1, "actlex import bad.csv", "in column \"properties\" is not JSON");
}

TEST(segment_names_calls_by_event_or_type_and_leaves_out_traits)
{
    assert_is(
        import_as(
            "e.jsonl",
            "{\"type\":\"page\",\"anonymousId\":\"a\",\"userId\":null,\"timestamp\":\"2024-01-"
            "01T10:00:00Z\",\"properties\":{\"search\":\"?t=sesame\"}}\n"
            "{\"type\":\"identify\",\"anonymousId\":\"a\",\"userId\":\"kim\",\"timestamp\":\"2024-"
            "01-01T10:00:01Z\",\"traits\":{\"email\":\"sesame@a.test\"}}\n"
            "{\"type\":\"track\",\"event\":\"Order "
            "Completed\",\"userId\":\"kim\",\"timestamp\":\"2024-01-01T10:00:02Z\",\"properties\":{"
            "\"revenue\":8}}\n"
            "{\"type\":\"page\",\"anonymousId\":\"b\",\"timestamp\":\"2024-01-01T10:00:03Z\"}\n"),
        "segment");
    assert_is(sessions(), "kim,page>identify>Order Completed|b,page");
    assert_is(kept_values("revenue"), "8");
    ok("! grep -q sesame actlex.db");
}

TEST(snowplow_with_a_header_names_structured_events_by_their_action)
{
    assert_is(import_as("e.csv", "collector_tstamp,event,event_name,user_id,domain_userid,domain_"
                                 "sessionid,se_action,se_value,page_urlquery\n"
                                 "2024-01-01 10:00:00,page_view,page_view,,d,s,,,t=sesame\n"
                                 "2024-01-01 10:00:01,struct,event,kim,d,s,Add To Basket,2,\n"),
              "snowplow");
    assert_is(sessions(), "kim,page_view>Add To Basket");
    assert_is(kept_values("value"), "2");
    ok("! grep -q sesame actlex.db");
}

TEST(a_property_can_be_mapped_by_its_plain_name)
{
    put_file("e.jsonl", "{\"event\":\"A\",\"properties\":{\"time\":1700000000,\"distinct_id\":"
                        "\"u\",\"arm\":\"b\"}}\n");
    ok("actlex import e.jsonl --map task=arm");
    assert_is(rows("SELECT task FROM sessions"), "b");
}
