/* Whole screens of the demo, compared as text with those in tests/golden/screens. */
#include "tests/screens/display.h"

typedef struct {
    const char *keys, *name;
} TourStep;

static void tour(int width, int height, const TourStep *steps, size_t count)
{
    ok("actlex -w demo.db demo");
    Display *display = display_start("actlex -w demo.db", width, height);
    for (size_t i = 0; i < count; i++) {
        press(display, steps[i].keys);
        see_screen(display, format(SOURCE_FOLDER "/tests/golden/screens/%s.txt", steps[i].name));
    }
    display_finish(display, "Q");
}

TEST(the_screens_of_a_small_terminal)
{
    static const TourStep steps[] = {
        {"", "sessions"},
        {ENTER, "timeline"},
        {"2", "vocabulary"},
        {ENTER, "context"},
        {"3", "lengths"},
        {"4", "frequent"},
        {":find table --by words" ENTER, "search"},
        {"7", "goals"},
        {":synonyms --by words --where \"domain IS NOT NULL\"" ENTER, "synonyms"},
        {":align railhop-7 tablefor-1" ENTER, "alignment"},
        {"8", "sql"},
        {":measures --by task" ENTER, "measures"},
        {":gaze p1-rule6 --px-per-degree 40" ENTER, "gaze"},
    };
    tour(80, 24, steps, G_N_ELEMENTS(steps));
}

TEST(the_screens_of_a_wide_terminal)
{
    static const TourStep steps[] = {
        {"", "wide-sessions"}, {"2", "wide-vocabulary"}, {"?", "wide-keys"}};
    tour(140, 32, steps, G_N_ELEMENTS(steps));
}
