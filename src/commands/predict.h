/* What `predict` and `guess` share. */
#pragma once

#include "commands/geometry.h"
#include "prediction/predictor.h"

extern const Option action_modality_option;

/* Gives the reading its geometry, unless `gaze` is false, and reads. `key`, if not NULL, receives
 * words for all that the trails rest on besides their sessions. */
Trails *call_trails(Call *call, TrailReading reading, bool gaze, GString *key, GError **error);
/* --modality, or else that of the session, (which may be NULL), or else actions if there are any.
 */
bool call_action_modality(const Call *call, const Session *session, Modality *modality,
                          GError **error);
