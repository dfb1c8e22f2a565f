/* Spans are the parts of sessions among which synonyms are sought: whole sessions, sub-goals or
 * sliding windows, each with its route and its summary. */
#pragma once

#include "analysis/study.h"
#include "text/routes.h"

typedef enum { SPANS_SESSIONS, SPANS_SUBGOALS, SPANS_WINDOWS } SpanKind;

typedef struct {
    const Session *session;
    uint32_t first_step, last_step; /* 0 for the whole session */
    const char *summary;
    uint32_t text; /* index in `texts` of the summary, without the interface's name */
    Route route;
    uint32_t route_id; /* index in `routes` */
    /* For named events, the index in `outcomes` of what they came to; otherwise NO_STRING. Their
     * text is then an outline, which equal routes share, and so do those that differ in loops. */
    uint32_t outcome;
} Span;

typedef struct {
    GArray *all;                    /* of Span, session by session */
    StringTable *texts;             /* the distinct summaries */
    StringTable *routes, *outcomes; /* the distinct route_key()s and outcomes */
    GPtrArray *timelines, *actions; /* own what the spans point into */
} Spans;

/* Whole sessions, sub-goals of two steps or more, or every window of 2 to `max_length` actions.
 * Spans with neither a labelled element nor named events are left out, and so are the sub-goals of
 * named events, each of which is one step or loop. The caller frees the result. */
Spans *spans_read(const Study *study, SpanKind kind, size_t max_length, GError **error);
void spans_free(Spans *spans);

/* Whether any session has labelled elements or named events, without which there are no spans. */
bool study_has_routes(const Study *study);
/* "SESSION" or "SESSION:FIRST-LAST". The caller frees it. */
char *span_name(const Span *span);
/* The actions among a timeline's steps `first` to `last`, which may lie past its end: an array of
 * Event that borrows the timeline's strings. The caller frees it. */
GArray *timeline_actions(const Timeline *timeline, uint64_t first, uint64_t last);
/* The rules' summary of a route, in lower case and without its full stop. The caller frees it. */
char *route_summary(const Route *route);
