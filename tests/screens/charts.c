/* The charts of a study's conditions, on the simulated demo. */
#include "tests/screens/display.h"

TEST(a_chart_of_participants_scrolls_and_is_exported_from_any_pane)
{
    ok("actlex -w actlex.db demo");
    Display *display = display_start("actlex", 80, 24);
    see(display, "Sessions");
    press(display, ":differ write survey draw --measure wpm,hold_ms,duration_ms" ENTER);
    see(display, "repeated-measures ANOVA");
    press(display, "ef.svg" ENTER);
    see(display, "drew “each participant");
    assert_has(file_text("f.svg"), ">mean, 95% CI<");
    press(display, "\t\tz");
    see(display, "typing speed");
    see(display, "more ↓");
    press(display, "G");
    see_gone(display, "more ↓");
    see(display, "duration (ms)");
    press(display, ":trajectories --by task" ENTER);
    see(display, "1 draw  2 survey  3 write");
    display_finish(display, "Q");
}
