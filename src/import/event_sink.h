/* Where every reader puts what it reads from one file: sessions, their events, and notes for the
 * import's report. Readers know nothing of the workspace.
 *
 * A reader calls event_sink_session() and then event_sink_add() for each event. read_events() in
 * log_reading.h calls event_sink_start() before it and event_sink_finish() after it. */
#pragma once

#include "data/secrets.h"
#include "import/batch_queue.h"
#include "import/io/input.h"
#include "import/origin.h"
#include "util/pattern.h"
#include "util/spill_arena.h"
#include "util/time_parser.h"

/* What the user said about the files. A number is 0, and a pointer NULL, unless it was given. */
typedef struct {
    const char *format;               /* the name of a format or a dialect */
    const GPtrArray *dialects;        /* of Dialect: all that are known; never NULL */
    const char *column_map[FIELDS];   /* see heading_match() */
    const char *labels[LABEL_FIELDS]; /* these override what the file and its path say */
    Pattern *path_pattern;            /* its named groups take labels from the path */
    double screen_width, screen_height;
    int64_t time_unit_ns;
    char decimal; /* '.' or ',' */
    DateOrder dates;
    TimeZone zone;       /* of dates that have none, or a doubtful one */
    const char *missing; /* the words that mark a missing value, with spaces between */
    bool gaze;           /* positions without an event's name are gaze samples */
    Origin origin;
    int64_t split_us;       /* the idle time at which sessions will be split */
    bool skip_bad_rows;     /* import the good rows of a file that has bad ones */
    bool replace;           /* a changed file replaces its earlier import */
    bool restore;           /* import even the sessions that were dropped */
    const GPtrArray *roots; /* of char *: the absolute paths that the command was given */
    GHashTable *loaded;     /* the set of paths that the command has imported so far */
    /* The set of headings of user and time in its tables that were cut at idle times, or NULL. */
    GHashTable *cut_tables;
} ImportOptions;

enum { MIN_EVENTS_FOR_DUPLICATE = 20 }; /* two people do not produce this many equal events */

#define ANALYTICS_IDLE_US ((int64_t)30 * 60 * G_USEC_PER_SEC)

/* The loader may read the public fields once the sink has finished. */
typedef struct {
    const ImportOptions *options;
    const SourcePath *source;
    Job *job;
    const char *format;       /* set by the reader */
    GPtrArray *sessions;      /* of PendingSession, in order of appearance */
    SpillArena *arena;        /* holds the sessions, and whatever else lasts as long as they do */
    GPtrArray *property_keys; /* of char *; see data/properties.h */
    uint64_t events;          /* that have been added */
    uint64_t rises,
        falls;        /* events that are later, or earlier, than all of their session's so far */
    GPtrArray *notes; /* of char *: what was guessed and skipped */
    uint64_t skipped; /* rows or records that were bad or held no event */
    uint64_t good_rows, bad_rows;
    GError *first_bad;        /* why the first bad row is bad */
    uint64_t label_digest;    /* of the labels that the file itself gives */
    uint64_t option_digest;   /* of the labels that options give, or 0 */
    bool semicolons;          /* the separator is ";", which suggests decimal commas */
    bool named_by_path;       /* only the path says whose sessions these are */
    OriginEvidence positions; /* of the events on screens of known size */
    bool lacks_screen;        /* --origin was given, and some position has no screen size */
    /* A reader that knows its format may set these before the first event. */
    Origin origin;           /* at first that of the options, which a reader must not overrule */
    int64_t idle_us;         /* rows without a session are cut into sessions at such a pause */
    bool unique_session_ids; /* a session's name identifies it, whoever its rows' users are */
    struct EventSinkState *state;
} EventSink;

EventSink *event_sink_new(const ImportOptions *options, const SourcePath *source, Job *job);
void event_sink_free(EventSink *sink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventSink, event_sink_free)

/* For readers. */

/* Finds or adds the session that has these labels, of which any may be NULL. The options and the
 * file's path supply the rest. `anonymous` says that the format never names participants. The
 * sink owns the result. */
PendingSession *event_sink_session(EventSink *sink, const char *const in_file[LABEL_FIELDS],
                                   bool anonymous, GError **error);
/* The label that the options or the path give to all the file's sessions, or NULL. */
const char *event_sink_given(const EventSink *sink, LogField field);
/* Filters and copies the attribute. Of two with one key, the first stays. */
void event_sink_set_attribute(EventSink *sink, PendingSession *pending, const char *key,
                              const char *value);
/* The same, for one that counts as a detail: like the events' properties, it does not make the
 * session differ from one that was imported without it. */
void event_sink_set_detail(EventSink *sink, PendingSession *pending, const char *key,
                           const char *value);
/* A list with one more attribute, which is copied but not filtered. */
AttributeList *event_sink_prepend_attribute(EventSink *sink, AttributeList *list, const char *key,
                                            const char *value);
/* The session's extras, which are made if it has none. */
SessionExtras *event_sink_extras(EventSink *sink, PendingSession *pending);
/* See secret_filter_value(). The result lasts until the next call. */
const char *event_sink_filter_value(EventSink *sink, const char *key, const char *value);
/* The text without any secrets that can be recognised by their form. The result lasts until the
 * next event is added. */
const char *event_sink_filter_text(EventSink *sink, const char *text);
/* Keeps a value that was entered in a secret field out of the whole session. */
void event_sink_add_secret(EventSink *sink, PendingSession *pending, const char *secret);
/* A session has one screen size: the one from the options, or else the first that it is given
 * here. If the screen has another size at this event, the event's positions are scaled to the
 * session's size. `width` and `height` may be NaN. */
void event_sink_fit_screen(EventSink *sink, PendingSession *pending, double width, double height,
                           Event *event);
/* Copies the event and its strings, less any secret in them (see data/secrets.h). */
void event_sink_add(EventSink *sink, PendingSession *pending, const Event *event);
/* Adds a note to the report, once however often it is repeated. */
void event_sink_note(EventSink *sink, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define SECRETS_NOTE "passwords, codes, keys and card numbers were not stored"
/* Counts a row that is left out for a reason, a plural noun phrase such as "\"focus\" events". */
void event_sink_skip(EventSink *sink, const char *what);
/* Counts a row as good if `problem` is NULL, and otherwise as bad, taking the error. Readers go
 * on after bad rows, so that the report can say how many are good. */
void event_sink_count_row(EventSink *sink, size_t line, GError *problem);
/* What was skipped, such as "\"focus\" events (2)"; empty if nothing was. The caller frees it. */
char *event_sink_describe_skipped(const EventSink *sink);

/* For whoever runs the reader. Each event goes to `consume`; see batch_queue.h. */
void event_sink_start(EventSink *sink, EventConsumer *consume, void *data);
void event_sink_finish(EventSink *sink);

/* Call this at each step of a walk over all the sessions, which may not fit in memory. */
static inline void event_sink_limit_memory(const EventSink *sink, size_t step)
{
    if (step % ITEMS_BETWEEN_TRIMS == ITEMS_BETWEEN_TRIMS - 1)
        spill_arena_trim(sink->arena);
}

/* A session by its index, for such a walk. */
static inline PendingSession *event_sink_session_at(const EventSink *sink, size_t index)
{
    event_sink_limit_memory(sink, index);
    return sink->sessions->pdata[index];
}

/* For a loop over all the sessions once the file has been read: call it with each index in turn. If
 * the sessions are many, the loop becomes a stage of the job, as in "storing sessions". */
void event_sink_show_progress(const EventSink *sink, size_t index, const char *verb);
