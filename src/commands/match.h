/* The table of the sessions that fit a pattern, which `match` and `find` both give. */
#pragma once

#include "analysis/journeys/matches.h"
#include "commands/handler.h"

/* "212 of 1,480 sessions · 190 people". */
SmallString matches_totals(const Matches *matches, const Segment *segment);
/* Cells for an OPEN_COLUMN and a PREVIEW_COLUMN that show a session at its match. */
Value matched_session_link(Table *table, const Session *session, MatchedSession matched);
