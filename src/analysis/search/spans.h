/* The stretches of sessions that synonyms are looked for among. */
#pragma once

#include "analysis/study.h"
#include "text/routes.h"

typedef enum { SPANS_SESSIONS, SPANS_SUBGOALS, SPANS_WINDOWS } SpanKind;

typedef struct {
    const Session *session;
    uint32_t first_step, last_step; /* 0 for the whole session */
    const char *summary;
    uint32_t text; /* the summary without the interface's name, among the texts */
    Route route;
} Span;

typedef struct {
    GArray *all; /* of Span, session by session */
    StringTable *texts;
    GPtrArray *timelines, *actions; /* what the spans point into */
} Spans;

/* Whole sessions, sub-goals of two steps or more, or every window of 2 to `longest` actions. Those
 * without a labelled element are left out. */
Spans *spans_read(const Study *study, SpanKind kind, size_t longest, GError **error);
void spans_free(Spans *spans);

/* Whether it has an action on a labelled element. */
bool session_has_label(const Study *study, const Session *session);
/* "SESSION" or "SESSION:FIRST-LAST". The caller frees it. */
char *span_name(const Span *span);
/* The actions among a timeline's steps `first` to `last`, which may lie past its end: an array of
 * Event that borrows the timeline's strings. The caller frees it. */
GArray *timeline_actions(const Timeline *timeline, uint64_t first, uint64_t last);
/* Some actions in the words of the rules. The caller frees it. */
char *route_summary(const Route *route);
