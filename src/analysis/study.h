/* What every analysis works on. The analyses in this folder join the store to the algorithms:
 * each returns a stored result if there is one, and otherwise computes and stores it. */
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

static inline Study study_with_selection(const Study *study, Selection *selection)
{
    return (Study){study->workspace, selection, study->job, study->cache};
}

/* Its actions, or else its input events. */
static inline uint64_t session_steps(const Session *session)
{
    return session->counts[CHANNEL_ACTIONS] ? session->counts[CHANNEL_ACTIONS]
                                            : session->events - session->counts[CHANNEL_GAZE];
}

/* Whether the session has any atom of the modality. */
bool session_has_modality(const Session *session, Modality modality);
/* Whether any session does. "both" needs keys and the mouse, though not in one session. */
bool study_has_modality(const Study *study, Modality modality);
/* The first session that has events of the channel, or NULL. */
const Session *study_first_with_channel(const Study *study, Channel channel);
/* The names of the modalities that it has, separated by spaces. The caller frees it. */
char *study_modalities(const Study *study);
/* The modality with this name, or the first that the study has if `name` is NULL. Fails with
 * ERROR_NO_DATA, saying what there is. */
bool study_choose_modality(const Study *study, const char *name, Modality *modality,
                           GError **error);

/* The session's screen or, if that is unknown, the extent of its participant's mouse. */
ScreenBounds study_screen(const Study *study, const Session *session);

/* Runs `work` on each session, in write transactions of a moderate size, so that what is
 * finished survives a cancel. `stage` is shown as progress. */
bool study_derive(const Study *study, const GPtrArray *sessions, const char *stage,
                  void (*work)(const Study *study, const Session *session, void *data), void *data,
                  GError **error);

/* Fails, saying that something stored cannot be read. */
bool study_fail_corrupt(const Study *study, const char *what, GError **error);
