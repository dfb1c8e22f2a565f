/* The Journeys screens and segments, on a small made-up shop. */
#include "tests/screens/display.h"

static void import_shop(void)
{
    static const struct {
        int sessions;
        const char *device, *route;
    } kinds[] = {{30, "desktop", "home,search,add to cart,pay"},
                 {20, "mobile", "home,search,search,add to cart,error"},
                 {12, "mobile", "home"},
                 {8, "desktop", "home,search,home,search"},
                 {5, "mobile", "home,add to cart,pay"}};
    g_autoptr(GString) log = g_string_new("session,participant,time_s,action,device\n");
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        g_auto(GStrv) route = g_strsplit(kinds[kind].route, ",", -1);
        for (int i = 0; i < kinds[kind].sessions; i++)
            for (int step = 0; route[step]; step++)
                g_string_append_printf(log, "s%zu-%d,p%zu-%d,%d,%s,%s\n", kind, i, kind, i,
                                       step * (step + 4), route[step], kinds[kind].device);
    }
    put_file("shop.csv", log->str);
    ok("actlex -w shop.db import shop.csv");
}

static Display *open_journeys(int width, int height)
{
    import_shop();
    Display *display = display_start("actlex -w shop.db", width, height);
    see(display, "s0-0");
    press(display, "9");
    see(display, "5 paths");
    return display;
}

static void expect(Display *display, const char *keys, const char *title, const char *golden)
{
    press(display, keys);
    see(display, title);
    see_screen(display, format(SOURCE_FOLDER "/tests/golden/screens/%s.txt", golden));
}

TEST(golden_screens_lead_from_a_path_to_a_timeline)
{
    Display *display = open_journeys(80, 24);
    see_gone(display, "Tasks");
    expect(display, "", "5 paths", "paths");
    press(display, "u");
    see(display, ":funnel home search 'add to cart' pay");
    expect(display, ENTER, "median time", "funnel");
    expect(display, "Gd", "what goes with", "drivers");
    press(display, "qa");
    see(display, "30 of 75 sessions");
    press(display, "q" ENTER);
    see(display, "20 of 75 sessions");
    press(display, ENTER);
    see(display, "┃   4");
    press(display, "qqp");
    see(display, "1 path from add to cart to pay");
    expect(display, "c", "frequent subsequences", "subsequences");
    press(display, "qqb");
    see(display, "mobile");
    press(display, "B");
    see_gone(display, "mobile");
    press(display, "q");
    see(display, "5 paths");
    display_finish(display, "Q");
}

TEST(golden_screens_walk_through_the_flow)
{
    Display *display = open_journeys(80, 24);
    expect(display, "w", "flow · 75 sessions", "flow");
    press(display, "l");
    see(display, "into and out of home");
    expect(display, RIGHT, "into and out of search", "neighbours");
    press(display, ENTER);
    see(display, "50 of 75 sessions");
    press(display, "qh" ENTER);
    see(display, "58 of 75 sessions");
    press(display, "qh");
    see(display, "◀(start)");
    press(display, "hq");
    see(display, "flow · 75 sessions");
    display_finish(display, "Q");
}

TEST(golden_screens_keep_a_segment_until_one_key_clears_it)
{
    Display *display = open_journeys(80, 24);
    press(display, ":funnel home pay --by device --within 1m" ENTER);
    see(display, "mobile");
    press(display, "Gx");
    see(display, "the segment has 32 sessions");
    expect(display, ":paths" ENTER, "2 paths", "segment");
    press(display, "1");
    assert_has(see(display, "32 sessions · "), "segment matches(");
    press(display, ":drop" ENTER);
    see(display, "does not count by itself");
    press(display, "X");
    assert_lacks(see(display, "75 sessions · "), "X clear");
    press(display, ":sessions --where \"device = 'mobile'\"" ENTER);
    see(display, "37 sessions · ");
    press(display, "X");
    see(display, "75 sessions · ");
    press(display, "x");
    see(display, ":segment");
    press(display, "events = 1" ENTER);
    see(display, "12 sessions · ");
    display_finish(display, "Q");
}

TEST(a_compared_action_opens_its_sessions)
{
    Display *display = open_journeys(80, 24);
    press(display, ":compare device=mobile device=desktop" ENTER);
    see(display, "20 : 0");
    press(display, "/error" ENTER "g" ENTER);
    see(display, "20 of 37 sessions");
    display_finish(display, "Q");
}

#define LONG_PATTERN                                                                               \
    "home .. search .. home .. search .. home .. search .. home .. serch .. home .. search .. "    \
    "home"

/* Checks that the caret is under the misspelt name. */
static void see_pointer(Display *display)
{
    g_auto(GStrv) lines = g_strsplit(see(display, "-^"), "\n", -1);
    size_t at = 1;
    while (!strstr(lines[at], "-^"))
        at++;
    assert_has(lines[at - 1], "serch");
    g_assert_cmpint(strstr(lines[at - 1], "serch") - lines[at - 1], ==,
                    strchr(lines[at], '^') - lines[at]);
}

TEST(a_pattern_is_completed_and_its_errors_point_at_the_place)
{
    Display *display = open_journeys(60, 24);
    press(display, "mhome .. !ad\t");
    see(display, ":match home .. !\"add to cart\"");
    press(display, ENTER);
    see(display, "20 of 75 sessions");
    press(display, "m" LONG_PATTERN ENTER);
    see_pointer(display);
    display_finish(display, "Q");
}

TEST(the_repl_shows_its_segment_and_points_at_errors)
{
    import_shop();
    Display *display = display_start("actlex -w shop.db repl", 80, 24);
    see(display, "actlex>");
    press(display, "segment device = 'mobile'" ENTER);
    see(display, "actlex [device = 'mobile']>");
    press(display, "flow search" ENTER);
    see(display, "↻ search");
    press(display, "match " LONG_PATTERN ENTER);
    see_pointer(display);
    display_finish(display, "quit" ENTER);
}

TEST(the_journeys_screens_fit_any_size)
{
    Display *display = open_journeys(80, 24);
    static const char *const commands[][2] = {
        {"paths", "5 paths"}, {"flow search", "flow into"}, {"funnel home pay", "┌ funnel"}};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        press(display, format(":%s" ENTER, commands[i][0]));
        see(display, commands[i][1]);
        for (int height = 3; height < 12; height++) {
            display_resize(display, 3 * height, height);
            press(display, "Gg");
        }
        display_resize(display, 80, 24);
        see(display, commands[i][1]);
    }
    display_finish(display, "Q");
}
