/* One activity's occurrences, beside its merge tree and its neighbours. */
#include "views/views.h"

enum { OCCURRENCES, FACTS };

static void layout(Screen *screen, Rect area)
{
    bool wide = rect_is_wide(area);
    screen_place(screen, OCCURRENCES, rect_take_share(&area, wide ? 62 : 50));
    screen_flow(screen, FACTS, area, wide ? 1 : 2);
}

const View context_view = {.name = "Activity",
                           .commands = "context",
                           .empty_text = "It does not occur in this group.",
                           .layout = layout};
