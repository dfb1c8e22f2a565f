/* The parts of a report that say what was found: the list of findings, and the sections on journeys
 * that bear them out. */
#pragma once

#include "analysis/findings/journey_findings.h"
#include "commands/report_writer.h"

/* Adds the findings about journeys, and their sections. */
void report_add_journeys(Report *report, Findings *findings, const JourneyScope *scope);

/* Each adds a finding from the result, which may be NULL, of `recognise`, `gaze --brief` or
 * `goals`. */
void findings_add_recognition(Findings *findings, const Result *result);
void findings_add_gaze(Findings *findings, const Result *result);
void findings_add_goals(Findings *findings, const Result *result);

/* Puts the findings' section, if there are any, at this block of the document. */
void report_insert_findings(Report *report, const Findings *findings, size_t block);
