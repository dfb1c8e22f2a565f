/* Scripts, the plain prompt, reports, help and exit statuses. */
#include "tests/support/logs.h"

TEST(a_script_stops_at_its_first_failure)
{
    import_two_tasks();
    put_file("s.txt", "# counts\r\n\r\nsql SELECT count(*) AS n FROM sessions WHERE task = "
                      "'one'\r\nsql \"SELECT 2\nAS n\" \\\n  --json\nshow nobody\ndrop p1-one\n");
    assert_is(check_command(__FILE__, __LINE__, "actlex run s.txt --csv", 1), "n\n4\n[{\"n\":2}]");
    assert_has(said(), "actlex: s.txt:7: no session is called");
    assert_is(rows("SELECT count(*) FROM sessions"), "8");
    put_file("loop.txt", "run loop.txt\n");
    assert_fails(1, "actlex run loop.txt", "more than 8 deep");
}

TEST(a_piped_prompt_goes_on_and_its_history_replays)
{
    import_two_tasks();
    put_file("typed", "vocab --top 1\nnonsense\nfind what's typed --top 1\nhistory "
                      "saved.txt\nquit\ndrop p1-one\n");
    const char *first = check_command(__FILE__, __LINE__, "actlex -w actlex.db repl <typed", 1);
    assert_is(file_text("saved.txt"), "vocab --top 1\nfind \"what's typed\" --top 1\n");
    assert_is(ok("actlex run saved.txt"), first);
}

TEST(the_demo_becomes_a_script_s_workspace)
{
    assert_has(ok("printf 'demo\\nsessions\\n' | actlex run -"), "p1-write");
    g_assert_false(g_file_test("actlex.db", G_FILE_TEST_EXISTS));
}

TEST(a_report_stands_alone_and_states_its_commands)
{
    ok("actlex -w actlex.db demo && actlex recognise --modality mouse --window 20");
    const char *html = ok("actlex report r.html --seed 7 && cat r.html");
    assert_has(html, ">median</text>");
    assert_has(html, "are simulated");
    assert_has(html, "with seed 7");
    assert_has(
        html, "actlex recognise --encoding bpe-300 --features "
              "activities,strokes,pauses,buttons,motion,places,gestures --folds 5 --modality mouse "
              "--model linear --window 20 --seed 7");
    assert_lacks(html, "://");
    assert_lacks(html, "/tmp");
    const char *stated = ok("actlex report r.md && grep '^actlex ' r.md | tee stated");
    assert_has(stated, "actlex align");
    assert_has(ok("sh -e stated"), "top features of each task");
}

TEST(a_report_omits_the_sections_that_it_has_no_data_for)
{
    import_text("a.csv", "participant,session,time_ms,event,x,y\np,s,0,gaze,1,1\n");
    const char *headings = ok("actlex report r.md && grep '^## ' r.md");
    assert_has(headings, "## Summaries");
    assert_lacks(headings, "Vocabulary");
    assert_lacks(headings, "Typing");
    assert_lacks(headings, "Synonyms");
}

TEST(every_command_has_help_and_is_in_the_manual)
{
    g_auto(GStrv) names = g_strsplit(column(ok("actlex help --json"), "command"), "|", -1);
    g_assert_cmpuint(g_strv_length(names), >, 20);
    for (char **name = names; *name; name++) {
        assert_has(ok("actlex %s --help", *name), format("usage: actlex %s", *name));
        assert_has(file_text(BUILD_FOLDER "/man/actlex.1"), format(".SS \"%s", *name));
    }
    /* `make docs` writes this page again. */
    ok("'" BUILD_FOLDER "/man/reference' markdown | cmp - '" SOURCE_FOLDER
       "/docs/reference/commands.md'");
}

TEST(help_lists_groups_and_explains_a_command)
{
    const char *list = ok("actlex help");
    assert_has(list, "\nVocabulary: which activities do people repeat?\n  learn ");
    assert_lacks(list, "\n  complete");
    assert_lacks(list, "\n  context");
    assert_has(column(ok("actlex help --json"), "command"), "|complete|");
    const char *help = ok("actlex help frequent");
    assert_has(help, "(default task)");
    assert_has(help, "`compare` finds");
    g_assert_true(g_str_has_suffix(
        help, "example:\n  actlex frequent --modality keyboard --length 4 --top 3"));
}

TEST(the_reference_describes_a_shared_option_once)
{
    assert_is(ok("'" BUILD_FOLDER "/man/reference' markdown | grep -c '^| `--px-per-degree'"), "1");
}

TEST(exit_statuses_tell_failure_from_wrong_usage)
{
    assert_has(ok("actlex --version"), "actlex 0.");
    assert_fails(2, "actlex nonsense", "is not a command");
    assert_fails(2, "actlex sessions --csv --json", "choose one");
    assert_fails(2, "actlex", "needs a terminal");
    assert_fails(1, "actlex help >/dev/full", "cannot write the output");
}

static const char *bash_offers(const char *line)
{
    put_file("try",
             format(". '" SOURCE_FOLDER
                    "/completions/actlex'\nCOMP_LINE='%s' COMP_POINT=%zu COMP_WORDS=(actlex)\n"
                    "_actlex actlex\necho \"${COMPREPLY[*]}\"\n",
                    line, strlen(line)));
    return ok("bash try");
}

TEST(bash_completes_commands_options_and_sessions)
{
    import_two_tasks();
    ok("mv actlex.db other.db; touch 'a (1).csv' b:1.csv");
    assert_is(bash_offers("actlex sw"), "sweep");
    assert_is(bash_offers("actlex import --dr"), "--dry-run");
    assert_is(bash_offers("actlex import --format tob"), "tobii-pro-lab tobii-sdk");
    assert_is(bash_offers("actlex import a"), "a\\ \\(1\\).csv");
    assert_is(bash_offers("actlex import b:"), "1.csv");
    assert_is(bash_offers("actlex -w other.db show p1"), "p1-one p1-two");
    assert_is(bash_offers("actlex show nobody"), "");
}
