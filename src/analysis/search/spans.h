/* Spans are the parts of sessions among which goals and synonyms are sought: whole sessions,
 * sub-goals or sliding windows, each with its route and the text by which it is compared. */
#pragma once

#include "analysis/study.h"
#include "text/routes.h"

typedef enum { SPANS_SESSIONS, SPANS_SUBGOALS, SPANS_WINDOWS } SpanKind;

typedef struct {
    const Session *session;
    uint32_t first_step, last_step; /* 0 for the whole session */
    uint32_t text; /* index in `texts`: its task steps' route_text(), or a part's summary */
    Route route;
    uint32_t route_id; /* index in `routes` */
    /* For named events, the index in `outcomes` of what they came to; otherwise NO_STRING. Their
     * text is then an outline, which equal routes share, and so do those that differ in loops. */
    uint32_t outcome;
} Span;

typedef struct {
    GArray *all;                    /* of Span, session by session */
    StringTable *texts;             /* the distinct ones */
    StringTable *routes, *outcomes; /* the distinct route_key()s and outcomes */
    GPtrArray *timelines, *actions; /* own what the spans point into */
} Spans;

static inline const Span *span_at(const Spans *spans, size_t index)
{
    return &g_array_index(spans->all, Span, index);
}

static inline bool span_is_story(const Span *span)
{
    return span->outcome != NO_STRING;
}

/* Whole sessions, sub-goals of two steps or more, or every window of 2 to `max_length` actions.
 * Spans with neither a labelled element nor named events are left out, and so are the sub-goals of
 * named events, each of which is one step or loop. The caller frees the result. */
Spans *spans_read(const Study *study, SpanKind kind, size_t max_length, GError **error);
void spans_free(Spans *spans);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spans, spans_free)

/* Whether any session has labelled elements and is no story of named events. */
bool study_has_ui_routes(const Study *study);
/* The session's stored summary, or else the rules'. The caller frees it. */
char *session_sentence(const Study *study, const Session *session);
/* The span's summary, which the caller frees. */
char *span_summary(const Study *study, const Spans *spans, const Span *span);
/* The steps by which the span is compared and named: a whole session's without its login. */
Route span_task_steps(const Span *span);
/* "SESSION" or "SESSION:FIRST-LAST". The caller frees it. */
char *span_name(const Span *span);
/* The actions among a timeline's steps `first` to `last`, which may lie past its end: an array of
 * Event that borrows the timeline's strings. The caller frees it. */
GArray *timeline_actions(const Timeline *timeline, uint64_t first, uint64_t last);
/* The rules' summary of a route, in lower case and without its full stop. The caller frees it. */
char *route_summary(const Route *route);
