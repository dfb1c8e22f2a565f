/* Tables as LaTeX and Markdown. */
#include "tests/support/test.h"

static const char *exported(const char *extension, const char *sql)
{
    put_file("a.csv", "session,action\na,open\n");
    put_file("line", format("sql \"%s\"", sql));
    return ok("actlex import a.csv >&2 && actlex export t.%s \"$(cat line)\" --reveal --title '5%% "
              "& more' "
              "&& cat t.%s",
              extension, extension);
}

TEST(a_table_is_a_float_with_booktabs_rules)
{
    assert_is(exported("tex", "SELECT 'a' AS name, -1.5 AS mean_ms UNION ALL SELECT 'b', 2"),
              "% \\usepackage{booktabs}\n\\begin{table}\n\\centering\\small\n"
              "\\caption{5\\% \\& more}\n\\begin{tabular}{lr}\n\\toprule\nname & mean\\_ms \\\\\n"
              "\\midrule\na & $-$1.5 \\\\\nb & 2 \\\\\n\\bottomrule\n\\end{tabular}\n\\end{table}");
}

TEST(text_cannot_become_a_command)
{
    const char *tex =
        exported("tex", "SELECT char(92) || 'input{x}' AS a UNION ALL SELECT '[1] ^^5c~#' "
                        "UNION ALL SELECT 'a--b' || char(10, 36) || '<η²→'");
    assert_has(tex, "\n\\textbackslash{}input\\{x\\} \\\\\n");
    assert_has(tex, "\n{[}1] \\textasciicircum{}\\textasciicircum{}5c\\textasciitilde{}\\# \\\\\n");
    assert_has(tex, "\na-{}-b");
    assert_has(tex, "\\$\\textless{}$\\eta$$^2$$\\rightarrow$ \\\\\n");
}

#define FIFTY_ROWS "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50) SELECT i"

TEST(a_long_table_runs_over_pages_and_long_text_wraps)
{
    const char *tex = exported("tex", FIFTY_ROWS ", printf('%.40c', 'x') AS words FROM n");
    assert_has(tex, "% \\usepackage{booktabs,longtable}\n");
    assert_has(tex, "\\begin{longtable}{rp{");
    assert_has(tex, "\\midrule\n\\endhead\n1 & \\raggedright{}xxx");
    assert_has(tex, "x \\tabularnewline\n\\bottomrule");
}

TEST(markdown_has_every_row_even_of_a_chart)
{
    const char *markdown = exported("md", FIFTY_ROWS " FROM n");
    assert_has(markdown, "| 49 |\n| 50 |");
    assert_lacks(markdown, "<details");
    put_file("m.csv", "session,time_ms,x,y\nm,0,500,900\nm,100,400,500\nm,200,100,100\n");
    assert_has(ok("actlex import m.csv && actlex export m.md trajectories && cat m.md"),
               "| all | 101 | -400.0 | 800.0 |");
}
