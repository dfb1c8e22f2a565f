/* The order of actions: paths, flow, funnels, drivers, subsequences and matches. They share a tab,
 * and a menu of keys that lead from each to the others. */
#include "views/views.h"

#define JOURNEY_MENU                                                                               \
    {'p',                                                                                          \
     "paths",                                                                                      \
     "the commonest routes; in a funnel, those to this step",                                      \
     .runs = "paths",                                                                              \
     .link = "paths",                                                                              \
     .in_menu = true},                                                                             \
        {'w',                                                                                      \
         "flow",                                                                                   \
         "what follows what; on a step or an edge, walk from there",                               \
         .runs = "flow",                                                                           \
         .link = "flow",                                                                           \
         .in_menu = true},                                                                         \
        {'u',                                                                                      \
         "funnel",                                                                                 \
         "a funnel, starting from this row's steps",                                               \
         .prompt = "funnel ",                                                                      \
         .link = "funnel",                                                                         \
         .edits_link = true,                                                                       \
         .in_menu = true},                                                                         \
        {'d',                                                                                      \
         "drivers",                                                                                \
         "what goes with a goal; in a funnel, with this step",                                     \
         .prompt = "drivers ",                                                                     \
         .link = "drivers",                                                                        \
         .in_menu = true},                                                                         \
        {'c', "subsequences", "common subsequences", .runs = "frequent --gaps", .in_menu = true},  \
    {                                                                                              \
        'm', "match", "the sessions that fit a pattern", .prompt = "match ", .in_menu = true       \
    }

#define SEGMENT_KEY                                                                                \
    {                                                                                              \
        'x', "segment", .global = true                                                             \
    }

#define JOURNEY_VIEW(item) .name = "Journeys", .tab = 9, .menu_item = (item)

const View paths_view = {
    JOURNEY_VIEW("paths"),
    .tab_command = "paths",
    .needs = CONTENT_ACTIONS | CONTENT_INPUT,
    .commands = "paths",
    .enter_hint = "sessions",
    .keys = VIEW_KEYS(JOURNEY_MENU, SEGMENT_KEY),
    .layout = layout_stacked,
};

const View flow_view = {
    JOURNEY_VIEW("flow"),
    .commands = "flow",
    .enter_hint = "sessions",
    .keys = VIEW_KEYS(JOURNEY_MENU, {'l', "walk on", .global = true},
                      {'h', "walk back", .global = true}, SEGMENT_KEY),
    .layout = layout_stacked,
};

const View funnel_view = {
    JOURNEY_VIEW("funnel"),
    .commands = "funnel",
    .enter_hint = "who left",
    .keys = VIEW_KEYS(JOURNEY_MENU,
                      {'a', "arrived", "the sessions that reached this step", .link = "reached"},
                      {'b', "by", "a funnel for each value of the next attribute", .option = "by"},
                      SEGMENT_KEY, {'n', "people", "count people, or sessions", .option = "per"}),
    .layout = layout_stacked,
};

const View drivers_view = {
    JOURNEY_VIEW("drivers"),  .commands = "drivers",
    .enter_hint = "sessions", .keys = VIEW_KEYS(JOURNEY_MENU, SEGMENT_KEY),
    .layout = layout_stacked,
};

const View subsequences_view = {
    JOURNEY_VIEW("subsequences"),
    .commands = "frequent",
    .option = "gaps",
    .enter_hint = "sessions",
    .keys = VIEW_KEYS(JOURNEY_MENU, {'n', "length", "only longer ones", .option = "length"},
                      SEGMENT_KEY),
    .layout = layout_stacked,
};

static void layout_matches(Screen *screen, Rect area)
{
    screen_place_with_preview(screen, area, 60);
}

const View match_view = {
    JOURNEY_VIEW("match"),    .commands = "match",
    .enter_hint = "timeline", .keys = VIEW_KEYS(JOURNEY_MENU, SEGMENT_KEY),
    .layout = layout_matches,
};
