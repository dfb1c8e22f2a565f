/* Whole screens of the demo, compared as text with those in tests/golden/screens. */
#include "tests/screens/display.h"

typedef struct {
    const char *keys, *name;
} Stop;

static void tour(int width, int height, const Stop *stops, size_t count)
{
    ok("actlex -w demo.db demo");
    Display *display = display_start("actlex -w demo.db", width, height);
    for (size_t i = 0; i < count; i++) {
        press(display, stops[i].keys);
        see_screen(display, format(SOURCE_FOLDER "/tests/golden/screens/%s.txt", stops[i].name));
    }
    display_finish(display, "Q");
}

TEST(the_screens_of_a_small_terminal)
{
    static const Stop stops[] = {
        {"", "sessions"},
        {ENTER, "timeline"},
        {"2", "vocabulary"},
        {ENTER, "context"},
        {"3", "lengths"},
        {"4", "frequent"},
        {":find table --by words" ENTER, "search"},
        {":synonyms --by words" ENTER, "synonyms"},
        {":align railhop-7 tablefor-1" ENTER, "alignment"},
        {"8", "sql"},
        {":measures --by task" ENTER, "measures"},
        {":gaze p1-rule6 --px-per-degree 40" ENTER, "gaze"},
    };
    tour(80, 24, stops, G_N_ELEMENTS(stops));
}

TEST(the_screens_of_a_wide_terminal)
{
    static const Stop stops[] = {
        {"", "wide-sessions"}, {"2", "wide-vocabulary"}, {"?", "wide-keys"}};
    tour(140, 32, stops, G_N_ELEMENTS(stops));
}
