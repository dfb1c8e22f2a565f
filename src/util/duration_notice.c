#include "util/duration_notice.h"

#include <math.h>

enum { MEASURED_SECONDS = 2, MIN_SECONDS_LEFT = 10 };

DurationNotice duration_notice_start(Job *job, const char *work)
{
    return (DurationNotice){job, work, clock_seconds()};
}

SmallString duration_estimate_text(double seconds)
{
    if (seconds < 90)
        return text_quantity((uint64_t)ceil(seconds), "second");
    if (seconds < 90 * 60)
        return text_quantity((uint64_t)llround(seconds / 60), "minute");
    return small_printf("%.1f hours", seconds / 3600);
}

void duration_notice_update(DurationNotice *notice, double done, double total)
{
    double elapsed = clock_seconds() - notice->started;
    if (!notice->work || elapsed < MEASURED_SECONDS || done <= 0)
        return;
    double left = elapsed * (total - done) / done;
    if (left >= MIN_SECONDS_LEFT)
        job_note(notice->job, "%s will take about %s", notice->work,
                 duration_estimate_text(left).text);
    notice->work = NULL;
}
