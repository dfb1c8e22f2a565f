/* A table of queries, each with the session that it should find. */
#pragma once

#include "util/job.h"

typedef bool RetrievalQueryCallback(const char *session, const char *query, void *data,
                                    GError **error);
bool retrieval_queries_read(const char *path, RetrievalQueryCallback *visit, void *data, Job *job,
                            GError **error);
