/* What every analysis works on: a workspace, the sessions chosen from it, a job for progress and
 * cancelling, and a cache of objects. A Study only borrows these.
 *
 * The analyses in this folder join the store to the algorithms. Each returns a stored result if
 * there is one, and otherwise computes the result and stores it. */
#pragma once

#include "lexicon/atoms.h"
#include "store/sessions.h"
#include "util/object_cache.h"

typedef struct {
    Workspace *workspace;
    Selection *selection;
    Job *job;
    ObjectCache *cache;
} Study;

/* The slots of a study's object cache. */
enum {
    CACHE_SESSIONS,      /* the last Selection */
    CACHE_MISSING_MODEL, /* why the encoder could not be loaded, so that it is not tried again */
    CACHE_SEARCH,        /* the search index */
    CACHE_PREDICTOR,     /* the next-action predictor */
    CACHE_ACTION_LOG,    /* see journeys/action_logs.h */
    CACHE_DETAILED_LOG,  /* the same, with keys, clicks or atoms */
    CACHE_NAME_INDEX,    /* the actions' names, for reading questions */
    CACHE_CHOSEN_IDS,    /* of the last --where that needed no Selection */
    CACHE_STEP_COUNTS,   /* see text/story.h */
    CACHE_MOUSE_EXTENTS, /* of each participant, for study_screen() */
    CACHE_RERANKER,      /* see search/reranking.h */
    CACHE_ENCODERS,      /* the last: a slot for each EncoderPurpose starts here */
};

/* Frees the sentence encoders and the reranker in an object cache, so that the next command loads
 * them again. */
void cache_evict_encoders(ObjectCache *cache);

static inline Study study_with_selection(const Study *study, Selection *selection)
{
    return (Study){study->workspace, selection, study->job, study->cache};
}

/* The sessions that meet a condition of --where, or all if it is NULL. The study needs no selection
 * of its own. The caller frees the result. */
Selection *study_select(const Study *study, const char *condition, GError **error);
/* Fails with ERROR_NO_DATA, since no session meets the condition, which may be NULL. */
bool fail_no_sessions(const char *condition, const GPtrArray *notes, GError **error);
/* Fails with ERROR_USAGE, since the sessions cannot be grouped by `key`. */
bool fail_unknown_key(const char *key, GError **error);

/* A session's length: the number of its actions, or else that of its input events. */
static inline uint64_t session_steps(const Session *session)
{
    return session->counts[CHANNEL_ACTIONS] ? session->counts[CHANNEL_ACTIONS]
                                            : session->events - session->counts[CHANNEL_GAZE];
}

/* Whether the session has any atom of the modality. */
bool session_has_modality(const Session *session, Modality modality);
/* Whether any session has the modality. "both" needs keys and the mouse, though not in one
 * session. */
bool study_has_modality(const Study *study, Modality modality);
/* The first session that has events of the channel, or NULL. */
const Session *study_first_with_channel(const Study *study, Channel channel);
/* The names of the study's modalities, separated by spaces. The caller frees the text. */
char *study_modalities(const Study *study);
/* The modality with this name, or the first that the study has if `name` is NULL. Fails with
 * ERROR_NO_DATA, saying what there is. */
bool study_choose_modality(const Study *study, const char *name, Modality *modality,
                           GError **error);

/* The session's screen or, if that is unknown, the extent of its participant's mouse. */
ScreenBounds study_screen(const Study *study, const Session *session);

/* Runs `work`, which stores derived data, on each of the sessions (const Session *). It commits
 * every two million events or so, so that finished work survives a cancel. `stage` is shown as
 * progress. */
bool study_derive(const Study *study, const GPtrArray *sessions, const char *stage,
                  void (*work)(const Study *study, const Session *session, void *data), void *data,
                  GError **error);

/* Finds the visits to areas of interest again in the sessions whose gaze, labels or areas have
 * changed. That changes their events, so call it before selecting sessions. If nothing has changed
 * it costs one look-up. */
bool study_update_visits(const Study *study, GError **error);

/* Fails, saying that the stored data that `what` names cannot be read. */
bool study_fail_corrupt(const Study *study, const char *what, GError **error);
