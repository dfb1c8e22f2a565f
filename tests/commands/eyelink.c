/* How EyeLink's recordings and trials become sessions. */
#include "tests/support/logs.h"

/* Imports a file that is written in short: "[" and "]" for START and END, a number for a sample at
 * that x, "#ID" for TRIALID, "." for TRIAL_RESULT, "=VALUE" for the TRIAL_VAR "level", and "~" for
 * a pause. Returns each session with its samples, trial_id and level. */
static const char *sessions_of(const char *script)
{
    g_autoptr(GString) text =
        g_string_new("** CONVERTED FROM p.edf\nMSG\t1 DISPLAY_COORDS 0 0 799 599\n");
    g_auto(GStrv) words = g_strsplit(script, " ", -1);
    int ms = 1000;
    for (char **word = words; *word; word++, ms += 2) {
        if (**word == '[' || **word == ']')
            g_string_append_printf(text, "%s\t%d \tLEFT\tSAMPLES\n",
                                   **word == '[' ? "START" : "END", ms);
        else if (**word == '#')
            g_string_append_printf(text, "MSG\t%d TRIALID %s\n", ms, *word + 1);
        else if (**word == '.')
            g_string_append_printf(text, "MSG\t%d TRIAL_RESULT 0\n", ms);
        else if (**word == '=')
            g_string_append_printf(text, "MSG\t%d !V TRIAL_VAR level %s\n", ms, *word + 1);
        else if (**word == '~')
            ms += 5000;
        else
            g_string_append_printf(text, "%d\t%s\t50\t900\n", ms, *word);
    }
    ok("rm -f actlex.db");
    import_text("p.asc", text->str);
    return rows(
        "SELECT session, group_concat(CAST(x AS INT), ''), "
        "(SELECT value FROM attributes a WHERE a.session_id = t.session_id AND key = 'trial_id'), "
        "(SELECT value FROM attributes a WHERE a.session_id = t.session_id AND key = 'level') "
        "FROM timeline t GROUP BY session");
}

TEST(a_variable_belongs_to_its_whole_trial)
{
    assert_is(sessions_of("#a =x [ 1 ] . #b [ 2 =y 3 ] . #c [ 4 ] =z ."),
              "p-1,1,a,x|p-2,23,b,y|p-3,4,c,z");
    assert_is(sessions_of("#a [ 1 ] [ 2 ] =x . [ 3 ]"), "p-1,1,a,x|p-2,2,a,x|p-3,3,,");
    assert_is(sessions_of("#a =x [ 1 ] =y . =z #b =w . #c [ 2 ]"), "p-1,1,a,y|p-2,2,c,");
}

TEST(a_variable_after_each_recording_is_that_recording_s)
{
    assert_is(sessions_of("[ 1 ] =x [ 2 ] =y"), "p-1,1,,x|p-2,2,,y");
    assert_is(sessions_of("#a [ 1 ] =x [ 2 ] =y"), "p-1,1,a,x|p-2,2,a,y");
}

TEST(the_trials_of_one_recording_are_sessions)
{
    assert_is(sessions_of("[ #a 1 =x . #b 2 =y #c 3 . ]"), "p-1,1,a,x|p-2,2,b,y|p-3,3,c,");
    assert_is(column(ok("actlex import p.asc --map trial= --dry-run --json"), "sessions"), "1");
    assert_is(sessions_of("[ 1 ~ 2 #a 3 =x . 4 #b 5 =y . 6 ]"),
              "p-1,12,,|p-2,3,a,x|p-3,5,b,y|p-between,46,,");
}

TEST(a_recording_of_one_trial_stays_whole)
{
    assert_is(sessions_of("[ 1 #a 2 =x . 3 ] [ 4 #b 5 =y ] [ 6 #c 7 ]"),
              "p-1,123,a,x|p-2,45,b,y|p-3,67,c,");
}
