#include "tests/screens/display.h"

static void from_a_session_to_its_gaze_and_timeline(int width, int height)
{
    Display *display = display_demo(width, height);
    press(display, "/p1-rule1" ENTER);
    see(display, "▶p1-rule1");
    press(display, "v");
    see(display, "scan path · p1-rule1");
    assert_has(see(display, "gaze heat map"), "█");
    press(display, "j" ENTER);
    see(display, "▶   6  0:00.200  saccade");
    press(display, "a");
    see(display, "▶   6  0:00.200  gaze");
    press(display, "v");
    see(display, "▶fixation");
    press(display, "d!");
    see(display, "--detector idt");
    press(display, CTRL_C);
    see_gone(display, "--detector idt");
    display_finish(display, "Q");
}

TEST(gaze_at_80x24)
{
    from_a_session_to_its_gaze_and_timeline(80, 24);
}

TEST(gaze_at_160x50)
{
    from_a_session_to_its_gaze_and_timeline(160, 50);
}

TEST(the_path_marks_the_event_at_the_cursor)
{
    put_file("a.csv", "time_ms,x,y\n0,100,500\n200,900,500\n400,900,500\n");
    ok("actlex import a.csv --screen 1000x1000");
    Display *display = display_start("actlex", 80, 24);
    see(display, "▶a");
    press(display, "v");
    assert_has(see(display, "mouse path"), "·  @⠉");
    press(display, "j");
    see(display, "@  ·");
    display_resize(display, 20, 8);
    see_gone(display, "mouse heat map");
    display_finish(display, "Q");
}
