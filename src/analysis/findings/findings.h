/* Findings: a few plain sentences about a study, with exact counts. This module holds the list and
 * its wording, and the others in this folder add to it. docs/methods/findings.md has the rules. */
#pragma once

#include "data/privacy.h"
#include "journeys/action_log.h"
#include "stats/contingency.h"

#define FINDING_SIGNIFICANCE 0.05
enum { MIN_FINDING_SESSIONS = 3 }; /* what fewer do is no finding */

typedef struct {
    Masker *masker;       /* borrowed */
    GPtrArray *sentences; /* of char *, masked */
    bool has_association; /* some sentence says that one thing goes with another */
} Findings;

/* Any text from the logs must be masked already. */
void findings_add(Findings *findings, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The action's title, masked. The caller frees it. */
char *findings_action(const Findings *findings, const Action *action);
/* The same for several, with arrows between them. */
char *findings_route(const Findings *findings, const ActionLog *log, const uint32_t *actions,
                     size_t count);

SmallString prose_count(size_t count);
SmallString prose_percent(Proportion share);  /* 28% */
SmallString prose_share(Proportion share);    /* 22 of 80 (28%) */
SmallString prose_sessions(Proportion share); /* 22 of 80 sessions (28%) */
SmallString prose_duration(double ms);        /* 4.2 seconds, 3.5 minutes, 120 days */
