/* Reads a test set for retrieval: a CSV or TSV file with the columns "session" and "query", where
 * each query should find its session. */
#pragma once

#include "util/job.h"

typedef bool RetrievalQueryCallback(const char *session, const char *query, void *data,
                                    GError **error);
/* Calls `visit` for each row, and stops at the first error. */
bool retrieval_queries_read(const char *path, RetrievalQueryCallback *visit, void *data, Job *job,
                            GError **error);
