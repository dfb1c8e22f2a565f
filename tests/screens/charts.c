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

TEST(a_narrow_screen_cuts_names_and_never_a_statistic)
{
    ok("actlex -w actlex.db demo");
    Display *display = display_start("actlex", 80, 24);
    see(display, "Sessions");
    press(display, ":differ \"task in ('write')\" \"task in ('survey', 'none')\" "
                   "\"task in ('draw', 'none')\" --measure duration_ms" ENTER);
    see(display, "F(2, 18) = 78.93  <0.001");
    display_finish(display, "Q");
}
