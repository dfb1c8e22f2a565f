/* What a table can come in: workbooks, archives, pandas' JSON, and XES. */
#include "tests/support/logs.h"

#define SEEDS SOURCE_FOLDER "/tests/fuzz/seeds/logs/"
#define KEYS "SELECT participant, time_ms, kind, name FROM timeline"

static void assert_keys(const char *path, const char *text)
{
    put_file(path, text);
    ok("rm -f actlex.db && actlex import %s --time-unit ms", path);
    assert_is(rows(KEYS), "u,0,keydown,a|u,80,keyup,a");
}

TEST(every_orient_of_pandas_gives_the_same_events)
{
#define FIRST "{\"user\":\"u\",\"t\":0,\"event\":\"keydown\",\"key\":\"a\"}"
#define SECOND "{\"user\":\"u\",\"t\":80,\"event\":\"keyup\",\"key\":\"a\"}"
    assert_keys("columns.json",
                "{\"user\":{\"0\":\"u\",\"1\":\"u\"},\"t\":{\"0\":0,\"1\":80},\"event\":{\"0\":"
                "\"keydown\",\"1\":\"keyup\"},\"key\":{\"0\":\"a\",\"1\":\"a\"}}");
    assert_keys("lists.json", "{\"user\":[\"u\",\"u\"],\"t\":[0,80],\"event\":[\"keydown\","
                              "\"keyup\"],\"key\":[\"a\",\"a\"]}");
    assert_keys("split.json", "{\"columns\":[\"user\",\"t\",\"event\",\"key\"],\"index\":[0,1],"
                              "\"data\":[[\"u\",0,\"keydown\",\"a\"],[\"u\",80,\"keyup\",\"a\"]]}");
    assert_keys("index.json", "{\"0\":" FIRST ",\"1\":" SECOND "}");
    assert_keys(
        "table.json",
        "{\"schema\":{\"fields\":[{\"name\":\"t\"}],\"pandas_version\":\"1\"},\"data\":[" FIRST
        "," SECOND "]}");
    assert_is(rows("SELECT key FROM attributes"), "");
}

TEST(events_in_nested_lists_share_the_values_around_them)
{
    assert_keys("n.json",
                "{\"user\":\"u\",\"blocks\":[{\"trial\":0,\"log\":[]},{\"trial\":1,\"log\":[{\"t\":"
                "0,\"type\":\"keydown\",\"key\":\"a\"},"
                "{\"t\":80,\"type\":\"keyup\",\"key\":\"a\",\"touches\":[{\"id\":1}]}]}]}");
    assert_is(rows("SELECT session FROM sessions"), "u-1");
}

TEST(spaces_separate_cells_only_where_nothing_else_does)
{
    assert_keys("s.txt",
                "user   time event   key\n# a remark\n  u 0  keydown a\n\"u\"  80 keyup \"a\" \n");
    assert_keys("t.csv", "key event time\nuser,time,event,key\nu,0,keydown,a\nu,80,keyup,a\n");
}

TEST(a_workbook_has_shared_strings_dates_and_gaps)
{
    ok("mkdir d && cp '" SEEDS "book.xlsx' d && tar czf d.tgz d");
    for (const char *const *path = (const char *const[]){"d", "d.tgz", "- <d/book.xlsx", NULL};
         *path; path++) {
        ok("rm -f actlex.db && actlex import %s", *path);
        assert_is(rows("SELECT participant, start_us FROM sessions"), "Zoë,1709287200250000");
        assert_is(rows("SELECT time_ms, name, label, value FROM timeline"),
                  "0,click,\"Say \"\"hi\"\", Bo\",|1500,type,Price,0.3|50399750,close,,");
    }
    ok("head -c 900 d/book.xlsx >broken.xlsx");
    assert_fails(1, "actlex import broken.xlsx", "broken.xlsx");
}

TEST(databases_are_named_with_a_command_that_converts_them)
{
    import_text("a.csv", "action\nopen\n");
    assert_fails(1, "cp actlex.db log.db && actlex import log.db", "sqlite3 -csv -header log.db");
    assert_fails(1, "printf 'PAR1\\025\\000' >t.parquet && actlex import t.parquet",
                 "read_parquet");
}

TEST(gzip_is_verified_inside_an_archive_and_may_have_several_members)
{
    ok("printf 'user,action\\nu,open\\n' | gzip >a.csv.gz && printf 'u,close\\n' | gzip >>a.csv.gz "
       "&& actlex import a.csv.gz");
    assert_is(rows("SELECT name FROM timeline"), "open|close");
    ok("(head -c -8 a.csv.gz && printf 'XXXX\\010\\000\\000\\000') >b.csv.gz && tar cf b.tar "
       "b.csv.gz");
    assert_fails(1, "actlex import b.tar", "the gzip file is damaged");
}

TEST(names_in_a_zip_file_may_be_in_code_page_437)
{
    ok("actlex import '" SEEDS "cp437.zip'");
    assert_is(rows("SELECT participant FROM sessions"), "Jörg|Jürg");
}

#define XES_KEY(key, value) "<string key=\"" key "\" value=\"" value "\"/>"
#define XES_EVENT(name, transition, resource)                                                      \
    "<event>" XES_KEY("action", "other") XES_KEY("concept:name", name)                             \
        XES_KEY("lifecycle:transition", transition) XES_KEY("org:resource", resource) "</event>"

TEST(xes_has_its_declared_encoding_and_its_standard_keys_win)
{
    import_text("l.xes", "<?xml version=\"1.0\" encoding=\"windows-1252\"?><log><trace>" XES_KEY(
                             "concept:name", "c") XES_KEY("value", "900")
                             XES_EVENT("Pay \x80", "complete", "ada")
                                 XES_EVENT("File", "complete", "bo") "</trace></log>");
    assert_is(rows("SELECT participant, name, value FROM timeline"), "ada,Pay €,|ada,File,");
    assert_is(rows("SELECT value FROM attributes WHERE key = 'value'"), "900");
    assert_is(rows("SELECT value FROM properties WHERE key = 'org:resource'"), "ada|bo");
}

TEST(an_xes_activity_that_never_completes_is_still_an_action)
{
    import_text("l.xes",
                "<log><trace>" XES_EVENT("Scan", "start", "ada") XES_EVENT("Scan", "complete", "bo")
                    XES_EVENT("Wait", "start", "ada") "</trace></log>");
    assert_is(rows("SELECT participant, name FROM timeline"), "bo,Scan|bo,Wait");
}
