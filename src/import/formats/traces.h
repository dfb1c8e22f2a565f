/* What the formats share in which one JSON record is a whole trace of UI actions. Each such
 * format is a TraceFormat, whose `read` fills an ActionTrace through the trace_add functions.
 * trace_collect() then takes the secrets out of the whole trace and passes it to the sink. */
#pragma once

#include "import/event_sink.h"
#include "import/formats/web.h"
#include "import/io/json_stream.h"

/* One trace on its way to the sink. It borrows from the record, and lasts for one call of `read`.
 */
typedef struct {
    const char *labels[LABEL_FIELDS];
    const Json *record;                 /* the whole record, which may hold several traces */
    double screen_width, screen_height; /* or 0 */
    GArray *steps;                      /* of Event */
    GArray *pages;                      /* of Page, whose text is in `strings` */
    StringTable *secrets;               /* the values to keep out of everything */
    SelectorParser *selectors;
    GStringChunk *strings; /* for text that is not the record's own */
    bool lost_page;        /* an action has candidates that could not be read */
    const char *skip;      /* if set, why the trace is left out */
} ActionTrace;

typedef struct {
    const char *name;
    bool (*recognises)(const Json *record);
    bool (*read)(const Json *record, ActionTrace *trace, GError **problem);
    const char *list; /* the member that holds a record's traces, or NULL if it is one */
    bool anonymous;   /* see event_sink_session() */
    /* The format's own members, with spaces between. A trace's other scalars are attributes. */
    const char *members;
} TraceFormat;

extern const TraceFormat mind2web_format, motif_format, recorder_format, selenium_format;

/* Adds an action; empty text counts as absent. `in_secret` is what the format itself knows
 * of the element, beyond its role and label. */
void trace_add_step(ActionTrace *trace, const char *operation, const char *role, const char *label,
                    const char *value, bool in_secret);

/* For recorders that keep selectors but not an element's type. Takes a field without a name for a
 * password's if it is the last one before a button that logs in, or follows a password field. */
void trace_guess_passwords(ActionTrace *trace);

/* Adds the opening of a page. The first gives the trace its interface. */
void trace_add_visit(ActionTrace *trace, const char *url);

/* Reads one record into the sink. Fails only where the whole file must. */
bool trace_collect(const TraceFormat *format, const Json *record, size_t line, EventSink *sink,
                   GError **error);
