/* One session as a file gives it, from its first event until the file has been imported. A file
 * can hold millions, so they and their texts lie in the arena of the file's EventSink, and what few
 * sessions have is kept apart. */
#pragma once

#include "data/event_totals.h"
#include "import/fields.h"
#include "store/event_writer.h"
#include "store/session_writer.h"
#include "util/string_table.h"

/* A list of attributes, the latest first. Lists are never changed, so sessions share them. */
typedef struct AttributeList {
    const char *key, *value;
    struct AttributeList *earlier; /* or NULL */
    int64_t stored_set;            /* the loader's: the list's id in the workspace, or 0 */
} AttributeList;

/* The elements that an action was chosen among; see mind2web_page.h. */
typedef struct {
    size_t action;  /* which of the session's actions, from 1 */
    size_t chosen;  /* the line of the element that was acted on, from 1; or 0 */
    char *elements; /* a line each */
} CandidatePage;

typedef struct {
    GPtrArray *participant_attributes; /* of char *: key, value, key, value ... */
    StringTable *secrets;              /* entered values that must not be stored */
    GArray *pages;                     /* of CandidatePage */
    /* Properties for the events whose own stop short of them (see properties_extend()), or NULL. */
    char *late_properties;
} SessionExtras;

/* What becomes of a session of the file; see reimport.h. */
typedef enum __attribute__((packed)) {
    MERGE_NEW,       /* its events are new or changed, and are kept */
    MERGE_FRESH,     /* the same, and nothing in the workspace has to do with the session */
    MERGE_APPENDED,  /* its events just continue a stored session */
    MERGE_UNCHANGED, /* the workspace has those events already */
    MERGE_DROPPED,   /* the user has dropped the session */
    MERGE_EMPTY,     /* the file names it, but gives it no event */
} MergeOutcome;

typedef struct {
    const char *labels[LABEL_FIELDS]; /* the participant and the session are never NULL */
    const char *identity;             /* those two labels as one string */
    /* What stands for the participant before a login: the device's id, or UNKNOWN_PARTICIPANT. NULL
     * if the log names no users, or is no log of actions. */
    const char *anonymous_id;
    int64_t last_us; /* the time of its last row, if that was known at its first; otherwise 0 */
    double screen_width, screen_height; /* NaN if unknown */
    AttributeList *attributes;          /* or NULL */
    SessionExtras *extras;              /* or NULL */
    EventTotals totals;                 /* of the events that this file gives */
    uint64_t detail_digest;             /* of their properties; 0 if they have none */
    uint32_t index;                     /* in EventSink.sessions */
    bool out_of_order;                  /* some event came after a later one */
    bool cut_at_idle;                   /* the log has no session for it; see row_sessions.h */

    /* Only the loader touches the rest. */
    MergeOutcome outcome;
    bool lacks_pieces;     /* some pieces of the session were dropped, and stay out */
    EventStream stream;    /* its session is 0 until the first event is written */
    StoredSession *before; /* the session before this file; NULL if it was not in the workspace */
    int64_t idle_us;       /* the idle time at which the session was split, or 0 */
} PendingSession;

/* The events that the session had before this file. */
static inline uint64_t pending_steps_before(const PendingSession *pending)
{
    return pending->before ? pending->before->events : 0;
}

static inline bool pending_is_anonymous(const PendingSession *pending)
{
    return g_strcmp0(pending->labels[FIELD_PARTICIPANT], pending->anonymous_id) == 0;
}
