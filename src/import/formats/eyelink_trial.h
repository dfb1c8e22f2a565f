/* A trial of an EyeLink file: all from a TRIALID message to TRIAL_RESULT or the next TRIALID. Its
 * TRIAL_VAR messages can come before, within or after its recordings, so they are held until the
 * trial is over, and then become attributes of each of its sessions. */
#pragma once

#include "import/event_sink.h"

typedef struct {
    char *id;            /* NULL for a recording that lies in no trial */
    bool has_result;     /* TRIAL_RESULT has come */
    GPtrArray *sessions; /* of PendingSession */
    StringTable *names;  /* of the variables */
    GArray *variables;   /* indexed like `names` */
} Trial;

Trial trial_new(const char *id);
void trial_set_variable(Trial *trial, EventSink *sink, const char *name, const char *value);
/* Sets the sessions' attributes, and frees what the trial holds. */
void trial_finish(Trial *trial, EventSink *sink);
