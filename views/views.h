/* The workbench's views (see tui/view.h). To add one, write a file in this folder, declare its View
 * here and list it in views.c. A command needs no view: table_view shows any result. */
#pragma once

#include "tui/view.h"

extern const ViewTable view_table;

extern const View sessions_view, vocabulary_view, lengths_view, frequent_view, tasks_view,
    search_view, goals_view, synonyms_view, sql_view, timeline_view, context_view, routes_view,
    alignment_view, sweep_view, prediction_view, curve_view, tuning_view, measures_view, gaze_view,
    help_view, table_view;
extern const View paths_view, flow_view, funnel_view, drivers_view, subsequences_view, match_view;

#define MODALITY_KEY                                                                               \
    {                                                                                              \
        'm', "modality", "the next modality", .option = "modality"                                 \
    }

/* Layouts that several views share. */

/* The first table on top, with at most half of the height, and the others below it. */
void layout_stacked(Screen *screen, Rect area);
/* A table of scores on top, and the significance tests below it, in two columns if there is room.
 */
void layout_above_tests(Screen *screen, Rect area);

/* The keys that lead between the two views of the Synonyms tab. */
#define SYNONYMS_MENU                                                                              \
    {'o',                                                                                          \
     "goals",                                                                                      \
     "what people try to do",                                                                      \
     .runs = "goals",                                                                              \
     .in_menu = true,                                                                              \
     .inherits_options = true},                                                                    \
    {                                                                                              \
        'p', "pairs", "pairs of different routes to one goal",                                     \
            .runs = "synonyms", .in_menu = true, .inherits_options = true                          \
    }
