/* Finds the weeks in which an action is unusually common. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/journeys/journeys.h"

/* `weeks` has the sessions grouped by week. The `goal`, which may be NO_ACTION, is also reported
 * where it is unusually rare. Returns the action of the first finding, or NO_ACTION. */
uint32_t findings_add_weekly_changes(Findings *findings, const Journeys *weeks, uint32_t goal);
