/* Decides which session a log's labels belong to, and what it is called. Labels come first from the
 * options, then from the groups that --names finds in the file's path, and then from the file.
 * This is a part of the EventSink; readers call event_sink_session(). */
#pragma once

#include "import/event_sink.h"

typedef struct SessionNamer SessionNamer;

/* Sets the sink's `option_digest`. The sink and the filter must outlive the namer. */
SessionNamer *session_namer_new(EventSink *sink, SecretFilter *secrets);
void session_namer_free(SessionNamer *namer);

/* See event_sink_session(). */
PendingSession *session_namer_find(SessionNamer *namer, const char *const in_file[LABEL_FIELDS],
                                   bool anonymous, GError **error);
/* The label that the options or the path give to all the file's sessions, or NULL. */
const char *session_namer_given(const SessionNamer *namer, LogField field);
/* Once the file has been read: gives each task that it spells in several ways the commonest. */
void session_namer_unify_tasks(SessionNamer *namer);
