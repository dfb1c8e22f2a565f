/* The charts of funnels, paths, flow and drivers, as `export` and a pipe get them. */
#include "tests/support/test.h"

static void import_shop(void)
{
    put_file("shop.csv", "session,participant,time_s,action\n"
                         "a,a,0,home\na,a,2,<b>&cart\na,a,5,<b>&cart\na,a,9,pay → done\n"
                         "b,b,0,home\nb,b,4,<b>&cart\nb,b,6,home\n"
                         "c,c,0,home\nd,d,0,home\n");
    ok("actlex import shop.csv");
}

/* The SVG of a command's table. */
static const char *picture(const char *command)
{
    ok("actlex export chart.html \"%s\" --replace", command);
    const char *start = strstr(file_text("chart.html"), "<svg");
    g_assert_nonnull(start);
    return kept(g_strndup(start, (size_t)(strstr(start, "</svg>") - start)));
}

TEST(a_funnel_shows_what_each_step_loses)
{
    import_shop();
    assert_has(ok("actlex funnel home '<b>&cart' 'pay → done'"), "50% ██████████░░░░░░░░░░ ");
    const char *svg = picture("funnel home '<b>&cart' 'pay → done'");
    assert_has(svg, "fill=\"#0072b2\" fill-opacity=\"0.30\"");
    assert_has(svg, ">3.0 s<");
    assert_has(svg, ">&lt;b&gt;&amp;cart<");
}

TEST(strips_have_a_legend_and_a_pipe_gets_whole_names)
{
    import_shop();
    assert_has(ok("actlex paths"), "home → <b>&cart → home");
    const char *svg = picture("paths");
    assert_has(svg, ">BC×2<");
    assert_has(svg, ">&lt;b&gt;&amp;cart<");
    assert_has(svg, ">pay → done<");
}

TEST(a_flow_graph_has_loops_waits_and_exits)
{
    import_shop();
    const char *svg = picture("flow");
    assert_has(svg, ">3 end here<");
    assert_has(svg, "Z\" fill=\"var(--tint)\"");
    assert_has(svg, "\" fill=\"#cc79a7\"/>"); /* the arrowhead of a loop */
    assert_has(svg, "\" fill=\"#e69f00\"/>"); /* that of an edge that leads back */
    assert_has(svg, ">4.0 s<");
    assert_lacks(svg, "<b>");
    assert_lacks(svg, "nan");
    assert_lacks(svg, "left out");
    assert_has(picture("flow --top 1"), ">(start)<");
    assert_has(picture("flow 'pay → done' --top 1"), "pay → done");
}

TEST(charts_mask_what_one_person_typed)
{
    put_file("a.csv", "session,participant,action,label,value\n"
                      "a,a,type,Name,Zanzibar\na,a,click,Greet Zanzibar,\n"
                      "b,b,type,Name,Quixote\nb,b,click,Home,\n");
    ok("actlex import a.csv");
    assert_has(ok("actlex paths"), "Zanzibar");
    static const char *const commands[] = {"paths", "flow", "flow 'Greet Zanzibar'",
                                           "funnel Name 'Greet Zanzibar'",
                                           "frequent --gaps --support 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        assert_has(picture(commands[i]), "Greet");
        assert_lacks(file_text("chart.html"), "Zanzibar");
    }
    put_file("keys.csv", "session,event,key\nk,keydown,q\nk,keydown,z\nk,keydown,Enter\n");
    ok("actlex import keys.csv");
    assert_lacks(picture("paths --where \\\"session = 'k'\\\""), ">z<");
    assert_lacks(picture("flow --where \\\"session = 'k'\\\""), ">z<");
}

TEST(strips_spell_out_names_that_are_too_many_for_a_legend)
{
    g_autoptr(GString) log = g_string_new("session,action\n");
    for (int i = 0; i < 50; i++)
        g_string_append_printf(log, "s%d,open the page %d\ns%d,leave by the door at the back\n", i,
                               i, i);
    put_file("a.csv", log->str);
    ok("actlex import a.csv");
    const char *svg = picture("paths");
    assert_has(svg, "middle\">open the page 7<");
    assert_has(svg, ">leave by the door a…<");
    assert_has(svg, ">leave by the door at the back<");
}
