/* Charts as SVG, PDF and PNG files, and the chart of participants' values. */
#include "tests/support/test.h"

#include <math.h>

/* Four people's scores under two conditions: means of 20 and 45, with SDs of 8.165 and 12.910. */
static void import_scores(const char *first, const char *second)
{
    g_autoptr(GString) log = g_string_new("session,participant,time_ms,x,y,kind,score\n");
    static const int scores[2][4] = {{10, 20, 20, 30}, {30, 40, 50, 60}};
    for (int kind = 0; kind < 2; kind++)
        for (int person = 0; person < 4; person++)
            for (int step = 0; step <= 4; step++)
                g_string_append_printf(
                    log, "s%d%d,p%d,%d,%d,%d,%s,%d\n", kind, person, person, 100 * step,
                    500 - 100 * step + (step % 4 ? kind * (40 + 9 * person) : 0), 900 - 200 * step,
                    kind ? second : first, scores[kind][person]);
    put_file("scores.csv", log->str);
    ok("actlex import scores.csv");
}

#define SCORES "'differ kind --measure score'"

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (const char *at = text; (at = strstr(at, part)); at++)
        count++;
    return count;
}

/* A numeric attribute of the last element that starts before `marker`. */
static double attribute_before(const char *svg, const char *marker, const char *name)
{
    const char *end = strstr(svg, marker);
    const char *start = end ? g_strrstr_len(svg, end - svg, format(" %s=\"", name)) : NULL;
    return start ? g_ascii_strtod(start + strlen(name) + 3, NULL) : NAN;
}

TEST(participants_are_drawn_joined_beside_the_mean_and_its_interval)
{
    import_scores("easy", "hard");
    const char *svg = ok("actlex export f.svg " SCORES " && cat f.svg");
    assert_has(svg, "<svg xmlns=\"http://www.w3.org/2000/svg\"");
    assert_has(svg, ">easy</text>");
    assert_has(svg, ">score</text>");
    assert_has(svg, ">mean, 95% CI</text>");
    g_assert_cmpint(count_of(svg, "fill=\"#0072b2\""), ==, 4);
    g_assert_cmpint(count_of(svg, "fill=\"#e69f00\""), ==, 4);
    g_assert_cmpint(count_of(svg, "stroke-opacity"), ==, 4);
    /* The axis runs from 0 to 70 over 260 pixels, and t(3) is 3.182. */
    g_assert_cmpfloat_with_epsilon(attribute_before(svg, " r=\"3.6\"", "cy"), 260 * 50 / 70.0, 0.1);
    assert_has(svg, "M47 234L47 137.5"); /* 20 ± 12.99 */
    const char *text = ok("actlex differ kind --measure score");
    assert_has(text, "4 of 4 are higher in hard");
    assert_has(text, "20.00 ± 12.99");
    assert_has(text, "45.00 ± 20.54");
}

TEST(different_people_are_not_joined)
{
    import_scores("easy", "hard");
    const char *svg = ok("actlex export f.svg \"differ \\\"participant<'p2'\\\" "
                         "\\\"participant>='p2'\\\" --measure score\" && cat f.svg");
    g_assert_cmpint(count_of(svg, "fill=\"#0072b2\""), ==, 2);
    assert_lacks(svg, "same participant");
    assert_lacks(svg, "stroke-opacity");
}

TEST(trajectories_have_equal_scales_bands_and_dashes)
{
    import_scores("easy", "hard");
    const char *svg = ok("actlex export f.svg 'trajectories --by kind' && cat f.svg");
    double across = attribute_before(svg, ">−200<", "x") - attribute_before(svg, ">−400<", "x");
    double up = attribute_before(svg, ">200<", "y") - attribute_before(svg, ">400<", "y");
    g_assert_cmpfloat(up, >, 0);
    g_assert_cmpfloat_with_epsilon(across, up, 0.2);
    assert_has(svg, "fill=\"#e69f00\" fill-opacity=\"0.20\"");
    assert_has(svg, "stroke=\"#e69f00\" stroke-width=\"2\" stroke-dasharray");
    assert_has(svg, ">x (px)<");
    assert_has(svg, ">95% CI of x");
    assert_has(ok("actlex trajectories --by kind"), "1 easy  2 hard");
}

/* A big-endian number in a PNG's header. */
static double png_size(const char *path, int offset)
{
    return g_ascii_strtod(ok("od -An -j%d -N4 -tu4 --endian=big %s", offset, path), NULL);
}

TEST(the_extension_picks_the_format_of_one_picture)
{
    import_scores("easy", "трудно");
    ok("actlex export f.svg " SCORES " && actlex export f.PNG " SCORES
       " && actlex export f.pdf " SCORES);
    assert_has(said(), "drew “each participant");
    assert_is(ok("head -c 4 f.PNG | tail -c 3"), "PNG");
    assert_is(ok("head -c 8 f.pdf"), "%PDF-1.5");
    const char *svg = file_text("f.svg");
    double width = attribute_before(svg, " font-family", "width");
    double height = attribute_before(svg, " font-family", "height");
    g_assert_cmpfloat(png_size("f.PNG", 16), ==, 4 * width);
    g_assert_cmpfloat(png_size("f.PNG", 20), ==, 4 * height);
    assert_has(ok("pdfinfo f.pdf"), format("%g x %g pts", 0.75 * width, 0.75 * height));
    assert_has(ok("pdftotext f.pdf -"), "трудно");
    assert_is(ok("stat -c %%a f.pdf"), "600");
}

TEST(a_title_is_drawn_on_request_and_text_stays_text)
{
    import_scores("<b>&amp;", "</svg><script>");
    const char *svg = ok("actlex export f.svg " SCORES " --title 'A <i>title</i>' && cat f.svg");
    assert_has(svg, "\"middle\">A &lt;i&gt;title&lt;/i&gt;</text>");
    assert_has(svg, "&lt;b&gt;&amp;amp;");
    assert_lacks(svg, "<script");
    assert_has(ok("actlex export f.pdf " SCORES " && pdftotext f.pdf -"), "<b>&amp;");
    assert_lacks(ok("actlex export f.svg " SCORES " && cat f.svg"), "interval</text>");
}

TEST(a_figure_masks_what_one_person_typed)
{
    put_file("a.csv", "session,participant,action,label,value\n"
                      "a,a,type,Name,Zanzibar\na,a,click,Greet Zanzibar,\n"
                      "b,b,type,Name,Quixote\nb,b,click,Home,\n");
    ok("actlex import a.csv");
    assert_lacks(ok("actlex export f.svg flow && cat f.svg"), "Zanzibar");
    assert_has(said(), "is masked (--reveal)");
    assert_lacks(ok("actlex export f.pdf flow && pdftotext f.pdf -"), "Zanzibar");
    assert_has(ok("actlex export f.pdf flow --reveal && pdftotext f.pdf -"), "Zanzibar");
}

TEST(a_table_without_a_chart_is_refused)
{
    import_scores("easy", "hard");
    assert_fails(1, "actlex export f.pdf sessions", "that command draws no chart");
    assert_fails(1, "actlex export f.pdf " SCORES " --table 1",
                 "table 1 has no chart, but table 3 has");
    assert_fails(1, "actlex export f.pdf " SCORES " --filter easy", "takes no --filter or --sort");
    assert_fails(2, "actlex export f.eps " SCORES, ".svg, .pdf or .png for a chart");
    assert_fails(2, "actlex export f.pdf differ kind --measure score", "in quotes");
    assert_fails(2, "actlex export f.pdf", "give the command that makes it");
    ok("test ! -e f.pdf");
}

TEST(only_pdf_and_png_load_cairo)
{
    import_scores("easy", "hard");
    assert_lacks(ok("LD_DEBUG=files actlex export f.svg " SCORES " 2>&1"), "libcairo");
    assert_has(ok("LD_DEBUG=files actlex export f.png " SCORES " 2>&1"), "libcairo");
}

TEST(every_kind_of_chart_is_drawn_in_every_format)
{
    static const char *const charts[][2] = {
        {"funnel bold italic", ">share of sessions<"},
        {"paths --top 3", ">median time<"},
        {"flow --top 5", ">forward<"},
        {"flow bold", ">forward<"},
        {"drivers purchase --top 3", ">without<"},
        {"distances", ">SD over pairs<"},
        {"lengths --modality mouse", ">length (atoms), log scale<"},
        {"gaze p1-rule6", ">y (px)<"},
        {"gaze", ">time spent"},
        {"recognise --modality keyboard --window 20 --folds 2", ">predicted<"},
        {"curve --modality keyboard --window 20 --folds 2", ">SD over folds<"}};
    ok("actlex -w actlex.db demo");
    for (size_t i = 0; i < G_N_ELEMENTS(charts); i++) {
        const char *svg = ok("actlex export f.svg '%s' && cat f.svg", charts[i][0]);
        assert_has(svg, charts[i][1]);
        assert_lacks(svg, "nan");
        assert_has(ok("actlex export f.pdf '%s' && pdffonts f.pdf", charts[i][0]), "yes yes yes");
        ok("actlex export f.png '%s'", charts[i][0]);
    }
}

TEST(many_trajectories_are_drawn_alike)
{
    g_autoptr(GString) log = g_string_new("session,participant,time_ms,x,y\n");
    for (int i = 0; i < 20; i++)
        g_string_append_printf(log, "s%d,p%d,0,500,900\ns%d,p%d,100,%d,100\n", i, i, i, i, 9 * i);
    put_file("a.csv", log->str);
    const char *svg = ok(
        "actlex import a.csv && actlex export f.svg 'trajectories --by participant' && cat f.svg");
    assert_has(svg, ">20 lines<");
    g_assert_cmpint(count_of(svg, "stroke=\"#0072b2\""), ==, 21);
}

TEST(a_stimulus_is_decoded_for_pdf_and_png)
{
    import_scores("easy", "hard");
    ok("actlex export f.pdf " SCORES
       " && pdftoppm -singlefile -scale-to-x 320 -scale-to-y 200 -png f.pdf s && pdftoppm "
       "-singlefile -scale-to-x 320 -scale-to-y 200 -jpeg f.pdf s");
    assert_has(ok("actlex export f.pdf 'gaze s00 --stimulus s.png' && pdfimages -list f.pdf"),
               " 320   200  rgb ");
    assert_has(ok("actlex export f.pdf 'gaze s00 --stimulus s.jpg' && pdfimages -list f.pdf"),
               " jpeg ");
    ok("actlex export bare.png 'gaze s00' && actlex export f.png 'gaze s00 --stimulus s.jpg' && ! "
       "cmp -s bare.png f.png");
    ok("head -c 900 s.png >cut.png && head -c 900 s.jpg >cut.jpg");
    assert_fails(1, "actlex export g.png 'gaze s00 --stimulus cut.png'", "its image is damaged");
    assert_fails(1, "actlex export g.pdf 'gaze s00 --stimulus cut.jpg'", "its image is damaged");
    ok("test ! -e g.png && test ! -e g.pdf");
}
