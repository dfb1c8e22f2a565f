/* Files as their loggers wrote them. The counts were taken from the files with awk and Python. */
#include "tests/support/logs.h"

TEST(every_logger_is_recognised)
{
    static const char *const cases[][3] = {
        {"sapimouse", "table", "3,6,0,27130,0,0"},
        {"evtrack", "table", "1,2,0,234,0,0"},
        {"keystrokes/fixed_text.csv.gz", "table", "60,240,48000,0,0,0"},
        {"keystrokes/keypad.csv", "table", "30,600,13200,0,0,0"},
        {"rrweb", "rrweb", "1,2,0,424,11,0"},
        {"recorder", "recorder", "1,3,0,0,27,0"},
        {"selenium", "selenium", "1,11,0,0,49,0"},
        {"ui-log/StudentRecord_segmented.csv.gz", "task-mining", "1,50,0,0,1539,0"},
        {"ui-log/log1.xes.gz", "xes", "1,100,0,0,1400,0"},
        {"eyelink", "eyelink", "3,14,0,0,0,5317"},
        {"tobii", "tobii-sdk", "1,2,0,0,0,1857"},
        {"pupil", "pupil", "1,1,0,0,0,1324"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (!import_real(format("formats/%s", cases[i][0])))
            return;
        assert_is(rows("SELECT DISTINCT format FROM files"), cases[i][1]);
        assert_is(rows("SELECT count(DISTINCT participant), count(*), sum(key_events), "
                       "sum(mouse_events), sum(actions), sum(gaze_samples) FROM sessions"),
                  cases[i][2]);
        const char *events = "--csv sql 'SELECT session, step, time_ms, kind, name, x, y, role, "
                             "label, value FROM timeline' | cksum";
        assert_is(
            ok("actlex export a.xes && actlex -w back.db import a.xes >&2 && actlex -w back.db %s",
               events),
            ok("actlex %s", events));
        ok("actlex report a.html && ! grep -q LittleFrank actlex.db && rm actlex.db back.db a.xes "
           "a.html");
    }
}

TEST(a_mouse_tracking_study_has_a_session_for_each_trial)
{
    if (!import_real("mouse-tracking.csv.gz"))
        return;
    assert_is(rows("SELECT count(DISTINCT participant), count(*), sum(mouse_events) FROM sessions"),
              "60,1140,235261");
    assert_is(rows("SELECT value, count(*) FROM attributes WHERE key = 'Condition' GROUP BY 1"),
              "Atypical,360|Typical,780");
}
