/* Where every reader puts what it reads from one file: sessions, their events, and remarks for
 * the import report. Readers know nothing of the workspace. They run on a thread of their own,
 * and their events reach the loader in batches, so a file of any size takes little memory. */
#pragma once

#include "base/event.h"
#include "base/names.h"
#include "base/pattern.h"
#include "base/times.h"
#include "import/fields.h"
#include "import/input.h"
#include "import/origin.h"

typedef struct {
    const char *format;        /* the name of a reader or a dialect, or NULL to recognise it */
    const GPtrArray *dialects; /* of Dialect */
    const char *map[FIELDS];   /* see heading_read() */
    const char *labels[LABEL_FIELDS];   /* these override what the file and its path say */
    Pattern *names;                     /* named groups take labels from the path; may be NULL */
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

/* The elements that an action was chosen among; see page.h. */
typedef struct {
    size_t action, chosen; /* from 1 */
    char *elements;
} Page;

typedef enum {
    DRAFT_NEW,       /* its events are new or changed, and are kept */
    DRAFT_UNCHANGED, /* the workspace has those events already */
    DRAFT_DROPPED,   /* the user has dropped the session */
} DraftOutcome;

/* One session as this file gives it. */
typedef struct {
    char *labels[LABEL_FIELDS];         /* participant and session are always there, and fixed */
    char *identity;                     /* those two as one string */
    double screen_width, screen_height; /* NaN if unknown */
    GPtrArray *attributes;              /* of char *: key, value, key, value ... */
    GPtrArray *of_participant;          /* more of those */
    Names *secrets; /* that were entered, and must not be stored where they come back; or NULL */
    GArray *pages;  /* of Page */
    uint64_t counts[CHANNELS];
    uint64_t digest;                   /* of its events */
    int64_t start_us, end_us;          /* NO_TIME without times */
    bool disordered;                   /* some event came after a later one */
    double x_min, x_max, y_min, y_max; /* of the mouse */
    size_t ordinal;                    /* its place in Collector.drafts */
    /* Only the loader's thread touches these. */
    int64_t id;
    uint64_t steps_before, steps;
    char *task_before; /* the session's label in the workspace */
    bool existed;      /* the session was in the workspace before this file */
    int64_t idle_us;   /* the idle time at which the session was split, or 0 */
    bool lacks_pieces; /* some pieces of the session were dropped, and stay out */
    DraftOutcome outcome;
} Draft;

enum {
    BATCH_EVENTS = 4096,
    EVENTS_THAT_PROVE_A_COPY = 20, /* two people do not produce this many equal events */
};

typedef struct {
    Event events[BATCH_EVENTS];
    Draft *drafts[BATCH_EVENTS];
    size_t count;
    GStringChunk *strings;
    bool last; /* the reader has finished */
} Batch;

/* The loader may read the public fields once it has taken the last batch. */
typedef struct {
    const ImportOptions *options;
    const Place *place;
    Job *job;
    const char *format; /* set by the reader */
    GPtrArray *drafts;  /* of Draft, in order of appearance */
    GPtrArray *notes;   /* of char *: what was guessed and skipped */
    uint64_t skipped;   /* rows or records */
    uint64_t good_rows, bad_rows;
    GError *first_bad;        /* why the first bad row is bad */
    uint64_t label_digest;    /* of the labels that the file itself gives */
    uint64_t given_digest;    /* of those that options give, or 0 */
    bool semicolons;          /* separate its cells, as where the comma marks decimals */
    bool named_by_path;       /* nothing but its path says whose sessions these are */
    OriginEvidence positions; /* as stored, on the screens of known size */
    bool lacks_screen;        /* --origin was given, and some position has no screen size */
    struct CollectorState *state;
} Collector;

Collector *collector_new(const ImportOptions *options, const Place *place, Job *job);
void collector_free(Collector *collector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Collector, collector_free)

/* For readers. */

/* The session that has these labels, of which any may be NULL. The options and the file's path
 * supply the rest. `anonymous` says that the format never names participants. */
Draft *collector_session(Collector *collector, const char *const in_file[LABEL_FIELDS],
                         bool anonymous, GError **error);
void collector_set_attribute(Collector *collector, Draft *draft, const char *key,
                             const char *value);
/* The text less the secrets that their form shows. It lasts until the next event is added. */
const char *collector_filter_text(Collector *collector, const char *text);
/* Keeps a value that was entered in a secret field out of the whole session. */
void collector_add_secret(Collector *collector, Draft *draft, const char *secret);
/* A session has one screen size: the options' or else its first. If the screen has this size now,
 * which may be NaN, the event's places are scaled to that. */
void collector_fit_screen(Collector *collector, Draft *draft, double width, double height,
                          Event *event);
/* Copies the event and its strings, less any secret in them (see base/secrets.h). */
void collector_add(Collector *collector, Draft *draft, const Event *event);
/* A remark, made once however often it is repeated. */
void collector_note(Collector *collector, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define SECRETS_NOTE "passwords, codes, keys and card numbers were not stored"
/* Counts a row that is left out for a reason, a plural noun phrase such as "\"focus\" events". */
void collector_skip(Collector *collector, const char *what);
/* Counts a row as good if `problem` is NULL, and otherwise as bad, taking the error. Readers go
 * on after bad rows, so that the report can say how many are good. */
void collector_judge_row(Collector *collector, size_t line, GError *problem);
/* What was skipped, such as "\"focus\" events (2)"; empty if nothing was. The caller frees it. */
char *collector_skipped(const Collector *collector);
/* Sends the last batch. */
void collector_finish(Collector *collector);

/* For the loader: waits for the next batch, and gives it back when done with it. */
Batch *collector_take(Collector *collector);
void collector_recycle(Collector *collector, Batch *batch);
