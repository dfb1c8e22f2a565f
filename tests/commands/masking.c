/* Nothing typed leaves by default, and secrets are not stored: unique values are planted in every
 * format, and every output and the workspace are searched for them. */
#include "tests/support/logs.h"

/* Every planted word starts with one of these, so one search finds any of them. */
#define TYPED "zq"
#define SECRET "xk"
#define CARD "4539148803436467"
#define SPACED_CARD "4539 1488 0343 6467"

/* Each "@" becomes a new typed word, and each "$" a new secret. "^" and "~" repeat the last of
 * those,
 * "^" in capitals. "'" becomes a double quote. */
static void plant(GRand *random, const char *path, const char *template)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *words[2] = {"", ""};
    for (const char *at = template; *at; at++) {
        bool is_secret = *at == '$' || *at == '~';
        if (*at == '@' || *at == '$') {
            GString *word = g_string_new(is_secret ? SECRET : TYPED);
            for (int length = g_rand_int_range(random, 4, 9); length > 0; length--)
                g_string_append_c(word, (char)g_rand_int_range(random, 'a', 'x'));
            words[is_secret] = kept(g_string_free(word, false));
        }
        if (strchr("@$~", *at))
            g_string_append(text, words[is_secret]);
        else if (*at == '^')
            g_string_append(text, kept(g_ascii_strup(words[0], -1)));
        else
            g_string_append_c(text, *at == '\'' ? '"' : *at);
    }
    put_file(path, text->str);
}

#define NODE(id, tag, attributes, children)                                                        \
    "{'type':2,'id':" #id ",'tagName':'" tag "','attributes':{" attributes                         \
    "},'childNodes':[" children "]}"
#define TEXT(id, text) "{'type':3,'id':" #id ",'textContent':'" text "'}"
#define RECORD(data) ",{'type':3,'timestamp':1700000001000,'data':{" data "}}"
#define ENTRY(id, text)                                                                            \
    RECORD("'source':2,'type':5,'id':" #id) RECORD("'source':5,'id':" #id ",'text':'" text "'")

static void plant_rrweb(GRand *random)
{
    static const char *const nodes[] = {
        NODE(3, "input", "'placeholder':'Navn'", ""),
        NODE(4, "label", "",
             TEXT(5, "Koodi") "," NODE(6, "input", "'autocomplete':'one-time-code'", "")),
        NODE(7, "label", "", TEXT(8, "PIN") "," NODE(9, "input", "'placeholder':'0000'", "")),
        NODE(10, "span", "'id':'n'", TEXT(11, "Hasło")),
        NODE(12, "input", "'aria-labelledby':'n'", ""),
        NODE(13, "input", "'type':'hidden','name':'state'", ""),
        NODE(14, "input", "'id':'f'", ""),
        NODE(15, "div", "'contenteditable':''", NODE(16, "p", "", TEXT(17, "$"))),
        NULL};
    static const char *const records[] = {RECORD("'source':5,'id':13,'text':'$'"),
                                          ENTRY(3, "@"),
                                          ENTRY(6, "$"),
                                          ENTRY(9, "$"),
                                          ENTRY(12, "$"),
                                          ENTRY(14, "4539148803"),
                                          ENTRY(14, CARD),
                                          RECORD("'source':2,'type':2,'id':16,'x':1,'y':2"),
                                          NULL};
    plant(
        random, "logs/rr.json",
        format(
            "[{'type':4,'timestamp':1700000000000,'data':{'href':'https://a.test/?t=$#/cart?k=$'}},"
            "{'type':2,'timestamp':1700000000001,'data':{'node':{'type':0,'id':1,'childNodes':[%s]}"
            "}}%s]",
            kept(g_strjoinv(",", (char **)nodes)), kept(g_strjoinv("", (char **)records))));
}

static void plant_logs(GRand *random)
{
    const char *table =
        "participant,session,task,time_ms,action,role,label,value,intention,note,referrer\n";
    for (int i = 0; i < 2; i++)
        table =
            format("%sp%d,s%d,A,0,type,textbox,Nom,@ @,Book for ^,@ said @,https://r.test/?s=$\n",
                   table, i, i);
    plant(random, "logs/notes.csv", table);
    plant(random, "logs/ui.csv",
          "participant,session,task,time_ms,action,role,label,value\n"
          "p2,s2,A,0,open,page,https://a.test/reset?token=$#$,\n"
          "p2,s2,A,1,navigate,page,Reset,ftp://$:$%40a.test/x?y=$ z\n"
          "p2,s2,A,2,type,textbox,名前,@\np2,s2,A,3,click,link,Hello "
          "^!,\np2,s2,A,3,click,link,Hello ^!,\n"
          "p2,s3,B,4,click,link,a.test/u/^99,\np2,s3,B,5,select,combobox,Birthplace,@\n"
          "p2,s3,B,6,type,textbox,Salasana,$\np2,s3,B,7,click,link,Your code was ~.,\n"
          "p2,s3,B,8,type,textbox,Number," SPACED_CARD "\np2,s3,B,9,click,link,Pay with " CARD ",\n"
          "p2,s3,B,10,type,textbox,Note,sk-live-$\np2,s3,B,11,grep,,,@\n");
    ok("sed -i 's/%%40/@/' logs/ui.csv");
    plant(random, "logs/events.jsonl",
          "{'user':'p3','session':'s4','event':'input','label':'Ville','value':'@'}\n"
          "{'user':'p3','session':'s4','event':'input','label':'Mot de passe','value':'$'}\n");
    plant(random, "logs/cases.xes",
          "<log><trace><string key='concept:name' value='s5'/><event><string key='concept:name' "
          "value='type'/>"
          "<string key='label' value='Ort'/><string key='value' value='@'/></event><event>"
          "<string key='concept:name' value='type'/><string key='label' value='TAN'/>"
          "<string key='value' value='$'/></event></trace></log>");
    plant(random, "logs/mind2web.json",
          "[{'annotation_id':'s6','action_reprs':['[textbox] To -> TYPE: @','[div] ^, Norway -> "
          "CLICK',"
          "'[textbox] CVC -> TYPE: $'],'confirmed_task':'Fly to ^ with ~'}]");
    plant(random, "logs/motif.json",
          "{'trace_id':'s7','actions':['type','type'],'obj_desc_str':['Contact','Enter OTP'],"
          "'input_str':['@','$'],'goal':'Call ^'}");
    plant(random, "logs/recorder.json",
          "{'title':'t','steps':[{'type':'navigate','url':'https://a.test/a;jsessionid=$'},"
          "{'type':'change','value':'@','selectors':[['aria/User']]},"
          "{'type':'change','value':'$','selectors':[['#input-2']]},"
          "{'type':'click','selectors':[['aria/Log in']]}]}");
    plant(random, "logs/project.side",
          "{'url':'https://a.test','suites':[],'tests':[{'name':'t','commands':["
          "{'command':'type','target':'id=city','value':'@'},"
          "{'command':'type','target':'name=cc-number','value':'$'}]}]}");
    plant(random, "people.csv", "participant,password,link\np0,$,https://a.test/?id=$\n");
    plant_rrweb(random);
}

/* Writes the reports, and every table that can hold a log's text, into the folder "out". */
static void share_everything(const char *options)
{
    static const char *const commands[] = {
        "sessions",
        "summarise --list",
        "vocab --modality actions",
        "frequent --modality actions",
        "goals --by words",
        "goals g1 --by words",
        "synonyms --by words --threshold 0",
        "query elements",
        "query subgoals",
        "find hello enter fly --by words",
        "find --in intentions book fly call --by words",
        "sql SELECT * FROM timeline",
        "sql SELECT * FROM sessions",
        "sql SELECT * FROM attributes",
        "sql SELECT * FROM search",
        "sql SELECT substr(value, 1, 4), label || value FROM timeline",
        "sql SELECT group_concat(value, char()) FROM events",
        "sql SELECT role FROM events UNION SELECT substr(value, 1, 3) FROM events"};
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(script,
                    "report out/r.md --find hello --by words %s\nreport out/r.html --by words %s\n",
                    options, options);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(script, "export out/%zu.json '%s' %s\n", i, commands[i], options);
    g_auto(GStrv) sessions = g_strsplit(rows("SELECT session FROM sessions"), "|", -1);
    for (char **name = sessions; *name; name++)
        for (int table = 1; table <= 3; table++)
            g_string_append_printf(script,
                                   "export out/%s-%d.md 'show %s' --table %d %s\n"
                                   "export out/%s-%d.csv 'show %s' --table %d %s\n",
                                   *name, table, *name, table, options, *name, table, *name, table,
                                   options);
    put_file("share.actlex", script->str);
    ok("rm -rf out && mkdir out && actlex run share.actlex");
}

TEST(planted_values_leave_nowhere_and_secrets_are_not_stored)
{
    for (guint32 seed = 1; seed <= 2; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        plant_logs(random);
        ok("rm -f actlex.db && actlex import logs --participants people.csv");
        assert_is(
            rows("SELECT count(*), count(DISTINCT session) FROM timeline WHERE value LIKE '" TYPED
                 "%'"),
            "12,11");
        assert_is(rows("SELECT label FROM timeline WHERE session = 'rr' AND step = 1"),
                  "a.test/#/cart");
        share_everything("");
        assert_is(ok("grep -rihoE '.{0,40}(\\b|_)(" TYPED "|" SECRET ").{0,20}' out || true"), "");
        assert_is(ok("grep -aoE '.{0,20}(" SECRET "[a-w]{4}|4539 ?1488).{0,20}' actlex.db || true"),
                  "");
        assert_has(file_text("out/r.md"), "as Ville");
        share_everything("--reveal");
        assert_has(file_text("out/r.md"), "\"" TYPED);
    }
}

TEST(secrets_that_an_earlier_version_stored_are_never_shared)
{
    const char *log = UI_HEADER;
    for (int i = 0; i < 3; i++) /* everyone uses one test account */
        log = format("%sp%d,s%d,site,Use xkshared,type,textbox,Field,xkshared\n"
                     "p%d,s%d,site,Use xkshared,open,page,Start,\n",
                     log, i, i, i, i);
    import_text("a.csv", log);
    execute_sql("UPDATE event_blocks SET events = replace(replace(events, 'Field', 'Adgangskode'), "
                "'Start', 'https://xkuser:xkpass@a.test/reset?token=xktoken');"
                "INSERT INTO attribute_sets VALUES (1, json_object('api_key', 'xkkey'));"
                "INSERT INTO session_sets SELECT id, 1 FROM sessions");
    static const char *const options[] = {"", "--reveal"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        share_everything(options[i]);
        ok("actlex export out/all.csv");
        assert_is(ok("grep -rihoE '.{0,40}" SECRET "[a-z]{3}.{0,20}' out || true"), "");
        assert_has(file_text("out/r.md"), "a.test/reset");
    }
}

TEST(what_is_no_secret_stays_readable)
{
    const char *log = "participant,session,task,action,role,label,value\n";
    for (int i = 0; i < 4; i++)
        log = format("%sp%d,s%d,%c,type,searchbox,Search,%s\np%d,s%d,%c,click,link,Gifts for 2,\n",
                     log, i, i, "AABB"[i], i % 2 ? "Red Shoes" : "red shoes", i, i, "AABB"[i]);
    import_text("a.csv", format("%sp0,own,A,type,textbox,Grade,A\np0,own,A,type,textbox,Age,2\n"
                                "p0,own,A,type,textbox,Wish,gifts\np0,own,A,click,link,Aged 2,\n",
                                log));
    assert_is(column(ok("actlex export t.json query tasks && cat t.json"), "task"), "A|B");
    assert_is(column(ok("actlex export t.json 'summarise --with rules' && cat t.json"), "summary"),
              "Search for \"red shoes\", then open Gifts for 2.|"
              "Search for \"Red Shoes\", then open Gifts for 2.|"
              "Search for \"red shoes\", then open Gifts for 2.|"
              "Search for \"Red Shoes\", then open Gifts for 2.|"
              "Enter \"•••\" as Grade, \"•••\" as Age and \"•••\" as Wish; then open Aged •••.");
    assert_is(
        column(ok("actlex export t.json 'sql SELECT DISTINCT lower(value) AS v, task FROM timeline "
                  "WHERE step = 1' && cat t.json"),
               "v"),
        "red shoes|red shoes|•••");
}

TEST(a_value_is_found_in_any_script_and_when_it_is_cut_short)
{
    import_text("a.csv", UI_HEADER
                "p,s,site,,type,textbox,N,山田太郎\np,s,site,,type,textbox,M,Zoë Müller\n"
                "p,s,site,,type,textbox,O,Wolfeschlegel\n"
                "p,t,site,,click,link,ようこそ山田さん,\np,t,site,,click,link,/u/zoe-muller,\n"
                "p,t,site,,click,link,/u/Zo%C3%AB%20M%C3%BCller,\n"
                "p,t,site,,click,link,Hi Wolfes…,\n");
    assert_is(column(ok("actlex export t.json 'show t' && cat t.json"), "label"),
              "ようこそ•••さん|/u/•••|/u/•••|Hi •••…");
}

TEST(a_key_that_many_press_is_shown_but_no_run_of_keys)
{
    import_two_tasks();
    assert_is(column(ok("actlex export t.json query keys && cat t.json"), "key"), "a|b|c|d");
    assert_is(
        column(ok("actlex export t.json 'sql SELECT task, group_concat(name) AS text FROM timeline "
                  "WHERE session_id = 1' && cat t.json"),
               "text"),
        "•••");
}

TEST(a_path_over_an_on_screen_keyboard_is_left_out_of_a_report)
{
    const char *log = "participant,session,time_ms,event,action,x,y\n";
    for (int i = 0; i < 80; i++)
        log = format("%sp,s%d,%d,mousemove,,%d,50\n", log, i % 2, 20 * i, 100 + i / 20 * 300);
    import_text("a.csv", format("%sp,s0,2000,action,q,,\n", log));
    assert_lacks(ok("actlex report r.md && cat r.md"), "path · s0");
    assert_has(ok("actlex report r.md --reveal && cat r.md"), "path · s0");
}

TEST(a_value_is_found_where_a_page_has_reformatted_it)
{
    static const char *const cases[][3] = {
        {"SW1A 1AA", "Deliver to SW1A1AA", "Deliver to •••"},
        {"O'Brien", "Hi OBrien", "Hi •••"},
        {"85000", "You earn 85 000 a year", "You earn ••• a year"},
        {"Müller", "Dear MUELLER", "Dear •••"},
        {"Казань", "Отели в Казани", "Отели в •••"},
        {"1984-03-07", "Born 07/03/1984", "Born •••"},
        {"Li", "Hello Li", "Hello •••"},
        {"please stop the orders", "View orders", "View orders"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_file("a.csv",
                 format(UI_HEADER "p,s,site,,type,textbox,N,%s\np,t,site,,click,link,%s,\n",
                        cases[i][0], cases[i][1]));
        assert_is(column(ok("actlex import a.csv --replace >/dev/null && actlex export t.json "
                            "'show t' && cat t.json"),
                         "label"),
                  cases[i][2]);
    }
}

TEST(a_picked_suggestion_is_as_private_as_what_was_typed)
{
    const char *log = "participant,session,action,role,label,value\n"
                      "p0,s0,type,textbox,Search,herp\np0,s0,click,link,Herpes treatment,\n"
                      "p0,s9,type,textbox,Search,herp\np0,s9,click,link,Herpes treatment,\n";
    for (int i = 1; i <= 3; i++)
        log = format("%sp%d,s%d,type,textbox,Search,vit\np%d,s%d,click,option,Vitamin D,\n", log, i,
                     i, i, i);
    import_text("a.csv", log);
    ok("actlex report r.md --by words && actlex export s.csv 'summarise --with rules'");
    assert_is(ok("grep -hi herp r.md s.csv || true"), "");
    assert_has(file_text("s.csv"), "Vitamin D");
}
