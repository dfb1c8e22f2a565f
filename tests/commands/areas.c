/* Areas of interest: their files, their measures, and visits as actions. */
#include "tests/support/logs.h"

#define GAZE_HEADER "participant,session,task,time_ms,event,x,y\n"
#define AREAS "name,x,y,width,height\nlogo,0,0,200,600\nprice,400,0,200,600\nbuy,800,0,200,600\n"

/* Rows at 50 Hz. Each digit of `places` is 200 ms at that many hundred pixels, and a space is 2 s
 * without samples. A jump takes the first 20 ms at the new place. */
static const char *gaze(const char *participant, const char *session, const char *task,
                        const char *places)
{
    GString *log = g_string_new(NULL);
    for (int ms = 0; *places; places++) {
        ms += *places == ' ' ? 2000 : 0;
        for (int i = 0; i < 10 && *places != ' '; i++, ms += 20)
            g_string_append_printf(log, "%s,%s,%s,%d,gaze,%c00,300\n", participant, session, task,
                                   ms, *places);
    }
    return kept(g_string_free(log, false));
}

static void import_gaze(const char *log)
{
    put_file("gaze.csv", format(GAZE_HEADER "%s", log));
    ok("actlex import gaze.csv --screen 1000x600 --replace");
}

static const char *load(const char *areas)
{
    put_file("areas.csv", areas);
    return ok("actlex areas --load areas.csv --json");
}

static const char *visited(void)
{
    return rows("SELECT label FROM timeline WHERE name = 'look' ORDER BY session_id, step");
}

TEST(dwell_first_fixation_and_transitions_are_those_of_the_gaze)
{
    import_gaze(format("%s%s", gaze("ann", "a", "t", "1153511"), gaze("bob", "b", "t", "319")));
    const char *means = load(AREAS);
    assert_is(column(means, "area"), "logo|price|buy");
    assert_is(column(means, "looked"), "1|0.5|0.5");
    assert_is(column(means, "dwell_ms"), "480|180|90");
    assert_is(column(means, "first_fixation_ms"), "110|420|420");
    const char *each = ok("actlex areas --by session --json");
    assert_is(column(each, "dwell_ms"), "780|360|0|180|0|180");
    assert_is(column(each, "visits"), "2|2|0|1|0|1");
    assert_is(column(each, "first_fixation_duration_ms"), "400|180|null|180|null|180");
    g_assert_cmpfloat_with_epsilon(number(each, "dwell_share"), 780 / 1320.0, 1e-9);
    assert_is(
        ok("actlex areas --transitions --csv | tr -d '\\r' | sort | xargs"),
        "from,to,count,share logo,buy,1,0.5 logo,price,1,0.5 price,logo,1,0.5 price,price,1,0.5");
    assert_is(column(ok("actlex areas --by participant --area buy --json"), "group"), "ann|bob");
}

TEST(a_file_gives_the_same_however_it_was_saved)
{
    static const char *const files[] = {
        ("\xef\xbb\xbfStudy 2\r\n\r\nAOI "
         "Name;Left;Top;Right;Bottom\r\nlogo;0;0;200,5;600\r\n;;;;\r\nprice;400;0;600;600\r\n"),
        "label\tX1\tY1\tX2\tY2\tcolour\nlogo\t0\t0\t200\t600\tred\nprice\t400\t0\t600\t600\tblue\n",
        "area,x0,y0,x1,y1\nlogo,0,0,200px,600px\nprice,400,0,600,600\n",
        "name,x,y,w,h\nlogo,0,0,0.2,1\nprice,40%,0,20%,100%\n",
        "name,x,y,radius\nlogo,90,290,50\nprice,520,300,21\n",
        "name,shape,cx,cy,width,height\nlogo,Ellipse,100,250,20,110\nprice,rect,500,300,2,2\n",
        "name,points\nlogo,\"0,0 250,0 0,600\"\nprice,\"[(400, 0), (600, 0), (500, 400)]\"\n"};
    import_gaze(gaze("ann", "a", "t", "1153"));
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_is(column(load(files[i]), "dwell_ms"), "400|180");
    assert_is(column(load("name,x,y,radius\ncorner,60,260,50\n"), "dwell_ms"), "0");
    put_file("old.csv", "name,x,y,w,h\nmen\xfc,0,0,200,600\n");
    assert_is(column(ok("actlex areas --load old.csv --encoding windows-1252 --json"), "area"),
              "menü");
}

TEST(a_bad_file_is_explained_and_changes_nothing)
{
    static const char *const cases[][2] = {
        {"x,y,width,height\n1,2,3,4\n", "no column has the areas' names"},
        {"name,x,y,width,height\na,0,0,9,9\nb,0,0,wide,9\n",
         "bad.csv:3: \"wide\" in column \"width\""},
        {"name,x,y\na,1,2\n", "has no place"},
        {"name;x;y;width;height\na;0;0;1.440;110,5\n", "may mark decimals or thousands"},
        {"name,left,top,right,bottom\na,0,90,50,10\n", "has no size"},
        {"name,x,y,width,height\na,0,0,90,90\nb,0,0,0.5,0.5\n", "some in fractions"},
        {"name,x,y,width,height,start,end\na,0,0,9,9,2s,1s\n", "ends at 1000 ms"},
        {"name,x,y,width,height,picture\na,0,0,9,9,gaze.csv\n", "not a PNG or JPEG"},
        {"name,x,y,width,height\n", "has no areas"}};
    import_gaze(gaze("ann", "a", "t", "15"));
    assert_fails(1, "actlex areas", "`areas --load FILE` reads them");
    load(AREAS);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_file("bad.csv", cases[i][0]);
        assert_fails(1, "actlex areas --load bad.csv", cases[i][1]);
    }
    assert_fails(1, "actlex areas --load missing.csv", "missing.csv");
    assert_fails(2, "actlex areas --load areas.csv --screen-mm 500", "need each other");
    assert_is(visited(), "logo|price");
}

TEST(an_area_can_belong_to_a_stimulus_a_person_or_a_time)
{
    import_gaze(format("%s%s", gaze("ann", "a", "Cat", "1155"), gaze("bob", "b", "dog", "1155")));
    const char *means = load("stimulus,participant,name,x,y,width,height,start_ms,end_ms\n"
                             "pets/cat.png,,face,0,0,200,600,,\nd*,,face,400,0,200,600,,\n"
                             ",bob,advert,0,0,200,600,100,300\nfish,,fin,0,0,9,9,,\n");
    assert_has(said(), "\"fin\"");
    assert_is(column(means, "sessions"), "2|1");
    const char *each = ok("actlex areas --by session --json");
    assert_is(column(each, "dwell_ms"), "400|380|200");
    assert_is(column(each, "first_fixation_ms"), "0|420|0");
    assert_is(visited(), "face|advert|face");
}

TEST(a_look_dwells_in_every_area_around_it_but_visits_the_smallest)
{
    import_gaze(gaze("ann", "a", "t", "15"));
    assert_is(column(load("name,x,y,w,h\npage,0,0,1000,600\nprice,400,0,200,600\n"), "dwell_ms"),
              "380|180");
    assert_is(visited(), "page|price");
}

TEST(a_pursuit_dwells_in_the_areas_that_it_crosses)
{
    const char *log = "";
    for (int ms = 0; ms < 2400; ms += 20)
        log = format("%sann,a,t,%d,gaze,%d,300\n", log, ms, 8 + ms * 2 / 5);
    import_gaze(log);
    const char *means = load(AREAS);
    assert_is(column(means, "fixations"), "0|0|0");
    assert_is(column(means, "dwell_ms"), "480|480|400");
    assert_is(visited(), "logo|price|buy");
}

TEST(patterns_vocabularies_recognition_and_tests_take_visits)
{
    const char *log = "";
    for (int i = 1; i <= 4; i++)
        log = format("%s%s%s", log,
                     gaze(format("p%d", i), format("a%d", i), "browse",
                          i > 1 ? "151515151515" : "1515151515155"),
                     gaze(format("p%d", i), format("b%d", i), "order",
                          i > 2 ? "191919191959" : "19191919191"));
    import_gaze(log);
    load(AREAS);
    assert_is(column(ok("actlex match 'price buy' --json"), "session"), "b3|b4");
    assert_is(column(ok("actlex funnel logo price buy --json"), "sessions"), "8|6|2");
    assert_is(column(ok("actlex vocab --top 1 --json"), "activity"), "Look:logo Look:price");
    g_assert_cmpfloat(number(ok("actlex recognise --window 4 --folds 2 --json"), "f1"), >, 0.9);
    const char *test = ok("actlex differ browse order --measure dwell_ms:Price --json");
    assert_is(column(test, "measure"), "dwell_ms:price");
    assert_is(column(test, "mean_a"), "1130");
    assert_is(column(test, "mean_b"), "90");
    assert_is(column(ok("actlex measures --by task --measure visits:buy --json"), "visits:buy"),
              "0|5.5");
    assert_has(ok("actlex measures --json"), "\"pursuit_share\":0,\"blinks\":0,\"dwell_ms:logo\":");
    assert_fails(2, "actlex differ browse order --measure dwell_ms:nose", "dwell_ms:logo");
}

TEST(visits_follow_imports_labels_splits_and_new_areas)
{
    import_gaze(gaze("ann", "a", "t", "15 51"));
    load("task,name,x,y,w,h\nt,logo,0,0,200,600\nt,price,400,0,200,600\n");
    assert_is(visited(), "logo|price|price|logo");
    ok("actlex split a --idle 1 && actlex label a-2 --task other");
    assert_is(visited(), "logo|price");
    ok("actlex undo && actlex undo");
    assert_is(visited(), "logo|price|price|logo");
    ok("actlex import gaze.csv");
    assert_has(said(), "unchanged");
    import_gaze(format("%s%s", gaze("ann", "a", "t", "59"), gaze("bob", "b", "t", "1")));
    assert_is(visited(), "price|logo");
    load(AREAS);
    assert_is(visited(), "price|buy|logo");
    ok("actlex areas --clear");
    assert_is(rows("SELECT sum(events), sum(actions) FROM sessions"), "30,0");
}

TEST(visits_do_not_come_between_what_was_typed_or_leave_in_an_export)
{
    import_gaze(gaze("ann", "a", "t", "15151"));
    load(AREAS);
    import_text("ui.csv",
                "participant,session,time_ms,action,role,label,value\n"
                "ann,a,100,type,textbox,City,Ulaa\nann,a,300,type,textbox,City,Ulaanbaatar\n"
                "ann,a,500,click,option,Ulaanbaatar Mongolia,\n");
    assert_is(rows("SELECT count(*), sum(actions) FROM sessions"), "1,8");
    assert_is(column(ok("actlex match 'price .. click' --json"), "session"), "a");
    const char *summary = ok("actlex show a --brief | grep summary");
    const char *shared = ok("actlex export shown.csv 'show a' && cat shown.csv");
    assert_has(shared, "price");
    assert_lacks(shared, "Ulaa");
    assert_lacks(shared, "Mongolia");
    assert_lacks(ok("actlex export log.csv && cat log.csv"), "price");
    ok("actlex areas --clear");
    assert_is(ok("actlex show a --brief | grep summary"), summary);
}

TEST(visits_change_no_prediction_or_story_of_logged_actions)
{
    static const char *const commands[] = {"guess p1-rule1 --json", "summarise --json",
                                           "measures --measure pauses_per_minute --json"};
    const char *before[G_N_ELEMENTS(commands)];
    ok("actlex -w actlex.db demo");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        before[i] = ok("actlex %s --where \"participant < 'p3' AND task = 'rule1'\"", commands[i]);
    load(AREAS);
    assert_has(visited(), "price");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        assert_is(ok("actlex %s --where \"participant < 'p3' AND task = 'rule1'\"", commands[i]),
                  before[i]);
}

TEST(the_geometry_given_with_the_areas_becomes_the_default)
{
    import_gaze(gaze("ann", "a", "t", "15"));
    put_file("areas.csv", AREAS);
    ok("actlex areas --load areas.csv --px-per-degree 40");
    assert_is(column(ok("actlex measures --measure saccade_deg --json"), "saccade_deg"), "10");
    assert_lacks(said(), "assumed");
    assert_is(column(ok("actlex gaze --brief --json --px-per-degree 80"), "amplitude_deg"), "5");
}

/* The header of a PNG of 500 by 600 pixels, which is all that an SVG figure reads of it. */
static void put_image(const char *path)
{
    static const char header[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\xf4\0\0\x02\x58";
    g_assert_true(g_file_set_contents(path, header, sizeof header, NULL));
}

static const char *figure(const char *command)
{
    return ok("actlex export --replace f.svg '%s' && cat f.svg", command);
}

TEST(a_figure_has_the_image_in_its_place_and_the_areas_that_its_sessions_share)
{
    import_gaze(format("%s%s", gaze("ann", "a", "cat", "15"), gaze("bob", "b", "dog", "15")));
    put_image("cat.png");
    assert_lacks(figure("gaze a"), "<image");
    assert_has(figure("gaze a --stimulus cat.png"),
               "<image x=\"160\" y=\"0\" width=\"320\" height=\"384\"");
    assert_has(said(), "image of 500x600 was shown at 250,0,500,600");
    assert_has(figure("gaze a --stimulus cat.png --stimulus-at 0,0,250,300"),
               "<image x=\"0\" y=\"0\" width=\"160\" height=\"192\"");
    assert_fails(2, "actlex gaze a --stimulus cat.png --stimulus-at 1,2,3",
                 "takes X,Y,WIDTH,HEIGHT");
    assert_fails(1, "actlex gaze a --stimulus gaze.csv", "not a PNG or JPEG");
    load("stimulus,name,x,y,w,h\ncat.png,<whiskers>,0,0,400,600\n,menu,500,0,400,100\n");
    ok("rm cat.png");
    const char *own = figure("gaze a");
    assert_has(own, "<image");
    assert_has(own, "&lt;whiskers&gt;");
    const char *shared = figure("gaze");
    assert_has(shared, ">menu<");
    assert_lacks(shared, "whiskers");
    assert_lacks(shared, "<image");
    assert_has(ok("actlex report r.md && cat r.md"), "areas of interest");
}

TEST(a_trial_s_name_can_be_its_stimulus)
{
    put_file("gaze.csv", format(GAZE_HEADER "%s", gaze("ann", "a", "shelf.png", "11")));
    ok("actlex import gaze.csv --screen 1000x600 --map trial=task --map task=");
    assert_is(column(load("stimulus,name,x,y,width,height\nshelf,logo,0,0,200,600\n"), "looked"),
              "1");
}
