/* Tells the user, near the start of long work, how long it will take. The work's own first seconds
 * give the speed, so the estimate holds for any model and device. */
#pragma once

#include "util/job.h"
#include "util/text.h"

/* Such as "40 seconds", "5 minutes" or "2.5 hours". */
SmallString duration_estimate_text(double seconds);

typedef struct {
    Job *job;
    const char *work; /* the subject of "will take about"; NULL once the estimate is made */
    double started;   /* by clock_seconds() */
} DurationNotice;

/* Starts the clock. A NULL `work` makes a notice that says nothing. */
DurationNotice duration_notice_start(Job *job, const char *work);
/* Call as the work goes on. The job gets at most one note, and none if little time is left. */
void duration_notice_update(DurationNotice *notice, double done, double total);
