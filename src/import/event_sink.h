/* Where every reader puts what it reads from one file: sessions, their events, and remarks for
 * the import report. Readers know nothing of the workspace. They run on a thread of their own,
 * and their events reach the loader in batches, so a file of any size takes little memory. */
#pragma once

#include "data/event.h"
#include "import/fields.h"
#include "import/io/input.h"
#include "import/origin.h"
#include "util/pattern.h"
#include "util/string_table.h"
#include "util/time_parser.h"

typedef struct {
    const char *format;             /* the name of a reader or a dialect, or NULL to recognise it */
    const GPtrArray *dialects;      /* of Dialect */
    const char *column_map[FIELDS]; /* see heading_match() */
    const char *labels[LABEL_FIELDS];   /* these override what the file and its path say */
    Pattern *path_pattern;              /* named groups take labels from the path; may be NULL */
    double screen_width, screen_height; /* 0 unless given */
    int64_t time_unit_ns;               /* 0 unless given */
    char decimal;                       /* 0 unless given */
    DateOrder dates;
    Origin origin;
    int64_t split_us; /* the idle time of --split, or 0 */
    bool skip_bad_rows, replace, restore;
    const GPtrArray *roots; /* of char *: the absolute paths that this `import` was given */
    GHashTable *loaded;     /* the set of paths that it has imported so far */
} ImportOptions;

/* The elements that an action was chosen among; see mind2web_page.h. */
typedef struct {
    size_t action, chosen; /* from 1 */
    char *elements;
} CandidatePage;

typedef enum {
    MERGE_NEW,       /* its events are new or changed, and are kept */
    MERGE_UNCHANGED, /* the workspace has those events already */
    MERGE_DROPPED,   /* the user has dropped the session */
} MergeOutcome;

/* One session as this file gives it. */
typedef struct {
    char *labels[LABEL_FIELDS];         /* participant and session are always there, and fixed */
    char *identity;                     /* those two as one string */
    double screen_width, screen_height; /* NaN if unknown */
    GPtrArray *attributes;              /* of char *: key, value, key, value ... */
    GPtrArray *participant_attributes;  /* more of those */
    StringTable
        *secrets;  /* that were entered, and must not be stored where they come back; or NULL */
    GArray *pages; /* of CandidatePage */
    uint64_t counts[CHANNELS];
    uint64_t digest;                   /* of its events */
    int64_t start_us, end_us;          /* NO_TIME without times */
    bool out_of_order;                 /* some event came after a later one */
    double x_min, x_max, y_min, y_max; /* of the mouse */
    size_t index;                      /* its place in EventSink.drafts */
    /* Only the loader's thread touches these. */
    int64_t id;
    uint64_t steps_before, steps;
    char *task_before; /* the session's label in the workspace */
    bool existed;      /* the session was in the workspace before this file */
    int64_t idle_us;   /* the idle time at which the session was split, or 0 */
    bool lacks_pieces; /* some pieces of the session were dropped, and stay out */
    MergeOutcome outcome;
} PendingSession;

enum {
    BATCH_EVENTS = 4096,
    MIN_EVENTS_FOR_DUPLICATE = 20, /* two people do not produce this many equal events */
};

typedef struct {
    Event events[BATCH_EVENTS];
    PendingSession *sessions[BATCH_EVENTS];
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
    uint64_t skipped;    /* rows or records */
    uint64_t good_rows, bad_rows;
    GError *first_bad;        /* why the first bad row is bad */
    uint64_t label_digest;    /* of the labels that the file itself gives */
    uint64_t option_digest;   /* of those that options give, or 0 */
    bool semicolons;          /* separate its cells, as where the comma marks decimals */
    bool named_by_path;       /* nothing but its path says whose sessions these are */
    OriginEvidence positions; /* as stored, on the screens of known size */
    bool lacks_screen;        /* --origin was given, and some position has no screen size */
    struct EventSinkState *state;
} EventSink;

EventSink *event_sink_new(const ImportOptions *options, const SourcePath *place, Job *job);
void event_sink_free(EventSink *sink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventSink, event_sink_free)

/* For readers. */

/* The session that has these labels, of which any may be NULL. The options and the file's path
 * supply the rest. `anonymous` says that the format never names participants. */
PendingSession *event_sink_session(EventSink *sink, const char *const in_file[LABEL_FIELDS],
                                   bool anonymous, GError **error);
void event_sink_set_attribute(EventSink *sink, PendingSession *pending, const char *key,
                              const char *value);
/* The text less the secrets that their form shows. It lasts until the next event is added. */
const char *event_sink_filter_text(EventSink *sink, const char *text);
/* Keeps a value that was entered in a secret field out of the whole session. */
void event_sink_add_secret(EventSink *sink, PendingSession *pending, const char *secret);
/* A session has one screen size: the options' or else its first. If the screen has this size now,
 * which may be NaN, the event's places are scaled to that. */
void event_sink_fit_screen(EventSink *sink, PendingSession *pending, double width, double height,
                           Event *event);
/* Copies the event and its strings, less any secret in them (see data/secrets.h). */
void event_sink_add(EventSink *sink, PendingSession *pending, const Event *event);
/* A remark, made once however often it is repeated. */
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
