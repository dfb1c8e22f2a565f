/* The prompt, the mouse, signals and terminals of all sorts. */
#include "tests/screens/display.h"
#include "tests/support/logs.h"

#define ENDLESS                                                                                    \
    "sql WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"

TEST(utf8_is_edited_by_characters_and_shown_by_columns)
{
    Display *display = display_demo(80, 24);
    press(display, ":sql SELECT 'é日本x'");
    see_cursor_at(display, 20);
    press(display, LEFT LEFT LEFT);
    see_cursor_at(display, 16);
    press(display, "\177ü");
    see(display, ":sql SELECT 'éü本x'");
    see_cursor_at(display, 15);
    press(display, ENTER);
    see(display, "▶éü本x");
    display_finish(display, "Q");
}

TEST(a_long_line_scrolls_sideways)
{
    Display *display = display_demo(80, 24);
    press(display, format(":find start %s finish", kept(g_strnfill(100, 'x'))));
    assert_lacks(see(display, "xx finish"), "start");
    see_cursor_at(display, 79);
    press(display, "\001");
    assert_lacks(see(display, ":find start"), "finish");
    press(display, ESCAPE);
    see(display, "? help");
    display_finish(display, "Q");
}

TEST(a_paste_is_text_and_never_keys)
{
    Display *display = display_demo(80, 24);
    press(display, "\033[200~find Q\tboots\rdrop p1-write\r\033[201~");
    assert_has(see(display, ":find Q boots drop p1-write"), "561 sessions");
    press(display, ENTER);
    see(display, "▶shoebox");
    display_finish(display, "Q");
}

TEST(tab_completes_in_a_pop_up)
{
    Display *display = display_demo(80, 24);
    press(display, ":voc\t--m\t");
    assert_has(see(display, "│ --modality"), "│ --merges");
    press(display, "\t\t\t mo\t" ENTER);
    see(display, "┌ mouse · ");
    display_finish(display, "Q");
}

TEST(history_is_searched_and_outlasts_the_program)
{
    Display *display = display_demo(80, 24);
    press(display, ":find boots" ENTER);
    see(display, "similar sessions: boots");
    press(display, ":query tasks" ENTER);
    assert_has(see(display, "key events"), "›│"); /* the table goes on to the right */
    display_finish(display, "Q");
    assert_is(ok("stat -c %%a .local/state/actlex/history"), "600");
    display = display_demo(80, 24);
    press(display, ":" UP);
    see(display, ":query tasks");
    press(display, CTRL_C ":\022boo");
    see(display, "boo': find boots");
    press(display, ENTER);
    see(display, "similar sessions: boots");
    display_finish(display, "Q");
}

TEST(ctrl_c_cancels_the_work_and_not_the_program)
{
    Display *display = display_demo(80, 24);
    press(display, ":" ENDLESS ENTER);
    see(display, "Ctrl-C cancel");
    press(display, "2");
    assert_has(see(display, "▶k1"), "running SQL");
    press(display, CTRL_C);
    see(display, "cancelled");
    press(display, CTRL_C);
    see(display, "nothing is running");
    press(display, ":" ENDLESS ENTER);
    see(display, "Ctrl-C cancel");
    display_finish(display, "Q");
}

TEST(any_size_will_do_at_any_time)
{
    static const int sizes[][2] = {{20, 5}, {3, 2}, {1, 1}, {40, 12}, {121, 7}, {250, 70}};
    Display *display = display_demo(80, 24);
    for (const char *tab = "2345678?1"; *tab; tab++) {
        press(display, format("%c\t:ab", *tab));
        see(display, ":ab");
        for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
            display_resize(display, sizes[i][0], sizes[i][1]);
        assert_has(see(display, " actlex   1 Sessions  2 Vocabulary"), ":ab");
        display_resize(display, 80, 24);
        see(display, " 1 Sessions 2 Vocab 3");
        press(display, CTRL_C);
    }
    display_finish(display, "Q");
}

TEST(the_wheel_scrolls_and_clicks_choose)
{
    Display *display = display_demo(80, 24);
    press(display, "\033[<65;5;5M");
    see(display, "▶p2-write");
    press(display, "g\033[<0;5;6M\033[<0;5;6m");
    see(display, "▶p1-survey");
    press(display, "\033[<0;5;6M\033[<0;5;6m");
    see(display, "mousemove");
    press(display, "\033[<0;16;1M\033[<0;16;1m");
    see(display, "merge tree");
    display_finish(display, "Q");
}

TEST(a_plain_terminal_gets_ascii_and_no_colour)
{
    import_text("a.csv", "participant,session,action\np,Köln\033]0;owned\a,ls\n");
    Display *display = display_start("LC_ALL=C NO_COLOR=1 actlex", 80, 24);
    assert_has(see(display, ">K?ln?]0;owned?"), "+ 1 session . 1 participant");
    g_assert_true(g_str_is_ascii(display_bytes(display)));
    assert_lacks(display_bytes(display), "\033]0");
    assert_lacks(display_bytes(display), "\033[36m");
    display_finish(display, "Q");
    display = display_start("actlex", 80, 24);
    see(display, "▶Köln");
    assert_has(display_bytes(display), "\033[36m");
    display_finish(display, "Q");
}

TEST(the_plain_prompt_completes_and_survives_ctrl_c)
{
    import_two_tasks();
    Display *display = display_start("actlex repl", 100, 40);
    see(display, "actlex> ");
    press(display, "sho\tp3-t\t--brief" ENTER);
    see(display, "Type 50 characters.");
    press(display, ENDLESS ENTER);
    see(display, "running SQL");
    press(display, CTRL_C);
    see(display, "actlex: cancelled");
    press(display, "half a line");
    see(display, "actlex> half a line");
    press(display, CTRL_C);
    see(display, "half a line^C");
    press(display, "version" ENTER);
    see(display, "actlex 0.");
    display_finish(display, "quit" ENTER);
}

TEST(any_signal_leaves_the_terminal_as_it_was)
{
    ok("actlex -w actlex.db demo");
    static const char *const signals[] = {"TERM", "HUP", "QUIT", "USR1", "ABRT", "SEGV"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(signals); i++) {
        bool plain = i % 2;
        put_file(
            "run",
            format("ulimit -c 0; stty -g >before; sh -c 'echo $$ >pid; exec actlex %s 2>errors'\n"
                   "stty -g >after; echo over; read -r line\n",
                   plain ? "repl" : ""));
        Display *display = display_start("sh run", 80, 24);
        see(display, plain ? "actlex>" : "Sessions");
        ok("kill -%s $(cat pid)", signals[i / 2]);
        see(display, "over");
        ok("cmp before after");
        const char *bytes = display_bytes(display);
        assert_has(g_strrstr(bytes, "\033[?2004h"), "\033[?2004l");
        if (!plain)
            assert_has(g_strrstr(bytes, "\033[?1049h"), "\033[?1049l");
        display_finish(display, ENTER);
    }
}

TEST(drop_asks_on_a_terminal_and_never_in_a_script)
{
    import_two_tasks();
    put_file("drop.actlex", "drop p2-one\n");
    put_file("run", "actlex drop p1-one; actlex drop p1-two; actlex run drop.actlex\n"
                    "actlex drop p2-two --yes; echo over; read -r line\n");
    Display *display = display_start("sh run", 80, 24);
    see(display, "drop 1 session · 1 participant · 200 events? [y/N]");
    press(display, ENTER);
    see(display, "100 events? [y/N]");
    press(display, "y" ENTER);
    see(display, "over");
    display_finish(display, ENTER);
    assert_is(rows("SELECT session FROM sessions WHERE participant < 'p3'"), "p1-one");
}
