/* The note that says how long work will take. */
#include "tests/support/test.h"

#include "util/duration_notice.h"

/* The job's notes after two updates, of work that began `elapsed` seconds ago. */
static const char *notes_after(double elapsed, double done, double total)
{
    g_autoptr(Job) job = job_new();
    DurationNotice notice = duration_notice_start(job, "tuning");
    notice.started -= elapsed;
    duration_notice_update(&notice, done, total);
    duration_notice_update(&notice, done, total);
    g_autoptr(Result) result = job_take_partial_result(job);
    if (!result)
        return "";
    g_assert_cmpuint(result->notes->len, ==, 1);
    return format("%s", (const char *)result->notes->pdata[0]);
}

TEST(long_work_is_announced_once)
{
    assert_is(notes_after(600, 2, 5), "tuning will take about 15 minutes");
}

TEST(nothing_is_said_too_early_or_of_short_work)
{
    assert_is(notes_after(-600, 1, 1000), "");
    assert_is(notes_after(600, 0, 1000), "");
    assert_is(notes_after(600, 999, 1000), "");
    assert_is(notes_after(600, 1, 0), "");
}
