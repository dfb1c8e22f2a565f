/* Makes an action log from sessions' events, in time linear in their number. */
#pragma once

#include "journeys/action_log.h"
#include "lexicon/atoms.h"

typedef struct LogBuilder LogBuilder;

/* With `has_input`, a key press is an action too, and so is a click in a session without actions.
 */
LogBuilder *log_builder_new(bool has_input);

typedef struct {
    uint32_t id; /* higher than that of the session before */
    const char *participant;
    const Event *events;
    size_t count;
    const uint8_t *marks;         /* for each event; see frustration.h */
    const char *const *atoms;     /* for each event, its atom or NULL; or NULL */
    const AtomSequence *gestures; /* each becomes a step of its own; may be NULL */
} LoggedSession;

void log_builder_add(LogBuilder *builder, const LoggedSession *session);
/* Frees the builder. The caller frees the log. */
ActionLog *log_builder_finish(LogBuilder *builder);
