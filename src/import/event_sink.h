/* Where every reader puts what it reads from one file: sessions, their events, and notes for the
 * import's report. Readers know nothing of the workspace.
 *
 * A reader calls event_sink_session() and then event_sink_add() for each event, on a thread of
 * its own; reader_thread.c calls event_sink_finish() after it. The events reach the loader's
 * thread through a bounded queue of batches, so a file of any size takes little memory. */
#pragma once

#include "data/event.h"
#include "import/fields.h"
#include "import/io/input.h"
#include "import/origin.h"
#include "store/session_files.h"
#include "util/pattern.h"
#include "util/string_table.h"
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
} ImportOptions;

/* The elements that an action was chosen among; see mind2web_page.h. */
typedef struct {
    size_t action;  /* which of the session's actions, from 1 */
    size_t chosen;  /* the line of the element that was acted on, from 1; or 0 */
    char *elements; /* a line each */
} CandidatePage;

/* What becomes of a session of the file; see reimport.h. */
typedef enum {
    MERGE_NEW,       /* its events are new or changed, and are kept */
    MERGE_UNCHANGED, /* the workspace has those events already */
    MERGE_DROPPED,   /* the user has dropped the session */
} MergeOutcome;

/* One session as this file gives it. */
typedef struct {
    char *labels[LABEL_FIELDS];         /* the participant and the session are never NULL */
    char *identity;                     /* those two labels as one string */
    size_t index;                       /* in EventSink.sessions */
    double screen_width, screen_height; /* NaN if unknown */
    GPtrArray *attributes;              /* of char *: key, value, key, value ... */
    GPtrArray *participant_attributes;  /* likewise */
    StringTable *secrets;               /* entered values that must not be stored; or NULL */
    GArray *pages;                      /* of CandidatePage */
    EventTotals totals;                 /* of the events that this file gives */
    bool out_of_order;                  /* some event came after a later one */

    /* Only the loader's thread touches the rest. */
    int64_t id;            /* in the workspace; 0 until the first event is written */
    uint64_t steps_before; /* the events that the session had before this file */
    uint64_t steps;        /* and with those written so far */
    char *task_before;     /* the task that earlier files gave the session, or NULL */
    bool existed;          /* the session was in the workspace before this file */
    int64_t idle_us;       /* the idle time at which the session was split, or 0 */
    bool lacks_pieces;     /* some pieces of the session were dropped, and stay out */
    MergeOutcome outcome;
} PendingSession;

enum {
    BATCH_EVENTS = 4096,
    MIN_EVENTS_FOR_DUPLICATE = 20, /* two people do not produce this many equal events */
};

typedef struct {
    Event events[BATCH_EVENTS];
    PendingSession *sessions[BATCH_EVENTS]; /* of each event */
    size_t count;
    GStringChunk *strings;
    bool last; /* the reader has finished */
} EventBatch;

/* The loader may read the public fields once it has taken the last batch. */
typedef struct {
    const ImportOptions *options;
    const SourcePath *source;
    Job *job;
    const char *format;  /* set by the reader */
    GPtrArray *sessions; /* of PendingSession, in order of appearance */
    GPtrArray *notes;    /* of char *: what was guessed and skipped */
    uint64_t skipped;    /* rows or records that were bad or held no event */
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
void event_sink_set_attribute(EventSink *sink, PendingSession *pending, const char *key,
                              const char *value);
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
/* Sends the last batch. */
void event_sink_finish(EventSink *sink);

/* For the loader: waits for the next batch, and gives it back when done with it. */
EventBatch *event_sink_next_batch(EventSink *sink);
void event_sink_recycle_batch(EventSink *sink, EventBatch *batch);
