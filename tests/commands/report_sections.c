/* The report's choice of sections, its comparisons, and its folded tables. */
#include "tests/support/logs.h"

static const char *report(const char *options)
{
    return ok("actlex report r.md %s && cat r.md", options);
}

static const char *headings(const char *options)
{
    return ok("actlex report r.md %s && sed -n 's/^## //p' r.md | paste -sd'|'", options);
}

TEST(only_the_chosen_sections_are_written)
{
    import_two_tasks();
    assert_is(headings("--sections 'Measures, summaries'"), "Typing and pointing|Summaries");
    assert_is(rows("SELECT count(*) FROM folds"), "0");
    assert_is(headings("--sections summaries --sections measures"),
              "Typing and pointing|Summaries");
    assert_is(headings("--sections comparisons"), "");
    assert_has(said(), "nothing to show");
    assert_fails(2, "actlex report r.md --sections measures,tests",
                 "there is no section \"tests\"");
    assert_has(said(), "findings comparisons goals");
    assert_fails(2, "actlex report r.md --sections ,", "takes some of findings");
}

TEST(the_findings_are_the_same_alone)
{
    import_two_tasks();
    const char *whole = ok("actlex report r.md && grep '^- ' r.md");
    assert_has(whole, "- ");
    assert_is(headings("--sections findings"), "Findings");
    assert_is(ok("grep '^- ' r.md"), whole);
}

#define SOME "--where \"participant <= 'p3'\""

TEST(comparisons_are_repeated_under_their_own_conditions)
{
    import_two_tasks();
    ok("actlex differ one two --measure duration_ms " SOME " && actlex compare one two");
    ok("actlex export t.tex 'differ one two --measure wpm'");
    const char *page = report("--sections comparisons");
    assert_has(page, "### Tests of one and two, where participant &lt;= 'p3'");
    assert_has(page, "actlex differ one two --measure duration_ms --seed 1 " SOME);
    assert_has(page, "### What separates one and two\n");
    assert_has(page, "actlex differ one two --measure wpm");
    assert_has(page, "| duration ms | 3 |");
    assert_has(headings(""), "Findings|Comparisons|");
    assert_is(rows("SELECT count(*) FROM completed_runs"), "3");
}

TEST(a_comparison_of_sessions_outside_the_report_is_left_out)
{
    import_two_tasks();
    ok("actlex differ one two --measure duration_ms " SOME " && actlex compare one two");
    const char *wider = report("--sections comparisons --where \"participant != 'p4'\"");
    assert_has(wider, "actlex differ");
    assert_lacks(wider, "actlex compare");
    assert_lacks(report("--sections comparisons --where \"participant != 'p2'\""), "Comparisons");
}

TEST(a_long_table_is_folded)
{
    g_autoptr(GString) log = g_string_new("session,participant,time_ms,x,y\n");
    for (int i = 10; i < 40; i++)
        g_string_append_printf(log, "s%d,p%d,0,5,5\ns%d,p%d,100,%d,50\n", i, i, i, i, i);
    import_text("a.csv", log->str);
    const char *page = ok("actlex report r.html --sections measures && cat r.html");
    assert_has(page, "<details class=\"fold\"><summary>Show 30 rows</summary>");
    assert_has(page, "<td>p39</td>");
    assert_has(g_strrstr(page, "</details>"), "<td>p10</td>");
    assert_lacks(g_strrstr(page, "</details>"), "<td>p39</td>");
    assert_has(report("--sections measures"), "<details><summary>30 rows</summary>");
    assert_lacks(report("--sections measures --where \"participant < 'p20'\""), "<details");
}
