/* Reads a CSV or TSV file that gives texts to sessions, such as the queries that should find them
 * or their goals. It has the column "session" and one for the text; a session may have many rows.
 */
#pragma once

#include "util/job.h"

typedef bool SessionTextCallback(const char *session, const char *text, void *data, GError **error);
/* `column` is the text's, in lower case. Calls `visit` for each row, and stops at the first error.
 */
bool session_texts_read(const char *path, const char *column, SessionTextCallback *visit,
                        void *data, Job *job, GError **error);
