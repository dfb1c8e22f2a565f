#include "tests/screens/display.h"
#include "tests/support/logs.h"

static void tour(int width, int height)
{
    static const char *const stops[][3] = {
        {"1", "561 sessions", "simulated"},
        {"2", "␣↓ ␣↑", "merge tree"},
        {"3", "⣿", "300"},
        {"4", "frequent activities by task", "████"},
        {"5", "macro F1", "top features of each task"},
        {"6" ESCAPE, "summaries", "characters"},
        {"7", "4 to 6", "routes, the shortest first"},
        {"8", "corrections", "SELECT"},
        {"?", "filter as you type", "SQL: type a statement"},
    };
    Display *display = display_demo(width, height);
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
        press(display, stops[i][0]);
        see(display, stops[i][1]);
        see(display, stops[i][2]);
    }
    display_finish(display, "Q");
}

TEST(tuning_draws_its_curve_and_a_timeline_suggests_elements)
{
    put_file("a.csv",
             "session,intention,action,role,label\na,Go,click,link,Home\na,Go,click,link,Shop\n"
             "b,Go,click,link,Home\nb,Go,click,link,Shop\n");
    ok("actlex import a.csv && ln -s '" SOURCE_FOLDER "/tests/reference/tiny-llama' tiny");
    Display *display = display_start("actlex", 100, 30);
    see(display, "▶a");
    press(display, ENTER);
    see(display, "Home");
    press(display, "n");
    assert_has(see(display, "the next element, after step 1"), "Shop");
    press(display, ":tune --base tiny --epochs 1000000" ENTER);
    see(display, "loss by epoch");
    press(display, CTRL_C);
    see(display, "ancelled");
    press(display, ":tune --base tiny --replace" ENTER);
    see(display, "summariser");
    display_finish(display, "Q");
}

TEST(the_vocabulary_can_be_ranked_by_surprise_and_read_as_gestures)
{
    Display *display = display_demo(80, 24);
    press(display, "2");
    see(display, "␣↓ ␣↑");
    press(display, "o");
    assert_has(see(display, "by surprise"), "meaning");
    press(display, ":vocab --modality actions" ENTER);
    see(display, "actions ·");
    press(display, "m");
    see(display, "gestures ·");
    see(display, "stroke");
    display_finish(display, "Q");
}

TEST(the_demo_fills_every_screen_at_80x24)
{
    tour(80, 24);
}

TEST(the_demo_fills_every_screen_at_160x50)
{
    tour(160, 50);
}

TEST(a_screen_is_drawn_exactly)
{
    import_text("a.csv", format(KEY_HEADER "%s%s", typing("ann", "first", "copy", "ab", 1),
                                typing("bob", "second", "copy", "a", 1)));
    Display *display = display_start("actlex", 60, 14);
    see(display, "  4  6  8  9"); /* one task, and no actions */
    assert_is(see(display, "Type 2 characters."),
              " 1 Sessions  2  3  4  6  8  9                               \n"
              "┌ 2 sessions · 2 participants · 6 events ──────────────────┐\n"
              "│ session  participant  task  channels  events  duration   │\n"
              "│▶first    ann          copy  keys           4    300 ms   │\n"
              "│ second   bob          copy  keys           2    100 ms   │\n"
              "│                                                          │\n"
              "│                                                          │\n"
              "└──────────────────────────────────────────────────────────┘\n"
              "┌ first ───────────────────────────────────────────────────┐\n"
              "│ summary      Type 2 characters.                          │\n"
              "│ participant  ann                                         │\n"
              "│ task         copy                                        │\n"
              "└───────────────────────────────────────────────── more ↓ ─┘\n"
              " actlex.db     i import  t label  : command  Q quit  ? help \n");
    display_finish(display, "Q");
}

TEST(enter_goes_from_an_activity_to_its_occurrences_to_the_timeline)
{
    import_two_tasks();
    Display *display = display_start("actlex", 80, 24);
    press(display, "2");
    see(display, "▶k1");
    press(display, DOWN);
    see(display, "┌ k2 ");
    press(display, ENTER);
    see(display, "occurrences of k2");
    press(display, "j" ENTER);
    const char *timeline = see(display, "▶   7  0:00.600  keydown  b");
    assert_has(timeline, "┃   8  0:00.700  keyup    b");
    press(display, "q");
    see(display, "occurrences of k2");
    press(display, ESCAPE);
    see(display, "▶k2");
    display_finish(display, "Q");
}

TEST(a_confusion_cell_opens_its_windows)
{
    import_two_tasks();
    Display *display = display_start("actlex", 80, 24);
    press(display, "5");
    see(display, "12 windows in 4 folds");
    press(display, "w");
    see(display, "120 windows in 4 folds");
    press(display, "\033[Z" DOWN RIGHT ENTER);
    see(display, "windows of two taken for two");
    press(display, "j" ENTER);
    see(display, "▶  11  0:01.000");
    display_finish(display, "Q");
}

TEST(a_violin_and_a_bar_open_their_activities)
{
    Display *display = display_demo(80, 24);
    press(display, "3");
    see(display, "⣿");
    press(display, "lll" ENTER);
    see(display, "mouse · 300 merges");
    press(display, "4");
    see(display, "▶draw");
    press(display, ENTER);
    see(display, "in task=draw");
    display_finish(display, "Q");
}

TEST(a_hit_opens_at_the_sub_goal_that_matched)
{
    Display *display = display_demo(100, 30);
    press(display, "fwish list" ENTER);
    see(display, "▶pagesbooks");
    press(display, ENTER);
    see(display, "▶   4");
    press(display, ":synonyms --where 'domain IS NOT NULL'" ENTER);
    see(display, "▶session");
    press(display, ENTER);
    see(display, "a: 4 steps");
    press(display, ENTER);
    see(display, "▶type \"Leeds\" into Search");
    display_finish(display, "Q");
}

TEST(a_long_table_is_filtered_and_sorted_between_keys)
{
    import_two_tasks();
    Display *display = display_start("actlex", 80, 24);
    see(display, "▶p1-one");
    press(display, ":sql \"WITH r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r LIMIT 250000) "
                   "SELECT 'r' || n AS row FROM r\"" ENTER);
    see(display, "1 of 250,000");
    press(display, "G/000$" ENTER);
    see(display, "/000$ 250 of 250");
    press(display, "sS");
    see(display, "▶r99000");
    press(display, ESCAPE);
    see(display, "1,108 of 250,000"); /* after r99001 to r99999, r9901 to r9999 and r991 to r999 */
    display_finish(display, "Q");
}

TEST(filter_sort_and_export_agree)
{
    import_two_tasks();
    Display *display = display_start("actlex", 80, 24);
    see(display, "▶p1-one");
    press(display, "/p[23");
    see(display, "/p[23");
    press(display, "]");
    see_gone(display, "p4-one");
    press(display, ENTER "sS");
    see(display, "▶p3-two");
    press(display, "e" ENTER);
    see(display, "wrote 4 rows to sessions.csv");
    assert_is(ok("cut -d, -f1 sessions.csv | xargs"), "session p3-two p3-one p2-two p2-one");
    press(display, ESCAPE);
    see(display, "p4-one");
    press(display, "esessions.csv" ENTER);
    see(display, "replace it?");
    press(display, "y" ENTER);
    see(display, "wrote 8 rows");
    press(display, ":history saved" ENTER);
    see(display, "`run` replays them");
    display_finish(display, "Q");
    assert_is(ok("rm sessions.csv; head -2 saved | actlex run - >/dev/null; cut -d, -f1 "
                 "sessions.csv | xargs"),
              "session p3-two p3-one p2-two p2-one");
}

TEST(an_empty_workbench_says_what_fills_it)
{
    put_file("my log.csv", KEY_HEADER "p,fresh,t,0,keydown,a\np,fresh,t,5,focus,\n");
    Display *display = display_start("actlex", 80, 24);
    see(display, ":import PATH");
    g_assert_false(g_file_test("actlex.db", G_FILE_TEST_EXISTS));
    press(display, "imy\t" ENTER);
    see(display, "skipped: \"focus\" events");
    press(display, "q");
    see(display, "▶fresh");
    press(display, "5");
    see(display, "recognition needs two tasks");
    press(display, ":demo" ENTER);
    see(display, "▶p1-write");
    display_finish(display, "Q");
}

TEST(screens_follow_changes_from_here_and_from_elsewhere)
{
    import_two_tasks();
    Display *display = display_start("actlex", 80, 24);
    see(display, "8 sessions");
    press(display, "tit's new" ENTER);
    see(display, "task         it's new");
    press(display, ":drop p4-two" ENTER);
    see(display, "drop 1 session · 1 participant · 100 events? (y/n)");
    press(display, "n" ENTER);
    press(display, "2");
    see(display, "▶k1      200");
    ok("actlex drop p1-one");
    see(display, "▶k1      150");
    press(display, "1");
    see(display, "7 sessions");
    press(display, ":drop --where \"participant = 'p4'\"" ENTER);
    see(display, "drop 2 sessions");
    press(display, "y" ENTER);
    see(display, "5 sessions");
    display_finish(display, "Q");
}

TEST(a_failed_command_leaves_the_screen_as_it_was)
{
    Display *display = display_demo(80, 24);
    press(display, ":show nobody" ENTER);
    assert_has(see(display, "no session is called \"nobody\""), "▶p1-write");
    press(display, "j");
    see_gone(display, "no session is called");
    display_finish(display, ":q" ENTER);
}

TEST(losses_show_as_they_fall_and_cancelling_returns)
{
    Display *display = display_demo(80, 24);
    press(display, ":recognise --epochs 3000 --layers 1 --width 8 --modality mouse" ENTER);
    see(display, "5 fits to run: about");
    see(display, "transformer, bpe-300, window 200");
    see(display, "loss by epoch");
    press(display, CTRL_C);
    assert_has(see(display, "finished folds are kept"), "561 sessions");
    display_finish(display, "Q");
}

TEST(a_sweep_s_bar_leads_to_its_confusion_matrix_and_windows)
{
    Display *display = display_demo(80, 24);
    press(display, ":sweep --modality mouse --layers 1 --width 8 --epochs 1 --windows 100 "
                   "--encodings none,bpe-50" ENTER);
    assert_has(see(display, "Tukey HSD"), "████");
    press(display, "j" ENTER);
    assert_has(see(display, "training loss · bpe-50, window 100"), "confusion");
    press(display, "\t" ENTER);
    see(display, "confidence");
    press(display, ":curve" ENTER);
    see(display, "learning curve");
    press(display, "1m");
    see(display, "hold ms");
    press(display, "b");
    see(display, "by participant");
    press(display, "1d");
    see(display, "draw, survey");
    display_finish(display, "Q");
}

TEST(the_search_follows_typing_and_only_the_last_is_remembered)
{
    Display *display = display_demo(80, 24);
    press(display, "fboots");
    assert_has(see(display, "▶shoebox"), "find: boots");
    press(display, "\025wish");
    see(display, "▶pagesbooks");
    press(display, ESCAPE);
    see(display, "▶p1-write");
    press(display, "ftable" ENTER);
    see(display, "similar sessions: table");
    see(display, "▶tablefor");
    press(display, "L");
    see(display, "similar sessions: tablefor");
    press(display, ":history h.txt" ENTER);
    see(display, "h.txt");
    display_finish(display, "Q");
    assert_has(file_text("h.txt"), "find table\nfind --like tablefor");
    assert_lacks(file_text("h.txt"), "boots");
}

TEST(the_search_screen_takes_a_question_and_its_pattern_can_be_edited)
{
    Display *display = display_demo(80, 24);
    press(display, "6");
    see(display, "find: ");
    press(display, "who used bold but never italic" ENTER);
    see(display, "read as bold & !italic");
    press(display, "!");
    see(display, ":match 'bold & !italic'");
    press(display, ENTER);
    see(display, "· bold & !italic");
    display_finish(display, "Q");
}

TEST(the_threshold_of_synonyms_steps_on_screen)
{
    Display *display = display_demo(80, 24);
    press(display, ":goals --threshold 0.4" ENTER);
    see(display, "▶g1");
    press(display, "p");
    see(display, "intentions · similarity 0.4 by words");
    press(display, "t");
    see(display, "similarity 0.45");
    press(display, "w");
    see(display, "▶window");
    press(display, "\t\t");
    assert_has(see(display, "synonyms · windows · similarity 0.45"), "…:1-3");
    display_finish(display, "Q");
}

TEST(a_goal_opens_its_sessions_and_routes_and_can_be_renamed)
{
    Display *display = display_demo(100, 30);
    press(display, "7");
    see(display, "▶g1");
    press(display, "/reserve" ENTER);
    see(display, "reserve a table · routes");
    press(display, ENTER);
    see(display, "6 sessions · 6 participants");
    press(display, "q");
    press(display, "r");
    see(display, "▶tablefor-1");
    press(display, ENTER);
    see(display, "1 session · 1 participant");
    press(display, "qqndine" ENTER);
    see(display, "▶dine");
    press(display, "q" ESCAPE);
    see(display, "  dine  ");
    display_finish(display, "Q");
}

TEST(a_timeline_guesses_at_its_cursor_and_prediction_leads_to_its_folds)
{
    Display *display = display_demo(80, 24);
    press(display, ":show tablefor-1:2-3" ENTER);
    see(display, "▶   2");
    press(display, "p");
    assert_has(see(display, "after step 2 of tablefor-1"), "intent");
    press(display, ":predict next --no-gaze --trees 5 --depth 5" ENTER);
    assert_has(see(display, "▶blend"), "ANOVA over folds");
    press(display, ENTER);
    see(display, "each fold");
    display_finish(display, "Q");
}
