/* The findings about a goal: the funnel that leads to it, where most sessions stop, and what goes
 * with reaching it. */
#pragma once

#include "analysis/findings/journey_findings.h"
#include "analysis/findings/main_funnel.h"

/* Sets the topics that concern the goal. */
void findings_add_goal(Findings *findings, const Study *study, const Segment *segment, Goal goal,
                       JourneyTopics *topics);
