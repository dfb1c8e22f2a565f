/* The findings about keys and the mouse, from the measures of all the sessions and of each task. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/study.h"

/* Adds nothing for a study without keys or mouse events. Rage and dead clicks are counted only
 * `with_marks`, since the findings about journeys have them too. */
bool findings_add_input(Findings *findings, const Study *study, bool with_marks, GError **error);
