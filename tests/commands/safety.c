/* The safe defaults: secrets stay in, and log text stays text. */
#include "tests/support/logs.h"

TEST(passwords_are_never_stored)
{
    put_file("ui.csv", UI_HEADER
             "p,s,site,,type,textbox,Password,hunter2\np,s,site,,type,password,,hunter2\n");
    put_file("keys.csv", "participant,session,event,key,target\np,k,keydown,z,#login-password\np,k,"
                         "keydown,a,#user\n");
    put_file("web.jsonl",
             "{\"annotation_id\":\"w\",\"confirmed_task\":\"Log in with "
             "hunter2\",\"action_reprs\":[\"[textbox] Your password -> TYPE: hunter2\"]}");
    ok("actlex import ui.csv keys.csv web.jsonl");
    assert_has(said(), "card numbers were not stored");
    ok("actlex summarise && ! grep -q hunter2 actlex.db");
    assert_is(rows("SELECT name FROM timeline WHERE session = 'k'"), "Hidden|a");
}

static void import_secrets(void)
{
    const char *log = format(KEY_HEADER "%s", typing("p1", "lone", "one", "qzxv", 60));
    for (int i = 1; i <= 3; i++)
        log = format("%s%s", log, typing(format("p%d", i), format("s%d", i), "two", "team", 30));
    import_text("keys.csv", log);
    import_text("ui.csv", UI_HEADER "p1,form,site,,type,textbox,Mail,ann@example.org\np1,form,site,"
                                    ",type,textbox,Card,4111111111111111\n");
}

TEST(a_report_masks_rare_typing_addresses_and_numbers)
{
    import_secrets();
    static const char *const names[] = {"r.html", "r.md"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *masked =
            ok("actlex report %s --find 'ann@example.org' && cat %s", names[i], names[i]);
        assert_has(masked, "team");
        assert_lacks(masked, "qzxv");
        assert_lacks(masked, "q↓ q↑ z↓ z↑ x↓ x↑ v↓");
        assert_lacks(masked, "example");
        assert_lacks(masked, "41111111");
        const char *revealed = ok("actlex report %s --reveal && cat %s", names[i], names[i]);
        assert_has(revealed, "qzxv");
        assert_has(revealed, "example.org");
        assert_is(ok("stat -c %%a %s", names[i]), "600");
    }
}

TEST(an_export_masks_as_a_report_does)
{
    import_secrets();
    const char *vocabulary = ok("actlex export v.csv vocab && cat v.csv");
    assert_has(vocabulary, "team");
    assert_lacks(vocabulary, "qzxv");
    assert_lacks(vocabulary, "KeyDown_q KeyUp_q KeyDown_z KeyUp_z KeyDown_x KeyUp_x KeyDown_v");
    assert_has(ok("actlex export v.csv vocab --reveal && cat v.csv"), "qzxv");
    assert_is(
        column(ok("actlex export t.json 'show lone' --filter '^[1-3]$' && cat t.json"), "name"),
        "•••|•••|•••");
    assert_is(column(ok("actlex export t.json 'sql SELECT name FROM events LIMIT 2' && cat t.json"),
                     "name"),
              "•••|•••");
    assert_is(column(ok("actlex export t.json 'show form' && cat t.json"), "value"), "•••|null");
    assert_has(ok("actlex export t.csv 'find ann --by words' && cat t.csv"), "as Mail");
    assert_lacks(file_text("t.csv"), "example");
    const char *id = column(ok("actlex vocab --match '^type \"qzxv\"$' --json"), "id");
    assert_is(
        column(ok("actlex export t.json 'context %s' --table 3 --filter %s && cat t.json", id, id),
               "part"),
        "•••");
    assert_lacks(ok("actlex export t.csv 'context %s' --table 3 && cat t.csv", id), "↓");
}

TEST(log_text_is_escaped_everywhere)
{
    import_text(
        "a.csv",
        "participant,session,task,action,label\np,=cmd(),<b>|t,click,<script>alert(1)</"
        "script>\np,=cmd(),<b>|t,click,[x](http://a.b)\033[2J\np,'s,<b>|t,click,<script>alert(1)</"
        "script>\np,'s,<b>|t,click,[x](http://a.b)\033[2J\n");
    const char *html = ok("actlex report r.html && cat r.html");
    assert_has(html, "&lt;script&gt;");
    assert_lacks(html, "<script");
    assert_lacks(html, "<b>");
    assert_lacks(html, "\033");
    const char *markdown = ok("actlex report r.md && cat r.md");
    assert_has(markdown, "&lt;b&gt;\\|t");
    assert_has(markdown, "\\[x\\](http\\://a.b)");
    assert_lacks(markdown, "<script");
    assert_lacks(ok("actlex show \"'s\"; actlex vocab; actlex summarise --json"), "\033");
    assert_is(ok("actlex sql 'SELECT session, -1 AS n FROM sessions ORDER BY id' --csv"),
              "session,n\n'=cmd(),-1\n''s,-1");
}

TEST(logs_and_the_workspace_are_never_overwritten)
{
    import_two_tasks();
    ok("ln -s actlex.db link.md");
    const char *before = ok("cksum two-tasks.csv");
    assert_fails(1, "actlex export two-tasks.csv sessions", "is a log that was imported");
    assert_fails(1, "actlex export two-tasks.csv help", "is a log that was imported");
    assert_fails(1, "actlex report link.md", "is the workspace");
    assert_fails(1, "echo 'My notes' >notes.md && actlex report notes.md",
                 "is not as this workspace wrote it");
    assert_is(ok("cat notes.md"), "My notes");
    assert_has(ok("actlex report notes.md --replace && actlex report notes.md && cat notes.md"),
               "## Findings");
    assert_fails(2, "actlex report actlex.db", "must end in .html or .md");
    assert_fails(1, "actlex report nowhere/r.md", "there is no folder nowhere");
    assert_is(ok("cksum two-tasks.csv"), before);
    assert_is(rows("SELECT count(*) FROM sessions"), "8");
}

TEST(password_fields_are_known_by_many_signs)
{
    static const char *const logs[] = {
        "action,label,value\ntype,user_pass,hunter2\ntype,Old "
        "pass,hunter2\ntype,txtPwd,hunter2\ntype,Enter your PIN code,hunter2\n",
        "action,label,isPassword,value\ntype,Secret,true,hunter2\n",
        "action,role,target.id,target.type,value\ntype,input,f2,password,hunter\ntype,input,f2,"
        "text,hunter2\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
        import_text(format("%zu.csv", i), logs[i]);
    import_text("rail.csv", "action,label,value\ntype,Rail pass number,kept\n");
    assert_is(rows("SELECT value FROM timeline WHERE value IS NOT NULL"), "kept");
    import_text("focus.csv",
                "event,key,inputType\nfocus,,password\nkeydown,z,\nblur,,password\nkeydown,a,\n");
    assert_is(column(ok("actlex show focus --json"), "name"), "Hidden|a");
}

TEST(keys_under_other_names_are_typing_too)
{
    import_text("a.jsonl", "{\"type\":\"key\",\"key\":\"m\"}{\"type\":\"key\",\"key\":\"y\"}");
    import_text("b.csv", "action,label,key\nclick,Home,\nclick,News,\nclick,Mail,\nkey,,q\n");
    import_text(
        "c.csv",
        "event,key,x,y\nkeydown,83.0,,\nkeydown,69.0,,\nkeydown,8.0,,\nmousemove,,1.0,2.0\n");
    assert_is(column(ok("actlex summarise --json"), "summary"),
              "Type 2 characters.|Choose Home, News and Mail; in all, type 1 character.|Type 2 "
              "characters and delete 1.");
}

TEST(a_field_reported_after_every_key_is_its_last_text)
{
    import_text("a.csv", "action,label,value\ninput,Mail,j\ninput,Mail,jo@\ninput,Mail,jo@x.org\n");
    assert_is(column(ok("actlex summarise --json"), "summary"), "Enter \"jo@x.org\" as Mail.");
    assert_is(column(ok("actlex export e.json 'show a' && cat e.json"), "value"), "•••|•••|•••");
}

TEST(the_parts_of_a_secret_are_masked_and_masked_names_stay_apart)
{
    import_text("a.csv", format(KEY_HEADER "%s%s", typing("20240117", "s", "t", "zqxjkwv", 4),
                                typing("20240118", "r", "t", "a", 4)));
    const char *listed = column(ok("actlex export v.json vocab && cat v.json"), "description");
    assert_has(listed, "type \"z\"");
    assert_lacks(listed, "zq");
    assert_lacks(listed, "jk");
    assert_is(column(ok("actlex export s.json sessions && cat s.json"), "participant"),
              "•••#1|•••#2");
}

TEST(export_changes_nothing_but_its_own_files)
{
    import_two_tasks();
    put_file("other.csv", "precious");
    assert_fails(2, "actlex export x.csv 'drop p1-one'", "changes the workspace");
    assert_fails(1, "actlex export other.csv sessions", "--replace writes over it");
    assert_is(file_text("other.csv"), "precious");
    ok("actlex export other.csv vocab --replace && actlex export other.csv 'show p1-one' && actlex "
       "import .");
    assert_has(said(), "other.csv, which is an export");
    assert_is(rows("SELECT count(*) FROM sessions"), "8");
}

TEST(one_section_s_trouble_never_costs_the_report)
{
    GString *log = g_string_new("session,action,label\n");
    for (int i = 0; i < 6001; i++)
        g_string_append_printf(log, "%c,click,Item %d\n", "ab"[i % 2], i % 41);
    import_text("long.csv", kept(g_string_free(log, false)));
    const char *report = ok("actlex report r.md --find item && cat r.md");
    assert_has(said(), "the report leaves out `align");
    assert_has(report, "Left out: ");
    assert_has(report, "## Searches");
}
